"""What a found memory becomes here: its id, category, dates, source and place in a chain."""

from __future__ import annotations

import os
import re
from collections import Counter

from memroute.markdown import prose
from memroute.markdown.chunks import BOX
from memroute.model.config import FALLBACK
from memroute.model.dates import days_between
from memroute.model.entry import ASIDE, StoredEntry, derived_id
from memroute.model.store import is_within
from memroute.recall.find import neighbours
from memroute.rules.classify import COIN_TOSS, classify
from memroute.rules.reasons import replaced_by
from memroute.store.workspace import Workspace
from memroute.text.display import counted, encodable
from memroute.text.routing.shapes import leading_label
from memroute.text.routing.topics import detect_topics
from memroute.transfer.importers.candidates import Found, Origin, with_keys

_WORK = "active-work"
_MOST_OPEN = 12  # a file with more open tasks than this is a plan or a backlog
_MOST_COMPARED = 300  # a search for each text's neighbours would slow a larger import
_SHORT = 25  # so few characters may mean different things under different headings
_ROUTED_CHARACTERS = 2000


def needs_heading(found: Found) -> bool:
    return found.named or len(found.item.text) <= _SHORT


def identified(memories: list[Found]) -> list[Found]:
    """An id comes from the words alone, so a memory is known again wherever either has moved."""
    memories = [_with_id(found) for found in memories]
    at = {found.label: number for number, found in enumerate(memories) if found.label}
    for number, old in enumerate(memories):
        if old.replaced_by in at and at[old.replaced_by] != number:
            new = memories[at[old.replaced_by]]
            ended = old.item.replace(ended=new.item.valid_from, reason=replaced_by(new.item.id))
            memories[number] = old.replace(item=ended)
            memories[at[old.replaced_by]] = new.replace(item=new.item.replace(supersedes=ended.id))
    return memories


def _with_id(found: Found) -> Found:
    item = found.item
    heading = item.heading if needs_heading(found) else ""
    text = BOX.sub("", item.text, 1) if item.text.startswith("[") else item.text
    key = item.id or derived_id("import", item.agent or "", heading, " ".join(text.split()))
    return found.replace(item=item.replace(id=key, key=key))


class Placing:
    """`everything` includes what is known already, so that a plan stays one on a second import."""

    def __init__(self, workspace: Workspace, everything: list[Found]) -> None:
        self.workspace = workspace
        self.config = workspace.config
        self._compares = len(everything) <= _MOST_COMPARED
        self._open = Counter(f.origin for f in everything if f.item.work and not f.item.has_ended)
        self._latest: dict[Origin, str] = {}
        self._shelved: Counter[Origin] = Counter()

    def placed(self, found: Found) -> Found:
        if found.exact:
            return found
        item, today = self._routed(found), self.workspace.today
        start = item.valid_from or min(today, item.valid_until or today)
        if item.date_in_prose or not item.has_id:  # a day that it mentions is no start date
            start = min(start, today)
        if not item.heading and not found.file:
            topics = detect_topics(item.text[:_ROUTED_CHARACTERS], self.config)
            item = item.replace(heading=self.config.topics[topics[0]].title if topics else "")
        item = item.replace(
            heading=" ".join(item.heading.split()),
            tags=list(dict.fromkeys(item.tags)),
            valid_from=start,
            date_is_own=True,
            date_in_prose=False,
            ended=item.ended or (today if item.has_ended else None),
        )
        return found.replace(item=with_keys(item, source=self._source(found)))

    def warn_of_plans(self) -> None:
        for origin, count in self._shelved.items():
            self.workspace.warn(
                f"{origin.name}: {counted(count, 'task')} of a long or old plan went to notes; "
                f"`memroute move ID --category {_WORK}` makes one open work"
            )

    def _routed(self, found: Found) -> StoredEntry:
        item = found.item
        if not item.work and not (found.stated and self._is_plain(item.category)):
            category = self._category(found)
            item = item.replace(category=category, work=not self._is_plain(category))
            self._open[found.origin] += item.work
        if not item.work:
            return item
        if not item.has_ended and not item.has_id and self._is_plan(found):
            self._shelved[found.origin] += 1
            return item.replace(category=FALLBACK, work=False, text=f"[ ] {item.text}")
        return item.replace(category=_WORK) if self._is_plain(item.category) else item

    def _is_plain(self, category: str) -> bool:
        return not self.config.categories[category].carries_work

    def _category(self, found: Found) -> str:
        """A sure router outweighs the source's hint. A critical file needs more than a hint."""
        item, categories = found.item, self.config.categories
        text = item.text[:_ROUTED_CHARACTERS]
        near = neighbours(self.workspace, text) if self._compares else []
        verdict = classify(text, near, self.config)
        is_sure = verdict.confidence > self.config.auto_approve_above
        hint = item.category if self._is_plain(item.category) else FALLBACK
        is_scrap = item.weight <= ASIDE
        is_best_guess = hint == FALLBACK and verdict.confidence >= COIN_TOSS and not is_scrap
        if not self._is_plain(verdict.category):
            if f"{leading_label(text)}:" in verdict.cues:  # as in "TODO: …"
                return verdict.category
        elif categories[verdict.category].priority == "critical":
            if not is_scrap and (is_sure or verdict.category == hint):
                return verdict.category
        elif verdict.category != FALLBACK and (is_sure or is_best_guess):
            return verdict.category
        return FALLBACK if categories[hint].priority == "critical" else hint

    def _is_plan(self, found: Found) -> bool:
        """Too long a list to carry into every brief, or so old that it would auto-close."""
        origin, today = found.origin, self.workspace.today
        if origin not in self._latest:
            days = map(prose.date_in, set(re.findall(r"\d{4}-\d\d-\d\d", origin.source.text)))
            self._latest[origin] = max(filter(None, days), default=today)
        limit = self.config.categories[_WORK].auto_close_after_days
        age = days_between(found.item.valid_from or self._latest[origin], today)
        return self._open[origin] > _MOST_OPEN or bool(limit and age >= limit)

    def _source(self, found: Found) -> str:
        """A project's store is shared, so it is told nothing of this machine's folders."""
        project, path = self.workspace.project, os.path.realpath(found.origin.path)
        root, home = project.root, os.path.realpath(os.path.expanduser("~"))
        if root and is_within(path, root) and found.scope != "global":
            path = os.path.relpath(path, root)
        elif found.scope == "project":
            path = found.origin.name
        elif is_within(path, home):
            path = os.path.join("~", os.path.relpath(path, home))
        return encodable(path.replace(os.sep, "/"))
