"""The command as people and scripts run it."""

import inspect
import os
import re
import shlex
import subprocess
import sys
from unittest import mock

import pytest
from click.testing import CliRunner

from memroute import Memory
from memroute.frontends import options
from memroute.frontends.cli.app import app
from memroute.store.workspace import Workspace
from support import COMMAND, line_with, open_terminal, posix_only

ENTRY_KEYS = {
    *("id", "text", "heading", "category", "scope", "status", "path", "line", "valid_from"),
    *("valid_until", "ended", "tags", "files", "outcome", "agent", "seen", "supersedes", "always"),
    *(
        "on",
        "on_error",
        "guard",
        "holds_while",
        "not_secret",
        "outdated",
        "disagrees_with",
        "store",
        "branch",
    ),
    *("recurring", "stale", "reason", "last_seen", "summary"),
}


def on_terminal(project, *arguments, typed="", **environment):
    ours, theirs = open_terminal()
    os.write(ours, typed.encode())
    process = subprocess.Popen(
        [*COMMAND, *arguments],
        cwd=project.root,
        env={**os.environ, "TERM": "xterm", **environment},
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
    )
    os.close(theirs)
    screen = b""
    with open(ours, "rb", buffering=0) as terminal:
        try:
            while chunk := terminal.read(4096):
                screen += chunk
        except OSError:  # Linux's way of saying that the other end has closed
            pass
    assert process.wait() == 0, screen
    return screen.decode()


def test_remember_says_what_and_where_in_one_line_and_refreshes_the_brief(project):
    output = project.run("remember", "Always", "use", "prisma", "singleton").stdout

    where = r"Saved to \.memory/conventions\.md:12 as \w{8}"
    assert re.fullmatch(rf"{where} \(convention\): Always use prisma singleton\n", output)
    assert "Always use prisma singleton" in project.read("MEMORY.md")


def test_a_value_that_lacks_its_quotes_is_not_added_to_the_text(project):
    refused = project.run("remember", "Use pnpm", "--on", "npm", "install", status=2)

    assert "Did you mean --on 'npm install'" in refused.stderr


def test_a_verbose_save_says_why(project):
    output = project.run("remember", "Always use Prisma instead of Knex", "--verbose").stdout

    assert re.search(r"about database \(\d+% sure: .+\)", output)
    assert "recognised: Prisma" in output


def test_a_preference_of_ones_own_comes_with_the_command_that_keeps_it_private(project):
    saved = project.run("remember", "I prefer short answers").stdout

    project.run(*saved.split("memroute ")[-1].split())

    assert [entry.scope for entry in project.memory.list()] == ["private"]
    assert "team" not in project.run("remember", "I prefer tabs", "--private").stdout


@pytest.mark.parametrize(("guess", "meant"), [("save", "remember"), ("DELETE", "forget")])
def test_a_guessed_command_leads_to_the_real_one(project, guess, meant):
    assert f"Did you mean '{meant}'" in project.run(guess, "x", status=2).stderr


def test_a_save_and_its_refresh_open_the_stores_once(project):
    with mock.patch("memroute.memory.Workspace", wraps=Workspace) as opened:
        result = CliRunner().invoke(app, ["-C", str(project.root), "remember", "Some fact"])

    assert (result.exit_code, opened.call_count) == (0, 1)
    assert "Some fact" in project.read("MEMORY.md")


def test_every_command_prints_one_json_value_with_the_documented_keys(project):
    saved = project.json("remember", "Blocked on API integration")
    entry_id = saved["entry"]["id"]

    assert set(saved) >= {"action", "entry", "confidence", "conflicts", "candidates"}
    assert set(project.json("route", "x")) == {
        "category",
        "confidence",
        "topics",
        "cues",
        "runner_up",
        "like",
    }
    assert set(project.json("search", "api")[0]) == {*ENTRY_KEYS, "score", "via", "project"}
    assert project.json("list") == [project.json("show", entry_id)] == [saved["entry"]]
    assert set(project.json("compile")) >= {"path", "lines", "characters", "included", "omitted"}
    assert set(project.json("load")) == {"text", "ids", "waiting"}
    assert project.json("edit", entry_id, "Blocked on API keys")["text"] == "Blocked on API keys"
    assert project.json("move", entry_id, "--scope", "private")["scope"] == "private"
    assert project.json("done", "API", "keys")["status"] == "done"
    reopened = project.json("reopen", entry_id)
    assert project.json("forget", reopened["id"])["status"] == "invalid"
    assert (project.json("check"), project.json("tidy")["archived"]) == ([], [])
    assert project.json("status")["latest"][0]["id"] == reopened["id"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["remember", "--failed", "--success", "x y"], 2, "can't both"),
        (["remember", "--sucess", "x y"], 2, "--success"),
        (["remember", "x y", "--category"], 2, "requires an argument"),
        (["remember"], 2, "standard input"),
        (["remember", "list"], 1, "memroute list"),
        (["remember", "  "], 1, "empty"),
        (["search", "x", "--limit", "0"], 2, "1 or more"),
        (["search", "x", "--limt", "3"], 2, "--limit"),
        (["show", "zz"], 1, "no entry"),
        (["move", "zz"], 2, "--category"),
        (["-C", "nowhere", "list"], 2, "does not exist"),
    ],
)
def test_errors_name_the_cause_on_standard_error(project, arguments, status, cause):
    done = project.run(*arguments, status=status)

    assert (done.stdout, cause in done.stderr) == ("", True), done.stderr


