"""A file's frontmatter, read leniently with every value as text, and changed in place.

It is never loaded and dumped again, which would rewrite values and drop comments.
"""

import json
import re
from collections.abc import Mapping

from memroute.markdown import flattened
from memroute.markdown.text_file import Splice
from memroute.model import limits
from memroute.model.errors import MemrouteError
from memroute.model.keys import KEYS, Value
from memroute.text.display import encodable

# Hosts take a bare glob in these, as in `globs: *.ts`, though it is invalid YAML.
GLOB_KEYS = ("paths", "globs", "applyto", "apply_to", "filematchpattern")
_KEY_LINE = re.compile(r"""\s*["']?([^\W\d][\w .-]{0,40}?)["']?\s*[:：](?!//)\s*(.*)""")
_FOREIGN_KEY = re.compile(r"""[\s{]*["']?([\w -]+?)["']?\s*[=:]""")
# A first key must follow, or else the text only happens to open with + or {.
_FOREIGN_OPENINGS = {
    "TOML": re.compile(r"""\+{3,} *\n(?:\s*+#.*+)*+\s*+(?:[\w"'.-]+ *=|\[[\w.]+\]|\+{3})"""),
    "JSON": re.compile(r'\{ *\n\s*+"|\{ *".*[,}] *(?:\n(?!\{)|\Z)'),
}
_PLAIN = re.compile(r"(?:\w(?:[\w ./+-]*[\w./+-])?)?")
_LIST_ITEM = re.compile(r"\s*-(?:\s+(.*))?")


