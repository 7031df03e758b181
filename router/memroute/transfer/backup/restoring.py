"""Finding the backups that bear on a project, and putting one back."""

from __future__ import annotations

import os

from memroute.model.entry import StoredEntry
from memroute.model.errors import MemrouteError, NotFoundError
from memroute.model.results import Backup, Restored
from memroute.model.store import Store
from memroute.store import durable
from memroute.store.journal import Journal, read_file
from memroute.store.lock import locked
from memroute.store.workspace import Workspace
from memroute.text.display import counted
from memroute.transfer.backup import making, zips
from memroute.transfer.backup.folder import (
    BEFORE_RESTORE,
    DAILY,
    MANUAL,
    NO_PROJECT,
    Shelf,
    series_and_kind,
)
from memroute.transfer.backup.zips import Archive, Member


def listing(workspace: Workspace) -> list[Backup]:
    shelf, found = Shelf(workspace.project), []
    for name in shelf.names():
        series, _ = series_and_kind(name)
        in_view = series == shelf.series or NO_PROJECT in (series, shelf.series)
        try:
            archive = zips.read(shelf.path(name), contents=False)
        except MemrouteError as error:
            if in_view:
                workspace.warn(str(error))
            continue
        if in_view or _is_this_checkout(workspace, archive):
            found.append(archive.described(shelf.path(name)))
    return found


def _is_this_checkout(workspace: Workspace, archive: Archive) -> bool:
    """Also where the checkout has been moved, or deleted and cloned again elsewhere."""
    if archive.project is None:
        return False
    if archive.project == workspace.project.folder:
        return True
    is_gone = not os.path.exists(archive.project)
    return is_gone and archive.private == zips.private_name(workspace.project)


def _chosen(workspace: Workspace, name: str | None) -> str:
    shelf = Shelf(workspace.project)
    if name is None:
        names = (shelf.own(DAILY, MANUAL) if workspace.project.folder else []) or [
            backup.name
            for backup in listing(workspace)
            if series_and_kind(backup.name)[1] != BEFORE_RESTORE
        ]
        if not names:
            raise NotFoundError("there is no backup to restore; `memroute backup` makes one")
        return shelf.path(names[0])
    for known in (name, f"{name}.zip"):
        if known in shelf.names():
            return shelf.path(known)
    path = workspace.user_path(name)
    if not os.path.isfile(path):
        raise NotFoundError(f"there is no backup {name!r}; `memroute backup --list` shows them")
    return path


def _target(workspace: Workspace, archive: Archive, store: Store) -> Store | None:
    """The store in view that a backed-up one stands for. A manifest never chooses the folder."""
    project = workspace.project
    if store.scope == "global":
        return project.store("global")
    if project.folder is None:
        return None
    is_here = _is_this_checkout(workspace, archive)
    if store.scope == "private":
        is_ours = is_here or archive.private == zips.private_name(workspace.project)
        return project.store("private") if is_ours else None
    folder = store.folder
    if is_here and archive.project:
        folder = os.path.normpath(
            os.path.join(project.folder, os.path.relpath(folder, archive.project))
        )
    return next((s for s in project.stores if (s.scope, s.folder) == ("project", folder)), None)


def restore(workspace: Workspace, name: str | None) -> Restored:
    path = _chosen(workspace, name)
    archive = zips.read(path)
    members = [
        member.replace(store=store)
        for member in archive.contents
        if (store := _target(workspace, archive, member.store))
    ]
    if left := len(archive.contents) - len(members):
        workspace.warn(
            f"left out {counted(left, 'file')} of another project; "
            f"restore this backup in {archive.project} to get them"
        )
    for member in members:
        read_file(member.store, member.file)  # refuses a link that leads out of the project
    for member in members:
        durable.make_folder(member.store.folder)
    folders = [s.folder for s in workspace.project.stores if s.exists and s.allows(s.folder)]
    before = workspace.index.items()
    with locked(folders, workspace.timeout):
        saved, paths = _put_back(workspace, members)
    workspace.index.expire()
    _warn_of_newer(workspace, before)
    return Restored(backup=archive.described(path), saved=saved, paths=paths)


def _put_back(workspace: Workspace, members: list[Member]) -> tuple[Backup | None, list[str]]:
    found = ((member, read_file(member.store, member.file)) for member in members)
    changes = [(member, old) for member, old in found if old != member.raw]
    saved = None
    if replaced := [member.replace(raw=old) for member, old in changes if old is not None]:
        with making.holding(Shelf(workspace.project), workspace.timeout):
            saved = making.create(workspace, BEFORE_RESTORE, replaced)
    journal = Journal()
    with journal.all_or_nothing():
        for member, old in changes:
            _replace(journal, member, old)
    return saved, [member.store.path(member.file) for member, _ in changes]


def _replace(journal: Journal, member: Member, saved: bytes | None) -> None:
    def plan(old: bytes | None) -> bytes:
        if old != saved:
            path = member.store.path(member.file)
            raise MemrouteError(f"{path} was edited just now, so nothing was restored; try again")
        return member.raw

    journal.change(member.store, member.file, plan)


def _warn_of_newer(workspace: Workspace, before: list[StoredEntry]) -> None:
    after = {(item.store, item.id) for item in workspace.index.items()}
    if newer := [item.id for item in before if (item.store, item.id) not in after]:
        workspace.warn(
            f"{counted(len(newer), 'entry', 'entries')} newer than the backup went with the files "
            f"that it replaced ({', '.join(newer[:5])}); undoing the restore brings them back"
        )
