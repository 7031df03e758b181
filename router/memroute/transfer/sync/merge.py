"""The three-way merge of one file. It always has a result, and leaves no conflict markers."""

import json
import os
import posixpath
import tempfile
from typing import Any
from zlib import crc32

from memroute.markdown.frontmatter import Frontmatter
from memroute.markdown.text_file import BAD_BYTE, TextFile, split_lines
from memroute.model.record import Record
from memroute.model.store import ATTRIBUTES
from memroute.project import git
from memroute.store.walk import is_markdown
from memroute.transfer.store_files import set_aside_name

_MISSING: Any = object()


class Merged(Record):
    """A merge's result. `content` is None for no file; `beside` names a file for our version."""

    content: bytes | None
    beside: str | None = None


def merge(file: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> Merged:
    """Merge two machines' versions of a file. None stands for a file that isn't there."""
    if ours in (base, theirs):
        return Merged(content=theirs)
    if theirs == base:
        return Merged(content=ours)
    if ours is None or theirs is None:
        # A change outlives a deletion. If the note was archived, its ended copy still wins.
        return Merged(content=theirs if ours is None else ours)
    if file.endswith(".json"):
        return _merge_json(file, base or b"{}", ours, theirs)
    if is_markdown(file):
        return _merge_markdown(file, base or b"", ours, theirs)
    content = _merge_lines(base or b"", ours, theirs, union=file.endswith(ATTRIBUTES))
    return ours_set_aside(file, ours, theirs) if content is None else Merged(content=content)


def ours_set_aside(file: str, ours: bytes, content: bytes | None) -> Merged:
    return Merged(content=content, beside=set_aside_name(file, f"{crc32(ours):08x}"))


def session_time(raw: bytes) -> str:
    """Return when an automatic handoff was written, or an empty string for any other file."""
    front = Frontmatter(TextFile(raw).lines)
    return front.text("timestamp") if front.text("handoff") and front.text("session") else ""


def _merge_markdown(file: str, base: bytes, ours: bytes, theirs: bytes) -> Merged:
    if session_time(ours) and session_time(theirs):  # each is a whole account of the session
        return Merged(content=max(ours, theirs, key=lambda raw: (session_time(raw), raw)))
    bodies = {_note_body(ours), _note_body(theirs)}
    # A union would weave two wordings of a note into one. As two files they are copies of one id.
    content = _merge_lines(base, ours, theirs, union=len(bodies) == 1)
    if content is not None:
        return Merged(content=content)
    stem, ending = posixpath.splitext(file)
    return Merged(content=theirs, beside=f"{stem}-{crc32(ours):08x}{ending}")


def _note_body(raw: bytes) -> str | None:
    lines = TextFile(raw).lines
    front = Frontmatter(lines)
    return "\n".join(lines[front.body :]) if front.text("id", "handoff") else None


def _merge_lines(base: bytes, ours: bytes, theirs: bytes, union: bool) -> bytes | None:
    """Merge with git, as text if the encodings differ. Return None if the changes collide."""
    sources = [TextFile(raw) for raw in (ours, base, theirs)]
    if any(source.unreadable for source in sources):
        return None
    mine = sources[0]
    forms = {(source.encoding, source.newline) for source in sources if source.raw}
    as_text = len(forms) > 1 or not mine.is_utf8
    with tempfile.TemporaryDirectory() as scratch:
        for name, source in zip("123", sources, strict=True):
            with open(os.path.join(scratch, name), "wb") as file:
                text = "".join(f"{line}\n" for line in split_lines(source.text, False))
                file.write(text.encode(errors="surrogateescape") if as_text else source.raw)
        options = ("-p", "--union") if union else ("-p",)
        done = git.run(scratch, "merge-file", *options, "1", "2", "3")
    if done.returncode:
        return None
    if not as_text:
        return done.stdout
    text = done.stdout.decode(errors="surrogateescape").replace("\n", mine.newline)
    return text.encode(errors="surrogateescape") if BAD_BYTE.search(text) else mine.encode(text)


def json_object(raw: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(TextFile(raw).text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _merge_json(file: str, base: bytes, ours: bytes, theirs: bytes) -> Merged:
    mine, other = json_object(ours), json_object(theirs)
    if other is None:
        return Merged(content=ours)
    if mine is None:
        return ours_set_aside(file, ours, theirs)
    overruled: list[object] = []
    value = _merge_values(json_object(base), mine, other, overruled)
    if value in (other, mine):
        content = theirs if value == other else ours
    else:
        text = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
        content = text.encode(errors="backslashreplace")
    return ours_set_aside(file, ours, content) if overruled else Merged(content=content)


def _merge_values(base: Any, ours: Any, theirs: Any, overruled: list[object]) -> Any:
    """Merge JSON values. Where both changed one, theirs wins and ours goes into `overruled`."""
    if ours in (base, theirs):
        return theirs
    if theirs == base or theirs is _MISSING:
        return ours
    if isinstance(ours, dict) and isinstance(theirs, dict):
        sides = (base if isinstance(base, dict) else {}, ours, theirs)
        merged = {}
        for key in theirs | ours:
            was, mine, other = (side.get(key, _MISSING) for side in sides)
            merged[key] = _merge_values(was, mine, other, overruled)
        return {key: value for key, value in merged.items() if value is not _MISSING}
    if isinstance(ours, list) and isinstance(theirs, list):
        old = base if isinstance(base, list) else []
        kept = [element for element in theirs if element in ours or element not in old]
        return kept + [element for element in ours if element not in (*old, *theirs)]
    if ours is not _MISSING:
        overruled.append(ours)
    return theirs
