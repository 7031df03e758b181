"""The formats that are recognised. The first that knows a file reads it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator

from memroute.model.store import is_within
from memroute.project.stores import claude_folder
from memroute.transfer.importers import adr, basic_memory, exported, markdown, records
from memroute.transfer.importers.candidates import (
    INSTRUCTIONS,
    PERSONAL_KINDS,
    Account,
    Found,
    Origin,
)
from memroute.transfer.importers.json_rows import Row, looks_like_json, rows_of

_PERSONAL_PATH = re.compile(r"\.local\.md$|/agent-memory-local/|/\.claude/projects/", re.I)
_AGENT_FOLDER = re.compile(r"/agent-memory(?:-local)?/([^/]+)/")


def _at(pattern: str) -> Callable[[Origin], bool]:
    return lambda origin: re.search(pattern, origin.posix, re.I) is not None


def _is_host_memory(origin: Origin) -> bool:
    """A topic file, or the index that points at such files."""
    if origin.base.lower() == "memory.md":
        return re.search(r"^- \[.+\]\(\S+\.md\)", origin.source.text, re.M) is not None
    return markdown.note_type(origin) in (*PERSONAL_KINDS, "project", "reference")


_MARKDOWN = (
    ("instructions", _at(INSTRUCTIONS), markdown.read),
    ("claude-memory", _is_host_memory, markdown.read),
    ("basic-memory", basic_memory.recognises, basic_memory.read),
    ("adr", adr.recognises, adr.read),
    ("cline", _at(r"/(?:memory[-_]bank|cline_docs)/"), markdown.read),
    ("serena", _at(r"/\.serena/memories/"), markdown.read),
    ("markdown", _at(r"\.(?:md|markdown|mdc|txt)$|rules$"), markdown.read),
)
_RowFormat = tuple[
    str, Callable[[Origin, Row], bool], Callable[[Origin, Row, Account], Iterator[Found]]
]
_JSON: tuple[_RowFormat, ...] = (
    ("memroute", exported.recognises, exported.read),
    ("mcp-graph", records.is_graph, records.read_graph),
    ("opencode", records.is_opencode, records.read_record),
    ("json", records.is_record, records.read_record),
)


def read_all(origins: Iterable[Origin], account: Account) -> tuple[list[str], list[Found]]:
    """The names of the formats that were met, and the memories."""
    formats: dict[str, None] = {}
    memories: list[Found] = []
    for origin in origins:
        for name, some in _read(origin, account):
            formats[name] = None
            memories += _with_owner(some, origin, name, account)
    return list(formats), markdown.without_index_lines(memories, account)


def _read(origin: Origin, account: Account) -> Iterator[tuple[str, list[Found]]]:
    if origin.source.is_binary:
        account.skip(origin.path, 1, "unknown", "holds binary data, not text")
    elif not origin.source.text.strip():
        account.skip(origin.path, 1, "empty", "is empty")
    elif looks_like_json(origin):
        yield from _read_json(origin, account)
    else:
        for name, recognises, read in _MARKDOWN:
            if recognises(origin):
                yield name, list(read(origin, account))
                return
        account.skip(origin.path, 1, "unknown", "is neither Markdown nor JSON")


def _read_json(origin: Origin, account: Account) -> Iterator[tuple[str, list[Found]]]:
    by_format: dict[str, list[Found]] = {}
    for row in rows_of(origin, account):
        for name, recognises, read in _JSON:
            if recognises(origin, row):
                by_format.setdefault(name, []).extend(read(origin, row, account))
                break
        else:
            keys = ", ".join(list(row.values)[:6]) or "none"
            cause = f"is no known record: it has no text under `content` or `text` (keys: {keys})"
            account.skip(origin.path, row.line, "unknown", cause)
    yield from by_format.items()


def _with_owner(some: list[Found], origin: Origin, name: str, account: Account) -> Iterator[Found]:
    """What a person's agent noted about them must not reach the team's repository unasked."""
    project, path = account.workspace.project, os.path.realpath(origin.path)
    in_project = project.root and is_within(path, project.root)
    is_personal = (
        _PERSONAL_PATH.search(origin.posix)
        or is_within(path, os.path.realpath(claude_folder()))
        or markdown.note_type(origin) in PERSONAL_KINDS
        or (name == "claude-memory" and not in_project)
    )
    agent = _AGENT_FOLDER.search(origin.posix)
    for found in some:
        if agent and not found.exact:
            found = found.replace(item=found.item.replace(agent=found.item.agent or agent[1]))
        yield found.replace(scope="private") if is_personal and not found.scope else found
