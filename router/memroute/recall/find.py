"""Searching and listing."""

from __future__ import annotations

from memroute.markdown.text_file import GARBLED
from memroute.model.config import Category
from memroute.model.entry import FILLER, StoredEntry
from memroute.model.errors import UsageError
from memroute.model.record import Record
from memroute.model.results import Entry, Hit, Route
from memroute.recall.search import keywords
from memroute.rules.classify import classify
from memroute.rules.status import held_on, is_current
from memroute.rules.triggers import applies_to
from memroute.store.workspace import Workspace
from memroute.text.display import encodable

_NEIGHBOURS = 20


class Filters(Record):
    """What a caller narrows a search or a list by. See `Memory.search`."""

    category: str | None
    scope: str | None
    agent: str | None
    file: str | None
    as_of: str | None
    all: bool


class Selection:
    """Applies `Filters`: the index takes `stores`, `label` and `ended`; `accept` does the rest."""

    def __init__(self, workspace: Workspace, filters: Filters) -> None:
        self.workspace = workspace
        self.stores = workspace.folders(filters.scope)
        self.label = ""
        if filters.category:
            named = workspace.config.label(filters.category)
            self.label = f"={named.name}" if isinstance(named, Category) else named.name
        self.ended = filters.all or filters.as_of is not None
        self._day = filters.as_of
        self._agent = filters.agent and filters.agent.casefold()
        self.file = filters.file and workspace.project_path(filters.file)

    def accept(self, item: StoredEntry) -> StoredEntry | None:
        workspace = self.workspace
        if self._day and not held_on(item, self._day, workspace.today, workspace.config):
            return None
        item = workspace.with_status(item)
        if not self.ended and not is_current(item):
            return None
        if self._agent and (item.agent or "").casefold() != self._agent:
            return None
        return item if not self.file or applies_to(item, self.file) else None


def search(
    workspace: Workspace, query: str, limit: int, filters: Filters, expand: bool
) -> list[Hit]:
    """Find the best matches and, with `expand`, the entries one relation away from them."""
    if not hasattr(limit, "__index__") or limit < 1:
        raise UsageError(f"the limit must be a whole number, 1 or more, not {limit!r}")
    only, query = Selection(workspace, filters), encodable(query)
    model = workspace.config.embedding_model
    if not query.strip() and only.file:  # everything that applies to the file, the newest first
        items = sorted(_selected(workspace, only), key=lambda i: i.valid_from or "", reverse=True)
        scored = [(item, 1.0) for item in items[:limit]]
    else:
        fused = _by_meaning(workspace, model, query, limit, only) if model else None
        scored = _by_keywords(workspace, query, limit, only) if fused is None else fused
    name_skipped(workspace)
    hits = [Hit(**vars(workspace.entry(item)), score=score) for item, score in scored]
    if expand:
        from memroute.recall import expansion

        hits += expansion.expand(workspace, hits, only.accept, limit, only.stores, only.label)
    return hits


def _by_keywords(
    workspace: Workspace, query: str, limit: int, only: Selection
) -> list[tuple[StoredEntry, float]]:
    corrections: dict[str, str] = {}
    hits = keywords.search(
        workspace.index, query, limit, only.accept, only.stores, only.label, only.ended, corrections
    )
    for typed, meant in corrections.items():
        workspace.warn(f"no memory has the word {typed!r}, so {meant!r} was searched for instead")
    return hits


def _by_meaning(
    workspace: Workspace, model: str, query: str, limit: int, only: Selection
) -> list[tuple[StoredEntry, float]] | None:
    """Both rankings fused; None, after saying why, if the model can't be used."""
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
        found = _by_keywords(workspace, query, max(limit, meaning.KEYWORD_CANDIDATES), only)
        narrowing = (only.stores, only.label, only.ended)
        return meaning.fused(workspace.index, loaded, query, found, limit, only.accept, *narrowing)
    except embedder.ModelError as error:
        workspace.warn(f"searched by keywords only: {error}")
        return None


def listing(workspace: Workspace, filters: Filters, proposed: bool) -> list[Entry]:
    items = _selected(workspace, Selection(workspace, filters))
    name_skipped(workspace)
    return [workspace.entry(item) for item in items if item.status == "proposed" or not proposed]


def _selected(workspace: Workspace, only: Selection) -> list[StoredEntry]:
    items = workspace.index.items(only.stores, only.label, only.ended)
    return [accepted for item in items if (accepted := only.accept(item))]


def name_skipped(workspace: Workspace) -> None:
    """Warn of files that an answer lacks, in whole or in part."""
    problems = workspace.index.problems()
    skipped = [problem for problem in problems if problem.message.startswith(GARBLED)]
    skipped += [problem for problem in problems if problem.kind == "skipped"]
    if skipped:
        more = f" (and {len(skipped) - 1} more; see `memroute check`)" if skipped[1:] else ""
        workspace.warn(f"{skipped[0].path} {skipped[0].message}{more}")


def neighbours(workspace: Workspace, text: str) -> list[StoredEntry]:
    """The current entries that are most like a text."""

    def accept(item: StoredEntry) -> StoredEntry | None:
        return item if item.weight > FILLER and is_current(workspace.with_status(item)) else None

    text = encodable(text[:1000])
    return keywords.alike(workspace.index, text, _NEIGHBOURS, accept)


def route(workspace: Workspace, text: str) -> Route:
    """Decide where a text would be filed, by its cues and by where similar entries are."""
    return classify(text, neighbours(workspace, text), workspace.config)
