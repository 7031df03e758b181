"""`/remember "text" --flags`, which the hook saves with no model and no shell."""

import os
import re
from typing import Any

from memroute.frontends import background, save_notes
from memroute.frontends.hooks.hook import Hook
from memroute.frontends.options import REMEMBER, VERBOSE
from memroute.hosts.events import Event, Reply
from memroute.model.entry import ENDED
from memroute.model.errors import BusyError, MemrouteError, UsageError
from memroute.model.results import Remembered
from memroute.text.credentials import find_credentials
from memroute.text.display import clip, printable

_OPTIONS = {flag: option for option in (*REMEMBER, VERBOSE) for flag in option.flags}
_ADVICE = "If it is no secret, put the text in quotes and add --not-secret."
_CLOSERS = {'"': '"”', "'": "'’", "“": '”"', "‘": "’'", "«": "»", "「": "」"}
# Some editors turn two hyphens into a dash.
_FLAG = re.compile(r"\s*(?:--|—)([A-Za-z][\w-]*)(?=[\s=]|$)")
_VALUE = re.compile(r"""(?:=|\s+)(?:"([^"]*)"|'([^']*)'|“([^”]*)”|(?!--)(\S+))(?!\S)""")


def remember(event: Event, hook: Hook) -> Reply:
    """Save a quoted text. An empty reply leaves the line to the skill, and so to the model."""
    if refusal := refuse_credential(event.text):
        return refusal
    try:
        request = parse(event.text)
        if request is None or not hook.can_use_index():
            return Reply()
        hook.call.stage = "saving"
        text, flags = request
        verbose = flags.pop("verbose", False)
        result = hook.memory.remember(text, **flags)
    except BusyError:
        raise  # the model then saves it through the server, which can wait longer
    except MemrouteError as error:
        return Reply(stop=printable(f"Not saved: {error}"))
    hook.session.add("saved")
    hook.session.add("shown", result.entry.id)
    hook.refresh = _refresh
    return Reply(stop=printable(_report(result, hook.folder, verbose)))


def refuse_credential(typed: str) -> Reply | None:
    """Block a line that holds a credential, so that the model does not get it either."""
    if not (found := find_credentials(typed, _cleared(typed))):
        return None
    cause = f"it holds a credential ({found[0].kind})"
    return Reply(block=f"Not saved: {cause}. Say where it is kept instead. {_ADVICE}")


def _cleared(typed: str) -> str:
    """Give the quoted text of a line that has `--not-secret`."""
    try:
        text, flags = parse(typed) or ("", {})
    except UsageError:
        return ""
    return text if flags.get("not_secret") else ""


def _refresh(hook: Hook) -> None:
    background.refresh_briefs(hook.memory, hook.folder)


def _report(result: Remembered, folder: str, verbose: bool) -> str:
    entry = result.entry
    verb = {"saved": "Saved", "repeated": "Already known"}.get(result.action, result.action.title())
    where = f"{entry.path.removeprefix(os.path.join(folder, ''))}:{entry.line}, id {entry.id}"
    lines = [f'{verb}: "{clip(entry.text, 600)}" ({save_notes.kind(entry)}, {where})']
    if verbose:
        lines += save_notes.reasons(result)
    if entry.outdated:
        lines.append(f"Outdated: {entry.outdated}")
    lines += save_notes.next_steps(result)
    for old in result.conflicts:
        lines.append(f'May conflict with "{clip(old.summary, 120)}".')
        lines.append(f"To replace that, send the same /remember with --supersedes {old.id}")
    for item in result.candidates[:5]:
        lines.append(f'Not closed: "{clip(item.summary, 120)}" (memroute done {item.id})')
    for item in [item for item in result.tidied if item.status in ENDED][:5]:
        lines.append(f'Archived as {item.status}: "{clip(item.summary, 120)}"')
    return "\n".join(lines)


def parse(typed: str) -> tuple[str, dict[str, Any]] | None:
    """Split a line into its quoted text and its options, or return None if it is not quoted."""
    before: dict[str, Any] = {}
    rest = _take_flags(typed, before).strip()
    closers = _CLOSERS.get(rest[:1], "")
    # Quotes may stand inside the text, so it ends at the first one that only flags follow.
    for end in (at for at, char in enumerate(rest) if at and char in closers):
        tail = rest[end + 1 :]
        if tail[:1].strip() or not _only_flags(tail):
            continue
        if _is_two_quotations(rest[1:end], closers):
            return None
        if left := _take_flags(tail, before).strip():
            raise UsageError(f"{clip(left, 40)!r} stands after the text, and belongs to no flag")
        return rest[1:end], before
    return None


def _only_flags(tail: str) -> bool:
    """Tell whether this looks like flags alone. A misspelt one counts, so that it gets an error."""
    at = 0
    while flag := _FLAG.match(tail, at):
        at = (_VALUE.match(tail, flag.end()) or flag).end()
    return not tail[at:].strip()


def _is_two_quotations(inside: str, closers: str) -> bool:
    """Tell whether the outer quotes are no pair, as in `"strict" is better than "loose"`."""
    inner = [at for at, char in enumerate(inside) if char in closers and char not in "'’"]
    if len(inner) < 2:
        return False
    first, last = inner[0], inner[-1]
    closes = inside[first - 1 : first].isalnum() and not inside[first + 1].isalnum()
    return closes and inside[last - 1].isspace()


def _take_flags(text: str, arguments: dict[str, Any]) -> str:
    """Read leading flags into `arguments`, and return what follows them."""
    at = 0
    while flag := _FLAG.match(text, at):
        name, at = f"--{flag[1]}", flag.end()
        if not (option := _OPTIONS.get(name)):
            raise UsageError(f"there is no flag {name}. The flags are {' '.join(_OPTIONS)}")
        if option.value is None:
            arguments[option.name] = name == option.flag
        elif value := _VALUE.match(text, at):
            given, at = value[value.lastindex or 0], value.end()
            earlier = arguments.get(option.name, ())
            arguments[option.name] = [*earlier, given] if option.repeats else given
        else:
            raise UsageError(f"{name} needs a value")
    return text[at:]
