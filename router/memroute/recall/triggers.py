"""Recall that nobody asked for: the memories that an event in a session calls for."""

from collections.abc import Callable, Collection

from memroute.model.entry import FILLER, StoredEntry
from memroute.model.hints import Protocol
from memroute.model.record import Record
from memroute.model.results import Recalled
from memroute.rules.status import is_current, is_held_back
from memroute.store.workspace import Workspace

PASSAGE_CHARACTERS = 300  # the most that is shown of one entry
_WORTH_OF_FORCE = (0, 1, 1.3, 1.6, 2)

# A filter: it returns the entry to show, or None to pass over it.
Accept = Callable[[StoredEntry], StoredEntry | None]


class Match(Record):
    """An entry that a trigger calls for."""

    item: StoredEntry
    why: str
    score: float  # how strong the evidence is: about 3 for a section, 6 for a file by its name
    sought: Collection[str] = ()  # the words whose sentences to show, if the entry is long
    is_at_its_file: bool = False  # if not, a rule for some files only must name them

    @property
    def worth(self) -> float:
        """The score, raised for a rule and lowered for a text that takes much room."""
        length = min(len(self.item.text), PASSAGE_CHARACTERS) / PASSAGE_CHARACTERS
        return self.score + _WORTH_OF_FORCE[self.item.force] - length / 2


class Trigger(Protocol):
    """An event that may call for memories. Each kind has a file beside this one."""

    def matches(self, workspace: Workspace, accept: Accept) -> list[Match]:
        """Find the entries that the event calls for and `accept` lets through."""


def is_recalled(workspace: Workspace, item: StoredEntry) -> bool:
    """Tell whether an entry, with its status today, may come unasked. The page says so too."""
    is_ready = is_current(item) and not is_held_back(item)
    return is_ready and item.weight > FILLER and workspace.holds(item)


def recall_for(
    workspace: Workspace,
    trigger: Trigger,
    exclude: Collection[str],
    agent: str | None = None,
    siblings: bool = True,
) -> list[Recalled]:
    """Find the current entries that a trigger calls for, without the ids in `exclude`.

    An entry that is for one agent takes part only in that `agent`'s recalls. Without `siblings`,
    no time is spent on other worktrees.
    """

    def accept(item: StoredEntry) -> StoredEntry | None:
        if item.agent and item.agent.casefold() != (agent or "").casefold():
            return None
        item = workspace.with_status(item)
        return item if is_recalled(workspace, item) else None

    if siblings:
        workspace.index.include_siblings(workspace.git_seconds and workspace.git_seconds / 3)
    # Excluded after matching, so that a weak match for a prompt never replaces a known one.
    new = [match for match in trigger.matches(workspace, accept) if match.item.id not in exclude]
    if not new:  # as at most events
        return []
    from memroute.recall.shortlist import shortlist

    return shortlist(workspace, new)
