"""What a path or a heading is about, as word roots that can be compared."""

from collections.abc import Collection
from functools import cache, lru_cache

from memroute.model.entry import StoredEntry
from memroute.text.stemming import root
from memroute.text.wordlists import QUERY_STOP_WORDS, word_set
from memroute.text.words import split_identifiers, words

# Each kind of file: the words of a heading that is about it, and the words of a path that is one.
# A heading that names a language or a side of the code holds for no other.
_LANGUAGES = {
    "python": "py pyi",
    "typescript ts": "ts tsx mts",
    "javascript js": "js jsx mjs cjs ts tsx",
    "golang": "go",
    "rust": "rs",
    "ruby": "rb erb",
    "java": "java",
    "kotlin": "kt kts",
    "swift": "swift",
    "php": "php",
    "csharp dotnet": "cs csproj",
    "cpp": "cc cpp cxx hpp h",
    "elixir": "ex exs",
    "dart flutter": "dart",
    "shell bash": "sh bash",
    "terraform": "tf",
    "frontend ui": "frontend ui web client tsx jsx vue svelte css scss html erb",
}
_KINDS = {
    "react vue svelte component": "tsx jsx vue svelte components",
    "css styling tailwind": "css scss",
    "test spec": "test tests spec specs e2e",
    "documentation docs": "docs doc documentation mdx rst",
    "database db sql schema migration": "sql migration migrations migrate prisma",
    "dependency lockfile": "lock lockfile cargo gemfile requirements pyproject pnpm csproj",
    "ci": "workflows ci circleci",
    "docker container": "dockerfile docker compose",
    "configuration config": "config settings",
    "i18n translation localization": "locales locale i18n translations po",
    "changelog changeset": "changelog changeset",
}
# These say what sort of section or folder it is, and not what it is about.
_EMPTY_IN_HEADING = word_set(
    """about additional agent agents best code codebase coding common convention conventions core
    critical detail details development example examples first general guide guideline guidelines
    implementation important instruction instructions key md new note notes other overview pattern
    patterns policy practice practices principles process project read reference repo repository
    required requirements rule rules standard standards strategy structure style system work
    working"""
)
_EMPTY_IN_PATH = word_set(
    """app apps common core crates index init internal lib libs main md mod package packages pkg
    shared source src util utils"""
)
_SHORT_NAMES = {"go": "golang", "c#": "csharp", "c++": "cpp"}
_AROUND_THE_VERB = word_set("ahead back live no on over things through to wrong")
_LONGEST_LABEL = 40
_SHORT_HEADING = 2  # words, of which one is enough to say what it is about


def path_words(path: str) -> dict[str, str]:
    """Give the telling words of a path's folders and name, by their roots."""
    found = words(split_identifiers(path.rpartition(".")[0] or path))
    return {
        root(word): word
        for word in found
        if len(word) > 2 and word not in _EMPTY_IN_PATH and word not in QUERY_STOP_WORDS
    }


@lru_cache(maxsize=64)
def path_subjects(path: str) -> dict[str, str]:
    """Give a path's words and the names of its language and kind, by their roots."""
    found = set(words(split_identifiers(path)))
    kinds = (n for n, signs in (_LANGUAGES | _KINDS).items() if not found.isdisjoint(signs.split()))
    return {root(word): word for word in " ".join(kinds).split()} | path_words(path)


def spelt_out(heading: str) -> str:
    """Give a heading with "Go", "C#", "C++" and "front end" each as one unmistakable word."""
    found = heading.lower().replace("-", " ").replace("front end", "frontend").split()
    for at, word in enumerate(found):
        if word != "go" or _AROUND_THE_VERB.isdisjoint(found[max(0, at - 1) : at + 2]):
            found[at] = _SHORT_NAMES.get(word.strip("*_`():,"), word)
    return " ".join(found)


@cache
def heading_subjects(heading: str) -> frozenset[str]:
    """Give the roots of the words that say what one heading is about."""
    found = words(spelt_out(heading))
    return frozenset(
        root(word)
        for word in found
        if word not in QUERY_STOP_WORDS and word not in _EMPTY_IN_HEADING and word[0].isalpha()
    )


def shared_subjects(headings: list[str], subjects: set[str]) -> set[str]:
    """Give the subjects that these nested headings are plainly about.

    A heading counts if at least half of its telling words are among `subjects`.
    """
    shared: set[str] = set()
    for own in map(heading_subjects, headings):
        if len(own) <= _SHORT_HEADING * len(own & subjects):
            shared |= own & subjects
    return shared


def is_for_other_files(headings: list[str], subjects: Collection[str]) -> bool:
    """Tell whether a heading names languages, or tests, that a path's `subjects` lack."""
    exclusive = heading_subjects(f"{' '.join(_LANGUAGES)} test")
    named = (heading_subjects(heading) & exclusive for heading in headings)
    return any(own and own.isdisjoint(subjects) for own in named)


def split_lead(item: StoredEntry) -> tuple[str, str]:
    """Part an entry's summary into the heading to show it under, if any, and the rest.

    An entry of a document gets its section's heading even if it could do without, since it may be
    shown far from its neighbours.
    """
    line, nearest = item.summary or item.text, item.headings[-1].replace("**", "").strip("_: ")
    if item.lead:
        return item.lead, line.removeprefix(f"{item.lead}: ")
    is_label = len(nearest) <= _LONGEST_LABEL and "|" not in nearest and heading_subjects(nearest)
    return nearest if item.document and is_label and nearest not in line else "", line
