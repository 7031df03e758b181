"""The commands that a rule is about when it names only the deed: "never force-push"."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memroute.text.force import ADVISES, force_of
from memroute.text.stemming import root
from memroute.text.wordlists import QUERY_STOP_WORDS, word_set
from memroute.text.words import words

_MAX_CHARACTERS = 4000
_COMMENTERS = "gh pr comment, gh issue comment"
_UPDATERS = "cargo update, npm update, pnpm update, yarn upgrade, bundle update, poetry update"
_PUBLISHERS = "npm publish, pnpm publish, cargo publish, twine upload, gh release create"
_DEV_SERVERS = "npm run dev, npm start, pnpm dev, yarn dev, rails server, rails s"
_ADDERS = (
    "npm install *, pnpm add, yarn add, bun add, uv add, poetry add, cargo add, go get, "
    "bundle add, composer require, dotnet add"
)
_FEW = r"(?:\S+ ){0,3}?"
_PR = r"(?:prs?|pull requests?)\b"
# How each deed is worded as a verb, and the commands that do it.
_DEEDS = {
    r"force[- ]push|push\w* (?:with )?force": "git push --force, git push --force-with-lease",
    r"push(?:ing)?\b": "git push",
    r"commit(?:ting)?\b": "git commit",
    r"amend": "git commit --amend",
    r"rebas(?:e|ing)\b": "git rebase",
    r"stash": "git stash",
    rf"merging\b[,.]|merg(?:e|ing) {_FEW}(?:{_PR}|branch|main|master)": "git merge, gh pr merge",
    rf"(?:creat|switch|mak)\w* {_FEW}branch": "git checkout -b, git switch, git branch *",
    r"(?:creat|add)\w* (?:\S+ ){0,5}?worktree": "git worktree add",
    rf"(?:creat|push)\w* {_FEW}tags?\b": "git tag *",
    rf"(?:open|creat|submit|rais)\w* {_FEW}{_PR}": "gh pr create",
    rf"(?:post\w* {_FEW}comment|comment\w* on {_FEW}(?:{_PR}|issue))": _COMMENTERS,
    rf"(?:skip|bypass)\w* {_FEW}(?:git|commit|push) hooks?": "* --no-verify",
    rf"(?:add|install|introduc)\w* {_FEW}(?:dependenc|librar)": _ADDERS,
    rf"(?:updat|upgrad|bump)\w* {_FEW}(?:dependenc|lockfile)": _UPDATERS,
    r"publish(?:ing)?\b": _PUBLISHERS,
    rf"(?:start|run)\w* {_FEW}(?:dev(?:elopment)?|rails|local) server": _DEV_SERVERS,
}
# What a deed makes, and so what a rule on its form is about.
_PRODUCTS = {
    r"commit (?:messages?|subjects?|titles?|format)|(?:conventional|semantic) commit": "git commit",
    r"\b(?:pr|pull.request)[ -](?:title|description|bod(?:y|ies)|template)": "gh pr create",
    r"branch nam": "git checkout -b, git switch -c",
    r"(?:lockfile|dependency) (?:update|upgrade)": _UPDATERS,
}
_SECTIONS = {rf"\b{_PR}": "gh pr create", r"(?<!pre-)\bcommit(?:s|ting)?\b": "git commit"}
_BAN = r"(?:never|do not|don't|must not|should not|avoid|rather than|instead of|no(?= force))"
_OCCASION = r"(?:before|prior to|when|only)(?: you| every| each| any| a)?"
_EVERYDAY_VERBS = frozenset(
    map(root, word_set("add build change check edit fix format install lint make run set test use"))
)
# What a project runs under a name of its own, such as `test:e2e` or `bin/deploy`.
_JOBS = word_set(
    """e2e integration migration migrations migrate deploy deployment deployments build builds
    benchmark benchmarks seed seeds release dev watch coverage"""
)


def banned_deeds(text: str) -> Iterator[str]:
    """Give the patterns of the commands that do what a text forbids."""
    ban = rf"\b{_BAN}:? (?:ever |\w+ly )?"
    yield from _deeds_after(ban, text)
    yield from _deeds_after(rf"{ban}\w+(?:, \w+)*,? or ", text)  # "never commit or push"


def regulated_deeds(text: str) -> Iterator[str]:
    """Give those of the deeds for which it lays down a condition or a form."""
    yield from _deeds_after(rf"\b{_OCCASION} ", text)
    if force_of(text) >= ADVISES:
        yield from _looked_up(_PRODUCTS, _prose(text))


def deeds_of_heading(heading: str) -> Iterator[str]:
    """Give those of the deeds that a whole section is about."""
    yield from _deeds_after(rf"\b{_OCCASION} ", heading)
    yield from _looked_up(_PRODUCTS | _SECTIONS, _prose(heading))


def _looked_up(table: dict[str, str], prose: str) -> Iterator[str]:
    for wording, patterns in table.items():
        if re.search(wording, prose):
            yield from patterns.split(", ")


def banned_jobs(text: str) -> Iterator[str]:
    """Give the roots of the jobs that must not be run, such as "e2e" or "migrat"."""
    ban = rf"\b{_BAN} (?:ever |\w+ly )?(?:(?:run|execute|start)(?:ning|ing)? |(?=deploy|migrate))"
    for found in re.finditer(
        rf"{ban}(?:the |an? |any )?(\S+(?: or)?(?: \S+)?)", " ".join(text.lower().split())
    ):
        named = re.split(r"`\w\S*[^`] ", found[1])[0]  # not the words of a command
        yield from (root(word) for word in words(named) if word in _JOBS)


def ruled_verbs(text: str) -> Iterator[str]:
    """Give the roots of other verbs that a text forbids or regulates: "never close a PR"."""
    opening = rf"\b(?:{_BAN} (?:ever |\w+ly )?(?:use )?|{_OCCASION} (?=\w+ing))"
    for found in re.finditer(rf"{opening}(\w+(?:(?:/|,? or )\w+)*)", _prose(text)):
        roots = (root(word) for word in words(found[1]) if word not in QUERY_STOP_WORDS)
        yield from (verb for verb in roots if verb not in _EVERYDAY_VERBS)


def _deeds_after(opening: str, text: str) -> Iterator[str]:
    prose = _prose(text)
    for found in re.finditer(opening, prose):
        for wording, patterns in _DEEDS.items():
            if re.match(wording, prose[found.end() :]):
                yield from patterns.split(", ")


@lru_cache(maxsize=1)  # each kind of deed is looked for in the same text
def _prose(text: str) -> str:
    """Give a text in lower case on one line, with no emphasis and a mark in place of its code."""
    outside = " ` ".join(text[:_MAX_CHARACTERS].replace("```", "`").split("`")[::2])
    return " ".join(outside.lower().replace("*", "").replace("’", "'").split())
