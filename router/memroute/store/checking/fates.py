"""What became of the missing paths that entries name. Git is asked once, and its answer kept."""

import json
import os
from collections.abc import Collection

from memroute.model.claims import Fate
from memroute.project.identity import current_branch, git_folder
from memroute.project.work_tree import WorkTree
from memroute.store.index.freshness import stamp
from memroute.store.index.index import Index

_MEMO = "fates"
_PATIENT_SECONDS = 20.0


class Fates:
    """`seconds` is a hook's time for git. If that runs out, the next command asks again."""

    def __init__(self, tree: WorkTree, index: Index, today: str, seconds: float | None) -> None:
        self._tree = tree
        self._root = tree.root or ""
        self._index = index
        self._today = today
        self._seconds = seconds
        self._known: dict[str, Fate] | None = None
        self._is_kept = True
        self._has_asked = False

    def of(self, path: str) -> Fate:
        """Give a missing path's fate.

        Since git is slow to start, it is asked of all at once, unless this may be the one new path.
        """
        if not self._tree.exists(".git"):
            return Fate(state="untracked")
        if self._known is None:
            self._known = self._kept()
        if path not in self._known:
            missing = {path}
            if self._has_asked or not self._known:
                missing |= self._missing()
                self._known = {n: f for n, f in self._known.items() if not self._tree.exists(n)}
            self._known |= self._ask(missing - self._known.keys())
            self._has_asked = True
            if self._is_kept:
                fates = {name: vars(fate) for name, fate in self._known.items()}
                self._index.keep(_MEMO, self._git_state(), json.dumps([self._sitting(), fates]))
        return self._known[path]

    def settle(self, fates: dict[str, Fate]) -> None:
        """Answer from these, which a deeper look has found, in place of what is kept."""
        self._known, self._is_kept = fates, False

    def former_paths(self, path: str) -> list[str]:
        """List the paths by which entries know a file that has been renamed, or its folder has."""
        if not self._tree.exists(".git"):
            return []
        renames = json.loads(self._index.cached("renames", self._git_state(), self._renames))
        return [old + path[len(new) :] for old, new in renames if f"{path}/".startswith(f"{new}/")]

    def _renames(self) -> str:
        fates = ((path, self.of(path)) for path in sorted(self._missing()))
        return json.dumps([(path, fate.now) for path, fate in fates if fate.now])

    def _missing(self) -> set[str]:
        missing = set()
        for claims in self._index.all_claims().values():
            for name in (*claims.files, *claims.paths):
                if not any(map(self._tree.exists, spellings := claims.spellings(name))):
                    missing.update(spellings)
        return missing

    def _kept(self) -> dict[str, Fate]:
        state, value = self._index.kept(_MEMO)
        sitting, kept = json.loads(value or '["", {}]')
        fates = {path: Fate._of(fields) for path, fields in kept.items()}
        if state != self._git_state():
            # Most missing paths are examples, and a hook need not ask of them at every commit.
            is_same = self._seconds and sitting == self._sitting()
            return {p: f for p, f in fates.items() if is_same and f.state == "untracked"}
        return {
            path: fate
            for path, fate in fates.items()
            if self._seconds or fate.state != "unsure"
            if not fate.now or self._tree.exists(fate.now)
        }

    def _ask(self, paths: Collection[str]) -> dict[str, Fate]:
        from memroute.project.git import GitError
        from memroute.project.history import RECENT_COMMITS, History

        try:
            seconds = self._seconds or _PATIENT_SECONDS
            fates = History(self._root, RECENT_COMMITS, seconds).fates(paths)
        except GitError:
            return dict.fromkeys(paths, Fate(state="unsure"))
        if not self._seconds:
            self._index.drop_cached("renames")  # a hook may have run out of time
        return fates

    def _git_state(self) -> str:
        """Sum up what changes with every commit, checkout and `git add`, without starting git."""
        folder = git_folder(self._root)
        files = f"{folder}/index", f"{folder}/logs/HEAD", f"{self._root}/.gitignore"
        return " ".join(stamp(os.stat(file)) for file in files if os.path.exists(file))

    def _sitting(self) -> str:
        return f"{self._today} {current_branch(self._root)}"
