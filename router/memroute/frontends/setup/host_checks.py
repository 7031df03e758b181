"""`doctor`'s checks of what is wired into each host."""

from __future__ import annotations

import glob
import os
import shlex
import time
from collections.abc import Callable, Iterator

from memroute.frontends.setup import parts, probe
from memroute.frontends.setup.launch import Launch, from_server, this_installation
from memroute.frontends.setup.report import Check
from memroute.frontends.setup.settings import HostFile
from memroute.hosts import claude
from memroute.hosts.table import HOSTS, HostConfig
from memroute.model.errors import MemrouteError
from memroute.project.stores import Project
from memroute.text.display import clip, counted

Probe = Callable[[list[str]], str]

_REINSTALL = "Install memroute again, with its dependencies"


def check_hosts(project: Project) -> Iterator[Check]:
    levels = [project.folder, None] if project.folder else [None]
    sites = [HostConfig(host=host, project=level) for host in HOSTS.values() for level in levels]
    sites, wiring = list(filter(parts.is_wired, sites)), WiringChecks(project)
    yield from wiring.of_installation()
    for site in sites:
        yield from wiring.of_site(site)
    if not sites and not claude.enabled_plugins(project):
        fix = "Install the Claude Code plugin, or run `memroute init`."
        yield Check("hosts", "warning", "no agent client is wired to memroute here", fix)
    yield from check_claude(project, [site for site in sites if site.host.name == "claude"])


class WiringChecks:
    def __init__(self, project: Project) -> None:
        self._place = project
        # Most hosts share one command, and a server takes seconds to start.
        self._ran: dict[tuple[Probe, tuple[str, ...]], tuple[bool, str]] = {}

    def of_installation(self) -> Iterator[Check]:
        for name, run in (("hook", probe.hook), ("server", probe.server)):
            works, message = self._run(run, this_installation())
            if works:
                yield Check(name, "ok", message)
            else:
                yield Check(name, "failed", message, f"{_REINSTALL}.")

    def of_site(self, site: HostConfig) -> Iterator[Check]:
        name = f"{site.host.name} {'project' if site.project else 'user'}"
        for part, path, check in (
            ("server", site.server_file, self._server),
            ("hooks", site.hook_file, self._hooks),
        ):
            try:
                if path:
                    yield from check(f"{name} {part}", HostFile(site, path))
            except MemrouteError as error:
                fix = f"Mend the file, then run {site.command('init')}."
                yield Check(f"{name} {part}", "failed", f"{path}: {error}", fix)
        yield _skills(f"{name} skills", site)

    def _server(self, name: str, file: HostFile) -> Iterator[Check]:
        words = parts.server_words(file)
        if words is None:
            yield _missing(name, file, "the server")
        else:
            yield self._command(name, file, from_server(words), probe.server)

    def _hooks(self, name: str, file: HostFile) -> Iterator[Check]:
        handlers = parts.handlers(file)
        present = {handler.event for handler in handlers}
        if missing := [event for event in parts.shipped_hooks() if event not in present]:
            yield _missing(name, file, f"the hooks for {', '.join(missing)}")
        for launch in {str(handler.launch): handler.launch for handler in handlers}.values():
            yield self._command(name, file, launch, probe.hook)

    def _command(self, name: str, file: HostFile, launch: Launch | None, run: Probe) -> Check:
        init = file.site.command("init")
        if launch is None:
            message = f"{file.path} has a command that init did not write, so it was not run"
            fix = f"If it doesn't work, delete it and run {init}."
            return Check(name, "warning", message, fix)
        words = launch.resolved(self._place)
        if words is None:
            message = f"{file.path} starts {clip(str(launch), 200)}, which is not there"
            return Check(name, "failed", message, f"Run {init}.")
        is_this = launch.is_this(self._place)
        if is_this:
            words = this_installation()
        elif file.site.project:  # its files may have come with a clone
            other = clip(shlex.join(words), 200)
            message = f"{file.path} starts {other}, which is not this installation and was not run"
            fix = f"Run {init} to wire this one."
            return Check(name, "warning", message, fix)
        works, message = self._run(run, words)
        if not works:
            fix = f"{_REINSTALL}, then run {init}."
            return Check(name, "failed", f"{launch}: {message}", fix)
        if is_this and not launch.is_this(self._place, lasting=True):
            message = f"{launch} is this installation only while its environment is activated"
            return Check(name, "warning", message, f"Run {init}.")
        return Check(name, "ok", f"{file.path}: {message}")

    def _run(self, run: Probe, words: list[str]) -> tuple[bool, str]:
        key = (run, tuple(words))
        if key not in self._ran:
            try:
                self._ran[key] = True, run(words)
            except MemrouteError as error:
                self._ran[key] = False, str(error)
        return self._ran[key]


