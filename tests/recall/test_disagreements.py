"""Entries that clearly disagree are marked wherever they are shown, the newer first."""

import json

import pytest

from support import line_with

OLDER = "We use Sendgrid for the receipts in src/mail.py"
NEWER = "We use Postmark for the receipts in src/mail.py"


@pytest.fixture
def pair(project, on):
    (project.root / "src").mkdir()
    (project.root / "src" / "mail.py").touch()
    older = project.memory.remember(OLDER, category="architecture").entry.id
    on("2026-12-05")
    return older, project.memory.remember(NEWER, category="notes").entry.id


def assert_marked_in_order(text, older, newer):
    assert f"disagrees with newer {newer}" in line_with(text, "Sendgrid")
    assert f"disagrees with older {older}" in line_with(text, "Postmark")
    assert text.index("Postmark") < text.index("Sendgrid")


def test_the_brief_marks_both_and_puts_the_newer_first(project, pair):
    project.memory.remember("Invoices are rendered by a worker")

    for text in (project.memory.load().text, project.brief()):
        assert_marked_in_order(text, *pair)
        assert "disagrees" not in line_with(text, "Invoices")
        assert line_with(text, "Sendgrid").startswith("- ")


def test_a_hook_marks_both_without_loading_the_comparison(project, pair):
    project.memory.refresh()
    event = {"tool_name": "Read", "tool_input": {"file_path": "src/mail.py"}}
    given = json.dumps({"session_id": "s", "cwd": str(project.root), **event}).encode()

    done = project.run("hook", "PostToolUse", stdin=given, PYTHONPROFILEIMPORTTIME="1")

    context = json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    assert_marked_in_order(context, *pair)
    assert "memroute.text.compare" not in done.stderr


def test_search_list_and_show_mark_them(project, pair):
    older, newer = pair

    assert project.found("receipts") == [NEWER, OLDER]
    assert project.json("show", older)["disagrees_with"] == {newer: "newer"}
    for command in (["search", "sendgrid"], ["list"], ["show", older]):
        assert f"disagrees with newer {newer}" in project.run(*command).stdout


def test_the_mark_goes_when_either_ends(project, pair, on):
    older, newer = pair
    project.memory.edit(newer, valid_until="2026-12-06")
    assert project.memory.show(older).disagrees_with

    on("2026-12-07")

    assert [entry.disagrees_with for entry in project.memory.list(all=True)] == [{}, {}]


def test_of_three_the_newest_leads(project, on):
    for day, seconds in (("2026-12-01", 10), ("2026-12-02", 20), ("2026-12-03", 30)):
        on(day)
        project.memory.remember(f"The upload timeout is {seconds} seconds")

    text = project.memory.load().text

    assert text.index("30 seconds") < text.index("20 seconds") < text.index("10 seconds")


def test_a_projects_rule_overrules_a_newer_global_one(project, on):
    team = project.memory.remember("Always install packages with pnpm").entry.id
    on("2026-12-05")
    own = project.memory.remember("Always install packages with yarn", global_=True).entry.id

    text = project.memory.load().text

    assert f"overruled here by {team}" in line_with(text, "yarn")
    assert text.index("pnpm") < text.index("yarn")
    assert own not in project.brief()


def test_a_source_is_marked_until_it_is_overridden(project):
    (project.root / "AGENTS.md").write_text("- Always install packages with pnpm\n")
    project.write("config.json", {"sources": ["AGENTS.md"]})
    (rule,) = project.memory.list()
    saved = project.memory.remember("Always install packages with yarn").entry
    assert project.memory.show(saved.id).disagrees_with == {rule.id: "peer"}

    project.memory.remember(saved.text, supersedes=rule.id)

    assert [entry.disagrees_with for entry in project.memory.list()] == [{}]
