"""Which other words a query's words stand for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from memroute.text.stemming import root
from memroute.text.words import words

# `synonyms` and `related`, each from a phrase to its phrases, as in config.json.
Layer = Mapping[str, Mapping[str, Sequence[str]]]

SYNONYM = 0.75
RELATED = 0.45
_LONGEST_PHRASE = 4


class Thesaurus:
    """Synonyms, which find each other, and related words, which only their broad word finds.

    Most processes see one query, so phrases are bucketed by their first three letters and only
    those near a query's word are reduced to roots.
    """

    def __init__(self, layers: Iterable[Layer]) -> None:
        self._groups: dict[str, dict[str, Sequence[str]]] = {"synonyms": {}, "related": {}}
        for layer in layers:
            for kind, groups in self._groups.items():
                own = layer.get(kind, {})
                both = {name: [*groups[name], *own[name]] for name in groups if own.get(name)}
                groups.update({**own, **both})  # so an empty list clears a group
        self._raw: dict[str, list[tuple[str, str]]] = {}
        self._buckets: dict[str, dict[str, list[str]]] = {}
        synonyms = self._groups["synonyms"]
        for name in {**synonyms, **self._groups["related"]}:
            for phrase in (name, *synonyms.get(name, ())):
                key = phrase[:3].partition(" ")[0]
                if not (key.isascii() and key.isalnum()):
                    key = _term(phrase).partition(" ")[0][:3]
                self._raw.setdefault(key, []).append((phrase, name))

    def find(self, roots: Sequence[str]) -> Iterator[tuple[int, int, dict[str, float]]]:
        """Yield the start and end of each known phrase in `roots`, and the terms it stands for."""
        for start, first in enumerate(roots):
            bucket = self._bucket(first[:3])
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(roots)) + 1):
                if names := bucket.get(" ".join(roots[start:end])):
                    yield start, end, self._forms(names)

    def _bucket(self, key: str) -> dict[str, list[str]]:
        if key not in self._buckets:
            bucket: dict[str, list[str]] = {}
            for phrase, name in self._raw.get(key, ()):
                bucket.setdefault(_term(phrase), []).append(name)
            self._buckets[key] = bucket
        return self._buckets[key]

    def _forms(self, names: list[str]) -> dict[str, float]:
        related, synonyms = self._groups["related"], self._groups["synonyms"]
        forms = {_term(phrase): RELATED for name in names for phrase in related.get(name, ())}
        for name in names:
            forms.update((_term(phrase), SYNONYM) for phrase in (name, *synonyms.get(name, ())))
        forms.pop("", None)
        return forms


def _term(phrase: str) -> str:
    return " ".join(map(root, words(phrase)))
