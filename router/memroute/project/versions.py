"""The versions of a store's files that git holds, and the commits that made them."""

import os
import re
from collections.abc import Iterable, Sequence

from memroute.model.record import Record
from memroute.model.store import Store
from memroute.project.git import SECONDS, parse_tree
from memroute.project.paths import relative
from memroute.project.plumbing import Plumbing

# By a file's name in the store, its blob before a change and after it. "" is no file.
Blobs = dict[str, tuple[str, str]]

_FORMAT = "--format=%P%x00%an%x00%ae%x00%as"
_RAW = ("diff-tree", "-r", "-z", "--raw", "--no-renames")
_RAW_LINE = re.compile(r"([0-9a-f]{40,})[\0\n]|(:+)([^\0]+)\0([^\0]+)\0")


class Commit(Record):
    id: str
    parents: list[str]  # none where a shallow clone ends
    author: str
    email: str
    date: str  # the day on which it was written, where its author was


class Versions(Plumbing):
    """A store as git sees it: the files that start with `prefix`, in the work tree at `root`."""

    def __init__(self, store: Store, seconds: float = 5 * SECONDS) -> None:
        folder = os.path.realpath(store.folder) if store.allows(store.folder) else store.folder
        self.root = _root(folder, store.boundary if store.scope == "project" else None)
        super().__init__(self.root, seconds)
        inside = relative(folder, self.root)
        self.prefix = "" if inside == "." else f"{inside}/"
        self._only = ("--", f":(literal){self.prefix}") if self.prefix else ("--",)

    @property
    def is_in_git(self) -> bool:
        return os.path.exists(os.path.join(self.root, ".git"))

    def is_readable(self) -> bool:
        """Tell whether git opens the repository. It won't if it is another user's, or damaged."""
        return bool(self.git("rev-parse", "--git-dir"))

    def user(self) -> tuple[str, str]:
        """Give the name and the address under which a commit would be made here."""
        known = re.match("(.*) <(.*)>", self.git("var", "GIT_AUTHOR_IDENT"))
        name, email = known.groups() if known else ("", "")
        return os.environ.get("GIT_AUTHOR_NAME", name), os.environ.get("GIT_AUTHOR_EMAIL", email)

    def commits(self, *revisions: str) -> list[Commit]:
        """List the commits among `revisions` that changed the store, the newest first."""
        options = ("--ignore-missing", "--author-date-order", "--full-history", "--encoding=UTF-8")
        listed = self.git("rev-list", *options, _FORMAT, *revisions, *self._only)
        found = re.findall(r"(?m)^commit (\w+).*\n(.*)\0(.*)\0(.*)\0(.*)", listed)
        return [
            Commit(id=commit, parents=parents.split(), author=author, email=email, date=date)
            for commit, parents, author, email, date in found
        ]

    def changed_in(self, commits: Sequence[Commit]) -> dict[str, list[Blobs]]:
        """Map commits to their changes against each parent. A merge has those against all."""
        feed = "".join(f"{commit.id}\n" for commit in commits)
        return self._parsed(self.git(*_RAW, "--stdin", "--root", "-c", *self._only, feed=feed))

    def changed_between(self, old: str, new: str) -> Blobs:
        """Give the files that differ between two commits. With no `old`, all of them."""
        if not old:
            return {file: ("", blob) for file, blob in self.files(new).items()}
        return self._parsed(self.git(*_RAW, old, new, *self._only)).get("", [{}])[0]

    def files(self, commit: str) -> dict[str, str]:
        """Map the store's files in a commit to their blobs."""
        tree = parse_tree(self._run(("ls-tree", "-rz", commit, *self._only), ""))
        return {
            path.removeprefix(self.prefix): blob
            for path, (mode, blob) in tree.items()
            if _is_file(mode)
        }

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        """Read blobs by their names. Those that are not there are left out."""
        wanted = [name for name in dict.fromkeys(names) if name and "\n" not in name]
        found = zip(wanted, self.objects(wanted), strict=False)
        return {name: raw for name, raw in found if raw is not None}

    def _parsed(self, listed: str) -> dict[str, list[Blobs]]:
        changes: dict[str, list[Blobs]] = {}
        commit = ""
        for opening, colons, facts, path in _RAW_LINE.findall(listed):
            commit = opening or commit
            if colons:  # one for each parent; then come the modes, the blobs and a letter
                words, count = facts.split(), len(colons) + 1
                sides = zip(words[:count], words[count:], strict=False)
                *before, after = (blob if _is_file(mode) else "" for mode, blob in sides)
                by_parent = changes.setdefault(commit, [{} for _ in before])
                for blobs, blob in zip(by_parent, before, strict=True):
                    blobs[path.removeprefix(self.prefix)] = blob, after
        return changes


def _root(folder: str, top: str | None) -> str:
    """Find the nearest work tree that holds a folder, going no higher than `top`."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder in (top, os.path.dirname(folder)):
            break
        folder = os.path.dirname(folder)
    return folder


def _is_file(mode: str) -> bool:
    return mode.startswith("100")
