"""The journal file: a line of JSON for each acknowledged change, in every project of this user.

It lies in the global folder, so it outlives a work tree, and is neither synced nor backed up. A
line holds whole the lines that were saved, with when, where and on which branch.
"""

import contextlib
import json
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import datetime

from memroute.markdown.checksum import is_brief
from memroute.model import limits
from memroute.model.errors import MemrouteError
from memroute.model.record import Record
from memroute.project.identity import current_branch, identity
from memroute.store import durable
from memroute.store.journal import Write
from memroute.store.lock import locked
from memroute.store.undo.patches import Hunk, Patch, patch_of
from memroute.store.walk import TEMPORARY_SUFFIX, is_markdown
from memroute.store.workspace import Workspace

_TIMEOUT = 2  # seconds; a save is waiting
_SHORTEST_QUOTATION = 8
_NOT_UTF8 = re.compile("[\0\udc80-\udcff]")


class Change(Record):
    """What one call did to the memory files. The calls of one command share an `id`."""

    id: str
    command: str
    time: str
    project: str | None  # where it was run
    branch: str | None
    patches: list[Patch]  # in the order in which they were written
    obstacle: str | None = None  # why it can't be undone
    # Its work tree, and the fields of its `Identity`, by which the others know it once it is gone.
    root: str | None = None
    checkout: Mapping[str, list[str]] = {}


@contextlib.contextmanager
def recording(workspace: Workspace, command: str) -> Iterator[None]:
    """Add what the block writes to the journal, even if it then fails.

    A command that fails or changes nothing is added too, so that an `undo` which is meant for it
    does not take back the one before.
    """
    workspace.writes.clear()
    try:
        yield
    finally:
        # A brief is no change, and nobody has asked for a capture.
        counts = command not in ("compile", "capture") and os.path.exists(_path(workspace))
        writes = [write for write in workspace.writes.values() if _is_memory(workspace, write)]
        if writes or counts:
            _record(workspace, command, writes)


