"""Entries as rows of the index, and back."""

import json
import sqlite3

from memroute.model.entry import StoredEntry
from memroute.model.hints import Any

SELECT = "SELECT data, line, merged FROM entries CROSS JOIN facts USING (row)"
# A sibling worktree's entry has this as its `hidden`, so that a query must ask for it to see it.
ELSEWHERE = 2
HERE = "NOT hidden"
# It is passed over if this tree, or an earlier sibling, has it, says the same or has replaced it.
# Those are three subqueries, since SQLite would scan the table for one with ORs.
_NONE = "NOT EXISTS (SELECT 1 FROM entries AS other WHERE"
_IS_NEARER = f"(other.hidden != {ELSEWHERE} OR +other.store < entries.store)"
HERE_OR_ELSEWHERE = f"""(NOT hidden OR hidden = {ELSEWHERE}
    AND {_NONE} other.key = entries.key AND {_IS_NEARER})
    AND {_NONE} other.repeat = entries.repeat AND {_IS_NEARER})
    AND {_NONE} other.supersedes = entries.key)
)"""
_BATCH = 500


def encode(item: StoredEntry) -> str:
    """Give an entry as JSON without its line, which changes whenever one is added above it."""
    fields = vars(item).copy()
    del fields["line"]
    return json.dumps(fields, ensure_ascii=False)


def from_json(stored: str) -> Any:
    """Read a JSON column. Damage there is reported as SQLite's is, so the index is rebuilt."""
    try:
        return json.loads(stored)
    except (ValueError, TypeError, AttributeError) as error:
        raise sqlite3.DatabaseError(f"a row of the index is damaged: {error}") from error


def decode(row: tuple[Any, ...]) -> StoredEntry:
    return _item(from_json(row[0]), row[1], row[2])


def decode_all(cursor: sqlite3.Cursor) -> list[StoredEntry]:
    """Decode rows in batches: one JSON array parses much faster than many objects."""
    items: list[StoredEntry] = []
    while batch := cursor.fetchmany(_BATCH):
        data, lines, merged = zip(*batch, strict=True)
        items += map(_item, from_json(f"[{','.join(map(str, data))}]"), lines, merged)
    return items


def _item(fields: dict[str, Any], line: int, merged: str | None) -> StoredEntry:
    if merged:
        fields.update(from_json(merged))
    fields["line"] = line
    return StoredEntry._of(fields)
