"""`audit` finds what is doubled, contradicted or gone, and advises the right side."""

import re
import shlex

import pytest


def test_a_file_is_not_taken_for_one_whose_name_only_ends_alike(project):
    (project.root / "src").mkdir()
    for name in ("cart.py", "minicart.py"):
        (project.root / "src" / name).write_text(f"# {name}\n")
    project.commit()
    project.write("notes.md", "- cart.py feeds minicart.py <!-- id=a1 files=src/minicart.py -->\n")
    project.git("mv", "src/cart.py", "src/basket.py")

    (finding,) = project.memory.audit()
    follow(project, finding)

    assert project.texts() == ["basket.py feeds minicart.py"]


def with_sources(project, **files):
    for name, text in files.items():
        (project.root / f"{name}.md").write_text(text)
    project.write("config.json", {"sources": [f"{name}.md" for name in files]})


def follow(project, finding):
    project.run(*shlex.split(re.findall(r"`memroute ([^`]*)`", finding.message)[0]))


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("We use Redis for the session cache", "We use Valkey for the session cache"),
        ("we use sentry for frontend crash reports", "we use bugsnag for frontend crash reports"),
        ("Uploads over 10MB are rejected by the WAF", "The WAF rejects uploads over 10 MB"),
    ],
)
def test_the_advice_keeps_the_newer(project, on, older, newer):
    project.memory.remember(older)
    on("2026-12-05")
    project.memory.remember(newer)

    (finding,) = project.memory.audit()
    follow(project, finding)

    assert finding.kind == ("duplicate" if "WAF" in newer else "contradiction")
    assert project.texts() == [newer]


@pytest.mark.parametrize("scope", ["global", "private"])
@pytest.mark.parametrize("text", ["Wrap lines at 80 columns", "Lines wrap at 100 columns"])
def test_no_advice_ends_the_teams_rule_for_a_personal_one(project, on, scope, text):
    team = project.memory.remember("Wrap lines at 100 columns").entry
    on("2026-12-05")
    project.memory.remember(text, scope=scope)

    advice = " ".join(finding.message for finding in project.memory.audit())

    assert f"forget {team.id}" not in advice
    assert ("forget" in advice) == (scope == "private")


def test_a_source_is_named_by_file_and_line(project):
    with_sources(project, AGENTS="# Rules\n\n- Always format Python files with black\n")
    project.memory.remember("Always format Python files with ruff")

    (finding,) = project.memory.audit()

    (rule,) = [entry for entry in project.memory.list() if "black" in entry.text]
    assert "AGENTS.md:3" in finding.message
    assert f"--supersedes {rule.id}" in finding.message
    assert f"forget {rule.id}" not in finding.message


def test_a_rule_in_two_hosts_files_counts_once(project):
    rules = "- Never push straight to the release branch\n- Keep each line under 100 characters\n"
    with_sources(
        project, AGENTS=rules, CLAUDE=rules, STYLE="- Keep each line under 80 characters\n"
    )

    (finding,) = project.memory.audit()

    assert finding.kind == "contradiction"
    assert "memroute" not in finding.message


def test_rules_for_different_cases_do_not_disagree(project):
    with_sources(
        project,
        AGENTS="## Go\n\n- Always indent the source files with tabs\n",
        CLAUDE="## Python\n\n- Always indent the source files with spaces\n",
    )
    for folder, seconds in (("api", 5), ("jobs", 60)):
        (project.root / folder).mkdir()
        project.memory.remember(f"The timeout is {seconds} seconds", file=folder)
    project.memory.remember("Reports are written in German", agent="writer")
    project.memory.remember("Reports are written in English", agent="reviewer")

    assert project.memory.audit() == []


def test_a_ban_under_a_heading_agrees_with_the_same_ban_in_words(project):
    with_sources(project, AGENTS="## Do not\n\n- Push straight to the release branch\n")
    project.memory.remember("Never push straight to the release branch")

    assert "contradiction" not in [finding.kind for finding in project.memory.audit()]


def test_a_source_is_only_faulted_for_a_path_that_git_once_tracked(project):
    (project.root / "src").mkdir()
    for name in ("src/tax.py", "src/vat.py", "setup.py"):
        (project.root / name).write_text(f"# {name}\n")
    project.commit()
    project.git("rm", "-q", "src/tax.py", "src/vat.py", "setup.py")
    with_sources(
        project,
        AGENTS="- Rates are in src/tax.py, and the version is in setup.py\n"
        "- Import lodash/debounce.js and not `src/vat.py`, and test src/**/*.py\n",
    )

    (finding,) = project.memory.audit()

    assert (finding.kind, finding.line) == ("missing-file", 1)
    assert finding.message == "src/tax.py is gone"


@pytest.mark.parametrize(
    ("file", "text", "lines"),
    [
        ("AGENTS.md", "# Tax\n\n- Rates are kept\n  in `src/tax.py`\n", [4]),
        ("AGENTS.md", "- Mock the reader:\n  ```\n  read('src/tax.py')\n  ```\n", []),
        ("AGENTS.md", "- `src/tax.py` was removed, so ask the tax service\n", []),
        ("AGENTS.md", "- Name modules by subject, e.g. `src/tax.py`\n", []),
        ("AGENTS.md", "- The generator writes to `src/tax.py`\n", []),
        ("AGENTS.md", "- Users configure hooks in `.tool/settings.json`\n", []),
        ("docs/adr/0001-tax.md", "# Tax\n\n## Decision\n\nRates go in src/tax.py.\n", []),
    ],
)
def test_a_sample_an_output_or_history_may_name_a_gone_file(project, file, text, lines):
    project.put({"src/tax.py": "", ".tool/settings.json": "{}"})
    project.commit()
    project.git("rm", "-rq", "src", ".tool")
    project.put({file: text})

    assert [finding.line for finding in project.memory.adopt().findings] == lines


@pytest.mark.parametrize(
    ("rules", "kinds"),
    [
        ("- Use `export type` for types\n- Use `import type` for types\n", []),
        ("- Install packages with npm\n- Install packages with pnpm\n", ["contradiction"]),
    ],
)
def test_neighbours_in_a_rule_file_add_up_unless_they_are_rivals(project, rules, kinds):
    with_sources(project, AGENTS=rules)

    assert [finding.kind for finding in project.memory.audit()] == kinds
