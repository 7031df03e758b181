"""What goes into a backup: the files in view that no commit of the project holds."""

from __future__ import annotations

from memroute.model.record import Record
from memroute.model.store import ATTRIBUTES, Store
from memroute.project import git
from memroute.store.workspace import Workspace
from memroute.transfer.store_files import StoreFiles

_READINGS = 4


class Member(Record):
    store: Store
    file: str
    raw: bytes


def gather(workspace: Workspace) -> list[Member]:
    members = []
    for store in workspace.project.stores:
        kept = _at_rest(store)
        for file in kept.unreadable:
            workspace.warn(f"{store.path(file)} can't be read, so it is not backed up")
        committed = _committed(store) if kept.files and store.shared else {}
        for file, raw in sorted(kept.files.items()):
            blob = committed.get(file)
            if not blob or git.blob_id(raw, len(blob)) != blob:
                members.append(Member(store=store, file=file, raw=raw))
    return members if any(member.file != ATTRIBUTES for member in members) else []


def _at_rest(store: Store) -> StoreFiles:
    """Without the lock, one reading could miss an entry on its way from one file to another."""
    kept = StoreFiles(store)
    for _ in range(_READINGS):
        before, kept = kept, StoreFiles(store)
        if before.files == kept.files:
            break
    return kept


def _committed(store: Store) -> dict[str, str]:
    try:
        output = git.run(store.folder, "ls-tree", "-r", "-z", "HEAD").stdout
    except git.GitError:
        return {}
    return {file: blob for file, (_, blob) in git.parse_tree(output).items()}
