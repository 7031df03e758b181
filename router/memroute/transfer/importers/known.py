"""An import compared with the stores: what is new, what is there already, and what has left."""

import os
import re
from itertools import pairwise

from memroute.markdown.comment import unknown_values
from memroute.model.entry import StoredEntry
from memroute.model.results import Problem
from memroute.model.store import SHARED
from memroute.project.rule_files import recognise
from memroute.text.compare.repeats import is_repeat, repeat_key
from memroute.text.display import clip
from memroute.transfer.importers.candidate import Candidate, ImportFile, ImportLog
from memroute.transfer.importers.identity import needs_heading, plain_id, source_name

_CLAUSE_BREAK = re.compile(r"\n\s*\n|^\s*(?:[-*+]|\d+[.)]|#+)\s|[.:;!?](?:\s|$)|\*\*| > ", re.M)
_QUOTED_CHARACTERS = 70


class Comparison:
    """The candidates that are `new`, and the stored entries that stand for the others.

    A text that several files state belongs to one that is not on request, then to the one nearest
    the root, and then to the first by name, whichever was imported first.
    """

    def __init__(self, log: ImportLog, candidates: list[Candidate]) -> None:
        self._log = log
        self._project = log.workspace.project
        self._candidates = candidates
        self._stored = {i.id: i for i in log.workspace.index.items() if i.scope != SHARED}
        self._by_text: dict[tuple[str | None, str], list[StoredEntry]] = {}
        self._earlier_clauses: dict[str, set[str]] = {}
        for item in self._stored.values() if any(not c.verbatim for c in candidates) else ():
            self._by_text.setdefault((item.scope, repeat_key(item.text)), []).append(item)
            if item.source_line is None and (source := source_of(item)):
                clauses = self._earlier_clauses.setdefault(source, set())
                clauses.update(_clauses(item.text), _clauses(item.heading))

        self.known = 0
        self._new: dict[tuple[str | None, str], Candidate] = {}
        self._matches: dict[str, list[Candidate]] = {}  # by a stored or a new entry's id
        for candidate in sorted(candidates, key=lambda each: _rank(each.item, each.source)):
            self._sort(candidate)
        places = {id(candidate): place for place, candidate in enumerate(candidates)}
        self.new = [
            each.with_item(always=self._is_pinned(each.item))
            for each in sorted(self._new.values(), key=lambda each: places[id(each)])
        ]

    def _sort(self, candidate: Candidate) -> None:
        """Count a candidate as new or known. An id counts in any store and state, even purged."""
        item, stored = candidate.item, self._stored.get(candidate.item.id)
        key = (candidate.scope if candidate.verbatim else None, item.id)
        if candidate.verbatim and stored and item.rev > stored.rev:
            cause = f"is a later version of {item.id}; the store's own is kept"
            self._log.skip(candidate.origin.path, candidate.line, "changed", cause)
        elif twin := stored or (item if key in self._new else self._twin(candidate)):
            self.known += 1
            self._matches.setdefault(twin.id, []).append(candidate)
        elif self._has_copy(item.id) or self._came_in_another_shape(candidate):
            self.known += 1
        else:
            self._new[key] = candidate
            self._matches[item.id] = [candidate]
            if not candidate.verbatim:
                self._by_text.setdefault((candidate.scope, repeat_key(item.text)), []).append(item)

    def _has_copy(self, key: str) -> bool:
        index, stores = self._log.workspace.index, self._project.stores
        return any(index.copies(store.folder, key) for store in stores if store.exists)

    def _twin(self, candidate: Candidate) -> StoredEntry | None:
        """Find an entry that says the same under another id."""
        if candidate.verbatim:
            return None
        earlier = self._stored.get(plain_id(candidate))
        if earlier and earlier.source_line is None:  # its release kept no scope or order
            return earlier
        for other in self._by_text.get((candidate.scope, repeat_key(candidate.item.text)), ()):
            beside = (each.origin for each in self._matches.get(other.id, ()))
            is_another_step = candidate.item.step and candidate.origin in beside
            if self._says_the_same(candidate, other) and not is_another_step:
                return other
        return None

    def _says_the_same(self, candidate: Candidate, other: StoredEntry) -> bool:
        item = candidate.item
        if not is_repeat(other.text, item.text) or other.agent != item.agent:
            return False
        is_imported = other.source_line is not None or other.id not in self._stored
        if is_imported and set(other.files) != set(item.files):
            return False
        if other.on_request != item.on_request and not self._can_widen(other, candidate):
            return False
        has_own_heading = is_imported or other.is_note or other.unknown or other.summary
        if has_own_heading and (needs_heading(candidate) or (is_imported and other.step)):
            return other.heading.casefold() == item.heading.casefold()
        return True

    def _can_widen(self, other: StoredEntry, candidate: Candidate) -> bool:
        """Tell whether one entry can serve two files, of which one has it only on request."""
        if source_of(other) == candidate.source:
            return False
        return not other.on_request or (other.rev == 1 and other.source_line is not None)

    def _came_in_another_shape(self, candidate: Candidate) -> bool:
        """Tell whether a release that cut the file at other places has imported these words."""
        earlier = self._earlier_clauses.get(candidate.source)
        if not earlier or candidate.verbatim or candidate.has_subject:
            return False
        return set() < _clauses(candidate.item.text) <= earlier

    def _is_pinned(self, item: StoredEntry) -> bool:
        return item.always or any(each.item.always for each in self._matches[item.id])

    def _imported(self) -> list[tuple[StoredEntry, Candidate]]:
        """Pair each current entry that an import saved with the first candidate that states it."""
        pairs = ((self._stored.get(key), found[0]) for key, found in self._matches.items())
        return [
            (item, candidate)
            for item, candidate in pairs
            if item and source_of(item) and not item.has_ended and not candidate.verbatim
        ]

    def taken_over(self) -> list[tuple[StoredEntry, Candidate]]:
        """List the entries, unchanged since their import, that a file of better rank has too."""
        return [
            (item, candidate.with_item(always=self._is_pinned(item)))
            for item, candidate in self._imported()
            if _rank(candidate.item, candidate.source) < _rank(item, source_of(item))
            and (item.rev, item.scope) == (1, candidate.scope)
            and item.source_line
            and not (item.work or candidate.item.work or candidate.item.has_ended)
            and is_repeat(item.text, candidate.item.text)
        ]

    def key_changes(self) -> list[tuple[StoredEntry, StoredEntry]]:
        """Pin what another file pins, and renumber the entries of a file that was reordered."""
        pairs = [(item, each) for item, each in self._imported() if item.source_line]
        lines: dict[str, list[tuple[int, int | None]]] = {}
        for item, each in [*pairs, *((each.item, each) for each in self.new)]:
            if each.source == (source_of(item) or each.source):
                lines.setdefault(each.source, []).append((each.line, item.source_line or each.line))
        reordered = {source for source, some in lines.items() if not _is_in_order(some)}
        changes = []
        for item, each in pairs:
            new = item
            if each.source != source_of(item):
                new = item.replace(always=self._is_pinned(item)) if item.rev == 1 else item
            elif each.source in reordered or each.item.step != item.step:
                new = item.replace(source_line=each.line, step=each.item.step)
            if new != item:
                changes.append((item, new))
        return changes

    def outdated(self, origins: list[ImportFile], named: str) -> list[Problem]:
        """Name the current entries that their source has dropped or ended since their import."""
        problems = []
        for item, candidate in self._imported():
            if candidate.item.has_ended and candidate.source == source_of(item):
                status = candidate.item.status
                verb = "done" if item.work and status == "done" else "forget"
                problems.append(_advice(item, "ended", f"is now {status} in", verb))
        texts = self._source_texts(origins)
        for item in self._stored.values():
            source = source_of(item)
            if not source or item.has_ended or item.id in self._matches:
                continue
            if (clauses := texts.get((item.scope, source))) is None:
                has_left = self._was_deleted(source, named)
            else:  # an earlier release cut files at other places, so there the words decide
                has_left = bool(item.source_line) or not _clauses(item.text) <= clauses
            if has_left:
                problems.append(_advice(item, "gone", "is no longer in", "forget"))
        return problems

    def _source_texts(self, origins: list[ImportFile]) -> dict[tuple[str, str], set[str]]:
        """Collect the clauses of each file that was read, by the scope and name of its entries."""
        found: dict[ImportFile, list[Candidate]] = {origin: [] for origin in origins}
        for candidate in self._candidates:
            found[candidate.origin].append(candidate)
        met = {source_of(self._stored[key]) for key in self._matches if key in self._stored}
        texts = {}
        for origin, its in found.items():
            if origin.source.unreadable or origin.source.garbled:
                continue
            clauses = _clauses(origin.source.text).union(*(_clauses(c.item.text) for c in its))
            for store in self._project.stores:
                name = source_name(self._project, origin, store.scope)
                # The team's store knows a file from elsewhere by its bare name, which others share.
                if origin.in_project or not store.committed or name in met:
                    texts[store.scope, name] = clauses
        return texts

    def _was_deleted(self, source: str, named: str) -> bool:
        """Tell whether a source was a rule file in the project's folder that is being imported."""
        path = os.path.join(self._project.root or "", source)
        is_under = path.startswith(os.path.join(os.path.realpath(named), ""))
        return (
            is_under and source[0] != "~" and bool(recognise(source)) and not os.path.lexists(path)
        )


def source_of(item: StoredEntry) -> str:
    """Name the file that an entry was imported from, if any."""
    return str(unknown_values(item).get("source", "")) if item.unknown else ""


def _rank(item: StoredEntry, source: str) -> tuple[bool, int, str]:
    return item.on_request, source.count("/"), source


def _clauses(text: str) -> set[str]:
    """Cut a text into clauses of bare words, which wrapping and markup don't change."""
    parts = _CLAUSE_BREAK.split(re.sub(r"\[[ xX]\]", "", text))
    return {" ".join(re.findall(r"[^\W_]+", part.casefold())) for part in parts} - {""}


def _is_in_order(lines: list[tuple[int, int | None]]) -> bool:
    """Tell whether pairs of a line now and a line as saved both give the same order."""
    return all(a[0] == b[0] or (a[1] or 0) < (b[1] or 0) for a, b in pairwise(sorted(lines)))


def _advice(item: StoredEntry, kind: str, state: str, verb: str) -> Problem:
    words = clip(" ".join(item.text.split()), _QUOTED_CHARACTERS)
    message = f'"{words}" {state} {source_of(item)}: `memroute {verb} {item.id}`'
    return Problem(path=item.path, line=item.line, kind=kind, message=message)
