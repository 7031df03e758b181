"""`Memory`, with what only hooks and the server need of it, which is no part of the public API."""

from __future__ import annotations

from memroute.memory import Memory
from memroute.store.index.database import keep_connections
from memroute.store.workspace import Workspace

_LARGE_BYTES = 150_000


class HostedMemory(Memory):
    @staticmethod
    def keep_warm() -> None:
        """For a process that lives long: keep the index open between calls."""
        keep_connections()

    def last_written(self) -> float:
        """When any memory file last changed, in seconds since the epoch; 0 if there is none."""
        with self._workspace() as workspace:
            return max((found.st_mtime for found in workspace.file_stats()), default=0)

    def is_large(self) -> bool:
        """Rendering the brief reads every entry, so here a save should not wait for it."""
        with self._workspace() as workspace:
            return sum(found.st_size for found in workspace.file_stats()) >= _LARGE_BYTES

    def handoff_session(self, session_id: str, transcript_path: str) -> str | None:
        """Write a session's automatic handoff from the host's transcript, and return its path."""
        from memroute.actions import sessions

        with self._workspace() as workspace:
            return sessions.record(workspace, session_id, transcript_path)

    def backup_is_due(self) -> bool:
        from memroute.transfer import backup

        with self._workspace() as workspace:
            return backup.is_due(workspace)

    def daily_backup(self) -> None:
        from memroute.transfer import backup

        with self._workspace() as workspace:
            backup.daily(workspace)


class OneCallMemory(HostedMemory):
    """For one hook or one tool call: all its calls share one look at the files."""

    _shared: Workspace | None = None

    def _workspace(self) -> Workspace:
        if self._shared is None:
            self._shared = super()._workspace()
            self._shared.stays_open = True
        return self._shared

    def close(self) -> None:
        if self._shared:
            self._shared.index.close()
