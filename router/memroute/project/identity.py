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
    births: list[str]  # when git made each checkout, which tells it from a later one at its path

    @property
    def names(self) -> set[str]:
        """What a clone of it may have as its remote."""
        return {*self.remotes, *self.paths}


def private_folder(global_folder: str, project: str) -> str:
    """Find this project's private store, or name the folder that its first save will make."""
    here = identity(project)
    projects = os.path.join(global_folder, PRIVATE)
    try:
        names = sorted(name for name in os.listdir(projects) if name[0] != ".")
    except OSError:
        names = []
    known = {name: recorded_in(os.path.join(projects, name)) for name in names}
    # The surest sign first. Git is asked only about a checkout that is not known by its birth.
    for stands_for in (_same_birth, _same_checkout, _same_remote, _same_history, _renamed_remote):
        for name, recorded in known.items():
            if stands_for(recorded, here):
                return os.path.join(projects, name)
    return unused_folder(projects, here)


def unused_folder(projects: str, checkout: Identity) -> str:
    """Name a checkout's new private store. Another project may have had its path or remote."""
    name = file_name_for((checkout.remotes or checkout.paths)[0], longest=40)
    folder, number = os.path.join(projects, name), 1
    while recorded_in(folder).paths:
        number += 1
        folder = os.path.join(projects, f"{name}-{number}")
    return folder


def file_name_for(project: str, longest: int) -> str:
    """Make a unique file name from the end of a project's path or remote, and a checksum."""
    plain = (c if c.isascii() and c.isalnum() else " " for c in os.path.basename(project).lower())
    stem = "-".join("".join(plain).split())[:longest]
    return f"{stem or 'project'}-{crc32(os.fsencode(project)):08x}"


def updated_record(folder: str, project: str) -> bytes | None:
    """Give the bytes of project.json with this checkout added, or None if it has it already."""
    old = recorded_in(folder)
    new = joined(old, [identity(project)])
    return None if new == old else record_bytes(new)


def joined(recorded: Identity, checkouts: list[Identity]) -> Identity:
    """Add checkouts to a record."""
    remotes = {remote for checkout in checkouts for remote in checkout.remotes}
    return Identity(
        paths=sorted({*recorded.paths, *(checkout.paths[0] for checkout in checkouts)}),
        remotes=sorted(remotes.union(recorded.remotes)),
        roots=recorded.roots or _first_commits(checkouts[0].paths[0]),
        births=sorted({*recorded.births, *(born for each in checkouts for born in each.births)}),
    )


def record_bytes(record: Identity) -> bytes:
    return (json.dumps(record.to_dict(), indent=2) + "\n").encode()


def checkouts(recorded: Identity) -> list[Identity]:
    """List a record's checkouts that are still on this machine, with the remotes they have now."""
    found = (identity(path) for path in recorded.paths if os.path.isdir(path))
    return [checkout for checkout in found if _same_history(recorded, checkout)]


def _same_birth(recorded: Identity, here: Identity) -> bool:
    return here.paths[0] in recorded.paths and not set(here.births).isdisjoint(recorded.births)


def _same_checkout(recorded: Identity, here: Identity) -> bool:
    if here.paths[0] not in recorded.paths:
        return False
    if recorded.remotes and here.remotes:
        return not recorded.names.isdisjoint(here.remotes)
    return _has_its_history(recorded, here)


def _same_remote(recorded: Identity, here: Identity) -> bool:
    """Match another clone, unless all the checkouts have left its remote, as after a template."""
    if recorded.names.isdisjoint(here.remotes):
        return False
    present = checkouts(recorded)
    are_all_here = present and len(present) == len(recorded.paths)
    return not are_all_here or any(not each.names.isdisjoint(here.remotes) for each in present)


def _same_history(recorded: Identity, here: Identity) -> bool:
    """Tell a checkout whose remote was renamed from another clone at the same path."""
    if _same_birth(recorded, here) or _same_checkout(recorded, here):
        return True
    is_comparable = bool(recorded.roots and recorded.remotes and here.remotes)
    return here.paths[0] in recorded.paths and is_comparable and _has_its_history(recorded, here)


def _renamed_remote(recorded: Identity, here: Identity) -> bool:
    """Match a clone of the remote that a checkout has got since the record was written."""
    others = map(identity, recorded.paths if here.remotes else ())
    return any(
        not set(here.remotes).isdisjoint(other.remotes) and _same_history(recorded, other)
        for other in others
    )


