"""`forget --purge`: the only deletion. It leaves an ended copy with no text, against merges."""

import os
from contextlib import suppress

from memroute.actions import compiling, lost
from memroute.markdown import checksum, editing
from memroute.markdown.document import Document
from memroute.model.entry import StoredEntry
from memroute.model.errors import UsageError
from memroute.model.results import Entry
from memroute.model.store import BRIEF_NAMES, SET_ASIDE, Store
from memroute.project.git import git, git_or_none
from memroute.project.stores import cache_folder, held_folder
from memroute.recall.meant import is_id, unclear
from memroute.rules import changes, reasons
from memroute.rules.handoffs import mark
from memroute.store.index.database import discard
from memroute.store.journal import read_file
from memroute.store.undo import log
from memroute.store.walk import is_markdown
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer, writing
from memroute.transfer.backup.making import scrub
from memroute.transfer.sync.repository import Repository

_SHORTEST_QUOTATION = 8


def purge(workspace: Workspace, given: str, by_agent: bool) -> Entry:
    if by_agent:
        raise UsageError("a purge can't be proposed; only a person may delete a memory")
    lost.bring_back(workspace, given)
    home = workspace.store_of(target(workspace, given))
    stores = [*workspace.project.stores, *[home] * (home in workspace.project.shared)]
    with writing(workspace, *stores) as writer:
        item = target(workspace, given)
        store = workspace.store_of(item)
        targets = _with_quotations(workspace, item)
        tombstones = {
            copy.id: changes.tombstone(copy, workspace.today, reasons.PURGED) for copy in targets
        }
        writer.keep_conflicting_edits(targets)
        writer.add_all(store, [*tombstones.values()])
        writer.remove(targets)
        texts = {copy.text for copy in targets}
        sessions = _sessions_that_quote(workspace, texts)
        writer.remove(sessions)
        for one in stores:
            _remove_from_briefs(writer, one, set(tombstones))
    compiling.refresh_blocks(workspace)
    ids = {*tombstones, *(session.id for session in sessions)}
    scrub(workspace, lambda held, file, raw: _without(workspace, held, file, raw, ids, texts))
    log.scrub(workspace, ids, texts)
    entry = workspace.entry(workspace.find(item.id, tombstones=True))
    _clear_indexes(workspace)
    _clear_held()
    for text in texts:
        _warn_of_history(workspace, store, text)
    return entry


def target(workspace: Workspace, given: str) -> StoredEntry:
    """Find the entry to purge. What can't be undone takes an id: words only list some."""
    if is_id(workspace, given):
        return workspace.find(given, tombstones=True)
    raise unclear(workspace, given, "memroute forget --purge", "a purge takes an id")


def _with_quotations(workspace: Workspace, item: StoredEntry) -> list[StoredEntry]:
    """List an entry's copies, its earlier wordings in the archive, and proposals that quote it."""
    related = [
        other
        for other in workspace.index.items([item.store])
        if reasons.is_copy_of(other, item.id) or (other.proposes and other.supersedes == item.id)
    ]
    return [
        copy
        for one in (item, *related)
        for copy in workspace.index.copies(one.store, one.key)
        if copy.text and (copy.id == one.id or (copy.has_ended and one.id == one.key))
    ]


def _sessions_that_quote(workspace: Workspace, texts: set[str]) -> list[StoredEntry]:
    """List the automatic handoffs that quote these texts, and warn of other entries that do."""
    sought = [" ".join(text.split()) for text in texts if len(text) >= _SHORTEST_QUOTATION]
    sessions = []
    for other in workspace.index.items():
        if any(text in " ".join(other.text.split()) for text in sought):
            if other.handoff and mark(other).session and workspace.is_own(other):
                sessions.append(other)
            else:
                workspace.warn(
                    f"{other.id} ({other.path}:{other.line}) has the same words, and stays"
                )
    return sessions


def _remove_from_briefs(writer: Writer, store: Store, ids: set[str]) -> None:
    """Remove these entries from a store's briefs. An edited one only loses their lines."""

    def plan(raw: bytes | None) -> bytes | None:
        tags = [f"[id {entry_id}".encode() for entry_id in ids]
        lines = (raw or b"").splitlines(keepends=True)
        return raw and b"".join(line for line in lines if not any(tag in line for tag in tags))

    aside = store.path(SET_ASIDE)
    for name in sorted(os.listdir(aside)) if os.path.isdir(aside) else ():
        writer.write_file(store, f"{SET_ASIDE}/{name}", plan)
    for name in BRIEF_NAMES:
        raw = read_file(store, name)
        if raw and checksum.is_brief(name, raw):
            writer.write_file(store, name, plan if checksum.find_edits(raw) else lambda _: None)


def _without(
    workspace: Workspace, store: Store, file: str, raw: bytes, ids: set[str], texts: set[str]
) -> bytes | None:
    """Remove the entries from a backed-up file, where they may have had no id or other words."""
    if not is_markdown(file):
        return raw
    document = Document(raw, store, file, workspace.config)
    chunks = [p for p, i in document.entries() if i.text and (i.key in ids or i.text in texts)]
    if not chunks:
        return raw
    return None if document.is_note else editing.without(document, chunks)


def _clear_indexes(workspace: Workspace) -> None:
    """Delete every index: rows linger in free pages, and other projects index global memory."""
    workspace.index.close(is_sound=False)
    folder = cache_folder()
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if name.endswith(".sqlite"):
            discard(os.path.join(folder, name))


def _clear_held() -> None:
    for held in os.scandir(held_folder()) if os.path.isdir(held_folder()) else ():
        with suppress(FileNotFoundError):  # a hook has just delivered it
            os.unlink(held.path)


def _warn_of_history(workspace: Workspace, store: Store, text: str) -> None:
    longest = max(text.splitlines(), key=len).strip()[:200]
    search = ("log", "--all", "--format=%h", f"-S{longest}")
    found = git_or_none(store.folder, *search, "--", ".")
    root = workspace.project.root
    if found is None and store.committed and root and os.path.lexists(os.path.join(root, ".git")):
        workspace.warn(
            "git history couldn't be checked, so it may still have the text. "
            f"`git -C {store.folder} log` says why."
        )
    commits = (found or "").split()
    if not store.committed and not commits:
        synced = Repository(workspace.project.store("global").folder).git_folder
        commits = git(store.folder, f"--git-dir={synced}", *search).split()
    if commits:
        workspace.warn(
            f"git history still has the text, since commit {commits[-1]}. To remove it there, "
            "rewrite the history, as git filter-repo does; if it was a secret, revoke it."
        )
