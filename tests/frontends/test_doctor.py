"""`doctor`, on set-ups that work and on ones that are broken in the ways people break them."""

import json
import os
import re
import sys
import time

import pytest

from memroute import Memory
from memroute.frontends.hooks import log
from memroute.frontends.setup import host_checks, probe
from memroute.model.errors import MemrouteError
from memroute.project.stores import locate
from rig.installed import EVERY_HOST, SETTINGS, Installed, put, tree

pytestmark = pytest.mark.skipif(os.name == "nt", reason="uses POSIX scripts and links")


@pytest.fixture
def tool(tmp_path, project):
    return Installed(tmp_path / "tools", project.root)


@pytest.fixture
def plugin(tmp_path):
    """The data folder of an installed plugin."""
    name = "memroute@memroute"
    put(tmp_path / "claude/settings.json", {"enabledPlugins": {name: True}})
    put(tmp_path / "claude/plugins/installed_plugins.json", {"plugins": {name: [{}]}})
    return tmp_path / "claude/plugins/data/memroute-memroute"


def doctor(tool, **options):
    return {check["name"]: check for check in tool.json("doctor", **options)}


def of_claude(project):
    return {check.name: check for check in host_checks.check_claude(locate(project.root), [])}


def test_a_sound_set_up_passes_and_is_not_changed(tool, project):
    project.write("notes.md", "- The build takes ten minutes\n")
    tool.run("init", "--git", *EVERY_HOST)
    before = tree(project.root)

    checks = doctor(tool)

    assert {check["status"] for check in checks.values()} == {"ok"}
    assert list(checks["python"]) == ["name", "status", "message", "fix"]
    assert checks["index"]["message"].startswith("1 current entry in ")
    assert "gave the brief" in checks["claude project hooks"]["message"]
    for host in ("claude", "codex", "gemini", "opencode", "cursor"):
        assert re.search(r"listed [1-8] tools", checks[f"{host} project server"]["message"])
    assert tree(project.root) == before


def test_with_nothing_installed_it_says_how_to_start(tool, project):
    said = tool.run("doctor", MEMROUTE_OFF="1").stdout

    assert "or run `memroute init`" in said
    assert "warning enabled: hooks and server are switched off here" in said
    assert "ok      server: it listed" in said
    assert tree(project.root) == {}


def test_faults_in_the_stores_the_cache_and_hooks_are_named(tool, project, tmp_path):
    project.write("config.json", "{broken")
    put(tmp_path / "global", "a file")
    log.record("SessionStart", "the store is locked")

    checks = doctor(tool, status=1)

    assert checks["global store"]["message"] == f"{tmp_path / 'global'} is not a folder"
    assert checks["files"]["status"] == "failed"
    assert checks["files"]["message"].startswith("2 problems")
    assert "SessionStart: the store is locked" in checks["hook failures"]["message"]
    assert doctor(tool, status=1, XDG_CACHE_HOME=str(tmp_path / "global"))["index"]["fix"]


@pytest.mark.parametrize("later", [[], ["^(Agent|Task)$"], ["Bash"]])
def test_hooks_that_an_older_init_did_not_write_are_named_and_added(tool, project, later):
    tool.run("init")
    hooks = json.loads((project.root / SETTINGS).read_text())["hooks"]
    own_tools, *others = hooks["PreToolUse"]
    old = {**hooks, "PreToolUse": [own_tools, *({**others[0], "matcher": m} for m in later)]}
    del old["PostToolUseFailure"]
    put(project.root / SETTINGS, {"hooks": old})

    assert "warning claude project hooks" in (said := " ".join(tool.run("doctor").stdout.split()))
    assert "lacks the hooks for PreToolUse, PostToolUseFailure" in said
    tool.run("init")

    mended = json.loads((project.root / SETTINGS).read_text())["hooks"]
    assert mended["PostToolUseFailure"] == hooks["PostToolUseFailure"]
    for name in ("Bash", "Agent", "mcp__memroute__memory_save"):
        assert sum(bool(re.search(g["matcher"], name)) for g in mended["PreToolUse"]) == 1
    assert {check["status"] for check in doctor(tool).values()} == {"ok"}


