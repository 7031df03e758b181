"""What a guard stops, through the hook as the host runs it, and what people are told of it."""

import json
import shlex

import pytest

from memroute.frontends import background
from memroute.frontends.hooks import log
from memroute.hosted import HostedMemory
from support import ROOT, line_with

PNPM = "Use pnpm here"
FROZEN = "Applied migrations are frozen"


def fire(project, event, environment=(), **fields):
    given = {"session_id": "s1", "cwd": str(project.root), "hook_event_name": event, **fields}
    done = project.run("hook", event, stdin=json.dumps(given).encode(), **dict(environment))
    assert log.recent() == []
    return json.loads(done.stdout or "{}")


def before(project, tool, tool_input, **fields):
    reply = fire(project, "PreToolUse", tool_name=tool, tool_input=tool_input, **fields)
    return reply.get("hookSpecificOutput", {})


def decision(project, command, **fields):
    return before(project, "Bash", {"command": command}, **fields).get("permissionDecision")


def stops(project, line="", file=None, agent=None):
    memory = HostedMemory(str(project.root))
    try:
        return [e.text for e in memory.guards_against(line, [file] if file else [], agent)]
    finally:
        memory.close()


def run_printed(project, output, words):
    """Run the command that ends the line of a reply that has these words."""
    project.run(*shlex.split(line_with(output, words).rpartition(": memroute ")[2]))


def test_one_remember_arms_it_and_the_reason_says_how_to_lift_it(project):
    typed = f'"{PNPM}" --on "npm install" --guard deny'
    reply = fire(project, "UserPromptExpansion", command_name="remember", command_args=typed)
    (entry,) = project.memory.list(guards=True)

    denial = before(project, "Bash", {"command": "cd web && npm i"})

    assert "Guard armed: it denies `npm install`" in reply["stopReason"]
    assert set(denial) == {"hookEventName", "permissionDecision", "permissionDecisionReason"}
    assert denial["permissionDecision"] == "deny"
    reason = denial["permissionDecisionReason"]
    assert f"{PNPM} [id {entry.id}" in reason
    project.run(*shlex.split(reason.split("`memroute ")[1].partition("`")[0]))
    assert (decision(project, "npm i"), project.texts()) == (None, [PNPM])


def test_it_stops_every_time_in_a_subagent_and_in_each_installation(project):
    project.memory.remember(PNPM, on="npm install", guard="deny")
    calls = [{}, {}, {"agent_id": "a1"}, {"environment": {"CLAUDE_PLUGIN_ROOT": "/plugin"}}]

    assert [decision(project, "npm install", **call) for call in calls] == ["deny"] * 4
    assert before(project, "Bash", {"command": "echo npm install"}) == {}


def test_deny_beats_ask_and_after_an_ask_the_model_gets_the_memory(project):
    project.memory.remember("Pushing starts a deploy", on="git push", guard="ask", failed=True)
    project.memory.remember("Never rewrite history", on="git push --force", guard="deny")

    asking = before(project, "Bash", {"command": "git push"})

    assert asking["permissionDecision"] == "ask"
    assert "starts a deploy" in asking["permissionDecisionReason"]
    assert "starts a deploy" in asking["additionalContext"]
    assert decision(project, "git push -f") == "deny"


def test_it_stops_each_tool_that_writes_and_no_read(project):
    project.memory.remember(FROZEN, file="db/applied", guard="deny")
    path = str(project.root / "db/applied/001.sql")
    wiring = json.loads((ROOT / "hooks" / "hooks.json").read_text())["hooks"]["PreToolUse"]
    tools = dict.fromkeys(["Edit", "MultiEdit", "Write"], "file_path")

    for tool, key in {**tools, "NotebookEdit": "notebook_path"}.items():
        assert before(project, tool, {key: path})["permissionDecision"] == "deny"
        assert tool in wiring[1]["matcher"].strip("^()$").split("|")
    assert before(project, "Read", {"file_path": path}) == {}
    assert before(project, "Edit", {"file_path": str(project.root / "db/new.sql")}) == {}


def test_it_stops_a_shell_write_or_removal_of_its_files_only(project):
    project.put(dict.fromkeys(["db/applied/1.sql", "db/seed.sql", "web/a.ts", "tools/gen.py"], ""))
    (project.root / "link.sql").symlink_to("db/applied/1.sql")
    files = ["db/applied", "*.lock", "!dev.lock", "~/.zshrc"]
    project.memory.remember(f"{FROZEN}; run tools/gen.py", file=files, guard="deny")
    stopped = [
        *("sed -i s/a/b/ db/applied/1.sql", "cd db && echo x > applied/2.sql", "touch web/a.lock"),
        *("rm db/*/1.sql", "git rm -r db/applied", "rm -rf db", "mv db/applied/1.sql /tmp"),
        *("cp db/seed.sql db/applied", "echo x >> link.sql", "echo x >> ~/.zshrc"),
        *("git restore web/a.lock", "git checkout main -- db/applied/1.sql"),
    ]
    let_through = [
        *("cat db/applied/1.sql", "cp db/applied/1.sql db/copy.sql", "rm db/seed.sql", "rm -r web"),
        *("echo 'rm db/applied/1.sql'", "touch dev.lock", "touch /tmp/a.lock", "rm tools/gen.py"),
        *("cd web && touch db/applied/1.sql", "git restore --staged a.lock", "git checkout main"),
    ]

    assert [line for line in [*stopped, *let_through] if stops(project, line)] == stopped


