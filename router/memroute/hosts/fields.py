"""Reading a host's JSON, in which any value may be missing or of another type."""

from memroute.model.hints import Any


def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def text_at(value: object, *keys: str) -> str:
    """Follow keys through nested objects to a string, or give "" if they lead to none."""
    for key in keys:
        value = as_dict(value).get(key)
    return value if isinstance(value, str) else ""
