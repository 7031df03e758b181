"""Editing a host's settings file, and showing the change."""

import difflib
import os
import re
from typing import Any

from memroute.frontends.setup import toml_text
from memroute.hosts.table import HostConfig
from memroute.markdown.text_file import TextFile
from memroute.model.errors import MemrouteError
from memroute.store import durable
from memroute.text.json_text import JsonText, Path

_EMPTY = re.compile(r"\s*(?:\{\s*\}|\[\s*\])?\s*")
_ONLY_SCHEMA = re.compile(r'\s*\{\s*"\$schema"\s*:\s*"[^"]*"[\s,]*\}\s*')
# A string of JSON or TOML, with the sign after it if it is a key.
_STRING = re.compile(r"""("(?:[^"\\]|\\.)*"|'[^']*')(\s*[:=])?""")


class HostFile:
    """A host's file, edited in memory. `text` is None if there is no file.

    `blanks` holds what was there but empty before init filled it: the file, or an object or list in
    it. Removal puts those back, and drops whatever else it leaves empty.
    """

    def __init__(self, config: HostConfig, path: str, blanks: dict[str, str] | None = None) -> None:
        if not config.allows(path):
            raise MemrouteError("it links out of the project's files")
        try:
            self.raw = durable.read(path)
        except OSError as error:
            raise MemrouteError(f"it can't be read ({error.strerror})") from None
        if self.raw is None and os.path.islink(path):
            raise MemrouteError("it is a link that leads nowhere")
        self._source = TextFile(self.raw or b"")
        if self._source.garbled or not self._source.is_utf8:
            raise MemrouteError("it is not UTF-8")
        self.config = config
        self.path = path
        self.blanks = dict(blanks or {})
        self.before = self.text = None if self.raw is None else self._source.text

    def encoded(self) -> bytes | None:
        return None if self.text is None else self._source.encode(self.text)

    def get(self, path: Path, kind: type = object) -> Any:
        """Get a value, or None if it is missing. Raise if it or a parent has the wrong type."""
        value: Any = toml_text.parse(self.text or "") if self._is_toml else self._json().value
        for depth, key in enumerate(path, 1):
            if isinstance(key, str) and key not in value:
                return None
            value = value[key]
            wanted = kind if depth == len(path) else _container_type(path[depth])
            if not isinstance(value, wanted):
                shape = "a list" if wanted is list else "an object"
                raise MemrouteError(f"`{_dotted(path[:depth])}` in it is not {shape}")
        return value

    def update(self, path: Path, keys: dict[str, Any]) -> None:
        """Set some keys of an object, which is made if need be."""
        if self._is_toml:
            self._note_blank_file()
            parent, name = map(str, path)
            newline = self._source.newline
            self.text = toml_text.with_table(self.text or "", newline, parent, name, keys)
        elif (old := self.get(path, dict)) is None:
            self._add(path, keys)
        else:
            for key, value in keys.items():
                if old.get(key) != value:
                    self._add((*path, key), value)

    def add_settings(self) -> None:
        """Set what the host needs beside the server. It goes when the server does."""
        for key, value in self.config.host.settings:
            self.text = toml_text.with_setting(self.text or "", self._source.newline, key, value)

    def append(self, path: Path, value: object) -> None:
        old = self.get(path, list)
        if old is None:
            self._add(path, [value])
        else:
            self._add((*path, len(old)), value)

    def remove(self, path: Path) -> None:
        if self._is_toml:
            self.text = toml_text.without_table(self.text or "", str(path[0]), str(path[1]))
            for key, _ in self.config.host.settings:
                self.text = toml_text.without_setting(self.text, key)
        else:
            document = self._json()
            document.remove(path)
            while (path := path[:-1]) and _EMPTY.fullmatch(document.span(path)):
                if _dotted(path) in self.blanks:
                    document.set_text(path, self.blanks.pop(_dotted(path)))
                    break
                document.remove(path)
            self.text = document.text
        if self._is_blank(self.text):
            self.text = self.blanks.pop("", self.text if os.path.islink(self.path) else None)

    def _add(self, path: Path, value: object) -> None:
        self._note_blank_file()
        while self.get(path[:-1]) is None:
            path, value = path[:-1], {path[-1]: value}
        document = self._json()
        if path[:-1] and _EMPTY.fullmatch(parent := document.span(path[:-1])):
            self.blanks[_dotted(path[:-1])] = parent
        document.set(path, value)
        self.text = document.text

    def _note_blank_file(self) -> None:
        if self.text is None:
            self.blanks.clear()
        elif self._is_blank(self.text):
            self.blanks = {"": self.text}

    def _is_blank(self, text: str) -> bool:
        only_schema = self.config.host.adds_schema and _ONLY_SCHEMA.fullmatch(text)
        return bool(only_schema or _EMPTY.fullmatch(text))

    @property
    def _is_toml(self) -> bool:
        return self.path.endswith(".toml")

    def _json(self) -> JsonText:
        comments = self.config.host.allows_comments
        return JsonText(self.text or "", self._source.newline, allows_comments=comments)


def _container_type(key: str | int) -> type:
    return dict if isinstance(key, str) else list


def _dotted(path: Path) -> str:
    return ".".join(map(str, path))


def safe_diff(file: HostFile) -> str:
    """Show a file's change as a diff, without the tokens that other tools keep there."""
    old, new = ((text or "").splitlines() for text in (file.before, file.text))
    lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
    return "\n".join(lines if file.path.endswith((".md", ".js")) else _hide_unchanged_values(lines))


def _hide_unchanged_values(lines: list[str]) -> list[str]:
    """Blank the strings on both sides of a diff, as on a line that only gains a comma."""
    unchanged = _values(lines, "-") & _values(lines, "+")

    def hidden(string: re.Match[str]) -> str:
        return '"…"' if string[0] in unchanged else string[0]

    return [_STRING.sub(hidden, line) for line in lines]


def _values(lines: list[str], sign: str) -> set[str]:
    side = (line for line in lines if line.startswith(sign))
    return {string for line in side for string, is_key in _STRING.findall(line) if not is_key}
