"""Recall that nobody asked for: the memories that an event in a session calls for."""

import os
from collections.abc import Collection, Iterator
from typing import Protocol

from memroute.model.entry import FILLER, StoredEntry
from memroute.model.record import Record
from memroute.model.results import Recalled
from memroute.model.ties import NAMED_FILE, Tie
from memroute.recall.loaded import loaded_ids
from memroute.recall.search import keywords
from memroute.recall.sections import Overlap, overlaps
from memroute.recall.shortlist import Match, shortlist
from memroute.rules.status import is_current
from memroute.store.workspace import Workspace
from memroute.text.display import encodable
from memroute.text.force import REQUIRES
from memroute.text.search.rarity import EVERYDAY, FAMILIAR, rarity_of
from memroute.text.stemming import root
from memroute.text.subjects import is_for_other_files, path_subjects, path_words
from memroute.text.words import words

_PROMPT_END = 600  # characters read at each end: the request comes before or after what was pasted
_PROMPT_WORDS = 30
_WHY = {
    "files": "it is tied to {}",
    "text": "its text names {}",
    "heading": "its heading names {}",
}
# The scores of a `Match`.
_BY_NAME, _BY_TEXT, _BY_SCOPE, _BY_SECTION, _BY_FOLDER = 6, 5, 3, 3, 2
_PER_RARE_WORD = 2
# The least `Overlap.rarity` at which words alone call for an entry.
_RARE_IN_PROMPT, _RARE_IN_PATH = 1.0, 0.4


class Trigger(Protocol):
    """An event that may call for memories. Each kind is a record below with this one method."""

    def matches(self, workspace: Workspace, accept: keywords.Accept) -> list[Match]:
        """Find the entries that the event calls for and `accept` lets through."""


class PromptTrigger(Record):
    """A prompt or a subagent's task. It matches the few clearly relevant entries, mostly none."""

    prompt: str
    host: str | None = None  # what it has loaded by itself is left out

    def matches(self, workspace: Workspace, accept: keywords.Accept) -> list[Match]:
        prompt = encodable(self.prompt)
        if len(prompt) > 2 * _PROMPT_END:
            prompt = f"{prompt[:_PROMPT_END]}\n{prompt[-_PROMPT_END:]}"
        found = [
            Match(item=item, why=f"the prompt says {', '.join(said)}", score=_BY_TEXT, sought=said)
            for item, said in keywords.relevant_to(workspace.index, prompt, accept)
        ]
        found += (match for match in _in_documents(workspace, prompt) if accept(match.item))
        loaded = set(loaded_ids(workspace, self.host) if found else ())
        return [match for match in found if match.item.id not in loaded]


def _in_documents(workspace: Workspace, prompt: str) -> Iterator[Match]:
    """Match the sections that are about a word of the prompt, and texts with several rare ones."""
    by_rarity = sorted(dict.fromkeys(words(prompt)), key=rarity_of, reverse=True)[:_PROMPT_WORDS]
    said = {root(word): word for word in by_rarity if rarity_of(word) >= EVERYDAY}
    telling = {term for term, word in said.items() if rarity_of(word) >= FAMILIAR}
    if not telling:
        return
    for found in overlaps(workspace.index, set(said), telling, _RARE_IN_PROMPT).values():
        score = _PER_RARE_WORD * found.rarity
        if telling.intersection(found.in_heading):
            score += _BY_FOLDER * min(len(found.in_heading), 2)
            why = f"its section is about {_spelt(found.in_heading, said)}"
        elif len(found.in_text) > 1 and found.rarity >= _RARE_IN_PROMPT:
            why = f"the prompt says {_spelt(found.in_text, said)}"
        else:
            continue
        yield Match(item=found.item, why=why, score=score, sought=found.in_text)


class FileTrigger(Record):
    """A file that the agent reads or changes. It matches what is tied to it or about its kind."""

    path: str

    def matches(self, workspace: Workspace, accept: keywords.Accept) -> list[Match]:
        path = workspace.project_path(encodable(self.path))
        subjects = {} if os.path.isabs(path) else path_subjects(path)
        shared = overlaps(workspace.index, set(subjects), set(path_words(path)))
        found = [
            _by_tie(shared.get(item.id) or Overlap(item=item), tie, path, subjects)
            for item, tie in workspace.index.tied_to(path)
            if _reaches(item, tie, path)
        ]
        found += filter(None, (_by_subject(overlap, subjects) for overlap in shared.values()))
        return [match for match in found if accept(match.item)]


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
        score=score + _PER_RARE_WORD * found.rarity,
        sought=[path.rpartition("/")[2].lower(), tie.name.lower(), *found.in_text],
    )


def _by_subject(found: Overlap, subjects: dict[str, str]) -> Match | None:
    """Match an entry with no scope whose section is about the file, or whose rule names a part."""
    item, score = found.item, _PER_RARE_WORD * found.rarity
    if item.files or item.on_request or is_for_other_files(item.headings, subjects):
        return None
    if found.in_heading:
        why = f"its section is about {_spelt(found.in_heading, subjects)}"
        score += _BY_SECTION
    elif item.force and found.rarity >= _RARE_IN_PATH:
        why = f"it names {_spelt(found.in_text, subjects)}"
    else:
        return None
    return Match(item=item, why=why, score=score, sought=found.in_text)


def _spelt(roots: Collection[str], by_root: dict[str, str]) -> str:
    return ", ".join(by_root[term] for term in roots)


def _reaches(item: StoredEntry, tie: Tie, path: str) -> bool:
    """Keep a project's globs inside it, and an entry that waits for a request to its `files`."""
    if item.on_request and tie.origin != "files":
        return False
    is_exact = tie.specificity >= NAMED_FILE or (tie.literal[:2] == "//" and not tie.expression)
    return is_exact or item.scope == "global" or not os.path.isabs(path)


def recall_for(
    workspace: Workspace, trigger: Trigger, exclude: Collection[str], agent: str | None = None
) -> list[Recalled]:
    """Find the current entries that a trigger calls for, without the ids in `exclude`.

    An entry that is for one agent takes part only in that `agent`'s recalls.
    """

    def accept(item: StoredEntry) -> StoredEntry | None:
        if item.agent and item.agent.casefold() != (agent or "").casefold():
            return None
        item = workspace.with_status(item)
        return item if is_current(item) and item.weight > FILLER else None

    # Excluded after matching, so that a weak match for a prompt never replaces a known one.
    new = [match for match in trigger.matches(workspace, accept) if match.item.id not in exclude]
    return shortlist(workspace, new)
