"""The measurements that every system goes through alike."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from pathlib import Path

from . import corpus
from .client import Client, connect
from .corpus import Fact
from .figures import CappedError, FailedError, Figures, require, within
from .install import Build, size_of
from .sandbox import settle
from .systems import System

_SEARCHES, _SHELL_SEARCHES, _SAVES, _SHELL_SAVES, _STARTS = 60, 20, 30, 15, 5
_SERIES_SECONDS = 10
_LANDING_SECONDS = 10
_EMPTY_SERVER = Path(__file__).with_name("empty_server.py").absolute()


class Trial:
    """`asked` are the facts that queries are drawn from: the same at every size.

    A machine's speed drifts, so memroute takes turns with the `build`'s bare interpreter, and a
    peer with memroute `beside` it. Those times are kept among the system's own figures.
    """

    def __init__(
        self,
        system: System,
        build: Build,
        figures: Figures,
        asked: Sequence[Fact],
        beside: System | None = None,
    ) -> None:
        self.system, self.build, self.figures, self.beside = system, build, figures, beside
        self.queries = corpus.queries(asked, _SEARCHES)

    def size(self) -> None:
        self.figures.add("size", size_of(self.system.installed))

    def index(self, facts: Sequence[Fact], builds: int) -> None:
        if not self.system.has_index:
            return
        settle(self.system.store)
        with self.figures.measuring("index"):
            for _ in within(_SERIES_SECONDS, range(builds)):
                run = self.system.build_index(facts)
                self.figures.add("index", run.seconds)
                self.figures.add("index memory", run.peak_bytes)
                self._time_bare_start("index")

    def shell_search(self) -> None:
        if not self.system.has_shell_search:
            return
        with self.figures.measuring("shell search"):
            for query in within(_SERIES_SECONDS, self.queries[:_SHELL_SEARCHES]):
                for name, system in self._turns("shell search"):
                    seconds, hits = system.shell_search(query)
                    require(hits, f"{system.name} has no hit for {query!r} from the shell")
                    self.figures.add(name, seconds)
                self._time_bare_start("shell search")

    def shell_save(self) -> None:
        if not self.system.has_shell_save:
            return
        first, *timed = corpus.new_sentences("shell saves", 1 + _SHELL_SAVES).values()
        with self.figures.measuring("shell save"):
            self.system.shell_save(first)  # untimed, as a day's first save makes a backup
            for text in within(_SERIES_SECONDS, timed):
                self.figures.add("shell save", self.system.shell_save(text))
                self._time_bare_start("shell save")
                require(text in _on_disk(self.system), f"a save did not land: {text}")

    def server(self, wanted: Collection[str]) -> None:
        """Time "search", "save" or both. One server does both, so its peak is that of a session."""
        known = {"search": self._searches, "save": self._saves}
        steps = {name: step for name, step in known.items() if name in wanted}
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
                if all(self.figures[name].samples for name in known):
                    self.figures.add("server memory", clients[self.system].peak_bytes())
        except (FailedError, CappedError) as error:  # a slow start is no bound on a search
            self.figures.void(f"no first search: {error}", *steps)
        for _, system in self._turns(""):
            system.sandbox.wait_until_idle()

    def start(self) -> None:
        sandbox, python = self.system.sandbox, self.build.environment / "bin" / "python"
        with self.figures.measuring("hello", "first call"):
            for query in self.queries[:_STARTS]:
                with connect(sandbox, self.system.server) as client:
                    _search(self.system, client, query)
                    self.figures.add("first call", client.age())
                    self.figures.add("hello", client.seconds_to_hello)
                with connect(sandbox, [python, _EMPTY_SERVER]) as client:
                    client.call("ping")
                    self.figures.add("first call yardstick", client.age())
                    self.figures.add("hello yardstick", client.seconds_to_hello)
                    self.figures.add("server memory yardstick", client.peak_bytes())

    def _time_bare_start(self, figure: str) -> None:
        if not self.beside:
            self.figures.add(f"{figure} yardstick", self.build.time_bare_start(self.system.sandbox))

    def _turns(self, figure: str) -> list[tuple[str, System]]:
        """Each system that is timed, with the name of its figure."""
        own = [(figure, self.system)]
        return [*own, (f"{figure} beside", self.beside)] if self.beside else own

    def _searches(self, clients: dict[System, Client]) -> None:
        for query in within(_SERIES_SECONDS, self.queries):
            for figure, system in self._turns("search"):
                self.figures.add(figure, _search(system, clients[system], query))
            self._time_bare_start("search")

    def _saves(self, clients: dict[System, Client]) -> None:
        (name, text), *timed = corpus.new_sentences("saves", 1 + _SAVES).items()
        for system, client in clients.items():
            system.save(client, name, text)
        saved = {name: text}
        for name, text in within(_SERIES_SECONDS, timed):
            for figure, system in self._turns("save"):
                self.figures.add(figure, system.save(clients[system], name, text))
            self._time_bare_start("save")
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


def _on_disk(system: System) -> str:
    files = [*system.store.rglob("*.md"), *system.store.glob("*.jsonl")]
    return "".join(file.read_text(encoding="utf-8") for file in files)


def _lost(system: System, client: Client, saved: dict[str, str]) -> list[str]:
    on_disk = _on_disk(system)
    return [
        text
        for name, text in saved.items()
        if text not in on_disk or not system.search(client, name)[1]
    ]
