"""What others have changed since my last session here, worded for the brief."""

from contextlib import suppress

from memroute.markdown.markers import plain_remark, what_it_stops
from memroute.model.entry import PRIORITIES, StoredEntry
from memroute.project.git import SECONDS, GitError
from memroute.project.versions import Versions
from memroute.recall.brief.budget import News, NewsItem
from memroute.recall.log.reader import Reader
from memroute.rules import reasons
from memroute.rules.differences import Difference
from memroute.rules.status import is_current, is_held_back
from memroute.store.workspace import Workspace
from memroute.text.credentials import mask
from memroute.text.display import clip
from memroute.text.force import REQUIRES

_MOST_TOLD = 5
_NOBODY = "Someone"


def news(workspace: Workspace, seen: list[str], head: str) -> News | None:
    """Compare `head` with the commits at which earlier sessions started, the latest first."""
    told: list[tuple[Difference, str]] = []
    start = ""
    for store in workspace.project.stores:
        versions = Versions(store, (workspace.git_seconds or SECONDS) / 2)
        if store.scope != "project" or versions.root != workspace.project.work_tree:
            continue
        reader = Reader(store, workspace.config, versions)
        try:
            bases = _bases(versions, seen, head)
            found = [each for each in reader.since(bases, head) if _is_news(workspace, each)]
        except GitError as error:
            workspace.warn(f"can't tell what others have changed ({error}); see `memroute log`.")
            return None
        if found:
            start = bases[0]
            told += _by_others(reader, found, [head, *(f"^{commit}" for commit in seen)])
    told.sort(key=lambda pair: (*_rank(pair[0]), pair[1] == _NOBODY))
    items = [_worded(workspace, *pair) for pair in told[:_MOST_TOLD]]
    command = "memroute log" + f" --since {start[:10]}" * bool(start)
    return News(items=items, total=len(told), command=command) if told else None


def _bases(versions: Versions, seen: list[str], head: str) -> list[str]:
    """List the versions that are known: where `head` leaves what was seen, and the last one.

    So a switch of branches is no news, and nor is a rebase.
    """
    if not seen:  # there was no commit yet
        return [""]
    present = versions.git(
        "rev-list", "--no-walk=unsorted", "--ignore-missing", *seen, "--"
    ).split()
    forks = versions.git("merge-base", "--all", head, *present).split() if present else []
    return list(dict.fromkeys([*forks, *present[:1]]))


def _is_news(workspace: Workspace, found: Difference) -> bool:
    """Keep to what bears on the work: an entry that holds now, or one that did and has ended."""
    item, was = found.item, found.was
    if item.handoff or is_held_back(item):
        return False
    if item.has_ended:
        return was is not None and workspace.with_status(was).status == "active"
    now = workspace.unended(item.id)
    if now is None or now.text.split() != item.text.split() or found.change == "moved":
        return False
    return is_current(workspace.with_status(now)) and workspace.holds(now)


def _by_others(
    reader: Reader, found: list[Difference], unseen: list[str]
) -> list[tuple[Difference, str]]:
    """Pair each difference with the last other person to make it. Drop those that are only mine."""
    authors: dict[str, str] = {}
    mine: set[str] = set()
    wanted = {each.item.id for each in found}
    with suppress(GitError):  # out of time: the rest is told without a name
        me = reader.versions.user()[1].casefold()
        commits = reader.versions.commits(*unseen)
        if all(commit.email.casefold() == me for commit in commits):
            return []
        # Where a shallow clone ends, one commit seems to have made everything.
        known = [c for c in commits if c.parents or not reader.versions.is_shallow()]
        for commit, changes in reader.of_commits(known):
            ids = {
                each.item.id for each in changes if each.change != "moved" or each.item.has_ended
            }
            if commit.email.casefold() == me:
                mine |= ids
            else:
                authors = dict.fromkeys(ids, commit.author) | authors
            if wanted <= authors.keys():
                break
    others = (each for each in found if each.item.id in authors or each.item.id not in mine)
    return [(each, authors.get(each.item.id, _NOBODY)) for each in others]


def _rank(found: Difference) -> tuple[object, ...]:
    """Put guards first, then pins and hard rules, and of equals what has ended or changed."""
    sides = [found.item, *filter(None, [found.was])]
    is_firm = any(item.always or item.force >= REQUIRES for item in sides)
    return (
        not any(item.guard for item in sides),
        found.item.work,
        not (is_firm or found.item.has_ended),
        not is_firm,
        not found.item.has_ended,
        found.change == "added",
        PRIORITIES.index(found.item.priority),
    )


def _worded(workspace: Workspace, found: Difference, author: str) -> NewsItem:
    item, was = found.item, found.was or found.item
    if item.has_ended:
        verb = _ending(item)
        remarks = [f"replaced by {by}" for by in [reasons.successor(item)] if by]
        remarks += ["its guard is off"] * bool(was.guard)
        is_purged = any(map(reasons.was_purged, workspace.index.copies(item.store, item.key)))
        item = was.replace(text="(purged)", summary="", lead="") if is_purged else was
        item = item.replace(status="invalid")
    else:
        verb = "added" if found.change == "added" else "changed this, which now reads"
        stops = what_it_stops(workspace.entry(item)) if item.status == "active" else ""
        remarks = [f"a guard that {clip(mask(stops), 120)}"] * bool(stops)
        remarks += ["no longer a guard"] * bool(was.guard and not item.guard)
        remarks += ["no longer pinned"] * bool(was.always and not item.always)
    return NewsItem(
        item=item.replace(always=None),
        opening=f"{plain_remark(clip(mask(author), 40))} {verb}: ",
        remarks=[plain_remark(mask(remark)) for remark in remarks],
    )


def _ending(item: StoredEntry) -> str:
    if item.reason == reasons.MOVED:
        return "took this out of the team's memory"
    return "closed" if item.work else "ended this, so it no longer holds"
