"""Planning changes to a document as splices, and proving that they read back as meant."""

import re
from collections import Counter
from itertools import zip_longest
from operator import attrgetter

from memroute.markdown import prose, standing
from memroute.markdown.blocks import MARKER
from memroute.markdown.chunks import BOX, Chunk
from memroute.markdown.comment import Comment, split_comment, unknown_values
from memroute.markdown.document import Document
from memroute.markdown.frontmatter import key_line
from memroute.markdown.text_file import Splice, UnwritableError
from memroute.model.config import Config
from memroute.model.entry import ENDED, GENERAL, HEADING_JOINT, StoredEntry
from memroute.model.keys import AS_TYPED, NO_DATE, Value, keys_of
from memroute.text.spelling import fragile_words

_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029\0]")


def is_one_line(text: str) -> bool:
    return _BREAK.search(text) is None


def with_bullets(document: Document, items: list[StoredEntry]) -> Document | None:
    """Add a bullet for each entry. Return None unless all entries then read as meant."""
    by_heading: dict[str, list[str]] = {}
    ends = {heading: _end_of_list(document, heading) for heading in set(map(heading_for, items))}
    for item in items:
        last = ends[heading_for(item)]
        marker = last.marker if last and re.fullmatch("[-*+] {1,3}", last.marker) else "- "
        by_heading.setdefault(heading_for(item), []).extend(_bullet(document, item, marker))

    lines = document.source.lines
    splices, appended = [], []
    for heading, bullets in by_heading.items():
        if last := ends[heading]:
            gap = [] if last.shape == "bullet" else [""]
            crowded = last.end < len(lines) and lines[last.end].strip()
            after = [""] if crowded and not _starts_block(lines[last.end]) else []
            splices.append(Splice(start=last.end, end=last.end, lines=[*gap, *bullets, *after]))
        else:
            appended += ["", f"## {heading}", "", *bullets]
    ends_blank = not lines or not lines[-1].strip()
    if ends_blank and not any(splice.start == len(lines) for splice in splices):
        appended = appended[1:]
    splices.append(Splice(start=len(lines), end=len(lines), lines=appended))
    try:
        old, new = document.changed(splices)
    except UnwritableError:
        return None
    meaning = attrgetter("id", "text", "has_ended")
    same = Counter(map(meaning, new.items)) == Counter(map(meaning, [*old.items, *items]))
    return new if same and {i.id for i in items} <= {i.key for i in new.items} else None


def heading_for(item: StoredEntry) -> str:
    """Give the heading under which an entry's bullet goes."""
    return " ".join(item.heading.split()) or GENERAL


def _starts_block(line: str) -> bool:
    return line.startswith("#") or MARKER.match(line) is not None


def _end_of_list(document: Document, heading: str) -> Chunk | None:
    """Find what a new bullet under this heading follows: the last bullet, or the bare heading."""
    wanted = heading.casefold()
    blocks = document.outline.blocks
    # A section that was added at the end stands under the file's last title, if that is a heading.
    titles = [document.outline.title(block) for block in blocks if block.level == 1][-1:]
    paths = (wanted, HEADING_JOINT.join([*titles, heading]).casefold())
    for chunk, item in reversed(document.entries()):
        if chunk.shape == "bullet" and item.heading.casefold() in paths:
            return chunk
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        is_bare = block.kind == "heading" and (following is None or following.kind == "heading")
        if is_bare and block.level == 2 and document.outline.title(block).casefold() == wanted:
            return Chunk("title", block.start, block.end, ())
    return None


def _bullet(document: Document, item: StoredEntry, marker: str) -> list[str]:
    box = ("[x] " if item.status == "done" else "[ ] ") if item.work and item.text else ""
    first, *rest = item.text.split("\n")
    keys = _own_keys(document, item) | _as_typed(item)
    line = Comment(f"{marker}{box}{first}".rstrip(), {}, "").changed(keys)
    if item.unknown:
        comment = split_comment(line)
        comment.pairs.update((key, raw) for key, raw in item.unknown)
        line = comment.changed({})
    return [line, *(" " * len(marker) + more if more else "" for more in rest)]


def implied_tags(item: StoredEntry, config: Config) -> list[str]:
    """List the tags that an entry gets from its heading and its own words, with no `tags` key."""
    headings = tuple(item.heading.split(HEADING_JOINT))
    return [*prose.topics_of(headings, config), *prose.inline_tags(item.text)]


def _own_keys(document: Document, item: StoredEntry) -> dict[str, Value | None]:
    """Work out the keys that an entry needs in this document, given what it would inherit."""
    keys = keys_of(item)
    implied = implied_tags(item, document.config)
    keys["tags"] = [tag for tag in item.tags if tag not in implied] or None
    if not (item.always or document.is_note or document.inherited.get("always")):
        keys["always"] = None
    if document.inherited.get("guard") and not item.guard:
        keys["guard"] = "off"
    until = document.inherited.get("valid_until")
    if until and not item.valid_until and until < (item.last_seen or item.valid_from or until):
        keys["valid_until"] = NO_DATE
    as_paragraph = Chunk("paragraph", 0, 0, ())
    as_paragraph.text = item.text
    # Neither the file's status nor one that the text states may pass for the entry's own.
    is_stated = prose.status_of(prose.stated_status(as_paragraph), item.work)
    is_struck = item.work and prose.is_struck(item.text)
    is_struck = is_struck or standing.has_been_retired((item.heading,), item.text)
    if is_stated or is_struck or document.inherited.get("status", "active") != "active":
        keys["status"] = item.status
    return keys


