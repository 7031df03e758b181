"""The log of hook failures. A hook must not fail in the host's eyes, so `doctor` reports them."""

import json
import os
import time
from contextlib import suppress

from memroute.model.record import Record
from memroute.project.stores import cache_folder
from memroute.text.credentials import mask

KEPT = 20


class Failure(Record):
    time: float
    event: str
    cause: str


def _path() -> str:
    return os.path.join(cache_folder(), "hook-failures.jsonl")


def recent() -> list[Failure]:
    """Read the last few failures, oldest first."""
    failures = []
    try:
        with open(_path(), "rb") as file:
            lines = file.readlines()
    except OSError:
        return []
    for line in lines[-KEPT:]:
        try:
            when, event, cause = json.loads(line)
            failures.append(Failure(time=float(when), event=str(event), cause=str(cause)))
        except (ValueError, TypeError):
            continue
    return failures


def record(event: str, cause: str) -> None:
    kept = [[failure.time, failure.event, failure.cause] for failure in recent()[1 - KEPT :]]
    kept.append([time.time(), event[:40], mask(cause)[:500]])
    with suppress(OSError):  # there is nowhere left to say it
        os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
        with open(_path(), "w", encoding="ascii") as file:
            file.writelines(json.dumps(failure) + "\n" for failure in kept)
