"""The commands that save or change one memory."""

import os
import sys
from functools import partial
from typing import Any

import click

from memroute.frontends.cli import views
from memroute.frontends.cli.base import (
    Command,
    Session,
    TextCommand,
    complete_id,
    id_argument,
    join_arguments,
    read_text,
    with_options,
)
from memroute.frontends.cli.reviewing import offer_to_supersede
from memroute.frontends.options import CATEGORY, EDIT, PROPOSE, REMEMBER, SCOPE, VERBOSE
from memroute.model.errors import MemrouteError, UsageError
from memroute.model.results import Entry, Route
from memroute.text.credentials import mask
from memroute.text.wrapping import normal_form


@click.command(cls=TextCommand)
@click.argument("text", nargs=-1)
@with_options(*REMEMBER, VERBOSE)
def remember(session: Session, text: tuple[str, ...], verbose: bool, **flags: Any) -> None:
    """Save a memory. With no TEXT it asks; - reads standard input."""
    if text:
        words = read_text(text)
    elif session.can_ask:
        words = click.prompt("What should be remembered?", prompt_suffix="\n> ").strip()
    else:
        raise UsageError('give the text: memroute remember "…", or - to read standard input')
    ask = (lambda route: _ask_category(session, route)) if session.can_ask else None
    result = session.memory.remember(words, ask=ask, **flags)
    session.report_change(result, partial(views.remembered, verbose=verbose))
    if result.conflicts and session.can_ask:
        offer_to_supersede(session, result)


def _ask_category(session: Session, route: Route) -> str:
    names = list(session.memory.status().categories)
    runner_up = f", or perhaps {route.runner_up}" if route.runner_up else ""
    click.echo(f"This looks like {route.category} ({route.confidence}% sure){runner_up}.")
    menu = [f"{number:>3} {name:<13}" for number, name in enumerate(names, 1)]
    for row in range(0, len(menu), 4):
        click.echo("".join(menu[row : row + 4]).rstrip())

    def chosen(answer: str) -> str:
        answer = answer.strip().lower()
        found = [n for at, n in enumerate(names, 1) if answer in (str(at), n)]
        found = found or [name for name in names if name.startswith(answer)]
        if len(found) != 1:
            raise click.BadParameter("type a number or a name from the list")
        return found[0]

    return str(click.prompt("Category", default=route.category, value_proc=chosen))


@click.command(cls=TextCommand)
@id_argument
@click.argument("text", nargs=-1)
@with_options(*EDIT)
def edit(session: Session, id: str, text: tuple[str, ...], **flags: Any) -> None:
    """Change a memory's text or details. With neither, it opens $EDITOR.

    --tag, --file, --on and --on-error replace the old ones; an empty value clears them.
    """
    given = {name: value for name, value in flags.items() if value not in (None, False, ())}
    given |= {o.name: flags[o.name] for o in EDIT if o.negatable and flags[o.name] is not None}
    words = read_text(text) if text else None
    if words is None and not given.keys() - {"propose"}:
        return _edit_in_editor(session, id, given)
    entry = session.memory.edit(id, words, **given)
    return session.report_change(entry, partial(views.changed, "Edited"))


def _edit_in_editor(session: Session, id: str, given: dict[str, Any]) -> None:
    old = session.memory.show(id).text
    if not session.can_ask and not (os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise UsageError(f'give the new text: memroute edit {id} "…"')
    new = click.edit(old + "\n", extension=".md", require_save=False)
    session.memory.close()  # the files may have changed while the editor was open
    if new is None or new == old + "\n":
        return session.reply(session.memory.show(id), partial(views.changed, "Unchanged"))
    new = new.rstrip("\r\n")
    try:
        now = session.memory.show(id).text
        if normal_form(now) != normal_form(old):
            cause = f"{id} was reworded while the editor was open, so nothing was changed"
            raise MemrouteError(f"{cause}. It now says:\n{now}")
        entry = session.memory.edit(id, new, **given)
    except MemrouteError as error:
        if new.strip():  # the editor's file is gone
            error.args = (f"{error}\nYour text was:\n{mask(new)}",)
        raise
    return session.report_change(entry, partial(views.changed, "Edited"))


@click.command(cls=Command)
@id_argument
@with_options(CATEGORY, SCOPE, PROPOSE)
def move(session: Session, id: str, **flags: Any) -> None:
    """File a memory under another category, topic or scope."""
    session.report_change(session.memory.move(id, **flags), partial(views.changed, "Moved"))


@click.command(cls=TextCommand)
@click.argument("id_or_text", nargs=-1, required=True, shell_complete=complete_id)
@with_options(PROPOSE)
def done(session: Session, id_or_text: tuple[str, ...], propose: bool) -> None:
    """Close an open work item, by its id or by its words."""
    entry = session.memory.done(join_arguments(id_or_text), propose=propose)
    verb = "Closed" if entry.status == "done" else f"Already {entry.status}:"
    session.report_change(entry, partial(views.changed, verb))


@click.command(cls=Command)
@id_argument
@with_options(PROPOSE)
def reopen(session: Session, id: str, propose: bool) -> None:
    """Bring back an entry that has ended, as a new one."""
    entry = session.memory.reopen(id, propose=propose)
    session.report_change(entry, partial(views.changed, "Open"))


@click.command(cls=TextCommand)
@click.argument("id", nargs=-1, required=True, shell_complete=complete_id)
@click.option("--reason", metavar="TEXT", help="Why it no longer holds.")
@click.option("--purge", is_flag=True, help="Delete its text for good, from backups too.")
@click.option("--yes", "-y", is_flag=True, help="Purge without asking.")
@with_options(PROPOSE)
def forget(session: Session, id: tuple[str, ...], purge: bool, yes: bool, **flags: Any) -> None:
    """End a wrong memory, by its id or by its words. It moves to the archive."""
    given = join_arguments(id)
    if purge and not yes:
        _confirm_purge(session.memory.to_purge(given))
        session.memory.close()  # the files may have changed while the question was open
    entry = session.memory.forget(given, purge=purge, **flags)
    verb = "Forgot" if entry.status == "invalid" else f"Already {entry.status}:"
    lines = [f"Purged {entry.id}"] if purge else views.changed(verb, entry)
    session.report_change(entry, lambda _: lines)


def _confirm_purge(entry: Entry) -> None:
    click.echo(click.unstyle(views.summary_line(entry)), err=True)
    click.echo("Delete this for good, from the backups too? [y/N] ", err=True, nl=False)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise MemrouteError("nothing was purged. To purge without being asked, add --yes.")


@click.command(cls=Command)
def undo(session: Session) -> None:
    """Take back the last change made here. Again, it takes back the one before."""
    result = session.memory.undo()
    session.memory.close()  # the settings may have changed too
    session.report_change(result, views.undone)
