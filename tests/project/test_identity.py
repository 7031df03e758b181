"""Private memory follows its own project, and shows in no other."""

import json
import shutil

import pytest

from support import Project


@pytest.fixture(params=["now", "0.1.0"])
def save(request, tmp_path):
    """Save privately. The first release's records did not say when a checkout was made."""

    def saving(project, text):
        project.memory.remember(text, private=True)
        for path in tmp_path.glob("global/projects/*/project.json"):
            record = json.loads(path.read_text())
            if request.param == "0.1.0":
                path.write_text(json.dumps({k: v for k, v in record.items() if k != "births"}))

    return saving


def started(root, message="Start"):
    project = Project(root)
    project.git("commit", "-q", "--allow-empty", "-m", message)
    return project


def cloned(project, root, remote):
    clone = project.clone(root)
    clone.git("remote", "set-url", "origin", f"https://example.com/{remote}")
    return clone


@pytest.mark.parametrize("moved", [["bakery", "garage"], ["bakery"], ["garage"]])
def test_clones_of_a_template_part_when_one_gets_its_own_remote(tmp_path, save, moved):
    template = started(tmp_path / "template")
    both = {name: cloned(template, tmp_path / name, "template") for name in ("bakery", "garage")}
    for name, project in both.items():
        save(project, f"Early {name} fact")
    for name in moved:
        both[name].git("remote", "set-url", "origin", f"https://example.com/{name}")

    save(both["bakery"], "Flour comes late")
    save(both["garage"], "Tyres come early")

    early = {"Early bakery fact", "Early garage fact"}
    assert set(both["bakery"].texts()) == {*early, "Flour comes late"}
    assert set(both["garage"].texts()) == {*early, "Tyres come early"}


@pytest.mark.parametrize("saves_again", [False, True])
def test_a_later_clone_of_the_template_starts_with_nothing(tmp_path, save, saves_again):
    template = started(tmp_path / "template")
    bakery = cloned(template, tmp_path / "bakery", "template")
    save(bakery, "Flour comes late")
    bakery.git("remote", "set-url", "origin", "https://example.com/bakery")
    if saves_again:
        save(bakery, "Flour comes late")

    garage = cloned(template, tmp_path / "garage", "template")
    save(garage, "Tyres come early")

    assert (bakery.texts(), garage.texts()) == (["Flour comes late"], ["Tyres come early"])


@pytest.mark.parametrize("remotes", [(None, None), ("old", None), (None, "new"), ("old", "new")])
def test_another_repository_at_the_same_path_gets_its_own(tmp_path, save, remotes):
    for remote, text in zip(remotes, ["The parser leaks", "The lexer is slow"], strict=True):
        shutil.rmtree(tmp_path / "scratch", ignore_errors=True)
        project = started(tmp_path / "scratch", message=text)
        if remote:
            project.git("remote", "add", "origin", f"https://example.com/{remote}")
        assert project.texts() == []
        save(project, text)
        assert project.texts() == [text]


def test_a_checkout_keeps_its_memory_when_it_is_packed_or_copied_back(tmp_path, save):
    project = started(tmp_path / "shop")
    save(project, "Private fact")
    project.git("gc", "-q")
    shutil.move(project.root, tmp_path / "aside")
    shutil.copytree(tmp_path / "aside", project.root, copy_function=shutil.copy)

    assert project.texts() == ["Private fact"]


def test_a_checkout_keeps_its_memory_when_its_history_is_rewritten(tmp_path):
    project = started(tmp_path / "shop")
    project.memory.remember("Private fact", private=True)
    project.git("commit", "-q", "--allow-empty", "--amend", "-m", "Another start")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")

    assert project.texts() == ["Private fact"]


def test_a_new_clone_of_a_renamed_remote_shares_with_the_old_checkout(tmp_path, save):
    seed = started(tmp_path / "seed")
    first = cloned(seed, tmp_path / "first", "old-name")
    save(first, "My test account is number 12")
    first.git("remote", "set-url", "origin", "git@example.com:new-name.git")

    save(cloned(seed, tmp_path / "second", "new-name"), "My port is 8081")

    assert sorted(first.texts()) == ["My port is 8081", "My test account is number 12"]
