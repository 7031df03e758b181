"""Which stores a folder sees: its project's, the user's private and global ones, shared ones."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping

from memroute.model.config import slug
from memroute.model.errors import MemrouteError, NoProjectError, UsageError
from memroute.model.record import Record
from memroute.model.store import SCOPES, SHARED, STORE_NAME, Store, is_within
from memroute.project.identity import identity, private_folder, read_small


class Project(Record):
    """The stores seen from one folder, nearest first. Some of them may not exist yet."""

    folder: str | None
    work_tree: str | None
    stores: list[Store]
    shared: tuple[Store, ...] = ()  # other projects' stores: written when asked, and never tidied
    sources: tuple[Store, ...] = ()
    declined: tuple[str, ...] = ()  # the absolute paths that `sources` has with a `!` before them
    by_name: Mapping[str, Store] = {}  # what each name in `shared` stands for: maybe an own store

    @property
    def root(self) -> str | None:
        """The folder that paths in memories start from."""
        return self.work_tree or self.folder

    @property
    def has_siblings(self) -> bool:
        """Whether the repository may have other work trees, by one `stat`."""
        try:
            return bool(self.work_tree and os.stat(f"{self.work_tree}/.git/worktrees"))
        except OSError as error:  # where .git is a file, this tree is itself a linked one
            return isinstance(error, NotADirectoryError) or os.name == "nt"

    @property
    def writable(self) -> list[Store]:
        return [*self.stores, *self.shared]

    @property
    def readable(self) -> list[Store]:
        """The stores, and then the `sources`, which are read as stores too."""
        return [*self.stores, *self.shared, *self.sources]

    def with_shared(self, folders: Mapping[str, str]) -> Project:
        """Add the shared stores, by name. One that is in view already is not added again."""
        shared: list[Store] = []
        by_name = {}
        for name, given in folders.items():
            store = _shared_store(name, given)
            known = (other for other in (*self.stores, *shared) if _is_same(other, store))
            by_name[name] = next(known, store)
            shared += [store] if by_name[name] is store else []
        return self.replace(shared=tuple(shared), by_name=by_name)

    def with_sources(self, by_config: dict[str, list[str]]) -> Project:
        """Add the `sources` that each config file names. The private config's are private."""
        root = self.root
        if not root:
            return self
        team: list[str] = []
        own: list[str] = []
        declined: list[str] = []
        outside: dict[str, list[str]] = {}
        for store in self.stores:
            place = store.folder[len(root) + 1 : -len(STORE_NAME)] if store.committed else ""
            prefix = place.replace(os.sep, "/")
            for path in by_config.get(store.path("config.json"), []):
                if path[0] == "!" and path[1:] and not os.path.lexists(f"{root}/{prefix}{path}"):
                    declined.append(os.path.join(root, prefix, os.path.expanduser(path[1:])))
                elif store.committed:
                    team.append(prefix + path)
                elif is_outside(path):
                    folder, name = os.path.split(os.path.expanduser(path))
                    outside.setdefault(folder, []).append(name)
                elif path not in team:
                    (own if store.scope == "private" else team).append(path)
        # The index tells stores apart by their folders, so a private one's ends with a slash.
        found = [
            Store(scope="project", folder=root, boundary=root, sources=team),
            Store(scope="private", folder=os.path.join(root, ""), boundary=root, sources=own),
            *(
                Store(scope="private", folder=os.path.join(folder, ""), sources=names)
                for folder, names in outside.items()
                if folder != root
            ),
        ]
        sources = tuple(store for store in found if store.sources)
        return self.replace(sources=sources, declined=tuple(map(os.path.normpath, declined)))

    def store(self, scope: str) -> Store:
        """Get the store that a save to this scope, or to a shared store's name, goes to."""
        if scope not in SCOPES:
            return self._named(scope)
        for store in self.stores:
            if store.scope == scope:
                return store
        raise NoProjectError(
            f"this folder is no project, so it has no {scope} memory. "
            "Use --global, or name a project with -C DIR."
        )

    def _named(self, name: str) -> Store:
        is_the_only_one = name == SHARED and len(self.by_name) == 1
        store = self.by_name.get(next(iter(self.by_name)) if is_the_only_one else slug(name))
        if store is None:
            raise UsageError(f"unknown scope {name!r}; use {', '.join([*SCOPES, *self.by_name])}")
        if store.name and not store.exists:  # a slip of the pen, or a disk that is not mounted
            raise MemrouteError(
                f"the shared store {store.name} is not at {store.folder}. "
                "Make that folder, or mend `shared` in your config.json."
            )
        return store

    def config_paths(self) -> list[str]:
        """List the config files that exist, the one that wins last."""
        order = ("global", "project", "private")
        layered = [store for scope in order for store in self.stores[::-1] if store.scope == scope]
        return self._existing(layered, "config.json")

    def template_paths(self, name: str, scope: str | None = None) -> list[str]:
        """List the users' versions of a template for a scope, the one that wins first."""
        order = ("global",) if scope == "global" else ("private", "project", "global")
        layered = [store for scope in order for store in self.stores if store.scope == scope]
        return self._existing(layered, f"templates/{name}")

    @staticmethod
    def _existing(stores: list[Store], file: str) -> list[str]:
        paths = ((store, store.path(file)) for store in stores)
        return [path for store, path in paths if os.path.isfile(path) and store.allows(path)]


