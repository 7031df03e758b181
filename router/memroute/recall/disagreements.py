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
    pairs = disputed(workspace)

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


def disputed(workspace: Workspace) -> dict[str, dict[str, str]]:
    """Map each id that is in a pair to the other ids and their standing, current or not."""
    return dict(json.loads(workspace.index.cached("disagreements", "", lambda: _find(workspace))))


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
    from memroute.rules.pairs import LARGEST_GROUP, disagreeing, standing

    pairs: dict[str, dict[str, str]] = {}
    for one, other in disagreeing(workspace.index.sharing_a_signature(LARGEST_GROUP)):
        pairs.setdefault(one.id, {})[other.id] = standing(other, one)
        pairs.setdefault(other.id, {})[one.id] = standing(one, other)
    return json.dumps(pairs)
