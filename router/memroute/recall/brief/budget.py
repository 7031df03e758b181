"""The records that go into rendering a brief, and the one that comes out."""

from collections.abc import Mapping, Sequence

from memroute.model.entry import StoredEntry
from memroute.model.hints import Any
from memroute.model.record import Record
from memroute.text.display import units

TEMPLATE = "MEMORY.md.j2"


class Budget(Record):
    lines: int
    characters: int

    def fits(self, text: str) -> bool:
        return len(text.splitlines()) <= self.lines and units(text) <= self.characters


class Audience(Record):
    """The reader of a brief, which decides what it holds and how its lines read."""

    title: str
    all_scopes: bool = False
    agent: str | None = None  # a subagent gets its own memories, and no open work
    branch: str | None = None  # with the work tree, whose handoff it opens with
    tree: str | None = None
    in_file: bool = False  # a host may import the file, and follow each `@path` in it
    committed: bool = False  # so it must not change with the date
    loaded: Sequence[str] = ()  # the ids of what its host has loaded by itself
    store_names: Mapping[str, str | None] = {}  # of the shared stores, by folder


class NewsItem(Record):
    """An entry that someone else has changed, and the words that go around its line."""

    item: StoredEntry
    opening: str
    remarks: list[str]


class News(Record):
    items: list[NewsItem]  # the few that matter most
    total: int
    command: str  # which lists them all


class Rendered(Record):
    text: str
    ids: list[str]
    omitted: int
    waiting: int  # the entries that wait for their paths or a review, or are in the news
    critical_omitted: int
    pins_omitted: int
    checked: dict[str, Any]  # the fields of a `Checked`
    template_fault: list[str] | None = None  # the template's path, the line and the cause
