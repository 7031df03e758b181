"""`adopt`: list a repository's rule files in `sources`, and report on what they say."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from memroute.actions.audit import audit
from memroute.actions.source_list import Additions, add_sources
from memroute.hosts import claude, claude_settings
from memroute.hosts.table import HOSTS
from memroute.model.adoption import Adoption, HostStart
from memroute.model.entry import FILLER, StoredEntry
from memroute.model.errors import NoProjectError
from memroute.model.results import Adopted, Problem, Source
from memroute.model.store import is_within
from memroute.project.codebase import Codebase
from memroute.project.config import can_be_source
from memroute.project.paths import relative
from memroute.project.rule_files import RuleFile, RuleFiles, is_about_an_include, recognise
from memroute.project.stores import Project
from memroute.recall.brief import briefs
from memroute.recall.loaded import loaded_ids
from memroute.rules.status import is_current
from memroute.store.walk import is_markdown
from memroute.store.workspace import Workspace
from memroute.text.globs import is_glob

# The problems that cost a source its entries, or that somebody must see to.
_WORTH_REPORTING = ("skipped", "source", "private-source", "credential", "encoding", "conflict")
_SAMPLES_TRIED = 3


def adopt(workspace: Workspace, private: bool, dry_run: bool, with_hosts: bool = False) -> Adoption:
    """Add the rule files that are not yet sources. `with_hosts` renders each host's brief too."""
    project = workspace.project
    found = _find(project)
    team, own = Additions(project, "project"), Additions(project, "private")
    problems = [p for p in found.problems if not _is_among(p.path, set(project.declined))]
    for file in _unlisted(found, project, team_only=not private):
        if can_be_source(file.path):
            (own if private or file.personal else team).add_rule_file(file, found)
        else:
            path = os.path.join(found.root, file.path)
            cause = "has a name that `sources` can't hold"
            problems.append(Problem(path=path, line=1, kind="source", message=cause))
    if folder := _unlisted_host_memory(project):
        own.add_folder(folder)
    changed = [additions for additions in (team, own) if additions.sources]
    add_sources(workspace, changed, dry_run)

    planned = {each.store.path("config.json"): each.settings for each in changed if dry_run}
    with closing(workspace.reopened(planned)) as after:
        return _report(after, found, problems, changed, dry_run, with_hosts)


def unadopted(workspace: Workspace) -> list[str]:
    """List the project's rule files that no config names as sources."""
    project = workspace.project
    found = _unlisted(_find(project), project, team_only=False) if project.folder else ()
    return sorted((file.path for file in found), key=lambda path: (path.count("/"), path))


def _find(project: Project) -> RuleFiles:
    if not project.folder:
        raise NoProjectError("this folder is no project. Name one with -C DIR.")
    return RuleFiles(project.folder)


def _unlisted(found: RuleFiles, project: Project, team_only: bool) -> Iterator[RuleFile]:
    """Yield the files that `sources` neither has nor declines, by their own name or a copy's.

    With `team_only`, a team's file that only the private config names counts as unlisted.
    """
    shared = _listed(project, shared_only=True)
    every = _listed(project, shared_only=False)
    for file in found.files:
        listed = shared if team_only and not file.personal else every
        names = [file.path, *(copy for copy, kept in found.copies.items() if kept == file.path)]
        if not any(_is_among(os.path.join(found.root, name), listed) for name in names):
            yield file


def _listed(project: Project, shared_only: bool) -> set[str]:
    stores = [store for store in project.sources if store.committed or not shared_only]
    paths = (store.path(name) for store in stores for name in store.sources or ())
    return {*map(os.path.normpath, paths), *project.declined}


def _is_among(path: str, listed: set[str]) -> bool:
    """Tell whether a path, or a folder above it, is listed."""
    path = os.path.normpath(path)
    parent = os.path.dirname(path)
    return path in listed or (parent != path and _is_among(parent, listed))


