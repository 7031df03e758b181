"""A long file cut into pieces without parsing it, and which of them are needed to read one.

A piece is a heading, a divider, a bullet, a table row or a paragraph, with what is indented under
it and the code that follows it. Pieces go by their numbers, and piece 0 is the frontmatter.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, islice, pairwise, repeat

from memroute.markdown import labels
from memroute.markdown.blocks import heading_title
from memroute.markdown.chunks import LONGEST_RECORD, SHORT_LIST_ITEMS
from memroute.markdown.frontmatter import Frontmatter
from memroute.markdown.lead_ins import bold_label

# What follows a line break. Code and comments are matched whole, so that nothing in them cuts.
_CUT = re.compile(
    r"""\n(?:
        (?=(?P<item>(?:[-*+]|\d+[.)])[ ][^-*]|[-*+][ ]\*\*))
      | (?=(?P<heading>\#{1,6})\s)
      | (?=(?P<row>\|)(?![-:| ]*\n))
      | (?P<sealed>(?P<fence>`{3,}|~{3,})[^`\n]*(?=\n)(?:\n.*)*?(?:\n[ ]{0,3}(?P=fence)[`~ ]*$|\Z)
                 | <!--(?:<!--.*?-->|(?!-->)[\s\S])*+)
      | (?<=\n\n)(?=(?P<divider>[-*_ ]{3,}\n)|.+\n(?P<underline>=|-)+[ ]*\n|(?P<paragraph>\S))
    )""",
    re.VERBOSE | re.MULTILINE,
)
_LEVELS = {"=": 1, "-": 2}  # of a heading, by its underline
_DIVIDER = 7  # the level of the section that a divider opens
_HEAD = 3  # pieces, from its heading on, in which a section states its status


class Pieces:
    """The `texts` of a file's pieces. It is given the file's lines, without their endings."""

    def __init__(self, lines: list[str]) -> None:
        body = Frontmatter(lines).body
        text = "\n".join(["", *lines[body:], ""])
        cuts = [cut for cut in _CUT.finditer(text) if cut.lastgroup != "sealed"]
        starts = [1, *(cut.end() for cut in cuts), len(text)]
        front = "\n".join([*lines[:body], ""])
        self.texts = [front, *(text[start:end] for start, end in pairwise(starts))]
        self._kinds = ["frontmatter", "paragraph", *(cut.lastgroup for cut in cuts)]
        self._lines = [0, *accumulate(map(str.count, self.texts, repeat("\n")))]
        self._levels = {
            number: _level(cut)
            for number, cut in enumerate(cuts, 2)
            if cut.lastgroup in ("heading", "underline", "divider")
        }
        self._headings = list(self._levels)

    def at(self, line: int) -> int:
        """Give the piece that holds a line, counted from 0."""
        return min(bisect_right(self._lines, line), len(self.texts)) - 1

    def lines(self, pieces: range | slice) -> range:
        return range(self._lines[pieces.start], self._lines[pieces.stop])

    def list_ends(self, title: str) -> Iterator[int]:
        """Find, in each section with this title, the last bullet or else the heading."""
        for start, end in pairwise([*self._headings, len(self.texts)]):
            if title.casefold() in self.texts[start].casefold():
                items = (n for n in reversed(range(start, end)) if self._kinds[n] == "item")
                is_its = self._title(start).casefold() == title.casefold()
                yield from [next(items, start)] * is_its

    def reach(self, piece: int) -> range:
        """Give the pieces that may form one entry with this one: a record, or a short list."""
        sections = self._sections(piece)
        if piece in self._levels and _is_field(self._title(piece)):
            sections = sections[1:]  # it may join any of its siblings
            return next(filter(self._may_be_record, reversed(sections)), sections[0])
        if record := next(filter(self._may_be_record, reversed(sections)), None):
            return record
        above = range(piece, max(0, piece - SHORT_LIST_ITEMS - 2), -1)
        intro = next((n for n in above if self._kinds[n] != "item"), 0)
        if not self.texts[intro].rstrip().endswith((":", "：", "*", "_", "-->")):
            return range(piece, piece + 1)
        return range(intro, min(intro + SHORT_LIST_ITEMS + 2, len(self.texts)))

    def context(self, read: Collection[int]) -> set[int]:
        """Find the further pieces that bear on how these read."""
        tops = [number for number, level in self._levels.items() if level == 1]
        rivals = (top for top in tops if self._title(top) != self._title(tops[0]))
        found = {0, 1, 2, *self._headings[:2], *tops[:1], *islice(rivals, 1)}  # for the title
        for piece in read:
            found.update((piece - 1, piece + 1))  # which show where an entry starts and ends
            if piece - 1 not in read:
                found.update(self._above(piece))
        for label in self.labels(read):
            for piece in self.uses(label):
                found.update((piece, self._heading_of(piece)))
        return {piece for piece in found if 0 <= piece < len(self.texts)}

    def labels(self, pieces: Iterable[int]) -> set[str]:
        """Find the labels, as in "Owner: …", that are fields only if several sections use them."""
        return {label for piece in pieces for label in self._labels(piece)} - labels.FIELDS

    def uses(self, label: str) -> list[int]:
        """Find a piece with this label in each of the first two sections that use it."""
        found: dict[int, int] = {}
        word = label.partition(" ")[0]
        for piece, text in self._labelled.items():
            if word in text and label in self._labels(piece):
                found.setdefault(self._heading_of(piece), piece)
                if len(found) == 2:
                    break
        return list(found.values())

    @cached_property
    def _labelled(self) -> dict[int, str]:
        numbered = enumerate(self.texts[1:], 1)
        return {n: text.casefold() for n, text in numbered if ":" in text or "：" in text}

    def _labels(self, piece: int) -> list[str]:
        lines = self.texts[piece].partition("\n```")[0].split("\n")
        found = map(labels.field_label, lines[:1] if self._kinds[piece] == "item" else lines)
        return [label[0] for label in found if label]

    def _above(self, piece: int) -> Iterator[int]:
        """Find what a piece stands under: headings, a bold label, a lead-in, a table's head."""
        sections = self._sections(piece)
        for section in sections:
            yield from section[:_HEAD]
        earlier = range(piece - 1, sections[0].start, -1)
        others = (n for n in earlier if self._kinds[n] != self._kinds[piece])
        if (intro := next(others, None)) is not None:
            yield from (intro, intro + 1)
        paragraphs = (n for n in earlier if self._kinds[n] == "paragraph")
        bold = (n for n in paragraphs if bold_label(self.texts[n].partition("\n")[0]))
        if (label := next(bold, None)) is not None:
            yield from (label, label + 1)

    def _sections(self, piece: int) -> list[range]:
        """List the sections that hold a piece, from the innermost to the whole file."""
        found = []
        after = bisect_right(self._headings, piece)
        level = _DIVIDER + 1
        for start in reversed(self._headings[:after]):
            if self._levels[start] < level:
                level = self._levels[start]
                ends = (n for n in self._headings[after:] if self._levels[n] <= level)
                found.append(range(start, next(ends, len(self.texts))))
        return [*found, range(1, len(self.texts))]

    def _heading_of(self, piece: int) -> int:
        above = reversed(self._headings[: bisect_right(self._headings, piece)])
        return next((n for n in above if self._levels[n] < _DIVIDER), 1)

    def _may_be_record(self, section: range) -> bool:
        """Tell whether a section has an id on its heading, or is short and has fields."""
        if section.start in self._levels and "<!--" in self.texts[section.start].partition("\n")[0]:
            return True
        text = "".join(self.texts[section.start : section.stop])[: 3 * LONGEST_RECORD]
        if len(text) - text.count(" ") - text.count("\n") > LONGEST_RECORD:
            return False
        titles = (self._title(piece) for piece in section if piece in self._levels)
        return any(map(self._labels, section)) or any(map(_is_field, titles))

    def _title(self, heading: int) -> str:
        return heading_title(self.texts[heading].partition("\n")[0])


def _level(cut: re.Match[str]) -> int:
    return len(cut["heading"] or "") or _LEVELS.get(cut["underline"], _DIVIDER)


def _is_field(title: str) -> bool:
    return labels.plain(title) in labels.FIELDS or labels.says_template(title)
