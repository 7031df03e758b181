"""This machine's side of a sync: committing the store's files, and merging a commit into them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from memroute.markdown.checksum import is_brief
from memroute.model.errors import MemrouteError
from memroute.model.store import ATTRIBUTES, STORE_NAME
from memroute.project.git import Tree, blob_id
from memroute.store.lock import locked
from memroute.store.walk import is_markdown
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer
from memroute.transfer.store_files import Kept, is_kept, is_safe
from memroute.transfer.sync.files import Files, private_stores
from memroute.transfer.sync.merge import json_object
from memroute.transfer.sync.repository import NotMemoryError, Repository, differing

_FILE_MODES = ("100644", "100755")


class Checkout:
    """`remote` is only for messages. `received` names the files that merges have brought."""

    def __init__(self, workspace: Workspace, repository: Repository, remote: str) -> None:
        self.workspace = workspace
        self.repository = repository
        self.store = workspace.project.store("global")
        self.remote = remote
        self.received: set[str] = set()

    def settle(self, theirs: str | None) -> str | None:
        """Commit what is here and merge `theirs` into it. Returns the commit to push."""
        repository = self.repository
        with self._writing() as files:
            Writer(self.workspace, [self.store]).merge_by_union(self.store)
            files.record_remotes()
            ours = self._commit()
            base = theirs and repository.merge_base(ours, theirs)
            if not theirs or base == theirs:
                return ours
            other = repository.tree(theirs)
            if not base:
                self._expect_memory(other)
            # The branch moves last. After a crash, the next run merges the same changes again.
            with files.journal.all_or_nothing():
                carried = self._take(files, repository.tree(base), repository.tree(ours), other)
                files.join_private_folders()
                tree = self._snapshot(carried)
                merged = theirs
                if base != ours or tree != other:
                    parents = [commit for commit in (ours, theirs) if commit]
                    merged = repository.commit(tree, parents, "Merge another machine's memory")
            repository.advance(ours, merged)
            return merged

    @contextlib.contextmanager
    def _writing(self) -> Iterator[Files]:
        stores = [self.store, *private_stores(self.store).values()]
        with locked([store.folder for store in stores], self.workspace.timeout):
            yield Files(self.store, self.workspace.warn)
        self.workspace.index.expire()

    def _commit(self) -> str | None:
        head = self.repository.head()
        old = self.repository.tree(head)
        tree = self._snapshot(old)
        if tree == old:
            return head
        commit = self.repository.commit(tree, [head] if head else [], "Save memory")
        self.repository.advance(head, commit)
        return commit

    def _snapshot(self, old: Tree) -> Tree:
        """`old`, with the memory as it is on disk. Whatever else it tracks stays as it is."""
        kept, repository = Kept(self.store, with_private=True), self.repository
        left = self._left_out(kept, old)
        if filtered := repository.filtered(kept.files):
            raise MemrouteError(
                f"{self.store.path(filtered[0])} has a git filter, such as encryption, which sync "
                "would not apply. Use git itself for this repository."
            )
        links = [file for file, (mode, _) in old.items() if mode not in _FILE_MODES]
        untouched = tuple(f"{file}/" for file in (*left, *links))
        tree = {
            file: entry
            for file, entry in old.items()
            if not is_kept(file) or f"{file}/".startswith(untouched)
        }
        fresh = []
        for file, raw in kept.files.items():
            if not f"{file}/".startswith(untouched):
                mode, known = old.get(file, (_FILE_MODES[0], ""))
                tree[file] = mode, blob_id(raw, repository.digits)
                if tree[file][1] != known:
                    fresh.append(raw)
        repository.write(fresh)
        return tree

    def _left_out(self, kept: Kept, tracked: Tree) -> list[str]:
        """The files and folders that are not to be sent, each named in a warning."""
        causes = dict.fromkeys(kept.unreadable, "can't be read")
        for file in self.repository.ignored([file for file in kept.files if file not in tracked]):
            causes[file] = "is named in .gitignore"
        for file, raw in kept.files.items():
            if file.endswith(".json") and json_object(raw) is None:
                causes[file] = "is not a valid JSON object"
        for file, cause in causes.items():
            self.workspace.warn(f"{self.store.path(file)} {cause}, so it is not synced")
        return list(causes)

    def _expect_memory(self, other: Tree) -> None:
        """A first contact with some project's code is a slip that would publish private memory."""
        rules = self.repository.read([other[ATTRIBUTES][1]] if ATTRIBUTES in other else [])
        if not any(b"*.md merge=union" in raw for raw in rules.values()):
            for file in other:
                is_foreign = is_safe(file) and not is_kept(file) and not file.startswith("LICEN")
                if is_foreign or file.startswith(f"{STORE_NAME}/"):
                    raise NotMemoryError(self.remote, f"holds more than memory ({file})")

    def _take(self, files: Files, base: Tree, ours: Tree, theirs: Tree) -> Tree:
        """Bring their changes to the files. Returns `ours` with those changes, unmerged."""
        changed = [file for file in differing(base, theirs) if ours.get(file) != theirs.get(file)]
        plain = [
            file
            for file in changed
            if is_safe(file)
            and all(tree[file][0] in _FILE_MODES for tree in (base, ours, theirs) if file in tree)
        ]
        blobs = self.repository.read(t[f][1] for t in (base, theirs) for f in plain if f in t)
        # An entry reaches its new place before it leaves the old one.
        for file in sorted(plain, key=lambda file: (file not in theirs, "archive/" not in file)):
            old, new = (blobs[tree[file][1]] if file in tree else None for tree in (base, theirs))
            if not is_kept(file):
                files.put(file, new, instead_of=old)
            elif not (new and is_brief(file, new)):
                files.take(file, old, new)
                if is_counted(file):
                    self.received.add(file)
        staying = {file: ours[file] for file in ours.keys() - changed}
        return staying | {file: theirs[file] for file in changed if file in theirs}


def is_counted(file: str) -> bool:
    """Whether a person would think of the file as theirs."""
    return is_kept(file) and (is_markdown(file) or file.endswith(("config.json", ".j2")))
