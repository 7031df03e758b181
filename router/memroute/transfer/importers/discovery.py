"""The files that a path stands for: itself, a folder's files, or a project's known sources."""

import os
import re
from collections.abc import Iterator

from memroute.hosts.claude import auto_memory_folder
from memroute.model.store import is_within
from memroute.project.stores import claude_folder
from memroute.store.walk import original_of
from memroute.transfer.importers.candidate import INSTRUCTIONS, ImportFile, ImportLog

_MAX_BYTES = 500_000_000  # an export holds many files, each up to the limit for one
_EXTENSIONS = (".md", ".markdown", ".mdc", ".json", ".jsonl", ".ndjson")
_PROJECT_MARKERS = (
    *(".git", ".hg", ".memory", ".claude", ".serena", ".opencode", "memory-bank", "src"),
    *("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "Makefile"),
)
_IGNORED_FOLDERS = (".git", ".hg", ".obsidian", ".trash", "node_modules", "__pycache__", ".venv")
# These hold other people's projects, with instruction files of their own.
_FOREIGN_FOLDERS = (
    *("vendor", "third_party", "venv", "site-packages", "dist", "build", "target", ".tox"),
    *("fixtures", "testdata", "examples", "templates", "worktrees", "plugins", ".memory"),
)
_KNOWN_SOURCE = re.compile(
    f"{INSTRUCTIONS}"
    r"|(?:^|/)(?:(?:memory[-_]bank|cline_docs|\.serena/memories|adrs?|decisions|decision-records"
    r"|\.claude/(?:memory|rules|agent-memory(?:-local)?))/.+\.md"
    r"|\.opencode/(?:memory/)?memory-[^/]+\.json|\.aim/[^/]+\.jsonl)$"
    r"|^(?:\.[^/]+/)?memory\.jsonl?$",
    re.I,
)


def discover(path: str, log: ImportLog) -> Iterator[ImportFile]:
    """Read each file that `path` stands for, and log those that can't be imported."""
    paths = _files_in(path, log) if os.path.isdir(path) else [path]
    stores = [os.path.realpath(store.folder) for store in log.workspace.project.stores]
    for each in paths:
        if any(is_within(os.path.realpath(each), store) for store in stores):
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
        name = os.path.basename(each) if each == path else os.path.relpath(each, path)
        yield ImportFile(each, name.replace(os.sep, "/"), raw)


def _files_in(folder: str, log: ImportLog) -> list[str]:
    auto_memory = auto_memory_folder(log.workspace.project)
    if os.path.realpath(folder) == os.path.realpath(claude_folder()):
        # The rest is transcripts, plugins and the memory of other projects.
        rules, folders = os.path.join(folder, "CLAUDE.md"), [os.path.join(folder, "rules")]
        if auto_memory and is_within(os.path.realpath(auto_memory), os.path.realpath(folder)):
            folders.append(auto_memory)  # a setting may have moved it out of the folder named
        paths = [path for top in filter(os.path.isdir, folders) for path in _walk(top, False, log)]
        return [rules, *paths] if os.path.isfile(rules) else paths
    if auto_memory and os.path.realpath(folder) == log.workspace.project.work_tree:
        log.workspace.warn(f"Claude Code keeps more of this project's memory in {auto_memory}")
    is_project = any(os.path.exists(os.path.join(folder, mark)) for mark in _PROJECT_MARKERS)
    return list(_walk(folder, is_project or os.path.basename(folder) == ".claude", log))


def _walk(top: str, known_only: bool, log: ImportLog) -> Iterator[str]:
    """Yield the Markdown and JSON files under `top`, or only other tools' known files."""

    def unreadable(error: OSError) -> None:
        log.skip(error.filename, 1, "unreadable", f"can't be read: {error.strerror}")

    # Sources are known by where they lie in a project, whose root is above its .claude folder.
    root = os.path.dirname(top) if os.path.basename(top) == ".claude" else top
    pruned = (*_IGNORED_FOLDERS, *(_FOREIGN_FOLDERS if known_only else ()))
    for folder, folders, files in os.walk(top, onerror=unreadable):
        folders[:] = sorted(name for name in folders if name not in pruned)
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        siblings = {name.lower() for name in files}
        for name in sorted([*files, *links]):
            path = os.path.join(folder, name)
            if known_only and not _is_known_source(path, os.path.relpath(path, root)):
                continue
            if name in links or not is_within(os.path.realpath(path), os.path.realpath(top)):
                log.skip(path, 1, "link", "is a link that is not followed; import it by name")
            elif original := original_of(name, siblings):
                log.skip(path, 1, "copy", f"looks like a copy of {original}")
            elif name.lower().endswith(_EXTENSIONS):
                yield path
            elif not name.startswith("."):
                log.skip(path, 1, "unknown", "is neither Markdown nor JSON")


def _is_known_source(path: str, name: str) -> bool:
    if _KNOWN_SOURCE.search(name.replace(os.sep, "/")):
        return True
    if not name.lower().endswith(".md") or not os.path.isfile(path):
        return False
    try:  # basic-memory's notes may lie anywhere, but each has a permalink and typed bullets
        with open(path, "rb") as file:
            head = file.read(20_000)
    except OSError:
        return False
    return b"\npermalink:" in head and re.search(rb"\n- (?:\[\w{2,}\] |\w+ \[\[)", head) is not None
