"""Asking git what became of the paths and names that the work tree no longer has.

No answer may depend on the user's git settings, so nearly all of it is git's plumbing.
"""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from memroute.model.claims import Fate
from memroute.model.errors import MemrouteError, UsageError
from memroute.model.store import STORE_NAME
from memroute.project.git import SECONDS
from memroute.project.paths import by_name
from memroute.project.plumbing import Plumbing
from memroute.project.work_tree import WorkTree

RECENT_COMMITS = 2000
_LONGEST_CHAIN = 12
_PATHS_AT_ONCE = 300
_RENAMES = ("-M", "-l3000", "--diff-filter=RD", "--name-status", "-z")
_STAGED, _SINCE_BASE = "staged", "since base"  # changes that are no commit
_MOST_VERSIONS = 20_000
_PLAIN_GREP = (
    *("--untracked", "-IohwE", "--no-color", "--no-line-number", "--no-column"),
    "--no-recurse-submodules",
)
# Memory itself, and prose, would keep every name alive.
_CODE = ("--", ".", f":(exclude,glob)**/{STORE_NAME}/**", ":(exclude)*.md", ":(exclude)*.mdc")

Moves = dict[str, str]  # each path that a change took away, and its new path or ""


class History(Plumbing):
    """A repository's commits: all, the last `commits`, or those `since` a ref."""

    def __init__(
        self,
        root: str,
        commits: int | None = None,
        seconds: float = 5 * SECONDS,
        since: str | None = None,
    ) -> None:
        super().__init__(root, seconds)
        self._moves: dict[str, Moves] = {}
        self.base = "" if since is None else self._fork_point(since)
        self._limit = [f"--max-count={commits}"] if commits else []
        self._limit += [f"^{self.base}"] if self.base else []

    def _fork_point(self, ref: str) -> str:
        """Find where HEAD's history leaves that of a ref, as a pull request's diff does."""
        if ref == "HEAD" and not self.commit(ref):  # the first commit is about to be made
            return self.git("hash-object", "-t", "tree", "--stdin").strip()
        commit = self.commit(ref)
        if base := commit and self.git("merge-base", commit, "HEAD").strip():
            return base
        if self.is_shallow():
            raise MemrouteError(
                f"this clone is shallow, and its history does not reach {ref!r}. "
                "Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`"
            )
        if commit:
            raise UsageError(f"--since: {ref!r} has no commit in common with HEAD")
        raise UsageError(f"--since: git knows no commit {ref!r}. Give one such as origin/main")

    def fates(self, paths: Collection[str], by_ending: bool = False) -> dict[str, Fate]:
        """Follow each file or folder through its renames, staged ones included.

        With `by_ending`, which is slow, a file's path may lack its first folders.
        """
        fates = self._exact_fates(paths)
        unknown = [p for p, fate in fates.items() if fate.state == "untracked" and not fate.alike]
        partial = [p for p in unknown if os.path.splitext(p)[1]]  # `origin/main` is no file
        whole = self._completed(partial) if by_ending and partial else {}
        found = self._exact_fates(set(whole.values()))
        return {**fates, **{path: found[full] for path, full in whole.items()}}

    def _completed(self, endings: list[str]) -> dict[str, str]:
        """Map each ending to the path, of those that end so, that was removed last."""
        removed = [path for path in self._files if not self._exists(path)]
        removed += [*self._moves_of(_STAGED), *(file for _, file in self._removals([]))]
        named = by_name(removed)
        return {
            ending: path
            for ending in endings
            for path in reversed(named.get(ending.rpartition("/")[2], ()))
            if path.endswith(f"/{ending}")
        }

    def _exact_fates(self, paths: Collection[str]) -> dict[str, Fate]:
        fates = {path: Fate(state="untracked", alike=self._ending_with(path)[:3]) for path in paths}
        # A sparse checkout leaves out files that are still part of the project.
        absent = [*self._ignored(paths), *filter(self._is_left_out, paths)]
        following = {path: path for path in paths if path not in absent}
        for path in absent:
            fates[path] = fates[path].replace(state="ignored")
        for _ in range(_LONGEST_CHAIN):
            steps = self._last_steps(set(following.values()))
            ahead = {path: steps[at] for path, at in following.items() if at in steps}
            following = {}
            for path, new in ahead.items():
                if fates[path].state == "untracked":
                    fates[path] = fates[path].replace(state="deleted", was=path)
                if new and self._exists(new):
                    fates[path] = fates[path].replace(state="renamed", now=new)
                elif new:
                    following[path] = new
        return fates

    def _ending_with(self, name: str) -> list[str]:
        """List the existing files and folders whose path ends with these names."""
        alike = self._by_name.get(name.rpartition("/")[2], ())
        paths = (path for path in alike if path.endswith(f"/{name}"))
        return [path for path in paths if self._exists(path)]

    def at_base(self, path: str) -> str | None:
        """Give a file's text at the base, or None if there was no such path."""
        return next(iter(self._texts([f"{self.base}:{path}"])), None)

    def beside(self, path: str, file: str) -> str:
        """Give a file's text in the last commit that had `path`, which has been removed since."""
        commit = "HEAD"
        if not self.git("rev-parse", "--quiet", "--verify", f"HEAD:{path}"):
            removal = self._removing_commits([path]).get(path)
            commit = f"{removal}^" if removal else self.base or commit
        return next(iter(self._texts([f"{commit}:{file}"])), None) or ""

    def name_at_base(self, path: str) -> str:
        return next((old for old, new in self._moves_of(_SINCE_BASE).items() if new == path), path)

    def former_versions(self, names: Collection[str]) -> list[tuple[str, str]]:
        """List the path and text of each earlier version of the files so named, newest first."""
        only = ("-z", "--no-renames", "--", *(f":(glob)**/{name}" for name in names))
        listed = self.git("diff-index", self.base or "HEAD", *only)
        listed += self.git("diff-tree", "--stdin", "-r", *only, feed=self._commits)
        changes = re.findall(r":\d+ \d+ (\w+) \w+ [MD]\0([^\0]+)\0", listed)
        paths = dict(changes[:_MOST_VERSIONS])
        return [
            (path, text or "")
            for path, text in zip(paths.values(), self._texts(paths), strict=False)
        ]

    def removed_names(self, identifiers: set[str]) -> dict[str, list[str]]:
        """Map each identifier that the code had lately, and has no more, to the lines it was in."""
        if not identifiers:
            return {}
        only = ("-p", "-U0", "--no-renames", *_CODE)
        changes = self.git("diff-index", self.base or "HEAD", *only)
        if self.base:  # one diff then has all that was taken out
            return _lines_taken_out(changes, self._absent(_lines_taken_out(changes, identifiers)))
        if missing := self._absent(identifiers):
            recent = "".join(self._commits.splitlines(keepends=True)[:RECENT_COMMITS])
            pickaxe = f"-G{'|'.join(sorted(missing))}"
            changes += self.git("diff-tree", "--stdin", "-r", pickaxe, *only, feed=recent)
        return _lines_taken_out(changes, missing)

    def _absent(self, identifiers: Collection[str]) -> set[str]:
        feed = "|".join(sorted(identifiers))  # git takes 50 times as long over separate patterns
        found = feed and self.git("grep", *_PLAIN_GREP, "-f", "-", *_CODE, feed=feed)
        return set(identifiers) - set(found.split())

    def _exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._root, path))

    def _texts(self, names: Collection[str]) -> Iterator[str | None]:
        for raw in self.objects(names):
            yield None if raw is None else raw.decode("utf-8-sig", "replace")

    def _last_steps(self, paths: set[str]) -> Moves:
        """Find where the change that last took each path away has put it."""
        steps = dict.fromkeys(paths & self._tracked, "")  # deleted, but not yet in git
        steps |= self._steps_in(_STAGED, paths - steps.keys())
        for path, commit in self._removing_commits(sorted(paths - steps.keys())).items():
            steps[path] = _destination(path, self._moves_of(commit)) or ""
        if self.base:  # a merge or a shallow clone may hide the commit
            steps |= self._steps_in(_SINCE_BASE, paths - steps.keys())
        return steps

    def _steps_in(self, change: str, paths: set[str]) -> Moves:
        steps = {path: _destination(path, self._moves_of(change)) for path in paths}
        return {path: new for path, new in steps.items() if new is not None}

    def _removing_commits(self, paths: list[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for at in range(0, len(paths), _PATHS_AT_ONCE):
            for commit, file in self._removals(paths[at : at + _PATHS_AT_ONCE]):
                for path in _with_folders([file]):
                    found.setdefault(path, commit)
        return {path: found[path] for path in paths if path in found}

    def _removals(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        """Yield each commit, newest first, with each file that it took from these paths, or any."""
        only = ("-r", "--no-renames", "--diff-filter=D", "--name-status", "-z", "--", *paths)
        listed = self.git("--literal-pathspecs", "diff-tree", "--stdin", *only, feed=self._commits)
        commit = ""
        for new_commit, file in re.findall("([0-9a-f]{40,})[\0\n]|D\0([^\0]*)\0", listed):
            commit = new_commit or commit
            if file:
                yield commit, file

    def _moves_of(self, change: str) -> Moves:
        if change not in self._moves:
            if change in (_STAGED, _SINCE_BASE):
                start = "HEAD" if change == _STAGED else self.base
                listed = self.git("diff-index", "--cached", *_RENAMES, start, "--")
            else:
                listed = self.git("diff-tree", "-r", "--no-commit-id", *_RENAMES, change)
            found = re.findall("R[0-9]+\0([^\0]+)\0([^\0]+)\0|D\0([^\0]+)\0", listed)
            self._moves[change] = {old or deleted: new for old, new, deleted in found}
        return self._moves[change]

    def _ignored(self, paths: Collection[str]) -> list[str]:
        """List the paths that git ignores, as files or as folders. A build may yet make them."""
        # Git gives up on all of them if one lies behind a link or in a submodule.
        plain = [path for path in paths if not self._lies_in_a_file(path)]
        feed = "".join(f"./{path}\0./{path}/\0" for path in plain)
        listed = self.git("check-ignore", "--stdin", "-z", feed=feed).split("\0")
        return [
            path
            for path in plain
            if f"./{path}" in listed or f"./{path}/" in listed or self._is_ignored_below(path)
        ]

    def _is_ignored_below(self, path: str) -> bool:
        """Tell whether a path is ignored in some package, from whose folder it may be meant."""
        return any(
            f"/{name}\n" in self._ignore_rules for name in _with_folders([path]) if "/" in name
        )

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
    def _ignore_rules(self) -> str:
        """The patterns of every .gitignore, each between a slash and a line break."""
        texts = map(WorkTree(self._root).read, self._by_name.get(".gitignore", ()))
        lines = (line.strip() for text in texts for line in (text or "").splitlines())
        return "".join(f"/{line.rstrip('/*')}\n" for line in lines if line[:1] not in "#!")

    @cached_property
    def _tracked(self) -> set[str]:
        return _with_folders(self._files)

    @cached_property
    def _sparse(self) -> set[str]:
        return _with_folders(path for path, letter in self._files.items() if letter == "S")

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return by_name(sorted(self._tracked))


def _with_folders(files: Iterable[str]) -> set[str]:
    """Give these files, and every folder above one of them."""
    found: set[str] = set()
    for path in files:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found


def _lines_taken_out(diff: str, names: set[str]) -> dict[str, list[str]]:
    """List the lines that a diff removes, for each of these names that stands in one."""
    lines: dict[str, list[str]] = {}
    for line in re.findall(r"(?m)^-(?!-- a/)(.*)", diff):
        for name in names.intersection(re.findall(r"\w+", line)):
            lines.setdefault(name, []).append(line)
    return lines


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
