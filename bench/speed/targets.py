"""The targets, each judged from the figures of one run."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from operator import truediv

from .figures import Figure, Figures
from .run import SCALE, SHARE_OF_NOTES, Results
from .store import GUARDS, REPOSITORY_FILES, SOURCES, WORKTREES
from .transcripts import TRANSCRIPT_BYTES

MB = 1_000_000
_PYTHON = "`python -c pass`"
_HOOKS = {
    "session start": "session-start hook",
    "pointed prompt": "prompt hook, naming something remembered",
    "ordinary prompt": "prompt hook, everyday prompts",
    "tied file": "file hook, a file with memories",
    "untied file": "file hook, a file without",
    "command": "hook before a command, everyday commands",
    "failure": "failure hook, 60 lines of output",
}


@dataclass(frozen=True)
class Row:
    what: str
    target: str
    own: Figure
    against: str = ""
    other: Figure | None = None
    ratio: float | None = None
    shown: str = ""
    verdict: str = "not judged"
    is_bytes: bool = False


def rows(results: Results) -> Iterator[Row]:
    own, peers, parts = results.own, results.peers, results.parts
    basic = {name: figures for name, figures in peers.items() if name == "basic-memory"}
    if "hooks" in parts:
        for name, what in _HOOKS.items():
            yield _beside(what, own, name, _PYTHON, 4)
        yield _within("those hooks' highest peak", _hook_peak(own), 25, is_bytes=True)
        yield _beside("prompt hook after a hand edit of one line", own, "edit", _PYTHON, 15)
        notes = f"prompt hook, {results.size // SHARE_OF_NOTES:,} of the memories in note files"
        yield _beside(notes, own, "notes", _PYTHON, 6)
        yield _beside("session-start hook after a change", own, "new brief", _PYTHON, None)
        yield _beside("`/remember` hook", own, "slash remember", _PYTHON, None)
    if "guards" in parts:
        before = f"{GUARDS} of the memories are guards: hook before"
        yield _beside(f"{before} an everyday command", own, "command let through", _PYTHON, 4)
        yield _beside(f"{before} a command that is denied", own, "command denied", _PYTHON, 4)
    if "sources" in parts:
        among = f"{REPOSITORY_FILES:,} files, {SOURCES} sources"
        for name, what in _HOOKS.items():
            yield _beside(f"{among}: {what}", results.adopted, name, _PYTHON, 4)
    if "sharing" in parts:
        among = f"{WORKTREES} worktrees, a shared store of {results.size:,}"
        for name, what in _HOOKS.items():
            yield _beside(f"{among}: {what}", results.sharing, name, _PYTHON, 4)
    if "search" in parts:
        yield _beside("search from the shell", own, "shell search", _PYTHON, 8)
        yield _ahead("search from the shell", own, peers, "shell search", 5)
        yield _ahead("search over MCP", own, peers, "search", 5)
    if "server" in parts:
        yield _ahead("save over MCP", own, peers, "save", 2)
        yield _ahead("save over MCP, beside basic-memory", own, basic, "save", 50)
    if "index" in parts:
        yield _ahead("index from nothing", own, peers, "index", 10)
    if "server" in parts:
        yield _beside("server start to first reply", own, "hello", "empty server", 1.2)
        yield _beside("server start to first tool result", own, "first call", "empty server", 1.2)
        yield _server_memory(own, 30)
    if "size" in parts:
        yield _ahead("installed size", own, basic, "size", 10, is_bytes=True)
    if "learn" in parts:
        what = f"`learn`, {TRANSCRIPT_BYTES // MB} MB of transcripts"
        yield _within(what, own["learn"], 30)
        yield _within(f"{what}: peak", own["learn memory"], 150, is_bytes=True)
    if "scale" in parts:
        yield from _scale(results)


def _scale(results: Results) -> Iterator[Row]:
    own, large, against = results.own, results.large, f"at {results.size:,}"
    at = f"at {SCALE * results.size:,}"
    quick = {**_HOOKS, "shell search": "search from the shell", "search": "search over MCP"}
    for name, what in {**quick, "save": "save over MCP", "index": "index from nothing"}.items():
        small = large[f"{name} beside"] if large[f"{name} beside"].samples else own[name]
        yield _at_most(f"{at}: {what}", large[name], against, small, 3 if name in quick else 12)
    yield _at_most(f"{at}: hooks' memory", _hook_peak(large), against, _hook_peak(own), 12, True)
    for name, what in {"server memory": "server's", "index memory": "index build's"}.items():
        yield _at_most(f"{at}: {what} memory", large[name], against, own[name], 12, True)


def _verdict(is_met: bool) -> str:
    return "met" if is_met else "missed"


def _beside(what: str, own: Figures, name: str, against: str, most: float | None) -> Row:
    row = _at_most(
        what, own[name], against, own[f"{name} yardstick"], most or math.inf, paired=True
    )
    return row if most or row.verdict == "failed" else replace(row, target="none", verdict="")


def _at_most(
    what: str,
    own: Figure,
    against: str,
    other: Figure,
    most: float,
    is_bytes: bool = False,
    paired: bool = False,
) -> Row:
    """`paired` samples were taken in turns, so each pair saw the machine at one speed."""
    target = f"at most {most:g} ×"
    if not (own.samples and other.samples):
        return Row(what, target, own, verdict="failed", is_bytes=is_bytes)
    pairs = map(truediv, own.samples, other.samples)
    ratio = statistics.median(pairs) if paired else own.median / other.median
    verdict = _verdict(ratio <= most)
    return Row(what, target, own, against, other, ratio, f"{ratio:.2f} ×", verdict, is_bytes)


def _ahead(
    what: str,
    figures: Figures,
    peers: Mapping[str, Figures],
    name: str,
    least: float,
    is_bytes: bool = False,
) -> Row:
    """Against the best of these peers. A capped one gives a bound, which can only prove a lead."""
    own, better = figures[name], "smaller" if is_bytes else "faster"
    target = f"{least:g} × {better}"
    rivals = {peer: f[name] for peer, f in peers.items() if f[name].samples or f[name].over}
    if not (own.samples and rivals):
        verdict = "not judged" if own.samples else "failed"
        return Row(what, target, own, verdict=verdict, is_bytes=is_bytes)
    peer, best = min(rivals.items(), key=lambda rival: rival[1].median)
    if (beside := peers[peer][f"{name} beside"]).samples:
        own = beside
    ratio = best.median / own.median
    shown = f"{'over ' if best.over else ''}{ratio:.2f} × {better}"
    verdict = "not judged" if best.over and ratio < least else _verdict(ratio >= least)
    return Row(what, target, own, peer, best, ratio, shown, verdict, is_bytes)


def _hook_peak(figures: Figures) -> Figure:
    if not all(figures[name].samples for name in _HOOKS):
        return Figure(failure="a hook failed")
    return Figure([max(peak for name in _HOOKS for peak in figures[f"{name} memory"].samples)])


def _within(what: str, own: Figure, most: int, is_bytes: bool = False) -> Row:
    """`most` is in seconds, or in MB."""
    limit, unit = (most * MB, "MB") if is_bytes else (most, "s")
    verdict = _verdict(own.median <= limit) if own.samples else "failed"
    return Row(what, f"at most {most} {unit}", own, verdict=verdict, is_bytes=is_bytes)


def _server_memory(figures: Figures, most: int) -> Row:
    what, target = "server's peak after searches and saves", f"at most {most} MB more"
    own, empty = figures["server memory"], figures["server memory yardstick"]
    if not (own.samples and empty.samples):
        return Row(what, target, own, verdict="failed", is_bytes=True)
    more, ratio = (own.median - empty.median) / MB, own.median / empty.median
    verdict = _verdict(more <= most)
    return Row(what, target, own, "empty server", empty, ratio, f"{more:+.1f} MB", verdict, True)
