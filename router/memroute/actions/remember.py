"""Saving a text: gather what is known, let `plan_save` decide, write under the lock, and reply."""

import os
from collections.abc import Callable

from memroute.actions.proposals import propose_ending
from memroute.markdown.blocks import MARKER
from memroute.markdown.chunks import BOX
from memroute.markdown.comment import split_comment
from memroute.markdown.markers import split_tag
from memroute.model.entry import StoredEntry, random_id
from memroute.model.errors import UsageError
from memroute.model.results import Remembered, Route
from memroute.model.store import IN_ANY_PROJECT, Store
from memroute.project.codebase import Codebase
from memroute.recall.brief.lines import masked_summary
from memroute.recall.find import neighbours
from memroute.recall.search import keywords
from memroute.rules.copies import id_for
from memroute.rules.saving import Known, Plan, Request, plan_save
from memroute.rules.status import is_captured
from memroute.store.upkeep import Upkeep
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer, writing
from memroute.text.compare.repeats import is_repeat
from memroute.text.graph.network import entry_graph
from memroute.text.mentions import absolute_paths, named_files

_MOST_NAMED_FILES = 5


def remember(
    workspace: Workspace,
    request: Request,
    ask: Callable[[Route], str] | None = None,
    store: Store | None = None,
) -> Remembered:
    """Save a text in `store`, or in the one that the request means. `ask` may pick the category."""
    config, today = workspace.config, workspace.today
    if given := request.keys.get("holds_while"):
        request = request.replace(keys={**request.keys, "holds_while": workspace.condition(given)})
    known = _gather(workspace, request, store or _target(workspace, request))
    plan = plan_save(request, known, config, today)
    if ask and plan.route and plan.is_unsure:  # before the lock: a person may think for minutes
        request = request.replace(labels=[*request.labels, ask(plan.route)])
    while True:
        folders = plan.stores
        with writing(workspace, *map(workspace.store_at, folders), create=True) as writer:
            known = _refreshed(workspace, request, known)  # another writer may have come first
            plan = _settling(workspace, plan_save(request, known, config, today), known)
            if plan.stores <= folders:  # else it needs another lock, and starts again
                return _carry_out(writer, plan)


def _settling(workspace: Workspace, plan: Plan, known: Known) -> Plan:
    """Have a plan also end the captured proposals that the save makes needless."""
    ids = dict.fromkeys([*known.captured, plan.item.supersedes])
    captured = [item for item in map(workspace.unended, ids) if item and is_captured(item)]
    if not captured:
        return plan
    from memroute.rules.captured import settling

    return settling(plan, captured, workspace.today)


def _target(workspace: Workspace, request: Request) -> Store:
    old = workspace.find(request.supersedes) if request.supersedes else None
    if old and not request.scope:
        is_stored = workspace.is_stored(old)
        return workspace.store_of(old) if is_stored else workspace.project.store(old.scope)
    store = workspace.project.store(request.scope or "project")
    if old and old.store != store.folder and (name := workspace.store_names.get(old.store)):
        raise UsageError(
            f"all who read the shared store {name} would lose {old.id}, and not get what replaces "
            f"it. Save with --scope {name}, or without --supersedes"
        )
    return store


def _gather(workspace: Workspace, request: Request, store: Store) -> Known:
    """Look up all that a plan needs. The slow parts, a search and git, are done only here."""
    files = list(map(workspace.path_or_glob, request.files))
    root, names = workspace.project.root, named_files(request.text)[:_MOST_NAMED_FILES]
    named: list[str] = []
    if root and store.scope not in IN_ANY_PROJECT:  # so that the loss of a named file is noticed
        named += [paths[0] for paths in map(Codebase(root).matches, names) if len(paths) == 1]
        named += _named_absolutely(workspace, request.text, root)
    if request.supersedes and not workspace.is_stored(old := workspace.find(request.supersedes)):
        files = files if request.files else [*old.files, *files]  # an override has the same scope
        workspace.warn(f"{old.path}:{old.line} stays as it is, and a host may still load it")
    near = neighbours(workspace, request.text)
    known = Known(
        store=store.folder,
        in_source=_said_by_source(workspace, request, store),
        new_id=id_for(request.text, random_id()),
        files=list(dict.fromkeys(files)),
        named_files=named,
        similar=[item for item in near if not is_captured(item)],
        captured=[item.id for item in near if is_captured(item)],
    )
    return _refreshed(workspace, request, known)


