"""`init --git`: the merge by entry, as a merge driver in this clone's own git settings.

Nothing of it is committed, so a teammate's git merges as before.
"""

import os
import re
import shlex

from memroute.frontends.setup.launch import this_installation
from memroute.frontends.setup.report import Action, Change, Check
from memroute.model.errors import MemrouteError
from memroute.model.store import ARCHIVE, STORE_NAME
from memroute.project.git import git, run
from memroute.project.stores import Project
from memroute.store import durable

CLASH_STATUS = 3  # of `memroute merge-file`, when a person has to decide
COMMAND = "memroute init --git"

_BY_LINE = "git merge-file -L ours -L base -L theirs --marker-size=%L"
# Each driver, and how it merges if memroute is gone: as the store's own .gitattributes would.
_DRIVERS = {"memroute": _BY_LINE, "memroute-list": f"{_BY_LINE} --union"}
# The shell's own complaint would quote the whole driver, so only the cause at its end is shown.
_CAPTURE = "said=$("
_GONE = (
    "memroute did not run (${said##*: }), so git merges this file by line. "
    f"Install it, and run '{COMMAND}' again."
)
_ATTRIBUTES = (
    f"**/{STORE_NAME}/**/*.md merge=memroute\n"
    f"**/{STORE_NAME}/*.md merge=memroute-list\n"
    f"**/{STORE_NAME}/{ARCHIVE}/*.md merge=memroute-list\n"
).encode()
_OWN_LINE = re.compile(rb"(?m)^\S+ merge=memroute(?:-list)?\r?(?:\n|\Z)")


def add(project: Project, *, dry_run: bool) -> list[Change]:
    if not project.work_tree:
        raise MemrouteError("--git needs a git work tree, and this folder is in none.")
    start = shlex.join(this_installation()).replace("%", "%%")
    drivers = {
        name: f"{_CAPTURE}{start} merge-file %O %A %B %P 2>&1); case $? in 0) ;; "
        f"{CLASH_STATUS}) {_BY_LINE} %A %O %B ;; "
        f'*) echo "{_GONE}" >&2; {without_memroute} %A %O %B ;; esac'
        for name, without_memroute in _DRIVERS.items()
    }
    return [
        _set_drivers(project.work_tree, drivers, dry_run),
        _set_attributes(project.work_tree, _ATTRIBUTES, dry_run),
    ]


def remove(project: Project, *, dry_run: bool) -> list[Change]:
    if not project.work_tree or not _drivers(project.work_tree):
        return []
    return [
        _set_attributes(project.work_tree, b"", dry_run),
        _set_drivers(project.work_tree, {}, dry_run),
    ]


def is_lacking(project: Project) -> bool:
    """Tell whether this is a clone that could have the merge by entry, and does not."""
    return project.work_tree is not None and not _drivers(project.work_tree)


def checks(project: Project) -> list[Check]:
    """Say for `doctor` how this clone merges, if it has a store to merge."""
    if not project.work_tree or not any(s.committed and s.exists for s in project.stores):
        return []
    if not (drivers := _drivers(project.work_tree)):
        message = "git merges memory by line, which can get a revert or a cherry-pick wrong"
        return [Check("merges", "note", message, f"`{COMMAND}` makes it merge by entry.")]
    line = drivers.get("memroute", "").removeprefix(_CAPTURE).replace("%%", "%")
    program = re.match(r"'([^']*)'|\S*", line)
    if not program or not os.access(program[1] or program[0], os.X_OK):
        message = "git's merge driver starts a memroute that is gone, so it merges by line"
        return [Check("merges", "warning", message, f"Run `{COMMAND}` again.")]
    return [Check("merges", "ok", "git merges memory by entry")]


def _drivers(work_tree: str) -> dict[str, str]:
    pattern = rf"^merge\.({'|'.join(_DRIVERS)})\.driver$"
    rows = git(work_tree, "config", "--local", "-z", "--get-regexp", pattern).split("\0")
    return {row.split(".")[1]: row.partition("\n")[2] for row in rows if row}


def _git_path(work_tree: str, name: str) -> str:
    if not (path := git(work_tree, "rev-parse", "--git-path", name).rstrip("\n")):
        raise MemrouteError(f"git can't read the repository in {work_tree}. Is git installed?")
    return os.path.normpath(os.path.join(work_tree, path))


def _set_drivers(work_tree: str, drivers: dict[str, str], dry_run: bool) -> Change:
    old = _drivers(work_tree)
    change = Change(
        host="git",
        path=_git_path(work_tree, "config"),
        action="unchanged" if old == drivers else "changed",
        detail="the merge by entry",
    )
    if old == drivers:
        return change
    edits: list[tuple[str, ...]] = []
    edits += [("--remove-section", f"merge.{name}") for name in old if name not in drivers]
    edits += [("--replace-all", f"merge.{name}.driver", line) for name, line in drivers.items()]
    for edit in () if dry_run else edits:
        if (done := run(work_tree, "config", "--local", *edit)).returncode:
            cause = done.stderr.decode(errors="replace").strip()
            return change.replace(action="failed", detail=cause)
    signed = (("-", old), ("+", drivers))
    lines = (f"{sign}merge.{name}.driver = {d[name]}\n" for sign, d in signed for name in d)
    return change.replace(diff="".join(lines))


def _set_attributes(work_tree: str, own: bytes, dry_run: bool) -> Change:
    """Put these lines in place of memroute's in .git/info/attributes, and keep any others."""
    path = _git_path(work_tree, "info/attributes")
    old = durable.read(path)
    # First, since a later line wins, and the others are the user's.
    new = old if own and old and own in old else own + _OWN_LINE.sub(b"", old or b"") or None
    action: Action = "created" if old is None else "removed" if new is None else "changed"
    if new != old and not dry_run:
        durable.commit(path, old, new)
    signed = (("-", _OWN_LINE.findall(old or b"")), ("+", own.splitlines(keepends=True)))
    diff = "".join(sign + line.decode() for sign, lines in signed for line in lines)
    change = Change(host="git", path=path, action=action, detail="the files that it is for")
    return change.replace(action="unchanged") if new == old else change.replace(diff=diff)
