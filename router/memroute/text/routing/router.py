"""The router, which picks a text's category from its weighted cue phrases and its shape."""

import math
from collections.abc import Collection

from memroute.model.config import FALLBACK, SHIPPED_PATTERN_WEIGHT, USER_PATTERN_WEIGHT, Config
from memroute.model.results import Route
from memroute.text.routing.phrases import PhraseTable, stems, tokens
from memroute.text.routing.shapes import leading_label, shapes
from memroute.text.routing.topics import detect_topics
from memroute.text.wordlists import STOP_WORDS

# Weights are log odds. Ordinary cues add up freely to KNEE and then level off below CEILING, so
# that no pile of them outweighs what the user said outright, with a label or a pattern of theirs.
KNEE = 6.0
CEILING = 9.0
LABEL_WEIGHT = USER_PATTERN_WEIGHT
# The fallback starts ahead: with less evidence than this, a text is just a note.
HEAD_START = 0.5
# Work items close by themselves, so a fact misfiled there is lost. They need this share of belief.
MIN_WORK_PROBABILITY = 0.5
# Weights are fitted to sentences. A longer text meets cues by chance, so they count for less.
SENTENCE_TOKENS = 30
MAX_CUES = 4

_Evidence = dict[str, dict[str, float]]  # category -> cue -> weight
_Scores = dict[str, float]  # by category

_tables: dict[str, PhraseTable] = {}


def route(text: str, config: Config, *, exclude: Collection[str] = ()) -> Route:
    """Choose a text's category. Those in `exclude` can't win, unless that leaves none."""
    evidence, scores = _weigh(text, config, exclude)
    best = _best_category(scores, config)
    supported = (name for name in scores if scores[name] > 0 and name != best)
    return Route(
        category=best,
        confidence=min(99, round(100 * _softmax(scores)[best])),
        topics=detect_topics(text, config),
        cues=_main_cues(evidence[best]),
        runner_up=max(supported, key=scores.__getitem__, default=None),
    )


def category_of(text: str, config: Config) -> str:
    """Name the category that `route` would choose, without working out topics or reasons."""
    return _best_category(_weigh(text, config, ())[1], config)


def _weigh(text: str, config: Config, exclude: Collection[str]) -> tuple[_Evidence, _Scores]:
    """Find each category's cues in a text, and add them up to its score."""
    found = tokens(text)
    evidence = _find_cues(text, found, config)
    dilution = math.sqrt(SENTENCE_TOKENS / max(SENTENCE_TOKENS, len(found)))
    scores = {
        name: _score(cues, dilution) + (HEAD_START if name == FALLBACK else 0)
        for name, cues in evidence.items()
        if name not in exclude and not config.categories[name].latest_only
    }
    return evidence, scores or {FALLBACK: 0.0}


def _best_category(scores: _Scores, config: Config) -> str:
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    for name in ranked:
        is_work = config.categories[name].carries_work
        if scores[name] > 0 and (not is_work or _softmax(scores)[name] >= MIN_WORK_PROBABILITY):
            return name
    return FALLBACK if FALLBACK in scores else ranked[0]


def _find_cues(text: str, found: list[str], config: Config) -> _Evidence:
    found_shapes = shapes(found)
    evidence = {
        name: {shape: category.cues[shape] for shape in found_shapes if shape in category.cues}
        for name, category in config.categories.items()
    }
    for name, phrase, weight in _cue_table(config).find(stems(found)):
        evidence[name][phrase] = weight
    if (label := leading_label(text)) and (name := _category_of_label(label, config)):
        evidence[name][f"{label}:"] = LABEL_WEIGHT
    return evidence


def _category_of_label(label: str, config: Config) -> str:
    """Find the category with this name or pattern. Never the fallback: "Note:" heads anything."""
    cue = label.casefold()
    strongest = max(config.categories.values(), key=lambda category: category.cues.get(cue, 0))
    is_pattern = strongest.cues.get(cue, 0) >= SHIPPED_PATTERN_WEIGHT
    category = config.category(label) or (strongest if is_pattern else None)
    return category.name if category and category.name != FALLBACK else ""


def _score(cues: dict[str, float], dilution: float) -> float:
    explicit = sum(w for w in cues.values() if abs(w) >= USER_PATTERN_WEIGHT)
    ordinary = dilution * (sum(cues.values()) - explicit)
    if ordinary > KNEE:
        ordinary = KNEE + (CEILING - KNEE) * math.tanh((ordinary - KNEE) / (CEILING - KNEE))
    return explicit + (max(0.0, ordinary) if explicit > 0 else ordinary)


def _softmax(scores: _Scores) -> dict[str, float]:
    top = max(scores.values())
    odds = {name: math.exp(score - top) for name, score in scores.items()}
    total = sum(odds.values())
    return {name: value / total for name, value in odds.items()}


def _main_cues(cues: dict[str, float]) -> list[str]:
    """Pick the cues to show: the strongest, without slight ones or stop words."""
    slight = max([0.0, *cues.values()]) / 4
    ranked = [cue for cue in sorted(cues, key=cues.__getitem__, reverse=True) if cues[cue] > slight]
    specific = [cue for cue in ranked if cue not in STOP_WORDS] or ranked
    return [cue[1:-1] if _is_shape(cue) else cue for cue in specific[:MAX_CUES]]


def _is_shape(cue: str) -> bool:
    return cue[:1] == "<" and cue[-1] == ">"


def _cue_table(config: Config) -> PhraseTable:
    if config.signature not in _tables:
        _tables[config.signature] = PhraseTable(
            {
                name: {cue: w for cue, w in category.cues.items() if not _is_shape(cue)}
                for name, category in config.categories.items()
            }
        )
    return _tables[config.signature]
