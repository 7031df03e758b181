"""A scratch home to run commands in, with a time cap."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from .figures import CappedError, FailedError, require

Command = Sequence[str | Path]

_OFFLINE = ("unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
_STOPWATCH = (sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py").absolute())
# memroute hashes a file again while its last change is too recent for its times to be trusted.
_SETTLED_SECONDS = 3.1


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str
    errors: str


@dataclass
class Sandbox:
    root: Path
    cap: float
    offline: bool = False
    variables: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.home, self.project = self.root / "home", self.root / "project"
        self.cache = self.home / ".cache"
        for folder in (self.cache, self.project):
            folder.mkdir(parents=True, exist_ok=True)

    def environment(self) -> dict[str, str]:
        return {
            "PATH": f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin",
            "LANG": "C.UTF-8",
            **self.variables,
            "HOME": str(self.home),
            "XDG_CACHE_HOME": str(self.cache),
            "MEMROUTE_HOME": str(self.home / "memory"),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
        }

    def start(self, command: Command, errors: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                [*(_OFFLINE if self.offline else ()), *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=self.project,
                env=self.environment(),
                start_new_session=True,
            )
        except OSError as error:
            raise FailedError(str(error)) from None

    def run(self, command: Command, given: str = "") -> Run:
        """The clock runs inside the network namespace, so making that costs a peer nothing."""
        report = self.root / "stopwatch"
        program = shutil.which(command[0], path=self.environment()["PATH"])
        if not program:
            raise FailedError(f"{command[0]} was not found")
        with self.start([*_STOPWATCH, report, program, *command[1:]]) as process:
            try:
                streams = process.communicate(given.encode(), timeout=self.cap)
            except subprocess.TimeoutExpired:
                raise CappedError(self.cap) from None
            finally:
                stop(process)
        output, errors = (stream.decode(errors="replace") for stream in streams)
        complaint = f"{Path(program).name} ended with status {process.returncode}"
        require(not process.returncode, f"{complaint}: {last_words(errors or output)}")
        seconds, kilobytes = report.read_text().split()
        return Run(float(seconds), int(kilobytes) * 1024, output, errors)

    def wait_until_idle(self) -> None:
        """Wait for the jobs that a command left running, which would slow what is timed next."""
        deadline = time.monotonic() + self.cap
        while _is_in_use(self.project):
            require(time.monotonic() < deadline, "a background job did not end")
            time.sleep(0.02)


def _is_in_use(folder: Path) -> bool:
    """Tell whether some process has this as its current folder."""
    for process in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if os.readlink(f"/proc/{process}/cwd") == str(folder):
                return True
    return False


def stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def settle(folder: Path) -> None:
    """Wait until every file is old enough to count as unchanged."""
    newest = max(path.stat().st_ctime for path in [folder, *folder.rglob("*")])
    time.sleep(max(0, newest + _SETTLED_SECONDS - time.time()))


def remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


def last_words(text: str) -> str:
    return " ".join(text.split())[-300:]
