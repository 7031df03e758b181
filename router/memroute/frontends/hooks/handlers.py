"""Passing an event to its handler. Each moment has a file beside this one."""

from __future__ import annotations

import json
from collections.abc import Callable

from memroute.frontends.hooks.hook import Hook
from memroute.hosts.adapter import DEFAULT, adapter_of, answering
from memroute.hosts.events import Event, Kind, Reply
from memroute.model.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from memroute.frontends.hooks.runner import Call


def handler_of(kind: Kind) -> Callable[[Event, Hook], Reply]:
    """Import the handler of one kind of event, so that a hook loads no other moment's code."""
    match kind:
        case "session_start":
            from memroute.frontends.hooks.starts import session_start as handler
        case "subagent_start":
            from memroute.frontends.hooks.starts import subagent_start as handler
        case "prompt":
            from memroute.frontends.hooks.prompt import prompt as handler
        case "remember":
            from memroute.frontends.hooks.slash import remember as handler
        case "before_tool":
            from memroute.frontends.hooks.before_tool import before_tool as handler
        case "after_tool":
            from memroute.frontends.hooks.after_tool import after_tool as handler
        case "failure":
            from memroute.frontends.hooks.after_tool import failure as handler
        case "handoff":
            from memroute.frontends.hooks.handoff import handoff as handler
        case "compaction":
            from memroute.frontends.hooks.handoff import compaction as handler
    return handler


def handle(call: Call) -> None:
    """Read the host's event, and leave its handler's reply in `call.output`."""
    named = adapter_of(DEFAULT if call.host_name is None else call.host_name)
    if call.event_name not in named.EVENTS:
        raise ValueError(f"unknown event for the host {named.NAME}")
    payload = call.read_input()
    if not (host := answering(named, call.event_name, payload)):
        return
    call.stage = "reading the memory"
    event = host.read_event(call.event_name, payload)
    if not event or not (hook := Hook(call, host, event)).memory.enabled():
        return
    # Installed twice, memroute gets each event twice. Before a tool both answer, so that a guard
    # holds if one of them fails. Only a subagent's task, or a question, would be noted twice.
    is_harmless = event.kind == "before_tool" and event.can_ask and not event.task
    installation = None if is_harmless else event.installation
    occasion = event.occasion or json.dumps(payload)
    if installation is not None and hook.session.is_duplicate(occasion, installation):
        return
    if event.races_start:
        hook.session.wait_for_start(call.seconds / 2)
    if event.is_compacted or hook.session.is_new_compaction(event.compaction_mark):
        hook.session.start_over()
    hook.send(hook.in_turn(handler_of(event.kind)(event, hook)))
    if hook.refresh:
        call.stage = "refreshing MEMORY.md"
        hook.refresh(hook)
    hook.memory.close()
    if hook.warnings and event.kind == "session_start":
        call.finish(hook.warnings[0])
