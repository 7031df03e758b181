"""Checking what callers pass in, before anything is read or written."""

import os
import re
from collections.abc import Iterable
from datetime import date

from memroute.model import limits
from memroute.model.dates import argument
from memroute.model.errors import MemrouteError, UsageError
from memroute.model.hints import Any

Names = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None
Day = str | date | None

# Said alone, one of these is a command that was typed in the wrong place.
_COMMANDS = {
    **{name: name for name in ("list", "status", "load", "compile", "check", "tidy", "undo")},
    **{name: f"{name} ID" for name in ("show", "edit", "move", "reopen", "forget")},
    "search": "search WORDS",
    "help": "--help",
    "ls": "list",
}
# So is a command's name with nothing but ids and flags after it.
_COMMAND_LINE = (
    rf"(?:memroute )?((?:{'|'.join(_COMMANDS)}|approve|reject|history|done|review)"
    r"(?: [a-z]\d[a-z\d]{4,6}| --[a-z][\w-]*(?:[ =][^\s-]\S*)?)+)"
)


def checked_text(text: str) -> str:
    """Refuse a memory's text that is empty, too long, a mistyped command or not valid Unicode."""
    if not isinstance(text, str):
        raise UsageError(f"the text must be a string, not {type(text).__name__}")
    if not text.strip().strip("\u200b\ufeff"):
        raise MemrouteError('the text is empty. Give a sentence, such as "Always run the linter"')
    if len(text) > limits.ENTRY_CHARACTERS:
        raise MemrouteError(
            f"the text has {len(text):,} characters, and the limit is {limits.ENTRY_CHARACTERS:,}. "
            "Save what it shows, and name the file with --file."
        )
    if command := _mistyped_command(text):
        raise MemrouteError(
            f"{text.strip()!r} is a command, not a memory. Did you mean `memroute {command}`?"
        )
    return _encodable(text)


def _mistyped_command(text: str) -> str | None:
    """Give the command that a text is, as "forget k3x9qa7m" is and "Forget the old API" is not."""
    line = " ".join(text.split())
    if with_arguments := re.fullmatch(_COMMAND_LINE, line[:1].lower() + line[1:]):
        return with_arguments[1]
    return _COMMANDS.get(line.lower().removeprefix("memroute "))


def query(text: str) -> str:
    if len(text) > limits.QUERY_CHARACTERS:
        raise MemrouteError(
            f"the query is over the limit of {limits.QUERY_CHARACTERS:,} characters"
        )
    return text


def storable(text: str) -> str:
    """Refuse a text that holds a credential, or is not valid Unicode."""
    refuse_credential(_encodable(text))
    return text


def _encodable(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise MemrouteError(f"the text is not valid UTF-8 at character {error.start + 1}") from None
    return text


def refuse_credential(text: str, cleared: str = "", advice: str = "") -> None:
    from memroute.text.credentials import find_credentials

    if credentials := find_credentials(text, cleared):
        raise MemrouteError(
            f"the text holds a credential ({credentials[0].kind}), so nothing was saved. "
            f"Say where it is kept, not what it is. {advice}".rstrip()
        )


def not_secret(given: bool | None, by_agent: bool) -> bool | None:
    """Check `--not-secret`. None means that a person has not said, and an agent's is never None."""
    if given and by_agent:
        raise UsageError("--not-secret is for a person to say, and can't go with --propose")
    return None if given is None and not by_agent else bool(given)


def check_for_credentials(text: str, not_secret: bool | None, cleared: str = "") -> None:
    """Refuse a memory's text that holds a credential, unless a person has said that it is none."""
    if not_secret is None:
        refuse_credential(text, cleared, "If it is no secret, add --not-secret.")
    elif not not_secret:
        refuse_credential(text)


def names(given: Names) -> list[str]:
    """Turn one or several tags or paths into a list, each on one line, without doubles."""
    several = [given] if isinstance(given, str | os.PathLike) else given or []
    return list(dict.fromkeys(filter(None, (storable(" ".join(str(n).split())) for n in several))))


def tags(given: Names) -> list[str]:
    return names(tag.strip().lstrip("#") for name in names(given) for tag in name.split(","))


def moment_keys(
    always: bool | None, on: Names, on_error: Names, guard: str | None, holds_while: str | None
) -> dict[str, Any]:
    """Check the keys that say when an entry is shown, and give those that are set, as fields."""
    keys: dict[str, Any] = {}
    if always is not None:
        keys["always"] = bool(always)
    if on is not None:
        from memroute.text.command_patterns import refusal

        keys["on"] = names(on)
        for pattern in keys["on"]:
            if cause := refusal(pattern.removeprefix("!")):
                raise UsageError(f"--on: {cause}")
    if on_error is not None:
        from memroute.text.output import plain_words

        keys["on_error"] = names(on_error)
        if not all(map(plain_words, keys["on_error"])):
            raise UsageError("--on-error needs words of the error, such as 'ECONNREFUSED 5432'")
    if guard is not None:
        from memroute.model.keys import KEYS

        try:
            keys["guard"] = KEYS["guard"].read(str(guard).strip())
        except ValueError as error:
            raise UsageError(f"--guard: {error}") from None
    if holds_while is not None:
        keys["holds_while"] = storable(str(holds_while).strip()) or None
    return keys


def outcome(success: bool, failed: bool) -> str | None:
    if success and failed:
        raise UsageError(
            "--success and --failed can't both be true of one approach. "
            "Save what failed and what worked as two memories."
        )
    return "success" if success else "failed" if failed else None


def scope(named: str | None, global_: bool = False, private: bool = False) -> str | None:
    """Give the one scope that `--scope`, `--global` and `--private` name, if any."""
    given = {named and named.lower(), global_ and "global", private and "private"}
    chosen = sorted(name for name in given if name)
    if len(chosen) > 1:
        raise UsageError(f"choose one scope, not {' and '.join(chosen)}")
    return chosen[0] if chosen else None


def day(flag: str, given: Day) -> str | None:
    return None if given is None else argument(flag, given)


def check_span(valid_from: str | None, valid_until: str | None) -> None:
    if valid_from and valid_until and valid_until < valid_from:
        raise UsageError(f"it would end ({valid_until}) before it starts ({valid_from})")
