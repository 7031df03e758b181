"""The changes that a sync makes to the global store's files."""

import contextlib
import os
from collections.abc import Callable
from datetime import datetime

from memroute.markdown import checksum
from memroute.model.store import PRIVATE, SET_ASIDE, Store
from memroute.project.identity import RECORD_NAME, updated_record
from memroute.store.journal import Journal, read_file
from memroute.transfer.store_files import StoreFiles
from memroute.transfer.sync.merge import Merged, json_object, merge, ours_set_aside, session_time


def private_stores(store: Store) -> dict[str, Store]:
    """Find every project's private store, by the name of its folder."""
    parent = store.path(PRIVATE)
    names = sorted(os.listdir(parent)) if os.path.isdir(parent) else []
    stores = {name: Store(scope="private", folder=os.path.join(parent, name)) for name in names}
    return {name: private for name, private in stores.items() if private.exists}


class FileChanges:
    """Journalled writes to the global store. The caller holds the locks."""

    def __init__(self, store: Store, warn: Callable[[str], None]) -> None:
        self.store = store
        self.journal = Journal()
        self._warn = warn

    def write(self, file: str, content: bytes | None, instead_of: bytes | None = None) -> None:
        """Write a file, or delete it for None, but only while it holds `instead_of`."""
        self.journal.change(self.store, file, lambda old: content if old == instead_of else old)

    def merge_in(self, file: str, base: bytes | None, theirs: bytes | None) -> None:
        """Merge another version into the file as it is at this moment."""

        def plan(ours: bytes | None) -> bytes | None:
            if ours is None or not checksum.is_brief(file, ours):
                merged = merge(file, base, ours, theirs)
            elif theirs is None:
                return ours
            elif checksum.find_edits(ours):  # a hand-written MEMORY.md replaces an edited brief
                merged = ours_set_aside(file, ours, theirs)
            else:
                merged = Merged(content=theirs)
            if merged.beside:
                self.write(merged.beside, ours)
                if f"{SET_ASIDE}/" in merged.beside:
                    self._warn(
                        f"{file} was changed on two machines, and the other's change won; "
                        f"this one's version is in {self.store.path(merged.beside)}"
                    )
            return merged.content

        self.journal.change(self.store, file, plan)
        self._backdate_handoff(file)

    def _backdate_handoff(self, file: str) -> None:
        """Give an automatic handoff's file its session's time, since pruning goes by file times."""
        if "/automatic/" in file and (written := session_time(read_file(self.store, file) or b"")):
            with contextlib.suppress(ValueError, OSError):
                time = min(datetime.fromisoformat(written).timestamp(), datetime.now().timestamp())
                os.utime(self.store.path(file), (time, time))

    def record_remotes(self) -> None:
        """Record each private folder's git remote, by which other machines know its project."""
        for name, private in private_stores(self.store).items():
            if self._record_values(name, "remotes"):
                continue
            for path in self._record_values(name, "paths"):
                if os.path.exists(os.path.join(path, ".git")):
                    file = f"{PRIVATE}/{name}/{RECORD_NAME}"
                    old = read_file(self.store, file)
                    self.write(file, updated_record(private.folder, path) or old, instead_of=old)

    def _record_values(self, name: str, key: str) -> list[str]:
        raw = read_file(self.store, f"{PRIVATE}/{name}/{RECORD_NAME}")
        values = (json_object(raw or b"") or {}).get(key)
        return [str(value) for value in values] if isinstance(values, list) else []

    def join_private_folders(self) -> None:
        """Move the files of folders that share a remote into the first, which a project reads.

        The others keep their record, so that what a machine still saves there is moved too.
        """
        first: dict[str, str] = {}
        stores = private_stores(self.store)
        for name, private in stores.items():
            remotes = self._record_values(name, "remotes")
            target = min((first[remote] for remote in remotes if remote in first), default=name)
            first.update(dict.fromkeys(remotes, target))
            if os.path.samefile(private.folder, stores[target].folder):
                continue
            for file, raw in StoreFiles(private).files.items():
                self.merge_in(f"{PRIVATE}/{target}/{file}", None, raw)
                if file != RECORD_NAME:
                    self.write(f"{PRIVATE}/{name}/{file}", None, instead_of=raw)
