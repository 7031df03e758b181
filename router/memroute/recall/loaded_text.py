"""Finding the entries that some files' texts already hold."""

import os
import re
from functools import cache
from itertools import accumulate

from memroute.markdown.markers import split_tag
from memroute.model.entry import HEADING_JOINT, StoredEntry
from memroute.store.workspace import Workspace
from memroute.text.display import printable

_FEW_LETTERS = 25  # so few may mean something else under another heading


def entries_in(texts: dict[str, str], workspace: Workspace) -> list[StoredEntry]:
    """List the entries that these texts, given by their files' real paths, already hold.

    Those are a source's entries in the same words, and a store's that a compiled brief shows.
    """
    lines = [line for text in texts.values() for line in text.split("\n")]
    if not lines:
        return []
    whole, real_path = _Lines(lines), cache(os.path.realpath)
    sources = [store.folder for store in workspace.project.sources]
    found = [
        item
        for item in (workspace.index.items(sources) if sources else ())
        if real_path(item.path) in texts or whole.holds(item)
    ]
    for shown, entry_id in (split_tag(line) for line in lines if "[id " in line):
        found += [item for item in workspace.named(entry_id) if _is_shown_as(item, shown)]
    return found


class _Lines:
    """A text, in which to look for whole lines however they are marked up and wrapped."""

    def __init__(self, lines: list[str]) -> None:
        bare = list(map(_letters, lines))
        self._letters = "".join(bare)
        self._breaks = set(accumulate(map(len, bare), initial=0))

    def holds(self, item: StoredEntry) -> bool:
        letters, heading = _letters(item.text), item.heading.rpartition(HEADING_JOINT)[2]
        is_clear = len(letters) > _FEW_LETTERS or not heading or self._has(_letters(heading))
        return is_clear and self._has(letters)

    def _has(self, letters: str) -> bool:
        at = self._letters.find(letters) if letters else -1
        while at >= 0 and not {at, at + len(letters)} <= self._breaks:
            at = self._letters.find(letters, at + 1)
        return at >= 0


def _is_shown_as(item: StoredEntry, line: str) -> bool:
    """Tell whether a brief's line says what the entry says now, and not an earlier wording."""
    letters = _letters(printable(item.summary or item.text))
    pieces = list(map(_letters, line.split("…")))
    return all(piece in letters for piece in pieces) and letters.endswith(pieces[-1])


def _letters(text: str) -> str:
    """Reduce a text to its letters and digits, without the numbers of a list."""
    return re.sub(r"(?m)^\s*\d+[.)]\s|[\W_]", "", text).casefold()
