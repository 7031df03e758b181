"""One run: which system goes through which measurements, and in what order."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import corpus, store
from .corpus import Fact
from .figures import CappedError, FailedError, Figures, say
from .hooks import Hooks
from .install import Build, Installer
from .measure import Trial
from .peers import PEERS
from .sandbox import Sandbox, remove, settle
from .systems import Memroute
from .transcripts import time_learning

PARTS = (
    "hooks",
    "starts",
    "notes",
    "guards",
    "sources",
    "sharing",
    "search",
    "save",
    "server",
    "index",
    "size",
    "learn",
)
SHAPES = ("typed", "saved")
SCALE = 10
SHARE_OF_NOTES = 5
_NEED_AN_INDEX = {"search", "save", "server", "index"}
_BUILDS = 3
# All of a peer's other figures wait on its index.
_CAPS_FOR_AN_INDEX = 3
# The cap is for peers. This only keeps a hang from lasting for ever.
_OWN_CAP = 600


@dataclass
class Results:
    size: int
    shape: str
    parts: Collection[str]
    is_scaled: bool = False
    own: Figures = field(default_factory=lambda: Figures("memroute"))
    large: Figures = field(default_factory=lambda: Figures("memroute, large"))
    adopted: Figures = field(default_factory=lambda: Figures("memroute, adopted"))
    sharing: Figures = field(default_factory=lambda: Figures("memroute, sharing"))
    peers: dict[str, Figures] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)


class Benchmark:
    def __init__(self, work: Path, build: Build, results: Results) -> None:
        self.build, self.results, self.parts = build, results, set(results.parts)
        self.facts = self._facts(results.size)
        self.folder = work / "run"
        remove(self.folder)

    def memroute(self) -> None:
        """Measure memroute alone, at the run's size."""
        own, parts = self.results.own, self.parts
        self._plugin("hooks", own, self.facts)
        if "notes" in parts:
            self._hooks("notes", own, self.facts, len(self.facts) // SHARE_OF_NOTES).with_notes()
        if "guards" in parts:
            self._hooks("guards", own, self.facts[: -store.GUARDS] or self.facts).with_guards()
        if "sources" in parts:
            self._adopted().unchanged()
        if "sharing" in parts:
            self._sharing().unchanged()
        if "learn" in parts:
            time_learning(self._sandbox("learn"), self.build, own)
        trial = self._wheel("wheel", own, self.facts)
        if "server" in parts:
            trial.start()

    def scale(self) -> None:
        """Measure the hooks, searches, saves and index again, on a store ten times as large."""
        facts = self._facts(SCALE * self.results.size)
        self._plugin("large-hooks", self.results.large, facts)
        self._wheel("large-wheel", self.results.large, facts)
        self.results.is_scaled = True

    def peers(self, installer: Installer, cap: float) -> None:
        if not self.parts & {*_NEED_AN_INDEX, "size"}:
            return
        for peer in PEERS:
            figures = Figures(peer.name)
            try:
                system = peer(Sandbox(self.folder / peer.name, cap, offline=True), installer)
                beside = Memroute(self._sandbox(f"beside-{peer.name}"), self.build)
                trial = Trial(system, self.build, figures, self.facts, beside)
                trial.size()
                if self.parts & _NEED_AN_INDEX:
                    system.sandbox.run(["true"])  # with no namespace, no peer is run
                    beside.fill(self.facts)
                    settle(beside.store)
                    beside.build_index(self.facts)
                    system.fill(self.facts)
                    system.sandbox.cap = _CAPS_FOR_AN_INDEX * cap
                    trial.index(self.facts, builds=1)
                    system.sandbox.cap = cap
                    if figures["index"].samples or not system.has_index:
                        self._searches_and_saves(trial)
                    else:  # on part of an index, its times would be those of another job
                        figures.void("its index was not finished", "shell search", "search", "save")
                self.results.peers[peer.name] = figures
            except (FailedError, CappedError) as error:
                say(f"{peer.name} is left out: {error}")
                self.results.left_out[peer.name] = str(error)

    def _facts(self, count: int) -> list[Fact]:
        facts = corpus.facts(count)
        return corpus.as_saved(facts) if self.results.shape == "saved" else facts

    def _sandbox(self, name: str) -> Sandbox:
        return Sandbox(self.folder / name, _OWN_CAP)

    def _hooks(self, name: str, figures: Figures, facts: Sequence[Fact], notes: int = 0) -> Hooks:
        sandbox = self._sandbox(name)
        store.write_project(sandbox, facts, notes)
        return Hooks(sandbox, self.build, figures, self.facts)

    def _adopted(self) -> Hooks:
        sandbox = self._sandbox("adopted")
        facts = store.write_monorepo(sandbox, corpus.facts(store.SOURCES * store.RULES_PER_SOURCE))
        sandbox.run([self.build.environment / "bin" / "memroute", "adopt"])
        return Hooks(sandbox, self.build, self.results.adopted, facts)

    def _sharing(self) -> Hooks:
        sandbox, size = self._sandbox("sharing"), self.results.size
        unshared = self._facts(size + store.UNSHARED_MEMORIES)[size:]
        store.write_sharing(sandbox, self.facts, unshared)
        return Hooks(sandbox, self.build, self.results.sharing, self.facts)

    def _plugin(self, name: str, figures: Figures, facts: Sequence[Fact]) -> None:
        """Time the hooks on one store, unchanged first."""
        if not self.parts & {"hooks", "starts", "save"}:
            return
        hooks = self._hooks(name, figures, facts)
        if "hooks" in self.parts:
            hooks.unchanged()
        if "starts" in self.parts:
            hooks.start_after_edit()
            hooks.start_without_cache()
        if "save" in self.parts:
            hooks.slash_remember()

    def _wheel(self, name: str, figures: Figures, facts: Sequence[Fact]) -> Trial:
        """Time the command and the server on one store."""
        system = Memroute(self._sandbox(name), self.build)
        trial = Trial(system, self.build, figures, self.facts)
        trial.size()
        if self.parts & _NEED_AN_INDEX:
            system.fill(facts)
            trial.index(facts, builds=_BUILDS if "index" in self.parts else 1)
            self._searches_and_saves(trial)
        return trial

    def _searches_and_saves(self, trial: Trial) -> None:
        """Saves change the store, so they come last. The server's peak needs both."""
        if "search" in self.parts:
            trial.shell_search()
        if over_mcp := [name for name in ("search", "save") if self.parts & {name, "server"}]:
            trial.server(over_mcp)
        if "save" in self.parts:
            trial.shell_save()
