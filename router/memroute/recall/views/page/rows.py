"""What the page says of each entry."""

import os
import shlex
from collections import defaultdict
from collections.abc import Iterator

from memroute.markdown.inline import plain_text
from memroute.markdown.markers import disagreements, what_it_stops
from memroute.model.entry import GENERAL, StoredEntry
from memroute.model.results import Entry
from memroute.model.store import is_within
from memroute.project.identity import current_branch
from memroute.project.stores import global_folder
from memroute.recall.history import replacements
from memroute.recall.triggers import is_recalled
from memroute.recall.views.page.moments import moments
from memroute.recall.views.page.rich_text import Node, rich_text
from memroute.rules import handoffs, reasons, status
from memroute.rules.guards import is_armed
from memroute.store.workspace import Workspace
from memroute.text.credentials import cleared_text, mask
from memroute.text.display import clip, encodable, printable

_COPIED = ("id", "category", "scope", "status", "valid_from", "valid_until", "ended")
_TITLE_WIDTH = 110


class Rows:
    """The rows of these entries, which carry their status today and their disagreements."""

    def __init__(self, workspace: Workspace, items: list[StoredEntry]) -> None:
        self._workspace = workspace
        self._items = items
        self._ties = workspace.index.all_ties()
        self._links = _links(items)
        self._past_handoffs = _past_handoffs(workspace, items)

    def __iter__(self) -> Iterator[dict[str, object]]:
        """Yield pins and guards, what was saved with the newest first, and then documents."""
        saved = (item for item in self._items if not item.document)
        items = sorted(saved, key=lambda item: item.valid_from or "", reverse=True)
        items += sorted((i for i in self._items if i.document), key=lambda i: i.place_in_document)
        for item in sorted(items, key=lambda item: (not item.always, not item.guard)):
            yield {name: value for name, value in self._row(item).items() if value}

    def _row(self, item: StoredEntry) -> dict[str, object]:
        workspace, entry = self._workspace, self._workspace.entry(item)
        file = shown_path(workspace, item.path)
        is_current = status.is_current(item) and item.id not in self._past_handoffs
        recalled = is_current and is_recalled(workspace, item)
        return {
            **{field: getattr(entry, field) for field in _COPIED},
            "title": _title(entry),
            "heading": printable(plain_text(item.heading)) if item.heading != GENERAL else "",
            "body": rich_text(item.text, cleared_text(item)),
            "is_wrapped": bool(item.document) or not item.has_id,
            "place": f"{file}:{item.line}",
            "source": not workspace.is_stored(item) and file,
            "tags": [printable(tag) for tag in item.tags],
            "agent": printable(item.agent or ""),
            "list": self._list_of(item),
            "current": is_current,
            "held": self._held(item),
            "marks": self._marks(item, entry),
            "remarks": list(self._remarks(item, entry)),
            "recalled": recalled,
            "moments": recalled and list(moments(item, self._ties.get((item.store, item.id), []))),
            "links": self._links.get(item.id),
            "commands": _commands(item) if workspace.is_stored(item) else [],
        }

    def _list_of(self, item: StoredEntry) -> str:
        if item.status == "proposed":
            return "proposals"
        return "work" if status.is_under_way(item, self._workspace.config) else "entries"

    def _held(self, item: StoredEntry) -> tuple[str, str | None] | None:
        span = status.held_span(item, self._workspace.today, self._workspace.config)
        return span and (span[0], self._past_handoffs.get(item.id, span[1]))

    def _marks(self, item: StoredEntry, entry: Entry) -> list[str]:
        marks = {
            "rejected" if reasons.was_rejected(item) else item.status: item.status != "active",
            "past handoff" if item.id in self._past_handoffs else "handoff": item.handoff,
            "pinned": item.always and not item.has_ended,
            "guard": is_armed(item) and self._workspace.holds(item),
            "outdated": entry.outdated,
            "disagrees": item.disagrees_with,
            "stale": entry.stale,
            "recurring": entry.recurring,
            item.outcome or "": item.outcome,
        }
        return [mark for mark, applies in marks.items() if applies]

    def _remarks(self, item: StoredEntry, entry: Entry) -> Iterator[tuple[str, list[Node]]]:
        """Yield a label and a sentence for whatever a reader must know beside the text."""
        if item.guard:
            is_on = is_armed(item) and self._workspace.holds(item)
            yield "Guard" if is_on else "Guard, not armed", rich_text(what_it_stops(entry))
        if entry.outdated:
            yield "Outdated", rich_text(entry.outdated)
        elif item.holds_while:
            yield "Holds while", [["code", printable(item.holds_while)]]
        if item.handoff and (branch := handoffs.mark(item).branch):
            yield "Branch", [["code", printable(branch)]]
        if item.reason and item.reason != reasons.REJECTED and not self._is_linked(item):
            yield "Reason", rich_text(item.reason)
        if item.status == "proposed" and not self._workspace.is_stored(item):
            yield "To decide it", ["change its status in that file."]

    def _is_linked(self, item: StoredEntry) -> bool:
        """Tell whether an entry's reason only names a successor, to which it has a link."""
        links = self._links.get(item.id, ())
        return any(item.reason == reasons.replaced_by(other) for _, other in links)


