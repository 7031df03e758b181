"""The keys of a comment or of frontmatter as an item's fields, and back."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from memroute.markdown.comment import KEYS, Comment, Value
from memroute.model.dates import parse_date
from memroute.model.entry import CURRENT, ENDED, StoredEntry

# Written where an entry must not inherit its file's date.
NO_DATE = "none"
_NOTHING = ("", NO_DATE, "null", "~", "never", "n/a", "-")
_ID = re.compile(r"[\w.-]{1,64}")
_STATUS_WORDS = {
    **{status: status for status in (*CURRENT, *ENDED)},
    **dict.fromkeys(("accepted", "approved", "adopted", "current", "open", "scheduled"), "active"),
    **dict.fromkeys(("todo", "pending", "blocked", "in-progress", "wip"), "active"),
    **dict.fromkeys(("draft", "proposal"), "proposed"),
    **dict.fromkeys(("superceded", "replaced"), "superseded"),
    **dict.fromkeys(("deprecated", "obsolete", "rejected", "withdrawn", "cancelled"), "invalid"),
}
# A finished task has ended, but what a finished document says still holds.
_FINISHED = ("complete", "completed", "closed", "resolved", "fixed", "shipped", "finished")
_OUTCOMES = {
    **dict.fromkeys(("success", "succeeded", "worked"), "success"),
    **dict.fromkeys(("failed", "failure", "fail"), "failed"),
}


def status_word(text: str, is_work: bool) -> str | None:
    """What another tool's status, such as "Superseded by ADR-7", plainly means."""
    words = re.findall(r"[a-z]+", text[:80].lower())
    for word in ("-".join(words[:2]), *words[:1]):
        if word in _FINISHED:
            return "done" if is_work else "active"
        if word in _STATUS_WORDS:
            return _STATUS_WORDS[word]
    return None


def read_keys(
    values: Mapping[str, Value], is_work: bool, fault: Callable[[str, str], None]
) -> dict[str, Any]:
    """The known keys as typed fields. `fault` hears of each value that had to be ignored."""
    fields: dict[str, Any] = {}
    for key, value in values.items():
        if key not in KEYS:
            continue
        if key in ("tags", "files"):
            fields[key] = _elements(value, key)
            continue
        text = (value if isinstance(value, str) else ", ".join(value)).strip()
        try:
            if key in ("valid_from", "valid_until", "ended", "last_seen"):
                fields[key] = None if text.lower() in _NOTHING else parse_date(text)
            elif text:
                fields[key] = _field(key, text, is_work)
        except ValueError as error:
            fault(key, f"{key} is ignored: {error}")
    return fields


def _field(key: str, text: str, is_work: bool) -> object:
    if key in ("rev", "seen"):
        if not re.fullmatch(r"[0-9]{1,9}", text):
            raise ValueError(f"{text!r} is not a whole number")
        return max(1, int(text))
    if key == "status":
        if status := status_word(text, is_work):
            return status
        raise ValueError(f"{text!r} is not one of {', '.join((*CURRENT, *ENDED))}")
    if key == "proposes" and text not in ENDED:
        raise ValueError(f"{text!r} is not one of {', '.join(ENDED)}")
    if key == "outcome":
        if text.lower() not in _OUTCOMES:
            raise ValueError(f"{text!r} is not success or failed")
        return _OUTCOMES[text.lower()]
    if key == "id":
        if not _ID.fullmatch(text):
            raise ValueError(f"{text!r} may hold only letters, digits, '.', '_' and '-'")
        return text.lower()
    return text


def _elements(value: Value, key: str) -> list[str]:
    if isinstance(value, str):
        spaced = key == "tags" and not re.search("[,;]", value)
        value = value.split() if spaced else re.split("[,;]", value.strip("[]"))
        value = [element.strip(" \"'") for element in value if element.lower() not in _NOTHING]
    return [element.removeprefix("#") if key == "tags" else element for element in value if element]


def keys_of(item: StoredEntry) -> dict[str, Value | None]:
    """Every key that states this item, with None for each that is at its default."""
    return {
        "id": item.id,
        "rev": str(item.rev) if item.rev > 1 else None,
        "valid_from": item.valid_from,
        "valid_until": item.valid_until,
        "status": item.status if item.status != "active" else None,
        "ended": item.ended,
        "reason": item.reason,
        "supersedes": item.supersedes,
        "proposes": item.proposes,
        "seen": str(item.seen) if item.seen > 1 else None,
        "last_seen": item.last_seen,
        "outcome": item.outcome,
        "tags": list(item.tags) or None,
        "files": list(item.files) or None,
        "agent": item.agent,
    }


def unknown_values(item: StoredEntry) -> dict[str, Any]:
    """The keys that memroute doesn't know, with their quotes and escapes undone."""
    return Comment("", {pair[0]: pair[1] for pair in item.unknown}, "").values()
