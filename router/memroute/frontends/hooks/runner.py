"""`memroute hook EVENT --host NAME`: read the host's JSON, answer in time, and always exit 0."""

import _thread
import gc
import json
import os
import sys
import time
from collections.abc import Callable

from memroute.model.hints import Any, NoReturn

# In seconds. It leaves room for Python's start and for printing within the promised 2 s.
DEADLINE = 1.5
_LONGEST_INPUT = 64 << 20
_JOBS = ("--build-index", "--daily", "--refresh", "--refresh-briefs")  # see background.py


class Call:
    """One run of a hook. Whichever comes first, its end or the deadline, prints `output`."""

    def __init__(self, event_name: str, host_name: str | None = None) -> None:
        self.host_name = host_name
        self.event_name = event_name
        self.seconds = DEADLINE
        self.output: dict[str, Any] | list[dict[str, Any]] = {}
        self.stage = "waiting for the host's input"
        self.on_timeout: Callable[[], None] | None = None
        self._ending = _thread.allocate_lock()

    def read_input(self) -> dict[str, Any]:
        """Read a JSON object from standard input, and stop at its end: the pipe may stay open."""
        raw = bytearray()
        while len(raw) < _LONGEST_INPUT:
            chunk = os.read(0, 1 << 20)
            raw += chunk
            if chunk and not chunk.rstrip().endswith(b"}"):
                continue
            try:
                value = json.loads(raw.decode(errors="replace").lstrip("\ufeff").strip() or "{}")
            except ValueError as error:
                if chunk:
                    continue
                raise ValueError(f"the host's input is not JSON: {error}") from None
            if not isinstance(value, dict):
                raise ValueError("the host's input is not a JSON object")
            if not value:
                raise ValueError("the host sent no input")
            return value
        raise ValueError("the host's input is too long")

    def finish(self, failure: str | None = None, timed_out: bool = False) -> NoReturn:
        """Print the output, log the failure if there is one, and exit 0."""
        self._ending.acquire()
        try:
            if timed_out and self.on_timeout:
                self.on_timeout()
            if self.output:
                lines = self.output if isinstance(self.output, list) else [self.output]
                sys.stdout.write("".join(json.dumps(line) + "\n" for line in lines))
                sys.stdout.flush()
            if failure:
                from memroute.frontends.hooks.log import record

                record(" in ".join(filter(None, [self.event_name, self.host_name])), failure)
        finally:
            # A thread may be stuck in a read or a lock. Writes are atomic, so stopping is safe.
            os._exit(0)

    def finish_after(self, seconds: float) -> None:
        time.sleep(seconds)
        self.finish(f"gave up after {seconds:g} s, {self.stage}", timed_out=True)


def _event_and_host(arguments: list[str]) -> tuple[str, str | None]:
    """Read the command line. Any other flag is passed over, as a later release may write it."""
    words = [part for word in arguments for part in word.split("=", word.startswith("--host="))]
    host = None
    if "--host" in words:
        at = words.index("--host")
        host = "".join(words[at + 1 : at + 2]).lower()
        del words[at : at + 2]
    return next((word for word in words if not word.startswith("-")), ""), host


def run(arguments: list[str]) -> NoReturn:
    if len(arguments) == 2 and arguments[0] in _JOBS:
        from memroute.frontends import background

        background.run(*arguments)
        sys.exit(0)
    if arguments[:1] in (["-h"], ["--help"]):
        print("Usage: memroute hook EVENT [--host NAME]\n")
        print("For agent hosts, which write JSON to standard input.")
        sys.exit(0)
    gc.disable()  # nothing lives long enough to be worth collecting
    call = Call(*_event_and_host(arguments))
    try:
        call.seconds = abs(float(os.environ.get("MEMROUTE_HOOK_SECONDS") or DEADLINE))
        _thread.start_new_thread(call.finish_after, (call.seconds,))
        from memroute.frontends.hooks.handlers import handle

        handle(call)
    except BaseException as error:
        call.finish(f"{type(error).__name__}: {error}")
    call.finish()
