"""What a query looks for, and what an entry offers, both as terms.

A term is a root, an identifier as written, several roots in a row, or a prefix that ends in `*`.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from memroute.model.record import Record
from memroute.text.stemming import dictionary_forms
from memroute.text.wordlists import (
    EVERYDAY_WORDS,
    FAMILIAR_WORDS,
    FOREIGN_STOP_WORDS,
    QUERY_STOP_WORDS,
)

# What a term counts for there, where one in the text counts 1.
IN_HEADING = 0.5
IN_LABELS = 0.6
EMPTY, EVERYDAY, FAMILIAR, DISTINCTIVE = range(4)


class QueryTerm(Record):
    """One thing that is asked for, with every term that stands for it."""

    word: str  # as typed, folded
    term: str
    forms: dict[str, float]  # term -> how surely it means this, from 0 to 1; `term` is among them
    at: int = -1  # its place among the query's words; an identifier or phrase has none

    @property
    def is_word(self) -> bool:
        return self.at >= 0


class Terms(NamedTuple):
    """An entry's terms. Each field has a space before and after every term."""

    text: str
    heading: str
    labels: str


def needle(term: str) -> str:
    """Give the substring that a field of `Terms` contains if it has this term."""
    return f" {term[:-1]}" if term.endswith("*") else f" {term} "


def position(term: str, field: str) -> int:
    """Count the terms before the first `term` in a field. Return -1 if it is not there."""
    at = field.find(needle(term))
    return at if at < 0 else field.count(" ", 0, at)


@lru_cache(maxsize=4096)
def commonness(word: str) -> int:
    """Grade a folded word from `EMPTY` to `DISTINCTIVE`, by lists: a store is too small to tell."""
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
