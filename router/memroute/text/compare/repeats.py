"""The key under which two texts are the same memory said twice.

A repeat adds no entry, so a wrong one loses what was said. Only differences that are known to be
harmless are ignored; every other character reaches the key.
"""

import re
import unicodedata
from functools import lru_cache
from zlib import crc32

from memroute.text.stemming import singular
from memroute.text.wordlists import REPEAT_FILLERS, word_set
from memroute.text.words import CACHE_SIZE, is_unspaced

_NOT_FILLER = {"a few", "a little", "still image", "still frame", "still photo"}
_OPENING_LABELS = word_set("note: reminder: remember: nb:")
# "No, deploy on Friday" is not "No deploy on Friday".
_NEGATIONS = frozenset(("no", "not", "never", "do not"))
_CONTRACTIONS = {
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "shan't": "shall not",
    "i'm": "i am",
    **{f"{word}'s": f"{word} is" for word in ("it", "that", "there", "what", "here")},
    **{f"{word}nt": f"{word} not" for word in ("do", "does", "did", "is", "are", "should")},
}
_CONTRACTED = {"n't": " not", "'re": " are", "'ve": " have", "'ll": " will"}
# Beside these a word is a name, and the `user` table is not the `users` table.
_BEFORE_NAME = word_set("named called table column field folder directory branch package")
_AFTER_NAME = _BEFORE_NAME - {"named", "called"} | word_set("module key collection endpoint")
_DOTTED_NAMES = word_set("node.js next.js vue.js nuxt.js three.js asp.net socket.io")
# Megabits are not megabytes, nor minutes millions.
_CASED_UNITS = word_set("M B Kb Mb Gb Tb mW")

_PLAIN_FORMS = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | {"’": "'", "‘": "'", "“": '"', "”": '"', "…": "...", "—": " "}
    | dict.fromkeys("。、，；：！", ", ")
)


def is_repeat(old: str, new: str) -> bool:
    """Test whether two texts have one key, and no names that differ like Robert and Roberts."""
    if repeat_key(old) != repeat_key(new):
        return False
    ours, theirs = (set(re.findall(r"\b[A-Z][a-z]+\b", text)) for text in (old, new))
    differing = ours ^ theirs
    return not any(f"{name}s" in differing for name in differing)


def repeat_key(text: str) -> str:
    """Reduce a text to what all its repeats have in common, so that an index can find them."""
    plain = text if text.isascii() else _normalise_unicode(text)
    parts: list[str] = []
    for at, span in enumerate(plain.split("`")):
        # Every second span is code, where each character counts.
        parts += span.split() if at % 2 else _prose_parts(span, after_code=at > 0)
    key = " ".join(parts)
    return key if any(map(str.isalnum, key)) else " ".join(text.split())


def repeat_hash(text: str) -> int:
    return crc32(repeat_key(text).encode())


def _normalise_unicode(text: str) -> str:
    """Use one Unicode form, and make each character of an unspaced script a word of its own."""
    plain = unicodedata.normalize("NFC", text).translate(_PLAIN_FORMS)
    spaced = "".join(f" {char} " if is_unspaced(char) else char for char in plain)
    return re.sub(r"(?<=[^\x00-\x7f]) [.,;:!]+", " ", spaced)


def _prose_parts(span: str, *, after_code: bool) -> list[str]:
    tokens = (span.lstrip(".,;:!") if after_code else span).split()
    if tokens and tokens[0].lower() in _OPENING_LABELS:
        del tokens[0]
    forms = list(map(_forms, tokens))
    return [part for at in range(len(tokens)) if (part := _key_part(tokens, forms, at))]


def _key_part(tokens: list[str], forms: list[tuple[str, str]], at: int) -> str:
    """Work out what a token adds to the key, given the tokens around it. Filler adds ""."""
    token, (spelling, base) = tokens[at], forms[at]
    before = forms[at - 1][0] if at else ""
    after = forms[at + 1] if at + 1 < len(forms) else ("", "")
    if spelling in REPEAT_FILLERS and _is_filler(token, before, after):
        return ""
    if at > 1 and base == forms[at - 2][1] and token != tokens[at - 2]:
        return token.rstrip(".,")  # "Id, not ID": the spelling is the point
    if before[-1:].isdigit() and (unit := token.rstrip(".,;:!")) in _CASED_UNITS:
        return unit
    if spelling != base and (before in _BEFORE_NAME or after[0] in _AFTER_NAME):
        return spelling
    if spelling in _NEGATIONS and after[0] and not token[-1].isalpha():
        return f"{base},"
    return base


def _is_filler(token: str, before: str, after: tuple[str, str]) -> bool:
    if token == "-":
        return all(len(word) > 1 and word.isalpha() for word in (before, after[0]))  # no minus
    if token.rstrip(".,;:!") in ("a", "A") and (not after[0] or (before and token != "a")):
        return False  # a name, as in "plan A"
    return f"{token.lower()} {after[1]}" not in _NOT_FILLER


@lru_cache(maxsize=CACHE_SIZE)
def _forms(token: str) -> tuple[str, str]:
    """Strip a token's punctuation and idle capitals. Return that, and its singular."""
    bare = token.rstrip(".,;:!")
    if not bare or (bare[-1].isascii() and not bare[-1].isalnum() and bare[-1] not in ")]\"'%+#*"):
        return token, token  # the dots of `git add .` and `./...` end no sentence
    lower = bare.lower()
    if amount := re.fullmatch(r"(\d[\d.,]*)([A-Za-z]{1,7})", bare):
        unit = amount[2] if amount[2] in _CASED_UNITS else _singular(amount[2].lower())
        return (f"{amount[1]} {unit}",) * 2
    if _is_code(bare) and lower not in _DOTTED_NAMES:
        return bare, bare
    if "'" in lower or lower in _CONTRACTIONS:
        return (_expand_contraction(lower),) * 2
    if re.search("[a-z][A-Z]", bare):
        return lower, lower  # `GitHub` is `github`, but `OrderItems` is not `OrderItem`
    return lower, _singular(lower)


def _is_code(token: str) -> bool:
    """Test for a flag, quoted word, path, variable or camelCase name, in which case counts."""
    return re.search(r"""^\(?[-+"']|[_/\\$%=@<{]|\w\.\w|^[a-z]{2,}[A-Z]""", token) is not None


def _expand_contraction(word: str) -> str:
    if word in _CONTRACTIONS:
        return _CONTRACTIONS[word]
    return _singular(word[:-3]) + _CONTRACTED[word[-3:]] if word[-3:] in _CONTRACTED else word


def _singular(word: str) -> str:
    return singular(word, strict=True)
