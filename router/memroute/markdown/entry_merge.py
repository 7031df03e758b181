"""The three-way merge of one entry that both sides have: its box, its words and each key."""

import re
from collections.abc import Mapping

from memroute.markdown.chunks import Chunk
from memroute.markdown.comment import Comment
from memroute.markdown.document import Document
from memroute.model.entry import StoredEntry
from memroute.model.keys import KEYS, Value
from memroute.rules.copies import replaced_wording, twin_id, wording, wording_mark
from memroute.rules.three_way import ClashError, merged, merged_lines, merged_set

Keys = Mapping[str, Value | None]

_OPENING = re.compile(r"(\s*(?:[-*+]|\d+[.)])\s+(?:\[[^\]]?\]\s+)?)?(.*)", re.S)
_STAMP = ("id", "valid_from", "scheduled", "was")  # what upkeep writes on a typed line


class Version:
    """An entry as one side has it. `text` is exactly as in the file; `lines` lack the comment."""

    def __init__(self, document: Document, chunk: Chunk, item: StoredEntry) -> None:
        self.item = item
        self.comment = chunk.comment
        self.keys = chunk.comment.values()
        self.text = document.source.exact(chunk.start, chunk.end)
        self.newline = document.source.newline
        opening = _OPENING.fullmatch(chunk.comment.bare_line)
        assert opening
        self.opening = opening[1] or ""  # the list marker and the box
        self.lines = [opening[2], *document.source.lines[chunk.start + 1 : chunk.end]]

    @property
    def box(self) -> str:
        return self.opening.partition("[")[2].strip().lower()

    def rewritten(self, keys: Keys, opening: str = "", lines: list[str] | None = None) -> str:
        """Give its text with exactly these keys, and perhaps another opening and other lines."""
        first, *rest = lines or self.lines
        first = (opening or self.opening) + first
        changes = {k: keys.get(k) for k in (*self.keys, *keys) if keys.get(k) != self.keys.get(k)}
        comment = self.comment
        if first != comment.bare_line:
            comment = Comment(f"{first} " if comment.pairs else first, comment.pairs, "")
        elif not changes and rest == self.lines[1:]:
            return self.text
        first = comment.changed(changes) if any(keys.values()) else first
        return "".join(line + self.newline for line in (first, *rest))


def merged_keys(base: Keys, ours: Keys, theirs: Keys) -> dict[str, Value | None]:
    """Merge key by key. Where both changed one, a list takes both, and others go by their rule."""
    keys: dict[str, Value | None] = {}
    for name in {**ours, **theirs}:
        old, mine, other = (side.get(name) for side in (base, ours, theirs))
        try:
            keys[name] = merged(old, mine, other)
        except ClashError:
            rule = KEYS[name].merge if name in KEYS else None
            if isinstance(mine, list) or isinstance(other, list):
                keys[name] = merged_set(*map(_as_list, (old, mine, other))) or None
            elif rule:
                keys[name] = rule(mine, other) if mine and other else mine or other
            else:
                raise
    return keys


def _as_list(value: Value | None) -> list[str]:
    return [value] if isinstance(value, str) and value else list(value or ())


def changed_on_both(base: Version | None, ours: Version, theirs: Version) -> list[str]:
    """Merge an entry. Two new wordings are both kept, under one id, which `check` then names."""
    if base is None:  # both have it from one commit, which one of them has cherry-picked
        if wording(ours.item.text) != wording(theirs.item.text) or ours.item.rev != theirs.item.rev:
            return [ours.text, theirs.text]  # the rules for copies know the later one
        carrier = theirs if theirs.item.has_ended else ours
        return [carrier.rewritten(merged_keys({}, ours.keys, theirs.keys))]
    if base.text in (ours.text, theirs.text) or ours.text == theirs.text:
        return [merged(base.text, ours.text, theirs.text)]
    mine, other = _keys_beside(ours, theirs, base), _keys_beside(theirs, ours, base)
    keys = merged_keys(base.keys, mine, other)
    keys["id"] = keys.get("id") or base.keys.get("id")  # a revert of upkeep takes it off
    opening = (theirs if merged(base.box, ours.box, theirs.box) != ours.box else ours).opening
    try:
        lines = merged_lines(base.lines, ours.lines, theirs.lines)
    except ClashError:
        for new, old in ((ours, theirs), (theirs, ours)):
            if replaced_wording(new.item, old.item) and old.item.rev >= base.item.rev:
                return [new.rewritten(keys, opening)]
        current = {wording_mark(side.item.text) for side in (ours, theirs)}
        earlier = {*_as_list(keys.get("earlier")), wording_mark(base.item.text)} - current
        keys |= {"id": keys.get("id") or base.item.key, "earlier": sorted(earlier) or None}
        return [side.rewritten(keys, opening) for side in (ours, theirs)]
    return [(theirs if lines == theirs.lines else ours).rewritten(keys, opening, lines)]


def _keys_beside(side: Version, other: Version, base: Version) -> Keys:
    """Give a side's keys. The id that it gave a typed line yields to that of another wording."""
    kept_the_words = wording(side.item.text) == wording(base.item.text)
    if not base.item.has_id and kept_the_words and side.item.key == base.item.key != other.item.key:
        return {**side.keys, "id": other.keys.get("id") or side.keys.get("id")}
    return side.keys


def gone_from_one(base: Version, kept: Version) -> list[str]:
    """Merge an entry that one side has taken out of the file, perhaps to move or end it.

    If the other side has changed it, it stays, marked so that it outranks the unchanged copy.
    """
    changed = {k for k in (*base.keys, *kept.keys) if base.keys.get(k) != kept.keys.get(k)}
    is_reworded = wording(base.item.text) != wording(kept.item.text)
    if not (is_reworded or changed.difference(_STAMP) or base.box != kept.box):
        return []
    keys: dict[str, Value | None] = {"id": base.item.key, **kept.keys}
    if is_reworded:
        keys["earlier"] = list(dict.fromkeys([*kept.item.earlier, wording_mark(base.item.text)]))
    if (is_reworded or "valid_until" in changed) and kept.item.rev == base.item.rev:
        keys["rev"] = str(kept.item.rev + 1)
    return [kept.rewritten(keys)]


def with_own_id(copied: Version) -> list[str]:
    """Give a line that was copied from another, comment and all, the id that it is read with."""
    return [copied.rewritten({**copied.keys, "id": twin_id(copied.item)})]
