"""Whether a memory is tied to a file of the project."""

from __future__ import annotations

from memroute.model.entry import StoredEntry

# So many files have these names that the name alone points at none of them.
_COMMON_STEMS = ("index", "__init__", "main", "mod", "lib", "utils", "types", "page", "route")


def applies_to(item: StoredEntry, path: str) -> bool:
    """By its `files` key (this file, a folder above it or a file below it), or by its words."""
    if any(f"{path}/".startswith(f"{f}/") or f.startswith(f"{path}/") for f in item.files):
        return True
    name = path.rpartition("/")[2]
    if name not in item.text or not ("." in path or "/" in path or path.endswith("file")):
        return False
    return any(named == path or _is_end_of(path, named) for named in _paths_in(item.text, name))


def _is_end_of(path: str, named: str) -> bool:
    stem, dot, _ = named.partition(".")
    return path.endswith(f"/{named}") and bool(dot) and stem not in _COMMON_STEMS


def _paths_in(text: str, name: str) -> list[str]:
    """The paths that hold this file name. An `@` may be part of one, or mark it as a mention."""
    around = " ".join(stretch for stretch in text.split() if name in stretch)
    runs = "".join(char if char.isalnum() or char in "_./@-" else " " for char in around).split()
    paths = [run.rstrip("./@-").removeprefix("./") for run in runs]
    return [*paths, *(path[1:] for path in paths if path.startswith("@"))]
