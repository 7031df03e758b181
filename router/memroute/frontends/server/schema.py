"""A tool's arguments: declared tersely, since every character costs context, and read leniently."""

import contextlib
import difflib
import json
from typing import Any

from memroute.frontends.options import Option
from memroute.model.errors import UsageError
from memroute.model.keys import split_list
from memroute.model.store import SCOPES

Schema = dict[str, Any]

# A client adds these to every tool's schema for its own use, and then passes them on.
_CLIENTS_OWN = ("wait_for_previous",)


def argument(kind: str, description: str = "") -> Schema:
    """Declare an argument of a JSON type. An array holds strings."""
    items = {"items": {"type": "string"}} if kind == "array" else {}
    return {"type": kind, **items, **({"description": description} if description else {})}


def choice(*values: str) -> Schema:
    return {"type": "string", "enum": list(values)}


def from_options(*options: Option) -> dict[str, Schema]:
    """Declare those rows of the options table that MCP offers."""

    def declared(option: Option) -> Schema:
        kind = "array" if option.repeats else "string" if option.value else "boolean"
        return choice(*SCOPES) if option.value == "SCOPE" else argument(kind, option.mcp or "")

    return {option.mcp_name: declared(option) for option in options if option.mcp is not None}


def with_scopes(schema: Schema, names: list[str]) -> Schema:
    """Offer the shared stores' names too, in a tool that takes any scope."""
    properties = schema["properties"]
    if properties.get("scope") != choice(*SCOPES):
        return schema
    return {**schema, "properties": {**properties, "scope": choice(*SCOPES, *names)}}


def read_arguments(given: dict[str, Any], schema: Schema) -> dict[str, Any]:
    """Check and convert arguments. Clients send lists and numbers as strings, and null for none."""
    properties = schema["properties"]
    arguments = {}
    for name, value in given.items():
        if name in _CLIENTS_OWN:
            continue
        known = next(
            (n for n in (name, f"{name}s", name.removesuffix("s")) if n in properties), None
        )
        if known is None:
            close = difflib.get_close_matches(name, properties, 1) or list(properties)
            raise UsageError(f"there is no argument {name!r}; use {', '.join(close)}")
        if value is not None and (value != "" or known in schema["required"]):
            arguments[known] = _convert(known, value, properties[known])
    if missing := [name for name in schema["required"] if name not in arguments]:
        raise UsageError(f"{' and '.join(missing)} must be given")
    return arguments


def _convert(name: str, value: object, schema: Schema) -> object:
    kind, word = schema["type"], str(value).strip().lower()
    if kind == "array":
        return _to_list(name, value)
    if kind == "object":
        with contextlib.suppress(ValueError):
            value = json.loads(value) if isinstance(value, str) else value
        if isinstance(value, dict):
            return value
    if "enum" in schema:
        if word in schema["enum"] or name == "scope":  # `Memory` knows the shared stores' names
            return word
        raise UsageError(f"{name} must be one of {', '.join(schema['enum'])}")
    if kind == "boolean" and word in ("true", "false", "1", "0", "yes", "no"):
        return word in ("true", "1", "yes")
    if kind == "integer" and word.removesuffix(".0").isdecimal() and len(word) < 12:
        return int(word.removesuffix(".0"))
    if kind == "string" and isinstance(value, str | int | float):
        return str(value)
    raise UsageError(f"{name} must be of type {kind}")


def _to_list(name: str, value: object) -> list[str]:
    if isinstance(value, str) and name.startswith("on") and not value.lstrip().startswith('["'):
        return [value]  # a command or an error may hold commas and brackets
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.lstrip().startswith("[") else split_list(value)
        except ValueError:
            value = [part.strip(" '\"") for part in str(value).strip(" []").split(",")]
    if not isinstance(value, list) or not all(isinstance(e, str | int | float) for e in value):
        raise UsageError(f"{name} must be a list of strings")
    return [str(element).strip() for element in value]