def note_bytes(empty: Document, item: StoredEntry) -> bytes:
    """Render an entry as a note file. `empty` is that file, parsed with nothing in it."""
    keys = _own_keys(empty, item) | _as_typed(item)
    keys["heading"] = item.heading if item.heading not in ("", GENERAL) else None
    keys["category"] = item.category if empty.category.name != item.category else None
    keys["verbatim"] = _verbatim_flag(item.text)
    keys.update(unknown_values(item))
    front = "\n".join(key_line(key, value) for key, value in keys.items() if value is not None)
    return f"---\n{front}\n---\n\n{item.text}\n".encode()


def _as_typed(item: StoredEntry) -> dict[str, Value | None]:
    """Make the key by which the text reads the same after a formatter has respelt its words."""
    return {AS_TYPED: " ".join(fragile_words(item.text)) or None}


def _verbatim_flag(text: str) -> str | None:
    """Mark a text whose outer blank space, CRs or conflict markers must survive reading."""
    return "true" if text != text.strip() or "\r" in text or "<<<<<<<" in text else None


def key_splices(
    document: Document, chunk: Chunk, old: StoredEntry, new: StoredEntry
) -> list[Splice]:
    """Plan the splices that write an entry's id, and the keys in which `new` differs from `old`."""
    before, after = _own_keys(document, old), _own_keys(document, new)
    changes: dict[str, Value | None] = {k: v for k, v in after.items() if v != before[k]}
    if not old.has_id or new.id != old.key:
        changes = {"id": new.id, **changes} | ({"was": new.was} if new.was else {})
    if "valid_until" in changes and not new.valid_until and "valid_until" in document.inherited:
        changes["valid_until"] = NO_DATE
    if document.is_note and new.heading != old.heading:
        changes["heading"] = new.heading
    if new.date_is_own and not new.date_in_prose and (old.date_in_prose or not old.date_is_own):
        changes["valid_from"] = new.valid_from
    if new.status != old.status and new.status not in ENDED and old.status_in_prose:
        changes["status"] = new.status
    if document.is_note:
        return document.front.changed(changes)
    return [Splice(start=chunk.start, end=chunk.start + 1, lines=[chunk.comment.changed(changes)])]


def without(document: Document, chunks: list[Chunk]) -> bytes:
    """Remove these entries, and any heading that would then pass for an entry itself."""
    before, result = document.changed([Splice(start=c.start, end=c.end, lines=[]) for c in chunks])
    theirs = {heading for chunk in chunks for heading in chunk.headings}
    theirs -= {chunk.text for chunk in before.chunks if chunk.shape == "title"}
    bare = [chunk for chunk in result.chunks if chunk.shape == "title" and chunk.text in theirs]
    return without(result, bare) if bare else result.source.raw


def with_text(document: Document, chunk: Chunk, item: StoredEntry) -> Document | None:
    """Reword an entry in place. Return None unless all entries then read as meant."""
    lines = item.text.split("\n")
    if document.is_note:
        splices = document.front.changed({"verbatim": _verbatim_flag(item.text), **_as_typed(item)})
        splices.append(Splice(start=chunk.start, end=chunk.end, lines=["", *lines]))
    elif chunk.shape == "record":
        blank = not document.source.lines[chunk.text_start].strip()
        splices = [Splice(start=chunk.text_start + blank, end=chunk.end, lines=lines)]
    elif len(lines) > 1 and chunk.end - chunk.start == 1:
        return None
    else:
        box = BOX.match(chunk.text) if item.work else None
        opening = chunk.marker + (box[0] if box else "")
        if chunk.shape == "title":
            opening = document.source.lines[chunk.start].partition(chunk.text)[0]
        first = Comment(f"{opening}{lines[0]} ", chunk.comment.pairs, "").changed(_as_typed(item))
        rest = [" " * len(chunk.marker) + line if line else "" for line in lines[1:]]
        splices = [Splice(start=chunk.start, end=chunk.end, lines=[first, *rest])]
    try:
        before, after = document.changed(splices)
    except UnwritableError:
        return None
    meaning = attrgetter("text", "has_ended")
    meant = meaning(document.items[document.chunks.index(chunk)]), meaning(item)
    pairs = zip_longest(map(meaning, before.items), map(meaning, after.items))
    same = [(old, new) for old, new in pairs if old != new] == [meant] * (meant[0] != meant[1])
    return after if same and any(i.key == item.id for i in after.items) else None
