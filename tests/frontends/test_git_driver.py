"""`init --git`, and what `uninstall`, `doctor` and `adopt` know of it."""

import re
import subprocess
import sys

import pytest

from rig.installed import Installed
from support import Project, posix_only


def settings(project):
    files = (project.root / ".git" / name for name in ("config", "info/attributes"))
    return [file.read_bytes() if file.exists() else None for file in files]


def merges_check(project):
    return next(check for check in project.json("doctor") if check["name"] == "merges")


def test_it_changes_only_this_clones_git_settings_and_can_be_undone(project):
    project.put({".git/info/attributes": "*.png binary"})
    before = settings(project)

    assert "+merge.memroute.driver" in project.run("init", "--git", "--dry-run").stdout
    assert settings(project) == before
    project.run("init", "--git")

    ways = project.git("check-attr", "merge", "a/.memory/x.md", ".memory/notes/x.md", "README.md")
    assert re.findall(r"\S+$", ways, re.M) == ["memroute-list", "memroute", "unspecified"]
    assert project.git("status", "--porcelain") == ""
    assert {c["action"] for c in project.json("init", "--git")["changes"]} == {"unchanged"}
    project.run("uninstall", "--host", "claude")
    assert settings(project) != before
    project.run("uninstall")
    assert settings(project) == before


def test_outside_git_it_is_refused(tmp_path):
    project = Project(tmp_path / "plain", git=False)

    assert "needs a git work tree" in project.run("init", "--git", status=1).stderr


def test_doctor_and_adopt_suggest_it(project):
    project.put({"AGENTS.md": "- Never push to main\n"})
    assert "memroute init --git" in project.run("adopt").stdout
    assert "memroute init --git" in merges_check(project)["fix"]

    project.run("init", "--git")

    assert "--git" not in project.run("adopt").stdout
    assert merges_check(project)["status"] == "ok"
    project.git("config", "merge.memroute.driver", "/gone/memroute merge-file")
    assert merges_check(project)["status"] == "warning"


@posix_only
@pytest.mark.parametrize("gone", ["bin/memroute", "source"])
def test_a_merge_says_in_one_line_that_memroute_is_gone(project, tmp_path, gone):
    tool = Installed(tmp_path / "my tools", project.root)
    tool.run("init", "--git")
    if gone == "source":
        tool.script.write_text(f"#!{sys.executable}\nimport moved_away\n")
    else:
        tool.script.unlink()
    for checkout, added in (("-Bmain", ""), ("-Bother", "- B\n"), ("main", "- C\n")):
        project.git("checkout", "-q", checkout)
        project.write("notes.md", f"- A\n{added}")
        project.commit()

    done = subprocess.run(
        ["git", "merge", "other"], cwd=project.root, capture_output=True, text=True
    )

    (line,) = done.stderr.splitlines()
    assert "run 'memroute init --git' again" in line and len(line) < 150
    assert (done.returncode, project.texts()) == (0, ["A", "C", "B"])
