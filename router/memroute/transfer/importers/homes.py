"""The folders in which hosts keep one person's own rules and memory."""

import os

from memroute.hosts.table import HOSTS, home_of
from memroute.model.store import is_within

# The variables that the hosts' table lacks, each with the folder's path from the variable's value.
_MOVED_BY = (
    *(("CURSOR_CONFIG_DIR", ""), ("OPENCODE_CONFIG_DIR", "")),
    *(("XDG_CONFIG_HOME", ".copilot"), ("XDG_CONFIG_HOME", "cursor")),
)
_IN_HOME = (
    *(".claude", ".codex", ".gemini", ".cursor", ".copilot", ".config/opencode", ".agents"),
    *(".codeium/windsurf", ".continue", ".kiro", ".qwen", ".roo", ".serena", "Documents/Cline"),
)


def host_homes() -> list[str]:
    """List the real paths of the hosts' own folders, whether they exist or not."""
    moved = (os.path.join(os.environ[key], rest) for key, rest in _MOVED_BY if os.environ.get(key))
    folders = (*map(home_of, HOSTS), *moved, *(f"~/{name}" for name in _IN_HOME))
    return [os.path.realpath(os.path.expanduser(folder)) for folder in folders]


def is_in_home(path: str, root: str | None) -> bool:
    """Tell whether a file is in a host's own folder, in a hidden one of `~`, or in `~` itself.

    Some hosts keep work trees there, so the files of the project at `root` don't count.
    """
    user = os.path.realpath(os.path.expanduser("~"))
    # A link into a checkout of dotfiles is the user's by either of its names.
    for name in (path, os.path.realpath(path), unlinked_folder(path)):
        homes = host_homes()
        top = os.path.relpath(name, user).split(os.sep)[0] if is_within(name, user) else ""
        if top.startswith(".") or (os.path.dirname(name) == user != root):
            homes.append(os.path.join(user, top))
        for home in homes:
            is_the_projects = (
                root and root != home and is_within(root, home) and is_within(name, root)
            )
            if is_within(name, home) and not is_the_projects:
                return True
    return False


def unlinked_folder(path: str) -> str:
    """Resolve the links in a path's folder, but not the file, whose name says what it is."""
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
