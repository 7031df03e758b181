"""`forget --purge` leaves the text nowhere that memroute put it."""

import json
import zipfile

import pytest

from memroute.frontends.hooks.session import SessionLog
from memroute.hosted import HostedMemory
from memroute.hosts.claude_history import read_transcript
from support import line_with

SECRET = "The zanzibar door code"


def holders(folder):
    found = []
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        contents = [path.read_bytes()]
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as backup:
                contents += [backup.read(name) + name.encode() for name in backup.namelist()]
        if any(b"zanzibar" in content.lower() for content in [*contents, path.name.encode()]):
            found.append(path.name)
    return found


@pytest.mark.parametrize("text", [SECRET, f"{SECRET}\nis on the wall"])
@pytest.mark.parametrize("edited_brief", [False, True])
def test_the_text_is_gone_from_files_index_briefs_and_backups(
    project, tmp_path, text, edited_brief
):
    memory = project.memory
    entry = memory.remember(text, category="constraint").entry
    memory.remember("Another fact", category="constraint")
    memory.forget(entry.id, propose=True)
    memory.compile(into="AGENTS.md")
    project.write("MEMORY.md", project.brief() + "- Typed in\n" * edited_brief)
    memory.backup()
    assert len(holders(tmp_path)) >= 5

    project.run("forget", entry.id, "--purge", "--yes")

    assert holders(tmp_path) == []
    assert project.texts(all=True) == ["Another fact"]
    assert entry.id in line_with(project.read("archive/constraints.md"), f"id={entry.id}")
    assert ("Typed in" in project.read("MEMORY.md")) == edited_brief
    assert memory.forget(entry.id, purge=True).text == ""


def test_it_says_when_git_refuses_to_show_the_history(project):
    entry = project.memory.remember(SECRET).entry
    project.commit()
    project.git("config", "core.repositoryformatversion", "99")

    project.memory.forget(entry.id, purge=True)

    assert any("history couldn't be checked" in warning for warning in project.warnings)


def test_it_asks_first_and_says_if_git_still_has_the_text(project):
    entry = project.memory.remember(SECRET).entry
    project.commit()

    assert "--yes" in project.run("forget", entry.id, "--purge", status=1).stderr
    assert project.texts() == [SECRET]
    assert (
        "git history still has" in project.run("forget", entry.id, "--purge", stdin=b"y\n").stderr
    )
    assert project.texts(all=True) == []


def test_a_merge_does_not_bring_it_back(project):
    entry = project.memory.remember(SECRET, category="notes").entry
    before = project.read("notes.md")
    project.memory.forget(entry.id, purge=True)

    project.write("notes.md", before)

    assert project.texts(all=True) == []
    project.memory.tidy()
    assert holders(project.store) == []


def test_a_session_that_quotes_it_goes_too_and_other_entries_are_named(project, tmp_path):
    entry = project.memory.remember(SECRET, category="notes").entry
    transcript = tmp_path / "t.jsonl"
    transcript.write_text(json.dumps({"type": "user", "message": {"content": f"Note: {SECRET}"}}))
    HostedMemory(project.root).handoff_session("s1", read_transcript(str(transcript), 60))
    transcript.unlink()
    project.memory.refresh()

    project.run("forget", entry.id, "--purge", "--yes")
    assert holders(tmp_path) == []

    first, second = (project.memory.remember(SECRET + more).entry for more in ("", " changed"))
    assert second.id in project.run("forget", first.id, "--purge", "--yes").stderr


@pytest.mark.parametrize("reason", ["a copy of {}", "by {}", "purged"])
def test_a_purge_spares_an_entry_whose_reason_names_it(project, reason):
    memory = project.memory
    other = memory.remember("Invoices are numbered per year").entry
    secret = memory.remember(SECRET).entry
    memory.forget(other.id, reason=reason.format(secret.id))

    memory.forget(secret.id, purge=True)

    assert project.texts(all=True) == ["Invoices are numbered per year"]


def test_a_purge_reaches_a_context_that_waits_for_a_later_hook(project, tmp_path):
    entry = project.memory.remember(SECRET, category="notes").entry
    session = SessionLog("s1", "")
    session.hold(f"- {SECRET}")
    assert any(name.endswith(".json") for name in holders(tmp_path))

    project.memory.forget(entry.id, purge=True)

    assert (holders(tmp_path), session.take_held(lambda _: True)) == ([], [])
