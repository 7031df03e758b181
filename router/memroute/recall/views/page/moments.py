"""When the agent is told what: each reader's brief, and each entry's later moments."""

from collections.abc import Iterable, Iterator

from memroute.hosts import claude
from memroute.hosts.table import HOSTS
from memroute.model.entry import StoredEntry
from memroute.model.ties import BY_CLUE, Tie
from memroute.recall.brief import briefs
from memroute.recall.loaded import loaded_ids
from memroute.recall.views.page.rich_text import Node, rich_text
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
        "has_hooks": bool(HOSTS[host].project.hooks),
        "brief": rich_text(text, cleared=text),  # it is masked already
        "characters": len(text),
        "briefed": brief.ids,
        "loaded": loaded_ids(workspace, host),
    }


def moments(item: StoredEntry, ties: list[Tie]) -> Iterator[list[Node]]:
    """Word the files, commands and errors that bring an entry up."""

    def under(prefix: str) -> list[str]:
        return [tie.name for tie in ties if tie.key.startswith(prefix)]

    named = {
        "at the files ": item.files,
        "at the command ": item.on or under("command/"),
        "at an edit that adds ": under("name/"),
        "at the error ": item.on_error,
    }
    yield from ([words, *_listed(names)] for words, names in named.items() if names)
    origins = {tie.origin for tie in ties}
    if origins & {"text", "heading"} and not (item.files or item.on_request):
        yield ["at a path that it names"]
    if BY_CLUE in origins:
        yield ["at a failure like it"]


def _listed(names: Iterable[str]) -> Iterator[Node]:
    distinct = list(dict.fromkeys(names))
    for at, name in enumerate(distinct[:_MOST_NAMED]):
        yield (", " if at else "") + "not " * name.startswith("!")
        yield ["code", printable(mask(name.removeprefix("!")))]
    if more := len(distinct[_MOST_NAMED:]):
        yield f" and {more} more"
