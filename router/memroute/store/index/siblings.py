"""Keeping the index's rows for sibling worktrees fresh, at the cost of a few `stat`s for each.

Only what a sibling has added is indexed, so twenty copies of a store cost hardly more than one.
"""

import os
import sqlite3
import time

from memroute.model.config import Config
from memroute.project.identity import git_folder
from memroute.project.stores import Project
from memroute.project.worktrees import siblings
from memroute.store.index.freshness import stamps_of


def refresh(
    db: sqlite3.Connection, project: Project, config: Config, seconds: float | None
) -> list[str]:
    """Index the siblings that have changed, and list the store folders of all.

    With `seconds`, as in a hook, only the main files of a large store are looked at, and the
    siblings that there is no time for wait for the next call.
    """
    deadline = seconds and time.monotonic() + seconds
    watched = "main_files" if seconds else "all_files"
    known = {row[0]: row[1:] for row in db.execute(f"SELECT store, {watched}, moves FROM siblings")}
    # A checkout, pull or rebase here may move the commit from which the others' additions count.
    own = git_folder(project.work_tree or "")
    moves = stamps_of([os.path.join(own, "HEAD"), os.path.join(own, "ORIG_HEAD")])
    stores = [(each, store) for each in siblings(project) for store in each.stores(project)]
    changed = []
    for sibling, store in stores:
        noted, moves_then = known.pop(store.folder, (b"", ""))
        *paths, stamps = os.fsdecode(noted).split("\0")
        is_as_noted = bool(paths) and stamps == stamps_of(paths)
        if not (is_as_noted and moves == moves_then):
            changed.append((sibling, store, is_as_noted))
    if changed or known:
        from memroute.store.index.additions import Additions

        additions = Additions(db, project, config, moves)
        for folder in known:
            additions.forget(folder)
        for sibling, store, has_same_files in changed:
            if not (has_same_files and additions.confirm(sibling, store)):
                additions.index(sibling, store)
            if deadline and time.monotonic() > deadline:
                break
    return [store.folder for _, store in stores]


def note(paths: list[str]) -> bytes:
    """Write down these paths and how they stand now, for `refresh` to compare."""
    return os.fsencode("\0".join([*paths, stamps_of(paths)]))
