"""Recall at a file."""

import os

from memroute.model.entry import StoredEntry
from memroute.model.record import Record
from memroute.model.ties import NAMED_FILE, Tie
from memroute.recall.sections import Overlap, overlaps, spelt
from memroute.recall.triggers import Accept, Match
from memroute.store.workspace import Workspace
from memroute.text.display import encodable
from memroute.text.force import REQUIRES
from memroute.text.subjects import is_for_other_files, path_subjects, path_words

_WHY = {
    "files": "it is tied to {}",
    "text": "its text names {}",
    "heading": "its heading names {}",
}
_BY_NAME, _BY_SCOPE, _BY_SECTION, _BY_FOLDER = 6, 3, 3, 2  # the scores of a `Match`
_LEAST_RARITY = 0.4  # at which a path's words in a rule's text call for it


class FileTrigger(Record):
    """A file that the agent reads or changes. It matches what is tied to it or about its kind."""

    path: str
    host: str | None = None  # that only reads it, so that its own rule files are left out

    def matches(self, workspace: Workspace, accept: Accept) -> list[Match]:
        path = workspace.project_path(encodable(self.path))
        subjects = {} if os.path.isabs(path) else path_subjects(path)
        shared = overlaps(workspace.index, set(subjects), set(path_words(path)))
        found = [
            _by_tie(shared.get(item.id) or Overlap(item=item), tie, path, subjects)
            for name in (path, *workspace.checker.fates.former_paths(path))
            for item, tie in workspace.index.tied_to(name)
            if _reaches(item, tie, path)
        ]
        found += filter(None, (_by_subject(overlap, subjects) for overlap in shared.values()))
        found = [match for match in found if accept(match.item)]
        return _not_loaded(workspace, self.host, found) if self.host and found else found


def _not_loaded(workspace: Workspace, host: str, found: list[Match]) -> list[Match]:
    """Leave out what the host has loaded, or loads with this file. That comes at an edit."""
    from memroute.hosts.loaded import loads_on_read
    from memroute.recall.loaded import loaded_ids

    def comes_with_the_file(item: StoredEntry) -> bool:
        return bool(item.files) and not workspace.is_stored(item) and loads_on_read(host, item.file)

    loaded = set(loaded_ids(workspace, host))
    return [m for m in found if m.item.id not in loaded and not comes_with_the_file(m.item)]


def _by_tie(found: Overlap, tie: Tie, path: str, subjects: dict[str, str]) -> Match:
    """Score an entry that is tied to a path. Among a folder's many, those about this file lead."""
    if tie.specificity >= NAMED_FILE:
        score = _BY_NAME + tie.specificity / 100
    else:
        score = (_BY_SCOPE if tie.origin == "files" else _BY_FOLDER) + tie.specificity / 20
    if tie.origin == "files" and found.item.force >= REQUIRES:
        score += _BY_SECTION / 2  # the brief has left this hard rule to its path
    if set(found.in_heading) - path_subjects(tie.name).keys():
        score += _BY_SECTION / 2
    if is_for_other_files(found.item.headings, subjects):
        score -= _BY_FOLDER
    return Match(
        item=found.item,
        why=_WHY[tie.origin].format(tie.name),
        score=score + found.score,
        sought=[path.rpartition("/")[2].lower(), tie.name.lower(), *found.in_text],
        is_at_its_file=True,
    )


def _by_subject(found: Overlap, subjects: dict[str, str]) -> Match | None:
    """Match an entry with no scope whose section is about the file, or whose rule names a part."""
    item, score = found.item, found.score
    if item.files or item.on_request or is_for_other_files(item.headings, subjects):
        return None
    if found.in_heading:
        why = f"its section is about {spelt(found.in_heading, subjects)}"
        score += _BY_SECTION
    elif item.force and found.rarity >= _LEAST_RARITY:
        why = f"it names {spelt(found.in_text, subjects)}"
    else:
        return None
    return Match(item=item, why=why, score=score, sought=found.in_text)


def _reaches(item: StoredEntry, tie: Tie, path: str) -> bool:
    """Keep a project's globs inside it, and an entry that waits for a request to its `files`."""
    if item.on_request and tie.origin != "files":
        return False
    is_exact = tie.specificity >= NAMED_FILE or (tie.literal[:2] == "//" and not tie.expression)
    return is_exact or item.scope == "global" or not os.path.isabs(path)
