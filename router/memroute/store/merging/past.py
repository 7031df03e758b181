"""A store's files as they were in git's commits."""

from functools import cache
from itertools import chain

from memroute.markdown.document import Document
from memroute.model.config import Config
from memroute.model.entry import StoredEntry
from memroute.model.store import Store
from memroute.project.combinations import Combination, combinations
from memroute.project.git import GitError
from memroute.project.versions import Versions
from memroute.store.journal import read_file

_SECONDS = 30


class Past:
    """Reads a store's earlier versions, each once. `parsed` counts the bytes so far."""

    def __init__(self, store: Store, config: Config) -> None:
        self.store = store
        self.config = config
        self.parsed = 0
        self.versions = Versions(store, _SECONDS)
        self._trees: dict[str, dict[str, str]] = {}
        self._items: dict[tuple[str, str], list[StoredEntry]] = {}

    def tree(self, commit: str) -> dict[str, str]:
        """Map the store's files in a commit to their blobs."""
        if commit not in self._trees:
            self._trees[commit] = self.versions.files(commit)
        return self._trees[commit]

    def raw(self, commit: str, file: str) -> bytes:
        blob = self.tree(commit).get(file, "")
        return self.versions.read([blob]).get(blob, b"")

    def items(self, commit: str, file: str) -> list[StoredEntry]:
        version = file, self.tree(commit).get(file, "")
        if version not in self._items:
            raw = self.raw(commit, file)
            self.parsed += len(raw)
            self._items[version] = Document(raw, self.store, file, self.config).items
        return self._items[version]

    def items_on_disk(self, file: str) -> list[StoredEntry]:
        return Document(read_file(self.store, file) or b"", self.store, file, self.config).items


def bringer_of(typed: StoredEntry, config: Config) -> Combination | None:
    """Find the combination that put back a typed line, whose entry one side had changed or ended.

    The files can't tell such a line from one that a person has typed again, but git can.
    """
    past = Past(Store(scope=typed.scope, folder=typed.store), config)
    git, prefix = past.versions.git, past.versions.prefix
    if past.store.home_scope != "project":
        return None

    def has_line(commit: str) -> bool:
        return any(i.key == typed.key and not i.has_id for i in past.items(commit, typed.file))

    @cache
    def has_id(commit: str) -> bool:
        sought = ("-e", f"id={typed.key}", "-e", f"id: {typed.key}")
        return bool(git("grep", "-l", "-F", *sought, commit, "--", f":(literal){prefix or '.'}"))

    def was_overruled(combination: Combination) -> bool:
        """Tell whether one side took the line out, and the other had not typed it again."""
        sides = combination.ours, combination.theirs
        if combination.kind == "rebase" and not any(map(has_line, sides)):
            return any(map(has_id, sides))  # both did, and an earlier commit of one had it
        return any(
            has_id(changer)
            and has_line(other)
            and not has_line(changer)
            and (not has_id(other) or has_line(combination.base(past.versions)))
            for changer, other in (sides, sides[::-1])
        )

    def is_there_since(commit: str | None) -> bool:
        if commit is None:
            return True
        since = ("--ancestry-path", f"{commit}..HEAD", "--", f":(literal){prefix}{typed.file}")
        return all(map(has_line, [commit, *git("rev-list", *since).split()]))

    try:
        # The file's own history reaches further back, but lacks what left the file unchanged.
        for combination in chain(*(combinations(past.versions, f) for f in (typed.file, ""))):
            if was_overruled(combination) and is_there_since(combination.result):
                return combination
    except GitError:
        pass
    return None
