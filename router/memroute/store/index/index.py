"""The index of every store that a project sees. It refreshes, and if need be rebuilds, itself."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from zlib import crc32

from memroute.model import limits, ties
from memroute.model.claims import Claims
from memroute.model.config import Config
from memroute.model.entry import StoredEntry
from memroute.model.hints import TYPE_CHECKING, T
from memroute.model.results import Problem
from memroute.model.shipped import build_stamp
from memroute.model.store import Store
from memroute.project.stores import Project, cache_folder
from memroute.store.index import database, freshness, rows
from memroute.store.walk import Listing

if TYPE_CHECKING:
    from memroute.markdown.excerpts import FileReader
    from memroute.store.index.update import Update

Progress = Callable[[int, int], None]
_MOST_KEYS = 500
_MOST_WEIGHED = 100  # entries, of those whose ties may add up
_CLAIMS = "SELECT store, id, claims FROM claims JOIN entries USING (row) WHERE NOT hidden"


class Index:
    """Queries over all entries. A database that fails is rebuilt, and then replaced by memory."""

    def __init__(
        self,
        project: Project,
        config: Config,
        progress: Progress | None = None,
        timeout: float = 30,
    ) -> None:
        self.project = project
        self.config = config
        self.listings: list[Listing] = []
        self.in_view = rows.HERE  # the rows that search and recall see: see `include_siblings`
        # Two builds side by side, such as the plugin and a pipx copy, each keep their own.
        self.path: str | None = cache_path(project, f"-{build_stamp():08x}.sqlite")
        self._signature = config.signature
        self._progress = progress
        self._timeout = timeout
        self._db: sqlite3.Connection | None = None
        self._fresh = False
        self._written: set[tuple[str, str]] = set()  # by store folder and file: see `expire_file`
        self._reader: FileReader | None = None
        self._superseded: set[str] | None = None
        self.has_reindexed = False

    def close(self, is_sound: bool = True) -> None:
        if self._db:
            database.release(self._db, is_sound and not self._db.in_transaction)
        self._db = None

    def keep_in_memory(self) -> None:
        """Write no cache file. Call it before the first query."""
        self.path = None

    def start_from(self, other: Index) -> None:
        """Live in memory, as a copy of an index that may see more. The first query drops that."""
        self.keep_in_memory()
        if self._signature == other._signature:
            copy = self._db = database.connect(None, self._signature, self._timeout)
            other.query(lambda db: db.backup(copy))

    def expire(self) -> None:
        """Look at the files again before the next query."""
        self._fresh = False
        self._superseded = None

    def expire_file(self, store: Store, file: str) -> None:
        """Like `expire`, after a write under the lock: no other file need be looked at."""
        was_fresh = self._fresh
        self.expire()
        listing = next((each for each in self.listings if each.store == store), None)
        if was_fresh and listing and file in listing.files:
            with suppress(OSError):
                listing.files[file] = os.stat(store.path(file))
                self._written.add((store.folder, file))
                self._fresh = True

    def reader(self, store: Store, file: str) -> FileReader:
        """Get a reader whose excerpts are held to the rows. A write and its indexing share one."""
        from memroute.markdown.excerpts import FileReader
        from memroute.store.index.edits import confirms

        if not (self._reader and (self._reader.store, self._reader.file) == (store, file)):
            self._reader = FileReader(
                store, file, self.config, lambda edit: self.query(lambda db: confirms(db, edit))
            )
        return self._reader

    def refresh(self) -> None:
        """Index what was written now, so that the next hook need not load the parser."""
        self.expire()
        self.query(lambda _: None)

    def include_siblings(self, seconds: float | None = None) -> list[str]:
        """Let search and recall see what sibling worktrees have added. List their store folders."""
        if not self.project.has_siblings:
            return []
        from memroute.store.index import siblings

        def refresh(db: sqlite3.Connection) -> list[str]:
            db.rollback()  # each sibling is a transaction of its own
            return siblings.refresh(db, self.project, self.config, seconds)

        self.in_view = rows.HERE_OR_ELSEWHERE
        return self.query(refresh)

    def of_siblings(self, stores: Sequence[str] = (), label: str = "") -> list[StoredEntry]:
        """Like `items`, for the entries that `include_siblings` has brought into view."""
        if self.in_view == rows.HERE:
            return []
        where, values = where_clause(stores, label, True, self.in_view)
        return self._select(
            f"store IN (SELECT store FROM siblings) AND hidden AND {where}", *values
        )

    def report_progress(self, done: int, total: int) -> None:
        if self._progress:
            self._progress(done, total)

    def query(self, question: Callable[[sqlite3.Connection], T]) -> T:
        """Run `question` on one snapshot of the database, after bringing it up to date."""
        if self._db and self._db.in_transaction:  # asked from within another question
            return question(self._db)
        rebuilt = False
        while True:
            try:
                if self._db is None:
                    has_stores = any(store.exists for store in self.project.readable)
                    path = self.path if has_stores or self.project.has_siblings else None
                    self._db = database.connect(path, self._signature, self._timeout)
                    self._fresh = False
                if self._written or not self._fresh:
                    self._refresh(self._db)
                self._db.execute("BEGIN")  # one snapshot, whatever other processes write meanwhile
                try:
                    return question(self._db)
                finally:
                    self._db.rollback()
            except (sqlite3.Error, OSError) as error:
                self.close(is_sound=False)
                if self.path is None:
                    raise
                is_busy = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
                if rebuilt or is_busy or not _try_to_discard(self.path):
                    self.path = None
                rebuilt = True

    def _changed_files(
        self, db: sqlite3.Connection
    ) -> tuple[list[freshness.Found], list[tuple[str, str]]]:
        if self._fresh:
            stores = {listing.store.folder: listing for listing in self.listings}
            written = [(stores[folder], file) for folder, file in self._written]
            return [(listing.store, file, listing.files[file]) for listing, file in written], []
        self.listings = [Listing(store) for store in self.project.readable]
        return freshness.suspects(db, self.listings)

    def _refresh(self, db: sqlite3.Connection) -> None:
        version = database.version(db)
        suspects, gone = self._changed_files(db)
        if suspects or gone:
            db.execute("BEGIN IMMEDIATE")
            # Another process may have changed the settings, or the files while this one waited.
            if database.prepare(db, self._signature) or database.version(db) != version:
                self._fresh = False
                suspects, gone = self._changed_files(db)
            self._reindex(db, suspects, gone)
            db.execute("COMMIT")
        self._written.clear()
        self._fresh = True

    def _reindex(
        self, db: sqlite3.Connection, suspects: list[freshness.Found], gone: list[tuple[str, str]]
    ) -> None:
        from memroute.store.index.changes import detect_change

        update = None
        for folder, file in gone:
            update = update or self._update(db)
            update.forget(folder, file)
        done, total = 0, sum(found.st_size for _, _, found in suspects)
        for store, file, found in suspects:
            if change := detect_change(db, store, file, found):
                self.report_progress(done, total)
                update = update or self._update(db)
                update.read(change, self.reader(store, file))
            done += found.st_size
        if update:
            update.finish()
            self.has_reindexed = True
            self.report_progress(total, total)

    def _update(self, db: sqlite3.Connection) -> Update:
        from memroute.store.index.update import Update

        return Update(db, self.config)

    def _select(self, where: str, *values: object) -> list[StoredEntry]:
        sql = f"{rows.SELECT} WHERE {where}"
        items = self.query(lambda db: rows.decode_all(db.execute(sql, values)))
        return sorted(items, key=self._position())

    def _position(self) -> Callable[[StoredEntry], tuple[int, str, int]]:
        """Make the sort key for entries: the nearest store first, and then file order."""
        order = {store.folder: number for number, store in enumerate(self.project.readable)}
        return lambda item: (order.get(item.store, len(order)), item.file, item.line)

    def items(
        self, stores: Sequence[str] = (), label: str = "", ended: bool = True
    ) -> list[StoredEntry]:
        """List the winning copies, nearest store first and then in file order."""
        where, values = where_clause(stores, label, ended)
        return self._select(where, *values)

    def shortlist(
        self,
        stores: Collection[str],
        most: int,
        day: str,
        named: Collection[str],
        without: Collection[str],
    ) -> list[StoredEntry]:
        """Like `items`, for a brief, which needs only the best of each kind: see kinds.py."""
        from memroute.store.index.kinds import best_of_each_kind

        items = self.query(lambda db: best_of_each_kind(db, stores, most, day, named, without))
        return sorted(items, key=self._position())

    def sharing_a_signature(self, most: int) -> list[list[StoredEntry]]:
        """Group the entries that may contradict each other, but for groups of more than `most`."""
        shared = (
            "SELECT (SELECT group_concat(row) FROM signatures WHERE signature = each.signature)"
            " FROM signatures AS each GROUP BY signature HAVING count(*) BETWEEN 2 AND ?"
        )
        groups = self.query(lambda db: dict.fromkeys(db.execute(shared, (most,))))
        return [self._select(f"row IN ({group}) AND NOT hidden") for (group,) in groups]

    def with_id(self, prefix: str) -> list[StoredEntry]:
        return self._select("id >= ? AND id < ? AND NOT hidden", prefix, prefix + "\U0010ffff")

    def with_former_id(self, prefix: str) -> list[StoredEntry]:
        return self._select("was >= ? AND was < ? AND NOT hidden", prefix, prefix + "\U0010ffff")

    def with_text(self, folder: str, text: str) -> list[StoredEntry]:
        """List the unended entries that may have this text. The caller must still compare them."""
        from memroute.text.compare.repeats import repeat_hash

        where = "repeat = ? AND +store = ? AND NOT ended AND NOT hidden"
        return self._select(where, repeat_hash(text), folder)

    def in_file(self, folder: str, file: str) -> list[StoredEntry]:
        return self._select("store = ? AND file = ? AND NOT hidden", folder, file)

    def successors(self, entry_id: str) -> list[StoredEntry]:
        """List the entries that say they supersede this one. It is quick when there are none."""
        if self._superseded is None:
            sql = "SELECT supersedes FROM entries WHERE supersedes IS NOT NULL"
            self._superseded = self.query(lambda db: {row[0] for row in db.execute(sql)})
        if entry_id not in self._superseded:
            return []
        return self._select("supersedes = ? AND NOT hidden", entry_id)

    def unended_work(self) -> list[StoredEntry]:
        return self._select("work AND NOT ended AND NOT hidden")

    def copies(self, folder: str, key: str) -> list[StoredEntry]:
        """List every copy that has this key, hidden or not."""
        return self._select("key = ? AND +store = ?", key, folder)

    def duplicate_ids(self) -> list[tuple[StoredEntry, bool]]:
        """List the copies that share a written id with another, each with whether it is hidden."""
        where = "merged IS NOT NULL AND (has_id OR hidden) AND hidden = ?"
        return [(item, hidden) for hidden in (False, True) for item in self._select(where, hidden)]

    def conflicting_edits(self) -> list[Problem]:
        """Report each id that has two current texts. Copies that agree are normal after a merge."""
        return [
            Problem(
                path=copy.path,
                line=copy.line,
                kind="duplicate-id",
                message=f"the id {copy.key} stands on two different texts. Both are kept, this "
                f"one as {copy.id}; forget the one that is wrong, or delete this line's comment",
            )
            for copy, hidden in self.duplicate_ids()
            if not hidden and copy.id != copy.key and not copy.has_ended
        ]

    def problems(self) -> list[Problem]:
        sql = "SELECT problems FROM files WHERE problems IS NOT NULL"
        found = self.query(
            lambda db: [p for row in db.execute(sql) for p in rows.from_json(row[0])]
        )
        listed = [problem for listing in self.listings for problem in listing.problems]
        return [*listed, *(Problem(**problem) for problem in found)]

    def cached(self, name: str, key: str, compute: Callable[[], str]) -> str:
        """Give what `compute` returns, and keep it until `key` or any entry changes."""
        sql = "SELECT generation, key, value FROM settings LEFT JOIN memos ON name = ?"
        generation, kept, value = self.query(lambda db: db.execute(sql, (name,)).fetchone())
        if kept != f"{generation} {key}":
            value = compute()
            self.keep(name, f"{generation} {key}", value)
        return str(value)

    def keep(self, name: str, key: str, value: str) -> None:
        with suppress(sqlite3.Error):  # it is computed again next time
            if self._db:
                self._db.execute("REPLACE INTO memos VALUES (?, ?, ?)", (name, key, value))

    def kept(self, name: str) -> tuple[str, str]:
        """Give the key and the value that were last kept under a name, or empty ones."""
        sql = "SELECT key, value FROM memos WHERE name = ?"
        return self.query(lambda db: db.execute(sql, (name,)).fetchone()) or ("", "")

    def drop_cached(self, name: str) -> None:
        with suppress(sqlite3.Error):
            if self._db:
                self._db.execute("DELETE FROM memos WHERE name = ?", (name,))

    def claims(self, item: StoredEntry) -> Claims | None:
        """Give what an entry says about the code, if it says anything."""
        sql = f"{_CLAIMS} AND id = ? AND +store = ?"
        found = self.query(lambda db: db.execute(sql, (item.id, item.store)).fetchone())
        return Claims._of(rows.from_json(found[2])) if found else None

    def all_claims(self) -> dict[tuple[str, str], Claims]:
        """Give the claims of all entries, by store folder and id."""
        return self.query(
            lambda db: {
                (store, entry_id): Claims._of(rows.from_json(claims))
                for store, entry_id, claims in db.execute(_CLAIMS)
            }
        )

    def tied_to(self, path: str) -> list[tuple[StoredEntry, ties.Tie]]:
        """List the unended entries that apply to a path, each with its most specific tie."""

        return self._with_entries(lambda db: _closest_ties(db, path))

    def filed_under(
        self, keys: Collection[str], matches: Callable[[ties.Tie], object]
    ) -> list[tuple[StoredEntry, ties.Tie]]:
        """Like `tied_to`, for the ties to commands and the like: those of `keys` that match."""

        def closest(db: sqlite3.Connection) -> dict[int, ties.Tie]:
            sql = "SELECT tie, row FROM ties WHERE key IN (SELECT value FROM json_each(?))"
            found = [
                (ties.Tie._of(rows.from_json(stored)), row)
                for stored, row in db.execute(sql, (json.dumps(list(keys)),))
            ]
            found.sort(key=lambda pair: pair[0].specificity)
            return {row: tie for tie, row in found if matches(tie)}

        return self._with_entries(closest) if keys else []

    def filed_together(
        self, keys: Collection[str], pick: Callable[[list[ties.Tie]], ties.Tie | None]
    ) -> list[tuple[StoredEntry, ties.Tie]]:
        """Like `filed_under`, for ties that must add up. `pick` gets each likely entry's ties."""

        def picked(db: sqlite3.Connection) -> dict[int, ties.Tie]:
            sql = (
                "SELECT row, group_concat(tie) FROM ("
                " SELECT row, tie, json_extract(tie, '$.specificity') AS worth FROM ties"
                " WHERE key IN (SELECT value FROM json_each(?)))"
                " GROUP BY +row HAVING sum(worth) >= ? ORDER BY max(worth) DESC, sum(worth) DESC"
                " LIMIT ?"
            )
            values = (json.dumps(list(keys)), ties.ENOUGH, _MOST_WEIGHED)
            return {
                row: tie
                for row, stored in db.execute(sql, values)
                if (tie := pick([ties.Tie._of(each) for each in rows.from_json(f"[{stored}]")]))
            }

        return self._with_entries(picked) if keys else []

    def all_ties(self) -> dict[tuple[str, str], list[ties.Tie]]:
        """Map store folder and id to the ties of each unended entry that has any."""
        sql = (
            "SELECT store, id, group_concat(tie) FROM entries JOIN ties USING (row)"
            " WHERE NOT ended AND NOT hidden GROUP BY row"
        )
        return {
            (store, entry_id): [ties.Tie._of(tie) for tie in rows.from_json(f"[{stored}]")]
            for store, entry_id, stored in self.query(lambda db: db.execute(sql).fetchall())
        }

    def names_under(self, prefix: str, limit: int = -1) -> list[str]:
        """List what follows the slash in those keys of ties that start with `prefix` and one."""
        sql = "SELECT DISTINCT key FROM ties WHERE key > ? AND key < ? LIMIT ?"
        values = (f"{prefix}/", f"{prefix}0", limit)  # "0" is the character after "/"
        return self.query(lambda db: [key.partition("/")[2] for (key,) in db.execute(sql, values)])

    def _with_entries(
        self, ties_by_row: Callable[[sqlite3.Connection], dict[int, ties.Tie]]
    ) -> list[tuple[StoredEntry, ties.Tie]]:
        def find(db: sqlite3.Connection) -> list[tuple[StoredEntry, ties.Tie]]:
            closest = ties_by_row(db)
            among = f"row IN ({', '.join(map(str, closest))}) AND NOT ended AND {self.in_view}"
            numbers = [
                row for (row,) in db.execute(f"SELECT row FROM entries WHERE {among} ORDER BY row")
            ]
            items = rows.decode_all(db.execute(f"{rows.SELECT} WHERE {among} ORDER BY row"))
            return [(item, closest[row]) for item, row in zip(items, numbers, strict=True)]

        position = self._position()
        return sorted(self.query(find), key=lambda pair: position(pair[0]))

    def due(self, folder: str, file: str, day: str) -> list[StoredEntry]:
        """List the entries of a file that its upkeep may have to date or archive on `day`."""
        return self._select(
            "due <= ? AND +store = ? AND +file = ? AND NOT hidden", day, folder, file
        )

    def has_files(self, folder: str) -> bool:
        sql = "SELECT 1 FROM files WHERE store = ?"
        return self.query(lambda db: db.execute(sql, (folder,)).fetchone() is not None)

    def has_fts5(self) -> bool:
        return self.query(database.has_fts5)


