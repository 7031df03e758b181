"""Recall that nobody asked for: the memories that clearly bear on a prompt."""

from __future__ import annotations

from collections.abc import Collection

from memroute.model.entry import FILLER, Item
from memroute.rules.status import is_current
from memroute.store.workspace import Workspace
from memroute.text.display import encodable

# Of a long prompt only this many characters at each end are read: the request stands before or
# after what was pasted.
_AT_EACH_END = 600


def for_prompt(workspace: Workspace, prompt: str, exclude: Collection[str]) -> list[Item]:
    """`exclude` holds the ids of the entries that are already in the model's context."""

    def accept(item: Item) -> Item | None:
        now = workspace.now(item)
        return now if is_current(now) and item.weight > FILLER and not item.agent else None

    if len(prompt) > 2 * _AT_EACH_END:
        prompt = f"{prompt[:_AT_EACH_END]}\n{prompt[-_AT_EACH_END:]}"
    bearing = workspace.index.bearing_on(encodable(prompt), accept)
    # Excluded last, so that a weaker match never takes the place of one that is already known.
    return [item for item in bearing if item.id not in exclude]
