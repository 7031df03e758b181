"""`doctor`'s checks of the hooks, server and skills that each agent client is set up with."""

import glob
import os
import shlex
import time
from collections.abc import Callable, Iterator
from functools import cache

from memroute.frontends.setup import parts, probe
from memroute.frontends.setup.launch import Launch, from_server, this_installation
from memroute.frontends.setup.own_files import NotOursError
from memroute.frontends.setup.report import Check
from memroute.frontends.setup.settings import HostFile
from memroute.hosts import claude_settings
from memroute.hosts.table import HOSTS, SKILLS, HostConfig
from memroute.model.errors import MemrouteError
from memroute.project.stores import Project
from memroute.text.display import clip, counted

Probe = Callable[[list[str]], str]

_REINSTALL = "Install memroute again, with its dependencies"


def check_hosts(project: Project) -> Iterator[Check]:
    for name, run in (("hook", probe.hook), ("server", probe.server)):
        works, message = _probe(run, *this_installation())
        yield Check(name, "ok" if works else "failed", message, None if works else f"{_REINSTALL}.")
    levels = [project.folder, None] if project.folder else [None]
    configs = [HostConfig(host=host, project=level) for host in HOSTS.values() for level in levels]
    configs = list(filter(parts.is_installed, configs))
    for config in configs:
        yield from _check_config(project, config)
    if not configs and not claude_settings.enabled_plugins(project):
        fix = "Install the Claude Code plugin, or run `memroute init`."
        yield Check("hosts", "warning", "memroute is installed in no agent client here", fix)
    yield from check_claude(project, [config for config in configs if config.host.name == "claude"])


def _check_config(project: Project, config: HostConfig) -> Iterator[Check]:
    name = f"{config.host.name} {'project' if config.project else 'user'}"
    for part, path, check in (
        ("server", config.server_file, _check_server),
        ("hooks", config.hook_file, _check_hooks),
    ):
        try:
            yield from check(project, f"{name} {part}", HostFile(config, path))
        except MemrouteError as error:
            fix = f"Fix the file, then run {config.command('init')}."
            yield Check(f"{name} {part}", "failed", f"{path}: {error}", fix)
    yield _check_skills(f"{name} skills", config)


def _check_server(project: Project, name: str, file: HostFile) -> Iterator[Check]:
    if (argv := parts.server_argv(file)) is None:
        yield _missing(name, file, "the server")
    else:
        yield _check_command(project, name, file, from_server(argv), probe.server)


def _check_hooks(project: Project, name: str, file: HostFile) -> Iterator[Check]:
    hooks = parts.hooks_in(file)
    if lacking := hooks.lacking():
        yield _missing(name, file, lacking)
    for launch in {str(launch): launch for launch in hooks.launches()}.values():
        yield _check_command(project, name, file, launch, probe.hook)


def _check_command(
    project: Project, name: str, file: HostFile, launch: Launch | None, run: Probe
) -> Check:
    """Run a configured command, unless it is not init's or may have come with a clone."""
    init = file.config.command("init")
    if launch is None:
        message = f"{file.path} has a command that init did not write, so it was not run"
        return Check(name, "warning", message, f"If it doesn't work, delete it and run {init}.")
    argv = launch.resolved(project)
    if argv is None:
        message = f"{file.path} starts {clip(str(launch), 200)}, which is not there"
        return Check(name, "failed", message, f"Run {init}.")
    is_current = launch.is_current(project)
    if is_current:
        argv = this_installation()
    elif file.config.project:  # its files may have come with a clone
        other = clip(shlex.join(argv), 200)
        message = f"{file.path} starts {other}, which is not this installation and was not run"
        return Check(name, "warning", message, f"Run {init} to use this one.")
    works, message = _probe(run, *argv)
    if not works:
        return Check(name, "failed", f"{launch}: {message}", f"{_REINSTALL}, then run {init}.")
    if is_current and not launch.is_current(project, without_venvs=True):
        message = f"{launch} is this installation only while its environment is activated"
        return Check(name, "warning", message, f"Run {init}.")
    return Check(name, "ok", f"{file.path}: {message}")


