"""Run the tests that need no agent client or browser on the newest Python. Arguments go to pytest.

That Python comes from conda-forge if micromamba is installed, or else is a `python3.N` on PATH.
It is kept in .venv-dev/newest/; delete that folder to get a later release.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from environment import ROOT, prepare
from run_tests import tools

FOLDER = ".venv-dev/newest"
# The `semantic` extra, whose wheels come months after a new Python. Its tests skip without it.
SEMANTIC = ("huggingface-hub", "numpy", "onnxruntime", "tokenizers")
SELECTION = "not client and not browser"


def from_conda_forge() -> list[Path]:
    """Install conda-forge's latest Python once, and return its folder of programs, if any."""
    prefix = ROOT / FOLDER / "conda-forge"
    if not prefix.exists() and (micromamba := shutil.which("micromamba")):
        options = ["--yes", "--quiet", f"--prefix={prefix}", "--channel=conda-forge"]
        if subprocess.call([micromamba, "create", *options, "python"]):
            print("micromamba could not install Python, so only PATH is searched.", flush=True)
            shutil.rmtree(prefix, ignore_errors=True)
    return [prefix / "bin"] if prefix.exists() else []


def newer_pythons(folders: list[Path]) -> dict[int, Path]:
    """Find each working `python3.N` that is newer than the running Python, keyed by N."""
    found: dict[int, Path] = {}
    for program in (path for folder in folders for path in folder.glob("python3.*")):
        version = re.fullmatch(r"python3\.(\d+)", program.name)
        if version and int(version[1]) > sys.version_info.minor and can_make_venv(program):
            found.setdefault(int(version[1]), program)
    return found


def can_make_venv(python: Path) -> bool:
    """Rule out a version manager's idle shim, and a system Python packaged without pip."""
    probe = [str(python), "-c", "import ensurepip, venv"]
    return os.access(python, os.X_OK) and not subprocess.run(probe, capture_output=True).returncode


def main() -> int:
    tools()  # first, because reinstalling .venv-dev/ empties it
    pythons = newer_pythons([*from_conda_forge(), *map(Path, os.get_exec_path())])
    if not pythons:
        print(
            f"No Python newer than 3.{sys.version_info.minor} was found, so no tests ran on one. "
            "Install micromamba, or put a newer python3.N on PATH."
        )
        return 0
    minor = max(pythons)
    print(f"Testing on Python 3.{minor}, from {pythons[minor]}", flush=True)
    programs = prepare(
        f"{FOLDER}/3.{minor}", "requirements-dev.lock", str(pythons[minor]), SEMANTIC
    )
    arguments = ["-m", SELECTION, *(sys.argv[1:] or ["--numprocesses=auto", "-q"])]
    return subprocess.call([programs / "python", "-m", "pytest", *arguments], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
