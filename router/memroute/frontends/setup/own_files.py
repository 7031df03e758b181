"""The files that init writes whole: skills, and a hook script. A checksum tells them as its own."""

import hashlib
import json
import re

from memroute.frontends.setup.launch import Chooser, Launch, from_program
from memroute.frontends.setup.settings import HostFile
from memroute.hosts.wiring import HookScript

_NOTE = "Written by `memroute init`, which replaces it unless it is edited: {}"
_MARKDOWN, _SCRIPT = f"\n<!-- {_NOTE} -->\n", f"\n// {_NOTE}\n"
_COMMAND = re.compile(r"(?m)(?<=^const MEMROUTE = )\[.*\](?=;)")


class NotOursError(Exception):
    """Something that init did not write is in the way, and is left alone."""


def put(file: HostFile, text: str | None) -> None:
    """Write a file, or with None remove it, unless it is someone else's."""
    if not _is_own(file):
        raise NotOursError("it was edited, or is another file of the same name")
    old = file.text or ""
    new = None if text is None else signed(file.path, text)
    # A formatter's layout stays, unless it has cost the frontmatter, which the host needs.
    if new is None or _words(old) != _words(new) or old.startswith("---") != new.startswith("---"):
        file.text = new


def signed(path: str, text: str) -> str:
    return text + _last_line(path, _words(text))


def _is_own(file: HostFile) -> bool:
    """Tell whether a file is missing, or has the words that some release of init wrote."""
    if file.text is None:
        return True
    opening = _last_line(file.path, "").partition(" ")[0]
    body, _, comment = file.text.replace("\r\n", "\n").rpartition(opening)
    # Release 0.1.0 took the checksum of the exact text.
    lines = (_last_line(file.path, form) for form in (_words(body), body))
    return any(line.split() == (opening + comment).split() for line in lines)


def _last_line(path: str, checked: str) -> str:
    line = _MARKDOWN if path.endswith(".md") else _SCRIPT
    return line.format(hashlib.sha256(checked.encode()).hexdigest()[:12])


def _words(text: str) -> str:
    """Keep only what no formatter changes: the letters and digits, but for a list's numbers."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<!\S)\d+\\?[.)](?!\S)", "", text)))


class ScriptHooks:
    def __init__(self, file: HostFile, script: HookScript) -> None:
        self._file = file
        with open(script.source, encoding="utf-8") as source:
            self._source = source.read()

    def launches(self) -> list[Launch | None]:
        if not (command := _COMMAND.search(self._file.text or "")):
            return []
        try:
            return [from_program([*map(str, json.loads(command[0]))])]
        except ValueError:
            return [None]

    def lacking(self) -> str:
        if not _is_own(self._file):
            return ""
        installed, shipped = (
            _COMMAND.sub("", text) for text in (self._file.text or "", self._source)
        )
        is_current = _words(installed).startswith(_words(shipped))
        return "" if is_current else "this release's hooks"

    def add(self, choose: Chooser) -> None:
        command = json.dumps(choose(next(iter(self.launches()), None)).program())
        put(self._file, _COMMAND.sub(lambda _: command, self._source))

    def remove(self) -> None:
        put(self._file, None)