class Frontmatter:
    """The `values` of a file's opening block. `body` is the line after it, counted from 0."""

    def __init__(self, lines: list[str], path: str = "") -> None:
        self.path = path
        self.language = "YAML"
        self.values: dict[str, Value] = {}
        self.spans: dict[str, list[tuple[int, int]]] = {}
        self.merged: list[str] = []  # keys that a merge doubled, and whose one value is clear
        self.faults: list[tuple[int, str]] = []
        self.flattened: dict[str, str] = {}  # each key's line, if a formatter ran them together
        self.body = self._end = 0
        start = next((n for n, line in enumerate(lines) if line.strip()), 0)
        if restored := lines and flattened.restore(lines, start):
            self._read_flattened(*restored)
        elif lines and _is_fence(lines[start]) and self._find_end(lines, start + 1):
            self._read_yaml(lines, start + 1)
        elif lines and lines[start].startswith(("+++", "{")):
            opening = "\n".join(lines[start : start + 50])
            for language, pattern in _FOREIGN_OPENINGS.items():
                if pattern.match(opening):
                    self._read_foreign(language, lines, start)

    def line_of(self, key: str) -> int:
        return self.spans.get(key, [(0, 0)])[0][0]

    def text(self, *keys: str) -> str:
        """Return the value of the first of these keys that has one."""
        value = next((self.values[key] for key in keys if self.values.get(key)), "")
        return value if isinstance(value, str) else ", ".join(value)

    def changed(self, changes: Mapping[str, Value | None]) -> list[Splice]:
        """Plan the splices that set these keys, or drop them where the value is None."""
        if self.language != "YAML":
            cause = f"its frontmatter is {self.language}, and memroute writes only YAML"
            raise MemrouteError(f"can't change {self.path}: {cause}. Edit the file by hand.")
        if self.flattened:
            new = {
                key: value is not None and key_line(key, value) for key, value in changes.items()
            }
            yaml = [line for line in (self.flattened | new).values() if isinstance(line, str)]
            return [Splice(start=0, end=self.body, lines=["---", *yaml, "---"])]
        splices = []
        added = []
        for key, value in changes.items():
            lines = [] if value is None else [key_line(key, value)]
            for start, end in self.spans.get(key, ()):
                splices.append(Splice(start=start, end=end, lines=lines))
                lines = []
            added += lines
        if added and not self.body:
            added = ["---", *added, "---", ""]
        return [*splices, Splice(start=self._end, end=self._end, lines=added)]

    def _find_end(self, lines: list[str], first: int) -> bool:
        """Find where the YAML ends, closed or not. Return False for text between two dividers."""
        content = next((s for s in lines[first:] if s.strip() and not s.startswith("#")), "")
        if not _KEY_LINE.fullmatch(content):
            return False
        gap = None  # where the keys stop, should no closing line come
        stray = in_list = False
        for number in range(first, len(lines)):
            line = lines[number]
            if _is_fence(line) or line.rstrip() == "...":
                self._end, self.body = number, number + 1
                return True
            key = _KEY_LINE.fullmatch(line)
            fits = key or line[:1].isspace() or (in_list and _LIST_ITEM.fullmatch(line))
            if not line.strip() or line.startswith("#"):
                gap = gap or number
                stray = stray or not line.strip()
            elif fits:
                in_list = not key[2].strip() if key and not line[0].isspace() else in_list
            elif stray or "<!--" in line:
                gap = gap or number
                break
        gap = gap or len(lines)
        if not _KEY_LINE.fullmatch(lines[first]):
            return False
        self._end = self.body = gap
        cause = "the frontmatter has no closing ---; add one after its keys"
        self.faults.append((first - 1, cause))
        return True

    def _read_flattened(self, yaml: list[str], body: int) -> None:
        self.body = body
        for line in yaml:
            key, _, rest = line.partition(": ")
            self.flattened[name := _normal_key(key)] = line.rstrip()
            self.values.update(self._parse_value(name, rest, [], 0))

    def _read_foreign(self, language: str, lines: list[str], start: int) -> None:
        """Read a TOML or JSON block, which is parsed whole and so counts whole or not at all."""
        from memroute.markdown.foreign import read_block

        loaded, length, fault = read_block(language, lines[start:])
        self.language, self.body = language, start + length
        if fault:
            self.faults.append((start, f"the frontmatter is {fault}, and is not read"))
        for name, value in loaded.items():
            self.values.update(_flattened(_normal_key(name), value))
        for number in range(start, self.body):
            if key := _FOREIGN_KEY.match(lines[number][:80]):
                self.spans.setdefault(_normal_key(key[1]), [(number, number + 1)])

    def _read_yaml(self, lines: list[str], first: int) -> None:
        """Parse one key at a time, so that a value that is invalid YAML costs no other key."""
        if sum(map(len, lines[first : self._end])) > limits.FRONTMATTER_CHARACTERS:
            cause = f"over the limit of {limits.FRONTMATTER_CHARACTERS:,} characters"
            self.faults.append((first, f"the frontmatter is {cause}, and is not read"))
            return
        opening = next(line for line in lines[first:] if line.strip())
        indent = len(opening) - len(opening.lstrip())
        starts = [
            (number, key)
            for number in range(first, self._end)
            if not lines[number][indent : indent + 1].isspace()
            and (key := _KEY_LINE.fullmatch(lines[number]))
        ]
        ends = [*(number for number, _ in starts[1:]), self._end]
        for (start, key), end in zip(starts, ends, strict=False):
            while end > start + 1 and (not lines[end - 1].strip() or lines[end - 1][0] == "#"):
                end -= 1
            name = _normal_key(key[1])
            self.spans.setdefault(name, []).append((start, end))
            values = self._parse_value(name, key[2], lines[start + 1 : end], start)
            for flat, value in values.items():
                self._add_value(flat, value, start)

    def _add_value(self, name: str, value: Value, line: int) -> None:
        known = self.values.get(name)
        if name not in self.values:
            self.values[name] = value
        elif (joined := _joined(name, known or "", value)) is not None:
            self.values[name] = joined
            self.merged += [name] * (name in KEYS or name in ("category", "priority"))
        else:
            self.faults.append((line, f"{name} is given twice; the first is used"))

    def _parse_value(self, name: str, rest: str, more: list[str], line: int) -> dict[str, Value]:
        if not more and _PLAIN.fullmatch(rest.rstrip()):
            return {name: rest.rstrip()}
        if cause := _exceeded_limit("\n".join([rest, *more])):
            self.faults.append((line, f"{name} {cause}, and was read as text"))
            return _read_leniently(name, rest, more)
        import yaml

        try:
            # The base loader builds only strings, lists and dicts: no dates, booleans or objects.
            loaded = yaml.load("\n".join([f"k: {rest}", *more, ""]), yaml.BaseLoader)["k"]
        except (yaml.YAMLError, RecursionError, ValueError) as error:
            cause = getattr(error, "problem", None) or "it can't be parsed"
            fault = f"{name} is invalid YAML ({cause}) and was read as text; put it in quotes"
            if name not in GLOB_KEYS:
                self.faults.append((line, fault))
            return _read_leniently(name, rest, more)
        return _flattened(name, loaded)


