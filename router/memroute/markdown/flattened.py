"""Frontmatter that mdformat has turned into a rule and a heading, as it does with no plugin."""

import re

from memroute.text.spelling import unescaped

_RULE = "_" * 70
_MOST_LINES = 200
_KEY = r"[a-z][\w-]*:(?= |$)"
_QUOTED = r'"[^"]*"'
_PAIR = re.compile(rf"({_KEY})((?: (?!{_KEY})(?:(?:\[?{_QUOTED}|'[^']*')(?=[ ,\]]|$))?\S*)*)")


def restore(lines: list[str], start: int) -> tuple[list[str], int] | None:
    """Give the YAML that the block at `start` once was, and the line after that block.

    Its closing `---` became a heading's marks, or another rule where it followed a list.
    """
    # Prettier may since have shortened the rule. Then only the heading shows what it was.
    opening = "\n".join(lines[start : start + 3])
    if lines[start] != _RULE and not re.match(rf"(?:---|\*\*\*)\n\n## {_KEY}", opening):
        return None
    words: list[str] = []
    for number, line in enumerate(lines[start + 1 : start + _MOST_LINES], start + 1):
        if line.startswith(("#", "<!--", "```")) and not re.match(f"## {_KEY}", line):
            return None
        words += line.removeprefix("## ").removeprefix(_RULE).split()
        if line.startswith(("## ", _RULE)):
            text = unescaped(" ".join(words))
            yaml = [f"{key} {_as_yaml(value.strip())}" for key, value in _PAIR.findall(text)]
            return (yaml, number + 1) if re.match(_KEY, text) else None
    return None


def _as_yaml(value: str) -> str:
    """Put a list or a block of text on one line, and double the backslashes in quotes again."""
    if value.startswith("- "):
        items = (item.strip("\"'").replace("'", "''") for item in value[2:].split(" - "))
        return "[" + ", ".join(f"'{item}'" for item in items) + "]"
    if block := re.match(r"[|>][+-]? ", value):
        return "'" + value[block.end() :].replace("'", "''") + "'"
    return re.sub(_QUOTED, lambda quoted: re.sub(r"\\(?!U000)", r"\\\\", quoted[0]), value)
