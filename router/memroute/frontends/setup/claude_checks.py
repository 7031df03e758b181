"""`doctor`'s checks of Claude Code's own state."""

from __future__ import annotations

import glob
import os
import shlex
import time
from collections.abc import Iterator

from memroute.frontends.setup.report import Check
from memroute.hosts import claude
from memroute.hosts.table import HostConfig
from memroute.project.stores import Project
from memroute.text.display import clip, counted


def checks(project: Project, sites: list[HostConfig]) -> Iterator[Check]:
    """`sites` are those of Claude Code that init has wired."""
    plugins = claude.enabled_plugins(project)
    yield from map(_plugin, plugins)
    ways = [f"the plugin {plugin}" for plugin in plugins] + [s.command("init") for s in sites]
    if len(ways) > 1:
        undo = [f"`claude plugin uninstall {plugin}`" for plugin in plugins]
        undo += [site.command("uninstall") for site in sites]
        yield Check(
            name="double",
            status="warning",
            message=f"Claude Code is wired by {' and by '.join(ways)}, so hooks may run twice",
            fix=f"Keep one: run {' or '.join(undo)}.",
        )
    if ways and claude.setting(project, "disableAllHooks") is True:
        yield Check(
            name="claude hooks",
            status="warning",
            message="Claude Code's settings switch all hooks off, so no brief is loaded",
            fix="Remove `disableAllHooks` from its settings.",
        )
    if end := claude.skipped_until():
        yield Check(
            name="server skipped",
            status="warning",
            message=f"the server failed to start, and Claude Code skips such a server for "
            f"{claude.SKIP_MINUTES} minutes: until {time.strftime('%H:%M', time.localtime(end))}",
            fix=f"Wait, or delete memroute's entry in {claude.skip_file()}.",
        )
    yield from _auto_memory(project)


def _plugin(plugin: str) -> Check:
    data = claude.plugin_data(plugin)
    log = os.path.join(data, "install.log")
    if (cause := _install_failure(data)) is not None:
        return Check(
            name="plugin",
            status="failed",
            message=f"{plugin} couldn't install its dependencies: {cause}",
            fix=f"Mend what {log} names. It tries again by itself, or at once if you ask Claude "
            "to run `memroute doctor`.",
        )
    if glob.glob(os.path.join(glob.escape(data), "env-*", "ready")):
        return Check(name="plugin", status="ok", message=f"{plugin} is installed and ready")
    if os.path.exists(log):
        message = f"{plugin} has not finished installing its dependencies"
        return Check(name="plugin", status="warning", message=message, fix=f"Wait, or see {log}.")
    message = f"{plugin} will install its dependencies when the next session starts"
    return Check(name="plugin", status="note", message=message)


def _install_failure(data: str) -> str | None:
    try:
        with open(os.path.join(data, "install-failed"), encoding="utf-8", errors="replace") as file:
            return clip(file.read().strip(), 300)
    except OSError:
        return None


def _auto_memory(project: Project) -> Iterator[Check]:
    folder = claude.auto_memory_folder(project)
    if not folder or not (files := glob.glob("*.md", root_dir=folder)):
        return
    # Its MEMORY.md is only an index of the others, if there are any.
    topics = [file for file in files if file != "MEMORY.md"] or files
    state = "is off" if claude.setting(project, "autoMemoryEnabled") is False else "stays on"
    yield Check(
        name="auto-memory",
        status="note",
        message=f"Claude Code's own memory {state}, and has {counted(len(topics), 'file')} in "
        f"{folder}, which memroute doesn't read",
        fix=f"To bring them in: memroute import {shlex.quote(folder)}",
    )
