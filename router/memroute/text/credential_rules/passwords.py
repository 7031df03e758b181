"""Passwords, which people choose, and so are known by the word that introduces them."""

import re
from collections.abc import Callable

from memroute.text.credential_rules.context import is_about_another_thing, words_before
from memroute.text.credential_rules.rule import Rule
from memroute.text.credential_rules.values import (
    is_given_password,
    is_key,
    is_passphrase,
    is_password,
    is_stock,
)
from memroute.text.wordlists import word_set

_ABROAD = "密码 パスワード 비밀번호 пароль contraseña senha"
_HINTS = f"passw passp passc _pass -pass epass pass: pass= pwd passe pw {_ABROAD}"
_LABEL = (
    r"(?:pass(?:word|wort|wd|phrase|code)|(?:[_-]|store|require)pass|\bpass(?=[:=])|(?<!\$)pwd|\bpw"
    rf"|mot de passe|Пароль|{'|'.join(_ABROAD.split())})"
)
_SIGN = r"[ \t]{0,9}(?::=|=>|[:=：])\**[ \t]{0,9}"
_VERB = r"(?: (?:is now|is set to|is still|is|was|ist|es|est|é|to):? |[是为は는] ?)"
# `=`, `:` or "is", also in JSON or bold, and after "for the staging database".
_OF_WHAT = r"(?: (?:for|of|to|on|in|at|für|del?|do)(?: [\w.@'-]{1,30}){1,4}?| \([\w ]{1,30}\))?"
_ASSIGNED = rf"""["'`*]{{0,3}}{_OF_WHAT}(?:{_SIGN}|{_VERB})"""
_VALUE = r"""["'`]?([^\s"'`;]{0,200}[^\s"'`.,;:)*。])"""
_NO_NOUN = r"(?![\w-]| (?!(?:and|but|for|on|in|until|now)\b)\w)"  # which the words would describe
_NOUNS = word_set("password passwd htpasswd passphrase login creds credentials")
_NOT_DEPLOYED = word_set(
    "local locally dev test tests ci default compose seed fixture factory demo example sample"
)


def _is_harmless(match: re.Match[str]) -> bool:
    """Tell whether the sentence is about something else, or gives an easy password for tests."""
    before = words_before(match.string, match.start())
    if is_about_another_thing(before) and not re.search("[:=]", match[0]):
        return True
    is_easy = is_stock(match[match.lastindex or 0], with_digits=True)
    return is_easy and not _NOT_DEPLOYED.isdisjoint([*before, *match[0].lower().split()])


def _is_plainly_password(value: str) -> bool:
    """Ask for more where no sign or verb says that this word is the value."""
    is_name = re.fullmatch(r"[A-Za-z]+\d{1,2}[a-z]?|[\w.]+(?:[-_/=:.][\w.]+)+|\W*\d+\W*", value)
    return is_password(value) and not is_name and value.isascii()


def _is_unmistakable(value: str) -> bool:
    """Tell whether a word could hardly be anything else, as `Harbor#7lamp` and `Harbor72lamp`."""
    with_sign = r"(?=.*\d)(?=.*[!@#$%&*])[A-Za-z]{3}[\w!@#$%&*]{5,30}"
    with_number = r"[A-Z][a-z]{3,}\d{2,4}[a-z]{3,}"
    return bool(re.fullmatch(f"{with_sign}|{with_number}", value)) and is_password(value)


def _lacks_label(match: re.Match[str]) -> bool:
    return _is_harmless(match) or _NOUNS.isdisjoint(words_before(match.string, match.start()))


def _is_short_secret(value: str) -> bool:
    return len(value) < 20 and _is_plainly_password(value)  # keys.py judges a longer one


def _is_key_with_signs(value: str) -> bool:
    is_reference = re.search(r"://|\$\{|\{\{|^\$?\(|^[\w./-]+$", value)
    return not is_reference and is_key(re.sub(r"[\W_]", "", value))


def _rule(hints: str, pattern: str, is_secret: Callable[[str], bool] = is_password) -> Rule:
    return Rule("password", hints, f"(?i){pattern}", is_secret, _is_harmless)


RULES = (
    # password: "VALUE"
    _rule(_HINTS, rf"""{_LABEL}(?:{_ASSIGNED}| )["']([^\s"']{{6,200}})["']""", is_given_password),
    # The password for staging is VALUE
    _rule(_HINTS, rf"(?:{_LABEL}{_ASSIGNED}|--password |-pass pass:){_VALUE}"),
    # The password is some-plain-words
    _rule(_HINTS, rf"{_LABEL}{_OF_WHAT}(?:{_VERB}|: (?=\w+-)){_VALUE}{_NO_NOUN}", is_passphrase),
    _rule("passw passp", r"(?:with|the) pass(?:word|phrase) `?(\w+(?:-\w+){2,9})", is_passphrase),
    # The passphrase is "some plain words"
    _rule(
        "passw passp",
        rf"""{_LABEL}{_OF_WHAT}(?:{_VERB}|(?<=phrase){_SIGN})["“]([a-z]+(?: [a-z]+){{2,9}})["”]""",
        is_given_password,
    ),
    # As in an env file. Code would put spaces round the `=`, or name a variable in several words.
    _rule(_HINTS, rf"{_LABEL}=((?-i:[a-z][a-z-]{{9,200}}))(?![\w.(\[-])", is_given_password),
    _rule("password>", r"<password>([^\s<]{1,200})<", is_given_password),
    # with password VALUE
    _rule(_HINTS, rf"{_LABEL} (?:\| )?{_VALUE}", _is_plainly_password),
    # VALUE as the password
    _rule(
        "passw passp",
        rf"""(?<!\S){_VALUE}["'`]? (?:as|is|for) (?:the|its|my|our|your)(?: \w+){{0,2}} """
        r"pass(?:word|phrase)(?= (?:for|of|on|to|in)\b|[.,;]|$)",
        _is_plainly_password,
    ),
    # The login is sam / VALUE
    _rule(
        "log sign cred basic",
        r"\b(?:login|creds|credentials?|(?:log|sign) in(?:to)?|basic auth)\b"
        r"(?:[^\n.]{0,40}?(?::| is| are| as| with))?"
        rf"\** `?[\w.@-]{{1,60}}`?(?: ?/ ?|:| and | with ){_VALUE}",
        _is_plainly_password,
    ),
    # sam@shop.io / VALUE
    _rule("admin @", rf"(?:\badmin|@[\w.-]{{1,60}})(?: ?/ ?|:){_VALUE}", _is_unmistakable),
    # VALUE anywhere later in a sentence about a password
    Rule("password", " ".join(_NOUNS), rf"(?<![^\s(]){_VALUE}", _is_unmistakable, _lacks_label),
    Rule("PIN", "pin", rf"(?i)\bpin{_ASSIGNED}`?(?!0000)(\d{{4,8}})(?![\w-]|\.\d)", str.isdigit),
    # The secret is VALUE
    Rule(
        "secret value", "secret", rf"(?i)secret{_ASSIGNED}{_VALUE}", _is_short_secret, _is_harmless
    ),
    # In quotes, a key may hold any sign.
    Rule(
        "secret value",
        "secret",
        r"""(?i)secret(?:_key)?["']? ?[:=] ?["']([^\s"']{16,200})["']""",
        _is_key_with_signs,
    ),
)
