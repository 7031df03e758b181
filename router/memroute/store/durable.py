"""The one way that memroute changes a file: atomically, and synced before it returns."""

import contextlib
import errno
import os
import stat
import sys
import time

from memroute.model import limits
from memroute.model.errors import MemrouteError
from memroute.store.walk import TEMPORARY_SUFFIX

# A virus scanner or an indexer on Windows holds a file open for a moment.
_RETRY_PAUSES = (0.02, 0.1, 0.3)
_OVER_THE_LIMIT = f"over the limit of {limits.FILE_BYTES // 10**6} MB for a file; split it"


class ChangedError(Exception):
    """The file is no longer what the change was planned from."""


def read(path: str) -> bytes | None:
    """Read a file's bytes, or give None if it is missing. Refuses a FIFO, which would hang."""
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode):
            raise OSError(errno.EINVAL, "not a regular file", path)
        if _is_over_the_limit(path, found.st_size):
            raise OSError(errno.EFBIG, f"it is {_OVER_THE_LIMIT}", path)
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def commit(path: str, old: bytes | None, new: bytes | None) -> None:
    """Replace a file that holds `old` with `new`, or raise `ChangedError`. None is no file."""
    try:
        if new and _is_over_the_limit(path, len(new)):
            raise OSError(errno.EFBIG, f"it would be {_OVER_THE_LIMIT}")
        if new is None:
            _expect(path, old)
            os.unlink(path)
            _sync_folder(os.path.dirname(path))
        else:
            _replace(os.path.realpath(path), old, new)  # the real path, so that a link survives
    except OSError as error:
        raise MemrouteError(f"can't write {path}: {error.strerror or error}") from error


def _is_over_the_limit(path: str, size: int) -> bool:
    return size > limits.FILE_BYTES and not path.endswith((".zip", ".html"))


def make_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        parent = os.path.dirname(folder)
        make_folder(parent)
        os.makedirs(folder, exist_ok=True)
        _sync_folder(parent)


def make_private_folder(folder: str) -> None:
    """Make a folder that only the user can read, and that no repository around it picks up."""
    make_folder(os.path.dirname(folder))
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with open(os.path.join(folder, ".gitignore"), "ab") as file:
        if not file.tell():
            file.write(b"*\n")


def _replace(path: str, old: bytes | None, new: bytes) -> None:
    folder = os.path.dirname(path)
    make_folder(folder)
    temporary = os.path.join(folder, f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    try:
        with open(temporary, "xb") as file:
            _copy_permissions(path, temporary)
            file.write(new)
            file.flush()
            _sync(file.fileno())
        for pause in (*_RETRY_PAUSES, None):
            _expect(path, old)
            try:
                os.replace(temporary, path)
                break
            except PermissionError:
                if pause is None:
                    raise
                time.sleep(pause)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        raise
    _sync_folder(folder)


def _expect(path: str, old: bytes | None) -> None:
    """Raise `ChangedError` unless the file still holds `old`. Editors take no lock."""
    if read(path) != old:
        raise ChangedError(path)


def _copy_permissions(path: str, temporary: str) -> None:
    try:
        found = os.stat(path)
    except FileNotFoundError:
        return
    if not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.chown(temporary, found.st_uid, found.st_gid)
    os.chmod(temporary, stat.S_IMODE(found.st_mode))


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # where fsync leaves the data in the drive's own cache
        import fcntl

        with contextlib.suppress(OSError):  # not every file system can
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _sync_folder(folder: str) -> None:
    if os.name == "nt":  # Windows can't open a folder, and journals the rename itself
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        _sync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some network file systems
            raise
    finally:
        os.close(descriptor)
