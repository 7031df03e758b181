"""The steps that every change is made of: add, update, reword, move and archive an entry."""

from __future__ import annotations

import contextlib
import os
import posixpath
from collections.abc import Callable, Collection, Iterator
from itertools import groupby

from memroute.markdown import editing
from memroute.markdown.chunks import Chunk
from memroute.markdown.document import Document
from memroute.markdown.merges import may_need_repair, next_repair
from memroute.model.entry import StoredEntry
from memroute.model.errors import MemrouteError
from memroute.model.shipped import load_template, shipped
from memroute.model.store import ARCHIVE, ATTRIBUTES, Store
from memroute.project.identity import RECORD_NAME
from memroute.rules import changes, reasons
from memroute.rules.changes import Step
from memroute.store import durable, private_record
from memroute.store.journal import Journal, Plan, read_file, spelling
from memroute.store.lock import locked
from memroute.store.merging import attributes
from memroute.store.workspace import Workspace
from memroute.text.words import file_stem

# Where an item stands in its file now, how it reads there, and the item as the caller has it.
Located = tuple[Chunk, StoredEntry, StoredEntry]


@contextlib.contextmanager
def writing(workspace: Workspace, *stores: Store, create: bool = False) -> Iterator[Writer]:
    """Lock these stores, look at the files afresh, and undo every write if the block fails.

    A store that does not exist is passed over, unless `create` is given.
    """
    for store in stores if create else ():
        _make_folder(store)
    held = [store for store in stores if store.exists and store.allows(store.folder)]
    with locked((store.folder for store in held), workspace.timeout):
        workspace.index.expire()
        writer = Writer(workspace, held)
        with writer.all_or_nothing():
            for store in held:
                if create and store.scope == "private":
                    _record_project(writer, store)
            yield writer
        writer.journal.report_to(workspace.writes)
        for listing in workspace.index.listings:
            for leftover in listing.leftovers if listing.store in held else ():
                with contextlib.suppress(OSError):
                    os.unlink(leftover)


@contextlib.contextmanager
def writing_entry(
    workspace: Workspace, entry_id: str, *also: Store, create: bool = False
) -> Iterator[tuple[Writer, StoredEntry]]:
    """Like `writing`, for the store that holds an entry. Yields the entry too, read afresh."""
    home = workspace.store_of(workspace.find(entry_id))
    with writing(workspace, home, *also, create=create) as writer:
        yield writer, workspace.find(entry_id)


def _make_folder(store: Store) -> None:
    if not store.allows(store.folder):
        raise MemrouteError(f"{store.folder} links out of the project, so memroute won't touch it")
    try:
        durable.make_folder(store.folder)
    except OSError as error:
        raise MemrouteError(f"can't create {store.folder}: {error.strerror}") from error


def _record_project(writer: Writer, private: Store) -> None:
    """Note in a private store which checkout it is for, so that other clones find it."""
    project = writer.workspace.project
    is_its_own = private == project.store("private")  # and not a submodule's from before
    if is_its_own and (record := private_record.claim(private, project.root or "")):
        writer.write_file(private, RECORD_NAME, lambda _: record)


