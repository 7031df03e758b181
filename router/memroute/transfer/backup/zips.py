"""A backup as a zip file: a folder for each store, and a manifest that says whose they are."""

from __future__ import annotations

import io
import json
import os
import zipfile
import zlib
from typing import Any

from memroute.model.errors import MemrouteError
from memroute.model.record import Record
from memroute.model.results import Backup
from memroute.model.store import PRIVATE, SCOPES, Store
from memroute.project.stores import Project
from memroute.store import durable
from memroute.transfer.store_files import is_store_file

_MANIFEST = "backup.json"
_MOST_BYTES = 1_000_000_000
# zipfile has no one error for damage: RuntimeError is encryption or an unknown compression.
_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
_NO_MANIFEST = (ValueError, LookupError, TypeError, AttributeError)


class Member(Record):
    store: Store
    file: str
    raw: bytes


class Archive(Record):
    created: str
    project: str | None
    private: str | None  # the name of the project's private folder
    files: int
    contents: list[Member]

    def described(self, path: str) -> Backup:
        name = os.path.basename(path)
        return Backup(name=name, path=path, created=self.created, files=self.files)


def private_name(project: Project) -> str | None:
    return os.path.basename(project.store("private").folder) if project.folder else None


def write(path: str, archive: Archive) -> None:
    labels: dict[str, str] = {}
    stores: dict[str, dict[str, Any]] = {}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
        for member in archive.contents:
            store = member.store
            fresh = f"{store.scope}-{len(stores) + 1}" if store.scope in stores else store.scope
            label = labels.setdefault(store.folder, fresh)
            stores[label] = store.to_dict()
            zipped.writestr(f"{label}/{member.file}", member.raw)
        facts = {"created": archive.created, "project": archive.project, "private": archive.private}
        zipped.writestr(_MANIFEST, json.dumps({**facts, "stores": stores}, indent=2))
    durable.commit(path, durable.read(path), buffer.getvalue())


def read(path: str, *, contents: bool = True) -> Archive:
    """Refuses a zip whole if any of it is damaged or would be written outside a store."""
    try:
        if not os.path.isfile(path):
            raise MemrouteError(f"{path} is not a file")
        with zipfile.ZipFile(path) as zipped:
            if sum(info.file_size for info in zipped.infolist()) > _MOST_BYTES:
                raise MemrouteError(f"{path} unpacks to over the limit of {_MOST_BYTES:,} bytes")
            manifest = json.loads(zipped.read(_MANIFEST))
            names = [n for n in zipped.namelist() if n != _MANIFEST and not n.endswith("/")]
            members = [_member(path, zipped, name, manifest) for name in names] if contents else []
        return Archive(
            created=str(manifest["created"]),
            project=str(manifest["project"] or "") or None,
            private=str(manifest["private"] or "") or None,
            files=len(names),
            contents=members,
        )
    except _DAMAGE as error:
        raise MemrouteError(f"the backup {path} is damaged ({error})") from error
    except _NO_MANIFEST as error:
        raise MemrouteError(f"{path} is no memroute backup: it has no valid {_MANIFEST}") from error


def _member(path: str, zipped: zipfile.ZipFile, name: str, manifest: dict[str, Any]) -> Member:
    label, _, file = name.partition("/")
    stated = manifest["stores"].get(label, {})
    scope = stated.get("scope")
    is_private = scope == "global" and file.lower().startswith(f"{PRIVATE}/")
    if scope not in SCOPES or is_private or not is_store_file(file):
        raise MemrouteError(f"the backup {path} is refused: {name!r} is no file of its stores")
    store = Store(scope=scope, folder=str(stated["folder"]), boundary=stated.get("boundary"))
    return Member(store=store, file=file, raw=zipped.read(name))
