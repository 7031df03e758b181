"""Taking a patch back out of a file, which may have changed again since."""

from collections import Counter
from collections.abc import Collection, Iterable

from memroute.markdown import editing
from memroute.markdown.document import Document
from memroute.markdown.text_file import Splice, UnwritableError
from memroute.model.config import Config
from memroute.model.keys import keys_of
from memroute.model.store import Store
from memroute.store.undo.patches import Hunk, Patch, digest, mark, reverted
from memroute.store.walk import is_markdown


class LaterChangeError(Exception):
    """Taking the patch back would lose, or alter, what came after it."""


def rewound(patch: Patch, raw: bytes | None, store: Store, config: Config) -> bytes | None:
    """Give a file's bytes without the patch. In a list, later changes to other entries stay."""
    if digest(raw) == patch.after:
        return reverted(patch, raw)
    if raw is None or patch.after is None or not is_markdown(patch.file):
        raise LaterChangeError
    now = Document(raw, store, patch.file, config)
    if now.is_note:  # the whole file is the entry that the patch changed
        raise LaterChangeError
    places = _Places(now.source.lines)
    added = [places.of_added(hunk) for hunk in patch.hunks]
    returning = [
        Splice(start=(at := ours[0] if ours else places.of_gap(hunk)), end=at, lines=lines)
        for hunk, ours in zip(patch.hunks, added, strict=True)
        if (lines := places.missing(hunk))
    ]
    ours = {line for some in added for line in some}
    in_entries = {line for chunk in now.chunks for line in range(chunk.start, chunk.end)}
    # A later entry may stand under a heading that the patch made. Then only its entries go.
    for leaving in (ours, ours & in_entries):
        if result := _spliced(now, returning, leaving):
            return None if patch.before is None and not result.source.raw else result.source.raw
    raise LaterChangeError


class _Places:
    """Finds a hunk's lines in the file as it is now. Of equal lines, the nearest one counts."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._by_mark: dict[int | None, list[int]] = {}
        for at, line in enumerate(lines):
            self._by_mark.setdefault(mark(line), []).append(at)

    def _nearest(self, wanted: int | None, expected: int) -> int | None:
        return min(self._by_mark.get(wanted, ()), key=lambda at: abs(at - expected), default=None)

    def of_added(self, hunk: Hunk) -> list[int]:
        """Find the lines that a hunk added. Each must still be there, unless it is blank."""
        found: list[int] = []
        blanks = 0  # those before the next line that has words
        for line in hunk.added:
            if not line.strip():
                blanks += 1
                continue
            at = self._nearest(mark(line), found[-1] + 1 if found else hunk.at)
            if at is None or self._lines[at].rstrip() != line.rstrip():
                raise LaterChangeError
            if not "".join(self._lines[max(at - blanks, 0) : at]).strip():
                found += range(max(at - blanks, 0), at)
            found.append(at)
            blanks = 0
        return found

    def of_gap(self, hunk: Hunk) -> int:
        """Find where the lines stood that a hunk only removed."""
        if (above := self._nearest(hunk.above, hunk.at)) is not None:
            # They stood against the line above, or across the blank line that follows it.
            is_apart = not self._lines[above].lstrip().startswith(("- ", "* ", "+ "))
            follows_blank = self._lines[above + 1 : above + 2] == [""]
            return above + 1 + (is_apart and follows_blank)
        below = self._nearest(hunk.below, hunk.at)
        return min(hunk.at, len(self._lines)) if below is None else below

    def missing(self, hunk: Hunk) -> list[str]:
        """Give the lines that a hunk removed. If someone has put them back, they would double."""
        filled = [mark(line) for line in hunk.removed if line.strip()]
        if filled and all(each in self._by_mark for each in filled):
            raise LaterChangeError
        return [line.rstrip("\r\n") for line in hunk.removed]


def _spliced(now: Document, returning: list[Splice], leaving: Collection[int]) -> Document | None:
    """Put lines back and take others out. Give None unless all other entries read as before."""
    removals = [Splice(start=line, end=line + 1, lines=[]) for line in leaving]
    try:
        _, result = now.changed([*returning, *removals])
        titles = {chunk.text for chunk in now.chunks if chunk.shape == "title"}
        titles.update(line.lstrip("# ") for splice in returning for line in splice.lines)
        if bare := [c for c in result.chunks if c.shape == "title" and c.text not in titles]:
            result = Document(editing.without(result, bare), now.store, now.file, now.config)
    except UnwritableError:
        return None
    others = [
        at
        for at, chunk in enumerate(now.chunks)
        if not any(line in leaving for line in range(chunk.start, chunk.end))
    ]
    return result if _meanings(now, others) <= _meanings(result, range(len(result.items))) else None


def _meanings(document: Document, places: Iterable[int]) -> Counter[str]:
    items = (document.items[at] for at in places)
    return Counter(
        repr((item.text, item.heading, item.category, {**keys_of(item), "id": None, "was": None}))
        for item in items
    )
