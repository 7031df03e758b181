"""`audit`: entries that may no longer be true or useful, each with its fix. It changes nothing."""

import shlex
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from memroute.actions.outdated import outdated
from memroute.model.dates import days_between
from memroute.model.entry import ASIDE, FILLER, StoredEntry
from memroute.model.results import Problem
from memroute.model.store import SHARED
from memroute.recall.brief.lines import quoted
from memroute.rules import pairs, status
from memroute.store.workspace import Workspace
from memroute.text.compare.conflicts import classify_pair
from memroute.text.compare.repeats import is_repeat, repeat_key
from memroute.text.compare.terms import plain_words, terms
from memroute.text.credentials import is_quotable
from memroute.text.display import counted

_EXPIRES_WITHIN_DAYS = 14
_COMPARED_WITH = 3  # the earlier entries that each one is compared with
_COMMON_TERM = 60  # a term in more entries than this says little about which are alike


def audit(workspace: Workspace, since: str | None = None) -> list[Problem]:
    """With `since`, report only what the code's changes since that git ref have outdated."""
    items = current_entries(workspace)
    findings = outdated(workspace, items, since)
    if since is None:
        findings += _pair_findings(workspace, items)
        for item in filter(workspace.is_stored, items):
            findings += _date_findings(workspace, item)
    return sorted(findings, key=lambda found: (found.path, found.line, found.kind))


def current_entries(workspace: Workspace) -> list[StoredEntry]:
    """List the entries to audit. A shared store's are left to its own project."""
    items = workspace.index.items(ended=False)
    dated = (workspace.with_status(item) for item in items if item.scope != SHARED)
    return [item for item in dated if status.is_current(item) and item.weight > FILLER]


def _finding(item: StoredEntry, kind: str, what: str, fix: str) -> Problem:
    message = f"{quoted(item)} {what}. {fix}"
    return Problem(path=item.path, line=item.line, kind=kind, message=message)


def _date_findings(workspace: Workspace, item: StoredEntry) -> Iterator[Problem]:
    """Report an entry that waits for approval, expires soon or has gone stale."""
    today = workspace.today
    if item.status == "proposed":
        fix = f"`memroute approve {item.id}` or `memroute reject {item.id}`"
        yield _finding(item, "proposed", "waits for approval", fix)
    if item.valid_until and days_between(today, item.valid_until) <= _EXPIRES_WITHIN_DAYS:
        fix = f"To keep it: `memroute edit {item.id} --valid-until ''`"
        yield _finding(item, "expiring", f"expires after {item.valid_until}", fix)
    if status.is_stale(item, today, workspace.config):
        days = counted(days_between(status.last_mention(item) or today, today), "day")
        fix = f"Say it again to keep it open, or `memroute done {item.id}`"
        yield _finding(item, "stale", f"has not been mentioned for {days}", fix)


def _pair_findings(workspace: Workspace, items: list[StoredEntry]) -> Iterator[Problem]:
    """Report the clear disagreements, and what a save may repeat or contradict."""
    for first, second, kind in paired(workspace, items):
        if kind == "duplicate":
            yield from _duplicate(workspace, first, second)
        else:
            what = f"may contradict {quoted(second)} ({_name(workspace, second)})"
            yield _finding(first, kind, what, _settlement(workspace, first, second))


def paired(
    workspace: Workspace, items: list[StoredEntry]
) -> Iterator[tuple[StoredEntry, StoredEntry, str]]:
    """Find each "duplicate" and "contradiction" among the entries that hold in this work tree."""
    items = list(filter(workspace.holds, items))
    reported: set[frozenset[str]] = set()
    by_id = {(item.store, item.id): item for item in items}
    groups = (
        [by_id[item.store, item.id] for item in group if (item.store, item.id) in by_id]
        for group in workspace.index.sharing_a_signature(pairs.LARGEST_GROUP)
    )
    clear = ((first, second, "contradiction") for first, second in pairs.disagreeing(groups))
    for first, second, kind in chain(clear, _alike(workspace, items)):
        # A rule that stands in several hosts' files is one rule.
        texts = frozenset(repeat_key(pairs.claim(item)) for item in (first, second))
        if kind == "duplicate" or texts not in reported:
            yield first, second, kind
        if kind != "duplicate":
            reported.add(texts)


