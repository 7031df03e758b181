"""What a write did to a file, as the lines that it removed and added."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import compress, count, islice, repeat
from zlib import crc32

from memroute.model.record import Record
from memroute.store.journal import Write
from memroute.text.diff import changed_slices

_NOTE_ID = re.compile(rb"""(?m)^id: *["']?([^\s"']+)""")
_RUNS_ON = re.compile(rb"\s*[ \t]\S|(?![-*+] |#|\d+[.)] )\S")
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
    headings: Sequence[str] = ()  # those that it stands under, the outermost first
    runs_on: bool = False  # the line after it belongs to its last entry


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
    headings = list(compress(count(), map(bytes.startswith, new, repeat(b"#"))))
    trails = _trails(new, headings)
    hunks = [
        Hunk(
            at=came.start,
            removed=_decoded(old[went]),
            added=_decoded(new[came]),
            above=_nearest(new, range(came.start - 1, -1, -1)),
            below=_nearest(new, range(came.stop, len(new))),
            headings=_decoded(trails[bisect_left(headings, came.start)]),
            runs_on=_RUNS_ON.match(b"".join(new[came.stop : came.stop + 2])) is not None,
        )
        for went, came in changed_slices(old, new)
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
        lines[hunk.at : hunk.at + len(hunk.added)] = encoded(hunk.removed)
    before, crlf = b"".join(lines), b"\r\n" in (raw or b"")
    return before if crlf == patch.crlf else re.sub(rb"\r?\n", b"\r\n" if crlf else b"\n", before)


def applied(patch: Patch, raw: bytes | None) -> bytes:
    """Give the bytes that a patch left. `raw` must have the digest from before it."""
    lines = _lines(raw)
    for hunk in patch.hunks:
        lines[hunk.at : hunk.at + len(hunk.removed)] = encoded(hunk.added)
    return b"".join(lines)


def encoded(lines: Iterable[str]) -> list[bytes]:
    return [line.encode(errors="surrogateescape") for line in lines]


def _trails(lines: list[bytes], headings: list[int]) -> list[list[bytes]]:
    """List the headings that a line stands under: before the first of these, and after each."""

    def level(line: bytes) -> int:
        return len(line) - len(line.lstrip(b"#"))

    trails: list[list[bytes]] = [[]]
    for line in map(lines.__getitem__, headings):
        trails.append([*(above for above in trails[-1] if level(above) < level(line)), line])
    return trails


def _lines(raw: bytes | None) -> list[bytes]:
    return (raw or b"").splitlines(keepends=True)


def _decoded(lines: list[bytes]) -> list[str]:
    return [line.decode(errors="surrogateescape") for line in lines]


def _nearest(lines: list[bytes], places: range) -> int | None:
    filled = (lines[at] for at in places if lines[at].strip())
    return next(map(mark, _decoded([*islice(filled, 1)])), None)
