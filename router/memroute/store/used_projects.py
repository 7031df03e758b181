"""The projects that have been used on this machine, from the traces that memroute leaves anyway."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from memroute.model.store import PRIVATE, STORE_NAME
from memroute.project.identity import recorded_in
from memroute.project.stores import cache_folder, locate
from memroute.store.index.index import cache_path
from memroute.store.undo import log
from memroute.store.workspace import Workspace


def used_projects(workspace: Workspace) -> list[str]:
    """List the folders that were saved from, have private memory, or were read and so indexed."""
    privates = Path(workspace.project.store("global").path(PRIVATE)).glob("*")
    recorded = [path for folder in privates for path in recorded_in(str(folder)).paths]
    folders = {*log.projects(workspace), *recorded, *_indexed()}
    return sorted(filter(os.path.isdir, folders))


def _indexed() -> Iterator[str]:
    """Find each index's project. The cache is also that of profiles with another global store."""
    for index in Path(cache_folder()).glob("*.sqlite"):
        for store in _stores_in(index):
            folder = store.removesuffix(os.sep + STORE_NAME)
            if os.path.isdir(folder) and str(index).startswith(cache_path(locate(folder), "")):
                yield folder


def _stores_in(index: Path) -> list[str]:
    address = f"{index.as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as db:
        return [store for (store,) in db.execute("SELECT DISTINCT store FROM files")]
    return []
