"""What the benchmark needs of a system, and memroute's way of giving it."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from .client import Client
from .corpus import Fact
from .figures import require
from .install import Build
from .sandbox import Command, Run, Sandbox, remove
from .store import write_project

LIMIT = 10
# Typed Markdown has no ids, so a reader may fairly part or join a few of its memories.
_MISCOUNT_WHEN_TYPED = 0.05


class System(ABC):
    name: str
    differences: str
    has_index = True
    has_shell_search = True
    has_shell_save = False

    def __init__(self, sandbox: Sandbox, installed: Path, server: Command) -> None:
        self.sandbox, self.installed, self.server = sandbox, installed, server
        self.store = sandbox.project

    @abstractmethod
    def fill(self, facts: Sequence[Fact]) -> None:
        """Write its files, and index nothing."""

    @abstractmethod
    def search(self, client: Client, query: str) -> tuple[float, int]:
        """The seconds, and the number of hits."""

    @abstractmethod
    def save(self, client: Client, name: str, text: str) -> float:
        """The seconds."""

    def build_index(self, facts: Sequence[Fact]) -> Run:
        """From nothing, and checked to be whole."""
        raise NotImplementedError

    def shell_search(self, query: str) -> tuple[float, int]:
        raise NotImplementedError

    def shell_save(self, text: str) -> float:
        raise NotImplementedError


class Memroute(System):
    name = "memroute"
    differences = (
        "ranks, and checks the files for hand edits at every call. A save is routed, checked for "
        "repeats, conflicts and credentials, and synced to disk; MEMORY.md follows later. "
        "No embeddings are used here."
    )
    has_shell_save = True

    def __init__(self, sandbox: Sandbox, build: Build) -> None:
        self.program = build.environment / "bin" / "memroute"
        super().__init__(sandbox, build.environment, [self.program, "serve"])
        self.store = sandbox.project / ".memory"
        self._is_counted = False

    def fill(self, facts: Sequence[Fact]) -> None:
        write_project(self.sandbox, facts)

    def build_index(self, facts: Sequence[Fact]) -> Run:
        """No command only indexes, so this is a first search."""
        remove(self.sandbox.cache / "memroute")
        run = self.sandbox.run([self.program, "search", facts[-1].subject, "--json"])
        require(json.loads(run.output), "the first search found nothing")
        if not self._is_counted:  # once, since a status reads everything
            status = json.loads(self.sandbox.run([self.program, "status", "--json"]).output)
            held = sum(store["current"] for store in status["stores"])
            slack = _MISCOUNT_WHEN_TYPED * sum(not fact.is_saved for fact in facts)
            require(abs(held - len(facts)) <= slack, f"{len(facts)} memories read as {held}")
            self._is_counted = True
        return run

    def shell_search(self, query: str) -> tuple[float, int]:
        run = self.sandbox.run([self.program, "search", query])
        return run.seconds, run.output.lower().count(query.split()[0])

    def search(self, client: Client, query: str) -> tuple[float, int]:
        reply = client.call("memory_search", query=query, limit=LIMIT)
        return reply.seconds, len(reply.data["results"])

    def save(self, client: Client, name: str, text: str) -> float:
        reply = client.call("memory_save", text=text, scope="project", user_asked=True)
        require(reply.data["action"] == "saved", f"{reply.data['action']}, not saved: {text}")
        return reply.seconds

    def shell_save(self, text: str) -> float:
        run = self.sandbox.run([self.program, "remember", text, "--scope", "project", "--json"])
        action = json.loads(run.output)["action"]
        require(action == "saved", f"{action}, not saved: {text}")
        self.sandbox.wait_until_idle()
        return run.seconds
