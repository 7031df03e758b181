"""Learning from transcripts in Claude Code's form."""

import json
import os
import re
from pathlib import Path

import pytest

from memroute import MemrouteError, UsageError
from memroute.hosts.claude_history import read_transcript
from support import Project

RULE = "From now on, write commit messages in the imperative."
OTHER = "Never push to main."
FIX = "`pytest` failed; `uv run pytest` worked instead"


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}, **more}


def mid_turn(prompt, kind="human"):
    queued = {"type": "queued_command", "prompt": prompt, "origin": {"kind": kind}}
    return {"type": "attachment", "attachment": queued}


def ran(command, output="", failed=False):
    call = {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": command, "content": output, "is_error": failed}
    return [{"type": "assistant", "message": {"content": [call]}}, user([result])]


def session(folder, name, *rows, day="2026-11-20"):
    slug = re.sub("[^A-Za-z0-9]", "-", str(folder))
    path = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", slug, f"{name}.jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    common = {"cwd": str(folder), "timestamp": f"{day}T12:00:00.000Z"}
    lines = (row if isinstance(row, bytes) else json.dumps(common | row).encode() for row in rows)
    path.write_bytes(b"\n".join(lines) + b"\n")
    return path


def learned(project, **options):
    return sorted(entry.text for entry in project.memory.learn(**options).proposed)


def test_instructions_and_fixes_become_private_proposals(project):
    failure = ran("pytest", "Exit code 1\nNo module named 'yaml'", failed=True)
    session(project.root, "a", user(f"Fix the cart. {RULE}"), *failure, *ran("uv run pytest"))

    preview = project.json("learn", "--dry-run")
    assert project.texts() == []
    result = project.json("learn")

    assert (result["sessions"], result["known"], result["dry_run"]) == (1, 0, False)
    assert [e["id"] for e in preview["proposed"]] == [e["id"] for e in result["proposed"]]
    rule, fix = result["proposed"]
    assert (rule["text"], rule["valid_from"], fix["text"]) == (RULE, "2026-11-20", FIX)
    assert (fix["on"], fix["on_error"]) == (["pytest"], ["No module named yaml"])
    for entry in (rule, fix):
        assert (entry["scope"], entry["status"]) == ("private", "proposed")
        assert "captured" in entry["tags"]
    project.memory.approve(fix["id"])
    assert [e.text for e in project.memory.recall_error("No module named 'yaml'")] == [FIX]
    assert "0 private memories from 1 session; 2 already known" in project.run("learn").stdout


@pytest.mark.parametrize(
    "decide",
    [
        lambda memory, id: memory.reject(id),
        lambda memory, id: memory.forget(id, purge=True),
        lambda memory, id: memory.edit(id, "Something else"),
        lambda memory, id: memory.move(id, scope="project"),
    ],
)
def test_what_was_decided_does_not_come_back(project, decide):
    session(project.root, "a", user(RULE))
    decide(project.memory, project.memory.learn().proposed[0].id)

    again = project.memory.learn()

    assert (again.proposed, again.known) == ([], 1)


def test_other_wordings_are_one_proposal_and_one_rejection(project):
    session(project.root, "a", user(RULE), user(RULE))
    session(project.root, "b", user("Always write commit messages in the imperative"))

    (entry,) = project.memory.learn().proposed
    project.memory.reject(entry.id)

    assert (entry.seen, learned(project)) == (2, [])


def test_one_undo_takes_it_all_back(project):
    session(project.root, "a", user(RULE), user("I prefer short answers"))
    assert len(learned(project)) == 2

    project.memory.undo()

    assert project.texts() == []


def test_a_fork_does_not_say_it_again(project):
    for name in "ab":
        session(project.root, name, user(RULE, uuid="175c5a49"))

    assert [entry.seen for entry in project.memory.learn().proposed] == [1]


NOT_THE_PERSON = [
    user(OTHER, isMeta=True),
    user(OTHER, isSidechain=True),
    user(OTHER, isCompactSummary=True),
    user(OTHER, origin={"kind": "task-notification"}),
    user(f"<bash-input>echo. {OTHER}</bash-input>"),
    user(f"<bash-stdout>\n{OTHER}"),
    mid_turn(OTHER, "task-notification"),
    *ran("cat RULES", OTHER),
    {"type": "assistant", "message": {"content": OTHER}, "role": "user"},
]


def test_only_what_a_person_typed_counts_mid_turn_too_and_in_the_handoff(project):
    path = session(project.root, "a", user("Hello"), mid_turn(RULE), *NOT_THE_PERSON)

    assert learned(project) == [RULE]
    assert read_transcript(str(path), 60).prompts == ["Hello", RULE]


def test_a_bad_line_costs_that_line(project):
    whole = json.dumps(user("Always squash commits")).encode()
    odd = [b'["user"]', b'\xff"user"\0', b'{"type": "user", "message": 3}', b"[" * 9999 + b'"user"']
    odd += [user(None), user([3, {"type": "tool_result"}]), {"attachment": "queued_command"}]
    huge = b"x" * (8 << 20) + whole
    session(project.root, "a", whole[:-9], user(RULE, timestamp=7), *odd, huge, user(OTHER))

    assert learned(project) == [RULE, OTHER]


def test_subfolders_and_worktrees_belong_to_the_project_and_neighbours_do_not(project, tmp_path):
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "tree"))
    session(project.root / "admin", "a", user(RULE))
    session(tmp_path / "tree", "b", user(OTHER))
    session(tmp_path / "shop-admin", "c", user("Always squash commits"))

    assert learned(project, dry_run=True) == [RULE, OTHER]
    assert learned(Project(tmp_path / "shop-admin")) == ["Always squash commits"]


def test_since_goes_by_each_rows_day(project):
    session(project.root, "a", user(RULE), user(OTHER, timestamp="2026-11-25T12:00:00Z"))
    session(project.root, "b", user("Hello"))

    result = project.memory.learn(since="2026-11-23")

    assert ([entry.text for entry in result.proposed], result.sessions) == ([OTHER], 1)
    with pytest.raises(UsageError, match="--since"):
        project.memory.learn(since="soon")


def test_a_long_list_comes_in_parts_with_progress(project):
    path = session(project.root, "a", *(user(f"Never deploy to host{n}") for n in range(103)))
    steps = []

    first = learned(project, on_progress=lambda *step: steps.append(step))

    assert (len(first), len(learned(project))) == (100, 3)
    assert "stopped at 100" in project.warnings[0]
    assert steps == sorted(steps)
    assert steps[-1] == (path.stat().st_size,) * 2


def test_with_nothing_to_read_it_says_so(project, tmp_path):
    assert "no agent session" in project.run("learn").stdout
    with pytest.raises(MemrouteError, match="no project"):
        Project(tmp_path / "home", git=False).memory.learn()


def test_one_undo_takes_back_all_that_was_learned_and_it_can_be_learned_again(project, memory):
    memory.remember("Prices are in cents", private=True)
    session(project.root, "a", user(RULE), user(OTHER))
    proposed = learned(project)

    assert sorted(entry.text for entry in memory.undo().removed) == proposed == [RULE, OTHER]
    assert project.texts() == ["Prices are in cents"]
    assert learned(project) == proposed