def _has_its_history(recorded: Identity, here: Identity) -> bool:
    """Tell whether a checkout has a recorded first commit. Where that can't be told, it has."""
    project = here.paths[0]
    if not recorded.roots or not os.path.exists(os.path.join(project, ".git")):
        return True
    objects = os.path.join(git_folder(project), "objects")
    if any(os.path.isfile(os.path.join(objects, root[:2], root[2:])) for root in recorded.roots):
        return True
    from memroute.project.git import git_or_none

    roots = filter(str.isalnum, recorded.roots)
    return git_or_none(project, "rev-list", "--no-walk", "--ignore-missing", *roots, "--") != ""


def _first_commits(project: str) -> list[str]:
    if not os.path.exists(os.path.join(project, ".git")):
        return []
    from memroute.project.git import git

    return git(project, "rev-list", "--max-parents=0", "HEAD").split()


def read_small(*parts: str) -> str:
    """Read one of git's small files, or give "" if it is not there."""
    try:
        with open(os.path.join(*parts), "rb", buffering=0) as file:
            return file.read().decode(errors="replace").removeprefix("\ufeff")
    except (OSError, ValueError):
        return ""


def recorded_in(folder: str) -> Identity:
    try:
        record = json.loads(read_small(folder, RECORD_NAME))
        return Identity(**{key: list(map(str, record.get(key, ()))) for key in Identity._fields})
    except (ValueError, TypeError, AttributeError):
        return Identity(paths=[], remotes=[], roots=[], births=[])


def current_branch(project: str | None) -> str | None:
    """Give the branch that is checked out, or None outside git and on a detached head."""
    head = read_small(git_folder(project), "HEAD").strip() if project else ""
    if project and head.endswith("/.invalid"):  # the refs are in a reftable
        from memroute.project.git import git

        return git(project, "branch", "--show-current").strip() or None
    return head.partition("ref: refs/heads/")[2] or None


def head_commit(project: str) -> str:
    """Give the commit that is checked out, or "" before the first one."""
    folder = git_folder(project)
    head = read_small(folder, "HEAD").strip()
    if head.endswith("/.invalid"):  # the refs are in a reftable
        from memroute.project.git import git

        return git(project, "rev-parse", "--quiet", "--verify", "HEAD").strip()
    if ref := head.partition("ref: ")[2]:
        common = common_folder(folder)
        head = read_small(common, ref).strip()
        if not head:
            before, is_packed, _ = read_small(common, "packed-refs").partition(f" {ref}\n")
            head = before.rpartition("\n")[2] if is_packed else ""
    return head if head.isalnum() else ""


def origin(project: str) -> str | None:
    return next(iter(identity(project).remotes), None)


def git_folder(project: str) -> str:
    """Find the git folder. In a worktree or a submodule, .git is a file that points to it."""
    pointer = read_small(project, ".git").partition("gitdir:")[2].strip()
    folder = os.path.join(project, pointer or ".git")
    return os.path.realpath(folder) if pointer or os.path.islink(folder) else folder


def common_folder(own: str) -> str:
    """Find the git folder that all work trees share, from one work tree's own."""
    pointer = read_small(own, "commondir").strip()
    return os.path.realpath(os.path.join(own, pointer)) if pointer else own


def identity(project: str) -> Identity:
    """Describe a checkout as it is now. Its first commits are left out, as they need git."""
    folder = common_folder(linked := git_folder(project))
    if folder != linked:
        project = folder.removesuffix(os.sep + ".git")
    remotes = {}
    for section in ("\n" + read_small(folder, "config")).split("\n[")[1:]:
        for line in section.splitlines() if section.startswith("remote ") else ():
            key, _, url = line.partition("=")
            if key.strip() == "url":
                remotes[section.partition("]")[0]] = plain_remote(url.strip(' \t"'), project)
    # Other remotes are often shared by unrelated projects, such as the template they began from.
    origin = remotes.get('remote "origin"')
    own = [origin] if origin else [*remotes.values()]
    return Identity(paths=[project], remotes=own, roots=[], births=_birth(folder))


def _birth(git_folder: str) -> list[str]:
    try:  # git writes this file once, when it makes a repository
        return [str(os.stat(os.path.join(git_folder, "description")).st_mtime_ns)]
    except (OSError, ValueError):
        return []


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
