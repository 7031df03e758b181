"""edit, move, forget and tidy, and the rules for copies."""

import os

import pytest

from memroute import MemrouteError, NotFoundError
from memroute.rules.copies import wording_mark
from support import TODAY

NOTE = "---\nname: x\n# a remark\ndescription: bad: yaml\ntype: feedback\n---\n\nKeep it short.\n"


def test_edit_changes_one_line_and_keeps_unknown_keys(project):
    project.write("notes.md", b'- a\r\n+ old  <!-- id=k1 owner="A B" seen=2 -->\r\n- c')

    project.memory.edit("k1", "new")

    keys = f'id=k1 owner="A B" seen=2 rev=2 earlier={wording_mark("old")}'
    assert project.read("notes.md") == f"- a\r\n+ new <!-- {keys} -->\r\n- c"


def test_an_edit_that_changes_nothing_writes_nothing(project):
    project.write("notes.md", "- typed by hand\n")
    (entry,) = project.memory.list()

    assert project.memory.edit(entry.id, "typed by hand") == entry
    assert project.memory.move(entry.id, category="notes", scope="project") == entry
    assert project.read("notes.md") == "- typed by hand\n"


def test_a_bullet_that_gains_a_line_break_becomes_a_note(project):
    entry = project.memory.remember("One line", category="lesson", tag="t").entry

    edited = project.memory.edit(entry.id, "One line\nand another")

    assert os.path.dirname(edited.path) == str(project.store / "lesson")
    assert [(e.id, e.text, e.tags) for e in project.memory.list()] == [
        (entry.id, edited.text, ["t"])
    ]


def test_details_can_be_set_and_cleared(memory):
    entry = memory.remember("Some fact", tag="old", valid_until="2027-01-01").entry

    edited = memory.edit(entry.id, tag="new", file="a.py", failed=True, valid_until="")

    assert (edited.tags, edited.files) == (["new"], ["a.py"])
    assert (edited.outcome, edited.valid_until) == ("failed", None)


def test_a_note_with_invalid_yaml_is_changed_in_place(project):
    project.write("x.md", NOTE)
    (entry,) = project.memory.list()

    project.memory.edit(entry.id, "Keep it very short.")
    front = NOTE.partition("---\n\n")[0] + f"id: {entry.id}\n"
    earlier = f"earlier: [{wording_mark(entry.text)}]\n"
    assert project.read("x.md") == f"{front}rev: 2\n{earlier}---\n\nKeep it very short.\n"

    project.memory.forget(entry.id)
    assert project.snapshot() == {
        "archive/x.md": (
            f"{front}rev: 3\n{earlier}status: invalid\nended: {TODAY}\n---\n\nKeep it very short.\n"
        ).encode()
    }


@pytest.mark.parametrize(
    "own",
    [
        "- wrapped\n  line\n  - child\n",
        "\n### Hang\n\n**Cause:** a lock\n**Fix:** delete it\n```\n# code\n```\n",
        "\nA paragraph.\n\n**Why:** so.\n",
    ],
)
def test_forget_moves_any_shape_to_the_archive_whole(project, own):
    project.write("log.md", f"## First\n\n- before\n{own}\n## Last\n\n- after\n")
    entry = project.memory.list()[1]

    ended = project.memory.forget(entry.id, reason="wrong -->")

    assert (ended.text, ended.heading, ended.category) == (
        entry.text,
        entry.heading,
        entry.category,
    )
    assert (ended.status, ended.ended, ended.reason) == ("invalid", TODAY, "wrong -->")
    assert ended.path == str(project.store / "archive" / "log.md")
    assert project.texts() == ["before", "after"]
    assert project.memory.forget(entry.id) == ended


def test_a_bullet_whose_first_line_is_empty_can_be_changed(project):
    project.write("notes.md", "-\n  - one\n  - two\n")
    (entry,) = project.memory.list()

    assert project.memory.edit(entry.id, tag="t").text == entry.text == "- one\n- two"


def test_a_table_row_is_edited_and_ended_in_place(project):
    head = "| name | port |\n|---|---|\n"
    project.write("ports.md", head + "| web | 80 |\n| db | 5432 |\n")
    web, db = project.memory.list()

    project.memory.edit(web.id, "| web | 8080 |")
    project.memory.forget(db.id)

    keys = f"id={web.id} rev=2 earlier={wording_mark(web.text)}"
    assert project.read("ports.md") == f"{head}| web | 8080 | <!-- {keys} -->\n"


