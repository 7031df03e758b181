"""Putting backups on the shelf, rotating them, and taking purged text out of them."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from datetime import datetime

from memroute.model.errors import MemrouteError
from memroute.model.results import Backup
from memroute.model.store import ATTRIBUTES, Store
from memroute.project import git
from memroute.store.lock import locked
from memroute.store.walk import TEMPORARY_SUFFIX
from memroute.store.workspace import Workspace
from memroute.transfer.backup import zips
from memroute.transfer.backup.folder import DAILY, MANUAL, Shelf
from memroute.transfer.backup.zips import Archive, Member
from memroute.transfer.store_files import StoreFiles, make_private_folder

_DAYS_KEPT = 7
_READINGS = 4
_DAILY_PATIENCE = 2  # seconds; a save is waiting


def daily(workspace: Workspace) -> None:
    shelf = Shelf(workspace.project)
    if gather(workspace):  # else there is no reason to create the folder
        with holding(shelf, min(workspace.timeout, _DAILY_PATIENCE)):
            if not shelf.covers(workspace.today):
                _add_daily(workspace, shelf)
    elif not workspace.file_stats():
        return  # there is no memory yet, so look again after the first save
    with contextlib.suppress(OSError):
        shelf.note_covered(workspace.today)


def _add_daily(workspace: Workspace, shelf: Shelf) -> None:
    # Read again under the lock, or a purge could pass between reading and writing.
    contents = gather(workspace)
    if contents != _latest_contents(shelf):
        made = create(workspace, DAILY, contents)
        older = [name for name in shelf.own(DAILY) if name != made.name]
        for name in older[_DAYS_KEPT - 1 :]:
            os.unlink(shelf.path(name))


def _latest_contents(shelf: Shelf) -> list[Member] | None:
    names = shelf.own(DAILY, MANUAL)
    try:
        return zips.read(shelf.path(names[0])).contents if names else None
    except MemrouteError:
        return None


def manual(workspace: Workspace) -> Backup:
    if not gather(workspace):
        raise MemrouteError("there is nothing to back up: no memory here that git doesn't hold")
    with holding(Shelf(workspace.project), workspace.timeout):
        return create(workspace, MANUAL, gather(workspace))


def of_files(workspace: Workspace, contents: list[Member]) -> Backup:
    """Back up just these files, whether or not git holds them. It is never rotated away."""
    with holding(Shelf(workspace.project), workspace.timeout):
        return create(workspace, MANUAL, contents)


@contextlib.contextmanager
def holding(shelf: Shelf, timeout: float) -> Iterator[None]:
    """The lock on all backups. It is taken after any store's lock, never before."""
    make_private_folder(shelf.folder)
    with locked([shelf.folder], timeout):
        for name in os.listdir(shelf.folder):
            if name.endswith(TEMPORARY_SUFFIX):
                os.unlink(shelf.path(name))
        yield


def create(workspace: Workspace, kind: str, contents: list[Member]) -> Backup:
    shelf = Shelf(workspace.project)
    while True:  # names give the order, so no two may share a millisecond
        now = datetime.now()
        stamp = f"{workspace.today}-{now:%H%M%S}{now.microsecond // 1000:03}"
        if not any(name.startswith(stamp) for name in shelf.names()):
            break
    archive = Archive(
        created=f"{workspace.today}T{now:%H:%M:%S}",
        project=workspace.project.folder,
        private=zips.private_name(workspace.project),
        files=len(contents),
        contents=contents,
    )
    path = shelf.path(f"{stamp}-{shelf.series}-{kind}.zip")
    zips.write(path, archive)
    return archive.described(path)


def scrub(workspace: Workspace, change: Callable[[Store, str, bytes], bytes | None]) -> int:
    shelf = Shelf(workspace.project)
    if not os.path.isdir(shelf.folder):
        return 0
    changed = 0
    with holding(shelf, workspace.timeout):
        for name in shelf.names():
            try:
                old = zips.read(shelf.path(name))
            except MemrouteError as error:
                workspace.warn(f"{error}. It may still hold the text; delete it to be sure.")
                continue
            contents = [
                member.replace(raw=raw)
                for member in old.contents
                if (raw := change(member.store, member.file, member.raw)) is not None
            ]
            if contents != old.contents:
                zips.write(shelf.path(name), old.replace(contents=contents))
                changed += 1
    return changed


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
