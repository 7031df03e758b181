"""Memories laid out as people type Markdown, with no ids. Each should read as one entry."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator, Sequence

from .corpus import Fact, Writer

Layout = Callable[[Sequence[Fact]], Iterator[str]]

_WIDTH = 80
_SECTION_SIZES = range(3, 13)


def sections(facts: Sequence[Fact], seed: str) -> Iterator[str]:
    """Deal one category's facts out to short sections, each with a heading and one layout."""
    writer = Writer(seed)
    plain = [fact for fact in facts if not fact.detail]
    detailed = [fact for fact in facts if fact.detail]
    for waiting, layouts in ((plain, _FOR_ONE_SENTENCE), (detailed, _FOR_TWO_SENTENCES)):
        while waiting:
            size = writer.random.choice(_SECTION_SIZES)
            section, waiting = waiting[:size], waiting[size:]
            layout = _tasks if section[0].is_work else writer.random.choice(layouts)
            body = "\n".join(layout(section)).rstrip()
            yield f"### {writer.fill('{name} {role}')}\n\n{body}\n"


def _wrap(text: str, marker: str = "") -> str:
    """Break the text between words, and indent its later lines to clear the list marker."""
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=marker,
        subsequent_indent=" " * len(marker),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _bullets(facts: Sequence[Fact]) -> Iterator[str]:
    for fact in facts:
        yield _wrap(fact.text, "- ")


def _tasks(facts: Sequence[Fact]) -> Iterator[str]:
    for fact in facts:
        yield _wrap(f"[ ] {fact.text}", "- ")


def _bold_labels(facts: Sequence[Fact]) -> Iterator[str]:
    for fact in facts:
        yield _wrap(f"**{fact.subject.capitalize()}:** {fact.text}", "- ")


def _steps(facts: Sequence[Fact]) -> Iterator[str]:
    for number, fact in enumerate(facts, 1):
        yield _wrap(fact.text, f"{number}. ")


def _paragraphs(facts: Sequence[Fact]) -> Iterator[str]:
    for fact in facts:
        yield _wrap(f"{fact.text}.") + "\n"


def _paragraphs_with_code(facts: Sequence[Fact]) -> Iterator[str]:
    for fact in facts:
        yield _wrap(f"{fact.text}.") + "\n"
        yield f"```sh\n# from the root\nmake {fact.subject.replace(' ', '-')}\n```\n"


def _nested_lists(facts: Sequence[Fact]) -> Iterator[str]:
    for fact in facts:
        yield _wrap(fact.statement, "- ")
        yield _wrap(fact.detail, "  - ")


def _table(facts: Sequence[Fact]) -> Iterator[str]:
    yield "| What | Detail |\n| --- | --- |"
    for fact in facts:
        yield f"| {fact.statement} | {fact.detail} |"


def _records(facts: Sequence[Fact]) -> Iterator[str]:
    for fact in facts:
        yield _wrap(f"**Problem:** {fact.statement}.")
        yield _wrap(f"**Fix:** {fact.detail}.") + "\n"


# Bullets are the commonest layout, so they are drawn twice as often.
_FOR_ONE_SENTENCE: tuple[Layout, ...] = (
    _bullets,
    _bullets,
    _bold_labels,
    _steps,
    _paragraphs,
    _paragraphs_with_code,
)
_FOR_TWO_SENTENCES: tuple[Layout, ...] = (_nested_lists, _table, _records)
