"""The shipped synonyms together with the user's, read only once a query needs them."""

from __future__ import annotations

import json
from functools import lru_cache

from memroute.model.config import Config
from memroute.model.shipped import shipped_json
from memroute.text.search.synonyms import Thesaurus


def thesaurus(config: Config) -> Thesaurus:
    return _built(json.dumps(config.search_layers))


@lru_cache(maxsize=8)
def _built(layers: str) -> Thesaurus:
    return Thesaurus([shipped_json("synonyms.json")["search"], *json.loads(layers)])
