"""Whether a new text may restate or contradict an old one.

Shared words alone don't tell: "staging runs on ARM" shares as many with "production runs on ARM" as
with "staging runs on x86". What counts is where the two differ, in the subject or in the value.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from memroute.model.record import Record
from memroute.text.compare.repeats import is_repeat
from memroute.text.compare.terms import is_number, plain_words, respellings, term, term_set, terms
from memroute.text.wordlists import word_set

_AUXILIARIES = word_set(
    """is are was were has have had must should can cannot may will does do get gets got never
    always only no now"""
)
# Verbs that say little: "we use X for Y" and "Y runs on X" are the same fact.
_LIGHT_VERBS = term_set(
    """use need require want prefer like favour favor go live keep make take run put happen come
    todo let sometimes instead rather new"""
)
_VERBS = _LIGHT_VERBS - {"new"} | term_set(
    """call send return read write listen expire last own hold store serve talk support handle
    manage follow fire retry start stop work fail depend contain allow accept reject expose
    create generate load save stay point belong emit publish connect default add avoid ask"""
)
# The patterns below are searched in a text's folded words, joined by spaces.
_CHANGE = (
    r"\b(?:no longer|any ?more|instead of|from now on|gave up|got rid|stop(?:ped)? \w+ing|now"
    r"|(?:switch|mov|migrat|replac|chang|dropp|remov|renam|retir|ditch|abandon|upgrad|bump|rais"
    r"|lower|increas|reduc|swapp|revert)ed)\b"
)
_ADDITION = r"\b(?:also|too$|as well)\b"
_DENIAL = r"n't\b|\b(?:not|no|never|cannot|avoid|without|banned|forbidden|disabled|off)\b"
_TASK = r"^(?:todo|blocked|waiting|pending|(?:still )?need to)\b"
# One holder at a time, so here a new subject is a new value.
_SOLE_ROLE = r"\b(?:is (?:the|our)|owns|leads|maintains|on call|in charge)\b"
# A project picks one of each, so two texts can clash without sharing a word.
_ALTERNATIVES = tuple(
    term_set(group)
    for group in (
        "tabs spaces",
        "npm pnpm yarn bun",
        "pip poetry uv pipenv conda",
        "postgres mysql mariadb sqlite mongodb",
        "jest vitest mocha",
        "pytest unittest",
        "react vue svelte angular",
        "rebase merge",
        "aws gcp azure",
    )
)
_CONTRAST = r"\b(?:not|over(?! \d)|instead|rather|than|before|after|calls?|from)\b"
_REVIEW_FLOOR = 0.4
_DUPLICATE_FLOOR = 0.65
_SCOPE_OPENERS = word_set("for in on when during")


class _Claim(Record):
    """A sentence taken apart, as far as that can be done without a grammar."""

    wording: str
    terms: list[str]
    subject: set[str]  # empty in an order, or after "we" or "I"
    verb: str  # the first term after the subject, however light
    scope: set[str]  # the terms of a closing "for ..." or "in ..."

    def matches(self, pattern: str) -> bool:
        return re.search(pattern, self.wording) is not None


class _Pair(Record):
    """Two claims, with the terms that they share and those that only one has."""

    old: _Claim
    new: _Claim
    shared: set[str]
    only_old: set[str]
    only_new: set[str]

    @property
    def overlap(self) -> float:
        both = 2 * len(self.shared)
        return both / (both + len(self.only_old) + len(self.only_new))

    @property
    def same_subject(self) -> bool:
        return bool(self.old.subject) and self.old.subject == self.new.subject


def conflict_score(old: str, new: str) -> float:
    """Score from 0 to 1 how likely it is that `new` contradicts or restates `old`."""
    pair = _compare(old, new)
    if _names_an_alternative(pair):
        return max(pair.overlap, 0.5)
    if not pair.shared or not any(rule(pair) for rule in _RELATED_RULES):
        return 0.0
    return 0.0 if any(rule(pair) for rule in _UNRELATED_RULES) else pair.overlap


def classify_pair(old: str, new: str) -> str | None:
    """Call two texts "duplicate" or "contradiction", or None, with a higher bar than at a save."""
    if is_repeat(old, new):
        return "duplicate"
    pair = _compare(old, new)
    differing = pair.only_old | pair.only_new
    negated = pair.old.matches(_DENIAL) != pair.new.matches(_DENIAL)
    if conflict_score(old, new) < _REVIEW_FLOOR:
        return None
    reordered = not differing and pair.old.matches(_CONTRAST) and pair.old.terms != pair.new.terms
    replaces = (
        pair.only_old
        and pair.only_new
        and (_new_value(pair) or _new_number(pair) or _names_an_alternative(pair))
    )
    if negated or reordered or replaces or (pair.new.matches(_CHANGE) and pair.overlap >= 0.5):
        return "contradiction"
    if pair.only_old and pair.only_new:  # each says something that the other doesn't
        return "contradiction" if pair.overlap >= _DUPLICATE_FLOOR and _new_name(pair) else None
    return "duplicate" if pair.overlap >= _DUPLICATE_FLOOR else None


def _compare(old_text: str, new_text: str) -> _Pair:
    old, new = _parse_claim(old_text), _parse_claim(new_text)
    if respelled := respellings(terms(plain_words(new_text)), old.terms):
        new = _parse_claim(new_text, tuple(respelled.items()))
    first, second = set(old.terms), set(new.terms)
    return _Pair(
        old=old, new=new, shared=first & second, only_old=first - second, only_new=second - first
    )


@lru_cache(maxsize=256)
def _parse_claim(text: str, spellings: tuple[tuple[str, str], ...] = ()) -> _Claim:
    words, respelled = plain_words(text), dict(spellings)

    def content(part: Sequence[str]) -> list[str]:
        return [respelled.get(found, found) for found in terms(part) if found not in _LIGHT_VERBS]

    verb_at = _verb_position(words)
    scope_at = max((at for at, word in enumerate(words) if word in _SCOPE_OPENERS), default=0)
    return _Claim(
        wording=" ".join(words),
        terms=content(words),
        subject=set(content(words[:verb_at])),
        verb=next((respelled.get(found, found) for found in terms(words[verb_at:])), ""),
        scope=set(content(words[scope_at:])) if scope_at else set(),
    )


def _verb_position(words: Sequence[str]) -> int:
    """Find where the subject ends, or 0. Many verbs are nouns too, so "is" is sought first."""
    for at, word in enumerate(words[:7]):
        if word in _AUXILIARIES or word.endswith("n't") or word in ("we", "i", "you", "use"):
            return at
    return next((at for at, word in enumerate(words[:7]) if at and term(word) in _VERBS), 0)


def _names_an_alternative(pair: _Pair) -> bool:
    """Match "we use npm" against "we use pnpm"."""
    if len(pair.only_old) != 1 or len(pair.only_new) != 1 or pair.new.matches(_ADDITION):
        return False
    return any(pair.only_old | pair.only_new <= group for group in _ALTERNATIVES)


def _other_subject(pair: _Pair) -> bool:
    """Tell "access tokens last an hour" from "refresh tokens last a month"."""
    if pair.old.matches(_SOLE_ROLE) and pair.only_old <= pair.old.subject:
        return False
    return bool(pair.old.subject & pair.only_old and pair.new.subject & pair.only_new)


def _other_scope(pair: _Pair) -> bool:
    """Tell "mock it in unit tests" from "don't mock it in browser tests"."""
    old, new = pair.old, pair.new
    if not (old.scope & pair.only_old and new.scope & pair.only_new):
        return False
    # If nothing else differs, the ending is the value: "releases go out on Tuesdays".
    more_differs = pair.only_old - old.scope and pair.only_new - new.scope
    negated = old.matches(_DENIAL) != new.matches(_DENIAL)
    return bool(more_differs or negated) and not new.matches(_CHANGE)


def _other_task(pair: _Pair) -> bool:
    """Tell two tasks, or two bans, apart: both can hold at once."""
    alike = any(pair.old.matches(kind) and pair.new.matches(kind) for kind in (_TASK, _DENIAL))
    return (
        alike
        and bool(pair.only_old and pair.only_new)
        and (pair.old.matches(_TASK) or pair.overlap < 0.6)
    )


def _adds_to_it(pair: _Pair) -> bool:
    return pair.new.matches(_ADDITION) and bool(pair.only_old and pair.only_new)


def _mostly_the_same(pair: _Pair) -> bool:
    return pair.overlap >= 0.55 or (pair.overlap >= 0.5 and not pair.same_subject)


def _new_value(pair: _Pair) -> bool:
    """Match the same thing said of the same subject, with another ending."""
    if not pair.same_subject:
        return False
    return pair.old.verb == pair.new.verb or min(len(pair.only_old), len(pair.only_new)) <= 1


def _new_name(pair: _Pair) -> bool:
    """Match "we use Redis for sessions" against "we use Valkey for sessions"."""
    scope = pair.old.scope
    return bool(scope) and scope == pair.new.scope and pair.old.matches(r"\buses?\b")


def _new_number(pair: _Pair) -> bool:
    numbered = any(map(is_number, pair.only_old)) and any(map(is_number, pair.only_new))
    return numbered and pair.overlap >= 0.33


def _announces_change(pair: _Pair) -> bool:
    """Match "we replaced Jest", which need share no more than a name with what it ends."""
    if 4 * len(pair.shared) < len(set(pair.old.terms)) or not pair.new.matches(_CHANGE):
        return False
    return len(pair.shared) > 1 or not pair.old.matches(_CHANGE)


def _negates(pair: _Pair) -> bool:
    return pair.overlap >= 0.4 and pair.old.matches(_DENIAL) != pair.new.matches(_DENIAL)


_UNRELATED_RULES = (_other_subject, _other_scope, _other_task, _adds_to_it)
_RELATED_RULES = (_mostly_the_same, _new_value, _new_number, _announces_change, _negates)
