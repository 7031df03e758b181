"""A router that follows its user, memory over time, and `audit`."""

import re
import shlex

import pytest

from support import line_with

MOVED = "The warehouse scanner firmware only syncs overnight"
SIMILAR = "The warehouse scanner firmware only updates on Sundays"


def test_similar_sentences_follow_an_entry_that_was_moved(memory):
    entry = memory.remember(MOVED).entry
    before = memory.route(SIMILAR).category
    target = "moat" if before != "moat" else "skills"

    memory.move(entry.id, category=target)

    route = memory.route(SIMILAR)
    assert (route.category, route.like) == (target, entry.id)
    assert MOVED in route.cues[0]
    assert memory.remember(SIMILAR).entry.category == target
    assert memory.route("Always use prisma singleton").like is None


def test_an_entry_moved_in_an_editor_teaches_too_and_ending_it_unteaches(project):
    project.write("config.json", {"categories": {"hardware": {}}})
    project.write("hardware.md", f"- {MOVED}\n")
    assert project.memory.route(SIMILAR).category == "hardware"

    project.memory.forget(project.memory.list()[0].id)

    assert project.memory.route(SIMILAR).category != "hardware"


def test_a_shared_subject_does_not_overrule_a_clear_sentence(memory):
    memory.remember("The payment gateway integration", active_work=True)
    memory.remember("Retrying the payment gateway", failed=True)
    memory.remember("The payment gateway is Adyen", category="moat")

    assert (
        memory.route("Always log payment gateway errors with the order id").category == "convention"
    )
    assert memory.route("Decision: the payment gateway is Stripe").category == "architecture"


@pytest.fixture
def pool(memory, on):
    """Ten until the 5th, twenty until the 9th, then thirty."""
    ids = []
    for day, size in (("01", 10), ("05", 20), ("09", 30)):
        on(f"2026-12-{day}")
        ids.append(memory.remember(f"Pool size is {size}", supersedes=ids and ids[-1]).entry.id)
    return ids


def test_as_of_gives_what_held_on_that_day(project, pool):
    held = {
        day: project.found("pool", as_of=f"2026-{day}")
        for day in ("11-30", "12-04", "12-05", "12-31")
    }

    assert held == {
        "11-30": [],
        "12-04": ["Pool size is 10"],
        "12-05": ["Pool size is 20"],
        "12-31": ["Pool size is 30"],
    }


def test_as_of_knows_timers_and_never_counts_a_rejected_proposal(project, on):
    project.memory.remember("Open task", active_work=True)
    project.memory.remember("Short rule", category="notes", valid_until="2026-12-03")
    proposal = project.memory.remember("Bad idea", category="moat", propose=True).entry
    on("2026-12-30")
    project.memory.reject(proposal.id)
    project.memory.tidy()

    assert project.texts(as_of="2026-12-03") == ["Open task", "Short rule"]
    assert project.texts(as_of="2026-12-14") == ["Open task"]
    assert project.texts(as_of="2026-12-15") == []


def test_history_is_the_whole_chain_from_any_link(project, pool):
    other = project.memory.remember("Pool size is 25").entry
    project.memory.remember("Pool size is 30", supersedes=other.id)

    for entry_id in pool:
        assert [entry.id for entry in project.memory.history(entry_id)] == [
            *pool[:2],
            other.id,
            pool[2],
        ]
    assert "2026-12-01 to 2026-12-05" in line_with(project.run("history", pool[2]).stdout, "is 10")


def kinds(project):
    return sorted(finding.kind for finding in project.memory.audit())


def run_fix(project, kind):
    (finding,) = [found for found in project.memory.audit() if found.kind == kind]
    project.run(*shlex.split(re.findall(r"`memroute ([^`]*)`", finding.message)[0]))


def test_audit_names_each_kind_changes_nothing_and_its_commands_work(project, on):
    memory = project.memory
    memory.remember("Uploads over 10MB are rejected by the WAF")
    memory.remember("The WAF rejects uploads over 10 MB")
    memory.remember("Friday deploys are allowed")
    memory.remember("Friday deploys are not allowed")
    memory.remember("Access tokens expire after 15 minutes")
    memory.remember("Refresh tokens expire after 30 days")
    memory.remember("The beta banner stays up", valid_until="2026-12-20")
    memory.remember("Write the guide", active_work=True)
    memory.remember("Use queues", category="architecture", propose=True)
    on("2026-12-10")
    before = project.snapshot()

    found = kinds(project)

    assert found == ["contradiction", "duplicate", "expiring", "proposed", "stale"]
    assert project.snapshot() == before
    for kind in found:
        run_fix(project, kind)
    assert project.run("audit").stdout == "No problems\n"
    assert project.found("friday") == ["Friday deploys are not allowed"]


@pytest.fixture
def code(project):
    (project.root / "src").mkdir()
    (project.root / "src" / "backoff.py").write_text("def next_delay(): ...\n" + "# padding\n" * 20)
    (project.root / "src" / "cart.py").write_text("def addItem(): ...\n")
    (project.root / ".gitignore").write_text("dist/\n")
    project.commit()
    return project.root / "src"


def test_a_deleted_file_is_named_by_audit_and_marked_in_the_brief(project, code):
    project.memory.remember("Retry logic is in backoff.py")
    project.write("lessons.md", "- Typed by hand about src/backoff.py\n")
    project.memory.remember("Node.js builds dist/app.js, see https://example.com/a.html and *.ts")
    assert (kinds(project), "gone" in project.brief()) == ([], False)

    (code / "backoff.py").unlink()

    assert kinds(project) == ["missing-file"] * 2
    assert project.brief().count("**outdated**: src/backoff.py is gone") == 2


@pytest.mark.parametrize("committed", [True, False])
def test_a_renamed_file_gets_its_new_name(project, code, committed):
    project.memory.remember("Retry logic is in backoff.py")
    project.git("mv", "src/backoff.py", "src/delay.py")
    project.commit()
    project.git("mv", "src/delay.py", "retry.py")
    if committed:
        project.commit()

    run_fix(project, "renamed-file")

    (entry,) = project.memory.list()
    assert (entry.text, entry.files) == ("Retry logic is in retry.py", ["retry.py"])
    assert kinds(project) == []


@pytest.mark.parametrize("committed", [True, False])
def test_only_an_identifier_that_the_code_once_had_is_gone(project, code, committed):
    project.memory.remember("addItem must call next_delay, never setTimeout")
    project.commit()
    assert kinds(project) == []

    (code / "cart.py").write_text("def add(): ...\n")
    if committed:
        project.commit()

    (finding,) = project.memory.audit()
    assert (finding.kind, "names addItem," in finding.message) == ("missing-identifier", True)


def test_links_neither_teach_the_router_nor_trouble_the_audit(project):
    for target in ("Redis", "Postgres", "JWT"):
        project.memory.link("auth-service", "USES", target)

    route = project.memory.route("We use JWT tokens for auth, not session cookies")

    assert (route.category, kinds(project)) == ("architecture", [])
