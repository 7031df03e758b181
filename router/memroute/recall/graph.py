"""The graph of what entries say: queries, drawings, and the expansion of a search along it."""

import json
from collections.abc import Iterator
from itertools import islice

from memroute.model.entry import StoredEntry
from memroute.model.errors import UsageError
from memroute.model.results import Entity, Graph, Hit, Relation
from memroute.recall.disagreements import marked
from memroute.recall.search import keywords
from memroute.recall.selection import Selection
from memroute.recall.skipped import warn_of_skipped
from memroute.rules.status import was_accepted
from memroute.store.workspace import Workspace
from memroute.text.graph import network
from memroute.text.graph.entities import SPEAKERS, TYPES, key, mentioned_keys
from memroute.text.graph.network import entry_graph

# Mermaid refuses a diagram of over 500 edges, and draws none of over 50,000 characters.
_MAX_DRAWN = 300
_MAX_UNRELATED = 100
# Limits on expanding a search.
_READ_CHARACTERS = 5000  # of each entry, in search of names
_MAX_STEPS = 30
_PER_NAME = 3


def without_brackets(name: str) -> str:
    name = " ".join(name.split())
    return name[2:-2].strip() if name.startswith("[[") and name.endswith("]]") else name


def relation_key(relation: Relation) -> tuple[str, str, str]:
    """Reduce a relation to a key that is the same however its names are spelled."""
    return key(relation.source), relation.relation, key(relation.target)


def graph(workspace: Workspace, entity: str, depth: int) -> Graph:
    """Find what current entries say within `depth` steps of an entity, in both directions."""
    if depth < 1:
        raise UsageError(f"the depth must be 1 or more, not {depth}")
    if not without_brackets(entity):
        raise UsageError("the entity is empty; `memroute viz` shows the entities")
    items = workspace.index.items(ended=False)
    whole = _current_graph(workspace, items)
    names = {key(known.name): known.name for known in whole.entities}
    wanted = key(without_brackets(entity))
    if waiting := _proposals_naming(workspace, items, wanted):
        workspace.warn(
            f"left out until approved: {', '.join(waiting[:5])}; see `memroute list --proposed`"
        )
    if wanted in names:
        return network.neighbourhood(whole, names[wanted], depth)
    if not waiting:
        workspace.warn(f"no current memory names the entity {entity!r}{_suggestion(wanted, names)}")
    return Graph(entities=[], relations=[])


def _proposals_naming(workspace: Workspace, items: list[StoredEntry], wanted: str) -> list[str]:
    """List the ids of the proposals that name the entity with this key."""
    proposals = (item for item in items if workspace.with_status(item).status == "proposed")
    return [i.id for i in proposals if any(key(e.name) == wanted for e in entry_graph(i).entities)]


def _current_graph(workspace: Workspace, items: list[StoredEntry]) -> Graph:
    facts = _graphs_by_entry(workspace)
    warn_of_skipped(workspace)
    stating = (item for item in items if (item.store, item.id) in facts)
    return network.merge(facts[i.store, i.id] for i in stating if _is_fact(workspace, i))


def _is_fact(workspace: Workspace, item: StoredEntry) -> bool:
    """Tell whether an entry is in force today, unlike a proposal."""
    return workspace.with_status(item).status == "active" and workspace.holds(item)


def _suggestion(wanted: str, names: dict[str, str]) -> str:
    from difflib import get_close_matches

    near = [*get_close_matches(wanted[:200], names, 3, 0.7), *(k for k in names if wanted in k)]
    if not near:
        return "; `memroute search` finds words in any entry"
    return f"; did you mean {', '.join(names[k] for k in list(dict.fromkeys(near))[:5])}?"


def viz(workspace: Workspace, entity: str | None, depth: int, type: str | None) -> str:
    """Draw the whole graph, or the part around an entity, as Mermaid."""
    from memroute.recall.views.mermaid import mermaid

    if entity is None:
        drawn = _current_graph(workspace, workspace.index.items(ended=False))
    else:
        drawn = graph(workspace, entity, depth)
    if type is not None:
        drawn = _of_type(drawn, type)
    # Several entries may say the same, and one arrow stands for them all.
    drawn = drawn.replace(relations=list({relation_key(r): r for r in drawn.relations}.values()))
    return mermaid(_drawable(workspace, drawn))


def _drawable(workspace: Workspace, whole: Graph) -> Graph:
    """Keep to what Mermaid can draw, and warn of the rest."""
    advice = "narrow them with --entity or --type"
    related, alone = network.subgraph(whole, whole.relations), network.unrelated(whole)
    if len(whole.relations) > _MAX_DRAWN:
        workspace.warn(
            f"Mermaid can't draw all {len(whole.relations):,} relations, so these are the "
            f"{_MAX_DRAWN} best connected; {advice}"
        )
        related = network.best_connected(whole, _MAX_DRAWN)
    if len(alone) > _MAX_UNRELATED:
        workspace.warn(
            f"only {_MAX_UNRELATED} of the {len(alone):,} entities with no relation are drawn; "
            f"{advice}"
        )
    return related.replace(entities=[*related.entities, *alone[:_MAX_UNRELATED]])


