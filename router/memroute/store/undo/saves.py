"""What the journal says was saved in this project lately, read back as entries."""

import os
import re
from functools import cached_property

from memroute.markdown.document import Document
from memroute.model import limits
from memroute.model.dates import days_after
from memroute.model.entry import StoredEntry
from memroute.model.store import Store
from memroute.project.identity import Identity, identity
from memroute.store.journal import read_file
from memroute.store.undo import log
from memroute.store.undo.patches import Hunk, Patch, applied, digest, encoded
from memroute.store.walk import is_markdown
from memroute.store.workspace import Workspace

_COMMENT = re.compile(rb"<!--\s*id=([\w.-]+)([^>]*)")
_FRONTMATTER = re.compile(rb"""(?ms)\A\W*?---(?=.*?^id: *["']?([\w.-]+))(.*?)^---""")
_REV = re.compile(rb"\srev(?:=|: *)(\d+)")


class Written:
    """What one write put in a file: a whole note, or a hunk's lines under their headings."""

    def __init__(
        self, workspace: Workspace, store: Store, file: str, raw: bytes, hunk: Hunk | None = None
    ) -> None:
        self.store, self.file, self.raw = store, file, raw
        self.revisions = revisions(raw)
        self._config, self._hunk = workspace.config, hunk

    @cached_property
    def items(self) -> dict[str, StoredEntry]:
        """Its entries by id, less those that only got an id, and those that it has a part of."""
        if self._hunk is None:
            return {item.id: item for item in self._parse(self.raw).items}
        above = b"".join(line.rstrip() + b"\n\n" for line in encoded(self._hunk.headings))
        entries = self._parse(above + self.raw).entries()
        removed = self._parse(b"".join(encoded(self._hunk.removed))).items
        typed = {item.text for item in removed if not item.has_id}
        return {
            item.id: item
            for chunk, item in (entries[:-1] if self._hunk.runs_on else entries)
            if chunk.shape == "bullet" and item.has_id and item.text not in typed
        }

    def _parse(self, raw: bytes) -> Document:
        return Document(raw, self.store, self.file, self._config)


def revisions(raw: bytes) -> dict[str, int]:
    """Map each id that is written in a file to its highest `rev`, without parsing the file."""
    found: dict[str, int] = {}
    for written, keys in (*_FRONTMATTER.findall(raw[:4000]), *_COMMENT.findall(raw)):
        entry_id, rev = written.decode().lower(), _REV.search(keys)
        found[entry_id] = max(found.get(entry_id, 1), int(rev[1]) if rev else 1)
    return found


def recent(workspace: Workspace) -> dict[tuple[str, str], list[Written]]:
    """Map store folder and id to an entry's writes, the latest last.

    What a later command took out of its store, as `restore` may, is left out.
    """
    first_day = days_after(workspace.today, -limits.LOST_SAVE_DAYS)
    changes = [change for change in log.read(workspace) if change.time >= first_day]
    places = _Places(workspace)
    saves: dict[tuple[str, str], list[Written]] = {}
    notes: dict[str | None, bytes] = {}  # by digest
    for change in changes:
        taken, put = set(), set()
        for patch in change.patches:
            if is_markdown(patch.file) and (store := places.store(change, patch)):
                removed = b"".join(line for hunk in patch.hunks for line in encoded(hunk.removed))
                taken |= {(store.folder, entry_id) for entry_id in revisions(removed)}
                for written in _written(workspace, store, patch, notes):
                    for entry_id in written.revisions:
                        put.add((store.folder, entry_id))
                        saves.setdefault((store.folder, entry_id), []).append(written)
        for key in taken - put:
            saves.pop(key, None)
    return saves


def _written(
    workspace: Workspace, store: Store, patch: Patch, notes: dict[str | None, bytes]
) -> list[Written]:
    """List what a patch wrote. A note's edit is made again, on the bytes that it was made on."""
    if not patch.note:
        added = ((hunk, b"".join(encoded(hunk.added))) for hunk in patch.hunks)
        return [Written(workspace, store, patch.file, raw, hunk) for hunk, raw in added]
    before = notes.get(patch.before) or (patch.before and read_file(store, patch.file)) or None
    if patch.after is None or digest(before) != patch.before:
        return []
    notes[patch.after] = applied(patch, before)
    return [Written(workspace, store, patch.file, notes[patch.after])]


class _Places:
    """Finds the store here that stands for the one that a patch was made in."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = workspace.project.root
        self._here = identity(self._root) if self._root else None
        self._stores = {store.folder: store for store in workspace.project.writable}

    def store(self, change: log.Change, patch: Patch) -> Store | None:
        if patch.scope != "project":
            return self._stores.get(patch.store)
        if not (self._root and change.root and self._is_this_project(Identity(**change.checkout))):
            return None
        return self._stores.get(os.path.join(self._root, os.path.relpath(patch.store, change.root)))

    def _is_this_project(self, saved_in: Identity) -> bool:
        """Match any work tree of this repository, and a clone of its remote that is gone."""
        here = self._here
        if here is None or _is_same_checkout(saved_in, here):
            return here is not None
        if set(saved_in.remotes).isdisjoint(here.remotes):
            return False
        path = saved_in.paths[0]
        return not (os.path.isdir(path) and _is_same_checkout(saved_in, identity(path)))


def _is_same_checkout(then: Identity, now: Identity) -> bool:
    return then.paths == now.paths and then.births in (now.births, [])
