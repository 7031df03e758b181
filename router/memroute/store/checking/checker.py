"""What the work tree says against an entry's claims."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from memroute.model.claims import Claims, Fate, Outdated, split_condition
from memroute.model.hints import TYPE_CHECKING
from memroute.project.work_tree import WorkTree
from memroute.store.index.index import Index
from memroute.text.display import clip

if TYPE_CHECKING:
    from memroute.store.checking.fates import Fates
    from memroute.text.constants.defined import Definition

_MOST_TOLD = 2


class Checker:
    """The checks of one call. They read files, and ask git only of a path that is missing."""

    def __init__(self, root: str | None, index: Index, today: str, seconds: float | None) -> None:
        self.tree = WorkTree(root)
        self._index, self._today, self._seconds = index, today, seconds

    @cached_property
    def fates(self) -> "Fates":
        from memroute.store.checking.fates import Fates

        return Fates(self.tree, self._index, self._today, self._seconds)

    def sentence(self, claims: Claims) -> str | None:
        """Say in one sentence what is outdated, if anything is."""
        found = [each.sentence for each in self.findings(claims)]
        more = f", and {len(found) - _MOST_TOLD} more" * (len(found) > _MOST_TOLD)
        return "; ".join(found[:_MOST_TOLD]) + more or None

    def findings(self, claims: Claims) -> Iterator[Outdated]:
        if claims.holds_while and not self.tree.holds(claims.holds_while):
            yield self._failed_condition(claims.holds_while)
        elif self.tree.root:
            for name, stated in claims.constants:
                if found := self._changed_constant(claims, name, stated):
                    yield found
            for path in (*claims.files, *claims.paths):
                if found := self.lost_path(claims, path):
                    yield found

    def lost_path(self, claims: Claims, name: str) -> Outdated | None:
        """Report a path that is gone or renamed, unless the entry may mean another that exists."""
        spellings = claims.spellings(name)
        if any(map(self.tree.exists, spellings)):
            return None
        fates = [self.fates.of(path) for path in spellings]
        is_tied = name in claims.files
        if any(fate.state == "ignored" for fate in fates) or (fates[-1].alike and not is_tied):
            return None
        for fate in fates:
            if fate.was:
                return _lost(name, fate)
        # Without git, a path whose folder is still there most likely stood in it.
        is_sure = is_tied or (not self.tree.exists(".git") and self._has_folder(name))
        is_gone = is_sure and not fates[-1].alike
        return _lost(name, Fate(state="deleted")) if is_gone else None

    def _has_folder(self, path: str) -> bool:
        return "/" in path and self.tree.exists(path.rpartition("/")[0])

    def _failed_condition(self, holds_while: str) -> Outdated:
        path, text = split_condition(holds_while)
        if text and self.tree.exists(path):
            sentence = f'it holds only while {path} contains "{clip(text, 60)}", which it does not'
        else:
            sentence = f"it holds only while {path} exists, which it does not"
        return Outdated(kind="holds-while", subject=holds_while, sentence=sentence, path=path)

    def _changed_constant(self, claims: Claims, name: str, stated: str) -> Outdated | None:
        from memroute.text.constants.values import differ, value_of

        found = self._definitions(claims, name)
        if len(found) != 1 or not (value := found[0].value):
            return None
        if not differ(name, value_of(stated), value):
            return None
        path, line, shown = found[0].path, found[0].line, found[0].shown
        now = f"is {shown}" if shown else "has another value"
        sentence = f"{name} {now} in {path}:{line}"
        return Outdated(kind="changed-constant", subject=name, sentence=sentence, path=path)

    def _definitions(self, claims: Claims, name: str) -> list["Definition"]:
        from memroute.text.constants.defined import definitions

        paths = dict.fromkeys(path for name in claims.places for path in self._places(claims, name))
        return [
            definition
            for path in paths
            if not path.endswith((".md", ".mdc", ".rst", ".txt"))
            for definition in definitions(name, path, self.tree.read(path) or "")
        ]

    def _places(self, claims: Claims, name: str) -> Sequence[str]:
        """List the files that a name may mean today."""
        for path in claims.spellings(name):
            if self.tree.exists(path):
                return [path]
        fate = self.fates.of(name)
        return [fate.now] if fate.now else fate.alike


def _lost(name: str, fate: Fate) -> Outdated:
    kind = "renamed-file" if fate.now else "missing-file"
    sentence = f"{name} is now {fate.now}" if fate.now else f"{name} is gone"
    return Outdated(kind=kind, subject=name, sentence=sentence, path=fate.was, now=fate.now)
