"""What a git merge leaves in a file, and the splices that repair it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memroute.markdown.text_file import Splice

if TYPE_CHECKING:
    from memroute.markdown.document import Document

STRAY_KEYS = r"(?:(?:valid_from|valid_until|category|priority):.*+\n?){2,}"
_MARKER = re.compile(r"(<{7}|\|{7}|>{7})(?: .*)?|(={7})")
_KEY = re.compile(rb"\n([a-z_]+):")
_LATE_FRONTMATTER = re.compile(rb"\n---\r?\n(?:valid_from|valid_until|category|priority):")
# A heading over nothing, or over a bullet that has a comment.
_SAVED_SECTION = re.compile(rb"\n(## [^\r\n]*+)(?=\s*?(?:\n#|\Z|\n- (?:.*\n[ <])*?.*?!--))")


def conflicts(lines: list[str]) -> dict[int, list[int]]:
    """Map each conflict's first line to the lines that are neither side's: markers and the base."""
    found: dict[int, list[int]] = {}
    markup: list[int] = []
    fenced = in_base = False
    for number, line in enumerate(lines):
        marker = line[:1] in "<|=>" and _MARKER.fullmatch(line)
        sign = line[0] if marker else ""
        if not markup:
            fenced ^= line.lstrip().startswith(("```", "~~~"))  # a lesson may quote markers
            markup = [number] if sign == "<" and not fenced else []
        elif sign or in_base:
            markup.append(number)
            in_base = sign == "|" or (in_base and not sign)
            if sign == ">":
                found[markup[0]], markup = markup, []
    return found


def may_need_repair(raw: bytes) -> bool:
    """Check the bytes cheaply for signs of a merge, which spares most writes a full parse."""
    if b"\0" in raw or b"<<<<<<<" in raw:
        return True
    keys = _KEY.findall(raw.partition(b"\n#")[0])
    openings = [*keys, *_SAVED_SECTION.findall(raw)]
    return len(set(openings)) < len(openings) or _LATE_FRONTMATTER.search(raw) is not None


def next_repair(document: Document) -> list[Splice]:
    """Plan the next repair, if one is due: markers, then doubled keys, then a doubled heading."""
    markers = [number for lines in document.conflicts.values() for number in lines]
    if markers:
        return [Splice(start=number, end=number + 1, lines=[]) for number in markers]
    front = document.front
    if doubled := {key: front.values[key] for key in front.merged}:
        return front.changed(doubled)
    if document.is_note or not document.is_list:
        return []
    return _doubled_opening(document) or _doubled_heading(document)


def _doubled_opening(document: Document) -> list[Splice]:
    """Remove the second frontmatter and title, left when both branches made the file."""
    text, body = document.source.text, document.front.body
    if not body or text.count("valid_from:") + text.count("category:") < 3:
        return []
    rest = "\n".join(document.source.lines[body:]) + "\n"
    second = re.search(rf"(?m)^---\n{STRAY_KEYS}---\n(?:\n# .*\n)?", rest)
    if not second:
        return []
    start = body + rest.count("\n", 0, second.start())
    return [Splice(start=start, end=start + second[0].count("\n"), lines=[])]


def _doubled_heading(document: Document) -> list[Splice]:
    """Join two sections under the same `## Topic`, if both hold only saved one-line bullets."""
    outline, lines = document.outline, document.source.lines
    headings = [block for block in outline.blocks if block.kind == "heading"]
    saved = {chunk.start for chunk, item in document.entries() if item.has_id}
    first_end: dict[str, int] = {}
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        title = lines[heading.start].strip()
        if heading.level < 2:
            first_end.clear()
        if heading.level != 2 or (following and following.level > 2) or title[:2] != "##":
            continue
        end = following.start if following else len(lines)
        body = [number for number in range(heading.end, end) if lines[number].strip()]
        if not all(number in saved and lines[number][:2] == "- " for number in body):
            continue
        if title in first_end:
            at = first_end[title]
            gap = [""] * (bool(body) and lines[at - 1].startswith("#"))
            moved = Splice(start=at, end=at, lines=[*gap, *(lines[number] for number in body)])
            return [moved, Splice(start=heading.start, end=end, lines=[])]
        first_end[title] = body[-1] + 1 if body else heading.end
    return []
