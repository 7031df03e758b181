"""Which two entries speak of the same case, whether they disagree, and which of them prevails."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product

from memroute.model.entry import ASIDE, HEADING_JOINT, YIELDING, StoredEntry
from memroute.rules.status import is_held_back
from memroute.text.compare.contradictions import contradicts, denies, signatures
from memroute.text.stemming import stem
from memroute.text.wordlists import word_set
from memroute.text.words import words

_MOST_COPIES = 10  # of one rule, as in the files of several hosts
_MOST_ALIKE = 5  # more texts of one pattern than this are the rows of a list
LARGEST_GROUP = _MOST_ALIKE * _MOST_COPIES
# In a heading or a file's name, one of these limits the rules below it.
_LANGUAGES = word_set(
    """python typescript javascript go golang rust java kotlin swift ruby php c csharp cpp scala
    elixir dart lua shell bash powershell sql html css yaml json markdown terraform makefile
    windows linux macos ios android"""
)
# These say nothing of which part of a project a heading is about.
_GENERIC = word_set(
    """rules rule conventions convention guidelines guide instructions standards style styles code
    coding general project repository repo agent agents claude gemini copilot cursor md notes
    important development tooling tools stack tech formatting workflow setup commands practices
    best and for the of do not never always"""
)


def signatures_of(item: StoredEntry) -> set[int]:
    """Give the numbers by which to find the entries that may disagree with this one."""
    return signatures(claim(item)) if _is_claim(item) and not item.has_ended else set()


def disagreeing(groups: Iterable[list[StoredEntry]]) -> Iterator[tuple[StoredEntry, StoredEntry]]:
    """Find the pairs that clearly disagree, within groups that each share a signature.

    In each pair, the one that prevails, if any, is first.
    """
    compared: set[tuple[str, str]] = set()
    for group in groups:
        saying: dict[str, list[StoredEntry]] = {}
        for item in group:
            saying.setdefault(claim(item), []).append(item)
        for texts in combinations(saying, 2) if len(saying) <= _MOST_ALIKE else ():
            if texts not in compared and contradicts(*texts):
                copies = product(*(saying[text][:_MOST_COPIES] for text in texts))
                yield from (by_precedence(*pair) for pair in copies if _clash(*pair))
            compared.add(texts)


def _clash(one: StoredEntry, other: StoredEntry) -> bool:
    """Tell whether two entries whose words contradict each other can't both hold."""
    if _are_neighbours(one, other) and not contradicts(claim(one), claim(other), side_by_side=True):
        return False
    return share_a_case(one, other)


def claim(item: StoredEntry) -> str:
    """Give what an entry says, with the headings above it only where they negate it."""
    if item.lead and not denies(item.lead):
        return item.summary[len(item.lead) + 2 :]
    return item.summary or item.text


def share_a_case(one: StoredEntry, other: StoredEntry) -> bool:
    """Tell whether two entries apply to the same agent, files and language, and both stand."""
    if one.agent != other.agent or one.id in (other.id, other.supersedes):
        return False
    if other.id == one.supersedes:
        return False
    if (one.files or other.files) and set(one.files).isdisjoint(other.files):
        return False
    # An author means the lines of one document to stand together: each part has its own subject.
    if _is_one_document(one, other) and (one.heading, one.lead) != (other.heading, other.lead):
        return False
    parts = _part(one), _part(other)
    if all(parts) and parts[0].isdisjoint(parts[1]):
        return False
    ours, theirs = _languages(one), _languages(other)
    is_either_general = not (ours and theirs) and None in (origin(one), origin(other))
    return ours == theirs or is_either_general


def standing(item: StoredEntry, other: StoredEntry) -> str:
    """Say what `item` is beside `other`: "newer" or "older", "project" or "global", or "peer"."""
    if (item.scope == "global") != (other.scope == "global"):
        return "global" if item.scope == "global" else "project"
    ours, theirs = _last_said(item), _last_said(other)
    if ours and theirs and ours != theirs:
        return "newer" if ours > theirs else "older"
    are_saves = origin(item) is None and origin(other) is None
    is_one_list = (item.path, item.heading) == (other.path, other.heading)
    # Two wordings of one id were left by a merge, whose order tells nothing.
    if are_saves and is_one_list and item.key != other.key:
        return "newer" if item.line > other.line else "older"  # a save goes below the last
    return "peer"


def by_precedence(one: StoredEntry, other: StoredEntry) -> tuple[StoredEntry, StoredEntry]:
    """Put a project's entry before a global one, and otherwise the newer before the older."""
    return (other, one) if standing(one, other) in YIELDING else (one, other)


def origin(item: StoredEntry) -> str | None:
    """Name the document that an entry was typed in or imported from. A save has none."""
    name = item.document or ("" if item.has_id else item.file)
    return f"{item.store}/{name}" if name else None


def _is_one_document(one: StoredEntry, other: StoredEntry) -> bool:
    return origin(one) is not None and origin(one) == origin(other)


def _are_neighbours(one: StoredEntry, other: StoredEntry) -> bool:
    """Tell whether two entries stand in one rule file, where no date puts one after the other."""
    is_rule_file = bool(one.document) and _is_one_document(one, other)
    return is_rule_file and _last_said(one) == _last_said(other)


def _is_claim(item: StoredEntry) -> bool:
    """Leave out tasks, attempts, steps and links: many that look alike can all be true."""
    if item.work or item.outcome or item.handoff or item.link or item.step is not None:
        return False
    return item.weight > ASIDE and not item.text.startswith("[[") and not is_held_back(item)


def _part(item: StoredEntry) -> set[str]:
    """Find what an author's nearest heading is about. The heading of a save is only a topic."""
    heading = item.lead or (item.heading if origin(item) else "")
    return {stem(w) for w in words(heading.rpartition(HEADING_JOINT)[2]) if w not in _GENERIC}


def _languages(item: StoredEntry) -> frozenset[str]:
    return _LANGUAGES.intersection(
        words(f"{item.document or item.file} {item.heading} {item.lead}")
    )


def _last_said(item: StoredEntry) -> str:
    return max(item.valid_from or "", item.last_seen or "")
