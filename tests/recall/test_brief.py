"""MEMORY.md and `load`."""

import re
from pathlib import Path

import pytest

from memroute.project.config import load_config
from memroute.text.display import units
from support import line_with


def flood(project, text="fact", count=200):
    for name, category in load_config().categories.items():
        project.write(category.file, "".join(f"- {name} {text} {n}\n" for n in range(count)))


def test_an_empty_store_says_so_in_one_line(project):
    assert project.memory.compile().path is None
    assert project.memory.load().text.count("\n") == 1
    assert not project.store.exists()

    project.store.mkdir()
    assert re.fullmatch(r"No memories yet\. .*\n", project.brief())


def test_a_failure_stands_beside_the_success_on_its_topic(project):
    project.memory.remember("Offset pagination caused timeouts on big tables", failed=True)
    project.memory.remember("Sticky headers lifted conversion", success=True)
    project.memory.remember("Keyset pagination stays quick", success=True)

    assert re.search(
        r"- Avoid: Offset pagination .*\n  - Worked: Keyset pagination .*\n\n", project.brief()
    )
    assert project.brief().count("Keyset") == project.brief().count("Sticky") == 1


@pytest.mark.parametrize("text", ["fact", "😀" * 90, "long " * 6000])
def test_the_brief_fits_starves_no_category_and_counts_the_rest(project, text):
    flood(project, text, count=20 if len(text) > 999 else 200)

    result, brief = project.memory.compile(), project.read("MEMORY.md")

    assert (result.lines, result.characters) == (brief.count("\n"), units(brief))
    assert result.lines <= 150
    assert result.characters <= 9000
    assert result.lines > 145 or result.characters > 8600
    assert all(f"- {name} " in brief for name in load_config().categories)
    assert result.included == brief.count("[id ")
    assert result.omitted == sum(map(int, re.findall(r"(\d+) more: `memroute list", brief)))
    assert result.included + result.omitted == len(project.memory.list())


def test_status_warns_when_critical_entries_do_not_fit(project):
    project.memory.remember("One limit", category="constraint")
    assert project.memory.status().warnings == []

    flood(project)

    assert "critical entries" in project.memory.status().warnings[0]


def test_repeated_and_recent_entries_come_first(project, on):
    project.write("config.json", {"limits": {"brief_lines": 12}})
    project.memory.remember("Said twice", category="notes")
    project.memory.remember("Said twice")
    for day in range(2, 9):
        on(f"2026-12-0{day}")
        project.memory.remember(f"Said on day {day}", category="notes")

    assert re.findall(r"- Said (.*) \[", project.brief()) == ["twice", "on day 8", "on day 7"]


@pytest.mark.parametrize("limits", [{"brief_lines": 5}, {"brief_characters": 200}])
def test_the_smallest_budgets_hold(project, limits):
    flood(project, count=3)
    project.write("config.json", {"limits": limits})

    result = project.memory.compile()

    assert result.lines <= limits.get("brief_lines", 150)
    assert result.characters <= limits.get("brief_characters", 9000)


def test_only_load_has_the_other_scopes(project):
    project.memory.remember("Team fact")
    project.memory.remember("Private fact", private=True)
    project.memory.remember("Global fact", global_=True)

    assert re.findall(r"(\w+) fact", project.brief()) == ["Team"]
    assert "private]" in line_with(project.memory.load().text, "Private fact")
    assert "global]" in line_with(project.memory.load().text, "Global fact")
    everywhere = Path(project.memory.compile(global_=True).path).read_text()
    assert re.findall(r"(\w+) fact", everywhere) == ["Global"]


def test_an_index_line_gives_way_to_its_target(project):
    project.write("index.md", "- [Short](short.md) — index gist\n- [Lost](lost.md) — lost gist\n")
    project.write("short.md", "---\nname: short\ndescription: target gist\n---\nLong body\n")

    assert sorted(re.findall(r"(\w+) gist", project.brief())) == ["lost", "target"]


def test_terminal_escapes_are_made_harmless(project):
    project.write("notes.md", "- red \x1b[31m alert \u202e\n")

    assert "red \ufffd[31m alert \ufffd" in project.brief()


def test_a_template_can_be_overridden_and_is_held_to_the_budget(project):
    flood(project)
    project.write(
        "templates/MEMORY.md.j2",
        "- our own bullet\n{% for s in sections %}{% for e in s.entries %}\n"
        "* {{ e.text }}\n{% endfor %}{% endfor %}",
    )
    assert project.memory.compile().lines == 150

    project.write("MEMORY.md", project.read("MEMORY.md") + "- Always lint\n")
    result = project.memory.compile()

    assert ([entry.text for entry in result.routed], result.set_aside) == (["Always lint"], None)


@pytest.mark.parametrize(
    "template", ["ok\n{% if %}", "{{ ''.__class__.__mro__ }}", "{{ missing }}"]
)
def test_a_broken_template_gives_way_to_the_default(project, template):
    project.memory.remember("Some fact")
    project.write("templates/MEMORY.md.j2", template)

    assert "Some fact" in project.brief()
    assert "default" in project.warnings[0]
    assert [problem.kind for problem in project.memory.check()] == ["template"]


def test_typed_bullets_are_routed_and_other_edits_set_aside(project):
    project.memory.remember("Some fact")
    edited = (
        project.brief() + "- Always use prisma singleton\n- [ ] Call back\n\nA stray thought.\n"
    )
    project.write("MEMORY.md", edited)

    assert "was edited" in project.run("remember", "Another fact").stderr
    assert project.read("MEMORY.md") == edited
    assert [problem.kind for problem in project.memory.check()] == ["brief"]

    result = project.memory.compile()

    assert [entry.category for entry in result.routed] == ["convention", "active-work"]
    assert Path(result.set_aside).read_text() == edited
    assert "prisma" in project.read("MEMORY.md")
    assert (project.found("stray"), project.memory.check()) == ([], [])


def test_line_endings_are_no_edit(project):
    project.memory.remember("Some fact")
    project.write("MEMORY.md", project.brief().replace("\n", " \r\n").encode("utf-8-sig"))

    assert project.memory.check() == []


@pytest.mark.parametrize("name", ["MEMORY.md", "memory.md"])
def test_someone_elses_memory_md_is_memory_and_is_never_ignored(project, name):
    project.memory.remember("Some fact")
    project.brief()
    (project.store / "MEMORY.md").unlink()
    project.write(name, "- Their own fact\n")

    assert project.memory.compile().path == str(project.store / "MEMORY.compiled.md")
    assert project.read(name) == "- Their own fact\n"
    assert sorted(project.found("fact")) == ["Some fact", "Their own fact"]
    untracked = project.git("status", "--porcelain", "-uall")
    assert (name in untracked, "compiled" in untracked) == (True, False)


def test_compiling_in_a_clone_leaves_git_clean(project, tmp_path):
    project.run("remember", "Some fact")
    project.commit()
    clone = project.clone(tmp_path / "clone")

    assert clone.brief() == project.brief()
    assert clone.git("status", "--porcelain") == ""