def _shared_store(name: str, given: str) -> Store:
    """Make a shared store from its folder or its project's. It came with a clone too."""
    inside = os.path.join(given, STORE_NAME)
    folder = os.path.realpath(inside if os.path.isdir(inside) else given)
    above, last = os.path.split(folder)
    boundary = above if last == STORE_NAME else folder
    return Store(scope=SHARED, name=name, folder=folder, boundary=boundary)


def _is_same(known: Store, shared: Store) -> bool:
    """Tell whether a shared store is a known one, perhaps in another worktree or clone."""
    if known.scope != "project" or not known.boundary:
        return known.folder == shared.folder
    place = known.folder.removeprefix(known.boundary)
    if not shared.folder.endswith(place):
        return False
    theirs = identity(shared.folder.removesuffix(place))
    return not identity(known.boundary).names.isdisjoint(theirs.names)


def is_outside(source: str) -> bool:
    """Tell whether one of the `sources` is named from the home folder, or by an absolute path."""
    return source.startswith(("/", "~/")) or source == "~" or source[1:2] == ":"


def _setting(name: str) -> str:
    value = os.environ.get(name)
    return os.path.abspath(os.path.expanduser(value)) if value else ""


def claude_folder() -> str:
    return _setting("CLAUDE_CONFIG_DIR") or os.path.expanduser(os.path.join("~", ".claude"))


def global_folder() -> str:
    return _setting("MEMROUTE_HOME") or os.path.join(claude_folder(), "memory")


def cache_folder() -> str:
    usual = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA", "~")}
    base = _setting("XDG_CACHE_HOME") or os.path.expanduser(usual.get(sys.platform, "~/.cache"))
    return os.path.join(base, "memroute")


def held_folder() -> str:
    """Give the folder in which memories' text waits for a later hook. A purge empties it."""
    return os.path.join(cache_folder(), "held")


def locate(start: str) -> Project:
    """Find the project upward from `start`. Creates nothing."""
    start = os.path.realpath(start)
    if not os.path.isdir(start):
        raise UsageError(f"{start} is not a folder")
    everywhere = Store(scope="global", folder=global_folder())
    global_store = os.path.realpath(everywhere.folder)
    # A server may be started in a plugin's folder, which is no more a project than home is.
    plugins = os.path.realpath(os.path.join(claude_folder(), "plugins"))
    folders = [] if is_within(start, global_store) or is_within(start, plugins) else _upward(start)
    if not folders:
        return Project(folder=None, work_tree=None, stores=[everywhere])

    work_tree = next((f for f in folders if os.path.exists(os.path.join(f, ".git"))), None)
    if work_tree:
        folders = folders[: folders.index(work_tree) + 1]
    roots = [f for f in folders if _has_store(f, global_store)]
    if work_tree and not roots and (parent := _superproject(work_tree)):
        return _with_private_of(work_tree, locate(parent))
    roots = (roots if work_tree else roots[:1]) or [work_tree or start]
    top = work_tree or roots[0]
    stores = [
        Store(scope="project", folder=os.path.join(root, STORE_NAME), boundary=top)
        for root in roots
        if os.path.join(root, STORE_NAME) != global_store
    ]
    private = Store(scope="private", folder=private_folder(everywhere.folder, top))
    return Project(folder=roots[0], work_tree=work_tree, stores=[*stores, private, everywhere])


def _superproject(work_tree: str) -> str | None:
    """Give the folder above a submodule, or None for a work tree that is no submodule."""
    above = _upward(work_tree)[1:]
    parent = next((f for f in above if os.path.exists(os.path.join(f, ".git"))), None)
    for line in read_small(parent, ".gitmodules").splitlines() if parent else ():
        key, _, path = line.partition("=")
        listed = os.path.normpath(os.path.join(parent or "", path.strip(' \t"')))
        if key.strip().lower() == "path" and listed == work_tree:
            return above[0]
    return None


def _with_private_of(submodule: str, parent: Project) -> Project:
    """Keep in view what was saved privately while a submodule was a project of its own."""
    *nearer, everywhere = parent.stores
    private = Store(scope="private", folder=private_folder(everywhere.folder, submodule))
    is_more = private.exists and private not in nearer
    return parent.replace(stores=[*nearer, private, everywhere]) if is_more else parent


def _has_store(folder: str, global_store: str) -> bool:
    store = os.path.join(folder, STORE_NAME)
    return os.path.isdir(store) and store != global_store


def _upward(folder: str) -> list[str]:
    """List `folder` and its parents, short of home and the root, which are no projects."""
    home = os.path.realpath(os.path.expanduser("~"))
    folders = []
    while folder != home and os.path.dirname(folder) != folder:
        folders.append(folder)
        folder = os.path.dirname(folder)
    return folders
