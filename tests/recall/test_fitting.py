"""Fitting the brief to its budget, over many more entries than it can show."""

import os

import pytest

from support import ROOT

FILES = ("architecture.md", "constraints.md", "conventions.md", "lessons.md", "notes.md")


def flood(project, padding=""):
    for file in FILES:
        lines = [
            f"- Fact {n} of {n}.{file}{padding} <!-- files=src/{n}.{file} -->" for n in range(100)
        ]
        project.write(file, "\n".join(lines))


@pytest.mark.parametrize("padding", ["", " 😀" * 40])
def test_a_copy_of_the_shipped_template_gives_the_same_brief(project, padding):
    flood(project, padding)
    shipped = project.memory.load()

    project.write("templates/MEMORY.md.j2", (ROOT / "templates/MEMORY.md.j2").read_bytes())

    assert (project.memory.load(), project.warnings) == (shipped, [])


def test_entries_far_beyond_the_budget_are_not_looked_at(project, monkeypatch):
    flood(project)
    # They exist, since git is asked about all missing files at once.
    project.put({f"src/{n}.{file}": "" for file in FILES for n in range(100)})
    looked_for, lexists = set(), os.path.lexists
    monkeypatch.setattr(os.path, "lexists", lambda path: looked_for.add(path) or lexists(path))

    project.memory.load()

    assert 50 < sum(str(path).startswith(str(project.root / "src")) for path in looked_for) <= 151
