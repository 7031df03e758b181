"""The reader for any Markdown: split as a store's files are, with each entry standing alone."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter

from memroute.markdown import labels, prose
from memroute.markdown.blocks import MARKER
from memroute.markdown.checksum import is_brief
from memroute.markdown.chunks import BOX, Chunk
from memroute.markdown.document import Document
from memroute.markdown.inline import plain_text
from memroute.markdown.markers import END, OPENING
from memroute.markdown.standing import is_record_detail
from memroute.model.config import FALLBACK, Config
from memroute.model.entry import ASIDE, FILLER, HEADING_JOINT, StoredEntry
from memroute.model.store import ARCHIVE, HANDOFFS, Store
from memroute.text.display import encodable
from memroute.text.routing.guess import guess_category
from memroute.transfer.importers.candidate import (
    RULES_CATEGORY,
    Candidate,
    ImportFile,
    ImportLog,
    may_hold,
    with_keys,
)

PERSONAL_KINDS = ("user", "feedback")  # Claude Code's types for what it notes about a person
_DECISIONS = re.compile(r"decision|\badrs?\b|決定|决策|결정", re.I)
_BLOCK_START = re.compile(r"\s*(?:[>|#<]|```|~~~)")
# Titles that name the kind of file, and say nothing of what stands in it.
_PLAIN_TITLE = re.compile(
    r"\.md\b|\b(?:memory|lessons|decisions?|active (?:context|work)|progress|todo|preferences)\b",
    re.I,
)
_LONGEST_FILLER = 400  # a longer text may only open like filler
_FILLER_CAUSE = "says nothing by itself: a blank, a bare link or a note about the file"


def note_type(origin: ImportFile) -> str:
    return origin.front.text("type", "metadata.type").lower()


def read(origin: ImportFile, log: ImportLog) -> Iterator[Candidate]:
    if is_brief(origin.basename, origin.source.raw):
        log.skip(origin.path, 1, "brief", "is a brief that memroute compiled")
        return
    document = parse(origin, log)
    for chunk, item in useful_entries(origin, document, log):
        yield to_candidate(origin, document, chunk, item, log)


def parse(origin: ImportFile, log: ImportLog) -> Document:
    """Parse a file as if it were in a store, and log what can't be read."""
    folder = os.path.basename(os.path.dirname(origin.path))
    is_meaningful = folder.lower() == ARCHIVE or folder in log.config.categories
    file = f"{folder}/{origin.basename}" if is_meaningful else origin.basename
    store = Store(scope="import", folder=os.path.dirname(origin.path))
    if origin.holds_rules:  # read as `adopt` reads it, with the scope that its place gives it
        store, file = store.replace(sources=[]), origin.place
    name = encodable(file)
    document = Document(_without_compiled_block(origin, log), store, name, log.config)
    is_yaml = document.front.language == "YAML"  # whose faults cost no keys
    for problem in document.problems:
        if problem.kind == "skipped":
            log.skip(origin.path, problem.line, "unreadable", problem.message)
        elif problem.kind == "value" or (problem.kind == "frontmatter" and not is_yaml):
            log.workspace.warn(f"{origin.path}:{problem.line}: {problem.message}")
    if not document.items and not any(p.path == origin.path for p in log.skipped[-1:]):
        log.skip(origin.path, 1, "empty", "holds only headings or comments")
    return document


def _without_compiled_block(origin: ImportFile, log: ImportLog) -> bytes:
    """Blank the block that `compile --into` wrote, so that other lines keep their numbers."""
    if OPENING not in origin.source.text:
        return origin.source.raw
    lines = []
    inside = False
    for number, line in enumerate(origin.source.lines, 1):
        if line.startswith(OPENING):
            inside = True
            log.skip(origin.path, number, "brief", "opens a block that memroute compiled")
        lines.append("" if inside else line)
        inside = inside and line.strip() != END
    return "\n".join(lines).encode()


