"""Where the default configuration and templates are: in the wheel, or at a checkout's root."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from zlib import crc32

from memroute.model.hints import TYPE_CHECKING, Any

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_IN_WHEEL = os.path.join(_PACKAGE, "_shipped")
_ROOT = _IN_WHEEL if os.path.isdir(_IN_WHEEL) else os.path.dirname(os.path.dirname(_PACKAGE))
_ABOVE_THE_INDEX = ("frontends", "actions", "transfer")  # what fills it may not import these


def shipped(*parts: str) -> str:
    """Give the path of a file that comes with memroute."""
    return os.path.join(_ROOT, *parts)


def shipped_json(name: str) -> Any:
    with open(shipped(name), encoding="utf-8") as file:
        return json.loads(file.read())


@cache
def build_stamp() -> int:
    """Fingerprint this copy of memroute, so that none trusts an index that other code has made."""
    return crc32(os.fsencode(_PACKAGE) + (_installed_record() or _sizes_and_times()))


def _installed_record() -> bytes:
    """Read the installer's list of a wheel's files and hashes. It spares a hook 300 `stat`s."""
    packages, record = os.path.dirname(_PACKAGE), b""
    with suppress(OSError):
        for name in sorted(os.listdir(packages)) if _ROOT == _IN_WHEEL else ():
            if name.startswith("memroute-") and name.endswith(".dist-info"):
                with open(os.path.join(packages, name, "RECORD"), "rb") as file:
                    record += file.read()
    return record


def _sizes_and_times() -> bytes:
    stats = [os.stat(shipped("config.json")), os.stat(shipped("cues.json")), *_stats(_PACKAGE)]
    return b"%d" % sum(stat.st_size + stat.st_mtime_ns for stat in stats)


def _stats(folder: str) -> Iterator[os.stat_result]:
    """Stat each file of code below a folder, if it can bear on the index."""
    for child in os.scandir(folder):
        if not child.is_dir():
            yield child.stat()
        elif not child.name.startswith("_") and child.name not in _ABOVE_THE_INDEX:
            yield from _stats(child.path)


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
