"""The note by which `init` and `doctor` point to `adopt`."""

from contextlib import closing

from memroute.hosted import HostedMemory

ADVICE = "`memroute adopt` reads them where they lie; `memroute import .` would copy them instead."
_MOST_NAMED = 6


def describe(folder: str) -> str | None:
    """Name the project's rule files that are no sources, if it has any."""
    with closing(HostedMemory(folder)) as memory:
        paths = memory.unadopted()
    more = f" and {len(paths) - _MOST_NAMED} more" if paths[_MOST_NAMED:] else ""
    return f"not adopted: {', '.join(paths[:_MOST_NAMED])}{more}" if paths else None
