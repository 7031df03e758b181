"""Time memroute and its packaged peers on the same memories, and print the table as Markdown.

Run it on Linux with the development environment's Python. Peers need Python 3.12, Node 22,
`unshare` and `ip`. The status is 1 if a call to memroute failed; a missed target is no failure.
"""

from __future__ import annotations

import argparse
import fcntl
import json
import os
import sys
from pathlib import Path

from . import report, targets
from .figures import CappedError, FailedError
from .install import Installer
from .run import PARTS, SHAPES, Benchmark, Results

_FEWEST_MEMORIES = 100


def main() -> int:
    options = _options()
    work = options.work.resolve()
    results = Results(options.size, options.shape, options.only)
    try:
        _claim(work)
        hardware = report.machine()
        installer = Installer(work, options.python, options.node)
        build = installer.memroute(options.source.resolve())
        benchmark = Benchmark(work, build, results)
        benchmark.memroute()
        if options.scale:
            benchmark.scale()
    except (FailedError, CappedError) as error:
        sys.exit(f"speed: {error}")
    if options.peers:
        benchmark.peers(installer, options.cap)
    rows = list(targets.rows(results))
    print(report.markdown(results, rows, hardware))
    if options.json:
        data = report.as_json(results, rows, hardware)
        options.json.write_text(json.dumps(data, indent=1) + "\n")
    return int(any(row.verdict == "failed" for row in rows))


def _claim(work: Path) -> None:
    """Folders in it get deleted, so it must be this benchmark's own, and one run's at a time."""
    work.mkdir(parents=True, exist_ok=True)
    marker = work / ".speed"
    if not marker.exists() and any(work.iterdir()):
        raise FailedError(f"{work} holds other files; name a new or empty folder")
    try:
        fcntl.flock(os.open(marker, os.O_CREAT | os.O_WRONLY, 0o644), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise FailedError(f"another run is using {work}") from None


def _parts(text: str) -> list[str]:
    if unknown := set(text.split(",")) - set(PARTS):
        raise argparse.ArgumentTypeError(f"{min(unknown)!r} is none of {','.join(PARTS)}")
    return text.split(",")


def _program(text: str) -> str:
    return os.path.abspath(text) if os.sep in text else text


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.speed", description=__doc__)
    add, checkout = parser.add_argument, Path(__file__).resolve().parents[2]
    add("--work", type=Path, required=True, metavar="DIR", help="keeps the installs between runs")
    add("--only", type=_parts, default=PARTS, metavar="PARTS", help=f"of {', '.join(PARTS)}")
    add("--no-peers", dest="peers", action="store_false", help="measure memroute alone")
    add("--no-scale", dest="scale", action="store_false", help="skip the store of ten times --size")
    add(
        "--shape",
        choices=SHAPES,
        default="typed",
        help="Markdown as people type it (the default), or the one-line bullets that a save writes",
    )
    add("--source", type=Path, default=checkout, metavar="DIR", help="another checkout to measure")
    add("--size", type=int, default=10_000, help="memories (10000)")
    add(
        "--cap",
        type=float,
        default=60,
        metavar="SECONDS",
        help="per peer call (60); thrice for an index",
    )
    add("--json", type=Path, metavar="FILE", help="also write the rows and every sample")
    add("--python", type=_program, help="Python 3.12, to install basic-memory with")
    add("--node", type=_program, help="Node 22 or later")
    options = parser.parse_args()
    if options.size < _FEWEST_MEMORIES or options.cap <= 0:
        parser.error(f"--size must be at least {_FEWEST_MEMORIES}, and --cap above 0")
    return options
