"""Whether an entry still holds, as its own words, its headings or its record's status say.

Hiding a rule that holds is as bad as showing one that does not. So only what clearly has ended is
ended, and in doubt an entry is shown with the words that cast the doubt.
"""

import re
from collections import defaultdict
from functools import lru_cache

from memroute.markdown import labels
from memroute.markdown.chunks import Chunk, cells
from memroute.markdown.frontmatter import Frontmatter
from memroute.markdown.inline import STRUCK, plain_text
from memroute.model.entry import ENDED, HEADING_JOINT
from memroute.model.keys import is_partly_ended, status_word
from memroute.text.display import clip

Path = tuple[str, ...]  # a section's heading, after those above it

_STATUS_LINE = re.compile(
    r"[^\w|]*+_*(?:\d+\. )?([\w ]{2,20}?)[*_ ]*+(?:(?:[:：]|(?<= )[-–—] )[*_]*(.*))?"
    r"|\|([^|]*)\|([^|]*)\|?"
)
_ENDING = r"(?:part\w+ )?(?:super[sc]eded|replaced|deprecated|obsolete|withdrawn|rejected|amended)"
# "Superseded by ADR 9", "> **Deprecated**" or "Note: this decision has been withdrawn".
_NOTICE = re.compile(
    r"[\W_]*+(?:(?:note|update|warning|important)\b[\W\d_]*+)?"
    r"(?:this (?:adr|decision|record|rfc|proposal) (?:is|was|has been) (?:now |since )?[*_]*"
    rf"({_ENDING}\b.*)"
    rf"|({_ENDING}(?:[\W_]*$|(?: in part)?[*_]*[ _-]by\b(?![\W_]*(?:none|n/a|tbd)?[\W_]*$).*)))",
    re.I,
)
# A status stands alone, or before a date or a remark: "Rejected payments are retried" is none.
_BARE_STATUS = re.compile(
    r"[\W\d_]*+(?:part\w+ )?[a-z]+[*_~]*(?:\s*(?:$|[^\w\s])|\s+(?:\d|by\b|in\b|on\b|as of|since))",
    re.I,
)
_TITLE_MARK = re.compile(
    rf"\[((?-i:[A-Z]+))\]|[\[(]({_ENDING}(?: (?:by|in|on|\d)[^()\[\]]*)?)[\])]"
    rf"|^[\W\d_]*({_ENDING})[*_]*:|\s[-–—] [*_]*({_ENDING}(?: (?:by|in part).*)?)[*_]*$",
    re.I,
)
_REPLACEMENT = re.compile(r"\b(?:instead|replaced|in favou?r)\b|→|->", re.I)
_STRUCK_ENTRY = re.compile(
    rf"(?:\[[ xX]\] )?[*_]*(?:{STRUCK})[\W_]*"
    r"(?:\([^()]*\)\W*|(?:fixed|resolved|done|obsolete|deprecated|superseded|removed)\b[^.;:,]*\.?)?",
    re.I,
)
_UNDERLINE = re.compile(r"[-=~^]{3,}")
_LONGEST_STATUS = 400  # characters
_OPENING_LINES = 15


def status_text(text: str) -> str:
    """Return what a record says of its status: on a line, under a heading or in a table."""
    found: list[str] = []
    lines = [line.strip() for line in text.split("\n", 500)[:500]]
    is_open = fenced = False  # `is_open`: under a Status heading
    is_head = True  # before any heading or prose
    for at, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if _UNDERLINE.fullmatch(line) and line != "~~~":
            continue
        fenced ^= line.startswith(("```", "~~~"))
        if fenced or not line or len(line) > 5 * _LONGEST_STATUS:
            continue
        is_heading = line[0] == "#" or bool(_UNDERLINE.fullmatch(below))
        notice = _notice(line)
        if line[0] == "|" and re.match(r"\|[ :]*-", below):
            found += [] if any(found) else [_status_cell(line, lines[at + 2 : at + 4])]
        elif not any(found) and (status := _labelled_status(line)) is not None:
            found.append(status)
            is_open = not status
        elif is_heading and labels.says_options(line):
            break  # what follows is the status of an option
        elif is_heading or (any(found) and _is_field(line) and not notice):
            is_open, is_head = False, is_head and not at
        elif notice and (is_open or (is_head and at < _OPENING_LINES)):
            found.append(notice)
        elif is_open and (not any(found) or _BARE_STATUS.match(line) or is_partly_ended(line)):
            found.append(line)
        elif not labels.field_label(line) and line[0] not in "|>":
            is_head = False
    return "\n".join(filter(None, found))


