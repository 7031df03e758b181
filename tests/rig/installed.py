"""An installed `memroute` script, and the settings files that it works on."""

import json
import os
import subprocess
import sys

from memroute.hosts.table import HOSTS
from support import ROOT

EVERY_HOST = [word for name in HOSTS for word in ("--host", name)]
SETTINGS = ".claude/settings.json"


class Installed:
    """memroute as pip leaves it in a virtual environment that is not on PATH."""

    def __init__(self, environment, folder):
        self.script = environment / "bin" / "memroute"
        self.folder = folder
        put(environment / "pyvenv.cfg", "")
        code = f"import sys; sys.path.insert(0, {str(ROOT / 'router')!r})\n"
        put(self.script, f"#!{sys.executable}\n{code}from memroute.__main__ import main; main()\n")
        self.script.chmod(0o755)

    def run(self, *arguments, status=0, **environment):
        done = subprocess.run(
            [self.script, *arguments],
            cwd=self.folder,
            env=host_environment() | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run("--json", *arguments, **options).stdout)

    def actions(self, *arguments, **options):
        changes = self.json(*arguments, **options)["changes"]
        return {os.path.relpath(c["path"], self.folder): c["action"] for c in changes}


def host_environment():
    kept = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return kept | {"PATH": "/usr/bin:/bin"}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        content = json.dumps(content, indent=2) + "\n"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def tree(root):
    paths = [path for path in root.rglob("*") if not {".git", "cache"} & set(path.parts)]
    return {str(path.relative_to(root)): path.is_file() and path.read_bytes() for path in paths}
