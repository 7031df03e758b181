"""TOML and JSON frontmatter is read as YAML is, and is never rewritten."""

import pytest

from memroute import MemrouteError

BLOCKS = {
    "toml": '+++\n# by Hugo\nstatus = "draft"\n\ntags = ["db", "ops"]\ndate = 2026-03-04\n+++\n',
    "json": '{\n  "status": "draft",\n  "tags": ["db", "ops"],\n  "date": "2026-03-04"\n}\n',
    "compact": '{"status": "draft", "a": {"b": 1}\n,"tags": ["db", "ops"], "date": "2026-03-04"}\n',
    "one line": '{"status": "draft", "tags": ["db", "ops"], "date": "2026-03-04T10:00:00Z"}\n',
}
NOTES = {
    "TOML": '+++\nname = "n"\ndescription = "Gist"\n[metadata]\ntype = "user"\n+++\nBe brief.\n',
    "JSON": '{\n"name": "n", "description": "Gist", "metadata": {"type": "user"}\n}\nBe brief.\n',
}
any_block = pytest.mark.parametrize("block", BLOCKS.values(), ids=BLOCKS)


def stated(entry):
    return entry.text, entry.status, entry.tags, entry.valid_from


@any_block
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_its_keys_count_in_a_dropped_file(project, block, newline):
    project.write("x.md", f"{block}\n- Purple is fine\n".replace("\n", newline).encode())

    (entry,) = project.memory.list()

    assert stated(entry) == ("Purple is fine", "proposed", ["db", "ops"], "2026-03-04")
    assert entry.line == block.count("\n") + 2
    assert project.memory.check() == []


@any_block
def test_its_keys_count_in_an_import(project, tmp_path, block):
    (tmp_path / "x.md").write_text(f"{block}\n- Purple is fine\n")

    project.memory.import_(tmp_path / "x.md")

    (entry,) = project.memory.list()
    assert stated(entry) == ("Purple is fine", "proposed", ["db", "ops"], "2026-03-04")


@any_block
def test_the_bullets_under_it_can_be_changed(project, block):
    project.write("notes.md", f"{block}\n- one\n- two\n".encode())
    one, two = project.memory.list()

    project.memory.edit(one.id, "first")
    project.memory.forget(two.id)
    project.memory.remember("third", category="notes")

    assert project.read("notes.md").startswith(block)
    assert project.texts() == ["first", "third"]


@pytest.mark.parametrize("language", NOTES)
@pytest.mark.parametrize(
    "change",
    [
        lambda memory, entry_id: memory.edit(entry_id, "Be terse."),
        lambda memory, entry_id: memory.move(entry_id, category="lesson"),
        lambda memory, entry_id: memory.forget(entry_id),
    ],
)
def test_a_change_to_a_note_is_refused(project, language, change):
    project.write("x.md", NOTES[language])
    before = project.snapshot()
    (entry,) = project.memory.list()

    with pytest.raises(MemrouteError, match=rf"x\.md: its frontmatter is {language}"):
        change(project.memory, entry.id)

    assert (entry.text, entry.summary, entry.category) == ("Be brief.", "Gist", "preference")
    assert project.snapshot() == before


def test_an_exported_note_is_imported_into_another_scope(project, tmp_path):
    project.write("x.md", NOTES["TOML"])
    (tmp_path / "export.json").write_text(project.run("export").stdout)
    (project.store / "x.md").unlink()

    project.memory.import_(tmp_path / "export.json", scope="global")

    assert project.texts() == ["Be brief."]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("+++\nstatus = draft\n+++\n- kept\n", 1, "invalid TOML"),
        ('\n{\n"status": "draft",\n}\n- kept\n', 2, "invalid JSON"),
        ('+++\nstatus = "draft"\n\nkept\n', 1, "never closed"),
        ('+++\nstatus = "draft"\n- kept\n\n+++\n', 1, "never closed"),
        ('{\n"status": "draft"\n- kept\n', 1, "never closed"),
        (f"+++\na = {'[' * 5000}\n+++\n- kept\n", 1, "invalid TOML"),
        (f'+++\na = "{"x" * 70_000}"\n+++\n- kept\n', 1, "over the limit"),
        ('+++\ntitle = "x"\nstatus = "maybe"\n+++\n- kept\n', 3, "not one of"),
    ],
    ids=range(8),
)
def test_a_fault_is_named_and_the_body_is_still_read(project, content, line, cause):
    project.write("x.md", content.encode())

    (problem,) = project.memory.check()

    assert (problem.line, cause in problem.message) == (line, True), problem
    assert project.texts()[0] == "kept"


def test_an_import_warns_of_a_malformed_block(project, tmp_path):
    (tmp_path / "x.md").write_text("+++\nstatus = obsolete\n+++\n- Purple is fine\n")

    project.memory.import_(tmp_path / "x.md")

    assert any("invalid TOML" in warning for warning in project.warnings)


@pytest.mark.parametrize(
    "text",
    [
        "{% include header.md %}",
        "{{ title }}",
        "{\nbraces go on their own line\n}",
        '{"ok": true} is the only good reply',
        '{"a": 1}\n{"a": 2}',
        "+++\nNot a key\n+++",
        "+++ b/file.py",
    ],
)
def test_text_that_only_opens_like_it_is_text(project, text):
    project.write("x.md", f"{text}\n")

    assert project.texts() == [text]
    assert project.memory.check() == []
