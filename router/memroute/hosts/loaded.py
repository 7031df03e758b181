"""The rule files that each host puts in its model's context by itself, when a session starts."""

import os
import re

from memroute.hosts.fields import as_dict
from memroute.model.errors import MemrouteError, UsageError
from memroute.model.record import Record
from memroute.model.store import is_within
from memroute.project.stores import Project

_INCLUDE_LEVELS = 4
_INDEX_LINES = 200  # of Claude Code's own MEMORY.md, as is the next
_INDEX_CHARACTERS = 25_000


class Habits(Record):
    """What one host loads. A name that ends in `/` is a folder of rules."""

    names: tuple[str, ...]  # in the start folder and its parents
    fallback: str = ""  # loaded in place of the files among `names`, if there are none
    user: tuple[str, ...] = ()  # in the host's home folder
    follows_includes: bool = False
    on_read: tuple[str, ...] = ()  # anywhere in the project: loaded when a file in scope is read
    scoped_by: str = "paths"  # the frontmatter keys with which a rule waits for its files
    renamed_in: str = ""  # the settings file, whose context.fileName replaces `names`


HABITS = {
    "claude": Habits(
        names=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", ".claude/rules/"),
        fallback="AGENTS.md",
        user=("CLAUDE.md", "rules/"),
        follows_includes=True,
        on_read=("CLAUDE.md", "CLAUDE.local.md", ".claude/rules/"),
    ),
    "codex": Habits(names=("AGENTS.override.md",), fallback="AGENTS.md", user=("AGENTS.md",)),
    "gemini": Habits(
        names=("GEMINI.md",),
        user=("GEMINI.md",),
        follows_includes=True,
        on_read=("GEMINI.md",),
        renamed_in=".gemini/settings.json",
    ),
    "opencode": Habits(
        names=("AGENTS.md",),
        fallback="CLAUDE.md",
        user=("AGENTS.md",),
        on_read=("AGENTS.md",),
    ),
    "cursor": Habits(names=("AGENTS.md", ".cursorrules", ".cursor/rules/")),
    "copilot": Habits(
        names=(
            *("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/rules/"),
            *(".github/copilot-instructions.md", ".github/instructions/"),
        ),
        on_read=("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/rules/", ".github/instructions/"),
        scoped_by="paths|applyTo",
    ),
}


def loads_on_read(host: str, file: str) -> bool:
    """Tell whether a host loads this rule file itself, at a read of a file that it is for."""
    return any(f"/{name.rstrip('/')}/" in f"/{file}/" for name in HABITS[host].on_read)


class LoadedFiles:
    """The `texts` that a host loads in a session that starts in `start`, by their real paths.

    `looked_at` has every path whose coming, going or change could alter them.
    """

    def __init__(self, host: str, project: Project, start: str) -> None:
        from memroute.hosts.table import home_of

        if host not in HABITS:
            raise UsageError(f"unknown host {host!r}; use {', '.join(HABITS)}")
        self.texts: dict[str, str] = {}
        self.looked_at: list[str] = []
        self._habits = habits = HABITS[host]
        home = home_of(host)
        # Only Claude Code looks above the repository.
        folders = _upward(os.path.realpath(start), None if host == "claude" else project.root)
        names = self._renamed(project, home) or habits.names
        paths = [os.path.join(folder, name) for folder in folders for name in names]
        user = [os.path.join(home, name) for name in habits.user]
        paths = [path for path in paths if path not in user]
        if habits.fallback and not any(map(os.path.isfile, paths)):
            paths += [os.path.join(folder, habits.fallback) for folder in folders]
        for path in [*paths, *user]:
            self._load_all(path, None if path in user else project.root)
        if host == "claude":
            self._load_auto_memory(project)

    def _renamed(self, project: Project, home: str) -> list[str]:
        """Give the names that the settings put in place of the usual ones, if they do."""
        tops = [project.folder, os.path.dirname(home)] if self._habits.renamed_in else []
        for top in filter(None, tops):
            if names := _file_names(self._read(os.path.join(top, self._habits.renamed_in))):
                return names
        return []

    def _load_all(self, path: str, boundary: str | None) -> None:
        """Load a file, or those rules in a folder that are for every session."""
        if not path.endswith("/"):
            return self._load(path, boundary)
        self.looked_at.append(path)
        for folder, _, names in os.walk(path):
            self.looked_at.append(folder)
            ending = ".mdc" if ".cursor" in path else ".md"
            for rule in (os.path.join(folder, name) for name in names if name.endswith(ending)):
                if self._is_for_every_session(rule):
                    self._load(rule, boundary)
        return None

    def _is_for_every_session(self, rule: str) -> bool:
        front = re.match(r"(?s)---[ \t]*\n(.*?\n)---", self._read(rule))
        keys = front[1] if front else ""
        if rule.endswith(".mdc"):
            return re.search(r"(?mi)^alwaysApply:\s*true", keys) is not None
        scope = re.search(rf"(?m)^(?:{self._habits.scoped_by}):(.*(?:\n[ \t-].*)*)", keys)
        return not scope or re.search(r"\w", scope[1]) is None

    def _load(self, path: str, boundary: str | None, level: int = 0) -> None:
        """Load a file and what it includes. An include that leaves `boundary` needs consent."""
        from memroute.project.includes import included_paths

        text, real = self._read(path), os.path.realpath(path)
        if not text or real in self.texts:
            return
        self.texts[real] = text
        if self._habits.follows_includes and level < _INCLUDE_LEVELS:
            for _, _, target in included_paths(real, text):
                if not boundary or is_within(os.path.realpath(target), boundary):
                    self._load(target, boundary, level + 1)

    def _load_auto_memory(self, project: Project) -> None:
        from memroute.hosts import claude_settings

        folder = claude_settings.auto_memory_folder(project)
        if folder and claude_settings.setting(project, "autoMemoryEnabled") is not False:
            index = os.path.join(folder, "MEMORY.md")
            lines = self._read(index)[:_INDEX_CHARACTERS].split("\n")[:_INDEX_LINES]
            # Under a name of its own, since only the start of a long one is loaded.
            self.texts[f"{index} (start)"] = "\n".join(lines)

    def _read(self, path: str) -> str:
        from memroute.project.includes import read_text

        self.looked_at.append(path)
        try:
            return read_text(path)
        except ValueError:
            return ""


def _file_names(settings: str) -> list[str]:
    """Read `context.fileName`, which is a name or a list of them, from a settings file's text."""
    if "fileName" not in settings:
        return []
    from memroute.text.json_text import JsonText  # it is slow to import

    try:
        context = JsonText(settings, "\n", allows_comments=True).value.get("context")
    except MemrouteError:
        return []
    named = as_dict(context).get("fileName")
    names = named if isinstance(named, list) else [named]
    return [name for name in names if isinstance(name, str) and name and "/" not in name]


def _upward(folder: str, top: str | None) -> list[str]:
    parent = os.path.dirname(folder)
    return [folder] if folder in (top, parent) else [folder, *_upward(parent, top)]
