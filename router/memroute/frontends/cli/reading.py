"""The commands that find and show memories."""

import sys
from collections.abc import Callable
from typing import Any

import click

from memroute.frontends.cli import views
from memroute.frontends.cli.base import (
    Command,
    QueryCommand,
    Session,
    id_argument,
    join_arguments,
    read_text,
    with_options,
)
from memroute.frontends.options import FILTERS
from memroute.hosts.loaded import HABITS
from memroute.markdown.text_file import TextFile
from memroute.model.results import Recalled


@click.command(cls=QueryCommand)
@click.argument("query", nargs=-1)
@click.option("--limit", type=int, default=10, show_default=True, help="At most this many hits.")
@with_options(*FILTERS)
@click.option("--expand", is_flag=True, help="Add entries one relation away.")
@click.option("--all-projects", is_flag=True, help="In every project used on this machine.")
def search(session: Session, query: tuple[str, ...], **flags: Any) -> None:
    """Find memories, best first. Any text is a valid query."""
    if not query and not flags["file"]:
        raise click.UsageError("give some words to search for, or --file PATH")
    text = join_arguments(query)
    hits = session.memory.search(text, **flags)
    session.reply(hits, lambda _: views.hits(hits, text) if hits else _note_no("matches", flags))


@click.command("list", cls=Command)
@with_options(*FILTERS)
@click.option("--proposed", is_flag=True, help="Only what waits for approval.")
@click.option("--guards", is_flag=True, help="Only the guards that are armed.")
def list_(session: Session, **flags: Any) -> None:
    """List the current memories."""
    found = session.memory.list(**flags)
    session.reply(found, lambda _: [*map(views.list_line, found)] or _note_no("memories", flags))


@click.command(cls=Command)
@id_argument
def show(session: Session, id: str) -> None:
    """Show one memory, whole."""
    session.reply(session.memory.show(id), views.details)


@click.command(cls=Command)
@id_argument
def history(session: Session, id: str) -> None:
    """Show what a memory replaced, and what replaced it."""
    session.reply(session.memory.history(id), views.history)


@click.command(cls=Command)
@click.option(
    "--host", type=click.Choice(HABITS, case_sensitive=False), help="Without what it loads itself."
)
def load(session: Session, host: str | None) -> None:
    """Print the brief over all scopes."""
    session.reply(session.memory.load(host=host), lambda brief: [brief.text.removesuffix("\n")])


@click.command(cls=QueryCommand)
@click.argument("prompt", nargs=-1)
@click.option("--file", type=click.Path(), help="A file that the agent reads or edits.")
@click.option("--command", metavar="LINE", help="A shell line that it is about to run.")
@click.option("--error", metavar="TEXT", help="What a failed tool printed; - reads standard input.")
@click.option("--agent", metavar="NAME", help="As this subagent, with its own memories too.")
def recall(session: Session, prompt: tuple[str, ...], agent: str | None, **given: str) -> None:
    """Show what a hook says at a prompt, file, command or error."""
    memory = session.memory
    moments: list[tuple[str, Callable[..., list[Recalled]]]] = [
        (read_text(prompt) if prompt else "", memory.recall),
        (given["command"], memory.recall_command),
        (given["file"], memory.recall_file),
        (_read_output(given["error"]), memory.recall_error),
    ]
    if not any(what for what, _ in moments) and given["error"] is None:
        raise click.UsageError("give a prompt, --file PATH, --command LINE or --error TEXT")
    found = memory.guards_against(given["command"] or "", [*filter(None, [given["file"]])], agent)
    for what, ask in moments:
        found += ask(what, exclude={entry.id for entry in found}, agent=agent) if what else []
    session.reply(found, lambda _: views.recalled(found) if found else _note_silence())


@click.command(cls=QueryCommand)
@click.argument("text", nargs=-1, required=True)
def route(session: Session, text: tuple[str, ...]) -> None:
    """Say where a text would go, and why. Saves nothing."""
    session.reply(session.memory.route(read_text(text)), views.routed)


def _read_output(text: str) -> str:
    """For `-`, read standard input. A tool may print any bytes, and any number of them."""
    return TextFile(sys.stdin.buffer.read()).text if text == "-" else text


def _note_no(what: str, filters: dict[str, Any]) -> list[str]:
    """Say on standard error that nothing was found, so that a pipe gets only entries."""
    hint = "" if filters.get("all") else " --all includes ended ones."
    click.echo(f"No {what}.{hint}", err=True)
    return []


def _note_silence() -> list[str]:
    click.echo("A hook would say nothing. `memroute search WORDS` finds looser matches.", err=True)
    return []
