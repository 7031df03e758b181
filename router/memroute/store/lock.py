"""The lock that a writer holds on a store. It dies with its holder, and git never sees it."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from memroute.model.errors import BusyError, MemrouteError

WINDOWS_LOCK = ".lock"

if sys.platform == "win32":
    import msvcrt

    def _open(folder: str) -> int:
        return os.open(os.path.join(folder, WINDOWS_LOCK), os.O_RDWR | os.O_CREAT)

    def _try_lock(descriptor: int) -> None:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError as error:
            # Of a lock that is held, Windows says EACCES and Wine gives no error number.
            if error.errno:
                raise
            raise BlockingIOError from error

else:
    import fcntl

    def _open(folder: str) -> int:
        return os.open(folder, os.O_RDONLY)

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def locked(folders: Iterable[str], timeout: float) -> Iterator[None]:
    """Hold every folder's lock. They are taken in one order, so that no two writers deadlock."""
    deadline = time.monotonic() + timeout
    with ExitStack() as held:
        for folder in sorted({os.path.realpath(folder) for folder in folders}):
            try:
                descriptor = _open(folder)
                held.callback(os.close, descriptor)
                _wait_for(descriptor, deadline)
            except TimeoutError:
                raise BusyError(
                    f"another process has held {folder} for {timeout:g} s; nothing was changed. "
                    "Try again when it has finished."
                ) from None
            except OSError as error:
                raise MemrouteError(f"can't lock {folder}: {error.strerror}") from error
        yield


def _wait_for(descriptor: int, deadline: float) -> None:
    while True:
        try:
            return _try_lock(descriptor)
        except (BlockingIOError, PermissionError):
            if time.monotonic() > deadline:
                raise TimeoutError from None
            time.sleep(0.002 + os.urandom(1)[0] / 25_000)
