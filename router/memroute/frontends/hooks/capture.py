"""Keeping a prompt's standing instructions, with one line to the person and one to the model."""

from memroute.frontends.hooks.hook import Hook
from memroute.hosts.events import Reply
from memroute.text.capture.lasting import lasting_statements
from memroute.text.display import clip, inert

_MOST_NAMED = 3


def capture(prompt: str, hook: Hook) -> Reply:
    if not (statements := lasting_statements(prompt)):
        return Reply()
    hook.call.stage = "keeping a proposal"
    proposals = hook.memory.capture(statements, heard=hook.session.captured())
    if not proposals:
        return Reply()
    hook.session.add("captured", *(entry.id for entry in proposals))
    named = ", ".join(f'"{clip(e.text, 60)}" [{e.id}]' for e in proposals[:_MOST_NAMED])
    if more := len(proposals[_MOST_NAMED:]):
        named += f" and {more} more"
    return Reply(
        notice=f"memroute: noted privately: {named}. /recall review keeps or drops it.",
        context=inert(
            f"memroute: kept from this prompt as a private proposal: {named}. If the user means "
            "it to last, save it with memory_save as a sentence that stands alone, with "
            "`supersedes` set to that id. If not, this needs no action and no reply."
        ),
    )
