"""The checksum comment in MEMORY.md, which shows that memroute wrote it and what was edited."""

import re
from zlib import crc32

from memroute.markdown.blocks import MARKER, dedent
from memroute.markdown.markers import split_tag
from memroute.markdown.text_file import REPLACEMENT, TextFile
from memroute.model.record import Record
from memroute.model.store import BRIEF_NAMES

_COMMENT = re.compile(r" ?<!-- memroute brief ([0-9a-f]{8})((?: [0-9a-f]{4})*) -->")
_FILE_NAMES = tuple(name.lower() for name in BRIEF_NAMES)


class Edits(Record):
    bullets: list[str]  # the text of each bullet that was typed in
    other: bool  # whether anything else was added, changed or deleted


def with_checksum(text: str) -> str:
    """Add the comment. It also lists a checksum for each bullet that has no id to be known by."""
    lines = text.splitlines()
    plain = sorted({_checksum([line])[:4] for line in lines if _is_untagged_bullet(line)})
    comment = f"<!-- memroute brief {' '.join([_checksum(lines), *plain])} -->"
    return f"{lines[0]} {comment}\n" if len(lines) == 1 else f"{comment}\n{text}"


def is_brief(file: str, raw: bytes) -> bool:
    """Tell whether this file is a MEMORY.md that memroute compiled."""
    name = file.rpartition("/")[2].lower()
    return name in _FILE_NAMES and bool(_COMMENT.search(TextFile(raw).text))


def find_edits(raw: bytes) -> Edits | None:
    """Find what was changed by hand in a compiled brief, ignoring spacing and line endings."""
    text = "\n".join(TextFile(raw).lines)
    comment = _COMMENT.search(text)
    if comment is None:
        return None
    lines = text.replace(comment[0], "", 1).split("\n")
    if _checksum(lines) == comment[1]:
        return None
    from_template = comment[2].split()
    kept: list[str] = []
    bullets: list[str] = []
    indent = 0  # of the typed bullet that the last line belonged to
    for line in lines:
        marker = MARKER.match(line)
        if REPLACEMENT in line:  # saving it would lose the bytes, so the file is set aside
            kept.append(line)
        elif indent and line[:indent].isspace() and line.strip() and not split_tag(line)[1]:
            bullets[-1] += "\n" + dedent(line, indent).rstrip()
        elif marker and _is_untagged_bullet(line) and _checksum([line])[:4] not in from_template:
            bullets.append(line[marker.end() :].strip())
            indent = marker.end()
        else:
            kept.append(line)
            indent = 0
    return Edits(bullets=list(filter(None, bullets)), other=_checksum(kept) != comment[1])


def _is_untagged_bullet(line: str) -> bool:
    return MARKER.match(line) is not None and not split_tag(line)[1]


def _checksum(lines: list[str]) -> str:
    return f"{crc32(' '.join(' '.join(lines).split()).encode()):08x}"
