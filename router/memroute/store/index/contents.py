"""The bytes of each file as it was indexed: to tell where it has changed.

They are kept cut at their headings, so that a save rewrites a section and not the file.
"""

import sqlite3

_JOINT = b"\n## "
_MOST_CUTS = 200


class Contents:
    def __init__(self, db: sqlite3.Connection, folder: str, file: str) -> None:
        self._db = db
        self._where = (folder, file)
        query = "SELECT raw FROM contents WHERE store = ? AND file = ? ORDER BY number"
        self._cut: list[bytes] = [raw for (raw,) in db.execute(query, self._where)]
        self.raw = _JOINT.join(self._cut) if self._cut else None

    def replace(self, raw: bytes | None) -> None:
        cut = [] if raw is None else raw.split(_JOINT, _MOST_CUTS)
        self._db.executemany(
            "REPLACE INTO contents VALUES (?, ?, ?, ?)",
            [
                (*self._where, at, new)
                for at, new in enumerate(cut)
                if [new] != self._cut[at : at + 1]
            ],
        )
        if len(cut) < len(self._cut):
            beyond = "DELETE FROM contents WHERE store = ? AND file = ? AND number >= ?"
            self._db.execute(beyond, (*self._where, len(cut)))
        self._cut, self.raw = cut, raw