def _alike(
    workspace: Workspace, items: list[StoredEntry]
) -> Iterator[tuple[StoredEntry, StoredEntry, str]]:
    """Compare each entry with a few similar older ones. The one that prevails comes first."""
    ordered = sorted(
        (i for i in items if i.weight > ASIDE and not i.text.startswith("[[")),
        key=lambda i: i.valid_from or "",
    )
    by_term: dict[str, list[int]] = {}
    for at, item in enumerate(ordered):
        own = set(terms(plain_words(item.text)))
        shared = Counter(
            old for term in sorted(own) for old in by_term.get(term, ())[-_COMMON_TERM:]
        )
        for old in (ordered[other] for other, _ in shared.most_common(_COMPARED_WITH)):
            if kind := _compare(workspace, old, item):
                yield *pairs.by_precedence(item, old), kind
                break
        for term in own:
            by_term.setdefault(term, []).append(at)


def _compare(workspace: Workspace, old: StoredEntry, new: StoredEntry) -> str | None:
    if not pairs.share_a_case(old, new):
        return None
    texts = pairs.claim(old), pairs.claim(new)
    if pairs.origin(old) and pairs.origin(new):
        # The lines of documents often look alike, and only a repeat within a store is a fault.
        are_stored = workspace.is_stored(old) and workspace.is_stored(new)
        kind = "duplicate" if are_stored and is_repeat(*texts) else None
    else:
        kind = classify_pair(*texts)
    return "contradiction" if kind and old.outcome != new.outcome else kind


def _duplicate(workspace: Workspace, first: StoredEntry, second: StoredEntry) -> Iterator[Problem]:
    """Advise forgetting the older of two, but never the team's copy for a personal one."""
    if pairs.standing(second, first) == "global":
        return  # it serves other projects too
    if not workspace.is_stored(second) or (first.scope, second.scope) == ("private", "project"):
        first, second = second, first
    what = f"says much the same as {quoted(first)} ({_name(workspace, first)})"
    yield _finding(second, "duplicate", what, f"`memroute forget {second.id}`")


def _settlement(workspace: Workspace, first: StoredEntry, second: StoredEntry) -> str:
    """Advise how to end a disagreement, in which `first` prevails if either does."""
    side = pairs.standing(second, first)
    if side == "global":
        return "The project's rule wins here, and the global one still holds elsewhere"
    if (first.scope, second.scope) == ("private", "project"):
        share = f"`memroute move {first.id} --scope project`"
        return f"If yours is for the whole team: {share}. If not: `memroute forget {first.id}`"
    if side == "older":
        return f"If the older is outdated: {_ending(workspace, second, first)}"
    if not (workspace.is_stored(first) or workspace.is_stored(second)):
        return "Correct the line that is wrong"
    endings = _ending(workspace, second, first), _ending(workspace, first, second)
    return f"End the one that is wrong: {', or '.join(endings)}"


def _ending(workspace: Workspace, item: StoredEntry, winner: StoredEntry) -> str:
    """Say how to end an entry in favour of another. One in a source can only be overridden."""
    if workspace.is_stored(item):
        return f"`memroute forget {item.id} --reason 'by {winner.id}'`"
    edit = f"edit {_name(workspace, item)}"
    if not workspace.is_stored(winner):
        return edit
    text = shlex.quote(winner.text) if is_quotable(winner.text) else "TEXT"
    return f"{edit} or override it with `memroute remember {text} --supersedes {item.id}`"


def _name(workspace: Workspace, item: StoredEntry) -> str:
    """Name a stored entry by its id, and one in a source by its file and line."""
    return item.id if workspace.is_stored(item) else f"{item.file}:{item.line}"