@pytest.mark.parametrize("text", ["Retry logic doubles", "Retry logic\ndoubles"])
def test_move_keeps_the_id_across_categories_topics_and_scopes(project, text):
    entry = project.memory.remember(text, category="notes", tag="t").entry

    lesson = project.memory.move(entry.id, category="lesson")
    topic = project.memory.move(entry.id, category="performance")
    private = project.memory.move(entry.id, scope="private")

    assert (lesson.category, topic.heading, topic.tags) == (
        "lesson",
        "Performance",
        ["performance", "t"],
    )
    assert [(e.id, e.text, e.scope) for e in project.memory.list(all=True)] == [
        (entry.id, text, "private")
    ]
    left = b"".join(project.snapshot().values()).decode()
    assert private.id in left
    assert "Retry" not in left
    assert project.memory.move(entry.id, scope="project").status == "active"
    assert project.texts(all=True) == [text]


def test_an_old_memory_moved_into_work_does_not_auto_close(project):
    entry = project.memory.remember("Rotate keys", category="notes", valid_from="2026-01-01").entry

    assert project.memory.move(entry.id, category="active-work").status == "active"
    assert "- [ ] Rotate keys" in project.read("active-work.md")


def test_ids_may_be_shortened_while_unique(project):
    project.write("notes.md", "- a <!-- id=ab1 -->\n- b <!-- id=ab12 -->\n- c <!-- id=ac -->\n")

    assert [project.memory.show(given).text for given in ("AB1", "ab12", "ac")] == ["a", "b", "c"]
    with pytest.raises(NotFoundError, match="ab1, ab12"):
        project.memory.show("ab")


def test_an_ended_entry_is_reopened_not_edited(memory):
    entry = memory.forget(memory.remember("Some fact").entry.id)

    with pytest.raises(MemrouteError, match="memroute reopen"):
        memory.edit(entry.id, "Another fact")


def test_tidy_archives_dates_and_then_has_nothing_to_do(project):
    project.write("notes.md", "- typed\n- typed\n- old <!-- id=o1 valid_until=2026-01-01 -->\n")
    project.write("active-work.md", "- [ ] open\n- [x] ticked\n")
    project.write("guide.md", "Someone's document stays as it is.\n")
    ids = {entry.id for entry in project.memory.list(all=True)}

    result = project.memory.tidy()

    assert [(e.text, e.status) for e in result.archived] == [("ticked", "done"), ("old", "expired")]
    assert [(e.text, e.valid_from) for e in result.stamped] == [
        (text, TODAY) for text in ("open", "typed", "typed")
    ]
    assert {entry.id for entry in project.memory.list(all=True)} == ids
    assert project.memory.show("o1").valid_until == "2026-01-01"
    assert project.read("guide.md") == "Someone's document stays as it is.\n"
    after = project.snapshot()
    project.memory.tidy()
    assert project.snapshot() == after


def test_the_highest_rev_wins_and_takes_the_highest_count(project):
    project.write("notes.md", "- old <!-- id=k1 seen=3 last_seen=2026-11-05 -->\n")
    project.write("lessons.md", "- new <!-- id=k1 rev=2 -->\n")
    expected = [("new", "lesson", 3, "2026-11-05")]

    def standing():
        return [(e.text, e.category, e.seen, e.last_seen) for e in project.memory.list()]

    assert (standing(), project.memory.check()) == (expected, [])
    project.memory.tidy()
    assert (standing(), project.read("notes.md")) == (expected, "")
    assert project.texts(all=True) == ["old", "new"]


def test_an_ended_copy_wins(project):
    project.write("notes.md", "- fact <!-- id=k1 rev=5 -->\n")
    project.write("archive/notes.md", "- fact <!-- id=k1 rev=2 status=invalid -->\n")
    assert project.texts() == []

    project.memory.remember("Something new", category="notes")

    assert "- fact " not in project.read("notes.md")


@pytest.mark.parametrize("wrong", [0, 1])
def test_two_edits_of_one_entry_are_both_kept_until_one_is_forgotten(project, wrong):
    project.write("notes.md", "- ours <!-- id=k1 rev=2 -->\n- theirs <!-- id=k1 rev=2 -->\n")
    entries = project.memory.list()
    assert [(p.kind, p.line) for p in project.memory.check()] == [("duplicate-id", 2)]

    project.memory.forget(entries[wrong].id)

    assert [(e.id, e.text) for e in project.memory.list()] == [
        (entries[1 - wrong].id, entries[1 - wrong].text)
    ]
    assert project.memory.check() == []


