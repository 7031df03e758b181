"""The plugin inside the real Claude Code client. The mock's log is what a model would have seen."""

import os
import subprocess
import sys

import pytest

from rig.client import Client
from rig.plugin import copy_plugin
from rig.sandbox import needs, texts_in
from support import Project

pytestmark = needs("claude")

TOOL = "mcp__plugin_memroute_memroute__memory_"
ALLOW_SAVES = f"--allowedTools={TOOL}save"
LESSON = "Offset pagination caused timeouts on big tables"


def call(tool, **arguments):
    return {"name": TOOL + tool, "input": arguments}


def bash(command):
    return {"name": "Bash", "input": {"command": command}}


def install(folder):
    client, plugin = Client(folder), copy_plugin(folder / "plugin")
    client.run("plugin", "marketplace", "add", plugin)
    client.run("plugin", "install", "memroute@memroute")
    return client, plugin


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    client, plugin = install(tmp_path_factory.mktemp("client"))
    # Outside the namespace, since it downloads. The client's own runs then find it finished.
    settings = {"CLAUDE_PLUGIN_DATA": str(client.data), "MEMROUTE_PYTHON": sys.executable}
    launch = [plugin / "hooks" / "launch", "--install"]
    subprocess.run(launch, env={**os.environ, **client.homes, **settings}, check=True)
    # On a busy machine, -p would go ahead without a server that is slow to start.
    client.environment["CLAUDE_CODE_MCP_STARTUP_WAIT_MS"] = "30000"
    return client


@pytest.mark.parametrize("manifest", ["marketplace.json", "plugin.json"])
def test_the_plugin_is_valid(client, manifest):
    path = client.folder / "plugin" / ".claude-plugin" / manifest

    assert "Validation passed" in client.run("plugin", "validate", "--strict", path).output


def test_remember_saves_with_no_model_and_the_next_run_knows(client, project):
    text = "Run $(touch one) and `touch two` before $PORT is set"

    saving = client.run("-p", f'/remember "{text}"', cwd=project.root)

    assert saving.requests == []
    assert "Saved" in saving.output
    assert "stopped by hook" not in saving.output
    assert project.texts() == [text]
    assert sorted(path.name for path in project.root.iterdir()) == [".git", ".memory"]
    assert text in client.run("-p", "hello", cwd=project.root).context


def test_remember_without_quotes_goes_to_the_model(client, project):
    run = client.run("-p", "/remember why that failed", cwd=project.root)

    assert "<typed>why that failed</typed>" in run.context
    assert project.texts() == []


def test_a_failed_approach_is_in_the_brief_once(client, project):
    client.run("-p", f'/remember --failed "{LESSON}"', cwd=project.root)

    context = client.run("-p", "add offset pagination", cwd=project.root).context

    assert [entry.outcome for entry in project.memory.list()] == ["failed"]
    assert context.count(LESSON) == 1


def test_a_prompt_brings_up_a_failed_approach_that_the_brief_left_out(client, project, on):
    on("2026-01-01")
    project.memory.remember(LESSON, failed=True)
    crowd = (
        f"- Mirror {n} lost its lock <!-- id=m{n:07} valid_from=2026-11-01 outcome=failed -->\n"
        for n in range(200)
    )
    project.write("lessons.md", project.read("lessons.md") + "\n## Mirrors\n\n" + "".join(crowd))

    unrelated = client.run("-p", "hello", cwd=project.root).context
    related = client.run("-p", "add offset pagination", cwd=project.root).context

    assert "lost its lock" in unrelated
    assert LESSON not in unrelated
    (warning,) = [line for line in related.splitlines() if LESSON in line]
    assert warning.startswith(f"- Avoid: {LESSON}")


def test_a_subagent_starts_with_what_bears_on_its_task(client, project):
    project.write("notes.md", f"- {LESSON} <!-- on_request=true -->\n")
    task = {"description": "Paging", "prompt": "add offset pagination"}

    run = client.run("-p", "hello", cwd=project.root, script=[{"name": "Agent", "input": task}])

    told = ["\n".join(texts_in(request["messages"])) for request in run.requests]
    assert [text.count(LESSON) for text in told if "may bear on this task" in text] == [1]


def test_an_adopted_cursor_rule_comes_with_a_matching_file_and_not_before(client, project):
    rule = "Handlers must return problem details"
    project.put({".cursor/rules/api.mdc": f"---\nglobs: api/**/*.py\n---\n- {rule}\n"})
    files = ["web/cart.py", "api/orders.py", "api/refunds.py"]
    project.put(dict.fromkeys(files, "pass\n"))
    project.memory.adopt()
    script = [{"name": "Read", "input": {"file_path": str(project.root / f)}} for f in files]

    run = client.run("-p", "hello", cwd=project.root, script=script)

    assert [context.count(rule) for context in run.contexts] == [0, 0, 1, 1]


def test_no_line_of_an_adopted_claude_md_arrives_twice(client, project):
    rules = {
        "CLAUDE.md": "Never round invoice totals",
        "docs/money.md": "Prices must be stored in cents",
        ".claude/rules/git.md": "Never push to the release branch",
        ".cursorrules": "Refunds must be approved by two people",
    }
    project.put({file: f"- {rule}\n" for file, rule in rules.items()})
    both = f"- {rules['CLAUDE.md']}\n"
    project.put({"CLAUDE.md": f"{both}\n@docs/money.md\n", "AGENTS.md": both})
    project.memory.adopt()

    context = client.run("-p", "How do we round invoice totals?", cwd=project.root).context

    assert [context.count(rule) for rule in rules.values()] == [1, 1, 1, 1]


