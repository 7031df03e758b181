"""Saves that were acknowledged, and are now in no work tree, archive, commit or stash."""

import os
from collections.abc import Iterator, Sequence

from memroute.model.entry import StoredEntry
from memroute.model.errors import MemrouteError, NotFoundError
from memroute.model.record import Record
from memroute.model.results import Entry
from memroute.model.store import SHARED, Store
from memroute.project.git import GitError
from memroute.project.versions import Versions
from memroute.project.worktrees import siblings
from memroute.rules import changes, reasons
from memroute.rules.copies import twin_id
from memroute.store.journal import read_file
from memroute.store.undo import saves
from memroute.store.undo.saves import Written
from memroute.store.walk import Listing
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer, writing

_MOST_COMMITS = 2000  # of those that changed the store, on all branches, the newest first
_COMMITS_AT_ONCE = 50


class _Save(Record):
    item: StoredEntry
    written: Written


def lost(workspace: Workspace) -> list[Entry]:
    return [_entry(workspace, save) for save in _lost(workspace)]


def named(workspace: Workspace, given: str) -> Entry | None:
    """Get the lost save that has exactly this id, unless an entry in a store has it."""
    entry_id = given.strip().lower()
    if not (entry_id.isascii() and entry_id.isalnum()) or workspace.index.with_id(entry_id):
        return None
    return next((_entry(workspace, save) for save in _lost(workspace, [entry_id])), None)


def restore_lost(workspace: Workspace, ids: Sequence[str]) -> list[Entry]:
    """Put the lost saves, or those with these ids, back in this work tree as they were written."""
    wanted = [given.strip().lower() for given in ids]
    found = _lost(workspace, wanted)
    if unknown := set(wanted) - {save.item.id for save in found}:
        raise NotFoundError(f"no lost save has the id {min(unknown)!r}; `memroute status` has them")
    stores = {save.written.store.folder: save.written.store for save in found}
    with writing(workspace, *stores.values(), create=True) as writer:
        found = [save for save in found if not _is_here(workspace, save.item)]  # under the lock
        _put_back(writer, found)
    return workspace.entries((save.item.store, save.item.id) for save in found)


def bring_back(workspace: Workspace, given: str) -> None:
    """Restore the lost save that has this id, if there is one, so that it can be forgotten."""
    if entry := named(workspace, given):
        restore_lost(workspace, [entry.id])


def _entry(workspace: Workspace, save: _Save) -> Entry:
    return workspace.entry(save.item.replace(line=0))


def _lost(workspace: Workspace, ids: Sequence[str] = ()) -> list[_Save]:
    here = {(item.store, item.key): item for item in workspace.index.items()}
    missing = []
    for key, writes in saves.recent(workspace).items():
        entry_id = key[1]
        is_there = key in here and here[key].rev >= writes[-1].revisions[entry_id]
        if is_there or (ids and entry_id not in ids):
            continue
        written = next((each for each in writes[::-1] if entry_id in each.items), None)
        if written and not _is_here(workspace, item := written.items[entry_id]):
            missing.append(_Save(item=item, written=written))
    return [
        save
        for store in workspace.project.writable
        if store.exists or store.scope != SHARED  # a missing one is named, and may only have moved
        for save in _nowhere_else(
            workspace, store, [s for s in missing if s.written.store == store]
        )
    ]


def _is_here(workspace: Workspace, item: StoredEntry) -> bool:
    """Tell whether nothing is missing: it has ended, or stands here by its id or by its words."""
    if workspace.with_status(item).has_ended:
        return True
    copies = workspace.index.copies(item.store, item.id)
    if any(copy.has_ended or copy.rev >= item.rev for copy in copies):
        return True
    return any(
        other.text.split() == item.text.split() and not workspace.with_status(other).has_ended
        for store in workspace.project.readable
        for other in workspace.index.with_text(store.folder, item.text)
    )


def _nowhere_else(workspace: Workspace, store: Store, missing: list[_Save]) -> list[_Save]:
    """Drop the saves that another work tree, a commit or a stash has."""
    if not missing or store.trusted:
        return missing
    try:
        for raw in _files_elsewhere(workspace, store):
            if any(save.item.id.encode() in raw for save in missing):
                held = saves.revisions(raw)
                missing = [save for save in missing if held.get(save.item.id, 0) < save.item.rev]
            if not missing:
                break
    except MemrouteError as error:
        workspace.warn(f"can't tell whether saves were lost, or are on another branch: {error}")
        return []
    return missing


def _files_elsewhere(workspace: Workspace, store: Store) -> Iterator[bytes]:
    versions = Versions(store)
    if not versions.is_in_git:
        return
    if not versions.is_readable():
        raise GitError("git can't read this repository")
    for tree in (each.folder for each in siblings(workspace.project) if store.committed):
        there = store.replace(folder=os.path.join(tree, versions.prefix), boundary=tree)
        yield from (read_file(there, file) or b"" for file in Listing(there).files)
    stashes = versions.git("rev-list", "--walk-reflogs", "refs/stash", "--").split()
    commits = versions.commits(f"--max-count={_MOST_COMMITS}", "--all", *stashes)
    for at in range(0, len(commits), _COMMITS_AT_ONCE):
        changed = versions.changed_in(commits[at : at + _COMMITS_AT_ONCE]).values()
        yield from versions.read(new for sides in changed for _, new in sides[0].values()).values()


def _put_back(writer: Writer, found: list[_Save]) -> None:
    workspace = writer.workspace
    bullets: dict[tuple[str, str], list[StoredEntry]] = {}
    for save in found:
        item = save.item
        if older := [old for old in workspace.named(item.id) if old.store == item.store]:
            _reword(writer, older[0], item)
        elif item.is_note:
            writer.add_note_file(save.written.store, item, save.written.raw)
        else:
            bullets.setdefault((item.store, item.file), []).append(item)
    for (folder, file), items in bullets.items():
        writer.add_all(workspace.store_at(folder), items, file)
    for item in (save.item for save in found):  # the ending of what it replaced was lost with it
        old = workspace.unended(item.supersedes)
        if old and old.store == item.store and item.status == "active":
            writer.apply(changes.superseded(old, item, workspace.today))


def _reword(writer: Writer, old: StoredEntry, item: StoredEntry) -> None:
    """Put a lost wording back. The present one may have been typed since, so it is archived."""
    workspace, copy = writer.workspace, old.replace(id=twin_id(old), key=twin_id(old), was=None)
    ended = changes.ended(copy, "superseded", workspace.today, reasons.copy_of(old.id))
    writer.add_all(workspace.store_of(old), [ended])
    writer.reword(old, item)