def test_branches_merge_without_conflict_and_what_was_closed_stays_closed(project, on):
    closed = project.memory.remember("Renew the certificate", active_work=True).entry
    project.commit()
    project.git("checkout", "-qb", "other")
    project.memory.remember("Write the guide", active_work=True)
    project.memory.remember("Their lesson", category="lesson")
    project.commit()
    project.git("checkout", "-q", "main")
    on("2026-12-02")
    project.memory.done(closed.id)
    project.memory.remember("Our lesson", category="lesson")
    project.commit()

    project.git("merge", "-q", "other", "-m", "merge")

    assert sorted(project.texts()) == ["Our lesson", "Their lesson", "Write the guide"]
    assert project.memory.check() == []


def test_a_move_to_a_topic_keeps_an_authors_heading(project):
    project.write("conventions.md", "## Don't\n\n- Use raw SQL in handlers\n")

    moved = project.memory.move(project.memory.list()[0].id, category="database")

    assert (moved.heading, moved.tags) == ("Don't", ["database"])


def test_a_heading_left_bare_does_not_become_a_memory(project):
    project.write(
        "team.md", "## Never run in production at all\n\n- Raw deletes\n\n## B\n\n- Tabs\n"
    )

    moved = project.memory.move(project.memory.list()[0].id, category="constraint")
    project.memory.forget(moved.id)

    assert moved.heading == "Never run in production at all"
    assert project.texts() == ["Tabs"]


def test_changing_a_record_leaves_its_neighbours_as_they_read(project):
    record = "### Decision\n\n{}\n\n### Reason\n\nso\n\n---\n\n"
    project.write("log.md", "## Log\n\n" + "".join(map(record.format, "abc")))
    before = [(entry.id, entry.text) for entry in project.memory.list()]

    project.memory.edit(before[1][0], tag="z")

    assert [(entry.id, entry.text) for entry in project.memory.list()] == before


def test_a_tag_on_one_branch_does_not_bury_a_rewording_on_another(project):
    entry = project.memory.remember("Pool size is 10", category="notes").entry
    by_hand = project.read("notes.md").splitlines()[-1].replace("is 10", "is 99")

    project.memory.edit(entry.id, tag="a")
    project.write("notes.md", project.read("notes.md") + by_hand + "\n")

    assert project.texts() == ["Pool size is 10", "Pool size is 99"]


def test_a_store_of_peoples_own_files_comes_to_merge_by_union(project):
    project.write("notes.md", "- typed\n")
    assert "union" in project.memory.status().warnings[0]

    project.memory.remember("A lesson", category="lesson")

    assert project.memory.status().warnings == []


def test_a_persons_reason_rejected_does_not_erase_the_days_an_entry_held(project, on):
    entry = project.memory.remember("Invoices are numbered per year").entry
    on("2026-12-10")

    project.memory.forget(entry.id, reason="rejected")

    assert project.texts(as_of="2026-12-05") == [entry.text]


def test_a_persons_reason_approved_makes_no_approved_proposal(memory):
    entry = memory.remember("Invoices are numbered per year").entry
    memory.forget(entry.id, reason="approved")

    with pytest.raises(MemrouteError, match="can't be approved"):
        memory.approve(entry.id)


@pytest.mark.parametrize(
    ("reason", "is_successor"),
    [
        ("unrelated to {}", False),
        ("a copy of {}", False),
        ("by {}", True),
        ("Replaced by {}.", True),
    ],
)
def test_a_reason_names_a_successor_only_after_by(memory, reason, is_successor):
    old = memory.remember("Invoices are numbered per year").entry
    new = memory.remember("Deploys need two approvals").entry

    memory.forget(old.id, reason=reason.format(new.id))

    assert (old.id in [entry.id for entry in memory.history(new.id)]) == is_successor


def test_forgetting_a_step_says_so_if_the_rest_of_its_list_becomes_one_memory(project):
    steps = "".join(f"{n}. Wait for worker {n}\n" for n in range(1, 13))
    project.write("lessons.md", f"To restart:\n\n{steps}")

    project.memory.forget(project.memory.list()[-1].id)
    assert (len(project.memory.list()), project.warnings) == (12, [])
    project.memory.forget(project.memory.list()[-1].id)
    assert len(project.memory.list()) == 1
    assert "now read as one memory" in project.warnings[0]

    project.memory.undo()
    project.memory.tidy()
    project.memory.forget(project.memory.list()[-1].id)
    assert len(project.memory.list()) == 11
