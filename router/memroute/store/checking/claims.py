"""Working out what an entry says about the code.

Texts are full of paths that are examples, outputs or history. Those are no claims.
"""

import posixpath
import re
from functools import lru_cache

from memroute.model.claims import Claims
from memroute.model.entry import FILLER, StoredEntry
from memroute.model.store import IN_ANY_PROJECT
from memroute.project.work_tree import is_relative
from memroute.text.constants.stated import stated_constants
from memroute.text.globs import is_glob
from memroute.text.mentions import named_files
from memroute.text.reliance import linked_paths, relied_paths, without_samples

_MOST_PATHS = 20
_MOST_PLACES = 5


def claims_of(item: StoredEntry) -> Claims | None:
    """Give what can be checked of an entry, or None if nothing can."""
    if item.has_ended:
        return None
    # A global or shared entry's paths are those of any project, and a handoff tells of its own day.
    is_of_this_project = item.scope not in IN_ANY_PROJECT and not item.handoff
    is_about_this_code = is_of_this_project and item.weight > FILLER
    claims = _about_the_code(item) if is_about_this_code else Claims()
    if not (item.holds_while or claims.files or claims.paths or claims.constants):
        return None
    return Claims(holds_while=item.holds_while, **vars(claims))


def tells_of_the_past(item: StoredEntry) -> bool:
    """Tell whether an entry is from a decision record or a log of lessons."""
    return bool(item.document) and _rule_file(item.document)[0]


def start_folders(item: StoredEntry) -> list[str]:
    """List the folders, apart from the root, from which an entry's paths may start."""
    return _rule_file(item.document)[1] if item.document else []


def _about_the_code(item: StoredEntry) -> Claims:
    tied = [name.removeprefix("./").rstrip("/") for name in item.files if name[0] != "!"]
    tied = [name.lstrip("/") if is_glob(name) else name for name in tied]
    tied = list(filter(is_relative, tied))[:_MOST_PATHS]
    literal = [name for name in tied if not is_glob(name)]

    def besides_the_tied(names: list[str]) -> list[str]:
        """Drop each name that ends the path of a tied file, which says more."""
        return [name for name in names if not any(f"/{t}".endswith(f"/{name}") for t in literal)]

    # A task may be tied to what it has yet to make, and a rule file to what a project may get.
    files = [] if item.work or item.document else literal
    paths = [*(name for name in literal if name not in files), *map(_fixed_folder, tied)]
    if not tells_of_the_past(item) and not item.work:
        # A rule file's bare `notes/` may be anybody's folder. Only `audit` can tell.
        named = [path for path in relied_paths(item.text) if "/" in path or not item.document]
        paths += besides_the_tied([*named, *_links(item)])
    prose = without_samples(item.text)
    places = [*literal, *besides_the_tied([*named_files(prose), *_env_files(prose)])]
    is_a_fact = places and not item.work and item.outcome != "failed"
    constants = stated_constants(prose) if is_a_fact else []
    return Claims(
        files=files,
        paths=[path for path in dict.fromkeys(paths) if path and path not in files][:_MOST_PATHS],
        folders=start_folders(item),
        constants=constants,
        places=places[:_MOST_PLACES] if constants else [],
    )


def _links(item: StoredEntry) -> list[str]:
    """List what an entry links to. A link that leads upwards starts from its document."""
    folder = posixpath.dirname(item.document)
    links = (f"{folder or '.'}/{to}" if to[:2] == ".." else to for to in linked_paths(item.text))
    return [path for path in map(posixpath.normpath, links) if is_relative(path) and path != "."]


def _fixed_folder(name: str) -> str:
    """Give the folder that a glob starts with, or "" for a plain path."""
    return re.split(r"[*?\[{\\]", name)[0].rpartition("/")[0] if is_glob(name) else ""


def _env_files(prose: str) -> list[str]:
    return re.findall(r"(?<![\w./])(?:[\w-]+/)*\.env(?:\.\w+)*", prose) if ".env" in prose else []


@lru_cache(maxsize=256)
def _rule_file(document: str) -> tuple[bool, list[str]]:
    """Tell whether a document is a history, and list the folders that its paths may start from."""
    from memroute.project.rule_files import HISTORIES, recognise

    known = recognise(document)
    folders = [known.folder if known else "", posixpath.dirname(document)]
    is_history = bool(known and known.format in HISTORIES)
    return is_history, list(filter(is_relative, dict.fromkeys(folders)))
