"""Recall that nobody asked for: the memories that clearly bear on a prompt."""

from __future__ import annotations

from collections.abc import Collection

from memroute.model.entry import FILLER, StoredEntry
from memroute.model.results import Entry
from memroute.recall.search import keywords
from memroute.rules.status import is_current
from memroute.rules.triggers import applies_to
from memroute.store.workspace import Workspace
from memroute.text.display import encodable

# Of a long prompt only this many characters at each end are read: the request stands before or
# after what was pasted.
_AT_EACH_END = 600
_MOST = 8


def for_prompt(workspace: Workspace, prompt: str, exclude: Collection[str]) -> list[Entry]:
    """`exclude` holds the ids of the entries that are already in the model's context."""

    def accept(item: StoredEntry) -> StoredEntry | None:
        now = workspace.with_status(item)
        return now if is_current(now) and item.weight > FILLER and not item.agent else None

    if len(prompt) > 2 * _AT_EACH_END:
        prompt = f"{prompt[:_AT_EACH_END]}\n{prompt[-_AT_EACH_END:]}"
    bearing = keywords.relevant_to(workspace.index, encodable(prompt), accept)
    # Excluded last, so that a weaker match never takes the place of one that is already known.
    return [workspace.entry(item) for item in bearing if item.id not in exclude]


def for_file(workspace: Workspace, given: str, exclude: Collection[str]) -> list[Entry]:
    path = workspace.project_path(encodable(given))

    def accept(item: StoredEntry) -> StoredEntry | None:
        is_new = item.id not in exclude and item.weight > FILLER
        return (
            item
            if is_new and applies_to(item, path) and is_current(workspace.with_status(item))
            else None
        )

    candidates = [*workspace.index.tied(path), *workspace.index.naming(path.rpartition("/")[2])]
    found = {item.id: item for item in candidates if accept(item)}
    ranked = sorted(found.values(), key=lambda i: (i.outcome != "failed", path not in i.files))
    return [workspace.entry(item) for item in ranked[:_MOST]]
