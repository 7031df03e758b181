"""Two homes, real git, and a bare repository between them."""

import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import memroute.project.git
from memroute import Memory, MemrouteError
from memroute.transfer.sync.repository import Repository
from support import Project

SHOP = "https://git.example/team/shop.git"
NOTE = "Release steps\n\nTag the commit, then publish"


def git(folder, *arguments):
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True)


class Machine:
    def __init__(self, root, monkeypatch, branch):
        self.home, self.store, self.monkeypatch = root, root / "memory", monkeypatch
        self.project = Project(root / "shop")
        self.project.git("remote", "add", "origin", SHOP)
        (root / ".gitconfig").write_text(
            f"[init]\ndefaultBranch = {branch}\n[user]\nuseConfigOnly = true\n"
        )

    @property
    def memory(self):
        self.monkeypatch.setenv("HOME", str(self.home))
        self.monkeypatch.setenv("MEMROUTE_HOME", str(self.store))
        return self.project.memory

    def save(self, text, scope="global"):
        entry = self.memory.remember(text, scope=scope, category="notes").entry
        self.memory.refresh()
        return entry

    def sync(self, remote=None, start=None):
        memory = self.memory
        if start:
            memory = Memory(start, on_warning=self.project.warnings.append)
        return memory.sync(remote and str(remote))

    def texts(self):
        return sorted(entry.text for entry in self.memory.list())

    def write(self, file, content):
        path = self.store / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, file):
        return (self.store / file).read_text(encoding="utf-8")


