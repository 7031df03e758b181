"""`log`: the changes to the project's entries, from git and from the files not yet committed."""

import os
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from heapq import merge
from itertools import islice

from memroute.model import dates
from memroute.model.entry import StoredEntry
from memroute.model.errors import MemrouteError, NoProjectError, UsageError
from memroute.model.results import Change, Entry
from memroute.model.store import Store
from memroute.project.git import GitError
from memroute.project.versions import Commit, Versions
from memroute.recall.log.reader import Reader
from memroute.rules import reasons
from memroute.rules.differences import Difference, differences
from memroute.store.journal import read_file
from memroute.store.walk import Listing
from memroute.store.workspace import Workspace
from memroute.text.display import counted

_UNSHALLOW = "`git fetch --unshallow` gets the rest"


def log(workspace: Workspace, since: str | None, limit: int | None) -> list[Change]:
    if limit is not None and (not hasattr(limit, "__index__") or limit < 1):
        raise UsageError(f"the limit must be a whole number, 1 or more, not {limit!r}")
    stores = [store for store in workspace.project.stores if store.scope == "project"]
    if not stores:
        raise NoProjectError("this folder is no project, so it has no log. Name one with -C DIR.")
    logs = [_StoreLog(workspace, store).changes(since) for store in stores]
    return list(islice(merge(*logs, key=lambda change: change.date or "", reverse=True), limit))


class _StoreLog:
    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._versions = Versions(store)
        self._reader = Reader(store, workspace.config, self._versions)

    def changes(self, since: str | None) -> Iterator[Change]:
        """Yield the changes, the newest first. Commits are read only as far as they are wanted."""
        if cause := self._without_git():
            day = self._day(since, f"{cause}, so give a date")
            unknown = "authors, edits and moves are unknown"
            self._workspace.warn(f"{cause}, so {unknown}. These are the entries' own dates.")
            yield from self._by_own_dates(differences([], self._today), day)
            return
        base = self._versions.commit(since or "")
        day = "" if base else self._day(since, self._unknown_ref(since))
        head = self._versions.commit("HEAD")
        yield from (each for each in self._uncommitted(head) if (each.date or "") >= day)
        commits = self._versions.commits(head, *[f"^{base}"] * bool(base)) if head else []
        cut_off = self._cut_off(commits, day)
        wanted = [c for c in commits if c.date >= day and c not in cut_off]
        for commit, found in self._reader.of_commits(wanted):
            yield from (self._change(d, commit.date, commit.author, commit.id) for d in found[::-1])
        if cut_off:
            yield from self._by_own_dates(self._reader.since([""], cut_off[0].id), day)
        if unread := self._reader.unread:
            self._workspace.warn(
                f"this clone lacks the files of {counted(unread, 'commit')}, so their changes are "
                "left out. In a partial clone, `git log -p .memory` fetches them."
            )

    def _without_git(self) -> str | None:
        if not self._versions.is_in_git:
            return "this project is not in git"
        try:
            return None if self._versions.is_readable() else "git can't read this repository"
        except GitError:
            return "git can't be run"

    def _unknown_ref(self, since: str | None) -> str:
        if since is not None and self._versions.is_shallow():
            return f"this clone is shallow, and has no such commit: {_UNSHALLOW}"
        return "git knows no such commit; give one such as origin/main or HEAD~5"

    def _day(self, since: str | None, as_ref: str) -> str:
        try:
            return "" if since is None else dates.parse_date(since)
        except ValueError as error:
            raise UsageError(f"--since: {error}. As for a ref, {as_ref}") from None

    def _cut_off(self, commits: list[Commit], day: str) -> list[Commit]:
        """Find where a shallow clone ends. Such a commit seems to add all that it holds."""
        roots = [commit for commit in commits if not commit.parents and commit.date >= day]
        if not roots or not self._versions.is_shallow():
            return []
        self._workspace.warn(
            f"this clone is shallow, so who changed what up to {roots[0].date} is unknown, and "
            f"those entries have only their own dates. {_UNSHALLOW}."
        )
        return roots

    def _uncommitted(self, head: str) -> list[Change]:
        blobs = self._versions.files(head) if head else {}
        old = self._versions.read(blobs.values())
        on_disk = Listing(self._store).files
        files = {}
        for file in sorted({*blobs, *on_disk}):
            if os.path.islink(self._store.path(file)):  # git has the link, and not its text
                continue
            try:
                now = read_file(self._store, file) or b""
            except MemrouteError as error:
                self._workspace.warn(str(error))
            else:
                files[file] = old.get(blobs.get(file, ""), b""), now
        found = self._reader.compare(files)[::-1]
        author = (self._versions.user()[0] or None) if found else None
        changes = [self._change(each, self._written(each.item), author, None) for each in found]
        return sorted(changes, key=lambda change: change.date or "", reverse=True)

    def _written(self, item: StoredEntry) -> str:
        today = self._workspace.today
        if self._workspace.today_is_set or not os.path.exists(item.path):
            return today
        return min(today, date.fromtimestamp(os.path.getmtime(item.path)).isoformat())

    def _by_own_dates(self, found: list[Difference], day: str) -> list[Change]:
        """List changes of which nothing is known but what the entries say."""
        changes = [
            self._change(each, each.item.ended if each.item.has_ended else each.item.valid_from)
            for each in found[::-1]
        ]
        changes = [change for change in changes if (change.date or "") >= day]
        return sorted(changes, key=lambda change: change.date or "", reverse=True)

    def _change(
        self,
        found: Difference,
        day: str | None,
        author: str | None = None,
        commit: str | None = None,
    ) -> Change:
        entry = self._entry(found.item)
        return Change(change=found.change, entry=entry, author=author, date=day, commit=commit)

    def _entry(self, item: StoredEntry) -> Entry:
        """Give an entry as a change left it, at today's place. What was purged has no words."""
        now = self._by_id.get(item.id)
        if now is None:
            copies = self._workspace.index.copies(item.store, item.key)
            item = next(filter(reasons.was_purged, copies), item.replace(line=0))
        else:
            item = item.replace(file=now.file, line=now.line)
        entry = self._workspace.entry(item)
        return entry if now and now.text == item.text else entry.replace(outdated=None)

    @cached_property
    def _today(self) -> list[StoredEntry]:
        return self._workspace.index.items([self._store.folder])

    @cached_property
    def _by_id(self) -> dict[str, StoredEntry]:
        return {item.id: item for item in self._today}
