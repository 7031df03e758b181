"""Git's merges: doing one by entry, and naming for `check` what one by line has got wrong."""

import os
from collections.abc import Iterator

from memroute.markdown.document import Document
from memroute.markdown.file_merge import merge_file
from memroute.model.entry import StoredEntry
from memroute.model.results import Problem
from memroute.model.store import ATTRIBUTES, STORE_NAME, Store
from memroute.project.combinations import Combination, combinations
from memroute.project.git import GitError
from memroute.rules.clashes import Clash, State, clashes, fingerprint
from memroute.store.merging import attributes
from memroute.store.merging.past import Past, bringer_of
from memroute.store.walk import is_markdown
from memroute.store.workspace import Workspace

_MOST_PARSED = 1_500_000  # bytes of earlier versions, after which older merges are left alone
_KIND = "merge"


def merge_versions(
    workspace: Workspace, path: str, base: bytes, ours: bytes, theirs: bytes
) -> bytes | None:
    """Merge three versions of the file at `path` in the work tree. Give None for a clash."""
    above, _, file = f"/{path}".rpartition(f"/{STORE_NAME}/")
    store = Store(scope="project", folder=os.path.join(workspace.start + above, STORE_NAME))
    return merge_file(
        *(Document(raw, store, file, workspace.config) for raw in (base, ours, theirs))
    )


def merge_problems(workspace: Workspace) -> list[Problem]:
    problems = list(_rival_successors(workspace))
    for store in workspace.project.stores:
        if store.committed and store.exists and workspace.project.work_tree:
            try:
                problems += _wrongly_merged(workspace, store)
                problems += _hidden_only_here(workspace, store)
            except GitError as error:
                workspace.warn(f"the merges of {store.folder} were not checked: {error}")
    return problems


def _problem(item: StoredEntry, message: str) -> Problem:
    return Problem(path=item.path, line=item.line, kind=_KIND, message=message)


def _rival_successors(workspace: Workspace) -> Iterator[Problem]:
    """Name the entries that each replace the same one, as two branches leave them."""
    first: dict[tuple[str, str], StoredEntry] = {}
    for item in workspace.index.items(ended=False):
        is_saved = item.has_id and not item.document and not item.handoff
        if is_saved and item.supersedes and workspace.with_status(item).status == "active":
            rival = first.setdefault((item.store, item.supersedes), item)
            if rival.key != item.key and workspace.index.copies(item.store, item.supersedes):
                yield _problem(
                    item,
                    f"{item.id} and {rival.id} ({rival.file}:{rival.line}) both replace "
                    f"{item.supersedes}. Both are kept; forget the one that is wrong",
                )


def _wrongly_merged(workspace: Workspace, store: Store) -> Iterator[Problem]:
    """Name what the latest merges, reverts and cherry-picks got wrong, while it still stands so."""
    past = Past(store, workspace.config)
    standing: dict[tuple[bool, tuple[object, ...]], StoredEntry] | None = None
    for combination in combinations(past.versions):
        for clash in _clashes_in(past, combination):
            if standing is None:
                copies = [(item, False) for item in workspace.index.items([store.folder])]
                copies += workspace.index.duplicate_ids()
                standing = {(h, fingerprint(i)): i for i, h in copies if i.store == store.folder}
            item = standing.pop((clash.is_hidden, fingerprint(clash.item)), None)
            if item and not (item.has_ended and workspace.index.successors(item.id)):
                yield _problem(item, f"{combination.name} {clash.fault}. {_advice(clash, item)}")
        if past.parsed > _MOST_PARSED:
            return


def _clashes_in(past: Past, combination: Combination) -> Iterator[Clash]:
    commits = [combination.base(past.versions), combination.ours, combination.theirs]
    if not all(map(past.versions.commit, commits)):  # a shallow clone, or a deleted branch
        return iter(())
    base, ours, theirs = map(past.tree, commits)
    mine, other = (
        {file for file in (*base, *side) if base.get(file) != side.get(file) and is_markdown(file)}
        for side in (ours, theirs)
    )
    if combination.kind == "rebase" and combination.result:  # its commits may cancel out
        rebased = past.tree(combination.result)
        other |= {file for file in mine if rebased.get(file) != ours.get(file)}
    if not mine & other:
        return iter(())
    files = sorted(mine | other)
    old, left, right = (State([i for file in files for i in past.items(c, file)]) for c in commits)
    if combination.result:
        result = [item for file in files for item in past.items(combination.result, file)]
    else:
        result = [item for file in files for item in past.items_on_disk(file)]
    every_file = attributes.unites_notes(past.raw(combination.ours, ATTRIBUTES))
    return clashes(
        *(old, left, right, State(result)),
        is_united=lambda file: every_file or "/" not in file,
        is_rebase=combination.kind == "rebase",
    )


def _advice(clash: Clash, item: StoredEntry) -> str:
    if clash.is_hidden:
        return "To keep it, delete this line's comment; `memroute tidy` archives it"
    if item.has_ended:
        return f"To bring it back: memroute reopen {item.id}"
    return f"Edit, move or forget {item.id}; if it is right as it stands, remember it again"


def _hidden_only_here(workspace: Workspace, store: Store) -> Iterator[Problem]:
    """Name the typed lines that a rebase or cherry-pick put back, which no other clone can tell."""
    for copy, is_hidden in workspace.index.duplicate_ids():
        if is_hidden and not copy.has_id and copy.store == store.folder:
            combination = bringer_of(copy, workspace.config)
            if combination and combination.kind != "merge":
                yield _problem(
                    copy,
                    f"{combination.name} put back this old line, and other clones will read it. "
                    "`memroute tidy` removes it",
                )
