"""The standing instructions and corrections in a prompt. Most prompts have none.

Each sentence gets the points of its best cue. It gains for speaking of how work is done, or of
everywhere, and loses for speaking of a screen, or of the task at hand: "always run the linter" is
a rule, and "always show the total" is a feature.
"""

import re

from memroute.text.capture.cues import CUES, EVERYWHERE, FOR_NOW, FRAMING, PRACTICE, SCREEN
from memroute.text.display import encodable, printable
from memroute.text.wordlists import GRAMMAR_WORDS, word_set

_ENOUGH = 3  # points
_LONGEST = 400  # characters of a sentence
_PROMPT_END = 2000  # characters at each end of a prompt, beyond which nothing counts as typed
_QUESTION = (
    r"\| (?:(?:ok|okay|so|and|but|also|hm+|\|) )*(?:why|how(?! many times)|what|which|where"
    r"|(?:is|are|does|did|do|can|could|should|would|will) (?:i|we|you|it|this|that|there|the)) "
)
_REQUESTS = word_set("can_you could_you would_you")
_PAUSES = str.maketrans(
    {**dict.fromkeys(",;:!?()—–\n", " | "), **dict.fromkeys("'’*`"), "-": " ", ".": "_"}
)
_QUOTED = r'"[^"]*"|“[^”]*”|(?<!\w)\'[^\']* [^\']*\'(?!\w)'
_INTERJECTIONS = r"(?i)^(?:(?:no+|nope|yes|ok|okay|wait|ugh|again)[,.:!]+ |(?:also|and|but),? )+"
_POINTS_BACK = r" (?:do|did|doing|use|using|like|follow) (?:this|that|it|these|those|them) "


def lasting_statements(prompt: str) -> list[str]:
    """Give, in the writer's own words, each sentence that should hold in later sessions too.

    One that holds a credential is left out.
    """
    # Every prompt comes by here, so most must be ruled out at a glance.
    ends = f"{prompt[:_PROMPT_END]}\n{prompt[_PROMPT_END:][-_PROMPT_END:]}"
    line = _plain(ends)
    if not _has_cue(line, _ENOUGH - _gains(ends, line)):
        return []
    from memroute.text.capture.typed import sentences_of, typed_text
    from memroute.text.credentials import mask

    sentences = sentences_of(mask(printable(encodable(typed_text(prompt)))))
    found = (_with_context(sentences, at) for at, one in enumerate(sentences) if _lasts(one))
    return [*dict.fromkeys(text for text in found if _says_something(text))]


def _plain(text: str) -> str:
    """Spell a text as the cues expect it. A file's name stays one word."""
    spaced = f"{text} ".lower().replace("e.g.", "eg").replace(".\n", "\n").replace(".\r", "\n")
    spaced = spaced.replace(" - ", " | ").replace(". ", " | ").translate(_PAUSES)
    return f" | {' '.join(spaced.split()).strip('| ')} | "


def _lasts(sentence: str) -> bool:
    if len(sentence) > _LONGEST:
        return False
    line = _plain(re.sub(_QUOTED, "quoted", sentence))
    losses = _has_word(line, SCREEN) + 2 * _has_phrase(line, FOR_NOW)
    losses += line.startswith(" | if ")  # as a program's behaviour is specified
    if _has_phrase(line, _REQUESTS):
        losses += 1
    elif sentence.endswith("?") or re.match(_QUESTION, line.lstrip()):
        losses += 3
    return _has_cue(line, _ENOUGH - _gains(sentence, line) + losses)


def _has_cue(line: str, least_points: int) -> bool:
    return any(
        not cue.pattern or re.search(cue.pattern, line)
        for cue in CUES
        if cue.points >= least_points and any(hint in line for hint in cue.hints)
    )


def _gains(text: str, line: str) -> int:
    return ("`" in text or _has_word(line, PRACTICE)) + _has_phrase(line, EVERYWHERE)


def _has_word(line: str, listed: frozenset[str]) -> bool:
    return any(word in listed or word.removesuffix("s") in listed for word in line.split())


def _has_phrase(line: str, listed: frozenset[str]) -> bool:
    return any(f" {phrase} " in line for phrase in listed)


def _with_context(sentences: list[str], at: int) -> str:
    """Add the neighbour that a sentence such as "Never do that again" or "From now on:" needs."""
    text = sentences[at]
    if text.endswith(":"):
        text = " ".join(sentences[at : at + 2])
    elif re.search(_POINTS_BACK, _plain(text)) or not _says_something(text):
        before = [one for one in sentences[at - 1 : at] if len(one) <= _LONGEST]
        text = " ".join([*before, text])
    return re.sub(_INTERJECTIONS, "", text)


def _says_something(text: str) -> bool:
    words = set(_plain(text).split()) - GRAMMAR_WORDS - FRAMING - {"|"}
    return bool(words) and "[masked " not in text
