"""Installing into the work folder. What has not changed since the last run is kept."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .figures import FailedError, require, say
from .sandbox import Sandbox, remove

_LONGEST_STEP = 1200
_NOT_SHIPPED = shutil.ignore_patterns(
    ".git", ".venv*", ".*_cache", ".hypothesis", "__pycache__", "bench", "dist", "tests"
)


@dataclass(frozen=True)
class Build:
    """memroute as users get it: from a wheel, and as a plugin."""

    environment: Path
    plugin: Path
    plugin_data: Path
    # The same interpreter with no packages, whose .pth files would slow the yardstick.
    bare_python: Path

    def time_bare_start(self, sandbox: Sandbox) -> float:
        """The seconds that `python -c pass` takes just now."""
        return sandbox.run([self.bare_python, "-c", "pass"]).seconds


class Installer:
    def __init__(self, work: Path, python: str | None, node: str | None) -> None:
        self.work = work
        self._python, self._node = python, node
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", "")])
        self._uv = shutil.which("uv", path=path)
        variables = {
            # The home is a scratch one, but the user's mirrors and certificates still apply.
            "XDG_CONFIG_HOME": str(Path.home() / ".config"),
            "NPM_CONFIG_USERCONFIG": str(Path.home() / ".npmrc"),
            **os.environ,
            "PATH": path,
            "MEMROUTE_PYTHON": sys.executable,
            "MEMROUTE_OFF": "",
            "PYTHONPATH": "",
            "CLAUDE_PLUGIN_DATA": str(work / "memroute" / "plugin-data"),
        }
        self._sandbox = Sandbox(work / "installer", _LONGEST_STEP, variables=variables)

    def memroute(self, source: Path) -> Build:
        """From one copy of the checkout, so that edits during the run change nothing."""
        say("installing memroute")
        folder, run = self.work / "memroute", self._sandbox.run
        plugin, environment, bare = folder / "plugin", folder / "env", folder / "bare"
        require((source / "hooks" / "launch").exists(), f"{source} is no checkout of memroute")
        require(source not in self.work.parents, "the work folder must be outside the checkout")
        remove(plugin)
        shutil.copytree(source, plugin, ignore=_NOT_SHIPPED)
        lock = plugin / "requirements.lock"
        with _unless_kept(environment, sys.version + lock.read_text()) as is_needed:
            if is_needed:
                self._venv(sys.executable, environment)
                self._pip(environment, "--require-hashes", "--no-deps", "--requirement", lock)
        self._venv(sys.executable, bare)

        remove(folder / "wheel")
        build = (sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder / "wheel")
        run(["env", f"--chdir={plugin}", *build])
        self._pip(environment, "--no-deps", "--force-reinstall", *(folder / "wheel").glob("*.whl"))

        data = folder / "plugin-data"
        for ready in data.glob("env-*/ready"):
            ready.unlink()  # or the new copy would have no bytecode
        run([plugin / "hooks" / "launch", "--install"])
        return Build(environment, plugin, data, bare / "bin" / "python")

    def from_pypi(self, name: str, requirement: str) -> Path:
        folder = self.work / "peers" / name
        with _unless_kept(folder, requirement) as is_needed:
            if is_needed:
                self._venv(self._python_3_12(), folder)
                self._pip(folder, requirement)
        return folder

    def from_npm(self, name: str, package: str) -> Path:
        folder, node = self.work / "peers" / name, self.node()
        with _unless_kept(folder, package) as is_needed:
            if is_needed:
                path = os.pathsep.join([str(node.parent), self._sandbox.variables["PATH"]])
                options = ("--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder)
                self._sandbox.run(["env", f"PATH={path}", "npm", "install", *options, package])
        return folder

    def node(self) -> Path:
        command = [self._node or "node", "-p", "process.versions.node + ' ' + process.execPath"]
        version, path = self._sandbox.run(command).output.strip().split(" ", 1)
        require(int(version.split(".")[0]) >= 22, f"Node {version} is older than 22; use --node")
        return Path(path)

    def _python_3_12(self) -> str:
        python = self._python or "python3.12"
        try:
            self._sandbox.run([python, "-c", "import sys; assert sys.version_info >= (3, 12)"])
        except FailedError:
            raise FailedError(f"{python} is no Python 3.12 that runs; use --python") from None
        return python

    def _venv(self, python: str, folder: Path) -> None:
        self._sandbox.run([python, "-m", "venv", "--clear", "--without-pip", folder])

    def _pip(self, environment: Path, *arguments: str | Path) -> None:
        python = environment / "bin" / "python"
        if self._uv:
            pip = [self._uv, "pip", "install", "--compile-bytecode", "--python", str(python)]
        else:
            pip = [sys.executable, "-m", "pip", "--python", str(python), "install"]
        self._sandbox.run([*pip, *arguments])


@contextmanager
def _unless_kept(folder: Path, wanted: str) -> Iterator[bool]:
    """The receipt is written last, so an install that was cut short is made again."""
    receipt = folder / "installed"
    is_needed = not (receipt.exists() and receipt.read_text() == wanted)
    if is_needed:
        say(f"installing into {folder}")
        remove(folder)
    yield is_needed
    receipt.write_text(wanted)


def size_of(folder: Path) -> int:
    """Bytecode counts and the interpreter does not, for every system alike."""
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sum(os.lstat(path).st_size for path in paths)
