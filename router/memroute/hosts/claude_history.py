"""A project's past sessions in Claude Code: where their transcripts are, and what happened in them.

A transcript is read a line at a time. One that is cut off, huge or foreign is passed over.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from memroute.hosts.claude import EDITS
from memroute.hosts.claude_rows import blocks, parse_row, text_of, typed_prompt
from memroute.hosts.claude_settings import slug_of
from memroute.hosts.claude_transcript import Reader
from memroute.hosts.events import Happening, Transcript
from memroute.hosts.fields import as_dict
from memroute.hosts.steps import day_of, ends_of, lines, newest_first
from memroute.model.store import is_within
from memroute.project.stores import claude_folder

_MOST_WAITING = 100  # commands whose result has not come
_OPENING_ROWS = 50


def transcripts(trees: list[str], since: str | None) -> dict[str, int]:
    """Map the transcripts of sessions in these folders to their sizes, the newest first."""
    slugs = [slug_of(tree) for tree in trees]
    is_in_own_folder = {
        file.path: folder.name in slugs
        for folder in _listing(os.path.join(claude_folder(), "projects"))
        if folder.name.startswith(tuple(slugs))
        for file in _listing(folder.path)
        if file.name.endswith(".jsonl")
    }
    found = newest_first(is_in_own_folder, since).items()
    return {path: size for path, size in found if _is_of(path, trees, is_in_own_folder[path])}


def read_transcript(path: str, seconds: float) -> Transcript:
    """Read as much of a session's transcript as the time allows, the latest first."""
    return Reader(seconds).read(path)


def _listing(folder: str) -> list[os.DirEntry[str]]:
    return list(os.scandir(folder)) if os.path.isdir(folder) else []


def _is_of(path: str, trees: list[str], is_in_own_folder: bool) -> bool:
    """Go by where a session started: `shop-admin` and `shop/admin` share a folder's name."""
    start = None
    with suppress(OSError):  # reading it will name the cause
        rows = (parse_row(line) for line, _ in islice(lines(path), _OPENING_ROWS))
        start = next((row["cwd"] for row in rows if isinstance(row.get("cwd"), str)), None)
    if start and any(is_within(start, tree) for tree in trees):
        return True
    # A session whose folder has been renamed was moved here by hand.
    return is_in_own_folder and not (start and slug_of(start) in map(slug_of, trees))


def happenings(path: str) -> Iterator[Happening]:
    """Give the prompts that a person typed, and the lead agent's edits and commands, in order."""
    waiting: dict[str, str] = {}
    for line, offset in lines(path):
        if not _may_matter(line, waiting):
            continue
        row = parse_row(line)
        if row.get("isSidechain"):
            continue
        for fields in _fields_of(row, waiting):
            row_id = f"{row['uuid']} {row.get('timestamp')}"[:100] if "uuid" in row else ""
            yield Happening(day=day_of(row), row_id=row_id, offset=offset, **fields)


def _may_matter(line: bytes, waiting: dict[str, str]) -> bool:
    """Rule out most of a transcript's bytes without parsing them. Quotes in a text are escaped."""
    if b'"tool_result"' in line:
        return any(call.encode(errors="replace") in line for call in waiting)
    return b'"tool_use"' in line or b'"user"' in line or b'"queued_command"' in line


def _fields_of(row: dict[str, Any], waiting: dict[str, str]) -> Iterator[dict[str, Any]]:
    """Say what happened in a row. `waiting` maps a call's id to its command until the result."""
    if (prompt := typed_prompt(row)) and not prompt.startswith("/"):
        yield {"prompt": prompt}
    for call in blocks(row, "tool_use") if row.get("type") == "assistant" else ():
        given = as_dict(call.get("input"))
        if call.get("name") in EDITS:
            yield {}
        elif call.get("name") == "Bash" and not given.get("run_in_background"):
            if len(waiting) >= _MOST_WAITING:
                waiting.clear()
            waiting[str(call.get("id"))] = str(given.get("command", ""))
    for result in blocks(row, "tool_result") if row.get("type") == "user" else ():
        if command := waiting.pop(str(result.get("tool_use_id")), ""):
            status, _, output = text_of({"message": result}).partition("\n")
            if not result.get("is_error"):
                yield {"command": command}
            elif status.startswith("Exit code"):  # else it was refused, and never ran
                yield {"command": command, "error": ends_of(output)}