class Writer:
    """Changes the files of locked stores. Each step is durable by itself, and the index sees it."""

    def __init__(self, workspace: Workspace, locked_stores: list[Store]) -> None:
        self.workspace = workspace
        self.config = workspace.config
        self._locked = locked_stores
        self.journal = Journal()

    @contextlib.contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Undo the block's writes if it fails."""
        try:
            with self.journal.all_or_nothing():
                yield
        except BaseException:
            self.workspace.index.expire()
            raise

    def write_file(self, store: Store, file: str, plan: Plan) -> None:
        """Replace a whole file with what `plan` makes of its bytes. None stands for no file."""
        self.journal.change(store, file, plan)
        self.workspace.index.expire_file(store, file)

    def apply(self, step: Step) -> tuple[str, str]:
        """Carry out one planned step, and return the store folder and file that it changed."""
        store = self.workspace.store_of(step.new)
        if step.old is None:
            return store.folder, self.add(store, step.new, step.file)
        if step.new.has_ended:
            self.archive([(step.old, step.new)])
        elif step.new.category != step.old.category:
            self.move(step.old, step.new, store)
        else:
            self.update([(step.old, step.new)])
        return store.folder, step.old.file

    def document(self, store: Store, file: str) -> Document:
        return self.workspace.index.reader(store, file).whole(read_file(store, file) or b"")

    def merge_by_union(self, store: Store) -> None:
        """Give a store its .gitattributes, so that git keeps both sides' lines of its lists."""
        path = store.path(ATTRIBUTES)
        is_plain = not os.path.islink(path) and os.path.isfile(path)
        if not os.path.lexists(path) or (is_plain and os.access(path, os.R_OK | os.W_OK)):
            raw = read_file(store, ATTRIBUTES)
            if raw != attributes.brought_up_to_date(raw):
                self.write_file(store, ATTRIBUTES, attributes.brought_up_to_date)

    def add(self, store: Store, item: StoredEntry, file: str | None = None) -> str:
        """File a new entry in its category, or in `file`, and return the file that it went to."""
        file = spelling(store, file or self.config.categories[item.category].file)
        if not editing.is_one_line(item.text) or self._add_bullets(store, file, [item]):
            return self._add_note(store, item, archive=False)
        return file

    def add_all(self, store: Store, items: list[StoredEntry], file: str | None = None) -> None:
        """Like `add`, with one write for each file. What has ended goes to the archive."""
        by_file: dict[str, list[StoredEntry]] = {}
        notes = []
        for item in items:
            name = file or self.config.categories[item.category].file
            if item.has_ended or editing.is_one_line(item.text):
                by_file.setdefault(f"{ARCHIVE}/{name}" if item.has_ended else name, []).append(item)
            else:
                notes.append(item)
        for name, some in by_file.items():
            notes += self._add_bullets(store, spelling(store, name), some)
        for item in notes:
            self._add_note(store, item, archive=item.has_ended)

    def add_note_file(self, store: Store, item: StoredEntry, raw: bytes) -> None:
        """Write the bytes of a note under its own name, or one like it if that is taken."""
        self._create(store, self._unused_name(store, item.file), raw, item)

    def update(self, pairs: list[tuple[StoredEntry, StoredEntry]]) -> None:
        """Change the keys of entries where they stand."""
        self.keep_conflicting_edits([old for old, _ in pairs])
        self._update(pairs)

    def _update(self, pairs: list[tuple[StoredEntry, StoredEntry]]) -> None:
        new = {id(old): item for old, item in pairs}

        def plan(document: Document, located: list[Located]) -> bytes:
            splices = (editing.key_splices(document, p, f, new[id(old)]) for p, f, old in located)
            return document.source.spliced([splice for some in splices for splice in some])

        self._by_file([old for old, _ in pairs], plan)

    def reword(self, old: StoredEntry, new: StoredEntry) -> None:
        """Change an entry's text where it stands, or file it anew if it can't stand there."""
        store = self.workspace.store_of(old)
        fits = True

        def plan(document: Document) -> bytes:
            nonlocal fits
            chunk, found = _locate(document, [old])[0]
            _, keyed = document.changed(editing.key_splices(document, chunk, found, new))
            stamped = old.replace(key=new.id, has_id=True, rev=new.rev)
            reworded = editing.with_text(keyed, _locate(keyed, [stamped])[0][0], new)
            fits = reworded is not None
            return (reworded or document).source.raw

        self.keep_conflicting_edits([old])
        self._change(store, old.file, plan, [old])
        if not fits:
            self.add(store, changes.with_own_dates(new, self.workspace.today))
            self.remove([old])

    def move(self, old: StoredEntry, new: StoredEntry, store: Store) -> None:
        """Move an entry to the category of `new` in `store`. Another store keeps a tombstone."""
        self.keep_conflicting_edits([old])
        if old.is_note:
            name = old.file if old.handoff else f"{new.category}/{posixpath.basename(old.file)}"
            self._copy_note(old, new, store, name)
        else:
            self.add(store, changes.with_own_dates(new, self.workspace.today))
        if store.folder != old.store:
            left = changes.tombstone(old, self.workspace.today, reasons.MOVED)
            file = f"{ARCHIVE}/{self.config.categories[old.category].file}"
            self._to_archive(self.workspace.store_of(old), file, [left])
        self.remove([old])

    def archive(self, pairs: list[tuple[StoredEntry, StoredEntry]]) -> None:
        """Move entries to the archive as the ended items that they are paired with."""
        self.keep_conflicting_edits([old for old, _ in pairs])
        for _, group in groupby(sorted(pairs, key=_pair_place), _pair_place):
            olds, ended = zip(*group, strict=True)
            store, file = self.workspace.store_of(olds[0]), f"{ARCHIVE}/{olds[0].file}"
            if olds[0].is_note:
                self._copy_note(olds[0], ended[0], store, file)
            else:
                self._to_archive(store, file, list(ended))
            self.remove(list(olds))

    def remove(self, items: list[StoredEntry]) -> None:
        """Delete entries from their files. Their text must be safe elsewhere, or be purged."""
        for note in (item for item in items if item.is_note):
            self._change(self.workspace.store_of(note), note.file, _deletion(note))
        self._by_file([item for item in items if not item.is_note], self._without)

    def _without(self, document: Document, located: list[Located]) -> bytes:
        """Take entries out, and say so if the rest of their list is then short enough to be one."""
        raw = editing.without(document, [chunk for chunk, _, _ in located])
        reader = self.workspace.index.reader(document.store, document.file)
        before, after = reader.both(document.source.raw, raw)
        if len(after.items) < len(before.items) - len(located):
            first = located[0][1]
            self.workspace.warn(
                f"the lines around {first.path}:{first.line} now read as one memory, with a new "
                "id. `memroute undo` and then `memroute tidy` would keep them apart"
            )
        return raw

    def mend(self, store: Store, file: str) -> bool:
        """Clear away what a merge left in a file, if every entry then reads as before."""

        def plan(document: Document) -> bytes:
            while splices := next_repair(document):
                _, result = document.changed(splices)
                if sorted(i.text.split() for i in result.items) != sorted(
                    i.text.split() for i in document.items
                ):
                    break
                document = result
            return document.source.raw

        raw = read_file(store, file) or b""
        if not may_need_repair(raw) or not next_repair(before := self.document(store, file)):
            return False
        self._change(store, file, plan)
        return self.document(store, file).source.raw != before.source.raw

    def keep_conflicting_edits(self, items: list[StoredEntry]) -> None:
        """Give each conflicting edit of these entries its own id.

        After a merge one id can have two texts, and raising `rev` would hide one.
        """
        keys = {(item.store, item.key) for item in items if item.has_id and item.id == item.key}
        edits = [
            (copy, copy)
            for copy, hidden in (self.workspace.index.duplicate_ids() if keys else ())
            if not hidden and copy.id != copy.key and (copy.store, copy.key) in keys
            if not copy.has_ended and not any(copy == item for item in items)
        ]
        self._update(edits)

    def _change(
        self,
        store: Store,
        file: str,
        plan: Callable[[Document], bytes | None],
        near: Collection[StoredEntry] = (),
        under: Collection[str] = (),
    ) -> None:
        """Rewrite a file of a locked store as `plan` says.

        A plan that stays `near` these entries, or adds `under` these headings, may get an excerpt.
        """
        reader = self.workspace.index.reader(store, file)

        def read(raw: bytes) -> Document:
            if near or under:
                excerpt = reader.around(raw, [item.line - 1 for item in near], under)
                if set(map(_identity, near)) <= set(map(_identity, excerpt.items)):
                    return excerpt
            return reader.whole(raw)

        def planned(raw: bytes | None) -> bytes | None:
            result = plan(read(raw or b""))
            return None if raw is None and not result else result

        if store not in self._locked:
            raise MemrouteError(f"an entry has just moved to or from {store.folder}; try again")
        is_new = not os.path.lexists(store.path(file))
        self.write_file(store, file, planned)
        if is_new or store.committed:
            self.merge_by_union(store)

    def _by_file(
        self, items: list[StoredEntry], plan: Callable[[Document, list[Located]], bytes]
    ) -> None:
        """Run `plan` once for each file that holds some of these entries."""
        for (_, file), group in groupby(sorted(items, key=_place), _place):
            wanted = list(group)

            def planned(document: Document, wanted: list[StoredEntry] = wanted) -> bytes:
                found = zip(_locate(document, wanted), wanted, strict=True)
                return plan(document, [(chunk, read, item) for (chunk, read), item in found])

            self._change(self.workspace.store_of(wanted[0]), file, planned, wanted)

    def _to_archive(self, store: Store, file: str, items: list[StoredEntry]) -> None:
        for item in self._add_bullets(store, spelling(store, file), items):
            self._add_note(store, item, archive=True)

    def _add_bullets(self, store: Store, file: str, items: list[StoredEntry]) -> list[StoredEntry]:
        """Add entries as bullets, and return those that would not read back as themselves."""
        unfit: list[StoredEntry] = []

        def extended(document: Document, some: list[StoredEntry]) -> Document:
            if result := editing.with_bullets(document, some):
                return result
            if document.view:  # what an excerpt can't place, the whole file may
                return extended(reader.whole(document.source.raw), some)
            if len(some) == 1:
                unfit.extend(some)
                return document
            return extended(extended(document, some[: len(some) // 2]), some[len(some) // 2 :])

        def plan(document: Document) -> bytes:
            unfit.clear()
            start = document if document.source.raw else self._new_file(store, file, items[0])
            result = extended(start, items)
            return (document if result is start else result).source.raw

        reader = self.workspace.index.reader(store, file)
        self._change(store, file, plan, under=set(map(editing.heading_for, items)))
        return unfit

    def _new_file(self, store: Store, file: str, first: StoredEntry) -> Document:
        text = load_template(shipped("templates", "category.md.j2")).render(
            category=self.config.categories[first.category],
            today=self.workspace.today,
            archive=first.replace(file=file).archived,
        )
        return Document(text.encode(), store, file, self.config)

    def _add_note(self, store: Store, item: StoredEntry, archive: bool) -> str:
        name = f"{item.category}/{file_stem(item.text[:200]) or 'note'}-{item.id}.md"
        file = self._unused_name(store, f"{ARCHIVE}/{name}" if archive else name)
        raw = editing.note_bytes(Document(b"", store, file, self.config), item)
        self._create(store, file, raw, item)
        return file

    def _copy_note(self, old: StoredEntry, new: StoredEntry, store: Store, file: str) -> None:
        """Copy a note file whole, with its own frontmatter, comments and encoding, and new keys."""
        document = self.document(self.workspace.store_of(old), old.file)
        chunk, found = _locate(document, [old])[0]
        raw = document.source.spliced(editing.key_splices(document, chunk, found, new))
        file = self._unused_name(store, file)
        carried = Document(raw, store, file, self.config)
        if carried.category.name != new.category:
            raw = carried.source.spliced(carried.front.changed({"category": new.category}))
        self._create(store, file, raw, new)

    def _create(self, store: Store, file: str, raw: bytes, item: StoredEntry) -> None:
        def plan(document: Document) -> bytes:
            read = Document(raw, store, file, self.config).items
            if document.source.raw or [(i.id, i.text) for i in read] != [(item.id, item.text)]:
                raise MemrouteError(f"can't write {store.path(file)} so that it reads back whole")
            return raw

        self._change(store, file, plan)

    def _unused_name(self, store: Store, file: str) -> str:
        """Give this file name, with a number added if it is taken."""
        stem, ending = posixpath.splitext(file)
        number = 1
        while os.path.lexists(store.path(file := spelling(store, file))):
            number += 1
            file = f"{stem}-{number}{ending}"
        return file


def _place(item: StoredEntry) -> tuple[str, str]:
    return item.store, item.file


def _pair_place(pair: tuple[StoredEntry, StoredEntry]) -> tuple[str, str]:
    return _place(pair[0])


def _deletion(note: StoredEntry) -> Callable[[Document], None]:
    """Make a plan that deletes a note file, after checking that it is still that note."""

    def plan(document: Document) -> None:
        _locate(document, [note])

    return plan


def _locate(document: Document, items: list[StoredEntry]) -> list[tuple[Chunk, StoredEntry]]:
    """Find indexed items in the file as it is now. Their lines may have moved since."""
    by_identity: dict[tuple[object, ...], dict[int, tuple[Chunk, StoredEntry]]] = {}
    keys = {item.key for item in items}
    for chunk, found in document.entries():
        if found.key in keys:
            by_identity.setdefault(_identity(found), {})[found.line] = (chunk, found)
    located = []
    for item in items:
        alike = by_identity.get(_identity(item))
        if not alike:
            raise MemrouteError(
                f"{item.path}:{item.line} was edited just now, so nothing was changed; try again"
            )
        located.append(alike.pop(item.line if item.line in alike else next(iter(alike))))
    return located


def _identity(item: StoredEntry) -> tuple[object, ...]:
    return item.key, item.has_id, item.rev, item.text
