"""Which failures a memory explains."""

import re

from memroute.model.entry import StoredEntry
from memroute.model.ties import BY_CLUE, BY_ON_ERROR, ENOUGH, Tie
from memroute.text.clues import anchor, clues, names_error
from memroute.text.output import plain_words, without_colours

_TROUBLE_HEADING = re.compile(
    r"(?i)troubleshoot|symptom|gotcha|pitfall|lesson|learning|\bfaq\b"
    r"|(?:common|known|frequent) (?:\w+ )?(?:issue|problem|error|failure)"
)
_TELLS_OF_FAILURE = re.compile(
    r"(?i)\b(?:(?:if|when) you (?:see|get|hit|encounter)|(?:fail|crash|die)(?:s|d|e[sd])? with)\b"
)
# What was saved on purpose needs less: the router may have filed a lesson anywhere.
_TELLS_OF_TROUBLE = re.compile(
    r"\b(?:fail(?:s|ed)?|crash(?:es|ed)?|die[sd]|hangs|exits|breaks|complains|refuses|denied"
    r"|says|error \d+"
    r"|runs? out of|means|went away|(?:came|comes) from|caused by)\b"
)
# A rule on which error to raise explains no failure.
_RULE_FOR_ERRORS = re.compile(
    r"(?i)\b(?:raise|throw|return|catch|wrap|extend|subclass|use) (?:an? |new |the )?`?\w+"
    r"(?:Error|Exception)"
)


def failure_ties(item: StoredEntry) -> list[Tie]:
    """List an entry's `on_error`, or else the clues in the text of a lesson."""
    if item.on_error:
        return _ties(BY_ON_ERROR, dict.fromkeys(item.on_error, 2 * ENOUGH))
    if not _is_lesson(item):
        return []
    title = item.headings[-1] if item.document else ""  # which is often the message itself
    return _ties(BY_CLUE, clues(f"“{title}”\n{item.text}"))


def _is_lesson(item: StoredEntry) -> bool:
    if item.handoff:
        return False
    if item.outcome or item.category == "lesson":
        return True
    text = item.text
    if _TROUBLE_HEADING.search(item.heading) or _TELLS_OF_FAILURE.search(text):
        return True
    if item.document:
        return False
    return bool(_TELLS_OF_TROUBLE.search(text)) or (
        names_error(text) and not _RULE_FOR_ERRORS.search(text)
    )


def _ties(origin: str, worths: dict[str, int]) -> list[Tie]:
    return [
        Tie(
            name=phrase,
            origin=origin,
            key=f"{origin}/{anchor(words)}",
            literal=" ".join(words),
            specificity=worth,
        )
        for phrase, worth in worths.items()
        if (words := plain_words(without_colours(phrase)))
    ]
