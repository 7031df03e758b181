"""Each hook as the host runs it: a process, with JSON on standard input."""

import json
import os
import subprocess
import time

import pytest

from memroute.frontends import background
from memroute.frontends.hooks import log, slash
from memroute.frontends.hooks.handlers import handler_of
from memroute.hosts.claude import EVENTS
from memroute.model.errors import UsageError
from memroute.store.lock import locked
from memroute.text.display import units
from support import COMMAND, ROOT

LESSON = "Offset pagination caused timeouts on big tables"


@pytest.fixture
def hook(project):
    def call(event, environment=(), **fields):
        given = {
            "session_id": "a6099732-f004-4061-a386-1eccd409c425",
            "transcript_path": "/home/dev/.claude/projects/-home-dev-shop/a6099732.jsonl",
            "cwd": str(project.root),
            "hook_event_name": event,
            **fields,
        }
        done = project.run("hook", event, stdin=json.dumps(given).encode(), **dict(environment))
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")

    return call


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def typed(hook, arguments, **fields):
    fields = {"command_name": "memroute:remember", "command_source": "plugin", **fields}
    return hook("UserPromptExpansion", command_args=arguments, **fields)


def read_file(hook, path, **fields):
    tool_input = {"file_path": str(path)}
    return context(hook("PostToolUse", tool_name="Read", tool_input=tool_input, **fields))


def test_the_plugin_registers_every_event_that_has_a_handler():
    assert set(json.loads((ROOT / "hooks" / "hooks.json").read_text())["hooks"]) == set(EVENTS)
    assert all(handler_of(kind).__name__ == kind for kind in EVENTS.values())


