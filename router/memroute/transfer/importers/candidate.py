"""What the readers share: a file to import, a memory found in it, and the log of skips."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import Any

from memroute.markdown.comment import Comment, split_comment
from memroute.markdown.frontmatter import Frontmatter
from memroute.markdown.rule_scope import is_rule_file, scope_fields
from memroute.markdown.text_file import TextFile
from memroute.model.config import FALLBACK
from memroute.model.entry import StoredEntry
from memroute.model.record import Record
from memroute.model.results import Problem
from memroute.project.rule_files import RuleFile
from memroute.store.workspace import Workspace
from memroute.text.display import encodable

RULES_CATEGORY = "convention"  # of a rule file's entries, unless they are plainly something else
MEMORY_BANK = re.compile(r"(?:^|/)(?:memory[-_]bank|cline_docs)/", re.I)
_RECORDS = ("claude-memory", "serena", "adr", "lessons")  # the known formats that are no rules


class ImportFile:
    """A file to import. `name` is its path relative to the folder that the user named.

    `rule` is set if it is one of a repository's known files, or if one of them includes it.
    """

    def __init__(
        self, path: str, name: str, raw: bytes, rule: RuleFile | None, in_project: bool
    ) -> None:
        self.path = path
        self.name = name
        self.source = TextFile(raw)
        self.posix_path = path.replace(os.sep, "/")
        self.basename = os.path.basename(path)
        self.stem = os.path.splitext(self.basename)[0]
        self.rule = rule
        self.in_project = in_project
        self.place = rule.path if rule else self.basename  # its path in its own repository
        self.includer: ImportFile | None = None

    @cached_property
    def holds_rules(self) -> bool:
        """Whether it instructs an agent, as opposed to recording what was learned or decided."""
        if self.rule:
            return self.rule.format not in _RECORDS and not MEMORY_BANK.search(self.place)
        return "rules" in self.posix_path.split("/")[-2:-1] or is_rule_file(self.front, self.place)

    @property
    def reach(self) -> dict[str, Any]:
        """The keys for where and when its rules apply, which a file that it includes shares."""
        return scope_fields(self.front, self.place) or (
            self.includer.reach if self.includer else {}
        )

    @cached_property
    def front(self) -> Frontmatter:
        return Frontmatter(self.source.lines)


class Candidate(Record):
    """A memory read from a file, not yet compared with what the stores hold."""

    origin: ImportFile
    line: int
    item: StoredEntry  # with no id unless the source has one
    has_category: bool = False  # the source states the category; otherwise the item's is a hint
    scope: str | None = None  # set if the source says whose it is
    source: str = ""  # the name under which that scope's store knows `origin`
    has_subject: bool = False  # its heading is its subject, so equal texts may differ in meaning
    section: int | None = None  # those of a file that share this number share a category
    label: str = ""  # what other records call it, such as a decision's number
    replaced_by: str = ""  # its successor's label
    file: str | None = None  # its file in the store, if not its category's
    verbatim: bool = False  # from an export, so it is neither routed nor dated
    content: str | None = None  # the whole of `file`

    def with_item(self, **fields: object) -> Candidate:
        """Copy the candidate, with these fields of its entry changed."""
        return self.replace(item=self.item.replace(**fields))


class ImportLog:
    """What one import skipped and why, with the workspace that it imports into."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.config = workspace.config
        self.skipped: list[Problem] = []

    def skip(self, path: str, line: int, kind: str, cause: str) -> None:
        shown = os.fsencode(path).decode(errors="replace")
        self.skipped.append(Problem(path=shown, line=line, kind=kind, message=encodable(cause)))


def may_hold(origin: ImportFile, category: str) -> bool:
    """Tell whether words may suggest this category. All rules speak of agents, so theirs can't."""
    return category != FALLBACK and not (origin.holds_rules and category in ("agents", "skills"))


def draft(text: str, **fields: object) -> StoredEntry:
    """Make an entry that has no id or place yet."""
    return StoredEntry(key="", id="", text=text, category=FALLBACK).replace(**fields)


def with_keys(item: StoredEntry, /, **keys: str) -> StoredEntry:
    """Add keys that `StoredEntry` has no field for. A key that is there keeps its value."""
    given = {key: value for key, value in keys.items() if value}
    pairs = split_comment(Comment("", {}, "").changed({"id": "0", **given})).pairs
    added = {key: pairs[key] for key in given} | {pair[0]: pair[1] for pair in item.unknown}
    return item.replace(unknown=[[key, raw] for key, raw in added.items()])
