"""Topic detection: what a text is about, such as `database` or `testing`."""

from memroute.model.config import Config
from memroute.text.routing.phrases import PhraseTable, stems, tokens

NAME_WEIGHT = 5.0
# The first topic becomes a heading, so a cue weaker than this needs a second one beside it.
THRESHOLD = 3.0
# Further cues count for little, so that many broad words don't outrank one specific word.
SUPPORT = 0.2

_tables: dict[str, PhraseTable] = {}


def detect_topics(text: str, config: Config) -> list[str]:
    """Name the text's topics, best first. Of equals, the one mentioned first leads."""
    weights: dict[str, list[float]] = {}
    for topic, _, weight in _table(config).find(stems(tokens(text))):
        weights.setdefault(topic, []).append(weight)
    strength = {
        topic: (1 - SUPPORT) * max(found) + SUPPORT * sum(found)
        for topic, found in weights.items()
        if sum(found) >= THRESHOLD
    }
    return sorted(strength, key=strength.__getitem__, reverse=True)


def _table(config: Config) -> PhraseTable:
    if config.signature not in _tables:
        _tables[config.signature] = PhraseTable(
            {
                name: {name: NAME_WEIGHT, topic.title.casefold(): NAME_WEIGHT, **topic.cues}
                for name, topic in config.topics.items()
            }
        )
    return _tables[config.signature]
