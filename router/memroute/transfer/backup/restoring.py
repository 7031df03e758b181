"""Listing a project's backups, and restoring one."""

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
from memroute.transfer.backup.folder import BEFORE_RESTORE, NO_PROJECT, BackupFolder, parse_name
from memroute.transfer.backup.zips import Member, Snapshot


def listing(workspace: Workspace) -> list[Backup]:
    """List this project's backups and those made outside any, newest first. Outside one, all."""
    backups, found = BackupFolder(workspace.project), []
    for name in backups.names():
        series, _ = parse_name(name)
        in_view = series == backups.series or NO_PROJECT in (series, backups.series)
        try:
            snapshot = zips.read(backups.path(name), contents=False)
        except MemrouteError as error:
            if in_view:
                workspace.warn(str(error))
            continue
        if in_view or _is_this_checkout(workspace, snapshot):
            found.append(snapshot.as_backup(backups.path(name)))
    return found


def _is_this_checkout(workspace: Workspace, snapshot: Snapshot) -> bool:
    """Tell whether a backup was made in this checkout, even if that has moved or been recloned."""
    if snapshot.project is None:
        return False
    if snapshot.project == workspace.project.folder:
        return True
    is_gone = not os.path.exists(snapshot.project)
    return is_gone and snapshot.private == zips.private_name(workspace.project)


def _backup_path(workspace: Workspace, name: str | None) -> str:
    """Find a backup by its name or path, or else the latest one."""
    backups = BackupFolder(workspace.project)
    if name is None:
        names = backups.in_series() if workspace.project.folder else []
        if not names:
            names = [b.name for b in listing(workspace) if parse_name(b.name)[1] != BEFORE_RESTORE]
        if not names:
            raise NotFoundError("there is no backup to restore; `memroute backup` makes one")
        return backups.path(names[0])
    for known in (name, f"{name}.zip"):
        if known in backups.names():
            return backups.path(known)
    path = workspace.user_path(name)
    if not os.path.isfile(path):
        raise NotFoundError(f"there is no backup {name!r}; `memroute backup --list` shows them")
    return path


def _target_store(workspace: Workspace, snapshot: Snapshot, store: Store) -> Store | None:
    """Find the store in view that a backed-up one stands for. A manifest never picks a folder."""
    project = workspace.project
    if store.scope == "global":
        return project.store("global")
    if project.folder is None:
        return None
    is_here = _is_this_checkout(workspace, snapshot)
    if store.scope == "private":
        is_ours = is_here or snapshot.private == zips.private_name(workspace.project)
        in_view = (each for each in project.stores if each.folder == store.folder)
        return next(in_view, project.store("private")) if is_ours else None
    folder = store.folder
    if is_here and snapshot.project:
        folder = os.path.normpath(
            os.path.join(project.folder, os.path.relpath(folder, snapshot.project))
        )
    return next((s for s in project.stores if s.committed and s.folder == folder), None)


def restore(workspace: Workspace, name: str | None) -> Restored:
    """Put a backup's files back, after saving those that they replace."""
    path = _backup_path(workspace, name)
    snapshot = zips.read(path)
    members = [
        member.replace(store=store)
        for member in snapshot.contents
        if (store := _target_store(workspace, snapshot, member.store))
    ]
    if left_out := len(snapshot.contents) - len(members):
        workspace.warn(
            f"left out {counted(left_out, 'file')} of another project; "
            f"restore this backup in {snapshot.project} to get them"
        )
    for member in members:
        read_file(member.store, member.file)  # refuses a link that leads out of the project
    for member in members:
        durable.make_folder(member.store.folder)
    folders = [s.folder for s in workspace.project.stores if s.exists and s.allows(s.folder)]
    before = workspace.index.items()
    with locked(folders, workspace.timeout):
        saved, paths = _write_back(workspace, members)
    workspace.index.expire()
    _warn_of_newer(workspace, before)
    return Restored(backup=snapshot.as_backup(path), saved=saved, paths=paths)


def _write_back(workspace: Workspace, members: list[Member]) -> tuple[Backup | None, list[str]]:
    found = ((member, read_file(member.store, member.file)) for member in members)
    changes = [(member, old) for member, old in found if old != member.raw]
    saved = None
    if replaced := [member.replace(raw=old) for member, old in changes if old is not None]:
        with making.lock_backups(BackupFolder(workspace.project), workspace.timeout):
            saved = making.create(workspace, BEFORE_RESTORE, replaced)
    journal = Journal()
    with journal.all_or_nothing():
        for member, old in changes:
            _replace(journal, member, old)
    journal.report_to(workspace.writes)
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
