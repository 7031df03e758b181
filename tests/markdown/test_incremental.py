"""An index kept up step by step equals one built from nothing, however long the files are."""

import re
import shutil

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memroute.markdown import partial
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
    *("valid_until: 2020-01-01", "- the key is ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"),
]
ACTIONS = ["insert", "replace", "delete", "save", "repeat", "forget"]
steps = st.lists(
    st.tuples(st.sampled_from(ACTIONS), st.integers(0, 90), st.sampled_from(TYPED)), max_size=5
)


def long_list(wrapped=()):
    lines = ["---", "valid_from: 2026-11-30", "---", "", "# Notes"]
    for number in range(75):
        lines += ["", f"## {['Git', 'Database', 'General'][number // 25]}", ""] * (number % 25 == 0)
        label = "" if number % 4 else "Problem: "
        lines.append(f"- {label}fact {number} <!-- id=k{number} valid_from=2026-11-30 -->")
        lines += ["  and so on"] * (number in wrapped)
    return "\n".join([*lines, ""])


def answers(memory):
    return memory.list(all=True), memory.search("fact 7 typed", all=True), memory.check()


@example(name="notes.md", steps=[("insert", 9, "- Fix: y"), ("delete", 9, "")], wrapped=())
@example(name="notes.md", steps=[("delete", 12, "")], wrapped={3})
@example(name="notes.md", steps=[("delete", 11, "")], wrapped={3})
@example(name="notes.md", steps=[("insert", 12, "- new <!-- id=n1 rev=2 -->")], wrapped={3})
@given(name=FILE, steps=steps, wrapped=WRAPPED)
def test_any_run_of_edits_and_commands(tmp_path, name, steps, wrapped):
    project = Project.fresh(tmp_path)
    project.write(name, long_list(wrapped))
    memory = project.memory

    for action, at, typed in steps:
        entries, lines = memory.list(), project.read(name).split("\n")
        if action == "save":
            memory.remember(f"SQL number {at}", category=name.removesuffix(".md"))
        elif action == "repeat" and entries and "masked" not in entries[at % len(entries)].text:
            memory.remember(entries[at % len(entries)].text)
        elif action == "forget" and entries:
            memory.forget(entries[at % len(entries)].id)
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
        monkeypatch.setattr(partial, "SHORTEST_FILE", shortest)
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

    assert written(shortest=60) == written(shortest=10**6)


@pytest.mark.parametrize("wrapped", [(), {3}, {41}, {74}, range(25)])
def test_a_change_to_a_long_list_parses_few_of_its_lines(project, monkeypatch, wrapped):
    project.write("notes.md", long_list(wrapped))
    project.memory.list()
    sizes, parse = [], Document.__init__

    def counting(document, *arguments):
        parse(document, *arguments)
        sizes.append(len(document.items))

    monkeypatch.setattr(Document, "__init__", counting)
    project.memory.remember("A new fact", category="notes")
    project.replace("notes.md", "fact 41 ", "fact forty ")

    assert [text.partition("\n")[0] for text in project.found("forty")] == ["fact forty"]
    assert 0 < max(sizes) < 20
