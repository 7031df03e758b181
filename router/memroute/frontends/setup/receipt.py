"""Notes of what was there but empty before init, which uninstall can't tell from the files.

They live in the cache. Without them, uninstall also drops an empty file, folder or key that init
only filled.
"""

import contextlib
import hashlib
import json
import os

from memroute.model.errors import MemrouteError
from memroute.project.paths import nearest_existing
from memroute.project.stores import cache_folder
from memroute.store import durable


def load(path: str) -> dict[str, str]:
    with contextlib.suppress(OSError, ValueError):
        blanks = json.loads(durable.read(_file(path)) or b"{}")
        if isinstance(blanks, dict) and all(isinstance(text, str) for text in blanks.values()):
            return blanks
    return {}


def save(path: str, blanks: dict[str, str]) -> None:
    with contextlib.suppress(OSError, MemrouteError, durable.ChangedError):
        old, new = durable.read(_file(path)), json.dumps(blanks).encode() if blanks else None
        if new != old:
            os.makedirs(cache_folder(), mode=0o700, exist_ok=True)  # as the index would make it
            durable.commit(_file(path), old, new)


def note_empty_folder(file: str) -> None:
    """Before `file` is made, note its nearest existing folder if that is empty."""
    folder = nearest_existing(os.path.dirname(file))
    with contextlib.suppress(OSError):
        if not os.listdir(folder):
            save(folder, {"": "folder"})


def remove_empty_folders(file: str, keep: str) -> None:
    """After `file` is removed, remove the empty folders above it that init made, up to `keep`."""
    folder = os.path.dirname(file)
    with contextlib.suppress(OSError):
        while folder != keep and not os.listdir(folder):
            if load(folder):
                save(folder, {})
                return
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def _file(path: str) -> str:
    name = hashlib.sha256(os.fsencode(path)).hexdigest()[:24]
    return os.path.join(cache_folder(), "wiring", f"{name}.json")
