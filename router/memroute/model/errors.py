"""What memroute raises. A fault in a file's content is a `Problem`, not an exception."""


class MemrouteError(Exception):
    """A request was refused or failed. The message names the cause and the way out."""


class UsageError(MemrouteError, ValueError):
    """The arguments make no sense, whatever the memory holds."""


class NotFoundError(MemrouteError, LookupError):
    """No single entry matches the id or text that was given."""


class BusyError(MemrouteError):
    """Another writer held the store for longer than the timeout."""


class NoProjectError(MemrouteError):
    """The folder is no project, so it has only global memory."""
