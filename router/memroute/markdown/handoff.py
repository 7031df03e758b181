"""A handoff's fields, read from the Markdown body of its note, which may have been edited."""

import json
import re
from typing import Any

from memroute.markdown.blocks import MARKER, dedent
from memroute.markdown.chunks import BOX

LABELS = ("status", "stage")
LISTS = ("asked", "remaining", "blockers", "completed", "key_findings", "files_modified", "refs")
MAPPINGS = ("current_focus", "decisions")
FIELDS = (*LABELS, *MAPPINGS, *LISTS, "notes")
# Unknown fields, and values that would not read back as Markdown, stand here as JSON.
OTHER = "other_fields"
_FINISHED = ("done", "complete", "completed", "finished", "shipped", "closed", "resolved")
_BY_URGENCY = {
    "asked": "Asked",
    "current_focus": "Focus",
    "remaining": "Remaining",
    "blockers": "Blockers",
    "decisions": "Decisions",
    "key_findings": "Found",
    "completed": "Completed",
    "files_modified": "Changed",
    "notes": "Notes",
}
_LABEL = re.compile(r"[-*]? ?\**(status|stage)\**:\**\s*(.*)", re.I)
_PAIR = re.compile(r"\*\*(.+?)(?:\*\*:|:\*\*) ?(.*)|([^:\n]+): ?(.*)", re.S)
_LINK = re.compile(r"\[([^\]]+)\]\(\S+\)")


def is_finished(fields: dict[str, Any]) -> bool:
    return str(fields.get("status", "")).strip(" .!✅").lower() in _FINISHED


def named_files(fields: dict[str, Any]) -> list[str]:
    """List the files that a handoff has changed or is focused on."""
    focus, changed = fields.get("current_focus"), fields.get("files_modified")
    named = [*(changed if isinstance(changed, list) else ())]
    named += [focus.get("file")] if isinstance(focus, dict) else []
    return list(dict.fromkeys(name.removeprefix("./") for name in named if isinstance(name, str)))


def fits_shape(name: str, value: object) -> bool:
    """Tell whether a known field has the type that its section can show."""
    if name in LISTS:
        return isinstance(value, list) and all(isinstance(element, str) for element in value)
    if name in MAPPINGS:
        return isinstance(value, dict) and all(isinstance(v, str | int) for v in value.values())
    return name in FIELDS and isinstance(value, str)


def read_body(body: str) -> dict[str, Any]:
    """Parse a note's body into fields. A ticked item under Remaining counts as completed."""
    fields: dict[str, Any] = {}
    sections: dict[str, list[str]] = {"": []}
    name = ""
    for line in body.split("\n"):
        if line.startswith("## ") and name != "notes":  # the notes come last, and may hold anything
            name = "_".join(line[3:].lower().split())
            sections.setdefault(name, [])
        elif not name and (label := _LABEL.fullmatch(line.strip())):
            fields[label[1].lower()] = label[2]
        elif name or not line.startswith("# "):
            sections[name].append(line)
    ticked = []
    for name, lines in sections.items():
        text = "\n".join(lines).strip()
        if name == "remaining":
            entries = _bullets(lines)
            ticked = [entry for entry, is_ticked in entries if is_ticked]
            fields[name] = [entry for entry, is_ticked in entries if not is_ticked]
        elif name in LISTS:
            fields[name] = [entry for entry, _ in _bullets(lines)]
        elif name in MAPPINGS:
            fields[name] = dict(_pair(name, entry) for entry, _ in _bullets(lines))
        elif text:
            fields[name or "preamble"] = text
    if ticked:
        fields["completed"] = [*fields.get("completed", ()), *ticked]
    if "refs" in fields:
        fields["refs"] = [link[1] if (link := _LINK.fullmatch(r)) else r for r in fields["refs"]]
    try:
        other = json.loads(fields.get(OTHER, "").removeprefix("```json").removesuffix("```"))
        return {**{key: value for key, value in fields.items() if key != OTHER}, **other}
    except (ValueError, TypeError):
        return fields  # JSON that an edit broke stays, as text


def _bullets(lines: list[str]) -> list[tuple[str, bool]]:
    """List the text of each bullet, with whether its box is ticked."""
    entries: list[tuple[list[str], bool]] = []
    for line in lines:
        if entries and (not line or line[0].isspace()):
            entries[-1][0].append(dedent(line, 2))
        elif line.strip():
            text = line[marker.end() :] if (marker := MARKER.match(line)) else line
            box = BOX.match(text)
            entries.append(([text[box.end() :] if box else text], bool(box and box[1].strip())))
    return [("\n".join(parts).strip(), is_ticked) for parts, is_ticked in entries]


def _pair(section: str, entry: str) -> tuple[str, object]:
    """Split a bullet such as `**file:** a.py` into its key and value."""
    match = _PAIR.fullmatch(entry)
    if not match:
        return ("task", entry) if section == "current_focus" else (entry, "")
    key, value = (match[1], match[2]) if match[1] else (match[3], match[4])
    is_line = (section, key) == ("current_focus", "line") and re.fullmatch("[0-9]{1,9}", value)
    return key, int(value) if is_line else value


def one_liners(fields: dict[str, Any]) -> dict[str, str]:
    """Put each field that a successor needs into one line, by label, most urgent first."""

    def line(name: str) -> str:
        value = fields.get(name) or ""
        if name == "current_focus" and isinstance(value, dict):
            place = ":".join(str(value[key]) for key in ("file", "line") if value.get(key))
            value = " in ".join(filter(None, (str(value.get("task", "")), place)))
        elif isinstance(value, dict):
            value = [f"{key}: {choice}" for key, choice in value.items()]
        text = "; ".join(map(str, value)) if isinstance(value, list) else str(value)
        return " ".join(text.split())

    return {label: text for name, label in _BY_URGENCY.items() if (text := line(name))}


def headline(name: str, fields: dict[str, Any]) -> str:
    state = ", ".join(" ".join(str(fields[label]).split()) for label in LABELS if fields.get(label))
    return f"Handoff {name}" + (f" ({state})" if state else "")
