"""What became of each entry between two versions of a store."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from memroute.model.entry import FILLER, StoredEntry, live_file
from memroute.model.keys import keys_of
from memroute.model.record import Record
from memroute.rules import reasons
from memroute.rules.copies import resolve_all
from memroute.text.wrapping import normal_form

# Keys that change by themselves, when an entry is said again or tidied.
_BOOKKEEPING = (
    "id",
    "earlier",
    "scheduled",
    "was",
    "rev",
    "seen",
    "last_seen",
    "valid_from",
    "step",
    "source_line",
    "tags",
)
_ALIKE = 0.6  # the share of words that a rewording by hand keeps
_MOST_PAIRS = 2500


class Difference(Record):
    change: str  # added, edited, moved or ended
    item: StoredEntry  # as the change left it; one that left no words has those from before
    was: StoredEntry | None


def differences(before: list[StoredEntry], after: list[StoredEntry]) -> list[Difference]:
    """Compare the entries of two versions. A new wrapping, id or count is no difference."""
    old, new = _winners(before), _winners(after)
    gone = [item for key, item in old.items() if key not in new]
    come = [item for key, item in new.items() if key not in old]
    pairs = [(old[key], item) for key, item in new.items() if key in old]
    found = (_difference(*pair) for pair in (*pairs, *_paired(gone, come)))
    return [each for each in found if each and (each.item.weight > FILLER or each.item.has_id)]


def _winners(items: list[StoredEntry]) -> dict[str, StoredEntry]:
    return {item.id: item for item, hidden in resolve_all(items, came_back=False) if not hidden}


def _paired(
    gone: list[StoredEntry], come: list[StoredEntry]
) -> Iterator[tuple[StoredEntry | None, StoredEntry | None]]:
    """Match entries whose id has changed, as that of a typed one does with its words or place."""
    waiting = {item.id: item for item in gone}
    by_words = {_words(item): item.id for item in gone if item.text}
    unmatched = []
    for item in come:
        if was := waiting.pop(by_words.get(_words(item), ""), None):
            yield was, item
        else:
            unmatched.append(item)
    is_affordable = len(waiting) * len(unmatched) <= _MOST_PAIRS
    for item in unmatched:
        scores = {key: _likeness(was, item) for key, was in waiting.items() if is_affordable}
        best = max(scores, key=scores.__getitem__, default="")
        yield waiting.pop(best) if scores.get(best, 0) >= _ALIKE else None, item
    yield from ((was, None) for was in waiting.values())


def _likeness(was: StoredEntry, item: StoredEntry) -> float:
    if was.has_id or (was.file, was.heading) != (item.file, item.heading):
        return 0
    return SequenceMatcher(None, was.text.split()[:200], item.text.split()[:200]).ratio()


def _difference(was: StoredEntry | None, now: StoredEntry | None) -> Difference | None:
    if now is None:
        if was is None or was.has_ended:
            return None
        now = was.replace(status="invalid", reason=reasons.DELETED)
    elif not now.text:
        if was is None or not was.text:
            return None
        now = was.replace(status=now.status, ended=now.ended, reason=now.reason)
    change = _change(was, now)
    return Difference(change=change, item=now, was=was) if change else None


def _change(was: StoredEntry | None, now: StoredEntry) -> str | None:
    if now.has_ended:
        is_a_wording = reasons.is_copy_of(now, reasons.successor(now) or "")
        if was.has_ended if was else is_a_wording:
            return None
        return "moved" if now.reason == reasons.MOVED else "ended"
    if was is None or was.has_ended:
        return "added"
    is_redated = was.has_id and was.date_is_own and was.valid_from != now.valid_from
    if is_redated or _meaning(was) != _meaning(now):
        return "edited"
    if (live_file(was.file), was.heading) != (live_file(now.file), now.heading):
        return "moved"
    return "edited" if set(was.tags) != set(now.tags) else None  # a heading can give a tag


def _meaning(item: StoredEntry) -> object:
    return _words(item), {**keys_of(item), **dict.fromkeys(_BOOKKEEPING)}


def _words(item: StoredEntry) -> str:
    return normal_form(item.text)
