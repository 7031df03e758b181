"""A teammate who still runs release 0.1.0 reads, changes and merges a store with today's keys."""

import io
import subprocess
import sys
import tarfile

import pytest

from support import ROOT

RELEASE = "7aced3a"
KEYS = {
    "always": True,
    "on": ["npm install", "npm ci"],
    "on_error": ["ECONNREFUSED 5432, again"],
    "guard": "deny",
    "holds_while": "package.json:pnpm",
    "not_secret": True,
}


@pytest.fixture
def release(tmp_path):
    """The environment in which `memroute` is that release, from this repository's history."""
    done = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if done.returncode:
        pytest.skip(f"this clone does not have the commit {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path / "release")
    return {"PYTHONPATH": str(tmp_path / "release" / "router")}


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="that release does not run on Python 3.15")
def test_it_drops_none_of_the_new_keys(project, tmp_path, release):
    project.put({"package.json": "pnpm"})
    texts = [f"Use pnpm in {place}" for place in ("api", "web", "docs", "jobs\nand in their tests")]
    reworded, moved, ended, note = ids = [
        project.memory.remember(text, category="notes", **KEYS).entry.id for text in texts
    ]
    project.commit()
    old = project.clone(tmp_path / "old")
    assert "--git" not in old.run("init", "--help", **release).stdout

    assert sorted(entry["text"] for entry in old.json("list", **release)) == sorted(texts)
    old.run("edit", reworded, "Use only pnpm in api", **release)
    old.run("edit", note, "Use only pnpm in jobs\nand in their tests", **release)
    old.run("move", moved, "--category", "convention", **release)
    old.run("forget", ended, **release)
    old.commit()
    ids.append(project.memory.remember("Use pnpm in cli", category="notes", **KEYS).entry.id)
    project.commit()
    old.git("pull", "-q", "--no-rebase", "--no-edit")
    old.run("tidy", **release)
    old.run("check", **release)
    old.commit()
    project.git("pull", "-q", "--no-rebase", str(old.root))

    rows = {row["id"]: row for row in project.memory.export()}
    assert [{key: rows[entry][key] for key in KEYS} for entry in ids] == [KEYS] * 5
    assert [rows[reworded]["text"], rows[moved]["category"], rows[ended]["status"]] == [
        *("Use only pnpm in api", "convention", "invalid")
    ]
    assert project.memory.check() == []
