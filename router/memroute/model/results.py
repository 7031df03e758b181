"""The results that `Memory` returns. They are public, and `--json` prints their fields.

Dates are ISO strings.
"""

from collections.abc import Mapping, Sequence

from memroute.model.hints import Any
from memroute.model.record import Record

GARBLED = "has bytes that are not valid"  # opens the problem of a file that lost letters


class Problem(Record):
    """Something in a file that was skipped or may have been misread."""

    path: str
    line: int
    kind: str
    message: str


class Entry(Record):
    """One memory, as it stands today."""

    id: str
    text: str
    heading: str | None
    category: str
    scope: str
    status: str
    path: str
    line: int
    valid_from: str | None
    valid_until: str | None
    ended: str | None
    reason: str | None
    tags: list[str]
    files: list[str]
    outcome: str | None
    agent: str | None
    seen: int
    last_seen: str | None
    supersedes: str | None
    recurring: bool
    stale: bool
    summary: str  # one line that makes sense alone
    always: bool = False  # pinned to the top of every brief
    on: Sequence[str] = ()  # the commands that it is about
    on_error: Sequence[str] = ()  # words of the failures that it explains
    guard: str | None = None  # "ask" or "deny": it stops those commands, or a write to its files
    holds_while: str | None = None  # PATH or PATH:TEXT, without which it is not true
    not_secret: bool = False  # a person has said that its text holds no credential
    outdated: str | None = None  # one sentence on what the code now says against it
    # The id of each entry that says otherwise, and what that one is beside this: "newer" or
    # "project", which prevail; "older" or "global", which give way; or "peer".
    disagrees_with: Mapping[str, str] = {}
    store: str | None = None  # the name of the shared store that it is in
    branch: str | None = None  # that of the sibling worktree, if only that one has it


class Hit(Entry):
    """An entry that a search found. Scores compare hits of one search only."""

    score: float
    via: str | None = None  # why `expand` added it
    project: str | None = None  # with `all_projects`, its folder, unless it is global


class Recalled(Entry):
    """An entry that a prompt, a file, a command or an error calls for."""

    why: str
    lead: str = ""  # the heading that `summary` opens with, if it does


class Route(Record):
    """Where a text belongs, how sure the router is (0 to 100), and the cues that decided."""

    category: str
    confidence: int
    topics: list[str]
    cues: list[str]
    runner_up: str | None
    like: str | None = None  # the id of the entry that decided, where the text follows one


class Entity(Record):
    """A named thing in the graph, such as a technology or a service."""

    name: str
    type: str


class Relation(Record):
    """`entry` is the id of the memory that says so. The relation ends with it."""

    source: str
    relation: str
    target: str
    entry: str


class Graph(Record):
    entities: list[Entity]
    relations: list[Relation]


class Imported(Record):
    """An account of every record in the source: saved now, already there, or skipped and why."""

    formats: list[str]
    saved: list[Entry]
    known: int
    skipped: list[Problem]
    outdated: list[Problem]  # entries of earlier imports that their source has dropped or ended
    dry_run: bool


class Source(Record):
    """A file that is read where it lies. `path` starts from the project, if it lies in it."""

    path: str
    format: str
    entries: int  # the current ones


class Adopted(Record):
    """Every source, and what is skipped, outdated or contradictory."""

    sources: list[Source]
    findings: list[Problem]
    dry_run: bool


class Learned(Record):
    """What past sessions gave. `known` counts what is saved, proposed or rejected already."""

    sessions: int
    proposed: list[Entry]
    known: int
    dry_run: bool


class Remembered(Record):
    """What a save did. `tidied` lists the other entries of that file that it dated or archived."""

    action: str
    entry: Entry
    confidence: int
    cues: list[str]
    runner_up: str | None
    conflicts: list[Entry]
    candidates: list[Entry]
    tidied: list[Entry]
    entities: list[Entity]
    relations: list[Relation]


class Handoff(Record):
    """Where a piece of work stood. A field keeps the shape that it was saved in."""

    name: str
    id: str
    scope: str
    path: str
    timestamp: str
    branch: str | None
    automatic: bool
    status: str | None
    stage: str | None
    asked: list[str]
    current_focus: dict[str, Any]
    remaining: list[str]
    blockers: list[str]
    completed: list[str]
    decisions: dict[str, Any]
    key_findings: list[str]
    files_modified: list[str]
    refs: list[str]
    notes: str | None
    extra: dict[str, Any]  # unknown fields, which in JSON stand beside the others

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        return {**fields.pop("extra"), **fields}


class Brief(Record):
    """Text for a model's context, and the ids of the entries in it."""

    text: str
    ids: list[str]
    waiting: int = 0  # how many entries are held back until their moment, or a review


class Compiled(Record):
    """A written MEMORY.md. `path` is None where there is no store to write it in."""

    path: str | None
    lines: int
    characters: int
    included: int
    omitted: int
    routed: list[Entry]
    set_aside: str | None


class Tidied(Record):
    """What `tidy` did."""

    archived: list[Entry]
    stamped: list[Entry]
    mended: list[Entry]
    routed: list[Entry]
    set_aside: list[str]
    converted: list[str]  # the paths of the files that `--encoding` rewrote as UTF-8


class Conflict(Record):
    """Two entries that may contradict each other. No part of the public API."""

    entries: list[Entry]
    winners: list[str]  # the id of each that can replace the other


class Undone(Record):
    """The change that was taken back: the entries that it had made, and had changed or ended."""

    command: str
    time: str
    removed: list[Entry]
    restored: list[Entry]  # as they stand again
    paths: list[str]


class Change(Record):
    """What was done to an entry: added, edited, moved or ended. What can't be known is None."""

    change: str
    entry: Entry  # as the change left it, with the path and line that it has today
    author: str | None
    date: str | None
    commit: str | None  # None too while it is not committed


class Synced(Record):
    """`outcome` is synced, offline or rejected. Local changes are committed in every case."""

    outcome: str
    remote: str
    sent: int
    received: int
    message: str


class Backup(Record):
    name: str
    path: str
    created: str
    files: int


class Restored(Record):
    """`saved` is the backup of what the restore replaced."""

    backup: Backup
    saved: Backup | None
    paths: list[str]


class StoreStatus(Record):
    scope: str
    path: str
    exists: bool
    current: int
    ended: int
    uncommitted: list[str]
    name: str | None = None  # of a shared store


class Worktree(Record):
    """A sibling worktree: the `entries` that only it has, and its uncommitted memory files."""

    path: str
    branch: str
    entries: list[Entry]
    uncommitted: list[str]


class Status(Record):
    """An overview of the stores, with counts of their current entries."""

    project: str | None
    stores: list[StoreStatus]
    categories: dict[str, int]
    open_work: int
    stale: int
    proposed: int
    latest: list[Entry]
    problems: int
    index: str | None
    warnings: list[str]
    lost: Sequence[Entry] = ()  # saves that are now in no work tree, archive or commit
    worktrees: Sequence[Worktree] = ()  # those with something to report
    adopted: int = 0  # current entries in the `sources`, which no other count includes
