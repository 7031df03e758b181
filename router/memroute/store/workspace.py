"""What one call works with: the stores, their configuration, today's date and the index."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property

from memroute.model import dates
from memroute.model.entry import StoredEntry
from memroute.model.errors import MemrouteError, NotFoundError, UsageError
from memroute.model.hints import TYPE_CHECKING, Any
from memroute.model.results import Entry
from memroute.model.store import BRIEF_NAMES, SCOPES, SHARED, Store, is_within
from memroute.project.config import load_config
from memroute.project.paths import as_on_disk, plain
from memroute.project.stores import locate
from memroute.rules import reasons, status
from memroute.store.index.index import Index
from memroute.store.walk import Listing
from memroute.text.credentials import mask
from memroute.text.display import encodable

if TYPE_CHECKING:
    from memroute.store.checking.checker import Checker
    from memroute.store.journal import Writes


class Workspace:
    """Made anew for each call of `Memory`, so that a change to any file shows in the next one."""

    def __init__(
        self,
        start: str,
        warn: Callable[[str], None] | None = None,
        progress: Callable[[int, int], None] | None = None,
        timeout: float = 60,
        planned: Mapping[str, dict[str, Any]] | None = None,
        team_only: bool = False,
    ) -> None:
        self.start = start
        self.timeout = timeout
        self.project = locate(start)
        if team_only:
            self.project = self.project.replace(stores=[self.project.store("project")])
        self.config = load_config(self.project.config_paths(), planned)
        self.project = self.project.with_sources(self.config.sources)
        self.project = self.project.with_shared(self.config.shared)
        self.store_names = {store.folder: store.name for store in self.project.shared}
        self._source_folders = {store.folder for store in self.project.sources}
        self.today = dates.today()
        self.today_is_set = bool(os.environ.get("MEMROUTE_TODAY"))
        self.index = Index(self.project, self.config, progress, timeout / 2)
        self._on_warning = warn
        self._progress = progress
        self.git_seconds: float | None = None  # a hook has little time for git
        self.writes: Writes = {}  # those of the running job, for the journal
        self.change_id = os.urandom(6).hex()  # all that one workspace writes is undone as one
        for problem in self.config.problems:
            self.warn(f"{problem.path}:{problem.line}: {problem.message}")

    def reopened(
        self, planned: Mapping[str, dict[str, Any]], team_only: bool = False
    ) -> "Workspace":
        """Open a silent workspace on the settings as they now are, with what is `planned`.

        With `team_only`, it sees no private or global memory, setting or template.
        """
        workspace = Workspace(self.start, None, self._progress, self.timeout, planned, team_only)
        if team_only:
            workspace.index.start_from(self.index)
        elif planned:
            workspace.index.keep_in_memory()
        return workspace

    def at(self, folder: str) -> "Workspace":
        """Open a silent workspace on another folder."""
        return Workspace(folder, None, self._progress, self.timeout)

    def close(self) -> None:
        self.index.close()

    def warn(self, message: str) -> None:
        if self._on_warning:
            self._on_warning(mask(message))

    def store_of(self, item: StoredEntry) -> Store:
        """Get the store to write to for a change to this entry, and refuse one from `sources`."""
        store = self.store_at(item.store)
        if not store.writable:
            raise MemrouteError(
                f"{item.path}:{item.line} is in one of the `sources`, which are never written. "
                f"Edit it there, or override it: memroute remember TEXT --supersedes {item.id}"
            )
        return store

    def store_at(self, folder: str) -> Store:
        return next(store for store in self.project.readable if store.folder == folder)

    def is_stored(self, item: StoredEntry) -> bool:
        """Tell whether an entry lies in a store, and not in one of the `sources`."""
        return item.store not in self._source_folders

    def is_own(self, item: StoredEntry) -> bool:
        """Tell whether an entry is this project's to look after: in no source or shared store."""
        return item.scope != SHARED and self.is_stored(item)

    def folders(self, scope: str | None) -> list[str]:
        """List the store folders of a scope. For None the list is empty, which stands for all."""
        if scope is None:
            return []
        if scope == SHARED and self.project.shared:
            return list(self.store_names)
        named = self.project.store(scope)
        of_scope = [store.folder for store in self.project.readable if store.scope == scope]
        return of_scope if scope in SCOPES else [named.folder]

    def with_status(self, item: StoredEntry) -> StoredEntry:
        """Give the entry with its status today. A store's entry can override a source's."""
        item = status.as_of(item, self.today, self.config)
        if not self.is_stored(item) and not item.has_ended and (new := self._override(item)):
            reason = reasons.replaced_by(new.id)
            return item.replace(status="superseded", ended=new.valid_from, reason=reason)
        return item

    def _override(self, old: StoredEntry) -> StoredEntry | None:
        """Find the active entry that stands in this one's place, perhaps through several others."""
        waiting = list(filter(None, (old.id, old.was)))
        seen = set(waiting)
        while waiting:
            for item in self.index.successors(waiting.pop()):
                if status.as_of(item, self.today, self.config).status == "active":
                    return item
                if item.id not in seen:
                    seen.add(item.id)
                    waiting.append(item.id)
        return None

    @cached_property
    def checker(self) -> "Checker":
        from memroute.store.checking.checker import Checker

        return Checker(self.project.root, self.index, self.today, self.git_seconds)

    def holds(self, item: StoredEntry) -> bool:
        """Tell whether an entry's `holds_while`, if it has one, is met in this work tree."""
        return not item.holds_while or self.checker.tree.holds(item.holds_while)

    def outdated(self, item: StoredEntry) -> str | None:
        """Say what the code says against a current entry, if anything."""
        claims = status.is_current(item) and self.index.claims(item)
        return self.checker.sentence(claims) if claims else None

    def open_work(self, within: Collection[str] = ()) -> list[StoredEntry]:
        """List the open work in these store folders, or else in all but the shared stores."""
        return [
            item
            for item in self.index.unended_work()
            if (item.store in within if within else item.scope != SHARED)
            and status.is_open(self.with_status(item))
        ]

    def unended(self, entry_id: str | None) -> StoredEntry | None:
        """Get the store's entry that has exactly this id, unless it is gone or has ended."""
        matches = filter(self.is_stored, self.named(entry_id))
        return next((item for item in matches if not self.with_status(item).has_ended), None)

    def saying(self, folder: str, text: str) -> list[StoredEntry]:
        """List the entries of one store that say this text, and have not ended."""
        from memroute.text.compare.repeats import is_repeat

        return [
            item
            for item in self.index.with_text(folder, text)
            if is_repeat(item.text, text) and not self.with_status(item).has_ended
        ]

    def named(self, entry_id: str | None) -> list[StoredEntry]:
        """List the entries that have exactly this id, or else those that once had it."""
        if not entry_id:
            return []
        found = [item for item in self.index.with_id(entry_id) if item.id == entry_id]
        return found or [i for i in self.index.with_former_id(entry_id) if i.was == entry_id]

    def file_stats(self) -> list[os.stat_result]:
        listings = self.index.listings[: len(self.project.stores)] or map(
            Listing, self.project.stores
        )
        files = (pair for listing in listings for pair in listing.files.items())
        return [found for file, found in files if file not in BRIEF_NAMES]

    def find(self, given: str, tombstones: bool = False) -> StoredEntry:
        """Get the entry whose id is, or starts with, `given`. `tombstones` finds purged ones."""
        wanted = given.strip().lower()
        if not wanted:
            raise UsageError("the id is empty; `memroute list` shows the ids")
        found = self.index.with_id(encodable(wanted))
        found = [item for item in found if item.id == wanted] or found
        found = found or self.index.with_former_id(encodable(wanted))
        if tombstones and not found:
            found = [c for s in self.project.writable for c in self.index.copies(s.folder, wanted)]
        if not found and (other := self._in_sibling(wanted)):
            raise NotFoundError(
                f"{other.id} is only on the branch {other.branch}, at {other.path}:{other.line}. "
                "Change it in that worktree, or merge first"
            )
        if not found:
            raise NotFoundError(f"no entry has the id {given!r}; `memroute search WORDS` shows ids")
        ids = sorted({item.id for item in found})
        if len(ids) > 1:
            raise NotFoundError(f"{given!r} starts several ids ({', '.join(ids[:6])}); type more")
        return min(found, key=lambda item: item.has_ended)

    def find_to_read(self, given: str) -> StoredEntry:
        """Like `find`, but an entry that only a sibling worktree has will do."""
        try:
            return self.find(given)
        except NotFoundError:
            wanted = given.strip().lower()
            if not self.index.with_id(encodable(wanted)) and (other := self._in_sibling(wanted)):
                return other
            raise

    def _in_sibling(self, prefix: str) -> StoredEntry | None:
        self.index.include_siblings()
        found = [item for item in self.index.of_siblings() if item.id.startswith(prefix)]
        return found[0] if len(found) == 1 else None

    def entries(self, wanted: Iterable[tuple[str, str]]) -> list[Entry]:
        """Read entries afresh by store folder and id, with the lines that they are on now."""
        return [
            self.entry(item)
            for folder, entry_id in dict.fromkeys(wanted)
            for item in self.index.with_id(entry_id)
            if (item.store, item.id) == (folder, entry_id)
        ]

    def entry_in(self, folder: str, entry_id: str) -> Entry:
        """Read afresh an entry that was just written."""
        for entry in self.entries([(folder, entry_id)]):
            return entry
        raise NotFoundError(f"{entry_id} was written, but another program has removed it since")

    def entry(self, item: StoredEntry) -> Entry:
        """Turn a stored entry into a result. `Memory` masks it on its way out."""
        item = self.with_status(item)
        return Entry(
            id=item.id,
            text=item.text,
            heading=item.heading or None,
            category=item.category,
            scope=item.scope,
            store=self.store_names.get(item.store),
            branch=item.branch,
            status=item.status,
            path=item.path,
            line=item.line,
            valid_from=item.valid_from,
            valid_until=item.valid_until,
            ended=item.ended,
            reason=item.reason,
            tags=list(item.tags),
            files=list(item.files),
            outcome=item.outcome,
            agent=item.agent,
            seen=item.seen,
            last_seen=item.last_seen,
            supersedes=item.supersedes,
            recurring=status.is_recurring(item),
            stale=status.is_stale(item, self.today, self.config),
            summary=item.summary or item.text,
            always=bool(item.always),
            on=list(item.on),
            on_error=list(item.on_error),
            guard=item.guard,
            holds_while=item.holds_while,
            not_secret=item.not_secret,
            outdated=self.outdated(item),
            disagrees_with=dict(item.disagrees_with),
        )

    def user_path(self, given: str) -> str:
        """Make a path as the user typed it absolute."""
        return os.path.abspath(os.path.join(self.start, os.path.expanduser(plain(given))))

    def project_path(self, given: str) -> str:
        """Spell a path as memories do: from the work tree's root, with forward slashes."""
        root = self.project.root
        given = plain(given).replace("\\", "/")
        path = os.path.abspath(os.path.join(self.start, given))
        if root and not os.path.lexists(path) and os.path.lexists(os.path.join(root, given)):
            path = os.path.abspath(os.path.join(root, given))
        for spelling in (path, os.path.realpath(path)):
            if root and is_within(spelling, root):
                return as_on_disk(spelling, root)
        drive = os.path.splitdrive(given)[0]
        return f"{drive.upper()}/{as_on_disk(path, drive + os.sep)}" if drive else given

    def path_or_glob(self, given: str) -> str:
        """Spell a value of `--file` as memories do. A glob counts from the root, as it is typed."""
        from memroute.text import globs

        given = plain(given).replace(os.sep, "/")
        if not globs.is_glob(given) or os.path.lexists(self.user_path(given)):
            return self.project_path(given)
        if cause := globs.refusal(given):
            raise UsageError(cause)
        return self.project_path(given) if os.path.isabs(given) else given.removeprefix("./")

    def condition(self, given: str) -> str:
        """Spell a value of `--holds-while` as memories do, and refuse one that can't be tested."""
        from memroute.model.claims import split_condition

        path, text = split_condition(given)
        holds_while = (path and self.project_path(path)) + f":{text}" * bool(text)
        if cause := self.checker.tree.refusal(holds_while):
            raise UsageError(f"--holds-while: {cause}. Give PATH or PATH:TEXT, within the project")
        return holds_while
