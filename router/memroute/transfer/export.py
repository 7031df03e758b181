"""Every entry as a row of JSON, from which `import` makes the same entry again."""

from itertools import groupby
from typing import Any

from memroute.markdown.comment import unknown_values
from memroute.markdown.document import Document
from memroute.model.entry import StoredEntry, live_file
from memroute.model.keys import KEYS
from memroute.model.record import to_json
from memroute.recall.disagreements import marked
from memroute.recall.skipped import warn_of_skipped
from memroute.store.journal import read_file
from memroute.store.workspace import Workspace
from memroute.text.credentials import mask

VERSION = 1


def export(workspace: Workspace, scope: str | None) -> list[dict[str, Any]]:
    """List a row for each stored entry, current or ended. A shared store's come only by name."""
    is_wanted = workspace.is_stored if scope else workspace.is_own
    stored = filter(is_wanted, workspace.index.items(workspace.folders(scope)))
    items = marked(workspace, list(stored))
    warn_of_skipped(workspace)
    rows = []
    for _, group in groupby(items, lambda item: (item.store, item.file)):
        in_file = list(group)
        its = [_row(workspace, item) for item in in_file]
        if content := _content(workspace, in_file):
            its[0]["content"] = content
        rows += its
    return rows


def _row(workspace: Workspace, item: StoredEntry) -> dict[str, Any]:
    entry = workspace.entry(item)
    unknown = unknown_values(item)
    row = {
        "memroute": VERSION,
        **entry.to_dict(),
        "scope": workspace.store_of(item).home_scope,
        **{key: to_json(getattr(item, key)) for key in KEYS if not hasattr(entry, key)},
        # A credential may be known only by the key that it stands under.
        "unknown": {key: mask(f"{key}={v}").partition("=")[2] for key, v in unknown.items()},
        "file": item.file,
        "note": item.is_note,
        "work": item.work,
        "dated": item.date_is_own,
    }
    if entry.status != item.status:  # it follows from today's date, and must do so after an import
        row["stated"] = {"status": item.status, "ended": item.ended, "reason": item.reason}
    return row


def _content(workspace: Workspace, items: list[StoredEntry]) -> str | None:
    """Return the whole file, where its shape says more than its entries' keys can."""
    if all(_stands_alone(workspace, item) for item in items):
        return None
    store, file = workspace.store_of(items[0]), items[0].file
    document = Document(read_file(store, file) or b"", store, file, workspace.config)
    # Copies that lost a merge stay behind: one may be of an entry that has been purged.
    if [(i.id, i.text) for i in document.items] != [(i.id, i.text) for i in items]:
        return None
    return document.source.exact_from(0)


def _stands_alone(workspace: Workspace, item: StoredEntry) -> bool:
    """Tell whether an entry's row is enough to put it back as it was."""
    category = workspace.config.categories[item.category]
    is_dated = item.date_is_own and not item.date_in_prose
    is_bullet = item.has_id and bool(item.heading) and "\n" not in item.text
    is_filed = live_file(item.file) == category.file and item.archived == item.has_ended
    return is_dated and is_bullet and is_filed and item.work == category.carries_work
