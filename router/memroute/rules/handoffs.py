"""Which handoff a session should pick up."""

from memroute.model.entry import HandoffMark, StoredEntry


def mark(item: StoredEntry) -> HandoffMark:
    """Get a handoff's name, time and branch."""
    return HandoffMark(**item.handoff or {})


def newest_first(items: list[StoredEntry]) -> list[StoredEntry]:
    handoffs = (item for item in items if item.handoff)
    return sorted(
        handoffs, key=lambda item: (item.valid_from or "", mark(item).saved), reverse=True
    )


def latest_of_each(items: list[StoredEntry]) -> list[StoredEntry]:
    """Keep the latest handoff under each name, newest first."""
    latest: dict[str, StoredEntry] = {}
    for item in newest_first(items):
        latest.setdefault(mark(item).name, item)
    return list(latest.values())


def belongs_to(item: StoredEntry, branch: str | None, tree: str | None) -> bool:
    """Tell whether a handoff was saved on this branch or, with no branch, in this work tree."""
    its = mark(item)
    return its.branch == branch and (branch is not None or its.tree in (None, tree))


def to_resume(items: list[StoredEntry], branch: str | None, tree: str | None) -> list[StoredEntry]:
    """Pick the latest unfinished handoff saved on purpose, and the last session's if newer."""
    here = [item for item in latest_of_each(items) if belongs_to(item, branch, tree)]
    on_purpose = [item for item in here if not mark(item).session]
    since = here[: here.index(on_purpose[0])] if on_purpose else here
    # A session that only asked a question should not hide the one that did the work.
    worked = [item for item in since if item.files]
    return [*[item for item in on_purpose if not mark(item).finished][:1], *(worked or since)[:1]]