def _joined(name: str, ours: Value, theirs: Value) -> Value | None:
    """Merge two values of one key, as both sides of a git merge leave them. None if they clash."""
    if not ours or not theirs or ours == theirs:
        return ours or theirs
    if isinstance(ours, list) or isinstance(theirs, list):
        both = (value if isinstance(value, list) else [value] for value in (ours, theirs))
        return list(dict.fromkeys(element for value in both for element in value))
    merge = KEYS[name].merge if name in KEYS else None
    return merge(ours, theirs) if merge else None


def _exceeded_limit(yaml: str) -> str | None:
    if re.search(r"(?:^|[\s\[{,])&\w", yaml) and re.search(r"(?:^|[\s\[{,])\*\w", yaml):
        return "uses YAML aliases, whose limit is none"
    depth = deepest = 0
    for bracket in re.findall(r"[\[\]{}]", yaml):
        depth = depth + 1 if bracket in "[{" else max(0, depth - 1)
        deepest = max(deepest, depth)
    indents = {len(line) - len(line.lstrip(" -?")) for line in yaml.split("\n")}
    most = limits.FRONTMATTER_NESTING
    if max(deepest, len(indents), max(indents) // 8) > most:
        return f"is nested past the limit of {most} levels"
    return None


def _read_leniently(name: str, rest: str, more: list[str]) -> dict[str, Value]:
    """Read invalid YAML by its look: as nested keys, as a list, or as plain text."""
    nested = [key for line in more if (key := _KEY_LINE.fullmatch(line))]
    if not rest.strip() and nested:
        return {f"{name}.{_normal_key(key[1])}": key[2].strip(" \"'") for key in nested}
    listed = [item[1] or "" for line in more if (item := _LIST_ITEM.fullmatch(line))]
    if not rest.strip() and listed:
        return {name: listed}
    return {name: " ".join(part.strip() for part in (rest, *more)).strip(" \"'")}


def _flattened(name: str, value: object) -> dict[str, Value]:
    """Turn a parsed value into text, and each key of a mapping into one named `name.key`."""
    if isinstance(value, dict):
        return {f"{name}.{_normal_key(key)}": _as_text(inner) for key, inner in value.items()}
    return {name: _as_text(value)}


def _as_text(value: object) -> Value:
    if isinstance(value, list):
        return [str(_as_text(item)) for item in value if not isinstance(item, list | dict)]
    text = "" if value is None or isinstance(value, dict) else encodable(str(value).strip())
    return text.lower() if isinstance(value, bool) else text


def _normal_key(key: str) -> str:
    return re.sub(r"[ -]+|(?<=[a-z])(?=(?:From|Until|Seen)$)", "_", key.strip()).lower()


def _is_fence(line: str) -> bool:
    bare = line.strip()
    return len(bare) >= 3 and not bare.strip("-")


def key_line(key: str, value: Value) -> str:
    written = f"[{', '.join(map(_scalar, value))}]" if isinstance(value, list) else _scalar(value)
    return f"{key}: {written}".rstrip()


def _scalar(value: str) -> str:
    if _PLAIN.fullmatch(value):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)
