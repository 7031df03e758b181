"""Pairing each failed approach with the success that is most like it."""

from memroute.model.config import Config
from memroute.model.entry import StoredEntry
from memroute.model.record import Record
from memroute.text.routing.topics import detect_topics
from memroute.text.stemming import stem
from memroute.text.wordlists import STOP_WORDS
from memroute.text.words import words

_MAX_PAIRED = 200  # more failures or successes than this can't be shown anyway
_MAX_FAILURES = 3  # shown before one success


class _Subject(Record):
    """The topics and word stems of an entry. The first topic is its main one."""

    topics: list[str]
    stems: set[str]


def pair_failures(
    failures: list[StoredEntry], successes: list[StoredEntry], config: Config
) -> list[list[StoredEntry]]:
    """Group the failures in their order, each alone or with others before what worked instead."""
    subjects = [(item, _subject(item, config)) for item in successes[:_MAX_PAIRED] if failures]
    groups: dict[int, list[StoredEntry]] = {}
    for number, failure in enumerate(failures):
        is_compared = subjects and number < _MAX_PAIRED
        partner = _most_alike(_subject(failure, config), subjects) if is_compared else None
        if partner is None:
            groups[id(failure)] = [failure]
            continue
        group = groups.setdefault(id(partner), [partner])
        group.insert(-1, failure)
        if len(group) > _MAX_FAILURES:
            subjects = [(item, subject) for item, subject in subjects if item is not partner]
    return list(groups.values())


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
