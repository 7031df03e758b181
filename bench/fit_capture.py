"""Fits the weights by which capture scores a sentence, and writes text/capture/weights.py.

Usage: python bench/fit_capture.py [--cross-validate] PROMPTS.jsonl...

A row has `text`, `keep`, the `quote` that lasts, and `source.repo`. The shipped weights come from
real prompts, which are their authors' and not in this repository (see docs/quality.md), together
with bench/data/capture-written.jsonl. The model is a logistic regression.
"""

import argparse
import math
import random
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from common import read_jsonl
from memroute.text.capture.cues import share
from memroute.text.capture.lasting import own_cues
from memroute.text.capture.typed import sentences_of, typed_text

ROOT = Path(__file__).resolve().parent.parent

EPOCHS = 25
RATE = 1.0
# How hard a weight is drawn to zero. A pair is rarer than a kind, so chance misleads more.
KIND_PULL = 0.02
PAIR_PULL = 0.1
KEEP_COUNTS = 2  # few sentences are to be kept, so each counts for more
WRITTEN_COUNTS = 2  # the written sentences are the plain cases, which must not go wrong
# Lighter cues are dropped and the rest fitted again, since every prompt pays for loading them.
MOST_CUES = 500
CAUTION = 0.5  # taken from every score: more means fewer proposals
FOLDS = 8

Row = dict[str, Any]


class Model(NamedTuple):
    start: float
    weights: dict[str, float]

    def score(self, cues: set[str]) -> float:
        return self.start + share(cues) * sum(self.weights.get(cue, 0) for cue in sorted(cues))


def examples(rows: list[Row]) -> list[tuple[set[str], bool]]:
    """Label sentences. Of a prompt to keep, only those in its quote are known to last."""
    found = []
    for row in rows:
        quote = " ".join((row.get("quote") or row["text"]).split())
        for sentence in sentences_of(typed_text(row["text"])):
            if not row["keep"] or quote in sentence or sentence in quote:
                found.append((own_cues(sentence), row["keep"]))
    return found


def fit(rows: list[Row]) -> Model:
    """Fit on these rows and the written ones, and keep the cues that matter most."""
    written = read_jsonl(ROOT / "bench" / "data" / "capture-written.jsonl")
    labelled = examples(rows + WRITTEN_COUNTS * written)
    uses = Counter(cue for cues, _ in labelled for cue in cues)
    first = _descend(labelled, uses).weights
    ranked = sorted(first, key=lambda cue: (-abs(first[cue]) * uses[cue] ** 0.5, cue))
    start, weights = _descend(labelled, {cue: uses[cue] for cue in ranked[:MOST_CUES]})
    return Model(round(start - CAUTION, 1), {cue: round(w, 1) for cue, w in weights.items()})


def _descend(labelled: list[tuple[set[str], bool]], uses: dict[str, int]) -> Model:
    """Lower the log loss, one sentence at a time, with weights for the cues in `uses`."""
    start, weights = 0.0, dict.fromkeys(uses, 0.0)
    rows = [(sorted(cues & uses.keys()), share(cues), keep) for cues, keep in labelled]
    pulls = {cue: (PAIR_PULL if " " in cue else KIND_PULL) / uses[cue] for cue in uses}
    chance = random.Random(0)
    for epoch in range(EPOCHS):
        rate = RATE * (1 - epoch / EPOCHS)
        chance.shuffle(rows)
        for cues, part, keep in rows:
            odds = math.exp(start + part * sum(weights[cue] for cue in cues))
            error = (odds / (1 + odds) - keep) * (KEEP_COUNTS if keep else 1)
            start -= rate * error / 50
            for cue in cues:
                weights[cue] -= rate * (error * part + pulls[cue] * weights[cue])
    return Model(start, weights)


def cross_validate(rows: list[Row]) -> list[tuple[Row, float]]:
    """Give each prompt its best sentence's score, from a fit without that owner's prompts."""
    by_owner = defaultdict(list)
    for row in rows:
        by_owner[row["source"]["repo"].split("/")[0]].append(row)
    owners = sorted(by_owner.values(), key=len)
    scored = []
    for fold in range(FOLDS):
        model = fit([row for at, own in enumerate(owners) if at % FOLDS != fold for row in own])
        for row in (row for own in owners[fold::FOLDS] for row in own):
            cues = map(own_cues, sentences_of(typed_text(row["text"])))
            scored.append((row, max(map(model.score, cues), default=-math.inf)))
    return scored


def render(model: Model) -> str:
    """Format the weights as a module, in wrapped lines, from most for keeping to most against."""
    lines = [""]
    for cue in sorted(model.weights, key=lambda cue: (-model.weights[cue], cue)):
        item = f' "{cue}": {model.weights[cue]},'
        if len(lines[-1]) + len(item) > 96:
            lines.append("")
        lines[-1] += item
    body = "\n".join(f"   {line}" for line in lines)
    return (
        '"""What each cue says for keeping a sentence. bench/fit_capture.py writes this file."""\n'
        f"\nSTART = {model.start}\nWEIGHTS = {{\n{body}\n}}  # fmt: skip\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit capture's weights and write weights.py.")
    parser.add_argument("prompts", nargs="+", type=Path, help="labelled prompts, as JSON lines")
    parser.add_argument("--cross-validate", action="store_true", help="only score, owner by owner")
    options = parser.parse_args()
    rows = [row for path in options.prompts for row in read_jsonl(path)]
    if options.cross_validate:
        fired = [row["keep"] for row, score in cross_validate(rows) if score >= 0]
        print(f"{sum(fired)} right of {len(fired)} kept, of {sum(r['keep'] for r in rows)} to keep")
    else:
        (ROOT / "router/memroute/text/capture/weights.py").write_bytes(render(fit(rows)).encode())


if __name__ == "__main__":
    main()
