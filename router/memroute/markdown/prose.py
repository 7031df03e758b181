"""What an entry's own words say about it: its date, status, tags, weight and summary."""

import re
from functools import partial
from itertools import takewhile
from typing import Any

from memroute.markdown import labels, standing
from memroute.markdown.blanks import is_blank, is_blank_line
from memroute.markdown.blocks import MARKER
from memroute.markdown.chunks import BOX, Chunk, cells
from memroute.markdown.inline import code_in_one_line, name_struck, plain_text
from memroute.markdown.lead_ins import bold_label, is_only_lead_in
from memroute.markdown.leads import lead_of
from memroute.model.config import Config
from memroute.model.dates import parse_date
from memroute.model.entry import ASIDE, ENDED, FILLER, GENERAL, HEADING_JOINT, PLAIN
from memroute.model.keys import status_word
from memroute.text.compare.marks import without_mark
from memroute.text.force import REQUIRES, force_of
from memroute.text.wrapping import first_line, runs

_MOST_SUMMARISED = 100_000  # characters
_DAY = r"(\d{4}[-/.‑]\d\d?[-/.‑]\d\d?)(?:[T ]\d\d:\d\d[\d:.]*Z?)?"
# Only a date that stands apart dates an entry: "renew it before 2027-01-14" does not.
_OPENING_DATE = re.compile(rf"[*_]*(?:[\[(]{_DAY}[\])]|{_DAY}[*_]*(?::|\s[-–—]))")
_CLOSING_DATE = re.compile(rf"[\[(]{_DAY}[\])][.*_]*$")
_ANY_DATE = re.compile(_DAY)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NAME_DATE = re.compile(
    r"(?<!\d)(?:20\d\d(?:[-_./]\d\d?[-_./]\d\d?|[01]\d[0-3]\d|年\d\d?月\d\d?)"
    rf"|(?:\d\d[-_.]\d\d|\d\d?[-_ ]{_MONTH}|{_MONTH}[-_ ]\d\d?),?[-_. ]20\d\d)(?!\d)",
    re.I,
)
_FIELD_HEADING = re.compile(r"^#{1,6}[ \t]+(.*?):?[ \t]*\n\s*(?![\s#]|```)(?:[-*+] )?", re.M)
_BOILERPLATE = re.compile(
    r"\W*(?:this (?:file|document|directory|folder|page|section|log) "
    r"(?:provides|tracks|records|documents|contains|lists|describes|holds)\b"
    r"|(?:last[ _-]?(?:updated|modified)|updated|最后更新|最終更新)\W{1,5}\d"
    r"|(?:none|n/a|nothing|tbd|empty)(?: yet| so far| recorded| currently)?\W*$)",
    re.I,
)
_LINK = re.compile(r"\[([^\[\]\n]+)\]\(([^()\s]+)\)")
_OPENING_FENCE = re.compile(r"(`{3,}|~{3,})\s*(\w*+)[^`]*")
_INLINE_TAG = re.compile(r"(?:^|(?<=[\s\[]))#([^\W\d][\w/-]*)(?=\]|(?:\s+#\S+)*\s*$)")
_METADATA_LABELS = labels.DATE_LABELS | {"status", "deciders"}


def date_in(text: str) -> str | None:
    match = _ANY_DATE.search(text)
    try:
        return parse_date(match[1]) if match else None
    except ValueError:
        return None


def date_in_name(file: str) -> str | None:
    """Find the date in a file's name or else its folders', in any spelling with one meaning."""
    for spelling in reversed(_NAME_DATE.findall(file)):
        try:
            return parse_date(re.sub("[_/]", "-", spelling))
        except ValueError:
            continue
    return None


def _cells_by_name(columns: str, row: str) -> list[tuple[str, str]]:
    names, values = columns.split(" | "), cells(row)
    if len(values) > len(names):  # a pipe in code was not escaped
        values = cells(re.sub(r"`[^`]*`", lambda code: re.sub(r"\\?\|", r"\\|", code[0]), row))
    return [(name, value.replace("\\|", "|")) for name, value in zip(names, values, strict=False)]


