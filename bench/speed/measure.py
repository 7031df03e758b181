"""The measurements that every system goes through alike."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from . import corpus
from .client import Client, connect
from .corpus import Fact
from .figures import CappedError, FailedError, Figures, require, within
from .install import Build, size_of
from .sandbox import settle
from .systems import System

_SEARCHES, _SHELL_SEARCHES, _SAVES, _STARTS = 60, 20, 30, 5
_BUILDS_BESIDE = 3  # before a long build, and again after it
_SERIES_SECONDS = 10
_LANDING_SECONDS = 10
_EMPTY_SERVER = Path(__file__).with_name("empty_server.py").absolute()


class Trial:
    """`asked` are the facts that queries are drawn from: the same at every size.

    A machine's speed drifts, so the system takes turns with the one `beside` it: memroute, holding
    the `asked` facts. Those times are kept among the system's own figures.
    """

    def __init__(
        self,
        system: System,
        figures: Figures,
        facts: Sequence[Fact],
        asked: Sequence[Fact],
        beside: System | None = None,
    ) -> None:
        self.system, self.figures, self.facts, self.beside = system, figures, facts, beside
        self.asked = asked
        self.queries = corpus.queries(asked, _SEARCHES)

    def size(self) -> None:
        self.figures.add("size", size_of(self.system.installed))

    def index(self, builds: int) -> None:
        if not self.system.has_index:
            return
        settle(self.system.store)
        with self.figures.measuring("index"):
            self._index_beside()
            for _ in within(_SERIES_SECONDS, range(builds)):
                run = self.system.build_index(self.facts)
                self.figures.add("index", run.seconds)
                self.figures.add("index memory", run.peak_bytes)
        self._index_beside()

    def _index_beside(self) -> None:
        if self.beside:
            for _ in range(_BUILDS_BESIDE):
                self.figures.add("index beside", self.beside.build_index(self.asked).seconds)

    def shell_search(self, build: Build | None) -> None:
        """With a build, its bare interpreter takes turns with the searches."""
        if not self.system.has_shell_search:
            return
        with self.figures.measuring("shell search"):
            for query in within(_SERIES_SECONDS, self.queries[:_SHELL_SEARCHES]):
                for name, system in self._turns("shell search"):
                    seconds, hits = system.shell_search(query)
                    require(hits, f"{system.name} has no hit for {query!r} from the shell")
                    self.figures.add(name, seconds)
                if build:
                    bare = self.system.sandbox.run([build.bare_python, "-c", "pass"])
                    self.figures.add("shell search yardstick", bare.seconds)

    def server(self, saves: bool) -> None:
        """One server for both, so that its peak is that of a session. Saves change the store."""
        steps = {"search": self._searches, **({"save": self._saves} if saves else {})}
        try:
            with ExitStack() as running:
                clients = {
                    system: running.enter_context(connect(system.sandbox, system.server))
                    for _, system in self._turns("")
                }
                for system, client in clients.items():
                    _search(system, client, self.queries[0])  # lazy imports belong to the start
                for name, step in steps.items():
                    with self.figures.measuring(name):
                        step(clients)
                if saves and all(self.figures[name].samples for name in steps):
                    self.figures.add("server memory", clients[self.system].peak_bytes())
        except (FailedError, CappedError) as error:  # a slow start is no bound on a search
            self.figures.void(f"no first search: {error}", *steps)

    def start(self, build: Build) -> None:
        sandbox = self.system.sandbox
        with self.figures.measuring("hello", "first call"):
            for query in self.queries[:_STARTS]:
                with connect(sandbox, self.system.server) as client:
                    _search(self.system, client, query)
                    self.figures.add("first call", client.age())
                    self.figures.add("hello", client.seconds_to_hello)
                with connect(sandbox, [build.environment / "bin/python", _EMPTY_SERVER]) as client:
                    client.call("ping")
                    self.figures.add("first call yardstick", client.age())
                    self.figures.add("hello yardstick", client.seconds_to_hello)
                    self.figures.add("server memory yardstick", client.peak_bytes())

    def _turns(self, figure: str) -> list[tuple[str, System]]:
        """Each system that is timed, with the name of its figure."""
        own = [(figure, self.system)]
        return [*own, (f"{figure} beside", self.beside)] if self.beside else own

    def _searches(self, clients: dict[System, Client]) -> None:
        for query in within(_SERIES_SECONDS, self.queries):
            for figure, system in self._turns("search"):
                self.figures.add(figure, _search(system, clients[system], query))

    def _saves(self, clients: dict[System, Client]) -> None:
        (name, text), *timed = corpus.new_sentences("saves", 1 + _SAVES).items()
        for system, client in clients.items():
            system.save(client, name, text)
        saved = {name: text}
        for name, text in within(_SERIES_SECONDS, timed):
            for figure, system in self._turns("save"):
                self.figures.add(figure, system.save(clients[system], name, text))
            saved[name] = text
        # A system may acknowledge a save before it has written or indexed it.
        deadline = time.monotonic() + _LANDING_SECONDS
        for system, client in clients.items():
            while lost := _lost(system, client, saved):
                require(time.monotonic() < deadline, f"{len(lost)} saves did not land: {lost[0]}")
                time.sleep(0.5)


def _search(system: System, client: Client, query: str) -> float:
    seconds, hits = system.search(client, query)
    require(hits, f"{system.name} has no hit for {query!r}")
    return seconds


def _lost(system: System, client: Client, saved: dict[str, str]) -> list[str]:
    files = [*system.store.rglob("*.md"), *system.store.glob("*.jsonl")]
    on_disk = "".join(file.read_text(encoding="utf-8") for file in files)
    return [
        text
        for name, text in saved.items()
        if text not in on_disk or not system.search(client, name)[1]
    ]
