"""The category, dates and source that a candidate gets when it is saved."""

import re
from collections import Counter

from memroute.markdown import prose
from memroute.model import limits
from memroute.model.config import FALLBACK, WORK
from memroute.model.dates import days_between
from memroute.model.entry import ASIDE, StoredEntry
from memroute.rules.classify import COIN_TOSS, classify
from memroute.store.workspace import Workspace
from memroute.text.display import counted
from memroute.text.routing.shapes import leading_label
from memroute.text.routing.topics import detect_topics
from memroute.transfer.importers.candidate import (
    RULES_CATEGORY,
    Candidate,
    ImportFile,
    may_hold,
    with_keys,
)

_ROUTED_CHARACTERS = 2000


class CandidateRouter:
    """The router for one import. It never looks at the stores, so earlier imports don't sway it.

    `everything` has the known candidates too, to size task lists and to route whole sections.
    """

    def __init__(self, workspace: Workspace, everything: list[Candidate]) -> None:
        self.workspace = workspace
        self.config = workspace.config
        self._sections: dict[tuple[ImportFile, int], list[Candidate]] = {}
        for each in everything:
            if each.section is not None and not each.item.work:
                self._sections.setdefault((each.origin, each.section), []).append(each)
        self._section_categories: dict[tuple[ImportFile, int], str] = {}
        tasks = (each for each in everything if each.item.work and not each.item.has_ended)
        self._open_tasks = Counter(task.origin for task in tasks)
        self._latest_date: dict[ImportFile, str] = {}
        self._demoted: Counter[ImportFile] = Counter()

    def route(self, candidate: Candidate) -> Candidate:
        """Fill in the category, heading, dates and source."""
        if candidate.verbatim:
            return candidate
        item, today = self._with_category(candidate), self.workspace.today
        start = item.valid_from or min(today, item.valid_until or today)
        if item.date_in_prose or not item.has_id:  # a day that it mentions is no start date
            start = min(start, today)
        if not item.heading and not candidate.file:
            topics = detect_topics(item.text[:_ROUTED_CHARACTERS], self.config)
            item = item.replace(heading=self.config.topics[topics[0]].title if topics else "")
        item = item.replace(
            heading=" ".join(item.heading.split()),
            tags=list(dict.fromkeys(item.tags)),
            valid_from=start,
            source_line=item.source_line or candidate.line,
            date_is_own=True,
            date_in_prose=False,
            ended=item.ended or (today if item.has_ended else None),
        )
        return candidate.replace(item=with_keys(item, source=candidate.source))

    def warn_of_backlogs(self) -> None:
        for origin, count in self._demoted.items():
            self.workspace.warn(
                f"{origin.name}: {counted(count, 'task')} of a long or old plan went to notes; "
                f"`memroute move ID --category {WORK}` makes one open work"
            )

    def _with_category(self, candidate: Candidate) -> StoredEntry:
        item = candidate.item
        if not item.work and not (candidate.has_category and self._holds_no_work(item.category)):
            category = self._category(candidate)
            if self._holds_no_work(category) and candidate.section is not None:
                category = self._section_category((candidate.origin, candidate.section))
            item = item.replace(category=category, work=not self._holds_no_work(category))
            self._open_tasks[candidate.origin] += item.work
        if not item.work:
            return item
        if not item.has_ended and not item.has_id and self._is_backlog(candidate):
            self._demoted[candidate.origin] += 1
            return item.replace(category=FALLBACK, work=False, text=f"[ ] {item.text}")
        return item.replace(category=WORK) if self._holds_no_work(item.category) else item

    def _holds_no_work(self, category: str) -> bool:
        return not self.config.categories[category].carries_work

    def _section_category(self, section: tuple[ImportFile, int]) -> str:
        """Choose the category that most of a section's entries would get alone, else its hint."""
        if section not in self._section_categories:
            members = self._sections[section]
            [(category, votes)] = Counter(map(self._category, members)).most_common(1)
            is_agreed = votes > len(members) / 2 and self._holds_no_work(category)
            self._section_categories[section] = category if is_agreed else self._default(members[0])
        return self._section_categories[section]

    def _default(self, candidate: Candidate) -> str:
        """Return the source's hint, unless that alone would make an entry critical or work."""
        hint = self.config.categories[candidate.item.category]
        if hint.priority != "critical" and not hint.carries_work:
            return hint.name
        return RULES_CATEGORY if candidate.origin.holds_rules else FALLBACK

    def _category(self, candidate: Candidate) -> str:
        """Choose a category. A sure router beats the source's hint; a critical one needs more."""
        item, categories = candidate.item, self.config.categories
        text = item.text[:_ROUTED_CHARACTERS]
        verdict = classify(text, (), self.config)
        is_sure = verdict.confidence > self.config.auto_approve_above
        hint = item.category if self._holds_no_work(item.category) else FALLBACK
        is_aside = item.weight <= ASIDE
        is_best_guess = hint == FALLBACK and verdict.confidence >= COIN_TOSS and not is_aside
        if not self._holds_no_work(verdict.category):
            if f"{leading_label(text)}:" in verdict.cues:  # as in "TODO: …"
                return verdict.category
        elif categories[verdict.category].priority == "critical":
            if not is_aside and (is_sure or verdict.category == hint):
                return verdict.category
        elif may_hold(candidate.origin, verdict.category) and (is_sure or is_best_guess):
            return verdict.category
        return self._default(candidate)

    def _is_backlog(self, candidate: Candidate) -> bool:
        """Tell whether a task's list is too long for every brief, or old enough to auto-close."""
        origin, today = candidate.origin, self.workspace.today
        if origin not in self._latest_date:
            days = map(prose.date_in, set(re.findall(r"\d{4}-\d\d-\d\d", origin.source.text)))
            self._latest_date[origin] = max(filter(None, days), default=today)
        limit = self.config.categories[WORK].auto_close_after_days
        age = days_between(candidate.item.valid_from or self._latest_date[origin], today)
        return self._open_tasks[origin] > limits.OPEN_TASKS or bool(limit and age >= limit)
