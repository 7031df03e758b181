"""JSON, with or without comments, changed by splicing so that all other text stays as it is."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any

from memroute.model.errors import MemrouteError

Path = tuple[str | int, ...]

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_GAP = re.compile(rf"(?:\s+|{_COMMENT})*+", re.S)
_SCALAR = re.compile(rf"{_STRING}|[\w.+-]+")
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|{_COMMENT}", re.S)
_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")


@dataclass
class _Node:
    """A value's offsets in the text. `lead` is where its key starts, `comma` the one after it."""

    lead: int
    start: int
    end: int = 0
    comma: int | None = None
    key: str | int = 0
    children: list[_Node] = field(default_factory=list)


class JsonText:
    def __init__(self, text: str, newline: str, *, allows_comments: bool) -> None:
        self._newline = newline
        self._allows_comments = allows_comments
        self._load(text if text.strip() else "{}" + newline)
        if not isinstance(self.value, dict):
            raise MemrouteError("it is not a JSON object")

    def span(self, path: Path) -> str:
        """Get a value as it is written."""
        node = self._find(path)
        return self.text[node.start : node.end]

    def set_text(self, path: Path, text: str) -> None:
        node = self._find(path)
        self._splice((node.start, node.end, text))

    def set(self, path: Path, value: object) -> None:
        """Replace a value, or add it at the end of its parent, which must exist."""
        parent = self._find(path[:-1])
        if old := next((c for c in parent.children[::-1] if c.key == path[-1]), None):
            self._splice((old.start, old.end, json.dumps(value, ensure_ascii=False)))
            return
        close = parent.end - 1
        at = len(self.text[:close].rstrip())  # past any comment, which stays with its own line
        label = f"{json.dumps(path[-1])}: " if isinstance(path[-1], str) else ""
        outer = self._indent_at(parent.start)
        last = parent.children[-1] if parent.children else None
        if last and "\n" not in self.text[parent.start : close]:
            new = f" {label}{json.dumps(value, ensure_ascii=False)}"
        else:
            indent = self._indent_at(last.lead) if last else outer + self._indent_step
            lines = label + json.dumps(value, ensure_ascii=False, indent=self._indent_step)
            new = f"\n{lines}".replace("\n", self._newline + indent)
        if last is None:
            closing = self.text[at:close] if "\n" in self.text[at:close] else self._newline + outer
            self._splice((at, close, new + closing))
        elif last.comma is None:
            self._splice((last.end, last.end, ","), (at, at, new))
        else:
            self._splice((at, at, new + ","))

    def remove(self, path: Path) -> None:
        """Remove a value, with the space before it and one comma. This undoes `set`."""
        siblings, node = self._find(path[:-1]).children, self._find(path)
        start = len(self.text[: node.lead].rstrip())
        rest = self.text[node.end if node.comma is None else node.comma + 1 :].lstrip(" \t")
        if "\n" in self.text[start : node.lead] and not rest.startswith(("\r", "\n")):
            start = node.lead  # or the rest of this line could join a comment on the one above
        comma = node.comma if node.comma is not None or len(siblings) == 1 else siblings[-2].comma
        commas = [] if comma is None else [(comma, comma + 1, "")]
        self._splice(*sorted([(start, node.end, ""), *commas]))

    def _load(self, text: str) -> None:
        plain = text
        if self._allows_comments:
            for pattern in (_STRING_OR_COMMENT, _STRING_OR_LAST_COMMA):
                plain = pattern.sub(lambda m: m[1] or " " + "\n" * m[0].count("\n"), plain)
        try:
            self.value: Any = json.loads(plain)
            self.text = text
            self._root = self._parse(self._skip_gap(0))
        except json.JSONDecodeError as error:
            raise MemrouteError(f"line {error.lineno} is not valid JSON ({error.msg})") from None
        except (RecursionError, ValueError):
            raise MemrouteError("it is not valid JSON") from None

    def _parse(self, start: int) -> _Node:
        node = _Node(lead=start, start=start)
        if self.text[start] not in "{[":
            scalar = _SCALAR.match(self.text, start)
            if not scalar:
                raise ValueError(start)
            node.end = scalar.end()
            return node
        at = self._skip_gap(start + 1)
        while self.text[at] not in "}]":
            child = self._parse(at)
            child.key = len(node.children)
            if self.text[start] == "{":
                key = json.loads(self.text[at : child.end])
                child = self._parse(self._skip_gap(self._skip_gap(child.end) + 1))
                child.key, child.lead = key, at
            node.children.append(child)
            at = self._skip_gap(child.end)
            if self.text[at] == ",":
                child.comma, at = at, self._skip_gap(at + 1)
        node.end = at + 1
        return node

    def _skip_gap(self, at: int) -> int:
        gap = _GAP.match(self.text, at)
        return gap.end() if gap else at

    def _find(self, path: Path) -> _Node:
        node = self._root
        for key in path:  # of two equal keys, parsers take the last
            node = next(child for child in node.children[::-1] if child.key == key)
        return node

    def _indent_at(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    @property
    def _indent_step(self) -> str:
        members = self._root.children
        return (self._indent_at(members[0].lead) if members else "") or "  "

    def _splice(self, *splices: tuple[int, int, str]) -> None:
        text = self.text
        for start, end, new in reversed(splices):
            text = text[:start] + new + text[end:]
        self._load(text)
