"""Making a memory fit for a terminal or a model's context: clipped, and with nothing hidden."""

import re

# Control characters, which can drive a terminal, and the marks that reverse the order of text.
_UNSAFE = "[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"
_HOST_TAG = (
    r"(?i)<(?=\s*/?\s*(?:system|human|assistant|function_|tool_(?:result|use)|antml|memroute"
    r"|task-notification|local-command)|!-- *memroute|\|im_)"
)


def encodable(text: str) -> str:
    """Replace each lone surrogate, as left by an undecodable file name or argument, with `?`."""
    return text.encode(errors="replace").decode()


def printable(text: str) -> str:
    """Replace control characters and direction marks with U+FFFD. Tabs and newlines stay."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_UNSAFE, "\ufffd", text.replace("\r\n", "\n"))


def inert(text: str) -> str:
    """Make a text printable, and disarm tags like `<system>` that imitate the host or memroute."""
    if "<" in text:
        text = re.sub(_HOST_TAG, "‹", text)
    return printable(text)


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
