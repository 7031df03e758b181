"""Recall that nobody asked for: the memories that an event in a session calls for."""

import os
from collections.abc import Collection
from typing import Protocol

from memroute.model.entry import FILLER, StoredEntry
from memroute.model.record import Record
from memroute.model.results import Recalled
from memroute.model.ties import NAMED_FILE, Tie
from memroute.recall.disagreements import marked, prevailing_first
from memroute.recall.loaded import loaded_ids
from memroute.recall.search import keywords
from memroute.rules.status import is_current
from memroute.store.workspace import Workspace
from memroute.text.display import encodable

_MAX_RECALLED = 8
_PROMPT_END = 600  # characters read at each end: the request comes before or after what was pasted
_WHY = {
    "files": "it is tied to {}",
    "text": "its text names {}",
    "heading": "its heading names {}",
}


class Match(Record):
    """An entry that a trigger calls for."""

    item: StoredEntry
    why: str
    specificity: int = 0  # of a match by path: see model/ties.py
    tie: Tie | None = None  # the file, folder or glob that matched


class Trigger(Protocol):
    """An event that may call for memories. Each kind is a record below with this one method."""

    def matches(self, workspace: Workspace, accept: keywords.Accept) -> list[Match]:
        """Find the entries that the event calls for and `accept` lets through."""


class PromptTrigger(Record):
    """A prompt or a subagent's task. It matches the few clearly relevant entries, mostly none."""

    prompt: str
    host: str | None = None  # what it has loaded by itself is left out

    def matches(self, workspace: Workspace, accept: keywords.Accept) -> list[Match]:
        prompt = self.prompt
        if len(prompt) > 2 * _PROMPT_END:
            prompt = f"{prompt[:_PROMPT_END]}\n{prompt[-_PROMPT_END:]}"
        found = keywords.relevant_to(workspace.index, encodable(prompt), accept)
        loaded = loaded_ids(workspace, self.host) if found else []
        return [
            Match(item=item, why=f"the prompt says {', '.join(words)}")
            for item, words in found
            if item.id not in loaded
        ]


class FileTrigger(Record):
    """A file that the agent reads or changes. It matches the entries that are tied to it."""

    path: str

    def matches(self, workspace: Workspace, accept: keywords.Accept) -> list[Match]:
        path = workspace.project_path(encodable(self.path))
        return [
            Match(
                item=item,
                why=_WHY[tie.origin].format(tie.name),
                specificity=tie.specificity,
                tie=tie,
            )
            for item, tie in workspace.index.tied_to(path)
            if _reaches(item, tie, path) and accept(item)
        ]


def _reaches(item: StoredEntry, tie: Tie, path: str) -> bool:
    """Keep a project's globs inside it, and an entry that waits for a request to its `files`."""
    if item.on_request and tie.origin != "files":
        return False
    is_exact = tie.specificity >= NAMED_FILE or (tie.literal[:2] == "//" and not tie.expression)
    return is_exact or item.scope == "global" or not os.path.isabs(path)


def recall_for(
    workspace: Workspace, trigger: Trigger, exclude: Collection[str], agent: str | None = None
) -> list[Recalled]:
    """Find the current entries that a trigger calls for, without the ids in `exclude`.

    An entry that is for one agent takes part only in that `agent`'s recalls.
    """

    def accept(item: StoredEntry) -> StoredEntry | None:
        if item.agent and item.agent.casefold() != (agent or "").casefold():
            return None
        item = workspace.with_status(item)
        return item if is_current(item) and item.weight > FILLER else None

    # Excluded after matching, so that a weak match for a prompt never replaces a known one.
    new = [match for match in trigger.matches(workspace, accept) if match.item.id not in exclude]
    new.sort(key=lambda match: (match.item.outcome != "failed", -match.specificity))
    why = {match.item.id: match.why for match in new}
    items = prevailing_first(marked(workspace, [match.item for match in new[:_MAX_RECALLED]]))
    return [Recalled(**vars(workspace.entry(item)), why=why[item.id]) for item in items]
