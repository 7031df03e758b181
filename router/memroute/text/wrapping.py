"""Undoing what an editor or a formatter does to a text's layout, such as wrapping its lines."""

import re
from collections.abc import Iterable, Iterator
from textwrap import dedent

from memroute.text.spelling import plain_marks

# The kinds of `runs`. A line of CODE, a ROW and an OTHER, such as a heading, is never wrapped.
PROSE, ITEM, CODE, ROW, OTHER = range(5)

_BULLET = re.compile(r"[-*+•◦▪‣●](?:\s+|$)|-(?=[A-Z][a-z]+ |\[[ xX]\])")
_NUMBER = re.compile(r"(\d{1,9})[.)](?:\s+|$)")
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}")
_RULE = re.compile(r"([-=_*])(?: ?\1){2,}")
_OTHER = re.compile(rf"$|#{{1,6}}(?:\s|$)|(?:{_RULE.pattern})$|[<|>]{{7}}")
_OPEN_KEYS = re.compile(r"<!--\s*+(?:[a-z_]+=(?:(?!-->|<!--).)*+)?$")
# What a formatter escapes when it happens to wrap onto the start of a line, or its end.
_ESCAPED_ENDING = re.compile(r"\\<$")
_ESCAPED_OPENING = re.compile(r"^(\d*)\\(?=[-+*#>=~.)])")
_INDENTED_CODE = re.compile(r"(?m)(\A|^[^\s*+\d-].*\n\n)((?:(?:    |\t).*(?:\n+|\Z))+)")
_IDEOGRAPH = r"[\u2e80-\u9fff\uff00-\uffef]"
_BETWEEN_IDEOGRAPHS = re.compile(rf"(?<={_IDEOGRAPH}) (?={_IDEOGRAPH})")


def runs(lines: list[str]) -> Iterator[tuple[range, int]]:
    """Group the lines that are one line, wrapped. Yield each group with its kind."""
    start, kind = 0, OTHER
    fence = ""
    is_numbered = in_keys = False
    for number, line in enumerate(map(str.strip, lines)):
        if in_keys and line and "<!--" not in line:  # in a comment, a line may open with anything
            in_keys = "-->" not in line
            continue
        is_open = kind in (PROSE, ITEM)
        if line[:1] == ">" and not fence and not line.startswith(">>>>>>>"):
            is_open = is_open and lines[start].lstrip()[:1] == ">"
            line = line.lstrip("> ")
        if fence:
            new, fence = CODE, "" if line.startswith(fence) else fence
        elif opening := _FENCE.match(line):
            new, fence = CODE, opening[0]
        elif _OTHER.match(line):
            new = OTHER
        # A year or a port may end a sentence, and be wrapped onto the start of a line.
        elif (step := _NUMBER.match(line)) and (is_numbered or len(step[1]) < 3 or not is_open):
            new, is_numbered = ITEM, True
        elif line[0] == "|" and (not is_open or _has_table_rule(lines[number + 1 : number + 2])):
            new = ROW
        else:
            new = ITEM if _BULLET.match(line) else PROSE
        if not (is_open and new == PROSE):
            if number:
                yield range(start, number), kind
            start, kind = number, new
        is_numbered = is_numbered and line[:1] != "#"
        in_keys = new != CODE and "<!--" in line and _OPEN_KEYS.search(line) is not None
    yield range(start, len(lines)), kind


def _has_table_rule(lines: list[str]) -> bool:
    return any("|" in line and "-" in line and not line.strip("|:-> \t") for line in lines)


def joined(lines: Iterable[str]) -> str:
    """Make one line again of a wrapped one."""
    first, *rest = lines
    quote = ">" if first.lstrip()[:1] == ">" else ""
    more = (_ESCAPED_OPENING.sub(r"\1", line.strip().lstrip(quote).lstrip()) for line in rest)
    *wrapped, last = first.rstrip(), *filter(None, more)
    return " ".join([*(_ESCAPED_ENDING.sub("<", line) for line in wrapped), last])


def first_line(text: str) -> str:
    """Give a text's first line as it was before any wrapping."""
    if "\n" not in text:
        return text
    lines = text.split("\n", 200)[:200]
    return joined(lines[: next(runs(lines))[0].stop])


def normal_form(text: str) -> str:
    """Give a form of a text that no re-wrap or formatter changes, for comparing it and for ids.

    Most text that was never wrapped is its own normal form, and so keeps the id that it always had.
    """
    if "\n" not in text and text[:1] != "|":
        return _normal_words(text)
    lines = _INDENTED_CODE.sub(_as_fenced, text).split("\n")
    parts: list[str] = []
    step = 0
    for run, kind in runs(lines):
        line = joined(lines[run.start : run.stop]).strip()
        if kind == ROW:
            line = " | ".join(map(str.strip, line.split("|"))).strip()
            line = re.sub("-+", "---", line) if _has_table_rule([line]) else line
        elif _RULE.fullmatch(line):
            line = "---"
        elif kind == ITEM and (number := _NUMBER.match(line)):
            step += 1
            line = f"{step}. {line[number.end() :]}"
        elif kind == ITEM and (bullet := _BULLET.match(line)):
            line = f"- {line[bullet.end() :].replace('[X] ', '[x] ', 1)}"
        if line:
            parts.append("\n\n" if kind in (PROSE, OTHER) else "\n")
            parts.append(line if kind == CODE else _normal_words(line))
    return "".join(parts[1:])


def _as_fenced(code: re.Match[str]) -> str:
    return f"{code[1]}```\n{dedent(code[2]).rstrip()}\n```\n"


def _normal_words(line: str) -> str:
    line = plain_marks(" ".join(line.split()))
    return line if line.isascii() else _BETWEEN_IDEOGRAPHS.sub("", " ".join(line.split()))
