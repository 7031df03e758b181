"""Whether two texts clearly contradict each other: one sentence, with another value or a "not".

A reader is told of these unasked, so a false alarm costs more than a miss. `conflicts.py` has the
wider test that a save makes.
"""

import re
from functools import lru_cache
from hashlib import blake2b

from memroute.model.record import Record
from memroute.text.diff import shared_start
from memroute.text.wordlists import word_set

_LONGEST = 240  # characters. A longer text makes several claims.
_PUNCTUATION = ".,;:!()[]*_`\"'“”"
# A project picks one of each. Unlike other names, these clash even as "we use X" and "we use Y".
_CHOICES = """tabs spaces, npm pnpm yarn bun, pip poetry uv pipenv conda, jest vitest mocha,
    postgres mysql mariadb sqlite mongodb cockroachdb dynamodb cassandra, rebase merge,
    pytest unittest, react vue svelte angular, aws gcp azure, black ruff yapf, webpack vite,
    prettier biome, maven gradle, main master, single double, camelcase snake_case kebab-case,
    monday tuesday wednesday thursday friday saturday sunday, hourly daily weekly monthly"""
_CHOICE_OF = {
    word.removesuffix("s"): group for group in _CHOICES.split(",") for word in group.split()
}
_NUMBER = re.compile(r"[v$€£]?\d[\d.,]*[a-z%]{0,3}")
_NUMBER_WORDS = word_set("one two three four five six seven eight nine ten once twice")
_DENIALS = word_set(
    """no not never cannot can't don't dont doesn't isn't aren't mustn't shouldn't won't avoid
    banned forbidden disallowed disabled off"""
)
_DISOWNING = word_set(
    """don'ts donts anti-pattern anti-patterns antipatterns bad wrong incorrect mistakes pitfalls
    prohibited discouraged rejected deprecated legacy old before alternatives ❌ 🚫"""
)
# Words that two statements of one claim may differ in.
_IDLE = word_set(
    """a an the our we i you always must should shall can may do does is are be will now please
    use uses used using prefer prefers longer anymore any ever all allowed enabled important"""
) | {""}
_PREPOSITIONS = word_set("in on to with at by from through via over as into")
# What follows these says where a rule applies, or which thing is meant, and is no value.
_BEFORE_CASE = word_set("for when if during unless except before after until")
_BEFORE_LABEL = word_set(
    "pr issue ticket bug step phase task stage part option item migration sprint day week see adr"
)
# Said of one thing, each of these leaves room for others.
_ADDITIVE = word_set(
    """also too support supports has have include includes call calls depend depends add added
    fixed test tested check work works available compatible integrates"""
)
_ERRANDS = word_set("see read refer run install")  # likewise, at the start of a sentence
_OF_A_HOST = (
    r"\b(?:claude|code|codex|cli|gemini|cursor|copilot|windsurf|cline|roo|kiro|opencode)\b|\.mdc?$"
)
_SOLE_ROLE = r"\b(?:(?:is|are) (?:the|our)|owns|leads|maintains)\b"
_HAS_ROLE = r"(?i)\b(?:uses?|using|prefer) .+ (?:for|as|to) \w"
_TAIL_OPENERS = word_set("not never (not (never instead rather because over")
_TAIL = re.compile(
    r", (?:not|never) | (?:\((?:not|never)|instead of|rather than|because|over(?= [a-z]+s\.?$)) "
)


class _Statement(Record):
    """A sentence without its idle words, its denials and its closing "not X" or "because"."""

    sentence: str
    words: list[str]
    names: set[str]  # those of `words` that are capitalised or code
    denials: int
    rejected: list[str]  # the X of "instead of X"


def contradicts(first: str, second: str, side_by_side: bool = False) -> bool:
    """Tell whether two texts say the same of the same thing, but for a value or a denial.

    Where an author put them `side_by_side`, two names are taken to add up, unless they are rivals.
    """
    one, other = _parse(first), _parse(second)
    if one.denials != other.denials:
        same = _without_particles(one.words) == _without_particles(other.words)
        return same and bool(one.words) and one.denials + other.denials == 1
    start = shared_start(one.words, other.words)
    end = shared_start(one.words[start:][::-1], other.words[start:][::-1])
    ours, theirs = (each.words[start : len(each.words) - end] for each in (one, other))
    if not (0 < len(ours) <= 3 and 0 < len(theirs) <= 3):
        return False
    if _letters(ours) == _letters(theirs) and not _is_number(ours[0]):  # "Daisy UI", "DaisyUI"
        return False
    before, after = one.words[:start], one.words[len(one.words) - end :]
    if _BEFORE_CASE.intersection(before[-1:]) and not _is_number(ours[0]):
        return False
    if all(map(_is_number, ours + theirs)):
        return _is_quantity(one, before, ours) and _is_quantity(other, before, theirs)
    if one.denials:  # two bans can both hold
        return False
    if _rejects(one, theirs) or _rejects(other, ours):
        return True
    if _BEFORE_CASE.intersection(before) or _ADDITIVE.intersection(before + after):
        return False
    are_choices = _are_choices(ours, theirs)
    are_names = one.names.issuperset(ours) and other.names.issuperset(theirs)
    may_add_up = side_by_side or _ERRANDS.intersection(before[:1])
    if not are_choices and (may_add_up or not are_names or _are_for_hosts(ours + theirs)):
        return False
    return all(_takes_one_value(each, before, after, are_choices) for each in (one, other))


