"""Handoffs: written on purpose, or from a session's transcript."""

import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memroute import Memory, MemrouteError, NotFoundError
from memroute.hosted import HostedMemory
from memroute.hosts.claude_history import read_transcript
from memroute.hosts.events import Transcript
from support import Project, line_with

FIELDS = {
    "status": "in_progress",
    "stage": "build",
    "completed": ["schema"],
    "remaining": ["refresh endpoint", "tests,\nall of them"],
    "decisions": {"token store": "Redis: it expires keys"},
    "files_modified": ["src/auth.py"],
    "current_focus": {"file": "src/auth.py", "line": 42, "task": "rotate on use"},
    "blockers": ["no staging key"],
    "key_findings": ["clock skew is 30 s"],
    "notes": "Ask first.\n\n## Not a section\n\nStatus: rejected",
    "refs": ["#12", "ENG-7"],
}


def test_a_handoff_reads_well_and_comes_back_whole(project):
    project.git("remote", "add", "origin", "git@github.com:team/shop.git")
    given = {**FIELDS, "project": "auth", "own": {"deep": [1, None]}}

    saved = project.json("handoff", "save", "-", stdin=json.dumps(given).encode())

    assert saved == project.json("handoff", "show", "auth")
    assert {key: saved[key] for key in given} == given
    assert (saved["scope"], saved["branch"], saved["timestamp"][:10]) == (
        "private",
        "main",
        "2026-12-01",
    )
    note = Path(saved["path"]).read_text()
    assert "## Remaining\n\n- [ ] refresh endpoint\n- [ ] tests,\n  all of them\n" in note
    assert "- [#12](https://github.com/team/shop/issues/12)\n" in note
    assert (project.store.exists(), project.memory.check()) == (False, [])


def test_flags_fill_the_same_fields(project):
    flags = (
        "--remaining",
        "a",
        "--remaining",
        "b",
        "--decision",
        "db=Postgres",
        "--scope",
        "project",
    )

    saved = project.json("handoff", "save", "auth", *flags, "--focus", "src/a.py:7 fix the loop")

    assert (saved["remaining"], saved["decisions"]) == (["a", "b"], {"db": "Postgres"})
    assert saved["current_focus"] == {"file": "src/a.py", "line": 7, "task": "fix the loop"}
    assert "Remaining: a; b" in project.read("MEMORY.md")
    assert project.memory.check() == []


values = st.recursive(
    st.none()
    | st.integers()
    | st.text()
    | st.sampled_from(["[x] a", "## b", "- c", "d\n\ne", "**f**: g"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


@given(
    st.dictionaries(
        st.sampled_from([*FIELDS, "own"]), values.filter(lambda v: v is not None), min_size=1
    )
)
def test_any_value_comes_back(tmp_path, fields):
    saved = Project.fresh(tmp_path).memory.handoff_save("x", fields).to_dict()

    for key, value in fields.items():
        assert saved[key] in (value, [value])  # a lone string in a list field is its one element


def test_hand_edits_count(memory):
    path = Path(memory.handoff_save("auth", FIELDS).path)
    edited = (
        path.read_text().replace("[ ] refresh", "[x] refresh").replace("in_progress", "blocked")
    )
    path.write_bytes(
        edited.replace("## Blockers", "## Ideas\n\nmine\n\n## Blockers")
        .replace("\n", "\r\n")
        .encode()
    )

    found = memory.handoff_show("auth")

    assert (found.status, found.completed) == ("blocked", ["schema", "refresh endpoint"])
    assert (found.remaining, found.extra) == (["tests,\nall of them"], {"ideas": "mine"})


def test_saving_again_replaces_nothing_whatever_the_name(project, on):
    names = ["a/b", "a:b", "A B", "CON", "../x", "备份"]
    for name in names:
        project.memory.handoff_save(name, notes=f"first of {name}")
    project.memory.handoff_save("a/b", notes="second, with pelicans")
    on("2026-12-02")
    project.memory.handoff_save("a/b", notes="third")

    history = project.memory.handoff_list("a/b")

    assert [h.notes for h in history] == ["third", "second, with pelicans", "first of a/b"]
    assert project.memory.handoff_show("a/b") == history[0]
    assert [hit.id for hit in project.memory.search("pelicans")] == [history[1].id]
    latest = project.memory.handoff_list()
    assert sorted(h.name for h in latest) == sorted(names)
    assert all(re.fullmatch(r"[a-z0-9-]+\.md", os.path.basename(h.path)) for h in latest)


def test_the_brief_opens_with_this_branchs_unfinished_handoff(project, tmp_path, on):
    project.memory.remember("Some fact", category="moat")
    project.commit()
    project.memory.handoff_save("older", remaining="something else")
    project.memory.handoff_save("auth", FIELDS)
    on("2026-12-04")

    first_section = project.memory.load().text.split("\n## ")[1]

    assert "3 days old" in line_with(first_section, "Handoff auth (in_progress, build)")
    assert "- Focus: rotate on use in src/auth.py:42\n" in first_section
    project.git("worktree", "add", "-q", "-b", "other", str(tmp_path / "tree"))
    assert "Handoff" not in Memory(tmp_path / "tree").load().text
    with pytest.raises(NotFoundError, match="auth, older"):
        Memory(tmp_path / "tree").handoff_show()

    project.memory.handoff_save("auth", status="Done")
    assert "Handoff older" in line_with(project.memory.load().text, "Handoff")


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        (None, {"notes": "x"}, "name the work"),
        ("x", {}, "nothing"),
        ("x", {"notes": "ghp_" + "a1B2" * 9}, "credential"),
        ("x", {"notes": "the key\tAKIA" + "Q7R2" * 4}, "credential"),
        ("x", {"remaining": ["rotate\rghp_" + "a1B2" * 9]}, "credential"),
    ],
)
def test_refusals(memory, name, fields, cause):
    with pytest.raises(MemrouteError, match=cause):
        memory.handoff_save(name, fields)


def row(kind, content, **more):
    return {"type": kind, "message": {"role": kind, "content": content}, **more}


def call(call_id, name, result="ok", is_error=False, **given):
    outcome = {
        "type": "tool_result",
        "tool_use_id": call_id,
        "content": result,
        "is_error": is_error,
    }
    return [
        row("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": given}]),
        row("user", [outcome]),
    ]


