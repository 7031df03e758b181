"""The commands that install memroute into agent clients, remove it, and check it."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from memroute.frontends.cli.base import Command, Session
from memroute.frontends.cli.terminal import dim, print_labelled, short_path, strong
from memroute.frontends.setup.report import Check, InstallResult
from memroute.hosts.table import ALL, HOSTS
from memroute.text.display import printable

_COLOURS = {"ok": "green", "note": "cyan", "warning": "yellow", "failed": "red"}
_PLANNED = {"created": "would create", "changed": "would change", "removed": "would remove"}

_hosts = click.option(
    "--host",
    "hosts",
    type=click.Choice([*HOSTS, ALL], case_sensitive=False),
    multiple=True,
    help="An agent client, or all that are found. May be repeated.",
)
_user = click.option("--user", is_flag=True, help="Your own settings, which serve every project.")
_git = click.option("--git", is_flag=True, help="The merge by entry, in this clone's git settings.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the changes as a diff; make none.")


@click.command(cls=Command)
@_hosts
@_user
@_git
@_dry_run
def init(session: Session, hosts: tuple[str, ...], user: bool, git: bool, dry_run: bool) -> None:
    """Install memroute into Claude Code or another agent host."""
    from memroute.frontends.setup import install

    job = install.init_git if git else install.init
    _report(session, job(session.folder, hosts, user=user, dry_run=dry_run))


@click.command(cls=Command)
@_hosts
@_user
@_git
@_dry_run
def uninstall(
    session: Session, hosts: tuple[str, ...], user: bool, git: bool, dry_run: bool
) -> None:
    """Undo `init`, for every host unless one is named. The memory stays."""
    from memroute.frontends.setup import install

    _report(session, install.uninstall(session.folder, hosts, user=user, dry_run=dry_run, git=git))


@click.command(cls=Command)
def doctor(session: Session) -> None:
    """Find faults in the installation: hooks, server, skills, stores. Exits 1 if one fails."""
    from memroute.frontends.setup.doctor import run_checks

    checks = run_checks(session.folder)
    session.reply(checks, _check_lines)
    sys.exit(1 if any(check.status == "failed" for check in checks) else 0)


@click.command("merge-file", cls=Command, hidden=True)
@click.argument("files", nargs=3, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("path")
def merge_file(session: Session, files: tuple[Path, Path, Path], path: str) -> None:
    """Merge the FILES base, ours and theirs into ours. Git runs this after `init --git`."""
    from memroute.frontends.setup.git_driver import CLASH_STATUS

    merged = session.memory.merge_versions(path, *(file.read_bytes() for file in files))
    if merged is None:
        sys.exit(CLASH_STATUS)
    files[1].write_bytes(merged)


def _report(session: Session, result: InstallResult) -> None:
    """Print what became of each file, and exit 1 if one could not be changed."""
    session.reply(result, _change_lines)
    failed = [change for change in result.changes if change.action == "failed"]
    for change in failed:
        print_labelled("error", f"{short_path(change.path)} was left alone: {change.detail}")
    sys.exit(1 if failed else 0)


def _change_lines(result: InstallResult) -> Iterator[str]:
    for change in result.changes:
        if change.action != "failed":
            action = _PLANNED.get(change.action, change.action) if result.dry_run else change.action
            yield f"{action:<9} {strong(short_path(change.path))}  {dim(change.detail)}"
            if result.dry_run:
                yield from (f"    {printable(line)}" for line in change.diff.splitlines())
    yield from map(printable, result.notes)


def _check_lines(checks: list[Check]) -> Iterator[str]:
    for check in checks:
        status = strong(f"{check.status:<7}", _COLOURS[check.status])
        yield f"{status} {printable(check.name)}: {printable(check.message)}"
        if check.fix:
            yield f"        {dim(check.fix)}"
