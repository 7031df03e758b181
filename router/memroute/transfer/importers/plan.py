"""Sifting what was found against what the stores hold, and writing the rest."""

from __future__ import annotations

import os

from memroute.markdown import editing
from memroute.markdown.document import Document
from memroute.markdown.keys import unknown_values
from memroute.model import limits
from memroute.model.entry import StoredEntry
from memroute.model.errors import MemrouteError
from memroute.model.results import Entry, Imported
from memroute.model.store import ARCHIVE, Store
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer, writing
from memroute.text.compare.repeats import is_repeat, repeat_key
from memroute.text.credentials import find_credentials
from memroute.text.display import encodable
from memroute.transfer.importers import exported
from memroute.transfer.importers.candidates import Account, Found
from memroute.transfer.importers.discovery import discover
from memroute.transfer.importers.formats import read_all
from memroute.transfer.importers.routing import Placing, identified, needs_heading


class Filing:
    """The plan is made before the lock is taken, since routing may take seconds."""

    def __init__(self, account: Account, memories: list[Found], scope: str | None) -> None:
        self.account = account
        self.workspace = workspace = account.workspace
        self.known = 0
        scoped = [f.replace(scope=scope or f.scope or "project") for f in memories]
        scoped = identified(list(filter(self._is_storable, scoped)))
        placing, new = Placing(workspace, scoped), self._unknown(scoped)
        done, total = 0, sum(len(found.item.text) for found in new)
        self.new: list[Found] = []
        for found in new:
            done += len(found.item.text)
            workspace.index.report_progress(done, total)
            self.new.append(placing.placed(found))
        placing.warn_of_plans()
        self.stores = list({found.scope: self._store(found) for found in self.new}.values())

    def _store(self, found: Found) -> Store:
        return self.workspace.project.store(found.scope or "project")

    def _is_storable(self, found: Found) -> bool:
        if fault := self._fault(found.item):
            self.account.skip(found.origin.path, found.line, *fault)
        return not fault

    def _fault(self, item: StoredEntry) -> tuple[str, str] | None:
        if len(item.text) > limits.ENTRY_CHARACTERS:
            return "too-long", f"is over the limit of {limits.ENTRY_CHARACTERS:,} characters"
        keys = (item.heading, item.reason, item.agent, item.supersedes, *item.tags, *item.files)
        written = map("=".join, item.unknown)
        # An escape, such as that of a tab, would run into the credential after it.
        meant = (f"{key}={value}" for key, value in unknown_values(item).items())
        words = "\n".join(filter(None, (item.text, *keys, *written, *meant)))
        if encodable(words) != words:
            return "malformed", "is not valid Unicode"
        if credentials := find_credentials(words):
            return "credential", f"holds a credential ({credentials[0].kind})"
        if item.unknown or not item.text.replace("\n", "").isprintable():
            # Whatever fits no bullet becomes a note, and one note that fails would undo the import.
            file, config = f"{item.category}/note.md", self.account.config
            note, store = item.replace(id="n0"), self.workspace.project.stores[-1]
            raw = editing.note_bytes(Document(b"", store, file, config), note)
            if [read.text for read in Document(raw, store, file, config).items] != [item.text]:
                return "malformed", "can't be written so that it reads back whole"
        return None

    def _unknown(self, memories: list[Found]) -> list[Found]:
        """An id counts in any store and any state, so that what was moved or purged stays so."""
        index = self.workspace.index
        folders = [store.folder for store in self.workspace.project.stores if store.exists]
        held = index.items()
        ids = {item.id: item for item in held}
        texts: dict[tuple[str, str], list[StoredEntry]] = {}
        for item in held if any(not found.exact for found in memories) else ():
            texts.setdefault((item.scope, repeat_key(item.text)), []).append(item)
        new: dict[tuple[str | None, str], Found] = {}
        for found in memories:
            item = found.item
            key = (found.scope if found.exact else None, item.id)
            if found.exact and item.id in ids and item.rev > ids[item.id].rev:
                cause = f"is a later version of {item.id}; the store's own is kept"
                self.account.skip(found.origin.path, found.line, "changed", cause)
            elif (
                key in new
                or item.id in ids
                or (texts and not found.exact and _is_said(found, texts))
                or any(index.copies(folder, item.id) for folder in folders)
            ):
                self.known += 1
            else:
                new[key] = found
        return list(new.values())

    def foreseen(self) -> list[Entry]:
        """The entries as they would be, each with the list file of its category and line 0."""
        entries = []
        for found in self.new:
            item, store = found.item, self._store(found)
            file = found.file or self.account.config.categories[item.category].file
            file = f"{ARCHIVE}/{file}" if item.has_ended and not found.exact else file
            item = item.replace(store=store.folder, scope=store.scope, file=file, line=0)
            entries.append(self.workspace.entry(item))
        return entries

    def write(self, writer: Writer) -> list[Entry]:
        index = self.workspace.index
        meanwhile = {item.id for item in index.items()}  # another import may have held the lock
        new = [found for found in self.new if found.item.id not in meanwhile]
        self.known += len(self.new) - len(new)
        for store in self.stores:
            its = [found for found in new if found.scope == store.scope]
            by_file: dict[str | None, list[StoredEntry]] = {}
            left = self._restore(writer, store, [found for found in its if found.exact])
            for found in [*left, *(found for found in its if not found.exact)]:
                by_file.setdefault(found.file, []).append(found.item)
            for file, items in by_file.items():
                writer.add_all(store, items, file)
        written = {(item.store, item.id): item for item in index.items()}
        entries = []
        for found in new:
            if item := written.get((self._store(found).folder, found.item.id)):
                entries.append(self.workspace.entry(item))
            else:
                cause = "was written where it is not read; see `memroute check`"
                self.account.skip(found.origin.path, found.line, "unreadable", cause)
        return entries

    def _restore(self, writer: Writer, store: Store, candidates: list[Found]) -> list[Found]:
        """Write the files that travel whole, and return the other entries."""
        groups: dict[tuple[str, str | None], list[Found]] = {}
        for found in candidates:
            groups.setdefault((found.origin.path, found.file), []).append(found)
        left = []
        for group in groups.values():
            if whole := exported.whole_file(self.workspace, store, group):
                _create(writer, store, *whole)
            else:
                left += [exported.alone(self.workspace, found) for found in group]
        return left