def _unlisted_host_memory(project: Project) -> str | None:
    """Find Claude Code's own memory of this project, unless a cloned setting says where it is."""
    folder = claude_settings.auto_memory_folder(project)
    in_force, own = (
        claude_settings.setting(each, "autoMemoryDirectory")
        for each in (project, project.replace(folder=None))
    )
    if not folder or in_force != own:
        return None
    is_known = _is_among(folder, _listed(project, shared_only=False))
    is_store = any(is_within(folder, store.folder) for store in project.stores)
    return folder if os.listdir(folder) and not is_known and not is_store else None


def _report(
    workspace: Workspace,
    found: RuleFiles,
    problems: list[Problem],
    changed: list[Additions],
    dry_run: bool,
    with_hosts: bool,
) -> Adoption:
    index, stores = workspace.index, workspace.project.sources
    every = index.items([store.folder for store in stores]) if stores else []
    items = [i for i in map(workspace.with_status, every) if is_current(i) and i.weight > FILLER]
    unread = _source_problems(workspace)
    skipped = {p.path for p in unread if p.kind == "skipped"} - {item.path for item in every}
    counts = Counter(item.path for item in items)
    formats = {os.path.join(found.root, file.path): file.format for file in found.files}
    sources, private = [], []
    for listing in index.listings[len(workspace.project.writable) :]:
        for file in sorted(listing.files):
            if (path := listing.store.path(file)) not in skipped:
                name = relative(path, found.root) if is_within(path, found.root) else path
                kind = formats.get(path) or _format(file, listing.store.trusted)
                sources.append(Source(path=name, format=kind, entries=counts[path]))
                private += [] if listing.store.committed else [name]
    audited = audit(workspace) if sources else []
    # Of a file that is already a source, only the index can say whether it is read.
    indexed = {p.path for p in unread} | set(counts)
    findings = [p for p in problems if p.path not in indexed or is_about_an_include(p)]
    findings += unread
    findings += [p for p in audited if p.path in counts or p.kind == "contradiction"]
    scoped = [item for item in items if item.files and not item.always]
    findings.sort(key=lambda finding: (finding.path, finding.line, finding.message))
    return Adoption(
        result=Adopted(sources=sources, findings=findings, dry_run=dry_run),
        added={each.store.scope: len(each.sources) for each in changed},
        private=private,
        copies=found.copies,
        scoped=len(scoped),
        sample_file=_sample_file(workspace, scoped) if with_hosts else None,
        hosts=[_start(workspace, name, items) for name in HOSTS] if with_hosts and items else [],
    )


def _sample_file(workspace: Workspace, scoped: list[StoredEntry]) -> str | None:
    """Find a typical file that many entries apply to, as a path from where the user is."""
    code = Codebase(workspace.project.root or workspace.start)
    paths = [
        path
        for named, _ in Counter(item.files[0] for item in scoped).most_common(_SAMPLES_TRIED)
        for path in code.matches(named if is_glob(named) else f"{named.rstrip('/')}/**")
        if not is_markdown(path) and "/." not in f"/{path}"
    ]
    kinds = Counter(os.path.splitext(path)[1] for path in paths)
    best = min(paths, key=lambda path: (-kinds[os.path.splitext(path)[1]], len(path)), default=None)
    return best and os.path.relpath(os.path.join(code.root, best), workspace.start)


def _source_problems(workspace: Workspace) -> list[Problem]:
    stores = workspace.project.stores
    return [
        problem
        for problem in workspace.index.problems()
        if problem.kind in _WORTH_REPORTING
        if not any(is_within(problem.path, store.folder) for store in stores)
    ]


def _format(file: str, is_outside: bool) -> str:
    """Name the format of a source that the search for rule files did not find."""
    if known := recognise(file):
        return known.format
    return "claude-memory" if is_outside and file.startswith("memory/") else "markdown"


def _start(workspace: Workspace, host: str, items: list[StoredEntry]) -> HostStart:
    brief = briefs.over_all_scopes(workspace, None, claude.CONTEXT_CHARACTERS, host)
    loaded = set(loaded_ids(workspace, host))
    return HostStart(
        host=host,
        loaded=sum(item.id in loaded for item in items),
        briefed=len(brief.ids),
        characters=len(brief.text) if brief.ids else 0,
    )
