"""A Markdown body as a flat list of top-level blocks, each with its range of lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import compress
from typing import TYPE_CHECKING

from memroute.markdown.comment import split_comment

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# A list marker as Markdown has it, as word processors paste it, or typed without its space.
MARKER = re.compile(r"\s*(?:(?:[-*+•◦▪‣●]|\d{1,9}[.)])(?:\s+|$)|-(?=[A-Z][a-z]+ |\[[ xX]\]))")
# A line that is sure to belong to the bullet above it. A table's rule would end that bullet.
_INDENTED = re.compile(r"  (?![-|:\s]*$)|\t+(?:[^\W\d]|- \w)")
_ATX = re.compile(r" {0,3}(#{1,6})(?:\s+|$)")
_PLAIN_BULLET = re.compile(r"[-*+] [^\s*+-]")
FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_HTML_ONLY = re.compile(
    r"(?:\s*+(?:<!--(?:(?!-->).)*+-->|</?(?:details|div|p|br|hr)\b[^>]*>))+\s*", re.S
)
_INLINE_TABLE_RULE = re.compile(r"\| \| ?:?-+:? ?\|")
_RUN_TOGETHER = "this table's rows were run together, as mdformat --wrap does without mdformat-gfm"
_MAX_RESCANS = 5


class Block:
    """A range of lines: a heading, item, paragraph, code, columns (table head), row or divider."""

    __slots__ = ("end", "kind", "level", "start")

    def __init__(self, kind: str, start: int, end: int, level: int = 0) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.level = level


class Outline:
    """The blocks from line `first` on. `faults` holds (line from 0, kind, message)."""

    def __init__(self, lines: list[str], first: int) -> None:
        self.faults: list[tuple[int, str, str]] = []
        self.lines = lines
        plain = plain_blocks(self.lines, first)
        self.blocks = self.parsed_blocks(first) if plain is None else plain

    def title(self, heading: Block) -> str:
        return heading_title(self.lines[heading.start])

    def parsed_blocks(self, first: int) -> list[Block]:
        """Find the blocks with markdown-it, parsing again after each round of corrections."""
        strict = [""] * first + [_as_strict_markdown(line) for line in self.lines[first:]]
        for _ in range(_MAX_RESCANS):
            tokens = _parser().parse("\n".join(strict) + "\n")
            if not self._correct_slips(tokens, strict):
                break
        found = [block for token in _outermost(tokens) for block in self._blocks(token)]
        self.faults += [
            (block.start, "markdown", _RUN_TOGETHER) for block in found if self._was_table(block)
        ]
        return [part for block in found for part in self._split_at_ids(block)]

    def _was_table(self, block: Block) -> bool:
        if block.kind != "paragraph" or not self.lines[block.start].startswith("|"):
            return False
        return _INLINE_TABLE_RULE.search(" ".join(self.lines[block.start : block.end])) is not None

    def _correct_slips(self, tokens: list[Token], strict: list[str]) -> bool:
        """Correct, in `strict`, slips that would swallow other entries. Tell if there were any."""
        corrected = False
        for token in tokens:
            if token.level or not token.map or not strict[token.map[0]]:
                continue
            start, end = token.map
            unclosed = ""
            if token.type == "fence" and token.content.count("\n") == end - start - 1:
                unclosed = "code fence"
            elif token.type == "html_block" and token.content.lstrip().startswith("<!--"):
                closed_at = _end_of_comment(strict, start)
                if closed_at is None:
                    unclosed = "HTML comment"
                elif closed_at > end and strict[closed_at - 1].rstrip().endswith("-->"):
                    # It holds other comments, and the parser took the first end for its own.
                    strict[start:closed_at] = ["<!-- -->", *[""] * (closed_at - start - 1)]
                    corrected = True
            elif token.type == "code_block" and MARKER.match(strict[start]):
                indent = len(strict[start]) - len(strict[start].lstrip())
                strict[start:end] = [dedent(line, indent) for line in strict[start:end]]
                corrected = True
            if unclosed:
                self.faults.append((start, "markdown", f"this {unclosed} is never closed"))
                strict[start] = "text"
                corrected = True
        return corrected

    def _blocks(self, token: Token) -> Iterator[Block]:
        """Turn a token into blocks, taking a sentence over `---` for text and not a heading."""
        start, end = token.map or (0, 0)
        end = self._trim_end(start, min(end, len(self.lines)))
        if token.type == "heading_open":
            if token.markup == "-" and (end - start > 2 or is_sentence(self.lines[start])):
                yield Block("paragraph", start, end - 1)  # a divider typed straight after text
                yield Block("divider", end - 1, end)
            elif end - start > 2:
                yield Block("paragraph", start, end)
            else:
                yield Block("heading", start, end, int(token.tag[1]))
        elif token.type != "html_block" or not _HTML_ONLY.fullmatch(token.content):
            yield Block(_KINDS.get(token.type, "paragraph"), start, end)

    def _split_at_ids(self, block: Block) -> Iterator[Block]:
        """Split off each bullet that has an id, even where it was indented under another."""
        kind, start = block.kind, block.start
        if kind in ("item", "paragraph"):
            fenced = False
            for number in range(start + 1, block.end):
                line = self.lines[number]
                fenced ^= bool(FENCE.match(line))
                if not fenced and MARKER.match(line) and "id" in split_comment(line).pairs:
                    yield Block(kind, start, self._trim_end(start, number))
                    kind, start = "item", number
        yield Block(kind, start, block.end, block.level)

    def _trim_end(self, start: int, end: int) -> int:
        while end > start + 1 and not self.lines[end - 1].strip():
            end -= 1
        return end


_KINDS = {
    "list_item_open": "item",
    "fence": "code",
    "code_block": "code",
    "hr": "divider",
    "thead_open": "columns",
    "tr_open": "row",
}


def heading_title(line: str) -> str:
    line = split_comment(line).bare_line
    atx = _ATX.match(line)
    return re.sub(r"\s#+$", "", line[atx.end() :] if atx else line).strip()


def _end_of_comment(lines: list[str], start: int) -> int | None:
    """Find the line after the comment at `start`. Another's end, or an arrow, does not close it."""
    if "-->" in lines[start]:
        return start + 1
    for number in range(start + 1, len(lines)):
        line = re.sub(r"<!--(?:(?!<!--).)*?-->", "", lines[number])
        if "<!--" in line.partition("-->")[0]:
            return None
        if "-->" in line and not (MARKER.match(line) and line.rpartition("-->")[2].strip()):
            return number + 1
    return None


