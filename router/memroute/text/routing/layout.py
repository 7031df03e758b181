"""How a text is laid out: its Markdown, and the words that open it.

Real memory files are terse. "`make test` - runs the suite" and "**Cache**: add a size limit" say
what they are by their form and their verb. Like shapes, these are cues in angle brackets.
"""

import re

# Layout shows at the start, and the bound keeps a long text cheap.
_WINDOW = 400
# What comes before the sentence itself: "**Cache**: ", "Cache: ", "`cache.py` - ".
_LEAD_IN = re.compile(r"(?:\*\*.{1,60}?:\*\*|.{1,60}?(?::| [-–—]+))\s")
_FIRST_WORD = re.compile(r"[^\w`]*([a-z']+)(?![\w/-]|\.\w)")

LAYOUTS: tuple[tuple[str, str], ...] = (
    ("a lead-in", f"^{_LEAD_IN.pattern}"),
    ("a long text", r"^(?:\S+ ){25}"),
    ("a bold title", r"^\W*\*\*[^*]+(?::\*\*|\*\* ?[-–—:(])"),
    ("a bold sentence", r"^\W*\*\*[^*]+\.\*\*"),
    ("bold words", r"\*\*"),
    ("starts with a name from the code", r"^\W*`"),
    ("starts with a path", r"^\W*[\w-]*(?:/|\.[a-z])"),
    ("a name and what it is", r"^\W*`[^`]+`\W*[-–—:] "),
    ("a title and its command", r"^[^`]{1,40}:\** `"),
    ("names from the code", r"`"),
    ("a link", r"\]\(|https?://"),
    ("a date", r"\d{4}-\d\d-\d\d"),
    ("a version", r"\d\.\d"),
    ("an arrow", r"→|->"),
    ("a list of things", r", [^,]{1,25}, "),
    ("a sum of parts", r" \+ "),
    ("an aside", r" \("),
    ("a dash", r" [–—] "),
    ("several sentences", r"\w[)`*]*[.;]\** \S"),
    ("a question", r"\w\W*\?\W*$"),
)


def layouts(text: str) -> list[str]:
    """Name a text's layout as cues, such as `<a link>` and `<starts with add>`."""
    line = " ".join(text[:_WINDOW].lower().replace("’", "'").split())
    found = [f"<{name}>" for name, pattern in LAYOUTS if re.search(pattern, line)]
    lead_in = _LEAD_IN.match(line)
    starts = (0, lead_in.end()) if lead_in else (0,)
    firsts = filter(None, (_FIRST_WORD.match(line, start) for start in starts))
    return found + list(dict.fromkeys(opening(first[1].replace("'", "")) for first in firsts))


def opening(word: str) -> str:
    """Name the cue for a text that has this word first, or first after its lead-in."""
    return f"<starts with {word}>"
