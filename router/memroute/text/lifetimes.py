"""How long a sentence holds by its own words: until a day that it names, or for good."""

import re
from datetime import date, timedelta

from memroute.model.dates import parse_date

_LONGEST = 300  # a longer text says more than the one thing that has an end
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
_UNTIL = r"\b(?:until|till|til|through|for(?= the rest of)) (?:the )?"
_DAY_NUMBER = r"\d\d?(?:st|nd|rd|th)?"
_MONTH = r"[a-z]{3,9}\.?"
_NAMED_DATE = rf"(?:{_DAY_NUMBER}(?: of)? {_MONTH}|{_MONTH} {_DAY_NUMBER}\b)(?:,? \d{{4}})?"
# The past, a weekly routine or a quotation: "was down until Monday", "Monday until Friday".
_NO_END = (
    r"\b(?:was|were|had|did|wasn't|weren't|didn't|couldn't|took|went|ran|stayed|waited|lasted"
    rf"|every|each|weekly|monthly|yearly|always|usually|{_WEEKDAY}s?)\b|[`\"“]"
)
_REMINDER = r"\W*(?:please )?(?:remember|don't forget|do not forget|make sure|be sure|be careful)\b"
_EACH_TIME = (
    r"\b(?:always|never|every|each|whenever|any ?time"
    r"|(?:when|before|after|while) (?:\w+ing|you|we|any)|if you|(?:all|any) new)\b"
)
_STANDING = (
    r"(?:^\W*|\b(?:to|should|must|we|you) )(?:always|never)\b|\bfrom now on\b"
    r"|^\W*(?:please )?(?:do not|don't|dont|avoid|nobody|no one) (?!forget|know|understand)"
    r"|^\W*\w+ (?:all |any )?new \w+s\b"  # "add new routes to routes.ts"
    r"|^(?!.*\b(?:needs?|still|blocked|waiting)\b).*(?:, not (?!yet|\w+ed\b|done|sure)"
    r"|\b(?:instead of|rather than) \w+ing)"
)
_TASK_WORDS = r"\b(?:todo|wip|block(?:ed|er)|pending|fixme|wait\w*|needs? to|on hold|postponed?)\b"
_RELATIVE = (
    rf"\b(?:tomorrow|tonight|yesterday|(?:this|next|last) (?:week|month|sprint|quarter|{_WEEKDAY})"
    rf"|(?:until|till|by) (?:{_WEEKDAY}|today|the end of))\b"
)


def last_day(text: str, today: str) -> str | None:
    """Find the day on which a sentence that is said `today` ends, as with "until Friday".

    "Next Friday" is that of next week: of two readings, the later loses nothing.
    """
    said = _plain(text)
    ends = list(re.finditer(_UNTIL, said))
    if len(ends) != 1 or len(said) > _LONGEST or re.search(r"[.;!?] [a-z]|\n", said):
        return None
    before, after = said[: ends[0].start()], said[ends[0].end() :]
    # In "use Redis, since the queue is down until Friday", only the reason ends.
    if re.search(_NO_END, before) or re.search(r"\b(?:since|because|but|so)\b", before):
        return None
    if re.search(r"\b(?:then|after that|afterwards|every|each)\b", after):
        return None
    day = _day(after, date.fromisoformat(today))
    return day.isoformat() if day and day.isoformat() >= today else None


def _day(words: str, today: date) -> date | None:
    """Read the day that `words` open with."""
    monday = today - timedelta(today.weekday())
    if found := re.match(r"(?:rest of (?:the )?)?(day|today|tonight|tomorrow)\b", words):
        return today + timedelta(found[1] == "tomorrow")
    found = re.match(rf"(?:{_WEEKDAY},? )?(\d{{4}}-\d\d-\d\d|{_NAMED_DATE})", words)
    if found and (day := _dated(found[1], today)):
        return day
    if found := re.match(rf"(?:(next)|this|this coming)? ?({_WEEKDAY})( next week)?", words):
        number = next(at for at, name in enumerate(_DAYS) if name.startswith(found[2][:3]))
        if found[1] or found[3]:
            return monday + timedelta(7 + number)
        return today + timedelta((number - today.weekday()) % 7 or 7)
    # "The end of the month" alone may be that of any month.
    period = r"(?:rest of (?:the|this)|(?:end of )?(?:this|(next))) (week(?:end)?|month|year)\b"
    if found := re.match(period, words):
        return _end_of(found[2], monday, today, bool(found[1]))
    return None


def _end_of(period: str, monday: date, today: date, is_next: bool) -> date:
    if period.startswith("week"):
        return monday + timedelta(6 + 7 * is_next)
    if period == "year":
        return date(today.year + is_next, 12, 31)
    years, month = divmod(today.month + is_next, 12)
    return date(today.year + years, month + 1, 1) - timedelta(1)


def _dated(written: str, today: date) -> date | None:
    """Read a date. One with no year is the next such day, if that is within half a year."""
    has_year = re.search(r"\d{4}", written)
    for year in ("",) if has_year else (today.year, today.year + 1):
        try:
            day = date.fromisoformat(parse_date(f"{written} {year}"))
        except ValueError:
            continue
        if has_year or 0 <= (day - today).days <= 183:
            return day
    return None


def speaks_of_its_day(text: str) -> bool:
    """Tell whether a text, with its "next week" or "by Friday", needs its date to be understood."""
    return re.search(_RELATIVE, _plain(text[:_LONGEST])) is not None


def is_standing_rule(text: str) -> bool:
    """Tell "remember to lint before each commit" from the task "remember to renew the domain"."""
    said = _plain(text[:_LONGEST])
    if re.match(r"\W*(?:todo|wip|blocked|blocker|pending|fixme)\b", said):
        return False
    is_reminder = re.match(_REMINDER, said) and re.search(_EACH_TIME, said)
    return bool(is_reminder or re.search(_STANDING, said))


def holds_for_a_while(text: str) -> bool:
    """Tell "code freeze until Friday" from the task "waiting for finance until Friday"."""
    said = _plain(text[:_LONGEST])
    has_day = re.search(rf"{_UNTIL}(?:\w+ )?(?:{_WEEKDAY}|tomorrow|week|month|\d)", said)
    return bool(has_day) and not re.search(_TASK_WORDS, said)


def _plain(text: str) -> str:
    return re.sub(r"[ \t]+", " ", text.strip().lower().replace("’", "'"))
