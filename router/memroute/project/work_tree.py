"""Looking at the files of a work tree on a memory's word, which can't lead out of the project."""

import os

from memroute.model.claims import split_condition
from memroute.model.store import is_within
from memroute.project.includes import read_text


def is_relative(path: str) -> bool:
    """Tell whether a path, by its spelling alone, stays below the folder that it starts from."""
    is_rooted = path.startswith(("/", "~", "\\")) or path[1:2] == ":"
    return bool(path) and not (is_rooted or ".." in path.split("/") or "\0" in path)


class WorkTree:
    """Each file is looked at once. With no `root`, there are no files."""

    def __init__(self, root: str | None) -> None:
        self.root = root
        self._exists: dict[str, bool] = {}
        self._texts: dict[str, str | None] = {}
        self._holds: dict[str, bool] = {}

    def exists(self, path: str) -> bool:
        if path not in self._exists:
            self._exists[path] = bool(self.root) and os.path.lexists(self._whole(path))
        return self._exists[path]

    def is_inside(self, path: str) -> bool:
        """Tell whether a path lies in the project, once its links are followed."""
        if not self.root or not is_relative(path):
            return is_relative(path)
        return is_within(os.path.realpath(self._whole(path)), os.path.realpath(self.root))

    def read(self, path: str) -> str | None:
        """Give a file's text, or None if it is missing, outside, huge, binary or special."""
        if path not in self._texts:
            try:
                is_there = self.exists(path) and self.is_inside(path)
                self._texts[path] = read_text(self._whole(path)) if is_there else None
            except ValueError:
                self._texts[path] = None
        return self._texts[path]

    def holds(self, holds_while: str) -> bool:
        """Test a `holds_while`. One that can't be tested holds, and has a `refusal`."""
        if holds_while not in self._holds:
            path, text = split_condition(holds_while)
            self._holds[holds_while] = not self.is_inside(path) or (
                self.exists(path) and (not text or contains(self.read(path), text))
            )
        return self._holds[holds_while]

    def refusal(self, holds_while: str) -> str | None:
        """Say why a `holds_while` can't be tested, if it can't."""
        path, text = split_condition(holds_while)
        if not self.is_inside(path):
            return f"{path} is outside the project" if path else "it names no file"
        if text and self.exists(path):
            try:
                read_text(self._whole(path))
            except ValueError as cause:
                return f"{path} {cause}"
        return None

    def _whole(self, path: str) -> str:
        return os.path.join(self.root or "", path)


def contains(content: str | None, text: str) -> bool:
    """Tell whether a file has a text, however it is spaced or wrapped. An unread one may."""
    return content is None or text in content or "".join(text.split()) in "".join(content.split())
