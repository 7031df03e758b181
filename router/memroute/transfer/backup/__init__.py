"""Backups of what git doesn't hold.

Every write and every session start asks whether one is due, so the work is imported late.
"""

from __future__ import annotations

from collections.abc import Callable

from memroute.model.results import Backup, Restored
from memroute.model.store import Store
from memroute.store.workspace import Workspace
from memroute.transfer.backup.shelf import Shelf


def is_due(workspace: Workspace) -> bool:
    if Shelf(workspace.project).covers(workspace.today):
        return False
    return any(store.exists for store in workspace.project.stores)


def daily(workspace: Workspace) -> None:
    """Make today's backup if it is due. It takes no store's lock, and a failure is a warning."""
    try:
        if is_due(workspace):
            from memroute.transfer.backup import making

            making.daily(workspace)
    except Exception as error:  # the save that follows matters more
        workspace.warn(f"today's backup was not made: {error}")


def backup(workspace: Workspace) -> Backup:
    """Make a backup now. It is never rotated away."""
    from memroute.transfer.backup import making

    return making.manual(workspace)


def backups(workspace: Workspace) -> list[Backup]:
    """This project's and those made outside any project, newest first. Outside one, all."""
    from memroute.transfer.backup import restoring

    return restoring.listing(workspace)


def restore(workspace: Workspace, name: str | None = None) -> Restored:
    """Put a backup's files back, after saving those that they replace."""
    from memroute.transfer.backup import restoring

    return restoring.restore(workspace, name)


def scrub(workspace: Workspace, change: Callable[[Store, str, bytes], bytes | None]) -> int:
    """Pass every file of every backup through `change`, where None drops it.

    Returns how many backups changed. It may be called with the stores' locks held.
    """
    from memroute.transfer.backup import making

    return making.scrub(workspace, change)
