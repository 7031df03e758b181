"""The rule for whether a memory applies to a file of the project."""

from memroute.model.entry import StoredEntry

# So many files have these names that the name alone points at none of them.
_COMMON_STEMS = ("index", "__init__", "main", "mod", "lib", "utils", "types", "page", "route")


def applies_to(item: StoredEntry, path: str) -> bool:
    """Tell whether an entry's text names a path, or its `files` have it, a parent or a child."""
    if any(f"{path}/".startswith(f"{f}/") or f.startswith(f"{path}/") for f in item.files):
        return True
    name = path.rpartition("/")[2]
    if name not in item.text or not ("." in path or "/" in path or path.endswith("file")):
        return False
    return any(
        mentioned == path or _is_suffix(path, mentioned) for mentioned in _paths_in(item.text, name)
    )


def _is_suffix(path: str, mentioned: str) -> bool:
    stem, dot, _ = mentioned.partition(".")
    return path.endswith(f"/{mentioned}") and bool(dot) and stem not in _COMMON_STEMS


def _paths_in(text: str, name: str) -> list[str]:
    """Find the paths with this file name in a text. An `@` may be part of one, or mark it."""
    around = " ".join(word for word in text.split() if name in word)
    runs = "".join(char if char.isalnum() or char in "_./@-" else " " for char in around).split()
    paths = [run.rstrip("./@-").removeprefix("./") for run in runs]
    return [*paths, *(path[1:] for path in paths if path.startswith("@"))]
