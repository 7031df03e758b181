"""The one time that a session start points to `adopt`. It has time for a few `stat` calls only."""

import os

from memroute.store.index.index import cache_path
from memroute.store.workspace import Workspace

_USUAL = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md", ".claude/rules", ".clinerules"),
    *(".cursor/rules", ".cursorrules", ".github/copilot-instructions.md", ".github/instructions"),
    *(".windsurf/rules", ".windsurfrules"),
)


def newly_noticed(workspace: Workspace) -> list[str]:
    """List the usual rule files at the project's root, once, unless the user has seen to them."""
    project = workspace.project
    listed = (source for store in project.sources for source in store.sources or ())
    if (
        not project.folder
        or project.declined
        or any(source.startswith(_USUAL) for source in listed)
    ):
        return []
    present = [name for name in _USUAL if os.path.exists(f"{project.folder}/{name}")]
    if present:
        marker = cache_path(project, ".adopt-hint")
        try:
            os.makedirs(os.path.dirname(marker), mode=0o700, exist_ok=True)
            open(marker, "xb").close()
        except OSError:  # it was said before, or would be said every time
            return []
    return present
