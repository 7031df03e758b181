"""`memroute learn`."""

from collections.abc import Iterator

import click

from memroute.frontends.cli import views
from memroute.frontends.cli.base import Command, Session
from memroute.frontends.cli.terminal import Progress, strong
from memroute.model.results import Learned
from memroute.text.display import counted


@click.command(cls=Command)
@click.option("--since", metavar="DATE", help="Read only what happened on or after this day.")
@click.option("--dry-run", is_flag=True, help="Show what would be proposed, and write nothing.")
def learn(session: Session, since: str | None, dry_run: bool) -> None:
    """Propose memories from this project's past agent sessions.

    It finds your standing instructions and corrections, and commands that failed with what worked
    instead. The proposals are private, and wait for your approval.
    """
    progress = Progress("Reading", "transcripts")
    result = session.memory.learn(since=since, dry_run=dry_run, on_progress=progress.show)
    reply = session.report_change if result.proposed and not dry_run else session.reply
    reply(result, _lines)


def _lines(result: Learned) -> Iterator[str]:
    if not result.sessions:
        yield "Found no agent session of this project to read."
        return
    yield from map(views.summary_line, result.proposed)
    verb = strong("Would propose" if result.dry_run else "Proposed", "green")
    yield (
        f"{verb} {counted(len(result.proposed), 'private memory', 'private memories')} "
        f"from {counted(result.sessions, 'session')}; {result.known} already known"
    )
    if result.proposed and not result.dry_run:
        yield "To keep or drop each: memroute review"
