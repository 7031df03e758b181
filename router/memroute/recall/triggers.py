"""Recall that nobody asked for: the memories that an event in a session calls for."""

from collections.abc import Collection
from typing import Protocol

from memroute.model.entry import FILLER, StoredEntry
from memroute.model.record import Record
from memroute.model.results import Entry
from memroute.recall.search import keywords
from memroute.rules.status import is_current
from memroute.rules.triggers import applies_to
from memroute.store.workspace import Workspace
from memroute.text.display import encodable

_MAX_RECALLED = 8
_PROMPT_END = 600  # characters read at each end: the request comes before or after what was pasted


class Trigger(Protocol):
    """An event that may call for memories. Each kind is a record below with this one method."""

    def matches(self, workspace: Workspace, accept: keywords.Accept) -> list[StoredEntry]:
        """Find the entries that the event calls for and `accept` lets through, best first."""


class PromptTrigger(Record):
    """A prompt from the user. It matches the few clearly relevant entries, mostly none."""

    prompt: str

    def matches(self, workspace: Workspace, accept: keywords.Accept) -> list[StoredEntry]:
        def for_main_agent(item: StoredEntry) -> StoredEntry | None:
            return None if item.agent else accept(item)

        prompt = self.prompt
        if len(prompt) > 2 * _PROMPT_END:
            prompt = f"{prompt[:_PROMPT_END]}\n{prompt[-_PROMPT_END:]}"
        return keywords.relevant_to(workspace.index, encodable(prompt), for_main_agent)


class FileTrigger(Record):
    """A file that the agent opens. It matches the entries about it, failed approaches first."""

    path: str

    def matches(self, workspace: Workspace, accept: keywords.Accept) -> list[StoredEntry]:
        index, path = workspace.index, workspace.project_path(encodable(self.path))
        candidates = [*index.for_path(path), *index.mentioning(path.rpartition("/")[2])]
        found = {item.id: item for item in candidates if applies_to(item, path) and accept(item)}
        return sorted(found.values(), key=lambda i: (i.outcome != "failed", path not in i.files))


def recall_for(workspace: Workspace, trigger: Trigger, exclude: Collection[str]) -> list[Entry]:
    """Find the current entries that a trigger calls for, without the ids in `exclude`."""

    def accept(item: StoredEntry) -> StoredEntry | None:
        item = workspace.with_status(item)
        return item if is_current(item) and item.weight > FILLER else None

    # Excluded after matching, so that a weak match for a prompt never replaces a known one.
    new = [item for item in trigger.matches(workspace, accept) if item.id not in exclude]
    return [workspace.entry(item) for item in new[:_MAX_RECALLED]]
