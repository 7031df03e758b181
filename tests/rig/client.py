"""The real Claude Code client, with an empty environment, a scratch home and no network."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

from support import ROOT, TODAY

PROGRAM = runpy.run_path(str(ROOT / "scripts" / "install_client.py"))["installed"]()
UNSHARE = shutil.which("unshare")
MOCK = Path(__file__).with_name("mock_api.py")


def obstacle():
    """Why the client can't be run here, if it can't."""
    if not PROGRAM:
        return "no copy of the client: run scripts/install_client.py"
    if not UNSHARE:
        return "no network namespace: there is no unshare"
    tried = subprocess.run([UNSHARE, "-rn", "true"], capture_output=True, text=True)
    return f"no network namespace: {tried.stderr.strip()}" if tried.returncode else None


def texts_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for part in value for text in texts_in(part)]
    return [value] if isinstance(value, str) else []


class Run:
    """What one run printed, and what it sent to the model."""

    def __init__(self, output, requests):
        self.output = output
        self.requests = requests

    @property
    def contexts(self):
        """All that the model had been told, at each request."""
        return ["\n".join(texts_in(request["messages"])) for request in self.requests]

    @property
    def context(self):
        return self.contexts[-1]

    @property
    def results(self):
        """Each tool call's result, as (failed, text)."""
        contents = [message["content"] for message in self.requests[-1]["messages"]]
        return [
            (block.get("is_error", False), "\n".join(texts_in(block["content"])))
            for content in contents
            if isinstance(content, list)
            for block in content
            if block["type"] == "tool_result"
        ]


class Client:
    def __init__(self, folder):
        self.folder = folder
        self.config = folder / "home" / ".claude"
        self.data = self.config / "plugins" / "data" / "memroute-memroute"
        (folder / "home").mkdir(parents=True)
        (folder / "tmp").mkdir()
        self.homes = {
            "HOME": str(folder / "home"),
            "CLAUDE_CONFIG_DIR": str(self.config),
            "XDG_CACHE_HOME": str(folder / "cache"),
            "MEMROUTE_HOME": str(folder / "global"),
        }
        self.environment = {
            **self.homes,
            "PATH": "/usr/bin:/bin",
            "TMPDIR": str(folder / "tmp"),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "MEMROUTE_TODAY": TODAY,
            "MEMROUTE_PYTHON": sys.executable,
            "ANTHROPIC_API_KEY": "dummy-key-for-the-mock-api",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def run(self, *arguments, cwd=None, script=()):
        (self.folder / "script.json").write_text(json.dumps(list(script)))
        done = subprocess.run(
            [UNSHARE, "-rn", sys.executable, "-I", MOCK, self.folder, PROGRAM, *arguments],
            cwd=cwd or self.folder / "home",
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        log = (self.folder / "requests.jsonl").read_text()
        return Run(done.stdout, [json.loads(line) for line in log.splitlines()])
