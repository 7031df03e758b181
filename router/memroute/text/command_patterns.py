"""Whether a command is the one that a pattern such as `git push --force` means."""

from functools import lru_cache
from posixpath import basename

from memroute.text.shell import Command, commands


@lru_cache(maxsize=512)
def _words_of(pattern: str) -> list[str]:
    return next((command.words for command in commands(pattern)), [])


def program_of(pattern: str) -> str:
    """Give the name of the program that a pattern is about, or "" if it is no command."""
    return next(map(basename, _words_of(pattern)), "")


def programs(command: Command) -> list[str]:
    """List the names under which a pattern could mean this command."""
    return [basename(word) for word in command.words[:1]]


def matches(pattern: str, command: Command) -> bool:
    """Tell whether a command has a pattern's program, its words in order and its flags anywhere."""
    if program_of(pattern) not in programs(command):
        return False
    wanted, given = _words_of(pattern)[1:], command.words[1:]
    if not _flags(wanted) <= _flags(given):
        return False
    if wanted and wanted[0].isalpha() and wanted[0] not in _possible_subcommands(given):
        return False
    rest = (word for word in given if not word.startswith("-"))
    return all(word in rest for word in wanted if not word.startswith("-"))


def _flags(words: list[str]) -> set[str]:
    """Collect the flags, without their values, and `-rf` as `-r` and `-f`."""
    flags: set[str] = set()
    for word in words:
        if word.startswith("--"):
            flags.add(word.partition("=")[0])
        elif word.startswith("-"):
            flags.update(f"-{letter}" for letter in word[1:])
    return flags


def _possible_subcommands(words: list[str]) -> list[str]:
    """List the plain words up to the first that can't be the value of a flag before it."""
    found = []
    for before, word in zip(["", *words], words, strict=False):
        if not word.startswith("-"):
            found.append(word)
            if not before.startswith("-") or "=" in before:
                break
    return found
