"""Memories from any Markdown, cut as a store's files are, and made to stand alone."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from memroute.markdown import labels, prose
from memroute.markdown.blocks import MARKER
from memroute.markdown.checksum import is_brief
from memroute.markdown.chunks import BOX, Chunk
from memroute.markdown.document import Document
from memroute.markdown.markers import END, OPENING
from memroute.model.config import FALLBACK, Config
from memroute.model.entry import ASIDE, FILLER, HEADING_JOINT, StoredEntry
from memroute.model.store import ARCHIVE, HANDOFFS, Store, is_within
from memroute.text.display import encodable
from memroute.text.routing.guess import guess_category
from memroute.transfer.importers.candidates import (
    INSTRUCTIONS,
    PERSONAL_KINDS,
    Account,
    Found,
    Origin,
    with_keys,
)

_DECISIONS = re.compile(r"decision|\badrs?\b|決定|决策|결정", re.I)
_BLOCK_START = re.compile(r"\s*(?:[>|#<]|```|~~~)")
# Titles that name the kind of file, and say nothing of what stands in it.
_PLAIN_TITLE = re.compile(
    r"\.md\b|\b(?:memory|lessons|decisions?|active (?:context|work)|progress|todo|preferences)\b",
    re.I,
)
_LONGEST_FILLER = 400  # a longer text may only open like filler
_CLERICAL = ("filler", "says nothing by itself: a template, a bare link or a note about the file")


def note_type(origin: Origin) -> str:
    return origin.front.text("type", "metadata.type").lower()


def read(origin: Origin, account: Account) -> Iterator[Found]:
    if is_brief(origin.base, origin.source.raw):
        account.skip(origin.path, 1, "brief", "is a brief that memroute compiled")
        return
    document = cut(origin, account)
    for chunk, item in worthwhile(origin, document, account):
        yield found_in(origin, document, chunk, item, account)


def cut(origin: Origin, account: Account) -> Document:
    folder = os.path.basename(os.path.dirname(origin.path))
    tells = folder.lower() == ARCHIVE or folder in account.config.categories
    file = f"{folder}/{origin.base}" if tells else origin.base
    store = Store(scope="import", folder=os.path.dirname(origin.path))
    name = encodable(file)
    document = Document(_without_block(origin, account), store, name, account.config)
    for problem in document.problems:
        if problem.kind == "skipped":
            account.skip(origin.path, problem.line, "unreadable", problem.message)
        elif problem.kind == "value" or (problem.kind == "encoding" and origin.source.damaged):
            account.workspace.warn(f"{origin.path}:{problem.line}: {problem.message}")
    if not document.items and not any(p.path == origin.path for p in account.skipped[-1:]):
        account.skip(origin.path, 1, "empty", "holds only headings or comments")
    return document


def _without_block(origin: Origin, account: Account) -> bytes:
    """The block that `compile --into` wrote is blanked, so that other lines keep their numbers."""
    if OPENING not in origin.source.text:
        return origin.source.raw
    lines = []
    inside = False
    for number, line in enumerate(origin.source.lines, 1):
        if line.startswith(OPENING):
            inside = True
            account.skip(origin.path, number, "brief", "opens a block that memroute compiled")
        lines.append("" if inside else line)
        inside = inside and line.rstrip() != END
    return "\n".join(lines).encode()


def worthwhile(
    origin: Origin, document: Document, account: Account
) -> list[tuple[Chunk, StoredEntry]]:
    kept = []
    for chunk, item in document.entries():
        if chunk.shape == "lead" and len(chunk.text) <= 80:
            continue  # it ends the heading of each item of its list
        is_filler = item.weight == FILLER and chunk.shape != "lead" and not item.handoff
        is_filler = is_filler and len(item.text) <= _LONGEST_FILLER
        if (is_filler and not item.link) or not any(map(str.isalnum, item.text)):
            account.skip(origin.path, item.line, *_CLERICAL)
        else:
            kept.append((chunk, item))
    return kept


def found_in(
    origin: Origin, document: Document, chunk: Chunk, item: StoredEntry, account: Account
) -> Found:
    found = Found(origin=origin, line=item.line, item=item)
    if item.handoff:
        file, content = f"{HANDOFFS}/{origin.base}", origin.source.exact_from(0)
        return found.replace(exact=True, scope="private", file=file, content=content)
    if item.has_id and not document.is_note:  # another store's entry
        return found.replace(stated=True)
    headings = list(chunk.headings[:-1] if chunk.shape == "row" else chunk.headings)
    category, stated = _kind(origin, document, headings, account.config)
    item = item.replace(
        id="",
        text=_text(chunk, item),
        heading=HEADING_JOINT.join(_headings(origin, document, chunk, headings, account)),
        category=category,
        valid_from=item.valid_from or prose.date_in(origin.front.text("metadata.modified")),
    )
    if document.is_note and (gist := origin.front.text("description", "summary")) != item.text:
        item = with_keys(item, description=" ".join(gist.split()))
    if document.category.carries_work and category == FALLBACK:
        item = item.replace(weight=ASIDE)  # a progress report's remarks are no rules
    is_aside = item.weight == ASIDE and account.config.categories[category].priority == "critical"
    return found.replace(item=_as_task(item, headings), stated=stated and not is_aside)


def _text(chunk: Chunk, item: StoredEntry) -> str:
    if chunk.shape == "row":
        named = [(name, cell) for name, cell in prose.fields_of(chunk) if cell.strip("-— ")]
        whole = chunk.text.count("|") <= chunk.headings[-1].count("|") + 2
        return "; ".join(f"{n}: {c}" if n else c for n, c in named) if whole else item.text
    if chunk.shape in ("record", "fields"):
        return decision_first(item.text)
    first, *rest = item.text.split("\n")
    is_wrapped = not _BLOCK_START.match(first) and all(map(_continues_sentence, rest))
    return " ".join([first, *map(str.strip, rest)]) if is_wrapped else item.text


def decision_first(text: str) -> str:
    """A brief shows only a note's start, which should be what was decided and not its context."""
    turned = prose.conclusion_first(text + "\n" * ("\n\n" in text))
    return turned.strip()


