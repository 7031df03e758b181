"""Finding the files that differ from what was indexed. Only for those is the parser loaded."""

import os
import sqlite3
import time

from memroute.model import limits
from memroute.model.record import Record
from memroute.model.store import Store
from memroute.store import durable
from memroute.store.index.contents import Contents
from memroute.store.walk import Listing

Found = tuple[Store, str, os.stat_result]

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


def stamp(found: os.stat_result) -> str:
    """Sum up what `stat` says of a file, to compare it with next time."""
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns} {found.st_ino}"


def suspects(
    db: sqlite3.Connection, listings: list[Listing]
) -> tuple[list[Found], list[tuple[str, str]]]:
    """Find the files that may have changed since they were indexed, and those that are gone."""
    known = {(s, f): kept for s, f, kept in db.execute("SELECT store, file, stamp FROM files")}
    changed = [
        (listing.store, file, found)
        for listing in listings
        for file, found in listing.files.items()
        if known.pop((listing.store.folder, file), None) != stamp(found)
    ]
    return changed, list(known)


def detect_change(
    db: sqlite3.Connection, store: Store, file: str, found: os.stat_result
) -> Change | None:
    """Read a file and tell how it changed. If its bytes are as indexed, just note its new stamp."""

    where = (store.folder, file)
    age = abs(time.time_ns() - max(found.st_mtime_ns, found.st_ctime_ns))
    trusted = stamp(found) if age >= _SETTLES_AFTER_NS else None
    try:
        error = None if store.writable else _refusal(store, file, found)
        raw = b"" if error else durable.read(store.path(file)) or b""
    except OSError as refusal:
        raw, error, trusted = b"", f"can't be read: {refusal.strerror}", None
    indexed = Contents(db, *where)
    if error or raw != indexed.raw:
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