def plain_blocks(lines: list[str], first: int) -> list[Block] | None:
    """Find the blocks without a parser. Return None unless all are headings and plain bullets."""
    blocks = []
    for number in compress(range(first, len(lines)), lines[first:]):
        line = lines[number]
        if _PLAIN_BULLET.match(line):
            blocks.append(Block("item", number, number + 1))
        elif line.startswith("#") and (atx := _ATX.match(line)):
            blocks.append(Block("heading", number, number + 1, len(atx[1])))
        elif blocks and blocks[-1].kind == "item" and _is_continuation(line):
            blocks[-1].end = number + 1
        elif line.strip():
            return None
    return blocks


def _is_continuation(line: str) -> bool:
    """Tell whether a line only continues the bullet above it, and can't be an entry itself."""
    return "<!--" not in line and _INDENTED.match(line) is not None


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # Link definitions would give no token, and their words would be lost.
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
    return parser.disable(["reference", "inline", "text_join"])


def _outermost(tokens: list[Token]) -> Iterator[Token]:
    """Yield the top-level tokens, with lists opened into their items and tables into rows."""
    at = 0
    for token in tokens:
        if token.type in ("bullet_list_open", "ordered_list_open", "table_open", "tbody_open"):
            continue
        if token.map and token.map[0] >= at:
            at = token.map[1]
            yield token


def _as_strict_markdown(line: str) -> str:
    """Rewrite a loosely typed heading or list marker so that the parser recognises it."""
    if not line.strip():
        return ""
    if atx := _ATX.match(line):
        return f"{line[: atx.end(1)]} {line[atx.end() :]}"
    marker = MARKER.match(line)
    if marker and not re.fullmatch(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+", marker[0]):
        indent = len(line) - len(line.lstrip())
        return f"{' ' * indent}- {line[marker.end() :]}"
    return line


def is_sentence(line: str) -> bool:
    line = split_comment(line).bare_line
    return len(line) > 60 or line.endswith((".", "!", "。", "`")) or ": " in line


def dedent(line: str, width: int) -> str:
    return line[min(width, len(line) - len(line.lstrip())) :]