@cache
def _probe(run: Probe, *argv: str) -> tuple[bool, str]:
    """Tell whether a command works, and what happened. Cached, as a server is slow to start."""
    try:
        return True, run(list(argv))
    except MemrouteError as error:
        return False, str(error)


def _missing(name: str, file: HostFile, what: str) -> Check:
    fix = f"Run {file.config.command('init')}."
    return Check(name, "warning", f"{file.path} lacks {what}", fix)


def _check_skills(name: str, config: HostConfig) -> Check:
    states = {skill: _skill_state(config, skill) for skill in SKILLS}
    message = ", ".join(f"{skill} is {state}" for skill, state in states.items())
    if {"missing", "outdated"} & set(states.values()):
        return Check(name, "warning", message, f"Run {config.command('init')}.")
    if set(states.values()) != {"current"}:
        fix = f"To get memroute's own, move that one away and run {config.command('init')}."
        return Check(name, "note", message, fix)
    return Check(name, "ok", ", ".join(states))


def _skill_state(config: HostConfig, skill: str) -> str:
    try:
        file = HostFile(config, config.skill_file(skill))
        parts.add_skill(file, skill)
    except NotOursError:
        return "edited or someone else's"
    except MemrouteError:
        return "unreadable"
    if file.before is None:
        return "missing"
    return "current" if file.text == file.before else "outdated"


def check_claude(project: Project, configs: list[HostConfig]) -> Iterator[Check]:
    """Check Claude Code's plugin and settings. `configs` are where init installed memroute."""
    plugins = claude_settings.enabled_plugins(project)
    yield from map(_check_plugin, plugins)
    installs = [f"the plugin {plugin}" for plugin in plugins] + [c.command("init") for c in configs]
    if len(installs) > 1:
        undo = [f"`claude plugin uninstall {plugin}`" for plugin in plugins]
        undo += [config.command("uninstall") for config in configs]
        message = f"memroute is installed by {' and by '.join(installs)}, so hooks may run twice"
        yield Check("double", "warning", message, f"Keep one: run {' or '.join(undo)}.")
    if installs and claude_settings.setting(project, "disableAllHooks") is True:
        message = "Claude Code's settings switch all hooks off, so no brief is loaded"
        fix = "Remove `disableAllHooks` from its settings."
        yield Check("claude hooks", "warning", message, fix)
    if end := claude_settings.skipped_until():
        until = time.strftime("%H:%M", time.localtime(end))
        message = (
            f"the server failed to start, and Claude Code skips such a server for "
            f"{claude_settings.SKIP_MINUTES} minutes: until {until}"
        )
        fix = f"Wait, or delete memroute's entry in {claude_settings.skipped_servers_file()}."
        yield Check("server skipped", "warning", message, fix)
    yield from _check_auto_memory(project)


def _check_plugin(plugin: str) -> Check:
    data = claude_settings.plugin_data_folder(plugin)
    log = os.path.join(data, "install.log")
    if (cause := _install_failure(data)) is not None:
        message = f"{plugin} couldn't install its dependencies: {cause}"
        fix = (
            f"Fix what {log} names. It tries again by itself, or at once if you ask Claude "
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


def _check_auto_memory(project: Project) -> Iterator[Check]:
    folder = claude_settings.auto_memory_folder(project)
    if not folder or not (files := glob.glob("*.md", root_dir=folder)):
        return
    # Its MEMORY.md is only an index of the others, if there are any.
    topics = [file for file in files if file != "MEMORY.md"] or files
    state = (
        "is off" if claude_settings.setting(project, "autoMemoryEnabled") is False else "stays on"
    )
    message = (
        f"Claude Code's own memory {state}, and has {counted(len(topics), 'file')} in "
        f"{folder}, which memroute doesn't read"
    )
    fix = f"To bring them in: memroute import {shlex.quote(folder)}"
    yield Check("auto-memory", "note", message, fix)
