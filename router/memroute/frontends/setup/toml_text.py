"""A server's table and settings in a TOML file, added and removed with the rest left as it is."""

import re
import tomllib
from typing import Any

import tomlkit

from memroute.model.errors import MemrouteError

_MARK = "  # added by memroute init"


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MemrouteError(f"it is not valid TOML ({error})") from None


def with_table(text: str, newline: str, parent: str, name: str, keys: dict[str, Any]) -> str:
    """Set these keys in a table, which is added at the end of the text if it is new."""
    expected = parse(text)
    is_new = name not in expected.setdefault(parent, {})
    expected[parent].setdefault(name, {}).update(keys)
    if is_new:
        block = f"[{parent}.{name}]\n{tomlkit.dumps(keys)}"
        if text:  # a file that ends without a line break still does, so that removal can tell
            block = f"\n{block}" if text.endswith("\n") else f"\n\n{block.rstrip()}"
        appended = text + block.replace("\n", newline)
        if _reads_as(appended, expected, parent):
            return appended
    document: Any = tomlkit.parse(text)
    if is_new:  # the parent is an inline table, which a header can't extend
        document[parent][name] = tomlkit.inline_table()
    document[parent][name].update(keys)
    return _verified(tomlkit.dumps(document), expected, parent)


def without_table(text: str, parent: str, name: str) -> str:
    expected = parse(text)
    del expected[parent][name]
    # The blank line before each header, and the lines up to its last key. Comments after that
    # belong to what follows, and tomlkit would drop them with the table.
    header = rf"[ \t]*\[{parent}\.{name}[\].].*"
    keys = r"(?:(?:\n[ \t]*(?:#.*|\r)?)*\n[ \t]*[^\s#\[].*)*"
    cut = re.sub(rf"(?m)^(?:\r?\n)?{header}{keys}\n?", "", text)
    if not text.endswith("\n"):
        cut = re.sub(r"\r?\n\Z", "", cut)
    if _reads_as(cut, expected, parent):
        return cut
    document: Any = tomlkit.parse(text)
    del document[parent][name]
    return _verified(tomlkit.dumps(document), expected, parent)


def with_setting(text: str, newline: str, key: str, value: Any) -> str:
    """Put a key before all tables, on a marked line, unless the user has set it."""
    if key in parse(text):
        return text
    at = text.find("\n") + 1 if text.startswith("#:") else 0  # an editor's directive stays first
    return text[:at] + tomlkit.dumps({key: value}).rstrip() + _MARK + newline + text[at:]


def without_setting(text: str, key: str) -> str:
    return re.sub(rf"(?m)^{key} *=.*{_MARK.strip()}\r?\n?", "", text, count=1)


def _reads_as(text: str, expected: dict[str, Any], parent: str) -> bool:
    try:
        return {parent: {}, **parse(text)} == expected
    except MemrouteError:
        return False


def _verified(text: str, expected: dict[str, Any], parent: str) -> str:
    if not _reads_as(text, expected, parent):
        raise MemrouteError(f"`{parent}` is laid out in a way that can't be changed safely")
    return text
