"""A file's bytes as lines of text, and back again with every untouched byte as it was."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable
from functools import cached_property

from memroute.model import limits
from memroute.model.record import Record

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_UNDECODED = re.compile("[\ud800-\udfff]")
_APPENDED_UTF16 = re.compile(r"(?:[ -~]\0){6}")
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Splice(Record):
    """Replace the lines from `start` up to `end`, counted from 0, with `lines`."""

    start: int
    end: int
    lines: list[str]


class Part(Record):
    """Whole lines of a file. If they are `folded`, that many read as one blank line."""

    text: str
    folded: int = 0


class UnwritableError(Exception):
    """The change can't be made in this file's encoding without harming text."""


class TextFile:
    """`lines` is for reading. The exact text, with undecodable bytes escaped, is kept beside it."""

    def __init__(self, raw: bytes, cut: Callable[[str], list[Part]] | None = None) -> None:
        self.raw = raw
        self.mark, self.encoding = _sniff(raw)
        body = raw[len(self.mark) :]
        width = len("\n".encode(self.encoding))
        self._errors = "surrogateescape" if width == 1 else "surrogatepass"
        self._tail = body[len(body) - len(body) % width :]
        body = body[: len(body) - len(self._tail)]
        try:
            self.text = body.decode(self.encoding, self._errors)
        except UnicodeDecodeError:  # a UTF-32 mark before something else
            self.mark, self.encoding, self._errors = b"", "cp1252", "surrogateescape"
            self._tail = b""
            self.text = raw.decode(self.encoding, self._errors)
        self.damaged: set[int] = set()
        self._numbers: list[int] = []  # each line's in the file, where some are folded
        is_sound = not ("\0" in self.text or "\ufeff" in self.text or _has_undecoded(self.text))
        self.is_too_long = _is_too_long(self.text)  # then it is kept whole, as if one line
        if self.is_too_long:
            self.lines = [self.text]
        elif cut and is_sound and self.encoding == "utf-8" and (parts := cut(self.text)):
            self._fold(parts)
        else:
            self.lines = split_lines(self.text, keep_ends=False)
        if not is_sound:
            self._mend_for_reading()

    def _fold(self, parts: list[Part]) -> None:
        self.lines, self._exact = [], []
        number = 0
        for part in parts:
            exact = [part.text] if part.folded else split_lines(part.text, keep_ends=True)
            self._exact += exact
            self.lines += [""] if part.folded else split_lines(part.text, keep_ends=False)
            self._numbers += range(number, number + len(exact))
            number += part.folded or len(exact)

    @property
    def is_folded(self) -> bool:
        return bool(self._numbers)

    def number(self, line: int) -> int:
        """Where one of `lines` stands in the file, both counted from 0."""
        return self._numbers[line] if self._numbers else line

    @cached_property
    def _exact(self) -> list[str]:
        return [self.text] if self.is_too_long else split_lines(self.text, keep_ends=True)

    def _mend_for_reading(self) -> None:
        if "\ufeff" in self.text:  # left where files were joined
            self.lines = [line.removeprefix("\ufeff") for line in self.lines]
        if "\0" in self.text and _APPENDED_UTF16.search(self.text):  # as PowerShell's >> writes it
            wide = {number for number, line in enumerate(self.lines) if "\0" in line}
            self.lines = [line.replace("\0", "") for line in self.lines]
            self.damaged |= wide
        if _UNDECODED.search(self.text):
            for number, line in enumerate(self.lines):
                self.lines[number], count = _UNDECODED.subn(_best_reading, line)
                if count:
                    self.damaged.add(number)

    @property
    def is_binary(self) -> bool:
        """NULs mean data if they are many or stand among bad bytes, and no text comes first."""
        if "\0" not in self.text:
            return False
        nuls = self.text.count("\0")
        garbled = bool(self.damaged) or self.encoding == "cp1252" or nuls * 4 > len(self.text)
        opening = self.text.partition("\0")[0].rpartition("\n")[0]
        is_text = bool(opening.strip()) and "".join(opening.split()).isprintable()
        return garbled and not is_text

    @property
    def newline(self) -> str:
        """The line ending that most of the file uses."""
        if "\r" not in self.text:
            return "\n"
        both = self.text.count("\r\n")
        counts = {"\n": self.text.count("\n") - both, "\r\n": both}
        counts["\r"] = self.text.count("\r") - both
        return max(counts, key=counts.__getitem__)

    def exact_from(self, line: int) -> str:
        return _UNDECODED.sub(_best_reading, "".join(self._exact[line:]))

    def oddity(self) -> tuple[int, str] | None:
        """The line, counted from 1, and the cause, where the file is not plain UTF-8."""
        advice = "save the file as UTF-8 without a BOM"
        if self.damaged:
            cause = f"has bytes that are not valid {self.encoding.upper()}"
            return min(self.damaged) + 1, f"{cause}, so its text may be wrong; {advice}"
        if self.encoding == "cp1252":
            first = next(n for n, line in enumerate(self.lines, 1) if not line.isascii())
            return first, f"is not valid UTF-8, and was read as Windows-1252; {advice}"
        if self.encoding != "utf-8":
            return 1, f"is {self.encoding[:6].upper()}, which git can't diff or merge; {advice}"
        if self.mark:
            return 1, f"starts with a byte order mark (BOM), which confuses other tools; {advice}"
        return None

    def spliced(self, splices: list[Splice]) -> bytes:
        """The file with these changes. They may not overlap; at one place they keep their order."""
        newline = self.newline
        parts: list[str] = []
        at = 0
        for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
            if not self.damaged.isdisjoint(range(splice.start, splice.end)):
                raise UnwritableError(f"line {splice.start + 1} is not valid {self.encoding}")
            parts += self._exact[at : splice.start]
            at = splice.end
            if not splice.lines:
                continue
            if parts and parts[-1][-1:] not in ("\r", "\n"):
                parts.append(newline)
            old = self._exact[splice.start : splice.end]
            endings = [line[len(line.rstrip("\r\n")) :] for line in old] or [newline]
            for number, line in enumerate(splice.lines[:-1]):
                parts.append(line + (endings[min(number, len(endings) - 1)] or newline))
            parts.append(splice.lines[-1] + endings[-1])
        parts += self._exact[at:]
        try:
            return self.mark + "".join(parts).encode(self.encoding, self._errors) + self._tail
        except UnicodeEncodeError as error:
            raise UnwritableError(f"{self.encoding} has no {error.object[error.start]!r}") from None


def _has_undecoded(text: str) -> bool:
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError:
        return True
    return False


def _is_too_long(text: str) -> bool:
    return any(end in text and text.count(end) > limits.FILE_LINES for end in "\n\r")


def split_lines(text: str, keep_ends: bool) -> list[str]:
    """`splitlines` is far faster, but also splits at form feeds and the like."""
    if not any(char in text for char in "\v\f\x1c\x1d\x1e\x85\u2028\u2029"):
        return text.splitlines(keep_ends)
    lines = _LINE.findall(text)
    return lines if keep_ends else [line.rstrip("\r\n") for line in lines]


def _sniff(raw: bytes) -> tuple[bytes, str]:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return mark, encoding
    # UTF-16 with no mark: Markdown's punctuation is ASCII, so every other byte there is zero.
    head = raw[:512]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if 0 in head[:2] and max(even, odd) > max(1, 8 * min(even, odd), len(head) // 16):
        return b"", "utf-16-le" if odd > even else "utf-16-be"
    try:
        if not raw.isascii():
            raw.decode()
    except UnicodeDecodeError:
        if raw.decode(errors="ignore").isascii():  # else it is UTF-8 with a few stray bytes
            return b"", "cp1252"
    return b"", "utf-8"


def _best_reading(undecoded: re.Match[str]) -> str:
    byte = ord(undecoded[0]) - 0xDC00
    return bytes([byte]).decode("cp1252", "replace") if 0x80 <= byte <= 0xFF else "\ufffd"
