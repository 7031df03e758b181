"""Memory for coding agents, in Markdown files that people can read, edit and merge.

The names in `__all__` are the public API; every submodule is internal.
"""

from memroute.memory import Memory
from memroute.model.errors import MemrouteError, NotFoundError, UsageError
from memroute.model.results import (
    Adopted,
    Backup,
    Brief,
    Compiled,
    Entity,
    Entry,
    Graph,
    Handoff,
    Hit,
    Imported,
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
)

__version__ = "0.1.0"
__all__ = [
    "Adopted",
    "Backup",
    "Brief",
    "Compiled",
    "Entity",
    "Entry",
    "Graph",
    "Handoff",
    "Hit",
    "Imported",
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
]
