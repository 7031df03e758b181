"""What the report of `adopt` says beyond its public result."""

from memroute.model.record import Record
from memroute.model.results import Adopted


class HostStart(Record):
    """How many memories a host has at session start: `loaded` by itself, and `briefed`."""

    host: str
    loaded: int
    briefed: int
    characters: int  # of the brief


class Adoption(Record):
    result: Adopted
    added: dict[str, int]  # how many sources each scope's config gains
    private: list[str]  # the paths of the sources that only the private config names
    copies: dict[str, str]  # for each link or identical copy, the file that is read for it
    scoped: int  # how many entries are for certain files
    sample_file: str | None  # one of those files
    hosts: list[HostStart]
