"""What the reply to a save says about guards, in the terminal and in `/remember` alike."""

import shlex
from collections.abc import Iterator, Sequence

from memroute.markdown.markers import what_it_stops
from memroute.model.results import Entry, Remembered
from memroute.text.command_patterns import runner_forms
from memroute.text.warnings import warned_commands


def of_entry(entry: Entry) -> Iterator[str]:
    """Say what a guard that was just saved or changed stops."""
    if not entry.guard:
        return
    if entry.ended:
        yield f"Its guard ends with it: it no longer {what_it_stops(entry)}"
        return
    if entry.status != "active":
        when = "it is approved" if entry.status == "proposed" else entry.valid_from
        yield f"Not armed until {when}: a guard that {what_it_stops(entry)}"
        return
    yield f"Guard armed: it {what_it_stops(entry)}. To lift it: {_edit(entry, 'off')}"
    forms = [form for pattern in entry.on for form in runner_forms(pattern, entry.text)]
    if forms and not any(forms[0] in pattern for pattern in entry.on):
        sparing = _edit(entry, entry.guard, [*entry.on, f"!{forms[0]}"])
        yield f"That includes `{forms[0]}`. To let it through: {sparing}"


def of_save(result: Remembered) -> Iterator[str]:
    """Say what a save has armed or lifted, or how to arm the guard that its words suggest."""
    entry = result.entry
    if result.action != "closed":  # that reply has said it already
        yield from of_entry(entry)
    if entry.guard or entry.status != "active":
        return
    lifted = [old for old in result.tidied if old.guard and old.id == entry.supersedes]
    for old in lifted:
        again = _edit(entry, old.guard or "", files=old.files)
        yield f"The guard of {old.id} ends with it. To arm this one: {again}"
    if not lifted and (banned := warned_commands(entry.text)):
        arming = _edit(entry, "deny", () if entry.on else banned)
        yield f"To have it enforced: {arming}"


def _edit(entry: Entry, guard: str, on: Sequence[str] = (), files: Sequence[str] = ()) -> str:
    flags = [*(("--on", pattern) for pattern in on), *(("--file", path) for path in files)]
    words = [word for flag in flags for word in flag]
    return shlex.join(["memroute", "edit", entry.id, *words, "--guard", guard])
