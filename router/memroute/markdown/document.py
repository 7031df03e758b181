"""One Markdown file of a store, parsed into entries and problems."""

import re
from functools import cached_property
from itertools import filterfalse
from typing import Any

from memroute.markdown import labels, prose, standing
from memroute.markdown.blanks import is_blank
from memroute.markdown.blocks import Block, Outline
from memroute.markdown.chunks import BOX, Chunk, Splitter
from memroute.markdown.frontmatter import Frontmatter
from memroute.markdown.markers import END, OPENING
from memroute.markdown.merges import STRAY_KEYS, conflicts
from memroute.markdown.rewrapped import wrapped_lines
from memroute.markdown.rule_scope import SCOPE_KEYS, is_rule_file, scope_fields
from memroute.markdown.text_file import CONVERT_ADVICE, REPLACEMENT, Splice, TextFile
from memroute.model import limits
from memroute.model.config import FALLBACK, WORK, Category, Config
from memroute.model.entry import (
    DELIBERATE,
    FILLER,
    HEADING_JOINT,
    PRIORITIES,
    HandoffMark,
    StoredEntry,
    derived_id,
    live_file,
)
from memroute.model.keys import AS_TYPED, KEYS, read_keys
from memroute.model.record import Record
from memroute.model.results import Problem
from memroute.model.store import Store
from memroute.text.force import DESCRIBES, REQUIRES, force_of
from memroute.text.spelling import respelt, unescaped
from memroute.text.wrapping import normal_form

# Claude Code's own kinds of note. "project" and "reference" say nothing about the category.
_NOTE_TYPES = {"user": "preference", "feedback": "preference", "project": "", "reference": ""}
_NOT_PROSE = ("category", "priority", "type", "verbatim", "heading", "permalink", "date", AS_TYPED)
_INCLUDES = re.compile(r"(?:\s*+@[\w~./\\-]++)+")  # a host's `@docs/rules.md` lines
_OPEN_TASK = re.compile(rf"\s*\S+\s+(?:\[\s?\]|[{''.join(labels.EMPTY_BOXES)}])")
_NEARBY = 500  # entries, within which a merge puts the two sides of a clash
_OPENING_CHARACTERS = 300  # of a record, whose later fields explain and give no orders


class View(Record):
    """An excerpt's lines, counted from 0: those to `read`, and all that are `shown` for that."""

    read: list[range]
    shown: list[range]