def _missing(name: str, file: HostFile, what: str) -> Check:
    fix = f"Run {file.site.command('init')}."
    return Check(name, "warning", f"{file.path} lacks {what}", fix)


def _skills(name: str, site: HostConfig) -> Check:
    states = {skill: _skill_state(site, skill) for skill in site.host.skills}
    message = ", ".join(f"{skill} is {state}" for skill, state in states.items())
    if {"missing", "outdated"} & set(states.values()):
        fix = f"Run {site.command('init')}."
        return Check(name, "warning", message, fix)
    if set(states.values()) != {"current"}:
        fix = f"To get memroute's own, move that one away and run {site.command('init')}."
        return Check(name, "note", message, fix)
    return Check(name, "ok", ", ".join(states))


def _skill_state(site: HostConfig, skill: str) -> str:
    try:
        file = HostFile(site, site.skill_file(skill))
        parts.add_skill(file, skill)
    except parts.NotOursError:
        return "edited or someone else's"
    except MemrouteError:
        return "unreadable"
    if file.before is None:
        return "missing"
    return "current" if file.text == file.before else "outdated"


def check_claude(project: Project, sites: list[HostConfig]) -> Iterator[Check]:
    """`sites` are those of Claude Code that init has wired."""
    plugins = claude.enabled_plugins(project)
    yield from map(_plugin, plugins)
    ways = [f"the plugin {plugin}" for plugin in plugins] + [s.command("init") for s in sites]
    if len(ways) > 1:
        undo = [f"`claude plugin uninstall {plugin}`" for plugin in plugins]
        undo += [site.command("uninstall") for site in sites]
        message = f"Claude Code is wired by {' and by '.join(ways)}, so hooks may run twice"
        yield Check("double", "warning", message, f"Keep one: run {' or '.join(undo)}.")
    if ways and claude.setting(project, "disableAllHooks") is True:
        message = "Claude Code's settings switch all hooks off, so no brief is loaded"
        fix = "Remove `disableAllHooks` from its settings."
        yield Check("claude hooks", "warning", message, fix)
    if end := claude.skipped_until():
        message = (
            f"the server failed to start, and Claude Code skips such a server for "
            f"{claude.SKIP_MINUTES} minutes: until {time.strftime('%H:%M', time.localtime(end))}"
        )
        fix = f"Wait, or delete memroute's entry in {claude.skip_file()}."
        yield Check("server skipped", "warning", message, fix)
    yield from _auto_memory(project)


def _plugin(plugin: str) -> Check:
    data = claude.plugin_data(plugin)
    log = os.path.join(data, "install.log")
    if (cause := _install_failure(data)) is not None:
        message = f"{plugin} couldn't install its dependencies: {cause}"
        fix = (
            f"Mend what {log} names. It tries again by itself, or at once if you ask Claude "
            "to run `memroute doctor`."
        )
        return Check("plugin", "failed", message, fix)
    if glob.glob(os.path.join(glob.escape(data), "env-*", "ready")):
        return Check("plugin", "ok", f"{plugin} is installed and ready")
    if os.path.exists(log):
        message = f"{plugin} has not finished installing its dependencies"
        return Check("plugin", "warning", message, f"Wait, or see {log}.")
    message = f"{plugin} will install its dependencies when the next session starts"
    return Check("plugin", "note", message)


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
    message = (
        f"Claude Code's own memory {state}, and has {counted(len(topics), 'file')} in "
        f"{folder}, which memroute doesn't read"
    )
    fix = f"To bring them in: memroute import {shlex.quote(folder)}"
    yield Check("auto-memory", "note", message, fix)
