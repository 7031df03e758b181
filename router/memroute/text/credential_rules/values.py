"""What a value's own shape says: that it was generated, chosen by a person, or stands for one."""

import re
from itertools import pairwise

_BLANK = (
    r"(?i:x{6}|example|placeholder|redacted|change[-_]?(?:me|it|this)|replace[-_]?(?:me|this|with)"
    r"|your[-_]|[-_]here\b|deadbeef)|\*{3}|\.{3}|…|•"
)
_REFERENCE = (
    r"^(?:[<{\[(~]|%[(\w]+[%)]|\.{0,2}/[a-z.]+[/_-]|\$(?:[{(]|[A-Z_][A-Z\d_]*\b|[a-z_]+\b)|arn:)"
    r"|\{\{|\$\{|://|^[A-Za-z_][\w.:]*[(\[<]|^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$"
)
_DOTTED_NAME = r"@?[A-Za-z_]+\d{0,2}(?:[.:/]+[A-Za-z_][\w-]*)+!?"
# The words of defaults and samples. A password that is made of these alone keeps nobody out.
_STOCK = (
    r"pass(?:word|wd|phrase)?|pwd?|secret|token|key|admin(?:istrator)?|root|guest|user(?:name)?"
    r"|postgres(?:ql)?|mysql|maria|mongo|redis|rabbit(?:mq)?|minio|elastic|neo4j|grafana|keycloak"
    r"|oracle|airflow|docker|vagrant|ubuntu|db|pg|app|api|test(?:ing)?|dev(?:elopment)?|local|demo"
    r"|dummy|fake|sample|default|mock|foo|bar|baz|abc|my|the|some|a|new|old|not|real|only|very"
    r"|wrong|(?:in)?valid|(?:in)?secure|strong|super|plain(?:text)?|hashed|string|value|none|null"
)
_TECHNICAL = (
    r"(?i)(?:argon|sha|pbkdf|base|aes|utf|md|rsa|oauth|hs|rs|es|tls|x|v|nist|iso|rfc)-?\d+[a-z]{0,3}"
    r"(?:[-_/.][\w-]+)*|1password|(?-i:[a-z_]+_password\d)|\d+(?:[-+]\d*|[-+]?(?:char|bit|byte|digit|min|sec|hour|day)\w*)"
    r"|\d+(?:[-./:]\d+)+\S*|(?-i:[A-Z]{2,8}-\d+)|#\d+|[\w.+-]+@[\w-]+(?:\.[a-z]+)+|[\w./-]+\.[a-z]{2,4}"
)
# How a word ends that describes a password, as "auto-generated" and "case-sensitive" do.
_DESCRIBING = (
    r"(?i)(?:ed|ive|able|ible|ing|ly|ific|less|ent|ant|al|ary|safe|free|side|wide|time|use|long)$"
    r"|pass|secret|hash|vault|string|test|dummy|fake|prod|staging|\benv"
)


def is_blank(value: str) -> bool:
    """Tell whether a value is left to fill in, as `sk-xxxxxxxx` and `ghp_YOUR_TOKEN_HERE` are."""
    return value.endswith(value[-1] * 12) or re.search(_BLANK, value) is not None


def is_literal(value: str) -> bool:
    """Rule out a variable, a call, a path or a blank that stands for the secret."""
    if is_blank(value) or re.search(_REFERENCE, value):
        return False
    return not re.fullmatch(_DOTTED_NAME, value) or _is_generated(value)


def is_stock(value: str, with_digits: bool = False) -> bool:
    """Tell whether a value is a default such as `minioadmin`, or `with_digits` as `admin123`."""
    filler = r"[-_.\d!]" if with_digits else r"[-_.]"
    pattern = rf"(?i)(?:{_STOCK}|{filler})+|password\d*|x+"
    return len(value) <= 40 and re.fullmatch(pattern, value) is not None


def is_key(value: str) -> bool:
    """Tell whether a value looks generated, unlike `sk-learn-estimators-v2` or `1234567890abc`."""
    return _is_generated(value) and is_literal(value) and not _counts_up(value)


def is_password(value: str) -> bool:
    """Tell whether a value looks like a password, unlike `required` or `argon2id-hashed`."""
    if len(value) < 6 or not is_literal(value) or is_stock(value):
        return False
    if _is_generated(value):
        return not _counts_up(value)
    digit_or_symbol = r"\d|[A-Za-z][!@#$%^&*+]+[A-Za-z]|[a-z][!@#$%]$"
    return bool(re.search(digit_or_symbol, value)) and not re.fullmatch(_TECHNICAL, value)


def is_passphrase(value: str) -> bool:
    """Tell whether plain words, joined or run together, are a password and not a remark on one."""
    is_joined = re.fullmatch(r"[A-Za-z]{4,}(?:[-_.+][A-Za-z]{3,})+|[A-Za-z]{16,}", value)
    return bool(is_joined) and not (is_blank(value) or re.search(_DESCRIBING, value))


def is_given_password(value: str) -> bool:
    """Accept any word too, for where quotes or syntax show that this is the value."""
    about_itself = re.search(r"(?i)pass|secret|required|string|hash|test|dummy|fake", value)
    is_word = len(value) >= 8 and is_literal(value) and not (about_itself or is_stock(value))
    return is_word or is_password(value)


def _is_generated(value: str) -> bool:
    """Tell whether a value, or a long run of letters and digits in it, reads as no words."""
    runs = re.findall(r"[A-Za-z\d]{10,}", value[:500])
    if any(not run.isdigit() and _is_noise(run) for run in runs):
        return True
    in_groups = re.fullmatch(r"(?:[A-Z\d]{4,5}-){3,}[A-Z\d]{4,5}", value)  # as a licence key is
    return len(value) >= 16 and _changes(value) * (12 if in_groups else 3) >= len(value)


def _is_noise(run: str) -> bool:
    if run.isalpha() and 0 < _changes(run) * 6 < len(run):
        return False  # a name in camel case
    words = map(str.lower, re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])", run))
    said = [w for w in words if re.search("[aeiouy]", w) and not re.search("[^aeiouy]{5}", w)]
    digits = 0 if re.search(r"\d\D+\d", run) else sum(map(str.isdigit, run))  # as in Summer2024
    return _changes(run) * 3 > len(run) or (sum(map(len, said)) + digits) * 3 < len(run) * 2


def _changes(value: str) -> int:
    """Count the places where a value goes from one kind of character to another."""
    return len(re.findall(r"[a-z](?=[A-Z\d])|[A-Z](?=\d|[A-Z][a-z])|\d(?=[A-Za-z])", value))


def _counts_up(value: str) -> bool:
    steps = sum(ord(b) - ord(a) in (0, 1) for a, b in pairwise(value.lower()))
    return steps * 5 >= len(value) * 3 or "123456789" in value or "abcdefgh" in value.lower()
