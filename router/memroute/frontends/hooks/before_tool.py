"""Before a tool runs: guards, and what is said about a command."""

from memroute.frontends.hooks.hook import Hook, joined, recall_files
from memroute.frontends.hooks.session import SessionLog
from memroute.hosts.events import Event, Reply
from memroute.text.display import inert

_AFTER_DENIAL = "Do it as the memory says, or ask the user. Don't work around the guard or lift it."
_ASK_FIRST = "Stop and ask the user. Only if they say yes, make the same call again: it will run."
_READ_ONLY_TOOLS = ("memory_search", "memory_get", "memory_load", "memory_graph")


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
    return reply.replace(context=joined(_recall_command(event, hook), recall_files(event, hook)))


def _guard(event: Event, hook: Hook) -> Reply:
    """Deny a tool or ask about it, if a guard says so. It does so every time."""
    files = [] if event.shell_command else event.files
    guards = hook.memory.guards_against(event.shell_command, files, event.agent_type)
    if not guards:
        return Reply()
    from memroute.markdown.markers import hook_line

    lines = "\n".join(f"- {hook_line(entry)}\n  ({inert(entry.why)})" for entry in guards)
    if guards[0].guard != "ask":
        return Reply(deny=f"memroute: a saved memory forbids this.\n{lines}\n{_AFTER_DENIAL}")
    question = f"memroute: a saved memory asks for a person's yes.\n{lines}"
    if event.can_ask:
        return Reply(ask=question)
    if hook.session.is_second_try("\n".join([event.shell_command, *files])):
        return Reply()
    return Reply(deny=f"{question}\n{_ASK_FIRST}")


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
