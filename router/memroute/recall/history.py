"""An entry's history: what replaced what."""

from collections.abc import Iterator

from memroute.model.entry import StoredEntry
from memroute.model.results import Entry
from memroute.rules import reasons
from memroute.store.workspace import Workspace


def history(workspace: Workspace, given: str) -> list[Entry]:
    """List an entry with all that it replaced and all that replaced it, oldest first."""
    start = workspace.find_to_read(given)
    # Where two stores hold one id, the copy that has not ended comes last, and so counts.
    ended_first = sorted(workspace.index.items(), key=lambda item: not item.has_ended)
    items = {item.id: item for item in (start, *ended_first)}
    steps = replacements(items)
    chain = [items[key] for key in _linked(start.id, steps)]
    return [workspace.entry(item) for item in _oldest_first(chain, steps)]


def replacements(items: dict[str, StoredEntry]) -> set[tuple[str, str]]:
    """Pair the id of each entry that was replaced with its successor's."""
    steps = set()
    ids = {item.was: item.id for item in items.values() if item.was} | {key: key for key in items}
    for item in items.values():
        if item.supersedes and item.supersedes in ids:
            steps.add((ids[item.supersedes], item.id))
        # One entry can replace several, and then only their reasons tell.
        if (successor := reasons.successor(item)) and successor in items:
            steps.add((item.id, successor))
    return steps


def _linked(start: str, steps: set[tuple[str, str]]) -> set[str]:
    linked = {start}
    while more := {key for step in steps if linked.intersection(step) for key in step} - linked:
        linked |= more
    return linked


def _oldest_first(chain: list[StoredEntry], steps: set[tuple[str, str]]) -> Iterator[StoredEntry]:
    """Sort by date, but put none before an entry that it replaced, unless they form a cycle."""
    waiting = sorted(chain, key=lambda item: (item.valid_from or "", item.id))
    while waiting:
        left = {item.id for item in waiting}
        successors = {new for old, new in steps if old in left}
        first = next((item for item in waiting if item.id not in successors), waiting[0])
        waiting.remove(first)
        yield first
