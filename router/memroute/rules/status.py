"""An entry's status on a date."""

from memroute.model.config import Config
from memroute.model.dates import days_after, days_between
from memroute.model.entry import CAPTURED, CURRENT, ENDED, StoredEntry
from memroute.rules.reasons import was_rejected

_LAST_DAY = "9999-12-31"


def last_mention(item: StoredEntry) -> str | None:
    """Give the last day on which an entry was said. Its heading's or file's date doesn't count."""
    days = (item.last_seen, item.valid_from if item.date_is_own else None)
    return max(filter(None, days), default=None)


def is_captured(item: StoredEntry) -> bool:
    """Tell whether this is a proposal that was made unasked, of words said in passing."""
    return item.status == "proposed" and CAPTURED in item.tags and not item.supersedes


def is_held_back(item: StoredEntry) -> bool:
    """Tell whether it was captured in one session only. Then no agent is told of it unasked."""
    return item.seen < 2 and is_captured(item)


def starts_after(item: StoredEntry, day: str) -> bool:
    """Tell whether an entry still waits on `day`.

    A date that memroute wrote on a save may be a day ahead, in a teammate's time zone.
    """
    if (item.valid_from or "") <= day or item.date_in_prose:
        return False
    is_of_a_save = item.has_id if item.date_is_own else not item.document
    return item.scheduled or not is_of_a_save or item.valid_from != days_after(day, 1)


def as_of(item: StoredEntry, day: str, config: Config) -> StoredEntry:
    """Give the entry with its status on `day`, which a date or a timer may have changed."""
    if item.has_ended:
        return item
    if starts_after(item, day):  # a proposal stays one, or nobody would see that it waits
        return item if item.status == "proposed" else item.replace(status="scheduled")
    endings: list[tuple[str, str, str | None]] = []
    if item.valid_until and item.valid_until < day:
        endings.append((days_after(item.valid_until, 1), "expired", None))
    if item.ended and item.ended <= day:  # its successor was scheduled, and has now begun
        endings.append((item.ended, "superseded", item.reason))
    limit = config.categories[item.category].auto_close_after_days
    mentioned = last_mention(item) if item.work else None
    if limit and mentioned and days_between(mentioned, day) >= limit:
        reason = f"not mentioned for {limit} days"
        endings.append((days_after(mentioned, limit), "auto-closed", reason))
    if not endings:
        return item
    ended, status, why = min(endings, key=lambda ending: ending[:2])
    return item.replace(status=status, ended=ended, reason=why, status_in_prose=False)


def held_span(item: StoredEntry, today: str, config: Config) -> tuple[str, str | None] | None:
    """Give the first day on which an entry is in force, or "", and the first on which it is not.

    It is None for an entry that never was.
    """
    if item.proposes or was_rejected(item):
        return None
    start = item.valid_from or ""
    ends = [as_of(item.replace(status="active"), _LAST_DAY, config).ended]
    # What was ticked by hand ended on some unknown day, and at the latest today.
    ends += [item.ended or today] if item.has_ended else []
    end = min(filter(None, ends), default=None)
    return "" if item.date_in_prose and start > today else start, end


def held_on(item: StoredEntry, day: str, today: str, config: Config) -> bool:
    """Tell whether the entry was, or will be, in force on `day`."""
    span = held_span(item, today, config)
    return span is not None and span[0] <= day and (span[1] is None or day < span[1])


def needs_dating(item: StoredEntry) -> bool:
    """Tell whether this is work typed by hand, which has no id or date to age by."""
    return item.work and not (item.has_id and (item.date_is_own or item.last_seen))


def upkeep_day(item: StoredEntry, config: Config) -> str | None:
    """Give the first day on which a write to its file may date or archive it; "" for now."""
    if item.archived or not (item.has_id or item.work):
        return None
    if item.has_ended or needs_dating(item):
        return ""
    limit = config.categories[item.category].auto_close_after_days
    mentioned = last_mention(item) if item.work else None
    days = (item.valid_until, item.ended, limit and mentioned and days_after(mentioned, limit))
    return min((day for day in days if day), default=None)


def is_current(item: StoredEntry) -> bool:
    return item.status in CURRENT


def was_accepted(item: StoredEntry) -> bool:
    """Tell whether an entry is, was or will be a memory, and not only a proposal."""
    return item.status != "proposed" and not item.proposes and not was_rejected(item)


def is_open(item: StoredEntry) -> bool:
    return item.work and item.status in CURRENT


def is_recurring(item: StoredEntry) -> bool:
    return item.work and item.seen > 1 and item.status not in ENDED


def is_stale(item: StoredEntry, day: str, config: Config) -> bool:
    """Tell whether open work has gone unmentioned for longer than its category's limit."""
    limit = config.categories[item.category].max_age_days
    mentioned = last_mention(item) if is_open(item) else None
    return bool(limit and mentioned and days_between(mentioned, day) >= limit)


def last_save(items: list[StoredEntry], day: str) -> str:
    """Give the latest day, up to `day`, on which any of these was saved or said again."""
    days = (last_mention(item) for item in items if item.has_id and not item.date_in_prose)
    return max((saved for saved in days if saved and saved <= day), default="")


def is_under_way(item: StoredEntry, config: Config) -> bool:
    """Tell whether an entry says where work stands, which matters only where that work is done."""
    return bool(item.work or item.handoff) or config.categories[item.category].latest_only
