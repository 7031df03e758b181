"""What a query looks for, and what an entry offers, both as terms.

A term is a root, an identifier as written, several roots in a row, or a prefix that ends in `*`.
"""

from memroute.model.record import Record

# What a term counts for there, where one in the text counts 1.
IN_HEADING = 0.5
IN_LABELS = 0.6


class QueryTerm(Record):
    """One thing that is asked for, with every term that stands for it."""

    word: str  # as typed, folded
    term: str
    forms: dict[str, float]  # term -> how surely it means this, from 0 to 1; `term` is among them
    at: int = -1  # its place among the query's words; an identifier or phrase has none

    @property
    def is_word(self) -> bool:
        return self.at >= 0


class Terms(Record):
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
