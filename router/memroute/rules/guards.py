"""What a guard stops, and what is wrong with one that could stop nothing."""

from collections.abc import Iterator

from memroute.model.entry import StoredEntry
from memroute.model.errors import UsageError
from memroute.model.ties import Tie, guard_key
from memroute.rules.triggers import files_ties
from memroute.text.command_patterns import program_of, refusal
from memroute.text.mentions import named_files

_AIMLESS = "a guard needs `on` or `files`, to say which command or which files it stops"


def guard_ties(item: StoredEntry) -> list[Tie]:
    """List what an entry stops: its `on` and its `files`, never what its text only names."""
    if not item.guard:
        return []
    unless = [pattern[1:] for pattern in item.on if pattern.startswith("!")]
    by_command = [
        Tie(name=pattern, origin="on", key=guard_key(program), unless=unless, specificity=0)
        for pattern in item.on
        if (program := program_of(pattern))
    ]
    return [*by_command, *(tie.replace(key=guard_key()) for tie in files_ties(tuple(item.files)))]


def is_armed(item: StoredEntry) -> bool:
    """Tell whether an entry, with its status today, stops anything."""
    return item.status == "active" and bool(guard_ties(item))


def faults(item: StoredEntry) -> Iterator[str]:
    """Say which of an entry's `on` and `guard` can have no effect, and why."""
    for pattern in item.on:
        if cause := refusal(pattern.removeprefix("!")):
            yield f"on is ignored: {cause}"
    if _is_aimless(item):
        yield f"guard is ignored: {_AIMLESS}"


def refuse_aimless(item: StoredEntry) -> None:
    if _is_aimless(item):
        raise UsageError(f'{_AIMLESS}. Add --on "COMMAND" or --file PATH, or use --guard off')


def _is_aimless(item: StoredEntry) -> bool:
    return bool(item.guard) and all(name.startswith("!") for name in (*item.on, *item.files))


def newly_armed(old: StoredEntry, new: StoredEntry) -> StoredEntry:
    """Keep a new guard on a command off the `files` that a save took from the entry's text."""
    if old.guard or not (new.guard and new.on):
        return new
    names = [name.removeprefix("./") for name in named_files(old.text)]
    found = [
        path
        for path in old.files
        if any(f"/{path}".endswith(f"/{name}") for name in names) or f"/{path}" in old.text
    ]
    return new.replace(files=[path for path in new.files if path not in found]) if found else new
