"""What a merge by line has got wrong, found by comparing its result with what each side did."""

from collections.abc import Callable, Iterator

from memroute.model.entry import GENERAL, StoredEntry
from memroute.model.record import Record
from memroute.rules.copies import resolve_all, wording
from memroute.rules.three_way import ClashError, merged_lines, merged_set, origins

_BY_DATE = ("expired", "auto-closed")
_LISTS = ("tags", "files", "on", "on_error")
_SINGLE = (
    *("status", "category", "heading", "valid_until"),
    *("always", "guard", "holds_while", "outcome", "agent"),
)
_QUOTED = 120


class Clash(Record):
    """A copy in a merge's result, and what the merge did to it. It may be a hidden one."""

    item: StoredEntry
    fault: str
    is_hidden: bool = False


class State:
    """The copies in some files at one commit: those that are `read`, and the `hidden` ones."""

    def __init__(self, items: list[StoredEntry]) -> None:
        verdicts = resolve_all(items, came_back=True)
        self.read = [copy for copy, is_hidden in verdicts if not is_hidden]
        self.hidden = [copy for copy, is_hidden in verdicts if is_hidden]


class _Versions:
    """One entry in the base and on each side, where it is there."""

    def __init__(self, base: StoredEntry | None = None) -> None:
        self.base = base
        self.sides: list[StoredEntry] = []

    @property
    def changed_wordings(self) -> list[str]:
        """List the texts that the result needs: each side's new one, or both changes in one."""
        old = self.base and wording(self.base.text)
        texts = [side.text for side in self.sides if side.text and wording(side.text) != old]
        if self.base and len(texts) == 2:
            try:
                lines = merged_lines(*(text.split("\n") for text in (self.base.text, *texts)))
            except ClashError:
                return texts
            return ["\n".join(lines)]
        return texts


def fingerprint(item: StoredEntry) -> tuple[object, ...]:
    """Give what stays the same until someone changes an entry, or says it again."""
    return wording(item.text), item.seen, *(_value(item, name) for name in (*_SINGLE, *_LISTS))


def clashes(
    base: State,
    ours: State,
    theirs: State,
    result: State,
    is_united: Callable[[str], bool],
    is_rebase: bool,
) -> Iterator[Clash]:
    """Yield what is wrong in `result`. A file that is not united had its conflicts shown by git.

    A rebase goes through each commit of one side, and so may leave words that only those had.
    """
    entries = _entries(base, ours, theirs)
    by_id: dict[str, list[StoredEntry]] = {}
    by_wording: dict[str, list[StoredEntry]] = {}
    for item in result.read:
        by_id.setdefault(item.id, []).append(item)
        by_wording.setdefault(wording(item.text), []).append(item)
    meant: set[str] = set()
    known = {item.id for state in (base, ours, theirs) for item in state.read}
    for entry in entries:
        versions = [*entry.sides, *filter(None, [entry.base])]
        wordings = [wording(text) for text in entry.changed_wordings]
        meant.update(wordings, (wording(version.text) for version in versions))
        found = [item for version in versions for item in by_id.get(version.id, ())]
        if not all(version.has_id for version in versions):
            # Under another heading, or with both changes in it, a typed line has another id.
            own = {*wordings, *(wording(version.text) for version in versions)}
            found += [i for words in own for i in by_wording.get(words, ()) if i.id not in known]
        lost = [words for words in wordings if words not in by_wording]
        for copy in result.hidden if lost else ():
            if wording(copy.text) in lost:
                fault = "hid this new wording behind another copy of its id"
                yield Clash(item=copy, fault=fault, is_hidden=True)
        if any(is_united(item.file) or item.archived for item in found):
            yield from _clashes_of(entry, found, lost)
    lines = {line.strip() for side in (*ours.read, *theirs.read) for line in side.text.split("\n")}
    for item in result.read:
        is_blend = all(line.strip() in lines for line in item.text.split("\n"))
        if (is_blend or is_rebase) and wording(item.text) not in meant and is_united(item.file):
            yield Clash(item=item, fault="left this entry in words that neither side has")


def _entries(base: State, ours: State, theirs: State) -> list[_Versions]:
    """Gather the versions of each entry."""
    old = [_Versions(item) for item in base.read]
    new: dict[str, _Versions] = {}
    for side in (ours.read, theirs.read):
        in_base = origins(base.read, side)
        for at, item in enumerate(side):
            entry = old[in_base[at]] if at in in_base else new.setdefault(item.id, _Versions())
            entry.sides.append(item)
    return [*old, *new.values()]


def _clashes_of(entry: _Versions, found: list[StoredEntry], lost: list[str]) -> Iterator[Clash]:
    base, sides, item = entry.base, entry.sides, found[0]
    if base and len(sides) < 2:
        if not item.has_ended:
            yield Clash(item=item, fault="kept this entry, which one side had removed")
        return
    if len({copy.id for copy in found}) > 1:  # two that share a written id are named as that
        for copy in found if len({copy.key for copy in found}) > 1 else ():
            if not copy.has_ended:
                yield Clash(item=copy, fault="left this entry twice, or in two wordings")
        return
    is_ended = item.has_ended and any(
        side.has_ended and not (base and base.has_ended) for side in sides
    )
    if not item.text or (is_ended and item.status not in _BY_DATE) or not (base or len(sides) == 1):
        return  # an ending holds, whatever else the other side did
    is_theirs = any(wording(item.text) == wording(v.text) for v in (*sides, base or sides[0]))
    if lost and is_theirs and not is_ended:
        yield Clash(item=item, fault=f"dropped the wording {lost[0][:_QUOTED]!r}")
    faults = []
    for name in ("valid_until",) if is_ended else (*_LISTS, *_SINGLE):
        has = _value(item, name)
        old, *values = (_value(version, name) for version in (base or sides[0], *sides))
        wanted = [value for value in values if value != old] or [old]
        if name == "status":  # what a date ended, a person may have kept going
            wanted = [value for value in wanted if value[0] not in _BY_DATE]
        if name in _LISTS and len(wanted) == 2:
            wanted = [tuple(sorted(merged_set(old, *wanted)))]
        # Any other value was typed by whoever made the commit, unless its place gives it.
        is_gits = has in (old, *values) or name in ("status", "heading")
        if is_gits and (dropped := [value for value in wanted if value != has]):
            faults.append(f"its {name} as {_spelt(has)}, where one side has {_spelt(dropped[0])}")
    if faults:
        yield Clash(item=item, fault=f"left {'; '.join(faults)}")


def _value(item: StoredEntry, name: str) -> tuple[str, ...]:
    """Give a field as a tuple of texts, which is empty for no value."""
    value = getattr(item, name)
    if name == "heading" and value in ("", GENERAL):
        return ()
    return tuple(sorted(value)) if name in _LISTS else (str(value),) * bool(value)


def _spelt(value: tuple[str, ...]) -> str:
    return repr(", ".join(value)) if value else "none"
