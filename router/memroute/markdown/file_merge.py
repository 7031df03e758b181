"""The three-way merge of a file by section and entry, where git's goes by line."""

from collections import Counter

from memroute.markdown import entry_merge
from memroute.markdown.document import Document
from memroute.markdown.entry_merge import Version
from memroute.markdown.text_file import TextFile, split_lines
from memroute.model.entry import StoredEntry
from memroute.model.record import Record
from memroute.rules.copies import wording
from memroute.rules.three_way import ClashError, merged, merged_lines, merged_order, origins

Name = tuple[object, ...]  # what a part of a file is known by, on every side
_TOP: Name = ("above the first heading",)


class _Part(Record):
    """An entry, a heading or another line, with what stands before it."""

    text: str
    section: Name
    follows: Name | None
    gap: str  # the blank lines in between
    entry: Version | None = None


class _Side:
    """A file's body as named `parts`. `sections` lists the names in each, its heading's first."""

    def __init__(self, document: Document, base: Document) -> None:
        self.parts: dict[Name, _Part] = {}
        self.sections: dict[Name, list[Name]] = {_TOP: []}
        self.kept: dict[str, list[StoredEntry]] = {}  # the entries that the base has too, by key
        self.tail = ""  # the blank lines at the end
        self._counts: Counter[Name] = Counter()
        self._section = _TOP
        source = document.source
        in_base = origins(base.items, document.items)
        entries = {chunk.start: at for at, chunk in enumerate(document.chunks)}
        headings = {b.start: b.end for b in document.outline.blocks if b.kind == "heading"}
        line = document.front.body
        while line < len(source.lines):
            at = entries.get(line)
            end = headings.get(line, line + 1) if at is None else document.chunks[at].end
            text = source.exact(line, end)
            if at is not None:
                entry = Version(document, document.chunks[at], document.items[at])
                name = ("old", in_base[at]) if at in in_base else ("new", entry.item.key)
                self._add(name, text, entry)
                if at in in_base:
                    self.kept.setdefault(entry.item.key, []).append(entry.item)
            elif line in headings:
                self._add(("heading", wording(text)), text)
            elif text.strip():
                self._add(("line", self._section, wording(text)), text)
            else:
                self.tail += text
            line = end

    def _add(self, name: Name, text: str, entry: Version | None = None) -> None:
        self._counts[name] += 1
        name = (*name, self._counts[name])
        if name[0] == "heading":
            self._section = name
        follows = next(reversed(self.parts), None)
        self.parts[name] = _Part(
            text=text, section=self._section, follows=follows, gap=self.tail, entry=entry
        )
        self.sections.setdefault(self._section, []).append(name)
        self.tail = ""


def merge_file(base: Document, ours: Document, theirs: Document) -> bytes | None:
    """Merge three versions of a file. Give None for a clash that a person has to settle."""
    sources = [document.source for document in (base, ours, theirs)]
    if any(source.unreadable or source.is_too_long for source in sources):
        return None
    if ours.conflicts or theirs.conflicts or any(source.garbled for source in sources):
        return None
    try:
        front = _merged_frontmatter(base, ours, theirs)
        if ours.is_note or theirs.is_note:
            bodies = (_lines(d, d.front.body, len(d.source.lines)) for d in (base, ours, theirs))
            return _encoded(ours, [front, *(f"{line}\n" for line in merged_lines(*bodies))])
        texts, count = _merged_body(*(_Side(side, base) for side in (base, ours, theirs)))
    except ClashError:
        return None
    raw = _encoded(ours, [front, *texts])
    # Lines that have become neighbours might read as one entry.
    return raw if len(Document(raw, ours.store, ours.file, ours.config).items) == count else None


def _lines(document: Document, start: int, end: int) -> list[str]:
    return split_lines(document.source.exact(start, end), keep_ends=False)


