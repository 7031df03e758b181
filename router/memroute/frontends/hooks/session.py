"""What the hooks of one session share: what the model has been told, and how long since a save.

It is a log that hooks only append to, because the host runs them side by side. It is cache: if it
is lost, a memory is shown twice.
"""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from zlib import crc32

from memroute.hosts.events import Mark, Task
from memroute.project.stores import cache_folder, held_folder
from memroute.text.credentials import mask

_KEPT_DAYS = 14
_DUPLICATE_SECONDS = 10
_TASK_SECONDS = 30  # after which a subagent that has not started is taken to be refused
_LATE_START_SECONDS = 0.2
_TASK_END = 1000  # characters kept of each end


class SessionLog:
    """The log of one session, or of one subagent, which has a context of its own."""

    def __init__(self, session_id: str, agent_id: str) -> None:
        digest = _digest(f"{session_id} {agent_id}")
        plain = "".join(char for char in session_id if char.isascii() and char.isalnum())[:32]
        self._path = os.path.join(cache_folder(), "sessions", f"{plain}-{digest}")
        self._can_write = bool(session_id)
        self._writer_id = os.urandom(4).hex()

    def add(self, kind: str, *words: str) -> None:
        if not self._can_write:
            return
        try:
            os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
            with open(self._path, "ab", buffering=0) as file:
                file.write(" ".join([kind, self._writer_id, *words]).encode() + b"\n")
        except OSError:
            self._can_write = False

    def _lines_after(self, marker: str, kind: str) -> list[list[str]]:
        """Read the lines of one kind after the last marker, each as its writer's id and words."""
        try:
            with open(self._path, encoding="utf-8", errors="replace") as file:
                log = "\n" + file.read()
        except OSError:
            return []
        lines = log.rpartition(f"\n{marker} ")[2].split("\n")
        return [line.split(" ")[1:] for line in lines if line.startswith(f"{kind} ")]

    def is_duplicate(self, payload: str, installation: str) -> bool:
        """Log an event, and tell whether another installation of memroute has just had it."""
        digest, ours = _digest(payload), _digest(installation)
        now = time.time()
        self.add("event", digest, ours, f"{now:.0f}")
        recent = [
            line[2]
            for line in self._lines_after("-", "event")[-50:]
            if len(line) == 4 and line[1] == digest and now - float(line[3]) < _DUPLICATE_SECONDS
        ]
        return bool(recent) and recent[0] != ours

    def forget_context(self) -> None:
        self.add("context")

    def start_over(self) -> None:
        """Note that the model has lost its context, and so needs the brief again."""
        self.forget_context()
        self.add("brief_pending")

    def wait_for_start(self, seconds: float) -> None:
        """Let the hook of the session's start finish, so that its brief is known to be shown."""
        began = time.monotonic()
        while self._can_write:
            is_running = bool(self._lines_after("started", "starting"))
            if not is_running and self._lines_after("-", "started"):
                return
            if time.monotonic() - began > (seconds if is_running else _LATE_START_SECONDS):
                self.add("started")  # so that no later hook waits
                return
            time.sleep(0.01)

    def is_new_compaction(self, mark: Mark | None) -> bool:
        """Tell whether the transcript has gained a compaction's mark since it was last searched."""
        if not mark or not os.path.isfile(mark.transcript):
            return False
        import mmap

        name = _digest(mark.transcript)
        with (
            suppress(OSError, ValueError),  # an empty file can't be mapped
            open(mark.transcript, "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            ends = [line[2] for line in self._lines_after("-", "searched") if line[1:-1] == [name]]
            end = int(ends[-1]) if ends and int(ends[-1]) <= len(content) else 0
            self.add("searched", name, str(len(content)))
            return content.rfind(mark.raw, max(0, end - len(mark.raw) + 1)) >= 0
        return False

    def hold(self, context: str) -> None:
        """Keep a context for a later hook, in a file that goes once it is delivered."""
        if context and self._can_write:
            mark = os.urandom(4).hex()
            with suppress(OSError):
                os.makedirs(held_folder(), mode=0o700, exist_ok=True)
                with open(self._held_file(mark), "wb") as file:
                    file.write(json.dumps(context).encode())
            self.add("held", mark)

    def take_held(self, fits: Callable[[list[str]], bool]) -> list[str]:
        """Take the contexts that wait, the oldest first, for as long as they fit."""
        taken: list[str] = []
        for *_, mark in self._lines_after("context", "held"):
            with suppress(OSError, ValueError):  # another hook has taken it
                with open(name := self._held_file(mark), "rb") as file:
                    context = json.load(file)
                if not fits([*taken, context]):
                    break
                os.unlink(name)
                taken.append(context)
        return taken

    def _held_file(self, mark: str) -> str:
        return os.path.join(held_folder(), f"{os.path.basename(self._path)}-{mark}.json")

    def is_second_try(self, call: str) -> bool:
        """Log a try at a call that needs a yes, and tell whether it follows one that was denied."""
        digest = _digest(call)
        tries = sum(line[1:] == [digest] for line in self._lines_after("-", "tried"))
        self.add("tried", digest)
        return tries % 2 == 1

    def shown(self, kind: str = "shown") -> set[str]:
        """Give the ids that the model has in its context, or only those it was "reminded" of."""
        return {entry_id for line in self._lines_after("context", kind) for entry_id in line[1:]}

    def claim(self, ids: list[str], kind: str = "shown") -> list[str]:
        """Log these as shown, and return those that no hook beside this one logged first."""
        for each in {kind, "shown"}:
            self.add(each, *ids)
        lines = self._lines_after("context", kind)
        own = max((at for at, line in enumerate(lines) if line[0] == self._writer_id), default=0)
        earlier = {entry_id for line in lines[:own] for entry_id in line[1:]}
        return [entry_id for entry_id in ids if entry_id not in earlier]

    def needs_brief(self) -> bool:
        """Tell whether the session started with no brief, because the index was not ready."""
        return bool(self._lines_after("briefed", "brief_pending"))

    def offer_task(self, task: Task) -> None:
        """Keep a task for the subagent that is about to start."""
        prompt = mask(task.prompt)
        if len(prompt) > 2 * _TASK_END:
            prompt = f"{prompt[:_TASK_END]}\n{prompt[-_TASK_END:]}"
        self.add("task", json.dumps([time.time(), task.agent_type.casefold(), prompt]))

    def take_task(self, agent_type: str) -> str:
        """Take the oldest task that waits for this type of subagent, or give "" if none does."""
        self.add("task", json.dumps([time.time(), agent_type.casefold(), None]))
        waiting: list[tuple[float, str]] = []
        for writer, *words in self._lines_after("-", "task"):
            with suppress(ValueError):  # a line that was cut short
                when, kind, prompt = json.loads(" ".join(words))
                if kind != agent_type.casefold():
                    continue
                waiting = [task for task in waiting if when - task[0] < _TASK_SECONDS]
                if writer == self._writer_id:
                    return waiting[0][1] if waiting else ""
                waiting = waiting[1:] if prompt is None else [*waiting, (when, prompt)]
        return ""

    def captured(self) -> set[str]:
        """Give the ids of the proposals that this session's prompts have made, or said again."""
        return {entry_id for line in self._lines_after("-", "captured") for entry_id in line[1:]}

    def has_read_task(self) -> bool:
        return bool(self._lines_after("-", "task_read"))

    def count_call(self) -> tuple[int, float]:
        """Log a tool call. Return how many there were since a save, and when the first was."""
        self.add("call", f"{time.time():.3f}")
        calls = self._lines_after("saved", "call")
        own = next((at for at, line in enumerate(calls, 1) if line[0] == self._writer_id), 0)
        return own, float(calls[0][1]) if calls else 0.0


def _digest(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


def prune_sessions() -> None:
    for folder in (os.path.join(cache_folder(), "sessions"), held_folder()):
        with suppress(OSError):  # another session is pruning too
            for file in os.scandir(folder):
                if time.time() - file.stat().st_mtime > _KEPT_DAYS * 86400:
                    os.unlink(file.path)
