"""The checks against the code that went into a brief. It stays cached while they come out alike."""

from memroute.model.claims import Claims
from memroute.model.entry import StoredEntry
from memroute.model.hints import Any
from memroute.model.record import Record
from memroute.rules.status import is_current
from memroute.store.workspace import Workspace


class Checked(Record):
    """The outcome of each check, in a form that JSON can hold."""

    conditions: dict[str, bool]  # by `holds_while`
    sentences: dict[str, tuple[dict[str, Any], str | None]]  # by id: the claims, and `outdated`

    def still_stands(self, workspace: Workspace) -> bool:
        return all(
            workspace.checker.tree.holds(condition) == held
            for condition, held in self.conditions.items()
        ) and all(
            workspace.checker.sentence(Claims._of(claims)) == sentence
            for claims, sentence in self.sentences.values()
        )


class Checks:
    """Checks entries for one brief. One that other work trees read too is not `for_this_tree`."""

    def __init__(self, workspace: Workspace, for_this_tree: bool) -> None:
        self._workspace = workspace
        self.for_this_tree = for_this_tree
        self.made = Checked(conditions={}, sentences={})

    def holds(self, item: StoredEntry) -> bool:
        if not (item.holds_while and self.for_this_tree):
            return True
        return self.made.conditions.setdefault(item.holds_while, self._workspace.holds(item))

    def outdated(self, item: StoredEntry) -> str | None:
        if item.id not in self.made.sentences:
            claims = self.for_this_tree and is_current(item) and self._workspace.index.claims(item)
            if not claims:
                return None
            self.made.sentences[item.id] = vars(claims), self._workspace.checker.sentence(claims)
        return self.made.sentences[item.id][1]

    def has_lost_its_files(self, item: StoredEntry) -> bool:
        claims = self.outdated(item) and self._workspace.index.claims(item)
        if not claims or len(claims.files) < len(item.files):
            return False
        return all(self._workspace.checker.lost_path(claims, path) for path in claims.files)
