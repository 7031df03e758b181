"""One run: which system goes through which measurements, and in what order."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import corpus
from .corpus import Fact
from .figures import CappedError, FailedError, Figures, say
from .hooks import Hooks
from .install import Build, Installer
from .measure import Trial
from .peers import PEERS
from .sandbox import Sandbox, remove, settle
from .store import GUARDS, RULES_PER_SOURCE, SOURCES, write_monorepo, write_project, write_sharing
from .systems import Memroute
from .transcripts import time_learning

PARTS = (
    "hooks",
    "guards",
    "sources",
    "sharing",
    "search",
    "server",
    "index",
    "size",
    "learn",
    "scale",
)
SCALE = 10
SHARE_OF_NOTES = 5
_SCALED = {"search", "server", "index"}
_BUILDS = 3
# All of a peer's other figures wait on its index.
_CAPS_FOR_AN_INDEX = 3
# The cap is for peers. This only keeps a hang from lasting for ever.
_OWN_CAP = 600


@dataclass
class Results:
    size: int
    parts: Collection[str]
    own: Figures = field(default_factory=lambda: Figures("memroute"))
    large: Figures = field(default_factory=lambda: Figures("memroute, large"))
    adopted: Figures = field(default_factory=lambda: Figures("memroute, adopted"))
    sharing: Figures = field(default_factory=lambda: Figures("memroute, sharing"))
    peers: dict[str, Figures] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)


class Benchmark:
    def __init__(self, work: Path, size: int, parts: Collection[str]) -> None:
        self.results, self.parts = Results(size, parts), set(parts)
        self.facts = corpus.facts(size)
        self.folder = work / "run"
        remove(self.folder)

    def memroute(self, build: Build) -> None:
        own, parts = self.results.own, self.parts
        if "scale" in parts:
            parts = parts | _SCALED
        if parts & {"hooks", "scale"}:
            hooks = self._hooks("hooks", build, own, self.facts)
            hooks.unchanged()
        if "hooks" in parts:
            hooks.after_edit()
            hooks.after_change()
            notes = len(self.facts) // SHARE_OF_NOTES
            self._hooks("notes", build, own, self.facts, notes).with_notes()
        if "guards" in parts:
            self._hooks("guards", build, own, self.facts[:-GUARDS] or self.facts).with_guards()
        if "sources" in parts:
            self._adopted(build).unchanged()
        if "sharing" in parts:
            sandbox = Sandbox(self.folder / "sharing", _OWN_CAP)
            shared = write_sharing(sandbox, len(self.facts))
            Hooks(sandbox, build, self.results.sharing, shared).unchanged()
        if "learn" in parts:
            time_learning(Sandbox(self.folder / "learn", _OWN_CAP), build, own)
        self._wheel("wheel", build, own, self.facts, parts)
        if "scale" in parts:
            large, facts = self.results.large, corpus.facts(SCALE * len(self.facts))
            self._hooks("large-hooks", build, large, facts).unchanged()
            self._wheel("large-wheel", build, large, facts, _SCALED)

    def peers(self, build: Build, installer: Installer, cap: float) -> None:
        if not self.parts & {*_SCALED, "size"}:
            return
        for peer in PEERS:
            figures = Figures(peer.name)
            try:
                system = peer(Sandbox(self.folder / peer.name, cap, offline=True), installer)
                beside = self._beside(peer.name, build)
                trial = Trial(system, figures, self.facts, self.facts, beside)
                trial.size()
                if self.parts & _SCALED:
                    system.sandbox.run(["true"])  # with no namespace, no peer is run
                    system.fill(self.facts)
                    system.sandbox.cap = _CAPS_FOR_AN_INDEX * cap
                    trial.index(builds=1)
                    system.sandbox.cap = cap
                    if figures["index"].samples or not system.has_index:
                        self._queries(trial, self.parts, None)
                    else:  # on part of an index, its times would be those of another job
                        figures.void("its index was not finished", "shell search", "search", "save")
                self.results.peers[peer.name] = figures
            except (FailedError, CappedError) as error:
                say(f"{peer.name} is left out: {error}")
                self.results.left_out[peer.name] = str(error)

    def _beside(self, name: str, build: Build) -> Memroute:
        system = Memroute(Sandbox(self.folder / f"beside-{name}", _OWN_CAP), build)
        system.fill(self.facts)
        settle(system.store)
        return system

    def _hooks(
        self, name: str, build: Build, figures: Figures, facts: Sequence[Fact], notes: int = 0
    ) -> Hooks:
        sandbox = Sandbox(self.folder / name, _OWN_CAP)
        write_project(sandbox, facts, notes)
        return Hooks(sandbox, build, figures, self.facts)

    def _adopted(self, build: Build) -> Hooks:
        sandbox = Sandbox(self.folder / "adopted", _OWN_CAP)
        facts = write_monorepo(sandbox, corpus.facts(SOURCES * RULES_PER_SOURCE))
        sandbox.run([build.environment / "bin" / "memroute", "adopt"])
        return Hooks(sandbox, build, self.results.adopted, facts)

    def _wheel(
        self, name: str, build: Build, figures: Figures, facts: Sequence[Fact], parts: set[str]
    ) -> None:
        system = Memroute(Sandbox(self.folder / name, _OWN_CAP), build)
        is_own = figures is self.results.own
        beside = None if is_own else self._beside(name, build)
        trial = Trial(system, figures, facts, self.facts, beside)
        trial.size()
        if parts & _SCALED:
            system.fill(facts)
            trial.index(builds=_BUILDS if "index" in parts else 1)
            if is_own and "server" in self.parts:
                trial.start(build)
            self._queries(trial, parts, build)

    @staticmethod
    def _queries(trial: Trial, parts: set[str], build: Build | None) -> None:
        if "search" in parts:
            trial.shell_search(build)
        if parts & {"search", "server"}:
            trial.server(saves="server" in parts)
