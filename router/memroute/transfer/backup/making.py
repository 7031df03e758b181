"""Making backups, rotating them, and taking purged text out of them."""

import contextlib
import os
from collections.abc import Callable, Iterator
from datetime import datetime

from memroute.model.errors import MemrouteError
from memroute.model.results import Backup
from memroute.model.store import ATTRIBUTES, Store
from memroute.project import git
from memroute.store.durable import make_private_folder
from memroute.store.lock import locked
from memroute.store.walk import TEMPORARY_SUFFIX
from memroute.store.workspace import Workspace
from memroute.transfer.backup import zips
from memroute.transfer.backup.folder import DAILY, MANUAL, BackupFolder
from memroute.transfer.backup.zips import Member, Snapshot
from memroute.transfer.store_files import StoreFiles

_DAYS_KEPT = 7
_MAX_REREADS = 4
_DAILY_TIMEOUT = 2  # seconds; a save is waiting


def daily(workspace: Workspace) -> None:
    """Back up what has changed since the last backup, and keep the latest seven daily ones."""
    backups = BackupFolder(workspace.project)
    if _uncommitted(workspace):  # else there is no reason to create the folder
        with lock_backups(backups, min(workspace.timeout, _DAILY_TIMEOUT)):
            if not backups.covers(workspace.today):
                _add_daily(workspace, backups)
    elif not workspace.file_stats():
        return  # there is no memory yet, so look again after the first save
    with contextlib.suppress(OSError):
        backups.mark_covered(workspace.today)


def _add_daily(workspace: Workspace, backups: BackupFolder) -> None:
    # Read again under the lock, or a purge could pass between reading and writing.
    contents = _uncommitted(workspace)
    if contents != _latest_contents(backups):
        made = create(workspace, DAILY, contents)
        older = [name for name in backups.in_series((DAILY,)) if name != made.name]
        for name in older[_DAYS_KEPT - 1 :]:
            os.unlink(backups.path(name))


def _latest_contents(backups: BackupFolder) -> list[Member] | None:
    names = backups.in_series()
    try:
        return zips.read(backups.path(names[0])).contents if names else None
    except MemrouteError:
        return None


def manual(workspace: Workspace) -> Backup:
    """Make a backup now. It is never rotated away."""
    if not _uncommitted(workspace):
        raise MemrouteError("there is nothing to back up: no memory here that git doesn't hold")
    with lock_backups(BackupFolder(workspace.project), workspace.timeout):
        return create(workspace, MANUAL, _uncommitted(workspace))


def of_files(workspace: Workspace, contents: list[Member]) -> Backup:
    """Back up just these files, whether or not git holds them. It is never rotated away."""
    with lock_backups(BackupFolder(workspace.project), workspace.timeout):
        return create(workspace, MANUAL, contents)


@contextlib.contextmanager
def lock_backups(backups: BackupFolder, timeout: float) -> Iterator[None]:
    """Lock the backup folder. Take this after any store's lock, never before."""
    make_private_folder(backups.folder)
    with locked([backups.folder], timeout):
        for name in os.listdir(backups.folder):
            if name.endswith(TEMPORARY_SUFFIX):
                os.unlink(backups.path(name))
        yield


def create(workspace: Workspace, kind: str, contents: list[Member]) -> Backup:
    """Write a new backup of these files. The caller holds `lock_backups`."""
    backups = BackupFolder(workspace.project)
    while True:  # names give the order, so no two may share a millisecond
        now = datetime.now()
        stamp = f"{workspace.today}-{now:%H%M%S}{now.microsecond // 1000:03}"
        if not any(name.startswith(stamp) for name in backups.names()):
            break
    snapshot = Snapshot(
        created=f"{workspace.today}T{now:%H:%M:%S}",
        project=workspace.project.folder,
        private=zips.private_name(workspace.project),
        files=len(contents),
        contents=contents,
    )
    path = backups.path(f"{stamp}-{backups.series}-{kind}.zip")
    zips.write(path, snapshot)
    return snapshot.as_backup(path)


def scrub(workspace: Workspace, change: Callable[[Store, str, bytes], bytes | None]) -> None:
    """Pass each file of each backup through `change`, which may return None to drop it."""
    backups = BackupFolder(workspace.project)
    if not os.path.isdir(backups.folder):
        return
    with lock_backups(backups, workspace.timeout):
        for name in backups.names():
            try:
                old = zips.read(backups.path(name))
            except MemrouteError as error:
                workspace.warn(f"{error}. It may still hold the text; delete it to be sure.")
                continue
            contents = [
                member.replace(raw=raw)
                for member in old.contents
                if (raw := change(member.store, member.file, member.raw)) is not None
            ]
            if contents != old.contents:
                zips.write(backups.path(name), old.replace(contents=contents))


def _uncommitted(workspace: Workspace) -> list[Member]:
    """Read the files in view that the project's last commit doesn't hold as they are."""
    members = []
    for store in workspace.project.stores:
        on_disk = _read_stable(store)
        for file in on_disk.unreadable:
            workspace.warn(f"{store.path(file)} can't be read, so it is not backed up")
        committed = _committed_blobs(store) if on_disk.files and store.committed else {}
        for file, raw in sorted(on_disk.files.items()):
            blob = committed.get(file)
            if not blob or git.blob_id(raw, len(blob)) != blob:
                members.append(Member(store=store, file=file, raw=raw))
    return members if any(member.file != ATTRIBUTES for member in members) else []


def _read_stable(store: Store) -> StoreFiles:
    """Read a store until two readings agree: without its lock, one could miss a moving entry."""
    on_disk = StoreFiles(store)
    for _ in range(_MAX_REREADS):
        before, on_disk = on_disk, StoreFiles(store)
        if before.files == on_disk.files:
            break
    return on_disk


def _committed_blobs(store: Store) -> dict[str, str]:
    try:
        output = git.run(store.folder, "ls-tree", "-r", "-z", "HEAD").stdout
    except git.GitError:
        return {}
    return {file: blob for file, (_, blob) in git.parse_tree(output).items()}
