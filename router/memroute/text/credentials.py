"""Detection and masking of credentials, so that they are neither saved nor shown."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from memroute.model.hints import T
from memroute.model.record import Record, map_strings


class Credential(Record):
    """The kind and position of a secret in a text. The value itself is never kept."""

    kind: str
    start: int
    end: int


class _Rule:
    """A way to find a secret: the pattern's last group that matched, or else all of the match."""

    def __init__(self, kind: str, hints: str, pattern: str, is_secret: Callable[[str], bool]):
        self.kind = kind
        self.hints = hints  # lower-case words; the pattern is compiled only once a text has one
        self.pattern = pattern
        self.is_secret = is_secret


def find_credentials(text: str) -> list[Credential]:
    """Find the credentials in a text, in order and without overlaps."""
    lower = text.lower()
    hinted = {number for hint, number in _HINTS if hint in lower}
    hits = [hit for number in sorted(hinted) for hit in _matches(_RULES[number], text)]
    found: list[Credential] = []
    # The sort is stable, so the earlier, more exact rule names a value that two rules find.
    for hit in sorted(hits, key=lambda hit: hit.start):
        if not found or hit.start >= found[-1].end:
            found.append(hit)
        elif hit.end > found[-1].end:
            found[-1] = found[-1].replace(end=hit.end)
    return found


def mask(text: str) -> str:
    """Replace each credential with `[masked KIND]`, keeping the number of lines."""
    pieces = []
    at = 0
    for found in find_credentials(text):
        line_breaks = re.findall(r"\r\n?|\n", text[found.start : found.end])
        pieces += [text[at : found.start], f"[masked {found.kind}]", *line_breaks]
        at = found.end
    return "".join([*pieces, text[at:]])


def masked(result: T) -> T:
    """Copy a record, list or dictionary with every string in it masked."""
    return map_strings(result, cache(mask))  # paths, dates and categories repeat


def is_quotable(text: str) -> bool:
    """Tell whether a text may stand whole in a suggested command: short, plain and no secret."""
    return len(text) < 300 and text.isprintable() and text == mask(text)


def _matches(rule: _Rule, text: str) -> Iterator[Credential]:
    for match in re.finditer(rule.pattern, text, re.ASCII):
        start, end = match.span(match.lastindex or 0)
        if rule.is_secret(text[start:end]):
            yield Credential(kind=rule.kind, start=start, end=end)


def _is_no_placeholder(value: str) -> bool:
    """Rule out `sk-xxxxxxxx`, `ghp_YOUR_TOKEN_HERE` and the keys in vendors' manuals."""
    blank = r"(?i:x{6}|example|placeholder|redacted|changeme|your[-_]|[-_]here\b)|\*{3}|\.{3}|…"
    return not re.search(blank, value)


def _is_random(value: str) -> bool:
    """Test whether a value looks generated, unlike `sk-learn-compatible-estimators-v2`."""
    return _is_no_placeholder(value) and any(
        re.search(r"\d", run) or len(re.findall("[a-z][A-Z]", run)) * 5 >= len(run)
        for run in re.findall(r"[A-Za-z0-9+/]{10,}", value)
    )


def _is_literal(value: str) -> bool:
    """Rule out a variable, a call, a path or a placeholder that stands for the secret."""
    reference = (
        r"^(?:[<{\[(%~/]|\./|\$(?:[{(]|[A-Z_][A-Z\d_]*\b|[a-z_]+\b))|\{\{|\$\{|://|^arn:"
        r"|^[A-Za-z_][\w.:]*[(\[<]|^[A-Za-z_]+(?:[.:/]+[A-Za-z_][\w-]*)+!?$|^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$"
    )
    return _is_no_placeholder(value) and not re.search(reference, value)


def _is_url_password(value: str) -> bool:
    stand_in = (
        r"(?i)(?:my|db|the|some|test|dev)?[-_]?(?:pass(?:word|wd)?|pwd?|secret|token|key)|x+|.{1,3}"
        r"|postgres|mysql|redis|root|admin|guest|user|test|dummy"
    )
    return _is_literal(value) and not re.fullmatch(stand_in, value)


