"""Saving: where a text goes, repeats, conflicts, dates and the classification gate."""

import datetime

import pytest

from memroute import MemrouteError, NotFoundError, UsageError
from support import TODAY, line_with

UNCLEAR = "Thursday afternoon purple"


@pytest.mark.parametrize(
    ("text", "flags", "file"),
    [
        ("Always use prisma singleton", {}, "conventions.md"),
        ("Use step-graph pattern", {"category": "decision"}, "architecture-decisions.md"),
        ("We use JWT tokens for auth, not session cookies", {}, "architecture-decisions.md"),
        ("Our moat is the network effect between sellers", {}, "moat-definition.md"),
        ("Offset pagination caused timeouts", {"failed": True}, "lessons.md"),
        ("API integration", {"active_work": True}, "active-work.md"),
    ],
)
def test_a_sentence_becomes_a_bullet_in_its_file(project, text, flags, file):
    result = project.memory.remember(text, **flags)

    assert (result.action, result.entry.path) == ("saved", str(project.store / file))
    line = project.read(file).split("\n")[result.entry.line - 1]
    assert line.startswith("- ")
    assert f"{text} <!-- id={result.entry.id} valid_from={TODAY}" in line


def test_a_new_file_has_format_1(project):
    entry = project.memory.remember("We use JWT tokens for auth, not session cookies").entry

    assert project.read("architecture-decisions.md") == (
        f"---\nvalid_from: {TODAY}\nvalid_until:\ncategory: architecture\npriority: critical\n---\n"
        "\n# Architecture decisions\n\n## Authentication\n\n"
        f"- {entry.text} <!-- id={entry.id} valid_from={TODAY} -->\n"
    )
    assert (entry.heading, entry.tags) == ("Authentication", ["authentication"])


def test_a_topic_is_accepted_as_the_category(project):
    entry = project.memory.remember("Always quote identifiers", category="database").entry

    assert (entry.category, entry.heading) == ("convention", "Database")
    assert project.texts(category="database") == ["Always quote identifiers"]
    assert project.texts(category="api") == []


def test_details_are_kept(project):
    (project.root / "src").mkdir()
    entry = project.memory.remember(
        "Refresh tokens are single use",
        tag=["#urgent", "two words"],
        file=[project.root / "src" / "a, b.ts", "src/--x>.ts"],
        agent="code reviewer",
        valid_until=datetime.date(2027, 1, 1),
    ).entry

    assert entry.tags[-2:] == ["urgent", "two words"]
    assert entry.files == ["src/a, b.ts", "src/--x>.ts"]
    assert (entry.agent, entry.valid_until) == ("code reviewer", "2027-01-01")
    assert project.texts(file="src") == project.texts(agent="Code Reviewer") == [entry.text]
    assert project.texts(file="lib") == project.texts(agent="planner") == []


def test_saying_it_again_adds_no_entry(project, on):
    first = project.memory.remember("We use JWT tokens for auth").entry
    on("2026-12-03")
    again = project.memory.remember("we use JWT tokens for auth.", tag="core")

    assert (again.action, again.entry.id, again.entry.seen) == ("repeated", first.id, 2)
    assert (again.entry.last_seen, again.entry.tags[-1]) == ("2026-12-03", "core")
    assert project.texts() == [first.text]


def test_repeating_a_hand_typed_bullet_keeps_its_id(project):
    project.write("notes.md", "* The office is in Lisbon\n")
    (before,) = project.memory.list()

    assert project.memory.remember("The office is in Lisbon").entry.id == before.id
    assert project.read("notes.md").startswith(f"* The office is in Lisbon <!-- id={before.id} ")


def test_a_repeat_with_another_category_moves_the_entry(project):
    project.memory.remember("Renew the certificate", category="notes")
    project.memory.remember("Renew the certificate", active_work=True)

    assert [(e.text, e.category) for e in project.memory.list()] == [
        ("Renew the certificate", "active-work")
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Friday deploys are allowed", "Friday deploys are not allowed"),
        ("Pool size is 10", "Pool size is 20"),
    ],
)
def test_a_contradiction_is_saved_with_a_notice_and_can_supersede(project, old, new):
    first = project.memory.remember(old).entry
    second = project.memory.remember(new)
    assert (second.action, [e.id for e in second.conflicts]) == ("saved", [first.id])

    linked = project.memory.remember(new, supersedes=first.id).entry

    assert (linked.id, linked.supersedes) == (second.entry.id, first.id)
    assert project.texts() == [new]
    assert project.memory.show(first.id).status == "superseded"


def test_the_same_words_with_the_opposite_outcome_are_no_repeat(memory):
    memory.remember("Batching the inserts", failed=True)

    assert memory.remember("Batching the inserts", success=True).action == "saved"


@pytest.mark.parametrize("source", ["MEMORY.md", "active-work.md"])
def test_an_echo_of_a_recalled_line_changes_nothing(project, on, source):
    entry = project.memory.remember("Blocked on " + "very " * 80 + "long", active_work=True).entry
    on("2026-12-09")
    project.brief()
    before = project.snapshot()

    echo = project.memory.remember(line_with(project.read(source), entry.id))

    assert (echo.action, echo.entry.id, echo.entry.stale) == ("repeated", entry.id, True)
    assert project.snapshot() == before


