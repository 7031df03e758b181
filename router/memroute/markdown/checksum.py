"""The checksum comment in MEMORY.md, which shows that memroute wrote it and what was edited."""

import re
from html import unescape
from zlib import crc32

from memroute.markdown.blocks import MARKER, dedent
from memroute.markdown.markers import split_tag
from memroute.markdown.rewrapped import unwrapped_brief
from memroute.markdown.text_file import REPLACEMENT, TextFile
from memroute.model.record import Record
from memroute.model.store import BRIEF_NAMES

_COMMENT = re.compile(r" ?<!--\s+memroute\s+brief\s+([0-9a-f]{8})((?:\s+[0-9a-f]{4})*)\s+-->")
_FILE_NAMES = tuple(name.lower() for name in BRIEF_NAMES)


class Edits(Record):
    bullets: list[str]  # the text of each bullet that was typed in
    other: bool  # whether anything else was added, changed or deleted


def with_checksum(text: str) -> str:
    """Add the comment. It also lists a checksum for each bullet that has no id to be known by."""
    lines = text.splitlines()
    plain = sorted({_checksums([line])[0][:4] for line in lines if _is_untagged_bullet(line)})
    comment = f"<!-- memroute brief {' '.join([_checksums(lines)[0], *plain])} -->"
    return f"{lines[0]} {comment}\n" if len(lines) == 1 else f"{comment}\n{text}"


def is_brief(file: str, raw: bytes) -> bool:
    """Tell whether this file is a MEMORY.md that memroute compiled."""
    name = file.rpartition("/")[2].lower()
    return name in _FILE_NAMES and bool(_COMMENT.search(TextFile(raw).text))


def unless_brief(file: str, raw: bytes) -> bytes:
    """Give a file's bytes, or none for a compiled brief, whose lines are no entries."""
    return b"" if is_brief(file, raw) else raw


def find_edits(raw: bytes) -> Edits | None:
    """Find what was changed by hand in a compiled brief, ignoring what a formatter changes."""
    text = "\n".join(TextFile(raw).lines)
    comment = _COMMENT.search(text)
    if comment is None:
        return None
    lines = text.replace(comment[0], "", 1).split("\n")
    if comment[1] in _checksums(lines):
        return None
    listed = comment[2].split()

    def is_from_template(line: str) -> bool:
        return any(checksum[:4] in listed for checksum in _checksums([line]))

    lines = unwrapped_brief(lines, is_from_template)
    if comment[1] in _checksums(lines):
        return None
    kept: list[str] = []
    bullets: list[str] = []
    indent = 0  # of the typed bullet that the last line belonged to
    for line in lines:
        marker = MARKER.match(line)
        if REPLACEMENT in line:  # saving it would lose the bytes, so the file is set aside
            kept.append(line)
        elif indent and line[:indent].isspace() and line.strip() and not split_tag(line)[1]:
            bullets[-1] += "\n" + dedent(line, indent).rstrip()
        elif marker and _is_untagged_bullet(line) and not is_from_template(line):
            bullets.append(line[marker.end() :].strip())
            indent = marker.end()
        else:
            kept.append(line)
            indent = 0
    return Edits(bullets=list(filter(None, bullets)), other=comment[1] not in _checksums(kept))


def _is_untagged_bullet(line: str) -> bool:
    return MARKER.match(line) is not None and not split_tag(line)[1]


def _checksums(lines: list[str]) -> list[str]:
    """Give the checksum of what no formatter changes, and then 0.1.0's exact one."""
    exact = " ".join(" ".join(lines).split())
    bare = re.sub(r"[\s\\<>]", "", unescape(exact)).replace("_", "*")
    return [f"{crc32(text.encode()):08x}" for text in (bare, exact)]
