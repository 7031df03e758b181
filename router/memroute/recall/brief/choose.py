"""Which memories the brief shows, in which section, and which it would give up first."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest

from memroute.markdown.text_file import REPLACEMENT
from memroute.model.config import Config
from memroute.model.entry import FILLER, PRIORITIES, StoredEntry
from memroute.model.record import Record
from memroute.recall.brief.budget import Audience
from memroute.rules import status
from memroute.rules.handoffs import to_resume
from memroute.text.routing.topics import detect_topics
from memroute.text.stemming import stem
from memroute.text.wordlists import STOP_WORDS
from memroute.text.words import words

# Entries that stand together: one, or failed approaches and then what worked instead.
Group = list[StoredEntry]

_FLOOR = 2  # every section gets this many before any gets more
_SHARE = 12  # open work and critical entries get this many each before either gets all
_PAIRED = 200  # more failures or successes than this can't be shown anyway
_FAILURES_EACH = 3  # that stand before one success
_TIERS = ("work", "critical", "avoid", *PRIORITIES[1:])


class Section:
    def __init__(
        self, name: str, title: str, command: str, tier: str, items: list[StoredEntry]
    ) -> None:
        self.name = name
        self.title = title
        self.command = command
        self.tier = tier
        self.total = len(items)
        self.groups: list[Group] = [[item] for item in _ranked(items) if item.weight > FILLER]


class _Subject(Record):
    """What an entry is about. The first topic is its main one."""

    topics: list[str]
    stems: set[str]


def sections(
    items: list[StoredEntry], audience: Audience, day: str, config: Config
) -> list[Section]:
    """`items` carry their status as of `day`."""
    handoff = _last_handoff(items, audience)
    items = [item for item in items if not item.handoff]
    own: list[StoredEntry] = []
    if audience.agent is not None:
        # A plugin's agent is called "plugin:name".
        names = (audience.agent.casefold(), audience.agent.rpartition(":")[2].casefold())
        own = [i for i in items if i.agent and i.agent.casefold() in names and status.is_current(i)]
        items = [item for item in items if not item.agent and not item.work]
    current = _without_doubles([item for item in items if status.is_current(item)])
    work = [item for item in current if item.work]
    memory = [item for item in current if not item.work]
    failed = [item for item in memory if item.outcome == "failed"]
    avoid = Section("avoid", "Failed approaches", _listing(failed), "avoid", failed)
    paired = _pair(avoid, [item for item in memory if item.outcome == "success"], config)
    rest = _by_category(
        [item for item in memory if item.outcome != "failed" and id(item) not in paired], config
    )
    found = [
        handoff,
        Section("own", "For this agent", "memroute list --agent NAME", "work", own),
        Section("open", "Open work", _listing(work), "work", work),
        Section(
            "auto-closed",
            "Auto-closed (`memroute reopen ID` if still open)",
            "memroute list --all",
            "work",
            [] if audience.committed else _closed_unheard(items, day),
        ),
        avoid,
        *rest,
    ]
    return sorted((s for s in found if s.total), key=lambda section: _TIERS.index(section.tier))


def fill_order(found: list[Section]) -> Iterator[Section]:
    """The order in which sections get room: each mention stands for that section's next group."""
    taken: Counter[Section] = Counter()

    def take(*tiers: str, each: int | None = None, most: int | None = None) -> Iterator[Section]:
        """These tiers' sections in turn, until each has `each` or `most` more are taken."""
        waiting = [[s] * len(s.groups[taken[s] : each]) for s in found if s.tier in tiers]
        for section in islice((s for turn in zip_longest(*waiting) for s in turn if s), most):
            taken[section] += 1
            yield section

    yield from take(*_TIERS, each=_FLOOR)
    yield from take("work", most=_SHARE)
    yield from take("critical", most=_SHARE)
    yield from take("avoid", most=_SHARE // 2)
    yield from take("important", each=2 * _FLOOR)
    for tier in _TIERS:
        yield from take(tier)


def in_reading_order(groups: list[Group]) -> list[Group]:
    """What was saved leads, by rank. What comes from people's own files stands as it does there."""
    return sorted(groups, key=lambda g: () if g[0].has_id else (g[0].store, g[0].file, g[0].line))


def _last_handoff(items: list[StoredEntry], audience: Audience) -> Section:
    resumed: list[StoredEntry] = []
    if audience.agent is None and not audience.committed:
        handoffs = [item for item in items if item.handoff and status.is_current(item)]
        resumed = to_resume(handoffs, audience.branch, audience.tree)
        resumed = [item for item in resumed if REPLACEMENT not in item.summary]
    section = Section("handoff", "Where the work stood", "memroute handoff list", "work", resumed)
    section.groups = [[item] for item in resumed]  # in their own order, not by rank
    return section


def _closed_unheard(items: list[StoredEntry], day: str) -> list[StoredEntry]:
    """Work that closed itself, with no memory saved on a later day to show that anyone saw it."""
    closed = [item for item in items if item.status == "auto-closed"]
    if not closed:
        return []
    last_save = status.last_save(items, day)
    reopened = {item.supersedes for item in items}
    return [item for item in closed if (item.ended or "") >= last_save and item.id not in reopened]


def _by_category(items: list[StoredEntry], config: Config) -> Iterator[Section]:
    by_name: dict[str, list[StoredEntry]] = {name: [] for name in config.categories}
    for item in items:
        by_name[item.category].append(item)
    for name, held in by_name.items():
        if held:
            category = config.categories[name]
            title = f"{category.title}: background" if category.carries_work else category.title
            tier = min({item.priority for item in held}, key=PRIORITIES.index)
            yield Section(name, title, f"memroute list --category {name}", tier, held)


def _listing(items: list[StoredEntry]) -> str:
    categories = {item.category for item in items}
    return "memroute list" + (f" --category {categories.pop()}" if len(categories) == 1 else "")


def _ranked(items: list[StoredEntry]) -> list[StoredEntry]:
    """By priority, substance, repetition and recency. Other people's files take turns."""
    # Within a day, memroute's last line is the newest; an author's first matters most.
    items = sorted(items, key=lambda item: -item.line if item.has_id else item.line)
    items.sort(key=lambda item: (item.seen, item.last_seen or item.valid_from or ""), reverse=True)
    turns: Counter[tuple[str, str, int]] = Counter()

    def rank(item: StoredEntry) -> tuple[int, bool, int, int]:
        turn = 0
        if not item.has_id:
            source = (item.store, item.file, item.weight)
            turn = turns[source] = turns[source] + 1
        return PRIORITIES.index(item.priority), not item.has_id, -item.weight, turn

    return sorted(items, key=rank)


def _without_doubles(items: list[StoredEntry]) -> list[StoredEntry]:
    """An index line gives way to the file that it points at, and a text is shown only once."""
    superfluous = _superfluous_links(items)
    shown = set()
    kept = []
    for item in items:
        # A few words may mean different things under different headings.
        text = item.text if len(item.text) > 25 else item.summary or item.text
        said = (text, item.outcome, item.agent)
        is_double = said in shown or id(item) in superfluous
        shown.add(said)
        kept.append(item.replace(weight=FILLER) if is_double else item)
    return kept


def _superfluous_links(items: list[StoredEntry]) -> set[int]:
    """The `id()` of each index line whose target is among the items, by its path or its name."""
    links = [item for item in items if item.link]
    if not links:
        return set()
    files = {(item.store, item.file.lower()) for item in items}
    names = {(item.store, item.heading.lower()) for item in items if item.is_note}

    def is_held(link: StoredEntry) -> bool:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(link.file), link.link))
        known_as = (posixpath.basename(target)[:-3], link.text[1:].partition("]")[0])
        is_named = any((link.store, name.lower()) in names for name in known_as)
        return is_named or (link.store, target.lower()) in files

    return {id(link) for link in links if is_held(link)}


