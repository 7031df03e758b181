"""The hooks as Copilot CLI runs them, and `learn` from its transcripts."""

import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rig import moments as m
from rig.installed import put

SKILL = 'The user explicitly invoked the "/{}" skill.\n\n<skill-context>\n<typed>{}</typed>\n{}'


@pytest.fixture
def lines(project):
    m.prepare(project)
    times = itertools.count(1798546498001)

    def call(event, *flags, **fields):
        given = {"sessionId": "s1", "cwd": str(project.root), "timestamp": next(times), **fields}
        stdin = json.dumps({key: value for key, value in given.items() if value}).encode()
        done = project.run("hook", event, *flags, stdin=stdin, COPILOT_CLI="1")
        assert done.stderr == ""
        return [json.loads(line) for line in done.stdout.splitlines()]

    return call


@pytest.fixture
def hook(lines):
    return lambda event, **fields: [{}, *lines(event, "--host", "copilot", **fields)][-1]


def context(reply):
    return reply.get("additionalContext", "")


def write_session(name, folder, *rows):
    start = {"type": "session.start", "data": {"context": {"cwd": str(folder)}}}
    text = "".join(json.dumps(row) + "\n" for row in (start, *rows))
    put(Path.home() / ".copilot" / "session-state" / name / "events.jsonl", text + '{"cut')


def said(text, **more):
    return {"type": "user.message", "data": {"content": text}, **more}


def called(tool, arguments, output="", success=True):
    result = {"content": f"{output}\n\nA hook's words", "detailedContent": output}
    return (
        {"type": "tool.execution_start", "data": {"toolName": tool, "arguments": arguments}},
        {"type": "tool.execution_complete", "data": {"success": success, "result": result}},
    )


def test_the_next_prompt_brings_the_brief_back_after_a_compaction(hook):
    told = [hook("sessionStart"), hook("userPromptSubmitted", prompt="hello"), hook("preCompact")]
    told += [hook("userPromptSubmitted", prompt="hello") for _ in range(2)]

    assert [m.BRIEF in context(reply) for reply in told] == [True, False, False, True, False]


def test_a_first_prompt_beside_the_start_gets_its_recall_and_no_second_brief(hook):
    with ThreadPoolExecutor() as pool:
        start = pool.submit(hook, "sessionStart")
        prompt = pool.submit(hook, "userPromptSubmitted", prompt="Add offset pagination")

    assert m.BRIEF in context(start.result())
    assert m.arrivals([context(prompt.result())]) == {m.AT_PROMPT: 0}


def test_a_claude_hook_answers_in_its_form_unless_its_own_hook_has(lines):
    as_claude = {"sessionId": None, "session_id": "s1"}

    own = lines("sessionStart", "--host", "copilot", timestamp=1798546445033)
    same = lines("SessionStart", timestamp="2026-12-29T12:14:05.033Z", **as_claude)
    later = lines("SessionStart", timestamp="2026-12-29T12:14:06.033Z", **as_claude)

    assert (m.BRIEF in context(own[0]), same, later) == (True, [], own)


def test_a_claude_code_that_was_started_from_its_shell_keeps_its_own_form(lines):
    (reply,) = lines("SessionStart", timestamp=None, session_id="s2")

    assert m.BRIEF in context(reply["hookSpecificOutput"])


@pytest.mark.parametrize("wrap", [str, lambda patch: {"input": patch}])
def test_a_guard_stops_a_patch(hook, project, wrap):
    project.memory.remember("The schema is generated", file="schema.sql", guard="deny")
    patch = "*** Begin Patch\n*** Update File: schema.sql\n+x\n*** End Patch"

    reply = hook("preToolUse", toolName="apply_patch", toolArgs=wrap(patch))

    assert reply["permissionDecision"] == "deny"


def test_arguments_may_be_a_string_of_json(hook):
    reply = hook("preToolUse", toolName="bash", toolArgs='{"command": "touch release"}')

    assert reply["permissionDecision"] == "ask"


