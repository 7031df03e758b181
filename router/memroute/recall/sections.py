"""Finding the entries of rule files and other documents by what their sections are about.

A rule file seldom repeats a task's words, but its headings name the occasion: "Releasing",
"Migrations", "Go style".
"""

import sqlite3
from collections.abc import Collection
from itertools import islice

from memroute.model.entry import StoredEntry
from memroute.model.record import Record
from memroute.store.index.index import Index
from memroute.store.index.postings import Postings
from memroute.text.search.query_terms import needle
from memroute.text.subjects import shared_subjects

_IN_DOCUMENTS = "in_document AND NOT ended AND NOT hidden"
_MAX_CANDIDATES = 50
_MAX_MATCHES = 600  # a word in more entries than this singles out no section


class Overlap(Record):
    """The word roots that an entry of a document shares with a prompt or a path."""

    item: StoredEntry
    in_heading: Collection[str] = ()  # those that one of its headings is plainly about
    in_text: Collection[str] = ()
    rarity: float = 0  # of those in its text: each adds 1 if no other entry has it, else less

    @property
    def score(self) -> float:
        """What the words in its text add to the score of a `Match`."""
        return 2 * self.rarity


def overlaps(
    index: Index, subjects: set[str], sought: set[str], least_rarity: float = 0
) -> dict[str, Overlap]:
    """Find, by id, the entries with `subjects` in a heading or `sought` roots in their text.

    One that has them only in its text must reach `least_rarity`.
    """

    def find(db: sqlite3.Connection) -> dict[str, Overlap]:
        if not db.execute("SELECT 1 FROM entries WHERE in_document").fetchone():
            return {}
        postings = Postings(db, _IN_DOCUMENTS, [])
        counts = postings.doc_counts(subjects | sought)
        terms = sorted(term for term, count in counts.items() if 0 < count <= _MAX_MATCHES)
        # If even all the words together are not rare enough, only headings are worth ranking.
        most_rarity = sum(counts[term] ** -0.5 for term in terms if term in sought)
        ranked = postings.ranked([terms], in_heading=most_rarity < least_rarity)
        text_needles = {term: needle(term) for term in terms if term in sought}
        heading_needles = list(map(needle, subjects))
        found = {}
        for row, *_ in islice(ranked, _MAX_CANDIDATES):
            held = postings.terms(row)
            in_text = [term for term, spelling in text_needles.items() if spelling in held.text]
            rarity = sum(counts[term] ** -0.5 for term in in_text)
            is_in_heading = any(spelling in held.heading for spelling in heading_needles)
            if is_in_heading or rarity >= least_rarity:
                item, _ = postings.entry(row)
                in_heading = shared_subjects(item.headings, subjects) if is_in_heading else ()
                found[item.id] = Overlap(
                    item=item, in_heading=sorted(in_heading), in_text=in_text, rarity=rarity
                )
        return found

    return index.query(find) if subjects else {}


def spelt(roots: Collection[str], by_root: dict[str, str]) -> str:
    """Give roots as the words that they came from."""
    return ", ".join(by_root[term] for term in roots)
