"""When a change waits for a person. This keeps memory clean; it is no security boundary."""

from memroute.model.config import Config
from memroute.model.entry import StoredEntry


def needs_approval(config: Config, by_agent: bool, *touched: StoredEntry) -> bool:
    """Tell whether a change must wait as a proposal: an agent's own, to a critical entry."""
    return (
        by_agent
        and config.strict_approval
        and any(_is_critical(item, config) and item.status != "proposed" for item in touched)
    )


def _is_critical(item: StoredEntry, config: Config) -> bool:
    return "critical" in (item.priority, config.categories[item.category].priority)
