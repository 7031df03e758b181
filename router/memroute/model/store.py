"""A store: one folder of memory files, and the names that have a meaning in it."""

from __future__ import annotations

import os

from memroute.model.errors import UsageError
from memroute.model.record import Record

STORE_NAME = ".memory"
SCOPES = ("project", "private", "global")
# What a store holds beside its memory files.
ARCHIVE = "archive"
PRIVATE = "projects"  # in the global store: a folder for each project's private one
SET_ASIDE = "set-aside"
ATTRIBUTES = ".gitattributes"
BRIEF_NAMES = ("MEMORY.md", "MEMORY.compiled.md")
RELATIONS_FILE = "relations.md"
HANDOFFS = "handoffs"


class Store(Record):
    scope: str
    folder: str
    # A project's files came with a clone, so no link in its store may lead out of this folder.
    boundary: str | None = None
    # With these, `folder` is a project's root, of which only they are read and nothing is written.
    sources: list[str] | None = None

    def path(self, file: str) -> str:
        """The absolute path of a store-relative file name, which always uses `/`."""
        return os.path.join(self.folder, *file.split("/"))

    def allows(self, path: str) -> bool:
        if self.boundary is None:
            return True
        real = os.path.realpath(path)
        return is_within(real, self.boundary) and not is_within(
            real, os.path.join(self.boundary, ".git")
        )

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.folder)


def checked_scope(scope: str) -> str:
    if scope.lower() not in SCOPES:
        raise UsageError(f"unknown scope {scope!r}; use {', '.join(SCOPES)}")
    return scope.lower()


def is_within(path: str, folder: str) -> bool:
    return (os.path.normcase(path) + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))
