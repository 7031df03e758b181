"""The `adopt` command. Its report fits one screen, however many files there are."""

import posixpath
import shlex
from collections.abc import Iterator

import click

from memroute.frontends.cli import views
from memroute.frontends.cli.base import Command, Session
from memroute.frontends.cli.terminal import dim, print_lines, strong
from memroute.hosts import claude_settings
from memroute.hosts.table import HOSTS, HostConfig
from memroute.model.adoption import Adoption, HostStart
from memroute.model.results import Problem, Source
from memroute.project.rule_files import INCLUDED, recognise
from memroute.project.stores import locate
from memroute.text.display import clip, counted, printable

_MOST_ROWS = 7
_NAME_CHARACTERS = 70
_MOST_FINDINGS = 3
_FINDING_CHARACTERS = 230
_URGENT_KINDS = ("credential", "contradiction", "source", "skipped", "missing-file")
_NOTHING = (
    "Found no rule files to read, such as AGENTS.md, CLAUDE.md, .cursor/rules or decision records.",
    'To read other documents where they lie, list them under "sources" in .memory/config.json.',
)


@click.command(cls=Command)
@click.option("--dry-run", is_flag=True, help="Give the report, and write nothing.")
@click.option("--private", is_flag=True, help="For you alone: write nothing in the project.")
def adopt(session: Session, dry_run: bool, private: bool) -> None:
    """Use AGENTS.md and other rule files where they lie."""
    if session.as_json:
        return session.reply(session.memory.adopt(dry_run=dry_run, private=private), lambda _: ())
    adoption = session.memory.adoption(dry_run=dry_run, private=private)
    parts = (
        _sources(adoption) if adoption.result.sources else _NOTHING,
        _findings(adoption.result.findings),
        _hosts(adoption),
        _next_steps(adoption, session.folder, private),
    )
    return print_lines(["\n\n".join(filter(None, map("\n".join, parts)))])


def _sources(adoption: Adoption) -> Iterator[str]:
    sources, new = adoption.result.sources, sum(adoption.added.values())
    verb = "Would adopt" if adoption.result.dry_run else "Adopted"
    is_first = new >= len([s for s in sources if not posixpath.isabs(s.path)]) and new
    news = "" if is_first else f" ({new} new)" if new else " (none new)"
    count = sum(source.entries for source in sources)
    total = "1 memory" if count == 1 else f"{count:,} memories"
    yield f"{strong(verb, 'green')} {counted(len(sources), 'file')}{news} with {total}. " + (
        "They are read where they lie, and never changed."
    )
    rows = sorted(_rows(adoption), key=lambda row: -sum(source.entries for source in row[1]))
    if rows[_MOST_ROWS:]:
        rest = [source for _, group in rows[_MOST_ROWS - 1 :] for source in group]
        rows[_MOST_ROWS - 1 :] = [(f"and {len(rest)} more files", rest)]
    for label, group in rows:
        yield f"{sum(source.entries for source in group):>7,}  {printable(label)}"


def _rows(adoption: Adoption) -> Iterator[tuple[str, list[Source]]]:
    """Group the sources by kind, and label each group. A file at the root stands alone."""
    groups: dict[tuple[str, bool], list[Source]] = {}
    for source in adoption.result.sources:
        known = recognise(source.path)
        is_the_roots = known and known.format == "instructions" and not known.folder
        kind = source.path if is_the_roots or "/" not in source.path else source.format
        groups.setdefault((kind, source.path in adoption.private), []).append(source)
    for (_, is_private), group in groups.items():
        paths = [source.path for source in group]
        name, notes = _name(paths), [f"{len(paths)} files"] if paths[1:] else []
        if group[0].format == INCLUDED and paths[1:]:
            name, notes = f"{len(paths)} files included with @", []
        elif group[0].format == INCLUDED:
            notes.append("included with @")
        if copies := [copy for copy, kept in adoption.copies.items() if [kept] == paths]:
            notes.append(f"the same as {clip(', '.join(copies), 50)}")
        notes += ["private"] * is_private
        yield name + (f" ({', '.join(notes)})" if notes else ""), group


