"""The text of an `apply_patch` call, with which GPT models edit files in several hosts."""

import os

from memroute.hosts.events import Event

_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def with_patch(event: Event, patch: str) -> Event:
    """Make an event the edit that a patch describes: its files, and what it adds and removes."""
    lines = [line.removesuffix("\r") for line in patch.split("\n")]
    named = (line.partition(":")[2].strip() for line in lines if line.startswith(_HEADERS))
    files = [os.path.normpath(os.path.join(event.folder, name)) for name in named if name]
    return event.replace(
        files=list(dict.fromkeys(files)),
        is_edit=bool(files),
        added="\n".join(line[1:] for line in lines if line.startswith("+")),
        removed="\n".join(line[1:] for line in lines if line.startswith("-")),
        shell_command="",
    )
