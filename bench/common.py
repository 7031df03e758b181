"""What the benchmarks share: reading a labelled set, and a home that is not the user's."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

_HOMES = {
    "HOME": "home",
    "USERPROFILE": "home",
    "XDG_CACHE_HOME": "cache",
    "MEMROUTE_HOME": "global",
    "CLAUDE_CONFIG_DIR": "claude",
}


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    """As bytes, since `str.splitlines` would also split at a U+2028 inside a string."""
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


@contextmanager
def scratch_home() -> Iterator[Path]:
    """A temporary folder that holds the home, the cache and the global store."""
    with tempfile.TemporaryDirectory() as root:
        environment = {name: os.path.join(root, folder) for name, folder in _HOMES.items()}
        with mock.patch.dict(os.environ, environment):
            yield Path(root)
