"""Cutting prose into clauses that assert something, each reduced to a shape for rules to match.

A shape has one letter for each phrase or function word: "We use JWT tokens for auth, not session
cookies" is `wuNfN,xN`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from memroute.model.record import Record
from memroute.text.graph.entities import Name, phrase_name

LINK = r"\[\[(?![\s:])(?:[^\[\]\n]|\[[^\[\]\n]{0,50}\]){1,200}(?<!\s)\]\]"
CODE = r"`[^`\n]{1,200}`"

_SKIPPED = " "  # ends a phrase and leaves no letter
# The words that each letter stands for. Any run of other words is an `N`.
_CLASSES = {
    "w": "we, i, user, team, project, this project, this repo, we've, i've",
    "u": """use, uses, runs on, run on, is built on, is built with, is written in, is backed by,
        are built with, are written in, is using, are using""",
    "U": "used, using, we're using",
    "r": "require, requires, need, needs, depends on, depend on, relies on, rely on",
    "p": "prefer, prefers, favor, favors, favour, favours",
    "c": """chose, choose, chosen, picked, selected, adopted, went with, decided on, opted for,
        settled on, decided to use, switched to, migrated to, standardized on, standardised on""",
    "m": "switched from, migrated from, moved from",
    "R": "replaced",
    "S": "replaces",
    "H": "handles, manages, powers, provides",
    "P": "handled, managed, implemented, done, stored, deployed, hosted, provided",
    "y": "by, via, through",
    "o": "instead of, rather than, in place of",
    "v": "over",
    "f": "for",
    "a": "as",
    "t": "to",
    "h": "with",
    "O": "of",
    "x": "not, never",
    "b": "is, are, was, were, has, have, had, does, do, did, can, be, been",
    "&": "and, +, &",
    ",": ",",
    ";": "so, but, because, since",
    _SKIPPED: """the, an, our, my, its, their, all, always, also, now, only, just, still, both,
        must, should, please, currently, strongly, mostly, already, every, each, everywhere,
        exclusively, directly, internally, plain""",
    "_": """it, this, that, these, those, they, them, you, your, he, she, us, me, there, which, who,
        what, when, where, how, why, in, on, at, from, into, per, or, nor, no, than, then,
        instead, without, within, across, between, before, after, under, about, against,
        during, inside, outside, until, like, such, any, some, more, less, most, very, too, up,
        out, off, again, here, yet, even, though, although, while, except, don't, doesn't, didn't,
        isn't, aren't, can't, cannot, won't, shouldn't, mustn't, neither, none, nobody, it's, vs,
        etc, due, plus, whenever, wherever, throughout, alongside, including, ever, anymore""",
}
_LETTERS = {
    " ".join(phrase.split()): letter
    for letter, phrases in _CLASSES.items()
    for phrase in ([","] if letter == "," else phrases.split(","))
} | {"a": _SKIPPED}
_OPENS_A_PHRASE = frozenset(phrase.split()[0] for phrase in _LETTERS if " " in phrase)

_TOKEN = re.compile(rf"{LINK}|{CODE}|\.NET\b|\w(?:[\w'+#-]|[./](?=\w))*|\S")
_SENTENCE_ENDS = frozenset(".!?。？")
_CLAUSE_ENDS = frozenset(";:—–|→-")
_LONGEST_SENTENCE = 120
# What follows one of these is imagined, past or turned down.
_UNASSERTED = re.compile(
    r"if|unless|whether|maybe|perhaps|might|may|could|would|will|\w+'ll|consider(?:ed|ing)?|tried"
    r"|try|previously|formerly|originally|initially|once|plan(?:ned)?|todo|suppose|assumed?|thought"
    r"|rejected|alternatives?|options?|bad|wrong|mistake|example|e\.g|❌|✗|false|myth"
)
_DECORATION = re.compile(
    r"~~[^~\n]{1,500}~~|\*\*|(?<!\])\]\([^()\s]{0,300}\)|https?://\S+|^[-* ]*\[\w+\] "
    r"|(?<!\S)\([^()\n]{0,200}\)"
)
_FENCED = re.compile(r"(?ms)^[ \t]*(?:```|~~~).*?(?:^[ \t]*(?:```|~~~)[^\n]*|\Z)")
_WRAP = re.compile(r"(?<=[\w,`])\r?\n[ \t]*(?=[a-z`])")


class Clause(Record):
    """A clause's shape, and for each of its letters the words that it stands for."""

    shape: str
    phrases: list[list[str]]
    opening: int  # the place of the phrase that has the clause's first word, else -1
    label: Clause | None = None  # the clause before a colon

    def name(self, at: int) -> Name | None:
        """Read the phrase at this place as the name of an entity, if it is one."""
        name = phrase_name(self.phrases[at], at == self.opening)
        is_cut_short = self.shape[at + 1 : at + 2] == "O"  # "a pool of workers"
        return None if name and is_cut_short and not name.is_sure else name


def without_fenced_code(text: str) -> str:
    return _FENCED.sub("", text)


def clauses(text: str) -> Iterator[Clause]:
    """Split a text into clauses, leaving out questions and what is only imagined or past."""
    for line in _WRAP.sub(" ", text.replace("’", "'")).split("\n"):
        sentence: list[str] = []
        for token in (*_TOKEN.findall(_DECORATION.sub("", line)), "."):
            if token not in _SENTENCE_ENDS or sentence[-1:] == ["e.g"]:
                sentence.append(token)
                continue
            if token not in "?？" and len(sentence) <= _LONGEST_SENTENCE:
                yield from _asserted_clauses(sentence)
            sentence = []


def _asserted_clauses(sentence: list[str]) -> Iterator[Clause]:
    tokens: list[str] = []
    label = None
    for token in sentence:
        if _UNASSERTED.fullmatch(token.lower()):
            tokens.append("…")
            break
        if token in _CLAUSE_ENDS:
            clause = _parse_clause(tokens, label)
            yield clause
            tokens, label = [], clause if token in ":|-—–" else None
        elif tokens or token[0].isalnum() or len(token) > 1 or token in "\"'“":
            tokens.append(token)
    yield _parse_clause(tokens, label)


def _parse_clause(tokens: list[str], label: Clause | None) -> Clause:
    shape: list[str] = []
    phrases: list[list[str]] = []
    lowered = [token.lower() for token in tokens]
    at, letter = 0, _SKIPPED
    while at < len(tokens):
        continues = letter == "N"
        letter, size = _next_letter(lowered, at)
        if letter == "w" and lowered[at] in ("user", "team", "project"):
            is_subject = not continues and _next_letter([*lowered, "."], at + 1)[0] in "upcr"
            letter = "w" if is_subject else "N"
        if letter == "N" and continues:
            phrases[-1].append(tokens[at])
        elif letter != _SKIPPED:
            shape.append(letter)
            phrases.append(tokens[at : at + size])
        at += size
    opens = bool(phrases) and phrases[0][0] == tokens[0]
    return Clause(shape="".join(shape), phrases=phrases, opening=0 if opens else -1, label=label)


def _next_letter(words: list[str], at: int) -> tuple[str, int]:
    """Give the shape letter for what starts here, and how many words it takes."""
    word = words[at]
    for size in (3, 2) if word in _OPENS_A_PHRASE else ():
        if letter := _LETTERS.get(" ".join(words[at : at + size])):
            return letter, size
    return _LETTERS.get(word) or ("N" if len(word) > 1 or word.isalnum() else "_"), 1
