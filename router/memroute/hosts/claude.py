"""The adapter for Claude Code: its hook events and replies, and what its own files say."""

from __future__ import annotations

import contextlib
import json
import os
import re
import time
from collections.abc import Collection

from memroute.hosts.events import Event, Kind, Reply, Task
from memroute.hosts.fields import as_dict
from memroute.model.hints import TYPE_CHECKING, Any
from memroute.project.stores import Project, claude_folder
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
SKIP_MINUTES = 15  # for which it won't start a server that has failed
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
_FILE_TOOLS = ("Read", "Edit", "MultiEdit", "Write", "NotebookEdit")
_ADDED_KEYS = ("new_string", "content", "new_source", "command")
_AGENT_TOOLS = ("Agent", "Task")
_DEFAULT_AGENT = "general-purpose"
_LONGEST_ROW = 1 << 20
_OWN_COMMANDS = ("/remember", "/recall", "/memroute:")
_SLUG_LENGTH = 200


def size(text: str) -> int:
    return units(text)


def read_event(name: str, payload: dict[str, Any]) -> Event | None:
    """Translate a hook's input, or return None if it is no concern of memroute's."""

    def text(key: str, fields: dict[str, Any] = payload) -> str:
        value = fields.get(key)
        return value if isinstance(value, str) else ""

    if not any(key in payload for key in _KNOWN_KEYS):
        raise ValueError("the host's input has none of Claude Code's keys")
    kind, plugin = EVENTS[name], os.environ.get("CLAUDE_PLUGIN_ROOT", "")
    prompt, command = text("prompt").lstrip(), text("command_name")
    # Under the plugin, a bare /remember that is not the plugin's is someone else's skill.
    is_bare = command == "remember" and (not plugin or text("command_source") == "plugin")
    if kind == "remember" and not (is_bare or command == "memroute:remember"):
        return None
    if kind == "prompt" and (not prompt or prompt.startswith((*NOT_TYPED, *_OWN_COMMANDS))):
        return None
    if kind == "failure" and payload.get("is_interrupt"):
        return None
    response = as_dict(payload.get("tool_response"))
    printed = (text("error"), text("stdout", response), text("stderr", response))
    tool, tool_input = text("tool_name"), as_dict(payload.get("tool_input"))
    folder, line = text("cwd") or start_folder(), text("command", tool_input)
    file = text("file_path", tool_input) or text("notebook_path", tool_input)
    files = [file] if file and tool in _FILE_TOOLS else []
    if tool == "Bash":
        from memroute.hosts.shell_edits import edited_files

        files = edited_files(line, folder)
    several = tool_input.get("edits")
    edits = [*map(as_dict, several)] if isinstance(several, list) else [tool_input]
    agent_type = text("subagent_type", tool_input) or _DEFAULT_AGENT
    task = Task(agent_type=agent_type, prompt=text("prompt", tool_input))
    return Event(
        kind=kind,
        folder=folder,
        session_id=text("session_id"),
        agent_id=text("agent_id"),
        agent_type=text("agent_type"),
        is_resumed=text("source") in ("resume", "fork"),
        text=text("command_args") if kind == "remember" else prompt,
        task=task if tool in _AGENT_TOOLS else None,
        memroute_tool=next((tool[len(p) :] for p in _SERVER_PREFIXES if tool.startswith(p)), ""),
        tool_input=tool_input,
        can_ask=True,
        files=files,
        is_edit=bool(files) and tool != "Read",
        added="\n".join(text(key, edit) for edit in edits for key in _ADDED_KEYS),
        removed="\n".join(text("old_string", edit) for edit in edits),
        shell_command=line,
        output="\n".join(filter(None, printed)),
        transcript_path=text("transcript_path"),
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
    with contextlib.suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
        row = as_dict(json.loads(file.readline(_LONGEST_ROW)))
        content = as_dict(row.get("message")).get("content")
        return content if isinstance(content, str) else ""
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


def setting(project: Project, name: str) -> Any:
    """Get a setting from the most specific file that has it, or None."""
    return next((layer[name] for layer in _settings_layers(project)[::-1] if name in layer), None)


def enabled_plugins(project: Project) -> list[str]:
    """Name memroute's plugin once for each marketplace from which it is installed and on."""
    switches: dict[str, Any] = {}
    for layer in _settings_layers(project):
        switches |= as_dict(layer.get("enabledPlugins"))
    installed = _read_json(os.path.join(claude_folder(), "plugins", "installed_plugins.json"))
    names = as_dict(installed.get("plugins"))
    return [name for name in names if name.startswith("memroute@") and switches.get(name)]


def plugin_data_folder(plugin: str) -> str:
    return os.path.join(claude_folder(), "plugins", "data", re.sub(r"[^\w-]", "-", plugin))


def skipped_servers_file() -> str:
    return os.path.join(claude_folder(), "mcp-needs-auth-cache.json")


def skipped_until() -> float | None:
    """Give the time when new sessions will try memroute's server again, if they skip it now."""
    for name, entry in _read_json(skipped_servers_file()).items():
        milliseconds = as_dict(entry).get("timestamp")
        if name.rpartition(":")[2] == "memroute" and isinstance(milliseconds, int | float):
            end = milliseconds / 1000 + SKIP_MINUTES * 60
            if end > time.time():
                return end
    return None


def auto_memory_folder(project: Project) -> str | None:
    """Find the folder of Claude Code's own memory for a project, which all its worktrees share."""
    import glob

    folder = setting(project, "autoMemoryDirectory")
    if isinstance(folder, str) and folder.isprintable():
        pattern = glob.escape(os.path.expanduser(folder))
    elif project.folder:
        slug = slug_of(_main_checkout(project.work_tree) or project.folder)
        slug += "*" if len(slug) == _SLUG_LENGTH else ""
        pattern = os.path.join(glob.escape(claude_folder()), "projects", slug, "memory")
    else:
        return None
    return min(filter(os.path.isdir, glob.glob(pattern)), default=None)


def slug_of(folder: str) -> str:
    """Spell a path as the host names its folder. The host adds a hash to one that is cut."""
    return re.sub("[^A-Za-z0-9]", "-", folder)[:_SLUG_LENGTH]


def _main_checkout(work_tree: str | None) -> str | None:
    if not work_tree or not os.path.isfile(os.path.join(work_tree, ".git")):
        return work_tree
    from memroute.project.git import git

    common = git(work_tree, "rev-parse", "--path-format=absolute", "--git-common-dir").strip()
    return os.path.dirname(common) if os.path.basename(common) == ".git" else work_tree


def _settings_layers(project: Project) -> list[dict[str, Any]]:
    """Read the settings files, the most specific last."""
    paths = [os.path.join(claude_folder(), "settings.json")]
    if project.folder:
        names = ("settings.json", "settings.local.json")
        paths += [os.path.join(project.folder, ".claude", name) for name in names]
    return [_read_json(path) for path in paths]


def _read_json(path: str) -> dict[str, Any]:
    if os.path.isfile(path):  # a FIFO would never answer
        with contextlib.suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
            return as_dict(json.load(file))
    return {}
