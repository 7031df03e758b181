"""The sections of a long list file that need not even be split into lines.

Where every section is a plain `##` heading over saved one-line bullets, none bears on how another
reads, so all but the wanted ones are folded away. skeleton.py then thins out what is left.
"""

from __future__ import annotations

import re
from collections.abc import Collection

from memroute.markdown.skeleton import SAVED, SHORTEST_FILE
from memroute.markdown.text_file import Part, split_lines

_OPENING = re.compile(r"(?:---\r?\n(?:[a-z_]+:.*\n)+---\r?\n)?[\r\n]*(?:# [^\r\n]*[\r\n]*)?")
_PLAIN_TITLE = re.compile(r"[\w&/,.-]+(?: [\w&/,.-]+)*")
_JOINT = "\n## "
_MOST_KEPT = 1024

# What is known of a section: its number of lines, and its names, each between line breaks. It is
# kept under the section's hash and not its text, or a server would hoard every old version.
_known: dict[int, tuple[int, str]] = {}


def section_name(heading: str) -> str:
    """What stands in a focus, beside ids, for the section under this heading."""
    return f"## {' '.join(heading.casefold().split())}"


def parts(text: str, focus: Collection[str]) -> list[Part]:
    """The text in parts, or none if it has another shape. The last section is never folded."""
    opening, *sections = text.split(_JOINT)
    if len(sections) < 2 or not _OPENING.fullmatch(f"{opening}\n"):
        return []
    known = list(map(_summary, sections))
    if not all(names for _, names in known) or sum(lines for lines, _ in known) < SHORTEST_FILE:
        return []
    wanted = [f"\n{name}\n" for name in focus]
    found = [Part(text=f"{opening}\n")]
    for section, (lines, names) in zip(sections[:-1], known, strict=False):
        is_wanted = any(name in names for name in wanted)
        found.append(Part(text=f"## {section}\n", folded=0 if is_wanted else lines))
    return [*found, Part(text=f"## {sections[-1]}")]


def _summary(section: str) -> tuple[int, str]:
    """It has no names unless it is a plain heading over saved bullets."""
    if summary := _known.get(hash(section)):
        return summary
    title, *lines = split_lines(f"{section}\n", keep_ends=False)
    ids = [saved[1] if saved else "" for saved in map(SAVED.fullmatch, filter(None, lines))]
    is_plain = ids and all(ids) and _PLAIN_TITLE.fullmatch(title)
    names = "\n".join(["", section_name(title), *ids, ""]) if is_plain else ""
    if len(_known) >= _MOST_KEPT:
        _known.clear()
    summary = _known[hash(section)] = 1 + len(lines), names
    return summary
