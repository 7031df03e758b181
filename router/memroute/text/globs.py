"""Globs, as gitignore matches them plus `{a,b}`, turned into expressions that can't be slow."""

import re
import warnings
from functools import lru_cache

from memroute.model import limits

_BRACES = r"\{([^{}]*,[^{}]*)\}"
_WILDCARD = r"\[.*\]|\\.|[*?]"


def is_glob(name: str) -> bool:
    """Tell whether one of an entry's `files` is a pattern, and not just a file or a folder."""
    return _has_wildcards(name) or "]" in name.partition("[")[2]


def _has_wildcards(name: str) -> bool:
    return "*" in name or "?" in name or name.startswith("!") or "," in name.partition("{")[2]


@lru_cache(maxsize=4096)
def translate(glob: str) -> dict[str, str]:
    """Map each alternative of a glob to the expression to search a path with. Ignore a first `!`.

    Raise ValueError, naming the cause, for a glob that is malformed or could be slow.
    """
    if len(glob) > limits.GLOB_CHARACTERS:
        raise ValueError(f"it is longer than {limits.GLOB_CHARACTERS} characters")
    expressions = {}
    for pattern in _without_braces(glob.removeprefix("!").removeprefix("./")):
        _check_cost(pattern)
        # Brackets are a set of characters, but web frameworks also name folders `[id]`.
        for spelling in dict.fromkeys([pattern, re.sub(r"(?<!\\)([\[\]])", r"\\\1", pattern)]):
            if expression := _expression(spelling):
                expressions[spelling] = expression
    if not expressions:
        raise ValueError("it is not a valid pattern")
    return expressions


def refusal(name: str) -> str | None:
    """Say why one of an entry's `files` can't be used, if it can't."""
    try:
        if _has_wildcards(name):
            translate(name)
    except ValueError as error:
        return f"the glob {name[:80]!r} is refused: {error}"
    return None


def expressions(glob: str) -> dict[str, str]:
    """Translate a glob, or give nothing for one that is refused."""
    try:
        return translate(glob)
    except ValueError:
        return {}


def matches(glob: str, path: str) -> bool:
    """Tell whether a glob matches a path, or a folder above it."""
    return any(re.search(expression, path) for expression in expressions(glob).values())


def literal_parts(pattern: str) -> list[str]:
    """Cut a pattern without braces at its wildcards. Each part stands in any path that matches."""
    return re.split(_WILDCARD, pattern)


def _without_braces(glob: str) -> list[str]:
    """Spell out the alternatives, the innermost first."""
    done: list[str] = []
    waiting = [glob]
    while waiting:
        pattern = waiting.pop()
        if braces := re.search(_BRACES, pattern):
            before, after = pattern[: braces.start()], pattern[braces.end() :]
            waiting += [before + choice.strip() + after for choice in braces[1].split(",")[::-1]]
        else:
            done.append(pattern)
        if len(done) + len(waiting) > limits.GLOB_ALTERNATIVES:
            raise ValueError(f"its braces make over {limits.GLOB_ALTERNATIVES} alternatives")
    return list(dict.fromkeys(done))


def _check_cost(pattern: str) -> None:
    """Refuse many wildcards: each `**`, and each further `*` in a name, multiplies the work."""
    names = re.sub(r"(?:\*\*/)+", "**/", pattern).split("/")
    further_stars = sum(len(re.findall(r"\*+", name)[1:]) for name in names)
    if further_stars > limits.GLOB_FURTHER_STARS or names[:-1].count("**") > limits.GLOB_DEEP_STARS:
        raise ValueError("it has so many `*` that matching it could be slow")


def _expression(pattern: str) -> str | None:
    """Translate one pattern without braces, or give None if it is malformed."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    names = (name if name == "**" else re.sub(r"\*+", "*", name) for name in pattern.split("/"))
    try:
        expression, _ = GitIgnoreSpecPattern.pattern_to_regex("/".join(names))
        with warnings.catch_warnings(action="error"):
            return str(re.compile(expression).pattern) if expression else None
    except (ValueError, re.error, Warning):
        return None
