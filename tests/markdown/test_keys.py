"""A new key takes one field on `StoredEntry` and one row of the table, and nothing else."""

import json

import pytest

from memroute.model.entry import StoredEntry
from memroute.model.keys import KEYS, Key
from support import Project


@pytest.fixture(autouse=True)
def new_keys(monkeypatch):
    rows = {
        "colour": (None, Key(inherited=True, merge=max, pooled=True)),
        "pinned": (False, Key(read=lambda text: text.lower() == "true", write=json.dumps)),
        "shapes": ((), Key(read=list, write=list, breaks_ties=True)),
    }
    for name, (default, key) in rows.items():
        monkeypatch.setattr(StoredEntry, name, default, raising=False)
        monkeypatch.setitem(StoredEntry._fields, name, "object")
        monkeypatch.setitem(KEYS, name, key)


def exported(project):
    rows = project.memory.export()
    return [(row["colour"], row["pinned"], row["shapes"], row["unknown"]) for row in rows]


def test_it_is_read_and_inherited(project):
    project.write(
        "notes.md",
        "---\ncolour: red\npinned: true\n---\n- a\n- b <!-- colour=blue pinned=true shapes=x,y -->",
    )

    assert exported(project) == [("red", False, [], {}), ("blue", True, ["x", "y"], {})]


def test_it_is_written_unless_at_its_default(project):
    project.write("notes.md", "---\ncolour: red\n---\n- a <!-- id=a1 pinned=false shapes=x,y -->")

    project.memory.move("a1", category="lesson")

    assert " colour=red shapes=x,y -->" in project.read("lessons.md")


def test_copies_merge_by_it(project):
    project.write("notes.md", "- a <!-- id=a1 colour=red -->\n- a <!-- id=a1 shapes=x -->\n")

    assert exported(project) == [("red", False, ["x"], {})]


def test_doubled_frontmatter_merges_by_it(project):
    project.write("notes.md", "---\ncolour: blue\ncolour: red\n---\n- a\n")

    assert exported(project) == [("red", False, [], {})]


def test_it_is_exported_and_imported(project, tmp_path):
    keys = "id=a1 valid_from=2026-01-01 colour=red pinned=true shapes=x,y"
    project.write("notes.md", f"## General\n\n- a <!-- {keys} -->\n")
    file, other = tmp_path / "export.jsonl", Project.fresh(tmp_path)
    file.write_text(project_rows := json.dumps(project.memory.export()[0]))

    other.memory.import_(file)

    assert "content" not in json.loads(project_rows)
    assert f"- a <!-- {keys} -->" in other.read("notes.md")
