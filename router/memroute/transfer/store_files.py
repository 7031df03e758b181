"""The files of a store that are worth keeping: what `sync` sends and a backup holds."""

import os
import re

from memroute.markdown.checksum import is_brief
from memroute.model.store import ATTRIBUTES, PRIVATE, SET_ASIDE, Store
from memroute.project.identity import RECORD_NAME
from memroute.store import durable
from memroute.store.walk import is_markdown
from memroute.text.display import encodable

_PRIVATE_PREFIX = re.compile(rf"^{PRIVATE}/[^/]+/")


def is_safe_name(file: str) -> bool:
    """Tell whether a name from elsewhere stays inside a store, and out of its hidden folders."""
    *folders, name = file.split("/")
    parts = folders if name == ATTRIBUTES else [*folders, name]
    if re.search(r"[\\\0:]|(?i:git~\d)" if os.name == "nt" else r"[\\\0]", file):
        return False
    return all(part and not part.startswith((".", "~$")) for part in parts)


def is_store_file(file: str) -> bool:
    """Tell whether a name is that of memory, a template or a store's settings."""
    inner = _PRIVATE_PREFIX.sub("", file)
    if not is_safe_name(file) or inner.startswith(f"{SET_ASIDE}/"):
        return False
    if inner.startswith("templates/") and inner.endswith(".j2"):
        return True
    return is_markdown(inner) or inner in ("config.json", RECORD_NAME, ATTRIBUTES)


def set_aside_name(file: str, mark: str) -> str:
    """Name the file for a version that lost a merge, with an ending that is not read as memory."""
    inner = _PRIVATE_PREFIX.sub("", file)
    return f"{file.removesuffix(inner)}{SET_ASIDE}/{inner.replace('/', '-')}-{mark}.txt"


class StoreFiles:
    """A store's files as they are on disk: `files` has the bytes by name, read through links.

    `unreadable` names the files and folders that are there but gave nothing, such as a link to a
    disk that is not mounted. They must not be taken for deleted.
    """

    def __init__(self, store: Store, *, with_private: bool = False) -> None:
        self.files: dict[str, bytes] = {}
        self.unreadable: list[str] = []
        self._store = store
        self._with_private = with_private
        self._visited: set[str] = set()
        if store.exists and store.allows(store.folder):
            self._read_folder(store.folder, "")

    def _read_folder(self, path: str, prefix: str) -> None:
        self._visited.add(os.path.realpath(path))
        with os.scandir(path) as scan:
            # Links last, so that a folder is known by its own name.
            children = sorted(scan, key=lambda child: (child.is_symlink(), child.name))
        for child in children:
            file = prefix + child.name
            if not is_safe_name(file) or not (self._with_private or self._store.owns(file)):
                continue
            try:
                if not child.is_symlink() or self._store.allows(child.path):
                    self._read_child(child, file)
            except OSError:
                self.unreadable.append(file)

    def _read_child(self, child: os.DirEntry[str], file: str) -> None:
        if child.is_symlink():
            child.stat()  # raises for a link that leads nowhere
        if child.is_dir():
            if os.path.realpath(child.path) not in self._visited:
                self._read_folder(child.path, f"{file}/")
        elif is_store_file(file):
            if encodable(file) != file:
                self.unreadable.append(encodable(file))
            elif (raw := durable.read(child.path)) is not None and not is_brief(file, raw):
                self.files[file] = raw
