"""A long file cut into pieces without parsing it, and which of them are needed to read one.

A piece is a heading, a divider, a bullet, a table row or a paragraph, with what is indented under
it and the code that follows it. Pieces go by their numbers, and piece 0 is the frontmatter.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import accumulate, islice, pairwise, repeat

from memroute.markdown import labels
from memroute.markdown.blocks import heading_title, is_sentence
from memroute.markdown.chunks import LONGEST_RECORD, SHORT_LIST_ITEMS
from memroute.markdown.frontmatter import Frontmatter
from memroute.markdown.lead_ins import bold_label

# What follows a line break. Code and comments are matched whole, so that nothing in them cuts.
_CUT = re.compile(
    r"""\n(?:
        (?P<divider>[-*_][-*_ ]{2,}$)
      | (?P<item>(?:[-*+]|\d+[.)])[ ])
      | (?P<heading>\#{1,6})(?=\s)
      | (?P<row>\|)(?![-:| ]*$)
      | (?P<sealed>(?P<fence>`{3,}|~{3,})[^`\n]*$(?:\n.*)*?(?:\n[ ]{0,3}(?P=fence)[`~ ]*$|\Z)
                 | <!--(?:<!--.*?-->|(?!-->)[\s\S])*+)
      | (?<=\n\n)(?:(?P<title>..++)\n(?P<underline>=|-)[=-]*[ ]*$|(?P<paragraph>\S))
    )""",
    re.VERBOSE | re.MULTILINE,
)
_LEVELS = {"=": 1, "-": 2}  # of a heading, by its underline
_LABELLED_LINES = {"frontmatter": slice(0), "item": slice(1), "underline": slice(2, None)}
_DIVIDER = 7  # the level of the section that a divider opens
_HEAD = 3  # pieces, from its heading on, in which a section states its status


class Pieces:
    """The `texts` of a file's pieces. It is given the file's lines, without their endings."""

    def __init__(self, lines: list[str]) -> None:
        body = Frontmatter(lines).body
        text = "\n".join(["", *lines[body:], ""])
        cuts = [cut for cut in _CUT.finditer(text) if cut.lastgroup != "sealed"]
        starts = [1, *(cut.start() + 1 for cut in cuts), len(text)]
        front = "\n".join([*lines[:body], ""])
        self.texts = [front, *(text[start:end] for start, end in pairwise(starts))]
        self._kinds = ["frontmatter", "paragraph", *(cut.lastgroup or "" for cut in cuts)]
        self._lines = [0, *accumulate(map(str.count, self.texts, repeat("\n")))]
        self._levels = {
            number: _level(cut)
            for number, cut in enumerate(cuts, 2)
            if cut.lastgroup in ("heading", "underline", "divider")
        }
        self._openers = list(self._levels)  # of sections: the headings and the dividers
        self._headings = [number for number, level in self._levels.items() if level < _DIVIDER]

    def at(self, line: int) -> int:
        """Give the piece that holds a line, counted from 0."""
        return min(bisect_right(self._lines, line), len(self.texts)) - 1

    def lines(self, pieces: range | slice) -> range:
        return range(self._lines[pieces.start], self._lines[pieces.stop])

    def list_end(self, title: str) -> int:
        """Find the last bullet under the last `##` with this title, or else the file's end."""
        end, sought = len(self.texts), title.casefold()
        for start in reversed(self._headings):
            if sought in self.texts[start].casefold() and self._levels[start] <= 2:
                items = (n for n in reversed(range(start, end)) if self._kinds[n] == "item")
                if self._title(start).casefold() == sought:
                    return next(items, start)
            end = start
        return len(self.texts) - 1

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
        found = {0, 1, 2, *tops[:1], *islice(rivals, 1), *self._headings[:2]}  # for the title
        found.update(tops[-1:], [len(self.texts) - 1])  # where a new section would go
        for piece in read:
            found.update((piece - 1, piece + 1))  # which show where an entry starts and ends
            if piece - 1 not in read:
                found.update(self._above(piece))
        for label in {label for piece in read for label in self._labels(piece)} - labels.FIELDS:
            found.update(*self._uses[label].items())
        return {piece for piece in found if 0 <= piece < len(self.texts)}

    def bears_on_labels(self, piece: int) -> bool:
        return piece in self._levels or bool(self._labels(piece))

    def shared_labels(self) -> set[str]:
        """Find the labels, as in "Owner: …", that are fields because several sections use them."""
        return {label for label, uses in self._uses.items() if len(uses) > 1} - labels.FIELDS

    @cached_property
    def _uses(self) -> dict[str, dict[int, int]]:
        """Map each label to the first two headings over it, each with a piece that has it."""
        found: dict[str, dict[int, int]] = {}
        heading = 0
        for piece, text in enumerate(self.texts):
            heading = piece if self._levels.get(piece, _DIVIDER) < _DIVIDER else heading
            for label in self._labels(piece) if ":" in text or "：" in text else ():
                if len(uses := found.setdefault(label, {})) < 2:
                    uses.setdefault(heading, piece)
        return found

    def _labels(self, piece: int) -> list[str]:
        """List the labels that open a bullet, or any line of a paragraph."""
        lines = self.texts[piece].partition("\n```")[0].split("\n")
        part = _LABELLED_LINES.get(self._kinds[piece], slice(None))
        return [label[0] for label in map(labels.field_label, lines[part]) if label]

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
        after = bisect_right(self._openers, piece)
        level = _DIVIDER + 1
        for start in reversed(self._openers[:after]):
            if self._levels[start] < level:
                level = self._levels[start]
                ends = (n for n in self._openers[after:] if self._levels[n] <= level)
                found.append(range(start, next(ends, len(self.texts))))
        return [*found, range(1, len(self.texts))]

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
    if cut["underline"] == "-" and is_sentence(cut["title"]):
        return _DIVIDER
    return len(cut["heading"] or "") or _LEVELS.get(cut["underline"], _DIVIDER)


def _is_field(title: str) -> bool:
    return labels.plain(title) in labels.FIELDS or labels.says_template(title)
