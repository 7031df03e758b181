"""Commands that failed, and what worked instead.

Only a change in how a command is run counts. If an edit came between, or other arguments were
given, the failure was about the code of that day.
"""

import re
import shlex
from collections import deque

from memroute.model.record import Record
from memroute.text.command_patterns import refusal
from memroute.text.command_words import Call, calls
from memroute.text.credentials import find_credentials, mask
from memroute.text.hidden_failures import may_hide_failure
from memroute.text.output import without_colours
from memroute.text.shell import Command, commands, may_write
from memroute.text.wordlists import word_set

_PATIENCE = 4  # commands within which the fix must come
_LONGEST_LINE = 200
_MOST_CHANGED = 3  # words
_ERROR_WORDS = 6
# They look around, or move files: neither their failure nor their success teaches anything.
_INCIDENTAL = word_set(
    """ls cat head tail less grep egrep rg ag find fd tree wc stat file which type whereis pwd echo
    printf test [ diff cmp sed awk sort uniq jq ps pgrep lsof env printenv sleep true mkdir touch cp
    mv rm kill pkill tee memroute"""
)
_SET_UP = word_set("cd pushd export source .")
# Getting past a check is no lesson to hand on.
_FORCING = word_set(
    """sudo --force -f --force-with-lease --no-verify -n --hard --insecure -k --no-gpg-sign
    --break-system-packages --no-check-certificate"""
)
# These run less, or nothing.
_EVADING = word_set("--help -h --version --dry-run --collect-only --deselect --ignore --exit-zero")
# Programs that do the same job.
_FAMILIES = tuple(
    word_set(family)
    for family in (
        "npm pnpm yarn bun",
        "pip uv poetry pdm pipenv conda",
        "python py",
        "node bun tsx ts-node",
        "docker docker-compose podman",
        "make gmake just task",
        "mvn mvnw",
        "gradle gradlew",
        "jest vitest",
    )
)
_PREPARING = word_set("install i ci sync up start generate build migrate init download activate")
_CODE_IS_WRONG = ("AssertionError", "SyntaxError", "\nFAIL", " FAIL ", "--- FAIL")
_FAILED_TESTS = r" (?<=\d )fail(?:ed|ing)"
# The words of a failure that will be the same next time, the most telling first.
_SIGNS = (
    r"[\w.+-]+: (?:command )?not found|command not found: [\w.+-]+",
    r"(?:No module named|Cannot find module|Missing script:) ['\"]?[\w@.:-]+",
    r"\b(?:E(?!RRORS?\b)[A-Z]{5,}|ERR_[A-Z_]+)\b",
    r"(?im)(?:\berror|\bfatal|\bERR!|Error)\W+(\w.*)|^(.*\b(?:not|cannot|can't|no|unknown|refused"
    r"|denied|missing|failed|invalid|unrecognized|required|must)\b.*)",
)


class Fix(Record):
    """What failed with which words, and what then worked."""

    text: str
    command: str
    error: str
    key: str  # the same for the same change to the same program, whatever its arguments


class _Failure(Record):
    line: str
    command: Command
    error: str
    at: int  # its number among the session's commands


class FixFinder:
    """Follows the commands of one session, in order."""

    def __init__(self) -> None:
        self._count = 0
        self._failures: deque[_Failure] = deque(maxlen=_PATIENCE)
        self._since: list[tuple[str, Command]] = []  # what has worked since the last failure

    def edited(self) -> None:
        self._failures.clear()

    def ran(self, line: str, error: str | None) -> Fix | None:
        """Note a command, with its output if it failed. Give the fix that it completes, if any."""
        if error is None and not self._failures:
            return None
        self._count += 1
        while self._failures and self._count - self._failures[0].at > _PATIENCE:
            self._failures.popleft()
        line = line.strip().removesuffix("2>&1").strip()
        if may_write(line):
            self.edited()
        elif command := _only_command(line):
            if error is None:
                return self._worked(line, command)
            self._since = []
            if words := _error_words(error):
                self._failures.append(
                    _Failure(line=line, command=command, error=words, at=self._count)
                )
        return None

    def _worked(self, line: str, command: Command) -> Fix | None:
        for failure in self._failures:
            if fix := _changed(failure, line, command) or self._prepared(failure, line):
                self._failures.clear()
                return fix
        self._since.append((line, command))
        return None

    def _prepared(self, failure: _Failure, line: str) -> Fix | None:
        """Find the one step, such as starting a database, after which the same line worked."""
        if line != failure.line or len(self._since) != 1:
            return None
        step, command = self._since[0]
        if _PREPARING.isdisjoint(command.words[1:4]) or not _FORCING.isdisjoint(step.split()):
            return None
        return _fix(failure, f"`{line}` failed until `{step}` had been run", step)


def _only_command(line: str) -> Command | None:
    """Give the one command that a short line is about, if its status is the line's own."""
    if len(line) > _LONGEST_LINE or "`" in line or not line.isprintable():
        return None
    run = [command for command in commands(line) if command.words]
    run = [command for command in run if command.words[0] not in _SET_UP]
    if len(run) != 1 or run[0].words[0] in _INCIDENTAL:
        return None
    return None if may_hide_failure(line) or find_credentials(line) else run[0]


def _changed(failure: _Failure, line: str, command: Command) -> Fix | None:
    """Match the same job done with another program, runner, variable, folder or flag."""
    before, after = set(failure.line.split()), set(line.split())
    dropped, added = before - after, after - before
    if not added or not (_FORCING | _EVADING).isdisjoint(word.split("=")[0] for word in added):
        return None
    old, new = calls(failure.command, by_name=False)[-1], calls(command, by_name=False)[-1]
    programs = {old.program, new.program}
    are_kin = len(programs) == 1 or any(programs <= family for family in _FAMILIES)
    if not (are_kin or new.program in failure.error.split()):
        return None
    if _job(old) != _job(new) or len(dropped) > _MOST_CHANGED:
        return None
    text = f"`{failure.line}` failed; `{line}` worked instead"
    return _fix(failure, text, " ".join([*sorted(dropped), ">", *sorted(added)]))


def _job(call: Call) -> list[str]:
    """Give a call's arguments, so that `npm run test` and `yarn test` have the same."""
    words = (each.word for each in call.arguments if each.word not in ("run", "pip", "compose"))
    return ["install" if word in ("add", "i") else word for word in words]


def _fix(failure: _Failure, text: str, change: str) -> Fix | None:
    command = shlex.join(failure.command.words)
    if refusal(command):
        return None
    key = f"{failure.command.words[0]} {change}"
    return Fix(text=text, command=command, error=failure.error, key=key)


def _error_words(output: str) -> str:
    """Pick a few plain words by which to know a failure again, unless it is the code's own."""
    output = without_colours(output)
    if any(sign in f"\n{output}" for sign in _CODE_IS_WRONG) or re.search(_FAILED_TESTS, output):
        return ""
    for sign in _SIGNS:
        for found in re.finditer(sign, output):
            words = [word.strip("'\"`.,:;()[]") for word in found[found.lastindex or 0].split()]
            plain = [word for word in words if re.fullmatch(r"[A-Za-z@-][\w@.:+-]{0,39}", word)]
            start = output.rfind("\n", 0, found.start()) + 1
            line = output[start:].partition("\n")[0]
            if plain and mask(line) == line:
                return " ".join(plain[:_ERROR_WORDS])
    return ""
