"""The commands that keep memory safe beyond the files: sync, backup and restore."""

from __future__ import annotations

import sys
from collections.abc import Iterator

import click

from memroute.frontends.cli.base import Command, session
from memroute.frontends.cli.terminal import complain, dim, short_path, strong
from memroute.model.results import Backup, Restored
from memroute.text.display import counted, printable


@click.command(cls=Command)
@click.argument("remote", required=False)
@click.option("--remote", "url", metavar="URL", help="The same as REMOTE.")
def sync(remote: str | None, url: str | None) -> None:
    """Keep global and private memory in step with a git REMOTE.

    Only the first run on a machine needs REMOTE. Exits 1 if offline or rejected.
    """
    if remote is not None and url not in (None, remote):
        raise click.UsageError("name one remote, as REMOTE or with --remote")
    run = session()
    result = run.memory.sync(url if remote is None else remote)
    is_synced = result.outcome == "synced"
    reply = run.changed if result.received else run.reply
    reply(result, lambda: [printable(result.message)] if is_synced else [])
    if not is_synced:
        complain("error", result.message)
        sys.exit(1)


@click.command(cls=Command)
@click.option("--list", "list_", is_flag=True, help="Show the backups instead, newest first.")
def backup(list_: bool) -> None:
    """Back up the memory that git doesn't hold."""
    run = session()
    if list_:
        found = run.memory.backups()
        run.reply(found, lambda: [*map(_line, found)] or ["There are no backups yet."])
    else:
        made = run.memory.backup()
        where = strong(short_path(made.path))
        run.reply(made, lambda: [f"Backed up {counted(made.files, 'file')} to {where}"])


@click.command(cls=Command)
@click.argument("name", required=False)
def restore(name: str | None) -> None:
    """Put back the latest backup, or the one with this NAME or path.

    The files that it replaces are backed up first.
    """
    run = session()
    result = run.memory.restore(name)
    run.changed(result, lambda: _restored(result))


def _line(found: Backup) -> str:
    return f"{strong(found.name)}  {dim(counted(found.files, 'file'))}"


def _restored(result: Restored) -> Iterator[str]:
    name = strong(result.backup.name)
    if not result.paths:
        yield f"Nothing here differs from {name}. `memroute backup --list` shows the others."
        return
    yield f"Restored {counted(len(result.paths), 'file')} from {name}"
    yield from (f"  {printable(short_path(path))}" for path in result.paths)
    if result.saved:
        yield dim(f"To undo: memroute restore {result.saved.name}")


COMMANDS = (sync, backup, restore)
