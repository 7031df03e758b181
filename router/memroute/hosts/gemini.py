"""The adapter for Gemini CLI."""

from __future__ import annotations

import os
import re
from collections.abc import Collection

from memroute.hosts.calls import with_command, with_file, with_prompt
from memroute.hosts.events import Event, Kind, Mark, Reply, Task
from memroute.hosts.fields import as_dict, text_at
from memroute.model.hints import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memroute.hosts.adapter import History
    from memroute.hosts.wiring import Wiring

NAME = "gemini"
EVENTS: dict[str, Kind] = {
    "SessionStart": "session_start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "PreCompress": "handoff",
    "SessionEnd": "handoff",
}
CONTEXT_CHARACTERS = 9600  # it cuts nothing, so this is only the room that other hosts give
CONTEXT_AT: Collection[Kind] = ("session_start", "prompt", "after_tool", "failure")
SHELL = "run_shell_command"
EDITS = ("replace", "write_file")
# What the host makes the model say after the summary, and so the one mark of a compression.
AFTER_SUMMARY = "Got it. Thanks for the additional context!"

_COMPRESSED = f'[{{"text":"{AFTER_SUMMARY}"}}]'.encode()
_SUBAGENT = "invoke_agent"
_SERVER_PREFIX = "mcp_memroute_"
_NOT_TYPED = ("<session_context>", "I ran the following shell command")
_MILLISECONDS = 10_000


def size(text: str) -> int:
    return len(text)


def read_event(name: str, payload: dict[str, Any]) -> Event | None:
    if not (folder := text_at(payload, "cwd")):
        raise ValueError("the input has no cwd")
    event = Event(
        kind=EVENTS[name],
        folder=folder,
        session_id=text_at(payload, "session_id"),
        is_resumed=payload.get("source") == "resume",
        transcript_path=text_at(payload, "transcript_path"),
        # The input has the time in it, so if another process has had the same, that has answered.
        installation=str(os.getpid()),
    )
    if event.kind in ("before_tool", "after_tool"):
        return _with_tool(event, payload)
    if event.kind == "handoff":  # `auto` comes before every request, whether it compresses or not
        return None if payload.get("trigger") == "auto" else event
    event = event.replace(compaction_mark=Mark(transcript=event.transcript_path, raw=_COMPRESSED))
    if event.kind == "session_start":
        return event
    return with_prompt(event, typed_words(text_at(payload, "prompt")))


def typed_words(text: str) -> str:
    """Take from a prompt what the host has added: hooks' contexts, and the files that `@` names."""
    text = text.partition("--- Content from referenced files ---")[0]
    # A context has its own angle brackets escaped.
    text = re.sub(r"<hook_context>[^<]*</hook_context>", "", text).strip()
    return "" if text.startswith(_NOT_TYPED) else text


def _with_tool(event: Event, payload: dict[str, Any]) -> Event:
    tool, given = text_at(payload, "tool_name"), as_dict(payload.get("tool_input"))
    response = payload.get("tool_response")
    if tool.startswith(_SERVER_PREFIX):
        event = event.replace(memroute_tool=tool.removeprefix(_SERVER_PREFIX), tool_input=given)
    if error := text_at(response, "error", "message"):
        return event.replace(kind="failure", output=error, drops_context=True)
    if tool == SHELL:
        folder = os.path.normpath(os.path.join(event.folder, text_at(given, "dir_path")))
        event = event.replace(folder=folder) if os.path.isdir(folder) else event
        event = with_command(event, text_at(given, "command"))
        output, has_failed = shell_result(text_at(response, "llmContent"))
        return event.replace(output=output, kind="failure" if has_failed else event.kind)
    if tool == _SUBAGENT and event.kind == "before_tool":
        task = Task(agent_type=text_at(given, "agent_name"), prompt=text_at(given, "prompt"))
        return event.replace(
            kind="subagent_start",
            agent_id=f"{text_at(payload, 'timestamp')} {task.prompt}",  # it has no id yet
            agent_type=task.agent_type,
            task=task,
            tool_input=given,
        )
    if tool in ("read_file", *EDITS) and (file := text_at(given, "file_path")):
        return with_file(
            event,
            file,
            is_edit=tool in EDITS,
            added=text_at(given, "new_string") or text_at(given, "content"),
            removed=text_at(given, "old_string"),
        )
    return event


def shell_result(content: str) -> tuple[str, bool]:
    """Split what the model is told of a command into its output, and whether it failed."""
    lines = content.partition("Output: ")[2].partition("\n</untrusted_context>")[0].split("\n")
    has_failed = False
    while lines and lines[-1].startswith(("Process Group", "Background PIDs", "Signal", "Exit C")):
        has_failed |= lines.pop().startswith("Exit Code: ")
    output = "\n".join(lines)
    return "" if output == "(empty)" else output, has_failed


def write_reply(name: str, reply: Reply) -> dict[str, Any]:
    """Translate a reply. No event `can_ask`: with no terminal, a question would wait for ever."""
    output: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.stop:
        output |= {"continue": False, "stopReason": reply.stop}
    if reason := reply.deny or reply.block:
        output |= {"decision": "deny", "reason": reason}
    specific: dict[str, Any] = {"additionalContext": reply.context} if reply.context else {}
    if reply.task:  # these replace the model's arguments, though the manual says that they merge
        specific["tool_input"] = {**as_dict(reply.tool_input), "prompt": reply.task}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return output


def read_task(event: Event) -> str:
    return ""


def history() -> History:
    from memroute.hosts import gemini_history

    return gemini_history


def wiring() -> Wiring:
    from memroute.hosts.wiring import HookTable

    handlers: dict[str, list[dict[str, Any]]] = {
        name: [{"type": "command", "name": "memroute", "timeout": _MILLISECONDS}] for name in EVENTS
    }
    handlers["BeforeTool"][0]["matcher"] = f"^({'|'.join([SHELL, *EDITS, _SUBAGENT])})$"
    handlers["PreCompress"][0]["matcher"] = "manual"
    return HookTable(handlers=handlers)
