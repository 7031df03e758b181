"""Copilot CLI's transcripts: where a project's are, and what their rows say."""

import glob
import os
import time
from collections.abc import Iterator

from memroute.hosts import steps
from memroute.hosts.calls import OWN_COMMANDS
from memroute.hosts.copilot import shell_result, with_tool
from memroute.hosts.events import Event, Happening, Transcript
from memroute.hosts.fields import as_dict, text_at
from memroute.hosts.steps import Row, Step
from memroute.hosts.table import home_of

_TRANSCRIPT = os.path.join("session-state", "{}", "events.jsonl")
_FLUSH_SECONDS = 0.3
_NOT_ASKED = (*OWN_COMMANDS, "<system_")


def transcripts(trees: list[str], since: str | None) -> dict[str, int]:
    """Map the transcripts of sessions in these folders to their sizes, the newest first."""
    found = glob.glob(os.path.join(glob.escape(home_of("copilot")), _TRANSCRIPT.format("*")))
    return steps.sessions_in(trees, found, _start_folder, since)


def transcript_path(session: str) -> str:
    return os.path.join(home_of("copilot"), _TRANSCRIPT.format(session))


def happenings(path: str) -> Iterator[Happening]:
    return steps.happenings(path, _Reader)


def read_transcript(path: str, seconds: float) -> Transcript:
    """Read a session, after a moment for the host to write out the rows that it has buffered."""
    deadline = time.monotonic() + min(seconds / 2, _FLUSH_SECONDS)
    while os.path.isfile(path) and not _is_written_out(path) and time.monotonic() < deadline:
        time.sleep(0.02)
    return steps.summary(path, _Reader, seconds, _start_folder(path))


def _is_written_out(transcript: str) -> bool:
    """Tell whether the last row is the start of the hook that is now running."""
    ending = [row for row, _ in steps.rows(transcript, max(0, os.path.getsize(transcript) - 4096))]
    return bool(ending) and text_at(ending[-1], "data", "hookType") in ("sessionEnd", "preCompact")


def _start_folder(transcript: str) -> str:
    return text_at(steps.first_row(transcript), "data", "context", "cwd")


class _Reader:
    """Reads the rows in order. A call's arguments and its result are in different rows."""

    def __init__(self) -> None:
        self._running: dict[str, Row] = {}

    def __call__(self, row: Row) -> Iterator[Step]:
        kind, data = row.get("type"), as_dict(row.get("data"))
        text, is_leads = text_at(data, "content").strip(), not row.get("agentId")
        # A message with a `source` is from a skill, another agent or the host itself.
        if kind == "user.message" and is_leads and data.get("source") in (None, "user"):
            yield Step(prompt="" if text.startswith(_NOT_ASKED) else text)
        elif kind == "assistant.message" and is_leads:
            yield Step(words=text)
        elif kind == "tool.execution_start":
            self._running[text_at(data, "toolCallId")] = data
        elif kind == "tool.execution_complete":
            call = self._running.pop(text_at(data, "toolCallId"), None)
            if call and data.get("success"):
                yield _step_of(call, as_dict(data.get("result")), is_leads)


def _step_of(call: Row, result: Row, is_leads: bool) -> Step:
    blank = Event(kind="after_tool", folder="", session_id="")
    event = with_tool(blank, text_at(call, "toolName"), call.get("arguments"))
    if not event.shell_command:
        return Step(files=tuple(event.files) if event.is_edit else ())
    # `content` also has what hooks have added.
    output, status = shell_result(text_at(result, "detailedContent") or text_at(result, "content"))
    if status is None or not is_leads:
        return Step()
    return Step(command=event.shell_command, error=output if status else None)
