"""Saves that git or an editor took away are named, and can be brought back."""

import json
import shutil

import pytest

from memroute import NotFoundError
from support import Project

CENTS = "Prices are in cents"
NOTE = "To release:\n\n1. Tag it\n2. Push it"


def save(project, text, **options):
    return project.memory.remember(text, **{"category": "convention", **options}).entry


def lost(project):
    return [entry.text for entry in project.memory.status().lost]


def discard(project):
    project.git("checkout", "-q", ".")
    project.git("clean", "-qfd")


def worktree(project, name="task"):
    project.git("worktree", "add", "-q", str(project.root.parent / name), "-b", name)
    return Project(project.root.parent / name, git=False)


def placeless(entries):
    return sorted((entry.replace(line=0) for entry in entries), key=lambda entry: entry.id)


@pytest.fixture(autouse=True)
def base(project):
    entry = save(project, "Dates are in UTC")
    project.commit()
    return entry


def test_what_a_checkout_took_comes_back_as_it_was(project):
    memory = project.memory
    save(project, "Use pnpm for the frontend", on="npm install", guard="deny", tag="tools")
    save(project, "Index every foreign key in the database", always=True)
    save(project, "Fix the login page", category="active-work")
    memory.edit(save(project, CENTS).id, "Prices are in euro cents", file="src/tax.py")
    memory.edit(save(project, NOTE).id, NOTE.replace("Tag", "Sign"))
    memory.handoff_save("login", status="half done", scope="project")
    before = placeless(memory.list())
    discard(project)

    assert len(lost(project)) == 6
    assert "Prices are in euro cents" in project.run("status").stdout
    assert len(project.json("restore", "--lost")) == 6
    assert (placeless(memory.list()), lost(project), memory.check()) == (before, [], [])
    assert memory.handoff_show("login").status == "half done"
    assert project.run("restore", "--lost").stdout == "No save has been lost.\n"
    memory.undo()
    assert memory.undo().command == "restore"
    assert len(lost(project)) == 6


@pytest.mark.parametrize("scope", ["project", "private", "global"])
def test_a_stale_buffer_loses_nothing_in_any_scope(tmp_path, scope):
    plain = Project(tmp_path / "plain", git=False)
    path = plain.root / save(plain, "Ids are opaque", scope=scope).path
    buffer = path.read_text()
    entry = save(plain, CENTS, scope=scope)
    path.write_text(f"{buffer}- Weights are in grams\n")

    with pytest.raises(NotFoundError, match="restore --lost"):
        plain.memory.show(entry.id)
    assert [(e.id, e.scope) for e in plain.memory.restore_lost()] == [(entry.id, scope)]
    assert sorted(plain.texts()) == ["Ids are opaque", CENTS, "Weights are in grams"]


def test_a_save_is_lost_only_once_its_worktree_is_gone(project):
    task = worktree(project)
    save(task, CENTS, category="lesson")
    assert lost(project) == []
    project.git("worktree", "remove", "--force", str(task.root))

    assert lost(project) == lost(worktree(project, "other")) == [CENTS]
    assert [entry.path for entry in project.memory.restore_lost()] == [
        str(project.store / "lessons.md")
    ]


@pytest.mark.parametrize("text", [CENTS, NOTE])
@pytest.mark.parametrize("place", ["branch", "stash", "older stash", "history", "detached"])
def test_what_git_still_holds_is_not_lost(project, place, text):
    there = worktree(project) if place == "detached" else project
    save(there, text)
    if "stash" in place:
        project.git("stash", "-qu")
        if place == "older stash":
            project.put({"app.py": ""})
            project.git("stash", "-qu")
    else:
        there.git("checkout", "-q", *(["--detach"] if place == "detached" else ["-b", "side"]))
        there.commit()
        there.git(*(["checkout", "main"] if place == "branch" else ["rm", "-rq", ".memory"]))

    assert (text in project.texts(), lost(project)) == (False, [])


