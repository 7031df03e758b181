"""The files that a path stands for: itself, a folder's files, or a project's known sources."""

import os
import re
from collections.abc import Callable, Iterator

from memroute.hosts.claude_settings import auto_memory_folder
from memroute.model.results import Problem
from memroute.model.store import is_within
from memroute.project.paths import relative
from memroute.project.rule_files import RuleFile, RuleFiles, is_about_an_include, recognise
from memroute.store.walk import original_of
from memroute.transfer.importers.candidate import ImportFile, ImportLog
from memroute.transfer.importers.homes import host_homes, unlinked_folder

_MAX_BYTES = 500_000_000  # an export holds many files, each up to the limit for one
_EXTENSIONS = (".md", ".markdown", ".mdc", ".json", ".jsonl", ".ndjson")
_PROJECT_MARKERS = (
    *(".git", ".hg", ".memory", ".claude", ".serena", ".opencode", "memory-bank", "src"),
    *("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "Makefile"),
)
# In a project these hold settings, commands and workflows beside the rules.
_HOST_FOLDERS = (".claude", ".codex", ".cursor", ".gemini", ".github", ".kiro", ".roo", ".windsurf")
_IGNORED_FOLDERS = (".git", ".hg", ".obsidian", ".trash", "node_modules", "__pycache__", ".venv")
# These hold other people's projects, with memory files of their own.
_FOREIGN_FOLDERS = (
    *("vendor", "third_party", "venv", "site-packages", "dist", "build", "target", ".tox"),
    *("fixtures", "testdata", "examples", "templates", "worktrees", "plugins", ".memory"),
)
# Other tools' stores, which only an import can read.
_JSON_STORE = re.compile(
    r"(?:^|/)(?:\.opencode/(?:memory/)?memory-[^/]+\.json|\.aim/[^/]+\.jsonl)$"
    r"|^(?:\.[^/]+/)?memory\.jsonl?$",
    re.I,
)
# The rest of a host's own folder is settings, transcripts and the memory of other projects.
_HOME_FOLDERS = ("rules", "Rules", "instructions", "steering", "memories")
_Found = dict[str, RuleFile | None]  # by each file's absolute path


def discover(path: str, log: ImportLog) -> list[ImportFile]:
    """Read each file that `path` stands for, and log those that can't be imported."""
    origins = list(_read(path, log))
    by_place = {origin.place: origin for origin in origins if origin.rule}
    for origin in origins:
        origin.includer = by_place.get(origin.rule.included_by or "") if origin.rule else None
    return origins


def _read(path: str, log: ImportLog) -> Iterator[ImportFile]:
    project = log.workspace.project
    stores = [os.path.realpath(store.folder) for store in project.stores]
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    for each, rule in _find(path, log).items():
        real = os.path.realpath(each)
        if any(is_within(real, store) for store in stores):
            log.skip(each, 1, "store", "is in one of memroute's stores, and so memory already")
            continue
        if not os.path.isfile(each) or os.path.getsize(each) > _MAX_BYTES:
            cause = f"is not a regular file of at most {_MAX_BYTES // 10**6} MB"
            log.skip(each, 1, "unreadable", cause)
            continue
        try:
            with open(each, "rb") as file:
                raw = file.read()
        except OSError as error:
            log.skip(each, 1, "unreadable", f"can't be read: {error.strerror}")
            continue
        name = relative(each, folder) if is_within(each, folder) else os.path.basename(each)
        in_project = bool(project.root and is_within(real, project.root))
        yield ImportFile(each, name, raw, rule, in_project)


def _find(path: str, log: ImportLog) -> _Found:
    if not os.path.isdir(path):
        return _with_includes([path], path, log)
    project, folder = log.workspace.project, os.path.realpath(path)
    auto_memory = auto_memory_folder(project)
    if folder in host_homes():
        return _with_includes(_files_in_home(path, auto_memory, log), path, log)
    if auto_memory and folder == project.work_tree:
        log.workspace.warn(f"Claude Code keeps more of this project's memory in {auto_memory}")
    if os.path.basename(folder) in _HOST_FOLDERS:
        return _known_files(os.path.dirname(folder), folder, log)
    if any(os.path.exists(os.path.join(folder, mark)) for mark in _PROJECT_MARKERS):
        return _known_files(folder, folder, log)
    return _with_includes(list(_walk(path, log)), path, log)


def _files_in_home(home: str, auto_memory: str | None, log: ImportLog) -> list[str]:
    folders = [os.path.join(home, name) for name in os.listdir(home) if name in _HOME_FOLDERS]
    if auto_memory and is_within(os.path.realpath(auto_memory), os.path.realpath(home)):
        folders.append(auto_memory)  # a setting may have moved it out of the folder named
    paths = [os.path.join(home, name) for name in sorted(os.listdir(home)) if recognise(name)]
    return paths + [path for top in sorted(folders) for path in _walk(top, log)]


def _known_files(top: str, folder: str, log: ImportLog) -> _Found:
    """Find the rule files and other tools' stores in `folder`, which is in a project at `top`."""
    root = _root_for(top, log) or top
    rules = RuleFiles(root)
    if folder != root:
        paths = (*(file.path for file in rules.files if not file.included_by), *rules.copies)
        inside = [path for path in paths if is_within(os.path.join(root, path), folder)]
        refused = [
            p for p in rules.problems if is_within(p.path, folder) and not is_about_an_include(p)
        ]
        rules = RuleFiles(root, only=inside)
        rules.problems += refused
    _report(rules.problems, log)
    for copy, original in rules.copies.items():
        log.skip(os.path.join(root, copy), 1, "copy", f"says the same as {original}")
    found: _Found = {os.path.join(root, *file.path.split("/")): file for file in rules.files}
    others = _walk(folder, log, lambda path: path not in found and _is_tools_store(path, top))
    return found | dict.fromkeys(others)


def _with_includes(paths: list[str], named: str, log: ImportLog) -> _Found:
    """Tell which of these files are rule files, and add the files that those include."""
    found: _Found = dict.fromkeys(paths)
    known = {unlinked_folder(path): path for path in paths}
    tops = [rule.folder or os.sep for path in known if (rule := recognise(_posix(path)))]
    if not tops:
        return found
    folder = os.path.realpath(named if os.path.isdir(named) else os.path.dirname(named))
    root = _root_for(folder, log) or os.path.commonpath([folder, *tops])
    names = {relative(real, root): path for real, path in known.items()}
    rules = RuleFiles(root, only=list(names))
    # What the user named is read even if it is a link, a copy or very long.
    _report([p for p in rules.problems if p.path not in known or is_about_an_include(p)], log)
    found |= {path: recognise(name) for name, path in names.items()}
    for file in rules.files:
        found[names.get(file.path) or os.path.join(root, *file.path.split("/"))] = file
    if _root_for(folder, log):
        return found
    # Elsewhere, a folder's name says nothing about a part of this project.
    return {
        path: file and file.replace(path=file.path.removeprefix(f"{file.folder}/"), folder="")
        for path, file in found.items()
    }


def _root_for(folder: str, log: ImportLog) -> str | None:
    root = log.workspace.project.root
    return root if root and is_within(folder, root) else None


def _posix(path: str) -> str:
    return path.replace(os.sep, "/")


def _report(problems: list[Problem], log: ImportLog) -> None:
    for problem in problems:
        kind = "include" if is_about_an_include(problem) else "unreadable"
        log.skip(problem.path, problem.line, kind, problem.message)


def _walk(top: str, log: ImportLog, only: Callable[[str], bool] | None = None) -> Iterator[str]:
    """Yield the Markdown, JSON and rule files under `top`, or `only` some of a project's."""

    def unreadable(error: OSError) -> None:
        log.skip(error.filename, 1, "unreadable", f"can't be read: {error.strerror}")

    pruned = (*_IGNORED_FOLDERS, *(_FOREIGN_FOLDERS if only else ()))
    for folder, folders, files in os.walk(top, onerror=unreadable):
        folders[:] = sorted(name for name in folders if name not in pruned)
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        siblings = {name.lower() for name in files}
        for name in sorted([*files, *links]):
            path = os.path.join(folder, name)
            if only and not only(path):
                continue
            if name in links or not is_within(os.path.realpath(path), os.path.realpath(top)):
                log.skip(path, 1, "link", "is a link that is not followed; import it by name")
            elif original := original_of(name, siblings):
                log.skip(path, 1, "copy", f"looks like a copy of {original}")
            elif name.lower().endswith(_EXTENSIONS) or recognise(_posix(path)):
                yield path
            elif not name.startswith("."):
                log.skip(path, 1, "unknown", "is neither Markdown nor JSON")


def _is_tools_store(path: str, root: str) -> bool:
    if _JSON_STORE.search(relative(path, root)):
        return True
    if not path.lower().endswith(".md") or not os.path.isfile(path):
        return False
    try:  # basic-memory's notes may lie anywhere, but each has a permalink and typed bullets
        with open(path, "rb") as file:
            head = file.read(20_000)
    except OSError:
        return False
    return b"\npermalink:" in head and re.search(rb"\n- (?:\[\w{2,}\] |\w+ \[\[)", head) is not None
