"""`undo`: any one change goes back whole, and never at the cost of a later one."""

import contextlib
import os
import random
import shutil
from pathlib import Path

import pytest

from memroute import MemrouteError, NotFoundError
from memroute.model import limits
from support import Project

TYPED = """
    # Conventions

    ## Style

    - Indent with tabs
    - Wrap lines at 100 columns,
      unless they hold a link

    ## Tests

    - Name tests as sentences
    """
TEXTS = (
    "We use Redis for caching",
    "We use Memcached for caching",
    "Indent with tabs",
    "DONE: rename the menu",
    "Release steps:\n\n1. Tag it\n2. Push it",
    "Offset pagination caused timeouts",
)
ROUNDS = 192 if os.environ.get("MEMROUTE_LONG_TESTS") else 32


def furnish(project):
    """Give a project entries of each kind: typed, saved, notes, work, ended and proposed."""
    project.write("conventions.md", TYPED)
    project.write("active-work.md", b"- [ ] Rename the menu\r\n- [x] Pay the invoice\r\n")
    project.write("refunds.md", "---\ncategory: constraint\n---\nRefunds take 14 days.\n")
    project.write("wide.md", "- Prices are in cents\n- Ship on Fridays".encode("utf-16"))
    project.put({"CLAUDE.md": "- Never push to main\n- Run the linter first\n"})
    memory = project.memory
    old = memory.remember(TEXTS[0], category="architecture").entry
    memory.remember("We use Valkey for caching", supersedes=old.id, propose=True)
    memory.remember("Queues carry all mail", category="architecture", private=True, propose=True)
    memory.forget(memory.remember("Logs are kept for a year").entry.id)
    memory.backup()
    memory.remember("Answers should be short", private=True)
    memory.remember("Run ruff before a commit", category="convention")


def commands(memory, pick):
    """Each changing command, with arguments at random."""

    def an_id(**filters):
        found = sorted(memory.list(**filters), key=lambda entry: entry.text)
        return pick([entry for entry in found if entry.scope != "global"]).id

    scope = pick(["project", "private"])
    category = pick(["lesson", "notes", "convention", "architecture"])
    return [
        lambda: memory.remember(pick(TEXTS), scope=scope, propose=pick([True, False])),
        lambda: memory.remember(pick(TEXTS), supersedes=an_id()),
        lambda: memory.edit(an_id(), pick(TEXTS)),
        lambda: memory.edit(an_id(), tag="kept", always=True),
        lambda: memory.move(an_id(), scope=scope, category=category),
        lambda: memory.done("rename the menu"),
        lambda: memory.forget(an_id(all=True)),
        lambda: memory.reopen(an_id(all=True)),
        lambda: memory.approve(an_id(proposed=True)),
        lambda: memory.reject(an_id(proposed=True)),
        lambda: memory.link("checkout", "USES", "Stripe"),
        lambda: memory.handoff_save("checkout", remaining=["Retry"], scope=scope),
        lambda: memory.import_("CLAUDE.md", scope=scope),
        memory.adopt,
        memory.tidy,
        memory.restore,
    ]


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_any_one_command_and_undo_leave_the_same_entries_and_bytes(project, memory, seed):
    furnish(project)
    pick = random.Random(seed).choice
    choices = commands(memory, pick)
    entries, files = memory.list(all=True), project.snapshot()
    try:
        choices[seed % len(choices)]()
    except MemrouteError:  # a refused command is no change
        assert memory.list(all=True) == entries
        return

    memory.undo()

    assert (memory.list(all=True), project.snapshot()) == (entries, files)


