"""`Memory`: the one API that every front end calls. It checks arguments and delegates."""

from __future__ import annotations

import os
from builtins import list as List  # `list` is also a method here
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager

from memroute.actions import arguments
from memroute.actions.arguments import Day, Names
from memroute.model.errors import NotFoundError, UsageError
from memroute.model.hints import TYPE_CHECKING, Any, T
from memroute.model.results import (
    Adopted,
    Backup,
    Brief,
    Change,
    Compiled,
    Entry,
    Graph,
    Handoff,
    Hit,
    Imported,
    Learned,
    Problem,
    Recalled,
    Remembered,
    Restored,
    Route,
    Status,
    Synced,
    Tidied,
    Undone,
)
from memroute.project.paths import plain
from memroute.store.workspace import Workspace
from memroute.text.credentials import masked

if TYPE_CHECKING:
    from typing import Concatenate, ParamSpec

    P = ParamSpec("P")


class Memory:
    """The memory that a folder sees: its project's, the user's private one, and the global one.

    It keeps nothing between calls, so it is safe to share between threads, and each call sees the
    files as they are. `on_warning` gets a line for whatever was skipped or done in passing;
    `on_progress` gets the bytes done and the bytes in all while files are indexed. A write waits
    `timeout` seconds for another writer.
    """

    _makes_backups = True
    _starts_sessions = False

    def __init__(
        self,
        project_dir: str | os.PathLike[str] = ".",
        *,
        on_warning: Callable[[str], None] | None = None,
        on_progress: Callable[[int, int], None] | None = None,
        timeout: float = 60,
    ) -> None:
        self._timeout = timeout
        try:
            self._start = os.path.abspath(plain(os.path.expanduser(project_dir)))
        except FileNotFoundError:
            raise UsageError("the current folder has been removed; name one with -C DIR") from None
        self._on_warning = on_warning
        self._on_progress = on_progress

    def _open(self) -> Workspace:
        return Workspace(self._start, self._on_warning, self._on_progress, self._timeout)

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        with closing(self._open()) as workspace:
            yield workspace

    def _run(self, job: Callable[Concatenate[Workspace, P], T], *a: P.args, **k: P.kwargs) -> T:
        """Run a job on the files as they are now, and mask every credential in its result.

        Each method imports its own job, so that a hook loads only the code that it runs.
        """
        with self._workspace() as workspace:
            return masked(job(workspace, *a, **k))

    def _change(self, job: Callable[Concatenate[Workspace, P], T], *a: P.args, **k: P.kwargs) -> T:
        """Like `_run`, for a job that writes: it can be undone, and the day's backup is first."""
        from memroute.transfer.backup import daily

        with self._workspace() as workspace, self._undoable(workspace, job):
            if self._makes_backups:
                daily.back_up_if_due(workspace)
            return masked(job(workspace, *a, **k))

    @staticmethod
    def _undoable(workspace: Workspace, job: Callable[..., object]) -> AbstractContextManager[None]:
        """Put what a job writes in the journal, under the first word of its name."""
        from memroute.store.undo import log

        return log.recording(workspace, job.__name__.partition("_")[0])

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
        always: bool | None = None,
        on: Names = None,
        on_error: Names = None,
        guard: str | None = None,
        holds_while: str | None = None,
        not_secret: bool | None = None,
        supersedes: str | None = None,
        propose: bool = False,
        ask: Callable[[Route], str] | None = None,
    ) -> Remembered:
        """Save a text, durably. `ask` chooses the category when the router is unsure.

        `always` pins it to the top of every brief, or unpins it. `on` names the commands, and
        `on_error` the failures, at which it is recalled. `guard`, "ask" or "deny", stops those
        commands or a write to its files. `holds_while` is a PATH or PATH:TEXT that must exist.
        `not_secret` is a person's word that what looks like a credential in the text is none.

        Here and below, `propose` marks an agent's own decision, which in a critical file is only
        proposed: the result is then the proposal.
        """
        from memroute.actions.remember import remember
        from memroute.rules.saving import Request

        not_secret = arguments.not_secret(not_secret, propose)
        request = Request(
            outcome=arguments.outcome(success, failed),
            scope=arguments.scope(scope, global_, private),
            valid_from=arguments.day("--valid-from", valid_from),
            valid_until=arguments.day("--valid-until", valid_until),
            text=arguments.checked_text(text),
            labels=[category] if category else [],
            active_work=active_work,
            tags=arguments.tags(tag),
            files=arguments.names(file),
            agent=next(iter(arguments.names(agent)), None),
            keys=arguments.moment_keys(always, on or None, on_error or None, guard, holds_while),
            not_secret=bool(not_secret),
            supersedes=supersedes,
            by_agent=propose,
        )
        arguments.check_for_credentials(request.text, not_secret)
        arguments.check_span(request.valid_from, request.valid_until)
        result = self._change(remember, request, ask)
        self._check_pins(result.entry)
        return result

    def route(self, text: str) -> Route:
        """Say where a text would go, and why. Saves nothing."""
        from memroute.recall import find

        return self._run(find.route, text)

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
        all_projects: bool = False,
    ) -> List[Hit]:
        """Find the current entries that match any text, best first.

        `all` includes ended entries, `as_of` searches what held on that day, and `expand` adds the
        entries that are one relation away from a hit. `all_projects` looks in every project that
        has been used on this machine.
        """
        from memroute.recall import find
        from memroute.recall.selection import Filters

        scope, day = arguments.scope(scope, global_), arguments.day("--as-of", as_of)
        only = Filters(category=category, scope=scope, agent=agent, file=file, as_of=day, all=all)
        if all_projects:
            from memroute.recall.all_projects import search

            return self._run(search, arguments.query(query), limit, only, expand)
        return self._run(find.search, arguments.query(query), limit, only, expand)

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
        guards: bool = False,
    ) -> List[Entry]:
        """List the current entries in file order. The filters are those of `search`.

        `proposed` keeps to what waits for approval, and `guards` to the guards that are armed, or
        with `proposed` or `all` to those that would be or were.
        """
        from memroute.recall import find
        from memroute.recall.selection import Filters

        scope, day = arguments.scope(scope, global_), arguments.day("--as-of", as_of)
        only = Filters(category=category, scope=scope, agent=agent, file=file, as_of=day, all=all)
        return self._run(find.listing, only, proposed, guards)

    def show(self, id: str) -> Entry:
        """Get one entry. Here and elsewhere, an id may be shortened while it is unique."""
        from memroute.recall import find

        try:
            return self._run(find.show, id)
        except NotFoundError:
            from memroute.actions import lost

            if self._run(lost.named, id):
                cure = f"`memroute restore --lost {id}` brings it back"
                raise NotFoundError(f"{id} was saved, and has been lost since; {cure}") from None
            raise

    def history(self, id: str) -> List[Entry]:
        """List an entry with all that it replaced and all that replaced it, oldest first."""
        from memroute.recall import history

        return self._run(history.history, id)

    def log(self, *, since: Day = None, limit: int | None = None) -> List[Change]:
        """List who changed the project's entries and when, newest first.

        `since` is a git ref, after which to start, or the first day.
        """
        from memroute.recall.log.listing import log

        return self._run(log, None if since is None else str(since), limit)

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
        always: bool | None = None,
        on: Names = None,
        on_error: Names = None,
        guard: str | None = None,
        holds_while: str | None = None,
        not_secret: bool | None = None,
        propose: bool = False,
    ) -> Entry:
        """Change what is given and keep the rest. An empty value clears a key."""
        from memroute.actions import change

        fields = arguments.moment_keys(always, on, on_error, guard, holds_while)
        if text is not None:
            fields["text"] = arguments.checked_text(text)
        if text is not None or not_secret is not None:
            fields["not_secret"] = arguments.not_secret(not_secret, propose)
        if outcome := arguments.outcome(success, failed):
            fields["outcome"] = outcome
        if tag is not None:
            fields["tags"] = arguments.tags(tag)
        if file is not None:
            fields["files"] = arguments.names(file)
        if agent is not None:
            fields["agent"] = next(iter(arguments.names(agent)), None)
        if valid_from is not None:
            fields["valid_from"] = arguments.day("--valid-from", valid_from)
        if valid_until is not None:
            fields["valid_until"] = arguments.day("--valid-until", valid_until or None)
        entry = self._change(change.edit, id, fields, propose)
        self._check_pins(entry)
        return entry

    def _check_pins(self, saved: Entry) -> None:
        """Warn if this entry is pinned, and the brief has no room for all that are."""
        if saved.always:
            from memroute.recall.brief import briefs

            self._run(briefs.warn_of_pins)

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

        return self._change(change.move, id, category, arguments.scope(scope), propose)

    def done(self, id_or_text: str, *, propose: bool = False) -> Entry:
        """Close the work item that has this id, or that these words are clearly about."""
        from memroute.actions import change

        return self._change(change.done, id_or_text, propose)

    def reopen(self, id: str, *, propose: bool = False) -> Entry:
        """Bring back an entry that has ended, as a new one."""
        from memroute.actions import change

        return self._change(change.reopen, id, propose)

    def forget(
        self, id: str, *, reason: str | None = None, purge: bool = False, propose: bool = False
    ) -> Entry:
        """End an entry as invalid. It moves to the archive, or with `purge` its text is deleted.

        Except for a purge, `id` may be words that clearly mean one entry.
        """
        from memroute.actions import change
        from memroute.actions import purge as purging

        if purge:
            return self._change(purging.purge, id, propose)
        return self._change(change.forget, id, reason and arguments.storable(reason), propose)

    def approve(self, id: str, *, scope: str | None = None) -> Entry:
        """Confirm a proposal, and end the entry that it replaces. With `scope`, it moves there."""
        from memroute.actions import proposals

        return self._change(proposals.approve, [id], arguments.scope(scope))[0]

    def reject(self, id: str) -> Entry:
        """End a proposal as invalid."""
        from memroute.actions import proposals

        return self._change(proposals.reject, [id])[0]

    def undo(self) -> Undone:
        """Take back the last change made from this project, unless a later one would be lost."""
        from memroute.actions.undo import undo

        return self._run(undo)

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

        given = {**(fields or {}), **more}
        return self._change(handoff.handoff_save, name, given, arguments.scope(scope))

    def handoff_show(self, name: str | None = None) -> Handoff:
        """Get the latest handoff under a name, or the one to resume on this branch."""
        from memroute.actions import handoff

        return self._run(handoff.show, name)

    def handoff_list(self, name: str | None = None) -> List[Handoff]:
        """List the latest handoff under each name, or one name's history; newest first."""
        from memroute.actions import handoff

        return self._run(handoff.listing, name)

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

        return self._change(link.link, source, relation, target, arguments.scope(scope), propose)

    def graph(self, entity: str, *, depth: int = 1) -> Graph:
        """Find what is related to an entity, up to `depth` steps away."""
        from memroute.recall import graph

        return self._run(graph.graph, entity, depth)

    def viz(self, *, entity: str | None = None, depth: int = 1, type: str | None = None) -> str:
        """Draw the graph as Mermaid."""
        from memroute.recall import graph

        return self._run(graph.viz, entity, depth, type)

    def viz_html(self, *, project_only: bool = False) -> str:
        """Make one offline page of the memory, and of what an agent will be told."""
        from memroute.recall.views.page.document import page

        with self._workspace() as workspace:  # the page masks its data: a mask would break its JSON
            return page(workspace, project_only)

    def adopt(self, *, dry_run: bool = False, private: bool = False) -> Adopted:
        """List the project's rule files in `sources`, to be read where they lie.

        Personal files go into the private config, and with `private` all do.
        """
        from memroute.actions.adopt import adopt

        run = self._run if dry_run else self._change
        return run(adopt, private, dry_run).result

    def learn(
        self,
        *,
        since: Day = None,
        dry_run: bool = False,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> Learned:
        """Propose, privately, what this project's past agent sessions have to teach.

        `on_progress` gets the bytes of transcripts that are read, and the bytes in all.
        """
        from memroute.actions.learn import learn

        run = self._run if dry_run else self._change
        return run(learn, arguments.day("--since", since), dry_run, on_progress)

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
        from memroute.transfer.importers.plan import import_path

        scope, run = (
            arguments.scope(scope, global_, private),
            self._run if dry_run else self._change,
        )
        return run(import_path, os.fspath(path), scope, dry_run)

    def export(self, *, scope: str | None = None) -> List[dict[str, Any]]:
        """List every entry, of every status, as the rows that `import_` reads."""
        from memroute.transfer import export

        return self._run(export.export, arguments.scope(scope))

    def sync(self, remote: str | None = None) -> Synced:
        """Keep the global store, private memory included, in step through a git remote."""
        from memroute.transfer.sync import exchange

        return self._run(exchange.sync, remote)

    def backup(self) -> Backup:
        """Back up whatever git doesn't hold. Writes do so once a day by themselves."""
        from memroute.transfer.backup import making

        return self._run(making.manual)

    def backups(self) -> List[Backup]:
        """List the backups that can be restored here, newest first."""
        from memroute.transfer.backup import restoring

        return self._run(restoring.listing)

    def restore(self, name: str | None = None) -> Restored:
        """Put a backup's files back, after saving what they replace."""
        from memroute.transfer.backup import restoring

        # With no daily backup first, which would become the latest one.
        with self._workspace() as workspace, self._undoable(workspace, restoring.restore):
            return masked(restoring.restore(workspace, name))

    def restore_lost(self, id: Names = None) -> List[Entry]:
        """Bring back the saves that `status` lists as lost: all, or those with these ids."""
        from memroute.actions.lost import restore_lost

        return self._change(restore_lost, arguments.names(id))

    def compile(
        self, *, global_: bool = False, private: bool = False, into: str | None = None
    ) -> Compiled:
        """Write a store's MEMORY.md, or the project's brief `into` a file such as AGENTS.md."""
        from memroute.actions import compiling

        scope = arguments.scope("project" if into else None, global_, private) or "project"
        if into:
            return self._change(compiling.compile_into, os.fspath(into))
        return self._change(compiling.compile_scope, scope)

    def refresh(self, *, blocks: bool = True) -> None:
        """Bring each brief on disk up to date, unless it was edited. Call it after changes.

        Without `blocks`, those in AGENTS.md and the like are left, so that git sees no change.
        """
        from memroute.recall.brief import briefs

        with self._workspace() as workspace:
            outdated = briefs.outdated_stores(workspace)
            if outdated or blocks:  # most session starts have neither, and skip this import
                from memroute.actions import compiling

                compiling.refresh(workspace, outdated, blocks)

    def load(
        self,
        *,
        agent: str | None = None,
        max_characters: int | None = None,
        host: str | None = None,
    ) -> Brief:
        """Get the brief over all scopes, or a subagent's shorter one. Writes nothing.

        Here and in `recall`, what a `host` such as "claude" loads by itself is left out.
        """
        from memroute.recall.brief import briefs

        with self._workspace() as workspace:  # it was masked before it was cached
            return briefs.load(workspace, agent, max_characters, host, self._starts_sessions)

    def recall(
        self,
        prompt: str,
        *,
        exclude: Collection[str] = (),
        agent: str | None = None,
        host: str | None = None,
    ) -> List[Recalled]:
        """Find the few entries, mostly none, that a prompt clearly calls for.

        `exclude` has ids. With `agent`, that subagent's own entries take part too.
        """
        from memroute.recall.prompts import PromptTrigger
        from memroute.recall.triggers import recall_for

        return self._run(recall_for, PromptTrigger(prompt=prompt, host=host), exclude, agent)

    def recall_file(
        self,
        path: str,
        *,
        exclude: Collection[str] = (),
        agent: str | None = None,
        host: str | None = None,
    ) -> List[Recalled]:
        """Find the entries that apply to a file: failed approaches, then the most specific.

        With `host`, what that host has loaded by itself once it has read the file is left out.
        """
        from memroute.recall.paths import FileTrigger
        from memroute.recall.triggers import recall_for

        return self._run(recall_for, FileTrigger(path=path, host=host), exclude, agent)

    def recall_command(
        self, line: str, *, exclude: Collection[str] = (), agent: str | None = None
    ) -> List[Recalled]:
        """Find the entries that are `on`, or warn of, a command that this shell line would run."""
        from memroute.recall.commands import CommandTrigger
        from memroute.recall.triggers import recall_for

        return self._run(recall_for, CommandTrigger(line=line), exclude, agent)

    def recall_error(
        self,
        text: str,
        *,
        exclude: Collection[str] = (),
        agent: str | None = None,
        has_failed: bool = True,
    ) -> List[Recalled]:
        """Find the entries that explain a failure's output, by `on_error` or a lesson's words.

        Where the command is not known to have failed, only `on_error` counts.
        """
        from memroute.recall.failures import FailureTrigger
        from memroute.recall.triggers import recall_for

        return self._run(recall_for, FailureTrigger(text, has_failed), exclude, agent)

    def enabled(self) -> bool:
        """Tell whether hooks and the server are switched on here."""
        off = os.environ.get("MEMROUTE_OFF", "").lower() not in ("", "0", "false", "no")
        return self._run(lambda workspace: workspace.config.enabled) and not off

    def check(self, *, scope: str | None = None) -> List[Problem]:
        """List whatever was skipped or may have been misread, with its file and line."""
        from memroute.actions import check

        quiet = Memory(self._start, on_progress=self._on_progress)  # warnings would say it twice
        return quiet._run(check.check, arguments.scope(scope))

    def audit(self, *, since: str | None = None) -> List[Problem]:
        """List entries that may be doubled, contradicted or outdated, each with its fix.

        With `since`, a git ref, list only what the changes since then have outdated.
        """
        from memroute.actions import audit

        return self._run(audit.audit, since)

    def tidy(self, *, encoding: str | None = None, file: Names = None) -> Tidied:
        """Archive what has ended, date what was typed by hand, and mend what a merge doubled.

        With an `encoding` such as "cp1252", files that are not valid UTF-8 are first backed up and
        converted from it: all of them, or each `file`.
        """
        from memroute.actions import tidy

        return self._change(tidy.tidy, encoding, arguments.names(file))

    def status(self) -> Status:
        """Report the stores, their counts, the latest changes, and what is not yet committed."""
        from memroute.actions import status

        return self._run(status.status)
