"""Seeded memories, and things to ask of them. A smaller corpus is the start of a larger one."""

from __future__ import annotations

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, product

from . import words

_ID_LETTERS = "0123456789abcdefghjkmnpqrstvwxyz"
_SHARE_TIED = 0.05
_SHARE_WITH_DETAIL = 0.35
_SHARE_WITH_ENDING = 0.5


@dataclass(frozen=True)
class Fact:
    """One memory. If it `is_saved`, memroute wrote it with its keys; if not, a person typed it."""

    id: str
    statement: str
    detail: str
    category: str
    topic: str
    age_days: int
    subject: str
    code: str
    file: str
    is_saved: bool

    @property
    def text(self) -> str:
        """The sentences that every system gets."""
        return f"{self.statement}. {self.detail}" if self.detail else self.statement

    @property
    def is_work(self) -> bool:
        return self.category == "active-work"


@cache
def _zipf(size: int) -> list[float]:
    return list(accumulate(1 / (rank + 1.5) for rank in range(size)))


@cache
def _names() -> list[str]:
    """The long tail that a real project has: its own services, features and customers."""
    names = sorted({"".join(parts) for parts in product(words.SYLLABLES, repeat=3)})
    random.Random(0).shuffle(names)
    return names


class Writer:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)

    def pick(self, choices: Sequence[str]) -> str:
        return self.random.choices(choices, cum_weights=_zipf(len(choices)))[0]

    def fill(self, template: str, **given: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda slot: given.get(slot[1]) or self.word(slot[1]), template)

    def word(self, kind: str) -> str:
        match kind:
            case "number":
                return str(self.random.randint(2, 500))
            case "name":
                return self.pick(_names()).title()
            case "code":
                return self.identifier()
        lists = {
            "noun": words.NOUNS,
            "verb": words.VERBS,
            "adjective": words.ADJECTIVES,
            "tool": words.TOOLS,
            "role": words.ROLES,
        }
        return self.pick(lists[kind])

    def identifier(self) -> str:
        verb, noun, role, name = map(self.word, ("verb", "noun", "role", "name"))
        return self.random.choice(
            [
                f"{verb}{noun.title()}{role.title()}",
                f"{verb}_{name.lower()}_{noun}",
                f"{name}{noun.title()}{role.title()}",
                f"{name}_{noun}_LIMIT".upper(),
            ]
        )

    def fact(self) -> Fact:
        category, topic = self.pick(list(words.OPENINGS)), self.pick(list(words.TOPICS))
        noun, code = self.word("noun"), self.identifier()
        subject = f"{noun} {self.pick(words.TOPICS[topic])}"
        text = self.fill(self.random.choice(words.OPENINGS[category]), subject=subject, code=code)
        if self.random.random() < _SHARE_WITH_ENDING:
            ending = self.fill(self.random.choice(words.ENDINGS))
            text += f" {ending}" if ending[0].isalpha() else ending
        has_detail = self.random.random() < _SHARE_WITH_DETAIL
        is_tied = self.random.random() < _SHARE_TIED
        return Fact(
            id="".join(self.random.choices(_ID_LETTERS, k=8)),
            statement=text,
            detail=self.fill(self.random.choice(words.DETAILS)) if has_detail else "",
            category=category,
            topic=topic,
            # Older open work would have closed itself.
            age_days=self.random.randrange(7 if category == "active-work" else 700),
            subject=subject,
            code=code if code in text else "",
            file=f"src/{noun}/{self.word('role')}.py" if is_tied else "",
            is_saved=is_tied,  # only a key can tie it to its file
        )


def facts(count: int) -> list[Fact]:
    writer = Writer("facts")
    distinct: dict[str, Fact] = {}
    while len(distinct) < count:
        fact = writer.fact()
        distinct.setdefault(fact.text, fact)
    return list(distinct.values())


def as_saved(held: Sequence[Fact]) -> list[Fact]:
    """The same memories, had memroute written every one."""
    return [replace(fact, is_saved=True) for fact in held]


def queries(held: Sequence[Fact], count: int) -> list[str]:
    """One word or two neighbours, since some peers need every word, or the very string."""
    chosen = random.Random("queries").choices(held, k=count)
    return [fact.subject if n % 3 else fact.subject.split()[0] for n, fact in enumerate(chosen)]


def pointed_prompts(held: Sequence[Fact], count: int) -> list[str]:
    """Each names an identifier that a memory holds, so it should recall something."""
    writer = Writer("pointed")
    return [
        writer.fill(writer.pick(words.POINTED_PROMPTS), code=fact.code, subject=fact.subject)
        for fact in writer.random.choices([fact for fact in held if fact.code], k=count)
    ]


def ordinary_prompts(count: int) -> list[str]:
    writer, templates = Writer("ordinary"), words.ORDINARY_PROMPTS
    return [writer.fill(templates[n % len(templates)]) for n in range(count)]


def new_sentences(purpose: str, count: int) -> dict[str, str]:
    """Sentences that repeat nothing, each under a word that it alone holds."""
    writer = Writer(purpose)
    marks = ["".join(writer.random.choices(words.SYLLABLES, k=5)) for _ in range(count)]
    templates = [*words.OPENINGS["lesson"], *words.OPENINGS["convention"], *words.OPENINGS["notes"]]
    return {
        mark: writer.fill(
            writer.random.choice(templates) + f", as the {mark} {{role}} showed",
            subject=f"{writer.word('noun')} {writer.word('role')}",
        )
        for mark in marks
    }
