"""Reading only part of a long list file, so that a change costs no more than its own lines.

A saved bullet, which is one with an id, reads the same wherever it stands under its heading. It has
no bearing on how other lines read, but for the exceptions below. So `fold_sections` hides whole
sections of them before the file is even split into lines, and `skippable_lines` thins out the rest.
Property tests hold both to the full parse.
"""

import re
from collections.abc import Collection
from itertools import compress, count, filterfalse, islice, pairwise, takewhile
from operator import ne, not_

from memroute.markdown.blocks import INDENTED, is_continuation
from memroute.markdown.text_file import Part, split_lines
from memroute.model.record import Record
from memroute.text.wrapping import normal_form

SHORTEST_FILE = 60  # lines; below this, there is nothing to gain
_SAVED_BULLET = re.compile(r"- [^\s*+-][^<]*+<!-- id=([a-z0-9]++) [^<]*+(?<=-->)")
_OTHER = re.compile(r"[-*+] [^\s*+-]|#{1,6}(?: |$)|\s*$")
_ID = re.compile(r"<!-- id=([a-z0-9]+)")
_OPENING = re.compile(r"(?:---\r?\n(?:[a-z_]+:.*\n)+---\r?\n)?[\r\n]*(?:# [^\r\n]*[\r\n]*)?")
_PLAIN_TITLE = re.compile(r"[\w&/,.-]+(?: [\w&/,.-]+)*")
_SECTION_START = "\n## "
_CACHE_SIZE = 1024

# The results of `_scan_section`, by the section's hash: by its text, a server would hoard every old
# version. The names are one string, each between line breaks.
_section_cache: dict[int, tuple[int, str]] = {}


def section_name(heading: str) -> str:
    """Return the name that stands in a focus, beside ids, for the section under this heading."""
    return f"## {' '.join(heading.casefold().split())}"


def ids_in(raw: bytes) -> set[str]:
    """Find the ids of the saved bullets, without parsing."""
    return set(_ID.findall(raw.decode(errors="replace")))


def fold_sections(text: str, focus: Collection[str]) -> list[Part]:
    """Cut the text into sections, and mark as folded all but the last and those in `focus`.

    Return nothing unless every section is a plain `##` heading over saved bullets.
    """
    opening, *sections = text.split(_SECTION_START)
    if len(sections) < 2 or not _OPENING.fullmatch(f"{opening}\n"):
        return []
    known = list(map(_scan_section, sections))
    if not all(names for _, names in known) or sum(lines for lines, _ in known) < SHORTEST_FILE:
        return []
    wanted = [f"\n{name}\n" for name in focus]
    found = [Part(text=f"{opening}\n")]
    for section, (lines, names) in zip(sections[:-1], known, strict=False):
        is_wanted = any(name in names for name in wanted)
        found.append(Part(text=f"## {section}\n", folded=0 if is_wanted else lines))
    return [*found, Part(text=f"## {sections[-1]}")]


def _scan_section(section: str) -> tuple[int, str]:
    """Return a section's number of lines and, if it can be folded, its name and ids."""
    if summary := _section_cache.get(hash(section)):
        return summary
    title, *lines = split_lines(f"{section}\n", keep_ends=False)
    filled = list(filter(None, lines))
    bullets = [*filled[:1], *filterfalse(is_continuation, filled[1:])]
    ids = [saved[1] if saved else "" for saved in map(_SAVED_BULLET.fullmatch, bullets)]
    is_plain = ids and all(ids) and _PLAIN_TITLE.fullmatch(title)
    names = "\n".join(["", section_name(title), *ids, ""]) if is_plain else ""
    if len(_section_cache) >= _CACHE_SIZE:
        _section_cache.clear()
    summary = _section_cache[hash(section)] = 1 + len(lines), names
    return summary


