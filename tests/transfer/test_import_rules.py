"""Importing rule files: what they say and where it applies survives, in any order."""

import itertools
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

CENTS = "Money is always stored in integer cents"
LINT = "Run the linter before every single commit"


def put(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).removeprefix("\n"), encoding="utf-8")
    return path


def stored(project):
    """Export each entry, by its source and line."""
    rows = project.memory.export()
    return sorted(rows, key=lambda row: (row["unknown"]["source"], row["source_line"] or 0))


def fields(project, *names):
    return [tuple(row[name] for name in names) for row in stored(project)]


def test_a_section_goes_to_one_category_in_its_order(project):
    text = """
        # Repository Agent Guide

        ## Working with agents

        - We chose Postgres over MySQL because of its JSON support
        - Keep each pull request to a single change
        - The flaky login test turned out to be a race, fixed by a lock
        """
    project.memory.import_(put(project.root, "AGENTS.md", text))
    assert fields(project, "category", "source_line") == [("convention", n) for n in (5, 6, 7)]


def test_the_order_of_imports_changes_nothing(project):
    put(project.root, "AGENTS.md", f"## Money\n\n- {CENTS}\n- {LINT}\n")
    put(
        project.root,
        "CLAUDE.md",
        f"## Lessons\n\n- {LINT.lower()}.\n- Builds hang on a full disk\n",
    )
    put(project.root, ".cursor/rules/a.mdc", f"---\nalwaysApply: true\n---\n# Sums\n\n- {CENTS}\n")
    results = []
    for order in (*itertools.permutations(["AGENTS.md", "CLAUDE.md", ".cursor/rules"]), ["."]):
        shutil.rmtree(project.store, ignore_errors=True)
        for name in order:
            project.memory.import_(name)
        results.append(fields(project, "text", "heading", "category", "always", "unknown", "tags"))
    assert all(result == results[0] for result in results)
    assert [(row[0], row[1], row[3]) for row in results[0][:2]] == [
        (CENTS, "Money", True),
        (LINT, "Money", False),
    ]


def test_one_rule_for_two_folders_is_kept_for_each(project):
    for folder in ("web", "api"):
        project.memory.import_(put(project.root, f"{folder}/AGENTS.md", f"- {LINT}\n"))
    assert fields(project, "files") == [(["api"],), (["web"],)]


def test_a_rule_keeps_where_and_when_it_applies(project):
    put(project.root, ".claude/rules/a.md", f"---\npaths: src/**/*.{{ts,tsx}}\n---\n- {CENTS}\n")
    put(project.root, ".cursor/rules/b.mdc", f"---\nalwaysApply: false\n---\n- {LINT}\n")
    project.memory.import_(".")
    assert fields(project, "files", "on_request") == [(["src/**/*.{ts,tsx}"], False), ([], True)]


@pytest.mark.parametrize("path", [".", "tools"])
def test_every_hosts_rule_files_are_found(project, path):
    names = (".cursorrules", ".windsurfrules", ".clinerules/a.md", ".cursor/rules/b.mdc")
    names += (".github/instructions/c.instructions.md", ".github/copilot-instructions.md")
    for name in names:
        put(project.root / path, name, f"- This sentence stands in {name}\n")
    result = project.memory.import_(path)
    assert {entry.text.split()[-1] for entry in result.saved} == set(names)
    assert sum("memroute adopt" in warning for warning in project.warnings) == 1


def test_a_hosts_folder_in_a_project_gives_only_its_rules(project):
    put(project.root, ".github/ISSUE_TEMPLATE/bug.md", "- Describe what went wrong for you\n")
    put(project.root, ".github/copilot-instructions.md", f"- {CENTS}\n")
    put(project.root, "AGENTS.md", f"- {LINT}\n")
    assert [entry.text for entry in project.memory.import_(".github").saved] == [CENTS]


@pytest.mark.parametrize("path", [".", "web", "web/CLAUDE.md"])
def test_includes_are_followed_inside_the_project_only(project, tmp_path, path):
    outside = put(tmp_path, "outside.md", "- This is not the project's own rule\n")
    put(project.root, "web/CLAUDE.md", f"@../docs/a.md\n@gone.md\n@{outside}\n\n- {LINT}\n")
    put(project.root, "docs/a.md", f"- {CENTS}\n")
    result = project.memory.import_(path)
    assert fields(project, "text", "files") == [(CENTS, ["web"]), (LINT, ["web"])]
    assert [(p.line, p.kind) for p in result.skipped] == [(2, "include"), (3, "include")]


