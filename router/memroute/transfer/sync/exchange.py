"""One run of `sync`: commit, fetch, merge and push, and say what came of it."""

import contextlib
import random
import re
import time

from memroute.model.errors import MemrouteError, UsageError
from memroute.model.results import Synced
from memroute.model.store import Store, is_within
from memroute.project.git import GitError
from memroute.project.identity import origin, plain_remote
from memroute.project.stores import Project
from memroute.store import durable
from memroute.store.index.index import Index
from memroute.store.lock import locked
from memroute.store.workspace import Workspace
from memroute.text.display import counted
from memroute.transfer.sync.checkout import Checkout, is_user_file
from memroute.transfer.sync.files import private_stores
from memroute.transfer.sync.repository import (
    NotMemoryError,
    RejectedError,
    Repository,
    changed_files,
    without_credentials,
)

_ATTEMPTS = 5


def sync(workspace: Workspace, remote: str | None = None) -> Synced:
    """Sync the global store. `remote` is remembered, so only the first run needs it."""
    store = workspace.project.store("global")
    repository = Repository(store.folder)
    previous = repository.remote()
    url = previous if remote is None else _checked_url(workspace, remote)
    if not url:
        raise MemrouteError(
            "sync has no remote yet. Make an empty repository that only you can read, "
            "and run `memroute sync REMOTE` once on each machine."
        )
    durable.make_folder(store.folder)
    with locked([store.folder], workspace.timeout):
        repository.open()
    with locked([repository.git_folder], workspace.timeout):  # one sync at a time
        if url != previous:
            repository.set_remote(url)
        checkout = Checkout(workspace, repository, without_credentials(url))
        try:
            synced = _exchange(checkout)
        except NotMemoryError:
            if url != previous:
                repository.set_remote(previous)
            raise
    if synced.received:
        _warn_of_conflicting_edits(workspace, store)
    return synced


def _checked_url(workspace: Workspace, remote: str) -> str:
    """Make a typed remote absolute, and refuse the project's own repository."""
    url = remote.strip()
    if not url or url.startswith("-") or not url.isprintable():
        raise UsageError("the remote must be the URL or path of a git repository")
    if not re.match(r"[^/\\]{2,}:", url):  # a path, which git would take from the store's folder
        url = workspace.user_path(url)
    tree = workspace.project.work_tree
    if tree and plain_remote(url, tree) in (tree, origin(tree)):
        raise NotMemoryError(url, "is this project's own repository")
    return url


def _exchange(checkout: Checkout) -> Synced:
    """Fetch, merge and push; and again, if another machine pushed in between."""
    repository = checkout.repository
    checkout.commit_and_merge(None)  # before the remote is asked, since it may be out of reach
    rejection: tuple[str | None, GitError] | None = None
    for attempt in range(_ATTEMPTS):
        try:
            branch, theirs = repository.fetch()
        except GitError as error:
            return _failed(checkout, "offline", error)
        if rejection and rejection[0] == theirs:  # nobody was faster, so it was no race
            break
        ours = checkout.commit_and_merge(theirs) if theirs else repository.head()
        try:
            if ours and ours != theirs:
                repository.push(ours, branch)
        except RejectedError as error:
            rejection = theirs, error
            time.sleep(random.uniform(0, 0.1 * 2**attempt))
        except GitError as error:
            return _failed(checkout, "offline", error)
        else:
            sent = changed_files(repository.tree(theirs), repository.tree(ours))
            return _synced(checkout, sum(map(is_user_file, sent)))
    assert rejection
    return _failed(checkout, "rejected", rejection[1])


def _synced(checkout: Checkout, sent: int) -> Synced:
    remote, received = checkout.remote, len(checkout.received)
    message = f"Synced with {remote}: sent {counted(sent, 'file')}, received {received}."
    if not sent and not received:
        message = f"Already in step with {remote}."
    return Synced(outcome="synced", remote=remote, sent=sent, received=received, message=message)


def _failed(checkout: Checkout, outcome: str, error: GitError) -> Synced:
    what = "can't be reached" if outcome == "offline" else "rejected the push"
    return Synced(
        outcome=outcome,
        remote=checkout.remote,
        sent=0,
        received=len(checkout.received),
        message=f"{checkout.remote} {what} ({error}). Nothing is lost: your changes are "
        "committed here, and the next `memroute sync` sends them.",
    )


def _warn_of_conflicting_edits(workspace: Workspace, store: Store) -> None:
    """Name the entries that two machines have reworded, as `check` does."""
    problems = [p for p in workspace.index.conflicting_edits() if is_within(p.path, store.folder)]
    # The workspace's index lacks other projects' private stores, so they get one in memory.
    if others := [s for s in private_stores(store).values() if s not in workspace.project.stores]:
        index = Index(Project(folder=None, work_tree=None, stores=others), workspace.config)
        index.keep_in_memory()
        with contextlib.closing(index):
            problems += index.conflicting_edits()
    for problem in problems:
        workspace.warn(f"{problem.path}:{problem.line}: {problem.message}")
