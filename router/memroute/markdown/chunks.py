"""Splitting a file's body into entries, section by section, in the shape that its author chose."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import repeat, takewhile

from memroute.markdown import labels
from memroute.markdown.blocks import MARKER, Block, Outline, dedent
from memroute.markdown.comment import Comment, split_comment
from memroute.markdown.lead_ins import attach_lead_ins, ends_with_colon, number_steps
from memroute.text.wrapping import joined, runs

BOX = re.compile(r"\[([ \xa0xX✓✔]?)\](?:\s+|$)")
_NO_COMMENT = Comment("", {}, "")
SHORT_LIST_ITEMS = 10
_SHORT_LIST_CHARACTERS = 600
_MOST_FIELDS = 20
LONGEST_RECORD = 8000
_LABEL = re.compile(r" [>|] |:$|\b(?:these|following|below)\b")


class Chunk:
    """The lines of one entry, with its text, its comment and the headings above it.

    `shape` is bullet, paragraph, lead (a label or lead-in of others), row, title (a heading that is
    a statement), note (a whole file), record (labelled fields under a title) or fields (the same
    with no title). A record's title ends its `headings`, and is no part of its text.

    Ids are derived from `headings`. `trail` is for reading: it also has each bold label and
    lead-in that the chunk stands under, uncut.
    """

    def __init__(self, shape: str, start: int, end: int, headings: tuple[str, ...]) -> None:
        self.shape = shape
        self.start = start
        self.end = end
        self.headings = self.trail = headings
        self.lead_ins: tuple[str, ...] = ()  # the part of `trail` that is no heading
        self.step: int | None = None  # its number in a numbered list
        self.wrapped_lead = ""  # the one of `headings` that is a lead-in of several lines
        self.text_start = start  # the line where the text starts
        self.comment = _NO_COMMENT
        self.marker = ""
        self.text = ""
        self.setting: tuple[object, ...] = ()  # all that it takes from the rest of its file


class _Section:
    def __init__(self, heading: Block | None, title: str) -> None:
        self.heading = heading
        self.title = title
        self.blocks: list[Block] = []
        self.children: list[_Section] = []

    def all_blocks(self) -> Iterator[Block]:
        """Yield every block under the heading, with the subsections and their headings."""
        yield from self.blocks
        for child in self.children:
            yield from ([child.heading] if child.heading else [])
            yield from child.all_blocks()

    def block_groups(self) -> list[list[Block]]:
        """Split the section's own blocks at each divider."""
        block_groups: list[list[Block]] = [[]]
        for block in self.blocks:
            if block.kind == "divider":
                block_groups.append([])
            else:
                block_groups[-1].append(block)
        return block_groups


