"""Stores that a release wrote open whole. Each folder in `stores/` holds one, and its entries."""

import json
import shutil

import pytest

from support import ROOT


@pytest.mark.parametrize(
    "folder", sorted(ROOT.glob("tests/released/stores/*")), ids=lambda f: f.name
)
def test_a_released_store_reads_as_it_did(project, folder):
    shutil.copytree(folder / "memory", project.store)
    expected = [json.loads(line) for line in (folder / "entries.jsonl").read_bytes().splitlines()]
    files = project.snapshot()

    entries = [entry.to_dict() for entry in project.memory.list(all=True)]

    for entry, old in zip(entries, expected, strict=True):
        old["path"] = str(project.store / old["path"])
        assert {name: entry[name] for name in old} == old
    assert project.memory.check() == []
    assert project.memory.handoff_list("checkout")[0].remaining == ["Retry on 502"]
    assert project.snapshot() == files
