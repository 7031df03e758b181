"""Filling in an event from a prompt or a tool's call, once the adapter has found its fields."""

import os

from memroute.hosts.events import Event

OWN_COMMANDS = ("/remember", "/recall")

_PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def with_prompt(event: Event, prompt: str) -> Event | None:
    """Make an event a prompt or a `/remember`. Give None for `/recall`, which the model answers."""
    command, *rest = prompt.split(maxsplit=1) or [""]
    if command == "/remember":
        return event.replace(kind="remember", text="".join(rest))
    return None if command in ("", "/recall") else event.replace(text=prompt)


def with_command(event: Event, line: str) -> Event:
    """Make an event a shell command, with the files that it writes."""
    from memroute.hosts.shell_edits import edited_files

    files = edited_files(line, event.folder)
    return event.replace(shell_command=line, added=line, files=files, is_edit=bool(files))


def with_file(event: Event, path: str, *, is_edit: bool, added: str, removed: str) -> Event:
    """Make an event a read or an edit of one file, whose path may be relative."""
    files = [os.path.normpath(os.path.join(event.folder, path))]
    return event.replace(files=files, is_edit=is_edit, added=added, removed=removed)


def with_patch(event: Event, patch: str) -> Event:
    """Make an event the edit that an `apply_patch` text describes. GPT models edit that way."""
    lines = [line.removesuffix("\r") for line in patch.split("\n")]
    named = (line.partition(":")[2].strip() for line in lines if line.startswith(_PATCH_HEADERS))
    files = [os.path.normpath(os.path.join(event.folder, name)) for name in named if name]
    return event.replace(
        files=list(dict.fromkeys(files)),
        is_edit=bool(files),
        added="\n".join(line[1:] for line in lines if line.startswith("+")),
        removed="\n".join(line[1:] for line in lines if line.startswith("-")),
        shell_command="",
    )