def _named_absolutely(workspace: Workspace, text: str, root: str) -> list[str]:
    """List the project's paths that a text names in a way that holds in this clone only."""
    named = [workspace.user_path(path) for path in absolute_paths(text, root)[:_MOST_NAMED_FILES]]
    paths = [workspace.project_path(path) for path in named if os.path.lexists(path)]
    return [path for path in paths if path != "." and not os.path.isabs(path)]


def _said_by_source(workspace: Workspace, request: Request, store: Store) -> StoredEntry | None:
    """Find the source's entry that already tells the readers of `store` all that is asked for."""
    plain = Request(text=request.text, scope=request.scope, by_agent=request.by_agent)
    if store.scope in IN_ANY_PROJECT or any(
        value and value != getattr(plain, name) and name not in ("labels", "tags")
        for name, value in vars(request).items()
    ):
        return None
    sources = (s for s in workspace.project.sources if s.committed or not store.committed)
    return next((i for s in sources for i in workspace.saying(s.folder, request.text)), None)


def _refreshed(workspace: Workspace, request: Request, known: Known) -> Known:
    """Look up again the entries that a plan may change or depend on."""
    replaced = workspace.find(request.supersedes) if request.supersedes else None
    same_text = workspace.index.with_text(known.store, request.text)
    same_text = [item for item in same_text if not is_captured(item)]
    superseded = {replaced.id if replaced else None, *(item.supersedes for item in same_text)}
    quoted, is_echo = _quoted_entry(workspace, request.text)
    known = known.replace(
        replaced=replaced,
        same_text=same_text,
        predecessors=list(filter(None, map(workspace.unended, superseded))),
        quoted=quoted,
        is_echo=is_echo,
        latest=[
            workspace.with_status(item)
            for category in workspace.config.categories.values()
            if category.latest_only and (request.labels or replaced)
            for item in workspace.index.items([known.store], f"={category.name}", ended=False)
        ],
    )
    if not request.may_close_work:
        return known
    open_work = workspace.open_work(workspace.folders(request.scope))
    return known.replace(open_work=open_work, closed_before=_closed_by(workspace, request.text))


def _quoted_entry(workspace: Workspace, text: str) -> tuple[StoredEntry | None, bool]:
    """Find the entry whose line in a brief or a file this is, and tell if the words are its own."""
    text, entry_id = split_tag(text)
    if entry_id is None and "\n" not in text:
        comment = split_comment(text)
        entry_id, text = comment.pairs.get("id"), comment.bare_line
        for opening in (MARKER, BOX):
            text = opening.sub("", text, 1) if opening.match(text) else text
    for item in workspace.named(entry_id):
        whole = " ".join(masked_summary(item).split())
        pieces = [" ".join(piece.split()) for piece in text.split("…")]
        is_part = pieces == [whole.removeprefix(f"{item.lead}: ")] or (
            len(pieces) > 1 and all(piece in whole for piece in pieces)
        )
        return item, is_part or is_repeat(whole, text) or is_repeat(item.text, text)
    return None, False


def _closed_by(workspace: Workspace, text: str) -> StoredEntry | None:
    """Find the work item that these very words have closed already."""

    def accept(item: StoredEntry) -> StoredEntry | None:
        return item if item.status == "done" and is_repeat(item.reason or "", text) else None

    hits = keywords.search(workspace.index, text[:1000], 1, accept)
    return hits[0][0] if hits else None


def _carry_out(writer: Writer, plan: Plan) -> Remembered:
    """Write a plan's steps, tidy the files that they changed, and report all that happened."""
    workspace, item, upkeep = writer.workspace, plan.item, Upkeep(writer)
    if ending := plan.ending:
        item = propose_ending(writer, ending.item, ending.status, ending.reason)
    for folder, file in dict.fromkeys([writer.apply(step) for step in plan.steps]):
        upkeep.run(workspace.store_at(folder), file)
    touched = [*((step.new.store, step.new.id) for step in plan.steps), *upkeep.touched()]
    route, graph = plan.route, entry_graph(item)
    return Remembered(
        action=plan.action,
        entry=workspace.entry_in(item.store, item.id),
        confidence=route.confidence if route else 100,
        cues=route.cues if route else [],
        runner_up=route.runner_up if route and plan.is_unsure else None,
        conflicts=workspace.entries((other.store, other.id) for other in plan.conflicts),
        candidates=workspace.entries((other.store, other.id) for other in plan.candidates),
        tidied=workspace.entries(key for key in touched if key != (item.store, item.id)),
        entities=graph.entities,
        relations=graph.relations,
    )
