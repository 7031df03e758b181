"""The parts of a text that are only proposed or were turned down, and so state no fact."""

import re

_WORDS = (
    "proposed|proposals?|rejected|declined|discarded|ruled out|not chosen|alternatives?|considered"
)
_HEADING = re.compile(rf"(?i)^[\W\d_]*(?:{_WORDS})\b|\b(?:{_WORDS})[\W_]*$")
_LABEL = re.compile(rf"(?i)[\W\d_]*(?:{_WORDS})(?: \w+)?[*_]*(?:[:\])]| [-–—] )")


def is_unadopted(heading: str) -> bool:
    """Test for a heading such as "Rejected" or "Options considered"."""
    return bool(_HEADING.search(heading[:200]))


def without_unadopted(text: str) -> str:
    """Drop each such section of a text, and each line with a label such as "Proposed:"."""
    kept, dropped_level = [], 0
    for line in text.split("\n"):
        level = len(marks[1]) if (marks := re.match("(#{1,6}) ", line)) else 0
        if level and (not dropped_level or level <= dropped_level):
            dropped_level = level if level > 1 and is_unadopted(line) else 0
        kept.append("" if dropped_level or _LABEL.match(line[:200]) else line)
    return "\n".join(kept)
