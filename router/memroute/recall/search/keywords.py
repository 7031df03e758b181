"""Keyword search: SQLite finds the candidates, and `text/search/` scores them."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice

from memroute.model.entry import FILLER, StoredEntry
from memroute.model.shipped import shipped_json
from memroute.recall.triggers import Accept
from memroute.store.index.index import Index, where_clause
from memroute.store.index.postings import Position, Postings
from memroute.text.search import relevance
from memroute.text.search.parsing import normalise, parse_prompt, parse_query
from memroute.text.search.query_terms import QueryTerm, Terms, needle
from memroute.text.search.synonyms import SYNONYM, Thesaurus
from memroute.text.stemming import root
from memroute.text.words import words

_UNENDED = where_clause((), "", ended=False)
_CANDIDATES = 60
_EVERY_WORD_BONUS = 0.15
_PHRASE_BONUS = 0.5
_VERBATIM_BONUS = 1.0
_MAX_QUERY = 4000
_MAX_TYPOS = 4
_CORRECTION_WEIGHT = 0.7
# The neighbours of this many leading candidates are looked for among this many further matches.
_LEADERS = 10
_FURTHER = 600
# Limits on the work done for one prompt.
_PROMPT_TERMS = 40
_PROMPT_MATCHES = 250
_PROMPT_CANDIDATES = 30
_ALIKE_MATCHES = 500  # and for one save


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
    """Find the best matches with their scores. Given `corrections`, fix typos and note them."""
    among = where_clause(stores, label, ended, index.in_view)
    return index.query(lambda db: Searcher(index, db, among, accept).best(text, limit, corrections))


def relevant_to(index: Index, prompt: str, accept: Accept) -> list[tuple[StoredEntry, list[str]]]:
    """Find the few unended entries that clearly bear on a prompt, each with the words that do."""
    among = where_clause((), "", False, index.in_view)
    return index.query(lambda db: Searcher(index, db, among, accept).relevant_to(prompt))


def alike(index: Index, text: str, limit: int, accept: Accept) -> list[StoredEntry]:
    """Find the unended entries that share most words with a text."""
    return index.query(lambda db: Searcher(index, db, _UNENDED, accept).alike(text, limit))


@lru_cache(maxsize=8)
def _thesaurus(layers: str) -> Thesaurus:
    """Combine the shipped synonyms with the user's, which come as JSON so as to be hashable."""
    return Thesaurus([shipped_json("synonyms.json")["search"], *json.loads(layers)])