class Splitter:
    """An outline's `chunks`. With `carries_work`, each bullet stays apart, to be closed alone.

    In an excerpt, a block that `is_context` may lack its neighbours, and joins no larger entry.
    """

    def __init__(
        self, outline: Outline, carries_work: bool, is_context: Callable[[Block], bool]
    ) -> None:
        self._is_context = is_context
        self.outline = outline
        self.lines = outline.lines
        self.carries_work = carries_work
        self.chunks: list[Chunk] = []
        self._comments: dict[int, Comment] = {}
        self._runs: list[tuple[list[Chunk], tuple[str, ...]]] = []  # each with its headings
        root, sections = self._section_tree()
        # A label that several sections use is a field, in whatever language.
        used = Counter(label for s in sections for label in dict(self._labels(s.blocks)))
        self._field_labels = labels.FIELDS | {label for label, count in used.items() if count > 1}
        self._visit(root, ())
        self.chunks = [chunk for chunk in self.chunks if self._fill(chunk)]
        for run, path in self._runs:
            attach_lead_ins([chunk for chunk in run if chunk.text], path)
            number_steps(run)

    def _section_tree(self) -> tuple[_Section, list[_Section]]:
        """Nest the sections by heading level. Return the root, and a flat list of them all."""
        root = _Section(None, "")
        sections, open_ = [root], [root]
        for block in self.outline.blocks:
            if block.kind != "heading":
                open_[-1].blocks.append(block)
                continue
            while open_[-1].heading and open_[-1].heading.level >= block.level:
                open_.pop()
            section = _Section(block, self.outline.title(block))
            open_[-1].children.append(section)
            open_.append(section)
            sections.append(section)
        return root, sections

    def _visit(self, section: _Section, above: tuple[str, ...]) -> None:
        """Add the chunks of a section and its subsections. `above` holds the enclosing titles."""
        path = (*above, section.title) if section.title else above
        children = section.children
        fields = self._field_children(section)
        if section.heading and fields:
            blocks = [*section.blocks, *(b for child in fields for b in child.all_blocks())]
            self._add("record", [section.heading, *blocks], path)
            children = children[len(fields) :]
        else:
            self._add_own_blocks(section, above, path)
        at = 0
        while at < len(children):
            run = self._field_run(children[at : at + _MOST_FIELDS])
            if run:
                self._add_untitled_record(run, path)
            else:
                self._visit(children[at], path)
            at += max(1, len(run))
            if labels.says_template(section.title) and len(children[at - 1].block_groups()) > 1:
                path = above  # the real records follow their template, after a divider

    def _field_children(self, section: _Section) -> list[_Section]:
        """Return the subsections that are one record's fields, such as Context and Decision."""
        children = []
        for child in section.children:
            if not self._can_absorb([*filter(None, [child.heading]), *child.all_blocks()]):
                if labels.plain(child.title) in labels.FIELDS:
                    return []  # a record of its own, so these are several
                break
            children.append(child)
        names = [n for child in children if (n := labels.plain(child.title)) in labels.FIELDS]
        # A field that comes again further down shows that this is a log of records.
        below = [labels.plain(deeper.title) for child in children for deeper in child.children]
        is_record = (
            set(names).isdisjoint(below)
            and len(set(names)) == len(names) >= max(2, len(children) / 2)
            and self._can_absorb(section.blocks)
            and self._size([b for child in children for b in child.all_blocks()]) < LONGEST_RECORD
        )
        return children if is_record else []

    def _field_run(self, siblings: list[_Section]) -> list[_Section]:
        """Return the leading siblings that form an untitled record, up to a divider or a repeat."""
        run: list[_Section] = []
        for section in siblings:
            name = labels.plain(section.title)
            seen = any(labels.plain(earlier.title) == name for earlier in run)
            if name not in labels.FIELDS or seen or section.children:
                break
            heading = [section.heading] if run and section.heading else []
            if not self._can_absorb([*heading, *section.block_groups()[0]]):
                break
            run.append(section)
            if len(section.block_groups()) > 1:
                break
        return run if len(run) > 1 else []

    def _add_untitled_record(self, run: list[_Section], path: tuple[str, ...]) -> None:
        headed = [(s.heading, s.block_groups()[0]) for s in run if s.heading]
        if any(self._has_words(block) for _, blocks in headed for block in blocks):
            self._add("fields", [headed[0][0], headed[-1][0], *headed[-1][1]], path)
        for group in run[-1].block_groups()[1:]:
            self._add_separately(group, path)

    def _add_own_blocks(
        self, section: _Section, above: tuple[str, ...], path: tuple[str, ...]
    ) -> None:
        first, *rest = section.block_groups()
        heading = section.heading
        has_id = heading is not None and self._has_id(heading)
        if heading and first and self._can_absorb(first) and (has_id or self._is_record(first)):
            self._add("record", [heading, *first], path)
        elif heading and not first and (has_id or self._is_statement(section)):
            self._add("title", [heading], above)
        else:
            rest.insert(0, first)
        for group in rest:
            if group and self._can_absorb(group[1:]) and self._is_record(group):
                self._add("fields", group, path)
            else:
                self._add_separately(group, path)

    def _is_statement(self, section: _Section) -> bool:
        """Tell whether a heading with nothing under it says something, and is no mere label."""
        title = section.title
        if section.children or section.blocks or not section.heading:
            return False
        if _LABEL.search(title):
            return False
        if section.heading.level == 2 and section.heading.end - section.heading.start > 1:
            return True  # a line of text with a divider straight after it
        is_long = len(title.split()) > 6 or sum(char > "\u2e80" for char in title) > 11
        return labels.is_statement(title) or (is_long and section.heading.level > 1)

    def _is_record(self, blocks: list[Block]) -> bool:
        """Tell whether these blocks are the labelled fields of one entry."""
        found = self._labels(blocks)
        names = [name for name, _ in found]
        if len(set(names)) < max(2, len(names)) or self._size(blocks) > LONGEST_RECORD:
            return False
        if any(block.kind == "row" for block in blocks):
            return False
        fields = [name for name in names if name in self._field_labels]
        in_prose = [name for name, bold_prose in found if bold_prose or name in labels.FIELDS]
        items = sum(block.kind == "item" for block in blocks)
        if blocks[0].kind != "item" and (not items or sum(bold for _, bold in found) > 1):
            opens = labels.field_label(self.lines[blocks[0].start])
            return len(in_prose if opens else set(fields) - labels.FOLLOWERS) > 1 or (
                opens is not None and len(fields) > 1
            )
        explains = not labels.FOLLOWERS.isdisjoint(fields) or not labels.FIELDS.issuperset(fields)
        return explains and len(fields) >= max(2, items / 2)

    def _labels(self, blocks: list[Block]) -> list[tuple[str, bool]]:
        """List the labels in these blocks, each with whether it is bold and outside a list."""
        found = []
        for block in blocks:
            if block.kind in ("item", "paragraph"):
                end = block.start + 1 if block.kind == "item" else block.end
                for line in self.lines[block.start : end]:
                    if label := labels.field_label(line):
                        found.append((label[0], label[1] and block.kind == "paragraph"))
        return found

    def _add_separately(self, blocks: list[Block], path: tuple[str, ...]) -> None:
        """Add each bullet, row and paragraph, with the code and explanations that follow it."""
        last: Chunk | None = None
        lead: tuple[str, ...] = ()
        wrapped_leads: list[str] = []
        columns = ""
        at, first = 0, len(self.chunks)
        while at < len(blocks):
            block = blocks[at]
            at += 1
            next_kind = blocks[at].kind if at < len(blocks) else None
            if block.kind == "columns":
                columns = " | ".join(cells(self.lines[block.start]))
            elif block.kind == "row":
                self._add("row", [block], (*path, *lead, columns))
                last = None
            elif last and self._continues(last, block):
                taken = self._short_list(block, blocks, at)
                last.end = (taken or [block])[-1].end
                at += len(taken)
            elif block.kind == "item":
                last = self._add("bullet", [block], (*path, *lead))
            elif taken := self._short_list(block, blocks, at):
                last, lead = self._add("paragraph", [block, *taken], path), ()
                at += len(taken)
            elif next_kind in ("item", "columns") and self._is_list_intro(block):
                last = self._add("lead", [block], path)
                lead = (self._one_line(block).strip(" *_:：")[:80],)
                wrapped_leads += lead * (block.end - block.start > 1)
            else:
                last, lead = self._add("paragraph", [block], path), ()
        for chunk in self.chunks[first:] if wrapped_leads else ():
            chunk.wrapped_lead = next((h for h in chunk.headings if h in wrapped_leads), "")
        self._runs.append((self.chunks[first:], path))

    def _continues(self, last: Chunk, block: Block) -> bool:
        """Tell whether a block is code, a quotation or an explanation that belongs to `last`."""
        if self._has_id(block):
            return False
        if block.kind == "code":
            return True
        label = labels.field_label(self.lines[block.start])
        if block.kind == "paragraph":
            quoted = self.lines[block.start].lstrip().startswith(">")
            introduced = last.shape == "paragraph" and ends_with_colon(self.lines[last.end - 1])
            return (quoted and introduced) or (label is not None and label[0] in labels.FOLLOWERS)
        if self.carries_work or label is None or label[0] not in labels.FOLLOWERS:
            return False
        earlier = [labels.field_label(line) for line in self.lines[last.start : last.end]]
        opener = earlier[0]
        return (
            opener is not None
            and opener[0] in labels.FIELDS - labels.FOLLOWERS
            and all(label[0] != other[0] for other in earlier if other)
        )

    def _is_list_intro(self, block: Block) -> bool:
        line = self._one_line(block) if block.kind == "paragraph" else ""
        is_bold = line.startswith("**") and line.endswith("**") and line.count("**") == 2
        return is_bold or ends_with_colon(line)

    def _one_line(self, block: Block) -> str:
        """Give a block that is one line, wrapped or not, without its comment. Else give ""."""
        lines = [self._comment(block.start).bare_line, *self.lines[block.start + 1 : block.end]]
        return joined(lines) if next(runs(lines))[0].stop == len(lines) else ""

    def _short_list(self, intro: Block, blocks: list[Block], at: int) -> list[Block]:
        """Return the list that `intro` introduces, if it is short enough to stay with it."""
        if intro.kind != "paragraph" or self.carries_work:
            return []
        last_line = self._comment(intro.end - 1).bare_line
        if not ends_with_colon(last_line) and not self._is_list_intro(intro):
            return []
        following = blocks[at : at + SHORT_LIST_ITEMS + 1]
        items = list(takewhile(lambda block: block.kind == "item", following))
        is_short = len(items) <= SHORT_LIST_ITEMS and self._size(items) <= _SHORT_LIST_CHARACTERS
        label = labels.field_label(self.lines[intro.start])
        explains = label is not None and label[0] in labels.FOLLOWERS
        return items if (is_short or explains) and self._can_absorb(items) else []

    def _can_absorb(self, blocks: list[Block]) -> bool:
        """Tell whether these may join a larger entry. What has an id, or is work, may not."""
        return not any(
            self._has_id(block)
            or (self.carries_work and block.kind in ("item", "row"))
            or self._is_context(block)
            for block in blocks
        )

    def _comment(self, line: int) -> Comment:
        if line not in self._comments:
            self._comments[line] = split_comment(self.lines[line])
        return self._comments[line]

    def _has_id(self, block: Block) -> bool:
        return "id" in self._comment(block.start).pairs

    def _has_words(self, block: Block) -> bool:
        return any(map(str.isalnum, "".join(self.lines[block.start : block.end])))

    def _size(self, blocks: list[Block]) -> int:
        """Count the characters, however the lines are wrapped and indented."""
        texts = (" ".join(self.lines[block.start : block.end]) for block in blocks)
        return sum(len(" ".join(text.split())) for text in texts)

    def _add(self, shape: str, blocks: list[Block], path: tuple[str, ...]) -> Chunk:
        last = [block for block in blocks if block.kind != "divider"][-1]
        chunk = Chunk(shape, blocks[0].start, last.end, path)
        if shape in ("record", "title"):
            chunk.text_start = blocks[0].end
            chunk.text = self.outline.title(blocks[0])
        self.chunks.append(chunk)
        return chunk

    def _fill(self, chunk: Chunk) -> bool:
        """Give the chunk its comment and text, and tell whether there is an entry in it."""
        lines = self.lines[chunk.start : chunk.end]
        chunk.comment = self._comment(chunk.start)
        lines[0] = chunk.comment.bare_line
        if chunk.shape == "title":
            return True
        if chunk.shape == "record":
            lines = lines[chunk.text_start - chunk.start :]
        elif chunk.shape == "bullet":
            marker = MARKER.match(self.lines[chunk.start])
            chunk.marker = marker[0] if marker else ""
            width = max(len(chunk.marker), len(chunk.marker.rstrip()) + 1)
            lines = [lines[0][len(chunk.marker) :], *map(dedent, lines[1:], repeat(width))]
        chunk.text = "\n".join(map(str.rstrip, lines)).strip()
        if chunk.shape == "row" and not any(cells(chunk.text)):
            return False
        return bool(chunk.comment.pairs) or not (chunk.text == "" or BOX.fullmatch(chunk.text))


def cells(row: str) -> list[str]:
    inside = row.strip().removeprefix("|").removesuffix("|")
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", inside)]
