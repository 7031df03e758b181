"""Changing one entry: edit, move, done, reopen, forget. A change that changes nothing succeeds."""

from typing import Any

from memroute.actions import arguments, lost
from memroute.actions.proposals import propose_change, propose_ending
from memroute.markdown import labels
from memroute.model.config import Category, Config, Topic
from memroute.model.entry import ENDED, GENERAL, HEADING_JOINT, StoredEntry, random_id
from memroute.model.errors import MemrouteError, NotFoundError, UsageError
from memroute.model.results import Entry
from memroute.recall.brief.lines import masked_summary
from memroute.recall.meant import meant
from memroute.rules import changes, guards, reasons
from memroute.rules.gates import needs_approval
from memroute.store.upkeep import Upkeep
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer, writing_entry
from memroute.text.compare.marks import without_mark
from memroute.text.compare.matching import match_work
from memroute.text.credentials import MASK, cleared_text, mask, masked


def edit(workspace: Workspace, given: str, fields: dict[str, Any], by_agent: bool) -> Entry:
    """Change an entry. `fields` holds the new text, dates, outcome, agent, pin, tags or files."""
    if not fields:
        raise UsageError(f"nothing to change in {workspace.find(given).id}; give the new text")
    if "files" in fields:
        fields["files"] = list(map(workspace.path_or_glob, fields["files"]))
    if fields.get("holds_while"):
        fields["holds_while"] = workspace.condition(fields["holds_while"])
    with writing_entry(workspace, given) as (writer, old):
        _refuse_ended(workspace, old)
        _refuse_masks(old, fields)
        if "text" in fields:
            arguments.check_for_credentials(fields["text"], fields["not_secret"], cleared_text(old))
        if fields.get("not_secret") is None:  # a person's rewording keeps it
            fields.pop("not_secret", None)
        new = changes.pinned(old, fields.pop("always", None)).replace(**fields)
        if "valid_from" in fields:
            is_ahead = (new.valid_from or "") > workspace.today
            new = new.replace(date_is_own=True, date_in_prose=False, scheduled=is_ahead)
        if "valid_from" in fields or "valid_until" in fields:
            arguments.check_span(None if new.date_in_prose else new.valid_from, new.valid_until)
        new = new if "files" in fields else guards.newly_armed(old, new)
        if fields.keys() & {"guard", "on", "files"}:
            guards.refuse_aimless(new)
        if new != old and needs_approval(workspace.config, by_agent, old, new):
            return _proposed(writer, propose_change(writer, old, new, workspace.store_of(old)))
        if new.text != old.text:
            if old.work and without_mark(new.text.partition("\n")[0]) is not None:
                raise MemrouteError(f"that marks it as finished; use `memroute done {old.id}`")
            copies = [c for c in workspace.index.copies(old.store, old.key) if c.id == old.id]
            writer.reword(old, changes.reworded(new, copies))
        elif new != old:
            # A higher rev would outrank a rewording by hand on another branch; a tag must not.
            is_redated = (new.valid_from, new.valid_until) != (old.valid_from, old.valid_until)
            writer.update([(old, changes.revised(new) if is_redated else new)])
        return _finish(writer, old, old.store, old.id, changed=new != old)


def _refuse_masks(old: StoredEntry, fields: dict[str, Any]) -> None:
    """Refuse a new value that was made from the masked one, since the mask would replace data."""
    for name, value in fields.items():
        stored = getattr(old, name)
        if masked(stored) != stored and str(value).count(MASK) > str(stored).count(MASK):
            raise MemrouteError(
                f"the new {name} has a mask where {old.id} has a credential, so nothing was "
                f"changed. Leave the mask out, or edit {old.path}:{old.line} by hand."
            )


def move(
    workspace: Workspace, given: str, category: str | None, scope: str | None, by_agent: bool
) -> Entry:
    if not category and not scope:
        raise UsageError("say where to: --category C, --scope S, or both")
    named = workspace.config.label(category) if category else None
    old = workspace.find(given)
    _refuse_ended(workspace, old)
    store = (
        workspace.project.store(scope) if scope and scope != old.scope else workspace.store_of(old)
    )
    with writing_entry(workspace, old.id, store, create=True) as (writer, old):
        _refuse_ended(workspace, old)
        new = old
        if isinstance(named, Category):
            if named.name != old.category:
                new = changes.refiled(old, named, workspace.today)
            # The router was unsure, and now a person has said. More than that needs `approve`.
            if old.status == "proposed" and not (by_agent or old.supersedes or old.guard):
                new = new.replace(status="active")
        elif named:
            new = _under_topic(old, named, workspace.config)
        there = workspace.index.copies(store.folder, old.id) if store.folder != old.store else []
        # A live copy there is from a move that was cut short, and the rules for copies settle it.
        if any(copy.has_ended or copy.text != old.text for copy in there):
            new = new.replace(id=random_id())  # it has been there, and its ended copy would win

        stays = (store.folder, new.category) == (old.store, old.category)
        if not stays and needs_approval(workspace.config, by_agent, old, new):
            return _proposed(writer, propose_change(writer, old, new, store))
        if not stays or (new.heading != old.heading and not old.is_note):
            writer.move(old, changes.revised(new), store)
        elif new != old:
            writer.update([(old, changes.revised(new))])
        return _finish(writer, old, store.folder, new.id, changed=new != old or not stays)


