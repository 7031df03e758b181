"""Which entry someone means, by its id or by its words.

Ending the wrong memory goes unnoticed, while a list to choose from costs one more command. So words
count only if one entry has them all, and they are no passing mention in a long text.
"""

import re

from memroute.model.entry import FILLER, StoredEntry
from memroute.model.errors import NotFoundError
from memroute.recall.brief.lines import masked_summary
from memroute.recall.search import keywords
from memroute.store.workspace import Workspace
from memroute.text.compare.contradictions import denies
from memroute.text.compare.repeats import is_repeat
from memroute.text.compare.terms import MAX_COMPARED, plain_words, term_set, terms
from memroute.text.display import clip, encodable

_MADE_ID = r"[a-z]\d[a-z\d]{6}"
_SEARCHED = 50
_LISTED = 5
_SHORT_ENTRY = 25  # terms; of a longer one, the words must give a third
_POINTING = term_set("memory note rule entry thing")  # as in "the rule about tabs"


def is_id(workspace: Workspace, given: str) -> bool:
    """Tell whether this is meant as an id: it starts one, or looks like one that is gone."""
    word = encodable(given).strip().lower()
    if not word or re.fullmatch(_MADE_ID, word) or workspace.index.with_id(word):
        return True
    return any(workspace.index.copies(store.folder, word) for store in workspace.project.writable)


def meant(workspace: Workspace, given: str, command: str) -> StoredEntry:
    """Find the one entry that an id or some words mean, or raise `unclear`."""
    if is_id(workspace, given):
        return workspace.find(given)
    fitting = _fitting(given, _found(workspace, given))
    if len(fitting) == 1 and _is_about(fitting[0], given):
        return fitting[0]
    raise unclear(workspace, given, command, f"{clip(given, 80)!r} doesn't clearly mean one entry")


def unclear(workspace: Workspace, words: str, command: str, cause: str) -> NotFoundError:
    """Make an error that offers `command` for each entry that the words may mean."""
    found = _found(workspace, words)
    if not found:
        return NotFoundError(f"no entry has the id or the words {clip(words, 80)!r}")
    options = _fitting(words, found) or found
    listed = "".join(
        f"\n  {command} {item.id}  # {clip(masked_summary(item), 80)}" for item in options[:_LISTED]
    )
    more = "\n  and more: `memroute search WORDS` finds them" if options[_LISTED:] else ""
    return NotFoundError(f"{cause}. Choose one:{listed}{more}")


def _found(workspace: Workspace, words: str) -> list[StoredEntry]:
    def accept(item: StoredEntry) -> StoredEntry | None:
        is_memory = item.weight > FILLER and not (item.proposes or item.handoff)
        return item if is_memory and not workspace.with_status(item).has_ended else None

    words = encodable(words)[:MAX_COMPARED]
    hits = keywords.search(workspace.index, words, _SEARCHED, accept, ended=False, corrections={})
    return [item for item, _ in hits]


def _fitting(words: str, items: list[StoredEntry]) -> list[StoredEntry]:
    """Keep the entries that say just these words, or else those that have them all."""
    same = [item for item in items if is_repeat(item.text, words)]
    wanted = _terms(words) - _POINTING
    return same or [item for item in items if wanted and wanted <= _terms(_said(item))]


def _is_about(item: StoredEntry, words: str) -> bool:
    if denies(words) and not denies(_said(item)):
        return False
    return len(_terms(item.text)) <= max(_SHORT_ENTRY, 3 * len(_terms(words)))


def _said(item: StoredEntry) -> str:
    return f"{item.lead} {item.text}"


def _terms(text: str) -> set[str]:
    return set(terms(plain_words(text)))