def test_what_was_taken_back_on_purpose_is_not_lost(project):
    memory = project.memory
    save(project, "Undone")
    memory.undo()
    memory.forget(save(project, "Forgotten").id)
    memory.forget(save(project, "Purged for good").id, purge=True)
    memory.move(save(project, "Made private").id, scope="private")
    save(project, "Soon over", valid_until="2026-11-30", valid_from="2026-11-01")
    save(project, CENTS)
    discard(project)
    save(project, CENTS, category="notes")
    backup = memory.backup()
    save(project, "Older than the backup", private=True)
    memory.restore(backup.name)

    assert lost(project) == []


def test_a_lost_rewording_and_a_lost_replacement_take_their_old_place(project, base):
    note, old = save(project, NOTE), save(project, CENTS)
    project.commit()
    project.memory.edit(base.id, "Dates are in CET")
    project.memory.edit(note.id, NOTE.replace("Tag", "Sign"))
    save(project, "Prices are decimals", supersedes=old.id)
    expected = sorted(project.texts())
    discard(project)

    project.replace("conventions.md", "in UTC", "in GMT")

    assert sorted(lost(project)) == expected
    project.memory.restore_lost()
    assert sorted(project.texts()) == expected
    assert {"Dates are in GMT", NOTE, CENTS} < set(project.texts(all=True))
    assert sorted(change.change for change in project.memory.log(since="HEAD")) == [
        *("added", "edited", "edited", "ended")
    ]


def test_a_shared_stores_own_repository_is_searched(project, tmp_path):
    platform = Project(tmp_path / "platform")
    save(platform, "Ids are opaque")
    platform.commit()
    (tmp_path / "global/config.json").write_text(json.dumps({"shared": {"p": str(platform.store)}}))
    save(project, CENTS, scope="p")
    platform.git("stash", "-q")
    assert lost(project) == []
    platform.git("stash", "drop")

    assert [(entry.text, entry.scope) for entry in project.memory.restore_lost()] == [
        (CENTS, "shared")
    ]


def test_an_id_or_a_key_given_to_a_typed_bullet_is_no_save(project):
    project.write("notes.md", "- The office is in Bern\n- Lunch is at noon,\n  but not on Friday\n")
    project.memory.tidy()
    project.memory.edit(project.memory.search("lunch")[0].id, tag="food")
    discard(project)

    assert lost(project) == []


def test_one_can_be_restored_forgotten_or_purged_by_its_id(project, tmp_path):
    kept, unwanted, secret = (save(project, t) for t in (CENTS, "Tabs", "The key is under the mat"))
    discard(project)

    assert "nowhere" in project.run("restore", "--lost", "nowhere", status=1).stderr
    project.run("restore", "--lost", kept.id)
    project.run("forget", unwanted.id)
    project.run("forget", secret.id, "--purge", stdin=b"y\n")

    assert (sorted(project.texts()), lost(project)) == (["Dates are in UTC", CENTS], [])
    assert "the mat" not in (tmp_path / "global/.journal/changes.jsonl").read_text()


def test_it_is_named_for_thirty_days(project, on):
    save(project, CENTS)
    discard(project)

    on("2026-12-31")
    assert lost(project) == [CENTS]
    on("2027-01-01")
    assert lost(project) == []


def test_a_deleted_clones_save_is_named_in_the_next_clone_and_no_other_project(project, tmp_path):
    first, second = project.clone(tmp_path / "first"), project.clone(tmp_path / "second")
    save(first, CENTS)
    assert lost(second) == []
    shutil.rmtree(first.root)

    assert (lost(second), lost(Project(first.root))) == ([CENTS], [])


def test_without_git_to_ask_nothing_is_called_lost(project):
    save(project, CENTS)
    project.git("stash", "-q")

    done = project.run("status", PATH="")

    assert ("can't tell whether" in done.stderr, "Lost saves" in done.stdout) == (True, False)
