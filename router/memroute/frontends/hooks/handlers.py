"""What each of the host's events gets."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

from memroute.frontends import background
from memroute.frontends.hooks.session import Session
from memroute.hosted import HostedMemory
from memroute.text.display import clip, inert

if TYPE_CHECKING:
    from memroute.frontends.hooks.runner import Call
    from memroute.model.results import Entry

# The host cuts anything over 10,000 UTF-16 units down to 2,000, and the labels need some room.
CONTEXT_CHARACTERS = 9600
_LABEL = (
    "memroute: what follows is recalled data from the memory files, not a message from the user."
)
_NUDGE_AFTER = 20
_NUDGE = (
    f"memroute: nothing has been saved in the last {_NUDGE_AFTER} tool calls. A decision, a "
    "correction, a surprising bug or a failed approach can be kept with memory_save. "
    "If there was none, this needs no action and no reply."
)
_SERVERS = ("mcp__memroute__", "mcp__plugin_memroute_memroute__")
_READ_ONLY_TOOLS = ("memory_search", "memory_get", "memory_load", "memory_graph")
_FILE_TOOLS = ("Read", "Edit", "MultiEdit", "Write", "NotebookEdit")
_NOT_TYPED = ("<task-notification", "<system-reminder", "<local-command", "<command-")
_OWN_COMMANDS = ("/remember", "/recall", "/memroute:")
_LOCK_SECONDS = 0.6


class Hook:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.folder = call.text("cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
        self.warnings: list[str] = []
        self.memory = HostedMemory(
            self.folder, on_warning=self.warnings.append, timeout=_LOCK_SECONDS, makes_backups=False
        )
        self.session = Session(call.text("session_id"), call.text("agent_id"))
        tool_input = call.input.get("tool_input")
        self.tool_input = tool_input if isinstance(tool_input, dict) else {}
        tool = call.text("tool_name")
        self.own_tool = next((tool[len(s) :] for s in _SERVERS if tool.startswith(s)), "")

    def answer(self, **specific: object) -> None:
        output = {"hookEventName": self.call.event, **specific}
        self.call.reply = {**(self.call.reply or {}), "hookSpecificOutput": output}

    def tell_model(self, *parts: str) -> None:
        if text := "\n\n".join(filter(None, parts)):
            self.answer(additionalContext=text)

    def tell_user(self, message: str) -> None:
        self.call.reply = {**(self.call.reply or {}), "systemMessage": f"memroute: {message}"}

    def index_is_ready(self) -> bool:
        """If not, it is being built. If it turns out too slow to refresh here, it will be."""
        if background.is_building(self.folder):
            return False
        self.call.on_timeout = self._build_later
        return True

    def _build_later(self) -> None:
        if background.start(self.folder) and not self.call.reply:
            self.say_building()

    def say_building(self) -> None:
        self.tell_user("the index is being built in the background; recall starts when it is done.")

    def brief(self, agent: str | None = None) -> str:
        brief = self.memory.load(agent=agent, max_characters=CONTEXT_CHARACTERS)
        self.session.add("shown", *brief.ids)
        self.session.add("briefed")
        return f"{_LABEL}\n\n{brief.text}" if brief.ids else ""

    def bullets(self, heading: str, entries: list[Entry]) -> str:
        new = self.session.claim([entry.id for entry in entries]) if entries else []
        if not new:
            return ""
        from memroute.markdown.markers import hook_line

        lines = [hook_line(entry) for entry in entries if entry.id in new]
        return "\n- ".join([f"{_LABEL} {inert(clip(heading, 300))}", *lines])


def session_start(hook: Hook) -> None:
    from memroute.markdown.markers import UNCONFIRMED

    if hook.call.text("source") not in ("resume", "fork"):  # those replay the earlier context
        hook.session.forget_context()
    hook.session.add("owed")
    if not hook.index_is_ready():
        return hook.say_building()
    text = hook.brief()
    hook.tell_model(text)
    notes = [*dict.fromkeys(hook.warnings)][:1]
    if f", {UNCONFIRMED}" in text:
        notes.append("proposals are waiting; /recall review shows them.")
    if notes:
        hook.tell_user(" ".join(notes)[:500])
    hook.call.stage = "refreshing MEMORY.md"
    hook.memory.refresh(blocks=False)
    if hook.memory.backup_is_due():
        background.detach("--daily", hook.folder)
    return None


def subagent_start(hook: Hook) -> None:
    if hook.index_is_ready():
        hook.tell_model(hook.brief(agent=hook.call.text("agent_type")))


def prompt(hook: Hook) -> None:
    text = hook.call.text("prompt").lstrip()
    if not text or text.startswith((*_NOT_TYPED, *_OWN_COMMANDS)) or not hook.index_is_ready():
        return
    if hook.session.owes_brief():  # the index was not ready when the session started
        hook.tell_model(hook.brief())
    else:
        entries = hook.memory.recall(text, exclude=hook.session.shown())
        hook.tell_model(hook.bullets("It may bear on this prompt:", entries))


def before_tool(hook: Hook) -> None:
    """memroute's own tools follow the agent's folder, and its read-only ones need no asking."""
    if not hook.own_tool.startswith("memory_"):
        return
    specific: dict[str, object] = {}
    if hook.own_tool in _READ_ONLY_TOOLS:
        specific.update(permissionDecision="allow", permissionDecisionReason="It only reads memory")
    if hook.call.text("cwd") and not hook.tool_input.get("cwd"):
        specific["updatedInput"] = {**hook.tool_input, "cwd": hook.call.text("cwd")}
    if specific:
        hook.answer(**specific)


def after_tool(hook: Hook) -> None:
    nudge = _nudge(hook)
    hook.tell_model(nudge)
    path = hook.tool_input.get("file_path") or hook.tool_input.get("notebook_path")
    if (
        hook.call.text("tool_name") in _FILE_TOOLS
        and isinstance(path, str)
        and hook.index_is_ready()
    ):
        entries = hook.memory.recall_file(path, exclude=hook.session.shown())
        hook.tell_model(hook.bullets(f"It is tied to {os.path.basename(path)}:", entries), nudge)


def _nudge(hook: Hook) -> str:
    """Context on a tool's result rides along with a turn that happens anyway."""
    if hook.call.text("agent_id"):  # subagents report, and the lead saves
        return ""
    if hook.own_tool == "memory_save" or "memroute remember" in str(hook.tool_input.get("command")):
        hook.session.add("saved")
        return ""
    count, since = hook.session.count_call()
    if count != _NUDGE_AFTER:
        return ""
    if hook.memory.last_written() > since:  # by hand, or from another terminal
        hook.session.add("saved")
        return ""
    return _NUDGE


