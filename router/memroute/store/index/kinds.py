"""Choosing from the rows the entries that a brief could show, so that no others are decoded."""

import json
import sqlite3
from collections.abc import Collection
from zlib import crc32

from memroute.model.entry import StoredEntry
from memroute.rules.ranking import kind_of
from memroute.store.index import rows

_AMONG = """NOT hidden AND +store IN (SELECT value FROM json_each(:stores))
    AND +id NOT IN (SELECT value FROM json_each(:without))"""
# What is read whatever its rank, since its row does not tell all about it.
_IS_SPECIAL = """(kind IS NULL OR merged IS NOT NULL OR said > :day
    OR +id IN (SELECT value FROM json_each(:named))
    OR +id IN (SELECT supersedes FROM entries WHERE supersedes IS NOT NULL)
    OR coalesce(was, '') IN (SELECT supersedes FROM entries WHERE supersedes IS NOT NULL))"""
_KINDS = f"""SELECT CASE WHEN {_IS_SPECIAL} THEN NULL ELSE kind END, in_document, group_concat(row)
    FROM entries WHERE {_AMONG} GROUP BY 1, 2"""
_BEST = """SELECT row FROM entries WHERE row IN (SELECT value FROM json_each(?))
    ORDER BY {order} LIMIT ?"""
# The two orders of `ranking.ranked`: what was saved, and then the sections of documents in turns.
_ORDERS = (
    "seen DESC, said DESC, CASE WHEN has_id THEN -line ELSE line END, file",
    """seen DESC, row_number() OVER (PARTITION BY seen, section ORDER BY line),
    length(file) - length(replace(file, '/', '')), file, line""",
)


def columns(item: StoredEntry) -> tuple[int | None, int, str, int]:
    """Give an entry's `kind`, `seen`, `said` and `section`."""
    said = max(item.last_seen or "", item.valid_from or "")
    return kind_of(item), item.seen, said, crc32(ascii((item.document, item.heading)).encode())


def best_of_each_kind(
    db: sqlite3.Connection,
    stores: Collection[str],
    most: int,
    day: str,
    named: Collection[str],
    without: Collection[str],
) -> list[StoredEntry]:
    """List the `most` best entries of each kind. The last of them `stands_for` the rest too.

    `named` has the ids of entries to list in any case, and `without` those to leave out.
    """
    lists = {"stores": stores, "named": named, "without": without}
    values = {name: json.dumps([*each]) for name, each in lists.items()}
    counts: dict[int, int] = {}  # by row
    for kind, in_document, listed in db.execute(_KINDS, {**values, "day": day}).fetchall():
        members = listed.split(",")
        best = list(map(int, members[: None if kind is None else most]))
        if len(best) < len(members):
            ranked = _BEST.format(order=_ORDERS[in_document])
            best = [row for (row,) in db.execute(ranked, (f"[{listed}]", most))]
        counts |= dict.fromkeys(best, 1)
        counts[best[-1]] += len(members) - len(best)
    chosen = f"{rows.SELECT} WHERE row IN (SELECT value FROM json_each(?)) ORDER BY row"
    items = rows.decode_all(db.execute(chosen, [json.dumps([*counts])]))
    return [
        item if count == 1 else item.replace(stands_for=count)
        for item, (_, count) in zip(items, sorted(counts.items()), strict=True)
    ]
