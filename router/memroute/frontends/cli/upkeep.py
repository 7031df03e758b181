"""The commands that inspect or maintain whole stores, and the two that agent hosts run."""

import sys
from typing import Any

import click

from memroute.frontends.cli import views
from memroute.frontends.cli.base import Command, Session, with_options
from memroute.frontends.options import SCOPE
from memroute.hosts.adapter import DEFAULT


@click.command("compile", cls=Command)
@click.option("--global", "global_", is_flag=True, help="The global store's.")
@click.option("--private", is_flag=True, help="This project's private store's.")
@click.option(
    "--into",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help="A block in AGENTS.md or the like.",
)
def compile_(session: Session, **flags: Any) -> None:
    """Write MEMORY.md, after saving any bullets typed into it."""
    session.reply(session.memory.compile(**flags), views.compiled)


@click.command(cls=Command)
@with_options(SCOPE)
def check(session: Session, scope: str | None) -> None:
    """Find faults in the files' form, such as a bad date. Exits 1 if there are any."""
    problems = session.memory.check(scope=scope)
    session.reply(problems, views.problems)
    sys.exit(1 if problems else 0)


@click.command(cls=Command)
@click.option(
    "--since", metavar="REF", help="Only what the changes since REF outdated. Exits 1 if any."
)
def audit(session: Session, since: str | None) -> None:
    """Find faults in what memories say: doubled, opposed or outdated."""
    findings = session.memory.audit(since=since)
    session.reply(findings, views.problems)
    sys.exit(1 if findings and since is not None else 0)


@click.command(cls=Command)
@click.option("--encoding", metavar="NAME", help="Convert files in this code page to UTF-8.")
@click.option("--file", metavar="PATH", multiple=True, help="Convert only this file.")
def tidy(session: Session, encoding: str | None, file: tuple[str, ...]) -> None:
    """Rewrite the files: archive what has ended, give missing ids."""
    session.reply(session.memory.tidy(encoding=encoding, file=file), views.tidied)


@click.command(cls=Command)
def status(session: Session) -> None:
    """Count the memories, and show the latest and uncommitted changes."""
    session.reply(session.memory.status(), views.status)


@click.command(cls=Command)
def serve(_: Session) -> None:
    """Run the MCP server on standard input and output."""
    from memroute.frontends.server.app import serve as run

    run(click.get_current_context().meta.get("folder"))


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.option("--host", default=DEFAULT, help="The agent client whose form it answers in.")
def hook(arguments: tuple[str, ...], host: str) -> None:
    """Answer an agent host's EVENT, given as JSON on standard input."""
    from memroute.frontends.hooks.runner import run

    run([*arguments, "--host", host])
