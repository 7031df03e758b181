"""Taking the markup out of a line of Markdown, while code stays as it was typed."""

import re

from memroute.text.spelling import CODE_SPAN

# Stars and brackets that touch a word or a slash are code: `src/**/*.ts`, `**kwargs`, `a[b](c)`.
_BOLD = re.compile(
    rf"({CODE_SPAN})|(?<![A-Za-z0-9/*\\])\*\*(?![\s/*,)]|\.\w+[\s,])((?:`[^`]*`|[^*`]|\*(?!\*)){{1,300}}?)"
    r"(?<![\s/(])\*\*(?:(?<=:\*\*)|(?![A-Za-z0-9*]|/\*))"
)
_LINK = re.compile(
    rf"({CODE_SPAN})|(?<![A-Za-z0-9_\])])!?\[([^\[\]]+)\]\((?=[^()\s]*[./#])[^()\s]+\)"
)
STRUCK = r"~~(?=[^\s~])[^~]+~~|<(?:del|s|strike)>[^<]+</(?:del|s|strike)>"
_STRUCK = re.compile(rf"({CODE_SPAN})|{STRUCK}")
_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "console", "powershell", "ps1", "cmd", "bat")


def plain_text(line: str) -> str:
    """Remove bold marks and the targets of links, and put a strike-through in words."""
    for mark, pattern in (("](", _LINK), ("**", _BOLD)):
        if mark in line:
            line = pattern.sub(lambda match: match[1] or match[2], line)
    return name_struck(line)


def name_struck(line: str) -> str:
    """Say in words which part of a line is struck through."""
    if "~~" not in line and "</" not in line:
        return line
    return _STRUCK.sub(lambda m: m[1] or f"(struck out: {re.sub('~~|<[^>]*>', '', m[0])})", line)


def code_in_one_line(lines: list[str], language: str) -> str:
    """Put a fenced block in backticks: each command in its own, and other code as a whole."""
    lines = list(filter(None, lines))
    if language.lower() not in _SHELLS or any(line.endswith(("{", "(")) for line in lines):
        return _as_span(" ↵ ".join(lines)) if lines else ""
    commands = "\n".join(lines).replace("\\\n", "").splitlines()
    shown = (
        f"{line.strip('# :.')}:" if line.startswith("# ") else f"{_as_span(line)};"
        for line in commands
    )
    return " ".join(shown).rstrip(";:")


def _as_span(code: str) -> str:
    return f"`` {code} ``" if "`" in code else f"`{code}`"
