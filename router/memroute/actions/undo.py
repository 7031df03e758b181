"""`undo`: taking back the last change that was made from this project, whole or not at all."""

import os

from memroute.model.entry import StoredEntry
from memroute.model.errors import MemrouteError, NotFoundError
from memroute.model.results import Entry, Undone
from memroute.model.store import Store
from memroute.store.journal import read_file
from memroute.store.undo import log
from memroute.store.undo.log import Change
from memroute.store.undo.rewinding import LaterChangeError, rewound
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer, writing


class _File:
    """A file that a change wrote: its bytes `now`, and those that undoing it will leave."""

    def __init__(self, store: Store, name: str) -> None:
        self.store, self.name, self.path = store, name, store.path(name)
        self.now = self.undone = read_file(store, name)

    def write(self, writer: Writer) -> None:
        def plan(raw: bytes | None) -> bytes | None:
            if raw != self.now:
                raise MemrouteError(f"{self.path} was edited just now; try again")
            return self.undone

        writer.write_file(self.store, self.name, plan)


def undo(workspace: Workspace) -> Undone:
    # A shared store that can't be read can't be locked either.
    reachable = [store for store in workspace.project.writable if os.access(store.folder, os.R_OK)]
    with writing(workspace, *reachable) as writer:
        change = log.last(workspace)
        if change is None:
            raise NotFoundError("there is no change to undo here")
        files = _planned(workspace, change)
        before = _entries(workspace, files)
        for file in files:
            file.write(writer)
        after = _entries(workspace, files)
        log.drop(workspace, change.id)  # so the next undo goes further back
    return Undone(
        command=change.command,
        time=change.time,
        removed=[entry for key, entry in before.items() if key not in after],
        restored=[entry for key, entry in after.items() if _differs(entry, before.get(key))],
        paths=[file.path for file in files],
    )


def _planned(workspace: Workspace, change: Change) -> list[_File]:
    """Rewind each file, the last written first: an entry is back before its other copy goes."""
    refusal = f"can't undo the last change ({change.command}, {change.time.replace('T', ' ')})"
    if change.obstacle:
        raise MemrouteError(f"{refusal}: {change.obstacle}")
    stores = {store.folder: store for store in workspace.project.writable}
    files: dict[tuple[str, str], _File] = {}
    for patch in reversed(change.patches):
        if patch.store not in stores:
            raise MemrouteError(f"{refusal}: {patch.store} is no longer one of the stores here")
        key = patch.store, patch.file
        file = files[key] = files.get(key) or _File(stores[patch.store], patch.file)
        try:
            file.undone = rewound(patch, file.undone, file.store, workspace.config)
        except LaterChangeError:
            raise MemrouteError(
                f"{refusal}: what it wrote in {file.path} has changed since, and that would be "
                "lost. Nothing was undone; `memroute edit`, `forget` and `reopen` change one entry."
            ) from None
    return list(files.values())


def _entries(workspace: Workspace, files: list[_File]) -> dict[str, Entry]:
    """Read the entries of these files, by id."""
    items: list[StoredEntry] = []
    for file in files:
        items += workspace.index.in_file(file.store.folder, file.name)
    return {item.id: workspace.entry(item) for item in items if item.text}


def _differs(entry: Entry, other: Entry | None) -> bool:
    return other is None or entry != other.replace(line=entry.line)
