"""`Memory`: the one API that every front end calls. It checks arguments and delegates."""

from __future__ import annotations

import os
from builtins import list as List  # `list` is also a method here
from collections.abc import Callable, Collection, Mapping
from typing import Any

from memroute.actions import arguments
from memroute.actions.arguments import Day, Names
from memroute.model.results import (
    Backup,
    Brief,
    Compiled,
    Entry,
    Graph,
    Handoff,
    Hit,
    Imported,
    Problem,
    Remembered,
    Restored,
    Route,
    Status,
    Synced,
    Tidied,
)
from memroute.store.workspace import Workspace


# Each method imports its own job, so that a search never pays for the writer or for jinja2.
class Memory:
    """The memory that a folder sees: its project's, the user's private one, and the global one.

    It keeps nothing between calls, so it is safe to share between threads, and each call sees the
    files as they are. `on_warning` gets a line for whatever was skipped or done in passing;
    `on_progress` gets the bytes done and the bytes in all while files are indexed. A write waits
    `timeout` seconds for another writer.
    """

    def __init__(
        self,
        project_dir: str | os.PathLike[str] = ".",
        *,
        on_warning: Callable[[str], None] | None = None,
        on_progress: Callable[[int, int], None] | None = None,
        timeout: float = 60,
    ) -> None:
        self._timeout = timeout
        self._start = os.path.abspath(os.path.expanduser(project_dir))
        self._on_warning = on_warning
        self._on_progress = on_progress

    def _workspace(self) -> Workspace:
        return Workspace(self._start, self._on_warning, self._on_progress, self._timeout)

    def remember(
        self,
        text: str,
        *,
        category: str | None = None,
        active_work: bool = False,
        scope: str | None = None,
        global_: bool = False,
        private: bool = False,
        success: bool = False,
        failed: bool = False,
        tag: Names = None,
        file: Names = None,
        agent: str | None = None,
        valid_from: Day = None,
        valid_until: Day = None,
        supersedes: str | None = None,
        propose: bool = False,
        ask: Callable[[Route], str] | None = None,
    ) -> Remembered:
        """Save a text, durably. `ask` chooses the category when the router is unsure.

        Here and below, `propose` marks an agent's own decision, which in a critical file is only
        proposed: the result is then the proposal.
        """
        from memroute.actions.remember import Request, Save

        with self._workspace() as workspace:
            request = Request(
                outcome=arguments.outcome(success, failed),
                scope=arguments.scope(scope, global_, private),
                valid_from=arguments.day("--valid-from", valid_from),
                valid_until=arguments.day("--valid-until", valid_until),
                text=arguments.checked_text(text),
                category=category,
                active_work=active_work,
                tags=arguments.tags(tag),
                files=[workspace.project_path(path) for path in arguments.names(file)],
                agent=next(iter(arguments.names(agent)), None),
                supersedes=supersedes,
                by_agent=propose,
            )
            arguments.check_span(request.valid_from, request.valid_until)
            return Save(workspace, request).run(ask)

    def route(self, text: str) -> Route:
        """Where a text would go, and why. Saves nothing."""
        from memroute.recall.find import neighbours
        from memroute.rules.classify import classify

        with self._workspace() as workspace:
            return classify(text, neighbours(workspace, text), workspace.config)

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        category: str | None = None,
        scope: str | None = None,
        global_: bool = False,
        agent: str | None = None,
        file: str | None = None,
        as_of: Day = None,
        all: bool = False,
        expand: bool = False,
    ) -> List[Hit]:
        """The best current entries for any text; or those of every status, or of another day."""
        from memroute.recall import find

        with self._workspace() as workspace:
            within, day = arguments.scope(scope, global_), arguments.day("--as-of", as_of)
            only = find.Filter(workspace, category, within, agent, file, all, day)
            hits = find.search(workspace, arguments.query(query), limit, only)
            if expand:
                from memroute.recall import expansion

                hits += expansion.expand(
                    workspace, hits, only.accept, limit, only.stores, only.label
                )
            return hits

    def list(
        self,
        *,
        category: str | None = None,
        scope: str | None = None,
        global_: bool = False,
        agent: str | None = None,
        file: str | None = None,
        as_of: Day = None,
        all: bool = False,
        proposed: bool = False,
    ) -> List[Entry]:
        """The current entries in file order; or those of every status, or of another day."""
        from memroute.recall import find

        with self._workspace() as workspace:
            within, day = arguments.scope(scope, global_), arguments.day("--as-of", as_of)
            only = find.Filter(workspace, category, within, agent, file, all, day)
            entries = find.listing(workspace, only)
            return [entry for entry in entries if entry.status == "proposed" or not proposed]

    def show(self, id: str) -> Entry:
        """One entry. Here and elsewhere, an id may be shortened while it is unique."""
        with self._workspace() as workspace:
            return workspace.entry(workspace.find(id))

    def history(self, id: str) -> List[Entry]:
        """The entry with all that it replaced and all that replaced it, oldest first."""
        from memroute.recall import history

        with self._workspace() as workspace:
            return history.history(workspace, id)

    def edit(
        self,
        id: str,
        text: str | None = None,
        *,
        success: bool = False,
        failed: bool = False,
        tag: Names = None,
        file: Names = None,
        agent: str | None = None,
        valid_from: Day = None,
        valid_until: Day = None,
        propose: bool = False,
    ) -> Entry:
        """Change what is given and keep the rest. An empty tag, file, agent or end clears it."""
        from memroute.actions import change

        with self._workspace() as workspace:
            fields: dict[str, object] = {}
            if text is not None:
                fields["text"] = arguments.checked_text(text)
            if outcome := arguments.outcome(success, failed):
                fields["outcome"] = outcome
            if tag is not None:
                fields["tags"] = arguments.tags(tag)
            if file is not None:
                fields["files"] = [workspace.project_path(path) for path in arguments.names(file)]
            if agent is not None:
                fields["agent"] = next(iter(arguments.names(agent)), None)
            if valid_from is not None:
                fields["valid_from"] = arguments.day("--valid-from", valid_from)
            if valid_until is not None:
                fields["valid_until"] = arguments.day("--valid-until", valid_until or None)
            return change.edit(workspace, id, fields, propose)

    def move(
        self,
        id: str,
        *,
        category: str | None = None,
        scope: str | None = None,
        propose: bool = False,
    ) -> Entry:
        """File an entry under another category, topic or scope."""
        from memroute.actions import change

        with self._workspace() as workspace:
            return change.move(workspace, id, category, arguments.scope(scope), propose)

    def done(self, id_or_text: str, *, propose: bool = False) -> Entry:
        """Close the work item that has this id, or that these words are clearly about."""
        from memroute.actions import change

        with self._workspace() as workspace:
            return change.done(workspace, id_or_text, propose)

    def reopen(self, id: str, *, propose: bool = False) -> Entry:
        """Make a new entry of one that has ended."""
        from memroute.actions import change

        with self._workspace() as workspace:
            return change.reopen(workspace, id, propose)

    def forget(
        self, id: str, *, reason: str | None = None, purge: bool = False, propose: bool = False
    ) -> Entry:
        """End an entry as invalid. It moves to the archive, or with `purge` its text is deleted."""
        from memroute.actions import change

        with self._workspace() as workspace:
            if purge:
                from memroute.actions import purge as purging

                return purging.purge(workspace, id, propose)
            return change.forget(workspace, id, reason and arguments.storable(reason), propose)

    def approve(self, id: str) -> Entry:
        """Confirm a proposal, and end the entry that it replaces."""
        from memroute.actions import proposals

        with self._workspace() as workspace:
            return proposals.approve(workspace, id)

    def reject(self, id: str) -> Entry:
        """End a proposal as invalid."""
        from memroute.actions import proposals

        with self._workspace() as workspace:
            return proposals.reject(workspace, id)

    def handoff_save(
        self,
        name: str | None = None,
        fields: Mapping[str, Any] | None = None,
        *,
        scope: str | None = None,
        **more: Any,
    ) -> Handoff:
        """Save where the work stands. Fields come as a mapping, as keywords, or both."""
        from memroute.actions import handoff

        with self._workspace() as workspace:
            return handoff.save(workspace, name, {**(fields or {}), **more}, arguments.scope(scope))

    def handoff_show(self, name: str | None = None) -> Handoff:
        """The latest handoff under a name, or the one to resume on this branch."""
        from memroute.actions import handoff

        with self._workspace() as workspace:
            return handoff.show(workspace, name)

    def handoff_list(self, name: str | None = None) -> List[Handoff]:
        """The latest handoff under each name, or one name's history; newest first."""
        from memroute.actions import handoff

        with self._workspace() as workspace:
            return handoff.listing(workspace, name)

    def link(
        self,
        source: str,
        relation: str,
        target: str,
        *,
        scope: str | None = None,
        propose: bool = False,
    ) -> Entry:
        """Record any relation between two names."""
        from memroute.actions import link

        with self._workspace() as workspace:
            return link.link(workspace, source, relation, target, arguments.scope(scope), propose)

    def graph(self, entity: str, *, depth: int = 1) -> Graph:
        """What is related to an entity, up to `depth` steps away."""
        from memroute.recall import graph

        with self._workspace() as workspace:
            return graph.graph(workspace, entity, depth)

    def viz(self, *, entity: str | None = None, depth: int = 1, type: str | None = None) -> str:
        """The graph as Mermaid."""
        from memroute.recall import graph

        with self._workspace() as workspace:
            return graph.viz(workspace, entity, depth, type)

    def viz_html(self, *, project_only: bool = False) -> str:
        """One offline page to browse the memory."""
        from memroute.recall import graph

        with self._workspace() as workspace:
            return graph.viz_html(workspace, project_only)

    def import_(
        self,
        path: str | os.PathLike[str],
        *,
        scope: str | None = None,
        global_: bool = False,
        private: bool = False,
        dry_run: bool = False,
    ) -> Imported:
        """Bring in another tool's memory, or an export. The source is left as it is."""
        from memroute.transfer import importers

        with self._workspace() as workspace:
            return importers.run(
                workspace, os.fspath(path), arguments.scope(scope, global_, private), dry_run
            )

    def export(self, *, scope: str | None = None) -> List[dict[str, Any]]:
        """Every entry, of every status, as the rows that `import_` reads."""
        from memroute.transfer import export

        with self._workspace() as workspace:
            return export.export(workspace, arguments.scope(scope))

    def sync(self, remote: str | None = None) -> Synced:
        """Keep the global store, private memory included, in step through a git remote."""
        from memroute.transfer import sync

        with self._workspace() as workspace:
            return sync.sync(workspace, remote)

    def backup(self) -> Backup:
        """Back up whatever git doesn't hold. Writes do so once a day by themselves."""
        from memroute.transfer import backup

        with self._workspace() as workspace:
            return backup.backup(workspace)

    def backups(self) -> List[Backup]:
        from memroute.transfer import backup

        with self._workspace() as workspace:
            return backup.backups(workspace)

    def restore(self, name: str | None = None) -> Restored:
        """Put a backup's files back, after saving what they replace."""
        from memroute.transfer import backup

        with self._workspace() as workspace:
            return backup.restore(workspace, name)

    def compile(
        self, *, global_: bool = False, private: bool = False, into: str | None = None
    ) -> Compiled:
        """Write a store's MEMORY.md, or the project's brief `into` a file such as AGENTS.md."""
        from memroute.actions import compiling

        with self._workspace() as workspace:
            scope = arguments.scope("project" if into else None, global_, private) or "project"
            if into:
                return compiling.compile_into(workspace, os.fspath(into))
            return compiling.compile_brief(workspace, workspace.project.store(scope))

    def refresh(self, *, blocks: bool = True) -> None:
        """Bring each brief on disk up to date, unless it was edited. Call it after changes.

        Without `blocks`, those in AGENTS.md and the like are left, so that git sees no change.
        """
        from memroute.recall.brief import briefs

        with self._workspace() as workspace:
            outdated = briefs.outdated_stores(workspace)
            if outdated or blocks:
                from memroute.actions import compiling

                for store in outdated:
                    compiling.refresh(workspace, store)
                if blocks:
                    compiling.refresh_blocks(workspace)

    def load(self, *, agent: str | None = None, max_characters: int | None = None) -> Brief:
        """The brief over all three scopes, or a subagent's shorter one. Writes nothing."""
        from memroute.recall import find
        from memroute.recall.brief import briefs

        with self._workspace() as workspace:
            find.name_skipped(workspace)
            rendered = briefs.over_all_scopes(workspace, agent, max_characters)
            return Brief(text=rendered.text, ids=rendered.ids)

    def recall(self, prompt: str, *, exclude: Collection[str] = ()) -> List[Entry]:
        """The few entries that clearly bear on a prompt, failed approaches first; mostly none."""
        from memroute.recall.triggers import for_prompt

        with self._workspace() as workspace:
            return [workspace.entry(item) for item in for_prompt(workspace, prompt, exclude)]

    def recall_file(self, path: str, *, exclude: Collection[str] = ()) -> List[Entry]:
        """The entries that are tied to a file, failed approaches first."""
        from memroute.recall.triggers import for_file

        with self._workspace() as workspace:
            return [workspace.entry(item) for item in for_file(workspace, path, exclude)]

    def enabled(self) -> bool:
        """False where hooks and the server are switched off."""
        with self._workspace() as workspace:
            off = os.environ.get("MEMROUTE_OFF", "").lower() not in ("", "0", "false", "no")
            return workspace.config.enabled and not off

    def check(self, *, scope: str | None = None) -> List[Problem]:
        """Whatever was skipped or may have been misread, with its file and line."""
        from memroute.actions import check

        with Workspace(self._start, progress=self._on_progress) as workspace:
            return check.check(workspace, arguments.scope(scope))

    def audit(self) -> List[Problem]:
        """Entries that may be doubled, contradicted, stale or outgrown, each with its fix."""
        from memroute.actions import audit

        with self._workspace() as workspace:
            return audit.audit(workspace)

    def tidy(self) -> Tidied:
        """Archive what has ended, date what was typed by hand, and mend what a merge doubled."""
        from memroute.actions import tidy

        with self._workspace() as workspace:
            return tidy.tidy(workspace)

    def status(self) -> Status:
        """The stores, their counts, the latest changes, and what is not yet committed."""
        from memroute.actions import status

        with self._workspace() as workspace:
            return status.status(workspace)
