"""`learn`: propose what this project's past sessions said, and what their failures taught."""

import os
from collections.abc import Callable, Iterator

from memroute.actions.capture import sort_out
from memroute.hosts.adapter import History, adapter_of
from memroute.hosts.events import Happening
from memroute.hosts.table import HOSTS
from memroute.model.errors import MemrouteError
from memroute.model.results import Learned
from memroute.project.worktrees import siblings
from memroute.rules.captured import Finding
from memroute.store.workspace import Workspace
from memroute.store.writer import writing
from memroute.text.capture.fixes import Fix, FixFinder
from memroute.text.capture.lasting import lasting_statements

_MOST_FOUND = 10_000


def learn(
    workspace: Workspace,
    since: str | None,
    dry_run: bool,
    on_progress: Callable[[int, int], None] | None,
) -> Learned:
    """Read the transcripts once, the newest first, and write all proposals as one change."""
    if workspace.project.folder is None:
        raise MemrouteError("there is no project here to learn about. Run this inside one")
    store = workspace.project.store("private")
    history = _History(workspace, since or "", on_progress)
    history.read(list(_transcripts(workspace, since)))
    findings = sorted(history.found.values(), key=lambda finding: -len(finding.sessions))
    new, known = sort_out(workspace, findings)
    if dry_run or not new:
        proposed = list(map(workspace.entry, new))
    else:
        with writing(workspace, store, create=True) as writer:
            # A session's hook may have proposed one meanwhile.
            new = [item for item in new if not workspace.index.copies(store.folder, item.id)]
            writer.add_all(store, new)
            proposed = workspace.entries((store.folder, item.id) for item in new)
    return Learned(sessions=history.sessions, proposed=proposed, known=len(known), dry_run=dry_run)


def _transcripts(workspace: Workspace, since: str | None) -> Iterator[tuple[History, str, int]]:
    """List every host's transcripts, each with its reader and its size."""
    trees = _work_trees(workspace)
    for reader in (adapter_of(name).history() for name in HOSTS):
        try:
            yield from ((reader, *found) for found in reader.transcripts(trees, since).items())
        except OSError as error:
            workspace.warn(f"skipped {error.filename}: {error.strerror}")


def _work_trees(workspace: Workspace) -> list[str]:
    """List the project's folder in this work tree and, if it is the top one, in the others."""
    project = workspace.project
    folders = [project.folder or workspace.start]
    if project.work_tree == project.folder:
        folders += [sibling.folder for sibling in siblings(project)]
    return list(dict.fromkeys([*folders, *map(os.path.realpath, folders)]))


class _History:
    """What the sessions read so far have to propose, and in how many of them each thing came up."""

    def __init__(
        self, workspace: Workspace, since: str, on_progress: Callable[[int, int], None] | None
    ) -> None:
        self.found: dict[str, Finding] = {}
        self.sessions = 0
        self._workspace = workspace
        self._since = since
        self._on_progress = on_progress or (lambda done, total: None)
        self._met: set[tuple[str, str]] = set()  # a forked session repeats its parent's rows

    def read(self, transcripts: list[tuple[History, str, int]]) -> None:
        done, total = 0, sum(size for _, _, size in transcripts)
        for reader, path, size in transcripts:
            if len(self.found) >= _MOST_FOUND:
                break
            try:
                self._read_session(reader, path, done, total)
            except OSError as error:
                self._workspace.warn(f"skipped {path}: {error.strerror}")
            done += size
        self._on_progress(total, total)
        if len(self.found) >= _MOST_FOUND:
            self._workspace.warn(f"stopped reading at {_MOST_FOUND:,} findings")

    def _read_session(self, reader: History, path: str, done: int, total: int) -> None:
        fixes, today = FixFinder(), self._workspace.today
        has_any = False
        for happening in reader.happenings(path):
            self._on_progress(min(done + happening.offset, total), total)
            if happening.day and happening.day < self._since:
                continue
            has_any = True
            day = min(happening.day or today, today)
            for text, fix in _worth_keeping(happening, fixes):
                found = Finding(text=text, fix=fix, day=day, last_day=day)
                self._note(found.replace(sessions=frozenset([path])), happening)
        self.sessions += has_any

    def _note(self, finding: Finding, source: Happening) -> None:
        key = finding.id
        if (source.row_id, key) in self._met or len(self.found) >= _MOST_FOUND:
            return
        if source.row_id and len(self._met) < _MOST_FOUND:
            self._met.add((source.row_id, key))
        self.found[key] = self.found.get(key, finding).joined(finding)


def _worth_keeping(happening: Happening, fixes: FixFinder) -> Iterator[tuple[str, Fix | None]]:
    if happening.prompt:
        yield from ((text, None) for text in lasting_statements(happening.prompt))
    elif not happening.command:
        fixes.edited()
    elif fix := fixes.ran(happening.command, happening.error):
        yield fix.text, fix
