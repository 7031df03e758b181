"""The formats that can be imported. The first that recognises a file reads it."""

import re
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter

from memroute.transfer.importers import adr, basic_memory, exported, markdown, records
from memroute.transfer.importers.candidate import MEMORY_BANK, Candidate, ImportFile, ImportLog
from memroute.transfer.importers.homes import is_in_home
from memroute.transfer.importers.json_rows import Row, looks_like_json, read_rows

_ReadsFile = Callable[[ImportFile, ImportLog], Iterator[Candidate]]
_PERSONAL_PATH = re.compile(r"\.local\.mdc?$|/agent-memory-local/|/\.claude/projects/", re.I)
_AGENT_FOLDER = re.compile(r"/agent-memory(?:-local)?/([^/]+)/")


def _path_matches(pattern: str) -> Callable[[ImportFile], bool]:
    return lambda origin: re.search(pattern, origin.posix_path, re.I) is not None


def _is_auto_memory(origin: ImportFile) -> bool:
    """Tell whether this is one of Claude Code's auto-memory files, or their index."""
    if origin.basename.lower() == "memory.md":
        return re.search(r"^- \[.+\]\(\S+\.md\)", origin.source.text, re.M) is not None
    return markdown.note_type(origin) in (*markdown.PERSONAL_KINDS, "project", "reference")


_MARKDOWN: tuple[tuple[str, Callable[[ImportFile], bool], _ReadsFile], ...] = (
    ("instructions", attrgetter("holds_rules"), markdown.read),
    ("claude-memory", _is_auto_memory, markdown.read),
    ("basic-memory", basic_memory.recognises, basic_memory.read),
    ("adr", adr.recognises, adr.read),
    ("cline", _path_matches(MEMORY_BANK.pattern), markdown.read),
    ("serena", _path_matches(r"/\.serena/memories/"), markdown.read),
    ("markdown", _path_matches(r"\.(?:md|markdown|mdc|txt)$|rules$"), markdown.read),
)
_Recognises = Callable[[ImportFile, Row], bool]
_Reads = Callable[[ImportFile, Row, ImportLog], Iterator[Candidate]]
_JSON: tuple[tuple[str, _Recognises, _Reads], ...] = (
    ("memroute", exported.recognises, exported.read),
    ("mcp-graph", records.is_graph, records.read_graph),
    ("opencode", records.is_opencode, records.read_record),
    ("json", records.is_record, records.read_record),
)


def read_all(origins: Iterable[ImportFile], log: ImportLog) -> tuple[list[str], list[Candidate]]:
    """Read every file, and return the names of the formats met and the candidates."""
    formats: dict[str, None] = {}
    candidates: list[Candidate] = []
    for origin in origins:
        for name, in_file in _read(origin, log):
            formats[name] = None
            candidates += _with_scope_and_agent(in_file, origin, name, log)
    return list(formats), markdown.without_index_lines(candidates, log)


def _read(origin: ImportFile, log: ImportLog) -> Iterator[tuple[str, list[Candidate]]]:
    if cause := origin.source.unreadable:
        log.skip(origin.path, 1, "unknown", cause)
    elif garbled := origin.source.garbled:
        log.skip(
            origin.path, min(garbled) + 1, "unreadable", "is not valid UTF-8; save it as UTF-8"
        )
    elif not origin.source.text.strip():
        log.skip(origin.path, 1, "empty", "is empty")
    elif looks_like_json(origin):
        yield from _read_json(origin, log)
    else:
        for name, recognises, read in _MARKDOWN:
            if recognises(origin):
                yield name, list(read(origin, log))
                return
        log.skip(origin.path, 1, "unknown", "is neither Markdown nor JSON")


def _read_json(origin: ImportFile, log: ImportLog) -> Iterator[tuple[str, list[Candidate]]]:
    by_format: dict[str, list[Candidate]] = {}
    for row in read_rows(origin, log):
        for name, recognises, read in _JSON:
            if recognises(origin, row):
                by_format.setdefault(name, []).extend(read(origin, row, log))
                break
        else:
            keys = ", ".join(list(row.values)[:6]) or "none"
            cause = f"is no known record: it has no text under `content` or `text` (keys: {keys})"
            log.skip(origin.path, row.line, "unknown", cause)
    yield from by_format.items()


def _with_scope_and_agent(
    in_file: list[Candidate], origin: ImportFile, name: str, log: ImportLog
) -> Iterator[Candidate]:
    """Make personal notes private, so that they aren't committed, and name a subagent's own."""
    is_personal = (
        _PERSONAL_PATH.search(origin.posix_path)
        or (origin.rule and origin.rule.personal)
        or is_in_home(origin.path, log.workspace.project.root)
        or markdown.note_type(origin) in markdown.PERSONAL_KINDS
        or (name == "claude-memory" and not origin.in_project)
    )
    agent = _AGENT_FOLDER.search(origin.posix_path)
    for candidate in in_file:
        if agent and not candidate.verbatim:
            candidate = candidate.with_item(agent=candidate.item.agent or agent[1])
        yield candidate.replace(scope=candidate.scope or "private") if is_personal else candidate
