"""How well search and unasked recall find labelled memories, through `Memory` in a scratch home.

Usage, with memroute installed or PYTHONPATH=router:

    python bench/search.py FOLDER... [--semantic] [--misses]

A folder holds recall-memories.jsonl (`id`, `text`, `category`) and recall-queries.jsonl (`query`,
`relevant`, `kind`). The sets in bench/data are model-labelled. Search was tuned on `shop` and
`fleet`, and not on `studio`.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from common import read_jsonl, scratch_home
from memroute import Memory


@dataclass(frozen=True)
class Miss:
    kind: str
    query: str
    wanted: list[str]
    found: list[str]


@dataclass(frozen=True)
class Searched:
    recall: float  # the share of the relevant memories in the top five, averaged over queries
    by_kind: dict[str, float]
    misses: list[Miss]


@dataclass(frozen=True)
class Recalled:
    prompts: int
    relevant: int  # prompts that got a relevant memory
    shown: int  # memories brought up for those prompts, and how many of them were relevant
    shown_relevant: int
    nones: int
    silent: int
    misses: list[Miss]


@dataclass(frozen=True)
class Result:
    keywords: Searched
    hook: Recalled
    semantic: Searched | None
    semantic_problem: str | None  # why there is no such figure, if one was asked for


class Scratch:
    """An empty project, and the labels of what is saved in it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.warnings: list[str] = []
        (root / "project" / ".memory").mkdir(parents=True)
        self.memory = Memory(root / "project", on_warning=self.warnings.append)
        self.ids: dict[str, str] = {}
        self.texts: dict[str, str] = {}

    def save(self, label: str, text: str, category: str | None = None) -> None:
        self.texts[label] = text
        saved = self.memory.remember(text, category=category)
        if saved.action != "closed":
            self.ids[label] = saved.entry.id

    def share_found(self, labels: list[str], ids: list[str]) -> float:
        return fmean(self.ids.get(label) in ids for label in labels)

    def miss(self, row: dict[str, Any], found: list[str]) -> Miss:
        return Miss(row["kind"], row["query"], [self.texts[i] for i in row["relevant"]], found)

    def switch_on_semantic(self) -> None:
        (self.root / "global").mkdir(exist_ok=True)
        (self.root / "global" / "config.json").write_text('{"search": {"semantic": true}}')

    def semantic_problem(self) -> str | None:
        """Tell why searches fell back on keywords, if they did."""
        return next((line for line in self.warnings if "keywords only" in line), None)


@contextmanager
def scratch() -> Iterator[Scratch]:
    """Make an empty project in a scratch home. Set HF_HOME to keep the embedding model."""
    with scratch_home() as root:
        yield Scratch(root)


def evaluate(folder: Path, *, semantic: bool = False) -> Result:
    queries = read_jsonl(folder / "recall-queries.jsonl")
    with scratch() as store:
        for row in read_jsonl(folder / "recall-memories.jsonl"):
            store.save(row["id"], row["text"], row.get("category"))
        keywords, hook = _searched(store, queries), _recalled(store, queries)
        fused = problem = None
        if semantic:
            store.switch_on_semantic()
            fused = _searched(store, queries)
            problem = store.semantic_problem()
    return Result(keywords, hook, None if problem else fused, problem)


def _searched(store: Scratch, queries: list[dict[str, Any]]) -> Searched:
    shares: dict[str, list[float]] = {}
    misses = []
    for row in queries:
        if row["kind"] != "none":
            hits = store.memory.search(row["query"], 5)
            share = store.share_found(row["relevant"], [hit.id for hit in hits])
            shares.setdefault(row["kind"], []).append(share)
            if share < 1:
                misses.append(store.miss(row, [hit.text for hit in hits]))
    by_kind = {kind: fmean(shares[kind]) for kind in sorted(shares)}
    return Searched(fmean(share for kind in shares.values() for share in kind), by_kind, misses)


def _recalled(store: Scratch, queries: list[dict[str, Any]]) -> Recalled:
    rows = {"prompt": 0, "none": 0}
    right = dict(rows)
    shown = shown_relevant = 0
    misses = []
    for row in queries:
        if (kind := row["kind"]) in rows:
            entries = store.memory.recall(row["query"])
            wanted = {store.ids.get(label) for label in row["relevant"]}
            relevant = sum(entry.id in wanted for entry in entries)
            rows[kind] += 1
            if kind == "prompt":
                shown += len(entries)
                shown_relevant += relevant
            if relevant if kind == "prompt" else not entries:
                right[kind] += 1
            else:
                misses.append(store.miss(row, [entry.text for entry in entries]))
    return Recalled(
        rows["prompt"], right["prompt"], shown, shown_relevant, rows["none"], right["none"], misses
    )


def report(result: Result, misses: bool = False) -> Iterator[str]:
    def listed(missed: list[Miss]) -> Iterator[str]:
        for miss in missed if misses else ():
            yield f"  {miss.kind}: {miss.query}"
            yield from (f"      wanted {text}" for text in miss.wanted)
            yield from (f"      found  {text}" for text in miss.found[:2])

    for name, searched in (("keywords", result.keywords), ("semantic", result.semantic)):
        if searched:
            kinds = ", ".join(f"{kind} {share:.2f}" for kind, share in searched.by_kind.items())
            yield f"{name}: recall@5 {searched.recall:.3f} ({kinds})"
            yield from listed(searched.misses)
    if result.semantic_problem:
        yield f"semantic: not measured ({result.semantic_problem})"
    hook = result.hook
    yield (
        f"prompt hook: relevant for {hook.relevant} of {hook.prompts} prompts "
        f"({hook.shown_relevant} of {hook.shown} memories shown), "
        f"silent on {hook.silent} of {hook.nones}"
    )
    yield from listed(hook.misses)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure search and unasked recall.")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--semantic", action="store_true", help="also with the semantic extra")
    parser.add_argument("--misses", action="store_true", help="list what was not found")
    options = parser.parse_args()
    for folder in options.folders:
        result = evaluate(folder, semantic=options.semantic)
        print(folder, *report(result, options.misses), sep="\n")


if __name__ == "__main__":
    main()
