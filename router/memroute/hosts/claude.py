"""The adapter for Claude Code: its hook events and replies."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress

from memroute.hosts.events import Event, Kind, Reply, Task
from memroute.hosts.fields import as_dict, objects, parsed, text_at
from memroute.model.hints import TYPE_CHECKING, Any
from memroute.text.display import units

if TYPE_CHECKING:
    from memroute.hosts.adapter import History
    from memroute.hosts.wiring import Wiring

NAME = "claude"
SESSION_START = "SessionStart"
EVENTS: dict[str, Kind] = {
    SESSION_START: "session_start",
    "SubagentStart": "subagent_start",
    "UserPromptSubmit": "prompt",
    "UserPromptExpansion": "remember",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "failure",
    "PreCompact": "handoff",
    "SessionEnd": "handoff",
}
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"
# It cuts a context of over 10,000 UTF-16 units down to 2,000, and the labels need some room.
CONTEXT_CHARACTERS = 9600
CONTEXT_AT: Collection[Kind] = EVENTS.values()
EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
# How a prompt starts that nobody typed, or that is a shell command's echo.
NOT_TYPED = (
    *("<task-notification", "<system-reminder", "<local-command", "<command-", "<bash-"),
    "[Request interrupted",
)

_SERVER_PREFIXES = ("mcp__memroute__", "mcp__plugin_memroute_memroute__")
_KNOWN_KEYS = (
    *("session_id", "cwd", "hook_event_name", "transcript_path", "source", "prompt"),
    *("tool_name", "command_name", "agent_id", "agent_type"),
)
_ADDED_KEYS = ("new_string", "content", "new_source", "command")
_AGENT_TOOLS = ("Agent", "Task")
_DEFAULT_AGENT = "general-purpose"
_LONGEST_ROW = 1 << 20
_OWN_COMMANDS = ("/remember", "/recall", "/memroute:")

size = units


def read_event(name: str, payload: dict[str, Any]) -> Event | None:
    """Translate a hook's input, or return None if it is no concern of memroute's."""
    if not any(key in payload for key in _KNOWN_KEYS):
        raise ValueError("the host's input has none of Claude Code's keys")
    kind, plugin = EVENTS[name], os.environ.get("CLAUDE_PLUGIN_ROOT", "")
    prompt, command = text_at(payload, "prompt").lstrip(), text_at(payload, "command_name")
    # Under the plugin, a bare /remember that is not the plugin's is someone else's skill.
    is_bare = command == "remember" and (
        not plugin or text_at(payload, "command_source") == "plugin"
    )
    if kind == "remember" and not (is_bare or command == "memroute:remember"):
        return None
    if kind == "prompt" and (not prompt or prompt.startswith((*NOT_TYPED, *_OWN_COMMANDS))):
        return None
    if kind == "failure" and payload.get("is_interrupt"):
        return None
    response = as_dict(payload.get("tool_response"))
    printed = (text_at(payload, "error"), text_at(response, "stdout"), text_at(response, "stderr"))
    tool, tool_input = text_at(payload, "tool_name"), as_dict(payload.get("tool_input"))
    folder, line = text_at(payload, "cwd") or start_folder(), text_at(tool_input, "command")
    file = text_at(tool_input, "file_path") or text_at(tool_input, "notebook_path")
    files = [file] if file and tool in ("Read", *EDITS) else []
    if tool == "Bash":
        from memroute.hosts.shell_edits import edited_files

        files = edited_files(line, folder)
    several = tool_input.get("edits")
    edits = objects(several) if isinstance(several, list) else [tool_input]
    agent_type = text_at(tool_input, "subagent_type") or _DEFAULT_AGENT
    task = Task(agent_type=agent_type, prompt=text_at(tool_input, "prompt"))
    return Event(
        kind=kind,
        folder=folder,
        session_id=text_at(payload, "session_id"),
        agent_id=text_at(payload, "agent_id"),
        agent_type=text_at(payload, "agent_type"),
        is_resumed=text_at(payload, "source") in ("resume", "fork"),
        text=text_at(payload, "command_args") if kind == "remember" else prompt,
        task=task if tool in _AGENT_TOOLS else None,
        memroute_tool=next((tool[len(p) :] for p in _SERVER_PREFIXES if tool.startswith(p)), ""),
        tool_input=tool_input,
        can_ask=True,
        files=files,
        is_edit=bool(files) and tool != "Read",
        added="\n".join(text_at(edit, key) for edit in edits for key in _ADDED_KEYS),
        removed="\n".join(text_at(edit, "old_string") for edit in edits),
        shell_command=line,
        output="\n".join(filter(None, printed)),
        transcript_path=text_at(payload, "transcript_path"),
        installation=None if is_bare else plugin,
    )


def write_reply(name: str, reply: Reply) -> dict[str, Any]:
    """Translate a reply to the event of this name into the JSON that the hook prints."""
    output: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
    specific: dict[str, Any] = {"additionalContext": reply.context} if reply.context else {}
    if reply.stop:
        output |= {"continue": False, "stopReason": reply.stop}
    if reply.block:
        output |= {"decision": "block", "reason": reply.block}
        specific["suppressOriginalPrompt"] = True
    for decision, reason in (("allow", reply.allow), ("ask", reply.ask), ("deny", reply.deny)):
        if reason:
            specific |= {"permissionDecision": decision, "permissionDecisionReason": reason}
    if reply.tool_input:
        specific["updatedInput"] = reply.tool_input
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return output


def read_task(event: Event) -> str | None:
    """Read a running subagent's task from its transcript, or give None if that isn't there yet."""
    folder = os.path.join(event.transcript_path.removesuffix(".jsonl"), "subagents")
    path = os.path.join(folder, f"agent-{event.agent_id}.jsonl")
    if not os.path.isfile(path):
        return None
    with suppress(OSError), open(path, "rb") as file:
        return text_at(parsed(file.readline(_LONGEST_ROW)), "message", "content")
    return ""


def history() -> History:
    from memroute.hosts import claude_history

    return claude_history


def wiring() -> Wiring:
    from memroute.hosts.wiring import HookTable, plugin_handlers

    return HookTable(handlers=plugin_handlers("hooks.json"), takes_args=True)


def sample_session_start(folder: str) -> dict[str, str]:
    """Make up the input of a session that starts in this folder, to try a hook with."""
    return {"source": "startup", "session_id": "doctor", "cwd": folder}


def start_folder() -> str:
    """Find where the agent was started. A plugin's own folder says nothing about that."""
    if project := os.environ.get(PROJECT_VARIABLE):
        return project
    plugin = os.environ.get("CLAUDE_PLUGIN_ROOT")
    in_plugin = plugin and os.path.realpath(plugin) == os.path.realpath(os.getcwd())
    return os.path.expanduser("~") if in_plugin else os.getcwd()
