"""Recording a relation between two names."""

from memroute.actions import arguments
from memroute.model.entry import StoredEntry, random_id
from memroute.model.errors import UsageError
from memroute.model.results import Entry
from memroute.model.store import RELATIONS_FILE
from memroute.recall.graph import relation_key, without_brackets
from memroute.rules.gates import needs_approval
from memroute.rules.status import is_current
from memroute.store.workspace import Workspace
from memroute.store.writer import writing
from memroute.text.graph.network import entry_graph
from memroute.text.graph.relations import relation_name

_CATEGORY = "notes"


def link(
    workspace: Workspace, source: str, relation: str, target: str, scope: str | None, by_agent: bool
) -> Entry:
    """Record a relation, unless a current link in that store says it already."""
    store = workspace.project.store(scope or "project")
    entry_id = random_id()
    item = StoredEntry(
        key=entry_id,
        id=entry_id,
        text=_link_text(source, relation, target),
        store=store.folder,
        category=_CATEGORY,
        valid_from=workspace.today,
        date_is_own=True,
    )
    wanted = [relation_key(found) for found in entry_graph(item).relations]
    if not wanted:
        raise UsageError(
            f"{item.text} would not read back as a relation. Give two different names of at most "
            "200 characters, and between them a verb, such as USES or DEPENDS_ON"
        )
    if needs_approval(workspace.config, by_agent, item):
        item = item.replace(status="proposed")
    with writing(workspace, store, create=True) as writer:
        for old in workspace.index.items([store.folder], ended=False):
            is_link = old.text.startswith("[[") and is_current(workspace.with_status(old))
            if is_link and wanted == [relation_key(found) for found in entry_graph(old).relations]:
                return workspace.entry(old)
        writer.add(store, item, RELATIONS_FILE)
        return workspace.entry_in(store.folder, item.id)


def _link_text(source: str, relation: str, target: str) -> str:
    source, target = without_brackets(source), without_brackets(target)
    for name in (source, target):
        if not name:
            raise UsageError("a name is empty; say, for example: link auth-service USES Redis")
        if any(mark in name for mark in ("[[", "]]", "|")):
            raise UsageError(f"a name can't hold [[, ]] or |, as {arguments.storable(name)!r} does")
    arguments.storable(f"{source} {relation} {target}")  # before capitals can hide a credential
    return arguments.storable(f"[[{source}]] {relation_name(relation)} [[{target}]]")
