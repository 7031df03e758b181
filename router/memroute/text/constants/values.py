"""A constant's value, and whether two values are surely different ones."""

from memroute.model.record import Record

_SECONDS = {
    "ns nano nanos nanosecond nanoseconds": 1e-9,
    "us micro micros microsecond microseconds": 1e-6,
    "ms msec milli millis millisecond milliseconds": 1e-3,
    "s sec secs second seconds": 1,
    "m min mins minute minutes": 60,
    "h hr hrs hour hours": 3600,
    "d day days": 86_400,
    "week weeks": 604_800,
    "month months": 2_592_000,
    "year years": 31_536_000,
}
_BYTES = (
    "b byte bytes",
    "kb kib ki kilobyte kilobytes",
    "mb mib mi megabyte megabytes",
    "gb gib gi gigabyte gigabytes",
)
# What each unit measures, and its sizes: a "KB" is 1,000 or 1,024 bytes, as its writer likes.
UNITS: dict[str, tuple[str, tuple[float, ...]]] = {
    **{unit: ("time", (size,)) for units, size in _SECONDS.items() for unit in units.split()},
    **{u: ("size", (1000**n, 1024**n)) for n, units in enumerate(_BYTES) for u in units.split()},
    **dict.fromkeys(("%", "percent", "pct"), ("share", (0.01,))),
    "bps": ("share", (0.0001,)),
}
# The units that code may mean by a bare number.
_UNSPOKEN = {
    "time": (1e-9, 1e-6, 1e-3, 1, 60, 3600, 86_400),
    "size": (1, 1000, 1024, 1000**2, 1024**2, 1000**3, 1024**3),
    "share": (1, 0.01, 0.0001),
}
_ABOUT_TIME = ("timeout", "ttl", "delay", "interval", "duration", "wait", "age", "expiry", "period")
_MULTIPLES = {"k": (1000, 1024), "thousand": (1000,), "million": (10**6,)}
_SWITCHES = {
    **dict.fromkeys(("true", "yes", "on", "enabled", "1"), True),
    **dict.fromkeys(("false", "no", "off", "disabled", "0"), False),
}


class Value(Record):
    """A value as it is spelt, without quotes, and its number and unit if it has them."""

    text: str
    number: float | None = None
    unit: str = ""


def is_unit(word: str) -> bool:
    return word.lower() in UNITS or word.lower() in _MULTIPLES


def value_of(text: str) -> Value:
    """Read `30_000`, `0x1F`, `1.5 s` or `10MB` as a number, and anything else as a string."""
    digits = text.replace("_", "").lower()
    if all(len(group) >= 3 and group[:3].isdigit() for group in digits.split(",")[1:]):
        digits = digits.replace(",", "")
    bare = digits.rstrip("abcdefghijklmnopqrstuvwxyz%")
    try:
        if digits.startswith(("0x", "0o", "0b")):
            return Value(text=text, number=int(digits, 0))
        if (unit := digits[len(bare) :]) == "" or is_unit(unit):
            return Value(text=text, number=float(bare), unit=unit)
    except ValueError:
        pass
    return Value(text=text)


def name_words(name: str) -> list[str]:
    """Split `maxRetryMs` or `MAX_RETRY_MS` into its words."""
    pairs = zip(f" {name}", name, strict=False)
    return _tokens("".join(f" {c}" if last.islower() and c.isupper() else c for last, c in pairs))


def differ(name: str, stated: Value, coded: Value) -> bool:
    """Tell whether no fair reading makes a stated value the one in the code."""
    said, held = _tokens(stated.text), _tokens(coded.text)
    switches = _SWITCHES.get(stated.text.lower()), _SWITCHES.get(coded.text.lower())
    if stated.number is not None and coded.number is not None:
        is_version = "." in coded.text and held[:1] == said  # "3" may stand for 3.12
        return not (is_version and "version" in name.lower()) and not _agree(name, stated, coded)
    if switches != (None, None):
        return None not in switches and switches[0] != switches[1]
    if (stated.number is None) != (coded.number is None) and coded.text.count(".") < 2:
        return False  # such as "PT30S" and "30 s", or a type and a number
    return bool(said and held) and not (_is_part(said, held) or _is_part(held, said))


def _agree(name: str, stated: Value, coded: Value) -> bool:
    words = name_words(name)
    # In a name, "min" is mostly a minimum.
    if not coded.unit and words[-1] in UNITS and words[-1] not in ("min", "m", "b", "d", "h"):
        coded = coded.replace(unit=words[-1])
    measures = {UNITS[value.unit][0] for value in (stated, coded) if value.unit in UNITS}
    if len(measures) > 1:
        return True
    unspoken: tuple[float, ...] = (1,)
    if measures:
        unspoken = _UNSPOKEN[measures.pop()]
    elif any(word in _ABOUT_TIME for word in words):
        unspoken = (1, 0.001)
    return any(
        abs(one - other) <= 1e-9 * abs(one)
        for one in _readings(stated, unspoken)
        for other in _readings(coded, unspoken)
    )


def _readings(value: Value, unspoken: tuple[float, ...]) -> list[float]:
    sizes = UNITS[value.unit][1] if value.unit in UNITS else _MULTIPLES.get(value.unit, unspoken)
    sizes += (10**6,) * (value.unit == "m")  # minutes, or millions
    return [(value.number or 0) * size for size in sizes]


def _tokens(text: str) -> list[str]:
    return "".join(char if char.isalnum() else " " for char in text.lower()).split()


def _is_part(part: list[str], whole: list[str]) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(whole)} "