@pytest.mark.parametrize(
    ("variable", "folder"),
    [
        *(
            (None, name)
            for name in (".codex", ".gemini", ".cursor", ".config/opencode", ".copilot")
        ),
        *(("CODEX_HOME", ""), ("GEMINI_CLI_HOME", ".gemini"), ("XDG_CONFIG_HOME", "opencode")),
    ],
)
def test_a_hosts_home_is_personal(project, tmp_path, monkeypatch, variable, folder):
    top = tmp_path / "moved" if variable else Path.home()
    if variable:
        monkeypatch.setenv(variable, str(top))
    else:
        monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    put(top / folder, "memories/me.md", f"- {CENTS}\n")
    put(top / folder, "history.jsonl", '{"text": "what I typed last week"}\n')
    project.memory.import_(put(top / folder, "AGENTS.md", f"- {LINT}\n"))
    project.memory.import_(top / folder)
    assert set(fields(project, "text", "scope")) == {(LINT, "private"), (CENTS, "private")}
    assert not any("adopt" in warning for warning in project.warnings)


@pytest.mark.parametrize("path", [".", "CLAUDE.md"])
def test_a_rule_file_that_git_ignores_is_personal(project, path):
    subprocess.run(["git", "init", "-q"], cwd=project.root, check=True)
    put(project.root, ".gitignore", "CLAUDE.md\n")
    put(project.root, "CLAUDE.md", f"- {LINT}\n")
    assert [entry.scope for entry in project.memory.import_(path).saved] == ["private"]


@pytest.mark.parametrize("rest", [f"- {CENTS}\n", "", None])
def test_a_rule_that_left_its_source_is_named(project, rest):
    path = put(project.root, "CLAUDE.md", f"- {LINT}\n{rest or ''}")
    gone = project.memory.import_(".").saved[0]
    path.unlink() if rest is None else path.write_text(rest)
    [line] = [line for line in project.run("import", ".").stdout.splitlines() if LINT in line]
    assert line.endswith(f"is no longer in CLAUDE.md: `memroute forget {gone.id}`")
    project.memory.forget(gone.id)
    assert project.memory.import_(".").outdated == []


def test_a_task_that_was_ticked_since_is_named(project):
    [task] = project.memory.import_(put(project.root, "TODO.md", "- [ ] Add CSV export\n")).saved
    result = project.memory.import_(put(project.root, "TODO.md", "- [x] Add CSV export\n"))
    assert [p.message.partition("`")[2] for p in result.outdated] == [f"memroute done {task.id}`"]


def test_a_new_rule_takes_its_place_among_the_known(project):
    project.memory.import_(put(project.root, "AGENTS.md", f"- {CENTS}\n- {LINT}\n"))
    text = f"- {CENTS}\n- Name branches after tickets\n- {LINT}\n"
    result = project.memory.import_(put(project.root, "AGENTS.md", text))
    assert (result.known, result.outdated) == (2, [])
    assert fields(project, "source_line") == [(1,), (2,), (3,)]
    assert fields(project, "text")[2] == (LINT,)


def test_what_an_earlier_release_imported_is_known(project):
    keys = "valid_from=2026-01-02 source=web/AGENTS.md"
    project.write(
        "notes.md",
        f"## In web/\n\n- Use tabs <!-- id=k1aaaaaa {keys} -->\n"
        f"- {CENTS}. {LINT}. <!-- id=k2aaaaaa {keys} -->\n",
    )
    before = project.snapshot()
    text = f"- Use tabs\n- {CENTS}.\n- {LINT}.\n"
    result = project.memory.import_(put(project.root, "web/AGENTS.md", text))
    assert (result.saved, result.known, result.outdated) == ([], 3, [])
    assert project.snapshot() == before


@pytest.mark.parametrize("order", [["."], ["web", "a.mdc"], ["a.mdc", "web", "a.mdc"]])
def test_a_rule_that_is_also_on_request_always_holds(project, order):
    put(project.root, "web/rules.md", f"- {CENTS}\n")
    put(project.root, "AGENTS.md", "@web/rules.md\n@a.mdc\n")
    put(project.root, "a.mdc", f"---\nalwaysApply: false\n---\n- {CENTS}\n")
    for name in order:
        project.memory.import_(name)
    assert fields(project, "text", "on_request") == [(CENTS, False)]
