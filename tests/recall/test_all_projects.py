"""`search --all-projects`."""

import shutil

import pytest

from memroute import Memory, UsageError
from support import Project


def found(memory, query="retries", **filters):
    hits = memory.search(query, all_projects=True, **filters)
    return sorted((hit.text, hit.project) for hit in hits)


@pytest.fixture
def bakery(tmp_path):
    bakery = Project(tmp_path / "bakery")
    bakery.memory.remember("Bakery retries twice")
    return bakery


def test_each_hit_names_its_project_from_anywhere(project, bakery, tmp_path):
    bakery.memory.remember("My retries", private=True)
    bakery.memory.remember("Global retries", global_=True)
    project.write("notes.md", "- Shop retries once\n")
    project.memory.load()
    Project(tmp_path / "unused").write("notes.md", "- Unused retries\n")

    for memory in (project.memory, Memory(tmp_path / "home")):
        assert found(memory) == [
            ("Bakery retries twice", str(bakery.root)),
            ("Global retries", None),
            ("My retries", str(bakery.root)),
            ("Shop retries once", str(project.root)),
        ]
    (best,) = project.json("search", "retries twice", "--all-projects", "--limit=1")
    assert best["project"] == str(bakery.root)
    assert "(in bakery, " in project.run("search", "twice", "--all-projects").stdout


def test_worktrees_and_clones_give_an_entry_once_and_lookalikes_twice(project, bakery, tmp_path):
    for each in (project, bakery):
        each.write("typed.md", "- Typed retries\n")
    bakery.commit()
    bakery.git("worktree", "add", "-q", str(tmp_path / "task"))
    Memory(tmp_path / "task").remember("Task retries")
    bakery.clone(tmp_path / "clone").memory.load()

    texts = [text for text, _ in found(project.memory)]
    assert texts == ["Bakery retries twice", "Task retries", "Typed retries", "Typed retries"]


def test_it_outlives_the_cache_and_skips_what_is_gone_or_off(project, bakery, tmp_path):
    for name in ("gone", "off"):
        Project(tmp_path / name).memory.remember(f"The {name} retries")
    shutil.rmtree(tmp_path / "gone")
    Project(tmp_path / "off").write("config.json", {"enabled": False})
    shutil.rmtree(tmp_path / "cache")

    assert found(project.memory) == [("Bakery retries twice", str(bakery.root))]


def test_another_profiles_projects_stay_apart(project, bakery, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMROUTE_HOME", str(tmp_path / "personal"))

    assert found(project.memory) == []


def test_a_word_or_category_that_one_project_lacks_is_no_mistake(project, bakery):
    bakery.write("config.json", {"categories": {"recipe": {}}})
    bakery.memory.remember("Proof the brioche overnight", category="recipe")
    project.memory.remember("The brioches page is slow. Use a broche")

    assert len(found(project.memory, "brioche", category="recipe")) == 1
    assert len(found(project.memory, "broche")) == 1
    with pytest.raises(UsageError, match="unknown category"):
        found(project.memory, category="nonsense")
