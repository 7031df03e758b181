"""Where source code or a config file gives a constant its value, in any usual language."""

import re
from collections.abc import Iterator

from memroute.model.record import Record
from memroute.text.constants.values import UNITS, Value, name_words, value_of
from memroute.text.credentials import mask

_MOST_MENTIONS = 60
_LONGEST_LINE = 400
_LONGEST_SHOWN = 40
_COMMENTS = ("#", "//", "*", "/*", ";", "--", "<!--")
# What stands between a name and its value: perhaps a type, and then a sign.
_ASSIGNS = r"""["']?(?:\s*:\s*[\w&'.<>\[\]| ]+?\s*=|(?: +[\w.]+)?\s*[:?+*-]?=|\s*:)(?![=>:])\s*"""
_WITHOUT_QUOTES = (".yml", ".yaml", ".ini", ".cfg", ".conf", ".properties")
_SECRET_WORDS = {
    *("password", "passwd", "passphrase", "pass", "pwd", "pw", "secret", "token", "key", "apikey"),
    *("credential", "credentials", "pin", "salt", "seed", "dsn", "auth", "signature", "private"),
}


class Definition(Record):
    """A place that sets a constant."""

    path: str
    line: int
    value: Value | None  # None if it takes running the code to know it
    shown: str | None  # the value as the code spells it, unless it may be a credential


def definitions(name: str, path: str, code: str) -> list[Definition]:
    """Find every place in a file that sets a name, which may be dotted: `pool.size`."""
    *owners, last = name.split(".")
    if not all(owner.lower() in f"{path}\n{code}".lower() for owner in owners):
        return []
    needs_quotes = not (".env" in path.rpartition("/")[2] or path.endswith(_WITHOUT_QUOTES))
    found = []
    for at, before, spelling in _assignments(last, code):
        is_plain = _declares(before) and not _goes_on(code, at)
        value = _literal(spelling, needs_quotes) if is_plain else None
        shown = spelling if value and not _may_be_secret(last, value) else None
        line = code.count("\n", 0, at) + 1
        found.append(Definition(path=path, line=line, value=value, shown=shown))
    return found


def _assignments(name: str, code: str) -> Iterator[tuple[int, str, str]]:
    """Yield the position of each assignment, what its line has before the name, and its value."""
    at = -1
    for _ in range(_MOST_MENTIONS):
        if (at := code.find(name, at + 1)) < 0:
            return
        end = at + len(name)
        before = code[max(0, at - _LONGEST_LINE) : at].rpartition("\n")[2]
        after = code[end : end + _LONGEST_LINE].partition("\n")[0]
        if any(char.isalnum() or char in "_-" for char in before[-1:] + after[:1]):
            continue
        if before.strip() == "#define":
            yield at, "", _first_value(after.strip())
        elif not _is_comment(before, code, at) and (sign := re.match(_ASSIGNS, after)):
            is_change = sign[0].rstrip().endswith(("+=", "*=", "-="))
            yield at, before, "" if is_change else _first_value(after[sign.end() :])
    yield at, "", ""  # there may be more


def _is_comment(before: str, code: str, at: int) -> bool:
    if before.lstrip().startswith(_COMMENTS) or " # " in before or " // " in before:
        return True
    in_docstring = code.count('"""', 0, at) % 2 or code.count("'''", 0, at) % 2
    opened = max(code.rfind("/* ", 0, at), code.rfind("/*\n", 0, at))
    return bool(in_docstring) or opened > code.rfind("*/", 0, at)


def _declares(before: str) -> bool:
    """Tell whether a name that follows this is declared, and is no argument or part of a string."""
    words = before.rstrip("\"'").replace("pub(crate)", "").split()
    if words and words[-1][-1] in "{,":
        return "(" not in before and "{" in before
    is_statement = not {"if", "while", "for", "case", "return", "assert", "echo"}.isdisjoint(words)
    return not is_statement and not any(char in "(\"'`=.$" for char in "".join(words))


def _goes_on(code: str, at: int) -> bool:
    """Tell whether the next line continues the expression."""
    following = code[at : at + 2 * _LONGEST_LINE].partition("\n")[2].lstrip()
    return following.startswith(("* ", "+ ", "/ ", "? ", "|| ", "?? ", "."))


def _first_value(rest: str) -> str:
    """Cut the rest of a line at the comment, comma or bracket that ends a value."""
    depth, quote = 0, ""
    for at, char in enumerate(rest):
        if quote or char in "\"'`":
            quote = "" if char == quote else quote or char
        elif char in "([{":
            depth += 1
        elif char in ")]}" and depth:
            depth -= 1
        elif (char in ",;)]}" and not depth) or rest.startswith((" #", " //", " /*", "\t"), at):
            rest = rest[:at]
            break
    return rest.strip().removesuffix(" as const")


def _literal(spelling: str, needs_quotes: bool) -> Value | None:
    """Read a string, a switch, a number or a product of numbers and units."""
    if not spelling or "$" in spelling or "{" in spelling:
        return None
    if spelling[0] in "\"'`":
        inner = spelling[1:-1]
        return value_of(inner) if spelling[-1] == spelling[0] not in inner else None
    if spelling.lower() in ("true", "false"):
        return Value(text=spelling)
    if number := _product(spelling):
        return number
    is_string = spelling[0].isalnum() and spelling != "null"
    return value_of(spelling) if is_string and not needs_quotes else None


def _product(spelling: str) -> Value | None:
    """Work out `5 * 60`, `30 * time.Second`, `timedelta(days=2)` or `Duration::from_secs(9)`."""
    unit, number = "", 1.0
    call, bracket, inner = spelling.partition("(")
    factors = spelling
    if bracket and call.endswith("timedelta"):
        unit, _, factors = inner.removesuffix(")").partition("=")
    elif bracket and "Duration" in call:
        unit, factors = name_words(call)[-1], inner.removesuffix(")")
    if unit and unit not in UNITS:
        return None
    for factor in map(str.strip, factors.split("*")):
        if factor.startswith("time.") and factor[5:].lower() in UNITS:
            unit = factor[5:].lower()
            continue
        for suffix in ("usize", "u64", "u32", "u16", "i64", "i32", "f64", "f32", "L", "f"):
            factor = factor if factor.startswith("0x") else factor.removesuffix(suffix)
        value = value_of(factor)
        if value.number is None or value.unit:
            return None
        number *= value.number
    return Value(text=spelling, number=number, unit=unit)


def _may_be_secret(name: str, value: Value) -> bool:
    words, text = name_words(name), value.text
    if value.number is not None and not (text.isdigit() and len(text) > 11):
        return words[-1] in _SECRET_WORDS
    if any(word in _SECRET_WORDS or word.endswith(("key", "token", "secret")) for word in words):
        return True
    runs = "".join(char if char.isalnum() else " " for char in text).split()
    is_random = any(len(run) >= 16 or (len(run) >= 7 and not run.isalpha()) for run in runs)
    is_long = len(text) > _LONGEST_SHOWN
    return is_random or is_long or "@" in text or mask(f"{name}={text}") != f"{name}={text}"
