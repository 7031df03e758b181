"""How firmly a text tells its reader what to do, from a mere description to a shouted ban."""

import re
from functools import cache, lru_cache

from memroute.text.wordlists import word_set

# From REQUIRES on, a text is a hard rule.
DESCRIBES, ADVISES, REQUIRES, ABSOLUTE, EMPHATIC = range(5)

_MAX_CHARACTERS = 2000
_CAPITALS = word_set("NEVER ALWAYS MUST NOT DON'T ONLY REQUIRED MANDATORY CRITICAL IMPORTANT")
_VERBS = word_set(
    """add annotate append apply ask assert avoid bump call check choose commit confirm consider
    create declare default define delegate delete document edit ensure export extend extract favor
    favour fix follow format give handle implement import include keep leave let load make mark mock
    move name only pass pin place prefer prefix preserve put raise read refactor regenerate register
    remember remove rename replace return reuse review run set skip split start stick stop throw
    treat update use validate verify wrap write"""
)
# The words that give a clause its force: those that must open it, and those that may be anywhere.
_OPENING = {
    ABSOLUTE: ("never", "nie", "niemals", "jamais", "nunca", "никогда"),
    REQUIRES: ("always", "do not", "don't", "dont", "immer", "toujours", "siempre", "всегда"),
}
_ANYWHERE = {
    ABSOLUTE: (
        *("must", "mustn't", "forbidden", "prohibited", "banned", "non-negotiable"),
        *("is mandatory", "are mandatory", "mandatory |"),
        *("not allowed", "not permitted", "no exceptions", "under no", "under any circumstances"),
        *("should never", "you never", "we never", "and never", "but never", "нельзя", "запрещено"),
    ),
    REQUIRES: (
        *("should always", "you always", "we always", "and always", "should not", "shouldn't"),
        *("we don't", "we do not", "and do not", "but do not"),
    ),
    ADVISES: ("should", "need to", "needs to", "have to", "require", "requires", "required"),
}
# Scripts with no spaces between their words.
_UNSPACED_ABSOLUTE = (
    "必须",
    "禁止",
    "不得",
    "严禁",
    "切勿",
    "必ず",
    "絶対に",
    "반드시",
    "금지",
    "절대",
)
_CLAUSE_BREAKS = str.maketrans({**dict.fromkeys(",;:.!?()—–>", " | "), "’": "'", "*": "", '"': " "})


def sentences(text: str) -> list[str]:
    """Split a text after each full stop that a capital, code or emphasis follows."""
    return re.split(
        r"(?<=\D[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[A-Z`*(])|(?<=[.!?]\*\*)\s+|(?<=。)", text
    )


@lru_cache(maxsize=4096)  # indexing asks about one text for several reasons
def force_of(text: str) -> int:
    """Grade a text by its firmest clause. A hard rule in bold or with CAPITALS is `EMPHATIC`."""
    prose = " _ ".join(text[:_MAX_CHARACTERS].split("`")[::2])  # code gives no orders
    force = _force_of_words(prose)
    if force == DESCRIBES:
        return force
    if force == REQUIRES and _force_of_words(" ".join(sentences(prose)[:2])) < REQUIRES:
        force = ADVISES  # a "do not" further down is a detail of what the text is about
    is_bold = force >= REQUIRES and any(
        _force_of_words(bold) >= REQUIRES for bold in prose.split("**")[1::2]
    )
    shouts = not _CAPITALS.isdisjoint(prose.translate(_CLAUSE_BREAKS).split())
    return EMPHATIC if is_bold or shouts else force


def _force_of_words(prose: str) -> int:
    tokens = (
        prose.replace("\n", " | ").replace(" - ", " | ").lower().translate(_CLAUSE_BREAKS).split()
    )
    line = f"| {' '.join(tokens)} "
    if not line.isascii() and any(word in line for word in _UNSPACED_ABSOLUTE):
        return ABSOLUTE
    for force in (ABSOLUTE, REQUIRES, ADVISES):
        if _wording(force).search(line):
            return force
    openers = {clause.split(maxsplit=1)[0] for clause in line.split("|") if clause.strip()}
    return ADVISES if line.startswith("| no ") or not _VERBS.isdisjoint(openers) else DESCRIBES


@cache
def _wording(force: int) -> re.Pattern[str]:
    """Match the words of one force in a line where "|" opens each clause."""
    opening = (f"(?<=\\| ){re.escape(words)}" for words in _OPENING.get(force, ()))
    return re.compile(f" (?:{'|'.join([*opening, *map(re.escape, _ANYWHERE[force])])}) ")
