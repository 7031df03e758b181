"""The category of a Markdown file that someone dropped into a store."""

import re
from collections.abc import Sequence

from memroute.model.config import FALLBACK, Category, Config
from memroute.text.routing.phrases import stems, tokens
from memroute.text.routing.router import route
from memroute.text.words import split_identifiers

_Names = dict[str, list[tuple[tuple[str, ...], Category]]]

SAMPLE_TEXTS = 24
SAMPLE_CHARACTERS = 400
# The mean confidence, over the whole sample, that one category must gather from content alone.
MIN_MEAN_CONFIDENCE = 40
# This folder says whose memory a file is, not what it holds.
_OWNER_FOLDER = ("agent", "memory")
# Between the parts of a path, which may be flattened into one name, or of a title.
_PART_BREAK = re.compile(r"[/\\:]|__|--| [-–—] ")
_AMBIGUOUS_NAMES = (("task",), ("progress",))
_LIST_WORDS = ("md", "list", "log", "board", "tracker", "report")

_tables: dict[str, _Names] = {}


def guess_category(relative_path: str, title: str, texts: Sequence[str], config: Config) -> str:
    """Guess by the file's path, else its title, else what most of its texts route to."""
    # A path says most at its end, and a title at its start: "ADR 7: task queue".
    parts = [*reversed(_PART_BREAK.split(relative_path)), *_PART_BREAK.split(title[:200])]
    for part in parts:
        if found := _by_name(_name_stems(part), config):
            return found
    return _by_content(texts, config)


def _name_stems(name: str) -> tuple[str, ...]:
    return stems([word for word in tokens(split_identifiers(name)) if word[0].isalnum()])


def _by_name(words: tuple[str, ...], config: Config) -> str | None:
    """Find the category whose name ends nearest the end of the words; the longer on a tie."""
    matches = [
        (at + len(name), len(name), order, category.name)
        for at, word in enumerate(words)
        for order, (name, category) in enumerate(_category_names(config).get(word, ()))
        if words[at : at + len(name)] == name
        and words[at : at + 2] != _OWNER_FOLDER
        and not (category.carries_work and _only_modifies_next(name, words[at + len(name) :]))
    ]
    return max(matches)[-1] if matches else None


def _only_modifies_next(name: tuple[str, ...], rest: tuple[str, ...]) -> bool:
    """Test whether an ambiguous name only describes the next word, as in "task queue"."""
    has_noun = any(word.isalpha() and word not in _LIST_WORDS for word in rest)
    return name in _AMBIGUOUS_NAMES and has_noun


def _category_names(config: Config) -> _Names:
    """Index the stems of each category's names and aliases by their first word."""
    if config.signature not in _tables:
        table: _Names = {}
        for category in config.categories.values():
            for name in map(_name_stems, (category.name, *category.aliases, *category.file_names)):
                if name and not category.latest_only:
                    table.setdefault(name[0], []).append((name, category))
        _tables[config.signature] = table
    return _tables[config.signature]


def _by_content(texts: Sequence[str], config: Config) -> str:
    sample = texts[:: max(1, len(texts) // SAMPLE_TEXTS)][:SAMPLE_TEXTS]
    votes: dict[str, int] = {}
    for text in sample:
        verdict = route(text[:SAMPLE_CHARACTERS], config)
        if not config.categories[verdict.category].carries_work:
            votes[verdict.category] = votes.get(verdict.category, 0) + verdict.confidence
    best = max(votes, key=votes.__getitem__, default=FALLBACK)
    return best if votes.get(best, 0) >= MIN_MEAN_CONFIDENCE * max(2, len(sample)) else FALLBACK
