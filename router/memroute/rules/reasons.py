"""The `reason` that memroute writes on an ended entry, and what it reads from one.

People write reasons too, and may use the same words. So a wording counts as memroute's own only
beside the status that memroute writes with it.
"""

import re

from memroute.model.entry import StoredEntry

APPROVED = "approved"
REJECTED = "rejected"
PURGED = "purged"
MOVED = "moved to another scope"
DELETED = "deleted from its file"  # never written: `log` says it of a line that is gone


def copy_of(entry_id: str) -> str:
    return f"a copy of {entry_id}"


def replaced_by(entry_id: str) -> str:
    return f"by {entry_id}"


def from_person(reason: str | None) -> str | None:
    """Make a typed reason safe to store: `forget` and `reject` write the same status."""
    return f"{reason}." if reason == REJECTED else reason


def is_copy_of(item: StoredEntry, entry_id: str) -> bool:
    """Tell whether this is a wording of that entry which lost a merge, and was archived."""
    return item.status == "superseded" and item.reason == copy_of(entry_id)


def was_approved(item: StoredEntry) -> bool:
    """Tell whether this is a request to end another entry, which a person has granted."""
    return bool(item.proposes) and item.status == "done" and item.reason == APPROVED


def was_rejected(item: StoredEntry) -> bool:
    return item.status == "invalid" and item.reason == REJECTED


def was_purged(item: StoredEntry) -> bool:
    return not item.text and item.reason == PURGED


def successor(item: StoredEntry) -> str | None:
    """Give the word that the reason names as this entry's replacement. It may be no entry's id."""
    named = re.search(r"(?:\bby|^a copy of) (\S+?)\.?$", item.reason or "")
    if not named or not item.ended:
        return None
    return named[1] if named[0].startswith("by") or is_copy_of(item, named[1]) else None
