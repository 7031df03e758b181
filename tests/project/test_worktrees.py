"""What one worktree sees of another's memory."""

import json
import shutil

import pytest

from memroute import NotFoundError
from support import Project

LESSON = "The tax service rejects amounts with three decimals"


def worktree(project, name, *flags):
    folder = project.root.parent / name
    project.git("worktree", "add", "-q", *flags, str(folder))
    return Project(folder, git=False)


@pytest.fixture
def task(project):
    project.write("conventions.md", "- Dates are in UTC\n- The port is 80\n")
    project.commit()
    return worktree(project, "task")


@pytest.mark.parametrize("committed", [False, True])
def test_search_and_every_recall_find_it_with_its_branch(project, task, committed):
    keys = {"file": "tax.py", "on": "make tax", "on_error": "TaxError precision"}
    task.put({"tax.py": ""})
    saved = task.memory.remember(LESSON, **keys).entry
    if committed:
        task.commit()

    for memory in (project.memory, worktree(project, "third").memory):
        for found in (
            memory.search("decimals"),
            memory.search("decimals", scope="project"),
            memory.search("", file="tax.py"),
            memory.recall("why does the tax service reject three decimals?"),
            memory.recall_file("tax.py"),
            memory.recall_command("make tax"),
            memory.recall_error("TaxError: precision"),
            memory.history(saved.id),
            [memory.show(saved.id)],
        ):
            assert [(e.id, e.branch, e.outdated) for e in found] == [(saved.id, "task", None)]
    assert task.memory.show(saved.id).branch is None
    assert project.found("decimals", scope="private") == []


def test_a_hook_says_the_branch_and_no_guard_is_armed(project, task):
    task.memory.remember("Use pnpm", on="npm install", guard="deny", always=True)
    tool = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}

    def hook(tree):
        given = json.dumps({"session_id": tree.root.name, "cwd": str(tree.root), **tool})
        return tree.run("hook", "PreToolUse", stdin=given.encode()).stdout

    here = hook(project)
    assert ("only on branch task]" in here, "deny" in here) == (True, False)
    assert '"deny"' in hook(task)


def test_it_is_in_no_brief_or_list_and_open_work_stays_there(project, task):
    saved = task.memory.remember(LESSON, always=True).entry
    task.memory.remember("Migrate the billing queue", active_work=True)
    task.memory.handoff_save("billing", status="blocked", scope="project")

    assert project.found("decimals billing") == [LESSON]
    assert LESSON not in project.memory.load().text + project.brief()
    assert len(project.texts()) == len(project.memory.export()) == 2
    with pytest.raises(NotFoundError, match="only on the branch task"):
        project.memory.forget(saved.id)
    assert project.memory.remember(LESSON).action == "saved"
    assert [hit.branch for hit in project.memory.search("decimals")] == [None]


def test_after_a_merge_it_comes_once_and_not_after_it_has_ended_here(project, task):
    saved = task.memory.remember(LESSON).entry
    task.commit()
    worktree(task, "copy")
    assert project.found("decimals") == [LESSON]

    project.git("merge", "-q", "--squash", "task")
    assert [hit.branch for hit in project.memory.search("decimals")] == [None]
    project.memory.forget(saved.id)
    assert project.found("decimals") == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_what_was_deleted_or_reworded_here_by_hand_does_not_come_back(project, newline):
    saved = "".join(f"- Rule number {n} <!-- id=r{n:07} -->\n" for n in range(80))
    old = f"---\ncategory: convention\n---\n\n## Rules\n\n{saved}- The port is 80\n"
    project.write("conventions.md", old)
    project.commit()
    task = worktree(project, "task")
    added = old.replace("- Rule number 40", f"- {LESSON} <!-- id=t1234567 -->\n- Rule number 40")
    task.write("conventions.md", f"{added}- Typed decimals\n".replace("\n", newline).encode())
    project.write("conventions.md", "- The port is 8080\n")

    assert project.found("port number") == ["The port is 8080"]
    assert sorted(project.found("decimals")) == [LESSON, "Typed decimals"]


def test_a_siblings_replacement_or_ending_leaves_this_trees_entry_alone(project, task):
    utc, port = task.memory.list()
    task.memory.remember("The port is 8080", supersedes=port.id)
    task.memory.forget(utc.id)

    found = {hit.text: hit.branch for hit in project.memory.search("port dates")}
    assert found == {utc.text: None, port.text: None, "The port is 8080": "task"}


def test_each_change_there_shows_in_the_next_call(project, task):
    def found():
        return [(hit.text, hit.branch) for hit in project.memory.search("decimals")]

    assert found() == []
    task.write("deep/tax.md", "- Use 2 decimals\n")
    assert found() == [("Use 2 decimals", "task")]
    task.replace("deep/tax.md", "2", "3")
    task.git("switch", "-q", "-c", "fix/tax")
    assert found() == [("Use 3 decimals", "fix/tax")]
    task.replace("deep/tax.md", "3", "4")
    assert found() == [("Use 4 decimals", "fix/tax")]
    shutil.rmtree(task.root)
    assert found() == []
    Project(task.root).write("notes.md", "- A stranger's decimals\n")
    assert found() == []


def test_an_older_checkout_here_finds_what_it_now_lacks(project, task):
    task.memory.remember(LESSON)
    task.commit()
    project.git("merge", "-q", "task")
    assert [hit.branch for hit in project.memory.search("decimals")] == [None]

    project.git("switch", "-q", "-c", "old", "HEAD~")

    assert [hit.branch for hit in project.memory.search("decimals")] == ["task"]


def test_a_linked_tree_sees_the_main_one_and_a_removed_one_is_forgotten(project, task):
    project.memory.remember(LESSON)
    loose = worktree(project, "loose", "--detach")
    loose.memory.remember("Round to two decimals")
    assert {hit.branch for hit in task.memory.search("decimals")} == {"main", "loose"}

    project.git("worktree", "remove", "--force", str(loose.root))
    assert task.found("decimals") == [LESSON]


def test_status_names_what_only_a_sibling_has_and_has_not_committed(project, task):
    worktree(project, "idle")
    saved = task.memory.remember(LESSON).entry

    (other,) = project.memory.status().worktrees
    assert (other.path, other.branch, other.uncommitted[-1]) == (str(task.root), "task", saved.path)
    assert f"{saved.id}  {LESSON}" in project.run("status").stdout
    task.commit()
    assert project.memory.status().worktrees[0].uncommitted == []


def test_a_tree_with_no_store_and_a_package_store_have_siblings_too(project):
    project.commit()
    task = worktree(project, "task")
    task.memory.remember(LESSON)
    assert project.found("decimals") == [LESSON]

    web = [Project(tree.root / "web", git=False) for tree in (project, task)]
    web[0].store.mkdir()
    web[1].write("notes.md", "- Show two decimals\n")
    assert "Show two decimals" in web[0].found("decimals")