@pytest.mark.parametrize("line", ["sh check.sh", "sh check.sh 2>&1 | tail -3"])
def test_a_failed_command_brings_its_fix(client, project, line):
    fix = "The tests need the database from make db"
    project.memory.remember(fix, on_error="ECONNREFUSED 5432")
    project.put({"check.sh": "echo 'Error: connect ECONNREFUSED 127.0.0.1:5432' >&2; exit 1\n"})
    script = [bash("cat check.sh"), bash(line), bash(line)]

    run = client.run("-p", "hello", "--allowedTools=Bash", cwd=project.root, script=script)

    assert [context.count(fix) for context in run.contexts] == [0, 0, 1, 1]


def test_a_denied_command_does_not_run_and_the_model_reads_why(client, project):
    typed = '/remember "Markers are made by the build" --on "touch marker" --guard deny'
    arming = client.run("-p", typed, cwd=project.root)
    script = [bash("cd . && touch marker"), bash("touch other"), bash("touch marker")]

    run = client.run("-p", "hello", "--allowedTools=Bash", cwd=project.root, script=script)

    assert "Guard armed" in arming.output
    assert [failed for failed, _ in run.results] == [True, False, True]
    assert [(project.root / name).exists() for name in ("marker", "other")] == [False, True]
    (entry,) = project.memory.list()
    assert f"{entry.text} [id {entry.id}" in run.results[0][1]


def test_a_guard_that_asks_holds_back_a_write_that_was_allowed(client, project):
    project.memory.remember("Lock files are generated", file="*.lock", guard="ask")
    given = {"file_path": str(project.root / "uv.lock"), "content": "x"}
    script = [{"name": "Write", "input": given}]

    run = client.run("-p", "hello", "--allowedTools=Write", cwd=project.root, script=script)

    ((failed, reason),) = run.results
    assert (failed, (project.root / "uv.lock").exists()) == (True, False)
    assert "Lock files are generated" in reason


def test_a_correction_is_a_private_proposal_and_once_approved_the_next_run_knows(
    client, project, monkeypatch
):
    for name, folder in client.homes.items():
        monkeypatch.setenv(name, folder)
    said = "we never store prices as floats."

    correcting = client.run("-p", f"No, {said} Fix the cart.", cwd=project.root)

    (entry,) = project.memory.list(proposed=True)
    assert (entry.text, entry.scope, entry.status) == (said, "private", "proposed")
    assert entry.id in correcting.context
    assert project.git("status", "--porcelain") == ""
    assert project.memory.learn().known == 1  # it reads the client's own transcript
    # That run's handoff quotes the prompt too, so the memory is known by its id.
    assert entry.id not in client.run("-p", "hello", cwd=project.root).context
    project.memory.approve(entry.id)
    assert f"{said} [id {entry.id}" in client.run("-p", "hello", cwd=project.root).context


def test_the_server_saves_and_finds(client, project):
    text = "Prices are stored in cents"
    script = [call("save", text=text, user_asked=True), call("search", query="prices")]

    run = client.run("-p", "hello", ALLOW_SAVES, cwd=project.root, script=script)

    (save_failed, saved), (search_failed, found) = run.results
    assert (save_failed, search_failed) == (False, False)
    (entry,) = project.memory.list()
    assert entry.text == text
    assert os.path.basename(entry.path) in saved
    assert entry.id in found
    assert text in found


def test_a_search_needs_no_permission_and_a_save_does(client, project):
    project.memory.remember("Prices are stored in cents")
    script = [call("search", query="prices"), call("save", text="VAT is 21%")]

    run = client.run("-p", "hello", "--permission-mode=default", cwd=project.root, script=script)

    (search_failed, found), (save_failed, refusal) = run.results
    assert (search_failed, save_failed) == (False, True)
    assert "Prices are stored in cents" in found
    assert "permission" in refusal
    assert project.texts() == ["Prices are stored in cents"]


def test_a_save_follows_the_agent_into_another_project(client, project, tmp_path):
    other = Project(tmp_path / "warehouse")
    script = [bash(f"cd {other.root}"), call("save", text="Pallets are counted on Mondays")]
    options = (ALLOW_SAVES, "--allowedTools=Bash(cd *)", f"--add-dir={other.root}")

    client.run("-p", "hello", *options, cwd=project.root, script=script)

    assert other.texts() == ["Pallets are counted on Mondays"]
    assert not project.store.exists()


def test_the_agents_shell_has_the_command(client, project):
    project.memory.remember("Prices are stored in cents")
    script = [bash("memroute search prices")]

    run = client.run(
        "-p", "hello", "--allowedTools=Bash(memroute *)", cwd=project.root, script=script
    )

    ((failed, found),) = run.results
    assert not failed
    assert "Prices are stored in cents" in found


def test_before_the_install_a_session_works_and_remember_is_kept(tmp_path, project):
    client, _ = install(tmp_path / "fresh")
    client.environment["PIP_RETRIES"] = client.environment["UV_HTTP_RETRIES"] = "0"

    saving = client.run("-p", '/remember "Prices are stored in cents"', cwd=project.root)
    talking = client.run("-p", "hello", cwd=project.root)

    assert saving.requests == []
    assert "Kept" in saving.output
    assert talking.output.strip() == "ok"
    assert "no memory has been loaded" in talking.context
