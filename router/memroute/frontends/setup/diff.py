"""What changed in a host's file, without the tokens that other tools keep there."""

from __future__ import annotations

import difflib
import re

from memroute.frontends.setup.settings import HostFile

# A string of JSON or TOML, with the sign after it if it is a key.
_STRING = re.compile(r"""("(?:[^"\\]|\\.)*"|'[^']*')(\s*[:=])?""")


def shown_diff(file: HostFile) -> str:
    old, new = ((text or "").splitlines() for text in (file.before, file.text))
    lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
    return "\n".join(lines if file.path.endswith(".md") else _without_bystanders(lines))


def _without_bystanders(lines: list[str]) -> list[str]:
    """A line that only gains a comma, or holds the whole file, has values that did not change."""
    unchanged = _values(lines, "-") & _values(lines, "+")

    def hidden(string: re.Match[str]) -> str:
        return '"…"' if string[0] in unchanged else string[0]

    return [_STRING.sub(hidden, line) for line in lines]


def _values(lines: list[str], sign: str) -> set[str]:
    side = (line for line in lines if line.startswith(sign))
    return {string for line in side for string, is_key in _STRING.findall(line) if not is_key}
