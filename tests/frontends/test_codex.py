"""Codex CLI's hooks and set-up without the client, and what any host's bad input gets."""

import json
import tomllib

import pytest

from memroute.frontends.hooks import log
from rig import moments as m
from rig.installed import Installed, put, tree

PATCH = "*** Begin Patch\r\n*** Update File: a.py\r\n*** Move to: {}\r\n+x\r\n*** End Patch"


@pytest.fixture
def hook(project):
    m.prepare(project)

    def call(event, **fields):
        given = json.dumps({"session_id": "s1", "cwd": str(project.root), **fields})
        return project.run("hook", event, "--host", "codex", stdin=given.encode()).stdout

    return call


@pytest.fixture
def tool(project, tmp_path):
    return Installed(tmp_path / "venv", project.root)


def ran(command, output="", name="Bash"):
    return {"tool_name": name, "tool_input": {"command": command}, "tool_response": output}


def test_a_guard_that_asks_denies_each_first_try_and_lets_the_second_run(hook):
    first, second, third = (hook("PreToolUse", **ran("touch release")) for _ in range(3))

    assert json.loads(first)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert m.ASKED in first and "ask the user" in first
    assert "permissionDecision" not in second
    assert third == first


@pytest.mark.parametrize(
    "call",
    [
        ran(PATCH.format("gen/b.py"), name="apply_patch"),
        ran("*** Begin Patch\n*** Delete File: gen/b.py\n*** End Patch", name="apply_patch"),
        ran(f"apply_patch <<'EOF'\n{PATCH.format('gen/b.py')}\nEOF"),
    ],
)
def test_a_guard_stops_a_patch_that_touches_its_files(project, hook, call):
    project.memory.remember("The generator writes these", file="gen/", guard="deny")

    assert '"deny"' in hook("PreToolUse", **call)
    assert hook("PreToolUse", **ran(PATCH.format("b.py"), name="apply_patch")) == ""


def test_with_no_exit_code_an_error_is_explained_unless_a_file_was_only_shown(hook):
    error = "connect ECONNREFUSED 127.0.0.1:5432"

    assert hook("PostToolUse", **ran("cat old.log", error)) == ""
    assert m.AT_FAILURE in hook("PostToolUse", **ran("make test", error))


def test_a_file_is_recalled_when_it_is_shown_and_not_when_it_is_named(hook):
    assert hook("PostToolUse", **ran("ls tax.py | head")) == ""
    assert m.AT_FILE in hook("PostToolUse", **ran("nl -ba tax.py | sed -n 1,9p"))


def test_learn_reads_only_this_projects_sessions_with_a_person(project, tmp_path):
    def session(name, prompt, **opening):
        item = {"type": "UserMessage", "content": [{"type": "text", "text": prompt}]}
        rows = [{"cwd": str(project.root), **opening}, {"type": "item_completed", "item": item}]
        text = "".join(json.dumps({"payload": row}) + "\n" for row in rows) + '[]\n{"payload": {"ty'
        put(tmp_path / f"home/.codex/sessions/2026/12/01/{name}.jsonl", text)

    session("ours", "From now on, always run the linter first.")
    session("other", "From now on, always use tabs.", cwd=f"{project.root}-admin")
    session("subagent", "From now on, always be brief.", source={"subagent": {}})

    learned = project.memory.learn()

    assert learned.sessions == 1
    assert ["run the linter" in entry.text for entry in learned.proposed] == [True]


@pytest.mark.parametrize(
    ("arguments", "given", "cause"),
    [
        (["SessionStart", "--host", "emacs"], {"cwd": "."}, "unknown host 'emacs'"),
        (["SessionStart", "--host"], {"cwd": "."}, "unknown host ''"),
        (["--host=codex", "Sneeze"], {"cwd": "."}, "unknown event for the host codex"),
        (["Sneeze"], {"cwd": "."}, "unknown event for the host claude"),
        (["SessionStart"], {"sessionId": "s"}, "none of Claude Code's keys"),
        (["SessionStart", "--host", "codex"], {"cwd": 7}, "no `cwd`"),
        (["PreToolUse", "--host", "codex"], {"cwd": "."}, "no `tool_name`"),
    ],
)
def test_an_unknown_host_event_or_shape_is_silent_and_logged(project, arguments, given, cause):
    project.memory.remember(m.BRIEF)

    done = project.run("hook", *arguments, stdin=json.dumps(given).encode())

    assert (done.stdout, done.stderr) == ("", "")
    assert [cause in failure.cause for failure in log.recent()] == [True]


@pytest.mark.parametrize(("own", "grace"), [("", 0), ("mcp_optional_startup_grace_ms = 9\n", 9)])
def test_init_has_codex_wait_for_the_server_unless_the_user_has_chosen(tool, project, own, grace):
    config = put(project.root / ".codex/config.toml", f"#:schema x\n{own}[tui]\nx = 1\n")
    before = tree(project.root)

    tool.run("init", "--host", "codex")

    assert config.read_text().startswith("#:schema")
    assert tomllib.loads(config.read_text())["mcp_optional_startup_grace_ms"] == grace
    tool.run("uninstall", "--host", "all")
    assert tree(project.root) == before


def test_init_names_the_other_hosts_and_all_sets_up_just_those(tool, project, tmp_path):
    (tmp_path / "home/.codex").mkdir()
    (project.root / ".cursor").mkdir()

    plain, every = tool.json("init"), tool.json("init", "--host", "all")

    assert {change["host"] for change in plain["changes"]} == {"claude"}
    assert any("Also found: Codex CLI, Cursor." in note for note in plain["notes"])
    assert {change["host"] for change in every["changes"]} == {"claude", "codex", "cursor"}
    assert "Also found" not in tool.run("init").stdout
    skipped = "Not found, so skipped: Gemini CLI, Copilot CLI, OpenCode."
    assert [any(skipped in note for note in r["notes"]) for r in (plain, every)] == [False, True]
    named = tool.run("init", "--host", "all", "--host", "gemini").stdout
    assert "skipped: Copilot CLI, OpenCode." in named


def test_all_leaves_claude_code_to_its_plugin_even_with_no_other_host(tool, tmp_path):
    name = "memroute@memroute"
    put(tmp_path / "claude/settings.json", {"enabledPlugins": {name: True}})
    put(tmp_path / "claude/plugins/installed_plugins.json", {"plugins": {name: [{}]}})

    result = tool.json("init", "--host", "all")

    assert result["changes"] == []
    assert "Claude Code is skipped, as it has the plugin." in result["notes"]
