"""The commands with which a person decides: on proposals, and between entries that conflict."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial

import click

from memroute.frontends.cli import views
from memroute.frontends.cli.base import Command, Session, complete_id, with_options
from memroute.frontends.cli.terminal import choose, dim, print_labelled, print_lines, strong
from memroute.frontends.options import SCOPE
from memroute.markdown.markers import what_it_stops
from memroute.model.errors import MemrouteError, NotFoundError, UsageError
from memroute.model.results import Conflict, Entry, Remembered
from memroute.text.display import counted, printable

_ids_argument = click.argument("id", nargs=-1, required=True, shell_complete=complete_id)
_LEAVING = {"n": "not now", "q": "quit"}


@click.command(cls=Command)
@_ids_argument
@with_options(SCOPE._replace(help="Move them there too: project shares them with the team."))
def approve(session: Session, id: tuple[str, ...], scope: str | None) -> None:
    """Confirm proposals. `memroute list --proposed` shows them."""
    _report(session, session.memory.approve_all(id, scope), _approved)


@click.command(cls=Command)
@_ids_argument
def reject(session: Session, id: tuple[str, ...]) -> None:
    """Turn proposals down."""
    _report(session, session.memory.reject_all(id), partial(views.changed, "Rejected"))


def _approved(entry: Entry) -> list[str]:
    return views.changed("Ended" if entry.ended else "Approved", entry)


def _report(session: Session, entries: list[Entry], view: Callable[[Entry], list[str]]) -> None:
    """Print each entry. As JSON, one id gives the entry and several give a list."""
    lines = [line for entry in entries for line in view(entry)]
    session.report_change(entries if entries[1:] else entries[0], lambda _: lines)


@click.command(cls=Command)
def review(session: Session) -> None:
    """Decide on proposals and conflicts, with one key each."""
    if not session.can_ask:
        raise UsageError(
            "review asks at a terminal, and takes no --json. Without one, "
            "`memroute list --proposed` and `memroute audit` show what waits, and "
            "`memroute approve ID` and `memroute reject ID` decide."
        )
    walk = _Review(session)
    try:
        with contextlib.suppress(click.Abort):
            walk.run()
    finally:
        session.memory.refresh()
    print_lines([walk.summary()])


class _Review:
    """Each decision is written at once, as a change of its own, so `undo` takes back the last."""

    def __init__(self, session: Session) -> None:
        self.memory = session.memory
        self.asked = self.decided = 0

    def run(self) -> None:
        proposals = [entry.id for entry in self.memory.list(proposed=True)]
        self._each([partial(self._proposal, id) for id in proposals], "Proposal")
        # Only now, since an approval can settle a conflict, or make one.
        pairs = [[entry.id for entry in each.entries] for each in self.memory.conflicts()]
        self._each([partial(self._conflict, *pair) for pair in pairs], "Conflict")

    def summary(self) -> str:
        if not self.asked:
            return "Nothing to review"
        undo = " To take back the last: memroute undo" if self.decided else ""
        return f"{counted(self.decided, 'decision')} made.{undo}"

    def _each(self, questions: list[Callable[[str], None]], kind: str) -> None:
        for number, question in enumerate(questions, 1):
            self.memory.close()  # an earlier answer, or someone else, may have settled it
            try:
                question(strong(f"{kind} {number} of {len(questions)}", "yellow"))
            except MemrouteError as error:
                print_labelled("error", str(error))

    def _ask(self, lines: list[str], choices: dict[str, str]) -> str:
        self.asked += 1
        print_lines(lines)
        key = choose({**choices, **_LEAVING})
        if key == "q":
            raise click.Abort
        return key

    def _tell(self, lines: list[str]) -> None:
        self.decided += bool(lines)
        print_lines([*lines, " "])

    def _proposal(self, id: str, title: str) -> None:
        entry = self.memory.show(id)
        if entry.status != "proposed":
            return
        lines = [title, *_whole(entry)]
        with contextlib.suppress(NotFoundError):
            if entry.supersedes and not (old := self.memory.show(entry.supersedes)).ended:
                lines += ["Approving it ends", *_whole(old)]
        sharing = {"t": "approve for the team"} if entry.scope == "private" else {}
        key = self._ask(lines, {"a": "approve", **sharing, "r": "reject"})
        self.memory.close()
        if key != "n" and self.memory.show(id).replace(line=entry.line) != entry:
            print_labelled("note", "it was changed meanwhile, so nothing was decided")
            self._proposal(id, title)
        elif key in "at":
            self._tell(_approved(self.memory.approve(id, scope="project" if key == "t" else None)))
        else:
            self._tell(views.changed("Rejected", self.memory.reject(id)) if key == "r" else [])

    def _conflict(self, first: str, second: str, title: str) -> None:
        if not (conflict := self.memory.conflict(first, second)):
            return
        sides = dict(zip("12", conflict.entries, strict=True))
        lines = [line for key, entry in sides.items() for line in _whole(entry, key)]
        keeping = {key: f"keep only {key}" for key in sides if sides[key].id in conflict.winners}
        key = self._ask([title, *lines], keeping)
        self._tell(_settle(self.memory.supersede, conflict, sides[key]) if key in sides else [])


def _whole(entry: Entry, key: str = " ") -> Iterator[str]:
    """Show all that a person says yes to: the whole text, and when and where it acts."""
    first, *rest = printable(entry.text).split("\n")
    yield f"{strong(key)} {first}"
    yield from (f"  {line}" for line in rest)
    keys = {
        "files": ", ".join(entry.files),
        "on": ", ".join(entry.on),
        "on error": ", ".join(entry.on_error),
        "holds while": entry.holds_while,
        "for": entry.agent,
        "from": entry.valid_from,
        "until": entry.valid_until,
    }
    facts = [entry.id, entry.scope, entry.category, *["pinned"] * entry.always]
    facts += [f"{name} {value}" for name, value in keys.items() if value]
    yield dim(f"  {'; '.join(facts)}; {views.location(entry)}")
    if entry.guard:
        yield f"  A guard that {printable(what_it_stops(entry))}"


def _settle(supersede: Callable[[str, str], Entry], conflict: Conflict, kept: Entry) -> list[str]:
    (old,) = (entry for entry in conflict.entries if entry.id != kept.id)
    lines = views.changed("Superseded", supersede(kept.id, old.id))
    return lines + ["  Its guard has ended with it."] * bool(old.guard)


def offer_to_supersede(session: Session, saved: Remembered) -> None:
    """Ask, for each entry that a save may contradict, whether the new one replaces it."""
    for old in saved.conflicts:
        conflict = session.memory.conflict(saved.entry.id, old.id)
        if conflict and saved.entry.id in conflict.winners:
            print_lines([f"Does it replace {strong(old.id)}?"])
            try:
                if choose({"y": "yes, end that one", "n": "no, keep both"}) == "y":
                    print_lines(_settle(session.memory.supersede, conflict, saved.entry))
                    session.memory.refresh()
            except click.Abort:  # the save itself stands
                return
