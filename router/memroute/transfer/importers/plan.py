"""The import itself: drop what the stores hold already, route the rest, and write it."""

import os

from memroute.markdown import editing
from memroute.markdown.comment import unknown_values
from memroute.markdown.document import Document
from memroute.model import limits
from memroute.model.entry import StoredEntry
from memroute.model.errors import MemrouteError
from memroute.model.keys import keys_of
from memroute.model.results import Entry, Imported
from memroute.model.store import ARCHIVE, Store
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer, writing
from memroute.text.compare.repeats import is_repeat, repeat_key
from memroute.text.credentials import find_credentials
from memroute.text.display import encodable
from memroute.transfer.importers import exported
from memroute.transfer.importers.candidate import Candidate, ImportLog
from memroute.transfer.importers.discovery import discover
from memroute.transfer.importers.formats import read_all
from memroute.transfer.importers.routing import CandidateRouter, needs_heading, with_ids


class ImportPlan:
    """The new entries of an import. It is made before locking, as routing may take seconds."""

    def __init__(self, log: ImportLog, candidates: list[Candidate], scope: str | None) -> None:
        self.log = log
        self.workspace = workspace = log.workspace
        self.known = 0
        scoped = [each.replace(scope=scope or each.scope or "project") for each in candidates]
        scoped = with_ids(list(filter(self._check_storable, scoped)))
        router, new = CandidateRouter(workspace, scoped), self._new_only(scoped)
        done, total = 0, sum(len(candidate.item.text) for candidate in new)
        self.new: list[Candidate] = []
        for candidate in new:
            done += len(candidate.item.text)
            workspace.index.report_progress(done, total)
            self.new.append(router.route(candidate))
        router.warn_of_backlogs()
        self.stores = list({each.scope: self._store(each) for each in self.new}.values())

    def _store(self, candidate: Candidate) -> Store:
        return self.workspace.project.store(candidate.scope or "project")

    def _check_storable(self, candidate: Candidate) -> bool:
        if problem := self._problem(candidate.item):
            self.log.skip(candidate.origin.path, candidate.line, *problem)
        return not problem

    def _problem(self, item: StoredEntry) -> tuple[str, str] | None:
        """Return the kind and cause of what keeps an entry from being saved, if anything does."""
        if len(item.text) > limits.ENTRY_CHARACTERS:
            return "too-long", f"is over the limit of {limits.ENTRY_CHARACTERS:,} characters"
        keys = ("\n".join(v) if isinstance(v, list) else v for v in keys_of(item).values())
        written = map("=".join, item.unknown)
        # An escape, such as that of a tab, would run into the credential after it.
        meant = (f"{key}={value}" for key, value in unknown_values(item).items())
        words = "\n".join(filter(None, (item.text, item.heading, *keys, *written, *meant)))
        if encodable(words) != words:
            return "malformed", "is not valid Unicode"
        if credentials := find_credentials(words):
            return "credential", f"holds a credential ({credentials[0].kind})"
        if item.unknown or not item.text.replace("\n", "").isprintable():
            # Whatever fits no bullet becomes a note, and one note that fails would undo the import.
            file, config = f"{item.category}/note.md", self.log.config
            note, store = item.replace(id="n0"), self.workspace.project.stores[-1]
            raw = editing.note_bytes(Document(b"", store, file, config), note)
            if [read.text for read in Document(raw, store, file, config).items] != [item.text]:
                return "malformed", "can't be written so that it reads back whole"
        return None

    def _new_only(self, candidates: list[Candidate]) -> list[Candidate]:
        """Drop what is stored already. An id counts in any store and state, even purged."""
        index = self.workspace.index
        folders = [store.folder for store in self.workspace.project.stores if store.exists]
        stored = index.items()
        ids = {item.id: item for item in stored}
        texts: dict[tuple[str, str], list[StoredEntry]] = {}
        for item in stored if any(not candidate.verbatim for candidate in candidates) else ():
            texts.setdefault((item.scope, repeat_key(item.text)), []).append(item)
        new: dict[tuple[str | None, str], Candidate] = {}
        for candidate in candidates:
            item = candidate.item
            key = (candidate.scope if candidate.verbatim else None, item.id)
            if candidate.verbatim and item.id in ids and item.rev > ids[item.id].rev:
                cause = f"is a later version of {item.id}; the store's own is kept"
                self.log.skip(candidate.origin.path, candidate.line, "changed", cause)
            elif (
                key in new
                or item.id in ids
                or (texts and not candidate.verbatim and _is_stored(candidate, texts))
                or any(index.copies(folder, item.id) for folder in folders)
            ):
                self.known += 1
            else:
                new[key] = candidate
        return list(new.values())

    def preview(self) -> list[Entry]:
        """Return the entries as they would be saved, in their category's file at line 0."""
        entries = []
        for candidate in self.new:
            item, store = candidate.item, self._store(candidate)
            file = candidate.file or self.log.config.categories[item.category].file
            file = f"{ARCHIVE}/{file}" if item.has_ended and not candidate.verbatim else file
            item = item.replace(store=store.folder, scope=store.scope, file=file, line=0)
            entries.append(self.workspace.entry(item))
        return entries

    def write(self, writer: Writer) -> list[Entry]:
        """Save the new entries, and return them as they read back."""
        index = self.workspace.index
        stored_ids = {item.id for item in index.items()}  # another import may have held the lock
        new = [candidate for candidate in self.new if candidate.item.id not in stored_ids]
        self.known += len(self.new) - len(new)
        for store in self.stores:
            in_store = [each for each in new if each.scope == store.scope]
            remaining = self._restore_files(writer, store, in_store)
            by_file: dict[str | None, list[StoredEntry]] = {}
            for candidate in [*remaining, *(each for each in in_store if not each.verbatim)]:
                by_file.setdefault(candidate.file, []).append(candidate.item)
            for file, items in by_file.items():
                writer.add_all(store, items, file)
        written = {(item.store, item.id): item for item in index.items()}
        entries = []
        for candidate in new:
            if item := written.get((self._store(candidate).folder, candidate.item.id)):
                entries.append(self.workspace.entry(item))
            else:
                cause = "was written where it is not read; see `memroute check`"
                self.log.skip(candidate.origin.path, candidate.line, "unreadable", cause)
        return entries

    def _restore_files(self, writer: Writer, store: Store, new: list[Candidate]) -> list[Candidate]:
        """Write the exported files that can be restored whole, and return the export's rest."""
        groups: dict[tuple[str, str | None], list[Candidate]] = {}
        for candidate in (each for each in new if each.verbatim):
            groups.setdefault((candidate.origin.path, candidate.file), []).append(candidate)
        remaining = []
        for group in groups.values():
            if whole := exported.whole_file(self.workspace, store, group):
                _create(writer, store, *whole)
            else:
                remaining += [exported.as_single_entry(self.workspace, each) for each in group]
        return remaining


