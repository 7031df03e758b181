"""The reader for memroute's own export, which may come from anyone: each value is checked."""

import os
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from memroute.markdown.checksum import is_brief
from memroute.markdown.document import Document
from memroute.model.config import FALLBACK
from memroute.model.entry import StoredEntry
from memroute.model.keys import KEYS, NO_DATE, is_list_key, read_keys
from memroute.model.store import RELATIONS_FILE, SCOPES, Store, is_within
from memroute.project.paths import nearest_existing
from memroute.store.journal import spelling
from memroute.store.workspace import Workspace
from memroute.text.credentials import find_credentials
from memroute.transfer.export import VERSION
from memroute.transfer.importers.candidate import Candidate, ImportFile, ImportLog, draft, with_keys
from memroute.transfer.importers.json_rows import Row

# No part is empty, hidden or `..`, and none holds what Windows reads as a drive or a separator.
_PART = r"(?!\.|~\$)[^/\\:\0-\x1f]{1,200}"
_FILE = re.compile(rf"(?:{_PART}/){{0,12}}{_PART}\.(?:md|markdown)", re.I)
_KEY = re.compile(r"[A-Za-z_][\w.-]*")


def recognises(_: ImportFile, row: Row) -> bool:
    return row.get("memroute") is not None


def read(origin: ImportFile, row: Row, log: ImportLog) -> Iterator[Candidate]:
    try:
        yield _candidate(origin, row, log)
    except ValueError as error:
        log.skip(origin.path, row.line, "malformed", str(error))


def _candidate(origin: ImportFile, row: Row, log: ImportLog) -> Candidate:
    if row.text("memroute") != str(VERSION):
        raise ValueError(f"is in export format {row.get('memroute')!r}; upgrade memroute")
    text, file, scope = row.get("text"), row.get("file"), row.text("scope").lower() or "project"
    if not isinstance(text, str) or not text.strip() or not row.text("id"):
        raise ValueError("needs an `id` and a `text`")
    if file is not None and not (isinstance(file, str) and _FILE.fullmatch(file)):
        raise ValueError(f"`file` must name a Markdown file inside the store, not {file!r}")
    if scope not in SCOPES:
        raise ValueError(f"`scope` must be one of {', '.join(SCOPES)}")
    name = row.text("category") or FALLBACK
    if (category := log.config.category(name)) is None:
        log.workspace.warn(f"category {name!r} is not in config.json; its entries are notes")
    item = draft(
        text,
        heading=row.text("heading"),
        category=category.name if category else FALLBACK,
        work=_is_true(row, "work"),
        is_note=_is_true(row, "note"),
        date_is_own=_is_true(row, "dated"),
        **_known_keys(row),
    )
    content = row.get("content")
    return Candidate(
        origin=origin,
        line=row.line,
        item=with_keys(item, **_unknown_keys(row.get("unknown"))),
        scope=scope,
        file=file,
        verbatim=True,
        content=content if isinstance(content, str) else None,
    )


def _is_true(row: Row, key: str) -> bool:
    return str(row.get(key)).lower() in ("true", "1")


def _known_keys(row: Row) -> dict[str, Any]:
    """Read an entry's keys. The row's `stated` has those that the day of the export changed."""

    def refuse(_: str, cause: str) -> None:
        raise ValueError(cause.replace(" is ignored:", ":"))

    given = {key: row.get(key.replace("_", "")) for key in KEYS}
    if isinstance(in_file := row.get("stated"), dict):
        given.update(in_file)
    values: dict[str, str | list[str]] = {}
    for key, value in given.items():
        if is_list_key(key) and isinstance(value, list):
            values[key] = [str(element) for element in value]
        elif isinstance(value, list | dict):
            raise ValueError(f"`{key}` must be one value")
        elif value is not None:
            values[key] = str(value)
    return read_keys(values, _is_true(row, "work"), refuse)


def _unknown_keys(given: object) -> dict[str, str]:
    pairs = given.items() if isinstance(given, dict) else ()
    return {
        key: str(value)
        for key, value in pairs
        if _KEY.fullmatch(key) and key.lower().replace("-", "_") not in KEYS
    }


def whole_file(
    workspace: Workspace, store: Store, group: list[Candidate]
) -> tuple[str, bytes] | None:
    """Return a group's file name and bytes, if the name is free and the file says the same."""
    first = group[0]
    if not first.file or not first.content or find_credentials(first.content):
        return None
    file, raw = first.file, first.content.encode(errors="replace")
    if first.item.is_note and not _is_free(store, file):
        file = f"{posixpath.splitext(file)[0]}-{first.item.id}.md"
    if not _is_free(store, file) or is_brief(file, raw):
        return None
    document = Document(raw, store, file, workspace.config)
    can_take_id = document.is_note and document.front.language == "YAML"
    if can_take_id and [item.id for item in document.items] != [first.item.id]:
        # Its id was derived from a name or a scope that it no longer has.
        raw = document.source.spliced(document.front.changed({"id": first.item.id}))
        document = Document(raw, store, file, workspace.config)
    if [_meaning(item) for item in document.items] != [_meaning(f.item) for f in group]:
        return None
    return spelling(store, file), raw


def _meaning(item: StoredEntry) -> tuple[object, ...]:
    return item.id, item.text, item.heading.strip(), item.category, item.status, list(item.tags)


def _is_free(store: Store, file: str) -> bool:
    """Tell whether a new file with this name can be made inside the store."""
    if not store.owns(file):
        return False  # the private stores are there
    if max(len(part.encode(errors="replace")) for part in file.split("/")) > 220:
        return False
    path = store.path(spelling(store, file))
    above = nearest_existing(os.path.dirname(path))
    is_inside = is_within(os.path.realpath(path), os.path.realpath(store.folder))
    return is_inside and os.path.isdir(above) and not os.path.lexists(path)


def as_single_entry(workspace: Workspace, candidate: Candidate) -> Candidate:
    """Prepare an entry for its category's file, whose meaning and dates it must not inherit."""
    item = candidate.item
    if not item.work and workspace.config.categories[item.category].carries_work:
        item = item.replace(category=FALLBACK)
    item = item.replace(work=item.work and workspace.config.categories[item.category].carries_work)
    if item.valid_from is None:
        item = with_keys(item, valid_from=NO_DATE)
    elif item.work and not (item.date_is_own or item.has_ended or item.last_seen):
        item = item.replace(last_seen=workspace.today)  # or its heading's date would close it
    name = posixpath.basename(candidate.file or "")
    is_relation = name == RELATIONS_FILE and item.category == FALLBACK
    return candidate.replace(item=item, file=RELATIONS_FILE if is_relation else None)
