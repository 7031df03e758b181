"""Paths: one spelling where Windows and macOS take several, and finding one by a part of it."""

import os
import re
from collections.abc import Iterable


def plain(path: str) -> str:
    r"""On Windows, spell `\\?\C:\a` and Git Bash's `/c/a` with a plain drive letter."""
    if os.name != "nt":
        return path
    if drive := re.match(r"[\\/]{2}\?[\\/]([A-Za-z]):[\\/]|/([A-Za-z])(?:/|$)", path):
        return f"{(drive[1] or drive[2]).upper()}:\\{path[drive.end() :]}"
    return path


def relative(path: str, folder: str) -> str:
    """Spell a path from a folder, with forward slashes. One on another drive stays whole."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:
        return path.replace(os.sep, "/")


def nearest_existing(path: str) -> str:
    """Give a path if it is there, or else the nearest one above it that is."""
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path


def by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    """Group paths with forward slashes by their last name, in order."""
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(path.rpartition("/")[2], []).append(path)
    return groups


def as_on_disk(path: str, folder: str) -> str:
    """Spell a path from a folder above it, each name that exists in its own letter case."""
    names = []
    for name in relative(path, folder).split("/"):
        names.append(_own_name(folder, name))
        folder = os.path.join(folder, name)
    return "/".join(names)


def _own_name(folder: str, name: str) -> str:
    # Where letter case counts, this spares the listing.
    if not os.path.lexists(os.path.join(folder, name.swapcase())):
        return name
    try:
        alike = [each for each in os.listdir(folder) if each.lower() == name.lower()]
    except OSError:
        return name
    is_same = len(alike) == 1 and os.path.lexists(os.path.join(folder, name))
    return alike[0] if is_same else name
