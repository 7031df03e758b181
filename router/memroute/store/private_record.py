"""Keeping a private store's project.json true, and parting checkouts that have gone separate ways.

Two clones of a template share one private store, until they get remotes of their own. Nobody can
tell whose each entry is, so each keeps a copy of all that was saved until then.
"""

import os
import shutil

from memroute.model.store import Store
from memroute.project import identity
from memroute.project.identity import RECORD_NAME, Identity
from memroute.store import durable
from memroute.store.walk import TEMPORARY_SUFFIX


def claim(private: Store, project: str) -> bytes | None:
    """Give a copy of this locked store to each checkout that has become another project.

    Return the bytes of project.json for those that stay, or None if it is right already.
    """
    old, here = identity.recorded_in(private.folder), identity.identity(project)
    others = [each for each in identity.checkouts(old) if each.paths != here.paths]
    staying, others = _related(here, others)
    new = old
    while others:
        leaving, others = _related(others[0], others[1:])
        theirs = identity.joined(Identity(paths=[], remotes=[], roots=[], births=[]), leaving)
        _copy(private, theirs)
        new = new.replace(
            paths=[path for path in new.paths if path not in theirs.paths],
            births=[born for born in new.births if born not in theirs.births],
            remotes=[],
        )
    if here.paths[0] in old.paths and not set(here.remotes) <= set(old.remotes):
        new = new.replace(remotes=[])  # later clones of the remote that it has left are strangers
    new = identity.joined(new, staying)
    return None if new == old else identity.record_bytes(new)


def _related(first: Identity, others: list[Identity]) -> tuple[list[Identity], list[Identity]]:
    """Split checkouts into those that a remote ties to the first, at any remove, and the rest."""
    group, names = [first], first.names
    while tied := [each for each in others if not names.isdisjoint(each.names)]:
        group += tied
        names = names.union(*(each.names for each in tied))
        others = [each for each in others if each not in tied]
    return group, others


def _copy(private: Store, record: Identity) -> None:
    """Copy a store for other checkouts. It appears whole, or not at all."""
    projects = os.path.dirname(private.folder)
    target = identity.unused_folder(projects, record)
    draft = os.path.join(projects, f".{os.path.basename(target)}{TEMPORARY_SUFFIX}")
    shutil.rmtree(draft, ignore_errors=True)
    shutil.copytree(private.folder, draft, ignore=shutil.ignore_patterns(RECORD_NAME, ".lock"))
    durable.commit(os.path.join(draft, RECORD_NAME), None, identity.record_bytes(record))
    os.rename(draft, target)
