"""The rule files that repositories keep for coding agents, and how to find them."""

import os
import posixpath
import re
from collections.abc import Iterator

from memroute.model.record import Record
from memroute.model.results import Problem
from memroute.model.store import STORE_NAME, Store
from memroute.project.git import git_or_none
from memroute.project.includes import included_paths, read_text
from memroute.project.paths import relative

# Each format with the end of its files' paths, in any letter case. Of two copies, the first stays.
FORMATS = {
    "instructions": r"(?:agents?|claude|gemini|qwen|warp|crush)(?:\.local|\.override)?\.md"
    r"|\.(?:claude/claude|gemini/gemini|codex/agents)\.md",
    "claude-rules": r"\.claude/rules/.+\.md",
    "cursor": r"\.cursor/rules/.+\.mdc?|\.cursorrules",
    "copilot": r"(?:\.github/)?copilot-instructions\.md|\.github/instructions/.+\.md",
    "cline": r"\.clinerules(?:/(?!workflows/|hooks/).+\.(?:md|txt))?"
    r"|(?:memory[-_]bank|cline_docs)/.+\.md",
    "windsurf": r"\.windsurf/rules/.+\.md|\.windsurfrules",
    "rules": r"\.(?:agents?|aiassistant|amazonq|augment|continue|kilocode|roo|trae)"
    r"/rules(?:-[\w-]+)?/.+\.(?:mdc?|txt)|\.kiro/steering/.+\.md|\.junie/guidelines\.md"
    r"|\.gemini/styleguide\.md|\.(?:roo)?rules|\.goosehints|\.augment-guidelines",
    "claude-memory": r"\.claude/(?:memory|agent-memory(?:-local)?)/.+\.md",
    "serena": r"\.serena/memories/.+\.md",
    "adr": r"(?:adrs?|(?:architecture[-_])?decisions|(?:architecture[-_])?decision[-_]records)"
    r"/.+\.md|(?:decisions|decision[-_]log|adr[-_]?\d[^/]*)\.md",
    "lessons": r"(?:lessons(?:[-_]learn(?:ed|t))?|learnings|gotchas|pitfalls)\.md"
    r"|(?:lessons[-_]learn(?:ed|t)|\.?learnings)/.+\.md",
}
HISTORIES = ("adr", "lessons")  # the formats that tell of the past, and include no other file
INCLUDED = "included"  # the format of a file that only an `@path` line leads to

_PERSONAL = r"(?i)\.local\.mdc?$|(?:^|/)agent-memory-local/"
# What a folder of decision records holds beside them.
_NO_RECORD = r"(?i)/(?:readme|_?index|toc|(?:adr|[\dx_.-])*template)\.md$|/_?templates?/"
# These hold other people's projects, or samples, with rule files of their own.
_FOREIGN_FOLDERS = {
    *("node_modules", "bower_components", "site-packages", "vendor", "vendored", "_vendor"),
    *("third_party", "third-party", "thirdparty", "3rdparty", "pods", ".venv", "venv", ".tox"),
    *("fixtures", "__fixtures__", "fixture", "test-fixtures", "test_fixtures", "__snapshots__"),
    *("testdata", "test-data", "test_data", "examples", "templates", "template", "_templates"),
    *("worktrees", ".worktrees", ".git", ".hg", STORE_NAME),
}
_PAGE_FOLDERS = {"doc", "docs", "content", "wiki", "prompts", ".claude"}
_PAGE = r"(?!readme|changelog|license|contributing)[a-z\d].*\.mdx?"
_BUILD_FOLDERS = {"dist", "build", "target", "__pycache__", ".cache", ".next"}
_MOST_WALKED = 200_000


class RuleFile(Record):
    """A rule file. Its `path` and `folder` start from the root, and use `/`."""

    path: str
    format: str
    folder: str  # the part of the tree that it was written for, or "" for all of it
    personal: bool = False  # it is one person's: named so, or ignored by git
    included_by: str | None = None


