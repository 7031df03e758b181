"""A compaction or the end of a session: the automatic handoff."""

from memroute.frontends.hooks.hook import Hook
from memroute.hosts.events import Event, Reply

_TRANSCRIPT_SECONDS = 0.7


def handoff(event: Event, hook: Hook) -> Reply:
    """Save the automatic handoff, silently: output would join a compaction's instructions."""
    if event.session_id and not event.agent_id:
        hook.call.stage = "writing the automatic handoff"
        transcript = hook.host.history().read_transcript(event.transcript_path, _TRANSCRIPT_SECONDS)
        hook.memory.handoff_session(event.session_id, transcript)
    return Reply()


def compaction(event: Event, hook: Hook) -> Reply:
    """Save the handoff, and have the next prompt bring the brief back."""
    hook.session.start_over()
    return handoff(event, hook)
