"""The adapter for GitHub Copilot CLI, which runs its own hooks and a project's Claude hooks too."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection

from memroute.hosts.calls import with_command, with_file, with_patch, with_prompt
from memroute.hosts.events import Event, Kind, Reply, Task
from memroute.hosts.fields import as_dict, parsed, text_at
from memroute.model.hints import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memroute.hosts.adapter import History
    from memroute.hosts.wiring import Wiring

NAME = "copilot"
# Each event by its own name, and by that of the Claude hook which runs at the same moment.
_MOMENTS: tuple[tuple[str, str, Kind], ...] = (
    ("sessionStart", "SessionStart", "session_start"),
    ("subagentStart", "SubagentStart", "subagent_start"),
    ("userPromptSubmitted", "UserPromptSubmit", "prompt"),
    ("preToolUse", "PreToolUse", "before_tool"),
    ("postToolUse", "PostToolUse", "after_tool"),
    ("postToolUseFailure", "PostToolUseFailure", "failure"),
    ("preCompact", "PreCompact", "compaction"),
    ("sessionEnd", "SessionEnd", "handoff"),
)
EVENTS: dict[str, Kind] = {name: kind for own, other, kind in _MOMENTS for name in (own, other)}
CONTEXT_CHARACTERS = 9600  # it cuts a context after a tool at 10 KB
CONTEXT_AT: Collection[Kind] = EVENTS.values()
SHELLS = ("bash", "powershell")

_EDITS = ("edit", "create", "apply_patch")
_OWN_NAMES = {"Bash": "bash", "Read": "view", "Edit": "edit", "Write": "create", "Agent": "task"}
_SERVER_PREFIX = "memroute-"
_SKILL = 'The user explicitly invoked the "'
_SECONDS = 10


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def read_event(name: str, payload: dict[str, Any]) -> Event | None:
    fields = _plain_keys(payload)
    if not (folder := text_at(fields, "cwd")):
        raise ValueError("the input has no cwd")
    session = text_at(fields, "parentagentid") or text_at(fields, "sessionid")
    # Earlier releases send the arguments as a string of JSON.
    given = parsed(fields.get("toolargs", fields.get("toolinput")))
    event = Event(
        kind=EVENTS[name],
        folder=folder,
        session_id=session,
        agent_id=text_at(fields, "agentid"),
        agent_type=text_at(fields, "agenttype"),
        is_resumed=fields.get("source") == "resume",
        races_start=EVENTS[name] == "prompt",  # a session starts with its first prompt
        can_ask=True,  # with no terminal, it refuses the tool
        # Every hook of one moment gets the same time, and the first of them answers.
        installation=str(os.getpid()),
        occasion=json.dumps([EVENTS[name], _second(fields.get("timestamp")), given]),
    )
    if event.kind in ("compaction", "handoff"):
        from memroute.hosts.copilot_history import transcript_path

        return event.replace(transcript_path=transcript_path(session))
    if event.kind == "prompt":  # a subagent has had what bears on its task at its start
        return None if event.agent_id else _with_prompt(event, text_at(fields, "prompt").strip())
    tool = text_at(fields, "toolname")
    event = with_tool(event, _OWN_NAMES.get(tool, tool), given)
    result = _plain_keys(fields.get("toolresult"))
    output, status = shell_result(text_at(result, "textresultforllm"))
    if status:
        return event.replace(kind="failure", output=output)
    return event.replace(output=text_at(fields, "error") or (output if event.shell_command else ""))


def _plain_keys(value: object) -> dict[str, Any]:
    """Spell `sessionId`, as its own hooks get it, and `session_id`, as Claude's do, the same."""
    return {key.replace("_", "").lower(): item for key, item in as_dict(value).items()}


def _second(timestamp: object) -> str:
    """Give the second of the minute, such as 07.250, of a time in milliseconds or in ISO form."""
    if isinstance(timestamp, int):
        return f"{timestamp % 60_000 / 1000:06.3f}"
    return str(timestamp or os.getpid()).rpartition(":")[2].removesuffix("Z")


def _with_prompt(event: Event, prompt: str) -> Event | None:
    if prompt.startswith(f'{_SKILL}/remember"'):  # the terminal sends the skill's text, filled in
        typed = prompt.partition("<typed>")[2].rpartition("</typed>")[0]
        return event.replace(kind="remember", text=typed)
    return None if prompt.startswith((_SKILL, "<system_")) else with_prompt(event, prompt)


def with_tool(event: Event, tool: str, given: object) -> Event:
    """Add what a tool's call says to an event."""
    if tool in SHELLS:
        return with_command(event, text_at(given, "command"))
    if tool in ("view", *_EDITS) and (file := text_at(given, "path")):
        return with_file(
            event,
            file,
            is_edit=tool in _EDITS,
            added=text_at(given, "new_str") or text_at(given, "file_text"),
            removed=text_at(given, "old_str"),
        )
    if tool in _EDITS:
        return with_patch(event, given if isinstance(given, str) else text_at(given, "input"))
    if tool == "task":
        task = Task(agent_type=text_at(given, "agent_type"), prompt=text_at(given, "prompt"))
        return event.replace(task=task)
    own_tool = tool.removeprefix(_SERVER_PREFIX) if tool.startswith(_SERVER_PREFIX) else ""
    return event.replace(memroute_tool=own_tool, tool_input=as_dict(given))


def shell_result(text: str) -> tuple[str, int | None]:
    """Split what the model is told of a command into its output, and its status if it has ended."""
    output, _, last = text.rstrip().rpartition("\n")
    ending = re.fullmatch(r"<[^<>]* exit code (-?\d{1,10})>", last)
    return (output, int(ending[1])) if ending else (text, None)


def write_reply(name: str, reply: Reply) -> list[dict[str, Any]]:
    """Translate a reply. A notice is a line of its own, before the answer."""
    output: dict[str, Any] = {"additionalContext": reply.context} if reply.context else {}
    if reply.stop:
        output |= {"handled": True, "responseContent": reply.stop}
    if reply.block:
        output |= {"decision": "block", "reason": reply.block}
    for decision, reason in (("allow", reply.allow), ("ask", reply.ask), ("deny", reply.deny)):
        if reason:
            output |= {"permissionDecision": decision, "permissionDecisionReason": reason}
    if reply.tool_input:
        output["modifiedArgs"] = reply.tool_input
    notice = {"type": "progress", "message": reply.notice} if reply.notice else {}
    return [line for line in (notice, output) if line]


def read_task(event: Event) -> str:
    return ""


def history() -> History:
    from memroute.hosts import copilot_history

    return copilot_history


def wiring() -> Wiring:
    from memroute.hosts.wiring import HookTable

    handlers: dict[str, list[dict[str, Any]]] = {
        name: [{"type": "command", "timeoutSec": _SECONDS}] for name, _, _ in _MOMENTS
    }
    tools = [*SHELLS, *_EDITS, "task", f"{_SERVER_PREFIX}memory_.*"]
    handlers["preToolUse"][0]["matcher"] = f"^({'|'.join(tools)})$"
    return HookTable(handlers=handlers, is_grouped=False, header={"version": 1})