def _is_password(value: str) -> bool:
    """Test whether a value looks like a password, unlike `required` or `bcrypt-hashed`."""
    about_passwords = (
        r"(?i)(?:argon|sha|pbkdf|base|aes|utf|md|rsa)-?\d+[a-z]{0,2}(?:[-_]\w+)*|1password|password\d*"
        r"|\d+(?:[-+]\d*|[-+]?(?:char|bit|byte|digit)\w*)"
    )
    if len(value) < 6 or not _is_literal(value) or re.fullmatch(about_passwords, value):
        return False
    digit_or_symbol = r"\d|[A-Za-z][!@#$%^&*+]+[A-Za-z]|[a-z][!@#$%]$"
    return bool(re.search(digit_or_symbol, value)) or _is_random(value)


def _is_stated_password(value: str) -> bool:
    """Accept plain words too, for where quotes or `=` show that this is the value."""
    about_itself = re.search(r"(?i)pass|secret|required|string|hash|test|dummy|fake", value)
    return _is_password(value) or (len(value) >= 8 and _is_literal(value) and not about_itself)


def _is_key(value: str) -> bool:
    uuid = re.fullmatch(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", value)
    path = re.match(r"[a-z]{4,}/[a-z0-9_-]+/", value)
    return _is_literal(value) and not path and (bool(uuid) or _is_random(value))


def _has_key_material(block: str) -> bool:
    return re.search(r"[A-Za-z0-9+/]{20}", block) is not None


def _vendor(kind: str, hints: str, pattern: str) -> _Rule:
    """Make the rule for a vendor's token, whose prefix starts a word, or a line in JSON."""
    return _Rule(kind, hints, rf"(?:(?<![A-Za-z0-9])|(?<=\\n)){pattern}", _is_no_placeholder)


_PASSWORD = r"(?:pass(?:word|wd|phrase)|[_-](?:pass|pwd)|(?<=;)pwd)"
_PASSWORD_HINTS = "passw passp _pass -pass pwd"
_SECRET = (
    r"(?:secret|token|(?:api|access|secret|private|signing|encryption|account|master)[ _-]?key)"
)
# `=`, `:` or "is", also in JSON or bold, and after "for staging".
_ASSIGNED = (
    r"""["'`*]{0,3}(?: (?:for|of|to|on)(?: [\w.@-]{1,30}){1,3}?)?"""
    r"(?:[ \t]{0,9}(?::=|=>|[:=])\**[ \t]{0,9}| (?:is now|is set to|is|was):? )"
)
_KEY_LABEL = r"[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"

_RULES = (
    _Rule(
        "private key",
        "-----begin",
        # Up to the END line, or as far as the key goes if it was cut short.
        rf"-----BEGIN {_KEY_LABEL}(?:(?:[^-]|-(?!----))*+-----END {_KEY_LABEL}"
        r"|(?:(?:\s|\\n)++[A-Za-z0-9+/=]{16,}+)+)",
        _has_key_material,
    ),
    _vendor("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"gh[pousr]_[A-Za-z0-9]{30,}"),
    _vendor("GitHub token", "github_pat_", r"github_pat_\w{40,}"),
    _vendor("GitLab token", "glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}"),
    _vendor("AWS access key", "akia asia", r"A[KS]IA[A-Z0-9]{16}\b"),
    _vendor("Google API key", "aiza", r"AIza[\w-]{35,}"),
    _vendor("Google OAuth secret", "gocspx- ya29.", r"(?:GOCSPX-|ya29\.)[\w-]{24,}"),
    _vendor("Slack token", "xox xapp-", r"(?:xox[abeoprs]|xapp)-\d[A-Za-z0-9-]{14,}"),
    _vendor("Slack webhook", "hooks.slack", r"hooks\.slack\.com/services/(\w+/\w+/\w{20,})"),
    _vendor("Discord webhook", "/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{40,})"),
    _vendor("Stripe key", "k_live_ k_test_", r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}"),
    _vendor("Stripe webhook secret", "whsec_", r"whsec_[A-Za-z0-9+/]{24,}"),
    _vendor("Anthropic API key", "sk-ant-", r"sk-ant-(?:[a-z]+\d\d-[\w-]{20,}|[\w-]{40,})"),
    _vendor("OpenAI API key", "sk-", r"sk-(?:(?:proj|svcacct|admin)-[\w-]{32,}|[A-Za-z0-9]{32,})"),
    _Rule("API key", "sk-", r"(?<![\w-])sk-[\w-]{20,}", _is_random),
    _vendor("npm token", "npm_", r"npm_[A-Za-z0-9]{36,}"),
    _vendor("PyPI token", "pypi-", r"pypi-Ag[\w-]{40,}"),
    _vendor("Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{30,}"),
    _vendor("SendGrid key", "sg.", r"SG\.[\w-]{16,}\.[\w-]{30,}"),
    _vendor("Docker token", "dckr_", r"dckr_[po]at_[\w-]{24,}"),
    _vendor("DigitalOcean token", "_v1_", r"do[por]_v1_[a-f0-9]{64}"),
    _vendor("Shopify token", "shp", r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}"),
    _vendor("Vault token", "hvs. hvb.", r"hv[sb]\.[\w-]{24,}"),
    _vendor("Telegram bot token", ":aa", r"(?:bot)?\d{8,10}:AA[\w-]{33}"),
    _vendor("age secret key", "age-secret", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    _vendor("JSON Web Token", "eyj", r"eyJ[\w-]{8,2000}+\.eyJ[\w-]{4,}+\.[\w-]{16,}"),
    _Rule(
        "password in a URL",
        "://",
        r"://[^\s:/@]{0,99}:(?!\d+[?#])([^\s/]{1,200})@\w",
        _is_url_password,
    ),
    _Rule("password", "curl", r"""\s(?:-u|--user)[ =]["']?[\w.@-]+:([^\s"'`]+)""", _is_password),
    _Rule("bearer token", "bearer", r"(?i)\bbearer +([\w.~+/-]{15,}[\w+/-]=*)", _is_random),
    _Rule(
        "basic auth header",
        "authorization",
        r"""(?i)authorization["':= ]{1,5}basic +([a-z0-9+/]{12,}=*)""",
        _is_no_placeholder,
    ),
    _Rule(
        "AWS secret key",
        "secret",
        rf"""(?i)secret[ _-]?access[ _-]?key{_ASSIGNED}["'`]?([a-z0-9+/]{{40}})""",
        _is_no_placeholder,
    ),
    _Rule(
        "password",
        _PASSWORD_HINTS,
        rf"""(?i){_PASSWORD}{_ASSIGNED}["']([^\s"']{{6,200}})["']""",
        _is_stated_password,
    ),
    _Rule(
        "password",
        _PASSWORD_HINTS,
        rf"""(?i)(?:{_PASSWORD}{_ASSIGNED}|--password )["'`]?([^\s"'`]{{0,200}}[^\s"'`.,;:)*])""",
        _is_password,
    ),
    # As in an env file. Code would put spaces round the `=`, or name a variable in several words.
    _Rule(
        "password",
        _PASSWORD_HINTS,
        rf"(?i:{_PASSWORD})=([a-z]{{10,}})(?![\w.(\[])",
        _is_stated_password,
    ),
    _Rule(
        "secret value",
        "secret token key",
        rf"""(?i){_SECRET}{_ASSIGNED}["'`]?([\w+/.~-]{{15,}}[\w+/-]=*)(?![\w(\[])""",
        _is_key,
    ),
)
_HINTS = [(hint, number) for number, rule in enumerate(_RULES) for hint in rule.hints.split()]
