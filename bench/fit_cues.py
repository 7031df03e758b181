"""Fits the router's weights to labelled lines, and writes cues.json.

Usage: python bench/fit_cues.py CLONES [--held-out | --cross-validate]

The lines are bullets from public memory files (see real_lines.py for CLONES), and the invented
sentences in bench/data, which are worded as people speak to an agent.

The model is a logistic regression over the cues that the router can see. Some thousand lines
meet few of the words that people use, so weights start from a seed vocabulary, in groups of
like meaning. What is learnt about a group holds for all its phrases, even those in no line.
"""

from __future__ import annotations

import argparse
import json
import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from common import read_jsonl
from memroute.model.config import FALLBACK, SHIPPED_PATTERN_WEIGHT, Config
from memroute.project.config import load_config
from memroute.text.routing.layout import layouts
from memroute.text.routing.phrases import PhraseTable, stems, tokens
from memroute.text.routing.router import HEAD_START
from memroute.text.routing.shapes import shapes
from real_lines import read_real_rows
from regression import Learnt, Links, Matrix, loss_gradient
from routing import Row, evaluate, read_rows, report

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "bench" / "data"

STEPS = 160
# How hard a weight is pulled back to where it started: a cue's own, and a whole group's.
CUE_PULL = 3.0
GROUP_PULL = 4.0
# The seed weights are guesses, so the fit starts from this share of them.
SEED_SHARE = 0.9
# Each step hides this share of a line's cues, so that no one cue has to carry it.
DROPOUT = 0.3
# Real lines outnumber the invented sentences, which therefore count for more.
INVENTED_WORTH = 3.0
# Files are full of logs and file lists, which people seldom ask to have remembered.
NOTE_WORTH = 0.6
# What another fair answer is worth beside the label.
ALSO_WORTH = 0.7
# A word or pair from outside the vocabulary becomes a cue only if this many authors use it, which
# keeps one project's names and wording out. Each invented sentence counts as an author.
MIN_AUTHORS = {1: 3, 2: 4}
# Lighter weights are dropped at these steps, which keeps cues.json quick to load. The steps that
# follow let the other weights make up for them.
MIN_WEIGHT = 0.26
PRUNING_STEPS = (80, 100, 120, 140)
# A cue in few lines seldom matters, so its side effects must be heavier to be kept.
RARE_BELOW = 4
MIN_RARE_WEIGHT = 0.5
# A detection pattern is a promise to users: it has to outweigh the rest of a plain sentence.
MIN_PATTERN_WEIGHT = 4.5
FOLDS = 3

Weights = dict[str, dict[str, float]]  # category -> cue -> weight


class Model:
    """The weights being fitted: a start for each cue, plus what it and its groups learn."""

    def __init__(self, rows: Sequence[Row]) -> None:
        shipped = _detection_patterns()
        self.names = list(shipped)
        self.spelling: dict[tuple[str, ...], str] = {}
        self.start: dict[tuple[str, str], float] = {}  # by cue and category
        self.groups: dict[str, list[str]] = defaultdict(list)
        self.patterns = [(self._cue(p), name) for name, own in shipped.items() for p in own]
        self.start.update(dict.fromkeys(self.patterns, SHIPPED_PATTERN_WEIGHT))
        for group in read_jsonl(DATA / "routing-vocabulary.jsonl"):
            for cue in map(self._cue, group["phrases"]):
                self.start[cue, group["category"]] = group["weight"]
                self.groups[cue].append(f"{group['category']}: {group['group']}")
        for phrase in _common_phrases(rows):
            self._cue(phrase)
        self.cues = list(dict.fromkeys([*self.spelling.values(), *_common_forms(rows)]))
        self.place = {cue: at for at, cue in enumerate(self.cues)}
        self.weights = self._fit(rows)

    def _cue(self, phrase: str) -> str:
        """Name a phrase by the first spelling met of it, whatever its inflection."""
        if phrase.startswith("<"):
            return self.spelling.setdefault((phrase,), phrase)  # the name of a shape
        return self.spelling.setdefault(stems(tokens(phrase)), phrase.casefold())

    def _table(self, values: Mapping[tuple[str, str], float], default: float) -> Matrix:
        """Lay values out with a row for each cue and a column for each category."""
        table = np.full((len(self.cues), len(self.names)), default)
        for (cue, name), value in values.items():
            table[self.place[cue], self.names.index(name)] = value
        return table

    def _cues_met(self, rows: Sequence[Row]) -> Links:
        """Link each row to the cues that the router would find in it."""
        phrases = PhraseTable({"": {cue: 1.0 for cue in self.cues if cue[0] != "<"}})
        met = []
        for row in rows:
            found = [cue for _, cue, _ in phrases.find(stems(tokens(row.text)))] + _forms(row)
            met.append([self.place[cue] for cue in found if cue in self.place])
        return Links(met, len(self.cues))

    def _memberships(self) -> Links:
        """Link each cue to its groups."""
        groups = sorted({group for own in self.groups.values() for group in own})
        return Links([list(map(groups.index, self.groups[cue])) for cue in self.cues], len(groups))

    def _fit(self, rows: Sequence[Row]) -> Matrix:
        met, members = self._cues_met(rows), self._memberships()
        fairness = np.array([[_fairness(row, name) for name in self.names] for row in rows])
        worth = np.array([[_worth(row)] for row in rows])
        lead = HEAD_START * (np.array(self.names) == FALLBACK)
        uses = met.sum_left(np.ones((len(rows), 1)))
        least = np.where(uses < RARE_BELOW, MIN_RARE_WEIGHT, MIN_WEIGHT)
        floor = self._table(dict.fromkeys(self.patterns, MIN_PATTERN_WEIGHT), -math.inf)
        weights = start = SEED_SHARE * self._table(self.start, 0.0)
        own = Learnt(start.shape, CUE_PULL)
        shared = Learnt((members.shape[1], len(self.names)), GROUP_PULL)
        is_pattern = floor > 0
        # A pattern speaks for its own category only.
        kept: NDArray[np.bool_] = is_pattern | ~is_pattern.any(1, keepdims=True)
        chance = np.random.default_rng(0)
        for step in range(STEPS):
            if step in PRUNING_STEPS:
                kept &= abs(weights) >= least
            seen = met.thinned(chance.random(len(met.left)) >= DROPOUT)
            errors = worth * loss_gradient(lead + seen.sum_right(weights), fairness)
            gradient = kept * seen.sum_left(errors)
            own.step(gradient)
            shared.step(members.sum_left(gradient))
            learnt = own.weights + members.sum_right(shared.weights)
            weights = np.where(kept, np.maximum(floor, start + learnt), 0.0)
        return weights

    def export(self) -> Weights:
        weights: Weights = {name: {} for name in self.names}
        for cue, own in zip(self.cues, self.weights.tolist(), strict=True):
            for name, weight in zip(self.names, own, strict=True):
                if round(weight, 1):
                    weights[name][cue] = round(weight, 1)
        return weights


