"""Every quality figure for a folder of labelled sets, with a confusion table and the misses.

Usage, with memroute installed or PYTHONPATH=router:

    python bench/evaluate.py [FOLDER] [--locomo locomo10.json] [--semantic]

The folder may hold routing.jsonl, recall-memories.jsonl with recall-queries.jsonl, pairs.jsonl
(`old`, `new`, `relation`), closing.jsonl (`open`, `text`, `closes`), failures.jsonl (`output`,
and the `lesson` that explains it or null) and capture.jsonl (`text`, `keep`).
What is missing is skipped.
"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import locomo
import routing
import search
from common import read_jsonl
from memroute.text.capture.lasting import lasting_statements


def pairs(rows: list[dict[str, Any]]) -> Iterator[str]:
    """Save each pair into an empty store. A repeat or a conflict notice counts as noticed."""
    total: Counter[bool] = Counter()
    noticed: Counter[bool] = Counter()
    misses, merged = [], 0
    for row in rows:
        with search.scratch() as store:
            store.memory.remember(row["old"])
            second = store.memory.remember(row["new"])
        is_related, is_repeat = row["relation"] != "distinct", second.action == "repeated"
        is_noticed = is_repeat or bool(second.conflicts)
        total[is_related] += 1
        noticed[is_related] += is_noticed
        wrongly_merged = is_repeat and row["relation"] != "same"
        merged += wrongly_merged
        if is_noticed != is_related or wrongly_merged:
            misses.append(f"  {row['relation']}, {second.action}: {row['old']} / {row['new']}")
    yield (
        f"pairs: {merged} wrongly merged; noticed {_share(noticed[True], total[True])} of same and "
        f"contradicts, and {_share(noticed[False], total[False])} of distinct"
    )
    yield from misses


def closing(rows: list[dict[str, Any]]) -> Iterator[str]:
    misses, wrong = [], 0
    for row in rows:
        with search.scratch() as store:
            ids = [store.memory.remember(text, active_work=True).entry.id for text in row["open"]]
            result = store.memory.remember(row["text"])
        closed = ids.index(result.entry.id) if result.action == "closed" else None
        if closed != row["closes"]:
            wrong += closed is not None
            misses.append(f"  closed {closed}, not {row['closes']}: {row['text']} / {row['open']}")
    yield f"closing: {_share(len(rows) - len(misses), len(rows))} right, {wrong} wrong closes"
    yield from misses


def failures(rows: list[dict[str, Any]]) -> Iterator[str]:
    """Save every lesson as plain text, with no `on_error` or category, and show each output."""
    lessons = [row["lesson"] for row in rows if row["lesson"]]
    misses, answered, silent = [], 0, 0
    with search.scratch() as store:
        for lesson in lessons:
            store.memory.remember(lesson)
        for row in rows:
            found = {entry.text: entry.why for entry in store.memory.recall_error(row["output"])}
            answered += list(found) == [row["lesson"]]
            silent += not (found or row["lesson"])
            if row["lesson"] and not found.pop(row["lesson"], None):
                misses.append(f"  missed: {row['lesson']}")
            misses += [f"  wrong, as {why}: {text}" for text, why in found.items()]
    yield (
        f"failures: {_share(answered, len(lessons))} got their lesson alone, and "
        f"{_share(silent, len(rows) - len(lessons))} of those with none got silence"
    )
    yield from misses


def capture(rows: list[dict[str, Any]]) -> Iterator[str]:
    """Judge each prompt as the prompt hook and `learn` do."""
    fired = [row for row in rows if lasting_statements(row["text"])]
    right, wanted = (sum(row["keep"] for row in some) for some in (fired, rows))
    yield f"capture: precision {_share(right, len(fired))}, recall {_share(right, wanted)}"
    for row in rows:
        if row["keep"] != (row in fired):
            yield f"  {'missed' if row['keep'] else 'wrong'}: {row['text']!r}"


def _share(part: int, whole: int) -> str:
    return f"{part / max(1, whole):.2f} ({part}/{whole})"


def report(folder: Path, semantic: bool) -> Iterator[str]:
    if (path := folder / "routing.jsonl").exists():
        yield "routing: " + routing.report(routing.evaluate(routing.read_rows(path)))
    if (folder / "recall-queries.jsonl").exists():
        yield from search.report(search.evaluate(folder, semantic=semantic), misses=True)
    for score in (pairs, closing, failures, capture):
        if (path := folder / f"{score.__name__}.jsonl").exists():
            yield from score(read_jsonl(path))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure routing, search, repeats and closing.")
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--semantic", action="store_true", help="also with the semantic extra")
    parser.add_argument("--locomo", type=Path, help="data/locomo10.json of snap-research/locomo")
    options = parser.parse_args()
    if not (options.folder or options.locomo):
        parser.error("name a folder of labelled sets, or --locomo")
    if options.folder and not any(options.folder.glob("*.jsonl")):
        parser.error(f"{options.folder} holds no .jsonl sets")
    if options.locomo and not options.locomo.is_file():
        parser.error(f"{options.locomo} is no file")
    if options.folder:
        print(*report(options.folder, options.semantic), sep="\n")
    if options.locomo:
        print(*locomo.report(options.locomo, semantic=options.semantic), sep="\n")


if __name__ == "__main__":
    main()