@pytest.fixture
def end_session(project, tmp_path):
    def end(rows, session="a6099732-f004", event="SessionEnd"):
        transcript = tmp_path / f"{session}.jsonl"
        transcript.write_text("".join(json.dumps(one) + "\n" for one in rows) + '{"half a ro')
        given = {
            "session_id": session,
            "transcript_path": str(transcript),
            "cwd": str(project.root),
        }
        assert project.run("hook", event, stdin=json.dumps(given).encode()).stdout == ""

    return end


def test_a_session_leaves_one_automatic_handoff(project, end_session):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    rows = [
        row("user", f"Set VAT to 21%, with {token}"),
        row("user", "skill body", isMeta=True),
        row("api-request-blob", "not a prompt"),
        row("user", "<command-name>/compact</command-name>"),
        *call("1", "TaskCreate", "Task #7 created successfully", subject="Add the rate"),
        *call("2", "TaskCreate", "Task #8 created successfully", subject="Add a test"),
        *call("3", "Edit", file_path=str(project.root / "cart.py")),
        *call("4", "Write", is_error=True, file_path=str(project.root / "refused.py")),
        *call("5", "TaskUpdate", taskId="7", status="completed"),
    ]
    end_session(rows[:1], event="PreCompact")
    end_session(
        [*rows, row("assistant", [{"type": "text", "text": "The test is still to write."}])]
    )

    (found,) = project.memory.handoff_list()

    assert (found.automatic, found.asked) == (True, ["Set VAT to 21%, with [masked GitHub token]"])
    assert (found.files_modified, found.notes) == (["cart.py"], "The test is still to write.")
    assert (found.completed, found.remaining) == (["Add the rate"], ["Add a test"])
    assert token not in Path(found.path).read_text()
    assert [hit.id for hit in project.memory.search("VAT", file="cart.py")] == [found.id]
    assert not project.store.exists()


def test_a_quoted_correction_is_not_handed_on_as_a_rule(project, end_session):
    end_session([row("user", "Fix the build"), row("user", "No, we never use npm here")])

    marked = "[only said then; no rule unless a memory says so] No, we never use npm here"
    assert project.memory.handoff_list()[0].asked == ["Fix the build", marked]
    assert marked in line_with(project.memory.load().text, "npm")


def test_the_last_twenty_are_kept_and_none_displaces_one_on_purpose(project, tmp_path):
    project.memory.handoff_save("auth", FIELDS)
    for number in range(23):
        transcript = tmp_path / "t.jsonl"
        transcript.write_text(json.dumps(row("user", f"question {number}")))
        HostedMemory(project.root).handoff_session(
            f"session {number}", read_transcript(str(transcript), 60)
        )

    asked = [handoff.asked for handoff in project.memory.handoff_list()]

    assert asked == [[f"question {number}"] for number in range(22, 2, -1)] + [[]]
    brief = project.memory.load().text
    assert brief.index("Handoff auth") < brief.index("question 22")
    assert project.memory.handoff_show().name == "auth"


def test_a_session_that_did_nothing_leaves_nothing(tmp_path, end_session):
    end_session([row("user", "<local-command-stdout>bye</local-command-stdout>")])

    assert not (tmp_path / "global").exists()


def test_a_later_save_says_what_it_does_not_carry_on(project):
    project.memory.handoff_save("auth", FIELDS)

    project.memory.handoff_save("auth", remaining="tests", blockers=[])

    assert "without the decisions and key_findings" in project.warnings[0]


def test_the_end_of_a_long_reply_reaches_the_brief(project, end_session):
    reply = "Done so far. " + "Detail upon detail. " * 200 + "Next: sort by id."

    end_session([row("user", "fix the sort"), row("assistant", reply)])

    assert line_with(project.memory.load().text, "Done so far").endswith("Next: sort by id.")


def test_a_hosts_random_session_id_is_no_credential(project):
    did = Transcript(prompts=["Fix the cart"], last_words="", files={}, tasks=[], is_partial=False)

    HostedMemory(project.root).handoff_session("ses_4be1907c2ffeQz8Lm3XwT5vKd7", did)

    assert project.memory.check() == []
