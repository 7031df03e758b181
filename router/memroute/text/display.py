"""Making a memory fit for a terminal or a model's context: clipped, and with nothing hidden."""

import re
from collections.abc import Callable

_CONTROLS = "[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]"  # they can drive a terminal
_REVERSING = "[\u202a-\u202e\u2066-\u2069]"
_ZERO_WIDTH = "[\u180e\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]"
_TAGS = "[\U000e0000-\U000e007f]"
# The flags of England, Scotland and Wales are spelt in tags.
_FLAGS = "|".join(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in f"{code}\x7f")
    for code in ("gbeng", "gbsct", "gbwls")
)
# Emoji and many scripts need a zero-width character or two beside their own letters.
_NEEDED = (
    rf"{_FLAGS}|(?<=[^\0-\x7f])(?<!{_ZERO_WIDTH}){_ZERO_WIDTH}{{1,2}}(?!{_ZERO_WIDTH})"
    "|\ufe0f(?=\u20e3)"
)
_HIDDEN = f"{_NEEDED}|({_REVERSING}|(?:{_ZERO_WIDTH}|{_TAGS})+)"
_HOST_TAG = (
    r"(?i)<(?=\s*/?\s*(?:system|human|assistant|function_|tool_(?:result|use)|antml|memroute"
    r"|task-notification|local-command)|!-- *memroute|\|im_)"
)


def encodable(text: str) -> str:
    """Replace each lone surrogate, as left by an undecodable file name or argument, with `?`."""
    return text.encode(errors="replace").decode()


def printable(text: str) -> str:
    """Replace control characters with U+FFFD, and drop hidden ones. Tabs and newlines stay."""
    shown = text.replace("\n", "")
    if shown.isprintable() and (shown.isascii() or max(shown) < "\ufe00"):
        return text
    text = re.sub(_CONTROLS, "\ufffd", text.replace("\r\n", "\n"))
    return replace_hidden(text, lambda run: "\ufffd" if re.match(_REVERSING, run) else "")


def replace_hidden(text: str, replacement: Callable[[str], str]) -> str:
    """Replace each run of characters that a model would read, and a person would not see."""
    if text.isascii():
        return text
    return re.sub(_HIDDEN, lambda found: replacement(found[1]) if found[1] else found[0], text)


def first_hidden(text: str) -> str | None:
    """Find the first character that `replace_hidden` would replace."""
    runs = () if text.isascii() else re.findall(_HIDDEN, text)
    return next((run[0] for run in runs if run), None)


def inert(text: str) -> str:
    """Make a text printable, and disarm tags like `<system>` that imitate the host or memroute."""
    text = printable(text)
    return re.sub(_HOST_TAG, "‹", text) if "<" in text else text


def units(text: str) -> int:
    """Measure a text as agent hosts do, in UTF-16 code units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def clip(text: str, width: int) -> str:
    """Shorten a text to `width` UTF-16 units with an ellipsis, between words if possible."""
    if units(text[: width + 1]) <= width:
        return text
    kept = text[: width - 1]
    while units(kept) >= width:
        kept = kept[:-1]
    space = kept.rfind(" ")
    return (kept[:space] if space > len(kept) - 25 and space > 0 else kept).rstrip(" ,;:") + "…"


def clip_middle(text: str, width: int) -> str:
    """Shorten a text by cutting out its middle, for when its end matters too."""
    if units(text) <= width:
        return text
    return f"{clip(text, width // 3)} {clip(text[::-1], width - width // 3 - 1)[-2::-1]}"


def excerpt(line: str, query: str, width: int) -> str:
    """Shorten a line to its start and, if it lies further on, the part that matches the query."""
    if len(line) <= width:
        return line
    from memroute.text.stemming import stem
    from memroute.text.wordlists import STOP_WORDS
    from memroute.text.words import words

    lowered = line.lower()
    stems = {stem(word) for word in words(query) if word not in STOP_WORDS}
    found = sorted(
        (match.start(), word)
        for word in stems
        for match in list(re.finditer(re.escape(word), lowered))[:20]
    )

    head = width // 3
    shown = {word for at, word in found if at < head - 15}
    further = [(at, word) for at, word in found if word not in shown]

    def matched(start: int, length: int) -> int:
        return len({word for at, word in further if start <= at < start + length - 15})

    best = max((at for at, _ in further), key=lambda at: matched(at, width - head - 30), default=0)
    if matched(0, width) >= matched(best, width - head - 30):
        return clip(line, width)
    start = max(line.find(" ", best - 30, best) + 1, best - 30)
    return f"{clip(line, head)} {clip(line[start:], width - head - 1)}"


def counted(number: int, one: str, many: str = "") -> str:
    """Format a number with its noun: `1 file`, `2 files`."""
    return f"{number} {one if number == 1 else many or one + 's'}"