def _worth(row: Row) -> float:
    if not row.owner:
        return INVENTED_WORTH
    return NOTE_WORTH if row.category == FALLBACK else 1.0


def _fairness(row: Row, name: str) -> float:
    return 1.0 if name == row.category else ALSO_WORTH * (name in row.also)


def _forms(row: Row) -> list[str]:
    """Find a line's cues other than phrases."""
    return shapes(tokens(row.text)) + layouts(row.text)


def _detection_patterns() -> dict[str, list[str]]:
    """Read them by category. A loaded config mixes them with the weights being replaced."""
    categories = json.loads((ROOT / "config.json").read_bytes())["categories"]
    routed = {name: own for name, own in categories.items() if not own.get("latest_only")}
    return {name: own.get("detection_patterns", []) for name, own in routed.items()}


def _common_phrases(rows: Sequence[Row]) -> list[str]:
    """Find the words and pairs that several authors use, each in its commonest spelling."""
    spellings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    authors: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for row in rows:
        found = tokens(row.text)
        for phrase in [*((word,) for word in found), *pairwise(found)]:
            if all(word[0].isalpha() for word in phrase):
                spellings[stems(phrase)][" ".join(phrase)] += 1
                authors[stems(phrase)].add(row.owner or row.text)
    return [
        counts.most_common(1)[0][0]
        for key, counts in spellings.items()
        if len(authors[key]) >= MIN_AUTHORS[len(key)]
    ]


def _common_forms(rows: Sequence[Row]) -> list[str]:
    authors: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        for shape in _forms(row):
            authors[shape].add(row.owner or row.text)
    return [shape for shape, own in authors.items() if len(own) >= MIN_AUTHORS[1]]


def configured(weights: Weights) -> Config:
    """Load the shipped configuration, with these weights in place of those in cues.json."""
    config, patterns = load_config(), _detection_patterns()
    categories = dict(config.categories)
    for name, fitted in weights.items():
        cues = dict.fromkeys(patterns[name], SHIPPED_PATTERN_WEIGHT) | fitted
        categories[name] = categories[name].replace()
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


def split(clones: Path) -> tuple[list[Row], dict[str, list[Row]]]:
    """Split the rows into those to tune on, and those that nothing was chosen for."""
    shop = read_rows(DATA / "routing.jsonl")
    tuning = shop[::2] + read_rows(DATA / "routing-varied.jsonl")
    return tuning + read_real_rows(clones, held_out=False), {
        "held-out repositories": read_real_rows(clones, held_out=True),
        "routing.jsonl (odd rows)": shop[1::2],
        "routing-unseen.jsonl": read_rows(DATA / "routing-unseen.jsonl"),
    }


def _fold(row: Row) -> int:
    """Keep an owner's lines together, as they resemble each other."""
    return zlib.crc32((row.owner or row.text).encode()) % FOLDS


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the router's weights and write cues.json.")
    parser.add_argument("clones", type=Path, help="the folder of the sources' repositories")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--held-out", action="store_true", help="only score on unseen rows")
    mode.add_argument("--cross-validate", action="store_true", help="only score for tuning")
    options = parser.parse_args()
    tuning, unseen = split(options.clones)
    if options.held_out:
        config = configured(Model(tuning).export())
        for name, rows in unseen.items():
            print(f"{name}, {evaluate(rows, config).summary()}")
    elif options.cross_validate:
        for fold in range(FOLDS):
            config = configured(Model([row for row in tuning if _fold(row) != fold]).export())
            real = [row for row in tuning if row.owner and _fold(row) == fold]
            print(report(evaluate(real, config)), end="\n\n")
    else:
        everything = tuning + [row for rows in unseen.values() for row in rows]
        (ROOT / "cues.json").write_bytes(render(Model(everything).export()).encode())


if __name__ == "__main__":
    main()
