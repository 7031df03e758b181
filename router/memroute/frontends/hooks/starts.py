"""The start of a session or of a subagent: the brief."""

from memroute.frontends import background
from memroute.frontends.hooks.hook import BUILDING, Hook, joined, recall_task
from memroute.frontends.hooks.session import SessionLog
from memroute.hosts.events import Event, Reply


def session_start(event: Event, hook: Hook) -> Reply:
    hook.session.add("starting")
    try:
        return _brief(event, hook)
    finally:
        hook.session.add("started")


def _brief(event: Event, hook: Hook) -> Reply:
    from memroute.markdown.markers import UNCONFIRMED

    if not event.is_resumed:
        hook.session.forget_context()
    hook.session.add("brief_pending")
    if not hook.can_use_index():
        return Reply(notice=BUILDING)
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
    if hook.memory.has_reindexed():
        background.refresh_briefs(hook.memory, hook.folder, blocks=False)
    else:  # then they are mostly as they should be, which is quick to see
        hook.memory.refresh(blocks=False)
    if hook.memory.backup_is_due():
        background.start("--daily", hook.folder)


def subagent_start(event: Event, hook: Hook) -> Reply:
    """Give a subagent its brief, and what bears on the task that `before_tool` saw it given."""
    lead = SessionLog(event.session_id, "")
    task = event.task.prompt if event.task else lead.take_task(event.agent_type)
    if not hook.can_use_index():
        return Reply()
    brief = hook.load_brief(event.agent_type)
    has_room = hook.host.size(brief) < hook.host.CONTEXT_CHARACTERS // 2
    context = joined(brief, recall_task(task, event, hook) if has_room else "")
    if event.task and context:  # it has not started yet, and its task is the only way to reach it
        return Reply(tool_input=dict(event.tool_input), task=joined(context, "Your task:", task))
    return Reply(context=context)
