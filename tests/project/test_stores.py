"""Which project, and which private and global memory, a folder sees."""

import shutil

import pytest

from memroute import Memory, MemrouteError
from support import Project


def test_the_project_is_found_upward_and_reads_create_nothing(project, tmp_path):
    deep = project.root / "src" / "deep"
    deep.mkdir(parents=True)
    memory = Memory(deep)
    assert (memory.search("x"), memory.list(), memory.check()) == ([], [], [])
    memory.load(), memory.status(), memory.tidy(), memory.refresh()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "shop"]
    assert not project.store.exists()

    assert memory.remember("Some fact", category="notes").entry.path == str(
        project.store / "notes.md"
    )


def test_inside_a_package_both_stores_are_read_and_the_nearer_is_written(project):
    project.memory.remember("Root fact")
    package = Project(project.root / "web", git=False)
    package.store.mkdir()
    package.memory.remember("Package fact")

    assert package.texts() == ["Package fact", "Root fact"]
    assert project.texts() == ["Root fact"]


def test_home_is_no_project_even_as_a_git_repository(tmp_path):
    home = Project(tmp_path / "home")
    with pytest.raises(MemrouteError, match="--global"):
        home.memory.remember("Some fact")
    assert home.memory.remember("Some fact", global_=True).entry.scope == "global"

    Project(tmp_path / "home" / "loose", git=False).memory.remember("Another fact")

    assert not home.store.exists()


def test_global_and_private_memory_stay_out_of_the_project(project, tmp_path):
    project.memory.remember("Global fact", global_=True)
    project.memory.remember("Private fact", private=True)

    assert project.texts() == ["Private fact", "Global fact"]
    assert project.texts(scope="private") == ["Private fact"]
    assert not project.store.exists()
    assert Project(tmp_path / "elsewhere" / "shop").texts() == ["Global fact"]


def test_each_profile_has_its_own_global_store(project, tmp_path, monkeypatch):
    monkeypatch.delenv("MEMROUTE_HOME")
    entry = project.memory.remember("Work fact", global_=True).entry
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "personal"))

    assert entry.path.startswith(str(tmp_path / "claude" / "memory"))
    assert project.texts() == []


def test_private_memory_follows_worktrees_clones_and_a_first_remote(project, tmp_path):
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "tree"))
    Memory(tmp_path / "tree").remember("Private fact", private=True)
    assert project.texts() == ["Private fact"]

    project.git("remote", "add", "origin", "git@example.com:Team/shop.git")
    clone = project.clone(tmp_path / "clone")
    assert clone.texts() == ["Private fact"]
    clone.git("remote", "set-url", "origin", "https://me:hunter2@example.com/team/shop")
    clone.memory.remember("Another fact", private=True)

    assert sorted(project.texts()) == ["Another fact", "Private fact"]
    (record,) = (tmp_path / "global" / "projects").glob("*/project.json")
    assert "hunter2" not in record.read_text()


def test_a_renamed_remote_keeps_private_memory_and_a_stranger_gets_none(project):
    project.git("remote", "add", "origin", "https://example.com/a/shop")
    project.commit()
    project.memory.remember("Private fact", private=True)
    project.git("remote", "set-url", "origin", "https://example.com/a/store")
    assert project.texts() == ["Private fact"]

    shutil.rmtree(project.root)
    stranger = Project(project.root)
    stranger.git("remote", "add", "origin", "https://example.com/b/shop")

    assert stranger.texts() == []


@pytest.fixture
def submodule(project, tmp_path):
    library = Project(tmp_path / "library")
    library.commit()
    project.memory.remember("Parent fact")
    adding = ("submodule", "add", "-q", str(library.root), "vendor/the lib")
    project.git("-c", "protocol.file.allow=always", *adding)
    return Project(project.root / "vendor" / "the lib", git=False)


def test_a_submodule_with_no_store_uses_its_parents(project, submodule):
    submodule.put({"tax.py": ""})
    saved = submodule.memory.remember("Rounding is odd", file="tax.py").entry

    assert sorted(submodule.texts()) == sorted(project.texts()) == ["Parent fact", saved.text]
    assert saved.files == ["vendor/the lib/tax.py"]
    assert not submodule.store.exists()


def test_a_submodule_with_a_store_and_a_mere_nested_repository_stand_alone(project, submodule):
    submodule.write("notes.md", "- Library fact\n")

    assert submodule.texts() == ["Library fact"]
    assert Project(project.root / "vendor" / "stranger").texts() == []


def test_a_submodule_keeps_the_private_memory_that_it_had_as_a_project(project, submodule):
    submodule.store.mkdir()
    old = submodule.memory.remember("Earlier private fact", private=True).entry
    submodule.store.rmdir()
    submodule.memory.move(old.id, category="lesson")
    submodule.memory.remember("Later private fact", private=True)

    assert sorted(submodule.texts(scope="private")) == [old.text, "Later private fact"]
    assert project.texts(scope="private") == ["Later private fact"]
