"""Choosing a text's category, from the router's verdict and how similar entries were filed."""

from collections.abc import Sequence

from memroute.model.config import FALLBACK, WORK, Config
from memroute.model.entry import StoredEntry
from memroute.model.results import Route
from memroute.text.compare.completion import announces_completion
from memroute.text.compare.marks import without_signal
from memroute.text.lifetimes import holds_for_a_while, is_standing_rule
from memroute.text.routing.learning import follow_neighbours
from memroute.text.routing.router import route

COIN_TOSS = 50
_RULES = "convention"


def classify(
    text: str, near: Sequence[StoredEntry], config: Config, is_rule: bool = False
) -> Route:
    """Route a text, following the `near` entries if they agree.

    Neither what is finished nor a rule is open work, which would close by itself. `is_rule` says
    that it is one, whatever its words.
    """
    is_finished = announces_completion(text) or bool(without_signal(text.partition("\n")[0]))
    barred = [
        category.name
        for category in config.categories.values()
        if category.latest_only or (category.carries_work and is_finished)
    ]
    is_rule = is_rule or is_standing_rule(text)
    if is_rule or holds_for_a_while(text):
        barred.append(WORK)
    verdict = route(text, config, exclude=barred)
    if is_rule and verdict.category == FALLBACK:
        verdict = verdict.replace(category=_RULES, cues=["a standing rule"], runner_up=FALLBACK)
    elif is_finished and verdict.confidence < COIN_TOSS and verdict.category != FALLBACK:
        verdict = verdict.replace(
            category=FALLBACK, cues=["finished work"], runner_up=verdict.category
        )
    filed = [item for item in near if item.category not in barred and is_filed(item, config)]
    return follow_neighbours(text, verdict, filed, config)


def is_filed(item: StoredEntry, config: Config) -> bool:
    """Tell whether a person may have chosen its category, rather than an import or a guess."""
    file = item.file.lower()
    in_own_place = file == config.categories[item.category].file.lower() or (
        item.is_note and file.startswith(f"{item.category}/")
    )
    is_imported = any(key == "source" for key, _ in item.unknown)
    return item.status == "active" and in_own_place and not is_imported
