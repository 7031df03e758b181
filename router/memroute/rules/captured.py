"""What becomes of words that were captured: they are proposed once, and a save settles them."""

from collections.abc import Iterable, Sequence

from memroute.model.config import FALLBACK, Config
from memroute.model.entry import CAPTURED, StoredEntry, derived_id
from memroute.model.record import Record
from memroute.model.store import Store
from memroute.rules import changes, reasons
from memroute.rules.changes import Step
from memroute.rules.classify import classify
from memroute.rules.saving import Plan
from memroute.text.capture.fixes import Fix
from memroute.text.capture.sameness import says_the_same
from memroute.text.compare.repeats import is_repeat, repeat_key

_LESSONS = "lesson"


class Finding(Record):
    """Something worth proposing: a person's sentence, or a fix."""

    text: str
    fix: Fix | None = None
    day: str  # on which it was first met
    last_day: str
    sessions: frozenset[str] = frozenset()  # the past ones in which it came up

    @property
    def id(self) -> str:
        """Its proposal's id. That outlives an edit, a move or a purge, so it is proposed once."""
        return derived_id(CAPTURED, self.fix.key if self.fix else repeat_key(self.text))

    def joined(self, other: "Finding") -> "Finding":
        """Add the days and sessions of another finding that says the same."""
        return self.replace(
            day=min(self.day, other.day),
            last_day=max(self.last_day, other.last_day),
            sessions=self.sessions | other.sessions,
        )


def as_proposal(
    finding: Finding, store: Store, near: Sequence[StoredEntry], config: Config
) -> StoredEntry:
    """Make the entry for a finding, filed as a save would be, but never as open work."""
    route, fix = classify(finding.text, near, config), finding.fix
    category = config.categories[_LESSONS if fix else route.category]
    category = config.categories[FALLBACK] if category.carries_work else category
    topics = route.topics[:1]
    return StoredEntry(
        key=finding.id,
        id=finding.id,
        text=finding.text,
        heading=config.topics[topics[0]].title if topics else "",
        category=category.name,
        file=category.file,
        store=store.folder,
        scope=store.scope,
        status="proposed",
        valid_from=finding.day,
        date_is_own=True,
        seen=len(finding.sessions) or 1,
        last_seen=finding.last_day if len(finding.sessions) > 1 else None,
        tags=[*topics, CAPTURED],
        on=[fix.command] if fix else [],
        on_error=[fix.error] if fix else [],
    )


def has_said(item: StoredEntry, finding: Finding) -> bool:
    """Tell whether an entry says what a finding does."""
    if finding.fix:
        return finding.fix.command in item.on and finding.fix.error in item.on_error
    return says_the_same(finding.text, item.text)


def is_same(one: Finding, other: Finding) -> bool:
    return not (one.fix or other.fix) and says_the_same(one.text, other.text)


def settling(plan: Plan, captured: Iterable[StoredEntry], today: str) -> Plan:
    """Add to a save the end of each captured proposal that it replaces, or says properly."""
    saved = plan.item
    changed = {saved.id, *(step.new.id for step in plan.steps)}
    if plan.ending or saved.has_ended:
        return plan
    steps = [
        Step(old=old, new=changes.ended(old, "superseded", today, reasons.replaced_by(saved.id)))
        for old in captured
        if old.id not in changed and (old.id == saved.supersedes or _is_said_by(old, saved))
    ]
    return plan.replace(steps=[*plan.steps, *steps])


def _is_said_by(old: StoredEntry, saved: StoredEntry) -> bool:
    return is_repeat(old.text, saved.text) or says_the_same(old.text, saved.text)
