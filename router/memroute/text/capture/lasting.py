"""The standing instructions and corrections in a prompt. Most prompts have none.

A sentence is scored by the fitted weights of its cues. So "always run the linter" is a rule, and
"always show the total", which speaks of a screen, is a feature.
"""

import re

from memroute.text.capture.cues import LONGEST_SENTENCE, cues_of, may_last, score, words_of
from memroute.text.capture.sameness import FRAMING
from memroute.text.capture.typed import sentences_of, typed_text
from memroute.text.credentials import mask
from memroute.text.display import encodable, printable
from memroute.text.wordlists import GRAMMAR_WORDS

_QUOTED = r'"[^"]*"|“[^”]*”|(?<!\w)\'[^\']* [^\']*\'(?!\w)'
_INTERJECTIONS = r"(?i)^(?:(?:no+|nope|yes|ok|okay|wait|ugh|again)[,.:!]+ |(?:also|and|but),? )+"
_POINTS_BACK = r"(?i)\b(?:do|did|doing|use|using|like|follow) (?:this|that|it|these|those|them)\b"


def lasting_statements(prompt: str) -> list[str]:
    """Give, in the writer's own words, each sentence that should hold in later sessions too.

    One that holds a credential is left out.
    """
    if not may_last(prompt):
        return []
    sentences = sentences_of(mask(printable(encodable(typed_text(prompt)))))
    found = (_with_context(sentences, at) for at, one in enumerate(sentences) if _lasts(one))
    return [*dict.fromkeys(text for text in found if _says_something(text))]


def own_cues(sentence: str) -> set[str]:
    """Give a sentence's cues, without those of what it quotes."""
    return cues_of(re.sub(_QUOTED, "quoted", sentence))


def _lasts(sentence: str) -> bool:
    return len(sentence) <= LONGEST_SENTENCE and score(own_cues(sentence)) >= 0


def _with_context(sentences: list[str], at: int) -> str:
    """Add the neighbour that a sentence such as "Never do that again" or "From now on:" needs."""
    text = sentences[at]
    if text.endswith(":"):
        text = " ".join(sentences[at : at + 2])
    elif re.search(_POINTS_BACK, text) or not _says_something(text):
        before = [one for one in sentences[at - 1 : at] if len(one) <= LONGEST_SENTENCE]
        text = " ".join([*before, text])
    return re.sub(_INTERJECTIONS, "", text)


def _says_something(text: str) -> bool:
    words = {word.rstrip(".") for word in words_of(text)} - GRAMMAR_WORDS - FRAMING - {"|", "?"}
    return bool(words) and "[masked " not in text
