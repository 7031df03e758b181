"""The entities and relations that one entry states."""

from __future__ import annotations

import posixpath
import re

from memroute.model.entry import HEADING_JOINT, StoredEntry
from memroute.model.results import Entity, Graph, Relation
from memroute.model.store import RELATIONS_FILE
from memroute.text.credentials import mask

# Under such a heading, "Use MongoDB" is what was not decided.
_UNSETTLED = r"(?i)\b(?:alternatives?|options?|rejected|ideas?|questions?|future|don'ts?|avoid)\b"


def recognised(item: StoredEntry) -> Graph:
    """The entities and relations that one entry states."""
    from memroute.text.graph.relations import extract

    # A handoff retells a session, and a proposal to end an entry only quotes it.
    if item.handoff or item.proposes:
        return Graph(entities=[], relations=[])
    section = item.heading.rpartition(HEADING_JOINT)[2]
    facts = extract(
        mask(item.text),
        title=_title(item) if "[[" in item.text else "",
        failed=item.outcome == "failed",
        is_settled=not item.work
        and not item.text.startswith("[ ]")
        and not re.search(_UNSETTLED, section),
    )
    return Graph(
        entities=[Entity(name=name.text, type=name.type) for name in facts.names],
        relations=[
            Relation(source=f.source.text, relation=f.relation, target=f.target.text, entry=item.id)
            for f in facts.relations
        ],
    )


def _title(item: StoredEntry) -> str:
    """The note's title, else its file's name. A list that memroute keeps has no title."""
    name = posixpath.basename(item.file)
    title, _, section = item.heading.partition(HEADING_JOINT)
    if name == RELATIONS_FILE or (item.has_id and "relations" not in item.heading.lower()):
        return ""
    return mask(title if section else name.rpartition(".")[0])