def _is_field(line: str) -> bool:
    label = labels.field_label(line)
    return label is not None and label[0] in labels.FIELDS - labels.RECORD_DETAILS


def _notice(line: str) -> str:
    notice = _NOTICE.match(line)
    return notice[1] or notice[2] if notice else ""


def _labelled_status(line: str) -> str | None:
    """Return what follows the label Status, which may be nothing; None for any other line."""
    match = _STATUS_LINE.fullmatch(line)
    if match and labels.plain(match[1] or match[3]) in labels.STATUS_LABELS:
        return (match[2] or match[4] or "").strip()
    return None


def _status_cell(columns: str, rows: list[str]) -> str:
    """Return the status in a table of one row, or in a head such as `| Status | Accepted |`."""
    names = list(map(labels.plain, cells(columns)))
    if names[0] == "status" and len(names) == 2 and status_word(names[1], is_work=False):
        return cells(columns)[1]
    if "status" not in names or sum(row.startswith("|") for row in rows) != 1:
        return ""
    if not labels.RECORD_DETAILS.issuperset(names):  # the row is about something else
        return ""
    return dict(zip(names, cells(rows[0]), strict=False)).get("status", "")


def title_status(title: str) -> str:
    """Return the status that a record's title is marked with, as in "Use FTP (superseded)"."""
    marks = (mark[mark.lastindex or 0] for mark in _TITLE_MARK.finditer(title[:300]))
    return next((mark for mark in marks if status_word(mark, is_work=False)), "")


def front_status(front: Frontmatter) -> str:
    """Return what a file's frontmatter says of its status and its successor."""
    successor = front.text("superseded_by", "superseded-by", "supersededby", "superseded by")
    status = front.text("status")
    if is_partly_ended(status) or successor.lower() in ("null", "~"):
        return status
    return f"{status}\n{_notice(f'Superseded by {successor}')}".strip() if successor else status


def caveat(status: str, only_partial: bool) -> str:
    """Word, for a summary, a status that casts doubt on an entry and does not end it."""
    for line in status.split("\n"):
        words = clip(plain_text(re.sub(STRUCK, "", line)).strip("-*_>|. "), 100)
        if is_partly_ended(line):
            return words
        if not only_partial and status_word(line, is_work=False) in ENDED:
            return f"Status {words}"
    return ""


def has_been_retired(trail: Path, text: str) -> bool:
    """Tell whether a text is struck through, or stands under a heading such as Obsolete rules."""
    for part in (*trail, text):
        if ("~~" in part or "</" in part) and _STRUCK_ENTRY.fullmatch(" ".join(part.split())):
            return True
    return any(map(labels.says_retired, trail)) and not _REPLACEMENT.search(text)


def is_set_aside(chunk: Chunk) -> bool:
    """Tell whether a text is an option or a past practice, whose "must" orders nothing.

    A warning under such a heading, as in "Deprecated: never use moment", still does.
    """
    trail = chunk.trail[:-1] if chunk.shape in ("record", "note", "row") else chunk.trail
    return any(map(_sets_aside, trail)) and not labels.says_ban(chunk.text[:200])


@lru_cache(maxsize=1024)
def _sets_aside(heading: str) -> bool:
    parts = (part for part in heading.split(HEADING_JOINT) if len(part.split()) < 7)
    return any(labels.says_options(part) or labels.says_over(part) for part in parts)


def is_record_detail(chunk: Chunk) -> bool:
    """Tell whether a chunk only gives a record's status, date or authors."""
    if len(chunk.text) > _LONGEST_STATUS or "id" in chunk.comment.pairs:
        return False
    if chunk.shape == "row":
        names = cells(chunk.text)[:1] if chunk.text.count("|") < 4 else cells(chunk.trail[-1])
        return all(labels.plain(name) in labels.RECORD_DETAILS for name in names)
    if _is_under_status(chunk):
        is_bare = _BARE_STATUS.match(chunk.text) and status_word(chunk.text, is_work=False)
        return bool(is_bare or _notice(chunk.text) or is_partly_ended(chunk.text))
    lines = [line for line in chunk.text.split("\n") if line]
    return all(_notice(line) or _opens_with_detail(line) for line in lines)


