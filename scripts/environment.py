"""Making a virtual environment in the checkout from the lock files, with Python alone."""

import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def prepare(
    name: str, lock: str, python: str = sys.executable, without: Sequence[str] = ()
) -> Path:
    """Make an environment with exactly a lock file's versions, and return its folder of programs.

    The packages named in `without` are left out. An environment that is up to date is kept.
    """
    folder = ROOT / name
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    # A pin runs from the package's name over its indented hashes.
    pins = re.split(r"(?m)^(?=\w)", (ROOT / lock).read_text(encoding="utf-8"))
    requirements = "".join(pin for pin in pins if pin.partition("==")[0] not in without)
    wanted = hashlib.sha256(requirements.encode()).hexdigest()
    installed = folder / "installed.txt"
    if not installed.exists() or installed.read_text() != f"{wanted} {folder}":
        print(f"Installing dependencies into {name}/ ...", flush=True)
        subprocess.run([python, "-m", "venv", "--clear", folder], check=True)
        listed = folder / "requirements.txt"
        listed.write_text(requirements, encoding="utf-8")
        pip(programs, "--no-deps", f"--requirement={listed}")
        installed.write_text(f"{wanted} {folder}")
    return programs


def pip(programs: Path, *arguments: str) -> None:
    quiet = ("--quiet", "--disable-pip-version-check")
    subprocess.run([programs / "python", "-m", "pip", "install", *quiet, *arguments], check=True)
