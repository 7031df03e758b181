"""Choosing a text's category, from the router's verdict and how similar entries were filed."""

from collections.abc import Sequence

from memroute.model.config import FALLBACK, Config
from memroute.model.entry import StoredEntry
from memroute.model.results import Route
from memroute.text.compare.completion import announces_completion
from memroute.text.compare.marks import without_signal
from memroute.text.routing.learning import follow_neighbours
from memroute.text.routing.router import route

COIN_TOSS = 50


def classify(text: str, near: Sequence[StoredEntry], config: Config) -> Route:
    """Route a text, following the `near` entries if they agree. What is finished is not work."""
    is_finished = announces_completion(text) or bool(without_signal(text.partition("\n")[0]))
    barred = [c.name for c in config.categories.values() if c.carries_work and is_finished]
    verdict = route(text, config, exclude=barred)
    if is_finished and verdict.confidence < COIN_TOSS and verdict.category != FALLBACK:
        verdict = verdict.replace(
            category=FALLBACK, cues=["finished work"], runner_up=verdict.category
        )
    filed = [item for item in near if item.category not in barred and _is_filed(item, config)]
    return follow_neighbours(text, verdict, filed, config)


def _is_filed(item: StoredEntry, config: Config) -> bool:
    """Tell whether a person may have chosen its category, rather than an import or a guess."""
    file = item.file.lower()
    in_own_place = file == config.categories[item.category].file.lower() or (
        item.is_note and file.startswith(f"{item.category}/")
    )
    is_imported = any(key == "source" for key, _ in item.unknown)
    return item.status == "active" and in_own_place and not is_imported