def fields_of(chunk: Chunk) -> list[tuple[str, str]]:
    """List the labelled values of a table row or of a record."""
    if chunk.shape == "row":
        return _cells_by_name(chunk.headings[-1], chunk.text)
    if "\n" not in (text := labels.fields_apart(chunk.text)):
        return []
    lines = _FIELD_HEADING.sub(_as_label, text).split("\n")
    return [
        (label[0], re.split("[:：]", line, maxsplit=1)[1].strip(" *_"))
        for line in lines
        if (label := labels.field_label(line))
    ]


def own_date(chunk: Chunk, text: str) -> str | None:
    """Find the date in an entry's Date field, or one that opens or closes its first line."""
    for label, value in fields_of(chunk):
        if labels.plain(label) in labels.DATE_LABELS:
            try:
                return date_in(value) or parse_date(value)
            except ValueError:
                continue
    for first in _first_lines(text):
        if stamp := _OPENING_DATE.match(first) or _CLOSING_DATE.search(first[-40:]):
            return date_in(stamp[0])
    return None


def _first_lines(text: str) -> tuple[str, ...]:
    """Give the first line both unwrapped and as it stands, since its author may have ended it."""
    return (first_line(text), text.partition("\n")[0]) if "\n" in text else (text,)


def stated_status(chunk: Chunk) -> str:
    """Return what an entry says of its own status: in a field, a column or a record's title."""
    if chunk.shape == "row":
        cells = fields_of(chunk)
        return next((v for name, v in cells if labels.plain(name) in labels.STATUS_LABELS), "")
    title = chunk.headings[-1] if chunk.shape == "record" and chunk.headings else ""
    marked = standing.title_status(title) if title else ""
    text = labels.fields_apart(chunk.text)
    in_text = standing.status_text(text) if "\n" in text else ""
    return f"{marked}\n{in_text}".strip()


def status_of(words: str, is_work: bool) -> str | None:
    """Translate a stated status. Only work can be done: a finished document still holds."""
    is_finished = words in ("✅", "✔", "✓") or labels.says_done(words)
    status = "done" if is_finished else status_word(words, is_work)
    return status if is_work or status != "done" else None


def read_status(
    chunk: Chunk, fields: dict[str, Any], is_keyed: bool, around: str, around_ends: bool
) -> str:
    """Set the status that words give an entry, unless a key does. Return any doubt that is left."""
    is_work, own = fields.get("work", False), stated_status(chunk)
    around = "" if is_work else around
    if not is_keyed:
        binding = (own, around) if around_ends else (own,)
        found = [status_of(words, is_work) for words in binding if words]
        if not is_work and chunk.shape != "note":
            found.append("invalid" if standing.has_been_retired(chunk.trail, chunk.text) else None)
        statuses = list(filter(None, (fields.get("status"), *found)))
        if statuses:
            fields["status"] = next((s for s in statuses if s in ENDED), statuses[0])
    if is_work or fields.get("status") in ENDED or not (own or around):
        return ""
    return standing.caveat(f"{own}\n{around}", only_partial=is_keyed)


def inline_tags(text: str) -> list[str]:
    lines = _first_lines(text) if "#" in text else ()
    return list(dict.fromkeys(tag for line in lines for tag in _INLINE_TAG.findall(line[-300:])))


def pointer(text: str) -> str:
    """Return the file that an index line, `[Title](file.md) — gist`, points at."""
    link = _LINK.match(first_line(text)) if text[:1] == "[" else None
    return link[2].removeprefix("./") if link and link[2].lower().endswith(".md") else ""


def weight(chunk: Chunk, text: str, is_preamble: bool) -> int:
    """Rate how much an entry without an id says by itself: FILLER, ASIDE or PLAIN."""
    if chunk.shape == "lead" and is_only_lead_in(text):
        return FILLER
    if chunk.shape != "record" and _BOILERPLATE.match(text):
        return FILLER
    if is_blank(chunk):
        return FILLER
    if text.startswith(("[", "@", "!", "<")) and not any(
        map(str.isalnum, re.sub(r"^@\S+$|<https?://\S+>", "", _LINK.sub("", text)))
    ):
        return FILLER
    is_history = any(map(labels.says_done, chunk.headings)) or BOX.match(text) is not None
    is_scrap = len(text) < 25 or text.startswith(("```", "~~~", ">"))
    return ASIDE if is_preamble or is_history or is_scrap else PLAIN


