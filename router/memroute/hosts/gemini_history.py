"""Gemini CLI's transcripts: where a project's are, and what their rows say."""

import glob
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from memroute.hosts import steps
from memroute.hosts.calls import OWN_COMMANDS
from memroute.hosts.events import Happening, Transcript
from memroute.hosts.fields import as_dict, objects, text_at
from memroute.hosts.gemini import AFTER_SUMMARY, EDITS, SHELL, shell_result, typed_words
from memroute.hosts.steps import Row, Step
from memroute.hosts.table import home_of


def transcripts(trees: list[str], since: str | None) -> dict[str, int]:
    """Map the transcripts of sessions in these folders to their sizes, the newest first."""
    found = glob.glob(os.path.join(glob.escape(home_of("gemini")), "tmp", "*", "chats", "*.jsonl"))
    return steps.sessions_in(trees, found, _start_folder, since)


def happenings(path: str) -> Iterator[Happening]:
    return steps.happenings(path, _Reader)


def read_transcript(path: str, seconds: float) -> Transcript:
    return steps.summary(path, _Reader, seconds, _start_folder(path))


def _start_folder(transcript: str) -> str:
    """Read where a session started, from the note that the host keeps beside `chats`."""
    note = os.path.join(os.path.dirname(os.path.dirname(transcript)), ".project_root")
    if os.path.isfile(note):
        with suppress(OSError), open(note, encoding="utf-8", errors="replace") as file:
            return file.read().strip()
    return ""


class _Reader:
    """Reads the rows in order. The host writes a row again whenever it changes."""

    def __init__(self) -> None:
        self._finished: set[str] = set()  # the ids of the calls that have been read

    def __call__(self, row: Row) -> Iterator[Step]:
        text = _text_of(row.get("displayContent") or row.get("content"))
        if row.get("type") == "user" and "<state_snapshot>" not in text:
            prompt = typed_words(text)
            yield Step(prompt="" if prompt.startswith(OWN_COMMANDS) else prompt)
        elif row.get("type") == "gemini":
            yield Step(words="" if text == AFTER_SUMMARY else text)
            for call in objects(row.get("toolCalls")):
                if call.get("status") == "success" and text_at(call, "id") not in self._finished:
                    self._finished.add(text_at(call, "id"))
                    yield _step_of(call)


def _step_of(call: dict[str, Any]) -> Step:
    tool, given = call.get("name"), as_dict(call.get("args"))
    if tool in EDITS and (file := text_at(given, "file_path")):
        return Step(files=(file,))
    if tool == SHELL and not given.get("is_background"):
        results = objects(call.get("result"))
        told = "".join(text_at(part, "functionResponse", "response", "output") for part in results)
        output, has_failed = shell_result(told)
        if "Output: " in told:  # else it was cancelled
            return Step(command=text_at(given, "command"), error=output if has_failed else None)
    if tool == "write_todos":
        todos = objects(given.get("todos"))
        return Step(tasks=[(text_at(t, "description"), text_at(t, "status")) for t in todos])
    return Step()


def _text_of(content: object) -> str:
    if isinstance(content, str):
        return content.strip()
    parts = (part for part in objects(content) if not part.get("thought"))
    return "".join(text_at(part, "text") for part in parts).strip()