@pytest.mark.parametrize("seed", range(ROUNDS // 2))
def test_undo_keeps_whatever_was_typed_since(project, memory, seed):
    def state():
        return sorted((e.text, e.heading or "", e.status, e.scope) for e in memory.list(all=True))

    furnish(project)
    before = state()
    choices = commands(memory, random.Random(seed).choice)[:11]
    try:
        choices[seed % len(choices)]()
    except MemrouteError:
        memory.remember(TEXTS[-1])
    for path in project.store.glob("**/*.md"):
        if b"\n- " in path.read_bytes() and path.name != "MEMORY.md":
            path.write_bytes(path.read_bytes() + b"\n## Later\n\n- Typed afterwards\n")
    typed = [row for row in state() if row[0] == "Typed afterwards"]

    memory.undo()

    assert typed
    assert state() == sorted(before + typed)


def test_undo_says_what_went_and_what_is_back_and_then_goes_further_back(project, memory):
    old = memory.remember("We use Redis for caching").entry
    new = memory.remember("We use Memcached for caching", supersedes=old.id).entry

    first = project.json("undo")
    second = project.run("undo").stdout

    assert first["command"] == "remember"
    assert [e["id"] for e in first["removed"] + first["restored"]] == [new.id, old.id]
    assert f"Removed: {old.id}  We use Redis" in second
    assert "Redis" not in project.read("MEMORY.md")
    assert "no change to undo" in project.run("undo", status=1).stderr


@pytest.mark.parametrize("scope", ["private", "global"])
def test_the_brief_of_an_emptied_store_forgets_too(project, scope):
    saved = project.json("remember", "Answers should be short", "--scope", scope)["entry"]

    project.run("undo")

    assert not any(
        b"short" in path.read_bytes() for path in Path(saved["path"]).parent.glob("*.md")
    )


@pytest.mark.parametrize(
    "text", ["We use Redis for caching", "We use Redis for caching\n\nAll day"]
)
def test_a_later_edit_by_hand_is_never_lost(project, memory, text):
    old = memory.remember("Queues carry all mail", category="lesson").entry
    path = Path(memory.remember(text, category="notes", supersedes=old.id).entry.path)
    path.write_bytes(path.read_bytes().replace(b"Redis", b"Redis 7"))
    files = project.snapshot()

    with pytest.raises(MemrouteError, match=f"{path.name} has changed since"):
        memory.undo()

    assert project.snapshot() == files


def test_a_line_typed_under_the_entry_is_not_handed_to_its_neighbour(project, memory):
    memory.remember("Prices are in cents", category="notes")
    memory.remember("Invoices are numbered", category="notes")
    project.write("notes.md", project.read("notes.md").encode() + b"  except for drafts\n")

    with pytest.raises(MemrouteError, match="changed since"):
        memory.undo()


def test_a_teammates_change_is_kept_or_stops_the_undo(project, memory, tmp_path):
    first = memory.remember("Prices are in cents", category="notes").entry
    memory.remember("Invoices are numbered", category="notes")
    project.commit()
    theirs = project.clone(tmp_path / "theirs")
    theirs.memory.edit(first.id, "Prices are in pence")
    theirs.memory.remember("Receipts are mailed", category="notes")
    theirs.commit()
    project.git("pull", "-q", str(theirs.root))

    memory.undo()
    with pytest.raises(MemrouteError, match="changed since"):
        memory.undo()

    assert project.texts() == ["Prices are in pence", "Receipts are mailed"]


def test_the_heading_that_a_later_entry_stands_under_stays(project, memory):
    memory.remember("Prices are in cents", category="notes")
    project.write("notes.md", project.read("notes.md").encode() + b"- Typed below it\n")
    typed = memory.list()[-1]

    memory.undo()

    assert [(e.text, e.heading) for e in memory.list()] == [(typed.text, typed.heading)]


def test_an_entry_that_git_has_put_back_is_not_doubled(project, memory):
    project.write("conventions.md", TYPED)
    project.commit()
    memory.forget(memory.list()[0].id)
    project.git("checkout", ".memory/conventions.md")

    with pytest.raises(MemrouteError, match="changed since"):
        memory.undo()


@pytest.mark.parametrize("text", ["Prices are in cents", "Prices:\n\nAll are in cents"])
def test_other_line_endings_are_no_later_change(project, memory, text):
    entry = memory.remember(text, category="notes").entry
    path = Path(entry.path)
    before = path.read_bytes()
    memory.edit(entry.id, text.replace("cents", "pence"))
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))

    memory.undo()

    assert path.read_bytes() == before.replace(b"\n", b"\r\n")


