"""What the reply to a save says beside its text and place, in the terminal and in `/remember`."""

import re
from collections.abc import Iterator

from memroute.frontends import guard_notes
from memroute.model.entry import GENERAL
from memroute.model.results import Entry, Remembered
from memroute.model.store import SHARED

_FIRST_PERSON = r"(?i)\b(?:i|i'd|i'm|me|my)\b(?![./]\w)"


def kind(entry: Entry) -> str:
    """Say what a saved entry is, as in "convention, pinned, until 2027-01-08"."""
    words = [entry.category, *["pinned"] * entry.always]
    if entry.status not in ("active", "proposed"):
        words.append(entry.status)
    if entry.valid_until:
        words.append(f"until {entry.valid_until}")
    return ", ".join(words)


def next_steps(result: Remembered) -> Iterator[str]:
    """Say what the person may want to do about a save, with the command for it."""
    entry = result.entry
    if result.action == "proposed":
        yield f"To confirm it: memroute approve {entry.id}"
    yield from guard_notes.of_save(result)
    is_personal = entry.category == "preference" and re.search(_FIRST_PERSON, entry.text)
    if result.action == "saved" and entry.scope in ("project", SHARED) and is_personal:
        moving = f"memroute move {entry.id} --scope private"
        yield f"Your team will get this too. To keep it to yourself: {moving}"


def reasons(result: Remembered) -> Iterator[str]:
    """Say, for `--verbose`, why a new entry was filed where it was and what was recognised."""
    entry = result.entry
    if result.action not in ("saved", "proposed"):
        return
    about = f", about {entry.heading.lower()}" if entry.heading and entry.heading != GENERAL else ""
    sure = "" if result.confidence == 100 else f"{result.confidence}% sure: "
    yield f"{entry.category}{about} ({sure}{', '.join(result.cues) or 'no cue'})"
    if other := result.runner_up:
        yield f"if it is {other}: memroute move {entry.id} --category {other}"
    if result.relations:
        related = (f"{r.source} {r.relation} {r.target}" for r in result.relations[:6])
        yield f"recognised: {'; '.join(related)}"
