"""When a change waits for a person. This keeps memory clean; it is no security boundary."""

from memroute.model.config import Config
from memroute.model.entry import StoredEntry


def needs_approval(config: Config, by_agent: bool, *touched: StoredEntry) -> bool:
    """Tell whether a change must wait as a proposal: an agent's own, to a protected entry.

    A guard is always protected, and a critical entry is under `strict_approval`.
    """
    return by_agent and any(
        item.guard or (config.strict_approval and _is_critical(item, config))
        for item in touched
        if item.status != "proposed"
    )


def _is_critical(item: StoredEntry, config: Config) -> bool:
    return "critical" in (item.priority, config.categories[item.category].priority)
