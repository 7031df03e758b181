"""The marks in a word that a Markdown formatter respells: emphasis, escapes and entities."""

import re
from html import unescape
from itertools import accumulate

CODE_SPAN = r"``.+?``|`[^`]*`"
_ENTITY = r"&#?\w{1,30};"
_EDGE_UNDERSCORE = re.compile(r"_(?:(?<!\w_)|(?!\w))")
_ESCAPE = re.compile(rf"({CODE_SPAN})|\\+(?![^\W_])|({_ENTITY})|(?<=\]\()<([^<>\s]+)>(?=\))")
_EDGE_UNDERSCORES = re.compile(rf"({CODE_SPAN})|(?<!\w)_+|(?<!_)_++(?!\w)")
_FENCED = r"```.*?```"
_FRAGILE = re.compile(rf"[\\*<\[\]`]|(?<![^\W_])_|_(?![^\W_])|{_ENTITY}")
# What formatters leave as it is: code, bold, plain brackets and links, a tag, a lone `<`.
_SAFE = re.compile(
    rf"(?s){_FENCED}|(?<![\\`])(?:{CODE_SPAN})|(?<!\S)\*\*\w[\w ,.:-]*(?<! )\*\*(?![^\s,.:;])"
    r"|(?<!\\)(?:\[[\w ,.#-]*\](?:\([^\s()\\&]*\)|(?!\())|<\w+>|<https?:[^\s<>]+>)|(?<!\S)<(?!\S)"
)
_MOST_CHARACTERS = 2000


def plain_marks(text: str) -> str:
    """Spell the marks outside code in one way: no escapes or entities, and stars for emphasis."""
    if "\\" in text or "&" in text or "(<" in text:
        text = _ESCAPE.sub(lambda mark: mark[1] or mark[3] or unescape(mark[2] or ""), text)
    if not _EDGE_UNDERSCORE.search(text):
        return text
    return _EDGE_UNDERSCORES.sub(lambda mark: mark[1] or "*" * len(mark[0]), text)


def unescaped(text: str) -> str:
    """Drop the backslashes that escape punctuation outside code, as Markdown does."""
    if "\\" not in text:
        return text
    return re.sub(
        rf"(?s)({_FENCED}|{CODE_SPAN})|\\([!-/:-@\[-`{{-~])", lambda m: m[1] or m[2], text
    )


def fragile_words(text: str) -> list[str]:
    """List the words that a formatter might respell, such as `__init__.py`, for `respelt`."""
    if not _FRAGILE.search(text):
        return []
    words = text.split()
    exposed = _SAFE.sub(lambda safe: re.sub(r"\S", "x", safe[0]), text).split()
    if any("`" in word for word in exposed):  # with one left over, it is unclear what is code
        exposed = words
    fragile = {
        _word_form(word) for word, bare in zip(words, exposed, strict=True) if _FRAGILE.search(bare)
    }
    # Its look-alikes are listed too, so that each gets its own spelling back.
    listed = [word for word in words if _word_form(word) in fragile] if fragile else []
    lengths = accumulate(map(len, listed))
    return [word for word, total in zip(listed, lengths, strict=True) if total < _MOST_CHARACTERS]


def respelt(text: str, words: list[str]) -> str:
    """Put back each of `words` where the text has it in a formatter's spelling."""
    spellings: dict[str, list[str]] = {}
    for word in reversed(words):
        spellings.setdefault(_word_form(word), []).append(word)
    return re.sub(
        r"\S+", lambda word: (spellings.get(_word_form(word[0])) or [word[0]]).pop(), text
    )


def _word_form(word: str) -> str:
    """Like `plain_marks`, for one word. Its backticks may belong to code that spans several."""
    return plain_marks(word.replace("`", "'")).replace("_", "*")
