"""A store: one folder of memory files, and the names that have a meaning in it."""

import os

from memroute.model.record import Record

STORE_NAME = ".memory"
SCOPES = ("project", "private", "global")
SHARED = "shared"  # the scope of each further store that the user's own config names
IN_ANY_PROJECT = ("global", SHARED)  # the scopes whose entries are not about this project's code
# What a store holds beside its memory files.
ARCHIVE = "archive"
PRIVATE = "projects"  # in the global store: a folder for each project's private one
SET_ASIDE = "set-aside"
ATTRIBUTES = ".gitattributes"
BRIEF_NAMES = ("MEMORY.md", "MEMORY.compiled.md")
RELATIONS_FILE = "relations.md"
HANDOFFS = "handoffs"


class Store(Record):
    """A folder of memory files. Ask it what it can do, not what its scope is."""

    scope: str
    folder: str
    # A project's files came with a clone, so no link in its store may lead out of this folder.
    boundary: str | None = None
    # With these, `folder` is a project's root, of which only they are read and nothing is written.
    sources: list[str] | None = None
    name: str | None = None  # of a shared store

    def path(self, file: str) -> str:
        """Give the absolute path of a file, whose name is relative and always uses `/`."""
        return os.path.join(self.folder, *file.split("/"))

    def allows(self, path: str) -> bool:
        """Tell whether memroute may open `path`: a cloned link must not lead out, or into .git."""
        if self.trusted:
            return True
        real, top = os.path.realpath(path), self.boundary or ""
        return is_within(real, top) and not is_within(real, os.path.join(top, ".git"))

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.folder)

    @property
    def writable(self) -> bool:
        return self.sources is None

    @property
    def trusted(self) -> bool:
        """Whether its files are the user's own, and did not come with a clone."""
        return self.boundary is None

    @property
    def committed(self) -> bool:
        """Whether it is committed with the project, so that the whole team reads it."""
        return self.scope == "project"

    @property
    def home_scope(self) -> str:
        """Its scope where it is at home, so that a typed entry has one id wherever it is seen."""
        return "project" if self.scope == SHARED else self.scope

    @property
    def label(self) -> str:
        return f"{self.scope.capitalize()} memory"

    def owns(self, file: str) -> bool:
        """Tell whether a name is this store's to use: the private ones lie in the global one."""
        return self.scope != "global" or file.partition("/")[0].lower() != PRIVATE


def is_within(path: str, folder: str) -> bool:
    return (os.path.normcase(path) + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))
