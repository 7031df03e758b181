"""Which files a path stands for: itself, all in a folder, or the known sources of a project."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from memroute.hosts.claude import auto_memory_folder
from memroute.model.store import is_within
from memroute.project.stores import claude_folder
from memroute.store.walk import original_of
from memroute.transfer.importers.candidates import INSTRUCTIONS, Account, Origin

_MOST_BYTES = 500_000_000  # an export holds many files, each up to the limit for one
_READABLE = (".md", ".markdown", ".mdc", ".json", ".jsonl", ".ndjson")
_PROJECT_MARKS = (
    *(".git", ".hg", ".memory", ".claude", ".serena", ".opencode", "memory-bank", "src"),
    *("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "Makefile"),
)
_NEVER_MEMORY = (".git", ".hg", ".obsidian", ".trash", "node_modules", "__pycache__", ".venv")
# These hold other people's projects, with instruction files of their own.
_NOT_THE_PROJECTS = (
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


def discover(path: str, account: Account) -> Iterator[Origin]:
    paths = _in_folder(path, account) if os.path.isdir(path) else [path]
    stores = [os.path.realpath(store.folder) for store in account.workspace.project.stores]
    for one in paths:
        if any(is_within(os.path.realpath(one), store) for store in stores):
            account.skip(one, 1, "store", "is in one of memroute's stores, and so memory already")
            continue
        if not os.path.isfile(one) or os.path.getsize(one) > _MOST_BYTES:
            cause = f"is not a regular file of at most {_MOST_BYTES // 10**6} MB"
            account.skip(one, 1, "unreadable", cause)
            continue
        try:
            with open(one, "rb") as file:
                raw = file.read()
        except OSError as error:
            account.skip(one, 1, "unreadable", f"can't be read: {error.strerror}")
            continue
        name = os.path.basename(one) if one == path else os.path.relpath(one, path)
        yield Origin(one, name.replace(os.sep, "/"), raw)


def _in_folder(folder: str, account: Account) -> list[str]:
    auto_memory = auto_memory_folder(account.workspace.project)
    if os.path.realpath(folder) == os.path.realpath(claude_folder()):
        # The rest is transcripts, plugins and the memory of other projects.
        rules, folders = os.path.join(folder, "CLAUDE.md"), [os.path.join(folder, "rules")]
        if auto_memory and is_within(os.path.realpath(auto_memory), os.path.realpath(folder)):
            folders.append(auto_memory)  # a setting may have moved it out of the folder named
        found = [p for one in filter(os.path.isdir, folders) for p in _walk(one, False, account)]
        return [rules, *found] if os.path.isfile(rules) else found
    if auto_memory and os.path.realpath(folder) == account.workspace.project.work_tree:
        account.workspace.warn(f"Claude Code keeps more of this project's memory in {auto_memory}")
    is_project = any(os.path.exists(os.path.join(folder, mark)) for mark in _PROJECT_MARKS)
    return list(_walk(folder, is_project or os.path.basename(folder) == ".claude", account))


def _walk(top: str, known_only: bool, account: Account) -> Iterator[str]:
    def unreadable(error: OSError) -> None:
        account.skip(error.filename, 1, "unreadable", f"can't be read: {error.strerror}")

    # Sources are known by where they lie in a project, whose root is above its .claude folder.
    root = os.path.dirname(top) if os.path.basename(top) == ".claude" else top
    pruned = (*_NEVER_MEMORY, *(_NOT_THE_PROJECTS if known_only else ()))
    for folder, folders, files in os.walk(top, onerror=unreadable):
        folders[:] = sorted(name for name in folders if name not in pruned)
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        siblings = {name.lower() for name in files}
        for name in sorted([*files, *links]):
            path = os.path.join(folder, name)
            if known_only and not _is_known(path, os.path.relpath(path, root)):
                continue
            if name in links or not is_within(os.path.realpath(path), os.path.realpath(top)):
                account.skip(path, 1, "link", "is a link that is not followed; import it by name")
            elif original := original_of(name, siblings):
                account.skip(path, 1, "copy", f"looks like a copy of {original}")
            elif name.lower().endswith(_READABLE):
                yield path
            elif not name.startswith("."):
                account.skip(path, 1, "unknown", "is neither Markdown nor JSON")


def _is_known(path: str, name: str) -> bool:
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
