"""`memroute init --host codex` in the real Codex CLI. The mock's log is what a model would see."""

import json
import shutil

import pytest

from rig import moments as m
from rig.client import Client
from rig.installed import put
from rig.mock_server import ADDRESS
from rig.plugin import copy_plugin
from rig.sandbox import Sandbox, needs, obstacle

pytestmark = needs("codex")

SETTINGS = """model = "gpt-6-sol"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.daemon_auto_start = false
model_providers.mock = {{name = "mock", base_url = "{address}/v1", wire_api = "responses"}}
projects."{trusted}".trust_level = "trusted"
"""


class Codex(Sandbox):
    host = "codex"
    mock = "mock_responses.py"

    def __init__(self, folder, trusted):
        super().__init__(folder)
        put(self.home / ".codex/config.toml", SETTINGS.format(address=ADDRESS, trusted=trusted))
        self.project = trusted

    def session(self, prompt, *script, setting="hide_agent_reasoning=true"):
        # The flag stands for the review of new hooks, which only its terminal offers.
        flags = ("--dangerously-bypass-hook-trust", "--sandbox", "workspace-write", "-c", setting)
        return self.run("exec", *flags, prompt, cwd=self.project, script=script)


def tool(name, given):
    return {"name": "exec", "input": f"text(await tools.{name}({json.dumps(given)}))"}


def shell(command):
    return tool("exec_command", {"cmd": command})


@pytest.fixture
def bare(project, tmp_path, monkeypatch):
    return m.prepare_in(Codex(tmp_path / "client", project.root), project, monkeypatch)


@pytest.fixture
def codex(bare, project):
    bare.memroute(project.root, "init", "--host", "codex")
    return bare


def test_each_moment_comes_in_its_turn_and_the_session_is_handed_off(codex, project):
    run = codex.session(
        m.PROMPT,
        shell("sed -n 1,5p tax.py"),
        shell("sh check.sh"),
        shell("touch marker"),
        shell("touch release"),
        tool("apply_patch", "*** Begin Patch\n*** Add File: cart.py\n+pass\n*** End Patch"),
        "The cart is half done.",
    )

    m.assert_whole_session(project, run)


def test_the_first_request_has_the_tools_and_a_brief_of_many_bytes_is_whole(codex, project):
    rules = [f"Правило {n}: {'цены хранятся в копейках, ' * 4}склад {n}" for n in range(60)]
    project.write("constraints.md", "".join(f"- {rule}\n" for rule in rules))

    run = codex.session("hello", {"name": "exec", "input": "text(ALL_TOOLS.map(t => t.name))"})

    told = [rule for rule in rules if rule in run.contexts[0]]
    assert len("".join(told).encode()) > 10_000
    assert "mcp__memroute__memory_save" in run.context


@pytest.mark.skipif(bool(obstacle("claude")), reason=str(obstacle("claude")))
def test_what_is_remembered_in_one_client_is_in_the_others_next_session(codex, project, tmp_path):
    claude = Client(tmp_path / "other")
    claude.memroute(project.root, "init")

    saving = codex.session('$remember "Run $(touch one) first" --always')
    claude.run("-p", '/remember "Invoices are numbered by year"', cwd=project.root)

    assert saving.requests == []
    assert "Run $(touch one) first" in claude.run("-p", "hello", cwd=project.root).context
    assert "Invoices are numbered by year" in codex.session("hello").context


def test_a_lesson_is_found_by_its_clues_only_if_the_command_failed(codex, project):
    lesson = "The build failed with ERR_PNPM_OUTDATED_LOCKFILE until the lock file was renewed"
    project.write("lessons.md", f"- {lesson} <!-- on_request=true -->\n")
    project.put({"build.sh": "echo 'Error: ERR_PNPM_OUTDATED_LOCKFILE' >&2; exit $1\n"})

    run = codex.session("hello", shell("sh build.sh 0"), shell("sh build.sh 1"))

    assert [lesson in context for context in run.contexts] == [False, False, True]


def test_the_brief_comes_back_after_compaction(codex):
    run = codex.session(
        "hello", shell("true"), "SUMMARY", setting="model_auto_compact_token_limit=5"
    )

    assert "SUMMARY" in run.context
    assert run.context.count(m.BRIEF) == 1


def test_a_subagent_has_the_brief_and_what_bears_on_its_task(codex):
    task = {"task_name": "paging", "message": "Add offset pagination", "fork_turns": "none"}
    wait = {"name": "sleep", "namespace": "clock", "input": {"duration_ms": 4000}}

    run = codex.session(
        "hello there",
        {"name": "spawn_agent", "namespace": "collaboration", "input": task},
        wait,
        shell("true"),
    )

    own = [context for context in run.contexts if "hello there" not in context]
    assert set(m.arrivals(own)) == {m.BRIEF, m.AT_PROMPT}


def test_a_missing_memroute_blocks_nothing(codex, project):
    shutil.rmtree(codex.folder / "venv")

    codex.session("hello", shell("touch marker"))

    assert (project.root / "marker").exists()


def test_the_plugin_runs_only_its_hooks_for_codex_and_lets_the_prompt_through(bare, tmp_path):
    bare.run("plugin", "marketplace", "add", copy_plugin(tmp_path / "plugin"))
    bare.run("plugin", "add", "memroute@memroute")
    bare.environment["MEMROUTE_PYTHON"] = "none"  # so that it installs nothing

    (launcher,) = bare.home.rglob("launch")
    launcher.write_text(launcher.read_text().replace("\n", f'\necho "$*" >>{tmp_path}/calls\n', 1))

    run = bare.session("hello")

    assert run.context.count("memroute was not installed yet") == 1
    calls = set((tmp_path / "calls").read_text().splitlines()) - {"--install"}
    events = ("SessionStart", "UserPromptSubmit", "SessionEnd")
    assert calls == {f"hook {event} --host codex" for event in events}
