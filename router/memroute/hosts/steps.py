"""A session as a list of steps, from which come the handoff and what `learn` reads.

A host's reader turns its transcript's rows into `Step`s. Most transcripts have a JSON object on
each line, and a line that is cut off, huge or foreign is passed over.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from typing import Any

from memroute.hosts.events import Happening, Transcript
from memroute.hosts.fields import as_dict, parsed, text_at
from memroute.model.record import Record
from memroute.model.store import is_within

Row = dict[str, Any]

LAST_PROMPTS = 4  # that a handoff has, beside the first

_LONGEST_ROW = 8 << 20  # a prompt's row holds its images
_LATEST_BYTES = 16 << 20  # as much as a handoff has the time to read
_OPENING_ROWS = 200
_ERROR_END = 2000  # characters kept at each end of a failure's output


class Step(Record):
    """What a row says. It has a prompt, words, files, a command or tasks."""

    prompt: str = ""  # that a person typed
    words: str = ""  # of the lead agent
    files: tuple[str, ...] = ()  # that an edit changed
    command: str = ""  # that the lead agent ran to its end
    error: str | None = None  # what it printed, if it failed
    tasks: list[tuple[str, str]] | None = None  # the whole list, as in `Transcript`


# Makes a reader for one transcript, which is given its rows in order.
NewReader = Callable[[], Callable[[Row], Iterable[Step]]]


def lines(path: str, start: int = 0) -> Iterator[tuple[bytes, int]]:
    """Give each line that is not huge from an offset on, with the offset of its end."""
    if not os.path.isfile(path):
        return
    with open(path, "rb", buffering=1 << 20) as file:
        offset, is_whole = file.seek(start), True
        while line := file.readline(_LONGEST_ROW):
            offset += len(line)
            if is_whole and len(line) < _LONGEST_ROW:
                yield line, offset
            is_whole = line.endswith(b"\n")


def rows(path: str, start: int = 0) -> Iterator[tuple[Row, int]]:
    return ((as_dict(parsed(line)), offset) for line, offset in lines(path, start))


def first_row(path: str) -> Row:
    """Read a transcript's first row. If it can't be read, that is empty."""
    with suppress(OSError):
        return next((row for row, _ in rows(path)), {})
    return {}


def newest_first(paths: Iterable[str], since: str | None) -> dict[str, int]:
    """Map the files that have changed since a day to their sizes, the newest first."""
    states = {path: os.stat(path) for path in paths if os.path.isfile(path)}
    return {
        path: states[path].st_size
        for path in sorted(states, key=lambda path: (-states[path].st_mtime, path))
        if date.fromtimestamp(states[path].st_mtime).isoformat() >= (since or "")
    }


def sessions_in(
    trees: list[str], paths: Iterable[str], start_of: Callable[[str], str], since: str | None
) -> dict[str, int]:
    """Map the transcripts that started in these folders to their sizes, the newest first."""
    return {
        path: size
        for path, size in newest_first(paths, since).items()
        if (start := start_of(path)) and any(is_within(start, tree) for tree in trees)
    }


def happenings(path: str, new_reader: NewReader) -> Iterator[Happening]:
    read = new_reader()
    for row, offset in rows(path):
        for step in read(row):
            when = Happening(day=day_of(row), row_id=text_at(row, "id"), offset=offset)
            if happening := happening_of(step, when):
                yield happening


def happening_of(step: Step, when: Happening) -> Happening | None:
    """Add what a step says to its date and place. Give None if `learn` can't use it."""
    if step.prompt and not step.prompt.startswith("/"):
        return when.replace(prompt=step.prompt)
    if step.command:
        return when.replace(command=step.command, error=step.error and ends_of(step.error))
    return when if step.files else None


def summary(path: str, new_reader: NewReader, seconds: float, folder: str) -> Transcript:
    """Read what a session in this folder did. Of a long one, read the first prompt and the end."""
    deadline = time.monotonic() + seconds
    start = max(0, os.path.getsize(path) - _LATEST_BYTES) if os.path.isfile(path) else 0
    read = new_reader()
    opening = (step for row, _ in islice(rows(path), _OPENING_ROWS) for step in read(row))
    first = next((step.prompt for step in opening if step.prompt), "")
    read, steps, is_late = new_reader(), [Step(prompt=first)], False
    for row, _ in rows(path, start):
        if is_late := time.monotonic() > deadline:
            break
        steps += read(row)
    return transcript_of(steps, folder, is_partial=is_late or start > 0)


def transcript_of(steps: list[Step], folder: str, *, is_partial: bool) -> Transcript:
    prompts = [step.prompt for step in steps if step.prompt]
    latest = steps[::-1]
    return Transcript(
        prompts=list(dict.fromkeys([*prompts[:1], *prompts[-LAST_PROMPTS:]])),
        last_words=next((step.words for step in latest if step.words), ""),
        files={file: folder for step in latest for file in step.files},
        tasks=next((step.tasks for step in latest if step.tasks is not None), []),
        is_partial=is_partial,
    )


def ends_of(output: str) -> str:
    """Cut the middle out of what a failed command printed."""
    return "\n".join([output[:_ERROR_END], output[_ERROR_END:][-_ERROR_END:]])


def day_of(row: Row) -> str:
    """Give the local date of a row, or "" if it has none."""
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(text_at(row, "timestamp")).astimezone().date().isoformat()
    return ""
