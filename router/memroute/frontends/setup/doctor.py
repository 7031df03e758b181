"""`doctor`: a check of each part, with the fix for those that fail."""

import contextlib
import os
import platform
import sqlite3
import time
from collections.abc import Iterator

from memroute.frontends.hooks import log
from memroute.frontends.setup import git_driver, unadopted
from memroute.frontends.setup.host_checks import check_hosts
from memroute.frontends.setup.report import Check
from memroute.memory import Memory
from memroute.model.errors import MemrouteError
from memroute.model.store import Store
from memroute.project.paths import nearest_existing
from memroute.project.stores import cache_folder, locate
from memroute.text.display import counted

_RECENT_HOURS = 24


def run_checks(folder: str) -> list[Check]:
    project = locate(folder)
    checks = [_check_python(), *map(_check_store, project.stores)]
    try:
        checks.extend(_check_memory(Memory(folder, timeout=10)))
        if files := unadopted.describe(folder):
            checks.append(Check("rule files", "note", files, unadopted.ADVICE))
    except (MemrouteError, OSError) as error:
        fix = "Fix that, and run `memroute doctor` again."
        checks.append(Check("files", "failed", str(error), fix))
    return [*checks, *git_driver.checks(project), *check_hosts(project), _check_hook_failures()]


def _check_python() -> Check:
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    try:
        with contextlib.closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
    except sqlite3.DatabaseError:
        message = f"{versions} without FTS5, so search scans and is slower"
        fix = "Install memroute with a Python whose SQLite has FTS5, such as uv's."
        return Check("python", "warning", message, fix)
    return Check("python", "ok", f"{versions} with FTS5")


def _check_store(store: Store) -> Check:
    name = f"{store.scope} store"
    nearest = nearest_existing(store.folder)
    if not store.allows(store.folder):
        cause, fix = "links out of the project", "Replace the link with a folder."
    elif not os.path.isdir(nearest):
        cause, fix = "is not a folder", "Move it away."
    elif not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        cause, fix = "can't be both read and written", "Change its owner or its permissions."
    else:
        state = "can be read and written" if store.exists else "will be made by the first save"
        return Check(name, "ok", f"{store.folder} {state}")
    return Check(name, "failed", f"{nearest} {cause}", fix)


def _check_memory(memory: Memory) -> Iterator[Check]:
    if problems := memory.check():
        first = f"{problems[0].path}:{problems[0].line}: {problems[0].message}"
        message = f"{counted(len(problems), 'problem')}, starting with {first}"
        yield Check("files", "failed", message, "`memroute check` names each one.")
    else:
        yield Check("files", "ok", "every memory file reads cleanly")

    status = memory.status()
    if status.index:
        current = status.adopted + sum(store.current for store in status.stores)
        entries = counted(current, "current entry", "current entries")
        yield Check("index", "ok", f"{entries} in {status.index}")
    elif any(store.exists for store in status.stores):
        message = f"{cache_folder()} can't be used, so the index is rebuilt on every call"
        fix = "Make it writable, or set XDG_CACHE_HOME to a folder that is."
        yield Check("index", "warning", message, fix)

    if memory.enabled():
        yield Check("enabled", "ok", "hooks and server are on here")
    else:
        fix = 'To undo that, unset MEMROUTE_OFF and remove "enabled": false from config.json.'
        yield Check("enabled", "warning", "hooks and server are switched off here", fix)


def _check_hook_failures() -> Check:
    span = f"in the last {_RECENT_HOURS} hours"
    failures = [f for f in log.recent() if f.time > time.time() - _RECENT_HOURS * 3600]
    if not failures:
        return Check("hook failures", "ok", f"none {span}")
    latest = list(dict.fromkeys(f"{f.event}: {f.cause}" for f in reversed(failures)))[:3]
    when = time.strftime("%H:%M", time.localtime(failures[-1].time))
    count = f"{len(failures)}{' or more' if len(failures) == log.KEPT else ''}"
    message = f"{count} {span}, the last at {when}. {'; '.join(latest)}"
    fix = "Those calls went without memory. Fix the cause if it keeps coming back."
    return Check("hook failures", "warning", message, fix)
