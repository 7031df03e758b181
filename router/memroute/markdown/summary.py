"""An entry as one line that makes sense alone."""

from __future__ import annotations

from memroute.markdown import labels, prose
from memroute.markdown.chunks import BOX, Chunk
from memroute.model.config import Config
from memroute.model.entry import GENERAL, HEADING_JOINT
from memroute.text.routing.topics import detect_topics

_MOST_CHARACTERS = 100_000


def topics_of(headings: tuple[str, ...], config: Config) -> list[str]:
    """A heading that names a topic tags the entries under it."""
    topics = (config.topic(heading) for heading in headings if len(heading) < 60)
    return [topic.name for topic in topics if topic]


def summarise(chunk: Chunk, text: str, has_id: bool, config: Config) -> str:
    """The text in one line, after its heading where it would mean little without."""
    line, headings = _in_one_line(chunk, text[:_MOST_CHARACTERS], has_id)
    if not headings or headings[-1] == GENERAL:
        return line
    if topics := topics_of(headings[-1:], config):
        is_short = not has_id and len(line.split()) < 6
        needed = is_short and topics[0] not in detect_topics(line, config)
    else:
        needed = chunk.shape in ("record", "note") or len(line) < 140
        name = labels.plain(headings[-1])
        needed = needed and name not in labels.plain(line) and name not in labels.EMPTY_HEADINGS
    return f"{prose.one_line(headings[-1]).rstrip(':')}: {line}" if needed else line


def _in_one_line(chunk: Chunk, text: str, has_id: bool) -> tuple[str, tuple[str, ...]]:
    """The line, and the headings that are not yet part of it."""
    headings = chunk.headings
    if has_id and chunk.shape == "bullet" and headings:  # its path is now one heading
        headings = tuple(headings[-1].split(HEADING_JOINT))
    if chunk.shape == "row" or (text[:1] == "|" and headings and " | " in headings[-1]):
        return prose.row_line(headings[-1], text), headings[:-1]
    if chunk.shape in ("record", "fields"):
        return prose.one_line(prose.conclusion_first(text)), headings
    if box := BOX.match(text):
        return prose.one_line(text[box.end() :]) + (" (ticked)" if box[1].strip() else ""), headings
    return (text if has_id and "\n" not in text else prose.one_line(text)), headings
