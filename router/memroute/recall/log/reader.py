"""Reading a store's commits as changes to its entries."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from memroute.markdown.checksum import unless_brief
from memroute.markdown.document import Document
from memroute.markdown.excerpts import UNCHECKED_MARGINS, FileReader
from memroute.model.config import Config
from memroute.model.entry import StoredEntry
from memroute.model.store import ARCHIVE, Store
from memroute.project.versions import Blobs, Commit, Versions
from memroute.rules.differences import Difference, differences
from memroute.store.walk import is_markdown

Files = dict[str, tuple[bytes, bytes]]  # by name, the bytes before and after; none for no file

_COMMITS_AT_ONCE = 50
_MOST_SOUGHT = 50  # ids; with more, it is quicker to parse the files whole


class Reader:
    """Compares versions of one store. `unread` counts those whose files git could not give."""

    def __init__(self, store: Store, config: Config, versions: Versions) -> None:
        self.versions = versions
        self.unread = 0
        self._lists = {category.file.lower() for category in config.categories.values()}
        self._reader = lru_cache(maxsize=16)(
            lambda file: FileReader(store, file, config, margins=UNCHECKED_MARGINS)
        )

    def of_commits(self, commits: Sequence[Commit]) -> Iterator[tuple[Commit, list[Difference]]]:
        """Yield what each commit did. A merge did only what none of its parents had."""
        for at in range(0, len(commits), _COMMITS_AT_ONCE):
            some = commits[at : at + _COMMITS_AT_ONCE]
            changed = self.versions.changed_in(some)
            sides = {
                commit: [self._with_archives(blobs, commit) for blobs in by_parent]
                for commit, by_parent in changed.items()
            }
            raws = self._read([blobs for by_parent in sides.values() for blobs in by_parent])
            for commit in some:
                self.versions.check_time()
                yield commit, self._against_all(sides.get(commit.id, []), raws)

    def since(self, bases: Sequence[str], commit: str) -> list[Difference]:
        """List how a commit differs from every one of `bases`, in which "" is an empty store."""
        changed = (self.versions.changed_between(base, commit) for base in bases)
        sides = [self._with_archives(blobs, commit) for blobs in changed]
        return self._against_all(sides, self._read(sides))

    def compare(self, files: Files) -> list[Difference]:
        """List the differences. Of a file that has not changed, or is long, little is read."""
        files = {
            file: (unless_brief(file, old), unless_brief(file, new))
            for file, (old, new) in files.items()
            if _is_memory(file)
        }
        read = [self._reader(f).both(old, new) for f, (old, new) in files.items() if old != new]
        found = _differences(read)
        if _has_every_copy(read, files, found):
            return found
        return _differences([(*map(self._reader(f).whole, pair),) for f, pair in files.items()])

    def _with_archives(self, blobs: Blobs, commit: str) -> Blobs:
        """Add each list's archive. A line that a merge brought back may have ended there."""
        archives = [f"{ARCHIVE}/{file}" for file in blobs if file.lower() in self._lists]
        names = {file: f"{commit}:{self.versions.prefix}{file}" for file in archives}
        return {file: (name, name) for file, name in names.items()} | blobs

    def _read(self, sides: list[Blobs]) -> dict[str, bytes]:
        pairs = (pair for blobs in sides for file, pair in blobs.items() if _is_memory(file))
        return {"": b"", **self.versions.read(name for pair in pairs for name in pair)}

    def _against_all(self, sides: list[Blobs], raws: dict[str, bytes]) -> list[Difference]:
        found: list[Difference] = []
        for number, blobs in enumerate(sides):
            changed = [p for file, p in blobs.items() if p[0] != p[1] and _is_memory(file)]
            if not all(name in raws for pair in changed for name in pair):
                self.unread += 1
                return []
            files = {f: (raws.get(old, b""), raws.get(new, b"")) for f, (old, new) in blobs.items()}
            others = self.compare(files)
            ids = {each.item.id for each in others}
            if not (found := [each for each in found if each.item.id in ids] if number else others):
                break
        return found


def _differences(versions: Sequence[Sequence[Document]]) -> list[Difference]:
    def items(side: int) -> list[StoredEntry]:
        return [item for pair in versions for item in pair[side].items]

    return differences(items(0), items(1))


def _has_every_copy(
    read: Sequence[Sequence[Document]], files: Files, found: list[Difference]
) -> bool:
    """Tell whether the entries that differ have no copy in what was not read."""
    ids = {item.key for each in found for item in (each.item, each.was) if item}
    shown = {after.file: "\n".join(after.source.lines) for _, after in read}
    return len(ids) <= _MOST_SOUGHT and all(
        shown.get(file, "").count(f"id={key}") >= new.count(f"id={key}".encode())
        for file, (_, new) in files.items()
        for key in ids
    )


def _is_memory(file: str) -> bool:
    return is_markdown(file) and "/." not in f"/{file}"
