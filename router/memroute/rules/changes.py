"""How each action changes an entry. Every change of text, status or place raises `rev`."""

from memroute.model.config import Category
from memroute.model.entry import StoredEntry
from memroute.model.record import Record
from memroute.rules import reasons
from memroute.rules.copies import wording_mark
from memroute.rules.status import starts_after

_MOST_WORDINGS = 8


class Step(Record):
    """One planned write: `old` becomes `new`. With no `old`, `new` is added, to `file` if given."""

    old: StoredEntry | None = None
    new: StoredEntry
    file: str | None = None


def revised(item: StoredEntry, **changes: object) -> StoredEntry:
    """Change some fields and raise `rev`, so that this copy wins a merge with the old one."""
    return item.replace(rev=item.rev + 1, **changes)


def reworded(new: StoredEntry, copies: list[StoredEntry]) -> StoredEntry:
    """Raise `rev` and note the earlier wordings, to tell them from a teammate's in a merge."""
    marks = dict.fromkeys([*new.earlier, *(wording_mark(old.text) for old in copies)])
    marks.pop(wording_mark(new.text), None)
    return revised(new, earlier=[*marks][-_MOST_WORDINGS:])


def repeated(item: StoredEntry, again: StoredEntry, day: str) -> StoredEntry:
    """Count an entry as said again on `day`, and add the tags, files and other keys of `again`."""
    item = item.replace(
        seen=item.seen + 1,
        last_seen=max(day, item.last_seen or day),
        tags=list(dict.fromkeys([*item.tags, *again.tags])),
        files=list(dict.fromkeys([*item.files, *again.files])),
        not_secret=item.not_secret or again.not_secret,
    )
    item = item.replace(
        outcome=item.outcome or again.outcome, supersedes=again.supersedes or item.supersedes
    )
    if again.valid_until and again.valid_until != item.valid_until:
        item = revised(item, valid_until=again.valid_until)
    return with_moments(item, again)


def with_moments(item: StoredEntry, again: StoredEntry) -> StoredEntry:
    """Add to an entry the pin, commands, errors, guard and condition that `again` gives."""
    return pinned(item, again.always).replace(
        on=[*dict.fromkeys([*item.on, *again.on])] or item.on,
        on_error=[*dict.fromkeys([*item.on_error, *again.on_error])] or item.on_error,
        guard=again.guard or item.guard,
        holds_while=again.holds_while or item.holds_while,
    )


def pinned(item: StoredEntry, always: bool | None) -> StoredEntry:
    """Pin or unpin an entry, or with None leave it as it is."""
    return item if always in (None, bool(item.always)) else item.replace(always=always)


def may_repeat(item: StoredEntry, again: StoredEntry) -> bool:
    """Tell whether `again` has the same agent and outcome, so that it can count as a repeat."""
    if again.status == "proposed" != item.status and again.valid_until not in (
        None,
        item.valid_until,
    ):
        return False  # a new last day would get past the gate
    return again.agent == item.agent and (not item.outcome or again.outcome in (None, item.outcome))


def ended(item: StoredEntry, status: str, day: str, reason: str | None = None) -> StoredEntry:
    """End an entry on `day`. One that has already ended keeps its status, date and reason."""
    if item.has_ended:
        return revised(item, ended=item.ended or day)
    return revised(item, status=status, ended=day, reason=reason)


def superseded(old: StoredEntry, successor: StoredEntry, today: str) -> Step:
    """Plan the end of an entry that is replaced: today, or on the day that its successor starts."""
    day = (starts_after(successor, today) and successor.valid_from) or today
    reason = successor.text if successor.proposes else reasons.replaced_by(successor.id)
    if day > today:
        return Step(old=old, new=revised(old, ended=day, reason=reason))
    return Step(old=old, new=ended(old, successor.proposes or "superseded", day, reason))


def tombstone(item: StoredEntry, day: str, reason: str) -> StoredEntry:
    """Make an ended copy with no text, which keeps a merge from bringing the entry back."""
    return StoredEntry(
        key=item.id,
        id=item.id,
        text="",
        category=item.category,
        rev=item.rev + 1,
        status="invalid",
        ended=day,
        reason=reason,
    )


def as_new_entry(item: StoredEntry, new_id: str, day: str) -> StoredEntry:
    """Copy an entry under a new id, active from `day` and superseding the original."""
    return item.replace(
        key=new_id,
        id=new_id,
        was=None,
        rev=1,
        earlier=(),
        scheduled=False,
        status="active",
        ended=None,
        reason=None,
        supersedes=item.id,
        seen=1,
        last_seen=None,
        valid_from=day,
        valid_until=item.valid_until if (item.valid_until or "") >= day else None,
        date_is_own=True,
        date_in_prose=False,
    )


def dated(item: StoredEntry, day: str) -> StoredEntry:
    """Give an entry typed by hand a date of its own, so that it starts to age."""
    if starts_after(item, day) and (item.date_is_own or item.work):
        item = item.replace(scheduled=True)
    if item.date_is_own or (item.valid_from and not item.work):
        return item
    start = day if item.date_in_prose else max(day, item.valid_from or day)
    return item.replace(valid_from=start, date_is_own=True, date_in_prose=False)


def refiled(item: StoredEntry, category: Category, day: str) -> StoredEntry:
    """Put an entry in another category. New work counts as mentioned, or it might auto-close."""
    becomes_work = category.carries_work and not item.work
    last_seen = day if becomes_work else item.last_seen
    return item.replace(category=category.name, work=category.carries_work, last_seen=last_seen)


def with_own_dates(item: StoredEntry, day: str) -> StoredEntry:
    """Copy a date inherited from the heading or frontmatter onto the entry, to survive a move."""
    if item.has_ended:
        return item
    if item.date_in_prose and item.valid_from and item.valid_from > day:
        item = item.replace(valid_from=day)
    return dated(item, day)
