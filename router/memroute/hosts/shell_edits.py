"""The files that an agent's shell command has written, as they lie on disk afterwards."""

import os
from itertools import islice

from memroute.text.shell import Write, writes

_MOST_FILES = 20


def edited_files(line: str, folder: str) -> list[str]:
    """List the absolute paths that a line wrote. `folder` is the agent's, before or after it."""
    found = (path for write in writes(line)[:_MOST_FILES] for path in _paths(write, folder))
    return list(dict.fromkeys(found))[:_MOST_FILES]


def _paths(write: Write, folder: str) -> list[str]:
    # The host may name the folder that the line's `cd` has already led to.
    bases = [os.path.join(folder, os.path.expanduser(write.folder)), folder]
    bases = [base for base in bases if os.path.isdir(base)] or bases
    paths = [os.path.join(base, os.path.expanduser(write.path)) for base in bases]
    path = next(filter(os.path.lexists, paths), paths[0])
    if write.name and (path.endswith("/") or os.path.isdir(path)):
        path = os.path.join(path, write.name)
    if "*" not in path and "?" not in path:
        return [os.path.normpath(path)]
    import glob

    return [os.path.normpath(found) for found in islice(glob.iglob(path), _MOST_FILES)]
