"""The table of an entry's keys, as they stand in its comment, its frontmatter or an export.

A new key takes a field of the same name on `StoredEntry`, and a row in `KEYS`.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from memroute.model import limits
from memroute.model.dates import parse_date
from memroute.model.entry import CURRENT, ENDED, GUARDS, StoredEntry
from memroute.model.record import Record

Value = str | list[str]

# Written where an entry must not inherit its file's date.
NO_DATE = "none"
# The key for the words of a text that a formatter might respell. It is no field of an entry.
AS_TYPED = "as_typed"
_NOTHING = ("", NO_DATE, "null", "~", "never", "n/a", "-")
_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
BRACES = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_ID = re.compile(r"[\w.-]{1,64}")
_STATUS_WORDS = {
    **{status: status for status in (*CURRENT, *ENDED)},
    **dict.fromkeys(("accepted", "approved", "adopted", "current", "open", "scheduled"), "active"),
    **dict.fromkeys(("todo", "pending", "blocked", "in-progress", "wip"), "active"),
    **dict.fromkeys(("draft", "proposal"), "proposed"),
    **dict.fromkeys(("superceded", "replaced"), "superseded"),
    **dict.fromkeys(("deprecated", "obsolete", "rejected", "withdrawn", "cancelled"), "invalid"),
    **dict.fromkeys(("canceled", "declined", "abandoned", "retired", "revoked"), "invalid"),
    **dict.fromkeys(("obsoleted", "reverted", "outdated", "no-longer", "not-accepted"), "invalid"),
}
# A finished task has ended, but what a finished document says still holds.
_FINISHED = ("complete", "completed", "closed", "resolved", "fixed", "shipped", "finished")
_LATER_STATUS = (
    r"(?im)(?:[\n,;.(→>—–]| -|\b(?:now|then|later))[\d\W_]{0,20}?"
    r"((?:super[sc]eded|replaced)(?=\W{1,4}(?:by|on)\b|\W*$)"
    r"|(?:accepted|deprecated|obsolete|rejected|withdrawn|retired|reverted|abandoned)"
    r"(?=\W*$|[*_]*:? [-–—(\d]|: | (?:on|in|by|since|as)\b))"
)
_PARTLY_ENDED = (
    r"(?i)\b(?:part(?:ly|ially|ial|s?)|mostly|largely|sections?|points?|items?|clauses?|some)\b"
    r"[^\n]{0,60}\b(?:super[sc]eded|replaced|deprecated|obsolete)\b|\bamended\b"
    r"|\b(?:super[sc]eded|replaced|deprecated)\b[^\n]{0,120}"
    r"\b(?:in parts?|partly|partial(?:ly)?|only|except|still (?:holds?|appl\w+|stands?))\b"
)
# What a status says of other records, up to a sentence on this one's own successor.
_OF_OTHERS = r"(?im)\b(?:super[sc]edes|replaces|amends)\b.*?(?=$|[.;] super[sc]eded by)"
_OUTCOMES = {
    **dict.fromkeys(("success", "succeeded", "worked"), "success"),
    **dict.fromkeys(("failed", "failure", "fail"), "failed"),
}


def status_word(text: str, is_work: bool) -> str | None:
    """Translate another tool's status, such as "Superseded by ADR-7", into one of ours.

    What is struck through does not count, and a later "Deprecated" overrides "Accepted".
    """
    if text in _STATUS_WORDS:
        return _STATUS_WORDS[text]
    standing = re.sub(r"~~.*?~~|<(?:del|s|strike)>.*?</\w+>", "", text[:1000]).strip()
    if not standing:
        return "invalid" if text.strip() else None
    if is_work:
        return _opening_status(standing, is_work)
    lines = _own_words(standing).split("\n")
    whole = "\n".join("accepted" if is_partly_ended(line) else line for line in lines)
    found = [_opening_status(s, is_work) for s in (whole, *re.findall(_LATER_STATUS, whole))]
    return min(filter(None, found), key=(*ENDED, *CURRENT).index, default=None)


def is_partly_ended(status: str) -> bool:
    return re.search(_PARTLY_ENDED, _own_words(status[:1000])) is not None


def _own_words(status: str) -> str:
    """Leave out of a status the titles of the records that it links to, and what it replaces."""
    return re.sub(_OF_OTHERS, "", re.sub(r"(?<=by )\[[^\[\]]*\]\([^()]*\)", "it", status))


def _opening_status(text: str, is_work: bool) -> str | None:
    words = re.findall(r"[a-z]+", text[:80].lower())
    for word in ("-".join(words[:2]), *words[:1]):
        if word in _FINISHED:
            return "done" if is_work else "active"
        if word in _STATUS_WORDS:
            return _STATUS_WORDS[word]
    return None


def _read_id(text: str) -> str:
    if not _ID.fullmatch(text):
        raise ValueError(f"{text!r} may hold only letters, digits, '.', '_' and '-'")
    return text.lower()


def _read_count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise ValueError(f"{text!r} is not a whole number")
    return max(1, int(text))


def _read_flag(text: str) -> bool:
    return _one_of(text.lower(), (*_YES, *_NO)) in _YES


def _write_flag(flag: bool) -> str:
    return "true" if flag else "false"


def _read_date(text: str) -> str | None:
    return None if text.lower() in _NOTHING else parse_date(text)


def _read_status(text: str) -> str:
    return _one_of(status_word(text, is_work=False) or text, (*CURRENT, *ENDED))


def _one_of(text: str, choices: tuple[str, ...]) -> str:
    if text not in choices:
        raise ValueError(f"{text!r} is not one of {', '.join(choices)}")
    return text


def _read_outcome(text: str) -> str:
    if text.lower() not in _OUTCOMES:
        raise ValueError(f"{text!r} is not success or failed")
    return _OUTCOMES[text.lower()]


def split_list(text: str, separators: str = ",") -> list[str]:
    """Split a text at its separators, but not inside the braces of a glob such as `*.{js,ts}`."""
    return re.findall(rf"(?:{BRACES}|[^{separators}])+", text)


def _read_list(value: Value, by_spaces: bool = False) -> list[str]:
    if isinstance(value, str):
        value = value.split() if by_spaces else split_list(value.strip("[]"), ",;")
        value = [element.strip(" \"'") for element in value if element.lower() not in _NOTHING]
    return list(filter(None, value))


def _read_files(value: Value) -> list[str]:
    """Read paths and globs. A comma inside braces, as in `*.{ts,tsx}`, separates nothing."""
    if isinstance(value, str) and not value.startswith("["):
        value += ","  # so that `*.[ch]` is not taken for the end of a list
    files: list[str] = []
    waiting: list[str] = []
    for element in _read_list(value):
        waiting.append(element)
        joined = ",".join(waiting)
        if joined.count("{") <= joined.count("}") or len(joined) > limits.GLOB_CHARACTERS:
            files.append(joined.replace(", ", ",") if "{" in joined else joined)
            waiting = []
    return files + waiting


def _read_tags(value: Value) -> list[str]:
    by_spaces = "," not in value and ";" not in value
    return [tag.removeprefix("#") for tag in _read_list(value, by_spaces)]


def _read_phrases(value: Value) -> list[str]:
    """Read commands or error messages. A comma in one is part of it."""
    return [phrase for phrase in ([value] if isinstance(value, str) else value) if phrase.strip()]


def _read_guard(text: str) -> str | None:
    return None if text.lower() in (*_NO, *_NOTHING) else _one_of(text.lower(), GUARDS)


def _highest(*values: object) -> object:
    """Pick the highest count or the latest date, also where it is given as text."""
    return max(values, key=lambda value: (len(str(value)), str(value)))


def _ended_first(*statuses: str) -> str:
    return min(statuses, key=lambda status: (status not in ENDED, status))


class Key(Record):
    """How one key is read, written, inherited and merged."""

    read: Callable[[Any], object] = str  # raises ValueError, naming the cause, for a bad value
    write: Callable[[Any], Value] = str  # `list` for a list; the field's default is not written
    inherited: bool = False  # the entries of a file take it from the frontmatter
    merge: Callable[[Any, Any], Any] | None = None  # settles a key that a git merge has doubled
    pooled: bool = False  # the winning copy of an id takes the `merge` of all the copies' values
    breaks_ties: bool = False  # of copies that are otherwise equal, the one that has it wins


KEYS = {
    "id": Key(read=_read_id),
    "was": Key(read=_read_id, merge=min),
    "rev": Key(read=_read_count, merge=_highest),
    "earlier": Key(read=_read_list, write=list),
    "valid_from": Key(read=_read_date, inherited=True, merge=min),
    "valid_until": Key(read=_read_date, inherited=True),
    "scheduled": Key(read=_read_flag, write=_write_flag),
    "status": Key(read=_read_status, inherited=True, merge=_ended_first),
    "ended": Key(read=_read_date, inherited=True, merge=min),
    "reason": Key(merge=min),
    "supersedes": Key(breaks_ties=True),
    "proposes": Key(read=lambda text: _one_of(text, ENDED)),
    "seen": Key(read=_read_count, merge=_highest, pooled=True),
    "last_seen": Key(read=_read_date, merge=_highest, pooled=True),
    "outcome": Key(read=_read_outcome, inherited=True, breaks_ties=True),
    "tags": Key(read=_read_tags, write=list, inherited=True, breaks_ties=True),
    "files": Key(read=_read_files, write=list, inherited=True, breaks_ties=True),
    "agent": Key(inherited=True, breaks_ties=True),
    "always": Key(read=_read_flag, write=_write_flag, inherited=True, breaks_ties=True),
    "on": Key(read=_read_phrases, write=list, inherited=True, breaks_ties=True),
    "on_error": Key(read=_read_phrases, write=list, inherited=True, breaks_ties=True),
    "guard": Key(read=_read_guard, inherited=True, breaks_ties=True),
    "holds_while": Key(inherited=True, breaks_ties=True),
    "not_secret": Key(read=_read_flag, write=_write_flag, breaks_ties=True),
    "on_request": Key(read=_read_flag, write=_write_flag, inherited=True),
    "step": Key(read=_read_count),
    "source_line": Key(read=_read_count, merge=_highest),
}


def is_list_key(name: str) -> bool:
    return name in KEYS and KEYS[name].write is list


def read_keys(
    values: Mapping[str, Value], is_work: bool, fault: Callable[[str, str], None]
) -> dict[str, Any]:
    """Turn the known keys into fields. Call `fault(key, cause)` for each value that is ignored."""
    fields: dict[str, Any] = {}
    for name, value in values.items():
        if (key := KEYS.get(name)) is None:
            continue
        text = (value if isinstance(value, str) else ", ".join(value)).strip()
        if name == "status" and is_work:
            text = status_word(text, is_work) or text
        try:
            if key.write is list:
                fields[name] = key.read(value)
            elif text or key.read is _read_date:  # an empty date overrides an inherited one
                fields[name] = key.read(text)
        except ValueError as error:
            fault(name, f"{name} is ignored: {error}")
    return fields


def keys_of(item: StoredEntry) -> dict[str, Value | None]:
    """Turn an entry's fields into keys, with None for each that is at its default."""
    keys: dict[str, Value | None] = {}
    for name, key in KEYS.items():
        value = getattr(item, name)
        is_default = value in (getattr(StoredEntry, name, None), [])
        keys[name] = None if is_default else key.write(value)
    return keys
