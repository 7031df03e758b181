"""Adding, finding and removing memroute's hooks in a host's JSON file."""

import re
from collections.abc import Iterator
from typing import Any

from memroute.frontends.setup.launch import Chooser, Launch, command_argv, from_hook
from memroute.frontends.setup.settings import HostFile
from memroute.hosts.wiring import HookTable
from memroute.model.record import Record
from memroute.text.json_text import Path

_CALLS_HOOK = re.compile(r"\bmemroute\S* hook \w")


class InstalledHook(Record):
    """A hook that calls memroute. It has no `launch` if init did not write its command."""

    event: str
    path: Path  # of the handler. Its first three keys lead to what has the matcher
    launch: Launch | None


class TableHooks:
    def __init__(self, file: HostFile, table: HookTable) -> None:
        self._file = file
        self._table = table

    def launches(self) -> list[Launch | None]:
        return [hook.launch for hook in self._find()]

    def lacking(self) -> str:
        events = dict.fromkeys(event for event, _ in self._missing())
        return f"the hooks for {', '.join(events)}" if events else ""

    def add(self, choose: Chooser) -> None:
        """Add missing hooks. Of one that is there, update only the command."""
        file, present = self._file, self._find()
        for key, value in self._table.header.items():
            if file.get((key,)) is None:
                file.update((), {key: value})
        for old in present:
            if old.launch:
                keys = self._command(choose(old.launch), old.event)
                if "args" not in keys and "args" in file.get(old.path):
                    file.remove((*old.path, "args"))
                file.update(old.path, keys)
        beside = next((old.launch for old in present if old.launch), None)
        for event, wanted in self._missing():
            first = {"type": wanted["type"]} if "type" in wanted else {}
            item = first | self._command(choose(beside), event) | wanted
            if self._table.is_grouped:
                matcher = {"matcher": item.pop("matcher")} if "matcher" in item else {}
                item = {**matcher, "hooks": [item]}
            file.append(("hooks", event), item)

    def remove(self) -> None:
        file, ours = self._file, [hook for hook in self._find() if hook.launch]
        for old in reversed(ours):
            is_alone = len(file.get(old.path[:-1])) == 1
            file.remove(old.path[:3] if is_alone else old.path)
        if ours and file.get(()) == self._table.header:
            for key in self._table.header:
                file.remove((key,))

    def _command(self, launch: Launch, event: str) -> dict[str, Any]:
        keys = launch.hook(event, self._file.config.host.name, takes_args=self._table.takes_args)
        return {self._table.command_key: keys.pop("command"), **keys}

    def _find(self) -> list[InstalledHook]:
        found = []
        for event, path, handler in self._handlers():
            handler = {**handler, "command": handler.get(self._table.command_key)}
            launch = from_hook(handler)
            if launch or _CALLS_HOOK.search(" ".join(command_argv(handler))):
                found.append(InstalledHook(event=event, path=path, launch=launch))
        return found

    def _handlers(self) -> Iterator[tuple[str, Path, dict[str, Any]]]:
        for event, items in (self._file.get(("hooks",), dict) or {}).items():
            for number, item in _objects(items):
                if self._table.is_grouped:
                    for index, handler in _objects(item.get("hooks")):
                        yield event, ("hooks", event, number, "hooks", index), handler
                else:
                    yield event, ("hooks", event, number), item

    def _missing(self) -> list[tuple[str, dict[str, Any]]]:
        """List the handlers that the file lacks, each with its event.

        An event's only handler may have any matcher. With several, each tool must be matched.
        """
        present = self._find()
        missing = []
        for event, handlers in self._table.handlers.items():
            installed = [self._file.get(old.path[:3]) for old in present if old.event == event]
            for handler in handlers:
                if not installed:
                    missing.append((event, handler))
                elif len(handlers) > 1 and (lacking := _unmatched(handler["matcher"], installed)):
                    missing.append((event, {**handler, "matcher": lacking}))
        return missing


def _objects(value: object) -> list[tuple[int, dict[str, Any]]]:
    """Number the items of a list, and keep those that are objects."""
    items = value if isinstance(value, list) else []
    return [(at, item) for at, item in enumerate(items) if isinstance(item, dict)]


def _unmatched(matcher: str, installed: list[dict[str, Any]]) -> str:
    """Narrow a matcher to the tools that nothing installed has, or give "" for none."""
    theirs = [str(item.get("matcher") or "*") for item in installed]
    if {"*", ".*", matcher} & set(theirs):
        return ""
    if not (listed := re.fullmatch(r"\^\(([\w|]+)\)\$", matcher)):  # memroute's own tools
        return "" if any("mcp_" in other for other in theirs) else matcher
    named = re.findall(r"\w+", " ".join(theirs))
    lacking = [tool for tool in listed[1].split("|") if tool not in named]
    return f"^({'|'.join(lacking)})$" if lacking else ""
