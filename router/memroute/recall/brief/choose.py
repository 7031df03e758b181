"""The choice of what a brief shows, in which section, and what it gives up first."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, takewhile, zip_longest

from memroute.markdown.text_file import REPLACEMENT
from memroute.model.config import Config
from memroute.model.entry import FILLER, PRIORITIES, StoredEntry
from memroute.recall.brief.budget import Audience, News
from memroute.recall.brief.pairing import pair_failures
from memroute.recall.disagreements import prevailing_first, prevails
from memroute.rules import status
from memroute.rules.handoffs import to_resume
from memroute.rules.ranking import (
    ADVICE,
    BACKGROUND,
    NEEDED,
    need_of,
    ranked,
)
from memroute.text.force import REQUIRES

# Entries that are shown together: one, failed approaches and then what worked instead, or an
# entry and then those that it prevails over.
Group = list[StoredEntry]

PINS = "always"
NEWS = "changed"
_MINIMUM = 2  # every section gets this many before any gets more
_SHARE = 12  # open work and critical entries get this many each before either gets all
_RULES_SHARE = 40
_AUTO_CLOSED_TITLE = "Auto-closed (`memroute reopen ID` if still open)"
_TIERS = (PINS, "work", NEWS, "rules", "critical", "avoid", *PRIORITIES[1:])


class Section:
    """A heading of the brief with its groups, best first. `command` lists what is left out."""

    def __init__(
        self, name: str, title: str, command: str, tier: str, items: list[StoredEntry]
    ) -> None:
        self.name = name
        self.title = title
        self.command = command
        self.tier = tier
        self.total = count(items)
        self.groups: list[Group] = [[item] for item in ranked(items) if item.weight > FILLER]


def count(items: Iterable[StoredEntry]) -> int:
    """Count entries, with those that were not read."""
    return sum(item.stands_for for item in items)


def is_last_read(group: Group) -> bool:
    """Tell whether entries that were not read would come after this group."""
    return count(group) > len(group)


def build_sections(
    items: list[StoredEntry], audience: Audience, day: str, config: Config, news: News | None
) -> list[Section]:
    """Sort entries into sections, most urgent first. `items` carry their status as of `day`."""
    handoff = _last_handoff(items, audience)
    items = [item for item in items if not item.handoff]
    closed = [] if audience.committed else _newly_auto_closed(items, day)
    rest = _demote_duplicates([item for item in items if status.is_current(item)])

    def take(belongs: Callable[[StoredEntry], object]) -> list[StoredEntry]:
        taken = [item for item in rest if belongs(item)]
        rest[:] = [item for item in rest if not belongs(item)]
        return taken

    pins = take(lambda item: item.always)
    followers = _followers(rest)
    following = {id(item) for group in followers.values() for item in group}
    take(lambda item: id(item) in following)
    own = take(lambda item: item.agent)
    notes = take(lambda item: item.has_id and config.categories[item.category].latest_only)
    notes = notes if audience.agent is None else []
    work = take(lambda item: item.work)
    failed = take(lambda item: item.outcome == "failed")
    avoid = Section("avoid", "Failed approaches", _list_command(failed), "avoid", failed)
    successes = ranked(
        [item for item in rest if item.outcome == "success" and item.stands_for == 1]
    )
    avoid.groups = pair_failures([failure for (failure,) in avoid.groups], successes, config)
    paired = {id(group[-1]) for group in avoid.groups if len(group) > 1}
    avoid.total += len(take(lambda item: id(item) in paired))
    # A numbered list stays in one section, or its steps would be out of order.
    hard = {i.sequence or id(i) for i in rest if i.force >= REQUIRES and i.weight > FILLER}
    rules = take(lambda item: (item.sequence or id(item)) in hard)
    found = [
        Section(PINS, "Always", _list_command(pins), PINS, pins),
        handoff,
        Section("latest", "Where things stand", _list_command(notes), "work", notes),
        Section("own", "For this agent", "memroute list --agent NAME", "work", own),
        Section("open", "Open work", _list_command(work), "work", work),
        Section("auto-closed", _AUTO_CLOSED_TITLE, "memroute list --all", "work", closed),
        *([_news(news)] if news else []),
        Section("rules", "Hard rules", _list_command(rules), "rules", rules),
        avoid,
        *_by_category(rest, config),
    ]
    for section in found if followers else ():
        for group in section.groups:
            after = followers.get(id(group[0]), [])
            group += after
            section.total += len(after)
    return sorted((s for s in found if s.total), key=lambda section: _TIERS.index(section.tier))


def is_for(item: StoredEntry, audience: Audience) -> bool:
    """Tell whether this reader gets an entry. A subagent gets its own, and no open work."""
    agent = (audience.agent or "").casefold()
    if item.agent:  # a plugin's agent is called "plugin:name"
        return item.agent.casefold() in (agent, agent.rpartition(":")[2])
    return not item.on_request and not (item.work and audience.agent is not None)


def fill_order(sections: list[Section]) -> Iterator[tuple[Section, int]]:
    """Yield a section each time it may show one more group, and how much that group is needed.

    The caller stops at its budget.
    """
    taken: Counter[Section] = Counter()

    def take(
        *tiers: str, need: int = NEEDED, each: int | None = None, most: int | None = None
    ) -> Iterator[tuple[Section, int]]:
        """Yield these tiers' sections in turn, until each has `each` or `most` more are taken."""

        def turns(section: Section) -> Iterator[Section]:
            waiting = islice(section.groups, taken[section], each)
            return (section for _ in takewhile(lambda g: each or need_of(g[0]) <= need, waiting))

        rounds = zip_longest(*(turns(section) for section in sections if section.tier in tiers))
        for section in islice(filter(None, chain.from_iterable(rounds)), most):
            taken[section] += 1
            yield section, need

    yield from take(PINS)
    yield from take(*_TIERS, each=_MINIMUM)
    yield from take("work", most=_SHARE)
    yield from take(NEWS, each=_SHARE)
    yield from take("rules", most=_SHARE)
    yield from take("critical", most=_SHARE)
    yield from take("avoid", most=_SHARE // 2)
    yield from take("rules", most=_RULES_SHARE)
    yield from take("important", most=_SHARE)
    for tier in _TIERS:
        yield from take(tier)
    yield from take(*_TIERS, need=ADVICE)
    yield from take(*_TIERS, need=BACKGROUND)


def in_reading_order(groups: list[Group]) -> list[Group]:
    """Put saved entries first, by rank, and those from documents after them as they stand there."""
    return sorted(groups, key=lambda g: g[0].place_in_document if g[0].document else ())


def _followers(items: list[StoredEntry]) -> dict[int, Group]:
    """Map the `id()` of each entry that prevails in a disagreement to those that give way to it."""
    disputed = [item for item in items if item.disagrees_with and item.weight > FILLER]
    leaders: dict[str, StoredEntry] = {}
    followers: dict[int, Group] = {}
    for item in prevailing_first(disputed):
        others = (leaders[other] for other in item.disagrees_with if other in leaders)
        if leader := next((other for other in others if prevails(other, item)), None):
            followers.setdefault(id(leader), []).append(item)
        else:
            leaders[item.id] = item
    return followers


def _last_handoff(items: list[StoredEntry], audience: Audience) -> Section:
    resumed: list[StoredEntry] = []
    if audience.agent is None and not audience.committed:
        handoffs = [item for item in items if item.handoff and status.is_current(item)]
        resumed = to_resume(handoffs, audience.branch, audience.tree)
        resumed = [item for item in resumed if REPLACEMENT not in item.summary]
    section = Section("handoff", "Where the work stood", "memroute handoff list", "work", resumed)
    section.groups = [[item] for item in resumed]  # in their own order, not by rank
    return section


def _news(news: News) -> Section:
    section = Section(NEWS, "Changed by others since your last session", news.command, NEWS, [])
    section.groups, section.total = [[each.item] for each in news.items], news.total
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
        is_duplicate &= item.stands_for == 1  # the others that it stands for may be none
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