def _create(writer: Writer, store: Store, file: str, raw: bytes) -> None:
    writer.write_file(store, file, lambda old: raw if old is None else old)
    writer.merge_by_union(store)


def _is_said(found: Found, texts: dict[tuple[str, str], list[StoredEntry]]) -> bool:
    item = found.item
    return any(
        is_repeat(other.text, item.text)
        and other.agent == item.agent
        and (
            not needs_heading(found)
            or other.heading.casefold() == item.heading.casefold()
            or not _has_subject(other)
        )
        for other in texts.get((found.scope or "", repeat_key(item.text)), ())
    )


def _has_subject(item: StoredEntry) -> bool:
    """Whether it needs its heading, as an imported observation does and a saved sentence not."""
    return item.is_note or bool(item.unknown) or bool(item.summary)


def import_path(workspace: Workspace, path: str, scope: str | None, dry_run: bool) -> Imported:
    path = workspace.user_path(path)
    if not os.path.exists(path):
        raise MemrouteError(f"{path} does not exist; name a memory file, or a folder")
    if dry_run:
        workspace.index.keep_in_memory()
    account = Account(workspace)
    formats, found = read_all(discover(path, account), account)
    filing = Filing(account, found, scope)
    if filing.stores and not dry_run:
        with writing(workspace, *filing.stores, create=True) as writer:
            saved = filing.write(writer)
    else:
        saved = filing.foreseen()
    skipped = sorted(account.skipped, key=lambda problem: (problem.path, problem.line))
    return Imported(
        formats=formats, saved=saved, known=filing.known, skipped=skipped, dry_run=dry_run
    )
