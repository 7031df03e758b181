"""Other tools' frontmatter, in TOML or JSON. Import it late: python-frontmatter is slow to load."""

import re
import tomllib
from typing import Any

from frontmatter.default_handlers import BaseHandler, JSONHandler

from memroute.model import limits

# python-frontmatter's own pattern knows only braces that have a line to themselves.
_JSON_BOUNDARY = re.compile(r"\A\{|\}$(?!\s*[]},])", re.M)
_MARKDOWN = re.compile(r"[-*+] |```|.*<!--")


class _TOMLHandler(BaseHandler):
    FM_BOUNDARY = re.compile(r"^\+{3,}$", re.M)

    def load(self, fm: str) -> dict[str, Any]:
        return tomllib.loads(fm)


def read_block(language: str, lines: list[str]) -> tuple[dict[str, Any], int, str | None]:
    """Parse the block that opens these lines. Return its values, its length and any fault."""
    handler = _TOMLHandler() if language == "TOML" else JSONHandler(_JSON_BOUNDARY)
    length = 0
    try:
        block, body = handler.split("\n".join(map(str.rstrip, lines)))
        length = len(lines) - body.count("\n")
        if len(block) <= limits.FRONTMATTER_CHARACTERS:
            return handler.load(block), length, None
        fault = f"over the limit of {limits.FRONTMATTER_CHARACTERS:,} characters"
    except (ValueError, RecursionError) as error:
        fault = f"invalid {language} ({error})"
    # With Markdown before it, the closing line is not the block's own.
    if length and not any(map(_MARKDOWN.match, lines[:length])):
        return {}, length, fault
    ends = (number for number, line in enumerate(lines) if not line or _MARKDOWN.match(line))
    return {}, next(ends, len(lines)), "never closed"
