"""Running an installed command as a host would, in a scratch project with a memory of its own."""

import contextlib
import json
import os
import queue
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from typing import IO, Any

from memroute import __version__
from memroute.hosts import claude
from memroute.model.errors import MemrouteError
from memroute.model.store import STORE_NAME
from memroute.text.display import clip

# As long as Claude Code waits for each.
HOOK_SECONDS = 10.0
SERVER_SECONDS = 30.0

_MEMORY = "The doctor's sample memory"
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "memroute doctor", "version": __version__},
}


def hook(argv: list[str]) -> str:
    """Run the session-start hook and say how it went. Raise MemrouteError if no brief comes."""
    with _running([*argv, "hook", claude.SESSION_START], HOOK_SECONDS) as child:
        child.send(claude.sample_session_start(child.project))
        child.close_input()
        while _MEMORY not in child.read_line():
            pass
        return f"a session start gave the brief in {child.seconds:.1f} s"


def server(argv: list[str]) -> str:
    """Start the server and say how it went. Raise MemrouteError if it lists no tools."""
    with _running([*argv, "serve"], SERVER_SECONDS) as child:
        child.request("initialize", _HELLO)
        child.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        tools = child.request("tools/list", {}).get("tools", [])
        if not any(tool.get("name") == "memory_save" for tool in tools):
            raise MemrouteError("it does not list the tool memory_save")
        return f"it listed {len(tools)} tools in {child.seconds:.1f} s"


class _Child:
    """A running command, to exchange lines of JSON with until its time is up."""

    def __init__(
        self, process: subprocess.Popen[bytes], project: str, errors: IO[bytes], limit: float
    ) -> None:
        assert process.stdin and process.stdout
        self.project = project
        self._input, self._errors, self._limit = process.stdin, errors, limit
        self._started = time.monotonic()
        # Through a thread, since Windows can't wait on a pipe with a time limit.
        self._lines: queue.Queue[bytes] = queue.Queue()
        threading.Thread(target=self._read, args=[process.stdout], daemon=True).start()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def send(self, message: dict[str, Any]) -> None:
        with contextlib.suppress(OSError):  # it has ended, and `read_line` will say why
            self._input.write(json.dumps(message).encode() + b"\n")
            self._input.flush()

    def close_input(self) -> None:
        with contextlib.suppress(OSError):
            self._input.close()

    def read_line(self) -> str:
        try:
            line = self._lines.get(timeout=max(0, self._limit - self.seconds))
        except queue.Empty:
            raise MemrouteError(f"it gave no answer in {self._limit:g} s") from None
        if not line:
            self._errors.seek(0)
            last = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise MemrouteError(f"it ended with no answer{': ' if last else ''}{clip(last, 300)}")
        return line.decode(errors="replace")

    def request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        self.send({"jsonrpc": "2.0", "id": method, "method": method, "params": params})
        while True:
            line = self.read_line()
            try:
                reply = json.loads(line)
                if reply.get("id") == method:
                    return dict(reply["result"])
            except (ValueError, KeyError, TypeError, AttributeError):
                raise MemrouteError(f"it answered {method} with {clip(line, 200)!r}") from None

    def _read(self, output: IO[bytes]) -> None:
        with output:
            for line in output:
                self._lines.put(line)
        self._lines.put(b"")


@contextlib.contextmanager
def _running(command: list[str], limit: float) -> Iterator[_Child]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryFile() as errors,
    ):
        project = os.path.join(scratch, "project")
        os.makedirs(os.path.join(project, STORE_NAME))
        os.mkdir(os.path.join(project, ".git"))  # so that no store further up is seen
        with open(os.path.join(project, STORE_NAME, "constraints.md"), "w") as file:
            file.write(f"- {_MEMORY}\n")
        environment = os.environ | {
            "MEMROUTE_HOME": os.path.join(scratch, "global"),
            "XDG_CACHE_HOME": os.path.join(scratch, "cache"),
            claude.PROJECT_VARIABLE: project,
            "MEMROUTE_OFF": "",
        }
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                command, cwd=project, env=environment, stdin=pipe, stdout=pipe, stderr=errors
            )
        except OSError as error:
            raise MemrouteError(f"it can't be started ({error.strerror})") from None
        child = _Child(process, project, errors, limit)
        try:
            yield child
        finally:
            child.close_input()
            process.kill()
            process.wait()
