"""An index kept up step by step equals one built from nothing, however long the files are."""

import re
import shutil
from itertools import cycle

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memroute.markdown import excerpts
from memroute.markdown.document import Document
from support import Project

WRAPPED = st.sets(st.integers(0, 74))
FILE = st.sampled_from(["notes.md", "active-work.md"])
TYPED = [
    *("- typed", "- fact 7", "- [x] fact 9", "* [ ] fact 30", "- Problem: x", "- Fix: y", ""),
    *("- new <!-- id=n1 rev=2 -->", "- rival <!-- id=k5 rev=1 -->", "- odd <!-- id=n2 seen=x -->"),
    *("## API", "## Done", "### Deeper", "# Title", "  wrapped", "```", "---", "A paragraph:"),
    *("  - child", "  - child <!-- id=n3 -->", "  ```", "\ttabbed", "  Fix: z", "  --|--"),
    "  moved here by a formatter <!-- id=n4 -->",
    *("- broken <!-- id=n5", "  rev=2 -->", "unindented <!-- id=n6 -->", "  <!-- id=n7 -->"),
    *("- fact", "  7", "- fact  9"),
    *("## Context", "### Decision", "Status: superseded", "**Backend**", "Owner: me", "==="),
    *("| a | b |", "|---|---|", "1. step", "<!--", "-->", "<details>", "## Template", "- Part 2"),
    *("valid_until: 2020-01-01", "- the key is ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"),
]
ACTIONS = ["insert", "replace", "delete", "save", "repeat", "forget", "reword"]


def steps(last_line):
    step = st.tuples(st.sampled_from(ACTIONS), st.integers(0, last_line), st.sampled_from(TYPED))
    return st.lists(step, max_size=5)


# The ways in which people type a section. Each takes the number of one of its memories.
SHAPES = {
    "wrapped": lambda n: f"- The fact {n} is\n  wrapped",
    "nested": lambda n: f"* The fact {n}\n  - has a child",
    "paragraphs": lambda n: f"The fact {n} is\na paragraph.\n",
    "code": lambda n: f"Run the fact {n}:\n\n```sh\n# first\n- fact\n\nrun\n```\n",
    "table": lambda n: "| Rule | Detail |\n|---|---|\n" * (n % 10 == 0) + f"| The fact {n} | x |",
    "steps": lambda n: f"{n % 10 + 1}. The fact {n}",
    "lead-in": lambda n: "When deploying:\n\n" * (n % 10 == 0) + f"- The fact {n}",
    "bold label": lambda n: "**Frontend**\n\n" * (n % 10 == 0) + f"The fact {n} holds.\n",
    "records": lambda n: f"### Case {n}\n\n- Seen: the fact {n}\n- Done: mended\n",
    "fields": lambda n: f"- Problem: the fact {n}\n- Cause: unknown\n- Fix: mended",
    "divided": lambda n: f"**Problem:** the fact {n}\n\n**Fix:** mended\n\n---\n",
    "decisions": lambda n: (
        f"### ADR {n}\n\n#### Status\n\nAccepted\n\n#### Decision\n\nThe fact {n}\n"
    ),
    "underlined": lambda n: f"Case {n}\n-------\n\nThe fact {n} holds.\n",
}


@pytest.fixture(autouse=True)
def every_file_is_long(monkeypatch):
    monkeypatch.setattr(excerpts, "SHORTEST_FILE", 0)
    excerpts._pieces_of.cache_clear()


def typed_file(shapes):
    sections = (
        "\n".join([f"## Part {at}\n", *map(SHAPES[shape], range(10 * at, 10 * at + 10)), ""])
        for at, shape in enumerate(shapes)
    )
    return "\n".join(["# Notes\n", *sections])


def long_list(wrapped=(), per_section=25):
    lines = ["---", "valid_from: 2026-11-30", "---", "", "# Notes"]
    for number in range(3 * per_section):
        section, place = divmod(number, per_section)
        lines += ["", f"## {['Git', 'Database', 'General'][section]}", ""] * (place == 0)
        label = "" if number % 4 else "Problem: "
        lines.append(f"- {label}fact {number} <!-- id=k{number} valid_from=2026-11-30 -->")
        lines += ["  and so on"] * (number in wrapped)
    return "\n".join([*lines, ""])


def answers(memory):
    rows = memory._run(lambda workspace: workspace.index.items())  # with what ranks them
    found = memory.search("fact 7 typed backend", all=True)
    return memory.list(all=True), rows, found, memory.check()


