"""The targets, each judged from the figures of one run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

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
_HOOK_STARTS = 4
_HOOK_MB = 30
_HOOKS_PEAK = "the unchanged hooks' highest peak"
_SERVER_PEAK = "server's peak after searches and saves"
# By part: each figure, what it is, and the most bare starts that it may take, if there is a most.
_TIMED: dict[str, list[tuple[str, str, float | None]]] = {
    "hooks": [(name, what, _HOOK_STARTS) for name, what in _HOOKS.items()],
    "starts": [
        ("start after edit", "session start after a hand edit of one line", 12),
        ("start without cache", "session start with no cache", 90),
    ],
    "save": [
        ("save", "save over MCP", 3),
        ("shell save", "save from the shell", 15),
        ("slash remember", "`/remember` hook", None),
    ],
    "search": [("search", "search over MCP", None), ("shell search", "search from the shell", 8)],
    "index": [("index", "index from nothing", None)],
}
# By part: the figures that are set beside each peer's.
_COMPARED = {
    "save": {"save": "save over MCP"},
    "search": {"search": "search over MCP", "shell search": "search from the shell"},
    "size": {"size": "installed size"},
}
# How many times better than a peer's a figure should be.
_LEADS = {
    ("save", "server-memory"): 1,
    ("search", "qmd"): 2,
    ("shell search", "qmd"): 5,
    ("size", "basic-memory"): 10,
}
# How many times a figure may grow in the larger store.
_GROWTH, _UNCHANGED_HOOK_GROWTH = 12, 2


@dataclass(frozen=True)
class Row:
    """A figure, what it is set against, and how it stands to its target, if it has one."""

    what: str
    own: Figure
    against: str = ""
    other: Figure | None = None
    ratio: float | None = None
    shown: str = ""
    growth: float | None = None
    target: str = ""
    verdict: str = ""
    is_bytes: bool = False

    def judged(self, target: str, is_met: bool) -> Row:
        """A figure that failed stays failed."""
        verdict = self.verdict or ("met" if is_met else "missed")
        return replace(self, target=target, verdict=verdict)


def rows(results: Results) -> Iterator[Row]:
    for figure, what, most in _chosen(results):
        yield _timed(what, results.own, figure, most)
    for what, peak in _peaks(results, results.own).items():
        row = _plain(what, peak, is_bytes=True)
        yield _within(row, _HOOK_MB) if what == _HOOKS_PEAK else row
    yield from _other_stores(results)
    yield from _server_and_learning(results)
    yield from _beside_peers(results)
    if results.is_scaled:
        yield from _at_scale(results)


def _chosen(results: Results) -> list[tuple[str, str, float | None]]:
    return [timed for part in _TIMED if part in results.parts for timed in _TIMED[part]]


def _peaks(results: Results, figures: Figures) -> dict[str, Figure]:
    """The peaks of memory of the parts that were run, by their rows' titles."""
    peaks = {}
    if "hooks" in results.parts:
        peaks[_HOOKS_PEAK] = _highest_peak(figures, *_HOOKS)
    if "starts" in results.parts:
        peaks |= {f"{what}: peak": _highest_peak(figures, n) for n, what, _ in _TIMED["starts"]}
    if "index" in results.parts:
        peaks["index from nothing: peak"] = _highest_peak(figures, "index")
    return peaks


def _highest_peak(figures: Figures, *names: str) -> Figure:
    if not all(figures[name].samples for name in names):
        return Figure(failure="a call failed")
    return Figure([max(peak for name in names for peak in figures[f"{name} memory"].samples)])


def _other_stores(results: Results) -> Iterator[Row]:
    own, parts = results.own, results.parts
    if "notes" in parts:
        notes = f"prompt hook, {results.size // SHARE_OF_NOTES:,} of the memories in note files"
        yield _timed(notes, own, "notes", 6)
    if "guards" in parts:
        before = f"{GUARDS} of the memories are guards: hook before"
        yield _timed(f"{before} an everyday command", own, "command let through", _HOOK_STARTS)
        yield _timed(f"{before} a command that is denied", own, "command denied", _HOOK_STARTS)
    if "sources" in parts:
        among = f"{REPOSITORY_FILES:,} files, {SOURCES} sources"
        for name, what in _HOOKS.items():
            yield _timed(f"{among}: {what}", results.adopted, name, _HOOK_STARTS)
    if "sharing" in parts:
        among = f"{WORKTREES} worktrees, a shared store of {results.size:,}"
        for name, what in _HOOKS.items():
            yield _timed(f"{among}: {what}", results.sharing, name, _HOOK_STARTS)


