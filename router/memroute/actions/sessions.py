"""The automatic handoff of a session: one note each, overwritten as it goes, the last 20 kept.

It never asks the index, whose refresh could take longer than the host waits.
"""

import os

from memroute.actions.handoff import note_bytes
from memroute.hosts.events import Transcript
from memroute.model.entry import derived_id
from memroute.model.store import HANDOFFS, is_within
from memroute.project.paths import relative
from memroute.store.workspace import Workspace
from memroute.store.writer import writing
from memroute.text.capture.lasting import lasting_statements
from memroute.text.credentials import mask
from memroute.text.display import clip, clip_middle, encodable, printable

_FOLDER = f"{HANDOFFS}/automatic"
_KEPT = 20
_MOST_FILES = 200
_MOST_TASKS = 30


def record(workspace: Workspace, session_id: str, session: Transcript) -> str | None:
    """Write a session's handoff and give its path, or None if there is nothing to hand off."""
    if workspace.project.folder is None or not (session.prompts or session.files):
        return None
    store = workspace.project.store("private")
    session_id = encodable(session_id)
    entry_id = derived_id("session", session_id)
    name = "session-" + "".join(filter(str.isalnum, session_id))[:8] + f"-{entry_id[:3]}"
    raw = note_bytes(workspace, store, entry_id, name, _fields(workspace, session), session_id)
    file = f"{_FOLDER}/{entry_id}.md"
    with writing(workspace, store, create=True) as writer:
        writer.write_file(store, file, lambda _: raw)
        notes = [note for note in os.scandir(store.path(_FOLDER)) if note.name.endswith(".md")]
        notes.sort(key=lambda note: note.stat().st_mtime_ns, reverse=True)
        for note in notes[_KEPT:]:
            writer.write_file(store, f"{_FOLDER}/{note.name}", _pruned)
    return store.path(file)


def _pruned(note: bytes | None) -> bytes | None:
    """Plan to delete an old note, unless a person has kept it by removing its `session` key."""
    return None if b"\nsession: " in (note or b"") else note


def _fields(workspace: Workspace, session: Transcript) -> dict[str, object]:
    tasks = [(_line(subject, 200), status) for subject, status in session.tasks if subject]
    files = [_line(_relative(workspace, path, cwd), 300) for path, cwd in session.files.items()]
    under_way = [subject for subject, status in tasks if status == "in_progress"]
    remaining = [subject for subject, status in tasks if status in ("pending", "in_progress")]
    completed = [subject for subject, status in tasks if status == "completed"]
    notes = clip_middle(_clean(session.last_words, 50_000), 1500)
    if session.is_partial:
        notes += "\n\n(The session was too long to read whole; its earliest changes are missing.)"
    fields = {
        "asked": [_asked(prompt) for prompt in session.prompts],
        "current_focus": {"task": under_way[0]} if under_way else {},
        "remaining": remaining[:_MOST_TASKS],
        "completed": completed[-_MOST_TASKS:],
        "files_modified": files[:_MOST_FILES],
        "notes": notes.strip(),
    }
    return {name: value for name, value in fields.items() if value}


def _asked(prompt: str) -> str:
    """Quote a prompt. One that sounds like a rule is marked: only an approval makes it one."""
    mark = "[only said then; no rule unless a memory says so] "
    return mark * bool(lasting_statements(prompt)) + _line(prompt, 300)


def _relative(workspace: Workspace, path: str, cwd: str) -> str:
    in_project = workspace.project_path(encodable(path).replace("\0", ""))
    if os.path.isabs(in_project) and cwd and is_within(path, cwd):
        return relative(path, cwd)
    return in_project


def _clean(text: str, width: int) -> str:
    """Mask a text and then clip it: half a credential would no longer look like one."""
    return clip(printable(mask(encodable(text[: width + 8000]))), width)


def _line(text: str, width: int) -> str:
    return " ".join(_clean(text, width).split())
