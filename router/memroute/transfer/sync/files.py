"""Changing the global store's files for a sync. The caller holds the locks."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from datetime import datetime

from memroute.markdown import checksum
from memroute.model.store import PRIVATE, SET_ASIDE, Store
from memroute.project.identity import RECORD_NAME, updated_record
from memroute.store.journal import Journal, read_file
from memroute.transfer.store_files import Kept
from memroute.transfer.sync.merge import Merged, json_object, merge, ours_set_aside, session_time


def private_stores(store: Store) -> dict[str, Store]:
    """Every project's, by the name of its folder."""
    parent = store.path(PRIVATE)
    names = sorted(os.listdir(parent)) if os.path.isdir(parent) else []
    stores = {name: Store(scope="private", folder=os.path.join(parent, name)) for name in names}
    return {name: private for name, private in stores.items() if private.exists}


class Files:
    def __init__(self, store: Store, warn: Callable[[str], None]) -> None:
        self.store = store
        self.journal = Journal()
        self._warn = warn

    def put(self, file: str, content: bytes | None, instead_of: bytes | None = None) -> None:
        """Write a file only if it holds what is expected."""
        self.journal.change(self.store, file, lambda old: content if old == instead_of else old)

    def take(self, file: str, base: bytes | None, theirs: bytes | None) -> None:
        """Merge another version into the file as it is at this moment."""

        def plan(ours: bytes | None) -> bytes | None:
            if ours is None or not checksum.is_brief(file, ours):
                merged = merge(file, base, ours, theirs)
            elif theirs is None:
                return ours
            elif checksum.edits(ours):  # someone's own MEMORY.md arrives where the brief stands
                merged = ours_set_aside(file, ours, theirs)
            else:
                merged = Merged(content=theirs)
            if merged.beside:
                self.put(merged.beside, ours)
                if f"{SET_ASIDE}/" in merged.beside:
                    self._warn(
                        f"{file} was changed on two machines, and the other's change won; "
                        f"this one's version is in {self.store.path(merged.beside)}"
                    )
            return merged.content

        self.journal.change(self.store, file, plan)
        self._date_handoff(file)

    def _date_handoff(self, file: str) -> None:
        """Automatic handoffs are pruned by their files' times, and an old one has just arrived."""
        if "/automatic/" in file and (written := session_time(read_file(self.store, file) or b"")):
            with contextlib.suppress(ValueError, OSError):
                time = min(datetime.fromisoformat(written).timestamp(), datetime.now().timestamp())
                os.utime(self.store.path(file), (time, time))

    def record_remotes(self) -> None:
        """Only its remote tells another machine which project a private folder stands for."""
        for name, private in private_stores(self.store).items():
            if self._recorded(name, "remotes"):
                continue
            for path in self._recorded(name, "paths"):
                if os.path.exists(os.path.join(path, ".git")):
                    file = f"{PRIVATE}/{name}/{RECORD_NAME}"
                    old = read_file(self.store, file)
                    self.put(file, updated_record(private.folder, path) or old, instead_of=old)

    def _recorded(self, name: str, key: str) -> list[str]:
        raw = read_file(self.store, f"{PRIVATE}/{name}/{RECORD_NAME}")
        values = (json_object(raw or b"") or {}).get(key)
        return [str(value) for value in values] if isinstance(values, list) else []

    def join_private_folders(self) -> None:
        """Gather the folders that stand for one remote in the first, which a project looks in.

        The others keep their record, so that what a machine still saves there is gathered too.
        """
        first: dict[str, str] = {}
        stores = private_stores(self.store)
        for name, twin in stores.items():
            remotes = self._recorded(name, "remotes")
            home = min((first[remote] for remote in remotes if remote in first), default=name)
            first.update(dict.fromkeys(remotes, home))
            if os.path.samefile(twin.folder, stores[home].folder):
                continue
            for file, raw in Kept(twin).files.items():
                self.take(f"{PRIVATE}/{home}/{file}", None, raw)
                if file != RECORD_NAME:
                    self.put(f"{PRIVATE}/{name}/{file}", None, instead_of=raw)
