"""What a session did, read from Claude Code's transcript.

The format is the host's own and may change, so whatever is not understood is passed over. Rows are
read from the end, and only those that can matter are parsed, so that 50 MB take a moment.
"""

import os
import re
import time
from typing import Any

from memroute.hosts.claude import EDITS
from memroute.hosts.claude_rows import blocks, parse_row, text_of, typed_prompt
from memroute.hosts.events import Transcript
from memroute.hosts.steps import LAST_PROMPTS

_LONGEST_FILE = 256 << 20
_TASKS = ("TaskCreate", "TaskUpdate", "TodoWrite")
_TOOL = re.compile(f'"(?:{"|".join(EDITS + _TASKS)})"'.encode())
_ERROR_OR_NEW_TASK = re.compile(rb'"is_error": ?true|Task #\w+ created')


class Reader:
    """A reader of one transcript, which goes from the last row to the first."""

    def __init__(self, seconds: float) -> None:
        self.prompts: list[str] = []
        self.last_words = ""
        self.files: dict[str, str] = {}
        self.tasks: dict[str, tuple[str, str]] = {}  # id -> subject, status
        self.is_partial = False
        self._deadline = time.monotonic() + seconds
        self._failed: set[str] = set()
        self._task_ids: dict[str, str] = {}
        self._task_calls: list[dict[str, Any]] = []

    def read(self, path: str) -> Transcript:
        lines = _lines(path)
        first = next(filter(None, (typed_prompt(parse_row(line)) for line in lines[:200])), "")
        self._scan(lines, is_main=True)
        for call in reversed(self._task_calls):
            self._apply_task_call(call)
        subagents = os.path.join(path.removesuffix(".jsonl"), "subagents")
        for name in sorted(os.listdir(subagents)) if os.path.isdir(subagents) else ():
            if name.endswith(".jsonl") and not self.is_partial:
                self._scan(_lines(os.path.join(subagents, name)), is_main=False)
        return Transcript(
            prompts=list(dict.fromkeys(filter(None, [first, *reversed(self.prompts)]))),
            last_words=self.last_words,
            files=self.files,
            tasks=list(self.tasks.values()),
            is_partial=self.is_partial,
        )

    def _scan(self, lines: list[bytes], is_main: bool) -> None:
        for line in reversed(lines):
            if time.monotonic() > self._deadline:
                self.is_partial = True
                return
            if b'"tool_result"' in line:
                if _ERROR_OR_NEW_TASK.search(line):
                    self._note_results(parse_row(line))
            elif b'"tool_use"' in line and _TOOL.search(line):
                self._note_calls(parse_row(line), is_main)
            elif is_main and self._may_need_message(line):
                self._note_message(parse_row(line))

    def _may_need_message(self, line: bytes) -> bool:
        may_be_prompt = b'"user"' in line or b'"queued_command"' in line
        return not self.last_words or (len(self.prompts) < LAST_PROMPTS and may_be_prompt)

    def _note_message(self, row: dict[str, Any]) -> None:
        if prompt := typed_prompt(row):
            if len(self.prompts) < LAST_PROMPTS:
                self.prompts.append(prompt)
        elif self.last_words or row.get("isSidechain"):
            pass
        elif row.get("type") == "assistant":
            self.last_words = text_of(row)
        elif row.get("isCompactSummary"):
            summary = re.sub(r"(?s)<system-reminder>.*?</system-reminder>", "", text_of(row))
            summary = summary.partition("Summary:")[2] or summary.partition("\n\n")[2] or summary
            self.last_words = summary.partition("If you need specific details")[0].strip()

    def _note_results(self, row: dict[str, Any]) -> None:
        for block in blocks(row, "tool_result"):
            call = str(block.get("tool_use_id"))
            if block.get("is_error"):
                self._failed.add(call)
            elif created := re.search(r"Task #(\w+) created", str(block.get("content"))[:200]):
                self._task_ids[call] = created[1]

    def _note_calls(self, row: dict[str, Any], is_main: bool) -> None:
        if row.get("type") != "assistant":
            return
        for block in reversed([*blocks(row, "tool_use")]):
            given = block.get("input")
            if not isinstance(given, dict) or str(block.get("id")) in self._failed:
                continue
            path = given.get("file_path") or given.get("notebook_path")
            if block.get("name") in EDITS and isinstance(path, str):
                self.files.setdefault(path, str(row.get("cwd", "")))
            elif is_main:
                self._task_calls.append(block)

    def _apply_task_call(self, call: dict[str, Any]) -> None:
        given, name = call["input"], call.get("name")
        if name == "TaskCreate":
            task = self._task_ids.get(str(call.get("id")), str(len(self.tasks) + 1))
            self.tasks[task] = (str(given.get("subject", "")), "pending")
        elif name == "TaskUpdate" and (task := str(given.get("taskId"))) in self.tasks:
            subject, status = self.tasks[task]
            self.tasks[task] = (
                str(given.get("subject", subject)),
                str(given.get("status", status)),
            )
        elif name == "TodoWrite" and isinstance(given.get("todos"), list):
            todos = (todo for todo in given["todos"] if isinstance(todo, dict))
            self.tasks = {
                str(at): (str(todo.get("content", "")), str(todo.get("status")))
                for at, todo in enumerate(todos)
            }


def _lines(path: str) -> list[bytes]:
    if not os.path.isfile(path):
        return []
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - _LONGEST_FILE))
        return file.read().split(b"\n")
