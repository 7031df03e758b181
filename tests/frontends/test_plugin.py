"""The plugin's manifests and its launcher, from the first start on.

The builds are real but offline: the lock file names one local wheel, which lends the new
environment the packages that these tests run with.
"""

import asyncio
import hashlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import zipfile
from contextlib import contextmanager

import mcp
import pytest

import memroute
from rig.plugin import copy_plugin, files_in
from support import ROOT, TODAY

fcntl = pytest.importorskip("fcntl", reason="the launcher is for POSIX")

EVENTS = json.loads((ROOT / "hooks" / "hooks.json").read_text())["hooks"]
LAUNCHER = "${CLAUDE_PLUGIN_ROOT}/hooks/launch"


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


# Run at the first start, to link the tests' own packages in: hooks read no .pth file.
_LEND = """import importlib, os
lent, own = {!a}, os.path.dirname(__file__)
for name in set(os.listdir(lent)) - set(os.listdir(own)):
    if not name.endswith(".pth") and "memroute" not in name:
        os.symlink(os.path.join(lent, name), os.path.join(own, name))
importlib.invalidate_caches()
"""


class Plugin:
    def __init__(self, folder):
        self.folder = folder
        self.root = copy_plugin(folder / "the plugin")
        self.data = folder / 'clau"dé' / "plugins" / "data" / "memroute-memroute"
        self.launcher = self.root / "hooks" / "launch"
        self.failed = self.data / "install-failed"
        self.log = self.data / "install.log"
        self.ready = self.data / f"env-{memroute.__version__}" / "ready"
        self.wheel = folder / "lender-1-py3-none-any.whl"
        # No PATH: a host may pass next to nothing.
        self.environment = {
            "HOME": str(folder / "home"),
            "XDG_CACHE_HOME": str(folder / "cache"),
            "MEMROUTE_HOME": str(folder / "global"),
            "CLAUDE_CONFIG_DIR": str(folder / 'clau"dé'),
            "CLAUDE_PLUGIN_DATA": str(self.data),
            "MEMROUTE_PYTHON": sys.executable,
            "MEMROUTE_TODAY": TODAY,
            "PIP_CONFIG_FILE": os.devnull,
        }
        self.publish()
        digest = hashlib.sha256(self.wheel.read_bytes()).hexdigest()
        (self.root / "requirements.lock").write_text(
            f"--no-index\n--find-links {folder.as_uri()}\nlender==1 --hash=sha256:{digest}\n"
        )

    def publish(self):
        contents = {
            "lender.pth": "import lender",
            "lender.py": _LEND.format(sysconfig.get_path("purelib")),
            "lender-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: lender\nVersion: 1\n",
            "lender-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
            "lender-1.dist-info/RECORD": "",
        }
        with zipfile.ZipFile(self.wheel, "w") as wheel:
            for name, text in contents.items():
                wheel.writestr(zipfile.ZipInfo(name), text)

    def run(self, *arguments, program=None, cwd=None, stdin="", status=0, **environment):
        done = subprocess.run(
            [program or self.launcher, *arguments],
            cwd=cwd or self.folder,
            env={**self.environment, **environment},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == status, done.stderr
        return done

    def hook(self, event, cwd=None, typed="", **environment):
        given = {"hook_event_name": event, "session_id": "s", "cwd": str(cwd or self.folder)}
        given |= {"command_name": "memroute:remember", "command_args": typed}
        done = self.run("hook", event, stdin=json.dumps(given), **environment)
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")

    @contextmanager
    def held_up(self):
        """No build gets anywhere while this holds the lock."""
        self.data.mkdir(parents=True, exist_ok=True)
        lock = os.open(self.data, os.O_RDONLY)
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            os.close(lock)

    def connect(self, cwd, **options):
        server = mcp.StdioServerParameters(
            command=str(self.launcher), args=["serve"], env=self.environment, cwd=cwd
        )
        return mcp.Client(server, **options)


@pytest.fixture
def plugin(tmp_path):
    return Plugin(tmp_path)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    plugin = Plugin(tmp_path_factory.mktemp("built"))
    plugin.run("--install")
    return plugin


def test_the_manifests_name_this_version_and_the_launcher():
    manifest = json.loads((ROOT / ".claude-plugin" / "plugin.json").read_text())
    market = json.loads((ROOT / ".claude-plugin" / "marketplace.json").read_text())
    for_codex = json.loads((ROOT / ".codex-plugin" / "plugin.json").read_text())

    assert manifest["version"] == for_codex["version"] == memroute.__version__
    assert manifest["mcpServers"] == {"memroute": {"command": LAUNCHER, "args": ["serve"]}}
    assert [(market["name"], entry["name"]) for entry in market["plugins"]] == [("memroute",) * 2]
    for event, groups in EVENTS.items():
        commands = [[hook["command"], *hook["args"]] for group in groups for hook in group["hooks"]]
        assert commands == [[LAUNCHER, "hook", event]] * len(groups)


def test_a_first_start_answers_every_hook_and_builds_once_behind_them(plugin, project):
    project.memory.remember("We use JWT tokens for auth")
    before = files_in(plugin.root)

    with plugin.held_up():
        answers = {event: plugin.hook(event) for event in EVENTS}

    assert "installing its dependencies" in answers.pop("SessionStart")["systemMessage"]
    assert not any(answers.values())

    eventually(plugin.ready.exists)
    finished = plugin.ready.stat().st_mtime_ns
    plugin.run("--install")

    assert plugin.ready.stat().st_mtime_ns == finished
    brief = plugin.hook("SessionStart", project.root)["hookSpecificOutput"]["additionalContext"]
    assert "We use JWT tokens for auth" in brief
    assert files_in(plugin.root) == before


def test_a_remember_during_the_install_is_saved_after_it(plugin, project):
    secret = "ghp_" + "a1B2" * 9
    lines = [
        '"Prices are in cents" --always',
        '"VAT is 21%" --category tax',
        f'"Use {secret}"',
        "why",
    ]

    with plugin.held_up():
        good, _, refused, unquoted = (
            plugin.hook("UserPromptExpansion", project.root, line) for line in lines
        )
        kept = "".join(path.read_text() for path in plugin.data.glob("waiting/*"))
    plugin.run("--install")

    assert good["stopReason"].startswith("Kept")
    assert (refused["decision"], secret in kept, unquoted) == ("block", False, {})
    assert [(e.text, e.always) for e in project.memory.list()] == [("Prices are in cents", True)]
    notice = plugin.hook("UserPromptSubmit", project.root)["systemMessage"]
    assert f"/remember {lines[1]}\nNot saved: unknown category" in notice
    assert plugin.hook("UserPromptSubmit", project.root) == {}


def test_without_a_python_the_cause_is_said_once_and_tried_again_later(plugin):
    plugin.environment["MEMROUTE_PYTHON"] = "/bin/false"
    plugin.hook("PostToolUse")
    eventually(lambda: plugin.failed.exists() and plugin.failed.read_text())

    assert "no Python 3.11 or later" in plugin.log.read_text()
    assert "no Python 3.11 or later" in plugin.hook("UserPromptSubmit")["systemMessage"]
    assert plugin.hook("UserPromptSubmit") == {}
    assert str(plugin.log) in plugin.hook("SessionStart")["systemMessage"]
    assert "no Python 3.11 or later" in plugin.hook("UserPromptExpansion")["reason"]
    assert "no Python 3.11 or later" in plugin.run("serve", status=1).stderr

    # Any retry so far would have left the same cause, with a new date.
    first_failure = plugin.failed.stat().st_mtime_ns
    plugin.hook("PostToolUse")
    assert plugin.failed.stat().st_mtime_ns == first_failure

    os.utime(plugin.failed, (0, 0))
    plugin.hook("PostToolUse")
    eventually(lambda: plugin.failed.stat().st_mtime > 0)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_server_outlasts_a_failed_build_and_gains_its_tools(plugin, project, mode):
    plugin.wheel.unlink()
    assert "lender" in plugin.run("--install", status=1).stderr
    assert "No matching distribution found for lender" in plugin.failed.read_text()

    async def session():
        changed = asyncio.Event()

        async def hear(message):
            if getattr(message, "method", "") == "notifications/tools/list_changed":
                changed.set()

        async with plugin.connect(project.root, mode=mode, message_handler=hear) as client:
            assert (await client.list_tools()).tools == []
            plugin.publish()
            await asyncio.to_thread(plugin.run, "--install")
            await asyncio.wait_for(changed.wait(), 120)
            assert "memory_save" in [tool.name for tool in (await client.list_tools()).tools]
            await client.call_tool("memory_save", {"text": "The cart is slow on Fridays"})

    asyncio.run(session())

    assert project.texts() == ["The cart is slow on Fridays"]
    assert not plugin.failed.exists()


def test_a_new_version_or_lock_file_is_built_anew(plugin):
    plugin.run("--install")
    manifest = plugin.root / ".claude-plugin" / "plugin.json"
    manifest.write_text(manifest.read_text().replace(memroute.__version__, "99.0.0"))

    assert "installing" in plugin.run("status").stderr
    assert [folder.name for folder in plugin.data.glob("env-*")] == ["env-99.0.0"]
    assert plugin.run("status").stderr == ""

    (plugin.root / "requirements.lock").write_text("--no-index\nmissing==1 --hash=sha256:00\n")

    assert "missing==1" in plugin.run("status", status=1).stderr


def test_a_failing_uv_leaves_the_work_to_pip(plugin):
    (plugin.folder / "uv").symlink_to(shutil.which("false"))

    plugin.run("--install", PATH=str(plugin.folder))

    assert "/uv pip install" in plugin.log.read_text()
    assert "Successfully installed lender-1" in plugin.log.read_text()


def test_switched_off_it_says_and_installs_nothing(plugin):
    assert not any(plugin.hook(event, MEMROUTE_OFF="1") for event in EVENTS)
    assert plugin.run("serve", MEMROUTE_OFF="1").stdout == ""
    assert not plugin.data.exists()


def test_a_waiting_hook_takes_a_long_input_and_ends_while_the_pipe_is_open(plugin):
    command, pipe = [plugin.launcher, "hook", "PostToolUse"], subprocess.PIPE
    environment = {**plugin.environment, "MEMROUTE_OFF": "1"}

    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe) as hook:
        hook.stdin.write(json.dumps({"tool_response": "x" * 1_000_000}).encode())
        hook.stdin.flush()

        assert hook.wait(timeout=120) == 0
        assert hook.stdout.read() == b""


