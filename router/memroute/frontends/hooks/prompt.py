"""A prompt: what bears on it, and what in it is worth keeping."""

from memroute.frontends.hooks.hook import Hook, joined
from memroute.hosts.events import Event, Reply
from memroute.text.capture.cues import may_last


def prompt(event: Event, hook: Hook) -> Reply:
    if not hook.can_use_index():
        return Reply()
    recalled = _recall(event, hook)
    is_the_persons = not event.agent_id and not event.text.startswith("/")
    if not (is_the_persons and may_last(event.text)):
        return Reply(context=recalled)
    from memroute.frontends.hooks.capture import capture

    hook.send(Reply(context=recalled))  # which stands, should the write fail or take too long
    captured = capture(event.text, hook)
    return captured.replace(context=joined(recalled, captured.context))


def _recall(event: Event, hook: Hook) -> str:
    brief = hook.load_brief() if hook.session.needs_brief() else ""
    entries = hook.memory.recall(
        event.text,
        exclude=hook.session.shown(),
        agent=event.agent_type if event.agent_id else None,
        host=hook.host.NAME,
    )
    return hook.with_brief(brief, hook.list_unseen("It may bear on this prompt:", entries))