def _record(workspace: Workspace, command: str, writes: list[Write]) -> None:
    """Add a change. A failure is only a warning, since the change itself stands."""
    root = workspace.project.root
    change = Change(
        id=workspace.change_id,
        command=command,
        time=f"{workspace.today}T{datetime.now():%H:%M:%S}",
        project=workspace.project.folder,
        branch=current_branch(workspace.project.work_tree),
        patches=[] if command == "purge" else list(map(patch_of, writes)),
        obstacle="a purge is for good" if command == "purge" else None,
        root=root,
        checkout=identity(root).to_dict() if root else {},
    )
    line = _line(change)
    if len(line) > (most := limits.JOURNAL_BYTES // 2):
        cause = f"it is over the limit of {most // 10**6} MB for one change"
        workspace.warn(f"`memroute undo` can't take this back: {cause}")
        line = _line(change.replace(patches=[], obstacle=cause))
    try:
        _append(workspace, line)
    except (MemrouteError, OSError) as error:
        cause = f"can't write {_path(workspace)}: {getattr(error, 'strerror', error)}"
        workspace.warn(f"`memroute undo` won't know of this change: {cause}")


def _is_memory(workspace: Workspace, write: Write) -> bool:
    """Leave out what memroute derives or keeps by itself: the briefs, and git's files."""
    if write.old == write.new or write.store not in workspace.project.writable:
        return False
    if is_markdown(write.file):
        return not is_brief(write.file, write.new or write.old or b"")
    return write.file == "config.json" or write.file.startswith("templates/")


def last(workspace: Workspace) -> Change | None:
    """Get the latest change that was made from this project, with all its calls as one."""
    ours = [change for change in read(workspace) if change.project == workspace.project.folder]
    calls = [change for change in ours if change.id == ours[-1].id]
    if not calls:
        return None
    return calls[0].replace(
        patches=[patch for call in calls for patch in call.patches],
        obstacle=next(filter(None, (call.obstacle for call in calls)), None),
    )


def projects(workspace: Workspace) -> set[str]:
    """Give the folders of the projects from which something was changed."""
    return {change.project for change in read(workspace) if change.project}


def drop(workspace: Workspace, change_id: str) -> None:
    _rewrite(workspace, lambda changes: [change for change in changes if change.id != change_id])


def scrub(workspace: Workspace, ids: Collection[str], texts: Collection[str]) -> None:
    """Empty each change that touched these entries, since it may hold any earlier wording."""
    parts = [row for text in texts for row in text.splitlines() if len(row) >= _SHORTEST_QUOTATION]
    sought = [" ".join(words.split()) for words in (*ids, *texts, *parts) if words.strip()]

    def may_hold_them(patch: Patch) -> bool:
        lines = [line for hunk in patch.hunks for line in (*hunk.removed, *hunk.added)]
        lines += [line for hunk in patch.hunks for line in hunk.headings]
        words = " ".join(" ".join(lines).split())
        is_unsearchable = _NOT_UTF8.search(words) is not None
        return patch.note in ids or is_unsearchable or any(each in words for each in sought)

    def scrubbed(changes: list[Change]) -> list[Change]:
        hit = {change.id for change in changes if any(map(may_hold_them, change.patches))}
        cause = "an entry in it has been purged"
        return [c.replace(patches=[], obstacle=cause) if c.id in hit else c for c in changes]

    _rewrite(workspace, scrubbed)


def _path(workspace: Workspace) -> str:
    return workspace.project.store("global").path(".journal/changes.jsonl")


@contextlib.contextmanager
def _holding(workspace: Workspace, timeout: float) -> Iterator[str]:
    """Lock the journal, and yield its path. Take this after any store's lock, never before."""
    folder = os.path.dirname(_path(workspace))
    durable.make_private_folder(folder)
    with locked([folder], timeout):
        for name in os.listdir(folder):
            if name.endswith(TEMPORARY_SUFFIX):
                os.unlink(os.path.join(folder, name))
        yield _path(workspace)


def _append(workspace: Workspace, line: bytes) -> None:
    """Add a line, without waiting for the disk. Past the limit, the older half goes."""
    with _holding(workspace, min(workspace.timeout, _TIMEOUT)) as path:
        with open(path, "ab") as file:
            file.write(line)
            is_full = file.tell() > limits.JOURNAL_BYTES
        if is_full:
            raw = durable.read(path) or b""
            cut = raw.index(b"\n", len(raw) - limits.JOURNAL_BYTES // 2)
            # Never keep half a command. Each line opens with its id.
            gone = {line.partition(b",")[0] for line in raw[:cut].splitlines()}
            kept = [line for line in raw[cut:].splitlines() if line.partition(b",")[0] not in gone]
            durable.commit(path, raw, b"".join(b"\n" + line for line in kept))


def _rewrite(workspace: Workspace, plan: Callable[[list[Change]], list[Change]]) -> None:
    if os.path.exists(_path(workspace)):
        with _holding(workspace, workspace.timeout) as path:
            raw = durable.read(path)
            durable.commit(path, raw, b"".join(map(_line, plan(_parsed(raw or b"")))))


def read(workspace: Workspace) -> list[Change]:
    path = _path(workspace)
    return _parsed(durable.read(path) or b"") if os.path.exists(path) else []


def _line(change: Change) -> bytes:
    """Spell a change. The break comes first, so a line that a crash cut off spoils no other."""
    return b"\n" + json.dumps(change.to_dict(), separators=(",", ":")).encode()


def _parsed(raw: bytes) -> list[Change]:
    changes = []
    for line in raw.splitlines():
        with contextlib.suppress(ValueError, TypeError, KeyError):
            fields = json.loads(line)
            patches = [
                Patch(**{**patch, "hunks": [Hunk(**hunk) for hunk in patch["hunks"]]})
                for patch in fields["patches"]
            ]
            if all(name in fields or hasattr(Change, name) for name in Change._fields):
                changes.append(Change(**{**fields, "patches": patches}))
    return changes
