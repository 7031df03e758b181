"""Spelling correction for a query, from the words that the entries use."""

from itertools import islice

from memroute.store.index.postings import Postings
from memroute.text.credentials import mask
from memroute.text.search import spelling
from memroute.text.stemming import root
from memroute.text.words import split_identifiers, words

_ENTRIES_READ = 8


def nearest(postings: Postings, typed: str) -> str | None:
    """Find the word that was probably meant. The index has only roots, so entries are read."""
    if not spelling.may_be_typo(typed):
        return None
    # The second letter, for when the first two were swapped.
    known = [term for letter in set(typed[:2]) for term in postings.starting_with(letter)]
    near = postings.doc_counts(term for term in known if spelling.may_be_root_of(term, typed))
    choices = []
    for term, count in near.items():
        for row, *_ in islice(postings.ranked([[term]]), _ENTRIES_READ):
            item, _terms = postings.entry(row)
            text = mask(" ".join([item.text, item.heading, *item.tags, *item.files]))
            for word in {*words(text), *words(split_identifiers(text))}:
                if root(word) == term and (slips := spelling.count_edits(typed, word)) is not None:
                    choices.append((slips, -count, abs(len(word) - len(typed)), word))
    return min(choices)[-1] if choices else None
