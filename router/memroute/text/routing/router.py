"""The router, which picks a text's category from its weighted cue phrases and its shape."""

import math
from collections.abc import Collection

from memroute.model.config import FALLBACK, SHIPPED_PATTERN_WEIGHT, USER_PATTERN_WEIGHT, Config
from memroute.model.results import Route
from memroute.text.routing.layout import layouts, opening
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
SENTENCE_TOKENS = 20
# Cues in one text overlap, so their sum overstates the odds. Confidence goes by what this many
# tokens hold on average. The length was chosen by cross-validation on real lines.
CONFIDENCE_TOKENS = 8
MAX_CUES = 4

_Evidence = dict[str, dict[str, float]]  # category -> cue -> weight
_Scores = dict[str, float]  # by category

_tables: dict[str, PhraseTable] = {}


def route(text: str, config: Config, *, exclude: Collection[str] = ()) -> Route:
    """Choose a text's category. Those in `exclude` can't win, unless that leaves none."""
    found = tokens(text)
    evidence = _find_cues(text, found, config, exclude)
    scores = _weigh(evidence, _dilution(found))
    best = _best_category(scores, config)
    belief = _softmax(_weigh(evidence, CONFIDENCE_TOKENS / max(CONFIDENCE_TOKENS, len(found))))
    supported = (name for name in scores if scores[name] > 0 and name != best)
    return Route(
        category=best,
        confidence=min(99, round(100 * belief[best])),
        topics=detect_topics(text, config),
        cues=_main_cues(evidence.get(best, {})),
        runner_up=max(supported, key=scores.__getitem__, default=None),
    )


def category_of(text: str, config: Config) -> str:
    """Name the category that `route` would choose, without working out topics or reasons."""
    found = tokens(text)
    return _best_category(_weigh(_find_cues(text, found, config, ()), _dilution(found)), config)


def _weigh(evidence: _Evidence, dilution: float) -> _Scores:
    """Add up each category's cues to its score."""
    scores = {
        name: _score(cues, dilution) + (HEAD_START if name == FALLBACK else 0)
        for name, cues in evidence.items()
    }
    return scores or {FALLBACK: 0.0}


def _dilution(found: list[str]) -> float:
    return math.sqrt(SENTENCE_TOKENS / max(SENTENCE_TOKENS, len(found)))


def _best_category(scores: _Scores, config: Config) -> str:
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    for name in ranked:
        is_work = config.categories[name].carries_work
        if scores[name] > 0 and (not is_work or _softmax(scores)[name] >= MIN_WORK_PROBABILITY):
            return name
    return FALLBACK if FALLBACK in scores else ranked[0]


def _find_cues(text: str, found: list[str], config: Config, exclude: Collection[str]) -> _Evidence:
    """Find the cues in a text for each category that may win."""
    found_shapes = shapes(found) + layouts(text)
    evidence = {
        name: {shape: category.cues[shape] for shape in found_shapes if shape in category.cues}
        for name, category in config.categories.items()
    }
    for name, phrase, weight in _cue_table(config).find(stems(found)):
        evidence[name][phrase] = weight
    if (label := leading_label(text)) and (name := _category_of_label(label, config)):
        evidence[name][f"{label}:"] = LABEL_WEIGHT
    return {
        name: cues
        for name, cues in evidence.items()
        if name not in exclude and not config.categories[name].latest_only
    }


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
    """Pick the cues to show: the strongest, each once, without slight ones or stop words."""
    slight = max([0.0, *cues.values()]) / 4
    ranked = [cue for cue in sorted(cues, key=cues.__getitem__, reverse=True) if cues[cue] > slight]
    telling = [cue for cue in ranked if cue not in STOP_WORDS and opening(cue) not in ranked]
    names = (cue[1:-1] if _is_shape(cue) else cue for cue in telling or ranked)
    return list(dict.fromkeys(names))[:MAX_CUES]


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
