"""Reading a host's JSON, in which any value may be missing or of another type."""

import json

from memroute.model.hints import Any


def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[dict[str, Any]]:
    """Give a list's items as objects, or none if it is no list."""
    return [*map(as_dict, value)] if isinstance(value, list) else []


def parsed(value: object) -> object:
    """Give the value that a text of JSON stands for. Anything else is given back as it is."""
    try:
        return json.loads(value) if isinstance(value, str | bytes) else value
    except (ValueError, RecursionError):
        return value


def text_at(value: object, *keys: str) -> str:
    """Follow keys through nested objects to a string, or give "" if they lead to none."""
    for key in keys:
        value = as_dict(value).get(key)
    return value if isinstance(value, str) else ""
