"""Merging two changed versions of a value, a list or a text, given the base that they share."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

from memroute.model.entry import StoredEntry
from memroute.rules.copies import id_for, wording

T = TypeVar("T")
Name = TypeVar("Name", bound=Hashable)

_ALIKE = 0.6  # the share of its words that a typed entry keeps when it is reworded
_MOST_COMPARISONS = 10_000


class ClashError(Exception):
    """Both sides changed one thing, in different ways."""


def merged(base: T, ours: T, theirs: T) -> T:
    """Take the side that changed."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    raise ClashError


def merged_set(base: Sequence[T], ours: Sequence[T], theirs: Sequence[T]) -> list[T]:
    """Keep what either side added, and drop what either removed."""
    kept = [element for element in ours if element in theirs or element not in base]
    return kept + [element for element in theirs if element not in (*base, *ours)]


def merged_lines(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """Merge texts by line. Unlike in git, changes to neighbouring lines do not clash."""
    if wording(" ".join(base)) == wording(" ".join(ours)):  # at most wrapped anew
        return ours if theirs == base else theirs
    if wording(" ".join(theirs)) in (wording(" ".join(base)), wording(" ".join(ours))):
        return ours
    result: list[str] = []
    at, last_start = 0, -1
    for start, end, lines in sorted({*_edits(base, ours), *_edits(base, theirs)}):
        if start < at or start == last_start:
            raise ClashError
        result += [*base[at:start], *lines]
        at, last_start = end, start
    return result + base[at:]


def _edits(base: list[str], side: list[str]) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    for kind, start, end, first, last in SequenceMatcher(None, base, side).get_opcodes():
        if kind != "equal":
            yield start, end, tuple(side[first:last])


def merged_order(base: list[Name], ours: list[Name], theirs: list[Name]) -> list[Name]:
    """Put both sides' names in one order. Where both added some, ours come first."""
    common = set(base) & set(ours) & set(theirs)
    before, mine, other = ([n for n in names if n in common] for names in (base, ours, theirs))
    if mine == before != other:  # they have sorted the list
        ours, theirs = theirs, ours
    in_ours, in_theirs = set(ours), set(theirs)
    added_after: dict[Name | None, list[Name]] = {}
    anchor = None
    for name in theirs:
        if name in in_ours:
            anchor = name
        else:
            added_after.setdefault(anchor, []).append(name)
    order: list[Name] = []
    waiting = added_after.get(None, [])
    for name in ours:
        if name in in_theirs:
            order += waiting
            waiting = added_after.get(name, [])
        order.append(name)
    return order + waiting


def origins(base: list[StoredEntry], side: list[StoredEntry]) -> dict[int, int]:
    """Map each entry of `side` that was in `base` to its place there.

    An entry is known by its id, else by its words, else, if typed, by its section and by being
    much alike.
    """
    found: dict[int, int] = {}
    free = set(range(len(base)))

    def pair(
        identity: Callable[[StoredEntry], Hashable],
        least: float,
        may_pair: Callable[[StoredEntry, StoredEntry], bool] = lambda old, new: True,
    ) -> None:
        """Pair entries of one identity that are alike enough."""
        groups: dict[Hashable, tuple[list[int], list[int]]] = {}
        for old in sorted(free):
            groups.setdefault(identity(base[old]), ([], []))[0].append(old)
        for new in (at for at in range(len(side)) if at not in found):
            groups.setdefault(identity(side[new]), ([], []))[1].append(new)
        for olds, news in groups.values():
            if len(olds) * len(news) > _MOST_COMPARISONS:
                continue
            ranked = sorted(
                (-_likeness(base[old], side[new]), old, new)
                for old in olds
                for new in news
                if may_pair(base[old], side[new])
            )
            for unlikeness, old, new in ranked:
                if -unlikeness >= least and old in free and new not in found:
                    found[new] = old
                    free.remove(old)

    pair(lambda item: (item.id, item.has_id, item.rev), least=1)
    pair(lambda item: item.id, least=0)
    pair(lambda item: wording(item.text), least=1, may_pair=_one_is_typed)
    pair(lambda item: (item.file, item.heading), least=_ALIKE, may_pair=_both_were_typed)
    return found


def _one_is_typed(old: StoredEntry, new: StoredEntry) -> bool:
    return not (old.has_id and new.has_id)


def _both_were_typed(old: StoredEntry, new: StoredEntry) -> bool:
    """Tell whether neither is a save. Upkeep may have given the new one an id since."""
    return not old.has_id and not (new.has_id and new.key == id_for(new.text, new.key))


def _likeness(one: StoredEntry, other: StoredEntry) -> float:
    words = one.text.split(), other.text.split()
    return 1 if words[0] == words[1] else SequenceMatcher(None, *words).ratio()
