"""Hold the MCP connection while the environment is built. Usage: stand_in.py FOLDER

A server that is silent for 30 s, or exits, is skipped by the host for 15 minutes. So when the build
is slow or has failed, this answers as a server with no tools, and hands over to the real one when
it can. Standard library only: the SDK is among the things being installed.
"""

import json
import os
import select
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO, Any

ROOT = Path(__file__).resolve().parent.parent
SERVE = [str(ROOT / "hooks" / "launch"), "serve"]
# Leaves the real server half of the host's 30 s to start in.
WAIT_SECONDS = 15
POLL_SECONDS = 0.2
PROTOCOLS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
METHOD_NOT_FOUND = -32601

Message = dict[str, Any]


def is_ready(folder: Path) -> bool:
    try:
        ready = folder / "ready"
        return (
            (folder / "bin" / "python").exists()
            and ROOT.samefile(os.fsdecode(ready.read_bytes()).removesuffix("\n"))
            and ready.stat().st_mtime_ns >= (ROOT / "requirements.lock").stat().st_mtime_ns
        )
    except OSError:
        return False


def wait_for_build(folder: Path) -> None:
    if os.environ.get("MEMROUTE_OFF", "").lower() not in ("", "0", "false", "no"):
        return
    deadline = time.monotonic() + WAIT_SECONDS
    failed = folder.parent / "install-failed"
    while not (is_ready(folder) or failed.exists() or time.monotonic() > deadline):
        time.sleep(POLL_SECONDS)


def send(stream: IO[bytes], message: Message) -> None:
    stream.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    stream.flush()


def answer(request: Message, version: str) -> Message:
    """Answer as a server with no tools. A refused `server/discover` leads to `initialize`."""
    match request["method"]:
        case "initialize":
            asked = request.get("params", {}).get("protocolVersion")
            result = {
                "protocolVersion": asked if asked in PROTOCOLS else PROTOCOLS[-1],
                "capabilities": {"tools": {"listChanged": True}},
                "serverInfo": {"name": "memroute", "version": version},
            }
            return {"result": result}
        case "tools/list":
            return {"result": {"tools": []}}
        case "ping":
            return {"result": {}}
    return {"error": {"code": METHOD_NOT_FOUND, "message": "memroute is not installed yet"}}


def stand_in(folder: Path) -> Message | None:
    """Answer until the environment is ready. Returns the client's greeting, if it has sent one."""
    greeting = None
    # Unbuffered, so that whatever is not answered here is left for the real server.
    with open(0, "rb", buffering=0, closefd=False) as client:
        while not is_ready(folder):
            if not select.select([client], [], [], POLL_SECONDS)[0]:
                continue
            if not (line := client.readline()):
                sys.exit(0)
            try:
                request = json.loads(line)
                reply = {"id": request["id"], **answer(request, folder.name.removeprefix("env-"))}
            except (ValueError, LookupError, TypeError, AttributeError):
                continue  # A notification, or nothing that can be answered.
            send(sys.stdout.buffer, reply)
            if request["method"] == "initialize":
                greeting = request
    return greeting


def hand_over(greeting: Message) -> int:
    """Greet the real server in the client's words, then pass everything on in both directions."""
    server = subprocess.Popen(SERVE, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    requests, replies = server.stdin, server.stdout
    assert requests and replies
    send(requests, greeting)
    replies.readline()
    send(requests, {"method": "notifications/initialized"})
    send(sys.stdout.buffer, {"method": "notifications/tools/list_changed"})

    def forward() -> None:
        with requests:
            while chunk := os.read(0, 65536):
                requests.write(chunk)
                requests.flush()

    threading.Thread(target=forward, daemon=True).start()
    for line in replies:
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()
    return server.wait()


def main(folder: Path) -> None:
    wait_for_build(folder)
    if greeting := stand_in(folder):
        sys.exit(hand_over(greeting))
    os.execv(SERVE[0], SERVE)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
