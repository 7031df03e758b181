"""Questions to one repository, within one deadline, whatever the user's git settings are."""

import os
import time
from collections.abc import Collection, Iterable, Iterator

from memroute.project.git import SECONDS, GitError, parse_objects, run

_SETTINGS = (
    *("-c", f"core.excludesFile={os.devnull}", "-c", f"core.attributesFile={os.devnull}"),
    *("-c", "protocol.allow=never"),  # a partial clone would fetch what it lacks
)


class Plumbing:
    """The repository at `root`. Its methods raise `GitError` once `seconds` have passed."""

    def __init__(self, root: str, seconds: float = 5 * SECONDS) -> None:
        self._root = root
        self._deadline = time.monotonic() + seconds

    def git(self, *arguments: str, feed: str = "") -> str:
        """Give git's output, which is empty if it fails."""
        return self._run(arguments, feed).decode(errors="replace")

    def check_time(self) -> None:
        """Raise `GitError` past the deadline, for work that goes on between the questions."""
        if time.monotonic() > self._deadline:
            raise GitError("reading git's history took too long")

    def is_shallow(self) -> bool:
        return self.git("rev-parse", "--is-shallow-repository").strip() == "true"

    def commit(self, ref: str) -> str:
        """Give the commit that a ref names, or "" if there is none."""
        if not ref or not ref.isprintable() or ref.startswith(("-", "^")):
            return ""
        return self.git("rev-parse", "--quiet", "--verify", f"{ref}^{{commit}}").strip()

    def objects(self, names: Collection[str]) -> Iterator[bytes | None]:
        """Read objects of git's, in order. One that is not there gives None."""
        feed = "".join(f"{name}\n" for name in names)
        return parse_objects(self._run(("cat-file", "--batch"), feed) if names else b"")

    def _run(self, arguments: Iterable[str], feed: str) -> bytes:
        seconds = max(self._deadline - time.monotonic(), 0.001)
        command = ("--no-optional-locks", *_SETTINGS, *arguments)
        return run(self._root, *command, feed=os.fsencode(feed), seconds=seconds).stdout
