"""What prettier 3.10 and mdformat 1.0 make of a store reads as before. The spellings are theirs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memroute.text.spelling import fragile_words, respelt

RULE = "_" * 70
RESPELT = [
    ("Each package has an __init__.py", "Each package has an **init**.py"),
    ("This is *really very* slow", "This is _really very_ slow"),
    ("Both **init** and __init__ count", "Both **init** and **init** count"),
    ("Skip src/**/*.ts and *.snap", r"Skip src/\*\*/\*.ts and \*.snap"),
    (r"Match \d+\.\d+ in C:\Users\_me", r"Match \\d+.\\d+ in C:\\Users_me"),
    ("Write &amp; in a Map<K, V>", r"Write & in a Map\<K, V>"),
    ("A stray ` stays", r"A stray \` stays"),
]


@pytest.mark.parametrize("more", ["", "\n\nA second paragraph makes it a note."])
@pytest.mark.parametrize(("text", "formatted"), RESPELT)
def test_a_saved_text_keeps_its_spelling(project, text, formatted, more):
    entry = project.memory.remember(text + more, category="notes").entry
    (file,) = project.snapshot()
    project.write(file, project.read(file).replace(f" {text} <", f" {formatted} <").encode())
    project.write(file, project.read(file).replace(f"\n{text}\n", f"\n{formatted}\n").encode())

    assert formatted in project.read(file)
    assert project.texts() == [text + more]
    assert project.memory.forget(entry.id).text == text + more


def test_only_fragile_words_are_noted_and_later_edits_count(project):
    plain = project.memory.remember("Keep **bold**, `__code__`, a_b, [x] and a < b").entry
    assert "as_typed" not in project.read(plain.path)

    project.memory.edit(plain.id, "Skip src/**/*.ts in __init__.py")
    project.replace(plain.path, "Skip src/**/*.ts in __init__.py", "Skip src/*.ts in **init**.py")
    assert project.texts() == ["Skip src/*.ts in __init__.py"]

    project.memory.edit(plain.id, "Skip nothing")
    assert "as_typed" not in project.read(plain.path)


@given(st.text(alphabet="ab*_\\`<[]&; \n"))
def test_a_text_that_no_formatter_touched_is_read_as_it_is(text):
    assert respelt(text, fragile_words(text)) == text


def test_a_key_keeps_its_spaces_and_backticks(project):
    entry = project.memory.remember("Quote the ` first", on_error="no  such `name`").entry
    project.write(entry.path, project.read(entry.path).replace("  ", " ").encode())

    assert project.read(entry.path).count("`") == 1
    assert project.memory.show(entry.id).on_error == entry.on_error


@pytest.mark.parametrize("rule", [RULE, "***", "---"])
def test_frontmatter_that_became_a_heading_still_counts(project, rule):
    keys = r'id: k1 tags: [a_b, c] files: \["src/\*\*", x.py\] reason: "see: C:\\Users" seen: 2'
    project.write("lesson/steps.md", f"{rule}\n\n## {keys}\n\nSteps\n\n1. Tag\n1. Build\n")
    front = "category: constraint valid_from: valid_until: 2026-01-31"
    project.write("freeze.md", f"{rule}\n\n## {front}\n\n# Freeze\n\n- No \\*.sql changes\n")

    frozen, note = project.memory.list(all=True)

    assert (frozen.text, frozen.status, frozen.heading) == ("No *.sql changes", "expired", None)
    assert (note.id, note.text, note.seen) == ("k1", "Steps\n\n1. Tag\n1. Build", 2)
    assert (note.tags, note.files, note.reason) == (
        ["a_b", "c"],
        ["src/**", "x.py"],
        r"see: C:\Users",
    )
    assert project.memory.check() == []


def test_flattened_frontmatter_with_a_list_is_read_and_a_change_restores_it(project):
    front = "id: k1\ntags:\n\n- one\n- two\n  agent: me"
    project.write("lesson/steps.md", f"{RULE}\n\n{front}\n\n{RULE}\n\nFirst\n\nSecond\n")

    entry = project.memory.edit("k1", "First\n\nThird")

    assert (entry.tags, entry.agent) == (["one", "two"], "me")
    assert project.read("lesson/steps.md").startswith("---\nid: k1\ntags: ['one', 'two']\n")


@pytest.mark.parametrize("below", ["## Rules\n\nnote: be kind", "note: be kind\n\n## Rules"])
def test_a_rule_at_the_top_is_not_always_frontmatter(project, below):
    project.write("notes.md", f"{RULE}\n\n{below}\n")

    assert project.texts() == ["note: be kind"]


def test_a_table_whose_rows_were_run_together_is_named(project):
    project.write("notes.md", "# Notes\n\n| a | b | |---|---|\n| one | two |\n")

    assert [(p.line, "mdformat-gfm" in p.message) for p in project.memory.check()] == [(3, True)]


@pytest.mark.parametrize(
    "below", ["- Tag <!-- id=k1 -->", "<!-- from the wiki -->\n- Tag", "- a --> b\n- Tag"]
)
def test_an_unclosed_comment_hides_nothing_and_is_named(project, below):
    project.write("notes.md", f"<!-- todo\n\n- Squash\n{below}\n")

    assert {"Squash", "Tag"} <= set(project.texts())
    assert [(p.line, "never closed" in p.message) for p in project.memory.check()] == [(1, True)]


def test_saved_bullets_can_be_commented_out(project):
    project.write(
        "notes.md", "- Tag\n\n<!--\n- A <!-- id=k1 -->\n- B <!-- id=k2 -->\n-->\n\n- Squash\n"
    )

    assert (project.texts(), project.memory.check()) == (["Tag", "Squash"], [])


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_bold_fields_that_were_run_together_keep_their_meaning(project, gap):
    fields = ["**Date:** 2026-01-05", "**Deciders:** Ann and\nBo", "**Status:** Superseded"]
    body = "## Context\n\nLogins are slow.\n\n## Decision\n\nUse cookies.\n"
    project.write("decisions/0001-cookies.md", f"# Cookies\n\n{gap.join(fields)}\n\n{body}")
    project.write("log.md", f"# Log\n\n## Tokens\n\n{gap.join(fields)}{gap}**Decision:** Use JWT\n")

    entries = project.memory.list(all=True)

    assert [(e.status, e.valid_from) for e in entries] == [("superseded", "2026-01-05")] * 2
