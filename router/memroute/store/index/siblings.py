"""Keeping the index's rows for sibling worktrees fresh, at the cost of a few `stat`s for each.

Only what a sibling has added is indexed, so twenty copies of a store cost hardly more than one.
"""

import json
import os
import sqlite3
import time

from memroute.model.config import Config
from memroute.project.identity import git_folder
from memroute.project.stores import Project
from memroute.project.worktrees import siblings
from memroute.store.index.freshness import stamps_of
from memroute.store.index.rows import from_json


def refresh(
    db: sqlite3.Connection, project: Project, config: Config, seconds: float | None
) -> list[str]:
    """Index the siblings that have changed, and list the store folders of all.

    With `seconds`, as in a hook, only the main files of a large store are looked at, and the
    siblings that there is no time for wait for the next call.
    """
    deadline = seconds and time.monotonic() + seconds
    watched = "main_files" if seconds else "all_files"
    known = dict(db.execute(f"SELECT store, {watched} FROM siblings"))
    # A checkout, pull or rebase here may move the commit from which the others' additions count.
    own = git_folder(project.work_tree or "")
    moves = stamps_of([os.path.join(own, "HEAD"), os.path.join(own, "ORIG_HEAD")])
    stores = [(each, store) for each in siblings(project) for store in each.stores(project)]
    changed = [pair for pair in stores if not _is_as_noted(known.pop(pair[1].folder, None), moves)]
    if changed or known:
        from memroute.store.index.additions import Additions

        additions = Additions(db, project, config, moves)
        for folder in known:
            additions.forget(folder)
        for sibling, store in changed:
            additions.index(sibling, store)
            if deadline and time.monotonic() > deadline:
                break
    return [store.folder for _, store in stores]


def note(paths: list[str], moves: str) -> str:
    """Write down how these paths stand now, for `_is_as_noted`."""
    return json.dumps([paths, stamps_of(paths), moves])


def _is_as_noted(noted: str | None, moves: str) -> bool:
    if noted is None:
        return False
    paths, *state = from_json(noted)
    return bool(state == [stamps_of(paths), moves])
