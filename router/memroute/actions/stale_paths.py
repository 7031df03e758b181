"""The lines of sources that point to a file which is no longer there.

Rule files are full of paths that are examples, outputs or history. So a path is only reported if
git once tracked it, and nothing about its line suggests one of those.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator

from memroute.model.entry import StoredEntry
from memroute.model.results import Problem
from memroute.project.codebase import Codebase
from memroute.project.includes import read_text
from memroute.project.rule_files import HISTORIES, recognise
from memroute.text.mentions import named_files

_FENCED = r"(?ms)^[ \t]*(```+|~~~+).*?(?:^[ \t]*\1|\Z)"
_TELLS_OF_A_CHANGE = (
    r"(?i)\b(?:formerly|previously|used to|no longer|removed|deleted|renamed|moved|replace[sd])\b"
)
# Right before a path, these say that it need not exist.
_EXCUSES = (
    r"(?i)\b(?:not|instead(?: of)?|was|old|like|such as|e\.g|example"
    r"|(?:creates?|generates?|(?:writes?|written|saved?|outputs?)(?: to)?)(?: an?)?)\W{1,6}"
)
_TOOLS_FOLDER = r"\.(?!github/)"  # whose files each person, or each project of theirs, may have


def stale_paths(code: Codebase, items: Iterable[StoredEntry]) -> Iterator[Problem]:
    """Report each such path once, at the first line that names it."""
    reported = set()
    for item in filter(_speaks_of_today, items):
        for named in named_files(item.text):
            if named in reported or not (path := _deleted_path(code, item, named)):
                continue
            if line := _line_relying_on(named, item):
                reported.add(named)
                new = code.renamed(path)
                kind = "renamed-file" if new else "missing-file"
                message = f"names {named}, which is {f'now {new}' if new else 'gone'}"
                yield Problem(path=item.path, line=line, kind=kind, message=message)


def _speaks_of_today(item: StoredEntry) -> bool:
    known = recognise(item.file)
    return not known or known.format not in HISTORIES


def _deleted_path(code: Codebase, item: StoredEntry, named: str) -> str | None:
    """Find the deleted file that a name means. A nested rule file may start from its own folder."""
    if "/" not in named or re.match(_TOOLS_FOLDER, named) or code.matches(named):
        return None
    paths = posixpath.join(posixpath.dirname(item.file), named), named
    return next((p for p in paths if code.was_deleted(p) and not code.is_ignored(p)), None)


def _line_relying_on(named: str, item: StoredEntry) -> int | None:
    """Find the line of an entry that speaks of a path as if it existed, outside sample code."""
    if re.search(_TELLS_OF_A_CHANGE, item.text):
        return None
    if re.search(_EXCUSES + re.escape(named), item.text):
        return None
    if named not in re.sub(_FENCED, "", item.text):
        return None
    try:
        lines = read_text(item.path).split("\n")[item.line - 1 :]
    except ValueError:
        return None
    return next((at for at, line in enumerate(lines, item.line) if named in line), item.line)
