"""A file's bytes as lines of text, and back again with every untouched byte as it was."""

import codecs
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from memroute.model import limits
from memroute.model.record import Record
from memroute.model.results import GARBLED
from memroute.text.wrapping import joined

REPLACEMENT = "\ufffd"  # is shown for each such byte
CONVERT_ADVICE = "run `memroute tidy --encoding NAME --file PATH`, with a NAME such as cp1252"
BAD_BYTE = re.compile("[\udc80-\udcff]")  # as "surrogateescape" keeps it in a string

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_APPENDED_UTF16 = re.compile(r"(?:[ -~]\0){6}")


class Splice(Record):
    """Replace the lines from `start` up to `end`, counted from 0, with `lines`."""

    start: int
    end: int
    lines: list[str]


class UnwritableError(Exception):
    """A change would overwrite bytes that could not be read."""


class TextFile:
    """A file's `lines`, cleaned for reading, and its exact `text`, from which it is written back.

    The encoding is UTF-8, UTF-16 or UTF-32, told apart as `json.loads` does it. Nothing else is
    guessed: `actions/convert.py` turns a code page that the user names into UTF-8.
    """

    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        self.encoding: str = json.detect_encoding(raw)
        try:
            self.text = raw.decode(self.encoding, "surrogateescape")
        except UnicodeDecodeError:
            self.text = ""
            self._is_undecodable = True
        else:
            self._is_undecodable = False
        self.garbled: set[int] = set()  # the lines that have bad bytes
        self._unwritable: set[int] = set()  # those, and lines that are shown without their NULs
        self._folds: set[int] = set()  # the first line of each run that `fold` has hidden
        is_clean = not ("\0" in self.text or "\ufeff" in self.text or _has_bad_bytes(self.text))
        self.is_too_long = _is_too_long(self.text)  # then it is kept whole, as if one line
        self.lines = [self.text] if self.is_too_long else split_lines(self.text, keep_ends=False)
        # The place in the file of each of `lines`, and of their end. See `fold` and `join`.
        self._numbers: Sequence[int] = range(len(self.lines) + 1)
        if not is_clean:
            self._clean_lines()

    @property
    def is_utf8(self) -> bool:
        return self.encoding in ("utf-8", "utf-8-sig")

    def fold(self, shown: list[range]) -> None:
        """Read each run of lines outside these as one empty line or row, which can't be changed."""
        edges = [0, *(edge for run in shown for edge in (run.start, run.stop)), len(self.lines)]
        hidden = list(filter(None, map(range, edges[::2], edges[1::2])))
        self._folds = {run.start for run in hidden}
        self._merge({run: "|" * self._is_in_table(run.stop) for run in hidden})

    def _is_in_table(self, line: int) -> bool:
        return all(each[:1] == "|" for each in self.lines[line - 1 : line + 1])

    def join(self, wrapped: Iterable[range]) -> None:
        """Read each of these runs of lines as one line. A change to it replaces them all."""
        writable = [run for run in wrapped if self._is_writable(run.start, run.stop)]
        if writable:
            self._merge({run: joined(self.lines[run.start : run.stop]) for run in writable})

    def _merge(self, merged: Mapping[range, str]) -> None:
        """Put one line in the place of each run. They come in order, and don't overlap."""
        lines: list[str] = []
        numbers: list[int] = []
        at = 0
        for run, line in merged.items():
            lines += [*self.lines[at : run.start], line]
            numbers += self._numbers[at : run.start + 1]
            at = run.stop
        self.lines, self._numbers = [*lines, *self.lines[at:]], [*numbers, *self._numbers[at:]]

    def number(self, line: int) -> int:
        """Give the place in the file of one of `lines`, both counted from 0."""
        return self._numbers[min(line, len(self.lines))]

    def _is_writable(self, start: int, end: int) -> bool:
        numbers = range(self.number(start), self.number(end))
        return self._unwritable.isdisjoint(numbers) and self._folds.isdisjoint(numbers)

    @cached_property
    def _exact(self) -> list[str]:
        return [self.text] if self.is_too_long else split_lines(self.text, keep_ends=True)

    def _clean_lines(self) -> None:
        if "\ufeff" in self.text:  # left where files were joined
            self.lines = [line.removeprefix("\ufeff") for line in self.lines]
        self.garbled = {n for n, line in enumerate(self.lines) if _has_bad_bytes(line)}
        self._unwritable = set(self.garbled)
        for number in self.garbled:
            self.lines[number] = BAD_BYTE.sub(REPLACEMENT, self.lines[number])
        if _APPENDED_UTF16.search(self.text):  # as PowerShell's >> writes it
            self._unwritable |= {n for n, line in enumerate(self.lines) if "\0" in line}
            self.lines = [line.replace("\0", "") for line in self.lines]

    @property
    def unreadable(self) -> str | None:
        """The reason why none of the file can be read as text, if there is one."""
        if self._is_undecodable:
            return f"is cut off or damaged {self._encoding_name}, or binary data"
        if "\0" not in self.text:
            return None
        # NULs mean data if they are many or stand among bad bytes, and no text comes first.
        is_noisy = self._unwritable or self.text.count("\0") * 4 > len(self.text)
        opening = "".join(self.exact_from(0).partition("\0")[0].rpartition("\n")[0].split())
        opens_as_text = opening and opening.isprintable()
        return "holds binary data, not text" if is_noisy and not opens_as_text else None

    @property
    def _encoding_name(self) -> str:
        return "UTF-8" if self.is_utf8 else self.encoding[:6].upper()

    @property
    def newline(self) -> str:
        """The line ending that most of the file uses."""
        if "\r" not in self.text:
            return "\n"
        both = self.text.count("\r\n")
        counts = {"\n": self.text.count("\n") - both, "\r\n": both}
        counts["\r"] = self.text.count("\r") - both
        return max(counts, key=counts.__getitem__)

    def exact(self, start: int, end: int) -> str:
        """Give these lines as the file has them, with their endings."""
        return "".join(self._exact[self.number(start) : self.number(end)])

    def exact_from(self, line: int) -> str:
        """Give the text from a line on, with the file's own line endings."""
        return BAD_BYTE.sub(REPLACEMENT, "".join(self._exact[self.number(line) :]))

    def encoding_problem(self) -> tuple[int, str] | None:
        """Give the first line, counted from 0, where the file is not plain UTF-8, and the cause."""
        if self.garbled:
            return min(self.garbled), f"{GARBLED} {self._encoding_name}"
        if self._unwritable:
            return min(self._unwritable), "has lines that were appended as UTF-16"
        if not self.is_utf8:
            return 0, f"is {self._encoding_name}, which git can't diff or merge"
        if self.encoding == "utf-8-sig":
            return 0, "starts with a byte order mark (BOM), which confuses other tools"
        return None

    def encode(self, text: str) -> bytes:
        """Turn a text into bytes with this file's encoding, byte order mark and byte order."""
        encoding = self.encoding
        if encoding in ("utf-16", "utf-32"):  # these codecs would write the machine's own order
            order = "le" if self.raw.startswith(codecs.BOM_UTF16_LE) else "be"
            text, encoding = f"\ufeff{text}", f"{encoding}-{order}"
        return text.encode(encoding, "surrogateescape")

    def spliced(self, splices: list[Splice]) -> bytes:
        """Apply changes that don't overlap. Those at one place keep their order."""
        if self._is_undecodable or (self.garbled and not self.is_utf8):
            raise UnwritableError(f"it is not valid {self._encoding_name}")
        newline = self.newline
        parts: list[str] = []
        at = 0
        for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
            start, end = self.number(splice.start), self.number(splice.end)
            if not self._is_writable(splice.start, splice.end):
                raise UnwritableError(f"line {start + 1} is not valid UTF-8")
            parts += self._exact[at:start]
            at = end
            if not splice.lines:
                continue
            if parts and parts[-1][-1:] not in ("\r", "\n"):
                parts.append(newline)
            old = self._exact[start:end]
            endings = [line[len(line.rstrip("\r\n")) :] for line in old] or [newline]
            for number, line in enumerate(splice.lines[:-1]):
                parts.append(line + (endings[min(number, len(endings) - 1)] or newline))
            parts.append(splice.lines[-1] + endings[-1])
        parts += self._exact[at:]
        return self.encode("".join(parts))


def _has_bad_bytes(text: str) -> bool:
    return not text.isascii() and BAD_BYTE.search(text) is not None


def _is_too_long(text: str) -> bool:
    return any(end in text and text.count(end) > limits.FILE_LINES for end in "\n\r")


def split_lines(text: str, keep_ends: bool) -> list[str]:
    """Split at line endings only. `str.splitlines` is far faster, but also splits at form feeds."""
    if not any(char in text for char in "\v\f\x1c\x1d\x1e\x85\u2028\u2029"):
        return text.splitlines(keep_ends)
    lines = _LINE.findall(text)
    return lines if keep_ends else [line.rstrip("\r\n") for line in lines]
