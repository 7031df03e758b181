"""Reading only as much of a long file as a change needs.

An excerpt is the file with most of its pieces folded away. It is parsed like any file, and gives
the entries of the pieces that were asked for. To read a change, the same excerpt is taken of the
old and the new version. If an entry on each side of the change reads alike in both, the change
reaches no further. If not, the excerpt is widened, in the end to the whole file.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from memroute.markdown.document import Document, View
from memroute.markdown.markers import OPENING
from memroute.markdown.pieces import Pieces
from memroute.markdown.text_file import Splice, TextFile
from memroute.model.config import Config
from memroute.model.entry import StoredEntry
from memroute.model.record import Record
from memroute.model.store import Store
from memroute.text.diff import changed_slices

SHORTEST_FILE = 4000  # bytes; below this, there is nothing to gain
MARGINS = (2, 16, 128)  # the pieces that are read on each side of a change, at each attempt
UNCHECKED_MARGINS = MARGINS[1:]  # where nothing `confirms` that an entry was read whole
_MOST_READ = 1000  # pieces


class Stretch(Record):
    """Lines of the old version, counted from 0, with their entries, and those they have become."""

    lines: range
    before: list[StoredEntry]
    after: list[StoredEntry]
    shift: int  # how far the lines below it have moved, by this change and those above


class Edit(Record):
    """A change to a file. Outside its `stretches`, every entry reads as it did."""

    before: Document
    after: Document
    stretches: list[Stretch]


class FileReader:
    """Reads versions of one file. `confirms` may reject an edit by what it knows of the old one."""

    def __init__(
        self,
        store: Store,
        file: str,
        config: Config,
        confirms: Callable[[Edit], bool] = lambda edit: True,
        margins: Collection[int] = MARGINS,
    ) -> None:
        self.store, self.file, self.config = store, file, config
        self._confirms = confirms
        self._margins = margins
        self._last: tuple[bytes, bytes, Edit | None] | None = None
        # A change's two versions, of which the next change starts from the second.
        self.whole = lru_cache(maxsize=2)(lambda raw: Document(raw, store, file, config))

    def around(self, raw: bytes, lines: Iterable[int], titles: Collection[str] = ()) -> Document:
        """Read the entries at these lines, counted from 0, and where bullets go under `titles`."""
        if pieces := _pieces_of(raw):
            wanted = [*map(pieces.at, lines), *map(pieces.list_end, titles)]
            if excerpt := self._excerpt(raw, pieces, _widened(pieces, wanted, MARGINS[0]), raw):
                return excerpt
        return self.whole(raw)

    def both(self, old: bytes, new: bytes) -> tuple[Document, Document]:
        """Read two versions, each at least as far as it differs from the other."""
        edit = self.edit(old, new)
        return (edit.before, edit.after) if edit else (self.whole(old), self.whole(new))

    def edit(self, old: bytes, new: bytes) -> Edit | None:
        """Read a change from excerpts, or give None if it takes the whole file."""
        if not (self._last and self._last[:2] == (old, new)):
            self._last = old, new, next(filter(self._confirms, self._attempts(old, new)), None)
        return self._last[2]

    def _attempts(self, old: bytes, new: bytes) -> Iterator[Edit]:
        theirs, ours = _pieces_of(old), _pieces_of(new)
        if not (theirs and ours) or theirs.texts[0] != ours.texts[0]:
            return
        changes = _Changes(theirs, ours)
        if changes.size > _MOST_READ or changes.make_or_unmake_a_field():
            return
        for margin in self._margins:
            old_read, new_read = changes.to_read(margin)
            before = self._excerpt(old, theirs, old_read, old)
            after = before and self._excerpt(new, ours, new_read, old)
            if not (before and after):
                return
            windows = zip(_runs(old_read), _runs(new_read), strict=True)
            found = [changes.stretch(before, after, *window) for window in windows]
            if all(found):
                yield Edit(before=before, after=after, stretches=[*filter(None, found)])

    def _excerpt(
        self, raw: bytes, pieces: Pieces, read: set[int], origin: bytes
    ) -> Document | None:
        if _is_too_much(read, pieces):
            return None
        shown = read | pieces.context(read)
        view = View(
            read=[*map(pieces.lines, _runs(read))], shown=[*map(pieces.lines, _runs(shown))]
        )
        excerpt = _Excerpt(self, raw, view, origin)
        return None if excerpt.needs_whole else excerpt


class _Excerpt(Document):
    """Part of a file. A change to it is read against `origin`, the version before any change."""

    def __init__(self, reader: FileReader, raw: bytes, view: View, origin: bytes) -> None:
        super().__init__(raw, reader.store, reader.file, reader.config, view)
        self._reader, self._first_version = reader, origin

    def changed(self, splices: list[Splice]) -> tuple[Document, Document]:
        raw = self.source.spliced(splices)
        if raw == self.source.raw:
            return self, self
        return self._reader.both(self._first_version, raw)


class _Reading(Record):
    """An entry, with its lines in the file and all that it takes from around them."""

    item: StoredEntry
    lines: range
    setting: tuple[object, ...]

    def is_like(self, other: "_Reading", shift: int) -> bool:
        """Tell whether another version has the same entry, `shift` lines further down."""
        moved = vars(self.item) | {"line": self.item.line + shift}
        return moved == vars(other.item) and self.setting == other.setting


def _readings(document: Document, lines: range) -> list[_Reading]:
    return [
        _Reading(item=item, lines=document.lines_of(chunk), setting=chunk.setting)
        for chunk, item in document.entries()
        if item.line - 1 in lines
    ]


class _Changes:
    """How the pieces of two versions differ."""

    def __init__(self, old: Pieces, new: Pieces) -> None:
        self._old, self._new = old, new
        self._slices = list(changed_slices(old.texts, new.texts))
        self._went = [n for went, _ in self._slices for n in range(went.start, went.stop)]
        self._came = [n for _, came in self._slices for n in range(came.start, came.stop)]
        self.size = len(self._went) + len(self._came)

    def make_or_unmake_a_field(self) -> bool:
        """Tell whether a label has come to be in several sections, or has ceased to be."""
        sides = ((self._old, self._went), (self._new, self._came))
        if not any(pieces.bears_on_labels(n) for pieces, changed in sides for n in changed):
            return False
        return self._old.shared_labels() != self._new.shared_labels()

    def to_read(self, margin: int) -> tuple[set[int], set[int]]:
        """Choose the pieces to read in each version. Of the unchanged ones, they are the same."""
        old = _widened(self._old, [*self._went, *(w.start - 1 for w, _ in self._slices)], margin)
        new = _widened(self._new, [*self._came, *(c.start - 1 for _, c in self._slices)], margin)
        back = [(came, went) for went, came in self._slices]
        return old | _moved(new, back), new | _moved(old, self._slices)

    def stretch(self, before: Document, after: Document, old: range, new: range) -> Stretch | None:
        """Narrow a run of pieces to an unchanged entry on each side of its changes, if it can."""
        within = [went for went, _ in self._slices if old.start <= went.start <= old.stop]
        changed = self._old.lines(slice(within[0].start, within[-1].stop) if within else old[:0])
        old_lines, new_lines = self._old.lines(old), self._new.lines(new)
        theirs, ours = _readings(before, old_lines), _readings(after, new_lines)
        shift_above, shift = new_lines.start - old_lines.start, new_lines.stop - old_lines.stop

        tops = takewhile(lambda p: p[0].is_like(p[1], shift_above), zip(theirs, ours, strict=False))
        above = sum(reading.lines.stop <= changed.start for reading, _ in tops)
        from_below = zip(reversed(theirs), reversed(ours), strict=False)
        bottoms = takewhile(lambda p: p[0].is_like(p[1], shift), from_below)
        below = sum(reading.lines.start >= changed.stop for reading, _ in bottoms)
        if not (above or old.start <= 1) or not (below or old.stop == len(self._old.texts)):
            return None
        start = theirs[above - 1].lines.start if above else old_lines.start
        stop = theirs[-below].lines.stop if below else old_lines.stop
        kept = slice(max(0, above - 1), 1 - below if below > 1 else None)
        return Stretch(
            lines=range(start, stop),
            before=[reading.item for reading in theirs[kept]],
            after=[reading.item for reading in ours[kept]],
            shift=shift,
        )


@lru_cache(maxsize=12)  # a write reads each version several times, and so does the next write
def _pieces_of(raw: bytes) -> Pieces | None:
    """Cut a file into pieces, unless it is short, or a marker in it may hide any part."""
    if len(raw) < SHORTEST_FILE:
        return None
    source = TextFile(raw)
    if source.is_too_long or source.unreadable or "<<<<<<<" in source.text:
        return None
    return None if OPENING in source.text else Pieces(source.lines)


def _widened(pieces: Pieces, wanted: Iterable[int], margin: int) -> set[int]:
    """Add to these pieces all within their reach, and a margin around that."""
    found: set[int] = set()
    for piece in set(wanted) - {0}:
        reach = pieces.reach(piece)
        found.update(
            range(max(1, reach.start - margin), min(reach.stop + margin, len(pieces.texts)))
        )
        if _is_too_much(found, pieces):
            break
    return found


def _is_too_much(read: set[int], pieces: Pieces) -> bool:
    """Tell whether the whole file may as well be read."""
    return len(read) > min(_MOST_READ, len(pieces.texts) / 2)


def _moved(numbers: Iterable[int], slices: list[tuple[slice, slice]]) -> set[int]:
    """Give the numbers that unchanged pieces have after each first slice has become the second."""
    found = set()
    waiting, shift = slices[::-1], 0
    for number in sorted(numbers):
        while waiting and waiting[-1][0].stop <= number:
            went, came = waiting.pop()
            shift = came.stop - went.stop
        if not waiting or number < waiting[-1][0].start:
            found.add(number + shift)
    return found


def _runs(numbers: set[int]) -> list[range]:
    starts = sorted(n for n in numbers if n - 1 not in numbers)
    stops = sorted(n + 1 for n in numbers if n + 1 not in numbers)
    return list(map(range, starts, stops))
