"""Finding and masking credentials, so that they are neither saved nor shown.

Every hook masks every result, so ordinary text is cleared here, with no pattern compiled and
without loading `credential_rules/`.
"""

import re
from collections.abc import Callable
from functools import cache, partial

from memroute.model.hints import Any, T
from memroute.model.record import Record, map_strings

# A secret that does not look generated is found only in a text that has one of these words, and
# one of the hints that go with it.
_HINTS = {
    "pass": ("passw", "passp", "passc", "_pass", "-pass", "epass", "pass:", "pass=", "e passe"),
    "pw": ("pwd", " pw"),
    " in": ("log in", "sign in"),
    "pin": ("pin is", "pin for", "pin:"),
    "secret": ("secret:", "secret=", "secret =", 'secret"', "secret is", "secret_key"),
    "cred": ("creds", "credentials"),
    "curl": (" -u", "--user"),
    " -": ("mysql", "mariadb", "sshpass", "redis-cli", "mongo", "sqlcmd", "ldap"),
    "@": ("://", " / ", "sqlplus", "oracle"),
    "admin": ("admin:", "admin/", "admin /"),
    "auth": ("authorization", "basic auth"),
    **{word: (word,) for word in ("login", "identified by", "senha")},
}
_ABROAD = ("密码", "パスワード", "비밀번호", "пароль", "contraseña")
_WORD_BYTES = bytes([*range(97, 123), *range(65, 91), *range(48, 58)]) + b"-_+/"
_OTHER_BYTES = bytes(range(256)).translate(None, _WORD_BYTES)
# These turn `Ab1_c d` into its shape, `Aa0-a a`, and into `##### #`.
_SHAPES, _IN_WORD = (
    bytes.maketrans(_WORD_BYTES + _OTHER_BYTES, marks.ljust(256))
    for marks in (b"a" * 26 + b"A" * 26 + b"0" * 10 + b"----", b"#" * len(_WORD_BYTES))
)
_KEY_LENGTH = 16
MASK = "[masked "  # how what stands in for a credential opens


class Credential(Record):
    """The kind and position of a secret in a text. The value itself is never kept."""

    kind: str
    start: int
    end: int


def find_credentials(text: str, cleared: str = "") -> list[Credential]:
    """Find the credentials in a text, in order and without overlaps.

    A value that stands in `cleared` is none: see `cleared_text`.
    """
    has_key = _may_hold_key(text)
    if not (has_key or _may_hold_password(text)):
        return []
    from memroute.text.credential_rules.scan import spans

    return [
        Credential(kind=kind, start=start, end=end)
        for start, end, kind in spans(text, has_key)
        if not is_cleared(text[start:end], cleared)
    ]


def cleared_text(entry: Record | dict[str, Any]) -> str:
    """Give an entry's text if a person has marked it `not_secret`, and else nothing.

    No value in that text counts as a credential where that entry is shown.
    """
    fields = vars(entry) if isinstance(entry, Record) else entry
    is_cleared = fields.get("not_secret") is True
    return str(fields.get("text", "")) if is_cleared else ""


def is_cleared(value: str, cleared: str) -> bool:
    return all(piece in cleared for piece in value.split())


def mask(text: str, cleared: str = "") -> str:
    """Replace each credential with `[masked KIND]`, keeping the number of lines."""
    pieces = []
    at = 0
    for found in find_credentials(text, cleared):
        line_breaks = re.findall(r"\r\n?|\n", text[found.start : found.end])
        pieces += [text[at : found.start], f"{MASK}{found.kind}]", *line_breaks]
        at = found.end
    return "".join([*pieces, text[at:]])


def masked(result: T, cleared: str = "") -> T:
    """Copy a record, list or dictionary with every string in it masked.

    Within an entry that is `not_secret`, what its own text holds is left as it is.
    """

    def within(part: Record | dict[str, Any]) -> Callable[[str], str] | None:
        return partial(mask, cleared=own) if (own := cleared_text(part)) else None

    change = cache(partial(mask, cleared=cleared))  # paths, dates and categories repeat
    return map_strings(result, change, within)


def is_quotable(text: str) -> bool:
    """Tell whether a text may stand whole in a suggested command: short, plain and no secret."""
    return len(text) < 300 and text.isprintable() and text == mask(text)


def _may_hold_password(text: str) -> bool:
    """Tell whether a text has a hint of a password, and something other than plain words."""
    lower = text.lower()
    hints = [hint for word in _HINTS if word in lower for hint in _HINTS[word] if hint in lower]
    if not (hints or (not text.isascii() and any(word in lower for word in _ABROAD))):
        return False
    words = [word.strip(".,:;()*") for word in text.split() if len(word) > 3]
    return not all(w.isalpha() and w[1:].islower() and len(w) < _KEY_LENGTH for w in words)


def _may_hold_key(text: str) -> bool:
    """Tell whether a text has a long word that is unbroken, or mixes kinds of character."""
    plain = text.encode(errors="replace")
    if b"#" * _KEY_LENGTH not in plain.translate(_IN_WORD):
        return False
    words = [word for word in plain.translate(_SHAPES).split() if len(word) >= _KEY_LENGTH]
    return any(map(_is_mixed, words)) or any(
        len(run) >= _KEY_LENGTH and (b"0" in run or _is_mixed(run) or _is_of_one_case(run))
        for word in words
        for run in word.split(b"-")
    )


def _is_of_one_case(shape: bytes) -> bool:
    return b"A" * _KEY_LENGTH in shape or b"a" * 24 in shape  # longer than any word


def _is_mixed(shape: bytes) -> bool:
    """Tell whether a word goes from one kind of character to another more often than a name."""
    with_digits = sum(map(shape.count, (b"a0", b"0a", b"A0", b"0A")))
    of_case = shape.count(b"aA") + shape.count(b"AAa")
    return with_digits > 3 or (with_digits + of_case) * 5 > len(shape)
