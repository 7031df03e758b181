"""The global store's repository, driven by plumbing.

Git never touches the store's files here, so it can't replace a link, convert line endings, or stop
in the middle of a merge.
"""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator

from memroute.model.errors import MemrouteError
from memroute.project import git
from memroute.project.git import GitError, Tree
from memroute.text.credentials import mask
from memroute.transfer.store_files import hide_from_git

_APART = ".sync"
_BRANCH = "main"
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_NOBODY = ("-c", "user.name=memroute", "-c", "user.email=memroute@localhost")


class RejectedError(GitError):
    """The remote answered, and said no."""


class NotMemoryError(MemrouteError):
    def __init__(self, remote: str, sign: str) -> None:
        super().__init__(
            f"{without_credentials(remote)} {sign}, so your private memory was not sent there. "
            "Name an empty repository that only you can read."
        )


class Repository:
    def __init__(self, folder: str) -> None:
        self.folder = os.path.realpath(folder)
        own, apart = (os.path.join(self.folder, name) for name in (".git", _APART))
        # A .git inside someone's dotfiles would turn the store into a submodule of theirs.
        self.is_apart = os.path.isdir(apart) or (not os.path.exists(own) and self._is_enclosed())
        self.git_folder = apart if self.is_apart else own

    def _is_enclosed(self) -> bool:
        folder = self.folder
        while folder != (folder := os.path.dirname(folder)):
            if os.path.exists(os.path.join(folder, ".git")):
                return True
        return False

    @property
    def exists(self) -> bool:
        folder = self.git_folder  # in a worktree or a submodule, a file that says where it is
        return os.path.isfile(folder) or os.path.exists(os.path.join(folder, "HEAD"))

    def open(self) -> None:
        """Create it if need be. Only its remote can be asked for before this."""
        if not self.exists:
            if self.is_apart:
                hide_from_git(self.git_folder)
            self._ask("-c", f"init.defaultBranch={_BRANCH}", "init", "-q", "--template=")
            # `init` records where the files are, and the folder may be moved.
            self._run("config", "--unset", "core.worktree")
        self.git_folder = self._ask("rev-parse", "--absolute-git-dir")
        self.digits = len(self._ask("hash-object", "--stdin"))
        unfinished = any(os.path.exists(os.path.join(self.git_folder, n)) for n in _UNFINISHED)
        self.branch = self._maybe("symbolic-ref", "-q", "--short", "HEAD")
        if unfinished or not self.branch:
            raise MemrouteError(
                f"{self.folder} is in the middle of a git merge or rebase, or on no branch. "
                "Finish that with git, then sync again."
            )

    def _run(
        self, *arguments: str, feed: bytes = b"", index: str | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        env = {"GIT_DIR": self.git_folder, "GIT_WORK_TREE": self.folder}
        env |= {"GIT_INDEX_FILE": index} if index else {}
        return git.run(self.folder, *arguments, feed=feed, env=env)

    def _output(self, *arguments: str, feed: bytes = b"", index: str | None = None) -> bytes:
        done = self._run(*arguments, feed=feed, index=index)
        if done.returncode:
            raise GitError(_complaint(done))
        return done.stdout

    def _ask(self, *arguments: str, feed: bytes = b"", index: str | None = None) -> str:
        return os.fsdecode(self._output(*arguments, feed=feed, index=index)).strip()

    def _maybe(self, *arguments: str) -> str | None:
        done = self._run(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def remote(self) -> str | None:
        return self._maybe("config", "--local", "remote.origin.url") if self.exists else None

    def set_remote(self, url: str | None) -> None:
        if url is None:
            self._ask("remote", "remove", "origin")
        else:
            self._ask("remote", "set-url" if self.remote() else "add", "--", "origin", url)

    def head(self) -> str | None:
        return self._maybe("rev-parse", "-q", "--verify", "HEAD")

    def merge_base(self, ours: str | None, theirs: str) -> str | None:
        return ours and self._maybe("merge-base", ours, theirs)

    def tree(self, commit: str | None) -> Tree:
        return git.parse_tree(self._output("ls-tree", "-r", "-z", commit)) if commit else {}

    def read(self, ids: Iterable[str]) -> dict[str, bytes]:
        wanted = sorted(set(ids))
        output = self._output(
            "cat-file", "--batch", feed="".join(f"{i}\n" for i in wanted).encode()
        )
        blobs, at = {}, 0
        for blob in wanted:
            start = output.index(b"\n", at) + 1
            size = output[at:start].split()[-1]
            if not size.isdigit():
                raise GitError(f"{self.git_folder} is damaged; delete it and name the remote again")
            at = start + int(size) + 1
            blobs[blob] = output[start : at - 1]
        return blobs

    def write(self, blobs: Collection[bytes]) -> None:
        if blobs:
            stream = b"".join(b"blob\ndata %d\n%b\n" % (len(raw), raw) for raw in blobs)
            self._output("fast-import", "--quiet", feed=stream)

    def filtered(self, files: Iterable[str]) -> list[str]:
        """The files that git would pass through a filter, such as one that encrypts them."""
        feed = b"".join(os.fsencode(file) + b"\0" for file in files)
        fields = self._ask("check-attr", "-z", "--stdin", "filter", feed=feed).split("\0")
        rows = zip(fields[::3], fields[2::3], strict=False)
        return [file for file, value in rows if value not in ("unspecified", "unset")]

    def ignored(self, files: Collection[str]) -> list[str]:
        """What the top .gitignore names, unless it speaks to a repository around the store."""
        has_rules = os.path.isfile(os.path.join(self.folder, ".gitignore"))
        if self.is_apart or not has_rules or not files:
            return []
        with self._scratch_index(dict.fromkeys(files, ("100644", "1" * self.digits))) as index:
            named = self._ask("ls-files", "-z", "-c", "-i", "-X", ".gitignore", index=index)
        return [file for file in named.split("\0") if file]

    @contextlib.contextmanager
    def _scratch_index(self, tree: Tree) -> Iterator[str]:
        with tempfile.TemporaryDirectory(dir=self.git_folder) as scratch:
            index = os.path.join(scratch, "index")
            self._stage(tree, index)
            yield index

    def _stage(self, tree: Tree, index: str | None) -> None:
        rows = (os.fsencode(f"{mode} {blob}\t{file}\0") for file, (mode, blob) in tree.items())
        self._output("update-index", "-z", "--index-info", feed=b"".join(rows), index=index)

    def commit(self, tree: Tree, parents: list[str], message: str) -> str:
        with self._scratch_index(tree) as index:
            written = self._ask("write-tree", index=index)
        is_known = self._maybe("config", "user.name") and self._maybe("config", "user.email")
        lineage = [argument for parent in parents for argument in ("-p", parent)]
        return self._ask(
            *(() if is_known else _NOBODY), "commit-tree", written, *lineage, "-m", message
        )

    def advance(self, old: str | None, new: str) -> None:
        """Move the branch, and keep `git status` true for whoever looks."""
        before, after = self.tree(old), self.tree(new)
        self._ask("update-ref", "-m", "memroute sync", "HEAD", new, old or "")
        gone = ("0", "0" * self.digits)
        self._stage({file: after.get(file, gone) for file in differing(before, after)}, None)

    def fetch(self) -> tuple[str, str | None]:
        """The remote's branch and its commit. The remote decides, so that all machines agree."""
        rows = [row.split() for row in self._ask("ls-remote", "--symref", "origin").splitlines()]
        heads = [row[-1] for row in rows if row[-1].startswith("refs/heads/")]
        if not heads:
            return self.branch or _BRANCH, None
        upstream = self._maybe("config", f"branch.{self.branch}.merge")
        default = [row[1] for row in rows if row[0] == "ref:" and row[-1] == "HEAD"]
        choices = (upstream, *default, f"refs/heads/{_BRANCH}", "refs/heads/master", *heads)
        head = next(choice for choice in choices if choice and choice in heads)
        branch = head.removeprefix("refs/heads/")
        tracking = f"refs/remotes/origin/{branch}"
        quiet = ("-q", "--no-tags", "--no-recurse-submodules")
        self._ask("-c", "gc.autoDetach=false", "fetch", *quiet, "origin", f"+{head}:{tracking}")
        return branch, self._ask("rev-parse", tracking)

    def push(self, commit: str, branch: str) -> None:
        alone = ("--no-follow-tags", "--no-recurse-submodules")
        done = self._run("push", "--porcelain", *alone, "origin", f"{commit}:refs/heads/{branch}")
        if done.returncode:
            is_refusal = b"\n!\t" in done.stdout or b"403" in done.stderr or done.returncode == 1
            raise (RejectedError if is_refusal else GitError)(_complaint(done))


def differing(before: Tree, after: Tree) -> list[str]:
    return sorted(file for file in before | after if before.get(file) != after.get(file))


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    lines = (line.strip() for line in done.stderr.decode(errors="replace").splitlines())
    told = [line.removeprefix("fatal: ") for line in lines if line and not line.startswith("hint:")]
    return without_credentials("; ".join(told[:2]))[:400].rstrip(".") or "git failed"


def without_credentials(text: str) -> str:
    text = re.sub(r"(?<=://)\S*@", "", text)
    return mask(re.sub(r"(://[^\s?]*)\?[^\s']*", r"\1", text))
