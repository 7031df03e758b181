"""The brief at session start says once what others have changed."""

import json

import pytest

from memroute.hosted import HostedMemory
from support import Project

TITLE = "## Changed by others since your last session"


def start(project, event="SessionStart", **environment):
    given = {"session_id": "s1", "cwd": str(project.root), "source": "startup"}
    given |= {"agent_id": "a1", "agent_type": "reviewer"} if event == "SubagentStart" else {}
    return project.run("hook", event, stdin=json.dumps(given).encode(), **environment)


def brief(project, *event, **environment):
    reply = json.loads(start(project, *event, **environment).stdout or "{}")
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def news(text):
    section = text.partition(TITLE)[2].partition("\n## ")[0].partition("\nMore is kept")[0]
    return [line for line in section.splitlines() if line]


def save(project, text, **options):
    return project.memory.remember(text, **{"category": "convention", **options}).entry.id


@pytest.fixture
def theirs(project):
    save(project, "Dates are in UTC")
    project.commit("Ana")
    return project


@pytest.fixture
def mine(theirs, tmp_path):
    clone = theirs.clone(tmp_path / "mine")
    assert TITLE not in brief(clone)
    return clone


def pull(project):
    project.git("pull", "-q", "--rebase")


def test_a_pull_is_told_once_between_the_work_and_the_rules(theirs, mine):
    friday = save(theirs, "Never deploy on a Friday")
    save(theirs, "Never commit to main")
    save(theirs, "Fix the login page", category="active-work")
    theirs.commit("Ana")
    pull(mine)
    brief(mine)
    theirs.memory.forget(friday)
    theirs.commit("Bo")
    plain = save(theirs, "Prices are in cents")
    guard = save(theirs, "Use pnpm", on="npm install", guard="deny")
    theirs.commit("Ana")
    pull(mine)

    assert TITLE not in brief(mine, "SubagentStart")
    mine.memory.compile(into="TEAM.md")
    ahead, told = mine.memory.load(), brief(mine)

    assert news(told) == [
        f"- Ana added: Use pnpm [id {guard}, a guard that denies `npm install`]",
        f"- Bo ended this, so it no longer holds: Never deploy on a Friday [id {friday}]",
        f"- Ana added: Prices are in cents [id {plain}]",
    ]
    assert (news(ahead.text), {guard, friday} & set(ahead.ids)) == (news(told), set())
    assert told.index("## Open work") < told.index(TITLE) < told.index("## Hard rules")
    assert TITLE not in mine.brief() + (mine.root / "TEAM.md").read_text() + brief(mine)


def test_my_own_changes_and_a_switch_of_branches_are_no_news(theirs, mine):
    mine.git("branch", "old")
    save(theirs, "Prices are in cents")
    theirs.commit("Ana")
    save(mine, "We chose Postgres", category="decision")
    mine.commit()
    assert news(brief(mine)) == []
    save(mine, "We chose Redis for queues", category="decision")
    mine.commit()
    pull(mine)

    assert [line.partition(" [")[0] for line in news(brief(mine))] == [
        "- Ana added: Prices are in cents"
    ]
    for branch in ("old", "main"):
        mine.git("checkout", "-q", branch)
        assert news(brief(mine)) == []


def test_a_large_pull_takes_a_few_lines_and_the_lifted_guard_leads(theirs, mine):
    guard = save(theirs, "Use pnpm", on="npm install", guard="deny")
    seen = theirs.commit("Ana")
    pull(mine)
    brief(mine)
    theirs.write("notes.md", "".join(f"- Fact number {n}\n" for n in range(20)))
    theirs.memory.edit(guard, guard="")
    brief_lived = save(theirs, "Logs go to stderr")
    theirs.commit("Bo")
    theirs.memory.forget(brief_lived)
    theirs.commit("Bo")
    pull(mine)
    mine.git("pack-refs", "--all")

    first, *others, last = news(brief(mine))

    assert first == f"- Bo changed this, which now reads: Use pnpm [id {guard}, no longer a guard]"
    assert (len(others), last) == (4, f"16 more: `memroute log --since {seen[:10]}`")


def test_the_last_entrys_purge_is_told_without_its_words(theirs, mine):
    (entry,) = theirs.memory.list()
    theirs.memory.forget(entry.id, purge=True)
    theirs.commit("Bo")
    pull(mine)

    assert news(brief(mine)) == [
        f"- Bo ended this, so it no longer holds: (purged) [id {entry.id}]"
    ]


def test_the_first_pull_into_an_empty_repository_is_news(theirs, tmp_path):
    empty = Project(tmp_path / "empty")
    assert brief(empty) == ""
    empty.git("pull", "-q", str(theirs.root))

    assert news(brief(empty))[0].startswith("- Ana added: Dates are in UTC")


def test_without_git_the_brief_still_comes_and_says_what_it_lacks(theirs, mine):
    save(theirs, "Prices are in cents")
    theirs.commit("Ana")
    pull(mine)

    reply = start(mine, PATH="").stdout

    assert "Prices are in cents" in reply
    assert "can't tell what others have changed" in reply


def test_a_commit_that_leaves_the_memory_alone_starts_no_git(theirs, mine):
    theirs.put({"app.py": "print()\n"})
    theirs.commit("Ana")
    pull(mine)
    HostedMemory(str(mine.root)).daily_backup()  # or the start may leave it to another process

    imported = start(mine, PYTHONPROFILEIMPORTTIME="1").stderr

    assert "brief.briefs" in imported
    assert [name for name in ("subprocess", "recall.log") if name in imported] == []
