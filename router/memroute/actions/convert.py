"""`tidy --encoding`: rewriting as UTF-8 the files that were saved in a code page."""

import codecs
import contextlib
import os
from collections.abc import Iterator

from memroute.markdown.text_file import BAD_BYTE, TextFile
from memroute.model.errors import MemrouteError, UsageError
from memroute.model.store import Store
from memroute.recall.brief.budget import TEMPLATE
from memroute.store.journal import read_file
from memroute.store.walk import Listing
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer
from memroute.text.credentials import mask
from memroute.text.display import clip
from memroute.transfer.backup import making
from memroute.transfer.backup.zips import Member


def convert(writer: Writer, name: str, only: list[str]) -> list[str]:
    """Back up the files with bad bytes, or `only` these, and convert them. Return their paths."""
    workspace, encoding = writer.workspace, _code_page(name)
    converted: list[tuple[Member, bytes]] = []
    for old in _chosen_files(workspace, only):
        try:
            if (raw := _as_utf8(old.raw, encoding)) != old.raw:
                converted.append((old, raw))
        except UnicodeError:
            workspace.warn(f"{old.store.path(old.file)} is not valid {name}, and was not converted")
    if converted:
        backup = making.of_files(workspace, [old for old, _ in converted])
        workspace.warn(f"if the letters below are wrong, run `memroute restore {backup.name}`")
    for old, raw in converted:
        writer.write_file(old.store, old.file, lambda now: now and _as_utf8(now, encoding))
        sample = TextFile(raw).lines[min(TextFile(old.raw).garbled)]
        workspace.warn(f"{old.store.path(old.file)} now reads: {clip(mask(sample), 80)}")
    return [old.store.path(old.file) for old, _ in converted]


def _code_page(name: str) -> str:
    """Give Python's name for an encoding that keeps Markdown's ASCII as it is."""
    with contextlib.suppress(LookupError, ValueError):
        if "# -\n".encode(name) == b"# -\n":
            return codecs.lookup(name).name
    raise UsageError(f"{name!r} is not the name of a code page, such as cp1252 or shift_jis")


def _chosen_files(workspace: Workspace, only: list[str]) -> list[Member]:
    garbled = (member for store in workspace.project.stores for member in _garbled_files(store))
    by_path = {os.path.realpath(member.store.path(member.file)): member for member in garbled}
    paths = dict.fromkeys(os.path.realpath(workspace.user_path(given)) for given in only)
    for path in paths.keys() - by_path:
        raise MemrouteError(f"{path} is no memory file with bad bytes; see `memroute check`")
    return [by_path[path] for path in paths or by_path]


def _garbled_files(store: Store) -> Iterator[Member]:
    for file in (*Listing(store).files, f"templates/{TEMPLATE}"):
        with contextlib.suppress(MemrouteError):  # `check` names what can't be read
            source = TextFile(read_file(store, file) or b"")
            if source.garbled and source.is_utf8 and not source.unreadable:
                yield Member(store=store, file=file, raw=source.raw)


def _as_utf8(raw: bytes, encoding: str) -> bytes:
    """Convert the lines that have bad bytes. The others may have been saved since, as UTF-8."""
    if encoding == "cp1252":
        # Byte by byte, as release 0.1.0 read stray ones among UTF-8: ids derive from that text.
        text = BAD_BYTE.sub(
            lambda bad: bad[0].encode(errors="surrogateescape").decode(encoding, "surrogateescape"),
            raw.decode(errors="surrogateescape"),
        )
        return text.encode(errors="surrogateescape")
    return b"".join(
        line.decode(encoding).encode()
        if BAD_BYTE.search(line.decode(errors="surrogateescape"))
        else line
        for line in raw.splitlines(keepends=True)
    )
