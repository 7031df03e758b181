"""The views, each of which turns one kind of result into lines for people."""

import os
import shlex
from collections.abc import Iterator

from memroute.frontends import guard_notes, save_notes
from memroute.frontends.cli.terminal import dim, short_path, strong
from memroute.markdown.markers import (
    disagreements,
    hook_line,
    on_branch,
    shared_store,
    what_it_stops,
)
from memroute.model.entry import ENDED
from memroute.model.results import (
    Compiled,
    Entry,
    Hit,
    Problem,
    Recalled,
    Remembered,
    Route,
    Status,
    Tidied,
    Undone,
    Worktree,
)
from memroute.text.display import clip, counted, excerpt, printable

_WIDTH = 220


def location(entry: Entry | Problem) -> str:
    return printable(f"{short_path(entry.path)}:{entry.line}")


def _scope(entry: Entry) -> str:
    return next(iter(shared_store(entry.store)), entry.scope)


def _labels(entry: Entry) -> list[str]:
    """List an entry's category, and whatever about it is not the default."""
    unusual = [word for word in (_scope(entry), entry.status) if word not in ("project", "active")]
    notes = filter(None, [entry.outcome, printable(what_it_stops(entry))])
    return [entry.category, *unusual, *notes, *_marks(entry)]


def _marks(entry: Entry) -> list[str]:
    flags = {"pinned": entry.always, "recurring": entry.recurring, "stale": entry.stale}
    marks = [*(mark for mark in flags if flags[mark]), *disagreements(entry.disagrees_with)]
    marks += on_branch(entry.branch)
    return marks + [printable(f"outdated: {entry.outdated}")] * bool(entry.outdated)


def _outdated(entry: Entry) -> list[str]:
    """Warn, after a change, that the code says otherwise."""
    warning = f"  {strong('outdated:', 'yellow')} {printable(entry.outdated or '')}"
    return [warning] if entry.outdated else []


def summary_line(entry: Entry, width: int = 100) -> str:
    return f"{strong(entry.id)}  {printable(clip(entry.summary, width))}"


def list_line(entry: Entry) -> str:
    place = dim(f"({', '.join(_labels(entry))}) {location(entry)}")
    return f"{summary_line(entry, _WIDTH)}  {place}"


def hits(found: list[Hit], query: str) -> Iterator[str]:
    for hit in found:
        yield f"{strong(hit.id)}  {printable(excerpt(hit.summary, query, _WIDTH))}"
        project = [printable(f"in {os.path.basename(hit.project)}")] if hit.project else []
        labels = ", ".join([*project, *_labels(hit)])
        yield " " * (len(hit.id) + 2) + dim(f"{location(hit)} ({labels})")
        if hit.via:
            yield " " * (len(hit.id) + 2) + dim(f"via {hit.via}")


def recalled(found: list[Recalled]) -> Iterator[str]:
    for entry in found:
        yield f"- {printable(hook_line(entry))}"
        yield dim(f"  {printable(entry.why)} ({location(entry)})")


def details(entry: Entry) -> Iterator[str]:
    yield printable(entry.text)
    yield ""
    facts = {
        "id": entry.id,
        "file": location(entry),
        "heading": entry.heading,
        "category": entry.category,
        "scope": _scope(entry),
        "status": ", ".join([entry.status, *_marks(entry)]),
        "valid from": entry.valid_from,
        "valid until": entry.valid_until,
        "ended": entry.ended,
        "reason": entry.reason,
        "supersedes": entry.supersedes,
        "outcome": entry.outcome,
        "seen": entry.seen > 1 and f"{entry.seen} times, last on {entry.last_seen}",
        "tags": ", ".join(entry.tags),
        "files": ", ".join(entry.files),
        "on": ", ".join(entry.on),
        "on error": ", ".join(entry.on_error),
        "guard": entry.guard,
        "holds while": entry.holds_while,
        "not secret": entry.not_secret and "yes",
        "agent": entry.agent,
    }
    yield from (f"{dim(f'{name:<12}')}{printable(str(v))}" for name, v in facts.items() if v)


