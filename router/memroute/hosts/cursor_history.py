"""Cursor's transcripts: a JSON row for each message, with no dates and no results of tools.

The manual leaves their form out. This follows public descriptions, and passes over anything else.
"""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from memroute.hosts.cursor import EDITS, file_of
from memroute.hosts.events import Happening, Transcript
from memroute.hosts.fields import as_dict, text_at

_PROMPTS = 4  # the first, and this many of the last
_LONGEST_ROW = 8 << 20


def transcripts(trees: list[str], since: str | None) -> dict[str, int]:
    """Map the transcripts of sessions in these folders to their sizes, the newest first."""
    projects = Path.home() / ".cursor" / "projects"
    slugs = {"-".join(re.findall("[A-Za-z0-9]+", tree)) for tree in trees}
    found = [
        file
        for slug in slugs
        for pattern in ("*.jsonl", "*/*.jsonl")
        for file in (projects / slug / "agent-transcripts").glob(pattern)
        if file.is_file() and _day(file) >= (since or "")
    ]
    found.sort(key=lambda file: (-file.stat().st_mtime, file))
    return {str(file): file.stat().st_size for file in found}


def happenings(path: str) -> Iterator[Happening]:
    """Give the prompts that a person typed, each dated by the transcript's last change."""
    day = _day(Path(path))
    for role, block, offset in _blocks(path):
        if (prompt := _typed_prompt(role, block)) and not prompt.startswith("/"):
            yield Happening(day=day, row_id="", offset=offset, prompt=prompt)


def read_transcript(path: str, seconds: float) -> Transcript:
    deadline = time.monotonic() + seconds
    prompts: list[str] = []
    files: dict[str, str] = {}
    last_words, is_partial = "", False
    for role, block, _ in _blocks(path):
        if is_partial := time.monotonic() > deadline:
            break
        if prompt := _typed_prompt(role, block):
            prompts.append(prompt)
        elif block.get("name") in EDITS and (file := file_of(block.get("input"))):
            files[file] = ""
        elif role == "assistant":
            last_words = text_at(block, "text").strip() or last_words
    return Transcript(
        prompts=list(dict.fromkeys([*prompts[:1], *prompts[-_PROMPTS:]])),
        last_words=last_words,
        files=dict(reversed(files.items())),
        tasks=[],
        is_partial=is_partial,
    )


def _blocks(path: str) -> Iterator[tuple[str, dict[str, Any], int]]:
    """Give each block of each message, with the message's role and the offset of its end."""
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        while line := file.readline(_LONGEST_ROW):
            row = {}
            with suppress(ValueError, RecursionError):
                row = as_dict(json.loads(line))
            content = as_dict(row.get("message")).get("content")
            for block in content if isinstance(content, list) else ():
                yield text_at(row, "role"), as_dict(block), file.tell()


def _typed_prompt(role: str, block: dict[str, Any]) -> str:
    """Give the person's words. Cursor puts them in tags, after the files that it attaches."""
    _, tag, rest = text_at(block, "text").rpartition("<user_query>")
    prompt = rest.partition("</user_query>")[0].strip() if tag and role == "user" else ""
    return "" if prompt.startswith(("/remember", "/recall")) else prompt


def _day(file: Path) -> str:
    return date.fromtimestamp(file.stat().st_mtime).isoformat()
