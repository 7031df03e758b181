"""Saving a text: as a new entry, as a repeat of one, or as the words that close an open item."""

from __future__ import annotations

import re
from collections.abc import Callable

from memroute.actions.proposals import end_replaced, propose_ending
from memroute.markdown.blocks import MARKER
from memroute.markdown.chunks import BOX
from memroute.markdown.comment import split_comment
from memroute.markdown.markers import split_tag
from memroute.model.config import FALLBACK, Category, Topic
from memroute.model.entry import StoredEntry, random_id
from memroute.model.errors import UsageError
from memroute.model.record import Record
from memroute.model.results import Remembered, Route
from memroute.model.store import RELATIONS_FILE, Store
from memroute.project.codebase import Codebase
from memroute.recall.brief.lines import gist
from memroute.recall.find import neighbours
from memroute.recall.search import keywords
from memroute.rules import changes, reasons
from memroute.rules.classify import classify
from memroute.rules.gates import needs_approval
from memroute.rules.status import is_current, starts_after
from memroute.store.upkeep import Upkeep
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer, writing
from memroute.text.compare.completion import announces_completion
from memroute.text.compare.conflicts import conflict_score
from memroute.text.compare.marks import without_mark
from memroute.text.compare.matching import match_work
from memroute.text.compare.repeats import is_repeat
from memroute.text.graph.facts import recognised
from memroute.text.mentions import named_files

_LESSONS = "lesson"
_WORK = "active-work"
_LINK = r"\[\[[^\]\n]+\]\] [A-Z][A-Z\d_]* \[\[[^\]\n]+\]\]"
_MOST_FILES = 5
_MOST_CONFLICTS = 3


class Request(Record):
    """A `remember` whose arguments have been checked."""

    text: str
    category: str | None = None
    active_work: bool = False
    scope: str | None = None
    outcome: str | None = None
    tags: list[str]
    files: list[str]
    agent: str | None = None
    valid_from: str | None = None
    valid_until: str | None = None
    supersedes: str | None = None
    by_agent: bool = False


