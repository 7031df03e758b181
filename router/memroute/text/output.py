"""A tool's output as plain words, and where they stand. A megabyte must cost little."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from memroute.text.words import fold, is_unspaced

_NEAR = 20  # words
_GAPS = 3  # words that a lesson may have left out of a message, such as a size or a name
_TERMINAL_CODE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*|\([AB0])"
_ASCII = bytes(ord(chr(n).lower()) if n < 128 and chr(n).isalnum() else 32 for n in range(128))
_PLAIN_BYTES = _ASCII + bytes(range(128, 256))
# How a frame of a stack trace starts, a test that passed, and a line of progress.
_NO_COMPLAINT = (
    *("at ", 'File "', "from /", "✓", "✔", "√", "PASS ", "ok ", "--- PASS", "=== RUN"),
    *("Compiling ", "Downloading ", "Downloaded ", "Collecting ", "Requirement already"),
)
_IN_PATHS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./@-"
_EXTENSION_AND_PLACE = (
    r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|c|cpp|swift|vue)(?::[\d:]|\(\d)"
)


class _Letters(dict[int, str]):
    """What stands for each character. In Chinese and the like, every one is a word."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        plain = fold(char) if unicodedata.category(char)[0] in "LMN" else " "
        self[code] = f" {plain} " if is_unspaced(char) else plain
        return self[code]


_LETTERS = _Letters()


def plain_words(text: str) -> list[str]:
    """Split a text into folded words at every sign, `_` and `'` too."""
    if not text.isascii():
        text = " ".join(
            line if line.isascii() else unicodedata.normalize("NFC", line).translate(_LETTERS)
            for line in text.split("\n")
        )
    return text.encode().translate(_PLAIN_BYTES).decode().split()


def without_colours(text: str) -> str:
    return re.sub(_TERMINAL_CODE, "", text) if "\x1b" in text else text


def complaints(text: str) -> str:
    """Leave out what only tells where a failure was, or what went well before it."""
    lines = (
        line
        for line in text.split("\n")
        if not line.lstrip().startswith(_NO_COMPLAINT) and " PASSED" not in line
    )
    *before_places, rest = re.split(_EXTENSION_AND_PLACE, "\n".join(lines))
    return " ".join([*(part.rstrip(_IN_PATHS) for part in before_places), rest])


class Output:
    """The words of a text, to look for phrases in. A phrase is plain words with spaces between."""

    def __init__(self, text: str) -> None:
        self._words = plain_words(text)
        self.vocabulary = set(self._words)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for at, word in enumerate(self._words):
            places[word].append(at)
        return places

    def has_together(self, phrase: str) -> bool:
        """Tell whether all its words stand close together somewhere, in any order."""
        if not self.vocabulary.issuperset(words := phrase.split()):
            return False
        rarest, *others = sorted((self._places[word] for word in words), key=len)
        return any(all(is_near(at, other, len(words)) for other in others) for at in rarest)

    def places_of(self, phrase: str) -> list[int]:
        """List where its words stand in order. In a long phrase, a few others may come between."""
        if not self.vocabulary.issuperset(words := phrase.split()):
            return []
        if len(words) == 1:
            return self._places[phrase]
        width = len(words) + (_GAPS if len(words) > 3 else 0)
        starts = self._places[words[0]]
        return [at for at in starts if _in_order(words, self._words[at : at + width])]


def _in_order(wanted: list[str], words: list[str]) -> bool:
    rest = iter(words)
    return all(word in rest for word in wanted)


def is_near(at: int, places: Sequence[int], slack: int = 0) -> bool:
    """Tell whether one of the sorted `places` is close to `at`."""
    first = bisect_left(places, at - _NEAR - slack)
    return first < len(places) and places[first] <= at + _NEAR + slack
