"""Keeping MEMORY.md current without making a save wait for it.

In a small store that takes no time, so it is done before the reply. In a large one it follows once
the calls pause, in a process of its own, which takes its memory with it. Hooks and tools never read
that file.
"""

from __future__ import annotations

import contextlib
import threading

from memroute.frontends import background
from memroute.hosted import HostedMemory

_PAUSE_SECONDS = 1.0


class Refresher:
    def __init__(self) -> None:
        self._waiting: dict[str, threading.Timer] = {}
        self._lock = threading.Lock()

    def after_change(self, folder: str, memory: HostedMemory) -> None:
        if not memory.is_large():
            memory.refresh()
            return
        with self._lock:
            if earlier := self._waiting.get(folder):
                earlier.cancel()
            self._waiting[folder] = threading.Timer(_PAUSE_SECONDS, self._refresh, [folder])
            self._waiting[folder].start()

    def flush(self) -> None:
        for folder, timer in list(self._waiting.items()):
            timer.cancel()
            self._refresh(folder)

    def _refresh(self, folder: str) -> None:
        with self._lock:
            self._waiting.pop(folder, None)
        with contextlib.suppress(OSError):  # the next session start makes up for it
            background.start("--refresh", folder)
