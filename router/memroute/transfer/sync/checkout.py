"""This machine's side of a sync: committing the store's files, and merging a commit into them."""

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
from memroute.transfer.store_files import StoreFiles, is_safe_name, is_store_file
from memroute.transfer.sync.files import FileChanges, private_stores
from memroute.transfer.sync.merge import json_object
from memroute.transfer.sync.repository import NotMemoryError, Repository, changed_files

_FILE_MODES = ("100644", "100755")


class Checkout:
    """The store and its repository. `remote` is for messages; `received` lists merged-in files."""

    def __init__(self, workspace: Workspace, repository: Repository, remote: str) -> None:
        self.workspace = workspace
        self.repository = repository
        self.store = workspace.project.store("global")
        self.remote = remote
        self.received: set[str] = set()

    def commit_and_merge(self, theirs: str | None) -> str | None:
        """Commit what is here, merge `theirs` into it, and return the commit to push."""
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
                self._check_is_memory(other)
            # The branch moves last. After a crash, the next run merges the same changes again.
            with files.journal.all_or_nothing():
                unmerged = self._apply(files, repository.tree(base), repository.tree(ours), other)
                files.join_private_folders()
                tree = self._snapshot(unmerged)
                merged = theirs
                if base != ours or tree != other:
                    parents = [commit for commit in (ours, theirs) if commit]
                    merged = repository.commit(tree, parents, "Merge another machine's memory")
            repository.advance(ours, merged)
            return merged

    @contextlib.contextmanager
    def _writing(self) -> Iterator[FileChanges]:
        stores = [self.store, *private_stores(self.store).values()]
        with locked([store.folder for store in stores], self.workspace.timeout):
            yield FileChanges(self.store, self.workspace.warn)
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
        """Update a tree with the memory on disk. Whatever else it tracks stays as it is."""
        on_disk, repository = StoreFiles(self.store, with_private=True), self.repository
        left_out = self._left_out(on_disk, old)
        if filtered := repository.filtered(on_disk.files):
            raise MemrouteError(
                f"{self.store.path(filtered[0])} has a git filter, such as encryption, which sync "
                "would not apply. Use git itself for this repository."
            )
        links = [file for file, (mode, _) in old.items() if mode not in _FILE_MODES]
        untouched = tuple(f"{file}/" for file in (*left_out, *links))
        tree = {
            file: entry
            for file, entry in old.items()
            if not is_store_file(file) or f"{file}/".startswith(untouched)
        }
        new_blobs = []
        for file, raw in on_disk.files.items():
            if not f"{file}/".startswith(untouched):
                mode, known = old.get(file, (_FILE_MODES[0], ""))
                tree[file] = mode, blob_id(raw, repository.id_length)
                if tree[file][1] != known:
                    new_blobs.append(raw)
        repository.write_blobs(new_blobs)
        return tree

    def _left_out(self, on_disk: StoreFiles, tracked: Tree) -> list[str]:
        """List the files and folders that are not to be sent, and warn of each."""
        causes = dict.fromkeys(on_disk.unreadable, "can't be read")
        for file in self.repository.ignored(sorted(on_disk.files.keys() - tracked)):
            causes[file] = "is named in .gitignore"
        for file, raw in on_disk.files.items():
            if file.endswith(".json") and json_object(raw) is None:
                causes[file] = "is not a valid JSON object"
        for file, cause in causes.items():
            self.workspace.warn(f"{self.store.path(file)} {cause}, so it is not synced")
        return list(causes)

    def _check_is_memory(self, other: Tree) -> None:
        """Refuse a remote that holds a project's code: a push would publish private memory."""
        rules = self.repository.read_blobs([other[ATTRIBUTES][1]] if ATTRIBUTES in other else [])
        if not any(b"*.md merge=union" in raw for raw in rules.values()):
            for file in other:
                is_known = is_store_file(file) or file.startswith("LICEN")
                if (is_safe_name(file) and not is_known) or file.startswith(f"{STORE_NAME}/"):
                    raise NotMemoryError(self.remote, f"holds more than memory ({file})")

    def _apply(self, files: FileChanges, base: Tree, ours: Tree, theirs: Tree) -> Tree:
        """Merge their changes into the files, and return `ours` with those changes unmerged."""
        changed = [f for f in changed_files(base, theirs) if ours.get(f) != theirs.get(f)]
        plain = [
            file
            for file in changed
            if is_safe_name(file)
            and all(tree[file][0] in _FILE_MODES for tree in (base, ours, theirs) if file in tree)
        ]
        blobs = self.repository.read_blobs(t[f][1] for t in (base, theirs) for f in plain if f in t)
        # An entry reaches its new place before it leaves the old one.
        for file in sorted(plain, key=lambda file: (file not in theirs, "archive/" not in file)):
            old, new = (blobs[tree[file][1]] if file in tree else None for tree in (base, theirs))
            if not is_store_file(file):
                files.write(file, new, instead_of=old)
            elif not (new and is_brief(file, new)):
                files.merge_in(file, old, new)
                if is_user_file(file):
                    self.received.add(file)
        unchanged = {file: ours[file] for file in ours.keys() - changed}
        return unchanged | {file: theirs[file] for file in changed if file in theirs}


def is_user_file(file: str) -> bool:
    """Tell whether a file counts in the report: memory, config or a template."""
    return is_store_file(file) and (is_markdown(file) or file.endswith(("config.json", ".j2")))
