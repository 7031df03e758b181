"""After a tool has run or failed: what is tied to its files, and the fix for its error."""

from memroute.frontends.hooks.hook import Hook, joined, recall_files, recall_task
from memroute.hosts.events import Event, Reply

_NUDGE_AFTER = 20
_NUDGE = (
    f"memroute: nothing has been saved in the last {_NUDGE_AFTER} tool calls. A decision, a "
    "correction, a surprising bug or a failed approach can be kept with memory_save. "
    "If there was none, this needs no action and no reply."
)


def after_tool(event: Event, hook: Hook) -> Reply:
    for_task = _catch_up_on_task(event, hook) if event.agent_id else ""
    banned = _recall_edit(event, hook) if event.is_edit and hook.can_use_index() else ""
    recalled = recall_files(event, hook) if event.files and hook.can_use_index() else ""
    explained = _recall_failure(event, hook) if _may_have_failed(event) else ""
    return Reply(context=joined(for_task, explained, banned, recalled, _nudge(event, hook)))


def _may_have_failed(event: Event) -> bool:
    if not (event.shell_command and event.output):
        return False
    from memroute.text.hidden_failures import may_hide_failure

    return may_hide_failure(event.shell_command, event.lacks_status)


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
    return recall_task(task, event, hook)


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
