"""Finding the memory files of a store."""

import os
import re
import stat

from memroute.model.results import Problem
from memroute.model.store import STORE_NAME, Store
from memroute.text.display import encodable

TEMPORARY_SUFFIX = ".memroute-tmp"
# What sync tools, merge tools and backups put between a file's name and its ending.
_COPY = (
    r"(?i)(.+?)(?:\.md)?(?: ?\([^()]*conflict[^()]*\)|\.sync-conflict-.*|[-_]conflict-\d.*"
    r"|[._-](?:backup|bak|orig)(?:[._-][\dTZ._-]+)?|_(?:BASE|LOCAL|REMOTE)_\d+"
    r"| \(\d+\)|(?: -)? copy(?: \d+)?)\.md"
)
_COPY_HINTS = ("conflict", "bak", "backup", "orig", "copy", ").md", "_base_", "_local_", "_remote_")


class Listing:
    """A store's Markdown `files` with their `stat`, and a problem for each that was passed over.

    `leftovers` are the temporary files of writes that were killed.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self.files: dict[str, os.stat_result] = {}
        self.folders: list[str] = []
        self.problems: list[Problem] = []
        self.leftovers: list[str] = []
        self._visited: set[tuple[int, int]] = set()
        if store.writable and os.path.lexists(store.folder):
            self._add(store.folder, "", linked=True)
        elif store.name:
            self._skip(store.folder, f"is the shared store {store.name}, but is not there")
        for source in dict.fromkeys(store.sources or ()):
            if STORE_NAME not in source or STORE_NAME not in source.split("/"):
                self._add_source(source)

    def _add_source(self, source: str) -> None:
        """Add a named file of any type, or a folder. Where a file leads is checked on reading."""
        path = f"{self.store.folder}/{source}"
        try:
            found = os.stat(path)
        except OSError:
            # A personal file is often in one work tree or on one machine only.
            kind = "source" if self.store.committed else "private-source"
            cause = "is named in `sources`, but is not there"
            return self._skip(self.store.path(source), cause, kind)
        if stat.S_ISREG(found.st_mode):
            self.files[source] = found
        else:
            self._add(os.path.normpath(path), source, linked=True)
        return None

    def _skip(self, path: str, cause: str, kind: str = "skipped") -> None:
        shown = os.fsencode(path).decode(errors="replace")
        self.problems.append(Problem(path=shown, line=1, kind=kind, message=cause))

    def _add(self, path: str, file: str, linked: bool) -> None:
        """Add a file, or all in a folder. Only a `linked` path can lead out of the project."""
        try:
            if linked and not self.store.allows(path):
                return self._skip(path, "links out of the project, and is not read")
            found = os.stat(path)
            if stat.S_ISDIR(found.st_mode):
                if (found.st_dev, found.st_ino) in self._visited and found.st_ino:
                    if not self.store.writable:  # one source lies inside another
                        return None
                    return self._skip(path, "links to a folder that is already read")
                self._visited.add((found.st_dev, found.st_ino))
                self._folder(path, f"{file}/" if file not in ("", ".") else "")
            elif not file:
                self._skip(path, "is not a folder, so it can't be a store")
            elif not self._is_wanted(file):
                pass
            elif stat.S_ISREG(found.st_mode):
                self.files[file] = found
            else:
                self._skip(path, "is not a regular file, and is not read")
        except OSError as error:
            if os.path.lexists(path):
                self._skip(path, f"can't be read: {error.strerror}")
        return None

    def _folder(self, path: str, prefix: str) -> None:
        self.folders.append(path)
        with os.scandir(path) as scan:
            # Links last, so that a folder is known by its own name.
            children = sorted(scan, key=lambda child: (child.is_symlink(), child.name))
        names = {child.name.lower() for child in children}
        # Hooks list every file on every prompt, so the usual folder is spared the rarer tests.
        everything = "/".join(names)
        may_have_copies = any(hint in everything for hint in _COPY_HINTS)
        for child in children:
            name = child.name
            if name.endswith(TEMPORARY_SUFFIX):
                self.leftovers.append(child.path)
            elif name.startswith((".", "~$")):
                continue
            elif not name.isascii() and encodable(name) != name:
                self._skip(child.path, "has a name that is not valid UTF-8, and is not read")
            elif may_have_copies and (original := original_of(name, names)):
                cause = f"looks like a copy of {original}, and is not read; merge or delete it"
                self._skip(child.path, cause, "copy")
            elif name.endswith(".md") and child.is_file(follow_symlinks=False):
                try:
                    self.files[prefix + name] = os.stat(child.path)
                except OSError:
                    self._add(child.path, prefix + name, linked=False)
            elif not self._is_foreign_folder(prefix + name):
                self._add(child.path, prefix + name, child.is_symlink())

    def _is_wanted(self, file: str) -> bool:
        named = self.store.sources
        return is_markdown(file) or (named is not None and (file in named or file.endswith(".mdc")))

    def _is_foreign_folder(self, file: str) -> bool:
        is_foreign = not self.store.writable and file.endswith("node_modules")
        return is_foreign or not self.store.owns(file)


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown"))


def original_of(name: str, siblings: set[str]) -> str | None:
    """Give the name of the file that this is a backup or conflicted copy of, if it is a sibling."""
    lower = name.lower()
    match = any(hint in lower for hint in _COPY_HINTS) and re.fullmatch(_COPY, name)
    return f"{match[1]}.md" if match and f"{match[1].lower()}.md" in siblings else None
