"""Reading a file whose `stat` is not as indexed, to see whether its bytes have changed."""

import os
import sqlite3
import time
from zlib import crc32

from memroute.model import limits
from memroute.model.record import Record
from memroute.model.store import Store
from memroute.store import durable
from memroute.store.index import freshness
from memroute.store.index.contents import Contents

# File times are coarse (2 s on FAT), so a file this fresh could change again and keep its stamp.
_SETTLES_AFTER_NS = 2_100_000_000


class Change(Record):
    """A file that is new, or no longer as it was indexed."""

    store: Store
    file: str
    stamp: str | None
    raw: bytes
    error: str | None
    indexed: Contents


def detect_change(
    db: sqlite3.Connection, store: Store, file: str, found: os.stat_result
) -> Change | None:
    """Read a file and tell how it changed. If its bytes are as indexed, just note its new stamp."""

    where = (store.folder, file)
    age = abs(time.time_ns() - max(found.st_mtime_ns, found.st_ctime_ns))
    trusted = freshness.stamp(found) if age >= _SETTLES_AFTER_NS else None
    try:
        error = None if store.writable else _refusal(store, file, found)
        raw = b"" if error else durable.read(store.path(file)) or b""
    except OSError as refusal:
        raw, error, trusted = b"", f"can't be read: {refusal.strerror}", None
    known = db.execute("SELECT checksum FROM files WHERE store = ? AND file = ?", where).fetchone()
    if error or known != (crc32(raw),):
        indexed = Contents(db, *where)
        return Change(store=store, file=file, stamp=trusted, raw=raw, error=error, indexed=indexed)
    if trusted:
        db.execute("UPDATE files SET stamp = ? WHERE store = ? AND file = ?", (trusted, *where))
    return None


def _refusal(store: Store, file: str, found: os.stat_result) -> str | None:
    """Give the reason why one of the `sources` is not read, if there is one."""
    if not store.allows(store.path(file)):
        return "links out of the project, and is not read"
    if found.st_size > limits.SOURCE_BYTES:
        return f"is over the limit of {limits.SOURCE_BYTES:,} bytes, and is not read"
    return None