def test_remember_is_read_from_the_skills_text(hook, project):
    prompt = SKILL.format("remember", '"Use <b> tags" --always', "More of the skill")

    reply = hook("userPromptSubmitted", prompt=prompt)

    assert (reply["handled"], reply["responseContent"][:5]) == (True, "Saved")
    assert "Use <b> tags" in project.texts()


def test_only_a_persons_prompt_is_captured_and_they_are_told(hook, lines, project):
    rule = "From now on, always use tabs."
    hook("userPromptSubmitted", prompt=f"<system_notification>\n{rule}")
    hook("userPromptSubmitted", prompt=SKILL.format("style", "", rule))
    hook("userPromptSubmitted", prompt=rule, agentId="a1", parentAgentId="s1")
    assert project.memory.list(proposed=True) == []

    notice, reply = lines("userPromptSubmitted", "--host", "copilot", prompt=rule)

    (entry,) = project.memory.list(proposed=True)
    assert (entry.id in notice["message"], entry.id in context(reply)) == (True, True)


def test_what_comes_after_a_tool_fits_its_ten_kilobytes(hook, project):
    rule = "税率は年次表から取得すること" * 40
    bullets = (f"- {n} {rule} <!-- files=f{n % 9}.py on_error=EPIPE -->\n" for n in range(90))
    project.write("rates.md", "".join(bullets))
    line = (
        "touch " + " ".join(f"f{n}.py" for n in range(9)) + " && make | tee log f0.py f1.py f2.py"
    )
    result = {"textResultForLlm": "Error: EPIPE\n<shellId: 1 completed with exit code 0>"}

    reply = hook("postToolUse", toolName="bash", toolArgs={"command": line}, toolResult=result)

    assert 1000 < len(context(reply).encode()) <= 10_000


@pytest.mark.parametrize("odd", [None, 7, "text", [[]], {"command": {}}])
def test_fields_of_another_shape_get_silence(hook, odd):
    assert hook("postToolUse", toolName="edit", toolArgs=odd, toolResult=odd, timestamp=odd) == {}


def test_the_handoff_has_what_was_asked_and_changed(hook, project):
    write_session(
        "s1",
        project.root,
        said("Build the cart"),
        said("Look around", agentId="a1"),
        *called("apply_patch", "*** Begin Patch\n*** Add File: cart.py\n+x\n*** End Patch"),
        *called("edit", {"path": "refused.py"}, success=False),
        *called("view", {"path": "read.py"}),
        {"type": "assistant.message", "data": {"content": "Half way."}},
    )

    hook("sessionEnd")

    shown = project.run("handoff", "show").stdout
    assert all(part in shown for part in ("Build the cart", "cart.py", "Half way."))
    assert not any(part in shown for part in ("Look around", "refused.py", "read.py"))


def test_learn_reads_this_projects_corrections_and_fixes(project):
    ending = "\n<shellId: 1 completed with exit code {}>".format
    error = "npm ERR! code ERESOLVE could not resolve"
    write_session(
        "s1",
        project.root / "web",
        said(f"No, {m.CORRECTION}"),
        said("From now on, always use tabs.", agentId="a1"),
        *called("bash", {"command": "npm install"}, error + ending(1)),
        *called("bash", {"command": "pnpm install"}, ending(0)),
    )
    write_session("s2", f"{project.root}-admin", said("From now on, always use spaces."))

    learned = project.memory.learn()

    correction, fix = sorted(learned.proposed, key=lambda entry: bool(entry.on))
    assert (learned.sessions, correction.text) == (1, m.CORRECTION)
    assert "pnpm install" in fix.text


def test_the_prompt_that_brings_the_brief_back_has_its_recall_too(hook):
    hook("sessionStart")
    hook("preCompact")

    told = context(hook("userPromptSubmitted", prompt="Add offset pagination"))

    assert set(m.arrivals([told])) == {m.BRIEF, m.AT_PROMPT}
