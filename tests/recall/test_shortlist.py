"""A brief is chosen from the best few entries of each kind, and is as if all had been read."""

import random

import pytest

from memroute.recall.brief import compose
from memroute.store.index import rows

KEYS = [
    *[""] * 12,
    *("seen=3", "valid_from=2026-03-01", "valid_from=2027-01-01", "valid_until=2026-01-01"),
    *("files=src/**", "on=make", "agent=tester", "status=proposed", "outcome=failed"),
]
WORDING = ["Fact {} holds", "Never skip step {}", "Prefer helper {}"]


def fill(project, seed, size):
    rng = random.Random(seed)

    def text():
        name = "".join(rng.choices("bdgkmprt", k=8))
        return rng.choices(WORDING, [40, 3, 10])[0].format(name)

    for file in ("conventions.md", "constraints.md", "notes.md"):
        saved = (f"- {text()} <!-- id={file[3]}{n} {rng.choice(KEYS)} -->\n" for n in range(size))
        typed = (f"- {text()}\n" for _ in range(size))
        project.write(file, "".join([*saved, "\n## Typed\n\n", *typed]))
    parts = (f"\n## Part {n}\n\n" * (n % 7 == 0) + f"- {text()}\n" for n in range(size))
    project.put({"GUIDE.md": "".join(parts)})
    project.write("config.json", {"sources": ["GUIDE.md"]})


@pytest.mark.parametrize("seed", range(4))
def test_the_brief_and_its_counts_are_those_of_reading_everything(project, monkeypatch, seed):
    def briefs(first_try, day):
        monkeypatch.setattr(compose, "_FIRST_TRY", first_try)
        monkeypatch.setenv("MEMROUTE_TODAY", day)  # on another day, no brief is cached
        compiled = project.memory.compile()
        found = [project.memory.load(), project.memory.load(agent="tester"), compiled]
        return found, project.memory.status().warnings

    fill(project, seed, 150)

    assert briefs(2, "2026-12-01") == briefs(10**6, "2026-12-02") == briefs(60, "2026-12-03")


def test_few_of_many_entries_are_decoded(project, monkeypatch):
    fill(project, 0, 1500)
    project.memory.load()
    project.replace("constraints.md", "## Typed", "- New <!-- id=n1 seen=9 -->\n\n## Typed")
    decoded, decode = [], rows._item
    monkeypatch.setattr(rows, "_item", lambda *row: decoded.append(row) or decode(*row))

    assert "n1" in project.memory.load().ids
    assert len(decoded) < 10_500 / 3
