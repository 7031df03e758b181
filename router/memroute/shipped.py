"""Where the default configuration and templates are: in the wheel, or at a checkout's root."""

from __future__ import annotations

import os
from functools import cache
from zlib import crc32

from .lean import loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PACKAGE = os.path.dirname(os.path.abspath(__file__))
_IN_WHEEL = os.path.join(_PACKAGE, "_shipped")
_ROOT = _IN_WHEEL if os.path.isdir(_IN_WHEEL) else os.path.dirname(os.path.dirname(_PACKAGE))


def shipped(*parts: str) -> str:
    return os.path.join(_ROOT, *parts)


def shipped_json(name: str) -> Any:
    with open(shipped(name), encoding="utf-8") as file:
        return loads(file.read())


@cache
def build_stamp() -> int:
    """Tells one build of memroute from another, so that none trusts what another has cached."""
    files = [os.stat(shipped("config.json")), os.stat(shipped("cues.json"))]
    for package in ("", "files", "index", "routing", "rules", "brief"):
        folder = os.path.join(_PACKAGE, package, "")
        files += [os.stat(folder + n) for n in sorted(os.listdir(folder)) if n.endswith(".py")]
    # Two installations of one build differ in their times, and should share a cache all the same.
    is_checkout = _ROOT != _IN_WHEEL
    stats = [(found.st_size, is_checkout and found.st_mtime_ns) for found in files]
    return crc32(repr(stats).encode())
