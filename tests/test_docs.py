"""The docs say what the product does, and the built package holds all that it needs."""

import json
import re
import shlex
import subprocess
import sys
import zipfile

import click
import pytest

from memroute.frontends.cli.app import app
from memroute.project.config import load_config
from support import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")
DOCS = {path: path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md")}


def fenced(text, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


def without_ids(text):
    return re.sub(r"\b[a-z]\d[a-z\d]{6}\b", "…", text)


def test_the_readmes_transcript_is_what_happens(project):
    transcript = "".join(fenced(README, "console"))
    rule = "---\nglobs: web/**/*.tsx\n---\n- Colours come from the theme\n"
    project.put({"AGENTS.md": "- Never force-push\n- Dates are in UTC\n"})
    project.put({".cursor/rules/web.mdc": rule})
    for step in transcript.split("$ memroute ")[1:]:
        command, _, expected = step.partition("\n")

        printed = without_ids(project.run(*shlex.split(command)).stdout)
        start, is_cut, _ = without_ids(expected).partition("\n…\n")

        assert printed.startswith(start) if is_cut else printed == start


def test_the_readmes_python_runs(project):
    (code,) = fenced(README, "python")

    printed = subprocess.check_output([sys.executable, "-c", code], cwd=project.root, text=True)

    assert printed == "Offset pagination caused timeouts on big tables\n"


@pytest.mark.parametrize("name", app.commands)
def test_each_command_and_flag_is_documented(name):
    command, manual = app.commands[name], "\n".join(DOCS.values())
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]

    assert command.help
    assert f"memroute {name}" in manual
    assert [
        option.opts for option in options if option.opts[0] not in manual or not option.help
    ] == []


def test_the_sample_config_is_valid(project):
    (sample,) = fenced(DOCS[ROOT / "docs" / "configuration.md"], "json")

    assert load_config([str(project.write("config.json", json.loads(sample)))]).problems == []


def test_links_lead_somewhere():
    for path, text in {ROOT / "README.md": README, **DOCS}.items():
        for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", text):
            page = path.parent / target if target else path
            assert page.exists(), (path, target)
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8").lower())
                assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]


def test_the_quick_start_runs_from_the_wheel_alone(tmp_path, monkeypatch, capfd):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.syspath_prepend(ROOT / "scripts")
    from quickstart import demonstrate

    demonstrate([sys.executable, "-m", "memroute"])

    assert "## Architecture decisions\n\n- We use JWT tokens for auth" in capfd.readouterr().out


def test_every_command_that_skills_and_briefs_quote_parses():
    quoting = [
        *ROOT.glob("skills/*/SKILL.md"),
        *ROOT.glob("templates/*"),
        *ROOT.glob("router/**/*.py"),
    ]
    text = "\n".join(path.read_text(encoding="utf-8") for path in quoting)
    quoted = re.findall(r"(?m)(?:`|^)memroute ([a-z]+[^`<\n]*)(?:`|<<|$)", text)
    # Placeholders in a message stand for an id, or for nothing but an optional flag.
    lines = {re.sub(r"(?<= )\{[^}]*\}", "x", line) for line in quoted}
    lines = {re.sub(r"\{[^}]*\}", "", line) for line in lines}
    assert len(lines) > 15

    for line in sorted(lines):
        name, *arguments = shlex.split(line)
        command = app.commands[name]
        flags = {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}
        assert {word for word in arguments if word.startswith("--")} <= flags, line
