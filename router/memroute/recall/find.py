"""Searching, listing, and finding the entries that are like a text."""

from memroute.model.entry import FILLER, StoredEntry
from memroute.model.errors import UsageError
from memroute.model.results import Entry, Hit, Route
from memroute.recall.disagreements import marked, prevailing_first
from memroute.recall.search import keywords
from memroute.recall.selection import Filters, Selection
from memroute.recall.skipped import warn_of_skipped
from memroute.rules.classify import classify
from memroute.rules.guards import is_armed
from memroute.rules.status import is_current
from memroute.store.workspace import Workspace
from memroute.text.display import encodable

_NEIGHBOURS = 20


def search(
    workspace: Workspace,
    query: str,
    limit: int,
    filters: Filters,
    expand: bool,
    mends_typos: bool = True,
) -> list[Hit]:
    """Find the best matches and, with `expand`, the entries one relation away from them."""
    if not hasattr(limit, "__index__") or limit < 1:
        raise UsageError(f"the limit must be a whole number, 1 or more, not {limit!r}")
    only, query = Selection(workspace, filters, siblings=True), encodable(query)
    model = workspace.config.embedding_model
    if not query.strip() and only.file:  # everything that applies to the file, the newest first
        items = sorted(only.items(), key=lambda i: i.valid_from or "", reverse=True)
        scored = [(item, 1.0) for item in items[:limit]]
    else:
        found = _by_meaning(workspace, model, query, limit, only, mends_typos) if model else None
        if found is None:
            found = _by_keywords(workspace, query, limit, only, mends_typos)
        scored = found
    warn_of_skipped(workspace)
    scores = {(item.store, item.id): score for item, score in scored}
    items = prevailing_first(marked(workspace, [item for item, _ in scored]))
    hits = [Hit(**vars(workspace.entry(i)), score=scores[i.store, i.id]) for i in items]
    if expand:
        from memroute.recall import graph

        hits += graph.expand(workspace, hits, only, limit)
    return hits


def _by_keywords(
    workspace: Workspace, query: str, limit: int, only: Selection, mends_typos: bool
) -> list[tuple[StoredEntry, float]]:
    corrections: dict[str, str] | None = {} if mends_typos else None
    hits = keywords.search(
        workspace.index, query, limit, only.accept, only.stores, only.label, only.ended, corrections
    )
    for typed, meant in (corrections or {}).items():
        workspace.warn(f"no memory has the word {typed!r}, so {meant!r} was searched for instead")
    return hits


def _by_meaning(
    workspace: Workspace, model: str, query: str, limit: int, only: Selection, mends_typos: bool
) -> list[tuple[StoredEntry, float]] | None:
    """Search by meaning and keywords together. Warn and return None if the model can't be used."""
    try:
        from memroute.recall.search import embedder, meaning
    except ImportError as error:
        workspace.warn(
            f"searched by keywords only: the `semantic` extra is missing ({error}). "
            "Install memroute with it, or switch off search.semantic in the global config.json"
        )
        return None
    try:
        loaded = embedder.load(model, workspace.warn)
        wanted = max(limit, meaning.KEYWORD_CANDIDATES)
        found = _by_keywords(workspace, query, wanted, only, mends_typos)
        return meaning.fused(workspace.index, loaded, query, found, limit, only)
    except embedder.ModelError as error:
        workspace.warn(f"searched by keywords only: {error}")
        return None


def listing(workspace: Workspace, filters: Filters, proposed: bool, guards: bool) -> list[Entry]:
    only = Selection(workspace, filters)
    items = marked(workspace, only.items())
    if guards and (proposed or only.ended):
        items = [item for item in items if item.guard]
    elif guards:
        items = [item for item in items if is_armed(item) and workspace.holds(item)]
    warn_of_skipped(workspace)
    return [workspace.entry(item) for item in items if item.status == "proposed" or not proposed]


def show(workspace: Workspace, entry_id: str) -> Entry:
    return workspace.entry(*marked(workspace, [workspace.find_to_read(entry_id)]))


def neighbours(workspace: Workspace, text: str) -> list[StoredEntry]:
    """Find the current entries that are most like a text."""

    def accept(item: StoredEntry) -> StoredEntry | None:
        return item if item.weight > FILLER and is_current(workspace.with_status(item)) else None

    text = encodable(text[:1000])
    return keywords.alike(workspace.index, text, _NEIGHBOURS, accept)


def route(workspace: Workspace, text: str) -> Route:
    """Decide where a text would be filed, by its cues and by where similar entries are."""
    return classify(text, neighbours(workspace, text), workspace.config)
