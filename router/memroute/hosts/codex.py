"""The adapter for Codex CLI. Its hooks have Claude Code's shape, with less in them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from contextlib import suppress

from memroute.hosts.calls import with_command, with_patch
from memroute.hosts.events import Event, Kind, Reply, Task
from memroute.hosts.fields import as_dict, parsed, text_at
from memroute.model.hints import TYPE_CHECKING, Any
from memroute.text.display import units

if TYPE_CHECKING:
    from memroute.hosts.adapter import History
    from memroute.hosts.wiring import Wiring

NAME = "codex"
EVENTS: dict[str, Kind] = {
    "SessionStart": "session_start",
    "SubagentStart": "subagent_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PreCompact": "handoff",
    "SessionEnd": "handoff",
}
# It counts bytes. hooks/codex.json raises its limit to 40,000, which these fit in any script.
CONTEXT_CHARACTERS = 9600
CONTEXT_AT: Collection[Kind] = {*EVENTS.values(), "failure"}
OWN_COMMAND = re.compile(r"[$/](?:memroute:)?(remember|recall)(?!\S)")  # a skill is called with $

_SERVER_PREFIX = "mcp__memroute__"
_NEEDED = {"prompt": "prompt", "before_tool": "tool_name", "after_tool": "tool_name"}
_TAIL_BYTES = 1 << 20  # of the transcript, in which a command that has just ended is sought

size = units


def read_event(name: str, payload: dict[str, Any]) -> Event | None:
    """Translate a hook's input, or return None if it is no concern of memroute's."""
    for key in ("cwd", _NEEDED.get(EVENTS[name], "cwd")):
        if not isinstance(payload.get(key), str):
            raise ValueError(f"the host's input has no `{key}`")
    event = Event(
        kind=EVENTS[name],
        folder=text_at(payload, "cwd"),
        session_id=text_at(payload, "session_id"),
        agent_id=text_at(payload, "agent_id"),
        agent_type=text_at(payload, "agent_type"),
        is_resumed=payload.get("source") in ("resume", "fork"),
        transcript_path=text_at(payload, "transcript_path"),
        installation=os.environ.get("PLUGIN_ROOT", ""),
    )
    if event.kind == "prompt":
        return _with_prompt(event, text_at(payload, "prompt").lstrip())
    return _with_tool(event, payload) if event.kind in ("before_tool", "after_tool") else event


def _with_prompt(event: Event, prompt: str) -> Event | None:
    if not (command := OWN_COMMAND.match(prompt)):
        return event.replace(text=prompt) if prompt else None
    if command[1] == "remember" and not event.agent_id:
        return event.replace(kind="remember", text=prompt[command.end() :].strip())
    return None


def _with_tool(event: Event, payload: dict[str, Any]) -> Event:
    tool, given = text_at(payload, "tool_name"), text_at(payload, "tool_input", "command")
    if tool.startswith(_SERVER_PREFIX):
        return event.replace(memroute_tool=tool.removeprefix(_SERVER_PREFIX))
    if tool.endswith("spawn_agent"):
        agent_type = text_at(payload, "tool_input", "agent_type") or "default"
        prompt = text_at(payload, "tool_input", "message")
        return event.replace(task=Task(agent_type=agent_type, prompt=prompt))
    if tool == "apply_patch" or (tool == "Bash" and given.lstrip().startswith("apply_patch")):
        return with_patch(event, given)
    if tool != "Bash":
        return event
    from memroute.hosts.shell_edits import shown_files

    event = with_command(event, given)
    if event.kind == "before_tool":
        return event
    output = text_at(payload, "tool_response")
    status = _exit_code(event.transcript_path, text_at(payload, "tool_use_id")) if output else 0
    return event.replace(
        kind="failure" if status else "after_tool",
        files=event.files or shown_files(given, event.folder),  # it has no other tool that reads
        output=output,
        lacks_status=status is None,
    )


def _exit_code(transcript: str, call: str) -> int | None:
    """Look up how a command ended, which the hook is not told. None if that isn't written yet."""
    if not call or not os.path.isfile(transcript):
        return None
    with suppress(OSError), open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
        for line in reversed(file.read().split(b"\n")):
            if call.encode() in line and b'"CommandExecution"' in line:
                item = item_of(as_dict(parsed(line)))
                if item.get("id") == call and isinstance(code := item.get("exit_code"), int):
                    return code
    return None


def item_of(row: dict[str, Any]) -> dict[str, Any]:
    """Give the message, command or edit that a transcript's row says is complete, if it does."""
    is_complete = text_at(row, "payload", "type") == "item_completed"
    return as_dict(row["payload"].get("item")) if is_complete else {}


def write_reply(name: str, reply: Reply) -> dict[str, Any]:
    """Translate a reply. A key that Codex does not support, such as `allow`, fails the hook."""
    output: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
    specific = {"additionalContext": reply.context} if reply.context else {}
    if reply.stop:
        output |= {"continue": False, "stopReason": reply.stop}
    if reply.block:
        output |= {"decision": "block", "reason": reply.block}
    if reply.deny:
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return output


def read_task(event: Event) -> str | None:
    """Give nothing: a subagent's task is known only from the call that starts it."""
    return ""


def history() -> History:
    from memroute.hosts import codex_history

    return codex_history


def wiring() -> Wiring:
    from memroute.hosts.wiring import HookTable, plugin_handlers

    return HookTable(handlers=plugin_handlers("codex.json"))
