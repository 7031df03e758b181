"""The line that shows one memory in a model's context."""

from memroute.markdown import handoff
from memroute.markdown.markers import UNCONFIRMED, disagreements, label, shared_store, tagged
from memroute.model.config import Config
from memroute.model.dates import days_between
from memroute.model.entry import StoredEntry
from memroute.recall.brief.budget import Audience
from memroute.rules import status
from memroute.rules.handoffs import mark
from memroute.rules.ranking import is_scoped
from memroute.text.credentials import cleared_text, mask
from memroute.text.display import clip, clip_middle, counted, printable
from memroute.text.lifetimes import speaks_of_its_day
from memroute.text.passages import passage
from memroute.text.subjects import split_lead


def masked_summary(item: StoredEntry) -> str:
    """Return an entry's summary or text, masked so that it is safe to clip."""
    return mask(item.summary or item.text, cleared_text(item))


def quoted(item: StoredEntry) -> str:
    """Give enough of an entry, in quotes, to know it by in a message."""
    return f'"{clip(masked_summary(item), 70)}"'


def clipped_text(item: StoredEntry, config: Config) -> str:
    """Give an entry's summary within the length limit. A pinned one is given whole."""
    lead, line = split_lead(item)
    if not item.always:
        line = passage(line, config.brief_entry_characters)
    return printable(f"{lead}: {line}" if lead else line)


def entry_line(
    item: StoredEntry, day: str, config: Config, audience: Audience, remarks: list[str]
) -> str:
    """Format an entry as one line, with its id and remarks such as its age."""
    if item.handoff:
        return _handoff_lines(item, day, config)
    notes = [*_remarks(item, day, config, audience), *disagreements(item.disagrees_with)]
    notes += remarks
    scope = f"In {printable(', '.join(item.files[:5]))}: " if is_scoped(item) else ""
    return tagged(label(item.outcome) + scope + clipped_text(item, config), item.id, notes)


def _handoff_lines(item: StoredEntry, day: str, config: Config) -> str:
    """Format a handoff: enough to resume from, in at most about a third of the brief."""
    header, fields = mark(item), handoff.read_body(item.text)
    width = min(2 * config.brief_entry_characters, config.brief_characters // 20)
    title = "The last session" if header.session else handoff.headline(header.name, fields)
    notes = [_age(item.valid_from or day, day), *["automatic"] * bool(header.session)]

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


def _remarks(item: StoredEntry, day: str, config: Config, audience: Audience) -> list[str]:
    """List what a reader should know beside the text: scope, agent, status and age."""
    notes = [item.scope] if audience.all_scopes and item.scope != "project" else []
    notes = shared_store(audience.store_names.get(item.store)) or notes
    if item.agent:
        notes.append(f"for {_plain(item.agent)}")
    if item.status == "proposed":
        notes += [UNCONFIRMED, *[f"from {item.valid_from}"] * status.starts_after(item, day)]
    if item.status == "auto-closed":
        notes.append(f"auto-closed {item.ended}")
    elif item.valid_until:
        notes.append(f"until {item.valid_until}")
    elif item.valid_from and not item.work and _needs_its_date(item, config):
        notes.append(f"said {item.valid_from}")
    if status.is_open(item) and audience.committed:
        notes += [f"since {item.valid_from}"] * item.date_is_own
    elif status.is_open(item):
        since = item.valid_from if item.date_is_own else item.last_seen
        if since and since <= day:
            notes.append(_age(since, day))
        if status.is_recurring(item):
            notes.append(f"**recurring** ×{item.seen}")
        if status.is_stale(item, day, config):
            notes.append("**stale**")
    return notes


def _needs_its_date(item: StoredEntry, config: Config) -> bool:
    return config.categories[item.category].latest_only or speaks_of_its_day(item.text)
