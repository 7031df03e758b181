"""Where the default configuration and templates are: in the wheel, or at a checkout's root."""

from __future__ import annotations

import json
import os
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from zlib import crc32

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_IN_WHEEL = os.path.join(_PACKAGE, "_shipped")
_ROOT = _IN_WHEEL if os.path.isdir(_IN_WHEEL) else os.path.dirname(os.path.dirname(_PACKAGE))


def shipped(*parts: str) -> str:
    """Give the path of a file that comes with memroute."""
    return os.path.join(_ROOT, *parts)


def shipped_json(name: str) -> Any:
    with open(shipped(name), encoding="utf-8") as file:
        return json.loads(file.read())


@cache
def build_stamp() -> int:
    """Fingerprint this copy of memroute, so that none trusts an index that other code has made."""
    paths = [shipped("config.json"), shipped("cues.json")]
    for folder, children, names in os.walk(_PACKAGE):
        children[:] = [child for child in children if not child.startswith("_")]
        paths += (os.path.join(folder, name) for name in names)
    stats = [(found.st_size, found.st_mtime_ns) for found in map(os.stat, sorted(paths))]
    return crc32(repr((_PACKAGE, stats)).encode())


if TYPE_CHECKING:
    from jinja2 import Template


@lru_cache(maxsize=8)
def load_template(path: str) -> Template:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined
    )
    with open(path, encoding="utf-8") as file:
        return environment.from_string(file.read())
