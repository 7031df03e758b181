"""Bringing the rows of changed files in line with what those files say now."""

import json
import sqlite3
from functools import lru_cache
from itertools import count
from zlib import crc32

from memroute.markdown.checksum import is_brief
from memroute.markdown.excerpts import Edit, FileReader
from memroute.model.config import Config
from memroute.model.entry import StoredEntry
from memroute.model.results import Problem
from memroute.rules.command_ties import command_ties
from memroute.rules.copies import pooled_fields, resolve
from memroute.rules.failure_ties import failure_ties
from memroute.rules.guards import guard_ties
from memroute.rules.pairs import signatures_of
from memroute.rules.status import upkeep_day
from memroute.rules.triggers import ties_of
from memroute.store.checking.claims import claims_of
from memroute.store.index import edits, kinds, rows
from memroute.store.index.changes import Change
from memroute.store.index.database import has_fts5
from memroute.store.index.hazards import problems_of
from memroute.text.compare.repeats import repeat_hash
from memroute.text.credentials import cleared_text, mask
from memroute.text.routing.topics import detect_topics
from memroute.text.search.parsing import index_terms
from memroute.text.subjects import spelt_out
from memroute.text.words import words

_MANY_KEYS = 500
_INDEX = (
    "INSERT INTO terms (rowid, text, heading, labels)"
    " SELECT row, text, heading, labels FROM facts WHERE row > ?"
)
_UNINDEX = (
    "INSERT INTO terms (terms, rowid, text, heading, labels)"
    " SELECT 'delete', row, text, heading, labels FROM facts WHERE row = ?"
)


@lru_cache(maxsize=1024)
def _heading_terms(heading: str) -> str:
    """Index a heading's words, and a language's full name where it has a short one such as "Go"."""
    added = set(words(spelt_out(heading))) - set(words(heading))
    return index_terms(" ".join([heading, *sorted(added)]))


