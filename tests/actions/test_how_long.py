"""How long a saved memory holds: until a day, for good, or until the next session note."""

import pytest

from memroute import MemrouteError


def test_until_friday_ends_on_friday(project, on):
    on("2026-12-09")
    saved = project.run("remember", "Never deploy billing until Friday").stdout
    assert "until 2026-12-11" in saved

    on("2026-12-11")
    assert "billing" in project.brief()
    on("2026-12-12")
    assert "billing" not in project.brief()


@pytest.mark.parametrize(
    "text", ["Code freeze until Friday", "Don't touch the pins until Friday, they are being redone"]
)
def test_what_holds_until_a_day_is_no_open_work(memory, on, text):
    on("2026-12-09")
    assert memory.remember(text).entry.valid_until == "2026-12-11"


def test_a_guard_is_no_open_work_and_no_report_closes_it(project):
    memory = project.memory
    routed = memory.remember("Pending: the deploy", on="make deploy", guard="deny").entry
    chosen = memory.remember("The release", on="make tag", guard="deny", active_work=True).entry

    memory.remember("the release is done")

    assert routed.category != "active-work"
    assert len(memory.list(guards=True)) == 2
    assert "no longer denies `make tag`" in project.run("done", chosen.id).stdout


def test_a_near_day_may_be_given_by_its_name(memory, on):
    on("2026-12-09")
    assert memory.remember("CI is slow", valid_until="Tomorrow").entry.valid_until == "2026-12-10"


def test_a_given_end_and_open_work_keep_their_dates(memory, on):
    on("2026-12-09")
    given = memory.remember("Deploys are frozen until Friday", valid_until="2027-01-01")
    work = memory.remember("The export is blocked until Friday", active_work=True)

    assert (given.entry.valid_until, work.entry.valid_until) == ("2027-01-01", None)


def test_other_words_that_depend_on_the_day_are_briefed_with_it(project, on):
    on("2026-12-09")
    project.memory.remember("The old cluster goes away next week", category="notes")
    project.memory.remember("The new cluster has three nodes", category="notes")

    on("2027-03-01")

    assert project.brief().count("said 2026-12-09") == 1


def test_a_reminder_for_every_time_is_no_open_work(memory):
    memory.remember("Remember to validate JWT expiry on every request")
    task = memory.remember("Remember to renew the staging certificate").entry

    assert [entry.id for entry in memory.list(category="active-work")] == [task.id]


def test_each_session_note_supersedes_the_last(project):
    memory = project.memory
    texts = ["The parser reads headers", "The parser reads\nbodies too", "On to the writer"]
    notes = [memory.remember(text, category="session") for text in texts]
    memory.remember("My own state", category="session", private=True)

    assert project.texts(category="session", scope="project") == texts[-1:]
    assert [entry.text for entry in memory.history(notes[0].entry.id)] == texts
    assert [entry.status for entry in notes[-1].tidied] == ["superseded"]
    assert "## Where things stand" in project.brief()
    assert "writer" not in memory.load(agent="reviewer").text


def test_one_session_note_supersedes_both_of_a_merge_and_none_typed_by_hand(project):
    project.write("session.md", "- Left <!-- id=a1 -->\n- Right <!-- id=b2 -->\n- Typed\n")

    project.memory.remember("Merged both sides", category="session")

    assert sorted(project.texts()) == ["Merged both sides", "Typed"]


def test_only_a_person_chooses_the_session_category(project):
    project.write("session-handling.md", "- Cookies are signed\n")
    project.memory.remember("Session: tokens last an hour")

    assert project.texts(category="session") == []


def test_a_session_category_with_patterns_of_its_own_keeps_every_entry(project):
    project.write("config.json", '{"categories": {"session": {"detection_patterns": ["cookie"]}}}')
    project.memory.remember("A cookie lasts an hour")
    project.memory.remember("Logins are counted", category="session")

    assert len(project.texts(category="session")) == 2


@pytest.mark.parametrize(
    "text", ["forget k3x9qa7m", "list --all", "List --category lesson", "memroute status"]
)
def test_a_command_line_is_no_memory(memory, text):
    with pytest.raises(MemrouteError, match="is a command"):
        memory.remember(text)


@pytest.mark.parametrize(
    "text",
    ["List endpoints are paged", "check --strict before you push", "Move s3bucket east"],
)
def test_a_sentence_that_opens_like_one_is(memory, text):
    assert memory.remember(text).action == "saved"
