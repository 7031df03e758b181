"""Finding the files that differ from what was indexed. Only for those is the parser loaded."""

import os
import sqlite3

from memroute.model.store import Store
from memroute.store.walk import Listing

Found = tuple[Store, str, os.stat_result]


def stamp(found: os.stat_result) -> str:
    """Sum up what `stat` says of a file, to compare it with next time."""
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns} {found.st_ino}"


def stamps_of(paths: list[str]) -> str:
    """Sum up several paths, some of which may not exist."""
    stamps = []
    for path in paths:
        try:
            stamps.append(stamp(os.stat(path)))
        except OSError:
            stamps.append("")
    return ",".join(stamps)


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
