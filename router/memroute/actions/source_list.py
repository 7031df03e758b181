"""Adding to the `sources` of a config.json, with every other byte left as it is."""

import os
from functools import partial
from typing import Any

from memroute.markdown.frontmatter import Frontmatter
from memroute.markdown.rule_scope import scope_fields
from memroute.markdown.text_file import TextFile
from memroute.model.config import slug
from memroute.model.errors import MemrouteError
from memroute.model.store import is_within
from memroute.project.config import can_be_source
from memroute.project.includes import read_text
from memroute.project.paths import relative
from memroute.project.rule_files import RuleFile, RuleFiles
from memroute.project.stores import Project
from memroute.store.journal import read_file
from memroute.store.workspace import Workspace
from memroute.store.writer import writing
from memroute.text.json_text import JsonText

Keys = dict[str, Any]


class Additions:
    """The `sources` and `source_keys` that the config of one scope is to gain."""

    def __init__(self, project: Project, scope: str) -> None:
        self.store = project.store(scope)
        self.sources: list[str] = []
        self.source_keys: dict[str, Keys] = {}
        below = relative(project.folder or ".", project.root or ".")
        self._prefix = "" if below == "." else f"{below}/"  # from the root to a nested project

    @property
    def settings(self) -> dict[str, Any]:
        return {"sources": self.sources, "source_keys": self.source_keys}

    def add_rule_file(self, file: RuleFile, found: RuleFiles) -> None:
        from_root = self._prefix + file.path
        self.sources.append(file.path if self.store.committed else from_root)
        if file.included_by and (keys := self._keys(file.path, found, ())):
            self.source_keys[from_root] = keys

    def add_folder(self, folder: str) -> None:
        """Add a folder outside the project, named so that it holds on the user's other machines."""
        home = os.path.expanduser("~")
        name = f"~/{relative(folder, home)}" if is_within(folder, home) else folder
        self.sources.append(name.replace(os.sep, "/"))

    def _keys(self, path: str, found: RuleFiles, trail: tuple[str, ...]) -> Keys:
        """Work out where a file applies: an included one, wherever any of its includers does."""
        includers = [each for each in found.includers.get(path, ()) if each not in trail]
        if not includers:
            lines = read_text(os.path.join(found.root, path)).split("\n")
            return scope_fields(Frontmatter(lines), self._prefix + path)
        theirs = [self._keys(includer, found, (*trail, path)) for includer in includers]
        keys: Keys = {}
        if all(each.get("files") for each in theirs):
            keys["files"] = sorted({file for each in theirs for file in each["files"]})
        if all(each.get("on_request") for each in theirs):
            keys["on_request"] = True
        return keys


def add_sources(workspace: Workspace, changes: list[Additions], dry_run: bool) -> None:
    """Write the additions, or with `dry_run` only make sure that they could be written."""
    for additions in changes:
        _with(additions, read_file(additions.store, "config.json"))
    if changes and not dry_run:
        with writing(workspace, *(each.store for each in changes), create=True) as writer:
            for additions in changes:
                writer.write_file(additions.store, "config.json", partial(_with, additions))


def _with(additions: Additions, raw: bytes | None) -> bytes:
    """Give a config file's bytes with the additions. Refuse one in which they would not count."""
    file = TextFile(raw or b"")
    try:
        if file.garbled or file.unreadable:
            raise MemrouteError("it is not valid UTF-8")
        config = JsonText(file.text, file.newline, allows_comments=False)
        _add_paths(config, additions.sources, is_own=not additions.store.committed)
        _add_keys(config, additions.source_keys)
    except MemrouteError as error:
        path = additions.store.path("config.json")
        raise MemrouteError(f"can't add to {path}: {error}. Mend it and try again.") from None
    return file.encode(config.text)


def _add_paths(config: JsonText, paths: list[str], is_own: bool) -> None:
    key = _as_written(config, "sources")
    if key not in config.value:
        return config.set((key,), paths)
    if isinstance(old := config.value[key], str):
        config.set((key,), old := [part.strip() for part in old.split(",") if part.strip()])
    if not isinstance(old, list) or not all(can_be_source(p, is_own, exactly=False) for p in old):
        raise MemrouteError("its `sources` is no list of paths in the project")
    for at, path in enumerate((path for path in paths if path not in old), len(old)):
        config.set((key, at), path)
    return None


def _add_keys(config: JsonText, by_path: dict[str, Keys]) -> None:
    key = _as_written(config, "source-keys")
    if by_path and not isinstance(config.value.get(key), dict):
        config.set((key,), {})
    for path, keys in by_path.items():
        if path not in config.value[key]:
            config.set((key, path), keys)


def _as_written(config: JsonText, name: str) -> str:
    return next((key for key in config.value if slug(key) == name), name.replace("-", "_"))
