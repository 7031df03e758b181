"""What a `remember` does: save a new entry, count a repeat, close open work, or only propose."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from memroute.model.config import FALLBACK, WORK, Category, Config, Topic
from memroute.model.entry import StoredEntry
from memroute.model.errors import UsageError
from memroute.model.record import Record
from memroute.model.results import Route
from memroute.model.store import RELATIONS_FILE
from memroute.rules import changes, guards, reasons, status
from memroute.rules.changes import Step
from memroute.rules.classify import classify, is_filed
from memroute.rules.gates import needs_approval
from memroute.text.compare.completion import announces_completion
from memroute.text.compare.conflicts import conflict_score
from memroute.text.compare.marks import without_mark
from memroute.text.compare.matching import match_work
from memroute.text.compare.repeats import is_repeat
from memroute.text.lifetimes import last_day

_LESSONS = "lesson"
_LINK = r"\[\[[^\]\n]+\]\] [A-Z][A-Z\d_]* \[\[[^\]\n]+\]\]"
_MOST_CONFLICTS = 3


class Request(Record):
    """The checked arguments of `Memory.remember`."""

    text: str
    labels: Sequence[str] = ()  # categories and topics; the last of each kind counts
    active_work: bool = False
    scope: str | None = None
    outcome: str | None = None
    tags: Sequence[str] = ()
    files: Sequence[str] = ()
    agent: str | None = None
    valid_from: str | None = None
    valid_until: str | None = None
    keys: Mapping[str, Any] = {}  # the pin, `on`, `on_error`, `guard` and `holds_while`, if given
    not_secret: bool = False
    supersedes: str | None = None
    by_agent: bool = False

    @property
    def may_close_work(self) -> bool:
        if self.not_secret:  # as the reason of another entry, its words would be masked
            return False
        return self.outcome != "failed" and announces_completion(self.text)


class Known(Record):
    """All that a save needs to know of the stores and the code."""

    store: str  # the folder to save in
    new_id: str
    files: Sequence[str] = ()  # the request's
    named_files: Sequence[str] = ()  # those that its text names, which a guard does not take
    similar: Sequence[StoredEntry] = ()
    captured: Sequence[str] = ()  # the ids of similar captured proposals, which it may settle
    same_text: Sequence[StoredEntry] = ()  # possible repeats in that store
    in_source: StoredEntry | None = None  # says the same, in one of the `sources`
    replaced: StoredEntry | None = None  # the entry that the request supersedes
    predecessors: Sequence[StoredEntry] = ()  # superseded by the request or a repeat; not ended
    open_work: Sequence[StoredEntry] = ()
    latest: Sequence[StoredEntry] = ()  # in that store's categories that keep only their latest
    closed_before: StoredEntry | None = None  # the work that these very words have closed
    quoted: StoredEntry | None = None  # the entry whose id stands in the text, as in a brief
    is_echo: bool = False  # whether the text says no more than that entry


class Ending(Record):
    """An agent's wish to end an entry, which a person must approve."""

    item: StoredEntry
    status: str
    reason: str


class Plan(Record):
    """What to write, and what to tell the caller about `item`."""

    action: str  # saved, proposed, repeated or closed
    item: StoredEntry
    steps: Sequence[Step] = ()
    ending: Ending | None = None  # to be proposed; the reply is then about that proposal
    route: Route | None = None  # of a new entry
    is_unsure: bool = False  # of its category, so that a person may be asked
    conflicts: Sequence[StoredEntry] = ()
    candidates: Sequence[StoredEntry] = ()  # open work that the text may mean, but not clearly

    @property
    def stores(self) -> set[str]:
        """The folders that it writes to."""
        return {self.item.store} if self.ending else {step.new.store for step in self.steps}


def plan_save(request: Request, known: Known, config: Config, today: str) -> Plan:
    """Decide what a save writes. It reads nothing but its arguments, so it can be run again."""
    if known.quoted and known.is_echo:  # an agent saves what it has just been told
        return Plan(action="repeated", item=known.quoted)
    if known.in_source:
        return Plan(action="repeated", item=known.in_source)
    category, _ = _named_labels(request, config)
    closed, candidates = _work_to_close(request, known)
    steps = []
    if closed:
        if needs_approval(config, request.by_agent, closed):
            return _propose(Ending(item=closed, status="done", reason=request.text))
        steps = [Step(old=closed, new=changes.ended(closed, "done", today, request.text))]
        # With an outcome or another category, the words are a memory too: how it was fixed.
        if not (request.outcome or (category and not category.carries_work)):
            return Plan(action="closed", item=closed, steps=steps)
    elif known.closed_before and not (candidates or category or request.outcome):
        return Plan(action="closed", item=known.closed_before)
    plan = _plan_new(request, known, config, today)
    if old := _repeated_entry(request, known, plan.item, config, today):
        plan = _plan_repeat(request, known, old, plan.item, config, today)
    if request.keys.get("guard") and not plan.ending:
        guards.refuse_aimless(plan.item)
    if plan.action == "saved" and config.categories[plan.item.category].latest_only:
        plan = _as_the_latest(plan, known, config, today)
    steps += plan.steps
    if predecessor := _entry_to_supersede(known, plan):
        steps.append(changes.superseded(predecessor, plan.item, today))
    return plan.replace(steps=steps, candidates=candidates)


