"""Exported entries as they were: in their own file where that can be, else one by one."""

from __future__ import annotations

import os
import posixpath

from memroute.markdown.checksum import is_brief
from memroute.markdown.document import Document
from memroute.markdown.keys import NO_DATE
from memroute.model.config import FALLBACK
from memroute.model.entry import StoredEntry
from memroute.model.store import RELATIONS_FILE, Store, is_within
from memroute.store.journal import spelling
from memroute.store.workspace import Workspace
from memroute.text.credentials import find_credentials
from memroute.transfer.importers.found import Found, with_keys


def whole_file(workspace: Workspace, store: Store, group: list[Found]) -> tuple[str, bytes] | None:
    """The file that these entries came in, if its name is free and it says just what they say."""
    first = group[0]
    if not first.file or not first.content or find_credentials(first.content):
        return None
    file, raw = first.file, first.content.encode(errors="replace")
    if first.item.is_note and not _is_free(store, file):
        file = f"{posixpath.splitext(file)[0]}-{first.item.id}.md"
    if not _is_free(store, file) or is_brief(file, raw):
        return None
    document = Document(raw, store, file, workspace.config)
    if document.is_note and [item.id for item in document.items] != [first.item.id]:
        # Its id was derived from a name or a scope that it no longer has.
        raw = document.source.spliced(document.front.changed({"id": first.item.id}))
        document = Document(raw, store, file, workspace.config)
    if [_reading(item) for item in document.items] != [_reading(f.item) for f in group]:
        return None
    return spelling(store, file), raw


def _reading(item: StoredEntry) -> tuple[object, ...]:
    return item.id, item.text, item.heading.strip(), item.category, item.status, list(item.tags)


def _is_free(store: Store, file: str) -> bool:
    if not store.owns(file):
        return False  # the private stores are there
    if max(len(part.encode(errors="replace")) for part in file.split("/")) > 220:
        return False
    path = store.path(spelling(store, file))
    above = os.path.dirname(path)
    while not os.path.lexists(above):
        above = os.path.dirname(above)
    is_inside = is_within(os.path.realpath(path), os.path.realpath(store.folder))
    return is_inside and os.path.isdir(above) and not os.path.lexists(path)


def alone(workspace: Workspace, found: Found) -> Found:
    """Ready for its category's file, where it must not take on that file's meaning or dates."""
    item = found.item
    if not item.work and workspace.config.categories[item.category].carries_work:
        item = item.replace(category=FALLBACK)
    item = item.replace(work=item.work and workspace.config.categories[item.category].carries_work)
    if item.valid_from is None:
        item = with_keys(item, valid_from=NO_DATE)
    elif item.work and not (item.date_is_own or item.has_ended or item.last_seen):
        item = item.replace(last_seen=workspace.today)  # or its heading's date would close it
    name = posixpath.basename(found.file or "")
    is_relation = name == RELATIONS_FILE and item.category == FALLBACK
    return found.replace(item=item, file=RELATIONS_FILE if is_relation else None)
