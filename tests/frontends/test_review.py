"""Deciding at a real terminal, and by several ids at once."""

import os
import select
import subprocess

import pytest

from support import COMMAND, open_terminal

MENU_ENDS = (b"quit\r\n", b"keep both\r\n")


def press(project, keys, *arguments):
    """Run a command on a terminal, answer each menu with the next key, and give the screen."""
    ours, theirs = open_terminal()
    process = subprocess.Popen(
        [*COMMAND, *(arguments or ["review"])],
        cwd=project.root,
        env={**os.environ, "NO_COLOR": "1"},
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
    )
    os.close(theirs)
    screen, keys, answered = b"", list(keys), 0
    try:
        while select.select([ours], [], [], 60)[0] and (chunk := os.read(ours, 4096)):
            screen += chunk
            if sum(map(screen.count, MENU_ENDS)) > answered:
                assert keys, screen.decode()
                answered += 1
                key = keys.pop(0)
                os.write(ours, (key() if callable(key) else key).encode())
    except OSError:  # Linux's way of saying that the other end has closed
        pass
    finally:
        os.close(ours)
    assert (process.wait(), keys) == (0, []), screen.decode()
    return screen.decode()


def propose(memory, text, **flags):
    return memory.remember(text, category="architecture", propose=True, **flags).entry.id


def states(memory):
    return {entry.text: (entry.status, entry.scope) for entry in memory.list(all=True)}


def test_one_key_decides_each_proposal(project, memory):
    for text in ("Queues carry mail", "Logs last a year", "Builds run nightly"):
        propose(memory, text)
    propose(memory, "Prices are in cents", private=True, always=True, on="make prices")

    screen = press(project, "arnt")

    assert states(memory) == {
        "Queues carry mail": ("active", "project"),
        "Logs last a year": ("invalid", "project"),
        "Builds run nightly": ("proposed", "project"),
        "Prices are in cents": ("active", "project"),
    }
    assert screen.count("for the team") == 1
    assert "pinned; on make prices" in screen
    assert "3 decisions made" in screen
    assert "Prices are in cents" in project.read("MEMORY.md")
    assert [entry.text for entry in memory.undo().restored] == ["Prices are in cents"]


@pytest.mark.parametrize("leaving", ["q", "\x1b"])
def test_other_keys_decide_nothing_and_leaving_keeps_what_was_decided(project, memory, leaving):
    propose(memory, "Queues carry mail")
    propose(memory, "Logs last a year")

    press(project, ["A", "x", "t", "\x1b[A", "a pasted line", "\n", leaving])

    assert [status for status, _ in states(memory).values()] == ["active", "proposed"]


def test_a_proposal_shows_what_it_ends_and_is_not_asked_again_as_a_conflict(project, memory):
    old = memory.remember("We use Redis for caching", category="architecture").entry.id
    propose(memory, "We use Memcached for caching", supersedes=old)

    screen = press(project, "a")

    assert "Approving it ends\r\n  We use Redis for caching" in screen
    assert project.texts() == ["We use Memcached for caching"]
    assert "Nothing to review" in press(project, "")


def test_a_proposal_that_changes_while_it_is_shown_is_asked_again(project, memory):
    proposal = propose(memory, "Queues carry mail")

    def approve_late():
        memory.edit(proposal, "Queues carry passwords", propose=True)
        return "a"

    assert "changed meanwhile" in press(project, [approve_late, "r"])
    assert project.texts() == []


def test_one_key_settles_a_conflict_and_the_pin_stays(project, memory):
    pinned = memory.remember("We use Redis for caching", category="notes", always=True).entry
    kept = memory.remember("We use Memcached for caching", category="notes").entry

    screen = press(project, "1")

    assert "1 We use Memcached for caching" in screen
    assert [(entry.id, entry.always) for entry in memory.list()] == [(kept.id, True)]
    assert [entry.id for entry in memory.history(kept.id)] == [pinned.id, kept.id]


def test_a_private_entry_cannot_end_the_teams_and_a_global_one_is_left(project, memory):
    memory.remember("We use Redis for caching", category="notes")
    memory.remember("We use Memcached for caching", category="notes", private=True)
    memory.remember("Indent with 2 spaces", category="notes", global_=True)
    memory.remember("Indent with 4 spaces", category="notes")

    screen = press(project, "21")

    assert "keep only 2" not in screen
    assert "We use Memcached for caching" not in project.texts()
    assert len(project.texts()) == 3


def test_a_rule_in_a_source_is_overridden_and_not_written(project, memory):
    project.put({"AGENTS.md": "- We use Redis for caching\n"})
    memory.adopt()

    press(project, "y", "remember", "We use Memcached for caching", "--category=notes")

    assert project.texts() == ["We use Memcached for caching"]
    assert (project.root / "AGENTS.md").read_text() == "- We use Redis for caching\n"


@pytest.mark.parametrize(("key", "left"), [("y", 1), ("n", 2), ("\x1b", 2)])
def test_a_conflicting_save_supersedes_with_one_key_and_is_undone_as_one(project, key, left):
    project.memory.remember("We use Redis for caching", category="notes")
    before = project.snapshot()

    press(project, key, "remember", "We use Memcached for caching", "--category=notes")

    assert len(project.texts()) == left
    assert ("Redis" in project.read("MEMORY.md")) == (left == 2)
    project.run("undo")
    assert project.snapshot() == before


def test_without_a_terminal_review_says_what_to_run(project, memory):
    propose(memory, "Queues carry mail")

    done = project.run("review", stdin=b"a\n", status=2)

    assert "terminal" in done.stderr
    assert "memroute approve ID" in done.stderr
    assert len(memory.list(proposed=True)) == 1


@pytest.mark.parametrize(("command", "status"), [("approve", "active"), ("reject", "invalid")])
def test_several_ids_give_a_list_and_are_one_change(project, memory, command, status):
    ids = [propose(memory, text) for text in ("Queues carry mail", "Logs last a year", "Use gRPC")]

    assert project.json(command, ids[0])["status"] == status
    assert [(e["id"], e["status"]) for e in project.json(command, *ids[1:])] == [
        (each, status) for each in ids[1:]
    ]
    memory.undo()
    assert [entry.id for entry in memory.list(proposed=True)] == ids[1:]


def test_one_bad_id_leaves_every_proposal_waiting(project, memory):
    waiting, rejected = propose(memory, "Queues carry mail"), propose(memory, "Logs last a year")
    memory.reject(rejected)
    active = memory.remember("Prices are in cents").entry.id
    before = project.snapshot()

    for command, bad in (("approve", "zz"), ("approve", rejected), ("reject", active)):
        assert bad in project.run(command, waiting, bad, status=1).stderr

    assert project.snapshot() == before


def test_approving_for_the_project_shares_a_private_proposal(project, memory):
    proposal = propose(memory, "Queues carry mail", private=True, tag="mail")

    entry = project.json("approve", proposal, "--scope", "project")

    assert (entry["id"], entry["scope"], entry["status"]) == (proposal, "project", "active")
    assert "mail" in entry["tags"]
    assert (project.texts(scope="project"), project.texts(scope="private")) == ([entry["text"]], [])
