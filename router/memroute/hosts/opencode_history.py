"""OpenCode's sessions, which are rows of one SQLite database. A session's id stands for a path.

The tables are the host's own and may change, so a row that is not understood is passed over.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import date
from pathlib import Path
from typing import Any

from memroute.hosts.events import Event, Happening, Transcript
from memroute.hosts.fields import as_dict, parsed, text_at
from memroute.hosts.opencode import EDITS, typed_prompt, with_tool
from memroute.hosts.steps import Step, happening_of, transcript_of
from memroute.model.store import is_within

_SESSIONS = """
    SELECT id, directory, time_updated FROM session WHERE parent_id IS NULL
    ORDER BY time_updated DESC, id"""
_SIZE = "SELECT total(length(data)) FROM part WHERE session_id = ?"
_PARTS = """
    SELECT part.data, part.time_created, instr(message.data, '"role":"user"')
    FROM part JOIN message ON message.id = message_id WHERE part.session_id = ?
    ORDER BY message.time_created, message_id, part.id"""
_FAMILY = "SELECT id, directory FROM session WHERE :id IN (id, parent_id) ORDER BY id != :id"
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
        when = Happening(day=_day(created), row_id="", offset=offset)
        if happening := happening_of(_step_of(data, is_users), when):
            yield happening


def read_transcript(session: str, seconds: float) -> Transcript:
    """Read as much of a session as the time allows. Its subagents add the files they changed."""
    deadline = time.monotonic() + seconds
    steps, folder, is_late = list[Step](), "", False
    for member, start in _rows(_FAMILY, {"id": session}):
        folder = folder or start
        for data, _, is_users in _rows(_PARTS, [member]):
            if is_late := time.monotonic() > deadline:
                break
            step = _step_of(data, is_users, start)
            steps.append(step if member == session else Step(files=step.files))
    steps.append(Step(tasks=[task for task in _rows(_TASKS, [session]) if task[1] != "cancelled"]))
    return transcript_of(steps, folder, is_partial=is_late)


def _step_of(data: str, is_users: bool, folder: str = "") -> Step:
    part = as_dict(parsed(data))
    if is_users:
        return Step(prompt=typed_prompt(part))
    if part.get("type") == "text":
        return Step(words=text_at(part, "text").strip())
    state = _finished(part)
    given, result = as_dict(state.get("input")), as_dict(state.get("metadata"))
    if part.get("tool") in EDITS:
        call = Event(kind="after_tool", folder=folder, session_id="")
        return Step(files=tuple(with_tool(call, part["tool"], given).files))
    if part.get("tool") == "bash" and result.get("exit") is not None:
        output = text_at(result, "output")  # without what a hook has added
        return Step(command=text_at(given, "command"), error=output if result["exit"] else None)
    return Step()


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


def _day(milliseconds: int) -> str:
    with suppress(TypeError, ValueError, OverflowError, OSError):
        return date.fromtimestamp(milliseconds / 1000).isoformat()
    return ""
