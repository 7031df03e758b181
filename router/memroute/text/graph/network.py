"""The graph of one entry, the merged graph of many, and parts of it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable

from memroute.model.entry import HEADING_JOINT, StoredEntry
from memroute.model.results import Entity, Graph, Relation
from memroute.model.store import RELATIONS_FILE
from memroute.text.credentials import mask
from memroute.text.graph.entities import AGENT, ANTI_PATTERN, COMPONENT, PATTERN, TECHNOLOGY, key
from memroute.text.graph.relations import extract
from memroute.text.graph.unadopted import is_unadopted

# Where entries disagree, the type that takes more evidence wins.
_PRECEDENCE = (ANTI_PATTERN, AGENT, TECHNOLOGY, COMPONENT, PATTERN)
# Under such a heading, "Use MongoDB" is what was not decided.
_UNSETTLED = r"(?i)\b(?:alternatives?|options?|rejected|ideas?|questions?|future|don'ts?|avoid)\b"


def entry_graph(item: StoredEntry) -> Graph:
    """Extract the entities and relations that one entry states."""
    # A handoff retells a session, and a proposal to end an entry only quotes it.
    if item.handoff or item.proposes or _stands_among_unadopted(item):
        return Graph(entities=[], relations=[])
    section = item.heading.rpartition(HEADING_JOINT)[2]
    facts = extract(
        mask(item.text),
        title=_title(item) if "[[" in item.text else "",
        outcome=item.outcome,
        is_settled=not item.work
        and not item.text.startswith("[ ]")
        and not re.search(_UNSETTLED, section),
    )
    return Graph(
        entities=[Entity(name=name.text, type=name.type) for name in facts.names],
        relations=[
            Relation(source=f.source.text, relation=f.relation, target=f.target.text, entry=item.id)
            for f in facts.relations
        ],
    )


def _stands_among_unadopted(item: StoredEntry) -> bool:
    """Test the entry's headings. A record keeps a title such as "Proposal: …" once accepted."""
    title, *sections = item.headings
    return any(map(is_unadopted, sections if sections or item.is_note else [title]))


def _title(item: StoredEntry) -> str:
    """Give the note's title, else its file's name. A list that memroute keeps has no title."""
    name = posixpath.basename(item.file)
    title, _, section = item.heading.partition(HEADING_JOINT)
    if name == RELATIONS_FILE or (item.has_id and "relations" not in item.heading.lower()):
        return ""
    return mask(title if section else name.rpartition(".")[0])


def merge(graphs: Iterable[Graph]) -> Graph:
    """Merge graphs. An entity takes its commonest spelling, and among equals the first."""
    spellings: dict[str, list[Entity]] = {}
    relations: list[Relation] = []
    for graph in graphs:
        relations += graph.relations
        for entity in graph.entities:
            spellings.setdefault(key(entity.name), []).append(entity)
    entities, names = [], {}
    for same in spellings.values():
        name = Counter(entity.name for entity in same).most_common(1)[0][0]
        entities.append(Entity(name=name, type=min((e.type for e in same), key=_PRECEDENCE.index)))
        names.update({entity.name: name for entity in same})
    renamed = [r.replace(source=names[r.source], target=names[r.target]) for r in relations]
    return Graph(entities=entities, relations=renamed)


def relations_by_entity(graph: Graph) -> dict[str, list[Relation]]:
    """Group the relations by entity, in both directions."""
    found: dict[str, list[Relation]] = {entity.name: [] for entity in graph.entities}
    for relation in graph.relations:
        found[relation.source].append(relation)
        found[relation.target].append(relation)
    return found


def neighbourhood(graph: Graph, name: str, depth: int) -> Graph:
    """Select what lies within `depth` steps of an entity, nearest first."""
    edges = relations_by_entity(graph)
    reached, frontier = {name: None}, [name]
    relations: dict[int, Relation] = {}
    while frontier and depth:
        steps = [relation for near in frontier for relation in edges[near]]
        relations.update({id(relation): relation for relation in steps})
        ends = dict.fromkeys(end for step in steps for end in (step.source, step.target))
        frontier = [end for end in ends if end not in reached]
        reached.update(ends)
        depth -= 1
    entities = {entity.name: entity for entity in graph.entities}
    return Graph(entities=[entities[end] for end in reached], relations=list(relations.values()))


def subgraph(graph: Graph, relations: list[Relation], also: Iterable[str] = ()) -> Graph:
    """Select these relations with their entities, and `also` these entities."""
    names = {*also, *(end for r in relations for end in (r.source, r.target))}
    return Graph(entities=[e for e in graph.entities if e.name in names], relations=relations)


def best_connected(graph: Graph, most: int) -> Graph:
    """Select the `most` relations between the best connected entities."""
    edges = relations_by_entity(graph)
    ranked = sorted(graph.relations, key=lambda r: -len(edges[r.source]) * len(edges[r.target]))
    return subgraph(graph, ranked[:most])


def unrelated(graph: Graph) -> list[Entity]:
    """List the entities that have no relation: what failed, what worked, and then the others."""
    edges = relations_by_entity(graph)
    alone = [entity for entity in graph.entities if not edges[entity.name]]
    return sorted(alone, key=lambda entity: (entity.type != ANTI_PATTERN, entity.type != PATTERN))
