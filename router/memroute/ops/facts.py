"""The graph that each entry states, derived from its text and kept in the index."""

from __future__ import annotations

import json

from memroute.model.results import Entity, Graph, Relation
from memroute.store.workspace import Workspace
from memroute.text.graph.facts import recognised


def stated(workspace: Workspace) -> dict[tuple[str, str], Graph]:
    """By store folder and id, for entries of every status: which ones hold depends on the day."""

    def derive() -> str:
        graphs = ((item, recognised(item)) for item in workspace.index.items())
        return json.dumps([(i.store, i.id, g.to_dict()) for i, g in graphs if g.entities])

    return {
        (folder, entry_id): Graph(
            entities=[Entity(**entity) for entity in graph["entities"]],
            relations=[Relation(**relation) for relation in graph["relations"]],
        )
        for folder, entry_id, graph in json.loads(workspace.index.memo("graph", "", derive))
    }
