"""Upkeep of a file: undoing merge debris, archiving what has ended, dating what was typed."""

from memroute.model.entry import FILLER, StoredEntry, live_file
from memroute.model.errors import MemrouteError
from memroute.model.store import Store
from memroute.rules import changes, reasons
from memroute.rules.copies import twin_id
from memroute.rules.status import needs_dating
from memroute.store.writer import Writer


class Upkeep:
    """Runs after each write for the file that changed and, when `thorough`, in `tidy` for all.

    It lists the (store folder, id) of each entry that it touches, so that the reply can name them.
    """

    def __init__(self, writer: Writer, thorough: bool = False) -> None:
        self.writer = writer
        self.workspace = writer.workspace
        self.index = writer.workspace.index
        self.thorough = thorough
        self.mended: list[tuple[str, str]] = []
        self.archived: list[tuple[str, str]] = []
        self.stamped: list[tuple[str, str]] = []

    def touched(self) -> list[tuple[str, str]]:
        return [*self.mended, *self.archived, *self.stamped]

    def run(self, store: Store, file: str) -> None:
        """Tidy one file. If that fails, warn and leave it: the caller's own change stands."""
        if self.workspace.config.damaged:  # a default could close what the user meant to keep open
            return
        lists = (self.mended, self.archived, self.stamped)
        sizes = [len(touched) for touched in lists]
        try:
            with self.writer.all_or_nothing():
                if self.writer.mend(store, file):
                    self.workspace.warn(f"cleared away what a merge left in {store.path(file)}")
                self._remove_losing_copies(store, file)
                if live_file(file) == file:
                    self._stamp_and_archive(store, file)
        except MemrouteError as error:
            for touched, size in zip(lists, sizes, strict=True):
                del touched[size:]
            self.workspace.warn(f"{store.path(file)} was not tidied: {error}")

    def _remove_losing_copies(self, store: Store, file: str) -> None:
        """Remove the copies that lost a merge. Archive those whose wording stands nowhere else."""
        copies = [pair for pair in self.index.duplicate_ids() if pair[0].store == store.folder]
        losers = [copy for copy, hidden in copies if hidden and copy.file == file and copy.text]
        if not losers:
            return
        winners = {copy.id: copy for copy, hidden in copies if not hidden}
        # A purge wants every wording gone. A move to another scope knew nothing of later ones.
        moved = {c.id: c.rev for c, _ in copies if not c.text and not reasons.was_purged(c)}
        outdated: dict[str, tuple[StoredEntry, StoredEntry]] = {}
        for loser in losers:
            winner = winners.get(loser.id)
            is_own = winner.text != loser.text if winner else loser.rev >= moved.get(loser.id, 1e9)
            if is_own and not self.index.copies(store.folder, twin_id(loser)):
                kept = loser.replace(id=twin_id(loser), status="superseded", rev=1)
                kept = kept.replace(ended=self.workspace.today, reason=reasons.copy_of(loser.id))
                outdated.setdefault(kept.id, (loser, kept))
        if live_file(file) != file:  # in the archive, a differing copy is already where it belongs
            losers = [loser for loser in losers if twin_id(loser) not in outdated]
            outdated = {}
        ids = {loser.id for loser in losers}
        # The winner takes over the highest `seen` of its copies before they go.
        merged = [(winner, winner) for winner in winners.values() if winner.id in ids]
        self.writer.update([pair for pair in merged if pair[0].id == pair[0].key])
        self.writer.archive(list(outdated.values()))
        archived = {id(loser) for loser, _ in outdated.values()}
        self.writer.remove([loser for loser in losers if id(loser) not in archived])
        self.mended += [(store.folder, winner.id) for winner, _ in merged]

    def _stamp_and_archive(self, store: Store, file: str) -> None:
        """Write an id and a date on entries typed by hand, and archive those that have ended."""
        today = self.workspace.today
        if self.thorough:
            items = self.index.in_file(store.folder, file)
            is_list = (
                any(item.has_id for item in items) or self.writer.document(store, file).is_list
            )
        else:
            items, is_list = self.index.due(store.folder, file, today), False
        ended = [item for item in items if self._has_ended(item)]
        unstamped = [i for i in items if not self._has_ended(i) and self._needs_stamp(i, is_list)]
        # Stamp first: an id that is derived from a twin's position changes when the twin leaves.
        # What has ended gets its id too, so that a crash leaves copies of one entry, and not two.
        self.writer.update(
            [(item, changes.dated(item, today)) for item in unstamped]
            + [(item, item) for item in ended if not item.has_id]
        )
        ended = [item if item.has_id else item.replace(key=item.id, has_id=True) for item in ended]
        self.writer.archive(
            [
                (item, changes.ended(self.workspace.with_status(item), item.status, today))
                for item in ended
            ]
        )
        self.stamped += [(store.folder, item.id) for item in unstamped]
        self.archived += [(store.folder, item.id) for item in ended]

    def _has_ended(self, item: StoredEntry) -> bool:
        """Tell whether to archive it. A record that calls itself superseded stays in its log."""
        if not (item.has_id or item.work or self.thorough):
            return False
        item = self.workspace.with_status(item)
        return item.has_ended and not item.status_in_prose

    def _needs_stamp(self, item: StoredEntry, is_list: bool) -> bool:
        is_typed = is_list and not item.has_id and item.weight > FILLER and not item.has_ended
        return needs_dating(item) or (is_typed and not item.work)
