"""A run of file changes that is undone as a whole if one of them fails."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator

from memroute.markdown.text_file import CONVERT_ADVICE, UnwritableError
from memroute.model.errors import MemrouteError
from memroute.model.record import Record
from memroute.model.store import Store
from memroute.store import durable

# From the bytes that a file holds to those that it should. None stands for no file.
Plan = Callable[[bytes | None], bytes | None]

_ATTEMPTS = 8
_SAVING_SECONDS = 0.2


class Write(Record):
    """A file's bytes before and after a change. None stands for no file."""

    store: Store
    file: str
    old: bytes | None
    new: bytes | None


Writes = dict[tuple[str, bytes | None], Write]  # by path and outcome, the latest last


class Journal:
    """The changes made so far, for undoing them.

    Callers write an entry's new place before they clear its old one, so a crash loses nothing.
    """

    def __init__(self) -> None:
        self._done: list[Write] = []

    def change(self, store: Store, file: str, plan: Plan) -> None:
        """Rewrite a file as `plan` says, and start again if an editor saved it meanwhile."""
        path = store.path(file)
        for _ in range(_ATTEMPTS):
            old = read_file(store, file)
            try:
                new = plan(old)
                if new != old:
                    # Recorded first: a commit can fail, or be interrupted, after its rename.
                    self._done.append(Write(store=store, file=file, old=old, new=new))
                    durable.commit(path, old, new)
                return
            except durable.ChangedError:
                self._done.pop()
                continue
            except UnwritableError as error:
                cure = f"Save it as UTF-8, or for a memory file {CONVERT_ADVICE}."
                raise MemrouteError(f"can't change {path}: {error}. {cure}") from None
        raise MemrouteError(f"another program keeps changing {path}; try again")

    @contextlib.contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Undo the block's changes if it raises."""
        mark = len(self._done)
        try:
            yield
        except BaseException:
            # Stop at the first step that can't be undone: the earlier ones keep its entries safe.
            with contextlib.suppress(MemrouteError, OSError, durable.ChangedError):
                while len(self._done) > mark:
                    last = self._done[-1]
                    path = last.store.path(last.file)
                    if durable.read(path) != last.old:
                        durable.commit(path, last.new, last.old)
                    self._done.pop()
            raise

    def report_to(self, writes: Writes) -> None:
        """Add the changes that stand to `writes`. Those that follow on in one file become one."""
        for write in self._done:
            path = write.store.path(write.file)
            first = writes.pop((path, write.old), write)
            writes[path, write.new] = write.replace(old=first.old)


def read_file(store: Store, file: str) -> bytes | None:
    """Read a store's file, or give None if it is missing."""
    path = store.path(file)
    if not store.allows(path):
        raise MemrouteError(f"{path} links out of the project, so memroute won't touch it")
    try:
        raw = durable.read(path)
        if raw == b"" and 0 <= time.time() - os.stat(path).st_mtime < _SAVING_SECONDS:
            time.sleep(_SAVING_SECONDS)  # an editor that saves in place empties the file first
            raw = durable.read(path)
        return raw
    except OSError as error:
        raise MemrouteError(f"can't read {path}: {error.strerror}") from error


def spelling(store: Store, file: str) -> str:
    """Give a name as it is on disk, where the file may exist in another letter case."""
    parts: list[str] = []
    for part in file.split("/"):
        folder = os.path.join(store.folder, *parts)
        names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        alike = [name for name in names if name.lower() == part.lower()]
        parts.append(part if part in alike or not alike else alike[0])
    return "/".join(parts)