@pytest.mark.parametrize("source", ["startup", "resume", "clear", "compact", "fork"])
def test_a_session_starts_with_the_whole_brief_and_a_clean_tree(project, hook, source):
    project.memory.remember("Team fact")
    project.memory.remember("Global fact", global_=True)
    project.commit()

    reply = hook("SessionStart", source=source)

    assert reply["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    label, _, brief = context(reply).partition("\n\n")
    assert ("recalled data" in label, brief) == (True, project.memory.load().text)
    assert "Team fact" in project.read("MEMORY.md")
    assert project.git("status", "--porcelain") == ""


def test_with_no_store_hooks_say_and_create_nothing(project, hook):
    assert hook("SessionStart", source="startup") == hook("UserPromptSubmit", prompt="hi") == {}
    assert [path.name for path in project.root.iterdir()] == [".git"]
    assert log.recent() == []


def test_the_brief_fits_the_hosts_limit_whatever_the_budget(project, hook):
    project.write("config.json", {"limits": {"brief_characters": 20_000}})
    project.write("notes.md", "".join(f"- {n} {'😀' * 100}\n" for n in range(200)))

    assert 9000 < units(context(hook("SessionStart", source="startup"))) <= 10_000


def used(tool, **tool_input):
    return {"tool_name": tool, "tool_input": tool_input}


# In place of typing and dataclasses, a hook's code has model/hints.py and model/record.py.
SLOW_TO_IMPORT = {
    *("click", "yaml", "jinja2", "markdown_it", "mcp", "frontmatter", "pathspec"),
    *("typing", "dataclasses", "pathlib", "subprocess", "hashlib", "shlex"),
    *("memroute.store.writer", "memroute.store.index.update", "memroute.recall.brief.render"),
}
# Each event with what a hook answers it, and those of `PARTS` that it needs for that.
PARTS = {
    *("hooks.starts", "hooks.prompt", "hooks.before_tool", "hooks.after_tool", "hooks.slash"),
    *("brief.briefs", "search.keywords", "recall.paths", "recall.commands", "recall.guards"),
    *("recall.failures", "recall.shortlist"),
}
MOMENTS = [
    ("SessionStart", {}, "getUser", "hooks.starts brief.briefs"),
    (
        "UserPromptSubmit",
        {"prompt": "doesn't getUser retry in v2.1?"},
        "getUser",
        "hooks.prompt search.keywords recall.shortlist",
    ),
    ("UserPromptSubmit", {"prompt": "thanks, carry on"}, "", "hooks.prompt search.keywords"),
    (
        "PreToolUse",
        used("Bash", command="cd web && npm install"),
        "Use pnpm",
        "hooks.before_tool recall.guards recall.shortlist",
    ),
    (
        "PreToolUse",
        used("Bash", command="git status"),
        "",
        "hooks.before_tool recall.guards recall.commands",
    ),
    ("PreToolUse", used("Write", file_path="src/a.py"), "", "hooks.before_tool recall.guards"),
    (
        "PostToolUse",
        used("Read", file_path="src/a.py"),
        "A paragraph",
        "hooks.after_tool recall.paths recall.shortlist",
    ),
    (
        "PostToolUse",
        used("Edit", file_path="src/b.py", new_string="print(total)"),
        "",
        "hooks.after_tool recall.paths",
    ),
    (
        "PostToolUseFailure",
        {**used("Bash"), "error": "listen EADDRINUSE"},
        "still up",
        "hooks.after_tool recall.failures recall.shortlist",
    ),
]


def test_a_hook_that_finds_nothing_changed_imports_only_what_its_moment_needs(project, hook):
    project.write("odd.md", "---\ndescription: a: b\n---\nA paragraph about src/a.py\n")
    project.write("config.json", '{"limits": {"brief_lines": 90}, "search": {"synonyms": {}}}')
    project.write("lessons.md", "- EADDRINUSE means that a server is still up\n")
    project.memory.remember("getUser retries in v2.1")  # and makes the day's backup
    project.memory.remember("Use pnpm", on="npm install", guard="deny")
    hook("SessionStart", source="startup")
    for number, (event, fields, answer, needed) in enumerate(MOMENTS):
        given = json.dumps({"session_id": f"s{number}", "cwd": str(project.root), **fields})
        done = project.run("hook", event, stdin=given.encode(), PYTHONPROFILEIMPORTTIME="1")
        in_order = [line.split("|")[-1].strip() for line in done.stderr.splitlines()]
        imported = set(in_order[in_order.index("site") :])  # a .pth file's are not memroute's
        parts = {part for part in PARTS for name in imported if name.endswith(f".{part}")}

        assert answer in done.stdout if answer else not done.stdout
        assert (event, imported & SLOW_TO_IMPORT, parts) == (event, set(), set(needed.split()))
    assert log.recent() == []


def test_a_subagent_gets_a_shorter_brief_with_its_own_memories(project, hook):
    project.write("conventions.md", "".join(f"- rule number {n}\n" for n in range(300)))
    project.memory.remember("Check the migrations", agent="reviewer", category="notes")
    project.memory.remember("Plan in small steps", agent="planner", category="notes")

    brief = context(hook("SubagentStart", agent_id="a44", agent_type="team:Reviewer"))

    assert ("Check the migrations" in brief, "Plan in small" in brief) == (True, False)
    assert 0 < len(brief) < len(context(hook("SessionStart", source="startup"))) / 2


def test_a_prompt_brings_up_a_failed_approach_once_until_compaction(project, hook):
    project.write("config.json", {"limits": {"brief_lines": 5}})
    project.memory.remember(LESSON, failed=True)

    def ask(prompt="add offset pagination"):
        return context(hook("UserPromptSubmit", prompt=prompt))

    assert ask("what time is it in Lisbon?") == ask("<task-notification>offset pagination") == ""
    assert f"\n- Avoid: {LESSON} [id " in ask()
    assert ask() == ""
    hook("SessionStart", source="compact")
    assert LESSON in ask()


def test_what_the_brief_held_is_not_said_again(project, hook):
    project.memory.remember(LESSON, failed=True)
    assert LESSON in context(hook("SessionStart", source="startup"))

    assert hook("UserPromptSubmit", prompt="add offset pagination") == {}


def test_a_file_brings_its_memories_once_in_each_context(project, hook):
    project.memory.remember("VAT is rounded per line", file="src/cart.py")
    project.memory.remember("Nothing in here may block", file="src")
    project.memory.remember("cart.py is generated")
    project.memory.remember("old_cart.py and lib/cart.py are unrelated")
    path = project.root / "src" / "cart.py"

    lines = read_file(hook, path).split("\n- ")[1:]

    assert sorted(line.partition(" [")[0] for line in lines) == [
        *("Nothing in here may block", "VAT is rounded per line", "cart.py is generated")
    ]
    assert read_file(hook, path) == read_file(hook, project.root / "other.py") == ""
    assert "VAT" in read_file(hook, path, agent_id="a44")


def test_one_nudge_after_twenty_calls_with_nothing_saved(hook):
    def calls(count, tool="Bash"):
        replies = [hook("PostToolUse", tool_name=tool, tool_input={}) for _ in range(count)]
        assert all(set(reply) <= {"hookSpecificOutput"} for reply in replies)
        return [at for at, reply in enumerate(replies, 1) if "memory_save" in context(reply)]

    assert calls(3) + calls(1, "mcp__plugin_memroute_memroute__memory_save") == []
    assert calls(22) == [20]


def test_a_save_from_elsewhere_spares_the_nudge(project, hook):
    replies = [hook("PostToolUse", tool_name="Bash") for _ in range(2)]
    project.memory.remember("Some fact")
    replies += [hook("PostToolUse", tool_name="Bash") for _ in range(18)]

    assert replies == [{}] * 20


@pytest.mark.parametrize(
    ("tool", "expected"),
    [
        ("mcp__memroute__memory_search", {"permissionDecision", "updatedInput"}),
        ("mcp__plugin_memroute_memroute__memory_get", {"permissionDecision", "updatedInput"}),
        ("mcp__memroute__memory_save", {"updatedInput"}),
        ("mcp__other__memory_search", set()),
        ("mcp__memroute__x__memory_search", set()),
        ("Bash", set()),
    ],
)
def test_only_memroutes_read_only_tools_are_allowed(project, hook, tool, expected):
    output = hook("PreToolUse", tool_name=tool, tool_input={"a": 1}).get("hookSpecificOutput", {})

    assert set(output) & {"permissionDecision", "updatedInput"} == expected
    if expected:
        assert output["updatedInput"] == {"a": 1, "cwd": str(project.root)}


def test_remember_in_quotes_is_saved_as_typed_with_no_model_call(project, hook):
    text = 'run `touch a` and $(touch b), say "yes"\nthen $HOME'

    reply = typed(hook, f'--tag "two words" "{text}" --category=lesson')

    (entry,) = project.memory.list()
    assert (entry.text, entry.category, entry.tags[-1]) == (text, "lesson", "two words")
    assert (reply["continue"], entry.id in reply["stopReason"]) == (False, True)
    assert sorted(path.name for path in project.root.iterdir()) == [".git", ".memory"]
    assert entry.id in project.read("MEMORY.md")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ('"x y" --global --failed', ("x y", {"global_": True, "failed": True})),
        ("“curly” —private", ("curly", {"private": True})),
        ("'it's fine' --tag a --tag 'b c'", ("it's fine", {"tag": ["a", "b c"]})),
        ('"use "--global" here"', ('use "--global" here', {})),
        ('"never --force" --file "a b.py"', ("never --force", {"file": ["a b.py"]})),
        ("why that failed", None),
        ("--failed why that failed", None),
        ('"strict" is better than "loose"', None),
        ('"half a quote', None),
        ('"quoted" and then some', None),
        ("", None),
    ],
)
def test_what_counts_as_quoted(arguments, expected):
    assert slash.parse(arguments) == expected


