"""Which entries of a category that carries work are work items, and which of those are done."""

from __future__ import annotations

from typing import Any

from memroute.markdown import labels
from memroute.markdown.chunks import BOX, Chunk
from memroute.model.entry import FILLER
from memroute.text.compare.marks import without_mark


def is_struck(text: str) -> bool:
    first = text.partition("\n")[0]
    return first.startswith("[-] ") or (first[:2] == first[-2:] == "~~" and first.count("~~") == 2)


def work_state(chunk: Chunk, is_list: bool, title: str, fields: dict[str, Any]) -> dict[str, Any]:
    """The fields that change when `chunk` is read as work; none if it is plain memory."""
    headings = chunk.headings[:-1] if chunk.shape == "row" else chunk.headings
    box = BOX.match(chunk.text) if chunk.shape == "bullet" else None
    sections = [heading for heading in headings if heading != title]
    under_done = any(map(labels.says_done, sections))
    if any(map(labels.says_checklist, headings)) and "id" not in chunk.comment.pairs:
        return {}
    if not box and chunk.shape != "note":
        if chunk.shape not in ("bullet", "row") or fields.get("weight") == FILLER:
            return {}
        is_task = is_list or any(map(labels.says_work, sections or [title]))
        is_task = is_task and not any(map(labels.says_reference, sections[:1] + sections[-1:]))
        if not is_task and not under_done:
            return {}

    text = chunk.text[box.end() :] if box else chunk.text
    state: dict[str, Any] = {"work": True, "text": text}
    marked = without_mark(text.partition("\n")[0].strip("| ")) is not None
    is_done = under_done or marked or (box is not None and bool(box[1].strip()))
    # Other editors' ways to say that a task is off the list.
    is_dropped = "status" not in fields and is_struck(text)
    if (is_done or is_dropped) and fields.get("status") in (None, "active", "proposed"):
        state["status"] = "done" if is_done else "invalid"
    return state
