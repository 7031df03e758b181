"""The layered configuration: shipped defaults, then each store's config.json."""

import json
from functools import cached_property, lru_cache

from memroute.model.errors import UsageError
from memroute.model.hints import Any
from memroute.model.record import Record
from memroute.model.results import Problem
from memroute.model.shipped import shipped_json

FALLBACK = "notes"
WORK = "active-work"
EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
# What a detection pattern weighs as a cue. A user's own outweighs any one shipped cue.
SHIPPED_PATTERN_WEIGHT = 4.0
USER_PATTERN_WEIGHT = 12.0
_OUTSIDE_SIGNATURE = ("search", "sources", "shared")  # they change how no file is parsed


class Category(Record):
    """A kind of memory with a file of its own, such as lessons or open work."""

    name: str
    file: str
    title: str
    priority: str
    aliases: list[str]
    file_names: list[str]
    carries_work: bool
    latest_only: bool  # each save supersedes the last, so only a person may choose it
    max_age_days: int | None
    auto_close_after_days: int | None
    layers: str  # the users' settings, as JSON

    @cached_property
    def cues(self) -> dict[str, float]:
        """The weight of each phrase that speaks for this category."""
        return _cues(self.layers)["categories"][self.name]


class Topic(Record):
    """A subject, such as testing, that becomes a heading in any category's file."""

    name: str
    title: str
    layers: str

    @cached_property
    def cues(self) -> dict[str, float]:
        """The weight of each phrase that speaks for this topic, its name included."""
        return _cues(self.layers)["topics"][self.name]


class Config(Record):
    """The settings in force for one folder."""

    categories: dict[str, Category]
    topics: dict[str, Topic]
    sources: dict[str, list[str]]  # by config file: the files and folders to read where they lie
    source_keys: dict[str, dict[str, Any]]  # by a source's path: keys for all its entries
    shared: dict[str, str]  # the folder of each shared store, by its name
    enabled: bool  # whether hooks and the server work here
    capture: bool  # whether a prompt's standing instructions become proposals
    strict_approval: bool
    strict_classification: bool
    auto_approve_above: int
    brief_lines: int
    brief_characters: int
    brief_entry_characters: int
    embedding_model: str | None  # None unless search by meaning is switched on
    search_layers: list[dict[str, Any]]  # each file's `search`, for its synonyms and related words
    problems: list[Problem]
    signature: str  # equal for equal settings, so it can key a cache; search's are no part of it

    @property
    def damaged(self) -> bool:
        """Whether a setting was lost to an error, so that defaults may stand in for it."""
        return any(problem.kind == "config" for problem in self.problems)

    def category(self, name: str) -> Category | None:
        """Find a category by its name, alias or file name, in any letter case or as a plural."""
        wanted = slug(name)
        if wanted in self.categories:
            return self.categories[wanted]
        for category in self.categories.values():
            names = (category.name, *category.aliases, slug(category.file[: -len(".md")]))
            if wanted.removesuffix("s") in (known.removesuffix("s") for known in names):
                return category
        return None

    def topic(self, name: str) -> Topic | None:
        return _topics_by_name(self.signature).get(slug(name))

    def label(self, name: str) -> Category | Topic:
        """Find the category or topic that a `--category` value names, or raise `UsageError`."""
        exact = self.categories.get(slug(name)) or self.topics.get(slug(name))
        found = exact or self.category(name) or self.topic(name)
        if found is None:
            raise UsageError(
                f"unknown category {name!r}. Categories: {', '.join(self.categories)}. "
                f"Topics: {', '.join(self.topics)}. Add your own in config.json."
            )
        return found


@lru_cache(maxsize=1024)
def slug(name: str) -> str:
    return "-".join(name.casefold().replace("_", " ").split())


