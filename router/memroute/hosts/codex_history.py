"""Codex CLI's transcripts: where a project's are, and what their rows say."""

import glob
import os
import shlex
from collections.abc import Iterator
from typing import Any

from memroute.hosts import steps
from memroute.hosts.codex import OWN_COMMAND, item_of
from memroute.hosts.events import Happening, Transcript
from memroute.hosts.fields import as_dict, objects, text_at
from memroute.hosts.steps import Row, Step
from memroute.hosts.table import home_of


def transcripts(trees: list[str], since: str | None) -> dict[str, int]:
    """Map the transcripts of sessions in these folders to their sizes, the newest first."""
    home = glob.escape(home_of("codex"))
    patterns = ("sessions/*/*/*/*.jsonl", "archived_sessions/*.jsonl")
    found = (path for pattern in patterns for path in glob.iglob(os.path.join(home, pattern)))
    return steps.sessions_in(trees, found, _start_folder, since)


def happenings(path: str) -> Iterator[Happening]:
    return steps.happenings(path, lambda: _steps_of)


def read_transcript(path: str, seconds: float) -> Transcript:
    return steps.summary(path, lambda: _steps_of, seconds, text_at(_opening(path), "cwd"))


def _opening(path: str) -> dict[str, Any]:
    """Read what the first row says of the session."""
    return as_dict(steps.first_row(path).get("payload"))


def _start_folder(path: str) -> str:
    """Give the folder that a person's session started in, or "" for a subagent's."""
    opening = _opening(path)
    return "" if "subagent" in as_dict(opening.get("source")) else text_at(opening, "cwd")


def _steps_of(row: Row) -> Iterator[Step]:
    item = item_of(row)
    match item.get("type"):
        case "UserMessage" if not OWN_COMMAND.match(prompt := _text_of(item)):
            yield Step(prompt=prompt)
        case "AgentMessage":
            yield Step(words=_text_of(item))
        case "FileChange" if item.get("status") == "completed":
            yield Step(files=tuple(as_dict(item.get("changes"))))
        case "CommandExecution" if item.get("source") != "user_shell":
            if isinstance(code := item.get("exit_code"), int):  # else it never ended
                error = text_at(item, "aggregated_output") if code else None
                yield Step(command=_line_of(item.get("command")), error=error)


def _text_of(item: dict[str, Any]) -> str:
    return "\n".join(text_at(part, "text") for part in objects(item.get("content"))).strip()


def _line_of(command: object) -> str:
    """Give the line that the agent wrote, without the shell that was started for it."""
    words = [*map(str, command)] if isinstance(command, list) else []
    return words[-1] if words[-2:-1] in (["-lc"], ["-c"], ["-Command"]) else shlex.join(words)
