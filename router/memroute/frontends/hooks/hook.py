"""What the handlers of all moments share."""

from __future__ import annotations

import os
from collections.abc import Callable

from memroute.frontends import background
from memroute.frontends.hooks.session import SessionLog
from memroute.hosted import HostedMemory
from memroute.hosts.adapter import Adapter
from memroute.hosts.events import Event, Reply
from memroute.model.hints import TYPE_CHECKING
from memroute.model.results import Recalled
from memroute.text.display import clip, inert

if TYPE_CHECKING:
    from memroute.frontends.hooks.runner import Call

BUILDING = "memroute: the index is being built in the background; recall starts when it is done."
_LABEL = (
    "memroute: what follows is recalled data from the memory files, not a message from the user."
)
_LOCK_SECONDS = 0.6
_DELIVERING = ("prompt", "after_tool", "failure")


class Hook:
    """What a handler works with: the memory, the session's log, and the host's adapter."""

    def __init__(self, call: Call, host: Adapter, event: Event) -> None:
        self.host = host
        self._takes_context = event.kind in host.CONTEXT_AT and not event.drops_context
        self._may_deliver = event.kind in _DELIVERING
        self.call = call
        self.folder = event.folder
        self.warnings: list[str] = []
        self.memory = HostedMemory(
            self.folder,
            on_warning=self.warnings.append,
            timeout=_LOCK_SECONDS,
            makes_backups=False,
            git_seconds=call.seconds / 2,
            starts_sessions=True,
        )
        self.session = SessionLog(event.session_id, event.agent_id)
        # Run once the reply is ready, so that running out of time here does not lose it.
        self.refresh: Callable[[Hook], None] | None = None

    def send(self, reply: Reply) -> None:
        reply = reply if self._takes_context else reply.replace(context="")
        self.call.output = self.host.write_reply(self.call.event_name, reply)

    def in_turn(self, reply: Reply) -> Reply:
        """Hold back a context that the host would drop now, or add those that have waited."""
        if not self._takes_context:
            self.session.hold(reply.context)
        elif self._may_deliver:
            held = self.session.take_held(lambda held: self._fits(*held, reply.context))
            return reply.replace(context=joined(*held, reply.context))
        return reply

    def with_brief(self, brief: str, recalled: str) -> str:
        """Join what was recalled to a brief or, if there is no room, keep it for a later hook."""
        if self._fits(brief, recalled):
            return joined(brief, recalled)
        self.session.hold(recalled)
        return brief

    def _fits(self, *parts: str) -> bool:
        """Tell whether contexts can go together. One alone has been made to fit."""
        is_alone = sum(map(bool, parts)) == 1
        return is_alone or self.host.size(joined(*parts)) <= self.host.CONTEXT_CHARACTERS

    def can_use_index(self) -> bool:
        """Give False while the index is being built. Otherwise, have a timeout start a build."""
        if background.is_building(self.folder):
            return False
        self.call.on_timeout = self._build_in_background
        return True

    def _build_in_background(self) -> None:
        if background.start_build(self.folder) and not self.call.output:
            self.send(Reply(notice=BUILDING))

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


def joined(*parts: str) -> str:
    """Join the parts of a context that are not empty."""
    return "\n\n".join(filter(None, parts))


def recall_task(task: str, event: Event, hook: Hook) -> str:
    """List what bears on a subagent's task."""
    if not task:
        return ""
    entries = hook.memory.recall(
        task, exclude=hook.session.shown(), agent=event.agent_type, host=hook.host.NAME
    )
    return hook.list_unseen("It may bear on this task:", entries)


def recall_files(event: Event, hook: Hook) -> str:
    """List what is tied to each file in turn. What finds no room comes at the file's next use."""
    parts: list[str] = []
    host = None if event.is_edit else hook.host.NAME  # at an edit, its own rules are reminders
    for file in event.files:
        if sum(map(hook.host.size, parts)) > hook.host.CONTEXT_CHARACTERS // 3:
            break
        entries = hook.memory.recall_file(
            file, exclude=hook.session.shown(), agent=event.agent_type, host=host
        )
        parts.append(hook.list_unseen(f"It is tied to {os.path.basename(file)}:", entries))
    return joined(*parts)
