"""Whatever shows an entry checks it against the work tree first."""

import json
import os
import shutil

import pytest

from memroute import UsageError
from support import Project, line_with, posix_only

CODE = "".join(f"def step_{n}(): ...\n" for n in range(20))


def hook(project, event, environment=(), **fields):
    given = {"session_id": os.urandom(8).hex(), "cwd": str(project.root), **fields}
    done = project.run("hook", event, stdin=json.dumps(given).encode(), **dict(environment))
    reply = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
    return reply.get("additionalContext", "")


def reading(project, path, **environment):
    given = {"file_path": str(project.root / path)}
    return hook(project, "PostToolUse", environment, tool_name="Read", tool_input=given)


def test_a_changed_constant_shows_everywhere_in_the_very_next_call(project):
    project.put({"src/net.py": "MAX_RETRIES = 3\n"})
    saved = project.memory.remember("MAX_RETRIES is 3 in src/net.py").entry
    assert "outdated" not in hook(project, "SessionStart")

    project.put({"src/net.py": "MAX_RETRIES = 9\n"})

    texts = [
        hook(project, "SessionStart"),
        hook(project, "UserPromptSubmit", prompt="What is MAX_RETRIES?"),
        reading(project, "src/net.py"),
        project.brief(),
        project.run("list").stdout,
        project.run("search", "retries").stdout,
        project.run("show", saved.id).stdout,
        project.run("recall", "--file", "src/net.py").stdout,
    ]
    assert [text for text in texts if "MAX_RETRIES is 9 in src/net.py:1" not in text] == []
    project.put({"src/net.py": "MAX_RETRIES = 3\n"})
    assert "outdated" not in hook(project, "SessionStart")


def test_a_typed_bare_name_is_found_in_its_folder(project):
    project.put({"src/net.py": "MAX_RETRIES = 9\n"})
    project.commit()
    project.write("notes.md", "- In net.py, MAX_RETRIES is 3\n")

    assert project.memory.list()[0].outdated == "MAX_RETRIES is 9 in src/net.py:1"


@pytest.mark.parametrize(
    ("condition", "broken"), [("deps.txt", None), ("deps.txt: left-pad 1.2", "left-pad 2.0")]
)
def test_a_failed_condition_hides_an_entry_from_the_agent_only(project, condition, broken):
    project.put({"deps.txt": "left-pad\r\n  1.2\r\n", "pad.py": ""})
    keys = {"file": "pad.py", "on": "npm install", "always": True, "holds_while": condition}
    project.memory.remember("Pad with the leftPad shim", **keys)
    memory = project.memory

    def told():
        recalled = memory.recall_file("pad.py"), memory.recall_command("npm install")
        return [bool(found) for found in (memory.load().ids, memory.recall("leftPad"), *recalled)]

    assert told() == [True] * 4
    project.put({"deps.txt": broken}) if broken else (project.root / "deps.txt").unlink()
    memory.tidy()

    assert told() == [False] * 4
    (hit,) = memory.search("shim")
    assert (hit.status, "holds only while deps.txt" in hit.outdated) == ("active", True)
    project.put({"deps.txt": "left-pad 1.2"})
    assert told() == [True] * 4


def test_a_global_condition_chooses_the_projects(project, tmp_path):
    other = Project(tmp_path / "blog")
    project.put({"uv.lock": ""})
    project.memory.remember("Run tools through uv", global_=True, holds_while="uv.lock")

    assert [len(each.memory.load().ids) for each in (project, other)] == [1, 0]
    assert other.memory.audit() == []
    with open(other.memory.compile(global_=True).path) as brief:
        assert "only while uv.lock" in brief.read()


def test_an_entry_that_does_not_hold_disagrees_with_none(project):
    project.put({"pnpm-lock.yaml": ""})
    project.memory.remember("Install packages with pnpm", holds_while="pnpm-lock.yaml")
    project.memory.remember("Install packages with npm", holds_while="package-lock.json")

    assert "disagrees" not in project.memory.load().text


