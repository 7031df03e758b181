"""Indexing the entries that a sibling worktree has added since its branch parted from this one.

The rest of its store is this tree's too, or was, and a line that was deleted or reworded here by
hand must not come back from there.
"""

import os
import sqlite3
from functools import cache

from memroute.markdown.checksum import unless_brief
from memroute.markdown.excerpts import UNCHECKED_MARGINS, FileReader
from memroute.model.config import Config
from memroute.model.entry import StoredEntry
from memroute.model.store import BRIEF_NAMES, Store
from memroute.project import git
from memroute.project.paths import relative
from memroute.project.stores import Project
from memroute.project.worktrees import Sibling
from memroute.rules.status import is_under_way
from memroute.store import durable
from memroute.store.index.siblings import note
from memroute.store.index.update import Update
from memroute.store.walk import Listing, is_markdown

_MAIN_FILES = 24  # the files of a sibling in which a hook notices an edit made in place


class Additions:
    """One round of indexing. Siblings mostly part at the same commit, which is read once."""

    def __init__(
        self, db: sqlite3.Connection, project: Project, config: Config, moves: str
    ) -> None:
        self._db, self._config, self._moves = db, config, moves
        self._here = project.work_tree or ""
        self._blobs = cache(self._list_blobs)
        self._blob = cache(lambda blob: self._git("cat-file", "blob", blob) if blob else b"")

    def forget(self, folder: str) -> None:
        self._replace(folder, [], ())

    def confirm(self, sibling: Sibling, store: Store) -> bool:
        """Tell whether a sibling's rows still stand after this tree's HEAD has moved."""
        sql = "UPDATE siblings SET moves = ? WHERE store = ? AND merge_base = ?"
        values = (self._moves, store.folder, self._merge_base(sibling))
        return self._db.execute(sql, values).rowcount > 0

    def _merge_base(self, sibling: Sibling) -> str:
        return git.git(self._here, "merge-base", "HEAD", sibling.head).strip()

    def index(self, sibling: Sibling, store: Store) -> None:
        listing = Listing(store)
        files = sorted(listing.files.keys() - BRIEF_NAMES, key=lambda f: (f.count("/"), f))
        # A save, like a checkout, replaces a file, and so shows in its folder's times.
        folders = [os.path.join(sibling.git_folder, "HEAD"), store.folder, *listing.folders[1:]]
        paths = [store.path(file) for file in files]
        notes = [note(folders + some) for some in (paths[:_MAIN_FILES], paths)]
        base = self._merge_base(sibling)
        added = self._added(store, files, base) if files and sibling.is_there else []
        marks = {"branch": sibling.branch, "guard": None, "always": None}
        lasting = [item.replace(**marks) for item in added if not is_under_way(item, self._config)]
        self._replace(store.folder, lasting, (*notes, base, self._moves))

    def _replace(self, folder: str, items: list[StoredEntry], state: tuple[object, ...]) -> None:
        self._db.execute("BEGIN IMMEDIATE")
        update = Update(self._db, self._config)
        update.replace_sibling(folder, items)
        update.finish()
        self._db.execute("DELETE FROM siblings WHERE store = ?", (folder,))
        if state:
            self._db.execute("INSERT INTO siblings VALUES (?, ?, ?, ?, ?)", (folder, *state))
        self._db.execute("COMMIT")

    def _added(self, store: Store, files: list[str], base: str) -> list[StoredEntry]:
        place = relative(store.folder, store.boundary or "")
        blobs = dict(self._blobs(base, place)) if base else {}
        changed = {}
        for file in files:
            raw = _read(store, file)
            if file in blobs and blobs[file] == git.blob_id(raw, len(base)):
                del blobs[file]
            else:
                changed[file] = raw
        if not changed:
            return []
        # An entry that was moved is missing from a file that has changed too, or is gone.
        versions = [
            self._parse(store, file, self._blob(blobs.get(file)), changed.get(file, b""))
            for file in blobs | changed
        ]
        old = {item.key for before, _ in versions for item in before}
        found = [item for _, after in versions for item in after if item.key not in old]
        ended = {item.key for item in found if item.has_ended}
        latest = {item.key: item for item in sorted(found, key=lambda item: item.rev)}
        return [item for key, item in latest.items() if item.text and key not in ended]

    def _list_blobs(self, commit: str, place: str) -> dict[str, str]:
        """Map each memory file that a store had at a commit to its id in git."""
        tree = git.parse_tree(self._git("ls-tree", "-r", "-z", f"{commit}:{place}"))
        return {file: blob for file, (_, blob) in tree.items() if is_markdown(file)}

    def _git(self, *arguments: str) -> bytes:
        try:
            return git.run(self._here, *arguments).stdout
        except git.GitError:
            return b""

    def _parse(
        self, store: Store, file: str, old: bytes, new: bytes
    ) -> tuple[list[StoredEntry], list[StoredEntry]]:
        """Read the entries that differ in two versions of a file. Some others come with them."""
        reader = FileReader(store, file, self._config, margins=UNCHECKED_MARGINS)
        try:
            before, after = reader.both(unless_brief(file, old), unless_brief(file, new))
        except Exception:  # `check` names a bad file in its own tree
            return [], []
        return before.items, after.items


def _read(store: Store, file: str) -> bytes:
    try:
        return durable.read(store.path(file)) or b""
    except OSError:
        return b""
