"""Conflicts that a person can settle, by letting one entry replace the other."""

from memroute.actions.audit import current_entries, paired
from memroute.model.entry import StoredEntry
from memroute.model.errors import MemrouteError
from memroute.model.results import Conflict, Entry
from memroute.rules import changes
from memroute.store.workspace import Workspace
from memroute.store.writer import writing_entry


def conflicts(workspace: Workspace) -> list[Conflict]:
    """List the contradictions that `audit` finds among confirmed entries, where one can go."""
    items = [item for item in current_entries(workspace) if item.status != "proposed"]
    found = (
        conflict(workspace, first.id, second.id)
        for first, second, kind in paired(workspace, items)
        if kind == "contradiction"
    )
    return [each for each in found if each]


def conflict(workspace: Workspace, first_id: str, second_id: str) -> Conflict | None:
    """Give two entries as they stand now, or None if neither can replace the other."""
    first, second = workspace.find(first_id), workspace.find(second_id)
    orders = (first, second), (second, first)
    winners = [new.id for new, old in orders if _may_replace(workspace, new, old)]
    entries = [workspace.entry(first), workspace.entry(second)]
    return Conflict(entries=entries, winners=winners) if winners else None


def _may_replace(workspace: Workspace, new: StoredEntry, old: StoredEntry) -> bool:
    """Tell whether `new` is confirmed, and reaches everyone who would lose `old`."""
    if workspace.with_status(new).status != "active" or workspace.with_status(old).has_ended:
        return False
    # An entry in a source is only overridden, through the one `supersedes` that `new` has.
    if not workspace.is_stored(old) and (not workspace.is_stored(new) or new.supersedes):
        return False
    return new.scope == old.scope or old.scope == "private"


def supersede(workspace: Workspace, new_id: str, old_id: str) -> Entry:
    """End an entry in favour of another, which takes over its pin and moments. Gives the old."""
    new, old = workspace.find(new_id), workspace.find(old_id)
    stored = list(filter(workspace.is_stored, (new, old))) or [old]
    with writing_entry(workspace, stored[0].id, workspace.store_of(stored[-1])) as (writer, _):
        new, old = workspace.find(new.id), workspace.find(old.id)
        if not _may_replace(workspace, new, old):
            raise MemrouteError(f"{new.id} or {old.id} was changed just now, so both were left")
        if workspace.is_stored(new):
            moments = old.replace(always=old.always or None, guard=None, holds_while=None)
            heir = new if new.guard else changes.with_moments(new, moments)  # never widen a guard
            writer.update([(new, heir.replace(supersedes=new.supersedes or old.id))])
        if workspace.is_stored(old):
            writer.apply(changes.superseded(old, new, workspace.today))
        return workspace.entry_in(old.store, old.id)
