"""What memroute asks of git holds for the folder asked about, wherever the command was started."""

from support import Project


def test_a_git_hooks_environment_does_not_redirect_questions(project, tmp_path, monkeypatch):
    other = Project(tmp_path / "other")
    project.write("lessons.md", "- Committed\n")
    project.commit()
    notes = project.write("notes.md", "- Not committed\n")

    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")

    assert project.memory.status().stores[0].uncommitted == [str(notes)]
