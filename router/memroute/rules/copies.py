"""Which copy wins when one id stands more than once in a store, as it can after a union merge."""

from collections.abc import Callable
from functools import reduce
from operator import attrgetter

from memroute.model.entry import StoredEntry, derived_id
from memroute.model.keys import KEYS


def resolve(
    copies: list[StoredEntry], is_written: Callable[[str], bool]
) -> list[tuple[StoredEntry, bool]]:
    """Settle the copies that share a key. Give each as it is to be read, and whether it is hidden.

    `is_written` tells whether an id is written anywhere in the store.
    """
    written = [copy for copy in copies if copy.has_id]
    winner = min(written, key=_precedence, default=None)
    shown = {winner.text} if winner else set()
    verdicts: dict[int, tuple[StoredEntry, bool]] = {}
    for copy in sorted(copies, key=_precedence):
        if not copy.has_id:
            # Typed again after its twin was given this id: a new entry, never a copy.
            verdict = copy.replace(id=_unused_id(copy.key, is_written)), False
        elif copy is winner:
            verdict = copy.replace(**pooled_fields(written)), False
        elif winner and _is_conflicting_edit(copy, winner):
            # Two edits of one entry: neither may be lost, so the second gets an id of its own.
            verdict = (
                copy.replace(id=twin_id(copy)),
                copy.text in shown or is_written(twin_id(copy)),
            )
            shown.add(copy.text)
        else:
            verdict = copy, True
        verdicts[id(copy)] = verdict
    return [verdicts[id(copy)] for copy in copies]


def pooled_fields(copies: list[StoredEntry]) -> dict[str, object]:
    """Merge the fields, such as `seen`, to which every copy of an id contributes."""
    return {
        name: reduce(key.merge, values)
        for name, key in KEYS.items()
        if key.pooled
        and key.merge
        and (values := list(filter(None, map(attrgetter(name), copies))))
    }


def _detail_count(copy: StoredEntry) -> int:
    """Count the values, such as tags, by which the fuller of two equal copies wins."""
    values = (getattr(copy, name) for name, key in KEYS.items() if key.breaks_ties)
    return sum(len(value) if isinstance(value, list) else bool(value) for value in values)


def twin_id(copy: StoredEntry) -> str:
    """Derive the id under which a conflicting edit is kept, the same in every clone."""
    return derived_id(copy.key, copy.text)


def _is_conflicting_edit(copy: StoredEntry, winner: StoredEntry) -> bool:
    """Tell whether a copy is a conflicting edit of the winner, and not just an older version."""
    if copy.text == winner.text or not copy.text or not winner.text:
        return False
    return copy.has_ended and copy.archived if winner.has_ended else copy.rev == winner.rev


def _precedence(copy: StoredEntry) -> tuple[object, ...]:
    """Rank a copy; the lowest wins. Nothing depends on the order of a merge, so clones agree."""
    is_tombstone = copy.has_ended and not copy.text
    return (
        not copy.has_ended,
        not is_tombstone,
        -copy.rev,
        not copy.archived,
        copy.text,
        copy.ended or "",
        copy.status,
        -_detail_count(copy),
        copy.file,
        copy.line,
    )


def _unused_id(key: str, is_written: Callable[[str], bool]) -> str:
    while is_written(key):
        key = derived_id(key)
    return key