def _closest_ties(db: sqlite3.Connection, path: str) -> dict[int, ties.Tie]:
    """Match a path against the few ties that its names let through. Give the best of each row."""
    keys = list(dict.fromkeys(ties.keys(path)))[-_MOST_KEYS:]
    sql = (
        f"SELECT tie, group_concat(row) FROM ties WHERE key IN ({', '.join('?' * len(keys))})"
        " AND instr(?, literal) GROUP BY tie ORDER BY length(literal) DESC, tie"
    )
    matched: dict[int, list[ties.Tie]] = {}
    tried: set[str] = set()
    for stored, numbers in db.execute(sql, (*keys, ties.framed(path))):
        tie = ties.Tie._of(rows.from_json(stored))
        if tie.expression or tie.unless:
            needed = tried.union([tie.expression], tie.unless)
            if len(needed) > limits.GLOBS_TRIED:
                continue
            tried = needed
        if tie.matches(path):
            for row in numbers.split(","):
                matched.setdefault(int(row), []).append(tie)
    return {row: best for row, found in matched.items() if (best := ties.closest(found))}


def cache_path(project: Project, suffix: str) -> str:
    """Name a project's file in the cache. A clash only costs a refresh: rows name their store."""
    seen = os.fsencode(f"{project.folder}\0{project.stores[-1].folder}")
    name = "".join(filter(str.isalnum, os.path.basename(project.folder or "global")))[:30]
    return os.path.join(cache_folder(), f"{name}-{crc32(seen):08x}{suffix}")


def where_clause(
    stores: Sequence[str], label: str, ended: bool, in_view: str = rows.HERE
) -> tuple[str, list[object]]:
    """Build a WHERE clause and its values. `label` is a topic or tag, or `=` and a category."""
    where = [in_view, *([] if ended else ["NOT ended"])]
    values: list[object] = [*stores]
    if stores:
        where.append(f"+store IN ({', '.join('?' * len(stores))})")
    if label.startswith("="):
        where.append("category = ?")
        values.append(label[1:])
    elif label:
        where.append("instr(about, ?)")
        values.append(f"\n{label}\n")
    return " AND ".join(where), values


def _try_to_discard(path: str) -> bool:
    try:
        database.discard(path)
    except OSError:
        return False
    return True
