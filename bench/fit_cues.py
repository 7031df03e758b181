"""Fits the router's weights to the model-labelled sentences in bench/data, and writes cues.json.

Usage: python bench/fit_cues.py [--held-out | --cross-validate]

The model is a logistic regression over the cues that the router can see. A few thousand sentences
meet few of the words that people use, so weights start from a seed vocabulary, in groups of
like meaning. What is learnt about a group holds for all its phrases, even those in no sentence.
"""

from __future__ import annotations

import argparse
import json
import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from common import read_jsonl
from memroute.model.config import FALLBACK, SHIPPED_PATTERN_WEIGHT, Config
from memroute.project.config import load_config
from memroute.text.routing.phrases import PhraseTable, stems, tokens
from memroute.text.routing.router import HEAD_START
from memroute.text.routing.shapes import RULES, shapes
from routing import Row, evaluate, read_rows, report

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "bench" / "data"

EPOCHS = 30
RATE = 0.12
# How hard a weight is pulled back to where it started: a cue's own, and a whole group's.
CUE_PULL = 1.0
GROUP_PULL = 4.0
# Each pass hides this share of a sentence's cues, so that no one cue has to carry it.
DROPOUT = 0.3
# A word or pair from outside the vocabulary must be in this many sentences to become a cue.
MIN_SENTENCES = {1: 3, 2: 4}
# Lighter weights are left out, which keeps cues.json small enough to read and quick to load.
MIN_WEIGHT = 0.28
# A cue in few sentences seldom matters, so its side effects must be heavier to be kept.
RARE_BELOW = 4
MIN_RARE_WEIGHT = 0.5
# A detection pattern is a promise to users: it has to outweigh the rest of a plain sentence.
MIN_PATTERN_WEIGHT = 5.0
FOLDS = 5

Weights = dict[str, dict[str, float]]  # category -> cue -> weight


class Model:
    """The weights being fitted: a start for each cue, plus what it and its groups learn."""

    def __init__(self, rows: Sequence[Row]) -> None:
        shipped = _detection_patterns()
        self.names = list(shipped)
        self.spelling: dict[tuple[str, ...], str] = {}
        self.start: dict[str, list[float]] = defaultdict(self._zeros)
        self.learnt: dict[str, list[float]] = defaultdict(self._zeros)
        self.groups: dict[str, list[str]] = defaultdict(list)
        self.patterns: dict[str, int] = {}  # detection pattern -> its category
        for at, patterns in enumerate(shipped.values()):
            for pattern in patterns:
                self.start[self._cue(pattern)][at] = SHIPPED_PATTERN_WEIGHT
                self.patterns[self._cue(pattern)] = at
        for group in read_jsonl(DATA / "routing-vocabulary.jsonl"):
            for cue in map(self._cue, group["phrases"]):
                self.start[cue][self.names.index(group["category"])] = group["weight"]
                self.groups[cue].append(f"[{group['category']}: {group['group']}]")
        for phrase in _frequent_phrases(rows):
            self._cue(phrase)
        self._fit(rows)

    def _zeros(self) -> list[float]:
        return [0.0] * len(self.names)

    def _cue(self, phrase: str) -> str:
        """Name a phrase by the first spelling met of it, whatever its inflection."""
        if phrase.startswith("<"):
            return phrase  # the name of a shape
        return self.spelling.setdefault(stems(tokens(phrase)), phrase.casefold())

    def _weights(self, cue: str) -> list[float]:
        parts = [self.start[cue], *(self.learnt[key] for key in (cue, *self.groups[cue]))]
        weights = [sum(column) for column in zip(*parts, strict=True)]
        if cue in self.patterns:
            at = self.patterns[cue]
            weights[at] = max(weights[at], MIN_PATTERN_WEIGHT)
        return weights

    def _fit(self, rows: Sequence[Row]) -> None:
        table = PhraseTable({"": dict.fromkeys(self.spelling.values(), 1.0)})
        examples = []
        for row in rows:
            found = tokens(row.text)
            examples.append((row, [cue for _, cue, _ in table.find(stems(found))] + shapes(found)))
        self.uses = Counter(key for _, cues in examples for key in self._keys(cues))
        chance = random.Random(0)
        for epoch in range(EPOCHS):
            rate = RATE * (1 - epoch / EPOCHS)
            chance.shuffle(examples)
            for row, cues in examples:
                kept = [cue for cue in cues if chance.random() >= DROPOUT]
                errors = self._errors(row, kept)
                for key in self._keys(kept):
                    pull = (GROUP_PULL if key[0] == "[" else CUE_PULL) / self.uses[key]
                    self.learnt[key] = [
                        weight - rate * (error + pull * weight)
                        for weight, error in zip(self.learnt[key], errors, strict=True)
                    ]

    def _keys(self, cues: Sequence[str]) -> list[str]:
        return [key for cue in cues for key in (cue, *self.groups[cue])]

    def _errors(self, row: Row, cues: Sequence[str]) -> list[float]:
        """Compute the gradient of the log loss, where every fair answer counts as right."""
        lead = [HEAD_START * (name == FALLBACK) for name in self.names]
        odds = [math.exp(sum(c)) for c in zip(lead, *map(self._weights, cues), strict=True)]
        fair = [value * row.accepts(name) for name, value in zip(self.names, odds, strict=True)]
        total, fair_total = sum(odds), sum(fair)
        return [a / total - b / fair_total for a, b in zip(odds, fair, strict=True)]

    def export(self) -> Weights:
        weights: Weights = {name: {} for name in self.names}
        for cue in [*self.spelling.values(), *(f"<{name}>" for name, _ in RULES)]:
            least = MIN_RARE_WEIGHT if self.uses[cue] < RARE_BELOW else MIN_WEIGHT
            for at, weight in enumerate(self._weights(cue)):
                if abs(weight) >= least:
                    weights[self.names[at]][cue] = round(weight, 1)
        return weights


