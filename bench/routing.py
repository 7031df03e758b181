"""How well the router files labelled sentences.

Usage, with memroute installed or PYTHONPATH=router: python bench/routing.py ROWS.jsonl

A row has `text`, `category` and optionally `also`, the other fair answers. The shipped weights were
fitted to the sets in bench/data, so for those `fit_cues.py --held-out` gives the honest figures.
"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from common import read_jsonl
from memroute.model.config import Config
from memroute.model.results import Route
from memroute.project.config import load_config
from memroute.text.routing.router import route


@dataclass(frozen=True)
class Row:
    text: str
    category: str
    also: tuple[str, ...] = ()
    owner: str = ""  # of the repository that a real line is from

    def accepts(self, category: str) -> bool:
        return category == self.category or category in self.also


@dataclass(frozen=True)
class Result:
    rows: int
    accuracy: float
    threshold: int  # above this confidence, the router saves without asking
    confident_share: float
    confident_precision: float
    confusion: Counter[tuple[str, str]]  # (label, answer); a fair answer counts as the label
    misses: list[tuple[Row, Route]]

    def summary(self) -> str:
        return (
            f"{self.rows} rows: accuracy {self.accuracy:.3f}; confidence above {self.threshold} "
            f"on {self.confident_share:.3f}, of which {self.confident_precision:.3f} right"
        )


def read_rows(path: Path) -> list[Row]:
    rows = read_jsonl(path)
    return [Row(row["text"], row["category"], tuple(row.get("also", ()))) for row in rows]


def evaluate(rows: Iterable[Row], config: Config | None = None) -> Result:
    """Route each row, with the shipped configuration unless given another."""
    config = config or load_config()
    threshold = config.auto_approve_above
    routed = [(row, route(row.text, config)) for row in rows]
    misses = [(row, got) for row, got in routed if not row.accepts(got.category)]
    sure = [row.accepts(got.category) for row, got in routed if got.confidence > threshold]
    return Result(
        rows=len(routed),
        accuracy=(len(routed) - len(misses)) / max(1, len(routed)),
        threshold=threshold,
        confident_share=len(sure) / max(1, len(routed)),
        confident_precision=sum(sure) / max(1, len(sure)),
        confusion=Counter(
            (row.category, row.category if row.accepts(got.category) else got.category)
            for row, got in routed
        ),
        misses=misses,
    )


def report(result: Result) -> str:
    """Format the figures, the confusion table (labels down, answers across) and the misses."""
    names = sorted({name for pair in result.confusion for name in pair})
    lines = [result.summary(), "", " " * 14 + "".join(f"{name[:6]:>7}" for name in names)]
    for label in names:
        counts = (result.confusion[label, answer] or "." for answer in names)
        lines.append(f"{label:<14}" + "".join(f"{count:>7}" for count in counts))
    lines.append("")
    lines += [
        f"{row.category} -> {got.category} {got.confidence} ({', '.join(got.cues)}): {row.text}"
        for row, got in result.misses
    ]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the router on labelled sentences.")
    parser.add_argument("rows", type=Path, help="a JSON Lines file")
    print(report(evaluate(read_rows(parser.parse_args().rows))))


if __name__ == "__main__":
    main()