class Sections:
    """The statuses of a file's sections, each of which holds for all the chunks under it."""

    def __init__(self, chunks: list[Chunk], file: str, front: Frontmatter) -> None:
        self._is_log = labels.says_decisions(file)
        self._front = front_status(front)
        self._decided: set[Path] = set()  # the sections that hold a Decision field
        self._filled: set[Path] = set()  # those that hold more than details
        self._stated: dict[Path, list[str]] = defaultdict(list)
        self._known: dict[Path, tuple[str, bool]] = {}
        self._details: set[Chunk] = set()
        self._first: dict[Path, Chunk] = {}  # of each section's details
        for chunk in chunks:
            if "id" not in chunk.comment.pairs:
                self._note(chunk)

    def _note(self, chunk: Chunk) -> None:
        path = _section_of(chunk)
        is_detail = chunk.shape not in ("record", "title") and is_record_detail(chunk)
        if is_detail and (path not in self._filled or _is_under_status(chunk)):
            self._details.add(chunk)
            self._first.setdefault(path, chunk)
        else:
            self._filled.update(path[:depth] for depth in range(len(path) + 1))
        if labels.has_decision_field(chunk.text):
            self._decided.add(path)
        self._decided.update(
            path[:at] for at, name in enumerate(path) if labels.plain(name) in labels.DECISIONS
        )
        if chunk in self._details or chunk.shape == "record":
            text = f"Status\n{chunk.text}" if _is_under_status(chunk) else chunk.text
            table = f"| {chunk.trail[-1]} |\n|-|\n" if chunk.shape == "row" else ""
            if status := status_text(table + labels.fields_apart(text)):
                self._stated[path].append(status)
                if re.search(r"(?i)\b(?:accepted|super[sc]eded)\b", status):  # said of no API
                    self._decided.add(path)

    def status(self, chunk: Chunk) -> tuple[str, bool]:
        """Return the status of a chunk's nearest section with one, and if that is a decision's.

        Any other may be its subject's: what is said of a deprecated API still holds.
        """
        path = _section_of(chunk)
        if path not in self._known:
            self._known[path] = self._nearest_status(path)
        return self._known[path]

    def _nearest_status(self, path: Path) -> tuple[str, bool]:
        for depth in reversed(range(len(path) + 1)):
            section = path[:depth]
            is_decision = self._is_decision(section)
            said = [*self._stated.get(section, ())]
            if is_decision and section and not labels.says_options(" ".join(section)):
                said.append(title_status(section[-1]))
            if status := "\n".join(filter(None, said)):
                return f"{self._front}\n{status}".strip(), is_decision
        return self._front, True

    def is_detail(self, chunk: Chunk) -> bool:
        """Tell whether a chunk is only a detail of a record that says its point elsewhere."""
        if chunk not in self._details:
            return False
        path = _section_of(chunk)
        if not self._is_decision(path) or self.title_only(chunk):
            return False
        return path in self._stated or not _is_under_status(chunk)

    def title_only(self, chunk: Chunk) -> str:
        """Return the title of a record that has nothing else to say, for its first chunk."""
        path = _section_of(chunk) if chunk in self._details else ()
        is_first = self._first.get(path) is chunk and path not in self._filled
        return plain_text(path[-1]) if path and is_first and self._is_decision(path) else ""

    def _is_decision(self, path: Path) -> bool:
        is_named = self._is_log or any(map(labels.says_decisions, path))
        return is_named or path in self._decided


def _section_of(chunk: Chunk) -> Path:
    """Return the headings of the record that a chunk would be a detail of."""
    path = chunk.trail[:-1] if chunk.shape == "row" else chunk.trail
    is_field = path and labels.plain(path[-1]) in (*labels.STATUS_LABELS, "metadata")
    return path[:-1] if is_field else path


def _is_under_status(chunk: Chunk) -> bool:
    return bool(chunk.trail) and labels.plain(chunk.trail[-1]) in labels.STATUS_LABELS


def _opens_with_detail(line: str) -> bool:
    label = labels.field_label(line[:100])
    return label[0] in labels.RECORD_DETAILS if label else bool(_labelled_status(line))
