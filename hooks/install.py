"""Build the plugin's Python environment. Usage: install.py FOLDER

The environment holds the locked dependencies and points at the plugin's own source, so a local
folder that is edited or pulled never runs stale code. Standard library only.
"""

import fcntl
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REQUIREMENTS = ROOT / "requirements.lock"
STEP_SECONDS = 600

# Importing proves the environment, and compiles just the modules that are used.
WARM_UP = """
import compileall, os
import click, jinja2, markdown_it, mcp.server.mcpserver, yaml
import memroute.frontends.cli.app, memroute.memory
compileall.compile_dir(os.path.dirname(memroute.__file__), quiet=1)
"""


class BuildError(Exception):
    pass


class Build:
    """The building of one environment, with its log."""

    def __init__(self, folder: Path, lock: int) -> None:
        self.folder = folder
        self.lock = lock
        self.python = folder / "bin" / "python"
        self.ready = folder / "ready"
        self.installed = folder / REQUIREMENTS.name
        self.log = folder.parent / "install.log"

    def is_finished(self) -> bool:
        """Tell whether the environment is ready, by the launcher's test."""
        return (
            self.python.exists()
            and built_for(self.folder) == ROOT
            and self.ready.stat().st_mtime_ns >= REQUIREMENTS.stat().st_mtime_ns
        )

    def make(self) -> None:
        self.log.write_text(f"{time.ctime()}: building {self.folder}\n", errors="replace")
        self.ready.unlink(missing_ok=True)
        wanted = REQUIREMENTS.read_bytes()
        if not (self.python.exists() and read(self.installed) == wanted):
            self.install_dependencies()
        # Until the environment is proved, a retry must not take it for a whole one.
        self.installed.unlink(missing_ok=True)
        self.link_source()
        self.run(self.python, "-I", "-c", WARM_UP)
        self.installed.write_bytes(wanted)
        self.mark_ready()

    def install_dependencies(self) -> None:
        locked = ("--require-hashes", "--no-deps", "--requirement", str(REQUIREMENTS))
        if uv := shutil.which("uv"):
            try:
                self.create()
                self.run(uv, "pip", "install", "--python", self.python, *locked)
                return
            except BuildError:
                pass  # pip may know of a mirror or a certificate that uv doesn't.
        self.create()
        # Borrowing this Python's pip saves seconds, and Debian's Python has no ensurepip.
        if importlib.util.find_spec("pip"):
            pip = [sys.executable, "-I", "-m", "pip", "--python", str(self.python)]
        else:
            self.run(self.python, "-I", "-m", "ensurepip")
            pip = [str(self.python), "-I", "-m", "pip"]
        quiet = ("--disable-pip-version-check", "--no-input")
        self.run(*pip, "install", *quiet, "--no-user", "--no-compile", *locked)

    def create(self) -> None:
        self.run(sys.executable, "-I", "-m", "venv", "--clear", "--without-pip", self.folder)

    def link_source(self) -> None:
        """Point the environment at the plugin's source, and keep the bytecode out of the plugin."""
        packages = next(self.folder.glob("lib/*/site-packages"))
        source, bytecode = str(ROOT / "router"), str(self.folder / "bytecode")
        line = f"import sys; sys.path.insert(0, {source!a}); sys.pycache_prefix = {bytecode!a}\n"
        (packages / "memroute.pth").write_text(line)

    def mark_ready(self) -> None:
        draft = self.ready.with_suffix(".new")
        draft.write_bytes(os.fsencode(ROOT) + b"\n")
        # A lock file dated in the future must not make the environment look old for ever.
        if (changed := REQUIREMENTS.stat().st_mtime) > time.time():
            os.utime(draft, (changed + 2, changed + 2))
        draft.replace(self.ready)

    def run(self, *command: str | Path) -> None:
        with self.log.open("ab", buffering=0) as log:
            log.write(os.fsencode(f"$ {shlex.join(map(str, command))}\n"))
            start = log.tell()
            try:
                status = subprocess.call(
                    command,
                    stdout=log,
                    stderr=log,
                    cwd=self.folder.parent,
                    timeout=STEP_SECONDS,
                    # A step that outlives this process still keeps other builds out.
                    pass_fds=[self.lock],
                )
            except subprocess.TimeoutExpired:
                raise BuildError(f"a step took over {STEP_SECONDS // 60} minutes") from None
        if status:
            output = read(self.log)[start:].decode(errors="replace")
            raise BuildError(cause_in(output) or f"{command[0]} ended with status {status}")


def read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def built_for(folder: Path) -> Path | None:
    """Read which plugin folder an environment runs, or None if it is not finished."""
    name = os.fsdecode(read(folder / "ready")).removesuffix("\n")
    return Path(name) if name else None


def cause_in(output: str) -> str:
    """Pick out of an installer's output the line that says why it failed."""
    # pip's last line blames the package when the network is at fault.
    if "Retrying (" in output and "No matching distribution" in output:
        return "the package index can't be reached"
    if "No module named ensurepip" in output or "ensurepip is disabled" in output:
        return f"{sys.executable} has no pip (install pip or uv)"
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if line.lower().startswith("error")]
    return (errors or lines or [""])[-1][:300].rstrip(".")


def remove_unused(current: Path) -> None:
    """Remove other environments, except those of plugin folders that a session may still use."""
    for folder in current.parent.glob("env-*"):
        root = built_for(folder)
        if folder != current and (root in (None, ROOT) or not (root and root.exists())):
            shutil.rmtree(folder, ignore_errors=True)


def main(folder: Path) -> int:
    failed = folder.parent / "install-failed"
    lock = os.open(folder.parent, os.O_RDONLY)
    asked = time.time()
    fcntl.flock(lock, fcntl.LOCK_EX)
    build = Build(folder, lock)
    if not build.is_finished():
        # The hooks that queued behind a failing build must not each repeat it.
        if failed.exists() and asked < failed.stat().st_mtime <= time.time():
            return 1
        try:
            build.make()
        except (BuildError, OSError) as error:
            failed.write_text(f"{error}\n", encoding="utf-8", errors="replace")
            return 1
        remove_unused(folder)
    failed.unlink(missing_ok=True)
    failed.with_suffix(".told").unlink(missing_ok=True)
    subprocess.call([sys.executable, "-I", ROOT / "hooks" / "waiting.py", "save", folder.parent])
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute()))
