"""The three things that get wired: the server, the hooks and the skills. Each edits one file."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable
from typing import Any

from memroute.frontends.setup.launch import Launch, command_words, from_hook, from_server
from memroute.frontends.setup.settings import HostFile
from memroute.hosts.table import SERVER, HostConfig
from memroute.model.errors import MemrouteError
from memroute.model.record import Record
from memroute.model.shipped import shipped
from memroute.store import durable

# Given the command that is wired now, or None, the one to wire.
Chooser = Callable[[Launch | None], Launch]

_CALLS_HOOK = re.compile(r"\bmemroute\S* hook \w")
_STAMP = "\n<!-- Written by `memroute init`, which replaces it unless it is edited: {} -->\n"


class NotOursError(Exception):
    """The place is taken by something that init did not write, so it stays."""


class Handler(Record):
    """A hook that calls memroute. It has no `launch` if someone wrote it in a way of their own."""

    event: str
    group: int
    place: int
    launch: Launch | None


def mentions_memroute(site: HostConfig, path: str) -> bool:
    """A file that doesn't is no concern of `uninstall` or `doctor`, even if it is broken."""
    try:
        return site.allows(path) and b"memroute" in (durable.read(path) or b"")
    except OSError as error:
        return isinstance(error, PermissionError)  # it may, and opening it will name the cause


def is_wired(site: HostConfig) -> bool:
    """Whether the server or a hook is there. A broken file that names memroute counts."""

    def holds(path: str | None, find: Callable[[HostFile], object]) -> bool:
        try:
            return bool(path and mentions_memroute(site, path) and find(HostFile(site, path)))
        except MemrouteError:
            return True

    return holds(site.server_file, server_words) or holds(site.hook_file, handlers)


def server_words(file: HostFile) -> list[str] | None:
    entry = file.get((file.site.host.table, SERVER), dict)
    return None if entry is None else command_words(entry)


def add_server(file: HostFile, choose: Chooser) -> None:
    host, old = file.site.host, _own_server(file)
    launch = choose(old)
    if launch != old:
        words = launch.server()
        keys: dict[str, Any] = {"command": words[0], "args": words[1:]}
        if host.command_is_list:
            keys = {"command": words}
        file.update((host.table, SERVER), keys if old else keys | dict(host.extras))


def remove_server(file: HostFile) -> None:
    if _own_server(file):
        file.remove((file.site.host.table, SERVER))


def _own_server(file: HostFile) -> Launch | None:
    words = server_words(file)
    if words is None:
        return None
    if launch := from_server(words):
        return launch
    raise NotOursError(f"its server `{SERVER}` has a command that init did not write")


def shipped_hooks() -> dict[str, list[dict[str, Any]]]:
    with open(shipped("hooks", "hooks.json"), encoding="utf-8") as file:
        return dict(json.load(file)["hooks"])


def handlers(file: HostFile) -> list[Handler]:
    found = []
    for event, groups in (file.get(("hooks",), dict) or {}).items():
        for number, group in enumerate(groups if isinstance(groups, list) else []):
            listed = group.get("hooks") if isinstance(group, dict) else None
            for place, handler in enumerate(listed if isinstance(listed, list) else []):
                launch = from_hook(handler) if isinstance(handler, dict) else None
                if launch or _CALLS_HOOK.search(" ".join(command_words(handler))):
                    found.append(Handler(event=event, group=number, place=place, launch=launch))
    return found


def add_hooks(file: HostFile, choose: Chooser) -> None:
    """A hook that is there only has its command mended, so a matcher or timeout may be edited."""
    present = handlers(file)
    for old in present:
        if old.launch and (launch := choose(old.launch)) != old.launch:
            path = ("hooks", old.event, old.group, "hooks", old.place)
            keys = launch.hook(old.event)
            if "args" not in keys and "args" in file.get(path):
                file.remove((*path, "args"))
            file.update(path, keys)
    for event, groups in shipped_hooks().items():
        if all(old.event != event for old in present):
            for group in groups:
                kept = {k: v for k, v in group["hooks"][0].items() if k not in ("command", "args")}
                handler = {"type": "command", **choose(None).hook(event), **kept}
                file.append(("hooks", event), {**group, "hooks": [handler]})


def remove_hooks(file: HostFile) -> None:
    for old in reversed(handlers(file)):
        if old.launch:
            group = ("hooks", old.event, old.group)
            is_alone = len(file.get((*group, "hooks"))) == 1
            file.remove(group if is_alone else (*group, "hooks", old.place))


def skill_text(name: str) -> str:
    with open(shipped("skills", name, "SKILL.md"), encoding="utf-8") as file:
        return _stamped(file.read())


def is_own_skill(text: str) -> bool:
    """The stamp tells an older release's copy from an edited one, on any teammate's machine."""
    text = text.replace("\r\n", "\n")  # git may have changed the line endings
    return text == _stamped(text[: -len(_stamped(""))])


def add_skill(file: HostFile, name: str) -> None:
    _refuse_other_skill(file)
    if (file.text or "").replace("\r\n", "\n") != skill_text(name):
        file.text = skill_text(name)


def remove_skill(file: HostFile) -> None:
    _refuse_other_skill(file)
    file.text = None


def _refuse_other_skill(file: HostFile) -> None:
    if file.text is not None and not is_own_skill(file.text):
        raise NotOursError("it was edited, or is another skill of the same name")


def _stamped(text: str) -> str:
    return text + _STAMP.format(hashlib.sha256(text.encode()).hexdigest()[:12])