def history(entries: list[Entry]) -> Iterator[str]:
    for entry in entries:
        span = f"{entry.valid_from or '?':<10} to {entry.ended or 'now':<10}"
        why = f": {clip(' '.join(entry.reason.split()), 80)}" if entry.reason else ""
        yield f"{span}  {summary_line(entry)}  {dim(f'({entry.status}{why})')}"


def changed(verb: str, entry: Entry) -> list[str]:
    verb = "Waiting for approval:" if entry.status == "proposed" else verb
    notes = [location(entry), *map(printable, guard_notes.of_entry(entry))]
    done = f"{strong(verb, 'green')} {summary_line(entry)}"
    return [done, *(f"  {note}" for note in notes), *_outdated(entry)]


def routed(route: Route) -> Iterator[str]:
    topics = f", about {', '.join(route.topics)}" if route.topics else ""
    yield f"{strong(route.category)}{topics} ({route.confidence}% sure)"
    yield f"  cues: {printable(', '.join(route.cues)) or 'none'}"
    if route.runner_up:
        yield f"  runner-up: {route.runner_up}"


def remembered(result: Remembered, verbose: bool = False) -> Iterator[str]:
    entry = result.entry
    if result.action == "closed":
        yield from changed("Closed", entry)
    elif result.action == "repeated":
        again = f"said {counted(entry.seen, 'time')}" + ", recurring" * entry.recurring
        again += ", pinned" * entry.always
        known = strong("Already known", "green")
        yield f"{known} at {location(entry)} as {strong(entry.id)} ({again})"
    else:
        verb = strong("Proposed in" if result.action == "proposed" else "Saved to", "green")
        what = printable(f"({save_notes.kind(entry)}): {clip(entry.summary, 60)}")
        yield f"{verb} {location(entry)} as {strong(entry.id)} {what}"
    if verbose:
        yield from (dim(f"  {printable(note)}") for note in save_notes.reasons(result))
    yield from _outdated(entry)
    yield from (f"  {printable(note)}" for note in save_notes.next_steps(result))
    for other in result.conflicts:
        yield f"{strong('May conflict with', 'yellow')} {summary_line(other)}"
        if other.category == "active-work":
            yield f"  if that is finished: memroute done {other.id}"
        for_whom = f" for all who read {printable(other.store)}" if other.store else ""
        yield f"  if this replaces it{for_whom}: {supersede_command(entry, other)}"
    if result.candidates:
        unsure = "Closed nothing, since no one open item clearly matches. To close one:"
        yield strong(unsure, "yellow")
    for other in result.candidates:
        yield f"  memroute done {other.id}  # {printable(clip(other.summary, 80))}"
    yield from _side_effects(result.tidied)


def supersede_command(new: Entry, old: Entry) -> str:
    """Write the command line that makes one entry replace another."""
    is_short = len(new.text) <= 200 and new.text.isprintable()
    if is_short and _scope(new) == _scope(old):
        return f"memroute remember {shlex.quote(new.text)} --supersedes {old.id}"
    return f"memroute forget {old.id} --reason 'replaced by {new.id}'"


def _side_effects(entries: list[Entry]) -> Iterator[str]:
    for entry in entries[:10]:
        what = f"Archived as {entry.status}" if entry.status in ENDED else "Updated"
        yield f"{dim(what + ':')} {summary_line(entry, 80)}"
    if entries[10:]:
        yield dim(f"and {len(entries) - 10} more")


def _brief_edits(routed: list[Entry], set_aside: list[str]) -> Iterator[str]:
    for entry in routed:
        yield f"Saved a bullet typed into the brief to {location(entry)}: {summary_line(entry, 60)}"
    for path in set_aside:
        yield f"{strong('Other edits to the brief were set aside', 'yellow')} in {short_path(path)}"


def compiled(result: Compiled) -> Iterator[str]:
    if result.path is None:
        yield 'No memories yet, so nothing was written. Save one with: memroute remember "…"'
        return
    yield from _brief_edits(result.routed, [result.set_aside] if result.set_aside else [])
    left_out = f", {result.omitted} left out" if result.omitted else ""
    yield (
        f"{strong('Wrote', 'green')} {short_path(result.path)}: "
        f"{counted(result.included, 'entry', 'entries')}{left_out}, "
        f"{counted(result.lines, 'line')}, {result.characters} characters"
    )


