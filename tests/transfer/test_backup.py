"""Backups of what git doesn't hold, and putting them back."""

import os
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from memroute import Memory, MemrouteError
from memroute.store.workspace import Workspace
from memroute.transfer import backup
from support import Project


def call(job, project, *arguments):
    with closing(Workspace(str(project.root), project.warnings.append)) as workspace:
        return job(workspace, *arguments)


def members(made):
    with zipfile.ZipFile(made.path) as zipped:
        return sorted(name for name in zipped.namelist() if name.endswith(".md"))


def days(project):
    return [found.created[:10] for found in call(backup.backups, project)]


@pytest.fixture
def home(tmp_path):
    return tmp_path / "global"


def test_a_backup_holds_what_git_does_not(project, memory, home):
    project.write("lessons.md", "- Committed, so git has it\n")
    project.commit()
    for scope in ("project", "private", "global"):
        memory.remember(f"A fact for {scope}", category="notes", scope=scope)
    memory.refresh()

    made = call(backup.backup, project)

    assert members(made) == ["global/notes.md", "private/notes.md", "project/notes.md"]
    assert Path(made.path).parent == home / ".backups"
    assert os.name == "nt" or (home / ".backups").stat().st_mode & 0o777 == 0o700
    assert call(backup.backups, project)[0] == made


def test_nothing_is_created_where_git_holds_everything(project, home):
    assert not call(backup.is_due, project)
    project.write("notes.md", "- Committed\n")
    project.commit()

    call(backup.daily, project)

    assert not home.exists()
    assert not call(backup.is_due, project)
    with pytest.raises(MemrouteError, match="nothing to back up"):
        call(backup.backup, project)


def test_one_a_day_the_last_seven_and_none_without_a_change(project, tmp_path, on):
    quiet = Project(tmp_path / "other" / "shop", git=False)
    quiet.write("notes.md", "- Rarely touched\n")
    call(backup.daily, quiet)
    for day in range(10, 20):
        on(f"2026-12-{day}")
        for hour in (9, 17):
            project.write("notes.md", f"- Day {day}, hour {hour}\n")
            assert call(backup.is_due, project) == (hour == 9)
            call(backup.daily, project)
    for day in (20, 21):
        on(f"2026-12-{day}")
        call(backup.daily, project)

    assert days(project) == [f"2026-12-{day}" for day in range(20, 13, -1)]
    assert not call(backup.is_due, project)
    assert days(quiet) == ["2026-12-01"]


def test_a_deleted_cache_brings_no_second_backup(project, tmp_path):
    project.write("notes.md", "- A fact\n")
    call(backup.daily, project)
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)

    assert not call(backup.is_due, project)


def test_a_daily_backup_that_fails_only_warns(project, home):
    project.write("notes.md", "- A fact\n")
    home.mkdir()
    (home / ".backups").write_text("in the way")

    call(backup.daily, project)

    assert "today's backup was not made" in project.warnings[0]


def test_a_restore_keeps_newer_files_and_can_be_undone(project):
    notes = project.write("notes.md", "- As it was\n")
    made = call(backup.backup, project)
    project.write("notes.md", "- As it became\n")
    project.write("lessons.md", "- Newer\n")

    restored = call(backup.restore, project)

    assert (restored.backup, restored.paths) == (made, [str(notes)])
    assert sorted(project.texts()) == ["As it was", "Newer"]
    again = call(backup.restore, project)
    assert (again.backup, again.saved, again.paths) == (made, None, [])
    call(backup.restore, project, restored.saved.name)
    assert sorted(project.texts()) == ["As it became", "Newer"]


def test_lost_stores_come_back_from_a_path(project, memory, home, tmp_path):
    for scope in ("project", "private", "global"):
        memory.remember(f"A fact for {scope}", category="notes", scope=scope)
    before = project.texts()
    copy = shutil.copy(call(backup.backup, project).path, tmp_path / "copy.zip")
    shutil.rmtree(home)
    shutil.rmtree(project.store)

    call(backup.restore, project, str(copy))

    assert project.texts() == before


