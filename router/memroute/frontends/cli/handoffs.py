"""`memroute handoff`: save where the work stands, and pick it up again."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import click

from memroute.frontends.cli.base import Command, Session, read_text, shared_options
from memroute.frontends.cli.terminal import dim, short_path, strong
from memroute.model.errors import UsageError
from memroute.model.results import Handoff
from memroute.text.display import printable


@click.group(params=shared_options())
def handoff() -> None:
    """Save where a piece of work stands, or see where it stood."""


def _repeatable(*names: str, help: str, metavar: str = "TEXT") -> Callable[[Any], Any]:
    return click.option(*names, multiple=True, metavar=metavar, help=f"{help}. May be repeated.")


@handoff.command(cls=Command)
@click.argument("words", nargs=-1, metavar="NAME [-]")
@click.option("--status", help="Such as in_progress, blocked or done.")
@click.option("--stage", help="The phase that the work is in.")
@_repeatable("--completed", help="A finished step")
@_repeatable("--remaining", help="A step still to do")
@_repeatable("--decision", "--decisions", "decisions", metavar="NAME=CHOICE", help="A decision")
@_repeatable("--file", "--files-modified", "files_modified", metavar="PATH", help="A changed file")
@click.option(
    "--focus",
    "--current-focus",
    "current_focus",
    metavar="'FILE:LINE TASK'",
    help="Where to go on.",
)
@_repeatable("--blocker", "--blockers", "blockers", help="What is in the way")
@_repeatable("--finding", "--key-findings", "key_findings", help="Something learnt")
@_repeatable("--ref", "--refs", "refs", metavar="ISSUE", help="#12, owner/repo#12, ENG-12 or a URL")
@click.option("--notes", help="Anything else.")
@click.option(
    "--scope", type=click.Choice(["private", "project"]), help="project is for a teammate."
)
def save(session: Session, words: tuple[str, ...], scope: str | None, **flags: Any) -> None:
    """Save a handoff from flags, or with - from JSON on standard input."""
    fields = _parse_object(read_text(["-"]), "standard input") if "-" in words else {}
    flags["decisions"] = dict(map(_parse_decision, flags["decisions"]))
    flags["current_focus"] = flags["current_focus"] and _parse_focus(flags["current_focus"])
    fields.update((name, value) for name, value in flags.items() if value)
    name = " ".join(word for word in words if word != "-")
    saved = session.memory.handoff_save(name or None, fields, scope=scope)
    where = printable(short_path(saved.path))
    session.report_change(
        saved, lambda _: [f"{strong('Saved', 'green')} {strong(saved.name)} to {where}"]
    )


def _parse_object(text: str, source: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{source} is not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise UsageError(f'{source} must be one JSON object, such as {{"remaining": ["…"]}}')
    return value


def _parse_decision(given: str) -> tuple[str, str]:
    name, equals, choice = given.partition("=")
    if not equals or not name.strip():
        raise UsageError(f"--decision takes NAME=CHOICE, not {given!r}")
    return name.strip(), choice.strip()


def _parse_focus(given: str) -> dict[str, Any]:
    if given.lstrip().startswith("{"):
        return _parse_object(given, "--focus")
    match = re.fullmatch(r"(\S*[./][^\s:]*\w)(?::([0-9]{1,9}))?(?:[:\s]+(.*))?", given, re.S)
    if not match:
        return {"task": given}
    focus = {"file": match[1], "line": match[2] and int(match[2]), "task": match[3]}
    return {key: value for key, value in focus.items() if value}


@handoff.command(cls=Command)
@click.argument("name", required=False)
def show(session: Session, name: str | None) -> None:
    """Show the latest handoff under NAME, or the one to resume on this branch."""
    found = session.memory.handoff_show(name)
    session.reply(found, lambda _: _details(found, session.memory.show(found.id).text))


def _details(found: Handoff, text: str) -> Iterator[str]:
    yield printable(text)
    yield dim(f"\n{_time_and_branch(found)}, {short_path(found.path)}")


def _time_and_branch(found: Handoff) -> str:
    time = str(found.timestamp)[:16].replace("T", " ")
    return f"{time} on {found.branch}" if found.branch else time


@handoff.command("list", cls=Command)
@click.argument("name", required=False)
def list_(session: Session, name: str | None) -> None:
    """List the latest handoff under each name, or the history of NAME."""
    found = session.memory.handoff_list(name)
    lines = [
        f"{strong(one.id)}  {printable(one.name)}  "
        + dim(
            ", ".join(str(part) for part in (_time_and_branch(one), one.status, one.stage) if part)
        )
        for one in found
    ]
    session.reply(found, lambda _: lines or ["No handoffs."])
