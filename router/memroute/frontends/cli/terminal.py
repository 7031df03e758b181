"""Printing for people: colour only on a terminal that wants it, and progress for long work."""

import os
import sys
from collections.abc import Iterable

import click

from memroute.text.display import printable

# Less than this is indexed before anyone could read a progress line.
_LONG_WORK_BYTES = 200_000


def _echo(text: str, *, err: bool = False) -> None:
    """Print through click, which drops the colour unless the stream is a terminal."""
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    click.echo(text, err=err, color=False if is_plain else None)


def print_lines(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        _echo(text)


def print_labelled(label: str, message: str) -> None:
    colour = "red" if label == "error" else "yellow"
    _echo(f"{strong(f'{label}:', colour)} {printable(message)}", err=True)


def choose(choices: dict[str, str]) -> str:
    """Offer some keys, and wait for one. Ctrl-C, Ctrl-D and Escape raise `click.Abort`."""
    menu = "  ".join(f"{strong(f'[{key}]')} {what}" for key, what in choices.items())
    while True:
        _echo(menu)
        try:
            key = _next_key().lower()
        except (KeyboardInterrupt, EOFError):
            raise click.Abort from None
        if key in ("", "\x04", "\x1b"):
            raise click.Abort
        if key.strip() in choices:  # an arrow key or pasted text comes as several characters
            return key.strip()


def _next_key() -> str:
    """Read a key without Enter. `click.getchar` would drop one that was pressed just before."""
    if sys.platform == "win32":
        return click.getchar()
    import termios
    import tty

    terminal = sys.stdin.fileno()
    usual = termios.tcgetattr(terminal)
    try:
        tty.setcbreak(terminal, termios.TCSANOW)
        return os.read(terminal, 4096).decode(errors="replace")
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, usual)


def dim(text: str) -> str:
    return click.style(printable(text), dim=True)


def strong(text: str, colour: str = "cyan") -> str:
    return click.style(printable(text), fg=colour)


def short_path(path: str) -> str:
    """Shorten a path: relative to this folder if it is near, else to the home folder."""
    home = os.path.join(os.path.expanduser("~"), "")
    try:
        relative = os.path.relpath(path)
    except (OSError, ValueError):
        relative = path
    if not relative.startswith("..") or relative.replace(".." + os.sep, "").startswith(".memory"):
        return relative
    return os.path.join("~", path[len(home) :]) if path.startswith(home) else path


class Progress:
    """A line on the terminal that shows how far long work has come."""

    def __init__(self, doing: str = "Indexing", what: str = "memory") -> None:
        self._doing, self._what = doing, what
        self._shown = -1

    def show(self, done: int, total: int) -> None:
        if total < _LONG_WORK_BYTES or not sys.stderr.isatty():
            return
        percent = 100 * done // total
        if percent != self._shown:
            self._shown = percent
            bar = f"[{'#' * (percent // 5):-<20}]"
            line = f"{self._doing} {total / 1e6:.1f} MB of {self._what}: {percent}% {bar}"
            shown = line if done < total else " " * len(line)
            click.echo(f"\r{shown}\r", err=True, nl=False)