@example(name="notes.md", steps=[("insert", 9, "- Fix: y"), ("delete", 9, "")], wrapped=())
@example(name="notes.md", steps=[("delete", 12, "")], wrapped={3})
@example(name="notes.md", steps=[("delete", 11, "")], wrapped={3})
@example(name="notes.md", steps=[("insert", 12, "- new <!-- id=n1 rev=2 -->")], wrapped={3})
@example(name="notes.md", steps=[("insert", 0, "```"), ("insert", 0, "  ```")], wrapped=())
@given(name=FILE, steps=steps(90), wrapped=WRAPPED)
def test_any_run_of_edits_and_commands_on_saved_bullets(tmp_path, name, steps, wrapped):
    assert_is_kept_up(tmp_path, name, long_list(wrapped), steps)


@given(
    name=st.sampled_from(["notes.md", "active-work.md", "typed.md"]),
    shapes=st.permutations(list(SHAPES)),
    steps=steps(400),
)
def test_any_run_of_edits_and_commands_on_typed_markdown(tmp_path, name, shapes, steps):
    assert_is_kept_up(tmp_path, name, typed_file(shapes[:8]), steps)


FAR_REACHING = {
    "a second section uses a label": ("## Part 1\n\n", "## Part 1\n\nSeen: x\nDone: y\n"),
    "a heading parts two uses of a label": ("- Seen: more", "## Other\n\n- Seen: more"),
    "a twin above": ("- The fact 41 is", "- The fact 48 is"),
    "a second title": ("## Part 3", "# Part 3"),
    "a new title": ("# Notes", "# Backend"),
    "frontmatter": ("# Notes", "---\nvalid_until: 2020-01-01\n---\n# Notes"),
    "a status for all": ("# Notes\n", "# Notes\n\nStatus: superseded\n"),
    "an open fence": ("## Part 1", "```\n## Part 1"),
    "a comment": ("## Part 1", "<!--\n## Part 1"),
    "a list gets short": ("- One more\n", ""),
}


@pytest.mark.parametrize("edit", FAR_REACHING)
def test_an_edit_that_changes_how_distant_lines_read(project, tmp_path, edit):
    text = typed_file(["wrapped", "steps", "lead-in", "nested", "wrapped", "code"] * 2)
    text = text.replace("- The fact 29\n", "- The fact 29\n- One more\n")
    far = "\n---\n\n- One\n- Two\n- Three\n\n---\n\n- Seen: more\n- Done: more\n"
    project.write("notes.md", f"{text}\n-->\n\n## Last\n\n- Seen: this\n- Done: that\n{far}")
    before = answers(project.memory)
    project.write("notes.md", project.read("notes.md").replace(*FAR_REACHING[edit], 1))

    kept_up = answers(project.memory)
    shutil.rmtree(tmp_path / "cache")
    assert answers(project.memory) == kept_up != before


def assert_is_kept_up(tmp_path, name, text, steps):
    project = Project.fresh(tmp_path)
    project.write(name, text)
    memory = project.memory

    for action, at, typed in steps:
        entries, lines = memory.list(), project.read(name).split("\n")
        if action == "save":
            memory.remember(
                f"SQL number {at}", category="notes" if name == "typed.md" else name[:-3]
            )
        elif action == "repeat" and entries and "masked" not in entries[at % len(entries)].text:
            memory.remember(entries[at % len(entries)].text)
        elif action == "forget" and entries:
            memory.forget(entries[at % len(entries)].id)
        elif action == "reword" and entries:
            memory.edit(entries[at % len(entries)].id, f"Now it is {at}")
        else:
            lines[at : at + (action != "insert")] = [typed] * (action != "delete")
            project.write(name, "\n".join(lines).encode())

    kept_up = answers(memory)
    shutil.rmtree(tmp_path / "cache")
    assert answers(memory) == kept_up


COMMANDS = {
    "save": lambda memory, at: memory.remember(
        f"SQL é {at}", category=["database", "git", "api"][at % 3]
    ),
    "add": lambda memory, at: memory.remember(f"Number {at}", category="notes"),
    "odd text": lambda memory, at: memory.remember(f"A List<T> of < {at}", category="notes"),
    "odd heading": lambda memory, at: memory.remember(f"SQL {at}", category="cpp"),
    "repeat": lambda memory, at: memory.remember(f"fact {at}"),
    "tag": lambda memory, at: memory.edit(f"k{at}", tag="seen"),
    "reword": lambda memory, at: memory.edit(f"k{at}", f"Now it is {at}"),
    "forget": lambda memory, at: memory.forget(f"k{at}"),
}


