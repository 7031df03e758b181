"""The text of each brief, cached in the index so that an unchanged one costs no rendering."""

import json
import os
from contextlib import suppress
from zlib import crc32

from memroute.model import limits
from memroute.model.results import Brief, Problem
from memroute.model.shipped import shipped
from memroute.model.store import BRIEF_NAMES, Store
from memroute.project.identity import current_branch, head_commit, read_small
from memroute.recall.brief.budget import TEMPLATE, Audience, Budget, News, Rendered
from memroute.recall.brief.checks import Checked
from memroute.recall.loaded import loaded_ids
from memroute.recall.skipped import warn_of_skipped
from memroute.store.index.freshness import stamp
from memroute.store.index.index import cache_path
from memroute.store.workspace import Workspace
from memroute.text.display import counted, encodable

_KEPT_COMMITS = 30


def of_store(workspace: Workspace, store: Store, committed: bool = False) -> Rendered:
    """Render a store's MEMORY.md with its checksum, or the block for a `committed` file."""
    audience = Audience(title=store.label, in_file=True, committed=committed)
    return _render(workspace, store, audience, None)


def over_all_scopes(
    workspace: Workspace,
    agent: str | None = None,
    max_characters: int | None = None,
    host: str | None = None,
    news: News | None = None,
) -> Rendered:
    loaded = loaded_ids(workspace, host)
    audience = Audience(title="Memory", all_scopes=True, agent=agent, loaded=loaded)
    audience = audience.replace(store_names=workspace.store_names)
    return _render(workspace, None, audience, max_characters, news)


def load(
    workspace: Workspace,
    agent: str | None,
    max_characters: int | None,
    host: str | None,
    starts_session: bool = False,
) -> Brief:
    """Give the brief for a model's context, with a warning if it lacks a whole file.

    If it `starts_session`, its news is not told again.
    """
    warn_of_skipped(workspace)
    news, seen = _news(workspace) if agent is None else (None, "")
    rendered = over_all_scopes(workspace, agent, max_characters, host, news)
    if seen and starts_session:
        with suppress(OSError):  # with no cache, there is no news
            os.makedirs(os.path.dirname(path := _seen_path(workspace)), 0o700, exist_ok=True)
            with open(path, "w", encoding="utf-8") as file:
                file.write(seen)
    return Brief(text=rendered.text, ids=rendered.ids, waiting=rendered.waiting)


def _seen_path(workspace: Workspace) -> str:
    """Name the note of earlier sessions: a sum of the store's file times, and their commits."""
    return cache_path(workspace.project, ".seen")


def _news(workspace: Workspace) -> tuple[News | None, str]:
    """Give the news, and what to note once it is told. Git runs only if commit and files differ."""
    if not workspace.project.work_tree:
        return None, ""
    head = head_commit(workspace.project.work_tree)
    old_sum, *seen = read_small(_seen_path(workspace)).split() or [""]
    if old_sum and seen[:1] == head.split():
        return None, ""
    stamps = [
        f"{file} {stamp(found)}"
        for listing in workspace.index.listings
        for file, found in listing.files.items()
        if listing.store.scope == "project" and listing.store.writable and file not in BRIEF_NAMES
    ]
    new_sum = f"{crc32(os.fsencode(' '.join(stamps))):x}"
    if new_sum == old_sum:
        return None, ""
    seen = list(filter(str.isalnum, seen))
    note = " ".join([new_sum, *dict.fromkeys([head, *seen[:_KEPT_COMMITS]])])
    if not (old_sum and head):
        return None, note
    from memroute.recall.log.news import news

    return news(workspace, seen, head), note


def pins_warning(workspace: Workspace) -> str | None:
    """Say that the pinned entries alone are over the budget, if they are."""
    if left_out := over_all_scopes(workspace).pins_omitted:
        return (
            f"the brief has no room for {counted(left_out, 'pinned entry', 'pinned entries')}. "
            "Shorten some, or unpin them with `memroute edit ID --no-always`."
        )
    return None


def warn_of_pins(workspace: Workspace) -> None:
    if warning := pins_warning(workspace):
        workspace.warn(warning)


def template_problem(rendered: Rendered) -> Problem | None:
    if not rendered.template_fault:
        return None
    path, line, cause = rendered.template_fault
    message = f"the template failed ({cause}), so the default one is used"
    return Problem(path=path, line=int(line), kind="template", message=message)


def outdated_stores(workspace: Workspace) -> list[Store]:
    """List the stores whose brief on disk is not what it would be now."""
    return [
        store
        for store in workspace.project.stores
        # The global folder may be there only to hold private ones.
        if store.exists and (store.committed or workspace.index.has_files(store.folder))
        if not _is_on_disk(store, of_store(workspace, store).text.encode())
    ]


def _is_on_disk(store: Store, text: bytes) -> bool:
    for path in map(store.path, BRIEF_NAMES):
        if os.path.isfile(path) and os.path.getsize(path) == len(text) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                return file.read() == text
    return False


def _render(
    workspace: Workspace,
    store: Store | None,
    audience: Audience,
    max_characters: int | None,
    news: News | None = None,
) -> Rendered:
    """Render a store's brief, or all stores' for None, unless the cached one still holds."""
    config, root = workspace.config, workspace.project.root or ""
    audience = audience.replace(branch=current_branch(root), tree=root)
    characters = min(config.brief_characters, max_characters or config.brief_characters)
    budget = Budget(lines=config.brief_lines, characters=max(200, characters))
    custom = workspace.project.template_paths(TEMPLATE, store.scope if store else None)[:1]
    if audience.committed:  # teammates must all get the same block
        custom = [path for path in custom if store and path.startswith(store.folder)]
    templates = [*custom, shipped("templates", TEMPLATE)]

    def compute() -> str:
        from memroute.recall.brief.compose import compose

        template = custom[0] if custom else None
        return json.dumps(compose(workspace, store, audience, budget, template, news).to_dict())

    reader = audience.replace(loaded=audience.loaded[:1])
    name = encodable(f"{store and store.folder} {reader} {budget} {bool(news)}")
    key = " ".join([workspace.today, *(stamp(os.stat(path)) for path in templates)])
    key += f" {crc32(' '.join(audience.loaded).encode())}"
    key += f" {news and crc32(ascii(news).encode())}"
    if custom and os.access(custom[0], os.R_OK):  # it may have changed within one tick of the clock
        with open(custom[0], "rb") as file:
            key += f" {crc32(file.read(limits.TEMPLATE_BYTES))}"
    rendered = Rendered(**json.loads(workspace.index.cached(name, key, compute)))
    if not Checked(**rendered.checked).still_stands(workspace):
        workspace.index.drop_cached(name)
        rendered = Rendered(**json.loads(workspace.index.cached(name, key, compute)))
    if problem := template_problem(rendered):
        workspace.warn(f"{problem.path}:{problem.line}: {problem.message}")
    return rendered
