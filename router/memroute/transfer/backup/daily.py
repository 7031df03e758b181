"""The daily backup. Every write and session start asks for it, so the work is imported late."""

from memroute.store.workspace import Workspace
from memroute.transfer.backup.folder import BackupFolder


def is_due(workspace: Workspace) -> bool:
    if BackupFolder(workspace.project).covers(workspace.today):
        return False
    return any(store.exists for store in workspace.project.stores)


def back_up_if_due(workspace: Workspace) -> None:
    """Make today's backup if it is due. It takes no store's lock, and a failure is a warning."""
    try:
        if is_due(workspace):
            from memroute.transfer.backup import making

            making.daily(workspace)
    except Exception as error:  # the save that follows matters more
        workspace.warn(f"today's backup was not made: {error}")
