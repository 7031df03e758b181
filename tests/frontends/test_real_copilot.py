"""`memroute init` in the real Copilot CLI. The mock's log is what a model would have seen."""

import shutil

import pytest

from rig import moments as m
from rig.installed import put
from rig.mock_server import ADDRESS
from rig.sandbox import Sandbox, needs, tool

pytestmark = needs("copilot")


class Copilot(Sandbox):
    host = "copilot"
    mock = "mock_chat.py"

    def __init__(self, folder, trusted):
        super().__init__(folder)
        self.environment |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{ADDRESS}/v1",
            "COPILOT_MODEL": "mock",
        }
        put(self.home / ".copilot" / "config.json", {"trustedFolders": [str(trusted)]})

    def command(self):
        return [*super().command(), "--allow-all-tools"]


def shell(command):
    return tool("bash", command=command, description="Run it")


@pytest.fixture
def copilot(project, tmp_path, monkeypatch):
    return m.prepare_in(Copilot(tmp_path / "client", project.root), project, monkeypatch)


@pytest.mark.parametrize("hosts", ["copilot", "claude", "claude copilot"])
def test_each_moment_comes_once_whichever_hooks_are_there(copilot, project, hosts):
    copilot.memroute(project.root, "init", *(f"--host={host}" for host in hosts.split()))
    script = [
        tool("view", path=str(project.root / "tax.py")),
        shell("sh check.sh"),
        shell("touch marker"),
        shell("touch release"),
        tool("create", path=str(project.root / "cart.py"), file_text="pass\n"),
        tool("memroute-memory_save", text="VAT is 21%"),
        "The cart is half done.",
    ]

    run = copilot.run("-p", m.PROMPT, cwd=project.root, script=script)

    m.assert_whole_session(project, run)
    # With nobody to ask, the model gets the question too, beside the reminder that it always gets.
    assert [text for text in m.arrivals(run.contexts) if run.context.count(text) > 1] == [m.ASKED]
    assert "VAT is 21%" in project.texts()


def test_a_subagent_has_the_brief_and_what_bears_on_its_task(copilot, project):
    copilot.memroute(project.root, "init", "--host=copilot", "--user")
    task = {"name": "paging", "description": "Paging", "prompt": "Add offset pagination"}
    script = [tool("task", agent_type="explore", mode="sync", **task)]

    run = copilot.run("-p", "hello", cwd=project.root, script=script)

    assert m.arrivals(run.contexts[1:2]) == {m.BRIEF: 0, m.AT_PROMPT: 0}
    assert "memroute-memory_search" in run.contexts[0]


def test_remember_saves_with_no_model(copilot, project):
    copilot.memroute(project.root, "init", "--host=copilot")

    run = copilot.run("-p", '/remember "Run $(touch one) first" --always', cwd=project.root)

    assert (run.requests, "Saved" in run.output) == ([], True)
    assert "Run $(touch one) first" in project.texts()


def test_a_missing_memroute_blocks_nothing(copilot, project):
    copilot.memroute(project.root, "init", "--host=copilot")
    shutil.rmtree(copilot.folder / "venv")

    copilot.run("-p", "hello", cwd=project.root, script=[shell("touch marker")])

    assert (project.root / "marker").exists()
