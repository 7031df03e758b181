"""Whether an entry still holds, as its own words, its headings or its record's status say."""

import re
from collections import defaultdict

from memroute.markdown import labels
from memroute.markdown.chunks import Chunk, cells
from memroute.markdown.inline import STRUCK, plain_text
from memroute.model.keys import is_partly_ended, status_word
from memroute.text.display import clip

_STATUS_NAME = r"(?:current |decision )?(?:status|state|状态|状態|ステータス|상태)"
_STATUS_LINE = re.compile(
    rf"[\s>#*_+-]*(?:\d+\. )?{_STATUS_NAME}[*_ ]*(?:[:：][*_]*(.*))?|\|[*_ ]*{_STATUS_NAME}[*_: ]*\|([^|]*)\|?",
    re.I,
)
_SUCCESSOR_LINE = re.compile(
    r"[\s>|*_+-]*(?:(?:part\w+ )?(?:super[sc]eded|replaced)(?: in part)?|amended)[ -]by\b"
    r"(?![\W_]*(?:none|n/a|nothing|tbd)?[\W_]*$)",
    re.I,
)
# A status stands alone, or before a date or a remark: "Rejected payments are retried" is none.
_BARE_STATUS = re.compile(
    r"[\W\d_]*(?:part\w+ )?[a-z]+[*_~]*(?:\s*(?:$|[^\w\s:])|\s+(?:\d|by\b|in\b|on\b|as of|since))",
    re.I,
)
_RECORD_DETAILS = labels.DATE_LABELS | {"status", "deciders", "author", "authors", "owner"}
_WARNING = re.compile(
    r"\b(?:instead|never|not|don['’]t|avoid|replaced|in favou?r|use)\b|→|->", re.I
)
_STRUCK_ENTRY = re.compile(
    rf"(?:\[[ xX]\] )?[*_]*(?:{STRUCK})[\W_]*"
    r"(?:\([^()]*\)\W*|(?:fixed|resolved|done|obsolete|deprecated|superseded|removed|no longer)\b.*)?",
    re.I | re.S,
)
_LONGEST_STATUS = 400  # characters


def status_text(text: str) -> str:
    """Return what a record says of its status: on a line, under a heading or in a table."""
    found: list[str] = []
    lines = [line.strip() for line in text.split("\n", 500)[:500]]
    is_open = fenced = False
    for at, line in enumerate(lines):
        fenced ^= line.startswith(("```", "~~~"))
        if fenced or not line or len(line) > 5 * _LONGEST_STATUS:
            continue
        has_rule_below = line[0] == "|" and re.match(r"\|[ :]*-", "".join(lines[at + 1 : at + 2]))
        if has_rule_below and not found and (cell := _status_cell(line, lines[at + 2 : at + 4])):
            found.append(cell)
        elif not found and not has_rule_below and (named := _STATUS_LINE.fullmatch(line)):
            found.append(named[1] or named[2] or "")
            is_open = not found[0].strip()
        elif found and _SUCCESSOR_LINE.match(line) and (is_open or at < 15):
            found.append(line)
        elif line[0] == "#" or (labels.field_label(line) and any(found)):
            is_open = False
        elif is_open and (not any(found) or _BARE_STATUS.match(line)):
            found.append(line)
    return "\n".join(filter(None, map(str.strip, found)))


def _status_cell(columns: str, rows: list[str]) -> str:
    """Return the status in a table of one row, or in a head such as `| Status | Accepted |`."""
    names = list(map(labels.plain, cells(columns)))
    if names[0] == "status" and len(names) == 2 and status_word(names[1], is_work=False):
        return cells(columns)[1]
    if "status" not in names or sum(row.startswith("|") for row in rows) != 1:
        return ""
    return dict(zip(names, cells(rows[0]), strict=False)).get("status", "")


def caveat(status: str) -> str:
    """Word, for a summary, a status by which only a part of a record has ended."""
    line = next(filter(is_partly_ended, status.split("\n")), "")
    words = plain_text(re.sub(STRUCK, "", line)).strip("-*_>|. ")
    return clip(words, 100) if words else ""


def has_been_retired(trail: tuple[str, ...], text: str) -> bool:
    """Tell whether a text is struck through, or stands under a heading such as Deprecated.

    A warning under such a heading, as in "`moment`: use date-fns instead", still holds.
    """
    if any(
        ("~~" in part or "</" in part) and _STRUCK_ENTRY.fullmatch(part) for part in (*trail, text)
    ):
        return True
    return any(map(labels.says_retired, trail)) and not _WARNING.search(text)


def is_record_detail(chunk: Chunk) -> bool:
    """Tell whether a chunk only gives a record's status, date or authors."""
    if len(chunk.text) > _LONGEST_STATUS:
        return False
    if chunk.shape == "row":
        names = cells(chunk.text)[:1] if chunk.text.count("|") < 4 else cells(chunk.trail[-1])
        return all(labels.plain(name) in _RECORD_DETAILS for name in names)
    if _is_under_status(chunk):
        return bool(_BARE_STATUS.match(chunk.text) and status_word(chunk.text, is_work=False))
    found = map(labels.field_label, filter(None, chunk.text.split("\n")))
    return all(label and label[0] in _RECORD_DETAILS for label in found)


def section_statuses(chunks: list[Chunk]) -> dict[tuple[str, ...], str]:
    """Find the statuses of records that were split into several chunks, by each one's headings."""
    stated: dict[tuple[str, ...], list[str]] = defaultdict(list)
    doubtful = set()
    for chunk in chunks:
        path = section_of(chunk)
        if _is_under_status(chunk):
            if is_record_detail(chunk):
                stated[path].append(chunk.text)
        elif chunk.shape == "row":
            if is_record_detail(chunk):
                table = f"| {chunk.trail[-1]} |\n|-|\n{chunk.text}"
                stated[path] += filter(None, [status_text(chunk.text) or status_text(table)])
        elif path in stated and _SUCCESSOR_LINE.match(chunk.text):
            stated[path].append(chunk.text)
        elif _opens_with_detail(chunk) and (status := status_text(chunk.text)):
            doubtful |= {path} if stated[path] else set()  # a log of several records
            stated[path].append(status)
    return {
        path: "\n".join(said)
        for path, said in stated.items()
        if path not in doubtful and 0 < len(said) < 4 and _BARE_STATUS.match(said[0])
    }


def section_of(chunk: Chunk) -> tuple[str, ...]:
    """Return the headings of the record that a chunk would be a detail of."""
    path = chunk.trail[:-1] if chunk.shape == "row" else chunk.trail
    is_field = path and labels.plain(path[-1]) in ("status", "metadata")
    return path[:-1] if is_field else path


def _is_under_status(chunk: Chunk) -> bool:
    return bool(chunk.trail) and labels.plain(chunk.trail[-1]) == "status"


def _opens_with_detail(chunk: Chunk) -> bool:
    label = labels.field_label(chunk.text[:100])
    return label is not None and label[0] in _RECORD_DETAILS and chunk.shape != "fields"