def _server_and_learning(results: Results) -> Iterator[Row]:
    own = results.own
    if "server" in results.parts:
        yield _timed("server start to first reply", own, "hello", 1.2, "empty server")
        yield _timed("server start to first tool result", own, "first call", 1.2, "empty server")
        yield _server_memory(own, 30)
    if "size" in results.parts:
        yield _plain("installed size", own["size"], is_bytes=True)
    if "learn" in results.parts:
        what = f"`learn`, {TRANSCRIPT_BYTES // MB} MB of transcripts"
        yield _within(_plain(what, own["learn"]), 30)
        yield _within(_plain(f"{what}: peak", own["learn memory"], is_bytes=True), 150)


def _beside_peers(results: Results) -> Iterator[Row]:
    compared = [pair for p in _COMPARED if p in results.parts for pair in _COMPARED[p].items()]
    for name, what in compared:
        for peer in results.peers.values():
            if peer[name].samples or peer[name].over:
                yield _ahead(what, results.own, peer, name)


def _at_scale(results: Results) -> Iterator[Row]:
    """Times grow as their ratios to a bare start do, which takes out the machine's drift."""
    own, large, at = results.own, results.large, f"at {SCALE * results.size:,}"
    for name, what, _ in _chosen(results):
        row, small = _timed(f"{at}: {what}", large, name), _timed(what, own, name)
        most = _UNCHANGED_HOOK_GROWTH if name in _HOOKS else _GROWTH
        yield _grown(row, row.ratio, small.ratio, most)
    peaks, small_peaks = _peaks(results, large), _peaks(results, own)
    if "server" in results.parts:
        peaks[_SERVER_PEAK] = large["server memory"]
        small_peaks[_SERVER_PEAK] = own["server memory"]
    for what, peak in peaks.items():
        row = _plain(f"{at}: {what}", peak, is_bytes=True)
        grown = _grown(row, _median(peak), _median(small_peaks[what]), _GROWTH)
        yield replace(_within(row, _HOOK_MB), growth=grown.growth) if what == _HOOKS_PEAK else grown


def _median(figure: Figure) -> float | None:
    return figure.median if figure.samples else None


def _plain(what: str, own: Figure, is_bytes: bool = False) -> Row:
    return Row(what, own, verdict="" if own.samples else "failed", is_bytes=is_bytes)


def _timed(
    what: str, figures: Figures, name: str, most: float | None = None, against: str = _PYTHON
) -> Row:
    """Set a time against the yardstick that took turns with it."""
    row = _plain(what, figures[name])
    if not row.own.samples:
        return row
    ratio, yardstick = figures.times_yardstick(name), figures[f"{name} yardstick"]
    row = replace(row, against=against, other=yardstick, ratio=ratio, shown=f"{ratio:.2f} ×")
    return row.judged(f"at most {most:g} ×", ratio <= most) if most else row


def _ahead(what: str, figures: Figures, peer: Figures, name: str) -> Row:
    """Set a figure against a peer's. A capped peer gives a bound, which can only prove a lead."""
    other, beside = peer[name], peer[f"{name} beside"]
    row = _plain(what, beside if beside.samples else figures[name], is_bytes=name == "size")
    if not row.own.samples:
        return row
    ratio, better = other.median / row.own.median, "as small" if row.is_bytes else "as fast"
    shown = f"{'over ' if other.over else ''}{ratio:.2f} × {better}"
    row = replace(row, against=peer.system, other=other, ratio=ratio, shown=shown)
    least = _LEADS.get((name, peer.system))
    if least and other.over and ratio < least:
        row = replace(row, verdict="not judged")
    return row.judged(f"at least {least:g} ×", ratio >= least) if least else row


def _grown(row: Row, large: float | None, small: float | None, most: float) -> Row:
    target = f"grows at most {most:g} ×"
    if not (large and small):
        return replace(row, target=target, verdict=row.verdict or "not judged")
    return replace(row, growth=large / small).judged(target, large / small <= most)


def _within(row: Row, most: int) -> Row:
    """`most` is in seconds, or in MB."""
    limit, unit = (most * MB, "MB") if row.is_bytes else (most, "s")
    return row.judged(f"under {most} {unit}", bool(row.own.samples) and row.own.median < limit)


def _server_memory(figures: Figures, most: int) -> Row:
    own, empty = figures["server memory"], figures["server memory yardstick"]
    if not (own.samples and empty.samples):
        return Row(_SERVER_PEAK, own, verdict="failed", is_bytes=True)
    more, ratio = (own.median - empty.median) / MB, own.median / empty.median
    row = Row(_SERVER_PEAK, own, "empty server", empty, ratio, f"{more:+.1f} MB", is_bytes=True)
    return row.judged(f"at most {most} MB more", more <= most)
