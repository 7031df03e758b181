"""The files that an agent's shell command shows, has written or is about to write."""

import os
from itertools import islice

from memroute.project.paths import plain
from memroute.text.shell import Write, commands, removals, writes

_MOST_FILES = 20
_MOST_AT_STAKE = 200
_VIEWERS = {"cat", "sed", "head", "tail", "nl", "less", "bat", "Get-Content"}


def edited_files(line: str, folder: str) -> list[str]:
    """List the absolute paths that a line wrote. `folder` is the agent's, before or after it."""
    found = (path for write in writes(line)[:_MOST_FILES] for path in _paths(write, folder))
    return list(dict.fromkeys(found))[:_MOST_FILES]


def shown_files(line: str, folder: str) -> list[str]:
    """List the absolute paths of the files that a line printed, for a host that reads that way."""
    if not any(viewer in line for viewer in _VIEWERS):
        return []
    named = (
        Write(folder=command.folder, path=word)
        for command in commands(line)
        if command.words and os.path.basename(command.words[0]) in _VIEWERS
        for word in command.words[1:]
    )
    found = (path for file in islice(named, _MOST_AT_STAKE) for path in _paths(file, folder))
    return list(dict.fromkeys(filter(os.path.isfile, found)))[:_MOST_FILES]


def files_at_stake(line: str, folder: str) -> list[str]:
    """List the absolute paths that a line would write or remove, if it were run in `folder`."""
    found: list[str] = []
    for write in [*writes(line), *removals(line)][:_MOST_AT_STAKE] if line else ():
        path = os.path.join(folder, *map(_native, (write.folder, write.path)))
        found += _expanded(path, write.name, _MOST_AT_STAKE - len(found))
    return found


def _native(path: str) -> str:
    return plain(os.path.expanduser(path))


def _paths(write: Write, folder: str) -> list[str]:
    # The host may name the folder that the line's `cd` has already led to.
    bases = [os.path.join(folder, _native(write.folder)), folder]
    bases = [base for base in bases if os.path.isdir(base)] or bases
    paths = [os.path.join(base, _native(write.path)) for base in bases]
    return _expanded(next(filter(os.path.lexists, paths), paths[0]), write.name, _MOST_FILES)


def _expanded(path: str, name: str, most: int) -> list[str]:
    """List the files that a glob means. A folder stands for the file in it that has this `name`."""
    if name and (path.endswith("/") or os.path.isdir(path)):
        path = os.path.join(path, name)
    if "*" not in path and "?" not in path:
        return [os.path.normpath(path)]
    import glob

    return [os.path.normpath(found) for found in islice(glob.iglob(path), max(most, 0))]