def denies(text: str) -> bool:
    """Tell whether a text, such as a heading, denies or disowns what it introduces."""
    return any(word in _DENIALS or word in _DISOWNING for word in map(_bare, text.split()))


def signatures(text: str) -> set[int]:
    """Give numbers of which texts that differ only in a value or a denial have one in common.

    Each is a sum of the words' hashes: in all, without a name, or without all but an opening one.
    """
    if len(text) > _LONGEST:
        return set()
    tokens, tail = text.split(), []
    if not _TAIL_OPENERS.isdisjoint(tokens):
        sentence, *tail = _TAIL.split(text, 1)
        tokens = sentence.split()
    total = sum(map(_hash, tokens))
    names = set(filter(_is_name, tokens))
    found = {total, *(total - _hash(name) for name in names)}
    found.add(total - sum(_hash(name) for name in names if name != tokens[0]))
    for rejected in "".join(tail).split()[:1]:  # the sentence that this one corrects
        found.update(total - _hash(token) + _hash(rejected) for token in tokens)
    return found


@lru_cache(maxsize=32768)
def _hash(token: str) -> int:
    """Hash a word. Idle words, denials and numbers have 0, and all choices of a group have one."""
    word = _bare(token)
    if word in _IDLE or word in _DENIALS or word == "on" or _is_number(word):
        return 0
    word = word.removesuffix("s")
    digest = blake2b(_CHOICE_OF.get(word, word).encode(errors="replace"), digest_size=6).digest()
    return int.from_bytes(digest)


def _is_name(token: str) -> bool:
    return not token.islower() or token.startswith("`")


def _bare(token: str) -> str:
    return token.strip(_PUNCTUATION).lower().replace("’", "'").replace("postgresql", "postgres")


@lru_cache(maxsize=1024)
def _parse(text: str) -> _Statement:
    sentence, *tail = _TAIL.split(text, 1)
    tokens = sentence.split()
    bare = list(map(_bare, tokens))
    is_reason = text.endswith(f"because {''.join(tail)}")
    return _Statement(
        sentence=sentence,
        words=_content(bare),
        names={
            _singular(word)
            for token, word in zip(tokens, bare, strict=True)
            if _is_name(token) and not _is_number(word)
        },
        denials=sum(word in _DENIALS for word in bare),
        rejected=[] if is_reason else _content([*map(_bare, "".join(tail).split())]),
    )


def _content(words: list[str]) -> list[str]:
    return [_singular(word) for word in words if word not in _IDLE and word not in _DENIALS]


def _singular(word: str) -> str:
    is_listed = word in _PREPOSITIONS or word in _BEFORE_CASE or word in _ADDITIVE
    return word if is_listed else word.removesuffix("s")


def _without_particles(words: list[str]) -> list[str]:
    return [word for word in words if word != "on"]  # "is on" against "is off"


def _letters(words: list[str]) -> str:
    return re.sub(r"[-_.]", "", "".join(words))


def _is_number(word: str) -> bool:
    return word in _NUMBER_WORDS or _NUMBER.fullmatch(word) is not None


def _is_quantity(statement: _Statement, before: list[str], number: list[str]) -> bool:
    """Tell "tokens last 15 minutes" from "migration 42 is slow", where the number is a name."""
    if _BEFORE_LABEL.intersection(before[-1:]) or _ADDITIVE.intersection(before[:1]):
        return False
    ending = statement.sentence.lower().partition(number[0])[2]
    is_subject = re.match(r"\S* (?:is|are|was|has|must|should|needs)\b|\S*:", ending)
    is_opening = not before and statement.sentence.lower().startswith(number[0])
    return len(statement.words) > len(number) and not (is_subject or is_opening)


def _rejects(statement: _Statement, value: list[str]) -> bool:
    return bool(statement.rejected) and statement.rejected[0] == value[0]


def _are_choices(ours: list[str], theirs: list[str]) -> bool:
    first, second = ([word for word in value if not _is_number(word)] for value in (ours, theirs))
    if len(first) != 1 or len(second) != 1 or first == second:
        return False
    return first[0] in _CHOICE_OF and _CHOICE_OF[first[0]] == _CHOICE_OF.get(second[0])


def _are_for_hosts(names: list[str]) -> bool:
    """Tell whether names are those in which the copies of a rule for several hosts differ."""
    return all(re.search(_OF_A_HOST, name) for name in names)


def _takes_one_value(
    statement: _Statement, before: list[str], after: list[str], are_choices: bool
) -> bool:
    """Tell whether the place between `before` and `after` is one that only one name can fill."""
    sentence = statement.sentence
    value = re.escape(statement.words[len(before)])
    lead_up = re.split(rf"(?i)(?<!\w){value}", sentence, maxsplit=1)[0].lower().strip(_PUNCTUATION)
    last = next(reversed(lead_up.split()), "")
    if last in ("", "the"):  # it is the subject, or part of a name: "the Billing service"
        return bool(re.search(_SOLE_ROLE, sentence)) if not before else are_choices
    if are_choices:
        return True
    if last in ("use", "uses", "using", "prefer"):
        return bool(after) and bool(re.search(_HAS_ROLE, sentence))
    ends_there = not after or after[0] in _PREPOSITIONS | _BEFORE_CASE
    is_object = last in _PREPOSITIONS and len(before) > 1
    return ends_there and bool(before) and (is_object or last in ("is", "are"))
