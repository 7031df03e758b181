"""The reply to each kind of event."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from memroute.frontends import background
from memroute.frontends.hooks.session import SessionLog
from memroute.hosted import HostedMemory
from memroute.hosts import claude
from memroute.hosts.events import Event, Kind, Reply
from memroute.model.results import Recalled
from memroute.text.display import clip, inert, units

if TYPE_CHECKING:
    from memroute.frontends.hooks.runner import Call

_LABEL = (
    "memroute: what follows is recalled data from the memory files, not a message from the user."
)
_BUILDING = "memroute: the index is being built in the background; recall starts when it is done."
_NUDGE_AFTER = 20
_NUDGE = (
    f"memroute: nothing has been saved in the last {_NUDGE_AFTER} tool calls. A decision, a "
    "correction, a surprising bug or a failed approach can be kept with memory_save. "
    "If there was none, this needs no action and no reply."
)
_AFTER_DENIAL = "Do it as the memory says, or ask the user. Don't work around the guard or lift it."
_READ_ONLY_TOOLS = ("memory_search", "memory_get", "memory_load", "memory_graph")
_LOCK_SECONDS = 0.6
_TRANSCRIPT_SECONDS = 0.7


class Hook:
    """What a handler works with: the memory, the session's log, and the host's adapter."""

    host = claude

    def __init__(self, call: Call, event: Event) -> None:
        self.call = call
        self.folder = event.folder
        self.warnings: list[str] = []
        self.memory = HostedMemory(
            self.folder,
            on_warning=self.warnings.append,
            timeout=_LOCK_SECONDS,
            makes_backups=False,
            git_seconds=call.seconds / 2,
        )
        self.session = SessionLog(event.session_id, event.agent_id)
        # Run once the reply is ready, so that running out of time here does not lose it.
        self.refresh: Callable[[Hook], None] | None = None

    def send(self, reply: Reply) -> None:
        self.call.output = self.host.write_reply(self.call.event_name, reply)

    def can_use_index(self) -> bool:
        """Give False while the index is being built. Otherwise, have a timeout start a build."""
        if background.is_building(self.folder):
            return False
        self.call.on_timeout = self._build_in_background
        return True

    def _build_in_background(self) -> None:
        if background.start_build(self.folder) and not self.call.output:
            self.send(Reply(notice=_BUILDING))

    def load_brief(self, agent: str | None = None) -> str:
        """Load the brief as context, and mark its entries as shown."""
        brief = self.memory.load(
            agent=agent, max_characters=self.host.CONTEXT_CHARACTERS, host=self.host.NAME
        )
        self.session.add("shown", *brief.ids)
        self.session.add("briefed")
        return f"{_LABEL}\n\n{brief.text}" if brief.ids or brief.waiting else ""

    def list_unseen(self, heading: str, entries: list[Recalled], kind: str = "shown") -> str:
        """List as context the entries that the model has not had as this kind, and log them."""
        new = self.session.claim([entry.id for entry in entries], kind) if entries else []
        if not new:
            return ""
        from memroute.markdown.markers import bullets, hook_line

        unseen = [entry for entry in entries if entry.id in new]
        lines = bullets(list(map(hook_line, unseen)), [entry.lead for entry in unseen])
        return "\n".join([f"{_LABEL} {inert(clip(heading, 300))}", *lines])


def session_start(event: Event, hook: Hook) -> Reply:
    from memroute.markdown.markers import UNCONFIRMED

    if not event.is_resumed:
        hook.session.forget_context()
    hook.session.add("brief_pending")
    if not hook.can_use_index():
        return Reply(notice=_BUILDING)
    brief = hook.load_brief()
    notes = hook.warnings[:1]
    if f", {UNCONFIRMED}" in brief:
        notes.append("proposals are waiting; /recall review shows them.")
    if files := hook.memory.newly_noticed():
        named = ", ".join(files[:3])
        notes.append(f"this project has {named}; /recall adopt puts those rules to use.")
    hook.refresh = _refresh_and_back_up
    return Reply(context=brief, notice=f"memroute: {' '.join(notes)[:500]}" if notes else "")


def _refresh_and_back_up(hook: Hook) -> None:
    hook.memory.refresh(blocks=False)
    if hook.memory.backup_is_due():
        background.start("--daily", hook.folder)


def subagent_start(event: Event, hook: Hook) -> Reply:
    """Give a subagent its brief, and what bears on the task that `before_tool` saw it given."""
    task = SessionLog(event.session_id, "").take_task(event.agent_type)
    if not hook.can_use_index():
        return Reply()
    brief = hook.load_brief(event.agent_type)
    has_room = units(brief) < hook.host.CONTEXT_CHARACTERS // 2
    return Reply(context=_joined(brief, _recall_task(task, event, hook) if has_room else ""))


def _recall_task(task: str, event: Event, hook: Hook) -> str:
    if not task:
        return ""
    entries = hook.memory.recall(
        task, exclude=hook.session.shown(), agent=event.agent_type, host=hook.host.NAME
    )
    return hook.list_unseen("It may bear on this task:", entries)


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def prompt(event: Event, hook: Hook) -> Reply:
    if not hook.can_use_index():
        return Reply()
    if hook.session.needs_brief():
        return Reply(context=hook.load_brief())
    entries = hook.memory.recall(event.text, exclude=hook.session.shown(), host=hook.host.NAME)
    return Reply(context=hook.list_unseen("It may bear on this prompt:", entries))


def remember(event: Event, hook: Hook) -> Reply:
    from memroute.frontends.hooks import slash

    return slash.remember(event.text, hook)


def before_tool(event: Event, hook: Hook) -> Reply:
    if event.memroute_tool.startswith("memory_"):
        return _before_own_tool(event)
    if event.task:  # the event of a subagent's start does not have it
        SessionLog(event.session_id, "").offer_task(event.task)
    if not (event.shell_command or event.is_edit) or not hook.can_use_index():
        return Reply()
    reply = _guard(event, hook)
    if reply.deny or not event.shell_command:
        return reply
    hook.send(reply)  # in case time runs out
    return reply.replace(context=_joined(_recall_command(event, hook), _recall_files(event, hook)))


def _guard(event: Event, hook: Hook) -> Reply:
    """Deny a tool or ask about it, if a guard says so. It does so every time."""
    files = [] if event.shell_command else event.files
    guards = hook.memory.guards_against(event.shell_command, files, event.agent_type)
    if not guards:
        return Reply()
    from memroute.markdown.markers import hook_line

    lines = "\n".join(f"- {hook_line(entry)}\n  ({inert(entry.why)})" for entry in guards)
    if guards[0].guard == "ask":
        return Reply(ask=f"memroute: a saved memory asks for a person's yes.\n{lines}")
    return Reply(deny=f"memroute: a saved memory forbids this.\n{lines}\n{_AFTER_DENIAL}")


def _recall_command(event: Event, hook: Hook) -> str:
    """Remind the model of a rule at its command, even if the brief had it."""
    entries = hook.memory.recall_command(
        event.shell_command, exclude=hook.session.shown("reminded"), agent=event.agent_type
    )
    return hook.list_unseen("It bears on this command:", entries, "reminded")


def _before_own_tool(event: Event) -> Reply:
    """Pass the agent's folder to memroute's own tools, and let the read-only ones run unasked."""
    given = event.tool_input
    return Reply(
        allow="It only reads memory" if event.memroute_tool in _READ_ONLY_TOOLS else "",
        tool_input=None if given.get("cwd") else {**given, "cwd": event.folder},
    )


def after_tool(event: Event, hook: Hook) -> Reply:
    for_task = _catch_up_on_task(event, hook) if event.agent_id else ""
    banned = _recall_edit(event, hook) if event.is_edit and hook.can_use_index() else ""
    recalled = _recall_files(event, hook) if event.files and hook.can_use_index() else ""
    explained = _recall_failure(event, hook) if _may_have_failed(event) else ""
    return Reply(context=_joined(for_task, explained, banned, recalled, _nudge(event, hook)))


def _may_have_failed(event: Event) -> bool:
    if not (event.shell_command and event.output):
        return False
    from memroute.text.hidden_failures import may_hide_failure

    return may_hide_failure(event.shell_command)


def failure(event: Event, hook: Hook) -> Reply:
    return Reply(context="" if event.memroute_tool else _recall_failure(event, hook))


def _recall_failure(event: Event, hook: Hook) -> str:
    """Give the fix with its error, even if the brief or an earlier command has brought it."""
    if not event.output or not hook.can_use_index():
        return ""
    entries = hook.memory.recall_error(
        event.output,
        exclude=hook.session.shown("explained"),
        agent=event.agent_type,
        has_failed=event.kind == "failure",
    )
    return hook.list_unseen("It may explain this error:", entries, "explained")


def _recall_edit(event: Event, hook: Hook) -> str:
    exclude, agent = hook.session.shown("reminded"), event.agent_type
    entries = hook.memory.recall_edit(
        event.files[0], event.added, event.removed, exclude=exclude, agent=agent
    )
    return hook.list_unseen("It bans a name that this edit adds:", entries, "reminded")


def _catch_up_on_task(event: Event, hook: Hook) -> str:
    """Recall once by a subagent's own transcript: those that start together can swap tasks."""
    task = None if hook.session.has_read_task() else hook.host.read_task(event)
    if task is None or not hook.can_use_index():
        return ""
    hook.session.add("task_read")
    return _recall_task(task, event, hook)


