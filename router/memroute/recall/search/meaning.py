"""Search by meaning: every entry's similarity to the query, fused with its keyword score."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from functools import lru_cache
from hashlib import blake2b

import numpy as np

from memroute.model.entry import FILLER, StoredEntry
from memroute.recall.search.embedder import Embedder, Vectors
from memroute.recall.selection import Selection
from memroute.store.index import database
from memroute.store.index.index import Index, Progress, cache_path
from memroute.text.credentials import mask

KEYWORD_CANDIDATES = 60
# Scores are added, not ranks: a keyword hit on one word of five should count for little, even
# when it is the best there is.
_KEYWORD_SHARE = 0.25
# Without a keyword hit, an entry must be this similar, and this far above the median.
_MIN_SIMILARITY = 0.18
_MIN_LEAD = 0.13
_MEDIAN_FROM = 10  # entries
_BATCH_SIZE = 64  # so that an interrupted first search keeps its work
_TIMEOUT_SECONDS = 2


def fused(
    index: Index,
    embedder: Embedder,
    query: str,
    keyword_hits: Sequence[tuple[StoredEntry, float]],
    limit: int,
    only: Selection,
) -> list[tuple[StoredEntry, float]]:
    """Rank entries by their similarity to the query plus a share of their keyword score."""
    everything = [*index.items(), *index.of_siblings()]
    if not everything or not query.strip():
        return list(keyword_hits[:limit])
    cache = _cache(cache_path(index.project, ".vectors"), embedder)
    vectors = cache.vectors([_embedded_text(item) for item in everything], index.report_progress)
    similarities = np.stack(list(vectors.values())) @ embedder.embed([query])[0]
    similarity = dict(zip(vectors, similarities.tolist(), strict=True))
    median = float(np.median(similarities)) if len(similarity) >= _MEDIAN_FROM else 0.0
    minimum = max(_MIN_SIMILARITY, median + _MIN_LEAD)

    def score(item: StoredEntry) -> float:
        value: float = similarity.get(_embedded_text(item), 0.0)
        return value / 2 if item.weight == FILLER else value

    hits = {_location(i): (i, score(i) + _KEYWORD_SHARE * own) for i, own in keyword_hits}
    narrowed = only.candidates() if only.stores or only.label else everything
    wanted = limit
    for item in sorted(narrowed, key=score, reverse=True):
        if not wanted or score(item) < minimum:
            break
        if (only.ended or not item.has_ended) and (accepted := only.accept(item)):
            hits.setdefault(_location(item), (accepted, score(item)))
            wanted -= 1
    ranked = [(item, round(total, 4)) for item, total in hits.values()]
    return sorted(ranked, key=lambda hit: (-hit[1], hit[0].has_ended, _location(hit[0])))[:limit]


def _embedded_text(item: StoredEntry) -> str:
    """Return the text with its summary, without which a table row may make no sense."""
    return item.text if item.summary in item.text else f"{item.summary}\n{item.text}"


def _location(item: StoredEntry) -> tuple[str, str, int, str]:
    return item.store, item.file, item.line, item.id


class VectorCache:
    """Vectors by text, so they outlast a rebuilt index: in memory, and in a file if possible."""

    def __init__(self, path: str, embedder: Embedder) -> None:
        self._path = path
        self._embedder = embedder
        self._lock = threading.Lock()
        self._by_text: dict[str, Vectors] = {}

    def vectors(self, texts: Sequence[str], progress: Progress) -> dict[str, Vectors]:
        """Return each text's vector, and drop the cached vectors of all other texts."""
        with self._lock:
            if self._by_text.keys() != set(texts):
                self._by_text = self._updated({text: self._key(text) for text in texts}, progress)
            return self._by_text

    def _updated(self, keys: dict[str, bytes], progress: Progress) -> dict[str, Vectors]:
        stored = dict(self._execute("SELECT key, vector FROM vectors"))
        if gone := stored.keys() - keys.values():
            self._execute("DELETE FROM vectors WHERE key = ?", [(key,) for key in gone])
        known = {text: self._by_text[text] for text in keys if text in self._by_text}
        for text, key in keys.items():
            if key in stored and text not in known:
                known[text] = np.frombuffer(stored[key], dtype=np.float32)
        missing = [text for text in keys if text not in known]
        done, total = 0, sum(map(len, missing))
        for start in range(0, len(missing), _BATCH_SIZE):
            progress(done, total)
            batch = missing[start : start + _BATCH_SIZE]
            known.update(zip(batch, self._embedder.embed(list(map(mask, batch))), strict=True))
            rows = [(keys[text], known[text].tobytes()) for text in batch]
            self._execute("REPLACE INTO vectors VALUES (?, ?)", rows)
            done += sum(map(len, batch))
        if missing:
            progress(total, total)
        return known

    def _key(self, text: str) -> bytes:
        named = f"{self._embedder.identity}\0{text}".encode(errors="replace")
        return blake2b(named, digest_size=16).digest()

    def _execute(
        self, statement: str, rows: Iterable[tuple[bytes, ...]] | None = None
    ) -> list[tuple[bytes, bytes]]:
        try:
            os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=_TIMEOUT_SECONDS)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                done = db.execute(statement) if rows is None else db.executemany(statement, rows)
                return done.fetchall()
        except (sqlite3.OperationalError, OSError):
            pass  # busy or unwritable: the vectors are computed again next time
        except sqlite3.DatabaseError:
            with suppress(OSError):
                database.discard(self._path)
        return []


_cache = lru_cache(maxsize=4)(VectorCache)  # one for each file and model
