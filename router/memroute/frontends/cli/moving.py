"""The commands that bring memory in and take it out."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterator

import click

from memroute.frontends.cli import views
from memroute.frontends.cli.base import Command, scope_option, session
from memroute.frontends.cli.terminal import dim, strong
from memroute.model.entry import ENDED
from memroute.model.results import Imported
from memroute.text.display import counted

_MOST_SHOWN = 20


@click.command("import", cls=Command)
@click.argument("path", type=click.Path())
@scope_option
@click.option("--global", "global_", is_flag=True, help="Into the global store.")
@click.option("--private", is_flag=True, help="Into this project's private store.")
@click.option("--dry-run", is_flag=True, help="Show what would be saved, and write nothing.")
def import_(path: str, scope: str | None, global_: bool, private: bool, dry_run: bool) -> None:
    """Bring in another tool's memory, or an export, from a file or folder."""
    run = session()
    result = run.memory.import_(
        path, scope=scope, global_=global_, private=private, dry_run=dry_run
    )
    reply = run.changed if result.saved and not dry_run else run.reply
    reply(result, lambda: _imported(result))
    faults = ("malformed", "unknown", "unreadable", "credential", "too-long")
    if not result.saved and not result.known and any(p.kind in faults for p in result.skipped):
        sys.exit(1)


def _imported(result: Imported) -> Iterator[str]:
    if not result.formats and not result.skipped:
        yield "Found no memory of another tool there. To import any Markdown, name its file."
        return
    if result.dry_run:
        for entry in result.saved:
            state = f", {entry.status}" if entry.status != "active" else ""
            yield f"{views.brief_line(entry)}  {dim(f'({entry.scope}, {entry.category}{state})')}"
    # What may have been a memory comes first; a dry run, like --json, names everything.
    skipped = sorted(result.skipped, key=lambda p: p.kind in ("filler", "index", "marker"))
    shown = skipped if result.dry_run else skipped[:_MOST_SHOWN]
    yield from views.problems(shown) if shown else ()
    if rest := Counter(problem.kind for problem in skipped[len(shown) :]):
        kinds = ", ".join(f"{count} {kind}" for kind, count in rest.items())
        yield dim(f"and {kinds}; --dry-run names them all")
    verb = strong("Would import" if result.dry_run else "Imported", "green")
    formats = f" from {', '.join(result.formats)}" if result.formats else ""
    yield (
        f"{verb} {counted(len(result.saved), 'memory', 'memories')}{formats}: "
        f"{result.known} already known, {len(result.skipped)} skipped"
    )
    for scope in dict.fromkeys(entry.scope for entry in result.saved):
        its = (entry for entry in result.saved if entry.scope == scope)
        counts = Counter("ended" if entry.status in ENDED else entry.category for entry in its)
        yield f"  {scope}: {', '.join(f'{name} {n}' for name, n in counts.most_common())}"


@click.command(cls=Command)
@scope_option
def export(scope: str | None) -> None:
    """Print every entry, ended ones too, as JSON Lines that `import` reads."""
    run = session()
    rows = run.memory.export(scope=scope)
    run.reply(rows, lambda: map(_line, rows))


def _line(row: dict[str, object]) -> str:
    """Some readers break lines at U+2028, and a terminal obeys control characters."""
    line = json.dumps(row, ensure_ascii=False)
    return line if line.isprintable() else json.dumps(row)


COMMANDS = (import_, export)
