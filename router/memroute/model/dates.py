"""Dates as ISO strings, read from any spelling that has one meaning."""

import os
import re
from datetime import date
from functools import lru_cache

from memroute.model.errors import UsageError

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_TIME = r"(?:[t ,]+\d\d?:\d\d.*|t\d{4,6}.*)?"


def today() -> str:
    """Give today's date, or the one that MEMROUTE_TODAY sets."""
    override = os.environ.get("MEMROUTE_TODAY")
    return argument("MEMROUTE_TODAY", override) if override else date.today().isoformat()


def argument(name: str, value: object) -> str:
    """Parse the date given for the option `name`, or raise `UsageError`."""
    if name != "MEMROUTE_TODAY" and (word := str(value).strip().lower()) in _NEAR_DAYS:
        return days_after(today(), _NEAR_DAYS[word])
    try:
        return parse_date(str(value))
    except ValueError as error:
        raise UsageError(f"{name}: {error}") from None


@lru_cache(maxsize=4096)
def parse_date(written: str) -> str:
    """Turn a date as people write it into ISO. Raise ValueError if it is none, or ambiguous."""
    text = written.strip()
    if len(text) == 10 and text[4] == text[7] == "-":
        readings = [(text[:4], text[5:7], text[8:])]
    else:
        import unicodedata

        readings = _readings(unicodedata.normalize("NFKC", text).lower())
    found = set()
    for year, month, day in readings:
        try:
            found.add(date(int(year), int(month), int(day)).isoformat())
        except ValueError:
            continue
    if len(found) > 1:
        raise ValueError(f"{text!r} could be {' or '.join(sorted(found))}; write it as YYYY-MM-DD")
    if not found:
        raise ValueError(f"{text!r} is not a date; write it as YYYY-MM-DD")
    return found.pop()


def _readings(text: str) -> list[tuple[str, str, str]]:
    """List each (year, month, day) that a text could mean."""
    gap = r"\s*[-/.–‑‐年月년월]\s*"
    if match := re.fullmatch(rf"(\d{{4}}){gap}(\d\d?){gap}(\d\d?)[日일.]?{_TIME}", text):
        return [(match[1], match[2], match[3])]
    if match := re.fullmatch(rf"(\d{{4}})(\d\d)(\d\d){_TIME}", text):
        return [(match[1], match[2], match[3])]
    if match := re.fullmatch(rf"(\d\d?){gap}(\d\d?){gap}(\d{{4}}){_TIME}", text):
        return [(match[3], match[1], match[2]), (match[3], match[2], match[1])]
    text = re.sub(r"[ ,]+\d\d?:\d\d.*", "", text)
    numbers = sorted(re.findall(r"\d+", text), key=len)
    months = [
        str(number)
        for word in re.findall(r"[a-z]{3,}", text)
        for number, name in enumerate(_MONTHS, 1)
        if name.startswith(word)
    ]
    if len(months) == 1 and len(numbers) == 2 and len(numbers[1]) == 4 and len(numbers[0]) < 3:
        return [(numbers[1], months[0], numbers[0])]
    return []


def days_between(earlier: str, later: str) -> int:
    return (date.fromisoformat(later) - date.fromisoformat(earlier)).days


def days_after(day: str, days: int) -> str:
    ordinal = min(date.fromisoformat(day).toordinal() + days, date.max.toordinal())
    return date.fromordinal(ordinal).isoformat()
