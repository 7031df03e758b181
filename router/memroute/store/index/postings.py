"""Which entries hold a term: asked of FTS5, or found by scanning where SQLite has none."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence

from memroute.model.entry import StoredEntry
from memroute.store.index import rows
from memroute.store.index.database import has_fts5
from memroute.text.search.query_terms import IN_HEADING, IN_LABELS, Terms, needle

Position = tuple[int, str, str, int]  # row, store, file, line

_ALL_TERMS = "text || heading || labels"
_ENTRY = (
    "SELECT data, line, merged, text, heading, labels"
    " FROM entries CROSS JOIN facts USING (row) WHERE row = ?"
)


class Postings:
    """Term look-ups. `where` narrows the rows returned; counts are over the whole index."""

    def __init__(self, db: sqlite3.Connection, where: str, values: list[object]) -> None:
        self.db = db
        self.where = where
        self.values = values
        self._has_fts5 = has_fts5(db)

    def size(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM entries").fetchone()[0])

    def doc_counts(self, terms: Iterable[str]) -> dict[str, int]:
        """Count the entries that hold each term."""
        among = (
            "terms WHERE terms MATCH ?" if self._has_fts5 else f"facts WHERE instr({_ALL_TERMS}, ?)"
        )
        spelt = _quoted if self._has_fts5 else needle
        query = f"SELECT count(*) FROM {among}"
        return {term: self.db.execute(query, (spelt(term),)).fetchone()[0] for term in set(terms)}

    def ranked(
        self, groups: Sequence[Collection[str]], opening: bool = False, in_heading: bool = False
    ) -> Iterator[Position]:
        """Find the entries that hold a term of every group, the best match first.

        With `opening`, the term must be the first of the entry's text. With `in_heading`, FTS5
        looks at headings only; a scan also gives the other matches.
        """
        if not (groups and all(groups)):
            return iter(())
        if not self._has_fts5:
            return self._scanned(groups, opening)
        prefix = "text: ^" if opening else "heading: " if in_heading else ""
        either = (" OR ".join(prefix + _quoted(term) for term in group) for group in groups)
        match = " AND ".join(f"({terms})" for terms in either)
        return self.db.execute(
            "SELECT row, store, file, line FROM terms CROSS JOIN entries ON row = terms.rowid"
            f" WHERE terms MATCH ? AND {self.where}"
            f" ORDER BY bm25(terms, 1, {IN_HEADING}, {IN_LABELS}), store, file, line",
            [match, *self.values],
        )

    def _scanned(self, groups: Sequence[Collection[str]], opening: bool) -> Iterator[Position]:
        sought = [[needle(term) for term in group] for group in groups]
        doc_counts = self.doc_counts(term for group in groups for term in group)
        rarity = {needle(term): count**-0.3 for term, count in sorted(doc_counts.items()) if count}
        holds = str.startswith if opening else str.__contains__
        scored = [
            (sum(weight for term, weight in rarity.items() if term in found[4]), found[:4])
            for found in self.db.execute(
                f"SELECT row, store, file, line, {_ALL_TERMS} FROM entries JOIN facts"
                f" USING (row) WHERE {self.where} ORDER BY store, file, line",
                self.values,
            )
            if all(any(holds(found[4], term) for term in group) for group in sought)
        ]
        return (position for _, position in sorted(scored, key=lambda pair: -pair[0]))

    def terms(self, row: int) -> Terms:
        query = "SELECT text, heading, labels FROM facts WHERE row = ?"
        return _terms(*self.db.execute(query, (row,)).fetchone())

    def entry(self, row: int) -> tuple[StoredEntry, Terms]:
        found = self.db.execute(_ENTRY, (row,)).fetchone()
        return rows.decode(found), _terms(*found[3:])

    def items(self) -> Iterator[StoredEntry]:
        query = f"{rows.SELECT} WHERE {self.where} ORDER BY store, file, line"
        return map(rows.decode, self.db.execute(query, self.values))

    def starting_with(self, letter: str) -> list[str]:
        """List every term that starts with this letter, in order."""
        if self._has_fts5:
            query = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?"
            return [term for (term,) in self.db.execute(query, (letter, letter + "\U0010ffff"))]
        held = self.db.execute(f"SELECT {_ALL_TERMS} FROM facts")
        return sorted({term for (terms,) in held for term in terms.split() if term[0] == letter})


def _terms(text: str, heading: str, labels: str) -> Terms:
    return Terms(text=text, heading=heading, labels=labels)


def _quoted(term: str) -> str:
    return f'"{term[:-1]}"*' if term.endswith("*") else f'"{term}"'
