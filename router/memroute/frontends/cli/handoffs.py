"""`memroute handoff`: save where the work stands, and pick it up again."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import click

from memroute.frontends.cli.base import Command, Session, shared_options, text_argument
from memroute.frontends.cli.terminal import dim, short_path, strong
from memroute.model.errors import UsageError
from memroute.model.results import Handoff
from memroute.text.display import printable


@click.group(params=shared_options())
def handoff() -> None:
    """Save where a piece of work stands, or see where it stood."""


def _several(
    *names: str, help: str, metavar: str = "TEXT"
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(*names, multiple=True, metavar=metavar, help=f"{help}; may be repeated.")


@handoff.command(cls=Command)
@click.argument("words", nargs=-1, metavar="NAME [-]")
@click.option("--status", help="Such as in_progress, blocked or done.")
@click.option("--stage", help="The phase that the work is in.")
@_several("--completed", help="A finished step")
@_several("--remaining", help="A step still to do")
@_several("--decision", "--decisions", "decisions", metavar="NAME=CHOICE", help="A decision")
@_several("--file", "--files-modified", "files_modified", metavar="PATH", help="A changed file")
@click.option(
    "--focus",
    "--current-focus",
    "current_focus",
    metavar="'FILE:LINE TASK'",
    help="Where to go on.",
)
@_several("--blocker", "--blockers", "blockers", help="What is in the way")
@_several("--finding", "--key-findings", "key_findings", help="Something learnt")
@_several("--ref", "--refs", "refs", metavar="ISSUE", help="#12, owner/repo#12, ENG-12 or a URL")
@click.option("--notes", help="Anything else.")
@click.option(
    "--scope", type=click.Choice(["private", "project"]), help="project is for a teammate."
)
def save(session: Session, words: tuple[str, ...], scope: str | None, **flags: Any) -> None:
    """Save a handoff from flags, or with - from JSON on standard input."""
    fields = _json_object(text_argument(["-"]), "standard input") if "-" in words else {}
    flags["decisions"] = dict(map(_decision, flags["decisions"]))
    flags["current_focus"] = flags["current_focus"] and _focus(flags["current_focus"])
    fields.update((name, value) for name, value in flags.items() if value)
    name = " ".join(word for word in words if word != "-")
    saved = session.memory.handoff_save(name or None, fields, scope=scope)
    where = printable(short_path(saved.path))
    session.changed(
        saved, lambda _: [f"{strong('Saved', 'green')} {strong(saved.name)} to {where}"]
    )


def _json_object(text: str, source: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{source} is not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise UsageError(f'{source} must be one JSON object, such as {{"remaining": ["…"]}}')
    return value


def _decision(given: str) -> tuple[str, str]:
    name, equals, choice = given.partition("=")
    if not equals or not name.strip():
        raise UsageError(f"--decision takes NAME=CHOICE, not {given!r}")
    return name.strip(), choice.strip()


def _focus(given: str) -> dict[str, Any]:
    if given.lstrip().startswith("{"):
        return _json_object(given, "--focus")
    place = re.fullmatch(r"(\S*[./][^\s:]*\w)(?::([0-9]{1,9}))?(?:[:\s]+(.*))?", given, re.S)
    if not place:
        return {"task": given}
    focus = {"file": place[1], "line": place[2] and int(place[2]), "task": place[3]}
    return {key: value for key, value in focus.items() if value}


@handoff.command(cls=Command)
@click.argument("name", required=False)
def show(session: Session, name: str | None) -> None:
    """Show the latest handoff under NAME, or the one to resume on this branch."""
    found = session.memory.handoff_show(name)
    session.reply(found, lambda _: _shown(found, session.memory.show(found.id).text))


def _shown(found: Handoff, text: str) -> Iterator[str]:
    yield printable(text)
    yield dim(f"\n{_when(found)}, {short_path(found.path)}")


def _when(found: Handoff) -> str:
    return str(found.timestamp)[:16].replace("T", " ") + (
        f" on {found.branch}" if found.branch else ""
    )


@handoff.command("list", cls=Command)
@click.argument("name", required=False)
def list_(session: Session, name: str | None) -> None:
    """List the latest handoff under each name, or the history of NAME."""
    found = session.memory.handoff_list(name)
    lines = [
        f"{strong(one.id)}  {printable(one.name)}  "
        + dim(", ".join(str(part) for part in (_when(one), one.status, one.stage) if part))
        for one in found
    ]
    session.reply(found, lambda _: lines or ["No handoffs."])
