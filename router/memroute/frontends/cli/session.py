"""One run of one command: its memory, and how it answers."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable

from memroute.frontends.cli.terminal import Progress, complain, say
from memroute.memory import Memory
from memroute.model.record import to_json


class Session:
    def __init__(self, folder: str, as_json: bool) -> None:
        self.folder = folder
        self.as_json = as_json
        self._warned: set[str] = set()
        self.memory = Memory(folder, on_warning=self._warn, on_progress=Progress().show)

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            complain("note", message)

    @property
    def can_ask(self) -> bool:
        return not self.as_json and all(s and s.isatty() for s in (sys.stdin, sys.stdout))

    def reply(self, result: object, for_people: Callable[[], Iterable[str]]) -> None:
        if self.as_json:
            say([json.dumps(to_json(result), ensure_ascii=False, indent=2)])
        else:
            say(for_people())

    def changed(self, result: object, for_people: Callable[[], Iterable[str]]) -> None:
        try:
            self.reply(result, for_people)
        finally:  # second, since in a large store it takes a moment
            self.memory.refresh()


def joined(words: Iterable[str]) -> str:
    """Arguments as one text, read as UTF-8 whatever the locale says."""
    text = " ".join(words)
    try:
        return text.encode(errors="surrogateescape").decode()
    except UnicodeError:
        return text
