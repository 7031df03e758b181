"""The words that carry a sentence's meaning, for comparing one sentence with another."""

import re
from collections.abc import Iterable
from functools import lru_cache

from memroute.text.stemming import base_form, stem
from memroute.text.wordlists import GRAMMAR_WORDS, word_set
from memroute.text.words import split_identifiers, words

# A text says what it is about early on. Reading no further bounds the cost of a pasted log.
MAX_COMPARED = 1000  # characters

# Each group means its first word.
_SYNONYMS = """
    database db, kubernetes k8s, config configuration, auth authentication, repo repository,
    prod production, dev development, env environment, doc documentation, cert certificate,
    dependency dep, app application, postgres postgresql pg, javascript js, typescript ts,
    accessibility a11y, i18n internationalization, perf performance, max maximum, min minimum,
    second sec, hour hr, folder directory dir, delete remove, edit modify, duplicate twice double,
    spec specification, message msg, image img, 2 two, 3 three, 4 four, 5 five, 6 six, 7 seven,
    8 eight, 9 nine, 10 ten"""
_CANONICAL = {word: group.split()[0] for group in _SYNONYMS.split(",") for word in group.split()}
# What is left of `migration`, `exporter` or `approval` once the stem of the verb is taken away.
_DERIVED_ENDINGS = word_set(
    "e y ion ation ition ment ement er or al ure ly ing ed ness ance ence up ic ity"
)


@lru_cache(maxsize=256)  # a save compares its text with each neighbour, and more than once
def plain_words(text: str) -> tuple[str, ...]:
    """Split a text's opening into folded words. `getUser` and `10MB` are two each; `1.5` is one."""
    spelled = text[:MAX_COMPARED]
    # `words` cuts at symbols, so those that make another number or name are spelled out.
    spelled = re.sub(r"\b(\d+)(?=[A-Za-z]{1,4}\b)", r"\1 ", spelled)
    spelled = re.sub(r"(?<=\d)\.(?=\d)", "p", spelled)
    spelled = re.sub(r"\b([A-Za-z])\+\+", r"\1pp", spelled)
    spelled = re.sub(r"\b([A-Za-z])#(?!\d)", r"\1sharp", spelled)
    spelled = re.sub(r"(?<=\d)[A-Z](?![a-z])", _lowered, spelled)  # I2C
    if not spelled.isupper():  # "plan A" and "the US" hold names, not stop words
        spelled = re.sub(r"(?<=\w )(?:A|US|IT)\b", r"\g<0>X", spelled)

    # A product's name is one word in any letter case: MySQL, GitHub, OAuth.
    product = r"\b[A-Z][a-z]+[A-Z]+\b|\b(?:Git|Java|Type)[A-Z]\w+|\b[A-Za-z][A-Z][a-z]{2,}\b"
    spelled = re.sub(product, _lowered, spelled)
    return tuple(words(split_identifiers(spelled)))


def _lowered(match: re.Match[str]) -> str:
    return match[0].lower()


@lru_cache(maxsize=4096)
def term(word: str) -> str:
    """Stem a folded word, or its usual synonym. A word that only serves the grammar gives ""."""
    if word in GRAMMAR_WORDS or word.endswith("n't"):
        return ""
    base = base_form(word)
    return stem(_CANONICAL.get(word) or _CANONICAL.get(base, base))


def terms(folded_words: Iterable[str]) -> list[str]:
    return list(filter(None, map(term, folded_words)))


def term_set(listing: str) -> frozenset[str]:
    return frozenset(terms(listing.split()))


def is_number(word: str) -> bool:
    """Test for a number, a version or a code such as `rs256`: any word with a digit."""
    return not word.isalpha() and any(map(str.isdigit, word))


def respellings(found: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Map each found term that is a typo or a derived form of a known one to that known term."""
    found, known = set(found), set(known)
    by_start: dict[str, list[str]] = {}
    for word in sorted(known - found):
        by_start.setdefault(word[:2], []).append(word)
    return {
        word: other
        for word in found - known
        for other in by_start.get(word[:2], ())
        if (word + other).isalpha() and (_is_derived(word, other) or _is_typo(word, other))
    }


def _is_derived(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    root = short.rstrip("ey")
    return len(root) >= 4 and long.startswith(root) and long[len(root) :] in _DERIVED_ENDINGS


def _is_typo(first: str, second: str) -> bool:
    """Allow one letter missing or two swapped. A changed letter too often makes another word."""
    short, long = sorted((first, second), key=len)
    if len(long) < 6 or len(long) - len(short) > 1:
        return False
    at = next((at for at, char in enumerate(short) if char != long[at]), len(short))
    if len(short) < len(long):
        return short[at:] == long[at + 1 :]
    return short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
