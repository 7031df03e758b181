"""What Claude Code's own files say: its settings, its plugins, and where its memory is."""

import os
import re
import time
from contextlib import suppress

from memroute.hosts.fields import as_dict, parsed
from memroute.model.hints import Any
from memroute.project.identity import common_folder, git_folder
from memroute.project.stores import Project, claude_folder

SKIP_MINUTES = 15  # for which it won't start a server that has failed

_SLUG_LENGTH = 200


def setting(project: Project, name: str) -> Any:
    """Get a setting from the most specific file that has it, or None."""
    return next((layer[name] for layer in _settings_layers(project)[::-1] if name in layer), None)


def enabled_plugins(project: Project) -> list[str]:
    """Name memroute's plugin once for each marketplace from which it is installed and on."""
    switches: dict[str, Any] = {}
    for layer in _settings_layers(project):
        switches |= as_dict(layer.get("enabledPlugins"))
    installed = _read_json(os.path.join(claude_folder(), "plugins", "installed_plugins.json"))
    names = as_dict(installed.get("plugins"))
    return [name for name in names if name.startswith("memroute@") and switches.get(name)]


def plugin_data_folder(plugin: str) -> str:
    return os.path.join(claude_folder(), "plugins", "data", re.sub(r"[^\w-]", "-", plugin))


def skipped_servers_file() -> str:
    return os.path.join(claude_folder(), "mcp-needs-auth-cache.json")


def skipped_until() -> float | None:
    """Give the time when new sessions will try memroute's server again, if they skip it now."""
    for name, entry in _read_json(skipped_servers_file()).items():
        milliseconds = as_dict(entry).get("timestamp")
        if name.rpartition(":")[2] == "memroute" and isinstance(milliseconds, int | float):
            end = milliseconds / 1000 + SKIP_MINUTES * 60
            if end > time.time():
                return end
    return None


def auto_memory_folder(project: Project) -> str | None:
    """Find the folder of Claude Code's own memory for a project, which all its worktrees share."""
    import glob

    folder = setting(project, "autoMemoryDirectory")
    if isinstance(folder, str) and folder.isprintable():
        pattern = glob.escape(os.path.expanduser(folder))
    elif project.folder:
        slug = slug_of(_main_checkout(project.work_tree) or project.folder)
        slug += "*" if len(slug) == _SLUG_LENGTH else ""
        pattern = os.path.join(glob.escape(claude_folder()), "projects", slug, "memory")
    else:
        return None
    return min(filter(os.path.isdir, glob.glob(pattern)), default=None)


def slug_of(folder: str) -> str:
    """Spell a path as the host names its folder. The host adds a hash to one that is cut."""
    return re.sub("[^A-Za-z0-9]", "-", folder)[:_SLUG_LENGTH]


def _main_checkout(work_tree: str | None) -> str | None:
    if not work_tree or not os.path.isfile(os.path.join(work_tree, ".git")):
        return work_tree
    main, name = os.path.split(common_folder(git_folder(work_tree)))
    return main if name == ".git" else work_tree


def _settings_layers(project: Project) -> list[dict[str, Any]]:
    """Read the settings files, the most specific last."""
    paths = [os.path.join(claude_folder(), "settings.json")]
    if project.folder:
        names = ("settings.json", "settings.local.json")
        paths += [os.path.join(project.folder, ".claude", name) for name in names]
    return [_read_json(path) for path in paths]


def _read_json(path: str) -> dict[str, Any]:
    if os.path.isfile(path):  # a FIFO would never answer
        with suppress(OSError), open(path, "rb") as file:
            return as_dict(parsed(file.read()))
    return {}
