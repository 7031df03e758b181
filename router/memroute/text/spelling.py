"""The marks in a word that a Markdown formatter respells: emphasis, escapes and entities."""

import re
from html import unescape

_CODE = r"``.+?``|`[^`]*`"
_ENTITY = r"&#?\w{1,30};"
_MAY_DIFFER = re.compile(r"[\\&_]|\(<")
_ESCAPE = re.compile(rf"({_CODE})|\\+(?![^\W_])|({_ENTITY})|(?<=\]\()<([^<>\s]+)>(?=\))")
_EDGE_UNDERSCORES = re.compile(rf"({_CODE})|(?<!\w)_+|(?<!_)_++(?!\w)")


def plain_marks(text: str) -> str:
    """Spell the marks outside code in one way: no escapes or entities, and stars for emphasis."""
    if not _MAY_DIFFER.search(text):
        return text
    text = _ESCAPE.sub(lambda mark: mark[1] or mark[3] or unescape(mark[2] or ""), text)
    return _EDGE_UNDERSCORES.sub(lambda mark: mark[1] or "*" * len(mark[0]), text)
