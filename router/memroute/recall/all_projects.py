"""`search --all-projects`: one search in each project that has been used on this machine."""

import os
from collections.abc import Iterator
from contextlib import closing

from memroute.model.errors import MemrouteError, UsageError
from memroute.model.results import Hit
from memroute.project.identity import identity
from memroute.project.stores import Project
from memroute.recall import find
from memroute.recall.selection import Filters
from memroute.store.used_projects import used_projects
from memroute.store.workspace import Workspace


def search(
    workspace: Workspace, query: str, limit: int, filters: Filters, expand: bool
) -> list[Hit]:
    """Give the best hits of all, each once. A word that one project lacks is no typo."""
    found: list[tuple[Hit, set[str]]] = []
    refusals = []
    searched = 0
    for each in _workspaces(workspace):
        try:
            hits = find.search(each, query, limit, filters, expand, mends_typos=False)
        except UsageError as error:  # a category or a scope that only some projects have
            refusals.append(error)
            continue
        except (MemrouteError, OSError) as error:
            workspace.warn(f"{each.start} was not searched: {error}")
            continue
        searched += 1
        names = _names(each.project)
        found += [
            (_placed(hit, each.project), names)
            for hit in hits
            if not any(_is_same(hit, names, *known) for known in found)
        ]
    if refusals and not searched:
        raise refusals[0]
    hits = sorted((hit for hit, _ in found), key=lambda hit: -hit.score)
    direct, related = [hit for hit in hits if not hit.via], [hit for hit in hits if hit.via]
    return direct[:limit] + related[:limit]


def _workspaces(workspace: Workspace) -> Iterator[Workspace]:
    """Open each project, this one first. One work tree stands for its siblings, which it sees."""
    yield workspace
    seen = {_place(workspace.project)}
    for folder in used_projects(workspace):
        with closing(workspace.at(folder)) as other:
            if other.config.enabled and _place(other.project) not in seen:
                seen.add(_place(other.project))
                yield other


def _place(project: Project) -> tuple[str, str] | None:
    """Give what is the same for a project in each of its work trees."""
    if not (project.root and project.folder):
        return None
    return identity(project.root).paths[0], os.path.relpath(project.folder, project.root)


def _names(project: Project) -> set[str]:
    return identity(project.root).names if project.root else set()


def _placed(hit: Hit, project: Project) -> Hit:
    if hit.store:
        return hit.replace(project=project.store(hit.store).boundary)
    return hit if hit.scope == "global" else hit.replace(project=project.folder)


def _is_same(hit: Hit, names: set[str], other: Hit, other_names: set[str]) -> bool:
    """Tell whether two hits are one entry, in one file or in two clones of a repository."""
    is_alike = (hit.id, hit.text) == (other.id, other.text)
    return is_alike and (hit.path == other.path or not names.isdisjoint(other_names))
