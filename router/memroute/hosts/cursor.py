"""The adapter for Cursor. It follows Cursor's manual, and has not been tried in the client."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from contextlib import suppress

from memroute.hosts.calls import with_command, with_file, with_prompt
from memroute.hosts.events import Event, Kind, Reply
from memroute.hosts.fields import as_dict, parsed, text_at
from memroute.model.hints import TYPE_CHECKING, Any
from memroute.model.store import is_within
from memroute.text.display import units

if TYPE_CHECKING:
    from memroute.hosts.adapter import History
    from memroute.hosts.wiring import Wiring

NAME = "cursor"
EVENTS: dict[str, Kind] = {
    "sessionStart": "session_start",
    "beforeSubmitPrompt": "prompt",
    "beforeShellExecution": "before_tool",  # unlike preToolUse, it can ask
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "postToolUseFailure": "failure",
    "preCompact": "compaction",
    "stop": "handoff",  # after each turn, as a chat may stay open for days
    "sessionEnd": "handoff",
}
CONTEXT_CHARACTERS = 9600  # its manual names no limit
CONTEXT_AT: Collection[Kind] = ("session_start", "after_tool", "failure")
EDITS = ("Write", "StrReplace", "Delete")

_SECONDS = 10

size = units


def read_event(name: str, payload: dict[str, Any]) -> Event | None:
    event = Event(
        kind=EVENTS[name],
        folder=_folder(payload),
        session_id=text_at(payload, "conversation_id") or text_at(payload, "session_id"),
        transcript_path=text_at(payload, "transcript_path"),
        # The project's hooks and the user's both run, each in a folder of its own.
        installation=os.getcwd(),
    )
    if event.kind == "prompt":
        return with_prompt(event, text_at(payload, "prompt").strip())
    if name == "beforeShellExecution":
        return _with_tool(event, "Shell", payload).replace(can_ask=True)
    if payload.get("is_interrupt") or payload.get("failure_type") == "permission_denied":
        return None
    result = as_dict(parsed(payload.get("tool_output")))
    printed = [text_at(result, key) for key in ("stdout", "stderr", "output")]
    event = _with_tool(event, text_at(payload, "tool_name"), parsed(payload.get("tool_input")))
    return event.replace(
        kind="failure" if event.shell_command and result.get("exitCode") else event.kind,
        drops_context=name == "postToolUseFailure",
        output="\n".join(filter(None, [text_at(payload, "error_message"), *printed])),
    )


def _with_tool(event: Event, tool: str, given: object) -> Event:
    if tool == "Shell":
        return with_command(event, text_at(given, "command"))
    if tool in ("Read", *EDITS) and (file := file_of(given)):
        return with_file(
            event,
            file,
            is_edit=tool != "Read",
            added=text_at(given, "new_string") or text_at(given, "content"),
            removed=text_at(given, "old_string"),
        )
    # A server's tool comes without the server's name, so only a save is taken to be ours.
    if tool == "MCP:memory_save" and event.kind == "after_tool":
        return event.replace(memroute_tool="memory_save")
    return event


def file_of(given: object) -> str:
    return text_at(given, "file_path") or text_at(given, "path")


def _folder(payload: dict[str, Any]) -> str:
    """Find the agent's folder. The hook's own is `~/.cursor` if the user's settings started it."""
    if os.path.isabs(folder := text_at(payload, "cwd")):
        return folder
    roots, file = _roots(payload), file_of(payload.get("tool_input"))
    holding = [root for root in roots if file and is_within(file, root)]
    return [*holding, *roots, os.path.expanduser("~")][0]


def _roots(payload: dict[str, Any]) -> list[str]:
    listed = payload.get("workspace_roots")
    if not isinstance(listed, list):
        raise ValueError("the input has no workspace_roots")
    return [re.sub(r"^/(?=\w:)", "", str(root)) for root in listed]  # on Windows, /c:/work


def has_own_hooks(payload: dict[str, Any]) -> bool:
    """Tell whether the workspace's settings or the user's call this adapter."""
    for folder in (*_roots(payload), os.path.expanduser("~")):
        if os.path.isfile(path := os.path.join(folder, ".cursor", "hooks.json")):
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                if re.search(rf"memroute.* --host {NAME}", file.read()):
                    return True
    return False


def write_reply(name: str, reply: Reply) -> dict[str, Any]:
    """Translate a reply. It never says "allow", which would skip the user's own approval."""
    if ending := reply.stop or reply.block:
        return {"continue": False, "user_message": ending}
    if reason := reply.deny or reply.ask:
        permission = "deny" if reply.deny else "ask"
        return {"permission": permission, "user_message": reason, "agent_message": reason}
    return {"additional_context": reply.context} if reply.context else {}


def read_task(event: Event) -> str:
    return ""


def history() -> History:
    from memroute.hosts import cursor_history

    return cursor_history


def wiring() -> Wiring:
    from memroute.hosts.wiring import HookTable

    handlers: dict[str, list[dict[str, Any]]] = {name: [{"timeout": _SECONDS}] for name in EVENTS}
    handlers["preToolUse"][0]["matcher"] = f"^({'|'.join(EDITS)})$"
    return HookTable(handlers=handlers, is_grouped=False, header={"version": 1})
