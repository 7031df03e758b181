"""Run Windows Python on Linux, with this checkout's memroute. Needs wine and micromamba.

    python3 scripts/wine.py FOLDER scripts/try_windows.py D:/

FOLDER is scratch space, and is set up on first use, with a drive D:. The rest goes to Python.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from environment import ROOT

VERSION = "3.11"  # 3.12 does not start in Wine 8


def install(python: Path) -> None:
    """Install conda-forge's Windows Python, and Windows wheels of memroute's and pytest's needs."""
    create = ["micromamba", "create", "--yes", "--quiet", "--platform=win-64", "-c", "conda-forge"]
    places = [f"--root-prefix={python.parent / 'mamba'}", f"--prefix={python}"]
    subprocess.run([*create, *places, f"python={VERSION}"], check=True)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    # pip reads the packages' conditions as on Linux, so it would leave out colorama.
    packages = [*project["dependencies"], "colorama", "hypothesis", "pytest"]
    wheels = ["--platform=win_amd64", f"--python-version={VERSION}", "--only-binary=:all:"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--upgrade"]
    subprocess.run([*pip, f"--target={python}/Lib/site-packages", *wheels, *packages], check=True)


def as_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def run(folder: Path, arguments: list[str]) -> int:
    python, prefix = folder / "python", folder / "wine"
    if not (python / "Lib/site-packages/pytest").exists():
        install(python)
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LC_ALL": "C.UTF-8",
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",  # or Wine offers to download them
        "WINEPATH": f"{as_windows(python)};{as_windows(python / 'Library/bin')}",
        "PYTHONPATH": as_windows(ROOT / "router"),
        "PYTHONUNBUFFERED": "1",
    }
    if not prefix.exists():
        subprocess.run(["wine", "wineboot"], env=environment, capture_output=True, check=True)
        (folder / "drive_d").mkdir()
        (prefix / "dosdevices/d:").symlink_to(folder / "drive_d")
    # In Wine, Python starts only if all three streams are pipes.
    with subprocess.Popen(
        ["wine", python / "python.exe", *arguments],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
    ) as process:
        while process.stdout and (printed := process.stdout.read(4096)):
            print(printed.decode(errors="replace"), end="", flush=True)
    return process.returncode


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    if missing := [name for name in ("wine", "micromamba") if not shutil.which(name)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    sys.exit(run(Path(sys.argv[1]).resolve(), sys.argv[2:]))
