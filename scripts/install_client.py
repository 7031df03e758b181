"""Install a private copy of Claude Code for tests/frontends/test_real_client.py. Needs npm."""

import shutil
import subprocess
import sys
from pathlib import Path

VERSION = "2.1.358"
# Beside the test tools: git ignores that folder, and no other user can plant a program there.
FOLDER = Path(__file__).resolve().parent.parent / ".venv-dev" / f"claude-code-{VERSION}"


def installed() -> Path | None:
    return min(FOLDER.glob("node_modules/@anthropic-ai/claude-code-*/claude"), default=None)


def install(npm: str) -> None:
    # The program comes ready in a platform package, so no install script needs to run.
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-save", "--loglevel=error"]
    package = f"@anthropic-ai/claude-code@{VERSION}"
    FOLDER.mkdir(parents=True, exist_ok=True)
    if subprocess.call([npm, "install", f"--prefix={FOLDER}", *options, package]):
        shutil.rmtree(FOLDER)


if __name__ == "__main__":
    npm = shutil.which("npm")
    if npm and not installed():
        install(npm)
    if not installed():
        sys.exit(f"Claude Code is not installed: {'npm failed' if npm else 'there is no npm'}.")
    print(installed())
