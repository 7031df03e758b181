"""What Claude Code's own files say: plugins, skipped servers and its auto-memory. Only reads."""

from __future__ import annotations

import contextlib
import glob
import json
import os
import re
import time
from typing import Any

from memroute.project.git import git
from memroute.project.stores import Project, claude_folder

SKIP_MINUTES = 15
_SLUG_LENGTH = 200


def setting(project: Project, name: str) -> Any:
    return next((layer[name] for layer in _layers(project)[::-1] if name in layer), None)


def enabled_plugins(project: Project) -> list[str]:
    """memroute's plugin, from whichever marketplaces it is installed and switched on."""
    switches: dict[str, Any] = {}
    for layer in _layers(project):
        switches |= _object(layer.get("enabledPlugins"))
    installed = _read(os.path.join(claude_folder(), "plugins", "installed_plugins.json"))
    names = _object(installed.get("plugins"))
    return [name for name in names if name.startswith("memroute@") and switches.get(name)]


def plugin_data(plugin: str) -> str:
    return os.path.join(claude_folder(), "plugins", "data", re.sub(r"[^\w-]", "-", plugin))


def skip_file() -> str:
    return os.path.join(claude_folder(), "mcp-needs-auth-cache.json")


def skipped_until() -> float | None:
    """When new sessions will try memroute's server again, if they are skipping it now."""
    for name, entry in _read(skip_file()).items():
        milliseconds = _object(entry).get("timestamp")
        if name.rpartition(":")[2] == "memroute" and isinstance(milliseconds, int | float):
            end = milliseconds / 1000 + SKIP_MINUTES * 60
            if end > time.time():
                return end
    return None


def auto_memory_folder(project: Project) -> str | None:
    """Find the folder of Claude Code's own memory for a project, which all its worktrees share."""
    folder = setting(project, "autoMemoryDirectory")
    if isinstance(folder, str) and folder.isprintable():
        pattern = glob.escape(os.path.expanduser(folder))
    elif project.folder:
        slug = re.sub("[^A-Za-z0-9]", "-", _main_checkout(project.work_tree) or project.folder)
        slug = slug if len(slug) <= _SLUG_LENGTH else f"{slug[:_SLUG_LENGTH]}*"  # a hash follows
        pattern = os.path.join(glob.escape(claude_folder()), "projects", slug, "memory")
    else:
        return None
    return min(filter(os.path.isdir, glob.glob(pattern)), default=None)


def _main_checkout(work_tree: str | None) -> str | None:
    if not work_tree or not os.path.isfile(os.path.join(work_tree, ".git")):
        return work_tree
    common = git(work_tree, "rev-parse", "--path-format=absolute", "--git-common-dir").strip()
    return os.path.dirname(common) if os.path.basename(common) == ".git" else work_tree


def _layers(project: Project) -> list[dict[str, Any]]:
    """The settings files, the one that wins last."""
    paths = [os.path.join(claude_folder(), "settings.json")]
    if project.folder:
        names = ("settings.json", "settings.local.json")
        paths += [os.path.join(project.folder, ".claude", name) for name in names]
    return [_read(path) for path in paths]


def _read(path: str) -> dict[str, Any]:
    if os.path.isfile(path):  # a FIFO would never answer
        with contextlib.suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
            return _object(json.load(file))
    return {}


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