class Save:
    def __init__(self, workspace: Workspace, request: Request) -> None:
        self.workspace = workspace
        self.config = workspace.config
        self.request = request
        self.replaced = workspace.find(request.supersedes) if request.supersedes else None
        self.store = self._store()
        self.chosen, self.topic = self._chosen()
        self.completes = request.outcome != "failed" and announces_completion(request.text)
        self.near = neighbours(workspace, request.text)
        self.verdict = self._verdict()
        self.files = list(dict.fromkeys([*request.files, *self._named_files()]))
        self.candidates: list[StoredEntry] = []
        self.conflicts: list[StoredEntry] = []
        self.also_ended: list[StoredEntry] = []

    def run(self, ask: Callable[[Route], str] | None, store: Store | None = None) -> Remembered:
        self.store = store or self.store
        if ask and self._is_unsure() and not (self._echoed() or self._closed() or self._repeated()):
            # Before the lock is taken: a person may think for minutes.
            self.request = self.request.replace(category=ask(self.verdict))
            self.chosen, topic = self._chosen()
            self.topic = topic or self.topic
            self.verdict = self._verdict()
        with writing(self.workspace, create=self.store) as writer:
            if echoed := self._echoed():
                return self._reply("repeated", echoed, Upkeep(writer))
            action, item, files = self._write(writer)
            upkeep = Upkeep(writer)
            for folder, file in dict.fromkeys(files):
                upkeep.run(self.workspace.store_of(item.replace(store=folder)), file)
            return self._reply(action, item, upkeep)

    def _store(self) -> Store:
        if self.replaced and not self.request.scope:
            return self.workspace.store_of(self.replaced)
        return self.workspace.project.store(self.request.scope or "project")

    def _named_files(self) -> list[str]:
        """Tie the entry to each file that its words clearly name, so that its loss is noticed."""
        root = self.workspace.project.root
        named = named_files(self.request.text)[:_MOST_FILES]
        if not root or not named or self.store.scope == "global":
            return []
        code = Codebase(root)
        return [found[0] for found in map(code.matches, named) if len(found) == 1]

    def _chosen(self) -> tuple[Category | None, Topic | None]:
        """The category and the topic that the caller named."""
        named = self.config.label(self.request.category) if self.request.category else None
        category = named if isinstance(named, Category) else None
        if self.request.active_work:
            if category and not category.carries_work:
                raise UsageError(f"choose --active-work or --category {category.name}, not both")
            category = category or self.config.categories[_WORK]
        return category, named if isinstance(named, Topic) else None

    def _verdict(self) -> Route:
        verdict = classify(self.request.text, self.near, self.config)
        if self._own_file():
            category, why = FALLBACK, "a relation"
        elif self.chosen:
            category, why = self.chosen.name, "chosen"
        elif self.request.outcome:
            category, why = _LESSONS, f"--{self.request.outcome}"
        elif self.replaced and not (self.completes and self.replaced.work):
            category, why = self.replaced.category, f"supersedes {self.replaced.id}"
        else:
            return verdict
        return verdict.replace(
            category=category, confidence=100, cues=[why], runner_up=None, like=None
        )

    def _own_file(self) -> str | None:
        """`[[A]] USES [[B]]` goes where `link` would put it."""
        is_link = re.fullmatch(_LINK, self.request.text) and not (self.chosen or self.replaced)
        return RELATIONS_FILE if is_link else None

    def _is_unsure(self) -> bool:
        named = self.chosen or self.request.outcome or self.replaced or self._own_file()
        return not named and self.verdict.confidence <= self.config.auto_approve_above

    def _new_item(self) -> StoredEntry:
        request, today = self.request, self.workspace.today
        category = self.config.categories[self.verdict.category]
        topics = [self.topic.name] if self.topic else self.verdict.topics[:1]
        entry_id = random_id()
        item = StoredEntry(
            key=entry_id,
            id=entry_id,
            text=request.text,
            heading=self.config.topics[topics[0]].title if topics else "",
            store=self.store.folder,
            category=category.name,
            work=category.carries_work,
            valid_from=request.valid_from or min(today, request.valid_until or today),
            valid_until=request.valid_until,
            date_is_own=True,
            supersedes=self.replaced.id if self.replaced else None,
            outcome=request.outcome,
            agent=request.agent,
            tags=list(dict.fromkeys([*topics, *request.tags])),
            files=self.files,
        )
        if item.work and without_mark(item.text.partition("\n")[0]) is not None:
            return item.replace(status="done", ended=today)  # it would read as done in any case
        touched = [item, self.replaced] if self.replaced else [item]
        if self._waits(*touched) or (self._is_unsure() and self.config.strict_classification):
            return item.replace(status="proposed")
        return item

    def _waits(self, *touched: StoredEntry) -> bool:
        return needs_approval(self.config, self.request.by_agent, *touched)

    def _write(self, writer: Writer) -> tuple[str, StoredEntry, list[tuple[str, str]]]:
        """The action, its entry, and the files that were written."""
        today = self.workspace.today
        files = []
        if closed := self._closed():
            if self._waits(closed):
                return "proposed", propose_ending(writer, closed, "done", self.request.text), []
            writer.archive([(closed, changes.ended(closed, "done", today, self.request.text))])
            files.append((closed.store, closed.file))
            # Words that were sent to another category are a memory too, such as how it was fixed.
            if not (self.request.outcome or (self.chosen and not self.chosen.carries_work)):
                return "closed", closed, files
            self.also_ended.append(closed)

        elif earlier := self._closed_before():
            return "closed", earlier, files

        new = self._new_item()
        replaced = new.supersedes
        if old := self._repeated():
            if self.replaced and old.status != "proposed" and self._waits(self.replaced):
                ending = propose_ending(
                    writer, self.replaced, "superseded", reasons.replaced_by(old.id)
                )
                return "proposed", ending, files
            action, item = "repeated", self._repeat(writer, old, new)
            files.append((old.store, old.file))
            replaced = item.supersedes if replaced or old.status == "proposed" else None
        else:
            self.conflicts = self._conflicts()
            action, item = "proposed" if new.status == "proposed" else "saved", new
            files.append((self.store.folder, writer.add(self.store, new, self._own_file())))
        if item.status != "proposed" and (ended := end_replaced(writer, replaced, item)):
            files.append((ended.store, ended.file))
            self.also_ended.append(ended)
        return action, item, files

    def _repeat(self, writer: Writer, old: StoredEntry, again: StoredEntry) -> StoredEntry:
        today = self.workspace.today
        again = again.replace(tags=self.request.tags)
        if again.supersedes == old.id:
            again = again.replace(supersedes=None)
        item = changes.repeated(changes.dated(old, today) if old.work else old, again, today)
        if item.status == "proposed" != again.status and not (
            self.request.by_agent or old.proposes
        ):
            item = changes.revised(item, status="active")  # a person has now said it too
        if self.chosen and self.chosen.name != old.category and not self._waits(old, self._filed()):
            writer.move(old, changes.revised(changes.refiled(item, self.chosen, today)), self.store)
        else:
            writer.update([(old, item)])
        return item

    def _filed(self) -> StoredEntry:
        """The new entry as it would be with no gate in its way."""
        return self._new_item().replace(status="active")

    def _repeated(self) -> StoredEntry | None:
        again = self._new_item()
        scheduled = (again.valid_from or "") > self.workspace.today
        for item in self.workspace.index.with_text(self.store.folder, again.text):
            now = self.workspace.with_status(item)
            is_in_force = is_current(now) and not starts_after(item, self.workspace.today)
            holds_then = item.valid_from == again.valid_from if scheduled else is_in_force
            if self._waits(item):
                again = again.replace(status="proposed")
            if holds_then and is_repeat(item.text, again.text) and changes.may_repeat(item, again):
                return item
        return None

    def _quoted(self) -> tuple[str, StoredEntry | None]:
        """If the text is a line of the brief or of a file: its bare words, and its entry."""
        text, entry_id = split_tag(self.request.text)
        if entry_id is None and "\n" not in text:
            comment = split_comment(text)
            entry_id, text = comment.pairs.get("id"), comment.bare_line
            for opening in (MARKER, BOX):
                text = opening.sub("", text, 1) if opening.match(text) else text
        found = self.workspace.index.with_id(entry_id) if entry_id else []
        return text, next((item for item in found if item.id == entry_id), None)

    def _echoed(self) -> StoredEntry | None:
        """An agent that saves what it has just been told says nothing new."""
        text, item = self._quoted()
        if item is None:
            return None
        whole = " ".join(gist(item).split())
        is_clipped = text.endswith("…") and whole.startswith(" ".join(text[:-1].split()))
        is_same = is_repeat(whole, text) or is_repeat(item.text, text)
        return item if is_clipped or is_same else None

    def _closed(self) -> StoredEntry | None:
        if not self.completes or self.replaced:
            return None
        within = self.workspace.folders(self.request.scope)
        items = [item for item in self.workspace.open_work() if not within or item.store in within]
        quoted = self._quoted()[1]
        if quoted in items:
            return quoted
        # Saying an open item again keeps it open, even if a signal is among its words.
        if any(is_repeat(item.text, self.request.text) for item in items):
            return None
        clear, plausible = match_work(self.request.text, [item.text for item in items])
        self.candidates = [] if clear is not None else [items[at] for at in plausible]
        return None if clear is None else items[clear]

    def _closed_before(self) -> StoredEntry | None:
        """The item that these very words have closed already."""

        def accept(item: StoredEntry) -> StoredEntry | None:
            is_it = item.status == "done" and is_repeat(item.reason or "", self.request.text)
            return item if is_it else None

        if not self.completes or self.candidates or self.chosen or self.request.outcome:
            return None
        found = keywords.search(self.workspace.index, self.request.text[:1000], 1, accept)
        return found[0][0] if found else None

    def _conflicts(self) -> list[StoredEntry]:
        others = [item for item in self.near if not self.replaced or item.id != self.replaced.id]
        scored = [(conflict_score(item.text, self.request.text), item) for item in others]
        scored.sort(key=lambda pair: -pair[0])
        return [item for score, item in scored[:_MOST_CONFLICTS] if score > 0]

    def _reply(self, action: str, item: StoredEntry, upkeep: Upkeep) -> Remembered:
        workspace = self.workspace
        touched = [*((other.store, other.id) for other in self.also_ended), *upkeep.touched()]
        others = [key for key in touched if key != (item.store, item.id)]
        found = recognised(item)
        is_new = action in ("saved", "proposed")
        return Remembered(
            action=action,
            entry=workspace.entry_in(item.store, item.id),
            confidence=self.verdict.confidence if is_new else 100,
            cues=self.verdict.cues if is_new else [],
            runner_up=self.verdict.runner_up if is_new and self._is_unsure() else None,
            conflicts=workspace.entries((other.store, other.id) for other in self.conflicts),
            candidates=workspace.entries((other.store, other.id) for other in self.candidates),
            tidied=workspace.entries(others),
            entities=found.entities,
            relations=found.relations,
        )