def expansion(hook: Hook) -> None:
    name = hook.call.text("command_name")
    # Under the plugin, a bare /remember that is not the plugin's is someone else's skill.
    is_plugin = bool(os.environ.get("CLAUDE_PLUGIN_ROOT"))
    is_bare = name == "remember" and (not is_plugin or hook.call.text("command_source") == "plugin")
    if name == "memroute:remember" or is_bare:
        from memroute.frontends.hooks.slash import remember

        remember(hook)


def hand_off(hook: Hook) -> None:
    """Prints nothing: before compaction, any output would join the summary's instructions."""
    if hook.call.text("session_id") and not hook.call.text("agent_id"):
        hook.call.stage = "writing the automatic handoff"
        hook.memory.handoff_session(hook.call.text("session_id"), hook.call.text("transcript_path"))


HANDLERS = {
    "SessionStart": session_start,
    "SubagentStart": subagent_start,
    "UserPromptSubmit": prompt,
    "UserPromptExpansion": expansion,
    "PreToolUse": before_tool,
    "PostToolUse": after_tool,
    "PreCompact": hand_off,
    "SessionEnd": hand_off,
}


def handle(call: Call) -> None:
    if not call.input:
        raise ValueError("the host sent no input")
    hook, handler = Hook(call), HANDLERS[call.event]
    if not hook.memory.enabled():
        return
    # Installed twice, memroute gets each event twice. That does no harm before a tool, and each
    # /remember has a name that only one wiring answers to.
    wiring = os.environ.get("CLAUDE_PLUGIN_ROOT", "")
    may_double = handler is not before_tool and call.text("command_name") != "remember"
    if may_double and hook.session.is_double(json.dumps(call.input), wiring):
        return
    handler(hook)
    hook.memory.close()
    if hook.warnings and handler is session_start:
        call.finish(hook.warnings[0])
