"""Running git unattended: no prompt, no repository inherited from the caller, a time limit."""

import contextlib
import io
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping

from memroute.model.errors import MemrouteError

Tree = dict[str, tuple[str, str]]  # each file's mode and id

SECONDS = 60.0
_QUESTION_SECONDS = 20.0
# How to reach a remote is the user's business. The rest, which a git hook sets, names a repository.
_INHERITED = re.compile(
    r"GIT_(SSH|SSL|HTTP|PROXY|EXEC_PATH|ALLOW_PROTOCOL|CONFIG_(?!PARAMETERS)).*|(?!GIT_).*", re.S
)
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}


class GitError(MemrouteError):
    """Git failed, is missing, or ran out of time."""


def git(folder: str, *arguments: str) -> str:
    """Run a read-only git command and give its output, or "" if it fails."""
    return git_or_none(folder, *arguments) or ""


def git_or_none(folder: str, *arguments: str) -> str | None:
    """Like `git`, but give None for a failure. Exit status 1, "found nothing", is no failure."""
    try:
        done = run(folder, "--no-optional-locks", *arguments, seconds=_QUESTION_SECONDS)
    except (GitError, ValueError):  # no argument can hold a NUL
        return None
    return done.stdout.decode(errors="replace") if done.returncode in (0, 1) else None


def run(
    folder: str,
    *arguments: str,
    feed: bytes = b"",
    env: Mapping[str, str] | None = None,
    seconds: float | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Run git in `folder` with `feed` as its input. Raise `GitError` if it is missing or hangs."""
    seconds = seconds or SECONDS
    inherited = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    try:
        process = subprocess.Popen(
            ["git", "-c", "core.fsmonitor=false", "-C", folder, *arguments],
            env={**inherited, **_UNATTENDED, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # with no terminal, ssh can't ask for a password either
        )
    except OSError as error:
        raise GitError(f"can't run git: {error.strerror}. Is it installed?") from error
    try:
        out, err = process.communicate(feed, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise GitError(f"git gave no answer in {seconds:g} s") from None
    finally:
        if process.returncode is None:
            _stop(process)
    return subprocess.CompletedProcess(arguments, process.returncode, out, err)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End git and the ssh that it started, gently first so that git removes its lock files."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.terminate()
        else:
            os.killpg(process.pid, signal.SIGTERM)
    try:
        process.communicate(timeout=2)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def blob_id(raw: bytes, digits: int) -> str:
    """Compute the id that git gives these bytes, in a repository whose ids have so many digits."""
    from hashlib import sha1, sha256

    algorithm = sha1 if digits == 40 else sha256
    return algorithm(b"blob %d\0%b" % (len(raw), raw), usedforsecurity=False).hexdigest()


def parse_tree(output: bytes) -> Tree:
    """Parse the output of `git ls-tree -r -z`."""
    rows = (os.fsdecode(row).split("\t", 1) for row in output.split(b"\0") if row)
    return {file: (facts.split()[0], facts.split()[2]) for facts, file in rows}


def parse_objects(output: bytes) -> Iterator[bytes | None]:
    """Parse the output of `git cat-file --batch`. An object that is not there gives None."""
    stream = io.BytesIO(output)
    for header in stream:
        size = header.split()[-1]
        yield stream.read(int(size) + 1)[:-1] if size.isdigit() else None
