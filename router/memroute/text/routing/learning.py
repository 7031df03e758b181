"""Learning from corrections: a text goes where the entries most like it are filed.

Nothing is trained or stored. An entry that sits where the router would not have put it was placed
there by a person, so the files themselves are the record of every correction.
"""

import math
from collections.abc import Iterable

from memroute.model.config import USER_PATTERN_WEIGHT, Config
from memroute.model.entry import StoredEntry
from memroute.model.results import Route
from memroute.text.compare.terms import is_number, plain_words, terms
from memroute.text.credentials import mask
from memroute.text.display import clip
from memroute.text.routing.router import category_of

# What a neighbour's likeness counts for, by what the router makes of the neighbour itself.
_SAME_MISTAKE = 1.0  # the router sent it where it would now send this text, and it was moved
_OTHER_MISTAKE = 0.7
_NO_MISTAKE = 0.4  # it may only be there because the router put it there
# The pull that overrules the router: from a pure guess, up to certainty.
_MIN_PULL, _MAX_PULL = 0.14, 0.36
_PULL_AGAINST_LABEL = 0.9  # against a label such as "Decision:", or a pattern of the user's own


def follow_neighbours(
    text: str, verdict: Route, neighbours: list[StoredEntry], config: Config
) -> Route:
    """Change the router's verdict if similar entries, filed by a person, lie elsewhere."""
    own_terms = _content_terms(text)
    by_category: dict[str, list[tuple[float, int, StoredEntry]]] = {}
    for item in neighbours:
        their_terms = _content_terms(item.text)
        if shared := len(own_terms & their_terms):
            likeness = shared / math.sqrt(len(own_terms) * len(their_terms))
            by_category.setdefault(item.category, []).append((likeness, shared, item))
    own = by_category.pop(verdict.category, [])
    support = _discounted_sum(_OTHER_MISTAKE * like for like, _, _ in own)
    needed = _pull_needed(verdict, config) + support
    pulls = {
        name: [(like * _trust(item, verdict, shared, config), item) for like, shared, item in found]
        for name, found in by_category.items()
        # Trust costs a routing, so it is asked only where full trust would be enough.
        if _discounted_sum(like for like, _, _ in found) >= needed
    }
    totals = {name: _discounted_sum(pull for pull, _ in found) for name, found in pulls.items()}
    best = max(totals, key=totals.__getitem__, default=None)
    if best is None:
        return verdict
    lead = totals[best] - needed
    if lead < 0:
        return verdict
    decider = max(pulls[best], key=lambda pulled: pulled[0])[1]
    return verdict.replace(
        category=best,
        confidence=min(99, round(60 + 130 * lead)),
        cues=[f'like {decider.id} "{clip(mask(decider.summary or decider.text), 80)}"'],
        runner_up=verdict.category,
        like=decider.id,
    )


def _discounted_sum(pulls: Iterable[float]) -> float:
    """Halve each further pull, so that many loose neighbours never outweigh a close one."""
    return sum(pull / 2.0**rank for rank, pull in enumerate(sorted(pulls, reverse=True)))


def _content_terms(text: str) -> set[str]:
    return {term for term in terms(plain_words(text)) if not is_number(term)}


def _trust(item: StoredEntry, verdict: Route, shared: int, config: Config) -> float:
    """Weigh a neighbour by how likely it is that a person chose its category."""
    if item.outcome:  # filed by its flag, not by its wording
        return 0.0
    own = category_of(item.text[:1000], config)
    if item.work:
        # A fact about a task's subject is no task, and would auto-close among them.
        return _OTHER_MISTAKE if own == verdict.category and shared > 2 else 0.0
    if own == item.category:
        return _NO_MISTAKE if shared > 1 else 0.0
    return _SAME_MISTAKE if own == verdict.category else _OTHER_MISTAKE


def _pull_needed(verdict: Route, config: Config) -> float:
    """Work out how much pull it takes to overrule the router's verdict."""
    weights = config.categories[verdict.category].cues
    if any(c.endswith(":") or weights.get(c, 0) >= USER_PATTERN_WEIGHT for c in verdict.cues):
        return _PULL_AGAINST_LABEL
    return _MIN_PULL + (_MAX_PULL - _MIN_PULL) * verdict.confidence / 100