def useful_entries(
    origin: ImportFile, document: Document, log: ImportLog
) -> list[tuple[Chunk, StoredEntry]]:
    """List a document's entries, without filler and the short lines that introduce a list."""
    kept = []
    for chunk, item in document.entries():
        if chunk.shape == "lead" and item.weight == FILLER:
            continue  # it ends the heading of each item of its list
        is_filler = item.weight == FILLER and not item.handoff
        is_filler = is_filler and len(item.text) <= _LONGEST_FILLER
        if (is_filler and not item.link) or not any(map(str.isalnum, item.text)):
            log.skip(origin.path, item.line, "filler", _FILLER_CAUSE)
        else:
            kept.append((chunk, item))
    return kept


def to_candidate(
    origin: ImportFile, document: Document, chunk: Chunk, item: StoredEntry, log: ImportLog
) -> Candidate:
    candidate = Candidate(origin=origin, line=item.line, item=item)
    if item.handoff:
        file, content = f"{HANDOFFS}/{origin.basename}", origin.source.exact_from(0)
        return candidate.replace(verbatim=True, scope="private", file=file, content=content)
    if item.has_id and not document.is_note:  # another store's entry
        return candidate.replace(has_category=True)
    headings = list(chunk.trail[:-1] if chunk.shape == "row" else chunk.trail)
    category, has_category = _category(origin, document, headings, log.config)
    item = item.replace(
        id="",
        was=None,
        text=_text(chunk, item),
        heading=HEADING_JOINT.join(_headings(document, chunk, item, headings)),
        category=category,
        valid_from=item.valid_from or prose.date_in(origin.front.text("metadata.modified")),
    )
    item = _with_title(item, origin, headings)
    if origin.includer and not (item.files or item.on_request):
        item = item.replace(**origin.includer.reach)
    description = origin.front.text("description", "summary")
    if document.is_note and description != item.text:
        item = with_keys(item, description=" ".join(description.split()))
    if document.category.carries_work and category == FALLBACK:
        item = item.replace(weight=ASIDE)  # a progress report's remarks are no rules
    if item.weight == ASIDE and log.config.categories[category].priority == "critical":
        has_category = False  # the router must agree before an aside enters a critical file
    section = _section(origin, document, chunk)
    return candidate.replace(
        item=_as_task(item, headings), has_category=has_category, section=section
    )


def _section(origin: ImportFile, document: Document, chunk: Chunk) -> int | None:
    """Number the section of a rule or a numbered item. Other entries are routed one by one."""
    if not origin.holds_rules and not chunk.marker.strip()[:1].isdigit():
        return None
    blocks = document.outline.blocks
    above = reversed(range(bisect_right(blocks, chunk.start, key=attrgetter("start"))))
    return next((at for at in above if blocks[at].kind == "heading"), -1)


def _text(chunk: Chunk, item: StoredEntry) -> str:
    """Make the text stand alone: name a row's cells, lead with a decision, join wrapped lines."""
    if is_record_detail(chunk) and item.summary in map(plain_text, chunk.trail):
        return item.summary  # the title of a record that has nothing else
    if chunk.shape == "row":
        cells = [(name, cell) for name, cell in prose.fields_of(chunk) if cell.strip("-— ")]
        whole = chunk.text.count("|") <= chunk.headings[-1].count("|") + 2
        return "; ".join(f"{n}: {c}" if n else c for n, c in cells) if whole else item.text
    if chunk.shape in ("record", "fields"):
        return decision_first(item.text)
    first, *rest = item.text.split("\n")
    is_wrapped = not _BLOCK_START.match(first) and all(map(_continues_sentence, rest))
    return " ".join([first, *map(str.strip, rest)]) if is_wrapped else item.text


def decision_first(text: str) -> str:
    """Move the decision before its context, since a brief shows only a note's start."""
    reordered = prose.conclusion_first(text + "\n" * ("\n\n" in text))
    return reordered.strip()


