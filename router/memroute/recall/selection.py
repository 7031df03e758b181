"""Which entries an answer covers: the filters of a search or a list."""

from memroute.model.config import Category
from memroute.model.entry import StoredEntry
from memroute.model.record import Record
from memroute.rules.status import held_on, is_current
from memroute.rules.triggers import applies_to
from memroute.store.workspace import Workspace


class Filters(Record):
    """What a caller narrows a search or a list by. See `Memory.search`."""

    category: str | None
    scope: str | None
    agent: str | None
    file: str | None
    as_of: str | None
    all: bool


class Selection:
    """`Filters` in use: the index takes `stores`, `label` and `ended`; `accept` does the rest."""

    def __init__(self, workspace: Workspace, filters: Filters, siblings: bool = False) -> None:
        self.workspace = workspace
        self.stores = workspace.folders(filters.scope)
        self._has_siblings = siblings and filters.scope in (None, "project")
        if self._has_siblings:
            theirs = workspace.index.include_siblings()
            self.stores += theirs if self.stores else []
        self.label = ""
        if filters.category:
            named = workspace.config.label(filters.category)
            self.label = f"={named.name}" if isinstance(named, Category) else named.name
        self.ended = filters.all or filters.as_of is not None
        self._day = filters.as_of
        self._agent = filters.agent and filters.agent.casefold()
        self.file = filters.file and workspace.path_or_glob(filters.file)

    def accept(self, item: StoredEntry) -> StoredEntry | None:
        workspace = self.workspace
        item = workspace.with_status(item)
        if self._day and not held_on(item, self._day, workspace.today, workspace.config):
            return None
        if not self.ended and not is_current(item):
            return None
        if self._agent and (item.agent or "").casefold() != self._agent:
            return None
        return item if not self.file or applies_to(item, self.file) else None

    def candidates(self) -> list[StoredEntry]:
        """List the entries that the index lets through, in file order."""
        index = self.workspace.index
        items = index.items(self.stores, self.label, self.ended)
        return items + index.of_siblings(self.stores, self.label) if self._has_siblings else items

    def items(self) -> list[StoredEntry]:
        """List all the entries that pass, in file order."""
        return [accepted for item in self.candidates() if (accepted := self.accept(item))]