def make_config(files: list[dict[str, Any]], problems: list[Problem]) -> Config:
    """Overlay the shipped defaults with the valid settings of each file, later ones winning."""
    search_layers = [file.get("search", {}) for file in files]
    shared = {name: path for file in files for name, path in file.get("shared", {}).items()}
    rest = ({k: v for k, v in file.items() if k not in _OUTSIDE_SIGNATURE} for file in files)
    layers = [layer for layer in rest if layer]
    signature = json.dumps(layers)
    settings = _settings(signature)
    categories, topics = _labels(signature)
    search = {key: value for layer in search_layers for key, value in layer.items()}
    gate = settings["gates"]["category_classification"]
    return Config(
        categories=categories,
        topics=topics,
        sources={},
        shared={name: path for name, path in shared.items() if path},
        source_keys=settings.get("source_keys", {}),
        # Any layer can switch memroute off, and none can overrule that.
        enabled=all(layer.get("enabled", True) for layer in layers),
        capture=all(layer.get("capture", True) for layer in layers),
        strict_approval=settings["gates"]["memory_update_approval"]["mode"] == "STRICT",
        strict_classification=gate["mode"] == "STRICT",
        auto_approve_above=gate["auto_approve_above"],
        embedding_model=search.get("model", EMBEDDING_MODEL) if search.get("semantic") else None,
        search_layers=search_layers,
        problems=problems,
        signature=signature,
        **settings["limits"],
    )


@lru_cache(maxsize=16)
def _settings(layers: str) -> dict[str, Any]:
    settings: dict[str, Any] = shipped_json("config.json")
    for layer in json.loads(layers):
        _overlay(settings, layer, pattern_weight=None)
    return settings


@lru_cache(maxsize=16)
def _cues(layers: str) -> dict[str, dict[str, dict[str, float]]]:
    """Load the cues. They are no part of `_settings`, as only routing and indexing need them."""
    settings: dict[str, Any] = {}
    for name in ("config.json", "cues.json"):
        _overlay(settings, shipped_json(name), SHIPPED_PATTERN_WEIGHT)
    for layer in json.loads(layers):
        _overlay(settings, layer, USER_PATTERN_WEIGHT)
    return {
        kind: {name: own.get("cues", {}) for name, own in settings[kind].items()}
        for kind in ("categories", "topics")
    }


@lru_cache(maxsize=16)
def _labels(layers: str) -> tuple[dict[str, Category], dict[str, Topic]]:
    settings = _settings(layers)
    categories, topics = settings["categories"].items(), settings["topics"].items()
    return (
        {name: _category(name, own, layers) for name, own in categories},
        {name: Topic(name=name, title=_title(name, own), layers=layers) for name, own in topics},
    )


@lru_cache(maxsize=16)
def _topics_by_name(layers: str) -> dict[str, Topic]:
    topics = _labels(layers)[1]
    return {slug(topic.title): topic for topic in reversed(topics.values())} | topics


def _overlay(base: dict[str, Any], layer: dict[str, Any], pattern_weight: float | None) -> None:
    """Merge `layer` into `base`: objects key by key, lists joined, patterns turned into cues."""
    if pattern_weight and (patterns := layer.get("detection_patterns")):
        base.setdefault("cues", {}).update((p.casefold(), pattern_weight) for p in patterns)
    for key, value in layer.items():
        if key == "cues" and not any(isinstance(v, dict) for v in value.values()):
            base.setdefault(key, {}).update((p.casefold(), w) for p, w in value.items())
        elif isinstance(value, dict):
            _overlay(base.setdefault(key, {}), value, pattern_weight)
        elif isinstance(value, list):
            base[key] = [*base.get(key, ()), *value]
        else:
            base[key] = value


def _file(name: str, own: dict[str, Any]) -> str:
    return str(own.get("file", f"{name}.md"))


def _title(name: str, own: dict[str, Any]) -> str:
    return str(own.get("title", name.replace("-", " ").capitalize()))


def _category(name: str, own: dict[str, Any], layers: str) -> Category:
    carry = own.get("carry_forward", {})
    return Category(
        name=name,
        file=_file(name, own),
        title=_title(name, own),
        priority=own.get("priority", "important"),
        aliases=[slug(alias) for alias in own.get("aliases", ())],
        layers=layers,
        file_names=own.get("file_names", []),
        carries_work=carry.get("enabled", bool(carry)),
        latest_only=own.get("latest_only", False) and not own.get("detection_patterns"),
        max_age_days=own.get("max_age_days", 7),
        auto_close_after_days=carry.get("auto_close_after_days", 14),
    )