def test_help_lists_every_command_on_one_line_and_the_everyday_ones_first(project):
    sections = project.run("--help", COLUMNS="80").stdout.partition("\nEveryday:\n")[2]
    names = [line.split()[0] for line in sections.splitlines() if line.startswith(" ")]

    assert names[:2] == ["remember", "search"]
    assert sorted(names) == sorted(name for name, c in app.commands.items() if not c.hidden)


@pytest.mark.parametrize(
    ("method", "table"),
    [
        (Memory.remember, options.REMEMBER),
        (Memory.edit, options.EDIT),
        (Memory.list, options.FILTERS),
    ],
)
def test_the_options_table_has_each_keyword_of_the_library(method, table):
    parameters = inspect.signature(method).parameters.values()
    keywords = {p.name for p in parameters if p.kind == p.KEYWORD_ONLY}

    assert {option.name for option in table} == keywords - {"ask", "proposed", "guards"}


def test_text_may_start_with_a_dash(project):
    for text in ("--force is unsafe", "- a bullet", "-->"):
        assert project.json("remember", text, "--category=notes")["entry"]["text"] == text

    assert project.json("search", "--force")[0]["text"] == "--force is unsafe"


def test_standard_input_is_stored_as_typed_whatever_the_locale(project):
    text = "run `make db` before $PORT is set: 备份 é"
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    entry = project.json("remember", "-", stdin=f"{text}\n".encode(), **ascii_only)["entry"]

    assert (entry["text"], entry["line"] > 1) == (text, True)
    assert text in project.run("search", "备份", **ascii_only).stdout


def test_dash_c_works_before_and_after_the_command(project, tmp_path):
    (tmp_path / "other").mkdir()
    project.run("-C", str(tmp_path / "other"), "remember", "Some fact")

    assert "Some fact" in project.run("list", "-C", str(tmp_path / "other")).stdout
    assert project.run("list").stdout == ""


def test_the_command_in_a_conflict_notice_works(project):
    project.run("remember", "Pool size is 10")
    notice = line_with(project.run("remember", "Pool size is 20").stdout, "replaces it")

    project.run(*shlex.split(notice.partition("memroute ")[2]))

    assert project.texts() == ["Pool size is 20"]


def test_check_names_file_line_and_cause_and_exits_1(project):
    project.write("x.md", "---\nvalid_from: soon\n---\n- kept\n")

    assert project.run("check", status=1).stdout.startswith(".memory/x.md:2: value: valid_from")


def test_status_shows_what_is_not_committed(project):
    project.run("remember", "Committed fact", "--category", "lesson")
    project.commit()
    project.run("remember", "Unseen fact", "--category", "notes")

    output = project.run("status").stdout

    assert output.index("Unseen fact") < output.index("Committed fact")
    assert output.endswith("Not yet committed\n  .memory/notes.md\n")


def test_a_long_hit_is_shown_around_its_match(project):
    project.memory.remember("Deploy log. " + "noise " * 5000 + "then a segfault in libfoo " * 2)

    hit = project.run("search", "segfault").stdout.splitlines()[0]

    assert ("Deploy log" in hit, "segfault in libfoo" in hit, len(hit) < 240) == (True, True, True)


def test_on_a_terminal_it_asks_for_the_text_and_an_unsure_category(project):
    screen = on_terminal(project, "remember", typed="Thursday afternoon purple\nzz\nless\n")

    assert "type a number or a name" in screen
    assert project.texts(category="lesson") == ["Thursday afternoon purple"]


def test_colour_and_progress_are_for_terminals(project):
    project.write("notes.md", "".join(f"- fact {n} {'word ' * 60}\n" for n in range(800)))

    screen = on_terminal(project, "search", "fact")

    assert ("Indexing" in screen, "\x1b[" in screen) == (True, True)
    assert "\x1b" not in on_terminal(project, "search", "fact", NO_COLOR="1")
    assert "\x1b" not in project.run("search", "fact").stdout


def test_a_closed_pipe_is_no_error(project):
    project.write("notes.md", "".join(f"- fact {n} {'word ' * 30}\n" for n in range(2000)))
    pipeline = f"{shlex.join(COMMAND)} list | head -n 1"

    done = subprocess.run(pipeline, shell=True, cwd=project.root, capture_output=True)

    assert (done.stdout.count(b"\n"), done.stderr) == (1, b"")


def test_edit_opens_the_editor(project):
    entry = project.memory.remember("Old words").entry
    script = "import sys; open(sys.argv[1], 'w').write('New words\\n')"

    project.run("edit", entry.id, EDITOR=shlex.join([sys.executable, "-c", script]))

    assert project.texts() == ["New words"]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("rem", "remember"), ("remember --category arch", "architecture"), ("show k", "k1")],
)
@posix_only
def test_bash_completes_commands_categories_and_ids(project, tmp_path, typed, offered):
    project.write("notes.md", "- a <!-- id=k1 -->\n")
    launcher = tmp_path / "memroute"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    launcher.chmod(0o755)
    script = (
        f'PATH={tmp_path}:$PATH; eval "$(memroute completion bash)"; COMP_WORDS=(memroute {typed});'
        f' COMP_CWORD={len(typed.split())}; _memroute_completion memroute; echo "${{COMPREPLY[@]}}"'
    )

    done = subprocess.run(["bash", "-c", script], cwd=project.root, capture_output=True, text=True)

    assert done.stdout == f"{offered}\n"
