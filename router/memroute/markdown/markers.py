"""The marks by which memroute knows its own output: a line's `[id …]`, a block's comments."""

import re
from collections.abc import Mapping
from itertools import groupby

from memroute.model.results import Entry, Recalled
from memroute.text.display import inert

AVOID = "Avoid: "
WORKED = "Worked: "
UNCONFIRMED = "unconfirmed"
_DISAGREEMENTS = {
    "newer": "disagrees with newer {}",
    "older": "disagrees with older {}",
    "project": "overruled here by {}",
    "global": "overrules global {}",
    "peer": "disagrees with {}",
}
_GUARD_VERBS = {"deny": "denies", "ask": "asks before"}
_TAG = r"\s*\\?\[id ([\w.-]{1,64})(?:, [^\[\]\n]*)?\\?\]"
_PREFIX = rf"\s*(?:[-*] )?(?:{AVOID}|{WORKED})?"
OPENING = "<!-- memroute:begin"
BEGIN = f"{OPENING} (compiled from .memory/; make changes there, not here) -->"
END = "<!-- memroute:end -->"


def tagged(text: str, entry_id: str, remarks: list[str]) -> str:
    return f"{text} [id {', '.join([entry_id, *remarks])}]"


def label(outcome: str | None) -> str:
    return {"failed": AVOID, "success": WORKED}.get(outcome or "", "")


def disagreements(standings: Mapping[str, str]) -> list[str]:
    """Word an entry's `disagrees_with` as remarks."""
    return [_DISAGREEMENTS[side].format(other) for other, side in standings.items()][:2]


def shared_store(name: str | None) -> list[str]:
    """Word an entry's `store` as a remark."""
    return [f"shared: {name}"] if name else []


def on_branch(branch: str | None) -> list[str]:
    """Word an entry's `branch` as a remark."""
    return [f"only on branch {plain_remark(branch)}"] if branch else []


def outdated(sentence: str | None) -> list[str]:
    """Word an entry's `outdated` as a remark."""
    return [f"**outdated**: {plain_remark(sentence)}"] if sentence else []


def what_it_stops(entry: Entry) -> str:
    """Word an entry's guard, as in "denies `npm install`", or give "" if it has none."""
    if not entry.guard:
        return ""
    stopped = [f"`{name.strip('`')}`" for name in entry.on if name[0] != "!"]
    stopped += [f"writes to {name}" for name in entry.files if name[0] != "!"]
    spared = [name[1:] for name in (*entry.on, *entry.files) if name[0] == "!"]
    but = f", except {', '.join(spared)}" if spared else ""
    return f"{_GUARD_VERBS[entry.guard]} {', '.join(stopped) or 'nothing'}{but}"


def plain_remark(text: str) -> str:
    """Keep a remark that quotes a file from ending its tag or its line."""
    return inert(text).replace("[", "(").replace("]", ")").replace("\n", " ")


def hook_line(entry: Recalled) -> str:
    """Format an entry that a hook brings up. With no heading before it, it names its category."""
    remarks = [entry.category] * (not entry.lead) + [UNCONFIRMED] * (entry.status == "proposed")
    remarks += [*shared_store(entry.store), *on_branch(entry.branch)]
    remarks += [*disagreements(entry.disagrees_with), *outdated(entry.outdated)]
    return tagged(label(entry.outcome) + inert(entry.summary), entry.id, remarks)


def bullets(lines: list[str], leads: list[str]) -> list[str]:
    """Make a bullet of each line. Neighbours that open with one lead stand under it, said once."""
    shared = [
        lead if lead and line.startswith(f"{lead}: ") else ""
        for line, lead in zip(lines, leads, strict=True)
    ]
    made = []
    for lead, run in groupby(zip(shared, lines, strict=True), key=lambda pair: pair[0]):
        members = [line for _, line in run]
        if lead and len(members) > 1:
            first, *rest = (f"  - {line.removeprefix(f'{lead}: ')}" for line in members)
            made += [f"- {lead}:\n{first}", *rest]
        else:
            made += [f"- {line}" for line in members]
    return made


def split_tag(line: str) -> tuple[str, str | None]:
    """Return a recalled line's bare text and its id, or any other line as it is and None."""
    tag = re.compile(_TAG).match(line, len(line[: max(0, line.rfind("[id "))].rstrip(" \t\\")))
    if tag is None:
        return line, None
    bare = re.sub(_PREFIX, "", line[: tag.start()] + line[tag.end() :], count=1)
    return bare.replace("\\@", "@").replace("‹", "<"), tag[1]
