"""Cursor's hooks, with inputs of the shape that its manual gives."""

import json
import re
import subprocess

import pytest

from memroute.frontends.hooks import log
from rig.installed import Installed, host_environment, put, tree

RULE = "Never round invoice totals"
PAGING = "Offset pagination caused timeouts on big tables"
STANDING = "From now on, always write commit messages in English."


def given(project, event, **fields):
    common = {"conversation_id": "c1", "cursor_version": "2.4.0", "transcript_path": None}
    roots = {"workspace_roots": [str(project.root)]}
    return json.dumps({**common, **roots, "hook_event_name": event, **fields}).encode()


def fire(project, event, **fields):
    done = project.run("hook", event, "--host", "cursor", stdin=given(project, event, **fields))
    assert log.recent() == []
    return json.loads(done.stdout or "{}")


def after(project, tool="Grep", output="{}", **arguments):
    reply = fire(project, "postToolUse", tool_name=tool, tool_input=arguments, tool_output=output)
    return reply.get("additional_context", "")


def transcript(project, home):
    def row(role, *blocks):
        return json.dumps({"role": role, "message": {"content": blocks}})

    attached = "<attached_files>From now on, never use tabs.</attached_files>"
    rows = [
        row("user", {"type": "text", "text": f"{attached}<user_query>\n{STANDING}\n</user_query>"}),
        "{cut off",
        row("assistant", {"type": "tool_use", "name": "Write", "input": {"path": "src/tax.py"}}),
        row("assistant", {"type": "text", "text": "Half done"}),
    ]
    slug = re.sub("[^A-Za-z0-9]+", "-", str(project.root)).strip("-")
    folder = home / ".cursor" / "projects" / slug / "agent-transcripts"
    return str(put(folder / "c1" / "c1.jsonl", "\r\n".join(rows)))


def test_what_a_prompt_recalls_comes_once_with_the_next_result(project):
    project.write("notes.md", f"- {PAGING} <!-- on_request=true -->\n")

    assert fire(project, "beforeSubmitPrompt", prompt="add offset pagination") == {}
    assert [after(project).count(PAGING), after(project).count(PAGING)] == [1, 0]


def test_the_brief_comes_at_the_start_and_again_after_a_compaction(project):
    project.write("constraints.md", f"- {RULE}\n")
    assert RULE in fire(project, "sessionStart")["additional_context"]

    fire(project, "preCompact", trigger="auto")
    fire(project, "beforeSubmitPrompt", prompt="go on")

    assert RULE in after(project)


def test_a_file_and_a_command_bring_their_memories(project):
    project.put({"tax.py": ""})
    project.memory.remember(RULE, file="tax.py")
    project.memory.remember("Use pnpm here", on="npm install")

    assert RULE in after(project, "Read", file_path=str(project.root / "tax.py"))
    assert fire(project, "beforeShellExecution", command="npm install", cwd="") == {}
    assert "Use pnpm here" in after(project, "Shell", command="npm install")


@pytest.mark.parametrize("has_result", [True, False])
def test_a_failure_brings_its_fix(project, has_result):
    project.memory.remember("Start the database with make db", on_error="ECONNREFUSED 5432")
    error = "connect ECONNREFUSED 127.0.0.1:5432"

    if has_result:
        told = after(project, "Shell", json.dumps({"exitCode": 1, "stderr": error}), command="make")
    else:
        assert fire(project, "postToolUseFailure", tool_name="Shell", error_message=error) == {}
        told = after(project)

    assert "make db" in told


@pytest.mark.parametrize("guard", ["ask", "deny"])
def test_a_guard_stops_a_command(project, guard):
    project.memory.remember("Use pnpm here", on="npm install", guard=guard)

    reply = fire(project, "beforeShellExecution", command="npm i", cwd=str(project.root))

    assert reply["permission"] == guard
    assert "Use pnpm here" in reply["agent_message"]


def test_a_guard_that_asks_about_a_file_denies_once_in_the_root_that_has_it(project, tmp_path):
    project.put({"tax.py": ""})
    project.memory.remember(RULE, file="tax.py", guard="ask")
    write = {
        "tool_name": "Write",
        "tool_input": {"file_path": str(project.root / "tax.py")},
        "workspace_roots": [str(tmp_path / "other"), str(project.root)],
    }

    replies = [fire(project, "preToolUse", **write) for _ in range(2)]

    assert [reply.get("permission") for reply in replies] == ["deny", None]


def test_remember_saves_with_no_model_and_an_instruction_is_captured(project):
    reply = fire(project, "beforeSubmitPrompt", prompt=f'/remember "{RULE}"')

    assert (reply["continue"], project.texts()) == (False, [RULE])
    assert reply["user_message"].startswith("Saved")
    fire(project, "beforeSubmitPrompt", prompt=STANDING)
    assert STANDING in project.run("list", "--proposed").stdout
    assert fire(project, "beforeSubmitPrompt", prompt="/remember why that failed") == {}


def test_the_transcript_gives_a_handoff_and_what_to_learn(project, tmp_path):
    assert fire(project, "stop") == {}  # transcripts can be switched off
    fire(project, "stop", transcript_path=transcript(project, tmp_path / "home"))

    handoff = project.run("handoff", "show").stdout
    assert all(text in handoff for text in (STANDING, "src/tax.py", "Half done"))
    assert [entry["text"] for entry in project.json("learn")["proposed"]] == [STANDING]


def test_claudes_hooks_are_silent_in_cursor_once_it_has_its_own(project, tmp_path):
    project.write("constraints.md", f"- {RULE}\n")
    start = given(project, "sessionStart", session_id="c1")
    assert RULE in project.run("hook", "SessionStart", stdin=start).stdout

    Installed(tmp_path / "venv", project.root).run("init", "--host", "cursor")

    assert project.run("hook", "SessionStart", stdin=start).stdout == ""


def test_the_users_hooks_find_the_project_and_uninstall_leaves_the_rest(project, tmp_path):
    project.write("constraints.md", f"- {RULE}\n")
    theirs = {"version": 1, "hooks": {"stop": [{"command": "./notify.sh"}]}}
    file = put(tmp_path / "home" / ".cursor" / "hooks.json", theirs)
    installed, before = Installed(tmp_path / "venv", project.root), tree(tmp_path / "home")

    installed.run("init", "--host", "cursor", "--user")

    (hook,) = json.loads(file.read_text())["hooks"]["sessionStart"]
    options = {"cwd": file.parent, "env": host_environment(), "shell": True}
    start = given(project, "sessionStart")
    assert RULE in subprocess.check_output(hook["command"], input=start, **options).decode()
    checks = {check["name"]: check["status"] for check in installed.json("doctor")}
    assert checks["cursor user hooks"] == "ok"
    installed.run("uninstall", "--user")
    assert tree(tmp_path / "home") == before
