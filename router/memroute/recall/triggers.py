"""Recall that nobody asked for: the memories that an event in a session calls for."""

from collections.abc import Callable, Collection

from memroute.model.entry import FILLER, StoredEntry
from memroute.model.hints import Protocol
from memroute.model.results import Recalled
from memroute.recall.shortlist import Match, shortlist
from memroute.rules.status import is_current
from memroute.store.workspace import Workspace

# A filter: it returns the entry to show, or None to pass over it.
Accept = Callable[[StoredEntry], StoredEntry | None]


class Trigger(Protocol):
    """An event that may call for memories. Each kind has a file beside this one."""

    def matches(self, workspace: Workspace, accept: Accept) -> list[Match]:
        """Find the entries that the event calls for and `accept` lets through."""


def recall_for(
    workspace: Workspace, trigger: Trigger, exclude: Collection[str], agent: str | None = None
) -> list[Recalled]:
    """Find the current entries that a trigger calls for, without the ids in `exclude`.

    An entry that is for one agent takes part only in that `agent`'s recalls.
    """

    def accept(item: StoredEntry) -> StoredEntry | None:
        if item.agent and item.agent.casefold() != (agent or "").casefold():
            return None
        item = workspace.with_status(item)
        return item if is_current(item) and item.weight > FILLER and workspace.holds(item) else None

    # Excluded after matching, so that a weak match for a prompt never replaces a known one.
    new = [match for match in trigger.matches(workspace, accept) if match.item.id not in exclude]
    return shortlist(workspace, new)
