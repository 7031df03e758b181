"""Jobs that a hook or a tool call has no time for, run in a process that outlives it."""

import os
import sys
import time
from contextlib import closing, suppress
from zlib import crc32

from memroute.frontends.hooks.session import prune_sessions
from memroute.hosted import HostedMemory
from memroute.hosts.claude import CONTEXT_CHARACTERS, NAME
from memroute.project.stores import cache_folder

# A builder touches its marker as it goes. One that has been silent this long is taken for dead.
_DEAD_AFTER_SECONDS = 120


def _build_marker(folder: str) -> str:
    return os.path.join(cache_folder(), f"building-{crc32(os.fsencode(folder)):08x}")


def is_building(folder: str) -> bool:
    try:
        return abs(time.time() - os.path.getmtime(_build_marker(folder))) < _DEAD_AFTER_SECONDS
    except OSError:
        return False


def start_build(folder: str) -> bool:
    """Start building the index, or return False if there is no cache to build it in."""
    try:
        os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
        _heartbeat(folder)
        start("--build-index", folder)
    except OSError:
        return False
    return True


def start(job: str, folder: str) -> None:
    """Start a process that calls `run`. With -P, it imports no json.py from the project."""
    import subprocess

    subprocess.Popen(
        [sys.executable, "-P", "-m", "memroute", "hook", job, folder],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def refresh_briefs(memory: HostedMemory, folder: str, blocks: bool = True) -> None:
    """Refresh MEMORY.md after a change: at once in a small store, and in a large one afterwards.

    The `blocks` in AGENTS.md and the like never wait, since the next command may be a commit.
    """
    if not memory.is_large():
        memory.refresh(blocks=blocks)
        return
    if blocks:
        memory.refresh_blocks()
    with suppress(OSError):  # the next session start makes up for it
        start("--refresh-briefs", folder)


def _heartbeat(folder: str) -> None:
    with open(_build_marker(folder), "w"):
        pass


def run(job: str, folder: str) -> None:
    """Do a job. `--daily` backs up, and the others write the briefs.

    `--refresh` also writes the blocks in AGENTS.md and the like, and `--build-index` indexes first.
    """
    from memroute.frontends.hooks.log import record

    is_build = job == "--build-index"
    try:
        if job == "--daily":
            HostedMemory(folder, on_warning=lambda cause: record("backup", cause)).daily_backup()
            prune_sessions()
        else:
            on_progress = (lambda *_: _heartbeat(folder)) if is_build else None
            with closing(HostedMemory(folder, on_progress=on_progress)) as memory:
                # So that the next hooks find the brief, and the renamed files, worked out.
                memory.load(max_characters=CONTEXT_CHARACTERS, host=NAME)
                memory.refresh(blocks=job == "--refresh")
                memory.recall_file(".")  # which also indexes the sibling worktrees
    except Exception as error:
        record(job.removeprefix("--"), f"{type(error).__name__}: {error}")
    finally:
        if is_build:
            with suppress(OSError):
                os.unlink(_build_marker(folder))
