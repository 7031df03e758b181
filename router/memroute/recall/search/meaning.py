"""Search by meaning: every entry's likeness to the query, fused with its keyword score."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from memroute.model.entry import FILLER, StoredEntry
from memroute.recall.search.embedder import Embedder
from memroute.recall.search.vectors import VectorCache
from memroute.store.index.index import Index, cache_path

KEYWORD_CANDIDATES = 60
# Scores are added, not ranks: a keyword hit on one word of five should count for little, even
# when it is the best there is.
_KEYWORD_SHARE = 0.25
# Without a keyword hit, an entry must be this like the query, and this far above the usual entry.
_LEAST_LIKENESS = 0.18
_LEAST_LEAD = 0.13
_USUAL_FROM = 10  # entries


@lru_cache(maxsize=4)
def _cache(path: str, embedder: Embedder) -> VectorCache:
    return VectorCache(path, embedder)


def fused(
    index: Index,
    embedder: Embedder,
    query: str,
    keyword_hits: Sequence[tuple[StoredEntry, float]],
    limit: int,
    accept: Callable[[StoredEntry], StoredEntry | None],
    stores: Sequence[str],
    label: str,
    ended: bool,
) -> list[tuple[StoredEntry, float]]:
    everything = index.items()
    if not everything or not query.strip():
        return list(keyword_hits[:limit])
    cache = _cache(cache_path(index.project, ".vectors"), embedder)
    vectors = cache.of([_said(item) for item in everything], index.report_progress)
    likenesses = np.stack(list(vectors.values())) @ embedder.embed([query])[0]
    likeness = dict(zip(vectors, likenesses.tolist(), strict=True))
    usual = float(np.median(likenesses)) if len(likeness) >= _USUAL_FROM else 0.0
    least = max(_LEAST_LIKENESS, usual + _LEAST_LEAD)

    def score(item: StoredEntry) -> float:
        return float(likeness.get(_said(item), 0.0)) / (2 if item.weight == FILLER else 1)

    hits = {_spot(item): (item, score(item) + _KEYWORD_SHARE * own) for item, own in keyword_hits}
    narrowed = index.items(stores, label, ended) if stores or label else everything
    wanted = limit
    for item in sorted(narrowed, key=score, reverse=True):
        if not wanted or score(item) < least:
            break
        if (ended or not item.has_ended) and (accepted := accept(item)):
            hits.setdefault(_spot(item), (accepted, score(item)))
            wanted -= 1
    ranked = [(item, round(total, 4)) for item, total in hits.values()]
    return sorted(ranked, key=lambda hit: (-hit[1], hit[0].has_ended, _spot(hit[0])))[:limit]


def _said(item: StoredEntry) -> str:
    """A table row or a line under a heading may make sense only with its summary."""
    return item.text if item.summary in item.text else f"{item.summary}\n{item.text}"


def _spot(item: StoredEntry) -> tuple[str, str, int, str]:
    return item.store, item.file, item.line, item.id
