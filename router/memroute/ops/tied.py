"""The memories to bring up when a file is read or edited."""

from __future__ import annotations

from collections.abc import Collection

from memroute.model.entry import FILLER, Item
from memroute.rules.status import is_current
from memroute.rules.triggers import is_tied
from memroute.store.workspace import Workspace
from memroute.text.display import encodable

_MOST = 8


def for_file(workspace: Workspace, given: str, exclude: Collection[str]) -> list[Item]:
    path = workspace.project_path(encodable(given))

    def accept(item: Item) -> Item | None:
        is_new = item.id not in exclude and item.weight > FILLER
        return item if is_new and is_tied(item, path) and is_current(workspace.now(item)) else None

    candidates = [*workspace.index.tied(path), *workspace.index.naming(path.rpartition("/")[2])]
    found = {item.id: item for item in candidates if accept(item)}
    return sorted(found.values(), key=lambda i: (i.outcome != "failed", path not in i.files))[
        :_MOST
    ]