def tidied(result: Tidied) -> Iterator[str]:
    lines = [*_side_effects(result.archived), *_brief_edits(result.routed, result.set_aside)]
    if result.converted:
        lines.append(f"Converted {counted(len(result.converted), 'file')} to UTF-8")
    if result.stamped:
        stamped = counted(len(result.stamped), "entry", "entries")
        lines.append(f"Gave an id to {stamped} typed by hand")
    if result.mended:
        lines.append(f"Removed extra copies of {counted(len(result.mended), 'entry', 'entries')}")
    yield from lines or ["Nothing to tidy"]


def undone(result: Undone) -> Iterator[str]:
    change = f"{result.command} of {result.time.replace('T', ' ')}"
    if not result.paths:
        yield f"The {change} had changed nothing. To take back the change before it, undo again."
        return
    yield f"{strong('Undid', 'green')} the {change}"
    for what, entries in (("Removed:", result.removed), ("Restored:", result.restored)):
        yield from (f"  {what} {list_line(entry)}" for entry in entries[:10])
        if entries[10:]:
            yield dim(f"  and {len(entries) - 10} more")
    if not result.removed and not result.restored:
        yield from (f"  Restored: {printable(short_path(path))}" for path in result.paths)


def problems(found: list[Problem]) -> list[str]:
    lines = [f"{location(p)}: {strong(p.kind, 'yellow')}: {printable(p.message)}" for p in found]
    return lines or ["No problems"]


def _worktree(other: Worktree) -> Iterator[str]:
    yield printable(f"\nOnly on branch {other.branch}, in {short_path(other.path)}")
    yield from (f"  {summary_line(entry, 70)}" for entry in other.entries[:5])
    if other.entries[5:]:
        yield f"  and {len(other.entries) - 5} more"
    if files := [os.path.relpath(path, other.path) for path in other.uncommitted]:
        more = f" and {len(files) - 3} more" if files[3:] else ""
        yield printable(f"  not yet committed: {', '.join(files[:3])}{more}")


def status(result: Status) -> Iterator[str]:
    for store in result.stores:
        counts = f"{store.current} current, {store.ended} ended" if store.exists else "nothing yet"
        counts = "missing" if store.name and not store.exists else counts
        yield f"{store.name or store.scope:<8} {printable(short_path(store.path))}: {counts}"
    if result.adopted:
        yield f"adopted  {result.adopted} current, in files that `memroute adopt` lists"
    if held := [f"{name} {count}" for name, count in result.categories.items() if count]:
        yield f"\n{', '.join(held)}"
        yield f"{result.open_work} open, {result.stale} stale, {result.proposed} proposed"
    if result.proposed:
        yield "To decide on the proposals: memroute review. To see them: memroute list --proposed"
    if result.latest:
        yield "\nLatest changes"
    for entry in result.latest:
        day = (entry.status in ENDED and entry.ended) or entry.last_seen or entry.valid_from or ""
        yield f"  {day:<10}  {summary_line(entry, 70)}  {dim(', '.join(_labels(entry)))}"
    if uncommitted := [path for store in result.stores for path in store.uncommitted]:
        yield "\nNot yet committed"
        yield from (f"  {printable(short_path(path))}" for path in uncommitted[:10])
        if uncommitted[10:]:
            yield f"  and {len(uncommitted) - 10} more"
    for worktree in result.worktrees:
        yield from _worktree(worktree)
    if result.lost:
        yield f"\n{strong('Lost saves', 'yellow')}, in no work tree, archive or commit"
        yield from (f"  {summary_line(entry)}" for entry in result.lost[:20])
        if result.lost[20:]:
            yield f"  and {len(result.lost) - 20} more, which --json lists"
        yield "To bring them back: memroute restore --lost [ID]. To let one go: memroute forget ID"
    faults = [f"{counted(result.problems, 'problem')}; see `memroute check`."]
    for warning in [*faults, *result.warnings] if result.problems else result.warnings:
        yield f"\n{strong('warning:', 'yellow')} {printable(warning)}"
