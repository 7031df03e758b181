"""The guards that stop a command, or a change to a file."""

import os
from collections.abc import Sequence

from memroute.hosts.shell_edits import files_at_stake
from memroute.model.entry import StoredEntry
from memroute.model.record import Record
from memroute.model.store import is_within
from memroute.model.ties import Tie, guard_key
from memroute.project.paths import as_on_disk
from memroute.recall.triggers import Accept, Match
from memroute.store.workspace import Workspace
from memroute.text.display import encodable
from memroute.text.shell import commands

_VERBS = {"deny": "stops", "ask": "asks before"}


class GuardTrigger(Record):
    """A shell line that is about to run, or files that are about to be written.

    It matches the guards that deny this or, if there are none, those that ask.
    """

    line: str
    files: Sequence[str]

    def matches(self, workspace: Workspace, accept: Accept) -> list[Match]:
        line = encodable(self.line)
        paths = [*map(encodable, self.files), *files_at_stake(line, workspace.start)]
        found = [*_by_command(workspace, line), *_by_file(workspace, paths)]
        accepted = ((accept(item), what) for item, what in found)
        armed = [(item, what) for item, what in accepted if item and item.status == "active"]
        denying = [(item, what) for item, what in armed if item.guard == "deny"]
        return [
            Match(item=item, why=_why(workspace, item, what), score=1)
            for item, what in denying or armed
        ]


def _by_command(workspace: Workspace, line: str) -> list[tuple[StoredEntry, str]]:
    if not line:
        return []
    from memroute.text.command_patterns import matches, programs

    def stops(tie: Tie) -> bool:
        meant = (command for command in commands(line) if matches(tie.name, command))
        return any(not any(matches(other, each) for other in tie.unless) for each in meant)

    keys = {guard_key(name) for command in commands(line) for name in programs(command) if name}
    found = workspace.index.filed_under(keys, stops)
    return [(item, f"`{tie.name.strip('`')}`") for item, tie in found]


def _by_file(workspace: Workspace, given: list[str]) -> list[tuple[StoredEntry, str]]:
    paths = {path for each in given for path in _spellings(workspace, each)}
    folders = [workspace.project_path(path) for path in given if os.path.isdir(path)]

    def stops(tie: Tie) -> bool:
        # A glob such as `*.lock` is about the project's files only.
        reached = (path for path in paths if _is_outside(path) == _is_outside(tie.name))
        return any(map(tie.matches, reached)) or any(_lies_in(tie, each) for each in folders)

    found = workspace.index.filed_under([guard_key()] if paths else [], stops)
    return [(item, f"a change to {tie.name}") for item, tie in found]


def _spellings(workspace: Workspace, given: str) -> list[str]:
    """Spell a file as `files` might: also where a link leads, and from the home folder."""
    whole, home = workspace.user_path(given), os.path.expanduser("~")
    paths = [workspace.project_path(path) for path in (given, os.path.realpath(whole))]
    return [*paths, f"~/{as_on_disk(whole, home)}"] if is_within(whole, home) else paths


def _is_outside(path: str) -> bool:
    return path.startswith(("/", "~/")) or os.path.isabs(path)


def _lies_in(tie: Tie, folder: str) -> bool:
    """Tell whether removing a folder takes a guard's files with it."""
    name = tie.name.removeprefix("./")
    return not _is_outside(name) if folder == "." else name.startswith(f"{folder}/")


def _why(workspace: Workspace, item: StoredEntry, what: str) -> str:
    if workspace.is_stored(item):
        lifting = f"`memroute edit {item.id} --guard off`"
    else:
        lifting = f"an edit of {workspace.project_path(item.path)}"
    return f"its guard {_VERBS[item.guard or '']} {what}; a person can lift it with {lifting}"
