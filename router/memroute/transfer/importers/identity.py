"""What makes an imported memory the same one next time: its id, and the name of its source."""

import os
from collections import Counter

from memroute.markdown.chunks import BOX
from memroute.model.entry import derived_id
from memroute.model.store import is_within
from memroute.project.stores import Project
from memroute.rules.reasons import replaced_by
from memroute.text.display import encodable
from memroute.transfer.importers.candidate import Candidate, ImportFile

_SHORT_TEXT = 25  # so few characters may mean different things under different headings


def needs_heading(candidate: Candidate) -> bool:
    item = candidate.item
    return candidate.has_subject or len(item.text) <= _SHORT_TEXT or item.step is not None


def with_ids(candidates: list[Candidate]) -> list[Candidate]:
    """Give each candidate an id, and link each replaced decision to its successor."""
    steps: Counter[tuple[ImportFile, str]] = Counter()
    candidates = [_with_id(candidate, steps) for candidate in candidates]
    positions = {each.label: number for number, each in enumerate(candidates) if each.label}
    for number, old in enumerate(candidates):
        successor = positions.get(old.replaced_by, number)
        if successor != number:
            new = candidates[successor].item
            candidates[number] = old.with_item(ended=new.valid_from, reason=replaced_by(new.id))
            candidates[successor] = candidates[successor].with_item(supersedes=old.item.id)
    return candidates


def plain_id(candidate: Candidate) -> str:
    """Derive an id from the words alone, so that a later import knows them wherever they are."""
    item = candidate.item
    heading = item.heading if needs_heading(candidate.with_item(step=None)) else ""
    text = BOX.sub("", item.text, 1) if item.text.startswith("[") else item.text
    return derived_id("import", item.agent or "", heading, " ".join(text.split()))


def _with_id(candidate: Candidate, steps: Counter[tuple[ImportFile, str]]) -> Candidate:
    """Add the id. The same words for other files, or as another step, are another memory."""
    item, key = candidate.item, plain_id(candidate)
    if item.files or item.on_request:
        key = derived_id(key, item.on_request, *sorted(item.files))
    if item.step is not None:
        key = derived_id(key, item.heading)
        steps[candidate.origin, key] += 1
        key = derived_id(key, steps[candidate.origin, key])
    return candidate.with_item(id=item.id or key, key=item.id or key)


def source_name(project: Project, origin: ImportFile, scope: str | None) -> str:
    """Name a source file. In a shared store the name shows none of this machine's folders."""
    path, home = os.path.realpath(origin.path), os.path.realpath(os.path.expanduser("~"))
    if project.root and is_within(path, project.root) and scope != "global":
        path = os.path.relpath(path, project.root)
    elif scope == "project":
        path = origin.name
    elif is_within(path, home):
        path = os.path.join("~", os.path.relpath(path, home))
    return encodable(path.replace(os.sep, "/"))
