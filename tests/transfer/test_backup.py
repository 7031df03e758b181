"""Backups of what git doesn't hold, and putting them back."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest

from memroute import Memory, MemrouteError
from support import Project


def members(made):
    with zipfile.ZipFile(made.path) as zipped:
        return sorted(name for name in zipped.namelist() if name.endswith(".md"))


def days(project):
    return [found.created[:10] for found in project.memory.backups()]


@pytest.fixture
def home(tmp_path):
    return tmp_path / "global"


def test_a_backup_holds_what_git_does_not(project, memory, home):
    project.write("lessons.md", "- Committed, so git has it\n")
    project.commit()
    for scope in ("project", "private", "global"):
        memory.remember(f"A fact for {scope}", category="notes", scope=scope)
    memory.refresh()

    made = project.memory.backup()

    assert members(made) == ["global/notes.md", "private/notes.md", "project/notes.md"]
    assert Path(made.path).parent == home / ".backups"
    assert os.name == "nt" or (home / ".backups").stat().st_mode & 0o777 == 0o700
    assert project.memory.backups()[0] == made


def test_nothing_is_created_where_git_holds_everything(project, memory, home):
    project.write("notes.md", "- Committed\n")
    project.commit()

    memory.compile()  # like every write, it makes the day's backup first

    assert not home.exists()
    with pytest.raises(MemrouteError, match="nothing to back up"):
        memory.backup()


def test_a_day_that_needed_no_backup_is_not_looked_at_again(project, memory):
    project.write("notes.md", "- Committed\n")
    project.commit()

    memory.remember("The first fact of the day")
    memory.remember("Lunch starts at noon")

    assert memory.backups() == []


def test_one_a_day_the_last_seven_and_none_without_a_change(project, memory, tmp_path, on):
    quiet = Project(tmp_path / "other" / "shop", git=False)
    quiet.write("notes.md", "- Rarely touched\n")
    quiet.memory.compile()
    for day in range(10, 20):
        on(f"2026-12-{day}")
        for hour in (9, 17):
            project.write("notes.md", f"- Day {day}, hour {hour}\n")
            memory.compile()
    for day in (20, 21):
        on(f"2026-12-{day}")
        memory.compile()

    assert days(project) == [f"2026-12-{day}" for day in range(20, 13, -1)]
    assert days(quiet) == ["2026-12-01"]


def test_a_deleted_cache_brings_no_second_backup(project, memory, tmp_path):
    project.write("notes.md", "- A fact\n")
    memory.remember("Lunch starts at noon")
    shutil.rmtree(tmp_path / "cache")

    memory.remember("Parking needs a badge")

    assert len(memory.backups()) == 1


def test_a_daily_backup_that_fails_only_warns(project, memory, home):
    project.write("notes.md", "- A fact\n")
    home.mkdir()
    (home / ".backups").write_text("in the way")

    assert memory.remember("Lunch starts at noon").action == "saved"

    assert "today's backup was not made" in project.warnings[0]


def test_a_restore_keeps_newer_files_and_can_be_undone(project):
    notes = project.write("notes.md", "- As it was\n")
    made = project.memory.backup()
    project.write("notes.md", "- As it became\n")
    project.write("lessons.md", "- Newer\n")

    restored = project.memory.restore()

    assert (restored.backup, restored.paths) == (made, [str(notes)])
    assert sorted(project.texts()) == ["As it was", "Newer"]
    again = project.memory.restore()
    assert (again.backup, again.saved, again.paths) == (made, None, [])
    project.memory.restore(restored.saved.name)
    assert sorted(project.texts()) == ["As it became", "Newer"]


def test_lost_stores_come_back_from_a_path(project, memory, home, tmp_path):
    for scope in ("project", "private", "global"):
        memory.remember(f"A fact for {scope}", category="notes", scope=scope)
    before = project.texts()
    copy = shutil.copy(project.memory.backup().path, tmp_path / "copy.zip")
    shutil.rmtree(home)
    shutil.rmtree(project.store)

    project.memory.restore(str(copy))

    assert project.texts() == before


def test_a_moved_project_finds_its_backups(project, tmp_path):
    project.git("remote", "add", "origin", "https://git.example/team/shop.git")
    project.write("notes.md", "- Never committed\n")
    project.memory.backup()
    shutil.rmtree(project.store)
    moved = Project(project.root.rename(tmp_path / "moved"), git=False)

    moved.memory.restore()

    assert moved.texts() == ["Never committed"]


def test_another_projects_files_are_never_touched(project, memory, tmp_path):
    for scope in ("project", "private"):
        memory.remember(f"A fact for {scope}", category="notes", scope=scope)
    made = project.memory.backup()
    shutil.rmtree(project.store)
    other = Project(tmp_path / "other")

    assert other.memory.restore(made.name).paths == []

    assert not project.store.exists()
    assert other.texts() == []
    assert "of another project" in other.warnings[0]
    with pytest.raises(MemrouteError, match="no backup to restore"):
        other.memory.restore()


@pytest.mark.parametrize(
    "name", ["project/../x.md", "project//x.md", "/x.md", "project/.git/x.md", "project/run.sh"]
)
def test_a_member_outside_the_stores_is_refused_by_name(project, name):
    project.write("notes.md", "- As it was\n")
    with zipfile.ZipFile(project.memory.backup().path, "a") as zipped:
        zipped.writestr(name, "- Planted\n")
    project.write("notes.md", "- As it became\n")

    with pytest.raises(MemrouteError, match=name):
        project.memory.restore()

    assert project.texts() == ["As it became"]


def test_a_damaged_backup_is_refused_by_name(project):
    project.write("notes.md", "- A fact\n")
    made = project.memory.backup()
    Path(made.path).write_bytes(Path(made.path).read_bytes()[:60])

    with pytest.raises(MemrouteError, match=f"{made.name} is damaged"):
        project.memory.restore()
    assert project.memory.backups() == []
    assert made.name in project.warnings[0]


def test_links_out_of_a_project_are_neither_read_nor_written(project, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text("- Not the project's\n")
    notes = project.write("notes.md", "- A fact\n")
    (project.store / "link.md").symlink_to(outside)
    assert members(project.memory.backup()) == ["project/notes.md"]
    notes.unlink()
    notes.symlink_to(outside)

    with pytest.raises(MemrouteError, match="links out of the project"):
        project.memory.restore()

    assert outside.read_text() == "- Not the project's\n"


def test_a_purge_rewrites_only_the_backups_that_hold_the_text(project, memory):
    project.write("notes.md", "- Harmless\n")
    earlier = Path(memory.backup().path)
    untouched = earlier.read_bytes()
    project.write("notes.md", "- Harmless\n- The merger is off\n")
    project.write("notes/layoffs.md", "---\nid: n1aaaaaa\n---\nLayoffs start in May\n")
    made = memory.backup()

    for entry in memory.search("merger layoffs"):
        memory.forget(entry.id, purge=True)

    assert earlier.read_bytes() == untouched
    assert members(made) == ["project/notes.md"]
    shutil.rmtree(project.store)
    memory.restore(made.name)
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
