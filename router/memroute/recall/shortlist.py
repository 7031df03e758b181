"""Choosing among a trigger's matches: the best, each cut to its passage, as many as fit."""

from memroute.model.results import Entry, Recalled
from memroute.recall.disagreements import marked, prevailing_first
from memroute.recall.triggers import PASSAGE_CHARACTERS, Match
from memroute.store.workspace import Workspace
from memroute.text.credentials import masked
from memroute.text.display import clip
from memroute.text.passages import best_paragraph, passage
from memroute.text.subjects import split_lead

# What is left over comes with the next prompt or file that calls for it.
_MAX_CHARACTERS = 1500
_MAX_SAVED = 8  # memories that were saved on purpose, which come whatever their length
_TAG_CHARACTERS = 20


def shortlist(workspace: Workspace, matches: list[Match]) -> list[Recalled]:
    """Give saved memories first, failed approaches ahead; then documents' entries in order."""
    best: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: -match.score):
        best.setdefault(match.item.id, match)
    saved = [match for match in best.values() if not match.item.document]
    saved.sort(key=lambda match: match.item.outcome != "failed")
    shown = {match.item.id: _shown_as(match) for match in saved[:_MAX_SAVED]}
    room = _MAX_CHARACTERS - sum(len(line) for _, line in shown.values()) // 2
    for match in _best_first([match for match in best.values() if match.item.document]):
        if room >= min(len(match.item.text), PASSAGE_CHARACTERS):
            _, line = shown[match.item.id] = _shown_as(match)
            room -= len(line) + _TAG_CHARACTERS
    items = [best[entry_id].item for entry_id in shown]
    items.sort(key=lambda item: item.place_in_document if item.document else ())
    return [
        _recalled(workspace.entry(item), best[item.id].why, *shown[item.id])
        for item in prevailing_first(marked(workspace, items))
    ]


def _best_first(matches: list[Match]) -> list[Match]:
    """Sort by worth. The steps of one list stay in their order, where its best step would be."""
    matches.sort(key=lambda match: -match.worth)
    places: dict[object, int] = {}
    for place, match in enumerate(matches):
        places.setdefault(match.item.sequence or match.item.id, place)
    return sorted(matches, key=lambda m: (places[m.item.sequence or m.item.id], m.item.step or 0))


def _shown_as(match: Match) -> tuple[str, str]:
    """Give the heading to show a match under, if any, and the passage of it that matters."""
    item = masked(match.item)  # before any part of it is clipped
    lead, line = split_lead(item)
    is_long_note = item.is_note and len(item.text) > len(line) + PASSAGE_CHARACTERS
    if is_long_note and (found := best_paragraph(item.text, match.sought, unless_in=line)):
        # A note's summary is its title or description, and what matters stands further down.
        lead, line = clip(item.summary, 80), found
    if item.files and item.document and not match.is_at_its_file:
        lead = " > ".join(filter(None, [f"In {', '.join(item.files[:3])}", lead]))
    return lead, passage(line, PASSAGE_CHARACTERS, match.sought)


def _recalled(entry: Entry, why: str, lead: str, line: str) -> Recalled:
    entry = entry.replace(summary=f"{lead}: {line}" if lead else line)
    return Recalled(**vars(entry), why=why, lead=lead)
