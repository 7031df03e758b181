"""Whether a memory says what a person said in passing, though in other words.

In doubt it does not: that costs a proposal too many, and the other mistake loses a correction.
"""

import re
from functools import lru_cache

from memroute.text.compare.terms import is_number, plain_words, term, terms
from memroute.text.wordlists import word_set

# Words that any instruction may have, whatever it is about.
FRAMING = word_set(
    """forward forwards going moving future next time remember mind keep forget fyi rule make sure
    stop told said prefer use using used want need instead rather avoid way well thanks ok okay
    project repo repository codebase user anywhere everywhere like"""
)
_FRAMING = frozenset(terms(FRAMING))
_DENIALS = word_set("not no never dont cannot avoid stop quit instead rather over without")
# After these, a ban names its setting: in "never use floats for money", money is not banned.
_SETTINGS = word_set("for in on to at with when before after because")
_CLAUSE_END = r"(?i)[,;:.!?](?:\s|$)| - |[—–()]|\b(?:but|always)\b"


def says_the_same(said: str, other: str) -> bool:
    """Tell whether `other` has most of what was `said`, with nothing swapped or turned around."""
    ours, theirs = _stances(said), _stances(other)
    shared = ours.keys() & theirs.keys()
    missing, added = ours.keys() - shared, theirs.keys() - shared
    if not shared or len(missing) > len(ours) // 3 or len(added) > 4 * len(shared):
        return False
    if any(map(is_number, missing)) or _places(ours, missing) & _places(theirs, added):
        return False
    return all(ours[word] & theirs[word] for word in shared)


@lru_cache(maxsize=1024)
def _stances(text: str) -> dict[str, set[bool]]:
    """Map each telling term, in order, to whether it is wanted, unwanted, or may be either."""
    stances: dict[str, set[bool]] = {}
    for clause in re.split(_CLAUSE_END, text):
        stance, has_object = {True}, False
        for word in plain_words(clause):
            if word in _DENIALS or word.endswith("n't"):
                stance, has_object = {word == "without" and False in stance}, False
            elif word in _SETTINGS and has_object and False in stance:
                stance = {True, False}
            elif (found := term(word)) and found not in _FRAMING:
                stances.setdefault(found, set()).update(stance)
                has_object = True
    return stances


def _places(stances: dict[str, set[bool]], words: set[str]) -> set[tuple[str, str]]:
    """Give the terms on either side of each of these words."""
    row = ["", *stances, ""]
    return {(row[at - 1], row[at + 1]) for at, word in enumerate(row) if word in words}
