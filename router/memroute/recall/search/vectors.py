"""The entries' vectors. They are keyed by text, so they outlast a rebuilt index or a moved line."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from hashlib import blake2b

import numpy as np

from memroute.recall.search.embedder import Embedder, Vectors
from memroute.store.index import database
from memroute.text.credentials import mask

_SAVED_EVERY = 64  # so that an interrupted first search keeps its work
_PATIENCE_SECONDS = 2


class VectorCache:
    """Held in memory for the process, and in a file for the next one if that file can be used."""

    def __init__(self, path: str, embedder: Embedder) -> None:
        self._path = path
        self._embedder = embedder
        self._lock = threading.Lock()
        self._by_text: dict[str, Vectors] = {}

    def of(self, texts: Sequence[str], progress: Callable[[int, int], None]) -> dict[str, Vectors]:
        """`texts` are all that there are: the vectors of any others are dropped."""
        with self._lock:
            if self._by_text.keys() != set(texts):
                self._by_text = self._updated({text: self._key(text) for text in texts}, progress)
            return self._by_text

    def _updated(
        self, keys: dict[str, bytes], progress: Callable[[int, int], None]
    ) -> dict[str, Vectors]:
        stored = dict(self._execute("SELECT key, vector FROM vectors"))
        if gone := stored.keys() - keys.values():
            self._execute("DELETE FROM vectors WHERE key = ?", [(key,) for key in gone])
        known = {text: self._by_text[text] for text in keys if text in self._by_text}
        for text, key in keys.items():
            if key in stored and text not in known:
                known[text] = np.frombuffer(stored[key], dtype=np.float32)
        missing = [text for text in keys if text not in known]
        done, total = 0, sum(map(len, missing))
        for start in range(0, len(missing), _SAVED_EVERY):
            progress(done, total)
            batch = missing[start : start + _SAVED_EVERY]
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
            with closing(sqlite3.connect(self._path, timeout=_PATIENCE_SECONDS)) as db, db:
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