def shown_path(workspace: Workspace, path: str) -> str:
    """Spell a path so that it names no folder of this machine, since the page may be passed on."""
    starts = {
        "": workspace.project.root,
        "~/": os.path.expanduser("~"),
        "$MEMROUTE_HOME/": global_folder(),
        **{f"{store.name}: ": store.folder for store in workspace.project.shared},
    }
    for name, folder in starts.items():
        if folder and is_within(path, folder):
            path = name + os.path.relpath(path, folder)
            break
    return printable(encodable(path.replace(os.sep, "/")))


def _title(entry: Entry) -> str:
    line = " ".join(plain_text(mask(entry.summary, cleared_text(entry))).split())
    return printable(clip(line, _TITLE_WIDTH))


def _commands(item: StoredEntry) -> list[str]:
    verbs = ("approve", "reject") if item.status == "proposed" else ()
    entry_id = ["--", item.id] if item.id.startswith("-") else [item.id]
    return [shlex.join(["memroute", verb, *entry_id]) for verb in verbs]


def _links(items: list[StoredEntry]) -> dict[str, list[tuple[str, str]]]:
    """Map each id to a label and an id for what replaces it, and what it replaces or disputes."""
    by_id = {item.id: item for item in items}
    links: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for old, new in sorted(replacements(by_id)):
        successor = by_id[new]
        if successor.status == "proposed":
            links[old].append(("A proposal waits", new))
            links[new].append(("Would end" if successor.proposes else "Would replace", old))
        elif status.was_accepted(successor):
            links[old].append(("Replaced by" if by_id[old].has_ended else "To be replaced by", new))
            links[new].append(("Replaces", old))
    for item in items:
        for other, side in item.disagrees_with.items():
            (label,) = disagreements({"": side})
            links[item.id] += [(label.strip().capitalize(), other)] * (other in by_id)
    return links


def _past_handoffs(workspace: Workspace, items: list[StoredEntry]) -> dict[str, str]:
    """Map the id of each handoff that is finished or overtaken to the day when that happened."""
    root = workspace.project.root or ""
    unended = [item for item in items if item.handoff and status.is_current(item)]
    resumed = {item.id for item in handoffs.to_resume(unended, current_branch(root), root)}
    past: dict[str, str] = {}
    next_days: dict[str, str] = {}
    for item in handoffs.newest_first(unended):
        mark, day = handoffs.mark(item), item.valid_from or workspace.today
        if (mark.finished or mark.session) and item.id not in resumed:
            past[item.id] = day
        elif mark.name in next_days:
            past[item.id] = next_days[mark.name]
        next_days[mark.name] = day
    return past
