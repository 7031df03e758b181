"""A team's memory in real git: what merges leave behind, and random histories on three clones."""

import os
import subprocess

import pytest

from trials.histories import History

IS_LONG = bool(os.environ.get("MEMROUTE_LONG_TESTS"))
SEEDS = range(200) if IS_LONG else (0, 26)
# By seed, and whether there is the driver: the histories that go wrong without a word from `check`.
UNNAMED = {
    (68, False): "a typed entry is cherry-picked, moved and purged, and comes back",
    (93, False): "a rebase drops the revert of a purge",
    (106, False): "a cherry-pick brings a neighbour's new wording",
    (127, False): "an entry that is ended, moved and purged on three clones comes back",
    (173, False): "a rebase drops the revert of a purge",
    (71, True): "a typed entry is cherry-picked and reworded, and its old wording comes back",
    (76, True): "one of two rewordings outlives the entry's ending",
    (102, True): "one of two rewordings outlives the entry's ending",
}


def diverge(project, on, ours, theirs):
    project.commit()
    project.git("checkout", "-qb", "other")
    theirs()
    project.commit()
    project.git("checkout", "-q", "main")
    on("2026-12-02")
    ours()
    project.commit()
    return subprocess.run(
        ["git", "merge", "other", "-m", "m"], cwd=project.root, capture_output=True
    )


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_without_the_attribute_both_sides_are_read_and_the_next_write_mends(project, on, style):
    memory = project.memory
    project.write(".gitattributes", "")
    project.git("config", "merge.conflictStyle", style)

    merge = diverge(
        project,
        on,
        lambda: memory.remember("Our fact", category="notes"),
        lambda: memory.remember("Their fact", category="notes"),
    )

    assert (merge.returncode, sorted(project.texts())) == (1, ["Our fact", "Their fact"])
    assert "conflict markers" in project.run("check", "--scope", "project", status=1).stdout
    memory.remember("Next fact", category="notes")
    assert sorted(project.texts()) == ["Next fact", "Our fact", "Their fact"]
    assert (memory.check(), project.read("notes.md").count("valid_from:")) == ([], 1)


def test_quoted_markers_are_no_conflict(project):
    project.write(
        "lessons.md", "A conflict looks like:\n\n```\n<<<<<<< a\n=======\n>>>>>>> b\n```\n"
    )
    saved = project.memory.remember("Seen:\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b").entry

    project.memory.tidy()

    assert project.memory.check() == []
    assert project.memory.show(saved.id).text == saved.text
    assert "<<<<<<< a\n=======\n>>>>>>> b" in project.read("lessons.md")


def test_doubled_keys_and_headings_are_read_and_then_mended(project):
    front = "---\nvalid_from: 2026-11-02\nvalid_from: 2026-11-01\n---\n"
    section = "\n## {}\n\n- {} <!-- id={} -->\n"
    parts = [("API", "a", "a1"), ("Git", "b", "b1"), ("API", "c", "c1")]
    project.write("notes.md", front + "".join(section.format(*part) for part in parts))
    before = {(entry.id, entry.heading, entry.valid_from) for entry in project.memory.list()}

    project.memory.tidy()

    assert {
        (entry.id, entry.heading, entry.valid_from) for entry in project.memory.list()
    } == before
    assert project.read("notes.md") == (
        "---\nvalid_from: 2026-11-01\n---\n\n## API\n\n- a <!-- id=a1 -->\n- c <!-- id=c1 -->\n"
        "\n## Git\n\n- b <!-- id=b1 -->\n\n"
    )


@pytest.mark.parametrize("text", ["One line", "Two\nlines"])
def test_two_branches_repeat_one_entry(project, on, text):
    if "\n" in text:  # plain git stops at a note that both sides changed
        project.run("init", "--git")
    project.memory.remember(text, category="notes")

    def repeat():
        project.memory.remember(text)

    assert diverge(project, on, lambda: (repeat(), repeat()), repeat).returncode == 0
    assert [(e.text, e.seen, e.last_seen) for e in project.memory.list()] == [
        (text, 3, "2026-12-02")
    ]
    assert project.memory.check() == []


def test_an_edit_that_crosses_a_move_to_private_is_not_lost(project, on):
    entry = project.memory.remember("Old words", category="notes").entry
    diverge(
        project,
        on,
        lambda: project.memory.move(entry.id, scope="private"),
        lambda: project.memory.edit(entry.id, "New words"),
    )

    project.memory.tidy()

    assert project.texts(all=True) == ["New words", "Old words"]
    assert project.texts() == ["Old words"]


def test_two_wordings_that_both_ended_are_both_listed_until_a_purge(project):
    ended = "- {} <!-- id=k1 rev={} status=invalid -->\n"
    project.write("archive/notes.md", ended.format("ours", 4) + ended.format("theirs", 3))

    assert (project.texts(all=True), project.memory.check()) == (["ours", "theirs"], [])

    project.memory.forget("k1", purge=True)
    assert "theirs" not in project.read("archive/notes.md")


@pytest.mark.parametrize("has_driver", [False, True], ids=["plain", "driver"])
@pytest.mark.parametrize("seed", SEEDS)
def test_random_histories_on_three_clones(request, tmp_path, on, seed, has_driver):
    if reason := UNNAMED.get((seed, has_driver)):
        request.applymarker(pytest.mark.xfail(strict=True, reason=reason))
    history = History(tmp_path, seed, on, has_driver)

    history.run(steps=40)

    print(dict(history.counts))
    assert history.counts["compared"] > 0
    assert IS_LONG or not (has_driver and history.counts["named, and wrong"])