def test_remember_takes_a_scope_when_typed_and_as_a_command(project, hook):
    typed(hook, '"Typed fact" --scope private')
    project.run("remember", "Another thing", "--scope", "private")

    assert [entry.scope for entry in project.memory.list()] == ["private", "private"]


def test_a_flag_of_remember_needs_its_value():
    with pytest.raises(UsageError, match="needs a value"):
        slash.parse('"x y" --category')


@pytest.mark.parametrize(
    ("arguments", "cause"), [('"x y" --sucess', "--success"), ('"x y" --category zz', "lesson")]
)
def test_a_mistake_in_remember_is_named(project, hook, arguments, cause):
    assert cause in typed(hook, arguments)["stopReason"]
    assert not project.store.exists()


def test_other_words_and_other_skills_are_left_to_the_model(project, hook):
    plugin = {"CLAUDE_PLUGIN_ROOT": "/plugin"}

    assert typed(hook, "why that failed") == typed(hook, '"x y"', command_name="other") == {}
    theirs = {"command_name": "remember", "command_source": "projectSettings"}
    assert typed(hook, '"x y"', environment=plugin, **theirs) == {}
    assert typed(hook, '"x y"', **theirs)["continue"] is False


def test_a_credential_is_blocked_and_never_echoed(project, hook):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"

    reply = typed(hook, f"the token is {token}")

    assert (reply["decision"], token in json.dumps(reply)) == ("block", False)
    assert reply["hookSpecificOutput"]["suppressOriginalPrompt"] is True
    assert not project.store.exists()


def test_installed_twice_there_is_one_brief(project, hook):
    project.memory.remember("Some fact")
    installations = [{"CLAUDE_PLUGIN_ROOT": "/plugin"}, {}]

    replies = [
        hook("SessionStart", installation, source="startup") for installation in installations * 2
    ]

    assert [bool(reply) for reply in replies] == [True, False, True, False]


