"""How one memory reads in a model's context."""

from __future__ import annotations

from memroute.markdown import handoff
from memroute.markdown.markers import UNCONFIRMED, label, tagged
from memroute.model.config import Config
from memroute.model.dates import days_between
from memroute.model.entry import StoredEntry
from memroute.recall.brief.budget import Audience
from memroute.rules import status
from memroute.rules.handoffs import mark
from memroute.text.credentials import mask
from memroute.text.display import clip, clip_middle, counted, printable


def gist(item: StoredEntry) -> str:
    return mask(item.summary or item.text)


def recalled(
    item: StoredEntry, day: str, config: Config, audience: Audience, gone: list[str]
) -> str:
    """One bounded line, with the entry's id and whatever a reader should know of its standing."""
    if item.handoff:
        return _handoff(item, day, config)
    text = printable(clip(item.summary or item.text, config.brief_entry_characters))
    notes = remarks(item, day, config, audience)
    notes += [f"**file gone**: {_plain(path)}" for path in gone[:2]]
    return tagged(label(item.outcome) + text, item.id, notes)


def _handoff(item: StoredEntry, day: str, config: Config) -> str:
    """Enough to resume from, in at most about a third of the brief."""
    its, fields = mark(item), handoff.read_body(item.text)
    width = min(2 * config.brief_entry_characters, config.brief_characters // 20)
    title = "The last session" if its.session else handoff.headline(its.name, fields)
    notes = [_age(item.valid_from or day, day), *["automatic"] * bool(its.session)]

    def clipped(label: str, line: str) -> str:
        if label == "Notes":
            return clip_middle(line, width)
        return clip(line, width // 2 if label in ("Completed", "Changed") else width)

    details = [
        f"\n  - {label}: {clipped(label, line)}"
        for label, line in handoff.one_liners(fields).items()
    ]
    shown = "".join(details[: config.brief_lines // 10])
    return printable(tagged(clip(title, 120), item.id, notes) + shown)


def _age(since: str, day: str) -> str:
    days = days_between(since, day)
    return f"{counted(days, 'day')} old" if days > 0 else "since today"


def _plain(name: str) -> str:
    return "".join(char for char in name[:80] if char.isalnum() or char in " -_:./")


def remarks(item: StoredEntry, day: str, config: Config, audience: Audience) -> list[str]:
    found = [item.scope] if audience.all_scopes and item.scope != "project" else []
    if item.agent:
        found.append(f"for {_plain(item.agent)}")
    if item.status == "proposed":
        found += [UNCONFIRMED, *[f"from {item.valid_from}"] * status.starts_after(item, day)]
    if item.status == "auto-closed":
        found.append(f"auto-closed {item.ended}")
    elif item.valid_until:
        found.append(f"until {item.valid_until}")
    if status.is_open(item) and audience.committed:
        found += [f"since {item.valid_from}"] * item.date_is_own
    elif status.is_open(item):
        since = item.valid_from if item.date_is_own else item.last_seen
        if since and since <= day:
            found.append(_age(since, day))
        if status.is_recurring(item):
            found.append(f"**recurring** ×{item.seen}")
        if status.is_stale(item, day, config):
            found.append("**stale**")
    return found