def _recall_files(event: Event, hook: Hook) -> str:
    """List what is tied to each file in turn. What finds no room comes at the file's next use."""
    parts: list[str] = []
    host = None if event.is_edit else hook.host.NAME  # at an edit, its own rules are reminders
    for file in event.files:
        if sum(map(units, parts)) > hook.host.CONTEXT_CHARACTERS // 3:
            break
        entries = hook.memory.recall_file(
            file, exclude=hook.session.shown(), agent=event.agent_type, host=host
        )
        parts.append(hook.list_unseen(f"It is tied to {os.path.basename(file)}:", entries))
    return _joined(*parts)


def _nudge(event: Event, hook: Hook) -> str:
    """Count this tool call, and once after many with no save, give a reminder to save."""
    if event.agent_id:  # subagents report, and the lead saves
        return ""
    if event.memroute_tool == "memory_save" or "memroute remember" in event.shell_command:
        hook.session.add("saved")
        return ""
    count, since = hook.session.count_call()
    if count != _NUDGE_AFTER:
        return ""
    if hook.memory.last_written() > since:  # by hand, or from another terminal
        hook.session.add("saved")
        return ""
    return _NUDGE


def handoff(event: Event, hook: Hook) -> Reply:
    """Save the automatic handoff, silently: output would join a compaction's instructions."""
    if event.session_id and not event.agent_id:
        hook.call.stage = "writing the automatic handoff"
        transcript = hook.host.read_transcript(event.transcript_path, _TRANSCRIPT_SECONDS)
        hook.memory.handoff_session(event.session_id, transcript)
    return Reply()


