"""The entries that a host has loaded by itself, and that need not be told to it again."""

import json
import os

from memroute.store.index.freshness import stamp
from memroute.store.workspace import Workspace
from memroute.text.display import encodable


def loaded_ids(workspace: Workspace, host: str | None) -> list[str]:
    """List the ids of what `host` has loaded. The index keeps them until a file changes."""
    if host is None:
        return []

    def compute() -> str:
        from memroute.hosts.loaded import LoadedFiles
        from memroute.recall.loaded_text import entries_in

        files = LoadedFiles(host, workspace.project, workspace.start)
        stamps = {path: _stamp(path) for path in files.looked_at}
        return json.dumps([[item.id for item in entries_in(files.texts, workspace)], stamps])

    name = encodable(f"loaded by {host} in {workspace.start}")
    ids, stamps = json.loads(workspace.index.cached(name, "", compute))
    if any(_stamp(path) != was for path, was in stamps.items()):
        workspace.index.drop_cached(name)
        ids, _ = json.loads(workspace.index.cached(name, "", compute))
    return list(ids)


def _stamp(path: str) -> str | None:
    try:
        return stamp(os.stat(path))
    except (OSError, ValueError):
        return None
