"""Which entries deserve room in a brief first."""

from collections import Counter
from functools import lru_cache
from zlib import crc32

from memroute.model.entry import ASIDE, PRIORITIES, StoredEntry
from memroute.rules.status import is_held_back
from memroute.text.force import ADVISES, REQUIRES
from memroute.text.stemming import root
from memroute.text.wordlists import word_set
from memroute.text.words import words

# How much an entry needs to be in the brief. A document's other entries wait to be recalled.
NEEDED, ADVICE, BACKGROUND = range(3)

# A section with one of these words in its heading bears on nearly every task.
_GENERAL = frozenset(
    map(
        root,
        word_set(
            """always build check code command commit convention error format general guideline lint
            naming practice principle quality rule standard style test verification workflow"""
        ),
    )
)


def need_of(item: StoredEntry) -> int:
    """Grade an entry. What was saved on purpose is needed; a document's prose may not be."""
    if not item.document or item.always or item.work or item.outcome or item.force >= REQUIRES:
        return NEEDED
    return ADVICE if item.force == ADVISES or _is_general(item) else BACKGROUND


def ranked(items: list[StoredEntry]) -> list[StoredEntry]:
    """Sort what was saved by priority, repetition and recency, and documents' entries after it."""
    saved = [item for item in items if not item.document]
    return [*_saved_first(saved), *_firmest_first([item for item in items if item.document])]


def _saved_first(items: list[StoredEntry]) -> list[StoredEntry]:
    # Within a day, memroute's last line is the newest; an author's first matters most.
    items = sorted(items, key=lambda item: -item.line if item.has_id else item.line)
    items.sort(key=lambda item: (item.seen, item.last_seen or item.valid_from or ""), reverse=True)
    return sorted(items, key=lambda i: (PRIORITIES.index(i.priority), not i.has_id, -i.weight))


def _firmest_first(items: list[StoredEntry]) -> list[StoredEntry]:
    """Sort by force, and let the sections take turns, so that no long one crowds out the rest."""
    turns: Counter[tuple[object, ...]] = Counter()

    def rank(item: StoredEntry) -> tuple[object, ...]:
        force = -item.force if item.force >= REQUIRES else 0
        grade = (need_of(item), -item.seen, force, item.weight <= ASIDE, not _is_general(item))
        section = (*grade, item.document, item.heading)
        turns[section] += 1
        return *grade, turns[section], -item.force

    return sorted(sorted(items, key=lambda item: item.place_in_document), key=rank)


def _is_general(item: StoredEntry) -> bool:
    return bool(item.document) and _has_general_word(item.headings[-1])


@lru_cache(maxsize=1024)
def _has_general_word(heading: str) -> bool:
    return not _GENERAL.isdisjoint(map(root, words(heading)))


def waits(item: StoredEntry) -> bool:
    """Tell whether an entry has a better moment than the brief: its path, command or error.

    A hard rule about a command does not wait, since a reminder comes only with the result.
    """
    has_moment = (item.on or item.on_error) and item.force < REQUIRES and not item.work
    return bool(has_moment or is_scoped(item)) and not item.always


def is_scoped(item: StoredEntry) -> bool:
    """Tell whether an entry holds only for its `files`, and its own words don't say so."""
    is_named = all(path.rpartition("/")[2] in item.text for path in item.files)
    return (
        bool(item.files)
        and not (item.work or item.handoff)
        and (bool(item.document) or not is_named)
    )


def kind_of(item: StoredEntry) -> int | None:
    """Sum up all that decides an entry's place in a brief, but for its rank within its section.

    So a brief need only read the best few of each kind, and count the rest. An entry has no kind
    if it bears on others, or if its status may change with the day.
    """
    if item.has_ended:
        return None if item.supersedes or item.status == "auto-closed" else 0
    is_linked = item.handoff or item.step or item.link or item.is_note
    if is_linked or item.always or item.work or item.valid_until or item.ended:
        return None
    kind = (
        (item.store, item.category, item.priority, item.status, is_held_back(item)),
        (item.has_id, bool(item.document), item.weight, item.force, _is_general(item)),
        (item.outcome, item.agent, item.on_request, item.holds_while),
        waits(item) and (item.files, item.on, item.on_error),
    )
    return crc32(ascii(kind).encode())
