"""Which copy wins when one id stands more than once in a store, as it can after a union merge."""

from collections.abc import Callable
from functools import reduce
from operator import attrgetter

from memroute.model.entry import StoredEntry, derived_id
from memroute.model.keys import KEYS
from memroute.text.wrapping import normal_form


def resolve(
    copies: list[StoredEntry],
    is_written: Callable[[str], bool],
    came_back: Callable[[StoredEntry], bool],
) -> list[tuple[StoredEntry, bool]]:
    """Settle the copies that share a key. Give each as it is to be read, and whether it is hidden.

    `is_written` tells whether an id is written anywhere in the store, and `came_back` whether a
    merge, and not a person, put back a typed line whose entry has since been given its id.
    """
    written = [copy for copy in copies if copy.has_id]
    versions = [
        copy
        for copy in copies
        if copy.has_id or (written and (_stands_already(copy, written) or came_back(copy)))
    ]
    ranks = {id(copy): _precedence(copy, versions) for copy in copies}
    winner = min(versions, key=lambda copy: ranks[id(copy)], default=None)
    shown = {wording(winner.text)} if winner else set()
    verdicts: dict[int, tuple[StoredEntry, bool]] = {}
    for copy in sorted(copies, key=lambda copy: ranks[id(copy)]):
        if not any(copy is version for version in versions):
            # Typed again after its twin was given this id: a new entry, never a copy.
            verdict = copy.replace(id=_unused_id(copy.key, is_written)), False
        elif copy is winner:
            verdict = copy.replace(**pooled_fields(versions)), False
        elif winner and copy.has_id and _has_words_of_its_own(copy, winner, written):
            # Two edits of one entry: neither may be lost, so the second gets an id of its own.
            verdict = (
                copy.replace(id=twin_id(copy)),
                wording(copy.text) in shown or is_written(twin_id(copy)),
            )
            shown.add(wording(copy.text))
        else:
            verdict = copy, True
        verdicts[id(copy)] = verdict
    return [verdicts[id(copy)] for copy in copies]


def resolve_all(items: list[StoredEntry], came_back: bool) -> list[tuple[StoredEntry, bool]]:
    """Like `resolve`, for a whole version of a store, with one answer for all typed lines."""
    by_key: dict[str, list[StoredEntry]] = {}
    for item in items:
        by_key.setdefault(item.key, []).append(item)
    written = {item.key for item in items if item.has_id}
    return [
        verdict
        for copies in by_key.values()
        for verdict in (
            resolve(copies, written.__contains__, lambda _: came_back)
            if copies[1:]
            else [(copies[0], False)]
        )
    ]


def wording(text: str) -> str:
    """Give a text's words, which are the same however it is wrapped."""
    return " ".join(normal_form(text).split())


def wording_mark(text: str) -> str:
    """Give the few letters that stand for a wording in `earlier`."""
    return derived_id(wording(text))[-4:]


def id_for(text: str, random: str) -> str:
    """End a random id in a sign of its text, which tells the saved line from a reworded copy."""
    return random[:-2] + wording_mark(text)[-2:]


def pooled_fields(copies: list[StoredEntry]) -> dict[str, object]:
    """Merge the fields, such as `seen`, to which every copy of an id contributes."""
    return {
        name: reduce(key.merge, values)
        for name, key in KEYS.items()
        if key.pooled
        and key.merge
        and (values := list(filter(None, map(attrgetter(name), copies))))
    }


def twin_id(copy: StoredEntry) -> str:
    """Derive the id under which a conflicting edit is kept, the same in every clone."""
    return derived_id(copy.key, copy.text)


def replaced_wording(new: StoredEntry, old: StoredEntry) -> bool:
    """Tell whether `new` is known to be a later wording than `old`."""
    is_listed = bool(new.earlier) and wording_mark(old.text) in new.earlier
    return is_listed and wording_mark(new.text) not in old.earlier


def _stands_already(typed: StoredEntry, written: list[StoredEntry]) -> bool:
    """Tell whether a typed line only doubles a current line of its file that has the id."""
    return any(
        (other.file, wording(other.text)) == (typed.file, wording(typed.text))
        for other in written
        if not other.has_ended
    )


def _has_words_of_its_own(
    copy: StoredEntry, winner: StoredEntry, written: list[StoredEntry]
) -> bool:
    """Tell a conflicting edit or a copied line from what is just an older version of the winner."""
    if wording(copy.text) == wording(winner.text) or not copy.text or not winner.text:
        return False
    if copy.has_ended:
        return copy.archived and winner.has_ended
    if any(replaced_wording(other, copy) for other in written):
        return False
    # No command has told it from a line with the winner's words, which may be the winner's own.
    if any(
        (other.rev, wording(other.text)) == (copy.rev, wording(winner.text))
        for other in written
        if not other.archived and (other is winner or other.file == copy.file)
    ):
        return True
    return not winner.has_ended and bool(copy.earlier or winner.earlier)


def _was_kept_going(ended: StoredEntry, other: StoredEntry) -> bool:
    """Tell whether a date ended one copy, while someone gave the other more time."""
    if other.has_ended:
        return False
    if ended.status == "auto-closed":
        return (other.last_seen or "") > max(ended.last_seen or "", ended.valid_from or "")
    is_later = not other.valid_until or other.valid_until > (ended.valid_until or "")
    return ended.status == "expired" and other.rev >= ended.rev and is_later


def _precedence(copy: StoredEntry, versions: list[StoredEntry]) -> tuple[object, ...]:
    """Rank a copy; the lowest wins. Only a last tie depends on the order of the lines."""
    is_tombstone = copy.has_ended and not copy.text
    return (
        any(_was_kept_going(copy, other) for other in versions if copy.has_ended),
        not copy.has_ended,
        not is_tombstone,
        any(replaced_wording(other, copy) for other in versions if not copy.has_ended),
        -copy.rev,
        not copy.archived,
        not copy.has_id,
        copy.text if copy.has_ended else "",
        copy.key != id_for(copy.text, copy.key),
        copy.ended or "",
        copy.status,
        -_detail_count(copy),
        copy.file,
        copy.line,
    )


def _detail_count(copy: StoredEntry) -> int:
    """Count the values, such as tags, by which the fuller of two equal copies wins."""
    values = (getattr(copy, name) for name, key in KEYS.items() if key.breaks_ties)
    return sum(len(value) if isinstance(value, list) else bool(value) for value in values)


def _unused_id(key: str, is_written: Callable[[str], bool]) -> str:
    while is_written(key):
        key = derived_id(key)
    return key
