"""OpenCode's adapter without the client: the bridge's inputs, its database and its plugin file."""

import json
import sqlite3
from contextlib import closing

import pytest

from memroute.frontends.hooks import log
from rig.installed import Installed, put, tree

RULE = "Never round invoice totals"
STANDING = "From now on, always write commit messages in English."
BRIDGE = ".opencode/plugins/memroute.js"
TABLES = """
    CREATE TABLE session (id, parent_id, directory, time_updated);
    CREATE TABLE message (id, time_created, data);
    CREATE TABLE part (id, message_id, session_id, time_created, data);
    CREATE TABLE todo (session_id, content, status, position);
    INSERT INTO message VALUES ('user', 1, '{"role":"user"}'), ('agent', 2, '{"role":"assistant"}');
    INSERT INTO todo VALUES ('s1', 'Add paging', 'pending', 0);"""


def fire(project, event, **fields):
    given = json.dumps({"cwd": str(project.root), "sessionID": "s1", **fields}).encode()
    done = project.run("hook", event, "--host", "opencode", stdin=given)
    assert log.recent() == []
    return json.loads(done.stdout or "{}")


def text(words, **more):
    return {"type": "text", "text": words, **more}


def ran(command, status, output=""):
    result = {"input": {"command": command}, "metadata": {"exit": status, "output": output}}
    return {"type": "tool", "tool": "bash", "state": {"status": "completed", **result}}


@pytest.fixture
def database(tmp_path):
    return put(tmp_path / "home" / ".local" / "share" / "opencode" / "opencode.db", b"")


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("edit", {"filePath": "src/tax.py", "newString": "1"}),
        ("apply_patch", {"patchText": "*** Begin Patch\n*** Update File: src/tax.py\n+1\n"}),
        ("bash", {"command": "echo 1 > tax.py", "workdir": "src"}),
    ],
)
def test_a_guard_that_asks_denies_each_kind_of_write_once(project, tool, args):
    project.put({"src/tax.py": ""})
    project.memory.remember(RULE, file="src/tax.py", guard="ask")

    first, second = (fire(project, "tool.execute.before", tool=tool, args=args) for _ in range(2))

    assert RULE in first["deny"]
    assert "deny" not in second


def test_what_comes_before_a_tool_or_with_its_error_waits_for_a_result(project):
    project.memory.remember("Use pnpm here", on="npm install")
    project.memory.remember("The docs are behind the VPN", on_error="ETIMEDOUT wiki")

    assert fire(project, "tool.error", tool="webfetch", output="connect ETIMEDOUT wiki") == {}
    assert fire(project, "tool.execute.before", tool="bash", args={"command": "npm install"}) == {}

    context = fire(project, "tool.execute.after", tool="bash", exit=0)["context"]
    assert (context.count("Use pnpm here"), context.count("behind the VPN")) == (1, 1)


def test_only_the_persons_own_words_are_captured(project):
    fire(project, "chat.message", parts=[text(STANDING, synthetic=True)])
    fire(project, "chat.message", parts=[text(STANDING, metadata={"typed": "/commit "})])
    fire(project, "chat.message", parts=[text(STANDING)], parentID="s0", agent="general")
    assert STANDING not in project.run("list", "--proposed").stdout

    assert "noted privately" in fire(project, "chat.message", parts=[text(STANDING)])["notice"]


@pytest.mark.parametrize("typed", [f'"{RULE}" --private', f'"\\"{RULE}\\" --private"'])
def test_remember_reads_the_same_from_the_terminal_and_from_run(project, typed):
    assert fire(project, "command.execute.before", command="commit", arguments=typed) == {}

    reply = fire(project, "command.execute.before", command="remember", arguments=typed)

    assert f'Saved: "{RULE}"' in reply["prompt"]
    assert [entry.scope for entry in project.memory.list()] == ["private"]


def test_sessions_give_a_handoff_and_what_to_learn(project, database):
    root, other = str(project.root), "From now on, never use tabs in this repo."
    sessions = [("s1", None, root), ("s2", "s1", root), ("s3", None, f"{root}-admin")]
    parts = [
        ("user", "s1", text(STANDING)),
        *(("user", session, text(other)) for session in ("s2", "s3")),
        ("agent", "s1", ran("python -m pytest", 127, "bash: python: command not found")),
        ("agent", "s1", ran("python3 -m pytest", 0)),
        ("agent", "s1", ["of no known shape"]),
    ]
    with closing(sqlite3.connect(database)) as tables, tables:
        tables.executescript(TABLES)
        tables.executemany("INSERT INTO session VALUES (?, ?, ?, 1e12)", sessions)
        rows = [(at, *keys, json.dumps(part)) for at, (*keys, part) in enumerate(parts)]
        tables.executemany("INSERT INTO part VALUES (?, ?, ?, 1e12, ?)", rows)

    fire(project, "session.idle")

    handoff = project.run("handoff", "show").stdout
    assert [words in handoff for words in (STANDING, "Add paging", other)] == [True, True, False]
    said, fix = (entry["text"] for entry in project.json("learn")["proposed"])
    assert said == STANDING
    assert "python3 -m pytest" in fix


def test_learn_names_a_database_that_it_cannot_read(project, database):
    database.write_text("no database " * 20)

    assert f"skipped {database}: file is not a database" in project.run("learn").stderr


def test_init_writes_the_bridge_that_doctor_checks_and_uninstall_removes(project, tmp_path):
    installed, before = Installed(tmp_path / "venv", project.root), tree(project.root)

    assert installed.actions("init", "--host", "opencode")[BRIDGE] == "created"
    assert installed.actions("init", "--host", "opencode")[BRIDGE] == "unchanged"

    checks = {check["name"]: check["status"] for check in installed.json("doctor")}
    assert checks["opencode project hooks"] == "ok"
    installed.run("uninstall")
    assert tree(project.root) == before
