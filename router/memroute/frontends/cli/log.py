"""The command that says who changed the team's memory, and when."""

from collections.abc import Iterator
from itertools import groupby

import click

from memroute.frontends.cli import views
from memroute.frontends.cli.base import Command, Session
from memroute.frontends.cli.terminal import dim, strong
from memroute.markdown.markers import what_it_stops
from memroute.model.entry import ENDED
from memroute.model.results import Change, Entry
from memroute.text.display import clip, printable

_COLOURS = {"added": "green", "ended": "red", "edited": "yellow", "moved": "yellow"}


@click.command(cls=Command)
@click.option("--since", metavar="REF|DATE", help="Only after that commit, or from that day on.")
@click.option("--limit", type=int, help="At most this many changes.")
def log(session: Session, since: str | None, limit: int | None) -> None:
    """Show who changed the team's memory and when, newest first."""
    changes = session.memory.log(since=since, limit=limit)
    if not changes and not session.as_json:
        click.echo("No changes.", err=True)
    session.reply(changes, _lines)


def _lines(changes: list[Change]) -> Iterator[str]:
    for (day, author, commit), some in groupby(changes, lambda c: (c.date, c.author, c.commit)):
        where = commit[:7] if commit else "not yet committed" if author else ""
        who = printable(author or "author unknown")
        yield f"{day or 'undated'}  {strong(who)}  {dim(where)}".rstrip()
        for each in some:
            verb = strong(f"{each.change:<6}", _COLOURS[each.change])
            yield f"  {verb}  {views.summary_line(each.entry)}  {dim(_notes(each.entry))}"


def _notes(entry: Entry) -> str:
    notes = [entry.category, "pinned" * entry.always, what_it_stops(entry)]
    if entry.status in ENDED and entry.reason:
        notes.append(f"{entry.status}: {clip(' '.join(entry.reason.split()), 80)}")
    elif entry.status != "active":
        notes.append(entry.status)
    return printable(f"({', '.join(filter(None, notes))})")