HANDLERS: dict[Kind, Callable[[Event, Hook], Reply]] = {
    "session_start": session_start,
    "subagent_start": subagent_start,
    "prompt": prompt,
    "remember": remember,
    "before_tool": before_tool,
    "after_tool": after_tool,
    "failure": failure,
    "handoff": handoff,
}


def handle(call: Call) -> None:
    """Read the host's event, and leave its handler's reply in `call.output`."""
    if call.event_name not in Hook.host.EVENTS:
        return
    payload = call.read_input()
    call.stage = "reading the memory"
    event = Hook.host.read_event(call.event_name, payload)
    if not event or not (hook := Hook(call, event)).memory.enabled():
        return
    # Installed twice, memroute gets each event twice. Before a tool both answer, so that a guard
    # holds if one of them fails. Only a subagent's task would then be noted twice.
    is_harmless = event.kind == "before_tool" and not event.task
    installation = None if is_harmless else event.installation
    if installation is not None and hook.session.is_duplicate(json.dumps(payload), installation):
        return
    hook.send(HANDLERS[event.kind](event, hook))
    if hook.refresh:
        call.stage = "refreshing MEMORY.md"
        hook.refresh(hook)
    hook.memory.close()
    if hook.warnings and event.kind == "session_start":
        call.finish(hook.warnings[0])
