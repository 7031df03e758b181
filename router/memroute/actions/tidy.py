"""`tidy`: the upkeep of every file, and then of every brief."""

from memroute.actions.compiling import compile_brief, refresh_blocks
from memroute.actions.convert import convert
from memroute.model.errors import MemrouteError, UsageError
from memroute.model.results import Tidied
from memroute.store.upkeep import Upkeep
from memroute.store.workspace import Workspace
from memroute.store.writer import writing


def tidy(workspace: Workspace, encoding: str | None, files: list[str]) -> Tidied:
    if files and encoding is None:
        raise UsageError("files can be named only with --encoding; tidy itself covers them all")
    if workspace.config.damaged:
        raise MemrouteError(
            "config.json has errors, and its settings decide what has ended. "
            "Mend what `memroute check` names, then tidy."
        )
    with writing(workspace, *workspace.project.stores) as writer:
        converted = [] if encoding is None else convert(writer, encoding, files)
        upkeep = Upkeep(writer, thorough=True)
        skipped = {p.path for p in workspace.index.problems() if p.kind == "skipped"}
        by_file = {(item.store, item.file): item for item in workspace.index.items()}
        by_file.update(((i.store, i.file), i) for i, _ in workspace.index.duplicate_ids())
        for item in by_file.values():
            if item.path not in skipped and workspace.is_own(item):
                writer.merge_by_union(workspace.store_of(item))
                upkeep.run(workspace.store_of(item), item.file)
    stores = [
        store for store in workspace.project.stores if workspace.index.has_files(store.folder)
    ]
    briefs = [compile_brief(workspace, store) for store in stores]
    refresh_blocks(workspace)
    return Tidied(
        archived=workspace.entries(upkeep.archived),
        stamped=workspace.entries(upkeep.stamped),
        mended=workspace.entries(upkeep.mended),
        routed=[entry for brief in briefs for entry in brief.routed],
        set_aside=[brief.set_aside for brief in briefs if brief.set_aside],
        converted=converted,
    )
