"""Any Markdown file is read as its author meant it."""

import os

import pytest

from support import posix_only

RECORD = """
    **Symptom:** The build hangs.

    **Cause:** A stale lock file.

    **Fix:** Delete it:
    ```sh
    # not a heading
    - not a bullet
    ```"""


def read(project, content, file="dropped.md"):
    project.write(file, content)
    return [(entry.heading, entry.text) for entry in project.memory.list(all=True)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "## Build\n\n* one,\n  wrapped\n  - child\n\n1. two\n-\n• three\n-Four is typed fast\n",
            [
                ("Build", t)
                for t in ("one,\nwrapped\n- child", "two", "three", "Four is typed fast")
            ],
        ),
        (
            "Commands:\n- make\n- make test\n\nCI runs both.",
            [(None, "Commands:\n- make\n- make test"), (None, "CI runs both.")],
        ),
        (
            "Pin versions.\n\n**Why:** Builds broke.\n\n```\npin = 1\n```\n\nAnother thing.\n",
            [
                (None, "Pin versions.\n\n**Why:** Builds broke.\n\n```\npin = 1\n```"),
                (None, "Another thing."),
            ],
        ),
        (
            "## Hang\n- **Problem**: it hangs\n- **Fix**: restart\n## Tools\n- **ld**: a",
            [
                ("Hang", "- **Problem**: it hangs\n- **Fix**: restart"),
                ("Tools", "**ld**: a"),
            ],
        ),
        (
            "# ADR-2: Queues\n\n## Context\n\nSpikes.\n\n## Decision\n\n- Use SQS\n- One queue\n",
            [("ADR-2: Queues", "## Context\n\nSpikes.\n\n## Decision\n\n- Use SQS\n- One queue")],
        ),
        (
            "### Decision\nA\n### Reason\nB\n\n---\n\n### Decision\nC\n### Reason\nD\n",
            [(None, "### Decision\nA\n### Reason\nB"), (None, "### Decision\nC\n### Reason\nD")],
        ),
        (
            "## Ports\n\n| name | port |\n|---|---|\n| web | 80 |\n| | |\n| db | 5432 |\n",
            [("Ports > name | port", "| web | 80 |"), ("Ports > name | port", "| db | 5432 |")],
        ),
        (
            "<!-- TEMPLATE\n\n### Title\n- field\n-->\n\n- [decision] real #cli\n",
            [(None, "[decision] real #cli")],
        ),
        (
            "---\nText between dividers.\n---\nMore text\n",
            [(None, "Text between dividers."), (None, "More text")],
        ),
        (
            "# Rules\n## Never push to main directly\n## Database\n",
            [("Rules", "Never push to main directly")],
        ),
        (
            "Title\n=====\n\n    - indented\n    - list\n",
            [("Title", "indented"), ("Title", "list")],
        ),
        ("[spec]: https://example.com/spec\n", [(None, "[spec]: https://example.com/spec")]),
        (
            "- form\ffeed and\u2028separator\r- old mac\r",
            [(None, "form\ffeed and\u2028separator"), (None, "old mac")],
        ),
    ],
)
def test_shapes(project, content, expected):
    assert read(project, content.encode()) == expected


def test_labelled_fields_are_one_memory_led_by_their_fix(project):
    ((heading, text),) = read(project, "    # Log\n\n    ## Hung build\n" + RECORD)

    assert heading == "Log > Hung build"
    assert text.startswith("**Symptom:**")
    assert text.endswith("- not a bullet\n```")
    assert project.memory.list()[0].summary.startswith("Hung build: Fix: Delete it:")


def test_a_long_list_is_split_and_each_item_keeps_its_introduction(project):
    entries = read(project, "Never deploy on:\n" + "".join(f"- day {n}\n" for n in range(12)))

    assert entries[0] == (None, "Never deploy on:")
    assert entries[1:] == [("Never deploy on", f"day {n}") for n in range(12)]


