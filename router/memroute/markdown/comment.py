"""The `<!-- key=value … -->` comment that ends an entry's first line."""

import json
import re
from collections.abc import Mapping

from memroute.model.entry import StoredEntry
from memroute.model.keys import BRACES, KEYS, Value, is_list_key, split_list
from memroute.text.display import encodable

_STRING = r'"(?:[^"\\]|\\.)*+"'
_KEY = r"[A-Za-z_][\w.-]*+"
# A value runs to the next key, so that a hand-typed `tags=a, b` or `reason=too slow` is whole.
_PAIR = re.compile(rf"({_KEY})\s*=((?:(?<=[=,\s\[]){_STRING}|\S|\s++(?!{_KEY}\s*=))*+)\s*")
# Nearly every comment is as memroute wrote it, and is read in a third of the time by these.
_PLAIN_PAIR = re.compile(r"([a-z_]++)=([\w./,-]++)")
_PLAIN_PAIRS = re.compile(rf"(?:{_PLAIN_PAIR.pattern} ?)+")
_ELEMENT = re.compile(rf"\s*+{_STRING}|(?:{BRACES}|[^,])+")
_BARE = re.compile(r'[^\s",<>{`\\]+')


class Comment:
    """A line, cut around its comment. `pairs` holds each value as it is written."""

    def __init__(self, before: str, pairs: dict[str, str], after: str) -> None:
        self.before = before
        self.pairs = pairs
        self.after = after

    @property
    def bare_line(self) -> str:
        return (self.before.rstrip() + self.after).rstrip()

    def values(self) -> dict[str, Value]:
        """Decode each value's quotes, escapes and commas."""
        return {
            key: _read_list(raw) if is_list_key(key) else _read_text(raw)
            for key, raw in self.pairs.items()
        }

    def changed(self, changes: Mapping[str, Value | None]) -> str:
        """Return the line with these keys set, or dropped where the value is None."""
        # A quote that never closes would swallow the keys that are written after it.
        pairs = {
            key: _write(raw) if '"' in re.sub(_STRING, "", raw) else raw
            for key, raw in self.pairs.items()
        }
        for key, value in changes.items():
            if value is None:
                pairs.pop(key, None)
            else:
                pairs[key] = _write(value)
        if "id" in pairs:
            pairs = {"id": pairs.pop("id"), **pairs}
        written = " ".join(f"{key}={raw}" for key, raw in pairs.items())
        gap = "" if self.pairs else " "
        return f"{self.before}{gap}<!-- {written} -->{self.after}"


def split_comment(line: str) -> Comment:
    """Cut a line around memroute's comment. Any other, or one in backticks, is part of the text."""
    start = line.rfind("<!--")
    end = line.find("-->", start + 4) if start >= 0 else -1
    if end >= 0:
        pairs = _parse_pairs(line[start + 4 : end].strip())
        after = line[end + 3 :]
        in_place = not after.strip() or ("id" in pairs and line.count("`", 0, start) % 2 == 0)
        if in_place and not pairs.keys().isdisjoint(KEYS):
            return Comment(line[:start], pairs, after)
    before = line.rstrip()
    return Comment(before, {}, line[len(before) :])


def unknown_values(item: StoredEntry) -> dict[str, Value]:
    """Decode the values of the entry's keys that memroute doesn't know."""
    return Comment("", {pair[0]: pair[1] for pair in item.unknown}, "").values()


def _parse_pairs(inside: str) -> dict[str, str]:
    if _PLAIN_PAIRS.fullmatch(inside):
        return dict(_PLAIN_PAIR.findall(inside))
    pairs = {}
    at = 0
    while at < len(inside):
        match = _PAIR.match(inside, at)
        if not match:
            return {}
        known = match[1].lower().replace("-", "_")
        pairs[known if known in KEYS else match[1]] = match[2].strip()
        at = match.end()
    return pairs


def _read_text(raw: str) -> str:
    if raw[:1].isalnum():
        return raw
    if raw.startswith('"'):
        try:
            return encodable(str(json.loads(raw)))
        except ValueError:
            pass
    return raw[1:-1] if len(raw) > 1 and raw[0] + raw[-1] in ('""', "''", "“”") else raw


def _read_list(raw: str) -> list[str]:
    elements: list[str] = []
    if raw.startswith("[") and raw.endswith("]"):
        raw = raw[1:-1]
    for element in map(str.strip, _ELEMENT.findall(raw)):
        quoted = element.startswith('"') and element.endswith('"')
        parts = [f'"{part.strip()}"' for part in split_list(element[1:-1])] if quoted else [element]
        elements += map(_read_text, parts)
    return [element for element in elements if element]


def _write(value: Value) -> str:
    """Encode a value, as a JSON string if need be, so that it can't end the comment."""
    if isinstance(value, list):
        return ",".join(_write(element).replace(",", "\\u002c") for element in value)
    if (
        _BARE.fullmatch(value)
        and value.isprintable()
        and value[0] not in "['“"
        and "--" not in value
    ):
        return value
    quoted = json.dumps(value, ensure_ascii=not value.isprintable())
    # A formatter would make two spaces one, and pair a backtick with one in the text.
    quoted = quoted.replace("  ", " \\u0020").replace("`", "\\u0060")
    return quoted.replace("--", "-\\u002d").replace("<", "\\u003c").replace(">", "\\u003e")