def _continues_sentence(line: str) -> bool:
    starts = MARKER.match(line) or _BLOCK_START.match(line) or labels.field_label(line)
    return bool(line.strip()) and not starts


def _headings(
    origin: Origin, document: Document, chunk: Chunk, headings: list[str], account: Account
) -> list[str]:
    """Those that tell what the text is about. A file's title gives way to its sections."""
    is_title = headings[:1] and f"# {headings[0]}" in map(str.strip, document.source.lines[:30])
    if is_title and not (chunk.shape in ("record", "note") and len(headings) == 1):
        has_section = any(labels.plain(h) not in labels.EMPTY_HEADINGS for h in headings[1:])
        headings = headings[1:] if has_section or _PLAIN_TITLE.search(headings[0]) else headings
    project = account.workspace.project
    root, folder = project.root, os.path.dirname(os.path.realpath(origin.path))
    if root and is_within(folder, root) and re.search(INSTRUCTIONS, origin.base, re.I):
        part = os.path.relpath(folder, root).replace(os.sep, "/")
        if not part.startswith("."):  # such rules hold in their own folder only
            return [f"In {part}/: {HEADING_JOINT.join(headings)}".rstrip(": ")]
    return headings


def _kind(
    origin: Origin, document: Document, headings: list[str], config: Config
) -> tuple[str, bool]:
    """The category that the source suggests, and whether it says so outright."""
    category = document.category
    stem = os.path.splitext(origin.base)[0]
    is_typed = config.category(note_type(origin)) or note_type(origin) in PERSONAL_KINDS
    is_named = category.priority != "critical" and config.category(stem) == category
    is_plain = category.name == FALLBACK or category.carries_work
    if not is_plain and (document.is_list or is_typed or is_named):
        return category.name, True
    if _DECISIONS.search(stem) and not category.carries_work:
        return "architecture", True
    for heading in (heading for heading in reversed(headings) if len(heading.split()) < 6):
        if _DECISIONS.search(heading):
            return "architecture", not category.carries_work
        named = config.categories[guess_category("", heading, [], config)]
        if named.name != FALLBACK and not named.carries_work:
            return named.name, False
    return FALLBACK if is_plain else category.name, False


def _as_task(item: StoredEntry, headings: list[str]) -> StoredEntry:
    """A box under a heading such as TODO is a task in any file, unless it is on a checklist."""
    box = BOX.match(item.text)
    if item.work or not box or any(map(labels.says_checklist, headings)):
        return item
    if not any(map(labels.says_work, headings[-1:])):
        return item
    status = "done" if box[1].strip() else item.status
    return item.replace(work=True, text=item.text[box.end() :], status=status)


def without_index_lines(memories: list[Found], account: Account) -> list[Found]:
    """An index line gives way to the file that it points at, if that is imported too."""
    read = {found.origin.path.lower() for found in memories}
    kept = []
    for found in memories:
        link, path = found.item.link, found.origin.path
        target = os.path.normpath(os.path.join(os.path.dirname(path), link))
        if link and target.lower() in read - {path.lower()}:
            account.skip(path, found.line, "index", f"points at {link}, which is read instead")
        elif link and found.item.weight == FILLER:
            account.skip(path, found.line, *_CLERICAL)
        elif link and not found.item.has_id:  # from the store, the link would lead nowhere
            text = found.item.text[1:].replace(f"]({link})", "", 1)
            is_plain = len(text) < len(found.item.text) - 1
            kept.append(found.replace(item=found.item.replace(text=text)) if is_plain else found)
        else:
            kept.append(found)
    return kept
