"""Wrapping a file's lines changes no entry's words, id or keys."""

import textwrap

import pytest

from memroute.model.entry import derived_id

TYPED = """\
# Shop

The shop sells parcels to people in eleven countries, and has done so since 2019. It is small.

## Rules

- Every background job must be idempotent because the queue delivers at least once (2026-01-05)
- The admin pages are served by a second process, which listens on port 8080. Keep it so #admin
  - a child that is long enough to be wrapped at each of the widths that are tried here
- ~~Deploy on Fridays whenever you like, because nobody minds about the weekend at all~~
- Problem: the worker hangs on a lock that nobody releases for a long time <!-- id=k1 -->
- Fix: restart the worker, and give the lock a timeout of one minute or so <!-- id=k2 -->

A paragraph that was given an id by an earlier change, and an end date too <!-- id=k3 seen=2 -->

Before every single release of the shop to the production cluster, check all of these services:

""" + "".join(f"- service number {number}\n" for number in range(12))
TASKS = """\
- [ ] Move the billing tables to the new schema before the end of this quarter of the year DONE
- [ ] ~~Write to every customer who has ever ordered a parcel, and ask about the packing~~
"""


def wrap(project, width, indent="  "):
    def fill(line):
        margin = line[: len(line) - len(line.lstrip())] + indent * ("- " in line[:4])
        options = {"break_long_words": False, "break_on_hyphens": False}
        return textwrap.fill(line, width, subsequent_indent=margin, **options)

    for file, raw in project.snapshot().items():
        front, fence, body = raw.decode().rpartition("---\n")
        lines = [line if line[:1] == "#" else fill(line) for line in body.split("\n")]
        project.write(file, (front + fence + "\n".join(lines)).encode())


def meanings(memory):
    return [
        {**entry.to_dict(), "line": 0, "text": entry.text.split()}
        for entry in memory.list(all=True)
    ]


@pytest.fixture
def varied(project):
    memory = project.memory
    memory.remember("Keep the old export for the partner", valid_until="2099-01-01", propose=True)
    memory.remember("Never push with force", on=["git push --force", "git push -f"], guard="deny")
    memory.remember("Wait for the database to be healthy", on_error="refused - try 1. again # now")
    wrong = memory.remember("The tests may be skipped on a branch that only changes the docs")
    memory.forget(wrong.entry.id, reason="it was wrong from the very start")
    project.write("typed.md", TYPED)
    project.write("active-work.md", TASKS)
    return project


@pytest.mark.parametrize(
    ("width", "indent"), [(24, "  "), (37, "  "), (72, "  "), (80, "  "), (30, ""), (50, "")]
)
def test_entries_read_as_before(varied, width, indent):
    before = meanings(varied.memory)
    wrap(varied, width, indent)

    assert meanings(varied.memory) == before
    assert varied.memory.check() == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "wrapped",
    [
        "- Prices are\n  in cents <!-- id=k1\n  seen=2 -->",
        "- Prices are in cents <!--\nid=k1 seen=2\n-->",
        "- Prices are in cents\n      <!-- id=k1 seen=2 -->",
        "- Prices are in cents\n\n  <!-- id=k1 seen=2 -->",
        "- Prices\n  are <!-- id=k1\n  seen=2 --> in cents",
    ],
)
def test_a_change_to_a_wrapped_entry_leaves_the_others_alone(project, wrapped, newline):
    other = "- Weights are\n  in grams <!-- id=k2\n  rev=2 -->\n"
    project.write("notes.md", f"{wrapped}\n{other}".replace("\n", newline).encode())
    assert project.texts() == ["Prices are in cents", "Weights are in grams"]
    assert project.memory.show("k2").line == wrapped.count("\n") + 2

    assert project.memory.edit("k1", tag="money").seen == 2
    project.memory.forget("k1")

    assert project.read("notes.md") == other.replace("\n", newline)
    assert project.memory.show("k1").text == "Prices are in cents"


@pytest.mark.parametrize(
    ("typed", "formatted"),
    [
        ("* a *soft* and __hard__ rule", "- a _soft_ and **hard** rule"),
        (
            "- src/**/*.ts, Map<K, V> &amp; more",
            r"- src/\*\*/\*.ts, Map\<K, V> & more",
        ),
        ("- one + two", "- one\n  \\+ two"),
        ("- parent\n    * child\n    * other", "- parent\n\n  - child\n\n  - other"),
        ("Steps:\n1) tag\n2) build", "Steps:\n\n1. tag\n1. build"),
        ("|a|b|\n|-|-|\n|one|two|", "| a   | b   |\n| --- | --- |\n| one | two |"),
        ("To build:\n\n    make all", "To build:\n\n```\nmake all\n```"),
        ("> a quoted rule", "> a quoted\n> rule"),
        ("- 価格は税込みで表示する", "- 価格は税込みで\n  表示する"),
    ],
)
def test_a_typed_entry_keeps_its_id_through_a_formatter(project, typed, formatted):
    project.write("notes.md", typed.encode())
    (before,) = project.memory.list()
    project.write("notes.md", formatted.encode())

    assert [entry.id for entry in project.memory.list()] == [before.id]


def test_other_words_have_another_id(project):
    ids = set()
    for text in ("- use `_a`", "- use `*a`", "- use a_b", "- use a*b", "- use a b", "- use ab"):
        project.write("notes.md", text)
        ids.add(project.memory.list()[0].id)

    assert len(ids) == 6


def test_an_id_of_the_first_release_resolves_through_every_change(project):
    project.write("notes.md", "- Prices are\n  in cents\n")
    old = derived_id("project", "notes.md", "", "Prices are\nin cents", 1)
    new = project.memory.list()[0].id

    assert new == derived_id("project", "notes.md", "", "Prices are in cents", 1)
    assert project.memory.show(old[:5]).id == new
    assert project.memory.edit(old, "Prices are in whole cents").id == new
    assert project.memory.move(old, category="convention").id == new
    assert project.memory.forget(old).id == new
    assert project.memory.reopen(old).id != project.memory.show(old).id == new


def test_a_source_that_was_overridden_by_such_an_id_stays_so(project):
    project.put({"RULES.md": "- Prices are\n  in euros\n"})
    project.write("config.json", {"sources": ["RULES.md"]})
    (source,) = project.memory.list()
    old = derived_id(source.scope, "RULES.md", "", source.text, 1)
    project.write("notes.md", f"- Prices are in cents <!-- id=k1 supersedes={old} -->\n")

    assert project.texts() == ["Prices are in cents"]
    assert [entry.id for entry in project.memory.history("k1")].count(source.id) == 1