@given(
    newline=st.sampled_from(["\n", "\r\n"]),
    ending=st.sampled_from(["", "\n", "\n\n"]),
    commands=st.dictionaries(st.integers(0, 74), st.sampled_from(list(COMMANDS)), max_size=4),
    wrapped=WRAPPED,
)
def test_a_write_gives_the_bytes_that_a_whole_parse_would(
    tmp_path, monkeypatch, newline, ending, commands, wrapped
):
    def written(shortest):
        monkeypatch.setattr(excerpts, "SHORTEST_FILE", shortest)
        excerpts._pieces_of.cache_clear()
        project = Project.fresh(tmp_path)
        text = long_list(wrapped).rstrip() + ending
        project.write("notes.md", text.replace("\n", newline).encode())
        notes = {"notes": {"detection_patterns": ["SQL"]}}
        project.write("config.json", {"categories": notes, "topics": {"cpp": {"title": "C++"}}})
        lines = []
        for at, name in commands.items():
            result = COMMANDS[name](project.memory, at)
            lines.append(getattr(result, "entry", result).line)
        return lines, re.sub(r"id=\w{8}", "", project.read("notes.md"))

    assert written(shortest=0) == written(shortest=10**6)


@pytest.fixture
def parsed(monkeypatch):
    """Each document that has been parsed."""
    documents, parse = [], Document.__init__

    def counting(document, *arguments):
        parse(document, *arguments)
        documents.append(document)

    monkeypatch.setattr(Document, "__init__", counting)
    return documents


@pytest.mark.parametrize("wrapped", [(), {3}, {41}, {749}, range(250)])
def test_a_change_to_a_long_list_reads_few_of_its_entries(project, parsed, wrapped):
    project.write("notes.md", long_list(wrapped, per_section=250))  # too long to be a record
    project.memory.list()
    parsed.clear()

    project.memory.remember("A new fact", category="notes")
    project.replace("notes.md", "fact 41 ", "fact forty ")

    assert [text.partition("\n")[0] for text in project.found("forty")] == ["fact forty"]
    assert 0 < max(len(document.items) for document in parsed) < 20


LONG_FILES = {
    "saved": long_list(range(25)) + "".join(f"- n{n} <!-- id=m{n} -->\n" for n in range(600)),
    **{shape: typed_file([shape] * 90) for shape in SHAPES},
    **{
        f"{shape} under one heading": re.sub("## Part [^0].*\n\n", "", typed_file([shape] * 90))
        for shape in ("wrapped", "paragraphs", "code", "fields", "divided")
    },
    "one table": "| Rule |\n|-|\n" + "".join(f"| The fact {n} |\n" for n in range(600)),
}


@pytest.mark.parametrize(("shape", "newline"), [*zip(LONG_FILES, cycle(["\n", "\r\n"]))])
def test_a_change_to_a_long_file_parses_few_of_its_lines(project, parsed, shape, newline):
    project.write("notes.md", LONG_FILES[shape].replace("\n", newline).encode())
    project.memory.list()
    whole = len(parsed.pop().source.lines)

    project.memory.remember("A new fact", category="notes")
    project.write("notes.md", re.sub(r"fact 41\b", "fact forty", project.read("notes.md")).encode())
    (found,) = project.memory.search("forty")
    project.memory.edit(found.id, tag="seen")
    project.memory.edit(found.id, "The fact fifty")
    project.memory.forget(found.id)

    assert project.found("new") == ["A new fact"]
    assert 0 < max(len(document.source.lines) for document in parsed) < whole / 4


def test_a_paragraph_far_above_the_first_heading_is_still_a_preamble(project, tmp_path):
    opening = "".join(f"- The fact {n}\n\n---\n\n" for n in range(40))
    project.write("typed.md", f"{opening}## One\n\n- A fact\n\n## Two\n\n- A fact\n")
    project.memory.list()
    project.replace("typed.md", "- The fact 20", "This was typed above all sections\n\n- Fact 20")

    kept_up = answers(project.memory)
    shutil.rmtree(tmp_path / "cache")
    assert answers(project.memory) == kept_up
