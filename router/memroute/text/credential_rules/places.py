"""Credentials that are known by their place in a URL, a header, a command or a statement."""

import re

from memroute.text.credential_rules.rule import Rule
from memroute.text.credential_rules.values import (
    is_blank,
    is_given_password,
    is_key,
    is_literal,
    is_password,
    is_stock,
)

_ARGUMENT = r"""["']?([^\s"'`]{0,200}[^\s"'`.,;)])"""
_IN_URL = r"""[^\s"'`<>()]"""
_THIS_MACHINE = r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|host\.docker\.internal)(?![\w.-]\w)"


def _is_url_password(value: str) -> bool:
    return len(value) > 3 and is_literal(value) and not is_stock(value)


def _is_local_default(url: re.Match[str]) -> bool:
    """Tell whether a URL's password is its user's name, or an easy one for this machine."""
    user, password = url.groups()
    host = url.string[url.end() : url.end() + 100]
    if password == user:
        return not is_key(password)
    is_local = re.match(_THIS_MACHINE, host)
    is_service = re.match(r"[\w-]+(?![\w.-])", host)  # as in a compose file
    if is_stock(password.replace(user, "app") if user else password, with_digits=True):
        return bool(is_local or is_service)
    return bool(is_local) and not is_password(password)


def _holds_key(path: str) -> bool:
    """Tell a webhook's path from that of a page on hooks, which may hold a commit's hash."""
    parts = path.split("/")
    return {"blob", "tree", "commit"}.isdisjoint(parts) and any(map(is_key, parts))


def _option(commands: str, flag: str) -> Rule:
    """Make the rule for the flag by which some commands take a password."""
    command = "|".join(commands.split())
    pattern = rf"\b(?:{command})[\w-]*(?: [^\s|;&`]{{1,99}}){{0,12}}? {flag}{_ARGUMENT}"
    return Rule("password", commands, pattern, is_given_password)


RULES = (
    Rule(
        "password in a URL",
        "@",
        r"://([^\s:/@]{0,99}):(?!\d+[/?#])([^\s/]{1,200}|[^\s@]{1,200})@(?=[\w\[])",
        _is_url_password,
        unless=_is_local_default,
    ),
    Rule("token in a URL", "@", r"://([\w.~%-]{20,200})(?::[\w-]{0,20})?@(?![\w.]*sentry)", is_key),
    Rule(
        "signed URL",
        "?",
        r"(?i)[?&](?:[\w-]{0,30}(?:sig|signature|token|secret|api_?key)|key|code|auth)"
        r"=([\w%+/.~-]{15,}[\w%+/-]=*)",
        is_key,
    ),
    Rule(
        "webhook",
        "hook deploy/ trigger",
        rf"(?i)://(?={_IN_URL}{{0,200}}?(?:hook|/deploy/|/triggers?/))[\w.:-]{{1,99}}/(?:(?!blob|tree|commit)[a-z_-]{{1,30}}\d?/){{0,6}}"
        r"([\w@/-]{10,300})",
        _holds_key,
    ),
    Rule("token in a URL", "/v", r"://[\w.-]{1,99}/v\d/([\w-]{30,200})(?![\w/-]|\.\w)", is_key),
    Rule("bearer token", "bearer", r"(?i)\bbearer +([\w.~+/-]{15,}[\w+/-]=*)", is_key),
    Rule(
        "basic auth header",
        "authorization",
        r"""(?i)authorization["':= ]{1,5}basic +([a-z0-9+/]{12,}=*)""",
        lambda value: not is_blank(value) and not value.islower(),
    ),
    Rule("password", "curl", rf"""\s(?:-u|--user)[ =]?["']?[\w.@-]+:{_ARGUMENT}""", is_password),
    _option("mysql mariadb", "-p"),
    _option("sshpass", "-p ?"),
    _option("mongo login", "-p "),
    _option("redis-cli", "-a "),
    _option("sqlcmd", "-P ?"),
    _option("ldap", "-w "),
    Rule("password", "oracle sqlplus", r"(?:oracle:\w+:|sqlplus )\w+/([^\s@]{1,99})@", is_password),
    Rule(
        "password",
        "identified",
        r"""(?i)identified by ["']?([^\s"';]{1,200})""",
        is_password,
    ),
    Rule("password", "pgpass", r"(?<!\S)[\w.*-]{1,99}:[\d*]+:[\w*-]+:[\w*-]+:(\S+)", is_password),
)
