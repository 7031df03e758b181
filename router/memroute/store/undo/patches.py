"""What a write did to a file, as the lines that it removed and added."""

import re
from difflib import SequenceMatcher
from hashlib import blake2b
from itertools import islice
from operator import ne
from zlib import crc32

from memroute.model.record import Record
from memroute.store.journal import Write

_NOTE_ID = re.compile(rb"""(?m)^id: *["']?([^\s"']+)""")
_FRONTMATTER_BYTES = 4000


class Hunk(Record):
    """Lines that gave way to others, each with its ending."""

    at: int  # where `added` starts in the file as it was left, counted from 0
    removed: list[str]
    added: list[str]
    # The `mark` of the nearest line on each side that is not blank. Not its words, which a purge
    # of that neighbour would have to find.
    above: int | None
    below: int | None


class Patch(Record):
    """The change of one file. `before` and `after` are its `digest`s."""

    store: str
    scope: str
    file: str
    before: str | None
    after: str | None
    crlf: bool
    note: str | None  # the id in its frontmatter, which the changed lines may not show
    hunks: list[Hunk]


def digest(raw: bytes | None) -> str | None:
    """Sum up a file's bytes, whichever line endings git has given it. None is no file."""
    if raw is None:
        return None
    return blake2b(raw.replace(b"\r\n", b"\n"), digest_size=12).hexdigest()


def mark(line: str) -> int:
    return crc32(line.strip().encode(errors="replace"))


def patch_of(write: Write) -> Patch:
    old, new = _lines(write.old), _lines(write.new)
    # A save changes a few lines of a long file, so only the part between them is compared.
    start = _alike(old, new)
    tail = _alike(old[start:][::-1], new[start:][::-1])
    matcher = SequenceMatcher(None, old[start : len(old) - tail], new[start : len(new) - tail])
    hunks = [
        Hunk(
            at=start + first,
            removed=_decoded(old[start + low : start + high]),
            added=_decoded(new[start + first : start + last]),
            above=_nearest(new, range(start + first - 1, -1, -1)),
            below=_nearest(new, range(start + last, len(new))),
        )
        for kind, low, high, first, last in matcher.get_opcodes()
        if kind != "equal"
    ]
    note = _NOTE_ID.search(write.new or write.old or b"", 0, _FRONTMATTER_BYTES)
    return Patch(
        store=write.store.folder,
        scope=write.store.scope,
        file=write.file,
        before=digest(write.old),
        after=digest(write.new),
        crlf=b"\r\n" in (write.new or b""),
        note=note[1].decode(errors="replace") if note else None,
        hunks=hunks,
    )


def reverted(patch: Patch, raw: bytes | None) -> bytes | None:
    """Give the bytes from before a patch. `raw` must have the digest that the patch left."""
    if patch.before is None:
        return None
    lines = _lines(raw)
    for hunk in reversed(patch.hunks):
        removed = [line.encode(errors="surrogateescape") for line in hunk.removed]
        lines[hunk.at : hunk.at + len(hunk.added)] = removed
    before, crlf = b"".join(lines), b"\r\n" in (raw or b"")
    return before if crlf == patch.crlf else re.sub(rb"\r?\n", b"\r\n" if crlf else b"\n", before)


def _lines(raw: bytes | None) -> list[bytes]:
    return (raw or b"").splitlines(keepends=True)


def _alike(old: list[bytes], new: list[bytes]) -> int:
    """Count the lines with which both start."""
    return [*map(ne, old, new), True].index(True)


def _decoded(lines: list[bytes]) -> list[str]:
    return [line.decode(errors="surrogateescape") for line in lines]


def _nearest(lines: list[bytes], places: range) -> int | None:
    filled = (lines[at] for at in places if lines[at].strip())
    return next(map(mark, _decoded([*islice(filled, 1)])), None)