class Document:
    """A parsed file. `items` holds its entries, and `chunks` the lines of each, in the same order.

    With a `view`, only an excerpt is parsed (see excerpts.py). A chunk's lines are those of
    `source`, while an entry's or a problem's line is the file's.
    """

    def __init__(
        self, raw: bytes, store: Store, file: str, config: Config, view: View | None = None
    ) -> None:
        self.store = store
        self.file = file
        self.config = config
        self.view = view
        self.needs_whole = False  # whether this file can't be understood from an excerpt
        self._is_archived = live_file(file) != file
        self.source = TextFile(raw)
        self.problems: list[Problem] = []
        self.items: list[StoredEntry] = []
        self.chunks: list[Chunk] = []
        self._refusal = self._unreadable()
        self._unfolded = self.source.lines
        if view:
            self.source.fold(view.shown)
        if not self._refusal:
            self.source.join(wrapped_lines(self.source.lines))
        lines = [] if self._refusal else self.source.lines
        self.conflicts = conflicts(lines) if "<<<<<<<" in self.source.text else {}
        if markup := {number for marked in self.conflicts.values() for number in marked}:
            lines = ["" if number in markup else line for number, line in enumerate(lines)]
        if not store.writable and OPENING in self.source.text:
            lines = _without_compiled_block(lines)
        self.front = Frontmatter(lines, store.path(file))
        if self.front.text("verbatim") == "true":  # there, markers in the body are the text
            self.conflicts = {at: ns for at, ns in self.conflicts.items() if at < self.front.body}
        self.outline = Outline(lines, self.front.body)
        self._headings = [block for block in self.outline.blocks if block.kind == "heading"]
        self._occurrences: dict[tuple[str, str], int] = {}
        self._exact_occurrences: dict[tuple[str, str], int] = {}
        self._topics: dict[tuple[str, ...], list[str]] = {}

        self._find_category()
        self._file_fields = {
            "store": store.folder,
            "scope": store.scope,
            "file": file,
            "category": self.category.name,
            "priority": self._priority,
        }
        self.is_note = self._is_note()
        self._is_form = labels.is_record_form(file)
        scope = scope_fields(self.front, "" if store.writable else file)
        scope |= {} if store.writable else config.source_keys.get(file, {})
        self._front_fields = scope | read_keys(
            self.front.values,
            self.category.carries_work,
            lambda key, cause: self._report(self.front.line_of(key), "value", cause),
        )
        shared = {} if self.is_note else self._front_fields
        self.inherited = {key: value for key, value in shared.items() if KEYS[key].inherited}
        self._report_form()
        if self.is_note:
            self._read_note()
        else:
            self._read_chunks()
        self.needs_whole |= self.is_note

    def changed(self, splices: list[Splice]) -> tuple["Document", "Document"]:
        """Apply splices, and give the file as it reads before and after them."""
        return self, Document(self.source.spliced(splices), self.store, self.file, self.config)

    def lines_of(self, part: Chunk | Block) -> range:
        """Give the place in the file of a chunk or a block, counted from 0."""
        return range(self.source.number(part.start), self.source.number(part.end))

    def _is_context(self, part: Chunk | Block) -> bool:
        """Tell whether an excerpt has some of these lines only to read others by."""
        if self.view is None:
            return False
        lines = self.lines_of(part)
        return not any(lines.start in read and lines.stop <= read.stop for read in self.view.read)

    def entries(self) -> list[tuple[Chunk, StoredEntry]]:
        return list(zip(self.chunks, self.items, strict=True))

    def _report(self, line: int, kind: str, message: str) -> None:
        path = self.store.path(self.file)
        line = self.source.number(line) + 1
        self.problems.append(Problem(path=path, line=line, kind=kind, message=message))

    def _unreadable(self) -> str | None:
        """Return the reason why the file is not read at all, if there is one."""
        if self.source.is_too_long:
            return f"is over the limit of {limits.FILE_LINES:,} lines, and is not read; split it"
        return self.source.unreadable and f"{self.source.unreadable}, and is not read"

    def _report_form(self) -> None:
        """Report conflict markers and the faults in the encoding, frontmatter and Markdown."""
        for line in self.conflicts:
            cause = "git conflict markers; both sides are read, and `memroute tidy` keeps both"
            self._report(line, "conflict", cause)
        if self._refusal:
            self._report(0, "skipped", self._refusal)
        elif problem := self.source.encoding_problem():
            path, cause = self.store.path(self.file), f"{problem[1]}; {self._encoding_advice()}"
            self.problems.append(
                Problem(path=path, line=problem[0] + 1, kind="encoding", message=cause)
            )
        for line, cause in self.front.faults:
            self._report(line, "frontmatter", cause)
        for line, kind, cause in self.outline.faults:
            if not self.is_note:  # a note's body is taken as it is
                self._report(line, kind, cause)

    def _encoding_advice(self) -> str:
        if not self.source.garbled:
            return "save the file as UTF-8 without a BOM"
        cure = CONVERT_ADVICE if self.store.writable else "save it as UTF-8"
        return f"those lines stay out of the brief until you {cure}"

    def _own_category(self) -> Category | None:
        """Return the category that config.json keeps in this file, if any."""
        name = live_file(self.file).lower() if self.store.writable else ""
        return next((c for c in self.config.categories.values() if c.file.lower() == name), None)

    def _find_category(self) -> None:
        """Set the category: the file's own, else the frontmatter's, the folder's, or a guess."""
        config, name = self.config, live_file(self.file)
        own = self._own_category()
        named, kind = self.front.text("category"), self.front.text("type", "metadata.type").lower()
        kind = "" if kind == "note" else _NOTE_TYPES.get(kind, kind)
        stated = config.category(named) or config.category(kind)
        folder = config.category(name.partition("/")[0]) if "/" in name else None
        stated = stated or (config.categories[FALLBACK] if self.front.text("handoff") else None)
        self._in_category_folder = folder is not None
        self._named_topics = [topic.name] if (topic := config.topic(named)) else []
        # Whether memroute keeps this file as a list, as opposed to reading someone's document.
        self.is_list = bool(own or config.category(named) or self._is_archived)
        self.category: Category = own or stated or folder or self._guess_category(name)
        if not self.store.writable:  # nothing there could ever be closed
            self.category = self.category.replace(carries_work=False)
        if named and not topic and config.category(named) != self.category:
            cause = "is not this file's" if config.category(named) else "is not in config.json"
            self._report(
                self.front.line_of("category"),
                "value",
                f"category {named!r} {cause}; the file is read as {self.category.name}",
            )
        # A category's file is stamped with its priority when it is made, and config.json may have
        # raised that since. So the higher of the two counts.
        priorities = (self.front.text("priority").lower(), self.category.priority)
        self._priority = next(priority for priority in PRIORITIES if priority in priorities)

    def _guess_category(self, name: str) -> Category:
        from memroute.text.routing.guess import guess_category

        title = self.front.text("title", "name") or self._title()
        if self._is_short_plan(f"{name} {title}"):
            return self.config.categories[WORK]
        body = (self._unfolded if self.view else self.outline.lines)[self.front.body :]
        lines = [line for line in body[:400] if len(line) > 20]
        texts = [text for text in (self.front.text("description"), *lines) if text]
        return self.config.categories[guess_category(name, title, texts, self.config)]

    def _is_short_plan(self, name: str) -> bool:
        """Tell whether the file is a plan with a few boxes to tick."""
        if not labels.says_plan(name):
            return False
        self.needs_whole = True
        items = (self.outline.lines[b.start] for b in self.outline.blocks if b.kind == "item")
        return 0 < sum(map(bool, map(_OPEN_TASK.match, items))) <= limits.OPEN_TASKS

    def _title(self) -> str:
        """Return the file's top heading, if it has just one and opens with it."""
        tops = {self.outline.title(heading) for heading in self._headings if heading.level == 1}
        return tops.pop() if len(tops) == 1 and self._headings[0].level == 1 else ""

    def _is_note(self) -> bool:
        """Tell whether the whole file is one entry."""
        front = self.front
        if self._own_category():
            return False
        if front.text("handoff"):
            return True
        if front.text("id") and (self._in_category_folder or len(self._headings) < 2):
            return True
        if "<!-- id=" in self.source.text and not front.text("id"):
            return False
        if front.text("type", "metadata.type").lower() in _NOTE_TYPES:
            return True
        is_hosts = not self.store.writable or self.file.lower().endswith(".mdc")
        if is_hosts and is_rule_file(front, self.file):
            return False
        if front.text("name") and front.text("description"):
            return True
        opening = next((b.kind for b in self.outline.blocks if b.kind != "heading"), "item")
        return self._in_category_folder and len(self._headings) < 2 and opening == "paragraph"

    def _context(self) -> str:
        """Join the frontmatter's other values, as more words to find its entries by."""
        keys = [key for key in self.front.values if key not in (*_NOT_PROSE, *SCOPE_KEYS, *KEYS)]
        return " ".join(filter(None, (self.front.text(key) for key in keys if "." not in key)))

    @cached_property
    def _file_date(self) -> str | None:
        """The date in the frontmatter, or else in the name of a file that memroute did not name."""
        day = prose.date_in(self.front.text("date", "created", "created_at"))
        is_ours = self.front.text("id", "handoff")
        return day or (None if is_ours else prose.date_in_name(self.file))

    def _read_note(self, default_summary: str = "") -> None:
        chunk = Chunk("note", self.front.body, len(self.source.lines), ())
        body = self.source.exact_from(chunk.start)
        if self.front.text("verbatim") == "true":
            if self.source.text.startswith("---\r\n"):  # git or an editor changed the line endings
                body = body.replace("\r\n", "\n")
            chunk.text = body.removeprefix("\n").removesuffix("\n")
        else:
            body = "\n".join(self.outline.lines[chunk.start :]) if self.conflicts else body
            chunk.text = re.sub(r"\r\n?", "\n", body).strip()
        if words := self.front.text(AS_TYPED):
            chunk.text = respelt(chunk.text, words.split())
        description = self.front.text("description", "summary") or default_summary
        chunk.text = chunk.text or description
        title = self.front.text("heading", "title", "name")
        chunk.headings = chunk.trail = tuple(title.split(HEADING_JOINT)) if title else ()
        fields = {**self._front_fields, "is_note": True, "context": self._context()}
        fields["date_is_own"] = "valid_from" in fields
        if not fields.get("valid_from") and (day := self._file_date):
            fields.update(valid_from=day, date_is_own=True, date_in_prose=True)
        if "id" not in fields and (self._is_form or is_blank(chunk)):
            fields["weight"] = FILLER
        if name := self.front.text("handoff"):
            description = self._read_handoff(name, chunk.text, fields)
        if chunk.text or "id" in fields:
            fields.update(summary=" ".join(description.split()), line=1)
            self._add(chunk, fields, around=(standing.front_status(self.front), True))

    def _read_handoff(self, name: str, text: str, fields: dict[str, Any]) -> str:
        """Add to `fields` what a handoff has beyond a note, and return its summary."""
        from memroute.markdown import handoff

        front, stated = self.front, handoff.read_body(text)
        mark = HandoffMark(
            name=name,
            saved=front.text("timestamp"),
            branch=front.text("branch") or None,
            tree=front.text("worktree") or None,
            session=front.text("session") or None,
            finished=handoff.is_finished(stated),
        )
        # Filler, since it has a place of its own in the brief and is no fact to compare or recall.
        fields.update(handoff=mark.to_dict(), weight=FILLER, context=f"handoff {name}")
        fields.update(files=handoff.named_files(stated), status=fields.get("status", "active"))
        details = (f"{label}: {line}" for label, line in handoff.one_liners(stated).items())
        return ". ".join([handoff.headline(name, stated), *details])

    def _read_chunks(self) -> None:
        title = self._title()
        context = self._context()
        if self.is_list and title != self.category.title:
            context = f"{title} {context}".strip()
        has_sections = len(self._headings) > 1
        chunks = Splitter(self.outline, self.category.carries_work, self._is_context).chunks
        sections = standing.Sections(chunks, self.file, self.front)
        for chunk in filterfalse(self._is_context, chunks):
            if len(chunk.text) > limits.ENTRY_CHARACTERS:
                self._add(chunk, {})  # only to be reported
                continue
            if chunk.shape != "bullet" and re.fullmatch(STRAY_KEYS, chunk.text):
                continue  # the other half of a merge of two new files
            if not self.store.writable and _INCLUDES.fullmatch(chunk.text):
                continue
            if AS_TYPED in chunk.comment.pairs:
                chunk.text = respelt(chunk.text, str(chunk.comment.values()[AS_TYPED]).split())
            elif self.front.flattened:  # mdformat has been here, and escapes freely
                chunk.text = unescaped(chunk.text)
            is_preamble = chunk.shape == "paragraph" and chunk.headings in ((), (title,))
            is_the_title = chunk.shape == "record" and len(chunk.headings) == 1
            status, is_detail = sections.status(chunk), sections.is_detail(chunk)
            stands_for = sections.title_only(chunk)
            chunk.setting = (title, has_sections, chunk.trail, status)
            if self.is_list and chunk.headings[:1] == (title,) and not is_the_title:
                chunk.headings, chunk.trail = chunk.headings[1:], chunk.trail[1:]
            fields = self._chunk_fields(chunk, is_preamble and has_sections)
            if is_detail or (self._is_form and "id" not in fields):
                fields["weight"] = FILLER
            elif stands_for:
                fields.update(weight=DELIBERATE, summary=stands_for)
            if words := f"{context} {_imported_title(chunk)}".strip():
                fields["context"] = words
            self._add(chunk, fields, title, status)
        if not self.items and self.front.text("description", "summary"):
            self.is_note = True
            self._read_note()
        elif not self.items and self.front.text("status") and labels.says_decisions(self.file):
            self.is_note = True  # a decision that is only a title and a status
            self._read_note(self.front.text("title") or title)

    def _chunk_fields(self, chunk: Chunk, is_preamble: bool) -> dict[str, Any]:
        """Collect an entry's fields from the frontmatter, its comment and its own words."""
        inherited = self.inherited
        own = read_keys(
            chunk.comment.values(),
            self.category.carries_work,
            lambda _, cause: self._report(chunk.start, "value", cause),
        )
        fields = {**inherited, **own, "line": self.source.number(chunk.start) + 1}
        if chunk.step is not None:
            fields.setdefault("step", chunk.step)
        pairs = chunk.comment.pairs.items()
        if unknown := [[k, v] for k, v in pairs if k not in KEYS and k != AS_TYPED]:
            fields["unknown"] = unknown
        if "tags" in inherited:
            fields["tags"] = [*inherited["tags"], *own.get("tags", ())]
        text = BOX.sub("", chunk.text, 1) if BOX.match(chunk.text) else chunk.text
        if own.get("valid_from"):
            fields["date_is_own"] = True
        elif day := prose.own_date(chunk, text):
            fields.update(valid_from=day, date_is_own=True, date_in_prose=True)
        elif day := next(filter(None, map(prose.date_in, reversed(chunk.headings))), None) or (
            None if fields.get("valid_from") else self._file_date
        ):
            fields.update(valid_from=day, date_in_prose=True)
        if "id" not in own:
            weight = prose.weight(chunk, chunk.text, is_preamble)
            whole = chunk.shape in ("record", "fields", "title") or (
                self.is_list and chunk.shape == "bullet"
            )
            fields["weight"] = DELIBERATE if whole and weight != FILLER else weight
            if link := prose.pointer(text):
                fields["link"] = link
        return fields

    def _add(
        self,
        chunk: Chunk,
        fields: dict[str, Any],
        title: str = "",
        around: tuple[str, bool] = ("", False),
    ) -> None:
        """Complete the fields with a status, id, tags and summary, and add the entry.

        `around` is the status of its section or file, and whether that can end it.
        """
        if len(chunk.text) > limits.ENTRY_CHARACTERS:
            cause = f"is over the limit of {limits.ENTRY_CHARACTERS:,} characters, and is not read"
            self._report(chunk.start, "skipped", f"has an entry that {cause}")
            return
        has_id = "id" in fields
        stated = "status" in chunk.comment.pairs or (self.is_note and "status" in fields)
        fields["text"] = chunk.text
        if self.category.carries_work:
            fields.update(prose.work_state(chunk, self.is_list or self.is_note, title, fields))
        doubt = "" if fields.get("handoff") else prose.read_status(chunk, fields, stated, *around)
        if "status" in fields and not has_id and not fields.get("work"):
            fields["status_in_prose"] = "status" not in chunk.comment.pairs
        if self._is_archived and fields.get("status") in (None, "active", "proposed"):
            fields["status"] = "done" if fields.get("work") else "invalid"
        text = fields["text"]
        if not text and not (has_id and "status" in fields):
            return

        heading = HEADING_JOINT.join(filter(None, chunk.headings))
        words = BOX.sub("", text, 1) if text[:1] == "[" else text
        identity = _counted(self._occurrences, normal_form(heading), normal_form(words))
        # Release 0.1.0 derived ids from the exact text, and took no wrapped lead-in for a heading.
        above = (part for part in chunk.headings if part and part != chunk.wrapped_lead)
        exact = _counted(self._exact_occurrences, HEADING_JOINT.join(above), words)
        key = fields.get("id") or self._derived_key(*identity)
        if not has_id and exact != identity:
            fields["was"] = derived_id(self.store.home_scope, self.file, *exact)
        tags = [*self._heading_topics(chunk.headings), *self._named_topics, *fields.get("tags", ())]
        if tags := list(dict.fromkeys([*tags, *prose.inline_tags(text)])):
            fields["tags"] = tags
        if not fields.get("summary"):
            fields.update(prose.summarise(chunk, fields, title, self.config))
        if doubt:
            chunk.trail = (doubt, *chunk.trail)
            fields["summary"] = f"{doubt}: {fields['summary']}"
            fields["lead"] = ": ".join(filter(None, (doubt, fields.get("lead"))))
        if (summary := fields["summary"]) == text:
            del fields["summary"]
        if self.source.garbled and REPLACEMENT in f"{heading}{text}{summary}{fields.get('files')}":
            fields["weight"] = FILLER
        fields.update(key=key, id=key, has_id=has_id, heading=heading)
        fields.update(document=self._origin(chunk, has_id), force=_force(chunk, fields, summary))
        self.chunks.append(chunk)
        self.items.append(StoredEntry._of(self._file_fields | fields))

    def _derived_key(self, heading: str, words: str, occurrence: int) -> str:
        """Derive a typed entry's key. Below its own stamped line, left by a merge, it is a copy."""
        place = (self.store.home_scope, self.file, heading, words)
        if occurrence > 1:
            first = derived_id(*place, 1)
            if any(item.has_id and item.key == first for item in self.items[-_NEARBY:]):
                return first
        return derived_id(*place, occurrence)

    def _origin(self, chunk: Chunk, has_id: bool) -> str:
        """Name the document that an entry is part of, or give "" for one saved as a memory."""
        if not has_id:
            return "" if self.is_list else self.file
        return self.front.text("source") if self.is_note else chunk.comment.pairs.get("source", "")

    def _heading_topics(self, headings: tuple[str, ...]) -> list[str]:
        if headings not in self._topics:
            self._topics[headings] = prose.topics_of(headings, self.config)
        return self._topics[headings]


