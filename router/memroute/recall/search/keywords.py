"""Keyword search: SQLite finds the candidates, and `routing/ranking.py` puts them in order."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice

from memroute.model.entry import FILLER, StoredEntry
from memroute.model.shipped import shipped_json
from memroute.store.index.index import Index, narrowing
from memroute.store.index.postings import Position, Postings
from memroute.text.search import relevance
from memroute.text.search.parsing import parse_prompt, parse_query, squeezed
from memroute.text.search.query_terms import QueryTerm, Terms
from memroute.text.search.synonyms import SYNONYM, Thesaurus
from memroute.text.stemming import root
from memroute.text.words import words

_UNENDED = narrowing((), "", ended=False)
_CANDIDATES = 60
_EVERY_WORD_BONUS = 0.15
_PHRASE_BONUS = 0.5
_VERBATIM_BONUS = 1.0
_LONGEST_QUERY = 4000
_MOST_TYPOS = 4
_CORRECTED = 0.7
# The neighbours of this many leading candidates are looked for among this many further matches.
_LEADERS = 10
_FURTHER = 600
# What one prompt may cost.
_PROMPT_CONCEPTS = 40
_PROMPT_MATCHES = 250
_PROMPT_CANDIDATES = 30
_ALIKE_MATCHES = 500  # and one save

Accept = Callable[[StoredEntry], StoredEntry | None]


def search(
    index: Index,
    text: str,
    limit: int,
    accept: Accept,
    stores: Sequence[str] = (),
    label: str = "",
    ended: bool = True,
    corrections: dict[str, str] | None = None,
) -> list[tuple[StoredEntry, float]]:
    """Find the best matches with their scores. Given `corrections`, typos are mended into it."""
    among = narrowing(stores, label, ended)
    return index.query(lambda db: _start(index, db, among, accept).best(text, limit, corrections))


def relevant_to(index: Index, prompt: str, accept: Accept) -> list[StoredEntry]:
    """Find the few unended entries that are clearly relevant to a prompt."""
    return index.query(lambda db: _start(index, db, _UNENDED, accept).relevant_to(prompt))


def alike(index: Index, text: str, limit: int, accept: Accept) -> list[StoredEntry]:
    """Find the unended entries that share most words with a text."""
    return index.query(lambda db: _start(index, db, _UNENDED, accept).alike(text, limit))


def _start(
    index: Index, db: sqlite3.Connection, among: tuple[str, list[object]], accept: Accept
) -> Search:
    return Search(Postings(db, *among), _thesaurus(json.dumps(index.config.search_layers)), accept)


@lru_cache(maxsize=8)
def _thesaurus(layers: str) -> Thesaurus:
    """Combine the shipped synonyms with the user's, which come as JSON so as to be hashable."""
    return Thesaurus([shipped_json("synonyms.json")["search"], *json.loads(layers)])


