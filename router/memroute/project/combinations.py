"""The places in git's history where two lines of work were put together, with what went in.

A merge names its parents, and a revert or a squash names its commit in its message. What a rebase
or a cherry-pick copied is known only in the clone where it ran, from the reflog.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise

from memroute.model.record import Record
from memroute.project.identity import read_small
from memroute.project.versions import Versions

_COMMITS = 50  # of those that touch the store
_ANY_COMMITS = 200
_REBASES = 10
_ORIGINALS = 1000
_REFLOG_ROWS = 2000
_ID = "[0-9a-f]{40,64}"
_REVERT = re.compile(rf"This reverts commit ({_ID})(?:, reversing\s+changes made to ({_ID}))?")
_SQUASH = re.compile(rf"Squashed commit of the following:\s+commit ({_ID})")
_PICK = re.compile(rf"cherry picked from commit ({_ID})")
_PICKED = re.compile(r"cherry-pick:|commit \(cherry-pick\):")
_REBASING = re.compile(r"[^:]* \((start|finish|abort)\):")
_LOG = ("-c", "log.showSignature=false", "-c", "log.follow=false", "log", "--no-color")


class Combination(Record):
    """A three-way merge of commits. `result` is None while it waits in the work tree."""

    kind: str  # merge, rebase, revert or cherry-pick
    ours: str
    theirs: str
    result: str | None
    stated_base: str | None = None

    def base(self, repository: Versions) -> str:
        """Give the commit that both sides started from, or "" if git does not have it."""
        return self.stated_base or repository.git("merge-base", self.ours, self.theirs).strip()

    @property
    def name(self) -> str:
        if self.result is None:
            return f"the last {self.kind}"
        return f"{self.kind} {self.result[:7]}"


class _Commit(Record):
    id: str
    parents: list[str]
    authorship: str  # the author, time and subject, which a copy of the commit keeps
    message: str


def combinations(repository: Versions, file: str = "") -> Iterator[Combination]:
    """Yield the latest combinations that bear on a store, or one file of it."""
    spec = ("--", f":(literal){repository.prefix + file or '.'}")
    commits = _commits(repository, f"-{_COMMITS}", "--full-history", "--date-order", "HEAD", *spec)
    if not commits:
        return
    yield from _under_way(repository)
    listed = repository.git(*_LOG, "-g", f"-{_REFLOG_ROWS}", "--format=%H %gs", "HEAD")
    reflog = [row.partition(" ")[::2] for row in listed.split("\n") if row]
    yield from islice(_rebases(repository, reflog), _REBASES)
    copied = {commit for commit, action in reflog if _PICKED.match(action)}
    # A commit whose change to the store git has swallowed no longer touches it.
    latest = _commits(repository, f"-{_ANY_COMMITS}", "HEAD")
    commits += [c for c in latest if c.id in copied or _REVERT.search(c.message)]
    others = []
    if any(commit.id in copied for commit in commits):
        everywhere = (f"-{_ORIGINALS}", "--all", "--reflog", "--full-history")
        others = _commits(repository, *everywhere, *spec)
    originals = [other for other in others if other.id not in copied and len(other.parents) == 1]
    for commit in {commit.id: commit for commit in commits}.values():
        if len(commit.parents) > 1:
            ours, theirs = commit.parents[:2]
            yield Combination(kind="merge", ours=ours, theirs=theirs, result=commit.id)
        elif commit.id in copied and (original := _original(repository, commit, originals)):
            yield _pick(original, commit.parents[0], commit.id)
        elif commit.parents:
            yield from _named_in(commit.message, commit.parents[0], commit.id)


def _commits(repository: Versions, *arguments: str) -> list[_Commit]:
    listed = repository.git(*_LOG, "-z", "--format=%H %P%n%at %ae %s%n%B", *arguments)
    rows = (row.split("\n", 2) for row in listed.split("\0") if row)
    return [
        _Commit(id=ids.split()[0], parents=ids.split()[1:], authorship=authorship, message=message)
        for ids, authorship, message in rows
    ]


def _under_way(repository: Versions) -> Iterator[Combination]:
    """Yield what git has merged into the work tree and not committed, by the notes that it left."""
    git_folder = repository.git("rev-parse", "--absolute-git-dir").rstrip("\n")
    note = partial(read_small, git_folder)
    if merged := re.match(_ID, note("MERGE_HEAD")):
        yield Combination(kind="merge", ours="HEAD", theirs=merged[0], result=None)
    elif picked := re.match(_ID, note("CHERRY_PICK_HEAD")):
        yield _pick(picked[0], "HEAD", None)
    else:  # this is all that is left of a revert that came to nothing
        yield from _named_in(note("MERGE_MSG") + note("SQUASH_MSG"), "HEAD", None)


def _rebases(repository: Versions, reflog: list[tuple[str, str]]) -> Iterator[Combination]:
    """Yield each rebase that led here as one merge, which covers commits that came out empty."""
    tips = ["HEAD"]
    result = None
    for (commit, action), (before, _) in pairwise(reflog):
        step = _REBASING.match(action)
        if step and step[1] == "start" and result:
            is_merge = repository.git("rev-list", "-1", before, "--not", commit)
            if is_merge and not repository.git("rev-list", "-1", result, "--not", *tips):
                tips.append(before)
                yield Combination(kind="rebase", ours=commit, theirs=before, result=result)
        if step:
            result = commit if step[1] == "finish" else None


def _named_in(message: str, ours: str, result: str | None) -> Iterator[Combination]:
    if squashed := _SQUASH.search(message):
        yield Combination(kind="merge", ours=ours, theirs=squashed[1], result=result)
    elif picked := _PICK.search(message):
        yield _pick(picked[1], ours, result)
    elif undone := _REVERT.search(message):
        theirs = undone[2] or f"{undone[1]}^"
        yield Combination(
            kind="revert", stated_base=undone[1], ours=ours, theirs=theirs, result=result
        )


def _pick(original: str, ours: str, result: str | None) -> Combination:
    return Combination(
        kind="cherry-pick", stated_base=f"{original}^", ours=ours, theirs=original, result=result
    )


def _original(repository: Versions, copy: _Commit, others: list[_Commit]) -> str | None:
    """Find the commit that was copied. Of several with its authorship, it is the most alike."""
    found = [other.id for other in others if other.authorship == copy.authorship]
    if len(found) < 2:
        return found[0] if found else None

    def changes(commit: str) -> set[str]:
        patch = repository.git("diff-tree", "-p", "-U0", "--no-commit-id", commit)
        return set(re.findall(r"(?m)^[-+](?!-- |\+\+ ).*\S", patch))

    own = changes(copy.id)
    return max(found, key=lambda other: len(own & (its := changes(other))) / (len(its) + 1))
