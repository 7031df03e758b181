"""What the adapter of a host gives, and how one is chosen. An adapter is a module beside this."""

from __future__ import annotations

import os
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

    def write_reply(self, name: str, reply: Reply) -> dict[str, Any] | list[dict[str, Any]]:
        """Translate a reply into the JSON to print, or its lines. If that is empty, nothing is."""

    def read_task(self, event: Event) -> str | None:
        """Read a running subagent's task. Give "" if it can't be known, or None if not yet."""

    def history(self) -> History:
        """Give the reader of its transcripts."""

    def wiring(self) -> Wiring:
        """Say what `init` writes, `uninstall` removes and `doctor` checks in the hook file."""


class History(Protocol):
    """A host's transcripts, for `learn` and the automatic handoff."""

    def transcripts(self, trees: list[str], since: str | None) -> dict[str, int]:
        """Map the transcripts of sessions in these folders to their sizes, the newest first."""

    def happenings(self, path: str) -> Iterator[Happening]:
        """Give a person's prompts, and the lead agent's edits and commands, in order."""

    def read_transcript(self, path: str, seconds: float) -> Transcript:
        """Read what a session did, in about this time at most."""


def adapter_of(name: str) -> Adapter:
    """Import one host's adapter, and no other's."""
    match name:
        case "claude":
            from memroute.hosts import claude

            return claude
        case "codex":
            from memroute.hosts import codex

            return codex
        case "gemini":
            from memroute.hosts import gemini

            return gemini
        case "copilot":
            from memroute.hosts import copilot

            return copilot
        case "opencode":
            from memroute.hosts import opencode

            return opencode
        case "cursor":
            from memroute.hosts import cursor

            return cursor
    raise ValueError(f"unknown host {name!r}")


def answering(named: Adapter, event: str, payload: dict[str, Any]) -> Adapter | None:
    """Choose the adapter that answers a hook, as other hosts run Claude Code's hooks too.

    Give None if the calling host will get the same moment from a hook of its own.
    """
    if named.NAME != DEFAULT:
        return named
    # The variable alone won't do, as a Claude Code that is started from its shell inherits that.
    if "COPILOT_CLI" in os.environ and "timestamp" in payload:
        copilot = adapter_of("copilot")
        return copilot if event in copilot.EVENTS else named
    if "cursor_version" in payload:
        from memroute.hosts import cursor

        return None if cursor.has_own_hooks(payload) else named
    return named
