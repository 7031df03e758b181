"""The entries that lie one relation away from a search's hits."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from memroute.model.entry import StoredEntry
from memroute.model.results import Graph, Hit, Relation
from memroute.recall.graph import graphs_by_entry
from memroute.recall.search import keywords
from memroute.store.workspace import Workspace
from memroute.text.graph import network
from memroute.text.graph.entities import SPEAKERS, key, mentioned

_READ_CHARACTERS = 5000  # of each entry, in search of names
_MAX_STEPS = 30
_PER_NAME = 3


def expand(
    workspace: Workspace,
    hits: list[Hit],
    accept: Callable[[StoredEntry], StoredEntry | None],
    limit: int,
    stores: Sequence[str] = (),
    label: str = "",
) -> list[Hit]:
    """Find at most `limit` further entries, scored below the hits. The search's filters apply."""
    if not hits:
        return []
    facts = graphs_by_entry(workspace)
    items = [
        i for i in workspace.index.items(stores, label) if (i.store, i.id) in facts and accept(i)
    ]
    graph = network.merged(facts[item.store, item.id] for item in items)
    by_id = {item.id: item for item in items}
    seen = {hit.id for hit in hits}

    def mentioning(name: str) -> list[StoredEntry]:
        def wanted(item: StoredEntry) -> StoredEntry | None:
            is_new = item.id not in seen and key(name) in _names(item.text)
            return accept(item) if is_new else None

        return [
            item
            for item, _ in keywords.search(workspace.index, name, _PER_NAME, wanted, stores, label)
        ]

    def reached() -> Iterator[tuple[StoredEntry, Relation]]:
        steps = list(islice(_steps(graph, hits), _MAX_STEPS))
        yield from ((by_id[relation.entry], relation) for relation, _ in steps)
        yield from ((item, relation) for relation, far in steps for item in mentioning(far))

    added: list[Hit] = []
    for item, relation in reached():
        if item.id not in seen:
            seen.add(item.id)
            via = f"{relation.source} {relation.relation} {relation.target}"
            score = min(hit.score for hit in hits) / (len(added) + 2)
            added.append(Hit(**vars(workspace.entry(item)), score=score, via=via))
        if len(added) >= limit:
            break
    return added


def _names(text: str) -> set[str]:
    return mentioned(text[:_READ_CHARACTERS])


def _steps(graph: Graph, hits: list[Hit]) -> Iterator[tuple[Relation, str]]:
    """Yield each relation of an entity that a hit names, with its far end; rarer ones first."""
    edges = network.touching(graph)
    # The speakers would link any preference to any other.
    names = {key(name): name for name in edges if name not in SPEAKERS}
    for hit in hits:
        own = (end for r in graph.relations if r.entry == hit.id for end in (r.source, r.target))
        found = [names.pop(k) for k in _names(hit.text).union(map(key, own)) if k in names]
        for name in sorted(found, key=lambda name: (len(edges[name]), name)):
            for relation in edges[name]:
                far = relation.target if relation.source == name else relation.source
                yield relation, name if far in SPEAKERS else far
