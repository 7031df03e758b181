"""`memroute init` in the real Gemini CLI. The mock's log is what a model would have seen."""

import shutil

import pytest

from rig import moments as m
from rig.installed import put
from rig.mock_server import ADDRESS
from rig.sandbox import Sandbox, needs, program_of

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


def tool(name, **arguments):
    return {"name": name, "input": arguments}


def shell(command):
    return tool("run_shell_command", command=command)


@pytest.fixture
def gemini(project, tmp_path, monkeypatch):
    client = Gemini(tmp_path / "client", project.root)
    for name, folder in client.homes.items():
        monkeypatch.setenv(name, folder)
    m.prepare(project)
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

    run = gemini.run(
        "-p", f"No, {m.CORRECTION} Add offset pagination.", cwd=project.root, script=script
    )

    assert m.arrivals(run.contexts) == {
        m.BRIEF: 0,
        m.AT_PROMPT: 0,
        m.AT_FILE: 1,
        m.AT_COMMAND: 2,
        m.AT_FAILURE: 2,
        m.DENIED: 3,
        m.ASKED: 4,
    }
    assert not any((project.root / name).exists() for name in ("marker", "release"))
    assert "VAT is 21%" in project.texts()
    assert [entry.text for entry in project.memory.list(proposed=True)] == [m.CORRECTION]
    assert project.memory.learn().known == 1
    handoff = project.run("handoff", "show").stdout
    assert all(part in handoff for part in ("Add offset pagination", "cart.py", "half done"))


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
