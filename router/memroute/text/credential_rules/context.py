"""What the words before a value say of it."""

import re
from itertools import pairwise

_REACH = 120
_OTHER_THINGS = ("name", "id", "hash", "fingerprint", "checksum", "ticket", "issue", "version")


def words_before(text: str, at: int) -> list[str]:
    """List in lower case the words of a sentence up to a place. `apiKey` is two words."""
    near = text[max(0, at - _REACH) : at].rstrip()
    sentence = re.split(r"[.!?;] |\n\s*[-*#|\n]|\n(?=.*[:=])", near)[-1]
    short = re.sub(r"[A-Za-z\d+/]{24,}", " ", sentence)  # another value, whose letters are no words
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", short)]


def is_about_another_thing(words: list[str]) -> bool:
    """Tell whether words lead up to a label as "the name of the" and "the ticket about the" do."""
    pairs = pairwise(words[-6:])
    return any(word in _OTHER_THINGS and after in ("of", "about", "for") for word, after in pairs)
