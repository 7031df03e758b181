"""Splitting text into words, for the router, the comparison rules and the index alike."""

import re

# Scripts that put no spaces between words, or glue endings on: Thai, Lao, Myanmar, Khmer, kana,
# Han and Hangul. A run of them is compared by its pairs of characters.
_UNSPACED = """\u0e01-\u0eff \u1000-\u109f \u1780-\u17ff \u3005-\u3007 \u3041-\u30fa \u30fc-\u30ff
    \u3400-\u9fff \uac00-\ud7af \uf900-\ufaff \U00020000-\U000323af""".split()  # noqa: SIM905
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "’": "'", "‘": "'"}
# A word keeps one ending, as in `don't`. Any other apostrophe is a quotation mark.
_ASCII_WORD = r"[a-z0-9]+(?:'[a-z]+)?"
_CASE_CHANGE = r"(?=[A-Z])(?:(?<=[a-z0-9])|(?<=[A-Z])(?=.[a-z]{2}))"
# Words repeat, so what is worked out for one is kept.
CACHE_SIZE = 30_000


def fold(text: str) -> str:
    """Lower the case and drop accents and invisible marks: `Café` and `ｃａｆｅ` give `cafe`."""
    if text.isascii():
        return text.lower()
    import unicodedata  # a hook with ASCII text is spared loading it

    kept = (
        _PLAIN_LETTERS.get(char, char)
        for char in unicodedata.normalize("NFKD", text).casefold()
        if not _is_ignorable(char, unicodedata.category(char))
    )
    return unicodedata.normalize("NFC", "".join(kept))


def _is_ignorable(char: str, category: str) -> bool:
    """Test for an accent, a variation selector or an invisible mark such as a soft hyphen."""
    return "\u0300" <= char <= "\u036f" or "\ufe00" <= char <= "\ufe0f" or category == "Cf"


def is_unspaced(char: str) -> bool:
    # As a regular expression, these ranges would take a hook 4 ms to compile.
    return char >= "\u0e01" and any(span[0] <= char <= span[-1] for span in _UNSPACED)


def words(text: str) -> list[str]:
    """Split a text into folded words. Chinese, Thai and the like give pairs of characters."""
    folded = fold(text)
    if folded.isascii():
        return re.findall(_ASCII_WORD, folded)
    found: list[str] = []
    for run in script_runs(folded):
        if is_unspaced(run[0]):
            found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        else:
            found.append(run)
    return found


def script_runs(folded: str) -> list[str]:
    """Split into runs of letters and digits, also where a spaced script meets an unspaced one."""
    import unicodedata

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
    """Make a portable file name, with no extension, of a text's first words. It may be empty."""
    return "-".join(w for w in words(text) if w.isascii() and w.isalnum())[:40].strip("-")


def split_identifiers(text: str) -> str:
    """Turn `getUserById` into `get User By Id`. `words` itself splits at `_`, `-`, `.` and `/`."""
    return text if text[1:].islower() else re.sub(_CASE_CHANGE, " ", text)
