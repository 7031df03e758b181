"""The forms in which a host is told to run memroute's hooks."""

import json
from collections.abc import Mapping
from typing import Any

from memroute.model.record import Record
from memroute.model.shipped import shipped


class HookTable(Record):
    """A JSON file whose `hooks` maps each event to a list. Others' hooks may be in it too."""

    # Each event's handlers, without their commands. A `matcher` is a group's, if there are groups.
    handlers: dict[str, list[dict[str, Any]]]
    is_grouped: bool = True  # the list holds `{"matcher", "hooks": [handler]}`, and not handlers
    command_key: str = "command"
    takes_args: bool = False  # a handler may have `args`, and then needs no shell
    header: Mapping[str, Any] = {}  # what the file needs beside `hooks`


class HookScript(Record):
    """A JavaScript file of memroute's own, for a host that runs no commands as hooks.

    It has the line `const MEMROUTE = ["memroute"];`, in which `init` puts the installed command.
    """

    source: str  # the path of the file that ships


Wiring = HookTable | HookScript


def plugin_handlers(name: str) -> dict[str, list[dict[str, Any]]]:
    """Read one of the plugin's hook files as `handlers`, so that `init` wires the same."""

    def handler(group: dict[str, Any]) -> dict[str, Any]:
        keys = group | group["hooks"][0]
        return {key: keys[key] for key in keys if key not in ("hooks", "command", "args")}

    with open(shipped("hooks", name), encoding="utf-8") as file:
        return {
            event: [*map(handler, groups)] for event, groups in json.load(file)["hooks"].items()
        }