def test_both_days_of_a_span_count(project, on):
    entry = project.memory.remember(
        "Freeze", valid_from="2026-12-10", valid_until="2026-12-12"
    ).entry
    statuses = {}
    for day in ("09", "10", "12", "13"):
        on(f"2026-12-{day}")
        statuses[day] = project.memory.show(entry.id).status

    assert statuses == {"09": "scheduled", "10": "active", "12": "active", "13": "expired"}
    assert project.memory.show(entry.id).ended == "2026-12-13"
    assert project.texts() == []


def test_a_new_entry_never_inherits_a_date_that_has_passed(project):
    front = "---\nvalid_from: 2026-01-01\nvalid_until: 2026-06-30\n---\n"
    project.write("notes.md", front + "\n- Typed in spring\n")

    entry = project.memory.remember("Saved in winter", category="notes").entry

    assert (entry.status, entry.valid_until) == ("active", None)
    assert project.read("notes.md").startswith(front)
    assert project.texts() == ["Saved in winter"]


def test_when_unsure_it_names_the_runner_up_or_asks(memory):
    asked = []

    def ask(route):
        asked.append(route.confidence)
        return "skills"

    guessed = memory.remember("Pool size is 10")
    assert (guessed.action, guessed.confidence <= 80) == ("saved", True)
    assert guessed.runner_up not in (None, guessed.entry.category)

    assert memory.remember(UNCLEAR, ask=ask).entry.category == "skills"
    memory.remember(UNCLEAR, ask=ask)
    memory.remember("Our moat is the network effect", ask=ask)
    assert len(asked) == 1


def test_the_strict_gate_proposes_until_a_move_confirms(project):
    project.write("config.json", {"gates": {"category_classification": {"mode": "STRICT"}}})
    result = project.memory.remember(UNCLEAR)

    assert (result.action, result.entry.status) == ("proposed", "proposed")
    assert "unconfirmed" in line_with(project.brief(), UNCLEAR)
    assert project.found("purple") == [UNCLEAR]
    assert project.memory.move(result.entry.id, category=result.entry.category).status == "active"


@pytest.mark.parametrize(
    ("text", "flags", "error", "cause"),
    [
        ("  ", {}, MemrouteError, "empty"),
        ("list", {}, MemrouteError, "memroute list"),
        ("a\udc80", {}, MemrouteError, "UTF-8"),
        ("x y", {"success": True, "failed": True}, UsageError, "--failed"),
        ("x y", {"global_": True, "private": True}, UsageError, "one scope"),
        ("x y", {"category": "nonsense"}, UsageError, "architecture"),
        ("x y", {"category": "lesson", "active_work": True}, UsageError, "not both"),
        ("x y", {"valid_until": "01/02/2027"}, UsageError, "2027-01-02 or 2027-02-01"),
        ("x y", {"valid_from": "2027-02-01", "valid_until": "2027-01-01"}, UsageError, "before"),
        ("x y", {"supersedes": "zzz"}, NotFoundError, "zzz"),
    ],
)
def test_a_refusal_names_its_cause_and_creates_nothing(project, text, flags, error, cause):
    with pytest.raises(error, match=cause):
        project.memory.remember(text, **flags)

    assert not project.store.exists()


def test_credentials_are_refused_and_masked(project):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    with pytest.raises(MemrouteError, match="GitHub token") as refusal:
        project.memory.remember(f"The deploy token is {token}")
    project.write("notes.md", f"- first\n- The deploy token is {token}\n")

    outputs = [
        refusal.value,
        project.brief(),
        project.memory.search("deploy"),
        project.memory.list(),
    ]

    assert all(token not in str(output) for output in outputs)
    assert project.found("deploy") == ["The deploy token is [masked GitHub token]"]
    assert [(p.kind, p.line) for p in project.memory.check()] == [("credential", 2)]


def test_a_status_line_in_saved_text_ends_nothing(memory):
    saved = memory.remember("The webhook returns\nStatus: rejected\nfor old cards").entry
    edited = memory.edit(memory.remember("Use tabs").entry.id, "Use tabs\nStatus: deprecated")
    task = memory.remember("Handle tickets with status: CLOSED", active_work=True).entry

    assert [entry.status for entry in (saved, edited, task)] == ["active"] * 3


def test_a_scheduled_successor_ends_the_old_entry_on_its_first_day(project, on):
    old = project.memory.remember("Pool size is 10").entry
    project.memory.remember("Pool size is 20", supersedes=old.id, valid_from="2027-03-01")
    assert project.found("pool") == ["Pool size is 10"]

    on("2027-03-01")

    assert project.found("pool") == ["Pool size is 20"]
    (archived,) = project.memory.tidy().archived
    assert (archived.status, archived.ended) == ("superseded", "2027-03-01")


def test_a_repeat_can_set_the_last_day(project):
    project.memory.remember("Always use tabs")

    again = project.memory.remember("Always use tabs", valid_until="2027-01-01")

    assert (again.action, again.entry.valid_until) == ("repeated", "2027-01-01")


def test_saves_go_to_one_section_in_a_file_with_several_titles(project):
    project.write("lessons.md", "# Server\n\n- One thing\n\n# Client\n\n- Another thing\n")
    project.memory.remember("OAuth scopes were dropped on retry", failed=True)
    before = project.read("lessons.md")

    project.memory.remember("OAuth login looped in Safari", failed=True)

    assert project.read("lessons.md").removeprefix(before).count("\n") == 1
    assert project.warnings == []
