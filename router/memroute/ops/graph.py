"""Recording a relation, asking what is related, and drawing it."""

from __future__ import annotations

from memroute.model.entry import Item, random_id
from memroute.model.errors import UsageError
from memroute.model.results import Entry, Graph, Relation
from memroute.model.store import RELATIONS_FILE
from memroute.ops import arguments
from memroute.ops.facts import stated
from memroute.ops.find import name_skipped
from memroute.rules.gates import needs_approval
from memroute.rules.status import is_current
from memroute.store.workspace import Workspace
from memroute.text.graph import network
from memroute.text.graph.entities import TYPES, key
from memroute.text.graph.facts import recognised

_CATEGORY = "notes"
# Mermaid refuses a diagram of over 500 edges, and draws none of over 50,000 characters.
_MOST_DRAWN = 300


def link(
    workspace: Workspace, source: str, relation: str, target: str, scope: str | None, by_agent: bool
) -> Entry:
    """Record a relation, unless a current link in that store says it already."""
    from memroute.store.writer import writing

    store = workspace.place.store(scope or "project")
    entry_id = random_id()
    item = Item(
        key=entry_id,
        id=entry_id,
        text=_link_text(source, relation, target),
        store=store.folder,
        category=_CATEGORY,
        valid_from=workspace.today,
        date_is_own=True,
    )
    wanted = [_said(found) for found in recognised(item).relations]
    if not wanted:
        raise UsageError(
            f"{item.text} would not read back as a relation. Give two different names of at most "
            "200 characters, and between them a verb, such as USES or DEPENDS_ON"
        )
    if needs_approval(workspace.config, by_agent, item):
        item = item.replace(status="proposed")
    with writing(workspace, create=store) as writer:
        for old in workspace.index.items([store.folder], ended=False):
            is_link = old.text.startswith("[[") and is_current(workspace.now(old))
            if is_link and wanted == [_said(found) for found in recognised(old).relations]:
                return workspace.entry(old)
        writer.add(store, item, RELATIONS_FILE)
        return workspace.entry_in(store.folder, item.id)


def _link_text(source: str, relation: str, target: str) -> str:
    from memroute.text.graph.relations import relation_name

    source, target = _bare(source), _bare(target)
    for name in (source, target):
        if not name:
            raise UsageError("a name is empty; say, for example: link auth-service USES Redis")
        if any(mark in name for mark in ("[[", "]]", "|")):
            raise UsageError(f"a name can't hold [[, ]] or |, as {arguments.storable(name)!r} does")
    arguments.storable(f"{source} {relation} {target}")  # before capitals can hide a credential
    return arguments.storable(f"[[{source}]] {relation_name(relation)} [[{target}]]")


def _bare(name: str) -> str:
    name = " ".join(name.split())
    return name[2:-2].strip() if name.startswith("[[") and name.endswith("]]") else name


def _said(relation: Relation) -> tuple[str, str, str]:
    return key(relation.source), relation.relation, key(relation.target)


def graph(workspace: Workspace, entity: str, depth: int) -> Graph:
    """What current entries say within `depth` steps of an entity, in both directions."""
    if depth < 1:
        raise UsageError(f"the depth must be 1 or more, not {depth}")
    if not _bare(entity):
        raise UsageError("the entity is empty; `memroute viz` shows the entities")
    whole = _current(workspace, workspace.index.items(ended=False))
    names = {key(known.name): known.name for known in whole.entities}
    wanted = key(_bare(entity))
    if wanted in names:
        return network.around(whole, names[wanted], depth)
    workspace.warn(f"no current memory names the entity {entity!r}{_suggestion(wanted, names)}")
    return Graph(entities=[], relations=[])


def _current(workspace: Workspace, items: list[Item]) -> Graph:
    facts = stated(workspace)
    name_skipped(workspace)
    stating = (item for item in items if (item.store, item.id) in facts)
    return network.merged(facts[i.store, i.id] for i in stating if is_current(workspace.now(i)))


def _suggestion(wanted: str, names: dict[str, str]) -> str:
    from difflib import get_close_matches

    near = [*get_close_matches(wanted[:200], names, 3, 0.7), *(k for k in names if wanted in k)]
    if not near:
        return "; `memroute search` finds words in any entry"
    return f"; did you mean {', '.join(names[k] for k in list(dict.fromkeys(near))[:5])}?"


def viz(workspace: Workspace, entity: str | None, depth: int, type: str | None) -> str:
    """The whole graph, or the part around an entity, as Mermaid."""
    from memroute.views.mermaid import mermaid

    if entity is None:
        drawn = _current(workspace, workspace.index.items(ended=False))
    else:
        drawn = graph(workspace, entity, depth)
    if type is not None:
        drawn = _of_type(drawn, type)
    elif entity is None:
        drawn = network.part(drawn, drawn.relations)
    # Several entries may say the same, and one arrow stands for them all.
    drawn = drawn.replace(relations=list({_said(r): r for r in drawn.relations}.values()))
    if len(drawn.relations) > _MOST_DRAWN:
        workspace.warn(
            f"Mermaid can't draw all {len(drawn.relations):,} relations, so these are the "
            f"{_MOST_DRAWN} best connected; narrow them with --entity or --type"
        )
        drawn = network.busiest(drawn, _MOST_DRAWN)
    return mermaid(drawn)


def _of_type(whole: Graph, given: str) -> Graph:
    """The entities of a type with their relations, or the relations of a name."""
    from memroute.text.graph.relations import RELATIONS, relation_name

    if kind := next((kind for kind in TYPES if key(kind) == key(given)), None):
        names = {entity.name for entity in whole.entities if entity.type == kind}
        relations = [r for r in whole.relations if r.source in names or r.target in names]
        return network.part(whole, relations, names)
    relations = [r for r in whole.relations if r.relation == relation_name(given)]
    if not relations and relation_name(given) not in RELATIONS:
        raise UsageError(
            f"unknown type {given!r}; use {', '.join(TYPES)}, or a relation such as USES"
        )
    return network.part(whole, relations)


def viz_html(workspace: Workspace, project_only: bool = False) -> str:
    """One page of every entry, or of those that the whole team may see."""
    from memroute.views.page import page

    items = workspace.index.items(workspace.folders("project" if project_only else None))
    items = [item for item in items if item.text]
    return page(
        project=workspace.place.project,
        today=workspace.today,
        project_only=project_only,
        categories=list(workspace.config.categories.values()),
        entries=[(item, workspace.entry(item)) for item in items],
        graph=_current(workspace, items),
    )
