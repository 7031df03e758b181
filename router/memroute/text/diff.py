"""Where two lists of lines, or of longer pieces of text, differ."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress, count
from operator import ne
from typing import AnyStr


def changed_slices(old: list[AnyStr], new: list[AnyStr]) -> Iterator[tuple[slice, slice]]:
    """Pair the slices that differ: those between the lines that stand once in both.

    `difflib` would take seconds where `tidy` has changed every other line of a long list.
    """
    went, came = _trimmed(old, new, slice(0, len(old)), slice(0, len(new)))
    theirs, ours = _singles(old, went), _singles(new, came)
    fixed: list[tuple[int, int]] = [(at, ours[line]) for line, at in theirs.items() if line in ours]
    low, first = went.start, came.start
    for high, last in [*fixed, (went.stop, came.stop)]:
        if last >= first:  # else the line has moved up, and counts as changed
            if old[low:high] != new[first:last]:
                yield _trimmed(old, new, slice(low, high), slice(first, last))
            low, first = high + 1, last + 1


def _singles(lines: list[AnyStr], part: slice) -> dict[AnyStr, int]:
    """Find the place of each line that is not blank, and stands only once in this part."""
    counts = Counter(lines[part])
    numbered = enumerate(lines[part], part.start)
    return {line: at for at, line in numbered if counts[line] == 1 and line.strip()}


def _trimmed(old: list[AnyStr], new: list[AnyStr], went: slice, came: slice) -> tuple[slice, slice]:
    """Narrow two slices by the lines with which both start, and both end."""
    head = shared_start(old[went], new[came])
    tail = shared_start(old[went][head:][::-1], new[came][head:][::-1])
    return slice(went.start + head, went.stop - tail), slice(came.start + head, came.stop - tail)


def shared_start(first: list[AnyStr], second: list[AnyStr]) -> int:
    """Count the items with which two lists both start."""
    return next(compress(count(), map(ne, first, second)), min(len(first), len(second)))
