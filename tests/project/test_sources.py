"""`sources`: files of the project that are searched where they lie, and never written."""

import pytest

from memroute import MemrouteError

ADR = "# ADR-1: Queues\n\n## Context\n\nSpikes.\n\n## Decision\n\nUse pelican queues.\n"


@pytest.fixture
def docs(project):
    folder = project.root / "docs" / "adr"
    folder.mkdir(parents=True)
    (folder / "0001.md").write_text(ADR)
    (project.root / "docs" / "other.md").write_text("- pelican elsewhere\n")
    (project.root / "TODO.md").write_text("- [x] feed the pelican\n")
    project.write("config.json", {"sources": ["docs/adr/", "TODO.md"]})
    return folder


def test_sources_are_searched_fresh_and_stay_out_of_the_brief(project, docs):
    hits = project.memory.search("pelican", scope="project")

    assert sorted(hit.path for hit in hits) == [
        str(project.root / "TODO.md"),
        str(docs / "0001.md"),
    ]
    assert "pelican" not in project.memory.load().text + project.brief()
    (docs / "0001.md").write_text(ADR.replace("pelican", "heron"))
    assert len(project.found("heron")) == 1


def test_no_command_writes_to_a_source(project, docs):
    project.commit()
    memory = project.memory
    entry = memory.search("queues")[0]

    for change in (
        lambda: memory.forget(entry.id),
        lambda: memory.forget(entry.id, purge=True),
        lambda: memory.edit(entry.id, "Other words"),
        lambda: memory.move(entry.id, category="lesson"),
        lambda: memory.remember("Use herons", supersedes=entry.id),
    ):
        with pytest.raises(MemrouteError, match="never written"):
            change()
    memory.tidy()

    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("source", ["../outside", "ABSOLUTE", "link", "link/secret.md", "missing"])
def test_a_source_outside_the_project_is_named_and_not_read(project, tmp_path, source):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "secret.md").write_text("- pelican\n")
    (project.root / "link").symlink_to(tmp_path / "outside")
    project.write(
        "config.json", {"sources": [source.replace("ABSOLUTE", str(tmp_path / "outside"))]}
    )

    assert project.found("pelican") == []
    assert len(project.memory.check()) == 1
