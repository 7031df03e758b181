"""A standing instruction in a prompt, through the real hook."""

import json

import pytest

from memroute.store.lock import locked

PROMPT = "No, we never use npm here, always pnpm. Now fix the build."
SAID = "we never use npm here, always pnpm."


@pytest.fixture
def say(project):
    def call(prompt=PROMPT, session="one", event="UserPromptSubmit", **fields):
        given = {"session_id": session, "cwd": str(project.root), "prompt": prompt, **fields}
        done = project.run("hook", event, stdin=json.dumps(given).encode())
        reply = json.loads(done.stdout or "{}")
        told = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
        return reply.get("systemMessage", ""), told

    return call


def test_it_becomes_a_private_proposal_with_a_line_for_each(project, say):
    notice, told = say()

    (entry,) = project.memory.list()
    assert (entry.text, entry.scope, entry.status) == (SAID, "private", "proposed")
    assert "captured" in entry.tags
    for line in (notice, told):
        assert (SAID in line, entry.id in line, "\n" in line) == (True, True, False)
    assert [path.name for path in project.root.iterdir()] == [".git"]


def test_it_is_only_counted_until_another_session_says_it(project, say):
    say()
    say(event="SessionStart", source="compact")

    assert say() == ("", "")
    assert say("why does npm fail, and pnpm not?", "two") == ("", "")
    assert project.memory.recall_command("npm install") == []
    _, brief = say(session="two", event="SessionStart", source="startup")
    assert ("review: 1 " in brief, "pnpm" in brief) == (True, False)

    say("From now on use pnpm instead of npm", "two")

    assert [entry.seen for entry in project.memory.list()] == [2]
    assert SAID in project.memory.load().text


def test_until_then_it_casts_no_doubt_on_a_memory(project, say):
    project.memory.remember("Always squash commits")

    say("Never squash commits")

    assert project.texts(proposed=True) == ["Never squash commits"]
    assert "disagrees" not in project.memory.load().text


@pytest.mark.parametrize(
    "save",
    [
        {"text": "Use pnpm, not npm"},
        {"text": SAID, "private": True},
        {"text": SAID, "private": True, "propose": True},
        {"text": "Install packages with the faster tool", "supersedes": True, "propose": True},
        {"text": "One lock file", "supersedes": True, "propose": True, "category": "constraint"},
    ],
)
def test_a_save_of_the_same_thing_settles_it(project, say, save):
    say()
    (captured,) = project.memory.list()

    saved = project.memory.remember(**save | {"supersedes": save.get("supersedes") and captured.id})

    assert (project.texts(), saved.conflicts) == ([save["text"]], [])
    assert project.memory.show(captured.id).reason == f"by {saved.entry.id}"
    assert say(session="two")[0] == ""


def test_another_save_does_not(project, say):
    say()

    project.memory.remember("Use npm, not pnpm")

    assert project.texts(proposed=True) == [SAID]


def test_what_is_known_or_was_rejected_is_not_proposed(project, say):
    project.memory.remember("Run the linter before every commit")
    say()
    project.memory.reject(project.memory.list(proposed=True)[0].id)

    for prompt in (PROMPT, "Always use pnpm, not npm", "always run the linter before committing"):
        assert say(prompt, "two")[0] == ""
    assert project.texts(proposed=True) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"agent_id": "a44", "agent_type": "reviewer"},
        {"prompt": f"<task-notification>\n{PROMPT}"},
        {"prompt": f"<bash-stdout>\n{PROMPT}"},
        {"prompt": f"/review {PROMPT}"},
        {"prompt": "From now on log in with password=" + "Xk29fLq0vB7mZp41"},
    ],
)
def test_only_a_persons_own_words_are_kept_and_no_credential(project, say, fields):
    assert (say(**fields), project.texts()) == (("", ""), [])


def test_a_prompt_that_keeps_nothing_is_not_in_the_way_of_undo(project, say):
    project.memory.remember("Use pnpm, not npm")
    say()

    project.memory.undo()

    assert project.texts() == []


def test_it_can_be_switched_off(project, say):
    project.write("config.json", {"capture": False})

    assert (say(), project.texts(), project.warnings) == (("", ""), [], [])


def test_recall_still_answers_when_the_proposal_cannot_be_written(project, say):
    lesson = project.memory.remember("Offset pagination timed out", failed=True, private=True)

    with locked([lesson.entry.path.rpartition("/")[0]], 1):
        notice, told = say("Add offset pagination. Never push to main.")

    assert (notice, "timed out" in told) == ("", True)
