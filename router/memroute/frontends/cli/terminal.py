"""Printing for people: colour only on a terminal that wants it, and progress for long work."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import TextIO

from memroute.text.display import printable

# Less than this is indexed before anyone could read a progress line.
_LONG_WORK_BYTES = 200_000
_STYLES = {"dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def _styled(text: str, style: str, stream: TextIO | None) -> str:
    is_able = os.environ.get("TERM") != "dumb" and (os.name != "nt" or "WT_SESSION" in os.environ)
    if stream and stream.isatty() and is_able and not os.environ.get("NO_COLOR"):
        return f"\x1b[{_STYLES[style]}m{printable(text)}\x1b[0m"
    return printable(text)


def say(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        print(text, flush=True)


def remark(text: str) -> None:
    if sys.stderr:
        print(text, end="", file=sys.stderr, flush=True)


def complain(label: str, message: str) -> None:
    colour = "red" if label == "error" else "yellow"
    remark(f"{_styled(f'{label}:', colour, sys.stderr)} {printable(message)}\n")


def dim(text: str) -> str:
    return _styled(text, "dim", sys.stdout)


def strong(text: str, colour: str = "cyan") -> str:
    return _styled(text, colour, sys.stdout)


def short_path(path: str) -> str:
    """From here where that is short, else from the home folder."""
    home = os.path.join(os.path.expanduser("~"), "")
    try:
        relative = os.path.relpath(path)
    except (OSError, ValueError):
        relative = path
    if not relative.startswith("..") or relative.replace(".." + os.sep, "").startswith(".memory"):
        return relative
    return os.path.join("~", path[len(home) :]) if path.startswith(home) else path


class Progress:
    def __init__(self) -> None:
        self._shown = -1

    def show(self, done: int, total: int) -> None:
        if total < _LONG_WORK_BYTES or not sys.stderr.isatty():
            return
        percent = 100 * done // total
        if percent != self._shown:
            self._shown = percent
            line = f"Indexing {total / 1e6:.1f} MB of memory: {percent}%"
            remark(f"\r{line}" if done < total else f"\r{' ' * len(line)}\r")
