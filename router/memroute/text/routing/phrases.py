"""Phrase matching on word boundaries, in any letter case and regular inflection."""

import re
from collections.abc import Mapping, Sequence

from memroute.text.stemming import stem
from memroute.text.words import fold, is_unspaced, script_runs

# A phrase's tokens -> its owners -> the phrase as written and its weight.
_Owners = dict[str, tuple[str, float]]
_Bucket = dict[str, dict[tuple[str, ...], _Owners]]

# Marks that belong to a name (`/skill`, `.NET`, `C++`) are tokens, so `skill` is still in `/skill`.
# So is the end of a clause, which keeps `in progress` out of "log in. Progress is saved".
_TOKEN = re.compile(
    r"[^\0-/:-@\[-^`{-\x7f]+(?:'[a-z]+)?"  # `\w` and all beyond ASCII; a range would compile slowly
    r"|(?<![\w/.:<*~])[./$@#](?=\w)|(?<=\w)(?:\+\+|#)(?!\w)|[.,;:!?](?=\s)|[%=]|->"
)


def tokens(text: str) -> list[str]:
    """Split a text into folded words and marks. In Chinese and the like, a character is a word."""
    folded = fold(text).replace("_", " ").replace("i/o", "io")  # its "I" is no person
    if "'" in folded:  # people often type these without the apostrophe
        folded = folded.replace("n't", "nt").replace("i'm", "im").replace("i've", "ive")
    found: list[str] = _TOKEN.findall(folded)
    if folded.isascii():
        return found
    return [part for token in found for part in _split_by_script(token)]


def _split_by_script(token: str) -> list[str]:
    if token.isascii():
        return [token]
    parts = [part for run in script_runs(token) for part in (run if is_unspaced(run[0]) else [run])]
    return parts or list(token)  # an emoji or a currency sign can be a cue too


def stems(found: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(stem, found))


class PhraseTable:
    """The weighted phrases of several owners, such as categories or topics.

    Of two spellings of one owner's phrase the later counts, and a weight of 0 switches it off.
    Most processes look at one sentence, so phrases are bucketed by their first two letters, which
    no inflection changes, and a bucket is stemmed only once a word needs it.
    """

    def __init__(self, owners: Mapping[str, Mapping[str, float]]) -> None:
        self._raw: dict[str, list[tuple[str, str, float]]] = {}
        self._buckets: dict[str, _Bucket] = {}
        for owner, phrases in owners.items():
            for phrase, weight in phrases.items():
                key = phrase[:2].lower()
                if not (key.isascii() and key.isalpha()):
                    key = "".join(stems(tokens(phrase)[:1]))[:2]
                self._raw.setdefault(key, []).append((owner, phrase, weight))

    def find(self, text: tuple[str, ...]) -> list[tuple[str, str, float]]:
        """Find the owner, phrase and weight of each phrase in stemmed text: once, in order."""
        found: dict[tuple[str, ...], _Owners] = {}
        for at, word in enumerate(text):
            for phrase, owners in self._bucket(word[:2]).get(word, {}).items():
                if text[at : at + len(phrase)] == phrase:
                    found[phrase] = owners
        return [
            (owner, phrase, weight)
            for owners in found.values()
            for owner, (phrase, weight) in owners.items()
            if weight
        ]

    def _bucket(self, key: str) -> _Bucket:
        if key not in self._buckets:
            bucket: _Bucket = {}
            for owner, phrase, weight in self._raw.get(key, ()):
                if parts := stems(tokens(phrase)):
                    bucket.setdefault(parts[0], {}).setdefault(parts, {})[owner] = (phrase, weight)
            self._buckets[key] = bucket
        return self._buckets[key]
