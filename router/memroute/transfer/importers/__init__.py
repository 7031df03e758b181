"""Bringing in other tools' memory, and memroute's own export: find, read, sift, route, write."""

from __future__ import annotations

import os

from memroute.model.errors import MemrouteError
from memroute.model.results import Imported
from memroute.store.workspace import Workspace
from memroute.store.writer import writing
from memroute.transfer.importers.discovery import discover
from memroute.transfer.importers.filing import Filing
from memroute.transfer.importers.formats import read_all
from memroute.transfer.importers.found import Account


def run(workspace: Workspace, path: str, scope: str | None, dry_run: bool) -> Imported:
    path = workspace.user_path(path)
    if not os.path.exists(path):
        raise MemrouteError(f"{path} does not exist; name a memory file, or a folder")
    if dry_run:
        workspace.index.keep_in_memory()
    account = Account(workspace)
    formats, found = read_all(discover(path, account), account)
    filing = Filing(account, found, scope)
    if filing.stores and not dry_run:
        with writing(workspace, *filing.stores, create=True) as writer:
            saved = filing.write(writer)
    else:
        saved = filing.foreseen()
    skipped = sorted(account.skipped, key=lambda problem: (problem.path, problem.line))
    return Imported(
        formats=formats, saved=saved, known=filing.known, skipped=skipped, dry_run=dry_run
    )