@pytest.mark.parametrize("path", ["{outside}/a.txt", "../outside/a.txt", "link/a.txt", "~/a.txt"])
def test_a_condition_outside_the_project_is_refused_or_never_read(project, tmp_path, path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "a.txt").write_text("other words")
    (project.root / "link").symlink_to(tmp_path / "outside")
    condition = f"{path.format(outside=tmp_path / 'outside')}:magic"
    project.write("notes.md", f"- Typed <!-- id=a1 holds_while={condition} -->\n")

    with pytest.raises(UsageError, match="outside the project"):
        project.memory.remember("Saved", holds_while=condition)
    with pytest.raises(UsageError, match="outside the project"):
        project.memory.edit("a1", holds_while=condition)
    assert project.memory.show("a1").outdated is None
    (problem,) = project.memory.check()
    assert (problem.line, "outside the project" in problem.message) == (1, True)


@pytest.mark.parametrize("kind", [pytest.param("fifo", marks=posix_only), "binary", "huge"])
def test_a_file_that_is_no_text_is_not_read(project, kind):
    if kind == "fifo":
        os.mkfifo(project.root / "a.py")
    else:
        project.put({"a.py": "LIMIT = 1\n" + ("\0" if kind == "binary" else "#" * 3_000_000)})
    project.write("notes.md", "- LIMIT is 2 in a.py <!-- holds_while=a.py:magic -->\n")

    assert "outdated" not in line_with(hook(project, "SessionStart"), "LIMIT")
    assert [problem.kind for problem in project.memory.check()] == ["holds-while"]


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize("tie", ["src/pay/card.py", "src/pay", "src/pay/**/*.py"])
def test_recall_follows_a_chain_of_renames(project, tie, committed):
    project.put({"src/pay/card.py": CODE, "src/pay/iban.py": "# iban"})
    project.memory.remember("Amounts are in cents", file=tie)
    project.commit()
    assert reading(project, "billing/card.py") == ""
    project.git("mv", "src/pay", "src/money")
    project.commit()
    project.git("mv", "src/money", "billing")
    if committed:
        project.commit()

    assert "is now billing" in line_with(reading(project, "billing/card.py"), "in cents")
    assert reading(project, "billing-notes/card.py") == ""


def test_a_deletion_becomes_a_rename_once_it_is_staged(project):
    project.put({"card.py": CODE})
    project.memory.remember("Amounts are in cents", file="card.py")
    project.commit()
    (project.root / "card.py").rename(project.root / "pay.py")
    assert "card.py is gone" in hook(project, "SessionStart")

    project.git("add", "-A")

    assert "card.py is now pay.py" in hook(project, "SessionStart")


@posix_only
def test_git_is_asked_only_of_a_missing_file_and_only_once(project, tmp_path):
    project.put({"src/card.py": "FEE = 1\n" + CODE})
    project.memory.remember("In card.py, FEE is 1")
    project.commit()
    spy = tmp_path / "bin" / "git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho >>"{tmp_path}/calls"\nexec "{shutil.which("git")}" "$@"\n')
    spy.chmod(0o755)

    def asks_git(path):
        (tmp_path / "calls").write_text("")
        assert "FEE" in reading(project, path, PATH=f"{spy.parent}:{os.environ['PATH']}")
        return bool((tmp_path / "calls").read_text())

    assert not asks_git("src/card.py")
    project.git("mv", "src/card.py", "src/pay.py")
    assert [asks_git("src/pay.py"), asks_git("src/pay.py")] == [True, False]


def test_what_need_not_exist_is_not_gone(project):
    project.put({".gitignore": "dist/\n", "src/a.py": "", "docs/a.py": ""})
    project.memory.remember("The bundle is minified", file="dist/app.js")
    project.memory.remember("Never add a src/utils.py")
    project.memory.remember("Write the parser", file="src/parser.py", active_work=True)
    project.memory.remember("Keep it short", file="src/b.py", global_=True)
    project.memory.remember("The sample is tested", file="docs/a.py")
    project.commit()
    project.git("sparse-checkout", "set", "src", ".memory")

    assert [entry.outdated for entry in project.memory.list()] == [None] * 5


def test_a_constant_is_checked_in_the_one_file_of_that_name_that_has_it(project):
    project.put({"client/pipe.py": "KILL_SECONDS = 9\n", "server/pipe.py": "PORT = 1\n"})
    project.commit()

    entry = project.memory.remember("KILL_SECONDS is 2 (pipe.py)").entry

    assert entry.outdated == "KILL_SECONDS is 9 in client/pipe.py:1"
