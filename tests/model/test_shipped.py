"""Other code gets an index of its own, in a checkout and from a wheel."""

import shutil
import subprocess
import sys

import pytest

from support import ROOT


def stamp(packages):
    code = "from memroute.model.shipped import build_stamp; print(build_stamp())"
    return int(subprocess.check_output([sys.executable, "-B", "-S", "-c", code], cwd=packages))


def lay_out(packages, shipped):
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "router" / "memroute", packages / "memroute", ignore=skipped)
    shipped.mkdir(exist_ok=True)
    for name in ("config.json", "cues.json"):
        shutil.copy(ROOT / name, shipped)


@pytest.mark.parametrize("shipped", [".", "router/memroute/_shipped"])
def test_with_no_installer_record_an_edit_of_the_code_makes_another_build(tmp_path, shipped):
    packages = tmp_path / "router"
    lay_out(packages, tmp_path / shipped)
    before = stamp(packages)
    assert stamp(packages) == before

    with (packages / "memroute" / "text" / "search" / "parsing.py").open("a") as source:
        source.write("# changed\n")

    assert stamp(packages) != before


def test_another_wheel_of_the_same_version_is_another_build(tmp_path):
    lay_out(tmp_path, tmp_path / "memroute" / "_shipped")
    record = tmp_path / "memroute-0.1.0.dist-info" / "RECORD"
    record.parent.mkdir()
    record.write_text("memroute/memory.py,sha256=one,100\n")
    before = stamp(tmp_path)
    assert stamp(tmp_path) == before

    record.write_text("memroute/memory.py,sha256=two,100\n")

    assert stamp(tmp_path) != before