def _encoded(ours: Document, texts: list[str]) -> bytes:
    """Join whole lines, with the encoding and the line endings of our side."""
    lines = (line for text in texts for line in split_lines(text, keep_ends=False))
    return ours.source.encode("".join(line + ours.source.newline for line in lines))


def _merged_frontmatter(base: Document, ours: Document, theirs: Document) -> str:
    old, mine, other = (d.source.exact(0, d.front.body) for d in (base, ours, theirs))
    try:
        return merged(old, mine, other)
    except ClashError:
        keys = entry_merge.merged_keys(base.front.values, ours.front.values, theirs.front.values)
    changes = {key: value for key, value in keys.items() if value != ours.front.values.get(key)}
    if ours.front.language != "YAML" or any("." in key for key in changes):
        raise ClashError
    return TextFile(mine.encode()).spliced(ours.front.changed(changes)).decode()


def _merged_body(base: _Side, ours: _Side, theirs: _Side) -> tuple[list[str], int]:
    """Give the texts of the merged parts, with their gaps, and the number of entries among them."""
    sides = (base, ours, theirs)
    texts = {name: _merged_part(name, *sides) for name in {**ours.parts, **theirs.parts}}
    homes = {name: _merged_section(name, *sides) for name in texts if texts[name]}
    filled = set(homes.values())
    result: list[str] = []
    last: Name | None = None
    for section in merged_order(*([*side.sections] for side in sides)):
        for name in merged_order(*(side.sections.get(section, []) for side in sides)):
            if name == section and section in filled:  # one side still has something under it
                own = texts[name] or [(ours.parts.get(name) or theirs.parts[name]).text]
            elif homes.get(name) == section:
                own = texts[name]
            else:
                continue
            result += [_gap(last, name, ours, theirs), *own]
            last = name
    ends = (side.tail for side in (theirs, ours) if next(reversed(side.parts), None) == last)
    count = sum(len(texts[name]) for name in texts if name[0] in ("old", "new"))
    return [*result, next(ends, "")], count


def _merged_part(name: Name, base: _Side, ours: _Side, theirs: _Side) -> list[str]:
    """Give the text of a part after the merge: none, one, or two wordings of an entry."""
    old, mine, other = (side.parts.get(name) for side in (base, ours, theirs))
    before = old.entry if old else None
    if mine and other:
        if mine.entry and other.entry:
            return entry_merge.changed_on_both(before, mine.entry, other.entry)
        return [other.text if old and old.text == mine.text else mine.text]
    only = mine or other
    assert only
    if not only.entry:
        return [] if old else [only.text]
    if before:
        return entry_merge.gone_from_one(before, only.entry)
    if _is_copied_line(only.entry, ours if mine else theirs):
        return entry_merge.with_own_id(only.entry)
    return [only.text]


def _is_copied_line(new: Version, side: _Side) -> bool:
    """Tell whether a new entry has the comment of an older line beside it, with other words."""
    item = new.item
    return item.has_id and any(
        old.rev == item.rev and wording(old.text) != wording(item.text)
        for old in side.kept.get(item.key, ())
    )


def _merged_section(name: Name, *sides: _Side) -> Name:
    old, mine, other = (side.parts[name].section if name in side.parts else None for side in sides)
    return (other if mine == old else mine) or mine or other or _TOP


def _gap(last: Name | None, name: Name, ours: _Side, theirs: _Side) -> str:
    """Choose the blank lines between two parts: as a side has them, or as Markdown needs them."""
    parts = [side.parts[name] for side in (ours, theirs) if name in side.parts]
    for part in parts:
        if part.follows == last:
            return part.gap
    before = ours.parts.get(last) or theirs.parts.get(last) if last else None
    is_row = before is not None and all(p.text.lstrip()[:1] == "|" for p in (before, parts[0]))
    is_list = before is not None and all(p.entry and p.entry.opening for p in (before, parts[0]))
    return "" if is_row or is_list else "\n"
