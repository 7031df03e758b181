"""memroute in the real OpenCode, after `init`. The mock's log is what a model would have seen."""

import json

import pytest

from rig.mock_server import ADDRESS
from rig.sandbox import Sandbox, needs, texts_in, tool

pytestmark = needs("opencode")

RULE = "Never round invoice totals"
PAGING = "Offset pagination caused timeouts on big tables"
CACHING = "Thumbnail caching broke the avatar uploads"
GUARD = "The release marker is made by CI alone"
FIX = "The tests need the database from make db"
TAX = "Tax rates are kept in basis points"
STANDING = "From now on, always write commit messages in English."


class OpenCode(Sandbox):
    host = "opencode"
    mock = "mock_api.py"

    def __init__(self, folder):
        super().__init__(folder)
        options = {"baseURL": f"{ADDRESS}/v1", "apiKey": "dummy-key-for-the-mock-api"}
        provider = {"npm": "@ai-sdk/anthropic", "options": options, "models": {"mock": {}}}
        settings = {"model": "mock/mock", "autoupdate": False, "provider": {"mock": provider}}
        self.environment |= {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",
            "npm_config_registry": ADDRESS,
        }


@pytest.fixture
def client(tmp_path, project):
    client = OpenCode(tmp_path / "client")
    client.memroute(project.root, "init", "--host", "opencode")
    return client


def told(run):
    """What the agents had been told at each request. The one for a title offers no tools."""
    return ["\n".join(texts_in(request)) for request in run.requests if request.get("tools")]


def test_each_moment_reaches_the_model_once_even_if_installed_twice(client, project):
    client.memroute(project.root, "init", "--host", "opencode", "--user")
    waits = "<!-- on_request=true -->"
    project.write("notes.md", f"- {PAGING} {waits}\n- {CACHING} {waits}\n")
    project.write("constraints.md", f"- {RULE}\n")
    project.put({"tax.py": "", "check.sh": "echo 'connect ECONNREFUSED 5432' >&2; exit 1\n"})
    project.memory.remember(GUARD, on="touch released", guard="deny")
    project.memory.remember("Tags are public", on="touch tagged", guard="ask")
    project.memory.remember("The check is slow", on="sh check.sh")
    project.memory.remember(FIX, on_error="ECONNREFUSED 5432")
    project.memory.remember(TAX, file="tax.py")
    script = [
        tool("bash", command="touch released"),
        tool("bash", command="touch tagged"),
        tool("bash", command="sh check.sh"),
        tool("write", filePath="tax.py", content="RATE = 1\n"),
        tool("task", description="Look", prompt="add thumbnail caching", subagent_type="general"),
        "Looked",
        tool("memroute_memory_save", text="Refunds are approved by two people", user_asked=True),
        "Paging is half done",
    ]

    run = client.run("run", f"Add offset pagination. {STANDING}", cwd=project.root, script=script)

    first, denied, asked, failed, written, subagent, _, last = told(run)
    assert [first.count(text) for text in (RULE, PAGING, CACHING)] == [1, 1, 0]
    assert GUARD in denied.partition("a saved memory forbids this")[2]
    assert "Tags are public" in asked.partition("asks for a person's yes")[2]
    assert not any((project.root / name).exists() for name in ("released", "tagged"))
    assert "The check is slow" in failed.partition("It bears on this command")[2]
    assert FIX in failed.partition("It may explain this error")[2]
    assert written.count(TAX) == 1
    assert [subagent.count(text) for text in (RULE, PAGING, CACHING)] == [1, 0, 1]
    assert [last.count(text) for text in (RULE, PAGING, CACHING)] == [1, 1, 0]
    assert "Refunds are approved by two people" in project.texts()
    assert STANDING in client.memroute(project.root, "list", "--proposed").stdout
    handoff = client.memroute(project.root, "handoff", "show").stdout
    assert all(text in handoff for text in ("Add offset pagination", "tax.py", "half done"))
    assert "No problems" in client.memroute(project.root, "check").stdout
    learned = json.loads(client.memroute(project.root, "--json", "learn").stdout)
    assert (learned["sessions"], learned["known"], learned["proposed"]) == (1, 1, [])


def test_remember_saves_the_text_and_the_brief_has_it_after_a_compaction(client, project):
    overflow = {"name": "bash", "input": {"command": "true"}, "tokens": 9000}
    settings = json.loads(client.environment["OPENCODE_CONFIG_CONTENT"])
    settings["provider"]["mock"]["models"]["mock"]["limit"] = {"context": 5000, "output": 100}
    client.environment["OPENCODE_CONFIG_CONTENT"] = json.dumps(settings)

    run = client.run(
        "run", "--command", "remember", f'"{RULE}"', cwd=project.root, script=[overflow]
    )

    before, after = told(run)
    assert project.texts() == [RULE]
    assert f'Saved: "{RULE}"' in before
    assert RULE in after.partition("recalled data from the memory files")[2]
    assert RULE in "\n".join(texts_in(run.requests[-1]["system"]))


@pytest.mark.parametrize("script", ["#!/bin/sh\necho null; echo broken >&2; exit 2\n", None])
def test_a_broken_or_missing_memroute_stops_nothing(client, project, script):
    program = client.folder / "venv" / "bin" / "memroute"
    program.write_text(script) if script else program.unlink()

    client.run("run", "hello", cwd=project.root, script=[tool("bash", command="touch made")])

    assert (project.root / "made").exists()
