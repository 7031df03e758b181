"""The adapter for OpenCode. Its events come through the bridge in `hooks/opencode.js`."""

from __future__ import annotations

import os
import re
from collections.abc import Collection

from memroute.hosts.calls import OWN_COMMANDS, with_command, with_file, with_patch
from memroute.hosts.events import Event, Kind, Reply
from memroute.hosts.fields import as_dict, objects, text_at
from memroute.model.hints import TYPE_CHECKING, Any
from memroute.model.store import is_within
from memroute.text.display import units

if TYPE_CHECKING:
    from memroute.hosts.adapter import History
    from memroute.hosts.wiring import Wiring

NAME = "opencode"
EVENTS: dict[str, Kind] = {
    "session.start": "session_start",  # the bridge's name for the first that it sees of a session
    "session.compacted": "session_start",
    "chat.message": "prompt",
    "command.execute.before": "remember",
    "tool.execute.before": "before_tool",
    "tool.execute.after": "after_tool",
    "tool.error": "failure",  # the bridge's name for a tool that threw
    "session.idle": "handoff",  # after each turn, as nothing marks the end of a session
}
CONTEXT_CHARACTERS = 9600  # it has no limit of its own
CONTEXT_AT: Collection[Kind] = (
    "session_start",
    "subagent_start",
    "prompt",
    "after_tool",
    "failure",
)
EDITS = ("edit", "write", "apply_patch")

_SERVER_PREFIX = "memroute_"
_RELAY = "memroute has dealt with a /remember. Call no tool, and show the user its reply:\n\n"

size = units


def read_event(name: str, payload: dict[str, Any]) -> Event | None:
    """Translate the bridge's input. A subagent has a session of its own, with a parent."""
    session, parent = text_at(payload, "sessionID"), text_at(payload, "parentID")
    if not session:
        raise ValueError("the input has no sessionID")
    event = Event(
        kind=EVENTS[name],
        folder=text_at(payload, "cwd") or os.getcwd(),
        session_id=parent or session,
        agent_id=session if parent else "",
        agent_type=text_at(payload, "agent") if parent else "",
        transcript_path=session,
    )
    match event.kind:
        case "session_start":
            # The brief is not kept with a session, but what was recalled in it is.
            kind = "subagent_start" if parent else event.kind
            is_compacted = name == "session.compacted"
            return event.replace(kind=kind, is_resumed=not is_compacted, is_compacted=is_compacted)
        case "prompt":
            texts = map(typed_prompt, objects(payload.get("parts")))
            prompt = "\n".join(filter(None, texts))
            return event.replace(text=prompt) if prompt else None
        case "remember":
            typed = text_at(payload, "arguments")
            if typed.startswith(('"\\"', '"--')):  # other quotes are the person's own
                typed = _unquoted(typed)
            return event.replace(text=typed) if payload.get("command") == "remember" else None
        case "handoff":
            return event
    output = text_at(payload, "output")
    if event.kind == "failure" and output.startswith("memroute:"):  # a guard's own denial
        return None
    event = with_tool(event, text_at(payload, "tool"), as_dict(payload.get("args")))
    return event.replace(
        kind="failure" if payload.get("exit") else event.kind,
        drops_context=name == "tool.error",
        output=output,
    )


def with_tool(event: Event, tool: str, given: dict[str, Any]) -> Event:
    """Add to an event what a tool's arguments say."""
    if tool == "apply_patch":
        return with_patch(event, text_at(given, "patchText"))
    if tool == "bash":
        folder = os.path.normpath(os.path.join(event.folder, text_at(given, "workdir")))
        command = with_command(event.replace(folder=folder), text_at(given, "command"))
        # A command that runs elsewhere is still under the session's rules.
        is_here = is_within(folder, event.folder) and os.path.isdir(folder)
        return command if is_here else command.replace(folder=event.folder)
    if tool in ("read", *EDITS) and (file := text_at(given, "filePath")):
        return with_file(
            event,
            file,
            is_edit=tool != "read",
            added=text_at(given, "newString") or text_at(given, "content"),
            removed=text_at(given, "oldString"),
        )
    if tool.startswith(_SERVER_PREFIX):
        return event.replace(memroute_tool=tool.removeprefix(_SERVER_PREFIX), tool_input=given)
    return event


def typed_prompt(part: object) -> str:
    """Give what was typed in a part of a user's message: of a command, the line that called it."""
    if text_at(part, "type") != "text" or as_dict(part).get("synthetic"):
        return ""
    text = (text_at(part, "metadata", "typed") or _unquoted(text_at(part, "text"))).strip()
    return "" if text.partition(" ")[0] in OWN_COMMANDS else text


def _unquoted(text: str) -> str:
    """Undo the quotes that `opencode run` puts around an argument with a space in it."""
    is_quoted = len(text) > 1 and text[0] == text[-1] == '"'
    if is_quoted and not re.search(r'(?<!\\)"', text[1:-1]):
        return text[1:-1].replace('\\"', '"')
    return text


def write_reply(name: str, reply: Reply) -> dict[str, Any]:
    """Translate a reply for the bridge. A plugin can't end a turn, so the model relays that."""
    ending = reply.stop or reply.block
    output = {
        "context": reply.context,
        "notice": reply.notice,
        "deny": reply.deny,
        "args": reply.tool_input,
        "prompt": ending and _RELAY + ending,
    }
    return {key: value for key, value in output.items() if value}


def read_task(event: Event) -> str:
    """Give nothing: a subagent's task comes as its first prompt."""
    return ""


def history() -> History:
    from memroute.hosts import opencode_history

    return opencode_history


def wiring() -> Wiring:
    from memroute.hosts.wiring import HookScript
    from memroute.model.shipped import shipped

    return HookScript(source=shipped("hooks", "opencode.js"))
