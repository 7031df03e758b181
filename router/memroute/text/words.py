"""How text becomes words. The router, the likeness rules and the index all start from here."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

# Scripts that put no spaces between words, or glue endings on: Thai, Lao, Myanmar, Khmer, kana,
# Han and Hangul. A run of them is compared by its pairs of characters.
_UNSPACED = (
    ("\u0e01", "\u0eff"),
    ("\u1000", "\u109f"),
    ("\u1780", "\u17ff"),
    ("\u3005", "\u3007"),
    ("\u3041", "\u30fa"),
    ("\u30fc", "\u30ff"),
    ("\u3400", "\u9fff"),
    ("\uac00", "\ud7af"),
    ("\uf900", "\ufaff"),
    ("\U00020000", "\U000323af"),
)
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "’": "'", "‘": "'"}
# A word keeps one ending, as in `don't`. Any other apostrophe is a quotation mark.
_ASCII_WORD = r"[a-z0-9]+(?:'[a-z]+)?"
_CASE_CHANGE = r"(?=[A-Z])(?:(?<=[a-z0-9])|(?<=[A-Z])(?=.[a-z]{2}))"
# Words repeat, so what is worked out for one is kept.
MOST_WORDS_KEPT = 30_000

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being but by can
    could did do does for from had has have he her here him his how i i'd i'll i'm i've if in into
    is it it's its just me my of on or our ours she should so some than that that's the their them
    then there there's these they this those to us was we we'd we'll we're we've were what what's
    when where which while who whom why will with would you you're your""".split()  # noqa: SIM905
)


def fold(text: str) -> str:
    """Lower case, without accents, in one Unicode form: `Café` and `ｃａｆｅ` give `cafe`."""
    if text.isascii():
        return text.lower()
    kept = (
        _PLAIN_LETTERS.get(char, char)
        for char in unicodedata.normalize("NFKD", text).casefold()
        if not _is_decoration(char)
    )
    return unicodedata.normalize("NFC", "".join(kept))


def _is_decoration(char: str) -> bool:
    """Accents, variation selectors, and invisible characters such as the soft hyphen."""
    return (
        "\u0300" <= char <= "\u036f"
        or "\ufe00" <= char <= "\ufe0f"
        or unicodedata.category(char) == "Cf"
    )


def is_unspaced(char: str) -> bool:
    return char >= "\u0e01" and any(low <= char <= high for low, high in _UNSPACED)


def words(text: str) -> list[str]:
    """The folded words of a text, in order. A run of an unspaced script gives its pairs."""
    folded = fold(text)
    if folded.isascii():
        return re.findall(_ASCII_WORD, folded)
    found: list[str] = []
    for run in runs(folded):
        if is_unspaced(run[0]):
            found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        else:
            found.append(run)
    return found


def runs(folded: str) -> list[str]:
    """Stretches of letters and digits, cut where the script changes between spaced and unspaced."""
    marked = []
    unspaced = False
    for char in folded:
        if char == "'" or char.isalnum() or unicodedata.category(char)[0] == "M":
            if is_unspaced(char) != unspaced:
                unspaced = not unspaced
                marked.append(" ")
            marked.append(char)
        else:
            marked.append(" ")
    return [bare for run in "".join(marked).split() if (bare := run.strip("'"))]


def file_stem(text: str) -> str:
    """A text's first words as part of a file name that is valid everywhere. It may be empty."""
    return "-".join(w for w in words(text) if w.isascii() and w.isalnum())[:40].strip("-")


def split_identifiers(text: str) -> str:
    """`getUserById` becomes `get User By Id`; `words` already splits at `_`, `-`, `.` and `/`."""
    return re.sub(_CASE_CHANGE, " ", text)


@lru_cache(maxsize=MOST_WORDS_KEPT)
def stem(word: str) -> str:
    """A folded word without its plain inflection, so that `gate`, `gates` and `gated` are equal."""
    word = word.removesuffix("'s")
    if len(word) < 4 or not word.isalpha():
        return word
    if word.endswith(("ie", "ies", "ied")) and len(word) > 4:
        return word[: word.rindex("ie")] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        base = word.removesuffix(ending)
        if base != word and not word.endswith("eed") and has_vowel(base):
            if len(base) > 3 and base[-1] == base[-2] and base[-1] not in "lsfz":
                return base[:-1]
            word = base + "e" if _is_short(base) else base
            break
    return word[:-1] if word.endswith("e") and not _is_short(word[:-1]) else word


def has_vowel(word: str) -> bool:
    return re.search("[aeiouy]", word) is not None


def _is_short(base: str) -> bool:
    """Whether a final `e` makes another word of it: `not` and `note`, `plan` and `plane`."""
    return re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", base) is not None
