"""How well an entry answers a query: BM25, plus nearness, neighbouring lines and priority."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

from memroute.model.entry import StoredEntry
from memroute.text.search.query_terms import (
    IN_HEADING,
    IN_LABELS,
    QueryTerm,
    Terms,
    needle,
    position,
)
from memroute.text.search.rarity import EVERYDAY, rarity_of

Matches = list[tuple[float, str]]

# BM25's k1 and b, both lower than for documents: a longer memory mostly says more, and does not
# just say it at greater length.
_SATURATION = 0.9
_LENGTH_EFFECT = 0.35
_EVERYDAY_WORD = 0.75
_NEAR_WITHIN = 3
_NEARNESS = 0.3
_OPENING = 0.15
_FROM_ABOVE = 0.45
_FROM_BELOW = 0.25
_PRIORITY = {"critical": 1.04, "important": 1.02}
_REPETITION = 0.03


class Ranker:
    """The scorer for one query. `doc_counts` are of `size` entries; `usual_length` is in terms."""

    def __init__(
        self,
        query: Sequence[QueryTerm],
        doc_counts: Mapping[str, int],
        size: int,
        usual_length: float,
    ) -> None:
        def rarity(term: str) -> float:
            return math.log(1 + (size - doc_counts[term] + 0.5) / (doc_counts[term] + 0.5))

        self._query = query
        self._usual_length = usual_length
        self._forms = []
        self.ideal = 0.0  # the relevance of an entry of usual length with each term once
        for asked in query:
            scale = _EVERYDAY_WORD if rarity_of(asked.word) == EVERYDAY else 1.0
            own = rarity(asked.term)
            self.ideal += scale * own
            # A rare synonym is worth no more than the word that was typed.
            self._forms.append(
                [
                    (term, needle(term), scale * certainty * min(own, rarity(term)))
                    for term, certainty in asked.forms.items()
                    if doc_counts[term]
                ]
            )

    def matches(self, terms: Terms) -> Matches:
        """Give, for each query term, the score of its best form in this entry, and that form."""
        length = terms.text.count(" ") / self._usual_length
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length)
        everything = terms.text + terms.heading + terms.labels
        found = []
        for forms in self._forms:
            best = (0.0, "")
            for term, sought, weight in forms:
                if sought in everything:
                    times = terms.text.count(sought) + max(
                        IN_HEADING * (sought in terms.heading), IN_LABELS * (sought in terms.labels)
                    )
                    best = max(best, (weight * times * (_SATURATION + 1) / (times + damping), term))
            found.append(best)
        return found

    def has_every_word(self, matches: Matches) -> bool:
        pairs = zip(self._query, matches, strict=True)
        return all(score for asked, (score, _) in pairs if asked.is_word)

    def relevance(self, terms: Terms, matches: Matches, above: Matches, below: Matches) -> float:
        """Score an entry. The lines above and below may lend it the words that it lacks."""
        own = borrowed = near = 0.0
        placed = []
        for asked, (score, term) in zip(self._query, matches, strict=True):
            own += score
            if score and asked.is_word and (at := position(term, terms.text)) >= 0:
                placed.append((at, score))
        if above or below:
            borrowed = max(
                _FROM_ABOVE * _missing_score(matches, above),
                _FROM_BELOW * _missing_score(matches, below),
            )
        placed.sort()
        for before, after in pairwise(placed):
            if 0 < after[0] - before[0] <= _NEAR_WITHIN:
                near += min(before[1], after[1])
        # What an entry opens with is mostly its subject: "Stripe: verify the raw body".
        opens = bool(placed) and placed[0][0] == 0
        return (own + _NEARNESS * near + borrowed) * (1 + _OPENING * opens)


def _missing_score(matches: Matches, other: Matches) -> float:
    return sum(theirs for (ours, _), (theirs, _) in zip(matches, other, strict=False) if not ours)


def importance(item: StoredEntry) -> float:
    """Turn priority and repetition into a factor so small that it only breaks near ties."""
    return _PRIORITY.get(item.priority, 1.0) + _REPETITION * math.log2(min(max(item.seen, 1), 8))