def _create(writer: Writer, store: Store, file: str, raw: bytes) -> None:
    writer.write_file(store, file, lambda old: raw if old is None else old)
    writer.merge_by_union(store)


def _is_stored(candidate: Candidate, texts: dict[tuple[str, str], list[StoredEntry]]) -> bool:
    item = candidate.item
    return any(
        is_repeat(other.text, item.text)
        and other.agent == item.agent
        and (
            not needs_heading(candidate)
            or other.heading.casefold() == item.heading.casefold()
            or not _depends_on_heading(other)
        )
        for other in texts.get((candidate.scope or "", repeat_key(item.text)), ())
    )


def _depends_on_heading(item: StoredEntry) -> bool:
    """Tell whether an entry needs its heading to make sense, as an imported observation does."""
    return item.is_note or bool(item.unknown) or bool(item.summary)


def import_path(workspace: Workspace, path: str, scope: str | None, dry_run: bool) -> Imported:
    """Import a file or a folder, and report what was saved, known already and skipped."""
    path = workspace.user_path(path)
    if not os.path.exists(path):
        raise MemrouteError(f"{path} does not exist; name a memory file, or a folder")
    if dry_run:
        workspace.index.keep_in_memory()
    log = ImportLog(workspace)
    formats, candidates = read_all(discover(path, log), log)
    plan = ImportPlan(log, candidates, scope)
    if plan.stores and not dry_run:
        with writing(workspace, *plan.stores, create=True) as writer:
            saved = plan.write(writer)
    else:
        saved = plan.preview()
    skipped = sorted(log.skipped, key=lambda problem: (problem.path, problem.line))
    return Imported(
        formats=formats, saved=saved, known=plan.known, skipped=skipped, dry_run=dry_run
    )
