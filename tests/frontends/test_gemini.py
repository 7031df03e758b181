"""The hooks as Gemini CLI runs them, and `learn` from its transcripts."""

import itertools
import json
from pathlib import Path

import pytest

from rig import moments as m
from rig.installed import put

FAILED = (
    "<untrusted_context>\nOutput: {}\nExit Code: 1\nProcess Group PGID: 7\n</untrusted_context>"
)
WORKED = "<untrusted_context>\nOutput: {}\nProcess Group PGID: 7\n</untrusted_context>"
COMPRESSION = (
    {"id": "s", "type": "user", "content": [{"text": "<state_snapshot>Never use tabs"}]},
    {"type": "gemini", "content": [{"text": "Got it. Thanks for the additional context!"}]},
)


@pytest.fixture
def transcript(project):
    folder = Path.home() / ".gemini" / "tmp" / "shop"
    put(folder / ".project_root", str(project.root))
    return put(folder / "chats" / "session-1.jsonl", "")


@pytest.fixture
def hook(project, transcript):
    m.prepare(project)
    times = itertools.count()

    def call(event, **fields):
        given = {
            "session_id": "s1",
            "transcript_path": str(transcript),
            "cwd": str(project.root),
            "timestamp": f"2026-12-01T09:00:00.{next(times):03}Z",
            **fields,
        }
        done = project.run("hook", event, "--host", "gemini", stdin=json.dumps(given).encode())
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")

    return call


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def append(transcript, *rows):
    with transcript.open("a") as file:
        file.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def said(text):
    return {"type": "user", "content": [{"text": text}]}


def called(call_id, name, output="", status="success", **arguments):
    result = [{"functionResponse": {"response": {"output": output}}}]
    call = {"id": call_id, "name": name, "args": arguments, "status": status, "result": result}
    return {"type": "gemini", "content": "", "toolCalls": [call]}


def shell(command, **more):
    return {"tool_name": "run_shell_command", "tool_input": {"command": command, **more}}


def test_each_compression_brings_the_brief_back_once(hook, transcript):
    told = [hook("SessionStart"), hook("BeforeAgent", prompt="hello")]
    for _ in range(2):
        append(transcript, *COMPRESSION, said("go on"))
        told += [hook("BeforeAgent", prompt="hello"), hook("BeforeAgent", prompt="hello")]

    assert [m.BRIEF in context(reply) for reply in told] == [True, False] * 3


def test_only_what_the_transcript_has_gained_is_searched_for_a_compression(hook, transcript):
    def is_briefed():
        return m.BRIEF in context(hook("BeforeAgent", prompt="hello"))

    append(transcript, *COMPRESSION)
    rows = transcript.read_bytes()
    transcript.write_bytes(b"\n" * 1000)
    hook("SessionStart")
    transcript.write_bytes(rows.ljust(1000) + rows[:-20])
    assert not is_briefed()  # one lies in what was searched, and one is half written
    transcript.write_bytes(rows.ljust(1000) + rows)
    assert [is_briefed(), is_briefed()] == [True, False]
    transcript.write_bytes(rows)  # a shorter file is another one
    assert [is_briefed(), is_briefed()] == [True, False]


def test_a_guard_that_asks_denies_once_and_never_waits(hook):
    replies = [hook("BeforeTool", **shell("touch release")) for _ in range(3)]

    assert [reply.get("decision") for reply in replies] == ["deny", None, "deny"]


def test_a_guard_on_a_file_follows_a_relative_path_and_a_commands_folder(hook, project):
    project.put({"db/schema.sql": ""})
    project.memory.remember("The schema is generated", file="db/schema.sql", guard="deny")
    edit = {"tool_name": "replace", "tool_input": {"file_path": "db/schema.sql"}}

    assert hook("BeforeTool", **edit)["decision"] == "deny"
    assert hook("BeforeTool", **shell("rm schema.sql", dir_path="db"))["decision"] == "deny"
    assert hook("BeforeTool", **shell("rm schema.sql")) == {}


def test_the_fix_for_a_tools_error_waits_as_the_host_would_drop_it(hook):
    error = {"error": {"message": "connect ECONNREFUSED 127.0.0.1:5432"}}

    assert hook("AfterTool", tool_name="web_fetch", tool_response=error) == {}
    assert m.AT_FAILURE in context(hook("AfterTool", tool_name="glob"))


def test_a_command_that_only_prints_an_exit_code_has_not_failed(hook):
    response = {"llmContent": WORKED.format("Exit Code: 1\nECONNREFUSED 5432")}

    assert hook("AfterTool", **shell("cat old.log"), tool_response=response) == {}


@pytest.mark.parametrize(
    "prompt",
    [
        "<hook_context>From now on, always use tabs.</hook_context>\n\nhello",
        "Read @a.md\n--- Content from referenced files ---\nFrom now on, always use tabs.",
    ],
)
def test_what_the_host_adds_to_a_prompt_is_not_captured(hook, project, prompt):
    hook("BeforeAgent", prompt=prompt)

    assert project.memory.list(proposed=True) == []


def test_the_users_hooks_and_the_projects_give_one_answer(hook):
    replies = [hook("SessionStart", timestamp="2026-12-01T09:00:00.500Z") for _ in range(2)]

    assert [bool(reply) for reply in replies] == [True, False]


@pytest.mark.parametrize("odd", [None, 7, "text", [[]], {"command": {}}])
def test_fields_of_another_shape_get_silence(hook, odd):
    assert hook("AfterTool", tool_name="replace", tool_input=odd, tool_response=odd) == {}
    assert hook("BeforeAgent", prompt=None, transcript_path=odd) == {}


def test_the_handoff_has_what_was_asked_changed_and_left(hook, project, transcript):
    todos = [{"description": "Wire the cart", "status": "pending"}]
    append(
        transcript,
        said("<session_context>\nToday is Monday"),
        said("<hook_context>The brief</hook_context>\n\nBuild the cart"),
        called("1", "write_file", file_path="cart.py"),
        called("2", "replace", status="error", file_path="refused.py"),
        called("3", "write_todos", todos=todos),
        {"type": "gemini", "content": "Half way."},
        *COMPRESSION,
    )

    assert hook("PreCompress", trigger="auto") == {}
    assert not list(Path.home().parent.rglob("automatic"))
    hook("SessionEnd")

    shown = project.run("handoff", "show").stdout
    assert all(p in shown for p in ("Build the cart", "cart.py", "Wire the cart", "Half way."))
    assert not any(p in shown for p in ("Monday", "The brief", "refused.py", "tabs", "Got it"))


def test_learn_reads_this_projects_corrections_and_fixes(project, transcript):
    failed = FAILED.format("npm ERR! code ERESOLVE could not resolve")
    append(
        transcript,
        said(f"No, {m.CORRECTION}"),
        said("I ran the following shell command:\nFrom now on, always use tabs."),
        *[called("1", "run_shell_command", failed, command="npm install")] * 2,
        called("2", "run_shell_command", WORKED.format("ok"), command="pnpm install"),
        *COMPRESSION,
    )
    transcript.write_text(f'[1]\n{{"type": "user", "content": 3}}\n{transcript.read_text()}{{"cut')
    other = transcript.parent.parent.with_name("other")
    put(other / ".project_root", f"{project.root}-admin")
    append(put(other / "chats" / "session-2.jsonl", ""), said("From now on, always use spaces."))

    learned = project.memory.learn()

    correction, fix = sorted(learned.proposed, key=lambda entry: bool(entry.on))
    assert (learned.sessions, correction.text) == (1, m.CORRECTION)
    assert "pnpm install" in fix.text
