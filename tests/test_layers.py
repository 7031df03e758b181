"""The import contracts in pyproject.toml catch what they are there to catch."""

import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT

LINT = "from importlinter.cli import lint_imports; raise SystemExit(lint_imports(no_cache=True))"


@pytest.mark.parametrize(
    ("file", "addition", "contract"),
    [
        ("rules/gates.py", "from memroute.store import writer", "from those below it"),
        ("frontends/background.py", "def f():\n    import memroute.recall.find", "through Memory"),
        ("text/display.py", "import subprocess", "do no I/O"),
    ],
)
def test_a_wrong_import_breaks_its_contract(tmp_path, file, addition, contract):
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    package = shutil.copytree(ROOT / "router" / "memroute", tmp_path / "memroute")
    with (package / file).open("a", encoding="utf-8") as source:
        source.write(f"\n{addition}\n")

    environment = {**os.environ, "PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", LINT], cwd=tmp_path, env=environment, capture_output=True
    )

    assert (done.returncode, f"{contract} BROKEN".encode() in done.stdout) == (1, True)
