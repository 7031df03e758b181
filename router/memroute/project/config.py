"""Reading config.json files: each valid setting is kept, and each invalid one is reported."""

import json
import os
from collections.abc import Callable, Iterable, Mapping

from memroute.model import limits
from memroute.model.config import Config, make_config, slug
from memroute.model.entry import PRIORITIES
from memroute.model.hints import Any
from memroute.model.results import Problem
from memroute.model.store import ARCHIVE, BRIEF_NAMES, PRIVATE, SCOPES, SHARED, is_within
from memroute.project.stores import global_folder, is_outside

# memroute's own folders, and the names that Windows allows no file to have.
_RESERVED_FOLDERS = (
    *(ARCHIVE, PRIVATE, "handoffs", "con", "prn", "aux", "nul"),
    *(f"{port}{number}" for port in ("com", "lpt") for number in range(1, 10)),
)
# These download and run a model, which a cloned project must not be able to ask for.
_GLOBAL_SEARCH_KEYS = ("semantic", "model")
_INSIDE = "must name files and folders inside the project"


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or not value.strip().isprintable():
        raise ValueError("must be one line of text")
    return value.strip()


def _texts(value: object) -> list[str]:
    elements = value.split(",") if isinstance(value, str) else value
    if not isinstance(elements, list) or not all(isinstance(e, str) for e in elements):
        raise ValueError("must be a list of phrases")
    return [" ".join(element.split()) for element in elements if element.strip()]


def _choice(*choices: str) -> Callable[[object], str]:
    def check(value: object) -> str:
        for choice in choices:
            if str(value).strip().lower() == choice.lower():
                return choice
        raise ValueError(f"must be one of {', '.join(choices)}")

    return check


def _flag(value: object) -> bool:
    return _choice("true", "false")(value) == "true"


def _whole(low: int, high: int) -> Callable[[object], int]:
    def check(value: object) -> int:
        digits = str(value).strip().removeprefix("+").removesuffix(".0")
        is_number = digits.isascii() and digits.isdigit() and len(digits) < 10
        if not is_number or not low <= int(digits) <= high:
            raise ValueError(f"must be a whole number from {low} to {high}")
        return int(digits)

    return check


def _days(value: object) -> int | None:
    return None if value is None else _whole(1, 36500)(value)


def _weights(value: object) -> dict[str, float]:
    if not isinstance(value, dict) or not all(
        type(weight) in (int, float) and abs(weight) <= 100 for weight in value.values()
    ):
        raise ValueError("must map phrases to weights from -100 to 100")
    return dict(value)


def _word_groups(value: object) -> dict[str, list[str]]:
    if not isinstance(value, dict):
        raise ValueError("must map each phrase to a list of phrases")
    return {name.casefold(): [p.casefold() for p in _texts(group)] for name, group in value.items()}


def _sources(value: object) -> list[str]:
    paths = _own_sources(value)
    if any(map(is_outside, paths)):
        raise ValueError(_INSIDE)
    return paths


def _own_sources(value: object) -> list[str]:
    """Check the `sources` of the user's own config, which may also be absolute or under `~`."""
    paths = [path.replace("\\", "/").removeprefix("./").rstrip("/") for path in _texts(value)]
    every = f"/{'/'.join(path.removeprefix('/') for path in paths)}/"  # one test, as hooks wait
    if paths and (not every.isprintable() or any(bad in every for bad in ("//", "/../", "/.git/"))):
        raise ValueError(_INSIDE)
    return paths


def can_be_source(path: object, is_own: bool = False, exactly: bool = True) -> bool:
    """Tell whether `sources` would take a path, and if `exactly`, without respelling it."""
    try:
        read = (_own_sources if is_own else _sources)([path])
    except ValueError:
        return False
    return not exactly or read == [path]


