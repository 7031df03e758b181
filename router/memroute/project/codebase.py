"""Looking up files and identifiers in the project's code and its git history."""

import os
import re
from collections.abc import Iterable
from functools import cached_property

from memroute.model.store import STORE_NAME
from memroute.project.git import git, git_or_none
from memroute.text import globs

# Memory itself, and prose, would keep every name alive.
_CODE = ("--", ".", f":(exclude,glob)**/{STORE_NAME}/**", ":(exclude)*.md")
_BARE_DIFF = ("-U0", "--no-color", "--no-ext-diff", "--no-textconv")
_COMMITS = "2000"
_NAMES_AT_ONCE = 200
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

    def is_ignored(self, path: str) -> bool:
        """Tell whether git ignores a path. Such a file, a build product say, may be missing."""
        return bool(self._git("check-ignore", "--", path))

    def was_deleted(self, path: str) -> bool:
        """Tell whether git once tracked a file at exactly this path, where there is none now."""
        return path in self._deleted and not self._exists(path)

    def renamed(self, named: str) -> str | None:
        """Follow a file through the renames in git, and give its present name if it has one."""
        path = next((old for old in self._renames if is_path_suffix(named, old)), None)
        seen = set()
        while path and path not in seen:
            seen.add(path)
            path = self._renames.get(path)
            if path and self._exists(path):
                return path
        return None

    def removed(self, identifiers: Iterable[str]) -> set[str]:
        """Find the identifiers that the code once had and has no more."""
        gone: set[str] = set()
        names = sorted(set(identifiers)) if self.has_git else []
        for at in range(0, len(names), _NAMES_AT_ONCE):
            batch = names[at : at + _NAMES_AT_ONCE]
            patterns = [part for name in batch for part in ("-e", name)]
            held = git_or_none(self.root, "grep", "--untracked", "-IohwF", *patterns, *_CODE)
            if held is not None and (missing := set(batch) - set(held.split())):
                diff = (*_BARE_DIFF, f"-G{'|'.join(missing)}", *_CODE)
                changes = self._git("log", "-n", "200", "-p", "--format=", *diff)
                changes += self._git("diff", *diff)
                gone |= missing.intersection(re.findall(r"\w+", changes))
        return gone

    def _exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def _git(self, *arguments: str) -> str:
        return git(self.root, *arguments) if self.has_git else ""

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        listed = self._git("ls-files", "-z", "-co", "--exclude-standard")
        by_name: dict[str, list[str]] = {}
        for path in listed.split("\0") if self.has_git else self._walk():
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    def _walk(self) -> list[str]:
        paths: list[str] = []
        for folder, children, names in os.walk(self.root):
            children[:] = [c for c in children if not c.startswith(".") and c != "node_modules"]
            prefix = os.path.relpath(folder, self.root).replace(os.sep, "/")
            paths += (f"{prefix}/{name}".removeprefix("./") for name in names)
            if len(paths) > _MOST_FILES:
                break
        return paths

    @cached_property
    def _deleted(self) -> set[str]:
        only = ("--no-renames", "--diff-filter=D", "--name-only", "-z")
        listed = self._git("diff", "HEAD", *only)
        listed += self._git("log", "-n", _COMMITS, "--format=", *only)
        return set(listed.split("\0"))

    @cached_property
    def _renames(self) -> dict[str, str]:
        """The new name of each renamed file, by its latest rename, staged ones included."""
        only = ("-M", "--diff-filter=R", "--name-status", "-z")
        listed = self._git("diff", "--cached", *only)
        listed += self._git("log", "-n", _COMMITS, "--format=", *only)
        found = re.findall("R[0-9]+\0([^\0]+)\0([^\0]+)\0", listed)
        return dict(reversed(found))
