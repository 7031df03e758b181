"""Looking up the project's files by a name or a glob."""

import fnmatch
import os
from functools import cached_property

from memroute.project.git import git
from memroute.project.paths import by_name, relative
from memroute.text import globs

_MOST_FILES = 200_000


def is_path_suffix(named: str, path: str) -> bool:
    """Tell whether a name is the path, or its last parts: `cart.py` is no `minicart.py`."""
    return f"/{path}".endswith(f"/{named}")


class Codebase:
    """The files of a work tree. Paths are relative to `root`, with forward slashes."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.has_git = os.path.exists(os.path.join(root, ".git"))

    def matches(self, named: str) -> list[str]:
        """List the existing files whose path is `named`, ends with it, or matches it as a glob."""
        if self._exists(named):
            return [named]
        if globs.is_glob(named):
            paths = (path for alike in self._by_name.values() for path in alike)
            return [path for path in paths if globs.matches(named, path)]
        alike = self._by_name.get(named.rpartition("/")[2], ())
        return [path for path in alike if is_path_suffix(named, path) and self._exists(path)]

    def named_like(self, pattern: str) -> list[str]:
        """List the existing files, in any folder, whose name matches a pattern such as `*.mk`."""
        paths = (
            path for name in fnmatch.filter(self._by_name, pattern) for path in self._by_name[name]
        )
        return list(filter(self._exists, paths))

    def _exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        if not self.has_git:
            return by_name(self._walk())
        return by_name(git(self.root, "ls-files", "-z", "-co", "--exclude-standard").split("\0"))

    def _walk(self) -> list[str]:
        paths: list[str] = []
        for folder, children, names in os.walk(self.root):
            children[:] = [c for c in children if not c.startswith(".") and c != "node_modules"]
            prefix = relative(folder, self.root)
            paths += (f"{prefix}/{name}".removeprefix("./") for name in names)
            if len(paths) > _MOST_FILES:
                break
        return paths