def _source_keys(value: object) -> dict[str, dict[str, object]]:
    rules: dict[str, Callable[[object], object]] = {
        "files": _texts,
        "always": _flag,
        "on_request": _flag,
    }
    if not isinstance(value, dict) or not all(
        isinstance(keys, dict) and keys.keys() <= rules.keys() for keys in value.values()
    ):
        raise ValueError(f"must give each path an object with some of {', '.join(rules)}")
    return {path: {k: rules[k](v) for k, v in keys.items()} for path, keys in value.items()}


def _shared_folder(value: object) -> str | None:
    """Check the folder of a shared store. With null, a private config drops a global one."""
    if value is None:
        return None
    if not is_outside(path := _text(value).replace("\\", "/")):
        raise ValueError("must be an absolute path, or start with ~/")
    folder = os.path.abspath(os.path.expanduser(path))
    if is_within(os.path.expanduser("~"), folder):
        raise ValueError("must be a store's own folder")
    return folder


def _file(value: object) -> str:
    parts = _text(value).replace("\\", "/").removeprefix("./").split("/")
    name = "/".join(parts)
    if any(not part or part[0] == "." or set(part) & set('<>:"|?*') for part in parts):
        raise ValueError("must be a plain path inside the store")
    if not name.lower().endswith(".md"):
        raise ValueError("must end in .md")
    if parts[0].lower() in (*_RESERVED_FOLDERS, *(brief.lower() for brief in BRIEF_NAMES)):
        raise ValueError("is a name that memroute keeps for itself")
    return name


def _is_name(key: str) -> bool:
    is_plain = key.replace("-", "x").isalnum() and key[0] != "-" and len(key) <= 64
    return is_plain and key not in _RESERVED_FOLDERS


_MODE = _choice("STRICT", "PERMISSIVE")
_DETECTED = {"title": _text, "description": _text, "detection_patterns": _texts, "cues": _weights}
# "*" stands for any name of the user's choice.
_SCHEMA: dict[str, Any] = {
    "enabled": _flag,
    "capture": _flag,
    "sources": _sources,
    "source_keys": _source_keys,
    "shared": {"*": _shared_folder},
    "categories": {
        "*": {
            **_DETECTED,
            "file": _file,
            "priority": _choice(*PRIORITIES),
            "aliases": _texts,
            "file_names": _texts,
            "latest_only": _flag,
            "max_age_days": _days,
            "carry_forward": {"enabled": _flag, "auto_close_after_days": _days},
        }
    },
    "topics": {"*": _DETECTED},
    "gates": {
        "memory_update_approval": {"mode": _MODE},
        "category_classification": {"mode": _MODE, "auto_approve_above": _whole(0, 100)},
    },
    "search": {
        "synonyms": _word_groups,
        "related": _word_groups,
        "semantic": _flag,
        "model": _text,
    },
    "limits": {
        "brief_lines": _whole(5, 100_000),
        "brief_characters": _whole(200, 10_000_000),
        "brief_entry_characters": _whole(40, 100_000),
    },
}


