"""Making a brief from the index, of which it reads little more than it has room for."""

from memroute.model.entry import StoredEntry
from memroute.model.store import SHARED, Store
from memroute.recall.brief.budget import Audience, Budget, News, Rendered
from memroute.recall.brief.checks import Checks
from memroute.recall.brief.render import Renderer
from memroute.recall.disagreements import disputed, marked
from memroute.rules.status import is_under_way
from memroute.store.workspace import Workspace
from memroute.text.credentials import cleared_text, mask

_FIRST_TRY = 60  # entries of each kind; few briefs show so many of one


def compose(
    workspace: Workspace,
    store: Store | None,
    audience: Audience,
    budget: Budget,
    template: str | None,
    news: News | None,
) -> Rendered:
    """Render a store's brief, or all stores' for None. If a kind runs out, read more of each."""
    is_shared = audience.committed or bool(store and store.scope == "global")
    checks = Checks(workspace, for_this_tree=not is_shared)
    most = _FIRST_TRY
    while True:
        items = _shortlist(workspace, store, audience, most)
        renderer = Renderer(items, audience, workspace.today, workspace.config, checks, news)
        rendered = renderer.render(template, budget)
        if not renderer.has_run_out:
            break
        most *= 4
    if audience.in_file:  # its checksum must hold, and its entries are masked
        return rendered
    cleared = " ".join(filter(None, map(cleared_text, items)))
    return rendered.replace(text=mask(rendered.text, cleared))


def _shortlist(
    workspace: Workspace, store: Store | None, audience: Audience, most: int
) -> list[StoredEntry]:
    """List the entries to choose from, with their status today and their disagreements."""
    folders = [each.folder for each in ([store] if store else workspace.project.readable)]
    items = workspace.index.shortlist(
        folders, most, workspace.today, named=disputed(workspace), without=audience.loaded
    )
    own = (i for i in items if i.scope != SHARED or not is_under_way(i, workspace.config))
    return marked(workspace, [*map(workspace.with_status, own)], store.folder if store else None)