def skippable_lines(lines: list[str], first: int, keep: Collection[str]) -> list[range]:
    """List the runs of saved bullets, from line `first` on, that are not needed to read `keep`."""
    ids = [saved and saved[1] for saved in map(_SAVED_BULLET.fullmatch, lines[first:])]
    others = list(compress(count(first), map(not_, ids)))
    if not _is_simple_list(lines, first, others):
        return []  # a code fence, a paragraph or the like: any line may belong to another
    starts = [number for number in others if lines[number][:1] in ("-", "*", "+")]
    typed = [_whole_bullet(lines, number) for number in starts if "<!-- id=" not in lines[number]]
    # The last of each run shows where a list ends, or owns the indented line after it. The first
    # two show that typed lines are in a list.
    steps = (-1, 0, 1, 2) if typed else (-1, 0)
    read = {number + step for number in (first - 1, *others, len(lines)) for step in steps}
    read.update(compress(count(first), map(set(keep).__contains__, ids)))
    # Whether a typed label, as in "Fix: …", makes a record depends on the labels elsewhere.
    if any(map(_has_label, typed)):
        read.update(compress(count(), map(_has_label, lines)))
    # The id of a hand-typed bullet depends on how many with its text stand before it.
    if texts := set(map(_bullet_text, typed)):
        read.update(number for number, line in enumerate(lines) if _bullet_text(line) in texts)
    edges = sorted(number for number in read if first - 1 <= number <= len(lines))
    return [range(above + 1, below) for above, below in pairwise(edges) if below > above + 1]


def _is_simple_list(lines: list[str], first: int, numbers: list[int]) -> bool:
    """Tell whether each of these lines is blank, a heading, a bullet, or indented under one."""
    for number in numbers:
        if not _OTHER.match(lines[number]):
            above = (lines[n] for n in reversed(range(first, number)) if lines[n].strip())
            if next(above, "#").startswith("#") or not INDENTED.match(lines[number]):
                return False
    return True


def _whole_bullet(lines: list[str], start: int) -> str:
    following = (lines[number] for number in range(start + 1, len(lines)))
    return "\n".join([lines[start], *takewhile(is_continuation, following)])


def _has_label(bullet: str) -> bool:
    opening = bullet[:50].partition("<")[0]
    return ":" in opening or "：" in opening


def _bullet_text(bullet: str) -> str:
    text = bullet[2:].partition("<")[0]
    text = text.partition("]")[2] if text[:1] == "[" and "]" in text[:3] else text
    return normal_form(text.strip()).partition("\n")[0]


class ChangedRange(Record):
    """The lines `start` to `old_end` of a file, which have become `start` to `end`."""

    start: int
    old_end: int
    end: int
    ids: set[str]  # the ids in the new lines
    filled: set[int]  # the new lines that are not blank


def changed_range(old: bytes, new: bytes) -> ChangedRange | None:
    """Find the lines that differ. Return None if others may now read differently too."""
    before, after = old.splitlines(), new.splitlines()
    most = min(len(before), len(after))
    start = next(compress(range(most), map(ne, before, after)), most)
    differs = map(ne, reversed(before), reversed(after))
    same = next(compress(range(most - start), differs), most - start)
    removed, added = before[start : len(before) - same], after[start : len(after) - same]
    headings = [line for line in (*removed, *added) if line.startswith(b"#")]
    if headings and (same or not all(line.startswith(b"## ") for line in headings)):
        return None
    end = len(after) - same
    following = next((line for line in islice(after, end, None) if line.strip()), b"")
    is_saved = all(_SAVED_BULLET.fullmatch(line.decode(errors="replace")) for line in removed)
    if not is_saved or any(line[:1].isspace() for line in (*added, following)):
        # The bullet above may have gained or lost a line.
        start = next((number for number in reversed(range(start)) if before[number][:1].strip()), 0)
    return ChangedRange(
        start=start,
        old_end=len(before) - same,
        end=end,
        ids=ids_in(b"\n".join(after[start:end])),
        filled={number for number in range(start, end) if after[number].strip()},
    )
