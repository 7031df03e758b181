"""A `Tie` is a path or a command that an entry is about, in a form that is cheap to match."""

import re
from collections.abc import Sequence

from memroute.model.record import Record

# A tie's `specificity`. That of a folder or a glob is lower, and grows with its depth.
THE_FILE, NAMED_FILE = 100, 90
ANY_NAME = "*"
# The origins of a tie to a failure. Its key is that, a slash and a word, and its `literal` is all
# its words. An entry is recalled where the `specificity` of those that match adds up to `ENOUGH`.
BY_ON_ERROR, BY_CLUE = "on_error", "clue"
ENOUGH = 100


class Tie(Record):
    """One way in which an entry may apply to a path or a command. The index keeps them all."""

    name: str  # as the author wrote it
    origin: str  # "files", "text" or "heading" for a path; see rules/command_ties.py for the others
    key: str  # is among the `keys` of every path that it matches, or is made below
    literal: str = ""  # is part of every such path, once that is `framed`; or opens its sentence
    expression: str = ""  # must be found in the path too
    unless: Sequence[str] = ()  # the negated globs' expressions, or the advised commands
    specificity: int
    needs_scope: bool = False  # it counts only where one of the entry's `files` matches too

    def matches(self, path: str) -> bool:
        if self.literal not in framed(path):
            return False
        is_found = not self.expression or re.search(self.expression, path)
        return bool(is_found) and not any(re.search(other, path) for other in self.unless)


def framed(path: str) -> str:
    """Put `//` at both ends of a path, so that a plain substring can match at either end."""
    return f"//{path.strip('/')}//"


def keys(path: str) -> list[str]:
    """List what the ties of a path may be filed under: each name in it, and each extension."""
    names = path.split("/")
    return [ANY_NAME, *names, *(f"*.{name.rpartition('.')[2]}" for name in names if "." in name)]


def command_key(program: str) -> str:
    """Give what the ties of a command are filed under. No path's key has a slash."""
    return f"command/{program}"


def word_key(word: str) -> str:
    """Give the key of a tie to any command that has this word root or sets this variable."""
    return f"word/{word}"


def name_key(name: str) -> str:
    """Give the key of a tie to a name in code, which is its last identifier."""
    return f"name/{identifiers(name)[-1]}"


def identifiers(code: str) -> list[str]:
    return re.findall(r"\w+", code)


def guard_key(program: str = "") -> str:
    """Give what the guards of a program are filed under, or with none those of all files."""
    return f"guard/{program}"


def closest(matching: Sequence[Tie]) -> Tie | None:
    """Pick the most specific of an entry's ties that match a path, if they count."""
    if all(tie.needs_scope for tie in matching):
        return None
    return max(matching, key=lambda tie: tie.specificity)