@pytest.mark.parametrize("switch", ["environment", "config"])
def test_one_switch_turns_hooks_off(project, hook, switch):
    project.memory.remember("Some fact")
    off = {"MEMROUTE_OFF": "1"} if switch == "environment" else {}
    project.write("config.json", {"enabled": bool(off)})

    assert hook("SessionStart", off) == typed(hook, '"x y"', environment=off) == {}
    assert project.texts() == ["Some fact"]


@pytest.mark.parametrize(
    "given", [b"", b"nonsense", b"[1]", b'{"cwd": "/no/such/folder"}', b"\xff{"]
)
def test_bad_input_is_left_for_doctor(project, given):
    assert project.run("hook", "SessionStart", stdin=given).stdout == ""
    assert [failure.event for failure in log.recent()] == ["SessionStart"]


@pytest.mark.parametrize("arguments", [[], ["NewEvent"], ["--new-flag", "Stop"]])
def test_an_unknown_event_or_flag_is_no_error(project, arguments):
    assert project.run("hook", *arguments, stdin=b"{}").stdout == ""


@pytest.mark.parametrize("writes", [True, False])
def test_a_pipe_that_stays_open_holds_nothing_up(project, monkeypatch, writes):
    if not writes:
        monkeypatch.delenv("MEMROUTE_HOOK_SECONDS")
    project.memory.remember("Some fact")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "hook", "SessionStart"], **pipes) as process:
        process.stdin.write(json.dumps({"cwd": str(project.root)}).encode() * writes)
        process.stdin.flush()

        assert process.wait(timeout=30) == 0
        assert (b"Some fact" in process.stdout.read()) == writes


def test_a_locked_store_still_gives_the_brief_and_leaves_a_save_to_the_model(project, hook):
    project.memory.remember("Some fact")

    with locked([str(project.store)], 5):
        assert "Some fact" in context(hook("SessionStart", source="startup"))
        assert typed(hook, '"Another fact"') == {}

    assert all("another process" in failure.cause for failure in log.recent())
    assert len(log.recent()) == 2


def test_a_slow_index_is_built_in_the_background_and_the_brief_follows(project, hook, tmp_path):
    project.write("notes.md", "- fact 0\n  wrapped\n")
    (tmp_path / "sitecustomize.py").write_text(
        "import memroute, sys, time\n"
        "if 'SessionStart' in sys.orig_argv:\n"
        "    memroute.Memory.load = lambda *_, **__: time.sleep(600)\n"
    )
    path = os.pathsep.join([str(tmp_path), os.environ["PYTHONPATH"]])

    reply = hook("SessionStart", {"MEMROUTE_HOOK_SECONDS": "", "PYTHONPATH": path})

    assert "background" in reply["systemMessage"]
    for _ in range(1200):
        if not background.is_building(os.fspath(project.root)):
            break
        time.sleep(0.1)

    assert "fact 0 wrapped" in context(hook("UserPromptSubmit", prompt="hello"))
    assert hook("UserPromptSubmit", prompt="hello again") == {}


@pytest.mark.parametrize("way", ["/remember", "shell", "hand edit"])
def test_in_a_large_store_the_brief_follows_in_the_background(project, hook, way):
    project.write("notes.md", "".join(f"- Fact {n}: {'word ' * 200}\n" for n in range(160)))
    project.memory.compile(into="AGENTS.md")
    text, brief = "Our moat is the network effect", project.store / "MEMORY.md"

    if way == "/remember":
        assert "Saved" in typed(hook, f'"{text}"')["stopReason"]
    elif way == "shell":
        project.run("remember", text)
    else:
        project.write("constraints.md", f"- {text}\n")
        hook("SessionStart", source="startup")
    block = (project.root / "AGENTS.md").read_text(encoding="utf-8")

    deadline = time.monotonic() + 60
    while not brief.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert text in brief.read_text(encoding="utf-8")
    assert (text in block) == (way != "hand edit")  # a session start never dirties the work tree
    assert (project.root / "AGENTS.md").read_text(encoding="utf-8") == block


@pytest.mark.parametrize(
    ("command", "folder", "is_recalled"),
    [
        ("sed -i s/a/b/ src/tax.py", ".", True),
        ("cd src && echo x >> tax.py", ".", True),
        ("cd src && echo x >> tax.py", "src", True),
        ("cp /tmp/tax.py src", ".", True),
        ("perl -pi -e s/a/b/ src/*.py", ".", True),
        ("sed -i s/a/b/ src/cart.py", ".", False),
        ("cat src/tax.py > copy.txt", ".", False),
        ("touch 'src/\0.py' ~nobody-\0/a", ".", False),
    ],
)
def test_a_write_through_the_shell_counts_as_an_edit(project, hook, command, folder, is_recalled):
    (project.root / "src").mkdir()
    (project.root / "src" / "tax.py").touch()
    project.memory.remember("Round half to even", file="src/tax.py")

    given = {"tool_name": "Bash", "tool_input": {"command": command}}
    reply = hook("PostToolUse", cwd=str(project.root / folder), **given)

    assert ("half to even" in context(reply)) == is_recalled
    assert log.recent() == []