def test_a_data_folder_that_cannot_be_made_is_named(plugin):
    answer = plugin.hook("SessionStart", CLAUDE_PLUGIN_DATA=str(plugin.wheel / "data"))

    assert f"{plugin.wheel}/data can't be written" in answer["systemMessage"]


def test_the_command_finds_the_environment_and_ignores_the_projects_modules(built, project):
    for name in ("json.py", "click.py", "memroute.py"):
        (project.root / name).write_text("raise SystemExit('the project ran')")
    command = built.root / "bin" / "memroute"
    foreign = {"CLAUDE_PLUGIN_DATA": str(project.root / "other"), "PYTHONPATH": str(project.root)}

    done = built.run(
        "remember", "-", program=command, cwd=project.root, stdin="Run `make` first", **foreign
    )

    assert done.stderr == ""
    assert project.texts() == ["Run `make` first"]
    built.run("no-such-command", program=command, status=2)


@pytest.mark.parametrize("fault", ["raise SystemExit(2)", "def ("])
def test_an_edit_to_a_local_folder_runs_at_once_and_cannot_fail_a_hook(built, fault):
    entry = built.root / "router" / "memroute" / "__main__.py"
    source = entry.read_text()
    entry.write_text(fault)
    try:
        built.run("status", status=2 if "Exit" in fault else 1)
        built.run("hook", "UserPromptSubmit", status=0)
    finally:
        entry.write_text(source)