def _pair(avoid: Section, successes: list[StoredEntry], config: Config) -> set[int]:
    """Put each failure beside the success that is most like it. Gives those successes' `id()`."""
    if not (avoid.groups and successes):
        return set()
    subjects = [(item, _subject(item, config)) for item in _ranked(successes)[:_PAIRED]]
    groups: dict[int, Group] = {}
    for number, (failure,) in enumerate(avoid.groups):
        partner = _most_alike(_subject(failure, config), subjects) if number < _PAIRED else None
        if partner is None:
            groups[id(failure)] = [failure]
            continue
        group = groups.setdefault(id(partner), [partner])
        group.insert(-1, failure)
        if len(group) > _FAILURES_EACH:
            subjects = [(item, subject) for item, subject in subjects if item is not partner]
    avoid.groups = list(groups.values())
    paired = {id(group[-1]) for group in avoid.groups if len(group) > 1}
    avoid.total += len(paired)
    return paired


def _most_alike(
    subject: _Subject, candidates: list[tuple[StoredEntry, _Subject]]
) -> StoredEntry | None:
    """One word in common is not enough. A main topic that the other has too counts as two."""
    if not subject.stems:
        return None
    best, found = 1, None
    for item, other in candidates:
        likeness = len(subject.stems & other.stems)
        if subject.topics and other.topics:
            likeness += 2 * (subject.topics[0] in other.topics)
            likeness += 2 * (other.topics[0] in subject.topics)
        if likeness > best:
            best, found = likeness, item
    return found


def _subject(item: StoredEntry, config: Config) -> _Subject:
    text = (item.summary or item.text)[:1000]
    stems = {stem(word) for word in words(text) if word not in STOP_WORDS}
    return _Subject(topics=[*item.tags, *detect_topics(text, config)], stems=stems)