def is_struck(text: str) -> bool:
    """Tell whether a task is struck through, or has `[-]` for its box."""
    return text.startswith("[-] ") or any(
        first[:2] == first[-2:] == "~~" and first.count("~~") == 2 for first in _first_lines(text)
    )


def work_state(chunk: Chunk, is_list: bool, title: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Return the fields that make a chunk a work item, or none if it is plain memory."""
    headings = chunk.headings[:-1] if chunk.shape == "row" else chunk.headings
    box = BOX.match(chunk.text) if chunk.shape == "bullet" else None
    text = chunk.text[box.end() :] if box else chunk.text
    is_marked = any(without_mark(first.strip("| ")) is not None for first in _first_lines(text))
    sections = [heading for heading in headings if heading != title]
    under_done = any(map(labels.says_done, sections))
    if any(map(labels.says_checklist, headings)) and "id" not in chunk.comment.pairs:
        return {}
    if fields.get("weight") == FILLER and chunk.shape != "note":
        return {}
    if not box and chunk.shape != "note" and not chunk.text.startswith(labels.EMPTY_BOXES):
        if chunk.shape not in ("bullet", "row"):
            return {}
        is_task = is_list or any(map(labels.says_work, sections or [title]))
        is_task = is_task or (is_marked and any(map(labels.says_plan, (title, *sections))))
        is_task = is_task and not any(map(labels.says_reference, sections[:1] + sections[-1:]))
        if not is_task and not under_done:
            return {}

    state: dict[str, Any] = {"work": True, "text": text}
    is_done = under_done or is_marked or (box is not None and bool(box[1].strip()))
    # Other editors' ways to say that a task is off the list.
    is_dropped = "status" not in fields and is_struck(text)
    if (is_done or is_dropped) and fields.get("status") in (None, "active", "proposed"):
        state["status"] = "done" if is_done else "invalid"
    return state


def topics_of(headings: tuple[str, ...], config: Config) -> list[str]:
    """List the topics that these headings name. Each tags the entries under it."""
    topics = (config.topic(heading) for heading in headings if len(heading) < 60)
    return [topic.name for topic in topics if topic]


def summarise(chunk: Chunk, fields: dict[str, Any], title: str, config: Config) -> dict[str, str]:
    """Return an entry's `summary`, which is its text in one line, and the `lead` that opens it."""
    has_id, step = "id" in fields, fields.get("step")
    line, trail = _in_one_line(chunk, fields["text"][:_MOST_SUMMARISED], has_id)
    is_named = chunk.shape in ("record", "note") or step is not None
    # memroute files a saved text under a topic that it finds in that text.
    is_filed = has_id and len(trail) == 1 and (trail[0] == GENERAL or config.topic(trail[0]))
    lead = ""
    if trail and not is_filed:
        lead = lead_of(chunk, trail, line, title, config, is_named=is_named)
    line = line if step is None else f"{step}. {line}"
    return {"summary": f"{lead}: {line}", "lead": lead} if lead else {"summary": line}


def _in_one_line(chunk: Chunk, text: str, has_id: bool) -> tuple[str, tuple[str, ...]]:
    """Return the text as one line, and the headings that are not yet part of it."""
    headings = chunk.trail
    if chunk.shape != "row":  # `import` writes a path as one heading
        headings = tuple(part for heading in headings for part in heading.split(HEADING_JOINT))
    if chunk.shape == "row" or (text[:1] == "|" and headings and " | " in headings[-1]):
        return row_line(headings[-1], text), headings[:-1]
    if chunk.shape in ("record", "fields"):
        return one_line(conclusion_first(_without_options(text))), headings
    if chunk.shape == "note":
        text = _without_options(text)
    if box := BOX.match(text):
        return one_line(text[box.end() :]) + _box_in_words(box[1], headings), headings
    return (name_struck(text) if has_id and "\n" not in text else one_line(text)), headings


def _without_options(text: str) -> str:
    """Leave out of a decision the sections on its options, so that none is quoted as the choice."""
    if "#" not in text or not labels.has_decision_field(text):
        return text
    kept = []
    skipped_level, fenced = 0, False
    for line in text.split("\n"):
        fenced ^= line.startswith(("```", "~~~"))
        level = 0 if fenced else len(line) - len(line.lstrip("#"))
        is_decision = level and labels.plain(line) in labels.DECISIONS
        if level and (not skipped_level or level <= skipped_level or is_decision):
            skipped_level = level if labels.says_options(line) else 0
        if not skipped_level:
            kept.append(line)
    return "\n".join(kept)


def _box_in_words(tick: str, headings: tuple[str, ...]) -> str:
    """Say that a box is ticked, or that a plan's is not. A checklist's is always empty."""
    if tick.strip():
        return " (ticked)"
    is_planned = any(labels.says_plan(h) or labels.says_work(h) for h in headings)
    return " (not done yet)" if is_planned and not any(map(labels.says_checklist, headings)) else ""


def _as_label(heading: re.Match[str]) -> str:
    return f"{heading[1]}: " if labels.plain(heading[1]) in labels.FIELDS else heading[0]


def one_line(text: str) -> str:
    """Flatten Markdown into one line of plain words, leaving out fields such as Date and Status."""
    parts: list[str] = []
    lines = _FIELD_HEADING.sub(_as_label, text).split("\n")
    rest = map(str.strip, lines)
    after_code = False
    is_format = len(lines) > 1 and force_of(lines[0]) >= REQUIRES  # its blanks are the rule
    mid_sentence = _mid_sentence(lines)
    for line in rest:
        if line in mid_sentence and parts:
            parts.append(line)
            continue
        label = labels.field_label(line)
        is_metadata = label and label[0] in _METADATA_LABELS and len(lines) > 1
        if (
            is_metadata
            or (parts and is_blank_line(line) and not is_format)
            or not line.strip("-|:= >")
        ):
            continue
        is_apart = after_code or bool(label) or bool(MARKER.match(line)) or line[0] in "|#"
        line = re.sub(r"^[-*+]\s+", "", line.removeprefix("> "))
        fence = _OPENING_FENCE.fullmatch(line)
        after_code = fence is not None
        if fence:
            code = takewhile(partial(_is_inside, fence[1]), rest)
            line = code_in_one_line(list(code), fence[2])
        elif len(lines) > 1 and (re.match(r"#+\s", line) or (not parts and bold_label(line))):
            line = plain_text(line.lstrip("# ")).rstrip(":：") + ":"
        if parts and parts[-1].rstrip("*")[-1:] not in ".:;!?。：" and (is_apart or fence):
            parts[-1] += ":" if fence else ";"
        if line:
            parts.append(line)
    flat = " ".join(parts) or _FIELD_HEADING.sub(_as_label, text)
    return plain_text(" ".join(flat.split()))


def _mid_sentence(lines: list[str]) -> set[str]:
    """Find the lines that a wrap began, and that only look like a field or a numbered item."""
    return {
        line
        for run, _ in (runs(lines) if len(lines) > 1 else ())
        if len(run) > 1 and not labels.field_label(lines[run.start].strip())
        for line in map(str.strip, lines[run.start + 1 : run.stop])
        if line[0].islower() or line[0].isdigit()
    }


def _is_inside(fence: str, line: str) -> bool:
    return not line.startswith(fence)


def conclusion_first(text: str) -> str:
    """Move a record's decision or rule before its context, since displays clip the end."""
    lines = text.split("\n")
    names = [
        labels.plain(line) if line.startswith("#") else (labels.field_label(line) or ("",))[0]
        for line in lines
    ]
    for at, name in enumerate(names):
        if name in labels.CONCLUSIONS and "\n".join(lines[:at]).count("```") % 2 == 0:
            return "\n".join([*lines[at:], *lines[:at]])
    return text


def row_line(columns: str, row: str) -> str:
    """Put a table row in one line, with each cell after its column's name."""
    named = [(name, cell) for name, cell in _cells_by_name(columns, row) if cell.strip("-— ")]
    kept = [pair for pair in named if labels.plain(pair[0]) not in labels.DATE_LABELS] or named
    kept = kept or [("", row)]
    unnamed = labels.CONCLUSIONS | {"", "task", "description"}
    return one_line("; ".join(c if labels.plain(n) in unnamed else f"{n}: {c}" for n, c in kept))
