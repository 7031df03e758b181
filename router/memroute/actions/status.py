"""`status`: the stores, their counts, the latest changes, and warnings."""

import os
from collections import Counter
from collections.abc import Iterator

from memroute.actions.check import check
from memroute.actions.lost import lost
from memroute.model.entry import FILLER, StoredEntry
from memroute.model.results import Status, StoreStatus, Worktree
from memroute.model.store import BRIEF_NAMES, SET_ASIDE, Store
from memroute.project.git import git
from memroute.project.worktrees import siblings
from memroute.recall.brief import briefs
from memroute.rules import status as rules
from memroute.rules.handoffs import mark
from memroute.store.workspace import Workspace
from memroute.text.display import counted

_LATEST = 5


def status(workspace: Workspace) -> Status:
    everything = list(map(workspace.with_status, workspace.index.items()))
    items = list(filter(workspace.is_stored, everything))
    adopted = [item for item in everything if not workspace.is_stored(item)]
    current = [item for item in items if rules.is_current(item)]
    own = list(filter(workspace.is_own, current))
    counts = Counter(item.category for item in own)
    return Status(
        project=workspace.project.folder,
        stores=[_store_status(store, items) for store in workspace.project.writable],
        categories={name: counts[name] for name in workspace.config.categories},
        open_work=sum(item.work for item in own),
        stale=sum(rules.is_stale(item, workspace.today, workspace.config) for item in own),
        proposed=sum(item.status == "proposed" for item in current),
        latest=[workspace.entry(item) for item in _latest(workspace, items)],
        problems=len(check(workspace)),
        index=workspace.index.path,
        warnings=_warnings(workspace, items),
        lost=lost(workspace),
        worktrees=list(_worktrees(workspace)),
        adopted=sum(rules.is_current(item) and item.weight > FILLER for item in adopted),
    )


def _store_status(store: Store, items: list[StoredEntry]) -> StoreStatus:
    own = [item for item in items if item.store == store.folder]
    return StoreStatus(
        scope=store.scope,
        path=store.folder,
        exists=store.exists,
        current=sum(map(rules.is_current, own)),
        ended=sum(item.has_ended for item in own),
        uncommitted=_uncommitted(store) if store.exists and not store.trusted else [],
        name=store.name,
    )


def _worktrees(workspace: Workspace) -> Iterator[Worktree]:
    workspace.index.include_siblings()
    for sibling in siblings(workspace.project):
        stores = [store for store in sibling.stores(workspace.project) if store.exists]
        if not (stores and sibling.is_there):
            continue
        items = workspace.index.of_siblings([store.folder for store in stores])
        files = [path for store in stores for path in _uncommitted(store)]
        files = [path for path in files if os.path.basename(path) not in BRIEF_NAMES]
        entries = [workspace.entry(i) for i in items if rules.is_current(workspace.with_status(i))]
        if entries or files:
            yield Worktree(
                path=sibling.folder, branch=sibling.branch, entries=entries, uncommitted=files
            )


def _uncommitted(store: Store) -> list[str]:
    listed = git(store.folder, "status", "--porcelain", "-z", "--no-renames", "-uall", "--", ".")
    top = listed and git(store.folder, "rev-parse", "--show-toplevel").removesuffix("\n")
    return [os.path.normpath(os.path.join(top, line[3:])) for line in listed.split("\0") if line]


def _latest(workspace: Workspace, items: list[StoredEntry]) -> list[StoredEntry]:
    """Pick the latest changes. Entries carry no times, so within a day the newest file leads."""
    written = {
        (listing.store.folder, file): found.st_mtime_ns
        for listing in workspace.index.listings
        for file, found in listing.files.items()
    }

    def when(item: StoredEntry) -> tuple[str, int, int]:
        day = min(workspace.today, max(item.ended or "", rules.last_mention(item) or ""))
        return day, written.get((item.store, item.file), 0), item.line

    own = (item for item in items if item.has_id and workspace.is_own(item))
    saved = (item for item in own if not (item.handoff and mark(item).session))  # by a hook
    return sorted(saved, key=when, reverse=True)[:_LATEST]


def _warnings(workspace: Workspace, items: list[StoredEntry]) -> list[str]:
    warnings = list(filter(None, [briefs.pins_warning(workspace)]))
    if left_out := briefs.over_all_scopes(workspace).critical_omitted:
        warnings.append(
            f"the brief has no room for {counted(left_out, 'critical entry', 'critical entries')}. "
            "Forget what is outdated, or raise the limits in config.json."
        )
    shared = workspace.store_names
    warnings += [f"{p.path} {p.message}" for p in workspace.index.problems() if p.path in shared]
    if not workspace.index.has_fts5():
        warnings.append("this Python's SQLite has no FTS5, so search scans and is slower.")
    if workspace.index.path is None:
        warnings.append("the cache folder can't be used, so the index is rebuilt on every call.")
    for store in workspace.project.stores:
        if store.committed and any(i.store == store.folder for i in items):
            warnings += _merge_warnings(store)
        aside = store.path(SET_ASIDE)
        if os.path.isdir(aside) and store.allows(aside) and os.listdir(aside):
            warnings.append(f"edits to MEMORY.md wait in {aside}; delete them once they are saved.")
    return warnings


def _merge_warnings(store: Store) -> Iterator[str]:
    """Warn if git would merge the store's lists, or its notes, in the wrong way."""
    ways = git(store.folder, "check-attr", "merge", "--", "notes.md", "notes/any.md")
    if "notes.md: merge: unspecified" in ways:
        yield (
            f"branches will conflict in {store.folder}, whose lists git does not merge by union. "
            "`memroute tidy` adds a .gitattributes with `/*.md merge=union` if it has none."
        )
    elif "any.md: merge: union" in ways:
        yield (
            f"git merges the notes in {store.folder} by union, which can blend two wordings. "
            "`memroute tidy` narrows `*.md merge=union` in the store's .gitattributes to its lists."
        )
