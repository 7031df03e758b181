"""The shipped synonyms together with the user's, read only once a query needs them."""

from __future__ import annotations

from functools import lru_cache

from ..config import Config
from ..lean import dumps, loads
from ..routing.synonyms import Thesaurus
from ..shipped import shipped_json


def thesaurus(config: Config) -> Thesaurus:
    return _built(dumps(config.search_layers))


@lru_cache(maxsize=8)
def _built(layers: str) -> Thesaurus:
    return Thesaurus([shipped_json("synonyms.json")["search"], *loads(layers)])