def _counted(seen: dict[tuple[str, str], int], heading: str, text: str) -> tuple[str, str, int]:
    """Add to a heading and text which occurrence of the two this is."""
    seen[heading, text] = seen.get((heading, text), 0) + 1
    return heading, text, seen[heading, text]


def _imported_title(chunk: Chunk) -> str:
    """Return the title of the document that an entry was imported from, if it kept that."""
    return str(chunk.comment.values()["title"]) if "title" in chunk.comment.pairs else ""


def _without_compiled_block(lines: list[str]) -> list[str]:
    """Blank the block that `compile --into` wrote, so that other lines keep their numbers."""
    kept = lines.copy()
    start = None
    for number, line in enumerate(lines):
        if line.startswith(OPENING):
            start = number
        elif start is not None and line.strip() == END:
            kept[start : number + 1] = [""] * (number + 1 - start)
            start = None
    return kept


def _force(chunk: Chunk, fields: dict[str, Any], summary: str) -> int:
    """Grade an entry by its own words, or as a hard rule under a heading such as "Never"."""
    if standing.is_set_aside(chunk):
        return DESCRIBES
    is_long = chunk.shape in ("record", "fields") or (
        chunk.shape == "note" and ("id" not in fields or labels.has_decision_field(chunk.text))
    )
    force = force_of(summary[:_OPENING_CHARACTERS] if is_long else chunk.text)
    is_bare = not is_long and ". " not in chunk.text  # a longer one would have said so itself
    return max(force, min(force_of(fields.get("lead", "").lower()), REQUIRES)) if is_bare else force
