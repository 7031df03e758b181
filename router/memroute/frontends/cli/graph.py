"""The commands for the graph."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

import click

from memroute.frontends.cli import views
from memroute.frontends.cli.base import Command, QueryCommand, Session, join_arguments, with_options
from memroute.frontends.cli.terminal import dim, short_path, strong
from memroute.frontends.options import PROPOSE, SCOPE
from memroute.model.errors import MemrouteError, UsageError
from memroute.model.results import Graph
from memroute.model.store import is_within
from memroute.project.stores import locate
from memroute.store import durable

_depth = click.option(
    "--depth", type=click.IntRange(1), default=1, metavar="N", help="Follow up to N relations."
)


@click.command(cls=Command)
@click.argument("source", metavar="A")
@click.argument("relation")
@click.argument("target", metavar="B")
@with_options(SCOPE, PROPOSE)
def link(session: Session, source: str, relation: str, target: str, **flags: Any) -> None:
    """Record a relation, such as: auth-service USES Redis."""
    words = (join_arguments([word]) for word in (source, relation, target))
    session.report_change(session.memory.link(*words, **flags), partial(views.changed, "Linked"))


@click.command(cls=QueryCommand)
@click.argument("entity", nargs=-1, required=True)
@_depth
def graph(session: Session, entity: tuple[str, ...], depth: int) -> None:
    """Show what is related to an entity, and which memory says so."""
    session.reply(session.memory.graph(join_arguments(entity), depth=depth), _graph_lines)


def _graph_lines(found: Graph) -> Iterator[str]:
    for entity in found.entities[:1]:
        yield f"{strong(entity.name)} {dim(f'({entity.type})')}"
        yield from [] if found.relations else ["  no relations"]
    entries: dict[tuple[str, str, str], list[str]] = {}
    for r in found.relations:
        entries.setdefault((r.source, r.relation, r.target), []).append(r.entry)
    for (source, relation, target), ids in entries.items():
        sources = " ".join(ids[:3]) + (f" and {len(ids) - 3} more" if ids[3:] else "")
        yield f"  {strong(source)} {strong(relation, 'yellow')} {strong(target)}  {dim(sources)}"


@click.command(cls=Command)
@click.option("--entity", metavar="NAME", help="Only what is around this entity.")
@_depth
@click.option("--type", metavar="TYPE", help="Only this type of entity, or this relation.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False),
    help="Write a page to browse the memory instead.",
)
def viz(
    session: Session, entity: str | None, depth: int, type: str | None, html: str | None
) -> None:
    """Draw the graph as Mermaid, or write an offline page of memory."""
    if html is None:
        text = session.memory.viz(
            entity=entity and join_arguments([entity]), depth=depth, type=type
        )
        session.reply({"text": text}, lambda _: [text.removesuffix("\n")])
    elif entity or type:
        raise UsageError("--html takes neither --entity nor --type; the page has a filter box")
    else:
        _write_page(
            session, os.path.abspath(os.path.join(session.folder, os.path.expanduser(html)))
        )


def _write_page(session: Session, path: str) -> None:
    project = locate(session.folder)
    root, real = project.root, os.path.realpath(path)
    if not path.lower().endswith((".html", ".htm")):
        raise UsageError(
            f"the page's name must end in .html, and {os.path.basename(path)!r} does not"
        )
    # A link that came with a clone must not choose which file is overwritten.
    if os.path.islink(path):
        raise MemrouteError(f"{path} is a symbolic link; name the file itself")
    inside = root is not None and (is_within(real, root) or is_within(path, root))
    text = session.memory.viz_html(project_only=inside)
    try:
        durable.commit(path, durable.read(path), text.encode())
    except durable.ChangedError:
        raise MemrouteError(f"another program is writing {path}; try again") from None
    holds = (
        "It is in the project, so it holds project memory only. Elsewhere it gets every scope."
        if inside
        else "It holds your private and global memory too."
    )
    session.reply(
        {"path": path, "project_only": inside},
        lambda _: [f"{strong('Wrote', 'green')} {short_path(path)}", holds],
    )
