"""OpenCode's sessions, which are rows of one SQLite database. A session's id stands for a path.

The tables are the host's own and may change, so a row that is not understood is passed over.
"""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import date
from pathlib import Path
from typing import Any

from memroute.hosts.events import Event, Happening, Transcript
from memroute.hosts.fields import as_dict, text_at
from memroute.hosts.opencode import EDITS, typed_prompt, with_tool
from memroute.model.store import is_within

_PROMPTS = 4  # the first, and this many of the last
_ERROR_END = 2000  # characters kept at each end of a failure's output
_SESSIONS = """
    SELECT id, directory, time_updated FROM session WHERE parent_id IS NULL
    ORDER BY time_updated DESC, id"""
_SIZE = "SELECT total(length(data)) FROM part WHERE session_id = ?"
_PARTS = """
    SELECT part.data, part.time_created, instr(message.data, '"role":"user"')
    FROM part JOIN message ON message.id = message_id WHERE part.session_id = ?
    ORDER BY message.time_created, message_id, part.id"""
_FAMILY = "SELECT id, directory FROM session WHERE :id IN (id, parent_id)"
_TASKS = "SELECT content, status FROM todo WHERE session_id = ? ORDER BY position"


def transcripts(trees: list[str], since: str | None) -> dict[str, int]:
    """Map the sessions that started in these folders to their sizes, the newest first."""
    return {
        session: int(size)
        for session, folder, updated in _rows(_SESSIONS)
        if any(is_within(folder, tree) for tree in trees) and _day(updated) >= (since or "")
        for (size,) in _rows(_SIZE, [session])
    }


def happenings(session: str) -> Iterator[Happening]:
    """Give the prompts that a person typed, and the lead agent's edits and commands, in order."""
    offset = 0
    for data, created, is_users in _rows(_PARTS, [session]):
        offset += len(data)
        part = _parse(data)
        step = Happening(day=_day(created), row_id="", offset=offset)
        state = _finished(part)
        given, result = as_dict(state.get("input")), as_dict(state.get("metadata"))
        if is_users and (prompt := typed_prompt(part)) and not prompt.startswith("/"):
            yield step.replace(prompt=prompt)
        elif state and part.get("tool") in EDITS:
            yield step
        elif part.get("tool") == "bash" and given.get("command") and result.get("exit") is not None:
            output = text_at(result, "output")  # without what a hook has added
            ends = output[:_ERROR_END], output[_ERROR_END:][-_ERROR_END:]
            error = "\n".join(ends) if result["exit"] else None
            yield step.replace(command=str(given["command"]), error=error)


def read_transcript(session: str, seconds: float) -> Transcript:
    """Read as much of a session as the time allows. Its subagents add the files they changed."""
    deadline = time.monotonic() + seconds
    prompts: list[str] = []
    files: dict[str, str] = {}
    last_words, is_partial = "", False
    for member, folder in _rows(_FAMILY, {"id": session}):
        for data, _, is_users in _rows(_PARTS, [member]):
            if is_partial := time.monotonic() > deadline:
                break
            part = _parse(data)
            if part.get("tool") in EDITS:
                call = Event(kind="after_tool", folder=folder, session_id=member)
                edit = with_tool(call, part["tool"], as_dict(_finished(part).get("input")))
                files |= dict.fromkeys(edit.files, folder)
            elif member == session and is_users:
                prompts += filter(None, [typed_prompt(part)])
            elif member == session and part.get("type") == "text":
                last_words = text_at(part, "text").strip() or last_words
    return Transcript(
        prompts=list(dict.fromkeys([*prompts[:1], *prompts[-_PROMPTS:]])),
        last_words=last_words,
        files=dict(reversed(files.items())),
        tasks=[task for task in _rows(_TASKS, [session]) if task[1] != "cancelled"],
        is_partial=is_partial,
    )


def _rows(query: str, values: list[str] | dict[str, str] | None = None) -> Iterator[Any]:
    """Run a query, read-only. No database gives no rows, and a broken one an OSError."""
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    path = Path(data, "opencode", os.environ.get("OPENCODE_DB") or "opencode.db").absolute()
    if not path.is_file():
        return
    address = f"{path.as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=0.5)) as database:
            yield from database.execute(query, values or [])
    except sqlite3.Error as error:
        raise OSError(0, str(error), str(path)) from None


def _finished(part: dict[str, Any]) -> dict[str, Any]:
    """Give the state of a tool call that ran to its end, or nothing for any other part."""
    state = as_dict(part.get("state"))
    return state if state.get("status") == "completed" else {}


def _parse(data: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return as_dict(json.loads(data))
    return {}


def _day(milliseconds: int) -> str:
    with suppress(TypeError, ValueError, OverflowError, OSError):
        return date.fromtimestamp(milliseconds / 1000).isoformat()
    return ""
