"""The choice of what a brief shows, in which section, and what it gives up first."""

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

# Entries that are shown together: one, or failed approaches and then what worked instead.
Group = list[StoredEntry]

_MINIMUM = 2  # every section gets this many before any gets more
_SHARE = 12  # open work and critical entries get this many each before either gets all
_MAX_PAIRED = 200  # more failures or successes than this can't be shown anyway
_MAX_FAILURES = 3  # shown before one success
_AUTO_CLOSED_TITLE = "Auto-closed (`memroute reopen ID` if still open)"
_TIERS = ("work", "critical", "avoid", *PRIORITIES[1:])


class Section:
    """A heading of the brief with its groups, best first. `command` lists what is left out."""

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
    """The topics and word stems of an entry. The first topic is its main one."""

    topics: list[str]
    stems: set[str]


def build_sections(
    items: list[StoredEntry], audience: Audience, day: str, config: Config
) -> list[Section]:
    """Sort entries into sections, most urgent first. `items` carry their status as of `day`."""
    loaded = set(audience.loaded)
    items = [item for item in items if item.id not in loaded]
    handoff = _last_handoff(items, audience)
    items = [item for item in items if not item.handoff]
    own: list[StoredEntry] = []
    if audience.agent is not None:
        # A plugin's agent is called "plugin:name".
        names = (audience.agent.casefold(), audience.agent.rpartition(":")[2].casefold())
        own = [i for i in items if i.agent and i.agent.casefold() in names and status.is_current(i)]
        items = [item for item in items if not item.agent and not item.work]
    current = _demote_duplicates([item for item in items if status.is_current(item)])
    work = [item for item in current if item.work]
    memory = [item for item in current if not item.work]
    failed = [item for item in memory if item.outcome == "failed"]
    avoid = Section("avoid", "Failed approaches", _list_command(failed), "avoid", failed)
    paired = _pair_failures(avoid, [item for item in memory if item.outcome == "success"], config)
    rest = [item for item in memory if item.outcome != "failed" and id(item) not in paired]
    closed = [] if audience.committed else _newly_auto_closed(items, day)
    found = [
        handoff,
        Section("own", "For this agent", "memroute list --agent NAME", "work", own),
        Section("open", "Open work", _list_command(work), "work", work),
        Section("auto-closed", _AUTO_CLOSED_TITLE, "memroute list --all", "work", closed),
        avoid,
        *_by_category(rest, config),
    ]
    return sorted((s for s in found if s.total), key=lambda section: _TIERS.index(section.tier))


def fill_order(sections: list[Section]) -> Iterator[Section]:
    """Yield a section each time it may show one more group. The caller stops at its budget."""
    taken: Counter[Section] = Counter()

    def take(*tiers: str, each: int | None = None, most: int | None = None) -> Iterator[Section]:
        """Yield these tiers' sections in turn, until each has `each` or `most` more are taken."""
        waiting = [[s] * len(s.groups[taken[s] : each]) for s in sections if s.tier in tiers]
        for section in islice((s for turn in zip_longest(*waiting) for s in turn if s), most):
            taken[section] += 1
            yield section

    yield from take(*_TIERS, each=_MINIMUM)
    yield from take("work", most=_SHARE)
    yield from take("critical", most=_SHARE)
    yield from take("avoid", most=_SHARE // 2)
    yield from take("important", each=2 * _MINIMUM)
    for tier in _TIERS:
        yield from take(tier)


def in_reading_order(groups: list[Group]) -> list[Group]:
    """Put saved entries first, by rank, and hand-written ones after them in file order."""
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


def _newly_auto_closed(items: list[StoredEntry], day: str) -> list[StoredEntry]:
    """List work that closed itself since the last save, so that nobody may have noticed."""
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
    for name, members in by_name.items():
        if members:
            category = config.categories[name]
            title = f"{category.title}: background" if category.carries_work else category.title
            tier = min({item.priority for item in members}, key=PRIORITIES.index)
            yield Section(name, title, f"memroute list --category {name}", tier, members)


def _list_command(items: list[StoredEntry]) -> str:
    categories = {item.category for item in items}
    return "memroute list" + (f" --category {categories.pop()}" if len(categories) == 1 else "")


def _ranked(items: list[StoredEntry]) -> list[StoredEntry]:
    """Sort by priority, weight, repetition and recency. Hand-written files take turns."""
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


def _demote_duplicates(items: list[StoredEntry]) -> list[StoredEntry]:
    """Mark as filler each repeated text, and each index line whose target is there."""
    superfluous = _superfluous_links(items)
    seen = set()
    kept = []
    for item in items:
        # A few words may mean different things under different headings.
        text = item.text if len(item.text) > 25 else item.summary or item.text
        content = (text, item.outcome, item.agent)
        is_duplicate = content in seen or id(item) in superfluous
        seen.add(content)
        kept.append(item.replace(weight=FILLER) if is_duplicate else item)
    return kept


def _superfluous_links(items: list[StoredEntry]) -> set[int]:
    """Find the `id()` of each index line whose target is among the items, by path or name."""
    links = [item for item in items if item.link]
    if not links:
        return set()
    files = {(item.store, item.file.lower()) for item in items}
    names = {(item.store, item.heading.lower()) for item in items if item.is_note}

    def has_target(link: StoredEntry) -> bool:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(link.file), link.link))
        known_as = (posixpath.basename(target)[:-3], link.text[1:].partition("]")[0])
        is_named = any((link.store, name.lower()) in names for name in known_as)
        return is_named or (link.store, target.lower()) in files

    return {id(link) for link in links if has_target(link)}


def _pair_failures(avoid: Section, successes: list[StoredEntry], config: Config) -> set[int]:
    """Group each failure with the success most like it, and return those successes' `id()`."""
    if not (avoid.groups and successes):
        return set()
    subjects = [(item, _subject(item, config)) for item in _ranked(successes)[:_MAX_PAIRED]]
    groups: dict[int, Group] = {}
    for number, (failure,) in enumerate(avoid.groups):
        partner = _most_alike(_subject(failure, config), subjects) if number < _MAX_PAIRED else None
        if partner is None:
            groups[id(failure)] = [failure]
            continue
        group = groups.setdefault(id(partner), [partner])
        group.insert(-1, failure)
        if len(group) > _MAX_FAILURES:
            subjects = [(item, subject) for item, subject in subjects if item is not partner]
    avoid.groups = list(groups.values())
    paired = {id(group[-1]) for group in avoid.groups if len(group) > 1}
    avoid.total += len(paired)
    return paired


def _most_alike(
    subject: _Subject, candidates: list[tuple[StoredEntry, _Subject]]
) -> StoredEntry | None:
    """Find the candidate that shares most, at least two words. A shared main topic counts two."""
    if not subject.stems:
        return None
    best, found = 1, None
    for item, other in candidates:
        similarity = len(subject.stems & other.stems)
        if subject.topics and other.topics:
            similarity += 2 * (subject.topics[0] in other.topics)
            similarity += 2 * (other.topics[0] in subject.topics)
        if similarity > best:
            best, found = similarity, item
    return found


def _subject(item: StoredEntry, config: Config) -> _Subject:
    text = (item.summary or item.text)[:1000]
    stems = {stem(word) for word in words(text) if word not in STOP_WORDS}
    return _Subject(topics=[*item.tags, *detect_topics(text, config)], stems=stems)
