"""The global store's git repository, driven by plumbing commands.

Git never touches the store's files here, so it can't replace a link, convert line endings, or stop
in the middle of a merge.
"""

import contextlib
import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator

from memroute.model.errors import MemrouteError
from memroute.project import git
from memroute.project.git import GitError, Tree
from memroute.store.durable import make_private_folder
from memroute.text.credentials import mask

_SEPARATE_FOLDER = ".sync"
_BRANCH = "main"
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_DEFAULT_AUTHOR = ("-c", "user.name=memroute", "-c", "user.email=memroute@localhost")


class RejectedError(GitError):
    """A push that reached the remote and was refused."""


class NotMemoryError(MemrouteError):
    """A remote that seems to be a project's repository, which private memory must not reach."""

    def __init__(self, remote: str, sign: str) -> None:
        super().__init__(
            f"{without_credentials(remote)} {sign}, so your private memory was not sent there. "
            "Name an empty repository that only you can read."
        )


class Repository:
    def __init__(self, folder: str) -> None:
        self.folder = os.path.realpath(folder)
        own, separate = (os.path.join(self.folder, name) for name in (".git", _SEPARATE_FOLDER))
        # A .git inside someone's dotfiles would turn the store into a submodule of theirs.
        is_nested = not os.path.exists(own) and self._is_inside_repository()
        self.is_separate = is_nested or os.path.isdir(separate)
        self.git_folder = separate if self.is_separate else own

    def _is_inside_repository(self) -> bool:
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
        """Create the repository if need be. Only `remote` and `exists` work before this."""
        if not self.exists:
            if self.is_separate:
                make_private_folder(self.git_folder)
            self._text("-c", f"init.defaultBranch={_BRANCH}", "init", "-q", "--template=")
            # `init` records where the files are, and the folder may be moved.
            self._run("config", "--unset", "core.worktree")
        self.git_folder = self._text("rev-parse", "--absolute-git-dir")
        self.id_length = len(self._text("hash-object", "--stdin"))
        unfinished = any(os.path.exists(os.path.join(self.git_folder, n)) for n in _UNFINISHED)
        self.branch = self._text_or_none("symbolic-ref", "-q", "--short", "HEAD")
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
            raise GitError(_error_message(done))
        return done.stdout

    def _text(self, *arguments: str, feed: bytes = b"", index: str | None = None) -> str:
        return os.fsdecode(self._output(*arguments, feed=feed, index=index)).strip()

    def _text_or_none(self, *arguments: str) -> str | None:
        done = self._run(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def remote(self) -> str | None:
        return self._text_or_none("config", "--local", "remote.origin.url") if self.exists else None

    def set_remote(self, url: str | None) -> None:
        if url is None:
            self._text("remote", "remove", "origin")
        else:
            self._text("remote", "set-url" if self.remote() else "add", "--", "origin", url)

    def head(self) -> str | None:
        return self._text_or_none("rev-parse", "-q", "--verify", "HEAD")

    def merge_base(self, ours: str | None, theirs: str) -> str | None:
        return ours and self._text_or_none("merge-base", ours, theirs)

    def tree(self, commit: str | None) -> Tree:
        return git.parse_tree(self._output("ls-tree", "-r", "-z", commit)) if commit else {}

    def read_blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        wanted = sorted(set(ids))
        feed = "".join(f"{blob}\n" for blob in wanted).encode()
        found = git.parse_objects(self._output("cat-file", "--batch", feed=feed))
        blobs = {blob: raw for blob, raw in zip(wanted, found, strict=True) if raw is not None}
        if len(blobs) < len(wanted):
            raise GitError(f"{self.git_folder} is damaged; delete it and name the remote again")
        return blobs

    def write_blobs(self, blobs: Collection[bytes]) -> None:
        if blobs:
            stream = b"".join(b"blob\ndata %d\n%b\n" % (len(raw), raw) for raw in blobs)
            self._output("fast-import", "--quiet", feed=stream)

    def filtered(self, files: Iterable[str]) -> list[str]:
        """List the files that git would pass through a filter, such as one that encrypts them."""
        feed = b"".join(os.fsencode(file) + b"\0" for file in files)
        fields = self._text("check-attr", "-z", "--stdin", "filter", feed=feed).split("\0")
        rows = zip(fields[::3], fields[2::3], strict=False)
        return [file for file, value in rows if value not in ("unspecified", "unset")]

    def ignored(self, files: Collection[str]) -> list[str]:
        """List the files that the top .gitignore names, unless it is an outer repository's."""
        has_rules = os.path.isfile(os.path.join(self.folder, ".gitignore"))
        if self.is_separate or not has_rules or not files:
            return []
        with self._scratch_index(dict.fromkeys(files, ("100644", "1" * self.id_length))) as index:
            named = self._text("ls-files", "-z", "-c", "-i", "-X", ".gitignore", index=index)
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
        """Write a commit and return its id. No branch moves."""
        with self._scratch_index(tree) as index:
            written = self._text("write-tree", index=index)
        has_author = all(self._text_or_none("config", f"user.{key}") for key in ("name", "email"))
        author = () if has_author else _DEFAULT_AUTHOR
        parent_options = [argument for parent in parents for argument in ("-p", parent)]
        return self._text(*author, "commit-tree", written, *parent_options, "-m", message)

    def advance(self, old: str | None, new: str) -> None:
        """Move the branch, and keep `git status` true for whoever looks."""
        before, after = self.tree(old), self.tree(new)
        self._text("update-ref", "-m", "memroute sync", "HEAD", new, old or "")
        gone = ("0", "0" * self.id_length)
        self._stage({file: after.get(file, gone) for file in changed_files(before, after)}, None)

    def fetch(self) -> tuple[str, str | None]:
        """Fetch, and return the branch and its commit. The remote picks it, so machines agree."""
        rows = [row.split() for row in self._text("ls-remote", "--symref", "origin").splitlines()]
        heads = [row[-1] for row in rows if row[-1].startswith("refs/heads/")]
        if not heads:
            return self.branch or _BRANCH, None
        upstream = self._text_or_none("config", f"branch.{self.branch}.merge")
        default = [row[1] for row in rows if row[0] == "ref:" and row[-1] == "HEAD"]
        choices = (upstream, *default, f"refs/heads/{_BRANCH}", "refs/heads/master", *heads)
        head = next(choice for choice in choices if choice and choice in heads)
        branch = head.removeprefix("refs/heads/")
        tracking = f"refs/remotes/origin/{branch}"
        options = ("-q", "--no-tags", "--no-recurse-submodules")
        self._text("-c", "gc.autoDetach=false", "fetch", *options, "origin", f"+{head}:{tracking}")
        return branch, self._text("rev-parse", tracking)

    def push(self, commit: str, branch: str) -> None:
        options = ("--no-follow-tags", "--no-recurse-submodules")
        done = self._run("push", "--porcelain", *options, "origin", f"{commit}:refs/heads/{branch}")
        if done.returncode:
            is_refusal = b"\n!\t" in done.stdout or b"403" in done.stderr or done.returncode == 1
            raise (RejectedError if is_refusal else GitError)(_error_message(done))


def changed_files(before: Tree, after: Tree) -> list[str]:
    return sorted(file for file in before | after if before.get(file) != after.get(file))


def _error_message(done: subprocess.CompletedProcess[bytes]) -> str:
    lines = (line.strip() for line in done.stderr.decode(errors="replace").splitlines())
    causes = [line for line in lines if line and not line.startswith("hint:")]
    message = "; ".join(cause.removeprefix("fatal: ") for cause in causes[:2])
    return without_credentials(message)[:400].rstrip(".") or "git failed"


def without_credentials(text: str) -> str:
    """Remove the user, password and query from each URL in a text, and mask the rest."""
    text = re.sub(r"(?<=://)\S*@", "", text)
    return mask(re.sub(r"(://[^\s?]*)\?[^\s']*", r"\1", text))
