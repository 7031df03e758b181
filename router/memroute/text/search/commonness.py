"""How much a word says about its text's subject. A small store is too few words to learn that."""

from __future__ import annotations

from functools import lru_cache

from memroute.text.stemming import dictionary_forms
from memroute.text.wordlists import (
    EVERYDAY_WORDS,
    FAMILIAR_WORDS,
    FOREIGN_STOP_WORDS,
    QUERY_STOP_WORDS,
)

EMPTY, EVERYDAY, FAMILIAR, DISTINCTIVE = range(4)


@lru_cache(maxsize=4096)
def commonness(word: str) -> int:
    """`word` is folded, and may be inflected."""
    if (
        word in QUERY_STOP_WORDS
        or word in FOREIGN_STOP_WORDS
        or "'" in word
        or (len(word) < 2 and word < "\u0500")
    ):
        return EMPTY
    if "\u3041" <= min(word) <= max(word) <= "\u309f":  # hiragana alone is mostly grammar
        return EVERYDAY
    if word.isdigit():
        return EVERYDAY if len(word) < 3 or word.endswith("00") else FAMILIAR
    if word in FAMILIAR_WORDS or not word.isascii():  # there is no list for other languages
        return FAMILIAR
    forms = dictionary_forms(word)
    if not EVERYDAY_WORDS.isdisjoint(forms):
        return EVERYDAY
    return DISTINCTIVE if FAMILIAR_WORDS.isdisjoint(forms) else FAMILIAR
