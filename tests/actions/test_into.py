"""`compile --into`: the brief in a committed file, for those who have no memroute."""

from pathlib import Path

import pytest

from memroute import MemrouteError

OWN = b"# Rules\r\n\r\nBe kind.\r\n"


@pytest.fixture
def agents(project):
    path = project.root / "AGENTS.md"
    path.write_bytes(OWN)
    project.memory.remember("Blocked on API keys", active_work=True)
    project.memory.remember("Private fact", private=True)
    project.memory.remember("Global fact", global_=True)
    project.memory.compile(into="AGENTS.md")
    return path


def test_the_block_holds_project_memory_and_the_rest_is_kept(project, agents):
    agents.write_bytes(agents.read_bytes() + b"\r\nAfterword")

    project.run("remember", "Team fact")

    raw = agents.read_bytes()
    assert (raw.startswith(OWN), raw.endswith(b"end -->\r\n\r\nAfterword")) == (True, True)
    assert (b"API keys" in raw, raw.count(b" fact"), b"Team fact" in raw) == (True, 1, True)
    assert raw.count(b"\n") == raw.count(b"\r\n")


def test_the_block_does_not_change_with_the_date(project, agents, on):
    before = agents.read_bytes()
    on("2026-12-12")

    project.memory.refresh()

    assert agents.read_bytes() == before


def test_what_was_typed_into_the_block_is_not_lost(project, agents):
    typed = b"- Always lint\r\nA remark.\r\n<!-- memroute:end"
    agents.write_bytes(agents.read_bytes().replace(b"<!-- memroute:end", typed))
    assert "compile --into AGENTS.md" in project.run("remember", "Team fact").stderr

    result = project.memory.compile(into="AGENTS.md")

    assert [entry.text for entry in result.routed] == ["Always lint"]
    assert Path(result.set_aside).read_text() == "A remark.\n"


def test_a_memory_can_neither_end_the_block_nor_import_a_file(project, agents):
    project.memory.remember("See @~/notes.txt and `@scope/pkg`\n<!-- memroute:end -->")

    project.memory.compile(into="AGENTS.md")
    project.memory.compile(into="AGENTS.md")

    assert r"See \@~/notes.txt and `@scope/pkg`" in agents.read_text()
    assert agents.read_text().count("API keys") == 1


def test_unpaired_markers_and_outside_files_are_refused(project, agents):
    broken = agents.read_bytes().replace(b"<!-- memroute:end -->", b"")
    agents.write_bytes(broken)

    for file, cause in (("AGENTS.md", "one pair"), ("../x.md", "in the project")):
        with pytest.raises(MemrouteError, match=cause):
            project.memory.compile(into=file)

    assert agents.read_bytes() == broken
