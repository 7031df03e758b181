"""Whether a command is the one that a pattern such as `git push --force` means."""

from functools import lru_cache
from posixpath import normpath

from memroute.text.command_words import RESPELT, Argument, Call, calls
from memroute.text.shell import Command, commands

_LONGEST_PATTERN = 500
_NO_PROGRAMS = (
    *("when", "whenever", "before", "after", "during", "the", "a", "an", "any", "all", "every"),
    *("never", "always", "don't", "no", "not", "use", "using", "running"),
)
# After these a lone `*` is the shell's own. Elsewhere it only says that more words may follow.
_TAKE_A_STAR = {"rm", "chmod", "chown", "mv", "cp", "add", "checkout", "restore"}


@lru_cache(maxsize=512)
def _read(pattern: str) -> tuple[Command, list[Call]] | str:
    """Read a pattern, or give the reason why it is none."""
    text = pattern.strip()
    text = text[1:-1] if text[:1] == text[-1:] == "`" else text
    found = commands.__wrapped__(text.removeprefix("$ ")) if len(text) <= _LONGEST_PATTERN else []
    if len(found) > 1:
        return "is more than one command. Name each by itself"
    if found and found[0].outputs:
        return "has a redirection. Name the command alone, or the file with `files`"
    wanted = calls(found[0], by_name=False) if found else []
    if not wanted or not _is_program(wanted[0].program):
        return 'is no command. Give its first words, such as "npm install"'
    return found[0], wanted


def _is_program(name: str) -> bool:
    is_plain = all(char.isalnum() or char in "._+-@" for char in name)
    return is_plain and name[:1] not in ("", "-") and name not in _NO_PROGRAMS


def refusal(pattern: str) -> str:
    """Say why a text can't be a pattern, or give "" if it is one."""
    read = _read(pattern)
    return f"{pattern[:80]!r} {read}" if isinstance(read, str) else ""


def program_of(pattern: str) -> str:
    """Give the name of the program that a pattern is about, or "" if it is no command."""
    read = _read(pattern)
    return "" if isinstance(read, str) else read[1][-1].program


def programs(command: Command) -> list[str]:
    """List the names under which a pattern could mean this command."""
    return [call.program for call in calls(command)]


def matches(pattern: str, command: Command) -> bool:
    """Tell whether a command has a pattern's program, its words in order and its flags anywhere.

    What a pattern has before its program, such as `sudo`, `uv run` or `CI=1`, must be there too.
    """
    if _lacks_a_word(pattern, command):
        return False
    read = _read(pattern)
    if isinstance(read, str) or not read[0].variables.items() <= command.variables.items():
        return False
    given = iter(calls(command))
    return all(any(_is_call(wanted, call) for call in given) for wanted in read[1])


def _lacks_a_word(pattern: str, command: Command) -> bool:
    """Rule out most patterns at a glance, since a hook may have hundreds to try."""
    line = " ".join([*command.prefixes, *command.words]).lower()
    return any(
        word not in line and word[0].isalpha() and word not in RESPELT
        for word in pattern.lower().split()[1:]
        if word.replace("-", "").replace(":", "").isalnum()
    )


def runner_forms(pattern: str, text: str) -> list[str]:
    """Find where prose names a pattern behind a runner, as `uv run pytest` has `pytest`."""
    own, words = pattern.split(), [word.strip("`'\"().,;:!") for word in text.split()]
    forms = (
        words[at - length : at + len(own)]
        for at in range(len(words))
        if words[at : at + len(own)] == own
        for length in (1, 2)[:at]
    )
    run = (Command(words=form, outputs=[], folder="") for form in forms if form[0] != own[0])
    return list(dict.fromkeys(" ".join(each.words) for each in run if matches(pattern, each)))


def _is_call(wanted: Call, given: Call) -> bool:
    if wanted.program != given.program or not _may_be_same_file(wanted.path, given.path):
        return False
    if "--help" in given.flags - wanted.flags:
        return False
    arguments = wanted.arguments
    if _TAKE_A_STAR.isdisjoint([wanted.program, *wanted.subcommands()]):
        arguments = [each for each in arguments if each.word not in ("*", "...", "…")]
    ends_in_dashes = "--" in wanted.flags and len(arguments) <= 1  # `git checkout --`
    if not wanted.flags - (set() if ends_in_dashes else {"--"}) <= given.flags:
        return False
    if given.program == "yarn" and not (given.arguments or given.flags & {"-v", "--version"}):
        given = given.replace(arguments=[Argument(word="install")])
    in_order = [each for each in arguments if not _is_value_in(given, each)]
    if any(each.is_value for each in in_order):
        return False
    return _has_in_order(given, [each.word for each in in_order])


def _has_in_order(given: Call, wanted: list[str]) -> bool:
    """Look for words in order. A subcommand must be in its place: `stash push` is no `push`."""
    at = 0
    for level, word in enumerate(wanted):
        is_name = word[:1].isalpha() and "." not in word and "/" not in word
        is_subcommand = is_name and level < given.levels(wanted[0])
        if is_subcommand and not any(_is_word(word, each) for each in given.subcommands(at)):
            return False
        rest = enumerate(given.arguments[at:], at + 1)
        at = next((n for n, each in rest if not each.is_value and _is_word(word, each.word)), 0)
        if not at:
            return False
    return True


def _is_value_in(given: Call, wanted: Argument) -> bool:
    """Tell whether a flag has this value, as in `-n prod`. The two may stand anywhere."""
    values = (each.word for each in given.arguments if wanted.flag and each.flag == wanted.flag)
    return any(_is_word(wanted.word, value) for value in values)


def _is_word(wanted: str, given: str) -> bool:
    """Compare two words as paths. A `*` inside one stands for any letters but a slash."""
    wanted, given = _as_path(wanted), _as_path(given)
    if wanted == "*" or "*" not in wanted:
        return wanted == given
    from fnmatch import fnmatchcase

    return fnmatchcase(given, wanted) and wanted.count("/") == given.count("/")


def _as_path(word: str) -> str:
    return word and normpath(word.replace("\\", "/"))


def _may_be_same_file(one: str, other: str) -> bool:
    """Tell `/usr/bin/python` from `.venv/bin/python`, but neither from `python`."""
    folders = (_as_path(path).split("/")[-2::-1] for path in (one, other))
    return all(a == b or ".." in (a, b) for a, b in zip(*folders, strict=False))