def test_equal_short_texts_get_different_and_stable_ids(project):
    project.write("a.md", "## X\n- yes\n- yes\n## Y\n- yes\n")
    ids = [entry.id for entry in project.memory.list()]
    project.write("a.md", "- new\n## X\n- yes\n- yes\n## Y\n- yes\n")

    assert len(set(ids)) == 3
    assert [entry.id for entry in project.memory.list()][1:] == ids


def test_a_topic_file_with_invalid_yaml_is_one_note(project):
    project.write(
        "short-replies.md",
        """
        ---
        name: short-replies
        description: `tl;dr` first: the user skims
        metadata:
          type: feedback
        ---

        Lead with the answer.

        - No preamble

        **Why:** Said twice.
        """,
    )

    (entry,) = project.memory.list()

    assert (entry.category, entry.summary) == ("preference", "`tl;dr` first: the user skims")
    assert entry.text == "Lead with the answer.\n\n- No preamble\n\n**Why:** Said twice."
    assert project.found("skims") == [entry.text]
    assert [(p.kind, p.line) for p in project.memory.check()] == [("frontmatter", 3)]


def test_dates_come_from_the_entry_then_its_heading_then_the_frontmatter(project):
    project.write(
        "log.md",
        """
        ---
        Valid From: 3 March 2026
        last_updated: 2026-11-11
        ---
        - plain, though it mentions 2030-01-01

        ## 2026-04-04 retro

        - under a heading
        - [2026-05-05 10:00] stamped
        - commented <!-- valid_from=2026/06/06 -->

        ## Launch on 2030-01-01

        - a plan, which holds now
        """,
    )

    assert [entry.valid_from for entry in project.memory.list()] == [
        *("2026-03-03", "2026-04-04", "2026-05-05", "2026-06-06", "2030-01-01")
    ]


@pytest.mark.parametrize(
    ("file", "front", "category"),
    [
        ("PREFERENCES.md", "", "preference"),
        ("lessons.md", "---\ncategory: moat\n---\n", "lesson"),
        ("x.md", "---\nCategory: Decision\n---\n", "architecture"),
        ("x.md", "---\ntype: decision\n---\n", "architecture"),
        ("constraint/x.md", "", "constraint"),
        ("TODO.md", "", "active-work"),
        ("release-checklist.md", "", "convention"),
        ("x.md", "", "notes"),
    ],
)
def test_categories(project, file, front, category):
    project.write(file, front + "- [ ] purple\n")

    assert [entry.category for entry in project.memory.list()] == [category]


def test_a_superseded_decision_record_has_ended_but_stays_in_its_log(project):
    project.write("adr.md", "## Use RQ\n\n**Status:** Superseded by ADR-3\n**Decision:** RQ\n")
    before = project.snapshot()

    project.memory.tidy()

    assert [entry.status for entry in project.memory.list(all=True)] == ["superseded"]
    assert project.snapshot() == before


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_each_form_of_unicode_is_read_named_and_kept(project, encoding, mark):
    """This also pins `json.detect_encoding`, which Python does not document."""
    text = f"{mark}# Lessons\r\n\r\n- Café “crème” 🍮\r\n"
    path = project.write("lessons.md", text.encode(encoding))

    (entry,) = project.memory.search("cafe")
    project.memory.edit(entry.id, tag="ü")

    assert (entry.text, entry.line) == ("Café “crème” 🍮", 3)
    assert path.read_bytes().decode(encoding).startswith(f"{text[:-2]} <!-- id={entry.id} ")
    causes = [problem.message for problem in project.memory.check()]
    assert len(causes) == (encoding != "utf-8" or mark != "")
    assert all(("BOM" if encoding == "utf-8" else encoding[:6].upper()) in c for c in causes)


