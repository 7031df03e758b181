"""What the tests of all real clients share: an empty environment, a scratch home, no network."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rig.installed import Installed
from support import ROOT, TODAY

program_of = runpy.run_path(str(ROOT / "scripts" / "install_client.py"))["installed"]
UNSHARE = shutil.which("unshare")


def obstacle(host):
    """Why a client can't be run here, if it can't."""
    if not program_of(host):
        return f"no copy of the client: run scripts/install_client.py {host}"
    if not UNSHARE:
        return "no network namespace: there is no unshare"
    tried = subprocess.run([UNSHARE, "-rn", "true"], capture_output=True, text=True)
    return f"no network namespace: {tried.stderr.strip()}" if tried.returncode else None


def needs(host):
    """The marks of a test that runs this client."""
    reason = obstacle(host)
    return [pytest.mark.client, pytest.mark.skipif(bool(reason), reason=str(reason))]


def tool(name, /, **arguments):
    """A turn of the mock's script that calls a tool."""
    return {"name": name, "input": arguments}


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
        return ["\n".join(texts_in(request)) for request in self.requests]

    @property
    def context(self):
        return self.contexts[-1]


class Sandbox:
    """One client with a home of its own. A subclass names the host and adds to `environment`."""

    host = ""
    mock = ""  # the script in this folder that plays its model, at mock_server.ADDRESS
    result = Run

    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.home.mkdir(parents=True)
        (folder / "tmp").mkdir()
        self.homes = {
            "HOME": str(self.home),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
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
            "MEMROUTE_HOOK_SECONDS": "8",  # the machine may be busy
        }

    def command(self):
        """The words that start the client."""
        return [program_of(self.host)]

    def memroute(self, cwd, *arguments):
        """Run an installed memroute, such as its `init`, with this client's home."""
        return Installed(self.folder / "venv", cwd).run(*arguments, **self.environment)

    def run(self, *arguments, cwd=None, script=()):
        return self.beside_mock([*self.command(), *arguments], cwd, script)

    def beside_mock(self, command, cwd=None, script=()):
        (self.folder / "script.json").write_text(json.dumps(list(script)))
        mock = [sys.executable, "-EsB", Path(__file__).with_name(self.mock), self.folder]
        done = subprocess.run(
            [UNSHARE, "-rn", *mock, *command],
            cwd=cwd or self.home,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        log = (self.folder / "requests.jsonl").read_text()
        return self.result(done.stdout, [json.loads(line) for line in log.splitlines()])