def _of_type(whole: Graph, given: str) -> Graph:
    """Keep the entities of a type with their relations, or the relations of a name."""
    from memroute.text.graph.relations import RELATIONS, relation_name

    if kind := next((kind for kind in TYPES if key(kind) == key(given)), None):
        names = {entity.name for entity in whole.entities if entity.type == kind}
        relations = [r for r in whole.relations if r.source in names or r.target in names]
        return network.subgraph(whole, relations, names)
    relations = [r for r in whole.relations if r.relation == relation_name(given)]
    if not relations and relation_name(given) not in RELATIONS:
        raise UsageError(
            f"unknown type {given!r}; use {', '.join(TYPES)}, or a relation such as USES"
        )
    return network.subgraph(whole, relations)


def graph_over_time(
    workspace: Workspace, items: list[StoredEntry]
) -> tuple[Graph, list[tuple[str, str]]]:
    """Merge all that was ever a fact, and pair each entry's id with the entities that it names.

    An entity that is in today's graph has its type from there.
    """
    facts = _graphs_by_entry(workspace)
    stating = [i for i in items if (i.store, i.id) in facts and was_accepted(i)]
    stating = [item for item in stating if item.has_ended or workspace.holds(item)]
    whole = network.merge(facts[item.store, item.id] for item in stating)
    current = network.merge(facts[i.store, i.id] for i in stating if _is_fact(workspace, i))
    types = {key(entity.name): entity.type for entity in current.entities}
    entities = {key(e.name): e.replace(type=types.get(key(e.name), e.type)) for e in whole.entities}
    named = [
        (item.id, entities[key(entity.name)].name)
        for item in stating
        for entity in facts[item.store, item.id].entities
    ]
    return whole.replace(entities=list(entities.values())), named


def _graphs_by_entry(workspace: Workspace) -> dict[tuple[str, str], Graph]:
    """Map store folder and id to each entry's graph, whatever its status, which may change."""

    def derive() -> str:
        graphs = ((item, entry_graph(item)) for item in workspace.index.items())
        return json.dumps([(i.store, i.id, g.to_dict()) for i, g in graphs if g.entities])

    return {
        (folder, entry_id): Graph(
            entities=[Entity(**entity) for entity in graph["entities"]],
            relations=[Relation(**relation) for relation in graph["relations"]],
        )
        for folder, entry_id, graph in json.loads(workspace.index.cached("graph", "", derive))
    }


def expand(workspace: Workspace, hits: list[Hit], only: Selection, limit: int) -> list[Hit]:
    """Find up to `limit` entries that are one relation away from the hits, and score them lower."""
    if not hits:
        return []
    facts = _graphs_by_entry(workspace)
    stores, label = only.stores, only.label
    items = list(filter(was_accepted, workspace.index.items(stores, label)))
    items = [item for item in items if (item.store, item.id) in facts and only.accept(item)]
    graph = network.merge(facts[item.store, item.id] for item in items)
    by_id = {item.id: item for item in items}
    seen = {hit.id for hit in hits}

    def mentioning(name: str) -> list[StoredEntry]:
        def wanted(item: StoredEntry) -> StoredEntry | None:
            is_new = item.id not in seen and key(name) in _names(item.text)
            return only.accept(item) if is_new else None

        found = keywords.search(workspace.index, name, _PER_NAME, wanted, stores, label)
        return [item for item, _ in found]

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
            entry = workspace.entry(*marked(workspace, [item]))
            added.append(Hit(**vars(entry), score=score, via=via))
        if len(added) >= limit:
            break
    return added


def _names(text: str) -> set[str]:
    return mentioned_keys(text[:_READ_CHARACTERS])


def _steps(graph: Graph, hits: list[Hit]) -> Iterator[tuple[Relation, str]]:
    """Yield each relation of an entity that a hit names, with its far end; rarer ones first."""
    edges = network.relations_by_entity(graph)
    # The speakers would link any preference to any other.
    names = {key(name): name for name in edges if name not in SPEAKERS}
    for hit in hits:
        own = (end for r in graph.relations if r.entry == hit.id for end in (r.source, r.target))
        found = [names.pop(k) for k in _names(hit.text).union(map(key, own)) if k in names]
        for name in sorted(found, key=lambda name: (len(edges[name]), name)):
            for relation in edges[name]:
                far = relation.target if relation.source == name else relation.source
                yield relation, name if far in SPEAKERS else far