def test_cut_off_utf16_is_named_and_never_written_over(project):
    raw = "- kept\n- cut".encode("utf-16")[:-1]
    path = project.write("notes.md", raw)

    project.memory.remember("A new note", category="notes")

    assert (project.texts(), path.read_bytes()) == (["A new note"], raw)
    assert [(p.path, p.kind) for p in project.memory.check()] == [(str(path), "skipped")]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("---\nvalid_from: 2026-13-01\n---\n- kept\n", 2, "not a date"),
        ("---\ncontent: x\nvalid_until: 01/02/2026\n---\n- kept\n", 3, "could be"),
        ("---\ntags: [a, b\n---\n- kept\n", 2, "invalid YAML"),
        ("---\ncategory: lesson\n\n- kept\n\n---\n", 1, "no closing"),
        ("---\ncategory: lesson\ncategory: moat\n---\n- kept\n", 3, "twice"),
        ("---\ncategory: lessn\n---\n- kept\n", 2, "not in config.json"),
        ("\n- kept <!-- id=a1 seen=many -->\n", 2, "whole number"),
        ("- kept <!-- id=a1 status=maybe -->\n", 1, "not one of"),
        ("```\n\n- kept\n", 1, "never closed"),
        ("<!-- oops\n\n- kept\n", 1, "never closed"),
        ("<<<<<<< HEAD\n- other\n=======\n- kept\n>>>>>>> branch\n", 1, "conflict markers"),
    ],
)
def test_a_fault_is_named_and_the_file_is_still_read(project, content, line, cause):
    project.write("x.md", content.encode())

    (problem,) = project.memory.check()

    assert (problem.line, cause in problem.message) == (line, True), problem
    assert "kept" in project.texts()


def test_a_comment_is_found_where_editors_leave_it(project):
    project.write(
        "notes.md",
        """
        - typed <!-- id=a1 --> after it
        - wrapped by a
          formatter <!-- id=b2 tags=x, y reason=too slow -->
          - indented under another <!-- id=c3 -->
        - quotes `<!-- id=d4 -->` and has <!-- a remark -->
        """,
    )

    entries = project.memory.list()

    assert [(e.id, e.text) for e in entries[:3]] == [
        ("a1", "typed after it"),
        ("b2", "wrapped by a formatter"),
        ("c3", "indented under another"),
    ]
    assert (entries[1].tags, entries[1].reason) == (["x", "y"], "too slow")
    assert entries[3].text == "quotes `<!-- id=d4 -->` and has <!-- a remark -->"


def test_litter_is_ignored_and_copies_are_named(project):
    litter = ["notes.md~", ".notes.md.swp", ".#notes.md", "#notes.md#", ".trash/x.md", "x.txt"]
    copies = [
        "notes (conflicted copy 2026-11-30).md",
        "notes.md.backup.2026-04-19T21-07-41Z.md",
        "notes.sync-conflict-20261130-101010-ABC.md",
    ]
    for name in (*litter, *copies, "notes.md", "db-backup.md"):
        project.write(name, f"- in {name}\n")

    assert project.texts() == ["in db-backup.md", "in notes.md"]
    assert [(os.path.basename(p.path), p.kind) for p in project.memory.check()] == [
        (name, "copy") for name in copies
    ]


@posix_only
def test_what_is_not_text_is_skipped_and_named(project, tmp_path):
    project.write("notes.md", "- kept\n")
    project.write("image.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe")
    os.mkfifo(project.store / "pipe.md")
    (project.store / "loop.md").symlink_to("loop.md")
    (tmp_path / "secret.md").write_text("- outside\n")
    (project.store / "out.md").symlink_to(tmp_path / "secret.md")

    assert project.texts() == ["kept"]
    assert "3 more" in project.warnings[0]
    assert [os.path.basename(p.path) for p in project.memory.check()] == [
        *("image.md", "loop.md", "out.md", "pipe.md")
    ]


def test_a_utf16_line_appended_to_utf8_costs_nothing(project):
    project.write("notes.md", b"- kept\n" + "- appended line\r\n".encode("utf-16-le"))

    assert project.texts() == ["kept", "appended line"]
    assert [(p.kind, p.line) for p in project.memory.check()] == [("encoding", 2)]