def _detection_patterns() -> dict[str, list[str]]:
    """Read them by category. A loaded config mixes them with the weights being replaced."""
    categories = json.loads((ROOT / "config.json").read_bytes())["categories"]
    return {name: own.get("detection_patterns", []) for name, own in categories.items()}


def _frequent_phrases(rows: Sequence[Row]) -> list[str]:
    """Find the words and pairs that several sentences share, each in its commonest spelling."""
    spellings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for row in rows:
        found = tokens(row.text)
        for phrase in dict.fromkeys([*((word,) for word in found), *pairwise(found)]):
            if all(word[0].isalpha() for word in phrase):
                spellings[stems(phrase)][" ".join(phrase)] += 1
    return [
        counts.most_common(1)[0][0]
        for key, counts in spellings.items()
        if counts.total() >= MIN_SENTENCES[len(key)]
    ]


def configured(weights: Weights) -> Config:
    """Load the shipped configuration, with these weights in place of those in cues.json."""
    config, patterns = load_config(), _detection_patterns()
    categories = {}
    for name, category in config.categories.items():
        cues = dict.fromkeys(patterns[name], SHIPPED_PATTERN_WEIGHT) | weights[name]
        categories[name] = category.replace()
        vars(categories[name])["cues"] = cues  # a cached property, and no field
    return config.replace(categories=categories, signature=json.dumps(weights))


def render(weights: Weights) -> str:
    """Format the weights as JSON, each category's cues in wrapped lines, strongest first."""
    blocks = []
    for name, cues in weights.items():
        lines = [""]
        for cue in sorted(cues, key=lambda cue: (-cues[cue], cue)):
            item = f"{json.dumps(cue)}: {cues[cue]:g},"
            if len(lines[-1]) + len(item) > 95:
                lines.append("")
            lines[-1] += f" {item}"
        body = "\n".join(f"   {line}" for line in lines).removesuffix(",")
        blocks.append(f'  "{name}": {{"cues": {{\n{body}\n  }}}}')
    return '{"categories": {\n' + ",\n".join(blocks) + "\n}}\n"


def split() -> tuple[list[Row], dict[str, list[Row]]]:
    """Split the rows into those to tune on, and those that nothing was chosen for."""
    shop = read_rows(DATA / "routing.jsonl")
    tuning = shop[::2] + read_rows(DATA / "routing-varied.jsonl")
    unseen = read_rows(DATA / "routing-unseen.jsonl")
    return tuning, {"routing.jsonl (odd rows)": shop[1::2], "routing-unseen.jsonl": unseen}


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the router's weights and write cues.json.")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--held-out", action="store_true", help="only score on unseen rows")
    mode.add_argument("--cross-validate", action="store_true", help="only score for tuning")
    options = parser.parse_args()
    tuning, unseen = split()
    if options.held_out:
        config = configured(Model(tuning).export())
        for name, rows in unseen.items():
            print(f"{name}, {evaluate(rows, config).summary()}")
    elif options.cross_validate:
        for fold in range(FOLDS):
            model = Model([row for at, row in enumerate(tuning) if at % FOLDS != fold])
            print(report(evaluate(tuning[fold::FOLDS], configured(model.export()))), end="\n\n")
    else:
        everything = tuning + [row for rows in unseen.values() for row in rows]
        (ROOT / "cues.json").write_bytes(render(Model(everything).export()).encode())


if __name__ == "__main__":
    main()