def test_a_moved_project_finds_its_backups(project, tmp_path):
    project.git("remote", "add", "origin", "https://git.example/team/shop.git")
    project.write("notes.md", "- Never committed\n")
    call(backup.backup, project)
    shutil.rmtree(project.store)
    moved = Project(project.root.rename(tmp_path / "moved"), git=False)

    call(backup.restore, moved)

    assert moved.texts() == ["Never committed"]


def test_another_projects_files_are_never_touched(project, memory, tmp_path):
    for scope in ("project", "private"):
        memory.remember(f"A fact for {scope}", category="notes", scope=scope)
    made = call(backup.backup, project)
    shutil.rmtree(project.store)
    other = Project(tmp_path / "other")

    assert call(backup.restore, other, made.name).paths == []

    assert not project.store.exists()
    assert other.texts() == []
    assert "of another project" in other.warnings[0]
    with pytest.raises(MemrouteError, match="no backup to restore"):
        call(backup.restore, other)


@pytest.mark.parametrize(
    "name", ["project/../x.md", "project//x.md", "/x.md", "project/.git/x.md", "project/run.sh"]
)
def test_a_member_outside_the_stores_is_refused_by_name(project, name):
    project.write("notes.md", "- As it was\n")
    with zipfile.ZipFile(call(backup.backup, project).path, "a") as zipped:
        zipped.writestr(name, "- Planted\n")
    project.write("notes.md", "- As it became\n")

    with pytest.raises(MemrouteError, match=name):
        call(backup.restore, project)

    assert project.texts() == ["As it became"]


def test_a_damaged_backup_is_refused_by_name(project):
    project.write("notes.md", "- A fact\n")
    made = call(backup.backup, project)
    Path(made.path).write_bytes(Path(made.path).read_bytes()[:60])

    with pytest.raises(MemrouteError, match=f"{made.name} is damaged"):
        call(backup.restore, project)
    assert call(backup.backups, project) == []
    assert made.name in project.warnings[0]


def test_links_out_of_a_project_are_neither_read_nor_written(project, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text("- Not the project's\n")
    notes = project.write("notes.md", "- A fact\n")
    (project.store / "link.md").symlink_to(outside)
    assert members(call(backup.backup, project)) == ["project/notes.md"]
    notes.unlink()
    notes.symlink_to(outside)

    with pytest.raises(MemrouteError, match="links out of the project"):
        call(backup.restore, project)

    assert outside.read_text() == "- Not the project's\n"


def test_scrub_rewrites_the_backups_that_hold_the_text(project):
    project.write("notes.md", "- Harmless\n")
    call(backup.backup, project)
    project.write("notes.md", "- Harmless\n- Secret\n")
    project.write("notes/secret.md", "Secret\n")
    made = call(backup.backup, project)

    def change(store, file, raw):
        assert (store.scope, store.folder) == ("project", str(project.store))
        return None if file == "notes/secret.md" else raw.replace(b"- Secret\n", b"")

    assert call(backup.scrub, project, change) == 1

    assert members(made) == ["project/notes.md"]
    shutil.rmtree(project.store)
    call(backup.restore, project, made.name)
    assert project.snapshot() == {"notes.md": b"- Harmless\n"}


def test_the_commands(project):
    assert "no backup to restore" in project.run("restore", status=1).stderr
    project.write("notes.md", "- As it was\n")
    made = project.json("backup")
    project.write("notes.md", "- As it became\n")

    assert project.json("backup", "--list") == [made]
    assert "To undo: memroute restore 2026-12-01-" in project.run("restore").stdout
    assert project.texts() == ["As it was"]
    assert "--list" in project.run("restore", "nonesuch", status=1).stderr


def test_restore_names_the_newer_entries_that_it_drops(project):
    project.memory.remember("First note", category="notes")
    made = project.memory.backup()
    second = project.memory.remember("Second note", category="notes").entry

    project.memory.restore(made.name)

    assert (project.texts(), second.id in project.warnings[-1]) == (["First note"], True)


def test_a_short_timeout_does_not_switch_off_the_daily_backup(project):
    project.write("notes.md", "- Not in git\n")

    Memory(project.root, timeout=1).remember("Another fact")

    assert len(project.memory.backups()) == 1
