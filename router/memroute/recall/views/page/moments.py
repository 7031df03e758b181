"""When the agent is told what: each reader's brief, and each entry's later moments."""

from collections.abc import Iterable, Iterator

from memroute.hosts import claude
from memroute.hosts.table import HOSTS
from memroute.model.entry import FILLER, StoredEntry
from memroute.recall.brief import briefs
from memroute.recall.loaded import loaded_ids
from memroute.recall.views.page.rich_text import Node, rich_text
from memroute.rules.command_ties import command_ties
from memroute.rules.failure_ties import failure_ties
from memroute.rules.triggers import ties_of
from memroute.store.workspace import Workspace
from memroute.text.credentials import mask
from memroute.text.display import printable

_MOST_NAMED = 4


def readers(workspace: Workspace) -> Iterator[dict[str, object]]:
    """Give each host's brief, and a subagent's. Hosts differ only in the sources that they load."""
    hosts = list(HOSTS) if workspace.project.sources else [claude.NAME]
    for host in hosts:
        yield _reader(workspace, host, None)
    yield _reader(workspace, claude.NAME, "")


def _reader(workspace: Workspace, host: str, agent: str | None) -> dict[str, object]:
    brief = briefs.over_all_scopes(workspace, agent, claude.CONTEXT_CHARACTERS, host)
    text = brief.text if brief.ids or brief.waiting else ""
    return {
        "name": host if agent is None else "subagent",
        "title": HOSTS[host].title if agent is None else "A subagent",
        "host": HOSTS[host].title,
        "brief": rich_text(text),
        "characters": len(text),
        "briefed": brief.ids,
        "loaded": loaded_ids(workspace, host),
    }


def is_recalled(workspace: Workspace, item: StoredEntry) -> bool:
    """Tell whether a hook may bring up a current entry, or only a search finds it."""
    return item.weight > FILLER and workspace.holds(item)


def moments(item: StoredEntry) -> Iterator[list[Node]]:
    """Word the files, commands and errors that bring an entry up."""
    by_command = [tie for tie in command_ties(item) if tie.key.startswith(("command/", "name/"))]
    named = {
        "at the files ": item.files,
        "at the command ": item.on or [tie.name for tie in by_command if tie.origin != "name"],
        "at an edit that adds ": [tie.name for tie in by_command if tie.origin == "name"],
        "at the error ": item.on_error,
    }
    yield from ([words, *_listed(names)] for words, names in named.items() if names)
    if not (item.files or item.on_request) and ties_of(item):
        yield ["at a path that it names"]
    if not item.on_error and failure_ties(item):
        yield ["at a failure like it"]


def _listed(names: Iterable[str]) -> Iterator[Node]:
    distinct = list(dict.fromkeys(names))
    for at, name in enumerate(distinct[:_MOST_NAMED]):
        yield (", " if at else "") + "not " * name.startswith("!")
        yield ["code", printable(mask(name.removeprefix("!")))]
    if more := len(distinct[_MOST_NAMED:]):
        yield f" and {more} more"
