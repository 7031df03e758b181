"""A tool's arguments: declared tersely, since every character costs context, and read leniently."""

from __future__ import annotations

import contextlib
import difflib
import json
from typing import Any

from memroute.model.errors import UsageError

Schema = dict[str, Any]


def _described(schema: Schema, description: str) -> Schema:
    return {**schema, "description": description} if description else schema


def text(description: str = "") -> Schema:
    return _described({"type": "string"}, description)


def choice(*values: str, description: str = "") -> Schema:
    return _described({"type": "string", "enum": list(values)}, description)


def flag(description: str = "") -> Schema:
    return _described({"type": "boolean"}, description)


def number(description: str = "") -> Schema:
    return _described({"type": "integer"}, description)


def texts(description: str = "") -> Schema:
    return _described({"type": "array", "items": {"type": "string"}}, description)


def mapping(description: str = "") -> Schema:
    return _described({"type": "object"}, description)


def read_arguments(given: dict[str, Any], schema: Schema) -> dict[str, Any]:
    """Clients send lists and numbers as strings, and null for what they leave out."""
    properties = schema["properties"]
    arguments = {}
    for name, value in given.items():
        known = next(
            (n for n in (name, f"{name}s", name.removesuffix("s")) if n in properties), None
        )
        if known is None:
            close = difflib.get_close_matches(name, properties, 1) or list(properties)
            raise UsageError(f"there is no argument {name!r}; use {', '.join(close)}")
        if value is not None and (value != "" or known in schema["required"]):
            arguments[known] = _converted(known, value, properties[known])
    if missing := [name for name in schema["required"] if name not in arguments]:
        raise UsageError(f"{' and '.join(missing)} must be given")
    return arguments


def _converted(name: str, value: object, schema: Schema) -> object:
    kind, word = schema["type"], str(value).strip().lower()
    if kind == "array":
        return _list(name, value)
    if kind == "object":
        with contextlib.suppress(ValueError):
            value = json.loads(value) if isinstance(value, str) else value
        if isinstance(value, dict):
            return value
    if "enum" in schema:
        if word in schema["enum"]:
            return word
        raise UsageError(f"{name} must be one of {', '.join(schema['enum'])}")
    if kind == "boolean" and word in ("true", "false", "1", "0", "yes", "no"):
        return word in ("true", "1", "yes")
    if kind == "integer" and word.removesuffix(".0").isdecimal() and len(word) < 12:
        return int(word.removesuffix(".0"))
    if kind == "string" and isinstance(value, str | int | float):
        return str(value)
    raise UsageError(f"{name} must be of type {kind}")


def _list(name: str, value: object) -> list[str]:
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.lstrip().startswith("[") else value.split(",")
        except ValueError:
            value = [part.strip(" '\"") for part in str(value).strip(" []").split(",")]
    if not isinstance(value, list) or not all(isinstance(e, str | int | float) for e in value):
        raise UsageError(f"{name} must be a list of strings")
    return [str(element).strip() for element in value]
