"""An entry as its file states it, and how entries get their ids."""

import os
from collections.abc import Mapping, Sequence

from memroute.model.hints import Any
from memroute.model.record import Record
from memroute.model.store import ARCHIVE

# An entry's `weight`: how much it says by itself. FILLER, such as a template, is only searchable.
# An ASIDE is a scrap or a preamble, PLAIN is other prose, and DELIBERATE was written as a memory.
FILLER, ASIDE, PLAIN, DELIBERATE = range(4)
GENERAL = "General"  # the heading of memories that have no topic
HEADING_JOINT = " > "
CAPTURED = "captured"  # the tag of what was said in passing, and proposed unasked
_ID_LETTERS = "abcdefghjkmnpqrstvwxyz"
PRIORITIES = ("critical", "important", "operational")
GUARDS = ("ask", "deny")
CURRENT = ("active", "proposed")
ENDED = ("done", "auto-closed", "superseded", "expired", "invalid")
# The standings in `disagrees_with`, but for "peer".
PREVAILING = ("newer", "project")
YIELDING = ("older", "global")


class HandoffMark(Record):
    """A handoff's frontmatter: its name, and when and where it was saved."""

    name: str
    saved: str
    branch: str | None
    tree: str | None
    session: str | None  # the session that it was written from, if it is automatic
    finished: bool


class StoredEntry(Record):
    """One copy of a memory, as read from a file. Code calls it an `item`.

    A merge can leave several copies of one id. Users get an `Entry`: the winning copy, with its
    status on a date.
    """

    key: str  # the id that is written in the file, else the derived one
    id: str  # the key, unless another entry holds it (see rules/copies.py)
    has_id: bool = False
    was: str | None = None  # the id that release 0.1.0 derived for it, if that is another
    text: str  # empty in the ended copy that a move to another scope leaves
    summary: str = ""  # one line that makes sense alone, where the text is not that already
    lead: str = ""  # the headings that `summary` opens with, before ": ", if it does
    heading: str = ""
    context: str = ""  # further words to find it by, such as a note's frontmatter
    link: str = ""  # the file that an index line points at
    is_note: bool = False
    handoff: dict[str, Any] | None = None  # the fields of a HandoffMark
    weight: int = DELIBERATE
    force: int = 0  # how firmly it gives an order: see text/force.py
    document: str = ""  # the file it was read or imported from, unless it was saved as a memory

    store: str = ""
    scope: str = ""
    file: str = ""
    line: int = 0
    category: str
    priority: str = ""
    work: bool = False

    status: str = "active"
    status_in_prose: bool = False  # as in a decision record's "Status: superseded"
    ended: str | None = None
    reason: str | None = None
    rev: int = 1
    earlier: Sequence[str] = ()  # the marks of its earlier wordings: see rules/copies.py
    seen: int = 1
    last_seen: str | None = None
    valid_from: str | None = None
    valid_until: str | None = None
    scheduled: bool = False  # valid_from was set ahead on purpose, and not by a time zone
    date_is_own: bool = False  # valid_from stands on the item, not in a heading or frontmatter
    date_in_prose: bool = False  # valid_from was read from words, so it may not be a start date
    supersedes: str | None = None
    proposes: str | None = None  # the status that approving this gives the entry it supersedes
    outcome: str | None = None
    agent: str | None = None
    tags: Sequence[str] = ()
    files: Sequence[str] = ()  # files, folders and globs
    always: bool | None = None  # pinned to the top of every brief; None leaves it to its file
    on: Sequence[str] = ()  # the commands that it is about
    on_error: Sequence[str] = ()  # words of the failures that it explains
    guard: str | None = None  # one of GUARDS: it stops those commands, or a write to its files
    holds_while: str | None = None  # PATH or PATH:TEXT, without which it is not true
    not_secret: bool = False  # a person has said that its text holds no credential
    on_request: bool = False  # never briefed, but recalled when a prompt asks for it
    step: int | None = None  # its number in a list whose order matters
    source_line: int | None = None  # where it stood in the file that it was imported from
    unknown: Sequence[Sequence[str]] = ()  # keys that memroute doesn't know, as written
    branch: str | None = None  # in no file: that of the sibling worktree where it was found
    disagrees_with: Mapping[str, str] = {}  # in no file: see recall/disagreements.py
    stands_for: int = 1  # in no file: itself, and those of its kind that a brief has not read

    @property
    def path(self) -> str:
        return os.path.join(self.store, *self.file.split("/"))

    @property
    def headings(self) -> list[str]:
        return self.heading.split(HEADING_JOINT)

    @property
    def place_in_document(self) -> tuple[int, str, int]:
        """The sort key that puts entries as their authors did, the top folder's files first."""
        return self.document.count("/"), self.document, self.source_line or self.line

    @property
    def sequence(self) -> tuple[str, str] | None:
        """What the steps of one numbered list have in common, or None if it is no step."""
        return (self.document or self.file, self.heading) if self.step else None

    @property
    def archived(self) -> bool:
        return live_file(self.file) != self.file

    @property
    def has_ended(self) -> bool:
        """Whether the file says so. An item can also end by date: see rules/status.py."""
        return self.status in ENDED


def live_file(file: str) -> str:
    """Give the name that a file has outside the archive."""
    folder, slash, rest = file.partition("/")
    return rest if slash and folder.lower() == ARCHIVE else file


def derived_id(*parts: object) -> str:
    """Make an id that is the same for the same parts, for an entry that has none written."""
    from hashlib import blake2b

    return _as_id(blake2b("\0".join(map(str, parts)).encode(), digest_size=8).digest())


def random_id() -> str:
    return _as_id(os.urandom(8))


def _as_id(eight_bytes: bytes) -> str:
    """Spell an id with a letter and then a digit, so that it is no YAML number and no word."""
    first, second, *rest = eight_bytes
    alphabet = _ID_LETTERS + "0123456789"
    return _ID_LETTERS[first % 22] + str(second % 10) + "".join(alphabet[b % 32] for b in rest)
