"""Cursor's transcripts: a JSON row for each message, with no dates and no results of tools.

The manual leaves their form out. This follows public descriptions, and passes over anything else.
"""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from memroute.hosts import steps
from memroute.hosts.calls import OWN_COMMANDS
from memroute.hosts.cursor import EDITS, file_of
from memroute.hosts.events import Happening, Transcript
from memroute.hosts.fields import as_dict, objects, text_at
from memroute.hosts.steps import Row, Step
from memroute.hosts.table import home_of


def transcripts(trees: list[str], since: str | None) -> dict[str, int]:
    """Map the transcripts of sessions in these folders to their sizes, the newest first."""
    projects = Path(home_of("cursor"), "projects")
    slugs = {"-".join(re.findall("[A-Za-z0-9]+", tree)) for tree in trees}
    found = (
        str(file)
        for slug in slugs
        for pattern in ("*.jsonl", "*/*.jsonl")
        for file in (projects / slug / "agent-transcripts").glob(pattern)
    )
    return steps.newest_first(found, since)


def happenings(path: str) -> Iterator[Happening]:
    """Give the prompts and the edits, each dated by the transcript's last change."""
    day = date.fromtimestamp(Path(path).stat().st_mtime).isoformat()
    return (each.replace(day=day) for each in steps.happenings(path, lambda: _steps_of))


def read_transcript(path: str, seconds: float) -> Transcript:
    return steps.summary(path, lambda: _steps_of, seconds, folder="")


def _steps_of(row: Row) -> Iterator[Step]:
    for block in objects(as_dict(row.get("message")).get("content")):
        if row.get("role") == "user":
            yield Step(prompt=_typed_words(text_at(block, "text")))
        elif block.get("name") in EDITS and (file := file_of(block.get("input"))):
            yield Step(files=(file,))
        elif row.get("role") == "assistant":
            yield Step(words=text_at(block, "text").strip())


def _typed_words(text: str) -> str:
    """Give the person's words. Cursor puts them in tags, after the files that it attaches."""
    _, tag, rest = text.rpartition("<user_query>")
    prompt = rest.partition("</user_query>")[0].strip() if tag else ""
    return "" if prompt.startswith(OWN_COMMANDS) else prompt
