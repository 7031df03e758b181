"""Which commands a memory is about."""

from memroute.model.entry import StoredEntry
from memroute.model.ties import Tie, command_key
from memroute.text.command_patterns import program_of

BY_ON = 100


def command_ties(item: StoredEntry) -> list[Tie]:
    """List the commands at which an entry is recalled."""
    return [
        Tie(name=pattern, origin="on", key=command_key(program), specificity=BY_ON)
        for pattern in item.on
        if (program := program_of(pattern))
    ]
