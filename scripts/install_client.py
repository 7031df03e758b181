"""Install the tests' own copies of the agent clients: those named, or all. Needs npm."""

import shutil
import subprocess
import sys
from pathlib import Path

# Beside the test tools: git ignores that folder, and no other user can plant a program there.
TOOLS = Path(__file__).resolve().parent.parent / ".venv-dev"
# Each host's pinned package, and where its program lies under node_modules.
CLIENTS = {
    "claude": ("@anthropic-ai/claude-code@2.1.358", "@anthropic-ai/claude-code-*/claude"),
    "codex": ("@openai/codex@0.177.3", "@openai/codex-*/vendor/*/bin/codex"),
    "opencode": ("opencode-ai@1.19.5", "opencode-*-*/bin/opencode"),
    "gemini": ("@google/gemini-cli@0.72.0", "@google/gemini-cli/bundle/gemini.js"),
    "copilot": ("@github/copilot@1.0.102", "@github/copilot-*/copilot"),
}


def folder_of(host: str) -> Path:
    return TOOLS / CLIENTS[host][0].rpartition("/")[2].replace("@", "-")


def installed(host: str) -> Path | None:
    return min(folder_of(host).glob(f"node_modules/{CLIENTS[host][1]}"), default=None)


def install(npm: str, host: str) -> None:
    # Each program comes ready in its package, so no install script needs to run.
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-save", "--loglevel=error"]
    folder = folder_of(host)
    folder.mkdir(parents=True, exist_ok=True)
    if subprocess.call([npm, "install", f"--prefix={folder}", *options, CLIENTS[host][0]]):
        shutil.rmtree(folder)


if __name__ == "__main__":
    npm, hosts = shutil.which("npm"), sys.argv[1:] or list(CLIENTS)
    if unknown := set(hosts) - set(CLIENTS):
        sys.exit(f"Unknown client {min(unknown)}: use {', '.join(CLIENTS)}.")
    for host in hosts:
        if npm and not installed(host):
            install(npm, host)
        print(installed(host) or f"{host}: {'npm failed' if npm else 'there is no npm'}")
    sys.exit(not all(map(installed, hosts)))
