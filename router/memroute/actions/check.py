"""`check`: what is wrong with the form of the files. It changes nothing."""

import os

from memroute.actions import compiling
from memroute.actions.merging import merge_problems
from memroute.markdown import checksum
from memroute.model.errors import MemrouteError
from memroute.model.results import Problem
from memroute.model.store import PRIVATE, Store, is_within
from memroute.recall.brief import briefs
from memroute.recall.brief.budget import TEMPLATE
from memroute.rules import guards
from memroute.store.workspace import Workspace


def check(workspace: Workspace, scope: str | None = None) -> list[Problem]:
    problems = [*workspace.config.problems, *workspace.index.problems()]
    problems += workspace.index.conflicting_edits()
    problems += merge_problems(workspace)
    problems += _untested_conditions(workspace)
    problems += [
        Problem(path=item.path, line=item.line, kind="value", message=fault)
        for item in workspace.index.items(ended=False)
        for fault in guards.faults(item)
    ]
    for store in workspace.project.stores:
        problems += _store_problems(store)
    if workspace.project.template_paths(TEMPLATE):
        brief = briefs.over_all_scopes(workspace)
        if broken := briefs.template_problem(brief):
            problems.append(broken)
    if folders := workspace.folders(scope):
        problems = [p for p in problems if any(is_within(p.path, f) for f in folders)]
    if scope == "global":  # the private stores lie inside it
        private = workspace.project.store("global").path(PRIVATE)
        problems = [p for p in problems if not is_within(p.path, private)]
    return sorted(problems, key=lambda problem: (problem.path, problem.line, problem.message))


def _untested_conditions(workspace: Workspace) -> list[Problem]:
    message = "holds_while is not tested, since {}"
    return [
        Problem(path=item.path, line=item.line, kind="holds-while", message=message.format(cause))
        for (store, entry_id), claims in workspace.index.all_claims().items()
        if claims.holds_while and (cause := workspace.checker.tree.refusal(claims.holds_while))
        for item in workspace.index.with_id(entry_id)
        if (item.store, item.id) == (store, entry_id)
    ]


def _store_problems(store: Store) -> list[Problem]:
    if not store.exists or not store.allows(store.folder):
        return []
    outside = [store.path(name) for name in ("config.json", f"templates/{TEMPLATE}")]
    problems = [
        Problem(
            path=path, line=1, kind="skipped", message="links out of the project, and is not read"
        )
        for path in outside
        if os.path.isfile(path) and not store.allows(path)
    ]
    try:
        file, raw = compiling.brief_file(store)
    except MemrouteError as error:
        return [*problems, Problem(path=store.folder, line=1, kind="brief", message=str(error))]
    if raw and checksum.find_edits(raw):
        cause = compiling.edited_notice(store)
        problems.append(Problem(path=store.path(file), line=1, kind="brief", message=cause))
    return problems
