"""Which private folder stands for a project, across worktrees, clones and changes of remote.

Git's own files are read directly, because starting git would cost more than a whole search.
"""

import json
import os
from zlib import crc32

from memroute.model.record import Record
from memroute.model.store import PRIVATE

RECORD_NAME = "project.json"


class Identity(Record):
    """What a project is recognised by. Each private store keeps its project's in project.json."""

    paths: list[str]  # main work trees
    remotes: list[str]
    roots: list[str]  # first commits


def private_folder(global_folder: str, project: str) -> str:
    """Find this project's private store, or name the folder that its first save will make."""
    here = _identity(project)
    projects = os.path.join(global_folder, PRIVATE)
    try:
        names = sorted(os.listdir(projects))
    except OSError:
        names = []
    known = {name: _recorded(os.path.join(projects, name)) for name in names}
    for stands_for in (_same_checkout, _same_remote, _same_history):
        for name, recorded in known.items():
            if stands_for(recorded, here):
                return os.path.join(projects, name)
    return os.path.join(projects, file_name_for((here.remotes or here.paths)[0], longest=40))


def file_name_for(project: str, longest: int) -> str:
    """Make a unique file name from the end of a project's path or remote, and a checksum."""
    plain = (c if c.isascii() and c.isalnum() else " " for c in os.path.basename(project).lower())
    stem = "-".join("".join(plain).split())[:longest]
    return f"{stem or 'project'}-{crc32(os.fsencode(project)):08x}"


def updated_record(folder: str, project: str) -> bytes | None:
    """Give the bytes of project.json with this checkout added, or None if it has it already."""
    old, here = _recorded(folder), _identity(project)
    new = Identity(
        paths=sorted({*old.paths, *here.paths}),
        remotes=sorted({*old.remotes, *here.remotes}),
        roots=old.roots or _first_commits(project),
    )
    return None if new == old else (json.dumps(new.to_dict(), indent=2) + "\n").encode()


def _same_checkout(recorded: Identity, here: Identity) -> bool:
    if here.paths[0] not in recorded.paths:
        return False
    return not (recorded.remotes and here.remotes) or _same_remote(recorded, here)


def _same_remote(recorded: Identity, here: Identity) -> bool:
    if not here.remotes:
        return False
    # A checkout may have got its first remote since the record was written.
    remotes = recorded.remotes or [r for path in recorded.paths for r in _identity(path).remotes]
    return not set(here.remotes).isdisjoint([*remotes, *recorded.paths])


def _same_history(recorded: Identity, here: Identity) -> bool:
    """Compare first commits, to tell a renamed remote from another clone at the same path."""
    return here.paths[0] in recorded.paths and not set(recorded.roots).isdisjoint(
        _first_commits(here.paths[0])
    )


def _first_commits(project: str) -> list[str]:
    if not os.path.exists(os.path.join(project, ".git")):
        return []
    from memroute.project.git import git

    return git(project, "rev-list", "--max-parents=0", "HEAD").split()


def _read(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), encoding="utf-8", errors="replace") as file:
            return file.read().removeprefix("\ufeff")
    except OSError:
        return ""


def _recorded(folder: str) -> Identity:
    try:
        record = json.loads(_read(folder, RECORD_NAME))
        return Identity(**{key: list(map(str, record.get(key, ()))) for key in Identity._fields})
    except (ValueError, TypeError, AttributeError):
        return Identity(paths=[], remotes=[], roots=[])


def current_branch(project: str | None) -> str | None:
    """Give the branch that is checked out, or None outside git and on a detached head."""
    head = _read(git_folder(project), "HEAD").strip() if project else ""
    if project and head.endswith("/.invalid"):  # the refs are in a reftable
        from memroute.project.git import git

        return git(project, "branch", "--show-current").strip() or None
    return head.partition("ref: refs/heads/")[2] or None


def origin(project: str) -> str | None:
    return next(iter(_identity(project).remotes), None)


def git_folder(project: str) -> str:
    """Find the git folder. In a worktree or a submodule, .git is a file that points to it."""
    pointer = _read(project, ".git").partition("gitdir:")[2].strip()
    return os.path.realpath(os.path.join(project, pointer or ".git"))


def _identity(project: str) -> Identity:
    folder = git_folder(project)
    if common := _read(folder, "commondir").strip():
        folder = os.path.realpath(os.path.join(folder, common))
        project = folder.removesuffix(os.sep + ".git")
    remotes = {}
    for section in ("\n" + _read(folder, "config")).split("\n[")[1:]:
        for line in section.splitlines() if section.startswith("remote ") else ():
            key, _, url = line.partition("=")
            if key.strip() == "url":
                remotes[section.partition("]")[0]] = plain_remote(url.strip(' \t"'), project)
    # Other remotes are often shared by unrelated projects, such as the template they began from.
    origin = remotes.get('remote "origin"')
    return Identity(paths=[project], remotes=[origin] if origin else [*remotes.values()], roots=[])


def plain_remote(url: str, project: str) -> str:
    """Spell the ssh and https forms of a remote alike, without user name or password."""
    scheme, separator, rest = url.partition("://")
    if separator and scheme != "file":
        host, _, path = rest.partition("/")
    elif not separator and ":" in url.split("/")[0][2:]:
        host, _, path = url.partition(":")
    else:
        return os.path.realpath(os.path.join(project, rest or url)).removesuffix(os.sep + ".git")
    host = host.rpartition("@")[2].partition(":")[0]
    return f"{host}/{path.strip('/').removesuffix('.git')}".lower()
