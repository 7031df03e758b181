"""Writes are locked, atomic and durable, and touch only their own lines."""

import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from memroute import Memory, MemrouteError
from memroute.store.lock import locked
from support import COMMAND, TODAY, posix_only

HAND_FORMATTED = (
    "---\r\n# ours\r\npriority:   important\r\nversion: 1.10\r\n---\r\n\r\n# House rules  \r\n\r\n"
    "## Database\r\n*   Quote names\r\n    - even short ones\r\n\r\n\r\nA closing remark.\r\n"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_save_adds_one_line_to_a_hand_formatted_file(project, encoding):
    before = HAND_FORMATTED.replace("remark", "rémark")
    path = project.write("Conventions.MD", before.encode(encoding))
    path.chmod(0o640)

    entry = project.memory.remember("Always use prisma in the café").entry

    added = f"*   Always use prisma in the café <!-- id={entry.id} valid_from={TODAY} -->\r\n"
    assert path.read_bytes() == before.replace("ones\r\n", "ones\r\n" + added).encode(encoding)
    assert os.name == "nt" or stat.S_IMODE(path.stat().st_mode) == 0o640


def test_git_sees_that_line_and_nothing_else(project):
    project.write("conventions.md", HAND_FORMATTED.encode())
    project.commit()

    project.run("remember", "Always use prisma singleton")

    assert project.git("diff", "--numstat") == "1\t0\t.memory/conventions.md\n"
    changed = project.git("status", "--porcelain").splitlines()
    assert changed == [" M .memory/conventions.md", "?? .memory/.gitattributes"]


def test_a_save_keeps_the_bad_bytes_of_other_lines(project):
    path = project.write("notes.md", b"- caf\xe9\n")

    project.memory.remember("先备份", category="notes")

    assert path.read_bytes().startswith(b"- caf\xe9\n" + "\n## General\n\n- 先备份 ".encode())


def test_a_line_that_decoded_badly_is_never_written_back(project):
    project.write("notes.md", "- fine é\n".encode() + b"- bad \x81\n")
    before = project.snapshot()

    with pytest.raises(MemrouteError, match="line 2 is not valid"):
        project.memory.forget(project.memory.list()[1].id)

    assert project.snapshot() == before


def test_a_save_joins_none_of_the_authors_records(project):
    record = "# ADR-1: Queues\n\n## Context\n\nSpikes.\n\n## Decision\n\n- Use SQS"
    project.write("architecture-decisions.md", record)
    (before,) = project.memory.list()

    entry = project.memory.remember("Use step-graph", category="architecture").entry

    assert project.read("architecture-decisions.md").startswith(record + "\n\n## General\n\n- Use")
    assert project.memory.list() == [before, entry]


def test_a_write_starts_from_the_file_as_it_is_now(project):
    project.memory.remember("First thing", category="notes")
    project.write("notes.md", "")

    project.memory.remember("Second thing", category="notes")

    assert project.texts() == ["Second thing"]


def test_an_editors_save_in_mid_write_is_kept(project, monkeypatch):
    path = project.write("notes.md", "- old\n")
    fsync, edits = os.fsync, ["- old\n- typed meanwhile\n"]

    def edit_then_sync(descriptor):
        if edits:
            path.write_text(edits.pop())
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", edit_then_sync)
    project.memory.remember("saved thing", category="notes")

    assert project.texts() == ["old", "typed meanwhile", "saved thing"]


@posix_only
def test_the_file_and_its_folder_are_synced_around_the_rename(project, monkeypatch):
    project.write("notes.md", "- old\n")
    project.memory.remember("after today's backup", category="notes")
    steps, fsync, replace = [], os.fsync, os.replace

    def record_sync(descriptor):
        steps.append("folder" if stat.S_ISDIR(os.fstat(descriptor).st_mode) else "file")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", record_sync)
    monkeypatch.setattr(os, "replace", lambda *paths: (steps.append("rename"), replace(*paths)))
    project.memory.remember("saved thing", category="notes")

    assert steps == ["file", "rename", "folder"]


@pytest.mark.parametrize(("failures", "saved"), [(2, True), (99, False)])
def test_a_replace_that_is_refused_is_retried_briefly(project, monkeypatch, failures, saved):
    project.write("notes.md", "- old\n")
    replace, refusals = os.replace, iter(range(failures))

    def held_by_a_scanner(*paths):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(*paths)

    monkeypatch.setattr(os, "replace", held_by_a_scanner)
    if saved:
        project.memory.remember("new thing", category="notes")
    else:
        with pytest.raises(MemrouteError, match=r"notes\.md: Access is denied"):
            project.memory.remember("new thing", category="notes")

    assert project.texts() == ["old", "new thing"][: 1 + saved]
    assert {*os.listdir(project.store)} - {".gitattributes"} == {"notes.md"}


def test_a_failure_between_archive_and_file_is_undone(project, monkeypatch):
    entry = project.memory.remember("Some fact", category="notes").entry
    before, replace = project.snapshot(), os.replace

    def full_disk(source, target):
        if target == entry.path:
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", full_disk)
    with pytest.raises(MemrouteError, match="No space left"):
        project.memory.forget(entry.id)

    assert project.snapshot() == before


def test_a_leftover_temporary_file_is_ignored_then_removed(project):
    leftover = project.write(".abc.memroute-tmp", "- half a wri")
    assert project.texts() == []

    project.memory.remember("Some fact")

    assert not leftover.exists()


def test_a_linked_global_file_stays_a_link(project, tmp_path):
    real = tmp_path / "dotfiles.md"
    real.write_text("- I like tabs\n")
    (tmp_path / "global").mkdir()
    (tmp_path / "global" / "preferences.md").symlink_to(real)

    project.memory.remember("I prefer short replies", global_=True)

    assert (tmp_path / "global" / "preferences.md").is_symlink()
    assert "short replies" in real.read_text()


def test_a_project_cannot_link_a_save_out_of_itself(project, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text("untouched")
    project.store.mkdir()
    (project.store / "notes.md").symlink_to(outside)

    with pytest.raises(MemrouteError, match="links out of the project"):
        project.memory.remember("Some fact", category="notes")

    assert outside.read_text() == "untouched"


def test_threads_and_processes_saving_at_once_lose_nothing(project):
    processes = [
        subprocess.Popen(
            [*COMMAND, "remember", f"process fact {n}", "--category", "notes"],
            cwd=project.root,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        for n in range(8)
    ]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: project.memory.remember(f"fact {n}", category="notes"), range(40)))

    assert [(p.communicate()[1], p.returncode) for p in processes] == [(b"", 0)] * 8
    expected = [f"fact {n}" for n in range(40)] + [f"process fact {n}" for n in range(8)]
    assert sorted(project.texts()) == sorted(expected)
    untracked = project.git("status", "--porcelain", "-uall").split()[1::2]
    assert untracked == [".memory/.gitattributes", ".memory/notes.md"]


def test_the_lock_dies_with_its_holder(project):
    project.store.mkdir()
    hold = (
        "import sys; from memroute.store.lock import locked\n"
        "with locked([sys.argv[1]], 5): print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, project.store], **pipes) as holder:
        holder.stdout.readline()
        with ThreadPoolExecutor(1) as pool:
            save = pool.submit(project.memory.remember, "Some fact")
            with pytest.raises(TimeoutError):
                save.result(timeout=0.5)
            holder.kill()

            assert save.result().action == "saved"


def test_a_change_waits_only_for_the_stores_that_it_writes(project):
    everywhere = project.memory.remember("I like tabs", global_=True).entry
    memory = Memory(project.root, timeout=0.05)

    with locked([os.environ["MEMROUTE_HOME"]], timeout=1):
        entry = memory.remember("Fix the login page", active_work=True).entry
        memory.edit(entry.id, tag="login")
        memory.refresh()
        memory.done("login page")
        memory.handoff_save("login", remaining="Nothing")
        with pytest.raises(MemrouteError, match="another process has held"):
            memory.remember("We use spaces", supersedes=everywhere.id, scope="project")

    assert project.texts(all=True, scope="project") == ["Fix the login page"]
