"""Architecture decision records: one file, one decision, with its status and date."""

import os
import re
from collections.abc import Iterator

from memroute.markdown import labels, prose, standing
from memroute.markdown.chunks import Chunk
from memroute.model.dates import parse_date
from memroute.model.entry import ENDED
from memroute.model.keys import is_partly_ended, read_keys, status_word
from memroute.transfer.importers.candidate import Candidate, ImportFile, ImportLog, draft
from memroute.transfer.importers.markdown import decision_first

_IN_FOLDER = re.compile(r"/(?:adrs?|decisions|decision-records)/(?:[^/]+/)?[^/]+\.md$", re.I)
_NUMBERED = re.compile(r"(?:adr[-_ ]?)?(\d+)[-_ .]", re.I)
_TITLE = re.compile(r"^# +(.+)\n?", re.M)
_UNDERLINED_TITLE = re.compile(r"\A\s*(.+)\n={3,}\s*$", re.M)
_SUCCESSOR = re.compile(r"(?:super[sc]eded|replaced)\W+by\D{0,20}(\d+)", re.I)
_TEMPLATE_OR_INDEX = re.compile(r"readme|index|(?:adr|[\d_-])*template", re.I)


def recognises(origin: ImportFile) -> bool:
    is_named = _NUMBERED.match(origin.basename) or _is_template_or_index(origin)
    if is_named and _IN_FOLDER.search(origin.posix_path):
        return True
    titles = _TITLE.findall(origin.source.text)
    return len(titles) == 1 and re.match(r"ADR[- ]?\d", titles[0]) is not None


def _is_template_or_index(origin: ImportFile) -> bool:
    return _TEMPLATE_OR_INDEX.fullmatch(origin.stem) is not None


def read(origin: ImportFile, log: ImportLog) -> Iterator[Candidate]:
    if _is_template_or_index(origin):
        log.skip(origin.path, 1, "filler", "is the folder's template or index")
        return
    front, record = origin.front, Chunk("record", 0, 0, ())
    body = _UNDERLINED_TITLE.sub(r"# \1", "\n".join(origin.source.lines[front.body :]))
    title = _TITLE.search(body)
    heading = title[1].strip() if title else front.text("title") or origin.stem
    record.text = _TITLE.sub("", body, 1).strip() or heading
    fields = {labels.plain(name): value for name, value in reversed(prose.fields_of(record))}
    in_text = standing.status_text(record.text)
    in_front = standing.front_status(front)
    status_text = "\n".join(filter(None, (in_front, in_text, standing.title_status(heading))))
    if is_partly_ended(in_front) and not is_partly_ended(in_text):  # the frontmatter is not kept
        record.text = f"Status: {in_front}\n\n{record.text}"
    status = status_word(status_text, is_work=False) or "active"
    item = draft(
        decision_first(record.text),
        heading=heading,
        category="architecture",
        status="active" if status == "done" else status,
        reason=" ".join(status_text.split())[:200] if status in ENDED else None,
        valid_from=_date(front.text("date") or fields.get("date", ""), origin, log)
        or prose.date_in_name(origin.basename),
        tags=read_keys(front.values, False, lambda *_: None).get("tags", ()),
    )
    number, successor = _NUMBERED.match(origin.basename), _SUCCESSOR.search(status_text)
    folder = os.path.dirname(origin.path)
    yield Candidate(
        origin=origin,
        line=1,
        item=item,
        has_category=True,
        has_subject=True,
        label=f"{folder} {number[1].lstrip('0')}" if number else "",
        replaced_by=f"{folder} {successor[1].lstrip('0')}" if successor and status in ENDED else "",
    )


def _date(written: str, origin: ImportFile, log: ImportLog) -> str | None:
    try:
        return (prose.date_in(written) or parse_date(written)) if written else None
    except ValueError as error:
        log.workspace.warn(f"{origin.path}: the date is ignored: {error}")
        return None
