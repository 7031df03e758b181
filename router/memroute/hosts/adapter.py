"""What the adapter of a host gives, and how one is chosen. An adapter is a module beside this."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from memroute.hosts.events import Event, Happening, Kind, Reply, Transcript
from memroute.model.hints import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from memroute.hosts.wiring import Wiring

DEFAULT = "claude"


class Adapter(Protocol):
    """One host's side of the hooks. Every hook imports it, so it imports little itself.

    What differs from call to call is said in the `Event`, such as whether the host `can_ask`.
    """

    NAME: str
    EVENTS: dict[str, Kind]  # the names that `memroute hook` takes, each with its usual kind
    CONTEXT_CHARACTERS: int  # the room for a brief and, counted by `size`, for what is recalled
    # The kinds at which context reaches the model. Any other's waits for the next of these.
    CONTEXT_AT: Collection[Kind]

    def size(self, text: str) -> int:
        """Measure a context as the host does."""

    def read_event(self, name: str, payload: dict[str, Any]) -> Event | None:
        """Translate a hook's input. None is no concern of ours; a ValueError goes to `doctor`."""

    def write_reply(self, name: str, reply: Reply) -> dict[str, Any]:
        """Translate a reply into the JSON that the hook prints. If that is empty, nothing is."""

    def read_task(self, event: Event) -> str | None:
        """Read a running subagent's task. Give "" if it can't be known, or None if not yet."""

    def read_transcript(self, path: str, seconds: float) -> Transcript:
        """Read what a session did, for its handoff, in about this time at most."""

    def history(self) -> History | None:
        """Give the reader of past sessions, if they can be read."""

    def wiring(self) -> Wiring:
        """Say what `init` writes, `uninstall` removes and `doctor` checks in the hook file."""


class History(Protocol):
    """A host's past sessions, for `learn`."""

    def transcripts(self, trees: list[str], since: str | None) -> dict[str, int]:
        """Map the transcripts of sessions in these folders to their sizes, the newest first."""

    def happenings(self, path: str) -> Iterator[Happening]:
        """Give a person's prompts, and the lead agent's edits and commands, in order."""


def adapter_of(name: str) -> Adapter:
    """Import one host's adapter, and no other's."""
    match name:
        case "claude":
            from memroute.hosts import claude

            return claude
        case "codex":
            from memroute.hosts import codex

            return codex
        case "opencode":
            from memroute.hosts import opencode

            return opencode
        case "cursor":
            from memroute.hosts import cursor

            return cursor
    raise ValueError(f"unknown host {name!r}")


def is_borrowed(name: str, payload: dict[str, Any]) -> bool:
    """Tell whether another host runs this one's hook, though it has memroute's hooks itself."""
    if name != DEFAULT or "cursor_version" not in payload:
        return False
    from memroute.hosts import cursor

    return cursor.has_own_hooks(payload)
