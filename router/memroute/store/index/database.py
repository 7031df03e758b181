"""Opening the index's database: in the cache folder, or in memory where that can't be used."""

import os
import sqlite3
import time

_TABLES = """
CREATE TABLE settings (signature TEXT NOT NULL, generation TEXT /* new when entries change */);
CREATE TABLE files (
    store TEXT, file TEXT,
    stamp TEXT,  -- what stat said, or NULL while the file is too fresh for that to be trusted
    checksum INTEGER,  -- of its bytes
    problems TEXT,
    PRIMARY KEY (store, file)
) WITHOUT ROWID;
CREATE TABLE contents (
    store TEXT, file TEXT, number INTEGER, raw BLOB, PRIMARY KEY (store, file, number)
);
CREATE TABLE entries (
    row INTEGER PRIMARY KEY, store TEXT, file TEXT, line INTEGER,
    key TEXT, has_id INTEGER, ended INTEGER, work INTEGER, in_document INTEGER, repeat INTEGER,
    category TEXT,
    about TEXT,  -- its topics, each between line breaks
    due TEXT,  -- the first day on which its file's upkeep may have to touch it
    supersedes TEXT, was TEXT,
    kind INTEGER, seen INTEGER, said TEXT, section INTEGER,  -- for the brief: see kinds.py
    id TEXT, hidden INTEGER DEFAULT 0, merged TEXT  -- what the rules for copies made of it
);
-- The item and its search terms. They stand apart, so that lines are cheap to shift.
CREATE TABLE facts (row INTEGER PRIMARY KEY, data TEXT, text TEXT, heading TEXT, labels TEXT);
-- The paths and commands that each entry applies to. See model/ties.py.
CREATE TABLE ties (key TEXT, literal TEXT, row INTEGER, tie TEXT);
-- What an entry says about the code, if anything. See model/claims.py.
CREATE TABLE claims (row INTEGER PRIMARY KEY, claims TEXT);
-- What an entry shares with any that may contradict it. See text/compare/contradictions.py.
CREATE TABLE signatures (
    signature INTEGER, row INTEGER, PRIMARY KEY (signature, row)
) WITHOUT ROWID;
-- The stores of sibling worktrees, with how their files stood. See siblings.py.
CREATE TABLE siblings (
    store TEXT PRIMARY KEY, main_files BLOB, all_files BLOB, merge_base TEXT, moves TEXT
);
CREATE TABLE memos (name TEXT PRIMARY KEY, key TEXT, value TEXT);
CREATE INDEX by_file ON entries (store, file);
CREATE INDEX in_documents ON entries (file) WHERE in_document;
CREATE INDEX by_category ON entries (category);
CREATE INDEX by_key ON entries (key);
CREATE INDEX by_id ON entries (id);
CREATE INDEX by_repeat ON entries (repeat);
CREATE INDEX open_work ON entries (file) WHERE work AND NOT ended;
CREATE INDEX ties_by_key ON ties (key, literal);
CREATE INDEX ties_by_row ON ties (row);
CREATE INDEX signatures_by_row ON signatures (row);
CREATE INDEX successors ON entries (supersedes) WHERE supersedes IS NOT NULL;
CREATE INDEX by_former_id ON entries (was) WHERE was IS NOT NULL;
CREATE INDEX upkeep ON entries (due) WHERE due IS NOT NULL;
CREATE INDEX doubled ON entries (file) WHERE merged IS NOT NULL
"""
_TABLE_NAMES = (
    "settings",
    "files",
    "contents",
    "entries",
    "vocabulary",
    "terms",
    "facts",
    "ties",
    "claims",
    "signatures",
    "siblings",
    "memos",
)
# The tokenizer splits what `parsing.terms` gives at its spaces only.
_FTS5 = """
CREATE VIRTUAL TABLE terms USING fts5(
    text, heading, labels, content=facts, content_rowid=row, tokenize="ascii tokenchars '-_./:+#@$'"
)"""
_UNUSED_SECONDS = 60 * 86400
_MOST_IDLE = 8

_idle: dict[str, tuple[sqlite3.Connection, int]] | None = None  # by path, with the file's inode
_inodes: dict[int, tuple[str, int]] = {}  # of the connections in use that may be kept


def connect(path: str | None, signature: str, timeout: float) -> sqlite3.Connection:
    """Open the database. One that was made for another config `signature` is emptied first."""
    db = _reused(path) if path else None
    if db is None:
        if path and not os.path.exists(path):
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)  # it has private memory
            _prune(os.path.dirname(path))
        db = sqlite3.connect(
            path or ":memory:", timeout=timeout, isolation_level=None, check_same_thread=False
        )
        if path and _idle is not None:
            _inodes[id(db)] = path, os.stat(path).st_ino
    try:
        db.execute("PRAGMA synchronous = NORMAL")
        if _signature(db) != signature:
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("BEGIN IMMEDIATE")
            prepare(db, signature)
            db.execute("COMMIT")
    except BaseException:
        release(db, is_sound=False)
        raise
    return db


def keep_connections() -> None:
    """Reuse connections from now on. Closing one costs a checkpoint, and its cached pages."""
    global _idle
    _idle = None if os.name == "nt" else {}  # there, an open file could not be discarded


def release(db: sqlite3.Connection, is_sound: bool) -> None:
    """Close a connection, or keep it for reuse if it is sound and `keep_connections` was called."""
    path, inode = _inodes.pop(id(db), ("", 0))
    is_kept = path and is_sound and _idle is not None and len(_idle) < _MOST_IDLE
    if not (is_kept and _idle is not None and _idle.setdefault(path, (db, inode))[0] is db):
        db.close()


def _reused(path: str) -> sqlite3.Connection | None:
    db, inode = (_idle or {}).pop(path, (None, 0))
    if db and not (os.path.exists(path) and os.stat(path).st_ino == inode):
        db.close()
    elif db:
        _inodes[id(db)] = path, inode
        return db
    return None


def _prune(folder: str) -> None:
    """Delete the indexes that have gone unused for long. A wrong guess costs one rebuild."""
    for old in os.scandir(folder):
        try:
            if old.name.endswith(".sqlite") and time.time() - old.stat().st_mtime > _UNUSED_SECONDS:
                discard(old.path)
        except OSError:
            continue


def discard(path: str) -> None:
    for suffix in ("", "-wal", "-shm"):
        if os.path.lexists(path + suffix):
            os.unlink(path + suffix)


def version(db: sqlite3.Connection) -> int:
    """Give a number that changes when another connection commits."""
    return int(db.execute("PRAGMA data_version").fetchone()[0])


def has_fts5(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master WHERE name = 'terms_idx'").fetchone() is not None


def _signature(db: sqlite3.Connection) -> str | None:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'settings'").fetchone():
        return None
    row = db.execute("SELECT signature FROM settings").fetchone()
    return str(row[0]) if row else None


def prepare(db: sqlite3.Connection, signature: str) -> bool:
    """Make the tables anew unless they were made for `signature`. Needs a write transaction."""
    if _signature(db) == signature:
        return False
    for table in _TABLE_NAMES:
        db.execute(f"DROP TABLE IF EXISTS {table}")
    for statement in _TABLES.split(";"):
        db.execute(statement)
    try:
        db.execute(_FTS5)
        db.execute("CREATE VIRTUAL TABLE vocabulary USING fts5vocab(terms, row)")
    except sqlite3.DatabaseError:
        pass  # this SQLite has no FTS5, so search scans the same terms
    db.execute("INSERT INTO settings VALUES (?, hex(randomblob(8)))", (signature,))
    return True