def _name(paths: list[str]) -> str:
    """Name some files in a few characters: by the name or the folder that they share."""
    if posixpath.isabs(paths[0]):
        return "Claude Code's own memory" if "/memory/" in paths[0] else "outside the project"
    names = sorted({posixpath.basename(path) for path in paths})
    if paths[1:] and len(names) < min(4, len(paths)):
        return f"{' and '.join(names)} in subfolders"
    if paths[1:] and (folder := posixpath.commonpath(paths)):
        return f"{folder}/"
    return clip(", ".join(paths), _NAME_CHARACTERS) if paths[1:] else paths[0]


def _findings(findings: list[Problem]) -> Iterator[str]:
    """List the findings most worth knowing: one for each file, before a second for any."""
    if not findings:
        return
    by_file: dict[str, list[Problem]] = {}
    for finding in sorted(findings, key=_urgency):
        by_file.setdefault(finding.path, []).append(finding)
    in_turn = [same[at] for at in range(_MOST_FINDINGS) for same in by_file.values() if same[at:]]
    more = f" ({_MOST_FINDINGS} of {len(findings)}; --json lists them all)"
    yield strong("Worth a look", "yellow") + (more if findings[_MOST_FINDINGS:] else "")
    for finding in in_turn[:_MOST_FINDINGS]:
        message = printable(clip(finding.message, _FINDING_CHARACTERS))
        yield f"  {strong(views.location(finding))} {message}"


def _urgency(finding: Problem) -> int:
    return [*_URGENT_KINDS, finding.kind].index(finding.kind)


def _hosts(adoption: Adoption) -> Iterator[str]:
    if not adoption.hosts:
        return
    alike: dict[tuple[int, int], list[HostStart]] = {}
    for start in adoption.hosts:
        alike.setdefault((start.loaded, start.characters), []).append(start)
    labels = [", ".join(HOSTS[start.host].title for start in group) for group in alike.values()]
    labels = labels if labels[1:] else ["every agent"]
    width = max(16, *map(len, labels))
    yield strong(f"{'At session start':<{width + 2}}", "green") + "  loads itself  memroute adds"
    for label, (start, *_) in zip(labels, alike.values(), strict=True):
        added = f"{start.briefed} ({start.characters:,} characters)" if start.briefed else "nothing"
        yield f"  {label:<{width}}  {start.loaded:>12,}  {added}"
    later = "The rest come when a prompt is about them"
    if adoption.scoped:
        later += f", or with the files that they are for ({adoption.scoped:,})"
    yield dim(f"  {later}.")


def _next_steps(adoption: Adoption, folder: str, private: bool) -> Iterator[str]:
    from memroute.frontends.setup import git_driver

    if not adoption.result.sources:
        return
    if adoption.result.dry_run and adoption.added:
        command = "memroute adopt --private" if private else "memroute adopt"
        yield f"Nothing was written. To go ahead: {strong(command)}"
        return
    steps = {} if _is_installed(folder) else {"memroute init": "to connect your agent"}
    if file := adoption.sample_file:
        steps[f"memroute recall --file {shlex.quote(file)}"] = "to see what comes with that file"
    elif adoption.hosts:
        steps["memroute load"] = "to see the brief"
    if "project" in adoption.added:
        steps["commit .memory/config.json"] = "to share this with your team"
    if not private and git_driver.is_lacking(locate(folder)):
        steps[git_driver.COMMAND] = "to have git merge memory by entry"
    if steps:
        yield strong("Next", "green")
        width = max(map(len, steps))
        yield from (f"  {printable(step):<{width}}  {dim(does)}" for step, does in steps.items())


def _is_installed(folder: str) -> bool:
    from memroute.frontends.setup.parts import is_installed

    project = locate(folder)
    configs = (
        HostConfig(host=h, project=p) for h in HOSTS.values() for p in (project.folder, None)
    )
    return bool(claude_settings.enabled_plugins(project)) or any(map(is_installed, configs))
