"""What an agent decides on its own about critical memory waits for a person."""

import pytest

from memroute import MemrouteError
from support import line_with

OLD = "Pool size is 10"
NEW = "Pool size is 20"


@pytest.fixture
def old(memory):
    return memory.remember(OLD, category="constraint").entry


def standing(project):
    return sorted((entry.text, entry.status) for entry in project.memory.list())


def test_only_critical_files_are_gated_and_the_gate_can_be_opened(project):
    memory = project.memory
    assert memory.remember("Use queues", category="architecture", propose=True).action == "proposed"
    assert memory.remember("Use tabs", category="convention", propose=True).action == "saved"

    project.write("config.json", {"gates": {"memory_update_approval": {"mode": "PERMISSIVE"}}})

    assert memory.remember("No PHP", category="constraint", propose=True).action == "saved"


@pytest.mark.parametrize("how", ["supersede", "edit"])
def test_a_proposal_is_visible_and_ends_nothing_until_approved(project, old, how):
    memory = project.memory
    if how == "edit":
        proposal = memory.edit(old.id, NEW, propose=True)
    else:
        proposal = memory.remember(NEW, supersedes=old.id, propose=True).entry

    assert standing(project) == [(OLD, "active"), (NEW, "proposed")]
    assert project.texts(proposed=True) == [NEW]
    assert "unconfirmed" in line_with(project.brief(), NEW)

    assert memory.approve(proposal.id) == memory.approve(proposal.id)
    assert standing(project) == [(NEW, "active")]
    assert memory.show(old.id).status == "superseded"


def test_a_rejected_proposal_leaves_things_as_they_were(project, old):
    proposal = project.memory.remember(NEW, supersedes=old.id, propose=True).entry

    rejected = project.memory.reject(proposal.id)

    assert (rejected.status, rejected.reason) == ("invalid", "rejected")
    assert standing(project) == [(OLD, "active")]
    with pytest.raises(MemrouteError, match="can't be approved"):
        project.memory.approve(proposal.id)
    with pytest.raises(MemrouteError, match="no proposal"):
        project.memory.reject(old.id)


def test_forgetting_is_proposed_once(project, old):
    proposal = project.memory.forget(old.id, reason="the pool is gone", propose=True)
    assert project.memory.forget(old.id, reason="the pool is gone", propose=True) == proposal
    assert project.memory.show(old.id).status == "active"

    ended = project.memory.approve(proposal.id)

    assert (ended.id, ended.status, "the pool is gone" in ended.reason) == (old.id, "invalid", True)
    assert project.texts() == []


def test_no_other_road_leads_an_agent_past_the_gate(project, old):
    memory = project.memory
    note = memory.remember("Some note", category="notes").entry
    gone = memory.forget(memory.remember("No PHP", category="constraint").entry.id)
    waiting = memory.remember("Use queues", category="architecture", propose=True).entry

    memory.move(old.id, category="notes", propose=True)
    memory.move(note.id, category="moat", propose=True)
    memory.reopen(gone.id, propose=True)
    memory.remember("Some note", category="moat", propose=True)
    memory.remember("Some note", supersedes=old.id, category="notes", propose=True)
    memory.remember("Use queues", category="architecture", propose=True)
    memory.move(waiting.id, category="architecture", propose=True)

    active = [(e.id, e.category) for e in memory.list() if e.status == "active"]
    assert active == [(old.id, "constraint"), (note.id, "notes")]


def test_a_person_who_says_it_too_confirms_it(project, old):
    project.memory.remember(NEW, supersedes=old.id, propose=True)

    project.memory.remember(NEW, category="constraint")

    assert standing(project) == [(NEW, "active")]


def test_the_command_line_shows_the_queue(project):
    saved = project.run("remember", "Use queues", "--category", "architecture", "--propose").stdout
    command = line_with(saved, "To confirm").partition("memroute ")[2]
    assert "list --proposed" in project.run("status").stdout
    assert "Use queues" in project.run("list", "--proposed").stdout

    assert project.run(*command.split()).stdout.startswith("Approved")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"tag": "a"}, {"tag": "b"}),
        ({"file": "a.py"}, {"file": "b.py"}),
        ({"agent": "planner"}, {"agent": "reviewer"}),
        ({"success": True}, {"failed": True}),
        ({"valid_from": "2030-01-01"}, {"valid_from": "2031-01-01"}),
        ({"valid_until": "2030-01-01"}, {"valid_until": "2031-01-01"}),
    ],
)
def test_proposals_that_differ_in_any_key_are_both_kept(project, on, first, second):
    memory = project.memory
    old = memory.remember("The database pool size is 10", category="constraint").entry

    proposed = [memory.edit(old.id, propose=True, **keys).id for keys in (first, second)]
    on("2026-12-02")
    again = [memory.edit(old.id, propose=True, **keys).id for keys in (first, second)]

    assert [entry.id for entry in memory.list(proposed=True)] == proposed == again


@pytest.mark.parametrize(
    ("start", "status"), [("2030-01-01", "scheduled"), ("2025-05-05", "active")]
)
def test_an_approved_proposal_starts_on_the_day_that_it_named(project, old, start, status):
    proposal = project.memory.edit(old.id, valid_from=start, propose=True)
    assert proposal.status == "proposed"

    approved = project.memory.approve(proposal.id)

    assert (approved.valid_from, approved.status) == (start, status)


def test_the_brief_says_when_a_proposal_would_start(project):
    project.memory.remember(NEW, category="constraint", valid_from="2030-01-01", propose=True)

    assert "unconfirmed, from 2030-01-01" in line_with(project.brief(), NEW)


def test_a_proposed_last_day_that_has_passed_ends_the_entry_once_approved(project, old, on):
    on("2026-12-10")
    proposal = project.memory.edit(old.id, valid_until="2026-12-05", propose=True)
    assert project.memory.show(old.id).status == "active"

    assert project.memory.approve(proposal.id).status == "expired"
    assert project.texts() == []
