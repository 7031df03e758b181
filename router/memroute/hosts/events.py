"""What an agent host tells a hook and what the hook answers, in no one host's words."""

from collections.abc import Mapping, Sequence

from memroute.model.hints import Any, Literal
from memroute.model.record import Record

Kind = Literal[
    "session_start",
    "subagent_start",
    "prompt",
    "remember",
    "before_tool",
    "after_tool",
    "failure",
    "handoff",
    "compaction",  # a handoff, after which the host drops the context and tells no hook
]


class Task(Record):
    """What a subagent is asked to do."""

    agent_type: str
    prompt: str


class Mark(Record):
    """The bytes that a host adds to a transcript each time that something happens."""

    transcript: str
    raw: bytes


class Event(Record):
    """Something that happened in a session. A field that does not apply to its kind is empty."""

    kind: Kind
    folder: str
    session_id: str
    agent_id: str = ""  # of a subagent
    agent_type: str = ""
    is_resumed: bool = False  # the model still has the earlier context
    is_compacted: bool = False  # the host has dropped the context since the last event
    drops_context: bool = False  # of this reply, though the host takes that of others of its kind
    text: str = ""  # the prompt, or what follows /remember
    task: Task | None = None  # that the tool hands to a subagent
    memroute_tool: str = ""  # the tool's name, if it is one of the server's
    tool_input: Mapping[str, Any] = {}
    can_ask: bool = False  # the host would put `Reply.ask` to a person, or else refuse the tool
    files: Sequence[str] = ()  # that the tool read or changed
    is_edit: bool = False  # it changed them
    added: str = ""  # the text that an edit puts in, or a shell line that writes
    removed: str = ""  # and the text that it takes out
    shell_command: str = ""
    output: str = ""  # what a failed tool or a shell command printed
    lacks_status: bool = False  # the host does not say whether the command failed
    transcript_path: str = ""
    compaction_mark: Mark | None = None  # where only a transcript shows a compaction
    races_start: bool = False  # the hook of the session's start may still be running
    occasion: str = ""  # what is the same in each form of this call, if it comes in several
    # Which installation of memroute was called, where two of them would both answer.
    installation: str | None = None


class Reply(Record):
    """What a hook asks of the host."""

    context: str = ""  # for the model
    notice: str = ""  # for the user
    stop: str = ""  # end the turn with this message, and call no model
    block: str = ""  # refuse the prompt for this reason, and don't show it again
    allow: str = ""  # run the tool without asking, for this reason
    ask: str = ""  # have the user decide on the tool, for this reason
    deny: str = ""  # refuse the tool, for this reason
    tool_input: dict[str, Any] | None = None  # run the tool with these arguments
    task: str = ""  # and, among those, give the subagent this in place of `Event.task`


class Transcript(Record):
    """What a session did."""

    prompts: list[str]  # the first and the last few
    last_words: str
    files: dict[str, str]  # each changed file -> the folder that the agent was in
    tasks: list[tuple[str, str]]  # subject, and "pending", "in_progress" or "completed"
    is_partial: bool  # time ran out before all was read


class Happening(Record):
    """A step of a past session: a typed prompt, a shell command or, with neither, an edit."""

    day: str  # or "" if the transcript doesn't say
    row_id: str  # the same in a copy of the session, or "" if there is none
    offset: int  # how many of the transcript's bytes have been read
    prompt: str = ""
    command: str = ""
    error: str | None = None  # what the command printed, if it failed