class Update:
    """One transaction's worth of changes. Call `finish` before committing."""

    def __init__(self, db: sqlite3.Connection, config: Config) -> None:
        self.db = db
        self.config = config
        self._has_fts5 = has_fts5(db)
        self._last_old_row = db.execute("SELECT coalesce(max(row), 0) FROM entries").fetchone()[0]
        self._new_rows = count(self._last_old_row + 1)
        self._has_credentials = False  # of the file in hand
        self._keys: set[tuple[str, str]] = set()

    def forget(self, folder: str, file: str) -> None:
        """Remove the rows of a file that is gone."""
        self._replace_rows(folder, file, [])
        for table in ("contents", "files"):
            self.db.execute(f"DELETE FROM {table} WHERE store = ? AND file = ?", (folder, file))

    def read(self, change: Change, reader: FileReader) -> None:
        """Parse as much of a new or changed file as it takes, and bring its rows in line."""
        where = (change.store.folder, change.file)
        edit, items, problems = self._parse(change, reader)
        self._has_credentials = any(problem.kind == "credential" for problem in problems)
        if edit:
            edits.shift_rows(self.db, edit)
        self._replace_rows(*where, items, only_unplaced=bool(edit))
        found = json.dumps([problem.to_dict() for problem in problems]) if problems else None
        checksum = None if change.error else crc32(change.raw)
        self.db.execute(
            "REPLACE INTO files VALUES (?, ?, ?, ?, ?)", (*where, change.stamp, checksum, found)
        )
        change.indexed.replace(None if change.error else change.raw)

    def replace_sibling(self, folder: str, items: list[StoredEntry]) -> None:
        """Replace a sibling worktree's rows. Nothing that is cached depends on them."""
        own = "SELECT row FROM entries WHERE store = ? AND hidden = ?"
        self._delete(self.db.execute(own, (folder, rows.ELSEWHERE)).fetchall())
        self._has_credentials = True  # for all we know
        self._insert([(item, rows.encode(item)) for item in items])

    def _parse(
        self, change: Change, reader: FileReader
    ) -> tuple[Edit | None, list[StoredEntry], list[Problem]]:
        """Give a file's entries, or an edit and the entries in its stretches; then all problems."""
        store, file, cause = change.store, change.file, change.error
        if change.raw and not is_brief(file, change.raw):
            try:
                old = change.indexed.raw
                edit = reader.edit(old, change.raw) if old else None
                if edit and (problems := edits.shifted_problems(self.db, edit)) is not None:
                    return edit, [i for each in edit.stretches for i in each.after], problems
                document = reader.whole(change.raw)
                return None, document.items, problems_of(document)
            except sqlite3.Error:
                raise
            except Exception as error:  # one bad file may cost that file, and no more
                cause = f"can't be parsed ({type(error).__name__}: {error})"
        skipped = Problem(path=store.path(file), line=1, kind="skipped", message=cause or "")
        return None, [], [skipped] if cause else []

    def _replace_rows(
        self, folder: str, file: str, items: list[StoredEntry], only_unplaced: bool = False
    ) -> None:
        """Make these a file's rows, or those at line 0. Touch only the rows that differ."""
        among = " AND line = 0" * only_unplaced
        old: dict[str, list[tuple[int, int, str]]] = {}
        query = (
            "SELECT data, row, line, key FROM entries CROSS JOIN facts USING (row)"
            f" WHERE store = ? AND file = ?{among} ORDER BY line"
        )
        for data, *place in self.db.execute(query, (folder, file)):
            old.setdefault(data, []).append(tuple(place))
        moved, new = [], []
        for item in items:
            data = rows.encode(item)
            if old.get(data):
                row, line, _ = old[data].pop(0)
                if line != item.line:
                    moved.append((item.line, row))
            else:
                new.append((item, data))
        gone = [(row,) for places in old.values() for row, _, _ in places]
        if moved or gone or new or among:
            self.db.execute("UPDATE settings SET generation = hex(randomblob(8))")
        self.db.executemany("UPDATE entries SET line = ? WHERE row = ?", moved)
        self._insert(new)
        self._delete(gone)
        self._keys.update((folder, key) for places in old.values() for _, _, key in places)

    def _delete(self, gone: list[tuple[int]]) -> None:
        if self._has_fts5:
            self.db.executemany(_UNINDEX, gone)
        for table in ("entries", "facts", "ties", "claims", "signatures"):
            self.db.executemany(f"DELETE FROM {table} WHERE row = ?", gone)

    def _insert(self, new: list[tuple[StoredEntry, str]]) -> None:
        # One job at a time for all entries: each then finds its words in the processor's cache.
        items = [item for item, _ in new]
        topical = [detect_topics(f"{item.heading}\n{item.text}", self.config) for item in items]
        hashes = [repeat_hash(item.text) for item in items]
        worded = [index_terms(self._masked(item.text, cleared_text(item))) for item in items]
        entries, facts, ties, claims, signatures = [], [], [], [], []
        for (item, data), topics, repeat, text in zip(new, topical, hashes, worded, strict=True):
            row = next(self._new_rows)
            about, labels = _labels((*item.tags, *topics), tuple(item.files))
            place = (row, item.store, item.file, item.line, item.key, item.id)
            hidden = rows.ELSEWHERE if item.branch else not item.text
            state = (item.has_id, item.has_ended, item.work, bool(item.document), hidden)
            due = upkeep_day(item, self.config)
            keys = (repeat, item.category, about, due, item.supersedes, item.was)
            entries.append(place + state + keys + kinds.columns(item))
            heading = _heading_terms(self._masked(f"{item.heading} {item.context}"))
            facts.append((row, data, text, heading, labels))
            own = [*ties_of(item), *command_ties(item), *guard_ties(item), *failure_ties(item)]
            ties += [(tie.key, tie.literal, row, json.dumps(vars(tie))) for tie in own]
            signatures += [(signature, row) for signature in signatures_of(item)]
            if claimed := claims_of(item):
                claims.append((row, json.dumps(vars(claimed))))
        self._keys.update([(item.store, item.key) for item in items])
        self.db.executemany(
            "INSERT INTO entries (row, store, file, line, key, id, has_id, ended, work,"
            " in_document, hidden, repeat, category, about, due, supersedes, was,"
            " kind, seen, said, section)"
            f" VALUES ({', '.join('?' * 21)})",
            entries,
        )
        self.db.executemany("INSERT INTO facts VALUES (?, ?, ?, ?, ?)", facts)
        self.db.executemany("INSERT INTO ties VALUES (?, ?, ?, ?)", ties)
        self.db.executemany("INSERT INTO claims VALUES (?, ?)", claims)
        self.db.executemany("INSERT INTO signatures VALUES (?, ?)", signatures)

    def _masked(self, text: str, cleared: str = "") -> str:
        return mask(text, cleared) if self._has_credentials or "\n" in text else text

    def finish(self) -> None:
        """Index the new terms in one go, and settle every key that is, or was, held twice."""
        if not self._keys:
            return
        if self._has_fts5:
            self.db.execute(_INDEX, (self._last_old_row,))
        doubled_keys = set(
            self.db.execute("SELECT store, key FROM entries WHERE merged IS NOT NULL")
        )
        copies = "SELECT count(*) FROM entries INDEXED BY by_key WHERE store = ? AND key = ?"
        if len(self._keys) < _MANY_KEYS:
            doubled_keys.update(
                k for k in self._keys if self.db.execute(copies, k).fetchone()[0] > 1
            )
        else:
            doubled = "SELECT key FROM entries GROUP BY key HAVING count(*) > 1"
            doubled_keys.update(
                self.db.execute(f"SELECT store, key FROM entries WHERE key IN ({doubled})")
            )
        for folder, key in doubled_keys:
            self._resolve(folder, key)

    def _resolve(self, folder: str, key: str) -> None:
        source = "FROM entries INDEXED BY by_key CROSS JOIN facts USING (row)"
        source += " WHERE store = ? AND key = ?"

        def is_written(key: str) -> bool:
            return bool(self.db.execute(f"SELECT 1 {source} AND has_id", (folder, key)).fetchone())

        def came_back(typed: StoredEntry) -> bool:
            if (folder, key) not in self._keys:  # git was asked when these lines last changed
                return any(row[4] for row in found if row[1] == typed.line)
            from memroute.store.merging.past import bringer_of

            return bringer_of(typed, self.config) is not None

        query = f"SELECT data, line, NULL, row, hidden AND NOT has_id {source}"
        found = self.db.execute(query, (folder, key)).fetchall()
        verdicts = resolve([rows.decode(row) for row in found], is_written, came_back)
        for row, (item, hidden) in zip(found, verdicts, strict=True):
            merged = {"id": item.id, **pooled_fields([item])}
            self.db.execute(
                "UPDATE entries SET id = ?, hidden = ?, merged = ? WHERE row = ?",
                (
                    item.id,
                    hidden or not item.text,
                    json.dumps(merged) if len(found) > 1 else None,
                    row[3],
                ),
            )


@lru_cache(maxsize=4096)
def _labels(tags: tuple[str, ...], files: tuple[str, ...]) -> tuple[str, str]:
    """Make an entry's `about` and `labels` columns."""
    about = list(dict.fromkeys(map(str.casefold, tags)))
    return "\n".join(["", *about, ""]), index_terms(" ".join([*about, *files]))
