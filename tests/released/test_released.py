"""Stores that a release wrote open whole, and each id that it gave names the same entry.

Each folder in `stores/` holds a store in `memory/`, what that release's `list --all` gave for it in
`entries.jsonl`, and what its `check` named, if anything, in `problems.jsonl`. Their paths are
relative to the store.
"""

import json
import shutil
from pathlib import Path

import pytest

from memroute.text.wrapping import normal_form

STORES = sorted(Path(__file__).parent.glob("stores/*"))


def assert_as_recorded(results, record, project):
    """Compare each result with its line of the record. Fields that were added since don't count."""
    lines = record.read_bytes().splitlines() if record.exists() else []
    for result, old in zip(results, map(json.loads, lines), strict=True):
        old["path"] = str(project.store / old["path"])
        if "id" in old and old["id"] != result.id:  # it was derived from how the text is laid out
            assert normal_form(old["text"]) != old["text"]
            old["id"] = project.memory.show(old["id"]).id
        if "summary" in old:  # it is not stored, and may gain or lose the heading before it
            shorter, longer = sorted([old.pop("summary"), result.summary], key=len)
            assert longer.endswith(shorter)
        assert {name: result.to_dict()[name] for name in old} == old


@pytest.mark.parametrize("folder", STORES, ids=lambda folder: folder.name)
def test_a_released_store_reads_as_it_did(project, folder):
    shutil.copytree(folder / "memory", project.store)
    files = project.snapshot()

    assert_as_recorded(project.memory.list(all=True), folder / "entries.jsonl", project)
    assert_as_recorded(project.memory.check(), folder / "problems.jsonl", project)
    assert project.memory.handoff_list("checkout")[0].remaining == ["Retry on 502"]
    assert project.snapshot() == files