class Search:
    """`accept` gives the item to show, or None to pass over it."""

    def __init__(self, postings: Postings, thesaurus: Thesaurus, accept: Accept) -> None:
        self.postings = postings
        self.thesaurus = thesaurus
        self.accept = accept
        self._found: dict[int, tuple[StoredEntry, Terms]] = {}

    def best(
        self, text: str, limit: int, corrections: dict[str, str] | None = None
    ) -> list[tuple[StoredEntry, float]]:
        """A score of about 1 is a match of every word. With `corrections`, typos are put there."""
        verbatim = squeezed(text)
        concepts = parse_query(text[:_LONGEST_QUERY], self.thesaurus)
        if not concepts:
            return self._containing(verbatim, limit)
        doc_counts = self._doc_counts(concepts)
        if corrections is not None:
            self._allow_for_typos(concepts, doc_counts, corrections)
        in_a_row = " ".join(map(root, words(verbatim)))
        self._gather(concepts, doc_counts, in_a_row, limit)
        if not self._found:
            return []
        hits = self._scored(concepts, doc_counts, verbatim, in_a_row)
        hits.sort(
            key=lambda hit: (-hit[1], hit[0].has_ended, hit[0].store, hit[0].file, hit[0].line)
        )
        return hits[:limit]

    def relevant_to(self, prompt: str) -> list[StoredEntry]:
        concepts = relevance.telling(parse_prompt(prompt, self.thesaurus), _PROMPT_CONCEPTS)
        doc_counts = self._doc_counts(concepts)
        self._take(self._close(doc_counts, _PROMPT_MATCHES), _PROMPT_CANDIDATES)
        return relevance.choose(concepts, self._found.values(), doc_counts, self.postings.size())

    def alike(self, text: str, limit: int) -> list[StoredEntry]:
        """The entries that share most with a text, for a caller that compares them itself."""
        concepts = parse_query(text[:_LONGEST_QUERY], self.thesaurus)
        terms = (t for concept in concepts for t, sure in concept.forms.items() if sure >= SYNONYM)
        self._take(self._close(self.postings.doc_counts(terms), _ALIKE_MATCHES), limit)
        return [item for item, _ in self._found.values()]

    def _doc_counts(self, concepts: list[QueryTerm]) -> dict[str, int]:
        return self.postings.doc_counts(term for concept in concepts for term in concept.forms)

    def _allow_for_typos(
        self, concepts: list[QueryTerm], doc_counts: dict[str, int], corrections: dict[str, str]
    ) -> None:
        unknown = [
            concept
            for concept in concepts
            if concept.is_word and len(concept.forms) == 1 and not doc_counts[concept.term]
        ]
        for concept in unknown[:_MOST_TYPOS]:
            from memroute.recall.search.typos import nearest

            if not concept.term.endswith("*") and (meant := nearest(self.postings, concept.word)):
                corrections[concept.word] = meant
                concept.forms[root(meant)] = _CORRECTED
                doc_counts.update(self.postings.doc_counts([root(meant)]))

    def _gather(
        self, concepts: list[QueryTerm], doc_counts: dict[str, int], in_a_row: str, limit: int
    ) -> None:
        wanted = max(limit, _CANDIDATES)
        typed = [concept.term for concept in concepts if doc_counts[concept.term]]
        is_common = sum(doc_counts[term] for term in typed) > 2 * wanted
        if is_common and self._full_matches_suffice(concepts, in_a_row, limit, wanted):
            return
        forms = [[term for term in concept.forms if doc_counts[term]] for concept in concepts]
        ranked = self.postings.ranked([typed])
        if self._take(ranked, wanted) and len(concepts) > 1:
            leaders = [item for item, _ in islice(self._found.values(), _LEADERS)]
            beside = {_spot(item, step)[:3] for item in leaders for step in (-1, 1)}
            self._take((at for at in islice(ranked, _FURTHER) if at[1:] in beside), wanted)
            every_word = [terms for terms, c in zip(forms, concepts, strict=True) if c.is_word]
            self._take(self.postings.ranked(every_word), wanted)
        # Apart, since BM25 would let rare synonyms crowd out the words that were typed.
        others = [term for terms in forms for term in terms if term not in typed]
        self._take(self.postings.ranked([others]), wanted)

    def _full_matches_suffice(
        self, concepts: list[QueryTerm], in_a_row: str, limit: int, wanted: int
    ) -> bool:
        """Ranking costs twenty times what matching does, so common words are tried together."""
        typed = [concept.term for concept in concepts if concept.is_word]
        is_cut = self._take(self.postings.ranked([[term] for term in typed]), wanted)
        if len(self._found) < limit:
            self._found.clear()
            return False
        if is_cut:  # BM25 knows nothing of what a phrase or an opening word gains
            favoured = [[in_a_row[:_LONGEST_QUERY]]] if len(typed) > 1 else [typed]
            self._take(self.postings.ranked(favoured, opening=len(typed) == 1), 2 * limit)
        # `orderbook` answers `OrderBook`, and holds neither of its words.
        self._take(self.postings.ranked([[c.term for c in concepts if not c.is_word]]), wanted)
        return True

    def _close(self, doc_counts: dict[str, int], most: int) -> Iterator[Position]:
        """An entry that holds none of the rarer terms is no close match, and is not ranked."""
        held = sorted((count, term) for term, count in doc_counts.items() if count)
        terms = [term for _, term in held]
        matches = accumulate(count for count, _ in held)
        rarer = terms[: max(2, sum(total <= most for total in matches))]
        return self.postings.ranked([rarer] if rarer == terms else [rarer, terms])

    def _take(self, ranked: Iterator[Position], wanted: int) -> bool:
        """Keep the first `wanted` that are accepted. Whether there were that many."""
        for row, *_ in ranked:
            if row not in self._found:
                item, terms = self.postings.entry(row)
                if (accepted := self.accept(item)) is None:
                    continue
                self._found[row] = (accepted, terms)
            wanted -= 1
            if not wanted:
                return True
        return False

    def _scored(
        self, concepts: list[QueryTerm], doc_counts: dict[str, int], verbatim: str, in_a_row: str
    ) -> list[tuple[StoredEntry, float]]:
        from memroute.text.search.ranking import Ranker, standing

        found = list(self._found.values())
        usual_length = sum(terms.text.count(" ") for _, terms in found) / len(found)
        ranker = Ranker(concepts, doc_counts, self.postings.size(), usual_length)
        matched = [(item, terms, ranker.matches(terms)) for item, terms in found]
        # With one concept, a neighbour has no word to supply.
        by_spot = {_spot(item): matches for item, _, matches in matched if len(concepts) > 1}
        is_plain_word = verbatim == concepts[0].word and verbatim.isalnum()
        hits = []
        for item, terms, matches in matched:
            above, below = by_spot.get(_spot(item, -1), []), by_spot.get(_spot(item, 1), [])
            score = ranker.relevance(terms, matches, above, below) / ranker.ideal * standing(item)
            if len(concepts) > 1 and ranker.has_every_word(matches):
                score *= 1 + _EVERY_WORD_BONUS
            if not is_plain_word and _holds(squeezed(item.text), verbatim):
                score += _VERBATIM_BONUS
            elif len(concepts) > 1 and f" {in_a_row} " in terms.text:
                score += _PHRASE_BONUS
            elif item.weight == FILLER:
                score /= 2
            hits.append((item, round(score, 4)))
        return hits

    def _containing(self, symbols: str, limit: int) -> list[tuple[StoredEntry, float]]:
        """A query with no word in it, such as `=>`, is looked for letter by letter."""
        items = self.postings.items() if symbols else ()
        holding = (self.accept(item) for item in items if symbols in squeezed(item.text))
        return [(item, 1.0) for item in holding if item][:limit]


def _spot(item: StoredEntry, step: int = 0) -> tuple[str, str, int, str]:
    return item.store, item.file, item.line + step, item.heading


def _holds(text: str, wanted: str) -> bool:
    """Whether `wanted` stands in the text as itself: `v2.1` is not in `v2.10`, nor in `v2.1.3`."""
    at = text.find(wanted)
    while at >= 0:
        end = at + len(wanted)
        before, after = text[max(0, at - 2) : at][::-1], text[end : end + 2]
        if not _joins(wanted[0], before) and not _joins(wanted[-1], after):
            return True
        at = text.find(wanted, at + 1)
    return False


def _joins(edge: str, outward: str) -> bool:
    beside = outward[1:] if outward[:1] in (".", "-") else outward
    return edge.isascii() and beside[:1].isascii() and (beside[:1].isalnum() or beside[:1] == "_")
