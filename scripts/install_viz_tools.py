"""Install what the views' tests need: Mermaid and a browser driver from npm, and Chromium."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

PACKAGES = ("mermaid@13.0.0", "playwright-core@1.66.1")
FOLDER = Path(__file__).resolve().parent.parent / ".venv-dev" / "-".join(PACKAGES)


def chromium() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def missing() -> list[str]:
    found = {
        "Node.js": shutil.which("node"),
        "the npm packages": (FOLDER / "node_modules").is_dir(),
        "Chromium": chromium(),
    }
    return [name for name, there in found.items() if not there]


def install_packages(npm: str) -> None:
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-save", "--loglevel=error"]
    FOLDER.mkdir(parents=True, exist_ok=True)
    if subprocess.call([npm, "install", f"--prefix={FOLDER}", *options, *PACKAGES]):
        shutil.rmtree(FOLDER)


def install_chromium() -> None:
    """Only as root on Debian, as in a container. Anyone else chooses their own browser."""
    if shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.call(["apt-get", "update", "-qq"])
        subprocess.call(["apt-get", "install", "-qqy", "--no-install-recommends", "chromium"])


if __name__ == "__main__":
    if "the npm packages" in missing() and (npm := shutil.which("npm")):
        install_packages(npm)
    if not chromium():
        install_chromium()
    if missing():
        sys.exit(f"The views' tests will be skipped. Missing: {', '.join(missing())}.")
