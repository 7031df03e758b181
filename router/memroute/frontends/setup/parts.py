"""Adding, finding and removing the three parts of an installation: server, hooks and skills."""

from collections.abc import Callable
from typing import Any

from memroute.frontends.setup import own_files
from memroute.frontends.setup.hook_table import TableHooks
from memroute.frontends.setup.launch import Chooser, Launch, command_argv, from_server
from memroute.frontends.setup.own_files import NotOursError, ScriptHooks
from memroute.frontends.setup.settings import HostFile
from memroute.hosts.adapter import adapter_of
from memroute.hosts.table import SERVER, HostConfig
from memroute.hosts.wiring import HookTable
from memroute.model.errors import MemrouteError
from memroute.model.shipped import shipped
from memroute.store import durable


def mentions_memroute(config: HostConfig, path: str) -> bool:
    """Tell whether a file names memroute. `uninstall` and `doctor` ignore all others."""
    try:
        return config.allows(path) and b"memroute" in (durable.read(path) or b"")
    except OSError as error:
        return isinstance(error, PermissionError)  # it may, and opening it will name the cause


def is_installed(config: HostConfig) -> bool:
    """Tell whether the server or a hook is configured. A broken file that names memroute counts."""

    def holds(path: str, find: Callable[[HostFile], object]) -> bool:
        try:
            return bool(mentions_memroute(config, path) and find(HostFile(config, path)))
        except MemrouteError:
            return True

    has_hooks = holds(config.hook_file, lambda file: hooks_in(file).launches())
    return has_hooks or holds(config.server_file, server_argv)


def server_argv(file: HostFile) -> list[str] | None:
    entry = file.get((file.config.host.table, SERVER), dict)
    return None if entry is None else command_argv(entry)


def add_server(file: HostFile, choose: Chooser) -> None:
    host, old = file.config.host, _installed_server(file)
    launch = choose(old)
    if launch != old:
        argv = launch.server()
        keys: dict[str, Any] = {"command": argv[0], "args": argv[1:]}
        if host.command_is_list:
            keys = {"command": argv}
        file.update((host.table, SERVER), keys if old else keys | dict(host.extras))
    file.add_settings()


def remove_server(file: HostFile) -> None:
    if _installed_server(file):
        file.remove((file.config.host.table, SERVER))


def _installed_server(file: HostFile) -> Launch | None:
    argv = server_argv(file)
    if argv is None:
        return None
    if launch := from_server(argv):
        return launch
    raise NotOursError(f"its server `{SERVER}` has a command that init did not write")


def hooks_in(file: HostFile) -> TableHooks | ScriptHooks:
    """Open a hook file in its host's form, to find memroute's hooks or what is lacking."""
    wiring = adapter_of(file.config.host.name).wiring()
    return TableHooks(file, wiring) if isinstance(wiring, HookTable) else ScriptHooks(file, wiring)


def add_hooks(file: HostFile, choose: Chooser) -> None:
    hooks_in(file).add(choose)


def remove_hooks(file: HostFile) -> None:
    hooks_in(file).remove()


def add_skill(file: HostFile, name: str) -> None:
    with open(shipped("skills", name, "SKILL.md"), encoding="utf-8") as source:
        own_files.put(file, source.read())


def remove_skill(file: HostFile) -> None:
    own_files.put(file, None)
