"""How much a word says about its text's subject. A small store is too few words to learn that."""

from functools import lru_cache

from memroute.text import wordlists
from memroute.text.stemming import dictionary_forms

EMPTY, EVERYDAY, FAMILIAR, DISTINCTIVE = range(4)


@lru_cache(maxsize=4096)
def rarity_of(word: str) -> int:
    """Grade a folded word from `EMPTY` to `DISTINCTIVE`. It may be inflected."""
    is_stop_word = word in wordlists.QUERY_STOP_WORDS or word in wordlists.FOREIGN_STOP_WORDS
    if is_stop_word or "'" in word or (len(word) < 2 and word < "\u0500"):
        return EMPTY
    if "\u3041" <= min(word) <= max(word) <= "\u309f":  # hiragana alone is mostly grammar
        return EVERYDAY
    if word.isdigit():
        return EVERYDAY if len(word) < 3 or word.endswith("00") else FAMILIAR
    if word in wordlists.FAMILIAR_WORDS or not word.isascii():  # other languages have no list
        return FAMILIAR
    forms = dictionary_forms(word)
    if not wordlists.EVERYDAY_WORDS.isdisjoint(forms):
        return EVERYDAY
    return DISTINCTIVE if wordlists.FAMILIAR_WORDS.isdisjoint(forms) else FAMILIAR
