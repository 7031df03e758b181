"""A backup as a zip file: a folder for each store, and a manifest that says whose they are."""

import io
import json
import os
import zipfile
import zlib
from typing import Any

from memroute.model.errors import MemrouteError
from memroute.model.record import Record
from memroute.model.results import Backup
from memroute.model.store import SCOPES, Store
from memroute.project.stores import Project
from memroute.store import durable
from memroute.transfer.store_files import is_store_file

_MANIFEST = "backup.json"
_MAX_BYTES = 1_000_000_000
# zipfile has no one error for damage: RuntimeError is encryption or an unknown compression.
_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
_NO_MANIFEST = (ValueError, LookupError, TypeError, AttributeError)


class Member(Record):
    """One file of a backup, with the store that it came from."""

    store: Store
    file: str
    raw: bytes


class Snapshot(Record):
    """What a backup holds. `contents` is empty if only its manifest was read."""

    created: str
    project: str | None
    private: str | None  # the name of the project's private folder
    files: int
    contents: list[Member]

    def as_backup(self, path: str) -> Backup:
        name = os.path.basename(path)
        return Backup(name=name, path=path, created=self.created, files=self.files)


def private_name(project: Project) -> str | None:
    return os.path.basename(project.store("private").folder) if project.folder else None


def write(path: str, snapshot: Snapshot) -> None:
    labels: dict[str, str] = {}
    stores: dict[str, dict[str, Any]] = {}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
        for member in snapshot.contents:
            store = member.store
            new_label = f"{store.scope}-{len(stores) + 1}" if store.scope in stores else store.scope
            label = labels.setdefault(store.folder, new_label)
            stores[label] = store.to_dict()
            zipped.writestr(f"{label}/{member.file}", member.raw)
        header = {
            "created": snapshot.created,
            "project": snapshot.project,
            "private": snapshot.private,
        }
        zipped.writestr(_MANIFEST, json.dumps({**header, "stores": stores}, indent=2))
    durable.commit(path, durable.read(path), buffer.getvalue())


def read(path: str, *, contents: bool = True) -> Snapshot:
    """Read a backup. Refuse it whole if any of it is damaged or would land outside a store."""
    try:
        if not os.path.isfile(path):
            raise MemrouteError(f"{path} is not a file")
        with zipfile.ZipFile(path) as zipped:
            if sum(info.file_size for info in zipped.infolist()) > _MAX_BYTES:
                raise MemrouteError(f"{path} unpacks to over the limit of {_MAX_BYTES:,} bytes")
            manifest = json.loads(zipped.read(_MANIFEST))
            names = [n for n in zipped.namelist() if n != _MANIFEST and not n.endswith("/")]
            members = [_member(path, zipped, name, manifest) for name in names] if contents else []
        return Snapshot(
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
    described = manifest["stores"].get(label, {})
    scope, folder = described.get("scope"), str(described.get("folder"))
    store = Store(scope=scope, folder=folder, boundary=described.get("boundary"))
    if scope not in SCOPES or not store.owns(file) or not is_store_file(file):
        raise MemrouteError(f"the backup {path} is refused: {name!r} is no file of its stores")
    return Member(store=store, file=file, raw=zipped.read(name))
