"""Whether a memory is so clearly relevant to a prompt that it may be shown unasked.

A search may return its best guess, but here a guess costs the model's attention on every prompt.
So the evidence is judged against a threshold, and not only against the other memories.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from memroute.model.entry import StoredEntry
from memroute.text.search.query_terms import QueryTerm, Terms, needle, position
from memroute.text.search.rarity import DISTINCTIVE, EMPTY, EVERYDAY, FAMILIAR, rarity_of
from memroute.text.search.synonyms import SYNONYM

MAX_SHOWN = 3
_WEIGHTS = {EMPTY: 0.0, EVERYDAY: 0.15, FAMILIAR: 0.45, DISTINCTIVE: 0.84}
_NAME = 1.0  # a distinctive word that is known to be technical, or is written as a name
_THRESHOLD = 0.85  # so one distinctive word is enough only if it is a name, or stands in a warning
_SIDE_BY_SIDE = 0.3  # for two words that are neighbours in both texts
_IN_HEADING_OR_LABEL = 0.4
_WARNING = 1.15  # a missed warning costs more than a missed fact
_BACKGROUND = 0.8
_SHARE_OF_BEST = 0.7
# Up to these sizes the threshold stays level. Beyond them, chance alone shares more words.
_USUAL_PROMPT_WORDS = 12
_USUAL_ENTRY_TERMS = 30
_USUAL_STORE = 200


def _base_weight(sought: QueryTerm) -> float:
    """Weigh a query term by its word alone, before the store is looked at."""
    if sought.is_word:
        kind = rarity_of(sought.word)
        is_technical = len(sought.forms) > 1 or not sought.word.isalpha()
        return _NAME if kind == DISTINCTIVE and is_technical else _WEIGHTS[kind]
    # The words of a phrase or of `drop-down` count by themselves too.
    is_prose = sought.word.replace("-", "").replace(" ", "").isalpha() and sought.word[0] != "-"
    return _WEIGHTS[FAMILIAR] * 1.5 if is_prose else _NAME


def most_informative(query: Iterable[QueryTerm], most: int) -> list[QueryTerm]:
    """Keep the `most` weightiest terms, with their synonyms but not their related words."""
    ranked = sorted(filter(_base_weight, query), key=_base_weight, reverse=True)
    return [
        sought.replace(forms={t: share for t, share in sought.forms.items() if share >= SYNONYM})
        for sought in ranked[:most]
    ]


def choose(
    query: Sequence[QueryTerm],
    candidates: Iterable[tuple[StoredEntry, Terms]],
    doc_counts: Mapping[str, int],
    size: int,
) -> list[StoredEntry]:
    """Pick the entries to show, failed approaches first. `doc_counts` are of `size` entries."""
    weighed = [(sought, _form_weights(sought, doc_counts, size)) for sought in query]
    scored = [
        (_evidence(weighed, item, terms) * _urgency(item), item) for item, terms in candidates
    ]
    scored.sort(key=lambda pair: -pair[0])
    length = sum(sought.is_word for sought in query)
    threshold = _THRESHOLD * _times_usual(length, _USUAL_PROMPT_WORDS) ** 0.5
    threshold *= _times_usual(size, _USUAL_STORE) ** 0.12
    threshold = max(threshold, _SHARE_OF_BEST * scored[0][0]) if scored else threshold
    clear = {item.text: item for score, item in reversed(scored) if score >= threshold}
    best = [item for _, item in scored if clear.get(item.text) is item]
    return sorted(best, key=lambda item: item.outcome != "failed")[:MAX_SHOWN]


def _times_usual(size: int, usual: int) -> float:
    return max(1.0, size / usual)


def _form_weights(sought: QueryTerm, doc_counts: Mapping[str, int], size: int) -> dict[str, float]:
    """Weigh each form of a term, the less the more entries have it, like the product's name."""
    held = sum(doc_counts[term] for term in sought.forms)
    rarity = min(1.0, math.log(1 + max(size, 100) / max(held, 1)) / math.log(100))
    return {
        term: _base_weight(sought) * rarity * certainty
        for term, certainty in sought.forms.items()
        if doc_counts[term]
    }


def _evidence(
    weighed: list[tuple[QueryTerm, dict[str, float]]], item: StoredEntry, terms: Terms
) -> float:
    shared: dict[str, float] = {}  # by term, so that a word and its synonym don't both count
    positions = []
    for sought, weights in weighed:
        if held := [term for term in weights if needle(term) in terms.text]:
            term = max(held, key=weights.__getitem__)
            weight = weights[term]
            is_distinctive = _base_weight(sought) == _WEIGHTS[DISTINCTIVE]
            if is_distinctive and _is_name_in(item.text, sought.word):
                weight *= _NAME / _WEIGHTS[DISTINCTIVE]
            shared[term] = max(shared.get(term, 0.0), weight)
            if sought.is_word:
                positions.append((sought.at, position(term, terms.text)))
        elif sought.term in weights and needle(sought.term) in terms.heading + terms.labels:
            shared.setdefault(sought.term, weights[sought.term] * _IN_HEADING_OR_LABEL)
    pairs = sum(
        after[0] - before[0] == 1 and abs(after[1] - before[1]) == 1
        for before, after in pairwise(sorted(positions))
    )
    evidence = sum(shared.values()) + _SIDE_BY_SIDE * pairs
    return float(evidence / _times_usual(terms.text.count(" "), _USUAL_ENTRY_TERMS) ** 0.3)


def _is_name_in(text: str, word: str) -> bool:
    """Test whether the word has a capital that the start of a sentence does not explain."""
    at = text.lower().find(word)
    starts_sentence = text[max(0, at - 2) : at] in ("", ". ")
    written = text[at + starts_sentence : at + len(word)]
    return at >= 0 and written != written.lower()


def _urgency(item: StoredEntry) -> float:
    if item.outcome == "failed" or item.category == "lesson":
        return _WARNING
    return _BACKGROUND if item.priority == "operational" and not item.work else 1.0
