"""A prompt: what bears on it."""

from memroute.frontends.hooks.hook import Hook
from memroute.hosts.events import Event, Reply


def prompt(event: Event, hook: Hook) -> Reply:
    if not hook.can_use_index():
        return Reply()
    if hook.session.needs_brief():
        return Reply(context=hook.load_brief())
    entries = hook.memory.recall(event.text, exclude=hook.session.shown(), host=hook.host.NAME)
    return Reply(context=hook.list_unseen("It may bear on this prompt:", entries))
