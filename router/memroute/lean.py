"""The parts of the standard library that a hook needs, without the imports that it can't afford.

`json`, `re`, `sqlite3` and `datetime` together take about as long to import as Python takes to
start. Their work is done by C modules that load in a fraction of that, so the reading path calls
those, and gets `re` and `json` themselves only once it uses them.
"""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    import json
    import re
    import sqlite3
    from collections.abc import Callable
    from datetime import date
    from typing import Any
else:
    import _sqlite3 as sqlite3
    from _datetime import date

    class _Later:
        """A module that is imported when it is first used."""

        def __init__(self, name):
            self._name = name

        def __getattr__(self, attribute):
            value = self.__dict__[attribute] = getattr(__import__(self._name), attribute)
            return value

    json, re = _Later("json"), _Later("re")

__all__ = ["date", "dumps", "json", "loads", "re", "sqlite3"]


class _Scanning:
    """What `json.JSONDecoder` tells the C scanner."""

    strict = True
    object_hook = None
    parse_float = parse_constant = float
    parse_int = int

    def __init__(self, object_pairs_hook: Callable[[Any], object] | None) -> None:
        self.object_pairs_hook = object_pairs_hook


def _scanner(object_pairs_hook: Callable[[Any], object] | None = None) -> Any:
    return _json.make_scanner(_Scanning(object_pairs_hook))  # type: ignore[arg-type]


def _encoder(quote: Callable[[str], str]) -> Any:
    def refuse(value: object) -> None:
        raise TypeError(f"{type(value).__name__} is no JSON value")

    return _json.make_encoder(None, refuse, quote, None, ": ", ", ", False, False, True)


_scan = _scanner()
_encode = {True: _encoder(_json.encode_basestring_ascii), False: _encoder(_json.encode_basestring)}


def loads(text: str, object_pairs_hook: Callable[[Any], object] | None = None) -> Any:
    """Like `json.loads`, which is left to word the errors."""
    bare = text.strip(" \t\r\n")
    try:
        value, end = (_scanner(object_pairs_hook) if object_pairs_hook else _scan)(bare, 0)
        if end == len(bare):
            return value
    except (StopIteration, ValueError, SystemError):  # the last, while `json` is not yet imported
        pass
    return json.loads(text, object_pairs_hook=object_pairs_hook)


def dumps(value: object, ensure_ascii: bool = True) -> str:
    return "".join(_encode[ensure_ascii](value, 0))
