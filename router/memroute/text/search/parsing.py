"""Text as search terms. Entries and queries go through the same functions, so they always agree.

SQLite only splits the result at spaces. No part of a query is ever FTS5 syntax.
"""

import re
from functools import lru_cache

from memroute.text.search.query_terms import QueryTerm
from memroute.text.search.synonyms import Thesaurus
from memroute.text.stemming import root
from memroute.text.wordlists import QUERY_STOP_WORDS
from memroute.text.words import CACHE_SIZE, fold, is_unspaced, script_runs, split_identifiers, words

_MAX_TERMS = 48
# A name with the marks that belong to it: `v2.1`, `src/a.ts`, `--force`, `C++`, `C#`.
_COMPOUND = r"(?a)(?:(?<![\w.@$#-])(?:--?|[.@$#]))?\w+(?:[-./:]+\w+)*(?:\+\+|#)?"
# The `auth` of `auth*`, but not of `*auth*`, which is emphasis.
_PREFIX = r"(?<![\w*])\w{2,}(?=\*(?!\S))"
_EMOJI = "[\u2600-\u27bf\U0001f300-\U0001faff]"


def index_terms(text: str) -> str:
    """Build what the index holds for a text: the roots of its words, then its compound names."""
    parts, compounds = zip((" ", ""), *map(_chunk_terms, text.split()), strict=True)
    return "".join(parts + compounds)


@lru_cache(maxsize=CACHE_SIZE)
def _chunk_terms(chunk: str) -> tuple[str, str]:
    word = chunk.rstrip(".,:;")
    if word.isascii() and word.isalpha() and word[1:].islower():
        return f"{root(word.lower())} ", ""
    parts, compounds = _words_and_compounds(word)
    if not chunk.isascii():
        # The last character of a run starts no pair, and a one-character query must find it.
        runs = script_runs(fold(chunk))
        compounds += [run[-1] for run in runs if len(run) > 1 and is_unspaced(run[0])]
    return _joined_roots(parts), _joined_roots(compounds)


def _joined_roots(found: list[str]) -> str:
    return f"{' '.join(map(root, found))} " if found else ""


def name_terms(name: str) -> str:
    """Build the run of terms that the index holds wherever a text has this ASCII name."""
    return " ".join(root(part) for part in words(split_identifiers(name)))


def parse_query(text: str, thesaurus: Thesaurus) -> list[QueryTerm]:
    """Turn a query into terms: its words without stop words, then its compounds and phrases."""
    parts, compounds = _words_and_compounds(text)
    starred = words(" ".join(re.findall(_PREFIX, text))) if "*" in text else []
    kept = [part for part in parts if part not in QUERY_STOP_WORDS] or parts
    query = _query_terms(parts, kept[: 4 * _MAX_TERMS], compounds, thesaurus)
    single = [sought for sought in query if sought.is_word][:_MAX_TERMS]
    for at, sought in enumerate(single):
        word = sought.word
        if word in starred or (len(word) == 1 and is_unspaced(word)):
            single[at] = sought.replace(term=f"{word}*", forms={f"{word}*": 1, sought.term: 1})
    return single + [sought for sought in query if not sought.is_word][:_MAX_TERMS]


def parse_prompt(text: str, thesaurus: Thesaurus) -> list[QueryTerm]:
    """Parse like a query, but keep `TypeScript` one word: its parts are no further evidence."""
    parts, compounds = _words_and_compounds(fold(text))
    kept = [part for part in parts if part not in QUERY_STOP_WORDS]
    query = _query_terms(parts, kept, compounds, thesaurus)
    names = [name for name in re.findall("[A-Za-z0-9]+", text) if split_identifiers(name) != name]
    spelt_apart = {name.lower(): name_terms(name) for name in names}
    for sought in query:
        if sought.word in spelt_apart:
            sought.forms[spelt_apart[sought.word]] = 1
    return query


def normalise(text: str) -> str:
    return " ".join(fold(text).split())


def _query_terms(
    parts: list[str], kept: list[str], compounds: list[str], thesaurus: Thesaurus
) -> list[QueryTerm]:
    found: dict[str, QueryTerm] = {}

    def add(word: str, term: str, at: int = -1) -> None:
        found.setdefault(term, QueryTerm(word=word, term=term, forms={term: 1}, at=at))

    for at, word in enumerate(kept):
        add(word, root(word), at)
    for name in compounds:
        add(name, root(name))
    every = [*parts, *compounds]
    roots = list(map(root, every))
    for start, end, forms in thesaurus.find(roots):
        term = " ".join(roots[start:end])
        if end - start > 1:
            add(" ".join(every[start:end]), term)
        if term in found:
            found[term].forms.update({**forms, term: 1})
    return list(found.values())


def _words_and_compounds(text: str) -> tuple[list[str], list[str]]:
    split = split_identifiers(text)
    parts = [word.removesuffix("'s") or word for word in words(split)]
    known = set(parts)
    compounds = [name for name in re.findall(_COMPOUND, fold(text)) if not name.isalnum()]
    if split != text:
        compounds += [word for word in words(text) if word not in known and "'" not in word]
    if not text.isascii():
        parts += re.findall(_EMOJI, text)
    return parts, [name for name in compounds if any(map(str.isalnum, name))]
