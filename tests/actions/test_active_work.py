"""Open work: carried forward, recurring, stale, auto-closed, and closed by a signal."""

import pytest

from memroute import MemrouteError, NotFoundError
from support import TODAY, line_with

BLOCKED = "Blocked on API integration"


@pytest.fixture
def item(memory):
    return memory.remember(BLOCKED, active_work=True).entry


def test_an_item_ages_from_open_to_stale_to_auto_closed(project, item, on):
    before = project.snapshot()
    seen = {}
    for day in ("01", "07", "08", "14", "15"):
        on(f"2026-12-{day}")
        entry = project.memory.show(item.id)
        seen[day] = (
            entry.status,
            entry.stale,
            line_with(project.brief(), BLOCKED).partition(", ")[2],
        )

    assert seen == {
        "01": ("active", False, "since today]"),
        "07": ("active", False, "6 days old]"),
        "08": ("active", True, "7 days old, **stale**]"),
        "14": ("active", True, "13 days old, **stale**]"),
        "15": ("auto-closed", False, "auto-closed 2026-12-15]"),
    }
    assert project.snapshot() == before


def test_saying_it_again_makes_it_recurring_and_restarts_the_clock(project, item, on):
    on("2026-12-10")
    project.memory.remember(BLOCKED)
    on("2026-12-16")

    entry = project.memory.show(item.id)

    assert (entry.status, entry.recurring, entry.stale) == ("active", True, False)
    assert "**recurring**" in line_with(project.brief(), BLOCKED)


def test_an_auto_closed_item_is_named_until_a_save_on_a_later_day(project, item, on):
    on("2026-12-15")
    result = project.memory.remember("Write the docs", active_work=True)
    assert [(e.id, e.status) for e in result.tidied] == [(item.id, "auto-closed")]
    assert BLOCKED in project.read("archive/active-work.md")
    assert BLOCKED not in project.read("active-work.md")

    on("2026-12-20")
    assert BLOCKED in project.brief()
    project.memory.remember("The office is in Lisbon")
    assert BLOCKED not in project.brief()


@pytest.mark.parametrize("signal", ["DONE", "complete:", "Resolved", "FIXED", "shipped", "CLOSED"])
def test_a_signal_closes_the_one_item_that_it_is_about(project, item, signal):
    project.memory.remember("Write the migration guide", active_work=True)
    text = f"{signal} the API integration"

    result = project.memory.remember(text)

    assert (result.action, result.entry.id, result.entry.status) == ("closed", item.id, "done")
    assert (result.entry.ended, result.entry.reason) == (TODAY, text)
    assert project.texts() == ["Write the migration guide"]


@pytest.mark.parametrize(
    "text", ["API integration is not done yet", "The API integration log is fixed-width", "done"]
)
def test_other_uses_of_a_signal_close_nothing(memory, item, text):
    assert memory.remember(text).action == "saved"
    assert memory.show(item.id).status == "active"


def test_with_no_clear_match_the_text_is_saved_and_candidates_are_listed(memory):
    ids = {memory.remember(f"{n}.spec.ts flaky test", active_work=True).entry.id for n in "ab"}

    result = memory.remember("DONE: the flaky test")

    assert (result.action, result.entry.status) == ("saved", "active")
    assert result.entry.category != "active-work"
    assert {entry.id for entry in result.candidates} == ids
    with pytest.raises(NotFoundError, match="memroute done"):
        memory.done("flaky test")


def test_a_fix_saved_as_a_success_closes_the_item_and_is_kept(project, item):
    result = project.memory.remember("Fixed the API integration", success=True)

    assert [(e.id, e.status) for e in result.tidied] == [(item.id, "done")]
    assert project.texts() == ["Fixed the API integration"]


def test_marks_in_the_file_close_items(project):
    project.write(
        "active-work.md",
        """
        - [x] ticked
        - [ ] DONE: marked in front
        - [ ] marked behind (FIXED)
        - [ ] lower case is done
        - [ ] NOT DONE yet
        - no box at all

        ## Completed

        - moved under a heading

        ## Links

        - The plan is in the wiki
        """,
    )

    assert project.texts() == [
        *("lower case is done", "NOT DONE yet", "no box at all", "The plan is in the wiki")
    ]
    assert project.memory.status().open_work == 3


def test_only_its_own_dates_age_an_item(project, on):
    project.write(
        "active-work.md",
        """
        ---
        valid_from: 2025-01-01
        ---
        ## 2025-02-02

        - [ ] Renew the certificate before 2027-03-01
        """,
    )
    (entry,) = project.memory.list()
    assert (entry.status, entry.stale, entry.valid_from) == ("active", False, "2025-02-02")

    result = project.memory.remember("Something else", active_work=True)
    assert [(e.id, e.valid_from) for e in result.tidied] == [(entry.id, TODAY)]
    on("2026-12-15")
    assert project.memory.show(entry.id).status == "auto-closed"


def test_a_checklist_elsewhere_is_plain_memory(project):
    project.write("conventions.md", "## Before a release\n\n- [ ] Run the tests\n- [x] Tag it\n")

    assert project.texts() == ["[ ] Run the tests", "[x] Tag it"]
    assert project.memory.status().open_work == 0
    with pytest.raises(MemrouteError, match="not open work"):
        project.memory.done(project.memory.list()[0].id)


def test_a_closed_task_can_be_typed_again_and_again(project):
    ids = set()
    for _ in range(3):
        project.write("active-work.md", "- [ ] Water the plants\n")
        (entry,) = project.memory.list()
        ids.add(project.memory.done(entry.id).id)

    assert len(ids) == 3
    assert [e.status for e in project.memory.list(all=True)] == ["done"] * 3


def test_done_twice_succeeds_and_reopen_makes_one_new_entry(project, item):
    closed = project.memory.done("api integration")
    assert project.memory.done(item.id[:7]) == closed

    reopened = project.memory.reopen(item.id)

    assert (reopened.text, reopened.status, reopened.supersedes) == (BLOCKED, "active", item.id)
    assert project.memory.reopen(item.id).id == reopened.id != item.id
    assert project.memory.show(item.id).status == "done"


def test_reopening_drops_the_mark_that_closed_it(project):
    project.write("active-work.md", "## Done\n\n- [ ] FIXED: the login loop\n")

    reopened = project.memory.reopen(project.memory.list(all=True)[0].id)

    assert (reopened.text, reopened.status) == ("the login loop", "active")
    assert project.texts() == ["the login loop"]


@pytest.mark.parametrize(
    ("item", "text"),
    [
        ("Migrate billing\n  - [ ] write schema\n  - [ ] backfill rows", "DONE write schema"),
        ("Fix login and logout", "Fixed login"),
        ("Migrate users, orders and invoices to Postgres", "DONE: migrate users to Postgres"),
    ],
)
def test_finishing_a_part_closes_nothing(project, item, text):
    project.write("active-work.md", f"- [ ] {item}\n")

    result = project.memory.remember(text)

    assert (result.action, len(result.candidates)) == ("saved", 1)


def test_closing_twice_with_the_same_words_saves_nothing(project, item):
    first = project.memory.remember("FIXED the API integration")

    assert project.memory.remember("FIXED the API integration") == first
    assert project.texts() == []


def test_cancelled_and_struck_tasks_are_not_open(project):
    project.write("active-work.md", "- [-] cancelled\n- ~~struck~~\n- [ ] ~~a~~ then ~~b~~\n")

    assert project.texts() == ["~~a~~ then ~~b~~"]