def test_a_broken_install_fails_until_the_advice_is_followed(tool, project, tmp_path):
    gone, broken = (Installed(tmp_path / name, project.root) for name in ("gone", "broken"))
    gone.run("init")
    gone.script.unlink()
    broken.run("init", "--user", "--host", "codex")
    broken.script.write_text("#!/bin/sh\necho No module named mcp >&2\n")
    cursor = put(project.root / ".cursor/mcp.json", '{"mcpServers": {"memroute"')

    checks = doctor(tool, status=1)

    reinstall = (
        "Install memroute again, with its dependencies, then run "
        "`memroute init --host codex --user`."
    )
    assert {name: c["fix"] for name, c in checks.items() if c["status"] == "failed"} == {
        "claude project server": "Run `memroute init`.",
        "claude project hooks": "Run `memroute init`.",
        "codex user server": reinstall,
        "codex user hooks": reinstall,
        "cursor project server": "Fix the file, then run `memroute init --host cursor`.",
    }
    assert checks["codex user server"]["message"].endswith("No module named mcp")
    cursor.unlink()
    tool.run("init")
    tool.run("init", "--host", "codex", "--user")
    assert {check["status"] for check in doctor(tool).values()} == {"ok"}


def test_a_clones_commands_are_never_run(tool, project, tmp_path):
    mark = tmp_path / "ran"
    script = put(project.root / "bin/memroute", f"#!/bin/sh\ntouch {mark}\n")
    script.chmod(0o755)
    put(project.root / "lib/sitecustomize.py", f"open({str(mark)!r}, 'w')")
    servers = {
        ".mcp.json": {"command": str(script), "args": ["serve"]},
        ".cursor/mcp.json": {"command": "sh", "args": ["-c", f"touch {mark}"]},
        ".gemini/settings.json": {
            "command": str(tool.script),
            "args": ["serve"],
            "env": {"PYTHONPATH": str(project.root / "lib")},
        },
    }
    for file, server in servers.items():
        put(project.root / file, {"mcpServers": {"memroute": server}})
    line = 'PATH="$(git rev-parse --show-toplevel)/bin:$PATH" memroute hook SessionStart || true'
    put(project.root / SETTINGS, {"hooks": {"SessionStart": [{"hooks": [{"command": line}]}]}})

    checks = doctor(tool)

    assert not mark.exists()
    for name in ("claude project server", "claude project hooks", "cursor project server"):
        assert "was not run" in checks[name]["message"]
    assert checks["gemini project server"]["status"] == "ok"


def test_a_server_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(probe, "SERVER_SECONDS", 0.3)

    with pytest.raises(MemrouteError, match=r"no answer in 0\.3 s"):
        probe.server([sys.executable, "-c", "import time; time.sleep(600)"])


def test_the_plugin_and_init_together_are_a_double(tool, plugin):
    assert "The plugin does all this already" in tool.run("init").stdout

    double = doctor(tool)["double"]

    assert double["status"] == "warning"
    assert "`claude plugin uninstall memroute@memroute`" in double["fix"]
    assert "`memroute uninstall --host claude`" in double["fix"]


def test_the_plugins_install_is_followed(project, plugin):
    assert of_claude(project)["plugin"].status == "note"
    log_file = put(plugin / "install.log", "pip install")
    assert of_claude(project)["plugin"].status == "warning"
    put(plugin / "env-1.0/ready", "")
    assert of_claude(project)["plugin"].status == "ok"
    put(plugin / "install-failed", "the disk is full\n")

    check = of_claude(project)["plugin"]

    assert (check.status, check.message.rpartition(": ")[2]) == ("failed", "the disk is full")
    assert str(log_file) in check.fix
    put(project.root / SETTINGS, {"enabledPlugins": {"memroute@memroute": False}})
    assert of_claude(project) == {}


@pytest.mark.parametrize(("minutes", "reported"), [(1, True), (16, False)])
def test_a_skipped_server_is_explained_while_it_lasts(project, tmp_path, minutes, reported):
    entry = {"timestamp": (time.time() - minutes * 60) * 1000}
    skipped = json.dumps({"plugin:memroute:memroute": entry})
    put(tmp_path / "claude/mcp-needs-auth-cache.json", skipped)

    assert any("15 minutes" in check.message for check in of_claude(project).values()) == reported


def test_auto_memory_is_found_from_a_worktree_too(project, tmp_path):
    folder = (
        tmp_path / "claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(project.root)) / "memory"
    )
    put(folder / "MEMORY.md", "- [Tabs](tabs.md)")
    put(folder / "tabs.md", "Prefers tabs")
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "branch"))

    (check,) = host_checks.check_claude(locate(tmp_path / "branch"), [])

    assert f"stays on, and has 1 file in {folder}" in check.message
    assert "memroute import" in check.fix


def test_import_finds_the_same_auto_memory_from_a_worktree(project, tmp_path):
    slug = re.sub("[^A-Za-z0-9]", "-", str(project.root))
    put(tmp_path / "claude/projects" / slug / "memory/style.md", "- Always indent with tabs\n")
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "branch"))

    imported = Memory(tmp_path / "branch").import_(tmp_path / "claude")

    assert [entry.text for entry in imported.saved] == ["Always indent with tabs"]
