"""The import itself: drop what the stores hold already, route the rest, and write it."""

import os
from collections import Counter

from memroute.markdown import editing
from memroute.markdown.comment import unknown_values
from memroute.markdown.document import Document
from memroute.model import limits
from memroute.model.config import Config
from memroute.model.entry import StoredEntry
from memroute.model.errors import MemrouteError, UsageError
from memroute.model.keys import keys_of
from memroute.model.results import Entry, Imported
from memroute.model.store import ARCHIVE, SCOPES, Store
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer, writing
from memroute.text.credentials import cleared_text, find_credentials
from memroute.text.display import counted, encodable
from memroute.transfer.importers import exported
from memroute.transfer.importers.candidate import Candidate, ImportLog
from memroute.transfer.importers.discovery import discover
from memroute.transfer.importers.formats import read_all
from memroute.transfer.importers.identity import source_name, with_ids
from memroute.transfer.importers.known import Comparison, source_of
from memroute.transfer.importers.routing import CandidateRouter


class ImportPlan:
    """The new entries of an import. It is made before locking, as routing may take seconds."""

    def __init__(self, log: ImportLog, candidates: list[Candidate], scope: str | None) -> None:
        self.log = log
        self.workspace = workspace = log.workspace
        scoped = [self._placed(each, scope or each.scope or "project") for each in candidates]
        scoped = with_ids(list(filter(self._check_storable, scoped)))
        self.comparison = Comparison(log, scoped)
        self.known = self.comparison.known
        router, new = CandidateRouter(workspace, scoped), self.comparison.new
        done, total = 0, sum(len(candidate.item.text) for candidate in new)
        self.new: list[Candidate] = []
        for candidate in new:
            done += len(candidate.item.text)
            workspace.index.report_progress(done, total)
            self.new.append(router.route(candidate))
        router.warn_of_backlogs()
        self._refiled = {
            old.id: (old, _follow(old, router.route(candidate), log.config))
            for old, candidate in self.comparison.taken_over()
        }
        changes = self.comparison.key_changes()
        self._rekeyed = [(old, new) for old, new in changes if old.id not in self._refiled]
        scopes = [each.scope or "project" for each in self.new]
        scopes += [old.scope for old, _ in (*self._refiled.values(), *self._rekeyed)]
        self.stores = [workspace.project.store(name) for name in dict.fromkeys(scopes)]

    def _placed(self, candidate: Candidate, scope: str) -> Candidate:
        source = source_name(self.workspace.project, candidate.origin, scope)
        return candidate.replace(scope=scope, source=source)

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
        if credentials := find_credentials(words, cleared_text(item)):
            return "credential", f"holds a credential ({credentials[0].kind})"
        if item.unknown or not item.text.replace("\n", "").isprintable():
            # Whatever fits no bullet becomes a note, and one note that fails would undo the import.
            file, config = f"{item.category}/note.md", self.log.config
            note, store = item.replace(id="n0"), self.workspace.project.stores[-1]
            raw = editing.note_bytes(Document(b"", store, file, config), note)
            if [read.text for read in Document(raw, store, file, config).items] != [item.text]:
                return "malformed", "can't be written so that it reads back whole"
        return None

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
        self._update_known(writer)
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

    def _update_known(self, writer: Writer) -> None:
        """Bring known entries into line with their files, unless they have changed meanwhile."""
        if not self._refiled and not self._rekeyed:
            return
        stored = {item.id: item for item in self.workspace.index.items()}
        refiled, rekeyed = (
            [(old, new) for old, new in pairs if stored.get(old.id) == old]
            for pairs in (self._refiled.values(), self._rekeyed)
        )
        writer.update(rekeyed)
        writer.remove([old for old, _ in refiled])
        for store in self.stores:
            writer.add_all(store, [new for _, new in refiled if new.store == store.folder])
        for source, count in Counter(source_of(new) for _, new in [*refiled, *rekeyed]).items():
            known = counted(count, "known memory", "known memories")
            self.workspace.warn(f"updated the place or keys of {known} from {source}")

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


def _follow(stored: StoredEntry, routed: Candidate, config: Config) -> StoredEntry:
    """Give an entry the words and place that another file has for it, and keep its own keys."""
    item, implied = routed.item, editing.implied_tags(stored, config)
    tags = [*item.tags, *(tag for tag in stored.tags if tag not in implied)]
    fields = ("text", "heading", "category", "always", "on_request", "step", "source_line")
    return stored.replace(
        **{name: getattr(item, name) for name in fields},
        tags=list(dict.fromkeys(tags)),
        unknown=[
            [*pair] for pair in {p[0]: p[1] for p in (*stored.unknown, *item.unknown)}.items()
        ],
    )


def import_path(workspace: Workspace, path: str, scope: str | None, dry_run: bool) -> Imported:
    """Import a file or a folder, and report what was saved, known already and skipped."""
    if scope and scope not in SCOPES:
        folder = workspace.project.store(scope).boundary
        raise UsageError(f"to import into {scope}, run it in that store's own project, {folder}")
    path = workspace.user_path(path)
    if not os.path.exists(path):
        raise MemrouteError(f"{path} does not exist; name a memory file, or a folder")
    if dry_run:
        workspace.index.keep_in_memory()
    log = ImportLog(workspace)
    origins = discover(path, log)
    formats, candidates = read_all(origins, log)
    plan = ImportPlan(log, candidates, scope)
    if plan.stores and not dry_run:
        with writing(workspace, *plan.stores, create=True) as writer:
            saved = plan.write(writer)
    else:
        saved = plan.preview()
    skipped = sorted(log.skipped, key=lambda problem: (problem.path, problem.line))
    if any(each.origin.rule and each.origin.in_project for each in plan.new):
        workspace.warn("`memroute adopt` reads rule files in place, so there is no copy to drift")
    return Imported(
        formats=formats,
        saved=saved,
        known=plan.known,
        skipped=skipped,
        outdated=plan.comparison.outdated(origins, path),
        dry_run=dry_run,
    )
