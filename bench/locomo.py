"""How many of a LoCoMo question's evidence turns a search for that question finds.

The data is `data/locomo10.json` of github.com/snap-research/locomo, labelled by its authors.
Each conversation gets a store, and each turn is saved as "Speaker: text". No answer is judged.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from memroute import MemrouteError
from search import Scratch, scratch

# Category 5 is left out: its questions are built to have no answer in the conversation.
KINDS = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


@dataclass(frozen=True)
class Question:
    text: str
    kind: str
    evidence: list[str]


@dataclass(frozen=True)
class Score:
    """The shares of one question's evidence among the first five and the first ten hits."""

    kind: str
    at_5: float
    at_10: float


def turns(sample: dict[str, Any]) -> dict[str, str]:
    """Give a conversation's turns in order, each under its label, such as "D3:12"."""
    talk = sample["conversation"]
    sessions = [name for name in talk if re.fullmatch(r"session_\d+", name)]
    sessions.sort(key=lambda name: int(name.partition("_")[2]))
    said = (turn for name in sessions for turn in talk[name])
    return {turn["dia_id"]: f"{turn['speaker']}: {turn['text']}" for turn in said}


def questions(sample: dict[str, Any], labels: Collection[str]) -> Iterator[Question]:
    """Give the questions whose evidence names at least one of these turns.

    A few labels in the data are joined ("D8:6; D9:17"), misspelt ("D:11:26", "D30:05"), given
    twice, or name no turn.
    """
    for row in sample["qa"]:
        numbers = re.findall(r"D:?(\d+):(\d+)", " ".join(row["evidence"]))
        named = dict.fromkeys(f"D{int(session)}:{int(turn)}" for session, turn in numbers)
        evidence = [label for label in named if label in labels]
        if evidence and row["category"] in KINDS:
            yield Question(row["question"], KINDS[row["category"]], evidence)


def report(path: Path, *, semantic: bool = False) -> Iterator[str]:
    """Score every conversation by keywords and, if asked, with the semantic extra."""
    scores: defaultdict[str, list[Score]] = defaultdict(list)
    total = saved = 0
    problem = None
    for sample in json.loads(path.read_bytes()):
        said = turns(sample)
        asked = list(questions(sample, said))
        with scratch() as store:
            _save(store, said)
            total, saved = total + len(said), saved + len(store.ids)
            scores["keywords"] += [_score(store, question) for question in asked]
            if semantic and not problem:
                store.switch_on_semantic()
                scores["semantic"] += [_score(store, question) for question in asked]
                problem = store.semantic_problem()
    yield f"LoCoMo: {len(scores['keywords'])} questions; {saved} of {total} turns were saved"
    yield from _lines("keywords", scores["keywords"])
    if problem:
        yield f"semantic: not measured ({problem})"
    elif semantic:
        yield from _lines("semantic", scores["semantic"])


def _save(store: Scratch, said: dict[str, str]) -> None:
    """Save each turn. One that is refused can't be found, and so counts as a miss."""
    for label, text in said.items():
        with suppress(MemrouteError):
            store.save(label, text)


def _score(store: Scratch, question: Question) -> Score:
    ids = [hit.id for hit in store.memory.search(question.text, 10)]
    at_5, at_10 = (store.share_found(question.evidence, ids[:first]) for first in (5, 10))
    return Score(question.kind, at_5, at_10)


def _lines(search: str, scores: list[Score]) -> Iterator[str]:
    yield f"{search}: evidence {_means(scores)}"
    for kind in KINDS.values():
        if some := [score for score in scores if score.kind == kind]:
            yield f"  {kind}, {len(some)} questions: {_means(some)}"


def _means(scores: list[Score]) -> str:
    at_5, at_10 = fmean(s.at_5 for s in scores), fmean(s.at_10 for s in scores)
    return f"recall@10 {at_10:.3f}, @5 {at_5:.3f}"
