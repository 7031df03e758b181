"""Whether a memory bears on a prompt so clearly that it may be shown unasked.

A search may return its best guess, but here a guess costs the model's attention on every prompt.
So the evidence is judged against a bar, and not only against the other memories.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from memroute.model.entry import StoredEntry
from memroute.text.search.commonness import DISTINCTIVE, EMPTY, EVERYDAY, FAMILIAR, commonness
from memroute.text.search.query_terms import QueryTerm, Terms, needle, place
from memroute.text.search.synonyms import SYNONYM

MOST = 3
_WORTH = {EMPTY: 0.0, EVERYDAY: 0.15, FAMILIAR: 0.45, DISTINCTIVE: 0.84}
_NAME = 1.0  # a distinctive word that is known to be technical, or is written as a name
_BAR = 0.85  # so one distinctive word is enough only if it is a name, or stands in a warning
_SIDE_BY_SIDE = 0.3  # for two words that are neighbours in both texts
_IN_HEADING_OR_LABEL = 0.4
_WARNING = 1.15  # a missed warning costs more than a missed fact
_BACKGROUND = 0.8
_SHARE_OF_BEST = 0.7
# Up to these sizes the bar stays level. Beyond them, chance alone shares more words.
_USUAL_PROMPT_WORDS = 12
_USUAL_ENTRY_TERMS = 30
_USUAL_STORE = 200


def worth(concept: QueryTerm) -> float:
    """What sharing this says, before the store is looked at."""
    if concept.is_word:
        kind = commonness(concept.word)
        is_technical = len(concept.forms) > 1 or not concept.word.isalpha()
        return _NAME if kind == DISTINCTIVE and is_technical else _WORTH[kind]
    # The words of a phrase or of `drop-down` count by themselves too.
    is_prose = concept.word.replace("-", "").replace(" ", "").isalpha() and concept.word[0] != "-"
    return _WORTH[FAMILIAR] * 1.5 if is_prose else _NAME


def telling(concepts: Iterable[QueryTerm], most: int) -> list[QueryTerm]:
    """The concepts that say most, with only the forms that mean the same."""
    ranked = sorted(filter(worth, concepts), key=worth, reverse=True)
    return [
        concept.replace(forms={t: sure for t, sure in concept.forms.items() if sure >= SYNONYM})
        for concept in ranked[:most]
    ]


def choose(
    concepts: Sequence[QueryTerm],
    candidates: Iterable[tuple[StoredEntry, Terms]],
    doc_counts: Mapping[str, int],
    size: int,
) -> list[StoredEntry]:
    """At most `MOST`, failed approaches first. `doc_counts` are out of `size` entries."""
    weighed = [(concept, _weights(concept, doc_counts, size)) for concept in concepts]
    scored = [
        (_evidence(weighed, item, terms) * _urgency(item), item) for item, terms in candidates
    ]
    scored.sort(key=lambda pair: -pair[0])
    length = sum(concept.is_word for concept in concepts)
    bar = _BAR * _excess(length, _USUAL_PROMPT_WORDS) ** 0.5 * _excess(size, _USUAL_STORE) ** 0.12
    bar = max(bar, _SHARE_OF_BEST * scored[0][0]) if scored else bar
    clear = {item.text: item for score, item in reversed(scored) if score >= bar}
    best = [item for _, item in scored if clear.get(item.text) is item]
    return sorted(best, key=lambda item: item.outcome != "failed")[:MOST]


def _excess(size: int, usual: int) -> float:
    return max(1.0, size / usual)


def _weights(concept: QueryTerm, doc_counts: Mapping[str, int], size: int) -> dict[str, float]:
    """A word that many entries hold, such as the product's name, singles out none of them."""
    held = sum(doc_counts[term] for term in concept.forms)
    rarity = min(1.0, math.log(1 + max(size, 100) / max(held, 1)) / math.log(100))
    return {
        term: worth(concept) * rarity * sure
        for term, sure in concept.forms.items()
        if doc_counts[term]
    }


def _evidence(
    weighed: list[tuple[QueryTerm, dict[str, float]]], item: StoredEntry, terms: Terms
) -> float:
    shared: dict[str, float] = {}  # by term, so that a word and its synonym don't both count
    places = []
    for concept, weights in weighed:
        if held := [term for term in weights if needle(term) in terms.text]:
            term = max(held, key=weights.__getitem__)
            weight = weights[term]
            if worth(concept) == _WORTH[DISTINCTIVE] and _is_name_in(item.text, concept.word):
                weight *= _NAME / _WORTH[DISTINCTIVE]
            shared[term] = max(shared.get(term, 0.0), weight)
            if concept.is_word:
                places.append((concept.at, place(term, terms.text)))
        elif concept.term in weights and needle(concept.term) in terms.heading + terms.labels:
            shared.setdefault(concept.term, weights[concept.term] * _IN_HEADING_OR_LABEL)
    pairs = sum(
        after[0] - before[0] == 1 and abs(after[1] - before[1]) == 1
        for before, after in pairwise(sorted(places))
    )
    evidence = sum(shared.values()) + _SIDE_BY_SIDE * pairs
    return float(evidence / _excess(terms.text.count(" "), _USUAL_ENTRY_TERMS) ** 0.3)


def _is_name_in(text: str, word: str) -> bool:
    """Whether the text gives the word a capital that the start of a sentence does not explain."""
    at = text.lower().find(word)
    starts_sentence = text[max(0, at - 2) : at] in ("", ". ")
    written = text[at + starts_sentence : at + len(word)]
    return at >= 0 and written != written.lower()


def _urgency(item: StoredEntry) -> float:
    if item.outcome == "failed" or item.category == "lesson":
        return _WARNING
    return _BACKGROUND if item.priority == "operational" and not item.work else 1.0