def recognise(path: str) -> RuleFile | None:
    """Tell from a path alone, relative and with `/`, which kind of rule file it is, if any."""
    formats = "|".join(f"({pattern})" for pattern in FORMATS.values())
    match = re.search(f"(?:^|/)(?:{formats})$", path, re.I)
    if not match or not match.lastindex:
        return None
    name = list(FORMATS)[match.lastindex - 1]
    if name == "adr" and re.search(_NO_RECORD, match[0]):
        return None
    is_personal = re.search(_PERSONAL, path) is not None
    return RuleFile(path=path, format=name, folder=path[: match.start()], personal=is_personal)


def is_about_an_include(problem: Problem) -> bool:
    return problem.message.startswith("includes @")


def _may_hold_rules(folder: str) -> bool:
    return any(recognise(f"{folder}/{file}") for file in ("a.md", "rules/a.md"))


class RuleFiles:
    """The rule files under `root`, and a problem for each that is passed over.

    `copies` has, for each link or identical copy, the path of the file that stands for it, and
    `includers` for each included file those that lead to it. With `only`, just those paths are
    looked at, and the files that they include.
    """

    def __init__(self, root: str, only: list[str] | None = None) -> None:
        self.root = os.path.realpath(root)
        self.files: list[RuleFile] = []
        self.problems: list[Problem] = []
        self.copies: dict[str, str] = {}
        self.includers: dict[str, list[str]] = {}
        self._tree = Store(scope="project", folder=self.root, boundary=self.root)
        self._by_text: dict[str, list[RuleFile]] = {}
        self._followed: set[str] = set()
        for file in sorted(
            self._candidates() if only is None else self._named(only), key=self._precedence
        ):
            self._add(file)
        for file in self.files.copy():
            self._follow(file, [os.path.realpath(self._tree.path(file.path))])
        self.files.sort(key=lambda file: file.path)

    def _candidates(self) -> Iterator[RuleFile]:
        listed, ignored = self._list()
        for paths in (listed, ignored):
            for path in self._through_folders(paths):
                file = recognise(path)
                if file and not self._is_foreign(file.folder) and not self._is_a_page(file):
                    yield file.replace(personal=file.personal or paths is ignored)

    def _is_foreign(self, folder: str) -> bool:
        """Tell whether a folder lies in another project, or in a skill, which loads on demand."""
        names = folder.split("/") if folder else []
        above = ("/".join(names[:depth]) for depth in range(1, len(names) + 1))
        return not _FOREIGN_FOLDERS.isdisjoint(map(str.lower, names)) or any(
            os.path.isfile(self._tree.path(f"{each}/SKILL.md")) for each in above
        )

    def _is_a_page(self, file: RuleFile) -> bool:
        """Tell a page about agents, such as docs/agents.md, from instructions for them."""
        folder, name = posixpath.split(file.path)
        is_nested = file.format == "instructions" and folder and folder == file.folder
        if not is_nested or name.partition(".")[0].isupper():
            return False
        if not _PAGE_FOLDERS.isdisjoint(folder.lower().split("/")):
            return True
        try:
            beside = os.listdir(self._tree.path(folder))
        except OSError:
            return False
        return any(re.fullmatch(_PAGE, other) and not recognise(other) for other in beside)

    def _named(self, paths: list[str]) -> Iterator[RuleFile]:
        ignored = self._list()[1]
        folders = tuple(path for path in ignored if path.endswith("/"))
        for file in filter(None, map(recognise, paths)):
            is_ignored = file.path in ignored or file.path.startswith(folders)
            yield file.replace(personal=file.personal or is_ignored)

    def _list(self) -> tuple[list[str], list[str]]:
        """List the files, and apart from them the files and whole folders that git ignores."""
        command = ("ls-files", "-z", "--others", "--exclude-standard")
        listed = git_or_none(self.root, *command, "--cached")
        ignored = git_or_none(self.root, *command, "--ignored", "--directory")
        if (not listed and not ignored) or ignored is None or ignored.startswith("./"):
            return list(self._walk("")), []
        return sorted(set((listed or "").split("\0"))), ignored.split("\0")

    def _through_folders(self, paths: list[str]) -> Iterator[str]:
        """Yield the paths that may be rule files, those in ignored and linked folders included."""
        for path in paths:
            path = path.rstrip("/")
            name = posixpath.basename(path).lower()
            if name.endswith((".md", ".mdc", ".txt")):
                yield path
            elif name.startswith(".") or "." not in name:
                if not os.path.isdir(self._tree.path(path)):
                    yield path
                elif _may_hold_rules(path) and self._is_inside(path):
                    yield from self._walk(path)

    def _walk(self, top: str) -> Iterator[str]:
        """Yield the files and links under a folder, up to a limit."""
        walked, passed_over = 0, _FOREIGN_FOLDERS | _BUILD_FOLDERS
        for folder, children, names in os.walk(self._tree.path(top)):
            children[:] = sorted(name for name in children if name.lower() not in passed_over)
            links = [name for name in children if os.path.islink(os.path.join(folder, name))]
            prefix = relative(folder, self.root)
            yield from (f"{prefix}/{name}".removeprefix("./") for name in [*names, *links])
            walked += len(names) + 1
            if walked > _MOST_WALKED:
                self._skip(top, f"has over {_MOST_WALKED:,} files; the rest were not looked at")
                return

    def _precedence(self, file: RuleFile) -> tuple[object, ...]:
        """Rank a file among its copies: the team's, the widest and the real one come first."""
        path = self._tree.path(file.path)
        rank = list(FORMATS).index(file.format)
        return file.personal, len(file.folder), os.path.realpath(path) != path, rank, file.path

    def _add(self, file: RuleFile) -> bool:
        """Keep a file, unless it can't be read or one that is kept says the same there."""
        path = self._tree.path(file.path)
        if not os.path.lexists(path) or not self._is_inside(file.path):
            return False
        try:
            text = read_text(path)
        except ValueError as error:
            self._skip(file.path, f"{error}, and is not read")
            return False
        twins = self._by_text.setdefault(text.strip() or file.path, [])
        for twin in twins:
            if not twin.folder or f"{file.folder}/".startswith(f"{twin.folder}/"):
                if twin.path != file.path:
                    self.copies[file.path] = twin.path
                return False
        twins.append(file)
        self.files.append(file)
        return True

    def _follow(self, file: RuleFile, trail: list[str]) -> None:
        """Add the files that this one includes. `trail` has the real paths that led to it."""
        if file.format in HISTORIES or trail[-1] in self._followed:
            return
        self._followed.add(trail[-1])
        for line, written, target in included_paths(trail[-1], read_text(trail[-1]), self.root):
            real = os.path.realpath(target)
            path = relative(real, self.root)
            if not self._tree.allows(target):
                self._skip(file.path, f"includes @{written}, which is outside the project", line)
            elif not os.path.exists(target):
                self._skip(file.path, f"includes @{written}, which is not there", line)
            elif real in trail:
                self._skip(file.path, f"includes @{written}, which leads back to it", line)
            elif kept := next((each for each in self.files if each.path == path), None):
                self.includers.get(path, []).append(file.path)
                self._follow(kept, [*trail, real])
            elif STORE_NAME not in path.split("/"):
                included = file.replace(path=path, format=INCLUDED, included_by=file.path)
                included = included.replace(personal=file.personal or self._is_ignored(path))
                if self._add(included):
                    self.includers[path] = [file.path]
                    self._follow(included, [*trail, real])

    def _is_ignored(self, path: str) -> bool:
        return bool(git_or_none(self.root, "check-ignore", "--", path))

    def _is_inside(self, path: str) -> bool:
        """Tell whether a path stays in the project, and report it if not."""
        is_inside = self._tree.allows(self._tree.path(path))
        if not is_inside:
            self._skip(path, "links out of the project, and is not read")
        return is_inside

    def _skip(self, path: str, cause: str, line: int = 1) -> None:
        problem = Problem(path=self._tree.path(path), line=line, kind="source", message=cause)
        self.problems.append(problem)
