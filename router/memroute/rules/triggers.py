"""Which paths a memory applies to: its `files`, and those that its text and headings name."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from memroute.model.entry import StoredEntry
from memroute.model.ties import ANY_NAME, NAMED_FILE, THE_FILE, Tie, closest
from memroute.text import globs
from memroute.text.mentions import named_paths

# So many files have these names that the name alone points at none of them.
_COMMON_STEMS = ("index", "__init__", "main", "mod", "lib", "utils", "types", "page", "route")
_DEEPEST = 7
# A drawing of the folders names every one of them, and says nothing that bears on an edit.
_TREE_LINE = re.compile(r"(?:[├└]─|[|`+]--+ ).*")


def applies_to(item: StoredEntry, path: str) -> bool:
    """Tell whether an entry is about a path, or has `files` that lie in that folder or glob."""
    if any(f"{name}/".startswith(f"{path}/") for name in item.files):
        return True
    if globs.is_glob(path) and any(globs.matches(path, name) for name in item.files):
        return True
    return closest([tie for tie in ties_of(item) if tie.matches(path)]) is not None


def ties_of(item: StoredEntry) -> list[Tie]:
    """List every way in which an entry may apply to a path."""
    files = tuple(item.files)
    # A heading such as "AGENTS.md" is the title of the file that the entry stands in.
    in_heading = [name for name in _heading_paths(item.heading) if not name.endswith(".md")]
    named = {
        **dict.fromkeys(in_heading, "heading"),
        **dict.fromkeys(named_paths(_TREE_LINE.sub("", item.text)), "text"),
    }
    ties = [tie for name, origin in named.items() for tie in _named_ties(name, origin)]
    if ties and any(globs.is_glob(name) or not _is_file_name(name) for name in files):
        ties = [confined for tie in ties for confined in _confined(tie, _negations(files))]
    return [*files_ties(files), *ties]


_heading_paths = lru_cache(maxsize=256)(named_paths)


@lru_cache(maxsize=4096)
def files_ties(files: tuple[str, ...]) -> list[Tie]:
    """Make the ties of `files`. As in gitignore, `!` takes back from what stands before it."""
    ties: list[Tie] = []
    for at, name in enumerate(files):
        if name.startswith("!"):
            continue
        own = list(_glob_ties(name, name, "files")) if globs.is_glob(name) else []
        if "*" not in name:
            path = name.removeprefix("./").strip("/")
            specificity = THE_FILE if _is_file_name(name) else _depth_score(path, "files")
            own.append(_plain_tie(name, "files", f"//{path}/", specificity))
        unless = _negations(files[at:])
        ties += [tie.replace(unless=unless) if unless else tie for tie in own]
    return ties


def _negations(files: Sequence[str]) -> list[str]:
    negated = (name for name in files if name.startswith("!"))
    return [expression for name in negated for expression in globs.expressions(name).values()]


def _named_ties(name: str, origin: str) -> list[Tie]:
    """Make the ties of a path in prose, which may leave out the folders above it."""
    path, is_rooted = name.strip("/"), name.startswith("/")
    if "*" in name or "{" in name:
        return list(_glob_ties(name, name if is_rooted else f"**/{name}", origin))
    if not _is_file_name(name):
        literal = f"//{path}/" if is_rooted else f"/{path}/"
        return [_plain_tie(name, origin, literal, _depth_score(path, origin))]
    is_vague = "." not in path or path.partition(".")[0] in _COMMON_STEMS
    literal = f"//{path}//" if is_rooted or is_vague else f"/{path}//"
    return [_plain_tie(name, origin, literal, NAMED_FILE)]


def _confined(tie: Tie, unless: list[str]) -> Iterator[Tie]:
    """Keep a named path inside the entry's folders and globs, unless it is a file's whole path."""
    yield tie.replace(needs_scope=True, unless=unless)
    if tie.specificity == NAMED_FILE and "/" in tie.name:
        yield tie.replace(literal=f"//{tie.name.strip('/')}//", unless=unless)


def _plain_tie(name: str, origin: str, literal: str, specificity: int) -> Tie:
    key = literal.strip("/").rpartition("/")[2]
    return Tie(name=name, origin=origin, key=key, literal=literal, specificity=specificity)


def _glob_ties(name: str, glob: str, origin: str) -> Iterator[Tie]:
    for pattern, expression in globs.expressions(glob).items():
        parts = globs.literal_parts(pattern)
        names = "*".join(parts).strip("/").split("/")
        whole = [name for name in names if "*" not in name]
        _, dot, extension = names[-1].rpartition(".")
        by_extension = f"*.{extension}" if dot and "*" not in extension else ANY_NAME
        narrows_by_name = "*" in names[-1] and names[-1].strip("*") != ""
        yield Tie(
            name=name,
            origin=origin,
            key=whole[-1] if whole else by_extension,
            literal=max(parts, key=len),
            expression=expression,
            specificity=_depth_score("/".join(whole), origin) + 5 * narrows_by_name,
        )


def _depth_score(folder: str, origin: str) -> int:
    """Score a folder by its depth. What `files` says comes just ahead of what prose says."""
    depth = folder.count("/") + bool(folder)
    return 10 * min(depth, _DEEPEST) + (origin == "files")


def _is_file_name(path: str) -> bool:
    """Guess from its spelling whether a path is a file's. `.github` may be a folder's."""
    name = path.rpartition("/")[2]
    return "." in name[1:] or name.endswith("file")
