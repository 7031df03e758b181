"""Proposals: what an agent would add, change or end, waiting for a person's yes or no."""

from collections.abc import Sequence

from memroute.markdown.editing import implied_tags
from memroute.model.config import Config
from memroute.model.entry import StoredEntry, random_id
from memroute.model.errors import MemrouteError
from memroute.model.keys import keys_of
from memroute.model.results import Entry
from memroute.model.store import Store
from memroute.rules import changes, reasons
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer, writing
from memroute.text.credentials import mask
from memroute.text.display import clip


def propose_change(writer: Writer, old: StoredEntry, new: StoredEntry, store: Store) -> StoredEntry:
    """Save `new` as a proposal that supersedes `old` once approved, unless it waits already."""
    workspace = writer.workspace
    if (now := workspace.with_status(new)).has_ended and not workspace.with_status(old).has_ended:
        return propose_ending(writer, old, now.status, f"after {new.valid_until}")
    proposal = changes.as_new_entry(new, random_id(), workspace.today)
    proposal = proposal.replace(status="proposed", supersedes=old.id, store=store.folder)
    names_a_start = new.valid_from != old.valid_from or now.status == "scheduled"
    if names_a_start and not new.proposes:
        proposal = proposal.replace(valid_from=new.valid_from)
    for waiting in workspace.index.with_text(store.folder, new.text):
        # Unless it names one, a proposal starts on the day it was made, which may be past.
        is_past = not names_a_start and (waiting.valid_from or "") < workspace.today
        same_day = waiting.replace(valid_from=proposal.valid_from) if is_past else waiting
        if _terms(same_day, workspace.config) == _terms(proposal, workspace.config):
            return waiting
    writer.add(store, proposal)
    return proposal


def _terms(proposal: StoredEntry, config: Config) -> dict[str, object]:
    """Collect all that a proposal asks for, in a form that is the same before and after saving."""
    always = proposal.always or None
    keys = keys_of(
        proposal.replace(id="", rev=1, earlier=(), seen=1, last_seen=None, always=always)
    )
    tags = {*proposal.tags, *implied_tags(proposal, config)}
    return {**keys, "tags": tags, "text": proposal.text, "category": proposal.category}


def propose_ending(
    writer: Writer, old: StoredEntry, status: str, reason: str | None
) -> StoredEntry:
    """Save a proposal to end `old`. Approving it ends them both."""
    why = f" ({' '.join(reason.split())})" if reason else ""
    text = f"Proposal to end {old.id}{why}: {clip(mask(old.summary or old.text), 120)}"
    request = old.replace(text=text, proposes=status, outcome=None, files=(), unknown=()).replace(
        always=None, on=(), on_error=(), guard=None, holds_while=None, not_secret=False
    )
    return propose_change(writer, old, request, writer.workspace.store_of(old))


def approve(workspace: Workspace, ids: Sequence[str], scope: str | None = None) -> list[Entry]:
    """Approve all these proposals or none. With a `scope`, they move there."""
    items = [workspace.find(given) for given in ids]
    replaced = filter(None, (workspace.unended(item.supersedes) for item in items))
    stores = [workspace.store_of(item) for item in (*items, *replaced)]
    target = workspace.project.store(scope) if scope else None
    with writing(workspace, *stores, *filter(None, [target]), create=bool(target)) as writer:
        places = [_approve(writer, workspace.find(item.id), target) for item in items]
        return [workspace.entry_in(*place) for place in places]


def _approve(writer: Writer, item: StoredEntry, target: Store | None) -> tuple[str, str]:
    """Make a proposal active, or end what it asks to. Give the store folder and id to report."""
    workspace, today = writer.workspace, writer.workspace.today
    if item.has_ended and not reasons.was_approved(item):
        raise MemrouteError(f"{item.id} has ended ({item.status}), so it can't be approved")
    is_waiting = item.status == "proposed"
    # The old entry first: if this stops halfway, the proposal is still there to approve.
    replaced = workspace.unended(item.supersedes) if item.supersedes != item.id else None
    if is_waiting and replaced:
        writer.apply(changes.superseded(replaced, item, today))
    if item.proposes:
        if is_waiting:
            writer.archive([(item, changes.ended(item, "done", today, reasons.APPROVED))])
            item = replaced or item
        return item.store, item.id
    new = changes.revised(item, status="active")
    if target and (target.scope, target.name) != (item.scope, workspace.store_of(item).name):
        if workspace.index.copies(target.folder, item.id):
            new = new.replace(id=random_id())  # it has been there, and its ended copy would win
        writer.move(item, new, target)
        return target.folder, new.id
    if is_waiting:
        writer.update([(item, new)])
    return item.store, item.id


def reject(workspace: Workspace, ids: Sequence[str]) -> list[Entry]:
    """Reject all these proposals or none."""
    items = [workspace.find(given) for given in ids]
    with writing(workspace, *map(workspace.store_of, items)) as writer:
        for item in (workspace.find(each.id) for each in items):
            if item.status == "proposed":
                rejected = changes.ended(item, "invalid", workspace.today, reasons.REJECTED)
                writer.archive([(item, rejected)])
            elif not item.has_ended:
                fix = f"To end it: memroute forget {item.id}"
                raise MemrouteError(f"{item.id} is no proposal. {fix}")
        return [workspace.entry_in(item.store, item.id) for item in items]