def _continues_sentence(line: str) -> bool:
    starts = MARKER.match(line) or _BLOCK_START.match(line) or labels.field_label(line)
    return bool(line.strip()) and not starts


def _headings(
    document: Document, chunk: Chunk, item: StoredEntry, headings: list[str]
) -> list[str]:
    """Keep the headings that say what a text is about: a title gives way to its sections."""
    is_title = headings[:1] and f"# {headings[0]}" in map(str.strip, document.source.lines[:30])
    is_name = chunk.shape in ("record", "note") and len(headings) == 1
    if is_title and not is_name and not _limits_all(headings[0]):
        has_section = any(labels.plain(h) not in labels.EMPTY_HEADINGS for h in headings[1:])
        headings = headings[1:] if has_section or _PLAIN_TITLE.search(headings[0]) else headings
    return headings


def _limits_all(title: str) -> bool:
    """Tell whether a title changes the meaning of all below it, as "Don'ts" and "Python" do."""
    return labels.says_ban(title) or (
        len(title.split()) < 6 and bool(labels.changes_meaning(title) or labels.area(title))
    )


def _with_title(item: StoredEntry, origin: ImportFile, headings: list[str]) -> StoredEntry:
    """Keep, as a key to search by, a document's title that is not in the entry's heading."""
    top = headings[0] if headings and not origin.holds_rules else ""
    title = origin.front.text("title") or ("" if _PLAIN_TITLE.search(top) else top)
    return item if title in item.heading else with_keys(item, title=title)


def _category(
    origin: ImportFile, document: Document, headings: list[str], config: Config
) -> tuple[str, bool]:
    """Return the category that the source suggests, and whether it says so outright."""
    category = document.category
    is_typed = config.category(note_type(origin)) or note_type(origin) in PERSONAL_KINDS
    is_named = category.priority != "critical" and config.category(origin.stem) == category
    is_plain = category.carries_work or category.latest_only or not may_hold(origin, category.name)
    if not is_plain and (document.is_list or is_typed or is_named):
        return category.name, True
    if _DECISIONS.search(origin.stem) and not category.carries_work:
        return "architecture", True
    for heading in (heading for heading in reversed(headings) if len(heading.split()) < 6):
        if _DECISIONS.search(heading):
            return "architecture", not category.carries_work
        guessed = config.categories[guess_category("", heading, [], config)]
        if may_hold(origin, guessed.name) and not guessed.carries_work:
            return guessed.name, False
    if origin.holds_rules:
        return RULES_CATEGORY, False
    return FALLBACK if is_plain else category.name, False


def _as_task(item: StoredEntry, headings: list[str]) -> StoredEntry:
    """Make a checkbox under a heading such as TODO a task, unless it is on a checklist."""
    box = BOX.match(item.text)
    if item.work or not box or any(map(labels.says_checklist, headings)):
        return item
    if not any(map(labels.says_work, headings[-1:])):
        return item
    status = "done" if box[1].strip() else item.status
    return item.replace(work=True, text=item.text[box.end() :], status=status)


def without_index_lines(candidates: list[Candidate], log: ImportLog) -> list[Candidate]:
    """Drop the index lines that point at an imported file, and take the link out of others."""
    read = {candidate.origin.path.lower() for candidate in candidates}
    kept = []
    for candidate in candidates:
        link, path = candidate.item.link, candidate.origin.path
        target = os.path.normpath(os.path.join(os.path.dirname(path), link))
        if link and target.lower() in read - {path.lower()}:
            log.skip(path, candidate.line, "index", f"points at {link}, which is read instead")
        elif link and candidate.item.weight == FILLER:
            log.skip(path, candidate.line, "filler", _FILLER_CAUSE)
        elif link and not candidate.item.has_id:  # from the store, the link would lead nowhere
            text = candidate.item.text[1:].replace(f"]({link})", "", 1)
            is_plain = len(text) < len(candidate.item.text) - 1
            kept.append(candidate.with_item(text=text) if is_plain else candidate)
        else:
            kept.append(candidate)
    return kept