@pytest.fixture
def bare(tmp_path):
    git(tmp_path, "init", "-q", "--bare", "-b", "trunk", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def a(tmp_path, monkeypatch):
    return Machine(tmp_path / "a", monkeypatch, "master")


@pytest.fixture
def b(tmp_path, monkeypatch):
    return Machine(tmp_path / "b", monkeypatch, "develop")


@pytest.fixture
def meet(a, b, bare):
    def meet():
        assert [machine.sync(bare).outcome for machine in (a, b, a)] == ["synced"] * 3

    return meet


def sent(bare):
    return git(bare, "ls-tree", "-r", "--name-only", "main").splitlines()


def test_two_homes_changed_offline_end_with_the_same_memory(a, b, bare, meet):
    old = a.save("The printer is on floor two")
    a.save("Staging login is in the vault", "private")
    a.save("This belongs to the team", "project")
    b.save("Lunch starts at noon")
    b.save("My branch is called spike", "private")
    meet()
    bare.rename(bare.with_name("away"))
    a.save("Invoices go out monthly")
    b.memory.forget(old.id)
    b.save("Parking needs a badge")
    assert [a.sync().outcome, b.sync().outcome] == ["offline", "offline"]
    bare.with_name("away").rename(bare)

    results = [machine.sync() for machine in (a, b, a, b)]

    assert [(r.sent, r.received) for r in results] == [(1, 0), (2, 1), (0, 2), (0, 0)]
    assert b.texts() == [
        "Invoices go out monthly",
        "Lunch starts at noon",
        "My branch is called spike",
        "Parking needs a badge",
        "Staging login is in the vault",
    ]
    assert a.texts() == [*b.texts(), "This belongs to the team"]
    assert git(bare, "branch", "--format=%(refname:short)") == "main\n"
    assert git(a.store, "status", "--porcelain") == ""
    assert a.project.git("rev-list", "--all") == ""


def test_only_memory_is_sent(a, bare):
    a.save("Lunch starts at noon")
    private = Path(a.save("My branch is called spike", "private").path).parent
    (private / ".gitignore").write_text("*\n")
    for file in ("set-aside/x.md", ".backups/x.zip", ".ab.memroute-tmp", "tool.py"):
        a.write(file, "litter")
    assert (a.store / "MEMORY.md").exists()

    a.sync(bare)

    inside = [
        f"projects/{private.name}/{f}" for f in (".gitattributes", "notes.md", "project.json")
    ]
    assert sent(bare) == [".gitattributes", "notes.md", *inside]


def test_a_first_run_needs_a_remote_and_creates_nothing(a):
    with pytest.raises(MemrouteError, match="memroute sync REMOTE"):
        a.sync()
    assert not a.store.exists()


def test_a_repository_of_the_users_own_just_works(a, b, bare):
    own = Project(a.store)
    a.write("notes.md", "- Lunch starts at noon\n")
    a.write("LICENSE", "Mine\n")
    a.write(".gitignore", "diary.md\n")
    own.commit()
    own.git("remote", "add", "origin", str(bare))
    own.git("push", "-q", "origin", "HEAD:trunk")
    a.write("diary.md", "- Not for the remote\n")
    b.save("Parking needs a badge")

    assert [r.outcome for r in (b.sync(bare), a.sync(), b.sync())] == ["synced"] * 3

    assert b.texts() == ["Lunch starts at noon", "Parking needs a badge"]
    assert "Parking needs a badge" in a.texts()
    assert b.read("LICENSE") == "Mine\n"
    assert git(bare, "branch", "--format=%(refname:short)") == "trunk\n"


def test_config_is_merged_key_by_key(a, b, meet):
    def config(patterns, lines, **more):
        moat = {"moat": {"detection_patterns": patterns}}
        return json.dumps({"categories": moat, "mine": lines, **more})

    a.write("config.json", config(["moat", "old"], 1))
    meet()
    a.write("config.json", config(["moat", "edge"], 2))
    b.write("config.json", config(["moat", "old", "lock-in"], 3, enabled=True))
    meet()

    merged = json.loads(config(["moat", "edge", "lock-in"], 2, enabled=True))
    assert json.loads(a.read("config.json")) == json.loads(b.read("config.json")) == merged
    (aside,) = (b.store / "set-aside").iterdir()
    assert json.loads(aside.read_text())["mine"] == 3
    assert any(str(aside) in warning for warning in b.project.warnings)


def test_broken_json_does_not_spread(a, b, meet):
    a.write("config.json", '{"enabled": true}')
    meet()
    a.write("config.json", '{"enabled": ')
    meet()

    assert (a.read("config.json"), b.read("config.json")) == ('{"enabled": ', '{"enabled": true}')


def test_two_wordings_of_a_note_stay_whole(a, b, meet):
    note = a.save(NOTE)
    meet()
    a.memory.edit(note.id, f"{NOTE} to staging")
    b.memory.edit(note.id, f"{NOTE} by hand")
    meet()

    assert a.texts() == b.texts() == [f"{NOTE} by hand", f"{NOTE} to staging"]


@pytest.mark.parametrize("text", ["Lunch starts at noon", NOTE])
@pytest.mark.parametrize(
    ("scope", "folder"), [("global", "shop"), ("private", "shop"), ("private", "")]
)
def test_both_machines_hear_of_an_entry_that_both_edited(a, b, meet, text, scope, folder):
    entry = a.save(text, scope)
    meet()
    a.memory.edit(entry.id, f"{text} on Monday")
    b.memory.edit(entry.id, f"{text} on Friday")

    for machine, is_told in ((a, False), (b, True), (a, True), (b, False)):
        machine.project.warnings.clear()
        machine.sync(start=machine.home / folder)
        told = [warning for warning in machine.project.warnings if entry.id in warning]
        assert len(told) == is_told
        for warning in told:
            (problem,) = machine.memory.check()
            assert warning == f"{problem.path}:{problem.line}: {problem.message}"


def test_a_note_forgotten_here_and_edited_there_stays_ended(a, b, meet):
    note = a.save(NOTE)
    meet()
    a.memory.forget(note.id)
    b.memory.edit(note.id, f"{NOTE} by hand")
    meet()

    assert a.texts() == b.texts() == []
    assert any("by hand" in path.read_text() for path in a.store.rglob("*.md"))


def test_the_later_automatic_handoff_wins_and_outlives_pruning(a, b, meet):
    file, other = (f"projects/p/handoffs/automatic/{name}.md" for name in "xy")

    def handoff(hour):
        return (
            f"---\nhandoff: s\ntimestamp: 2020-01-01T{hour}:00:00Z\nsession: s\n---\n\nAt {hour}\n"
        )

    for name in (file, other):
        a.write(name, handoff(10))
    meet()
    a.write(file, handoff(12))
    (a.store / other).unlink()
    for name in (file, other):
        b.write(name, handoff(11))
    meet()

    assert [m.read(f) for f in (file, other) for m in (a, b)] == [*map(handoff, (12, 12, 11, 11))]
    assert (b.store / file).stat().st_mtime == 1577880000


def test_utf16_is_merged_too(a, b, meet):
    a.write("mine.md", "- Café opens early\r\n".encode("utf-16"))
    meet()
    a.write("mine.md", "- Café opens early\r\n- Bins go out Monday\r\n".encode("utf-16"))
    b.write("mine.md", "- Café opens early\r\n- Doors lock at six\r\n".encode("utf-16"))
    meet()

    assert a.texts() == ["Bins go out Monday", "Café opens early", "Doors lock at six"]


def test_two_private_folders_for_one_project_become_one(a, b, meet):
    for machine, text in ((a, "Lunch starts at noon"), (b, "Parking needs a badge")):
        machine.project.git("remote", "remove", "origin")
        machine.save(text, "private")
        machine.project.git("remote", "add", "origin", SHOP)
    meet()
    assert len(list(a.store.glob("projects/*"))) == 2
    a.save("Bins go out Monday", "private")
    b.save("Doors lock at six", "private")
    meet()

    expected = ["Bins go out Monday", "Doors lock at six", "Lunch starts at noon"]
    assert a.texts() == b.texts() == [*expected, "Parking needs a badge"]


def test_a_lost_race_is_retried(a, b, bare, meet, monkeypatch):
    meet()
    a.save("Lunch starts at noon")
    b.save("Parking needs a badge")
    push = Repository.push

    def late(*arguments):
        monkeypatch.setattr(Repository, "push", push)
        b.sync()
        push(*arguments)

    monkeypatch.setattr(Repository, "push", late)

    assert a.sync().outcome == "synced"
    assert b.sync().received == 1
    assert a.texts() == b.texts() == ["Lunch starts at noon", "Parking needs a badge"]


def test_saves_go_on_while_the_remote_is_slow(a, bare, monkeypatch):
    fetch = Repository.fetch

    def slow(repository):
        with ThreadPoolExecutor() as pool:
            pool.submit(a.save, "Lunch starts at noon").result(timeout=50)
        return fetch(repository)

    monkeypatch.setattr(Repository, "fetch", slow)

    assert a.sync(bare).outcome == "synced"
    assert a.texts() == ["Lunch starts at noon"]


@pytest.mark.skipif(os.name == "nt", reason="the remote's hook is a shell script")
@pytest.mark.parametrize(
    ("script", "seconds", "outcome", "cause"),
    [
        ("echo over quota; exit 1", 60, "rejected", "over quota"),
        ("sleep 60", 5, "offline", "no answer"),
    ],
)
def test_a_remote_that_refuses_or_hangs_loses_nothing(
    a, bare, monkeypatch, script, seconds, outcome, cause
):
    hook = bare / "hooks" / "pre-receive"
    hook.write_text(f"#!/bin/sh\n{script}\n")
    hook.chmod(0o755)
    a.save("Lunch starts at noon")

    with monkeypatch.context() as patch:
        patch.setattr(memroute.project.git, "SECONDS", seconds)
        start, result = time.monotonic(), a.sync(bare)

    assert (result.outcome, cause in result.message) == (outcome, True)
    assert time.monotonic() - start < 60
    hook.unlink()
    assert a.sync().sent == 1


def test_a_password_in_the_remote_is_never_shown(a, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")  # so that git opens no connection

    result = a.sync("https://me:hunter2@git.example/memory.git")

    assert (result.outcome, result.remote) == ("offline", "https://git.example/memory.git")
    assert "hunter2" not in result.message


def test_an_enclosing_repository_is_left_alone_even_from_its_hook(a, bare, monkeypatch):
    dotfiles = Project(a.home / "dotfiles")
    (dotfiles.root / "profile").write_text("export A=1\n")
    dotfiles.commit()
    a.store = dotfiles.root / "memory"
    a.save("Lunch starts at noon")
    looks = [("status", "--porcelain", "-uall"), ("log", "--all"), ("remote",)]
    before = [dotfiles.git(*look) for look in looks]

    with monkeypatch.context() as hook:
        hook.setenv("GIT_DIR", str(dotfiles.root / ".git"))
        hook.setenv("GIT_INDEX_FILE", str(dotfiles.root / ".git" / "index"))
        hook.setenv("GIT_WORK_TREE", str(dotfiles.root))
        assert [a.sync(bare).sent, a.sync().sent] == [1, 0]

    assert sent(bare) == [".gitattributes", "notes.md"]
    assert [dotfiles.git(*look) for look in looks] == before


def test_a_projects_repository_is_refused_as_the_remote(a, bare, project):
    (project.root / "app.py").write_text("print(1)\n")
    project.commit()
    project.git("push", "-q", str(bare), "main")
    a.save("Lunch starts at noon", "private")

    with pytest.raises(MemrouteError, match=r"more than memory \(app.py\)"):
        a.sync(bare)
    with pytest.raises(MemrouteError, match="this project's own repository"):
        a.sync(a.project.root)

    assert sent(bare) == ["app.py"]
    assert git(a.store, "remote") == ""


def test_a_git_filter_is_not_bypassed(a, bare):
    a.write(".gitattributes", "*.md filter=crypt\n")
    a.save("Lunch starts at noon")

    with pytest.raises(MemrouteError, match="git filter"):
        a.sync(bare)


def test_links_survive_and_a_dangling_one_deletes_nothing(a, b, meet):
    (a.home / "real").mkdir()
    a.store.symlink_to(a.home / "real")
    target = a.home / "elsewhere.md"
    target.write_text("- Lunch starts at noon\n")
    (a.store / "notes.md").symlink_to(target)
    meet()
    b.save("Parking needs a badge")
    meet()
    assert (a.store / "notes.md").is_symlink()
    assert "Parking needs a badge" in target.read_text()

    target.unlink()
    meet()

    assert b.texts() == ["Lunch starts at noon", "Parking needs a badge"]


def test_the_command(project, bare):
    project.run("remember", "--global", "Lunch starts at noon")

    offline = project.run("sync", "--remote", "../missing.git", status=1)

    assert "Nothing is lost" in offline.stderr
    assert project.json("sync", status=1)["outcome"] == "offline"
    assert "sent 1 file, received 0" in project.run("sync", "../remote.git").stdout
    assert project.run("sync").stdout == f"Already in step with {bare}.\n"
