"""`HostedMemory`: `Memory`, with what only the front ends need. It is no part of the public API."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from memroute.hosts.events import Transcript
from memroute.memory import Memory
from memroute.model.hints import TYPE_CHECKING, Any
from memroute.model.results import Conflict, Entry, Recalled
from memroute.store.index.database import keep_connections
from memroute.store.workspace import Workspace

if TYPE_CHECKING:
    from memroute.model.adoption import Adoption

_LARGE_BYTES = 150_000


class HostedMemory(Memory):
    """The memory of one command, hook or tool call, whose calls share one look at the files.

    Close it afterwards. A hook has no time for the daily backup, and passes `makes_backups=False`.
    It waits `git_seconds` to hear what became of a missing file. Its brief `starts_sessions`:
    what others have changed is told in it only once.
    """

    def __init__(
        self,
        folder: str,
        *,
        makes_backups: bool = True,
        git_seconds: float | None = None,
        starts_sessions: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(folder, **options)
        self._makes_backups = makes_backups
        self._starts_sessions = starts_sessions
        self._git_seconds = git_seconds
        self._shared: Workspace | None = None

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        self._shared = self._shared or self._open()
        self._shared.git_seconds = self._git_seconds
        yield self._shared

    def close(self) -> None:
        """Close the index. A later call looks at the files and the settings anew."""
        if self._shared:
            self._shared.close()
            self._shared = None

    @staticmethod
    def keep_warm() -> None:
        """Keep each index open between calls from now on, as suits a process that lives long."""
        keep_connections()

    def last_written(self) -> float:
        """Give the time of the last change to a memory file, or 0 if there is no such file."""
        with self._workspace() as workspace:
            return max((stat.st_mtime for stat in workspace.file_stats()), default=0)

    def is_large(self) -> bool:
        """Tell whether rendering the brief takes so long that a save should not wait for it."""
        with self._workspace() as workspace:
            return sum(stat.st_size for stat in workspace.file_stats()) >= _LARGE_BYTES

    def refresh_blocks(self) -> None:
        """Like `refresh`, for the blocks in AGENTS.md and the like alone."""
        from memroute.actions import compiling

        self._run(compiling.refresh_blocks)

    def has_reindexed(self) -> bool:
        """Tell whether any call so far has found a memory file changed."""
        return bool(self._shared and self._shared.index.has_reindexed)

    def shared_names(self) -> list[str]:
        return self._run(lambda workspace: list(workspace.project.by_name))

    def guards_against(
        self, line: str = "", files: Sequence[str] = (), agent: str | None = None
    ) -> list[Recalled]:
        """Find the guards that deny a shell line or a write to these files, or else that ask."""
        from memroute.recall.guards import GuardTrigger
        from memroute.recall.triggers import recall_for

        return self._run(
            recall_for, GuardTrigger(line=line, files=files), (), agent, siblings=False
        )

    def handoff_session(self, session_id: str, transcript: Transcript) -> str | None:
        """Write a session's automatic handoff from the host's transcript, and return its path."""
        from memroute.actions import sessions

        return self._run(sessions.record, session_id, transcript)

    def capture(self, statements: list[str], *, heard: Collection[str]) -> list[Entry]:
        """Propose what a person said in passing. `heard` has the ids that this session has had."""
        from memroute.actions.capture import capture

        return self._change(capture, statements, heard)

    def adoption(self, *, dry_run: bool, private: bool) -> "Adoption":
        """Like `adopt`, with all that its report says."""
        from memroute.actions.adopt import adopt

        run = self._run if dry_run else self._change
        return run(adopt, private, dry_run, with_hosts=True)

    def unadopted(self) -> list[str]:
        """List the project's rule files that are no sources."""
        from memroute.actions.adopt import unadopted

        return self._run(unadopted)

    def newly_noticed(self) -> list[str]:
        """Like `unadopted`, for a hook: only the usual files at the root, and only once."""
        from memroute.actions.adopt_hint import newly_noticed

        return self._run(newly_noticed)

    def recall_edit(
        self, path: str, added: str, removed: str, *, exclude: Collection[str], agent: str | None
    ) -> list[Recalled]:
        """Find the rules that ban a name which an edit adds to a file."""
        from memroute.recall.banned_names import EditTrigger
        from memroute.recall.triggers import recall_for

        trigger = EditTrigger(path=path, added=added, removed=removed)
        return self._run(recall_for, trigger, exclude, agent)

    def approve_all(self, ids: Sequence[str], scope: str | None) -> list[Entry]:
        """Like `approve`, for all of these or none."""
        from memroute.actions import proposals

        return self._change(proposals.approve, ids, scope)

    def reject_all(self, ids: Sequence[str]) -> list[Entry]:
        from memroute.actions import proposals

        return self._change(proposals.reject, ids)

    def to_purge(self, given: str) -> Entry:
        """Get the entry that `forget` would purge, to ask about it."""
        from memroute.actions import lost, purge

        def find(workspace: Workspace) -> Entry:
            return lost.named(workspace, given) or workspace.entry(purge.target(workspace, given))

        return self._run(find)

    def conflicts(self) -> list[Conflict]:
        """List the pairs of entries that may contradict each other, and that can be settled."""
        from memroute.actions import conflicts

        return self._run(conflicts.conflicts)

    def conflict(self, first: str, second: str) -> Conflict | None:
        from memroute.actions import conflicts

        return self._run(conflicts.conflict, first, second)

    def supersede(self, new: str, old: str) -> Entry:
        """Settle a conflict in favour of `new`, and give the entry that has ended."""
        from memroute.actions import conflicts

        return self._change(conflicts.supersede, new, old)

    def merge_versions(self, path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
        """Merge three versions of a memory file for git. Give None if a person has to decide."""
        from memroute.actions.merging import merge_versions

        return self._run(merge_versions, path, base, ours, theirs)

    def backup_is_due(self) -> bool:
        from memroute.transfer.backup import daily

        return self._run(daily.is_due)

    def daily_backup(self) -> None:
        from memroute.transfer.backup import daily

        self._run(daily.back_up_if_due)
