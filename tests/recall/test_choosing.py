"""What the brief chooses: pins, work, hard rules, and only then description."""

import re

import pytest

from memroute.text.force import ABSOLUTE, ADVISES, DESCRIBES, EMPHATIC, REQUIRES, force_of
from memroute.text.passages import passage
from support import line_with

PADDING = "It has been that way since the first release, for reasons that the design notes give. "


def describe(count):
    return "".join(
        f"\n## Part {n}\n\n- The gadget {n} is loaded by its own worker at start\n"
        for n in range(count)
    )


@pytest.mark.parametrize(
    ("text", "force"),
    [
        ("The nightly job never gates a merge", DESCRIBES),
        ("`must_use` and `NEVER` are attributes", DESCRIBES),
        ("Prefer exit codes over parsing", ADVISES),
        ("Pins live in the lock file. Do not touch the cache", REQUIRES),
        ("Pins live in the lock file. It is sorted. Do not touch the cache", ADVISES),
        ("The mandatory fields come first", DESCRIBES),
        ("Don’t edit the snapshots", REQUIRES),
        ("Before a release, always run the smoke test", REQUIRES),
        ("Amounts are integers; never store a float", ABSOLUTE),
        ("Review is mandatory", ABSOLUTE),
        ("禁止直接修改生产数据库", ABSOLUTE),
        ("**Never squash a release commit.** It hides the tag", EMPHATIC),
        ("Do NOT rename a column", EMPHATIC),
    ],
)
def test_the_force_of_a_text(text, force):
    assert force_of(text) == force


def test_a_passage_keeps_the_subject_the_rule_and_its_exception():
    line = f"Invoices are numbered by the ledger. {PADDING * 4}Never reuse a number. "
    line += f"Test tenants are exempt. {PADDING}"

    assert passage(line, 120) == (
        "Invoices are numbered by the ledger. … Never reuse a number. Test tenants are exempt. …"
    )
    assert passage(PADDING * 4, 120).endswith("…")
    assert passage("Short and whole.", 120) == "Short and whole."


def test_pins_then_work_then_hard_rules_come_before_any_description(project):
    project.write("guide.md", f"# Guide\n{describe(150)}\n## Last\n\n- Never skip the audit log\n")
    project.write(
        "notes.md", f"- Tenants are isolated. {PADDING * 6}The end. <!-- id=p1 always=true -->\n"
    )
    project.memory.remember("Port the address form", active_work=True)

    brief = project.memory.load().text

    marks = ("Tenants are isolated", "The end.", "address form", "audit log", "gadget 0 ")
    assert [brief.index(mark) for mark in marks] == sorted(brief.index(mark) for mark in marks)
    assert len(brief) < 6000  # the budget is a ceiling, and descriptions don't fill it


def test_a_buried_rule_is_shown_and_not_the_words_before_it(project):
    project.write(
        "guide.md", f"# Guide\n\nExports run at night. {PADDING * 5}Never export raw cards.\n"
    )

    assert "Exports run at night. … Never export raw cards." in project.memory.load().text


def test_a_subagent_gets_every_pin_whole(project):
    pins = [f"Pin {n}: {PADDING * 5}done" for n in range(12)]
    project.write("notes.md", "".join(f"- {pin} <!-- always=true -->\n" for pin in pins))

    brief = project.memory.load(agent="reviewer").text

    assert all(pin in brief for pin in pins)


def test_status_says_when_the_pins_outgrow_the_budget(project):
    project.write(
        "notes.md", "".join(f"- {n} {PADDING * 9} <!-- always=true -->\n" for n in range(20))
    )

    assert re.search(r"no room for \d+ pinned entries", project.memory.status().warnings[0])


def test_what_is_scoped_waits_for_its_path_and_one_line_says_so(project):
    (project.root / "web").mkdir()
    project.memory.remember("Never import the legacy grid", file="web")
    project.memory.remember("Round half to even", file="tax.py", category="lesson")

    brief = project.memory.load()

    assert ("legacy grid" in brief.text, brief.waiting) == (False, 1)
    assert "memroute recall --file" in line_with(brief.text, "`web`")
    assert "is gone" in line_with(brief.text, "In tax.py: Round half")  # it would wait for ever


def test_a_committed_block_has_no_hooks_so_it_names_the_scope(project):
    (project.root / "web").mkdir()
    project.memory.remember("Never import the legacy grid", file="web")

    project.memory.compile(into="AGENTS.md")

    assert "In web: Never import the legacy grid" in (project.root / "AGENTS.md").read_text()


def test_a_subagents_notes_and_rules_on_request_stay_out(project):
    project.memory.remember("Look at the refund joins first", agent="reviewer")
    project.write("overhaul.md", "---\non_request: true\n---\n- Make every class immutable\n")
    project.memory.remember("The depot has a dock")

    assert re.findall(r"refund|immutable|dock", project.memory.load().text) == ["dock"]
    assert "refund" in project.memory.load(agent="team:Reviewer").text
