"""The commands that copy memory in and out: import, export, sync, backup and restore."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from memroute.frontends.cli import views
from memroute.frontends.cli.base import Command, Session, with_options
from memroute.frontends.cli.terminal import dim, print_labelled, short_path, strong
from memroute.frontends.options import GLOBAL, PRIVATE, SCOPE
from memroute.model.entry import ENDED
from memroute.model.results import Backup, Entry, Imported, Restored
from memroute.text.display import counted, printable

_MOST_SHOWN = 20


@click.command("import", cls=Command)
@click.argument("path", type=click.Path())
@with_options(SCOPE, GLOBAL, PRIVATE)
@click.option("--dry-run", is_flag=True, help="Show what would be saved, and write nothing.")
def import_(session: Session, path: str, dry_run: bool, **scope: Any) -> None:
    """Bring in another tool's memory, or an export. PATH is a file or a folder."""
    result = session.memory.import_(path, dry_run=dry_run, **scope)
    reply = (
        session.report_change if (result.saved or result.known) and not dry_run else session.reply
    )
    reply(result, _import_lines)
    faults = ("malformed", "unknown", "unreadable", "credential", "too-long")
    if not result.saved and not result.known and any(p.kind in faults for p in result.skipped):
        sys.exit(1)


def _import_lines(result: Imported) -> Iterator[str]:
    if not (result.formats or result.skipped or result.outdated):
        yield "Found no memory of another tool there. To import any Markdown, name its file."
        return
    if result.dry_run:
        for entry in result.saved:
            state = f", {entry.status}" if entry.status != "active" else ""
            yield f"{views.summary_line(entry)}  {dim(f'({entry.scope}, {entry.category}{state})')}"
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
    yield from views.problems(result.outdated) if result.outdated else ()


@click.command(cls=Command)
@with_options(SCOPE)
def export(session: Session, scope: str | None) -> None:
    """Print every entry, ended ones too, as JSON Lines for `import`."""
    session.reply(session.memory.export(scope=scope), lambda rows: map(_json_line, rows))


def _json_line(row: dict[str, object]) -> str:
    """Write a row as JSON, escaped if it holds a control character or a line separator."""
    line = json.dumps(row, ensure_ascii=False)
    return line if line.isprintable() else json.dumps(row)


@click.command(cls=Command)
@click.argument("remote", required=False)
@click.option("--remote", "url", metavar="URL", help="The same as REMOTE.")
def sync(session: Session, remote: str | None, url: str | None) -> None:
    """Keep global and private memory in step with a git REMOTE.

    Only the first run on a machine needs REMOTE. Exits 1 if offline or rejected.
    """
    if remote is not None and url not in (None, remote):
        raise click.UsageError("name one remote, as REMOTE or with --remote")
    result = session.memory.sync(url if remote is None else remote)
    session.memory.close()  # config.json may have changed too
    is_synced = result.outcome == "synced"
    reply = session.report_change if result.received else session.reply
    reply(result, lambda _: [printable(result.message)] if is_synced else [])
    if not is_synced:
        print_labelled("error", result.message)
        sys.exit(1)


@click.command(cls=Command)
@click.option("--list", "list_", is_flag=True, help="Show the backups instead, newest first.")
def backup(session: Session, list_: bool) -> None:
    """Back up the memory that git doesn't hold."""
    if list_:
        found = session.memory.backups()
        session.reply(found, lambda _: [*map(_backup_line, found)] or ["There are no backups yet."])
    else:
        made = session.memory.backup()
        where = strong(short_path(made.path))
        session.reply(made, lambda _: [f"Backed up {counted(made.files, 'file')} to {where}"])


@click.command(cls=Command)
@click.argument("name", required=False)
@click.option("--lost", is_flag=True, help="The lost saves instead, or the one whose id is NAME.")
def restore(session: Session, name: str | None, lost: bool) -> None:
    """Put back the latest backup, or the one with this NAME or path.

    The files that it replaces are backed up first.
    """
    if lost:
        session.report_change(session.memory.restore_lost(name), _brought_back)
        return
    result = session.memory.restore(name)
    session.memory.close()  # config.json may have changed too
    session.report_change(result, _restore_lines)


def _brought_back(entries: list[Entry]) -> list[str]:
    lines = [f"{strong('Restored', 'green')} {views.list_line(entry)}" for entry in entries]
    return lines or ["No save has been lost."]


def _backup_line(found: Backup) -> str:
    return f"{strong(found.name)}  {dim(counted(found.files, 'file'))}"


def _restore_lines(result: Restored) -> Iterator[str]:
    name = strong(result.backup.name)
    if not result.paths:
        yield f"Nothing here differs from {name}. `memroute backup --list` shows the others."
        return
    yield f"Restored {counted(len(result.paths), 'file')} from {name}"
    yield from (f"  {printable(short_path(path))}" for path in result.paths)
    if result.saved:
        yield dim(f"To undo: memroute restore {result.saved.name}")