def _propose(ending: Ending) -> Plan:
    return Plan(action="proposed", item=ending.item, ending=ending)


def _named_labels(request: Request, config: Config) -> tuple[Category | None, Topic | None]:
    """Look up the category and the topic that the caller chose."""
    labels = [config.label(name) for name in reversed(request.labels)]
    category = next((label for label in labels if isinstance(label, Category)), None)
    if request.active_work:
        if category and not category.carries_work:
            raise UsageError(f"choose --active-work or --category {category.name}, not both")
        category = category or config.categories[WORK]
    return category, next((label for label in labels if isinstance(label, Topic)), None)


def _work_to_close(request: Request, known: Known) -> tuple[StoredEntry | None, list[StoredEntry]]:
    """Find the open item that the text clearly reports as done, or else those that it might."""
    items = [item for item in known.open_work if not item.guard]  # words alone lift no guard
    if known.replaced or not request.may_close_work:
        return None, []
    if known.quoted in items:
        return known.quoted, []
    # Saying an open item again keeps it open, even if a word such as "done" is part of it.
    if any(is_repeat(item.text, request.text) for item in items):
        return None, []
    clear, plausible = match_work(request.text, [item.text for item in items])
    return (None, [items[at] for at in plausible]) if clear is None else (items[clear], [])


def _plan_new(request: Request, known: Known, config: Config, today: str) -> Plan:
    """Plan the text as a new entry, in the category that the caller or else the router chose."""
    category, topic = _named_labels(request, config)
    # `[[A]] USES [[B]]` goes where `link` would put it.
    is_link = re.fullmatch(_LINK, request.text) and not (category or known.replaced)
    given = (FALLBACK, "a relation") if is_link else _given_category(request, known, category)
    route = classify(
        request.text, [] if given else known.similar, config, bool(request.keys.get("guard"))
    )
    if given:
        name, why = given
        route = route.replace(category=name, confidence=100, cues=[why], runner_up=None, like=None)
    is_unsure = not (given or known.replaced) and route.confidence <= config.auto_approve_above
    topics = [topic.name] if topic else route.topics[:1]
    item = StoredEntry(
        key=known.new_id,
        id=known.new_id,
        text=request.text,
        heading=config.topics[topics[0]].title if topics else "",
        store=known.store,
        category=route.category,
        work=config.categories[route.category].carries_work,
        valid_from=request.valid_from or min(today, request.valid_until or today),
        valid_until=request.valid_until,
        scheduled=(request.valid_from or today) > today,
        date_is_own=True,
        supersedes=known.replaced.id if known.replaced else None,
        outcome=request.outcome,
        agent=request.agent,
        tags=list(dict.fromkeys([*topics, *request.tags])),
        files=known.files,
        not_secret=request.not_secret,
    )
    if not (item.work or request.valid_until or request.valid_from or request.outcome):
        item = item.replace(valid_until=last_day(request.text, today))
    if known.replaced:  # a new wording is for the same moments
        old = known.replaced
        item = item.replace(always=old.always or None, on=old.on, on_error=old.on_error)
    item = item.replace(**request.keys)
    if not item.guard:
        item = item.replace(files=list(dict.fromkeys([*item.files, *known.named_files])))
    elif known.replaced and known.replaced.guard and not item.files:
        item = item.replace(files=known.replaced.files)
    is_gated = needs_approval(config, request.by_agent, item, known.replaced or item)
    if item.work and without_mark(item.text.partition("\n")[0]) is not None:
        item = item.replace(status="done", ended=today)  # it would read as done in any case
    elif is_gated or (is_unsure and config.strict_classification):
        item = item.replace(status="proposed")
    return Plan(
        action="proposed" if item.status == "proposed" else "saved",
        item=item,
        steps=[Step(new=item, file=RELATIONS_FILE if is_link else None)],
        route=route,
        is_unsure=is_unsure,
        conflicts=_conflicts(item, known.similar),
    )


