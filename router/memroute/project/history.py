"""Asking git what became of paths that are not in the work tree.

Only git's plumbing is used, whose answers don't depend on anyone's settings.
"""

import os
import re
import time
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property

from memroute.model.claims import Fate
from memroute.project.git import SECONDS, run

RECENT_COMMITS = 2000
_LONGEST_CHAIN = 12
_PATHS_AT_ONCE = 300
_RENAMES = ("-M", "-l3000", "--diff-filter=RD", "--name-status", "-z")
_UNCOMMITTED = ""
_SETTINGS = ("-c", f"core.excludesFile={os.devnull}", "-c", "protocol.allow=never")

Moves = dict[str, str]  # each path that a change took away, and its new path or ""


class History:
    """The last `commits` of a repository, or all. Raises `GitError` once `seconds` have passed."""

    def __init__(self, root: str, commits: int | None = None, seconds: float = 5 * SECONDS) -> None:
        self._root = root
        self._limit = [f"--max-count={commits}"] if commits else []
        self._deadline = time.monotonic() + seconds
        self._moves: dict[str, Moves] = {}

    def fates(self, paths: Collection[str]) -> dict[str, Fate]:
        """Follow each file or folder through its renames, staged ones included."""
        fates = {path: Fate(state="untracked", alike=self.ending_with(path)[:3]) for path in paths}
        # A sparse checkout leaves out files that are still part of the project.
        absent = [*self._ignored(paths), *filter(self._is_left_out, paths)]
        following = {path: path for path in paths if path not in absent}
        for path in absent:
            fates[path] = fates[path].replace(state="ignored")
        for _ in range(_LONGEST_CHAIN):
            steps = self._last_steps(set(following.values()))
            ahead = {path: steps[at] for path, at in following.items() if at in steps}
            following = {}
            for path, (commit, new) in ahead.items():
                if fates[path].state == "untracked":
                    fates[path] = fates[path].replace(state="deleted", was=path, commit=commit)
                if new and os.path.lexists(os.path.join(self._root, new)):
                    fates[path] = fates[path].replace(state="renamed", now=new)
                elif new:
                    following[path] = new
        return fates

    def ending_with(self, name: str) -> list[str]:
        """List the existing files and folders whose path ends with these names."""
        alike = self._by_name.get(name.rpartition("/")[2], ())
        paths = (path for path in alike if path.endswith(f"/{name}"))
        return [path for path in paths if os.path.lexists(os.path.join(self._root, path))]

    def git(self, *arguments: str, feed: str = "") -> str:
        """Give git's output, which is empty if it fails."""
        seconds = max(self._deadline - time.monotonic(), 0.001)
        options = ("--no-optional-locks", *_SETTINGS)
        done = run(self._root, *options, *arguments, feed=os.fsencode(feed), seconds=seconds)
        return done.stdout.decode(errors="replace")

    def _last_steps(self, paths: set[str]) -> dict[str, tuple[str, str]]:
        """Find the commit that last took each path away, and where to, if it renamed it."""
        steps = {}
        for path in paths:
            if path in self._tracked:
                steps[path] = (_UNCOMMITTED, "")
            elif (new := _destination(path, self._moves_of(_UNCOMMITTED))) is not None:
                steps[path] = (_UNCOMMITTED, new)
        for path, commit in self._removing_commits(sorted(paths - steps.keys())).items():
            steps[path] = (commit, _destination(path, self._moves_of(commit)) or "")
        return steps

    def _removing_commits(self, paths: list[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        only = ("-r", "--no-renames", "--diff-filter=D", "--name-status", "-z")
        for at in range(0, len(paths), _PATHS_AT_ONCE):
            batch = paths[at : at + _PATHS_AT_ONCE]
            asked = ("--literal-pathspecs", "diff-tree", "--stdin", *only, "--", *batch)
            listed, commit = self.git(*asked, feed=self._commits), ""
            for new_commit, file in re.findall("([0-9a-f]{40,})[\0\n]|D\0([^\0]*)\0", listed):
                commit = new_commit or commit
                for path in _with_folders([file]):
                    found.setdefault(path, commit)
        return {path: found[path] for path in paths if path in found}

    def _moves_of(self, commit: str) -> Moves:
        if commit not in self._moves:
            if commit == _UNCOMMITTED:
                listed = self.git("diff-index", "--cached", *_RENAMES, "HEAD", "--")
            else:
                listed = self.git("diff-tree", "-r", "--no-commit-id", *_RENAMES, commit)
            found = re.findall("R[0-9]+\0([^\0]+)\0([^\0]+)\0|D\0([^\0]+)\0", listed)
            self._moves[commit] = {old or deleted: new for old, new, deleted in found}
        return self._moves[commit]

    def _ignored(self, paths: Collection[str]) -> list[str]:
        """List the paths that git ignores, as files or as folders. A build may yet make them."""
        # Git gives up on all of them if one lies behind a link or in a submodule.
        plain = [path for path in paths if not self._lies_in_a_file(path)]
        feed = "".join(f"./{path}\0./{path}/\0" for path in plain)
        listed = self.git("check-ignore", "--stdin", "-z", feed=feed).split("\0")
        return [path for path in plain if f"./{path}" in listed or f"./{path}/" in listed]

    def _lies_in_a_file(self, path: str) -> bool:
        return any(folder in self._files for folder in _with_folders([path]) - {path})

    def _is_left_out(self, path: str) -> bool:
        return path in self._sparse or self._lies_in_a_file(path)

    @cached_property
    def _commits(self) -> str:
        return self.git("rev-list", "--no-merges", "--date-order", *self._limit, "HEAD", "--")

    @cached_property
    def _files(self) -> dict[str, str]:
        """Each file in git's index, with the letter that `git ls-files -t` gives it."""
        return {row[2:]: row[0] for row in self.git("ls-files", "-tz").split("\0") if row}

    @cached_property
    def _tracked(self) -> set[str]:
        return _with_folders(self._files)

    @cached_property
    def _sparse(self) -> set[str]:
        return _with_folders(path for path, letter in self._files.items() if letter == "S")

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in sorted(self._tracked):
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name


def _with_folders(files: Iterable[str]) -> set[str]:
    """Give these files, and every folder above one of them."""
    found: set[str] = set()
    for path in files:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found


def _destination(path: str, moves: Moves) -> str | None:
    """Give where a change moved a path: "" for nowhere, or None if it did not touch it.

    A folder has moved to where most of its files went.
    """
    if path in moves:
        return moves[path]
    inside = {old[len(path) :]: new for old, new in moves.items() if old.startswith(f"{path}/")}
    votes = Counter(new.removesuffix(rest) for rest, new in inside.items() if new.endswith(rest))
    for folder, count in votes.most_common(1):
        if 2 * count > len(inside):
            return folder
    return "" if inside else None
