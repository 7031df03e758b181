"""Many entries' graphs as one, in which each entity has one name and one type."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from memroute.model.results import Entity, Graph, Relation
from memroute.text.graph.entities import AGENT, ANTI_PATTERN, COMPONENT, PATTERN, TECHNOLOGY, key

# Where entries disagree, the type that takes more evidence wins.
_PRECEDENCE = (ANTI_PATTERN, AGENT, TECHNOLOGY, COMPONENT, PATTERN)


def merged(graphs: Iterable[Graph]) -> Graph:
    """An entity takes its commonest spelling, and among equals the first."""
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


def touching(graph: Graph) -> dict[str, list[Relation]]:
    """Each entity's relations, in both directions."""
    found: dict[str, list[Relation]] = {entity.name: [] for entity in graph.entities}
    for relation in graph.relations:
        found[relation.source].append(relation)
        found[relation.target].append(relation)
    return found


def around(graph: Graph, name: str, depth: int) -> Graph:
    """What lies within `depth` steps of an entity, nearest first."""
    edges = touching(graph)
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


def part(graph: Graph, relations: list[Relation], also: Iterable[str] = ()) -> Graph:
    """These relations with their entities, and `also` these entities."""
    names = {*also, *(end for r in relations for end in (r.source, r.target))}
    return Graph(entities=[e for e in graph.entities if e.name in names], relations=relations)


def busiest(graph: Graph, most: int) -> Graph:
    """At most so many relations: those between the best connected entities."""
    edges = touching(graph)
    ranked = sorted(graph.relations, key=lambda r: -len(edges[r.source]) * len(edges[r.target]))
    return part(graph, ranked[:most])
