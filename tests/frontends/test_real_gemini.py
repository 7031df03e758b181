"""`memroute init` in the real Gemini CLI. The mock's log is what a model would have seen."""

import shutil

import pytest

from rig import moments as m
from rig.installed import put
from rig.mock_server import ADDRESS
from rig.sandbox import Sandbox, needs, program_of, tool

pytestmark = needs("gemini")


class Gemini(Sandbox):
    host = "gemini"
    mock = "mock_gemini.py"

    def __init__(self, folder, trusted):
        super().__init__(folder)
        self.environment |= {
            "GEMINI_API_KEY": "dummy-key-for-the-mock-api",
            "GOOGLE_GEMINI_BASE_URL": ADDRESS,
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        put(self.home / ".gemini" / "settings.json", settings)
        put(self.home / ".gemini" / "trustedFolders.json", {str(trusted): "TRUST_FOLDER"})

    def command(self):
        return [shutil.which("node"), program_of(self.host), "--yolo"]


def shell(command):
    return tool("run_shell_command", command=command)


@pytest.fixture
def gemini(project, tmp_path, monkeypatch):
    client = m.prepare_in(Gemini(tmp_path / "client", project.root), project, monkeypatch)
    client.memroute(project.root, "init", "--host", "gemini")
    return client


def test_each_moment_comes_in_its_turn_and_the_session_is_handed_off(gemini, project):
    script = [
        tool("read_file", file_path="tax.py"),
        shell("sh check.sh"),
        shell("touch marker"),
        shell("touch release"),
        tool("write_file", file_path="cart.py", content="pass\n"),
        tool("mcp_memroute_memory_save", text="VAT is 21%", wait_for_previous=True),
        "The cart is half done.",
    ]

    run = gemini.run("-p", m.PROMPT, cwd=project.root, script=script)

    m.assert_whole_session(project, run)
    assert "VAT is 21%" in project.texts()


def test_a_subagent_has_the_brief_and_what_bears_on_its_task(gemini, project):
    script = [tool("invoke_agent", agent_name="generalist", prompt="Add offset pagination")]

    run = gemini.run("-p", "hello", cwd=project.root, script=script)

    assert m.arrivals(run.contexts[1:2]) == {m.BRIEF: 0, m.AT_PROMPT: 0}
    assert "Your task:\n\nAdd offset pagination" in run.contexts[1]


def test_remember_saves_with_no_model(gemini, project):
    run = gemini.run("-p", '/remember "Run $(touch one) first" --always', cwd=project.root)

    assert run.requests == []
    assert "Run $(touch one) first" in project.texts()


def test_a_missing_memroute_blocks_nothing(gemini, project):
    shutil.rmtree(gemini.folder / "venv")

    gemini.run("-p", "hello", cwd=project.root, script=[shell("touch marker")])

    assert (project.root / "marker").exists()
