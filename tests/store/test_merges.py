"""A team's memory in real git: what merges leave behind, and random histories on three clones."""

import os
import random
import subprocess

import pytest

from support import Project

HISTORIES = 200 if os.environ.get("MEMROUTE_LONG_TESTS") else 8
CATEGORIES = ["notes", "lesson", "active-work"]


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


class History:
    """Three people act at random, and keep a ledger of what must be true in the end."""

    def __init__(self, folder, seed, on):
        self.random, self.on = random.Random(seed), on
        first = Project(folder / "first")
        first.commit()
        first.git("clone", "-q", "--bare", ".", str(folder / "hub"))
        hub = Project(folder / "hub", git=False)
        self.clones = [hub.clone(folder / name) for name in "abc"]
        self.texts = (f"fact {number}" for number in range(999))
        self.wordings = {}  # each entry's id, and every text that it was ever given
        self.replaced = set()  # texts that an edit or a purge did away with
        self.ended, self.purged = set(), set()

    def step(self):
        clone = self.random.choice(self.clones)
        memory, pick = clone.memory, self.random.choice
        self.on(f"2026-12-0{self.random.randint(1, 3)}")
        entries = sorted(memory.list(), key=lambda entry: entry.text)
        actions = (
            ["repeat", "edit", "move", "close", "supersede", "purge", "tidy"] if entries else []
        )
        action = pick(["add", "add", "sync", "sync", "sync", *actions])
        entry, text = entries and pick(entries), next(self.texts)
        if action in ("add", "supersede"):
            old = entry.id if action == "supersede" else None
            topic = pick(["", " about auth", " about SQL"])
            new = memory.remember(
                text + topic, category=pick(CATEGORIES), supersedes=old, valid_from="2026-12-01"
            ).entry
            self.wordings[new.id] = {new.text}
            self.ended.add(old)
        elif action == "repeat":
            memory.remember(entry.text)
        elif action == "edit":
            memory.edit(entry.id, text)
            self.wordings.setdefault(entry.id, set()).update((entry.text, text))
            self.replaced.add(entry.text)
        elif action == "move":
            memory.move(entry.id, category=pick(CATEGORIES))
        elif action == "close":
            (memory.done if entry.category == "active-work" else memory.forget)(entry.id)
            self.ended.add(entry.id)
        elif action == "purge":
            memory.forget(entry.id, purge=True)
            self.purged.add(entry.id)
            self.replaced.add(entry.text)
        elif action == "tidy":
            memory.tidy()
        else:
            self.sync(clone)

    def sync(self, clone):
        clone.commit()
        clone.git("pull", "-q", "--no-edit", self.random.choice(["--rebase", "--no-rebase"]))
        clone.git("push", "-q")

    def verify(self):
        for clone in self.clones * 2:
            self.sync(clone)
        listings = [
            sorted((e.id, e.text, e.category, e.status) for e in clone.memory.list(all=True))
            for clone in self.clones
        ]
        assert listings[0] == listings[1] == listings[2]
        memory = self.clones[0].memory
        assert {problem.kind for problem in memory.check()} <= {"duplicate-id"}
        before = {(entry.id, entry.text) for entry in memory.list()}
        memory.tidy()
        current = {(entry.id, entry.text) for entry in memory.list()}
        assert current == before

        ids = {entry_id for entry_id, _ in current}
        assert ids.isdisjoint(self.ended | self.purged)
        everything = {entry.id: entry.text for entry in memory.list(all=True)}
        assert self.purged.isdisjoint(everything)
        # Every wording that nobody replaced or purged is there, current or in the archive.
        said = {
            text for key, texts in self.wordings.items() if key not in self.purged for text in texts
        }
        assert said - self.replaced <= set(everything.values())


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_random_histories_on_three_clones_lose_nothing(tmp_path, on, seed):
    history = History(tmp_path, seed, on)
    for _ in range(40):
        history.step()

    history.verify()


def test_two_wordings_that_both_ended_are_both_listed_until_a_purge(project):
    ended = "- {} <!-- id=k1 rev={} status=invalid -->\n"
    project.write("archive/notes.md", ended.format("ours", 4) + ended.format("theirs", 3))

    assert (project.texts(all=True), project.memory.check()) == (["ours", "theirs"], [])

    project.memory.forget("k1", purge=True)
    assert "theirs" not in project.read("archive/notes.md")
