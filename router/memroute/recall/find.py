"""Searching and listing."""

from __future__ import annotations

from memroute.model.config import Category
from memroute.model.entry import FILLER, StoredEntry
from memroute.model.errors import UsageError
from memroute.model.results import Entry, Hit
from memroute.recall.search import keywords
from memroute.rules.status import held_on, is_current
from memroute.rules.triggers import applies_to
from memroute.store.workspace import Workspace
from memroute.text.display import encodable

_NEIGHBOURS = 20


class Filter:
    """What the index can narrow by itself is in `stores`, `label` and `ended`."""

    def __init__(
        self,
        workspace: Workspace,
        category: str | None,
        scope: str | None,
        agent: str | None,
        file: str | None,
        every_status: bool,
        as_of: str | None = None,
    ) -> None:
        self.workspace = workspace
        self.stores = workspace.folders(scope)
        self.label = ""
        if category:
            named = workspace.config.label(category)
            self.label = f"={named.name}" if isinstance(named, Category) else named.name
        self.ended = every_status or as_of is not None
        self._day = as_of
        self._agent = agent and agent.casefold()
        self.file = file and workspace.project_path(file)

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


def search(workspace: Workspace, query: str, limit: int, only: Filter) -> list[Hit]:
    if not hasattr(limit, "__index__") or limit < 1:
        raise UsageError(f"the limit must be a whole number, 1 or more, not {limit!r}")
    if not query.strip() and only.file:  # everything that is tied to the file, the newest first
        entries = sorted(listing(workspace, only), key=lambda e: e.valid_from or "", reverse=True)
        return [Hit(**vars(entry), score=1.0) for entry in entries[:limit]]
    query = encodable(query)
    model = workspace.config.embedding_model
    hits = _by_meaning(workspace, model, query, limit, only) if model else None
    if hits is None:
        hits = _by_keywords(workspace, query, limit, only)
    name_skipped(workspace)
    return [Hit(**vars(workspace.entry(item)), score=score) for item, score in hits]


def _by_keywords(
    workspace: Workspace, query: str, limit: int, only: Filter
) -> list[tuple[StoredEntry, float]]:
    corrections: dict[str, str] = {}
    hits = keywords.search(
        workspace.index, query, limit, only.accept, only.stores, only.label, only.ended, corrections
    )
    for typed, meant in corrections.items():
        workspace.warn(f"no memory has the word {typed!r}, so {meant!r} was searched for instead")
    return hits


def _by_meaning(
    workspace: Workspace, model: str, query: str, limit: int, only: Filter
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


def listing(workspace: Workspace, only: Filter) -> list[Entry]:
    items = workspace.index.items(only.stores, only.label, only.ended)
    name_skipped(workspace)
    return [workspace.entry(item) for item in items if only.accept(item)]


def name_skipped(workspace: Workspace) -> None:
    """An answer that lacks a whole file says so."""
    skipped = [problem for problem in workspace.index.problems() if problem.kind == "skipped"]
    if skipped:
        more = f" (and {len(skipped) - 1} more; see `memroute check`)" if skipped[1:] else ""
        workspace.warn(f"{skipped[0].path} {skipped[0].message}{more}")


def neighbours(workspace: Workspace, text: str) -> list[StoredEntry]:
    """The current entries that are most like a text."""

    def accept(item: StoredEntry) -> StoredEntry | None:
        return item if item.weight > FILLER and is_current(workspace.with_status(item)) else None

    text = encodable(text[:1000])
    return keywords.alike(workspace.index, text, _NEIGHBOURS, accept)
