"""The marks on current entries that clearly disagree, so that neither is shown as the whole truth.

The pairs are kept in the index until an entry changes. Only then is the comparison imported.
"""

import json

from memroute.model.entry import PREVAILING, YIELDING, StoredEntry
from memroute.rules.status import is_current
from memroute.store.workspace import Workspace


def marked(
    workspace: Workspace, items: list[StoredEntry], store: str | None = None
) -> list[StoredEntry]:
    """Give the entries with their `disagrees_with`. With a `store` folder, only its ids count."""
    if not items:
        return items
    # No date is in the key: which entries are current is decided below.
    pairs = json.loads(workspace.index.cached("disagreements", "", lambda: _find(workspace)))

    def stands(item: StoredEntry) -> bool:
        is_in_view = store in (None, item.store) and workspace.holds(item)
        return is_in_view and is_current(workspace.with_status(item))

    def mark(item: StoredEntry) -> StoredEntry:
        others = {
            other.id: standing
            for other_id, standing in pairs[item.id].items()
            for other in workspace.index.with_id(other_id)
            if other.id == other_id and stands(other)
        }
        return item.replace(disagrees_with=others)

    return [mark(item) if item.id in pairs and stands(item) else item for item in items]


def prevailing_first(items: list[StoredEntry]) -> list[StoredEntry]:
    """Keep the order, but move each marked entry ahead of those that it prevails over."""
    position = {item.id: at for at, item in enumerate(items)}

    def rank(item: StoredEntry) -> tuple[int, int]:
        sides = item.disagrees_with
        beaten = [position[i] for i, side in sides.items() if side in YIELDING and i in position]
        return min([position[item.id], *beaten]), sum(side in PREVAILING for side in sides.values())

    return sorted(items, key=rank)


def prevails(item: StoredEntry, other: StoredEntry) -> bool:
    return other.disagrees_with.get(item.id) in PREVAILING


def _find(workspace: Workspace) -> str:
    """Map each id that is in a pair to the other ids and their standing, as JSON."""
    from memroute.rules.pairs import disagreeing, standing

    items = workspace.index.items_of([store.folder for store in workspace.project.readable])
    pairs: dict[str, dict[str, str]] = {}
    for one, other in disagreeing([item for item in items if not item.has_ended]):
        pairs.setdefault(one.id, {})[other.id] = standing(other, one)
        pairs.setdefault(other.id, {})[one.id] = standing(one, other)
    return json.dumps(pairs)
