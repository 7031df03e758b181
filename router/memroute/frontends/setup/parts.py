"""Adding, finding and removing the three parts of an installation: server, hooks and skills."""

import hashlib
import json
import re
from collections.abc import Callable
from typing import Any

from memroute.frontends.setup.launch import Launch, command_argv, from_hook, from_server
from memroute.frontends.setup.settings import HostFile
from memroute.hosts.table import SERVER, HostConfig
from memroute.model.errors import MemrouteError
from memroute.model.record import Record
from memroute.model.shipped import shipped
from memroute.store import durable

# Picks the command to install, given the one that is installed now, if any.
Chooser = Callable[[Launch | None], Launch]

_CALLS_HOOK = re.compile(r"\bmemroute\S* hook \w")
_CHECKSUM_LINE = (
    "\n<!-- Written by `memroute init`, which replaces it unless it is edited: {} -->\n"
)


class NotOursError(Exception):
    """Something that init did not write is in the way, and is left alone."""


class InstalledHook(Record):
    """A hook that calls memroute. It has no `launch` if init did not write its command."""

    event: str
    group: int
    index: int
    launch: Launch | None


def mentions_memroute(config: HostConfig, path: str) -> bool:
    """Tell whether a file names memroute. `uninstall` and `doctor` ignore all others."""
    try:
        return config.allows(path) and b"memroute" in (durable.read(path) or b"")
    except OSError as error:
        return isinstance(error, PermissionError)  # it may, and opening it will name the cause


def is_installed(config: HostConfig) -> bool:
    """Tell whether the server or a hook is configured. A broken file that names memroute counts."""

    def holds(path: str | None, find: Callable[[HostFile], object]) -> bool:
        try:
            return bool(path and mentions_memroute(config, path) and find(HostFile(config, path)))
        except MemrouteError:
            return True

    return holds(config.server_file, server_argv) or holds(config.hook_file, find_hooks)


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


def shipped_hooks() -> dict[str, list[dict[str, Any]]]:
    with open(shipped("hooks", "hooks.json"), encoding="utf-8") as file:
        return dict(json.load(file)["hooks"])


def find_hooks(file: HostFile) -> list[InstalledHook]:
    found = []
    for event, groups in (file.get(("hooks",), dict) or {}).items():
        for number, group in enumerate(groups if isinstance(groups, list) else []):
            listed = group.get("hooks") if isinstance(group, dict) else None
            for index, handler in enumerate(listed if isinstance(listed, list) else []):
                launch = from_hook(handler) if isinstance(handler, dict) else None
                if launch or _CALLS_HOOK.search(" ".join(command_argv(handler))):
                    found.append(
                        InstalledHook(event=event, group=number, index=index, launch=launch)
                    )
    return found


def missing_hooks(file: HostFile) -> list[tuple[str, dict[str, Any]]]:
    """List the shipped groups of hooks that a file lacks, each with its event.

    An event's only group may have any matcher. Where it has several, each tool must be matched.
    """
    present = find_hooks(file)
    missing = []
    for event, groups in shipped_hooks().items():
        installed = [file.get(("hooks", event, old.group)) for old in present if old.event == event]
        for group in groups:
            if not installed:
                missing.append((event, group))
            elif len(groups) > 1 and (lacking := _unmatched(group["matcher"], installed)):
                missing.append((event, {**group, "matcher": lacking}))
    return missing


def _unmatched(matcher: str, installed: list[dict[str, Any]]) -> str:
    """Narrow a shipped matcher to the tools that no installed group has, or give "" for none."""
    theirs = [str(group.get("matcher") or "*") for group in installed]
    if "*" in theirs or ".*" in theirs:
        return ""
    if not (listed := re.fullmatch(r"\^\(([\w|]+)\)\$", matcher)):  # memroute's own tools
        return "" if any("mcp__" in other for other in theirs) else matcher
    named = re.findall(r"\w+", " ".join(theirs))
    lacking = [tool for tool in listed[1].split("|") if tool not in named]
    return f"^({'|'.join(lacking)})$" if lacking else ""


def add_hooks(file: HostFile, choose: Chooser) -> None:
    """Add missing hooks. Of one that is there, update only the command: the rest is the user's."""
    present = find_hooks(file)
    for old in present:
        if old.launch and (launch := choose(old.launch)) != old.launch:
            path = ("hooks", old.event, old.group, "hooks", old.index)
            keys = launch.hook(old.event)
            if "args" not in keys and "args" in file.get(path):
                file.remove((*path, "args"))
            file.update(path, keys)
    for event, group in missing_hooks(file):
        kept = {k: v for k, v in group["hooks"][0].items() if k not in ("command", "args")}
        beside = next((old.launch for old in present if old.launch), None)
        handler = {"type": "command", **choose(beside).hook(event), **kept}
        file.append(("hooks", event), {**group, "hooks": [handler]})


def remove_hooks(file: HostFile) -> None:
    for old in reversed(find_hooks(file)):
        if old.launch:
            group = ("hooks", old.event, old.group)
            is_alone = len(file.get((*group, "hooks"))) == 1
            file.remove(group if is_alone else (*group, "hooks", old.index))


def skill_text(name: str) -> str:
    with open(shipped("skills", name, "SKILL.md"), encoding="utf-8") as file:
        return _with_checksum(file.read())


def is_own_skill(text: str) -> bool:
    """Tell by its checksum whether a skill has the words that some release of init wrote."""
    body, opening, comment = text.replace("\r\n", "\n").rpartition("\n<!--")
    # Release 0.1.0 took the checksum of the exact text.
    lines = (_CHECKSUM_LINE.format(_checksum(form)) for form in (_words(body), body))
    return any(line.split() == (opening + comment).split() for line in lines)


def add_skill(file: HostFile, name: str) -> None:
    _refuse_other_skill(file)
    text = file.text or ""
    # A formatter's layout stays, unless it has cost the frontmatter, which the host needs.
    if _words(text) != _words(skill_text(name)) or not text.startswith("---"):
        file.text = skill_text(name)


def remove_skill(file: HostFile) -> None:
    _refuse_other_skill(file)
    file.text = None


def _refuse_other_skill(file: HostFile) -> None:
    if file.text is not None and not is_own_skill(file.text):
        raise NotOursError("it was edited, or is another skill of the same name")


def _with_checksum(text: str) -> str:
    return text + _CHECKSUM_LINE.format(_checksum(_words(text)))


def _words(text: str) -> str:
    """Keep only what no formatter changes: the letters and digits, but for a list's numbers."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<!\S)\d+\\?[.)](?!\S)", "", text)))


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
