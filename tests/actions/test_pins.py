"""Pinning and unpinning, by each way in."""

import pytest

from memroute.frontends.hooks import slash
from memroute.frontends.server.tools import memory_change, memory_save

RULE = "Prices are stored in cents"


def pins(project):
    return {entry.text: entry.always for entry in project.memory.list() if entry.status == "active"}


def test_the_flags_pin_and_unpin(project):
    entry = project.json("remember", RULE, "--always")["entry"]

    assert entry["always"]
    assert project.json("edit", entry["id"], "--tag", "money")["always"]
    assert "pinned" in project.run("list").stdout
    assert not project.json("edit", entry["id"], "--no-always")["always"]
    assert "always" not in project.read(entry["path"])
    assert project.json("edit", entry["id"], "--always")["always"]


@pytest.mark.parametrize(("flag", "value"), [("--always", True), ("--no-always", False)])
def test_slash_remember_takes_them(flag, value):
    assert slash.parse(f'"{RULE}" {flag}') == (RULE, {"always": value})


def test_the_tools_take_them(project):
    entry = memory_save(project.memory, RULE, user_asked=True, always=True)["entry"]
    assert pins(project) == {RULE: True}

    memory_change(project.memory, entry["id"], "edit", always=False, user_asked=True)
    assert pins(project) == {RULE: False}


def test_a_repeat_changes_the_pin_only_if_it_says_so(project):
    saves = [project.memory.remember(RULE, always=always) for always in (None, True, None, False)]

    assert [save.entry.always for save in saves] == [False, True, True, False]
    assert len({save.entry.id for save in saves}) == 1


def test_a_replacement_keeps_the_pin(project):
    old = project.memory.remember(RULE, always=True).entry

    assert project.memory.remember("Prices are in mills", supersedes=old.id).entry.always


@pytest.mark.parametrize("key", ["always", "alwaysApply"])
def test_one_entry_can_be_unpinned_in_a_file_that_pins_all(project, key):
    project.write("conventions.md", f"---\n{key}: true\n---\n\n- Use tabs\n- {RULE}\n")
    memory = project.memory

    unpinned = memory.edit(memory.list()[0].id, always=False)
    memory.move(unpinned.id, category="database")
    memory.remember("Lines are short", category="convention", always=False)
    memory.remember("Names are plain", category="convention")

    expected = {"Use tabs": False, RULE: True, "Lines are short": False, "Names are plain": True}
    assert pins(project) == expected


@pytest.mark.parametrize("key", ["always", "alwaysApply"])
def test_a_note_can_be_unpinned(project, key):
    project.write("note.md", f"---\nname: Money\ndescription: Cents\n{key}: true\n---\n\n{RULE}\n")
    (note,) = project.memory.list()

    assert (note.always, project.memory.edit(note.id, always=False).always) == (True, False)


@pytest.mark.parametrize("always", [True, False])
@pytest.mark.parametrize("way", ["edit", "repeat"])
def test_an_agents_own_change_of_a_critical_pin_is_a_proposal(project, way, always):
    memory = project.memory
    old = memory.remember(RULE, category="architecture", always=not always).entry

    for _ in range(2):
        if way == "edit":
            memory.edit(old.id, always=always, propose=True)
        else:
            memory.remember(RULE, always=always, propose=True)

    assert pins(project) == {RULE: not always}
    (proposal,) = memory.list(proposed=True)
    memory.approve(proposal.id)
    assert [entry.always for entry in memory.list()] == [always]


def test_a_pinned_save_says_when_the_pins_outgrow_the_brief(project):
    assert not project.run("remember", RULE, "--always").stderr
    pins = (f"- {n} {'word ' * 150}<!-- always=true -->\n" for n in range(20))
    project.write("notes.md", "".join(pins))

    assert "--no-always" in project.run("remember", "Names are plain", "--always").stderr
    assert not project.run("remember", "Lines are short").stderr
