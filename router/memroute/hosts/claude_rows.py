"""One row of Claude Code's transcript. What is not understood reads as empty."""

import re
from collections.abc import Iterator
from typing import Any

from memroute.hosts.claude import NOT_TYPED
from memroute.hosts.fields import as_dict, parsed

_NOT_THE_USERS = ("isMeta", "isCompactSummary", "isSidechain")
_HOUSEKEEPING = re.compile(r"/(?:memroute:)?(?:remember|recall|compact|clear|exit|model|resume)\b")


def parse_row(line: bytes) -> dict[str, Any]:
    """Parse a row that has a message. A prompt typed mid-turn is given the form of any other."""
    row = as_dict(parsed(line))
    queued = as_dict(row.get("attachment"))
    if queued.get("type") == "queued_command":
        message = {"content": queued.get("prompt")}
        return row | {"type": "user", "message": message, "origin": queued.get("origin") or {}}
    return row if isinstance(row.get("message"), dict) else {}


def blocks(row: dict[str, Any], kind: str) -> Iterator[dict[str, Any]]:
    content = row.get("message", {}).get("content")
    found = content if isinstance(content, list) else [{"type": "text", "text": content}]
    return (block for block in found if isinstance(block, dict) and block.get("type") == kind)


def text_of(row: dict[str, Any]) -> str:
    texts = (block.get("text") for block in blocks(row, "text"))
    return "\n".join(text for text in texts if isinstance(text, str)).strip()


def typed_prompt(row: dict[str, Any]) -> str:
    """Give what a person asked in this row, or "" if it is no such row."""
    if row.get("type") != "user" or any(map(row.get, _NOT_THE_USERS)):
        return ""
    origin = row.get("origin")  # a prompt given with -p has none
    if isinstance(origin, dict) and origin.get("kind") != "human":
        return ""
    text = text_of(row)
    if text.startswith("<command-"):
        text = " ".join(re.findall(r"(?s)<command-(?:name|args)>(.*?)</command-", text)).strip()
    return "" if text.startswith(NOT_TYPED) or _HOUSEKEEPING.match(text) else text
