"""`sources`: files of the project that are read where they lie, and never written."""

from pathlib import Path

import pytest

from memroute import Memory, MemrouteError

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


def test_sources_are_searched_fresh_and_briefed_but_not_compiled(project, docs):
    hits = project.memory.search("pelican", scope="project")

    assert sorted(hit.path for hit in hits) == [
        str(project.root / "TODO.md"),
        str(docs / "0001.md"),
    ]
    assert "pelican queues" in project.memory.load().text
    project.memory.compile(into="AGENTS.md")
    assert "pelican" not in project.brief() + (project.root / "AGENTS.md").read_text()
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
    ):
        with pytest.raises(MemrouteError, match=r"0001\.md:1 .*never written"):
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


RULE = "Invoices are numbered without gaps"


@pytest.fixture
def rule(project):
    project.put({".cursorrules": f"- {RULE}\n"})
    project.write("config.json", {"sources": [".cursorrules"]})
    return project.memory.list()[0]


def test_an_override_holds_until_it_is_forgotten(project, memory, rule):
    first = memory.remember("Invoices may skip numbers", supersedes=rule.id).entry
    second = memory.remember("Invoices get random numbers", supersedes=first.id).entry

    assert memory.show(rule.id).status == "superseded"
    assert project.texts() == project.found("invoices") == [second.text]
    assert RULE not in memory.load().text
    assert [entry.id for entry in memory.history(rule.id)] == [rule.id, first.id, second.id]
    memory.forget(second.id)
    assert project.texts() == [RULE]
    assert RULE in memory.load().text


def test_a_proposed_override_waits_for_approval(project, memory, rule):
    new = memory.remember(
        "Never number them", category="constraint", supersedes=rule.id, propose=True
    )

    assert memory.show(rule.id).status == "active"
    memory.approve(new.entry.id)
    assert memory.show(rule.id).status == "superseded"


def test_saving_what_a_source_says_points_to_it(project, memory, rule):
    again = memory.remember(f"{RULE}.")

    assert (again.action, again.entry.id) == ("repeated", rule.id)
    assert project.texts() == [RULE]
    assert memory.remember(RULE, file="billing.py").action == "saved"
    assert memory.remember(RULE, global_=True).action == "saved"


def test_a_bad_source_is_named_and_the_rest_work(project, memory):
    project.put({"big.md": "- word\n" * 300_000, "blob.md": bytes(range(256)) * 9})
    project.put({"rules/a.mdc": f"- {RULE}\n"})
    project.write("config.json", {"sources": ["big.md", "blob.md", "gone.md", "rules"]})

    assert RULE in memory.load().text
    assert "and 2 more" in project.warnings[0]
    assert {Path(problem.path).name for problem in memory.check()} == {
        "big.md",
        "blob.md",
        "gone.md",
    }


def test_the_private_configs_sources_are_private_and_may_lie_elsewhere(project, memory, rule):
    store = Path(memory.remember("My tenant is 17", private=True).entry.path).parent
    (Path.home() / "notes.md").write_text("- Lunch is at noon\n")
    project.put({"CLAUDE.local.md": "- My port is 8123\n"})
    (store / "config.json").write_text('{"sources": ["CLAUDE.local.md", "~/notes.md"]}')

    assert project.texts(scope="project") == [RULE]
    assert project.texts(scope="private")[1:] == ["My port is 8123", "Lunch is at noon"]
    assert memory.remember("My port is 8123").action == "saved"


def test_the_roots_sources_are_read_from_a_nested_project(project, rule):
    project.put({"web/.memory/config.json": '{"sources": ["a.md"]}', "web/a.md": "- Use Vite\n"})

    assert {entry.text for entry in Memory(project.root / "web").list()} == {RULE, "Use Vite"}
