"""Memory for coding agents, in Markdown files that people can read, edit and merge.

The names in `__all__` are the public API; every submodule is internal.
"""

from memroute.model.errors import MemrouteError, NotFoundError, UsageError
from memroute.model.hints import TYPE_CHECKING
from memroute.model.results import (
    Adopted,
    Backup,
    Brief,
    Change,
    Compiled,
    Entity,
    Entry,
    Graph,
    Handoff,
    Hit,
    Imported,
    Learned,
    Problem,
    Recalled,
    Relation,
    Remembered,
    Restored,
    Route,
    Source,
    Status,
    StoreStatus,
    Synced,
    Tidied,
    Undone,
    Worktree,
)

if TYPE_CHECKING:
    from memroute.memory import Memory

__version__ = "0.1.0"
__all__ = [
    "Adopted",
    "Backup",
    "Brief",
    "Change",
    "Compiled",
    "Entity",
    "Entry",
    "Graph",
    "Handoff",
    "Hit",
    "Imported",
    "Learned",
    "Memory",
    "MemrouteError",
    "NotFoundError",
    "Problem",
    "Recalled",
    "Relation",
    "Remembered",
    "Restored",
    "Route",
    "Source",
    "Status",
    "StoreStatus",
    "Synced",
    "Tidied",
    "Undone",
    "UsageError",
    "Worktree",
]


if not TYPE_CHECKING:  # or a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        """Import `Memory` at its first use, so that `main` can first tune the garbage collector."""
        if name != "Memory":
            raise AttributeError(f"module 'memroute' has no attribute {name!r}")
        from memroute.memory import Memory

        return Memory

    def __dir__() -> list[str]:
        return [*globals(), "Memory"]