def _as_the_latest(plan: Plan, known: Known, config: Config, today: str) -> Plan:
    """Make a new entry supersede those that were saved in its category: one, or two if merged."""
    earlier = [
        old
        for old in known.latest
        if old.category == plan.item.category and old.id != plan.item.supersedes
        if old.has_id and is_filed(old, config) and not old.guard
    ]
    if not earlier:
        return plan
    newest = max(earlier, key=lambda old: (old.valid_from or "", old.line))
    item = plan.item.replace(supersedes=plan.item.supersedes or newest.id)
    steps = [Step(new=item), *(changes.superseded(old, item, today) for old in earlier)]
    conflicts = [other for other in plan.conflicts if other.category != item.category]
    return plan.replace(item=item, steps=steps, conflicts=conflicts)


def _given_category(
    request: Request, known: Known, chosen: Category | None
) -> tuple[str, str] | None:
    """Find the category that the request's options settle, and the reason to show for it."""
    if chosen:
        return chosen.name, "chosen"
    if request.outcome:
        return _LESSONS, f"--{request.outcome}"
    if known.replaced and not (known.replaced.work and request.may_close_work):
        return known.replaced.category, f"supersedes {known.replaced.id}"
    return None


def _conflicts(new: StoredEntry, similar: Sequence[StoredEntry]) -> list[StoredEntry]:
    others = [item for item in similar if item.id != new.supersedes]
    others = [i for i in others if i.store == new.store or not is_repeat(i.text, new.text)]
    scored = [(conflict_score(item.text, new.text), item) for item in others]
    scored.sort(key=lambda pair: -pair[0])
    return [item for score, item in scored[:_MOST_CONFLICTS] if score > 0]


def _repeated_entry(
    request: Request, known: Known, new: StoredEntry, config: Config, today: str
) -> StoredEntry | None:
    """Find the entry that already says what `new` says, from the same day on."""
    for item in known.same_text:
        if status.starts_after(new, today) or status.starts_after(item, today):
            same_time = item.valid_from == new.valid_from
        else:
            same_time = status.is_current(status.as_of(item, today, config))
        is_gated = needs_approval(config, request.by_agent, item)
        again = new.replace(status="proposed") if is_gated else new
        if same_time and is_repeat(item.text, new.text) and changes.may_repeat(item, again):
            return item
    return None


def _plan_repeat(
    request: Request, known: Known, old: StoredEntry, new: StoredEntry, config: Config, today: str
) -> Plan:
    """Plan to count `old` as said again, with whatever `new` adds to it."""
    replaced, by_agent = known.replaced, request.by_agent
    if replaced and old.status != "proposed" and needs_approval(config, by_agent, replaced):
        reason = reasons.replaced_by(old.id)
        return _propose(Ending(item=replaced, status="superseded", reason=reason))
    wished = changes.with_moments(old, new)
    if wished.guard:  # then its files are what it stops
        kept = guards.newly_armed(old, wished).files
        wished = wished.replace(files=list(dict.fromkeys([*kept, *known.files])) or kept)
    if wished != old and needs_approval(config, by_agent, old, wished):
        return _propose_moments(known, wished, today)
    supersedes = None if new.supersedes == old.id else new.supersedes
    again = new.replace(tags=request.tags, supersedes=supersedes)
    item = changes.repeated(changes.dated(old, today) if old.work else old, again, today)
    if wished.guard:
        item = item.replace(files=wished.files)
    if old.status == "proposed" and new.status != "proposed" and not (by_agent or old.proposes):
        # A person has now said it too, but has not asked for an agent's new guard.
        guard = item.guard if old.supersedes else new.guard
        item = changes.revised(item, status="active", guard=guard)
    category, _ = _named_labels(request, config)
    is_gated = needs_approval(config, by_agent, old, new.replace(status="active"))
    if category and category.name != old.category and not is_gated:
        item = changes.revised(changes.refiled(item, category, today))
    return Plan(action="repeated", item=item, steps=[Step(old=old, new=item)])


def _propose_moments(known: Known, wished: StoredEntry, today: str) -> Plan:
    """Plan a proposal to give an entry other keys, such as a pin, unless one waits already."""
    for item in known.same_text:
        is_waiting = item.status == "proposed" and item.supersedes == wished.id
        has_files = {*wished.files} <= {*item.files}
        if is_waiting and has_files and changes.with_moments(item, wished) == item:
            return Plan(action="proposed", item=item)
    item = changes.as_new_entry(wished, known.new_id, today).replace(status="proposed")
    return Plan(action="proposed", item=item, steps=[Step(new=item)])


def _entry_to_supersede(known: Known, plan: Plan) -> StoredEntry | None:
    """Find the entry that ends now: the one that the request, or a confirmed proposal, replaces."""
    was_proposed = any(step.old and step.old.status == "proposed" for step in plan.steps)
    if plan.action == "proposed" or plan.item.status == "proposed":
        return None
    if not (known.replaced or was_proposed) or plan.item.supersedes == plan.item.id:
        return None
    return next((old for old in known.predecessors if old.id == plan.item.supersedes), None)