def _under_topic(item: StoredEntry, topic: Topic, config: Config) -> StoredEntry:
    """File an entry under another topic. An author's own heading has meaning, and stays."""
    was = config.topic(item.heading)
    if was == topic:
        return item
    heading = topic.title if was or item.heading in ("", GENERAL) else item.heading
    others = [tag for tag in item.tags if tag not in (topic.name, was and was.name)]
    return item.replace(heading=heading, tags=[topic.name, *others])


def done(workspace: Workspace, given: str, by_agent: bool) -> Entry:
    item, words = _work_item(workspace, given)
    with writing_entry(workspace, item.id) as (writer, item):
        if not item.work and not item.has_ended:
            raise MemrouteError(
                f"{item.id} is a memory in {item.category}, not open work. "
                f"To end it: memroute forget {item.id}"
            )
        return _end(writer, item, "done", words, by_agent)


def forget(workspace: Workspace, given: str, reason: str | None, by_agent: bool) -> Entry:
    if not by_agent:
        lost.bring_back(workspace, given)
    item = meant(workspace, given, "memroute forget")
    with writing_entry(workspace, item.id) as (writer, item):
        forgotten = _end(writer, item, "invalid", reasons.from_person(reason), by_agent)
    for twin in workspace.saying(item.store, item.text) if forgotten.ended else ():
        workspace.warn(f"{twin.id} ({twin.file}:{twin.line}) says the same, and still holds")
    return forgotten


def reopen(workspace: Workspace, given: str, by_agent: bool) -> Entry:
    """Save an ended entry again under a new id, since its ended copy would win every merge."""
    with writing_entry(workspace, given) as (writer, old):
        if not workspace.with_status(old).has_ended:
            return workspace.entry(old)
        first, newline, rest = old.text.partition("\n")
        text = ((without_mark(first) or first) + newline + rest) if old.work else old.text
        if again := workspace.saying(old.store, text):
            return workspace.entry(again[0])
        new = changes.as_new_entry(old, random_id(), workspace.today).replace(text=text)
        if any(map(labels.says_done, old.heading.split(HEADING_JOINT))):
            new = new.replace(heading="")
        if new.proposes or needs_approval(workspace.config, by_agent, new):
            new = new.replace(
                status="proposed", supersedes=old.supersedes if new.proposes else old.id
            )
        writer.add(workspace.store_of(old), new)
        return _finish(writer, old, old.store, new.id, changed=True)


def _work_item(workspace: Workspace, given: str) -> tuple[StoredEntry, str | None]:
    """Find the entry that an id or some words mean. Give the words too, as the reason to store."""
    word = arguments.storable(given).strip().lower()
    ids = [item.id for item in workspace.index.with_id(word)]
    # Too many ids start with one letter. `find` says what is wrong with no word at all.
    if workspace.named(word) or (ids and len(word) > 1) or not word:
        return workspace.find(given), None
    items = workspace.open_work()
    clear, plausible = match_work(given, [item.text for item in items])
    if clear is not None:
        return items[clear], given
    if not plausible:
        raise NotFoundError(
            f"no id or open item matches {given!r}; see `memroute list --category active-work`"
        )
    options = [items[at] for at in plausible[:5]]
    listed = "".join(
        f"\n  memroute done {item.id}  # {masked_summary(item)[:80]}" for item in options
    )
    raise NotFoundError(f"no one open item clearly matches {given!r}. Choose one:{listed}")


def _refuse_ended(workspace: Workspace, item: StoredEntry) -> None:
    if (item := workspace.with_status(item)).has_ended:
        raise MemrouteError(
            f"{item.id} has ended ({item.status}). To bring it back: memroute reopen {item.id}"
        )


def _end(
    writer: Writer, item: StoredEntry, status: str, reason: str | None, by_agent: bool
) -> Entry:
    workspace = writer.workspace
    if item.archived:
        return workspace.entry(item)
    if not item.has_ended and needs_approval(workspace.config, by_agent, item):
        return _proposed(writer, propose_ending(writer, item, status, reason))
    # A person's word outranks the timer, which has not been written down yet.
    writer.archive([(item, changes.ended(item, status, workspace.today, reason))])
    return _finish(writer, item, item.store, item.id, changed=True)


def _proposed(writer: Writer, proposal: StoredEntry) -> Entry:
    return writer.workspace.entry_in(proposal.store, proposal.id)


def _finish(writer: Writer, old: StoredEntry, folder: str, entry_id: str, changed: bool) -> Entry:
    """Run the upkeep of the file that changed, and give the entry as it now reads."""
    workspace = writer.workspace
    if changed:
        upkeep = Upkeep(writer)
        upkeep.run(workspace.store_of(old), old.file)
        others = [key for key in upkeep.touched() if key[1] not in (entry_id, old.id)]
        for entry in workspace.entries(others):
            what = f"archived as {entry.status}" if entry.status in ENDED else "tidied"
            workspace.warn(f"also {what}: {entry.id} {mask(entry.summary)[:80]}")
    return workspace.entry_in(folder, entry_id)
