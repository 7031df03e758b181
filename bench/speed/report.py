"""A run's results, as Markdown and as JSON."""

from __future__ import annotations

import os
import platform
import re
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from .figures import Figure, Figures
from .peers import PEERS
from .run import Results
from .systems import Memroute
from .targets import MB, Row

# By the part that asks for each.
_COMPARED = {
    "shell search": ("search", "search from the shell"),
    "search": ("search", "search over MCP"),
    "save": ("save", "save"),
    "index": ("index", "index from nothing"),
    "server memory": ("server", "server's peak memory"),
    "size": ("size", "installed size"),
}
_BYTES = ("server memory", "size")


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory:.0f} GiB, {platform.system()} {platform.release()}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}; "
        f"load {os.getloadavg()[0]:.1f} at the start"
    )


def markdown(results: Results, rows: Sequence[Row], hardware: str) -> str:
    head = ("", "median", "p95", "runs", "against", "ratio", "growth", "target", "")
    blocks = [
        f"## Speed with {results.size:,} {results.shape} memories",
        f"{hardware}.",
        _table(head, map(_cells, rows)),
    ]
    if results.peers:
        blocks += ["### Every system (median / p95)", _comparison(results)]
        notes = [f"- **memroute** {Memroute.differences}"]
        notes += [
            f"- **{peer.name}** (`{peer.package}`) {peer.differences}"
            for peer in PEERS
            if peer.name in results.peers
        ]
        blocks += ["### Where they do less or more", "\n".join(notes)]
    if problems := _problems(results):
        blocks += ["### Not measured", "\n".join(problems)]
    return "\n\n".join(blocks)


def as_json(results: Results, rows: Sequence[Row], hardware: str) -> dict[str, object]:
    """Times are in seconds, and sizes in bytes."""
    return {
        "size": results.size,
        "shape": results.shape,
        "machine": hardware,
        "rows": [
            {
                "what": row.what,
                "median": row.own.median if row.own.samples else None,
                "p95": row.own.p95 if row.own.samples else None,
                "against": row.against,
                "ratio": row.ratio,
                "growth": row.growth,
                "target": row.target,
                "verdict": row.verdict,
            }
            for row in rows
        ],
        "figures": {
            figures.system: {name: asdict(f) for name, f in figures.items() if f != Figure()}
            for figures in _systems(results)
        },
        "left_out": results.left_out,
    }


def _systems(results: Results) -> list[Figures]:
    return [results.own, results.adopted, results.sharing, results.large, *results.peers.values()]


def _problems(results: Results) -> list[str]:
    lines = [f"- {name} was left out: {cause}" for name, cause in results.left_out.items()]
    for figures in _systems(results):
        for cause in dict.fromkeys(figure.failure for figure in figures.values() if figure.failure):
            names = ", ".join(name for name, figure in figures.items() if figure.failure == cause)
            lines.append(f"- {figures.system} ({names}): {cause}")
    return lines


def _cells(row: Row) -> list[str]:
    runs = len(row.own.samples)
    return [
        row.what,
        _median(row.own, row.is_bytes),
        _amount(row.own.p95, row.is_bytes) if runs > 1 else "",
        ", ".join(filter(None, [str(runs), row.own.note])),
        f"{row.against}: {_median(row.other, row.is_bytes)}" if row.other else "",
        row.shown,
        f"{row.growth:.2f} ×" if row.growth else "",
        row.target,
        row.verdict if row.verdict in ("met", "") else f"**{row.verdict}**",
    ]


def _comparison(results: Results) -> str:
    systems = [results.own, *results.peers.values()]
    lines = [
        [what, *(_spread(figures[name], name in _BYTES) for figures in systems)]
        for name, (part, what) in _COMPARED.items()
        if part in results.parts
    ]
    return _table(["", *(figures.system for figures in systems)], lines)


def _spread(figure: Figure, is_bytes: bool) -> str:
    median, runs = _median(figure, is_bytes), len(figure.samples)
    return f"{median} / {_amount(figure.p95, is_bytes)} ({runs} runs)" if runs > 1 else median


def _median(figure: Figure, is_bytes: bool) -> str:
    if figure.over:
        return f"over {figure.over:g} s"
    if figure.samples:
        return _amount(figure.median, is_bytes)
    return "failed" if figure.failure else "-"


def _amount(value: float, is_bytes: bool) -> str:
    if is_bytes:
        return f"{value / MB:.1f} MB"
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.1f} ms"


def _table(head: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, ["---"] * len(head), *lines])