class Searcher:
    """One search, with the candidates that it has collected so far."""

    def __init__(
        self, index: Index, db: sqlite3.Connection, among: tuple[str, list[object]], accept: Accept
    ) -> None:
        self.postings = Postings(db, *among)
        self.thesaurus = _thesaurus(json.dumps(index.config.search_layers))
        self.accept = accept
        self._found: dict[int, tuple[StoredEntry, Terms]] = {}

    def best(
        self, text: str, limit: int, corrections: dict[str, str] | None = None
    ) -> list[tuple[StoredEntry, float]]:
        """Return the best matches. A score of about 1 means that every word matched."""
        verbatim = normalise(text)
        query = parse_query(text[:_MAX_QUERY], self.thesaurus)
        if not query:
            return self._containing(verbatim, limit)
        doc_counts = self._doc_counts(query)
        if corrections is not None:
            self._correct_typos(query, doc_counts, corrections)
        phrase = " ".join(map(root, words(verbatim)))
        self._find_candidates(query, doc_counts, phrase, limit)
        if not self._found:
            return []
        hits = self._scored(query, doc_counts, verbatim, phrase)
        hits.sort(
            key=lambda hit: (-hit[1], hit[0].has_ended, hit[0].store, hit[0].file, hit[0].line)
        )
        return hits[:limit]

    def relevant_to(self, prompt: str) -> list[tuple[StoredEntry, list[str]]]:
        query = relevance.most_informative(parse_prompt(prompt, self.thesaurus), _PROMPT_TERMS)
        doc_counts = self._doc_counts(query)
        self._collect(self._close_matches(doc_counts, _PROMPT_MATCHES), _PROMPT_CANDIDATES)
        chosen = relevance.choose(query, self._found.values(), doc_counts, self.postings.size())
        held = {item.id: terms for item, terms in self._found.values()}
        return [(item, _words_found(query, held[item.id])) for item in chosen]

    def alike(self, text: str, limit: int) -> list[StoredEntry]:
        query = parse_query(text[:_MAX_QUERY], self.thesaurus)
        terms = (t for part in query for t, weight in part.forms.items() if weight >= SYNONYM)
        self._collect(self._close_matches(self.postings.doc_counts(terms), _ALIKE_MATCHES), limit)
        return [item for item, _ in self._found.values()]

    def _doc_counts(self, query: list[QueryTerm]) -> dict[str, int]:
        return self.postings.doc_counts(term for part in query for term in part.forms)

    def _correct_typos(
        self, query: list[QueryTerm], doc_counts: dict[str, int], corrections: dict[str, str]
    ) -> None:
        """Give each word that no entry has its nearest known spelling as a further form."""
        plain = [part for part in query if part.is_word and len(part.forms) == 1]
        unknown = [part for part in plain if not doc_counts[part.term]]
        for part in unknown[:_MAX_TYPOS]:
            from memroute.recall.search.typos import nearest

            if not part.term.endswith("*") and (meant := nearest(self.postings, part.word)):
                corrections[part.word] = meant
                part.forms[root(meant)] = _CORRECTION_WEIGHT
                doc_counts.update(self.postings.doc_counts([root(meant)]))

    def _find_candidates(
        self, query: list[QueryTerm], doc_counts: dict[str, int], phrase: str, limit: int
    ) -> None:
        """Collect matches of the typed words, the best ones' neighbours, and synonyms' matches."""
        wanted = max(limit, _CANDIDATES)
        typed = [part.term for part in query if doc_counts[part.term]]
        is_common = sum(doc_counts[term] for term in typed) > 2 * wanted
        if is_common and self._full_matches_suffice(query, phrase, limit, wanted):
            return
        forms = [[term for term in part.forms if doc_counts[term]] for part in query]
        ranked = self.postings.ranked([typed])
        if self._collect(ranked, wanted) and len(query) > 1:
            leaders = [item for item, _ in islice(self._found.values(), _LEADERS)]
            beside = {_location(item, step)[:3] for item in leaders for step in (-1, 1)}
            self._collect((at for at in islice(ranked, _FURTHER) if at[1:] in beside), wanted)
            every_word = [terms for terms, part in zip(forms, query, strict=True) if part.is_word]
            self._collect(self.postings.ranked(every_word), wanted)
        # Apart, since BM25 would let rare synonyms crowd out the words that were typed.
        others = [term for terms in forms for term in terms if term not in typed]
        self._collect(self.postings.ranked([others]), wanted)

    def _full_matches_suffice(
        self, query: list[QueryTerm], phrase: str, limit: int, wanted: int
    ) -> bool:
        """Collect the entries with every word, if there are enough. Ranking all is far slower."""
        typed = [part.term for part in query if part.is_word]
        has_more = self._collect(self.postings.ranked([[term] for term in typed]), wanted)
        if len(self._found) < limit:
            self._found.clear()
            return False
        if has_more:  # BM25 knows nothing of what a phrase or an opening word gains
            favoured = [[phrase[:_MAX_QUERY]]] if len(typed) > 1 else [typed]
            self._collect(self.postings.ranked(favoured, opening=len(typed) == 1), 2 * limit)
        # `orderbook` answers `OrderBook`, and holds neither of its words.
        compounds = [part.term for part in query if not part.is_word]
        self._collect(self.postings.ranked([compounds]), wanted)
        return True

    def _close_matches(self, doc_counts: dict[str, int], max_matches: int) -> Iterator[Position]:
        """Rank only the entries that hold one of the rarer terms: others are no close match."""
        counts = sorted((count, term) for term, count in doc_counts.items() if count)
        terms = [term for _, term in counts]
        matches = accumulate(count for count, _ in counts)
        rarer = terms[: max(2, sum(total <= max_matches for total in matches))]
        return self.postings.ranked([rarer] if rarer == terms else [rarer, terms])

    def _collect(self, ranked: Iterator[Position], wanted: int) -> bool:
        """Keep the first `wanted` accepted entries, and tell whether there were that many."""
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
        self, query: list[QueryTerm], doc_counts: dict[str, int], verbatim: str, phrase: str
    ) -> list[tuple[StoredEntry, float]]:
        from memroute.text.search.ranking import Ranker, importance

        found = list(self._found.values())
        usual_length = sum(terms.text.count(" ") for _, terms in found) / len(found)
        ranker = Ranker(query, doc_counts, self.postings.size(), usual_length)
        matched = [(item, terms, ranker.matches(terms)) for item, terms in found]
        # With one term, a neighbour has no word to supply.
        by_location = {_location(item): matches for item, _, matches in matched if len(query) > 1}
        is_plain_word = verbatim == query[0].word and verbatim.isalnum()
        hits = []
        for item, terms, matches in matched:
            above, below = (by_location.get(_location(item, step), []) for step in (-1, 1))
            score = ranker.relevance(terms, matches, above, below) / ranker.ideal * importance(item)
            if len(query) > 1 and ranker.has_every_word(matches):
                score *= 1 + _EVERY_WORD_BONUS
            if not is_plain_word and _contains_whole(normalise(item.text), verbatim):
                score += _VERBATIM_BONUS
            elif len(query) > 1 and f" {phrase} " in terms.text:
                score += _PHRASE_BONUS
            elif item.weight == FILLER:
                score /= 2
            hits.append((item, round(score, 4)))
        return hits

    def _containing(self, symbols: str, limit: int) -> list[tuple[StoredEntry, float]]:
        """Match a query that has no word in it, such as `=>`, character by character."""
        items = self.postings.items() if symbols else ()
        holding = (self.accept(item) for item in items if symbols in normalise(item.text))
        return [(item, 1.0) for item in holding if item][:limit]


def _words_found(query: list[QueryTerm], terms: Terms) -> list[str]:
    """List the words of a query that an entry has, in any of their forms."""
    held = terms.text + terms.heading + terms.labels
    return sorted(part.word for part in query if any(needle(form) in held for form in part.forms))


def _location(item: StoredEntry, step: int = 0) -> tuple[str, str, int, str]:
    return item.store, item.file, item.line + step, item.heading


def _contains_whole(text: str, wanted: str) -> bool:
    """Tell whether a text has `wanted` as a whole: `v2.1` is not in `v2.10` or `v2.1.3`."""
    at = text.find(wanted)
    while at >= 0:
        end = at + len(wanted)
        before, after = text[max(0, at - 2) : at][::-1], text[end : end + 2]
        if not _continues_word(wanted[0], before) and not _continues_word(wanted[-1], after):
            return True
        at = text.find(wanted, at + 1)
    return False


def _continues_word(edge: str, outward: str) -> bool:
    """Tell whether the characters beyond a match's `edge`, nearest first, extend the word."""
    beside = outward[1:] if outward[:1] in (".", "-") else outward
    return edge.isascii() and beside[:1].isascii() and (beside[:1].isalnum() or beside[:1] == "_")