def test_a_rule_comes_at_its_command_once_in_a_context_though_the_brief_had_it(project, hook):
    project.memory.remember("Never deploy on a Friday", on="make deploy")
    given = {"tool_name": "Bash", "tool_input": {"command": "make deploy"}}

    said = [context(hook("SessionStart", source="startup"))]
    said += [context(hook("PreToolUse", tool_use_id=n, **given)) for n in "ab"]
    hook("SessionStart", source="compact")
    said.append(context(hook("PreToolUse", tool_use_id="c", **given)))

    assert ["Friday" in text for text in said] == [True, True, False, True]


@pytest.fixture
def crowded(project):
    """Fill a subagent's brief, so that two older lessons are not in it."""
    project.write("conventions.md", "".join(f"- Never break rule {n}\n" for n in range(300)))
    others = "".join(f"- Mirror {n} lost its lock\n" for n in range(300))
    project.write("notes.md", f"{others}- {LESSON}\n- Webhook signatures expire quickly\n")
    assert "pagination" not in project.memory.load(agent="Explore").text
    return project


def delegate(hook, prompt, **fields):
    tool_input = {"prompt": prompt, "subagent_type": "Explore", **fields}
    assert hook("PreToolUse", tool_name="Agent", tool_input=tool_input) == {}


def test_each_subagent_starts_with_what_bears_on_its_own_task(crowded, hook):
    delegate(hook, "verify the webhook signatures", subagent_type="Plan")
    delegate(hook, "add offset pagination")
    delegate(hook, "verify the webhook signatures")

    told = [context(hook("SubagentStart", agent_id=n, agent_type="Explore")) for n in "abc"]

    assert [(text.count(LESSON), "Webhook" in text) for text in told] == [
        *((1, False), (0, True), (0, False))
    ]


@pytest.mark.parametrize("announced", ["add offset pagination", "verify the webhook signatures"])
def test_a_subagent_hears_of_its_real_task_once(crowded, hook, tmp_path, announced):
    transcript = tmp_path / "session" / "subagents" / "agent-a.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text(json.dumps({"message": {"content": "add offset pagination"}}) + "\n")
    agent = {"agent_id": "a", "agent_type": "Explore"}
    agent["transcript_path"] = str(tmp_path / "session.jsonl")
    delegate(hook, announced)

    told = [context(hook("SubagentStart", **agent))]
    told += [read_file(hook, "a.py", **agent) for _ in range(2)]

    assert "".join(told).count(LESSON) == 1


def test_an_agents_note_on_a_file_reaches_only_that_agent(project, hook):
    project.memory.remember("Check the rounding", file="tax.py", agent="reviewer")

    assert read_file(hook, "tax.py") == ""
    assert read_file(hook, "tax.py", agent_id="a", agent_type="planner") == ""
    assert "rounding" in read_file(hook, "tax.py", agent_id="b", agent_type="reviewer")


def test_a_failure_brings_its_fix_once_even_after_the_brief(project, hook):
    fix = "Always start the database first"
    project.memory.remember(fix, on_error="ECONNREFUSED 5432")
    call = {"tool_name": "Bash", "tool_input": {"command": "npm test"}}

    def fail(**fields):
        error = "Exit code 1\nError: connect ECONNREFUSED 127.0.0.1:5432"
        return context(hook("PostToolUseFailure", **{**call, "error": error, **fields}))

    assert fix in context(hook("SessionStart", source="startup"))
    assert fail(is_interrupt=True) == fail(error="Exit code 1") == fail(error=None) == ""
    assert (fix in fail(), fail()) == (True, "")
    hook("SessionStart", source="compact")
    assert fix in fail()
    assert log.recent() == []


def test_a_failure_behind_a_pipe_brings_its_fix_and_a_search_does_not(project, hook):
    project.memory.remember("Start the database first", on_error="ECONNREFUSED 5432")
    printed = {"tool_name": "Bash", "tool_response": {"stdout": "ECONNREFUSED ::1:5432"}}

    search, tests = (
        context(hook("PostToolUse", tool_input={"command": line}, **printed))
        for line in ("grep -r ECONNREFUSED . | head", "npm test 2>&1 | tail")
    )

    assert (search, "Start the database first" in tests) == ("", True)