@pytest.mark.parametrize("how", ["save", "repeat", "edit", "said again"])
def test_a_file_that_the_text_names_is_not_guarded(project, how):
    project.put({"web/package.json": "{}"})
    text, keys = f"{PNPM}, as package.json says", {"on": "npm install", "guard": "deny"}
    entry = project.memory.remember(text, **(keys if how in ("save", "said again") else {})).entry
    if how == "edit":
        project.memory.edit(entry.id, **keys)
    elif how != "save":
        project.memory.remember(text, **(keys if how == "repeat" else {}))

    assert (stops(project, "npm i"), stops(project, file="web/package.json")) == ([text], [])


@pytest.mark.parametrize(
    "file",
    [
        f'- {PNPM} <!-- on="npm install" guard=deny -->\n',
        f"# Tools\r\n\r\n* {PNPM} <!-- On=`npm install` Guard=DENY -->\r\n",
        f"---\non: [npm install]\nguard: deny\n---\n{PNPM}\n",
    ],
)
@pytest.mark.parametrize("place", [".memory/tools.md", "AGENTS.md"])
def test_one_typed_by_hand_works_in_a_clone(project, tmp_path, place, file):
    project.put({place: file})
    project.memory.adopt()
    project.commit()
    clone = project.clone(tmp_path / "clone")

    (found,) = clone.json("recall", "--command", "npm install")

    assert stops(clone, "npm install") == clone.texts(guards=True) == [PNPM]
    assert found["why"].startswith("its guard stops `npm install`")
    if place == "AGENTS.md":
        assert found["why"].endswith("an edit of AGENTS.md")
    else:
        clone.memory.edit(found["id"], guard="off")
        assert stops(clone, "npm install") == []


@pytest.mark.parametrize(
    "keys", ["status=proposed", "status=invalid", "valid_from=2031-01-01", "valid_until=2020-01-01"]
)
def test_one_that_is_not_in_force_stops_nothing(project, keys):
    project.write("notes.md", f"- {PNPM} <!-- id=g1 on=npm files=a.py guard=deny {keys} -->\n")

    assert stops(project, "npm i", "a.py") == project.texts(guards=True) == []
    assert project.texts(guards=True, all=True) == [PNPM]


def test_one_for_an_agent_stops_only_that_agent(project):
    project.memory.remember("Reviewers only read", on="git commit", guard="deny", agent="reviewer")

    assert [len(stops(project, "git commit", agent=name)) for name in (None, "Reviewer")] == [0, 1]


def test_it_fails_open_while_the_index_is_built(project, monkeypatch):
    project.memory.remember(PNPM, on="npm install", guard="deny")
    monkeypatch.setattr(background, "start", lambda *_: True)
    background.start_build(str(project.root))

    assert decision(project, "npm install") is None


@pytest.mark.parametrize("line", ["npm install 'x", "npm install \0\ud800", "npm " * 250_000])
def test_a_line_that_cannot_be_read_gets_silence(project, line):
    project.memory.remember(PNPM, on="npm", file="a.py", guard="deny")

    assert decision(project, line) is None


def test_a_list_and_recall_show_what_is_armed(project):
    project.memory.remember("Prices are in cents", on="make prices")
    project.memory.remember(FROZEN, file="db/**", on="make squash", guard="ask")

    (listed,) = project.run("list", "--guards").stdout.splitlines()

    assert "asks before `make squash`, writes to db/**" in listed
    assert "asks before a change to db/**" in project.run("recall", "--file", "db/1.sql").stdout


def test_a_runner_that_the_text_advises_can_be_let_through(project):
    text = "Run `uv run pytest`, since the tests need its environment"
    saved = project.run("remember", text, "--on", "pytest", "--guard", "deny").stdout
    assert stops(project, "uv run pytest")

    run_printed(project, saved, "To let it through")

    lines = ["pytest", "uv run pytest -x", "uv run pytest; pytest"]
    assert [len(stops(project, line)) for line in lines] == [1, 0, 1]
    assert project.memory.check() == []


def test_new_words_end_a_guard_and_the_reply_says_how_to_arm_them(project):
    old = project.memory.remember(PNPM, on="npm install", file="a.lock", guard="deny").entry

    saved = project.run("remember", "Use bun now", "--supersedes", old.id).stdout
    assert stops(project, "npm install") == []
    run_printed(project, saved, f"The guard of {old.id} ends")

    assert stops(project, "npm install") == stops(project, file="a.lock") == ["Use bun now"]


@pytest.mark.parametrize(
    ("text", "line"),
    [("Never run `git push --force`", "git push -f"), ("Use pnpm, not npm", "npm ci")],
)
def test_words_that_suggest_a_guard_arm_none_and_the_reply_says_how(project, text, line):
    saved = project.run("remember", text).stdout
    assert stops(project, line) == []

    run_printed(project, saved, "To have it enforced")

    assert stops(project, line) == [text]


def test_words_that_only_name_a_command_suggest_no_guard(project):
    assert "guard" not in project.run("remember", "`make test` runs the tests").stdout


def test_it_is_off_while_its_condition_fails(project):
    project.put({"pnpm-lock.yaml": ""})
    project.memory.remember(PNPM, on="npm install", guard="deny", holds_while="pnpm-lock.yaml")
    assert decision(project, "npm install") == "deny"

    (project.root / "pnpm-lock.yaml").unlink()

    assert (decision(project, "npm install"), project.texts(guards=True)) == (None, [])