class _Object(dict[str, object]):
    """A JSON object that remembers doubled keys."""

    def __init__(self, pairs: list[tuple[str, object]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


class _ConfigFile:
    """One config file. Whatever is wrong in it is added to `problems`."""

    def __init__(self, path: str, problems: list[Problem]) -> None:
        self.path = path
        self.problems = problems
        self.source = ""

    def read(self) -> object:
        try:
            with open(self.path, "rb") as file:
                raw = file.read(limits.CONFIG_BYTES + 1)
            if len(raw) > limits.CONFIG_BYTES:
                raise ValueError(f"it is over the limit of {limits.CONFIG_BYTES:,} bytes")
            self.source = raw.decode(json.detect_encoding(raw))
            return json.loads(self.source.rstrip() or "{}", object_pairs_hook=_Object)
        except json.JSONDecodeError as error:
            line, cause = error.lineno, f"not valid JSON ({error.msg}, column {error.colno})"
        except UnicodeDecodeError as error:
            line, cause = raw.count(b"\n", 0, error.start) + 1, "not UTF-8"
        except (OSError, ValueError, RecursionError) as error:
            line, cause = 1, f"can't be read ({error})"
        message = f"{cause}; none of its settings apply until it is mended"
        self.problems.append(Problem(path=self.path, line=line, kind="config", message=message))
        return _Object([])

    def report(self, keys: list[str], cause: str, kind: str = "config") -> None:
        at = 0
        for key in keys:
            at = max(at, self.source.lower().find(f'"{key.lower()}"', at))
        line = self.source.count("\n", 0, at) + 1
        message = f"{'.'.join(keys) or 'the file'} {cause}"
        self.problems.append(Problem(path=self.path, line=line, kind=kind, message=message))

    def valid(self, value: object, schema: dict[str, Any], keys: list[str]) -> dict[str, Any]:
        """Keep the settings of `value` that fit `schema`. `keys` is the path that leads to it."""
        kept: dict[str, Any] = {}
        if not isinstance(value, _Object):
            self.report(keys, "must be a JSON object; it is ignored")
            return kept
        for written, element in value.pairs:
            here = [*keys, written]
            key = slug(written) if "*" in schema else slug(written).replace("-", "_")
            rule = schema.get("*") or schema.get(key)
            if written.startswith(("$", "//")):
                continue
            if rule is None:
                known = ", ".join(schema)
                self.report(here, f"is an unknown key (known here: {known})", "config-key")
            elif "*" in schema and not _is_name(key):
                self.report(here, "can't be used as a name; it is ignored")
            elif key in kept:
                self.report(here, "is given twice; the first is used")
            elif isinstance(rule, dict):
                kept[key] = self.valid(element, rule, here)
            else:
                try:
                    kept[key] = rule(element)
                except ValueError as error:
                    self.report(here, f"{error}, not {json.dumps(element)[:60]}; it is ignored")
        return kept


def load_config(
    paths: Iterable[str] = (), planned: Mapping[str, dict[str, Any]] | None = None
) -> Config:
    """Read the config files at `paths`, later ones winning, over the shipped defaults.

    `planned` has the `sources` and `source_keys` that a dry run would add to each file.
    """
    problems: list[Problem] = []
    layers: dict[str, dict[str, Any]] = {}
    for path in paths:
        known = make_config([*layers.values()], []).categories
        layers[path] = _read_layer(path, {name: c.file for name, c in known.items()}, problems)
    sources = {path: layer.get("sources", []) for path, layer in layers.items()}
    for path, more in (planned or {}).items():
        sources[path] = [*sources.get(path, ()), *more["sources"]]
    return make_config([*layers.values(), *(planned or {}).values()], problems).replace(
        sources=sources
    )


def _read_layer(path: str, files: dict[str, str], problems: list[Problem]) -> dict[str, Any]:
    """Read the valid settings at `path`. `files` has the file of each category known so far."""
    layer = _ConfigFile(path, problems)
    is_own = is_within(path, global_folder())
    schema = {**_SCHEMA, "sources": _own_sources} if is_own else _SCHEMA
    settings = layer.valid(layer.read(), schema, [])
    if path != os.path.join(global_folder(), "config.json"):
        for key in _GLOBAL_SEARCH_KEYS:
            if settings.get("search", {}).pop(key, None) is not None:
                cause = "is ignored here; only the global config.json can set it"
                layer.report(["search", key], cause, "config-key")
    if not is_own and settings.pop("shared", None) is not None:
        cause = "is ignored here; only your global or private config.json can set it"
        layer.report(["shared"], cause, "config-key")
    for name in (*SCOPES, SHARED):
        if settings.get("shared", {}).pop(name, None):
            layer.report(["shared", name], "is the name of a scope; it is ignored", "config-key")
    categories = settings.get("categories", {})
    for name, own in list(categories.items()):
        file = own.get("file") or files.get(name, f"{name}.md")
        owner = next((n for n, f in files.items() if n != name and f.lower() == file.lower()), None)
        if owner:
            layer.report(["categories", name], f"can't share {file} with {owner}; it is ignored")
            del categories[name]
        else:
            files[name] = file
    return settings