def test_undo_after_a_command_that_failed_takes_nothing_back(project):
    project.memory.remember("Makefiles use tabs")
    project.run("forget", "no such words", status=1)

    project.run("undo")

    assert project.texts() == ["Makefiles use tabs"]


def test_undo_after_a_command_that_changed_nothing_takes_nothing_back(project, memory):
    project.put({"CLAUDE.md": "- Never push to main\n"})
    memory.import_("CLAUDE.md")
    memory.import_("CLAUDE.md")

    assert "had changed nothing" in project.run("undo").stdout
    assert project.texts() == ["Never push to main"]


def test_reads_briefs_and_other_projects_are_not_my_last_change(project, memory, tmp_path):
    saved = memory.remember("Prices are in cents").entry
    memory.compile()
    memory.search("prices")
    other = Project(tmp_path / "other")
    other.memory.remember("Pallets are counted", global_=True)

    assert [entry.id for entry in memory.undo().removed] == [saved.id]
    assert project.texts() == ["Pallets are counted"]


def journal():
    return Path(os.environ["MEMROUTE_HOME"], ".journal", "changes.jsonl")


@pytest.mark.parametrize("text", ["The gate code is walrus", "Gate:\n\nThe code is walrus"])
def test_a_purge_reaches_every_wording_in_the_journal_and_is_for_good(memory, tmp_path, text):
    elsewhere = Project(tmp_path / "other").memory
    entry = elsewhere.remember(text, global_=True).entry
    elsewhere.edit(entry.id, text.replace("walrus", "narwhal"))
    elsewhere.edit(entry.id, text.replace("walrus", "dolphin"))
    memory.remember("Prices are in cents", global_=True)

    memory.forget(entry.id, purge=True)

    kept = journal().read_text()
    assert [word for word in ("walrus", "narwhal", "dolphin", "cents") if word in kept] == ["cents"]
    for place in (memory, elsewhere):
        with pytest.raises(MemrouteError, match="purge"):
            place.undo()


def test_the_journal_is_private_and_outlives_the_work_tree(project, memory):
    entry = memory.remember("Prices are in cents").entry
    line = project.read(Path(entry.path).name).splitlines()[entry.line - 1]
    shutil.rmtree(project.root)

    assert line in journal().read_text()
    assert os.name == "nt" or journal().parent.stat().st_mode & 0o077 == 0


def test_the_journal_is_bounded_and_keeps_the_latest(memory, monkeypatch):
    monkeypatch.setattr(limits, "JOURNAL_BYTES", 6000)
    for number in range(30):
        memory.remember(f"Shelf {number} holds screws", category="notes")
        assert journal().stat().st_size <= 6000

    with contextlib.suppress(NotFoundError):
        while True:
            memory.undo()

    left = [entry.text for entry in memory.list()]
    assert 0 < len(left) < 28
    assert left == [f"Shelf {number} holds screws" for number in range(len(left))]


def test_a_change_too_large_to_keep_says_so_and_shields_the_one_before(project, monkeypatch):
    monkeypatch.setattr(limits, "JOURNAL_BYTES", 6000)
    project.memory.remember("Prices are in cents")
    project.memory.remember("Stripe log. " * 400)

    with pytest.raises(MemrouteError, match="over the limit"):
        project.memory.undo()

    assert any("can't take this back" in warning for warning in project.warnings)


def test_a_damaged_line_of_the_journal_costs_that_line(project, memory):
    memory.remember("Prices are in cents")
    journal().write_bytes(journal().read_bytes() + b'\n[1]\n\xff\n{"patches":[]}\n{"id":"cut of')
    memory.remember("Invoices are numbered")

    memory.undo()
    memory.undo()

    assert project.texts() == []


def test_a_save_stands_when_the_journal_cannot_be_written(project, memory):
    journal().mkdir(parents=True)

    memory.remember("Prices are in cents")

    assert project.texts() == ["Prices are in cents"]
    assert any("won't know of this change" in warning for warning in project.warnings)
