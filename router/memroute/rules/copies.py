"""Which copy wins when one id stands more than once in a store, as it can after a union merge."""

from __future__ import annotations

from collections.abc import Callable

from memroute.model.entry import StoredEntry, derived_id


def resolve(
    copies: list[StoredEntry], is_written: Callable[[str], bool]
) -> list[tuple[StoredEntry, bool]]:
    """For each of the copies that share a key: the item as it is to be read, and if it is hidden.

    `is_written` tells whether an id is written anywhere in the store.
    """
    written = [copy for copy in copies if copy.has_id]
    winner = min(written, key=_precedence, default=None)
    shown = {winner.text} if winner else set()
    verdicts: dict[int, tuple[StoredEntry, bool]] = {}
    for copy in sorted(copies, key=_precedence):
        if not copy.has_id:
            # Typed again after its twin was given this id: a new entry, never a copy.
            verdict = copy.replace(id=_free(copy.key, is_written)), False
        elif copy is winner:
            last_seen = max((other.last_seen for other in written if other.last_seen), default=None)
            seen = max(other.seen for other in written)
            verdict = copy.replace(seen=seen, last_seen=last_seen), False
        elif winner and _is_rival(copy, winner):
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


def twin_id(copy: StoredEntry) -> str:
    return derived_id(copy.key, copy.text)


def _is_rival(copy: StoredEntry, winner: StoredEntry) -> bool:
    """Another wording that is no older version: of the same rev, or ended by itself elsewhere."""
    if copy.text == winner.text or not copy.text or not winner.text:
        return False
    return copy.has_ended and copy.archived if winner.has_ended else copy.rev == winner.rev


def _precedence(copy: StoredEntry) -> tuple[object, ...]:
    """Lowest wins. Nothing in it depends on the order of a merge, so that all clones agree."""
    is_emptied = copy.has_ended and not copy.text
    return (
        not copy.has_ended,
        not is_emptied,
        -copy.rev,
        not copy.archived,
        copy.text,
        copy.ended or "",
        copy.status,
        -sum(map(bool, (*copy.tags, *copy.files, copy.outcome, copy.agent, copy.supersedes))),
        copy.file,
        copy.line,
    )


def _free(key: str, is_written: Callable[[str], bool]) -> str:
    while is_written(key):
        key = derived_id(key)
    return key
