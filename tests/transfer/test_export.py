import json
import os
import random
from pathlib import Path

import pytest

from support import Project

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
TEXTS = [
    "We use {} for the queue, not cron",
    "TODO: migrate {} to the new cluster",
    "Always lint {} before a commit",
    "{} ends with --> and <!-- id=x -->",
    "First line about {}\n\n```sh\n# make\n```\n",
    "[x] 日本語の {} #tagged",
    "  {} with\r\nodd\u2028space ",
]
FILES = {
    "conventions.md": "- Typed with no heading\n- Wrapped over\n  two lines\n",
    "active-work.md": "# Work\n\nA remark.\n\n## 2025-01-05\n\n- [ ] Ship it\n- [x] Plan it\n",
    "log/decisions.md": "# Log\n\n| Date | Decision |\n|---|---|\n| 2026-01-02 | Use gRPC |\n",
    "lessons.md": "# Lessons\r\n\r\n## Slow CI\r\n\r\n**Cause:** no cache\r\n**Fix:** add one\r\n",
    "tone.md": "---\nname: Tone\ndescription: Be brief\ntype: feedback\n---\nNo summaries.\n",
    "adr-7.md": "# ADR 7\n\n## Status\n\nSuperseded\n\n## Decision\n\nUse SOAP.\n",
    "relations.md": "- [[api]] USES [[redis]] <!-- id=r1aaaaaa ticket=OPS-7 -->\n",
}


def exported(project, scope=None):
    return project.memory.export(scope=scope)


def restore(project, rows, scope=None):
    path = project.root.parent / f"{project.root.name}.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return project.memory.import_(path, scope=scope)


def facts(entries):
    return [{**entry.to_dict(), "path": None, "line": None} for entry in entries]


def state(project):
    entries = sorted(project.memory.list(all=True), key=lambda entry: (entry.scope, entry.id))
    return facts(entries), [facts(project.memory.history(entry.id)) for entry in entries]


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """A project on another machine, where all three stores are empty."""

    def move():
        monkeypatch.setenv("MEMROUTE_HOME", str(tmp_path / "other-global"))
        return Project(tmp_path / "other")

    return move


def live_a_while(project, chance, on):
    memory = project.memory
    for file in chance.sample(sorted(FILES), 4):
        project.write(file, FILES[file].encode())
    for day in range(1, 29, 2):
        on(f"2026-12-{day:02}")
        text = chance.choice(TEXTS).format(f"part{chance.randrange(4)}")
        current = sorted(memory.list(), key=lambda e: (e.text, e.scope, e.category, e.agent or ""))
        old = chance.choice(current) if current else None
        step = chance.randrange(9) if old else 0
        if step < 4:
            memory.remember(
                text,
                scope=chance.choice(["project", "project", "private", "global"]),
                tag=chance.choice([None, "ops"]),
                agent=chance.choice([None, None, "reviewer"]),
                valid_until=chance.choice([None, None, "2026-12-28", "2027-01-20"]),
                propose=chance.random() < 0.2,
            )
        elif step == 4:
            start = chance.choice([None, "2027-01-10"])
            memory.remember(f"{text} again", supersedes=old.id, valid_from=start)
        elif step == 5:
            memory.forget(old.id, reason="no longer true")
        elif step == 6:
            memory.edit(old.id, f"{text} reworded")
        elif step == 7:
            memory.move(old.id, scope=chance.choice(["private", "global"]))
        else:
            memory.remember(old.text, scope=old.scope)


@pytest.mark.parametrize("seed", range(200 if os.environ.get("MEMROUTE_LONG_TESTS") else 10))
def test_an_export_imports_as_the_same_entries(project, elsewhere, on, seed):
    live_a_while(project, random.Random(seed), on)
    on("2027-02-01")
    later = state(project)
    on("2026-12-30")
    before, rows = state(project), exported(project)

    other = elsewhere()
    assert restore(other, rows).skipped == []
    assert state(other) == before
    assert restore(other, rows).known == len(rows)
    on("2027-02-01")
    assert state(other) == later


def test_a_row_has_the_entry_and_what_its_file_adds(project):
    line = '- Keep it small <!-- id=k1aaaaaa rev=3 valid_from=2026-01-02 ticket="OPS 7" -->'
    project.write("conventions.md", f"## Size\n\n{line}\n")
    assert exported(project) == [
        {
            **project.memory.show("k1aaaaaa").to_dict(),
            "memroute": 1,
            "rev": 3,
            "earlier": [],
            "scheduled": False,
            "proposes": None,
            "was": None,
            "on_request": False,
            "step": None,
            "source_line": None,
            "on": [],
            "on_error": [],
            "guard": None,
            "holds_while": None,
            "unknown": {"ticket": "OPS 7"},
            "file": "conventions.md",
            "note": False,
            "work": False,
            "dated": True,
        }
    ]


def test_unknown_keys_survive(project, elsewhere):
    line = '- Keep it small <!-- id=k1aaaaaa rev=3 valid_from=2026-01-02 ticket="OPS 7" -->'
    project.write("conventions.md", f"## Size\n\n{line}\n")
    rows, other = exported(project), elsewhere()
    restore(other, rows)
    assert line in other.read("conventions.md")


def test_a_handoff_travels_whole_under_its_name(project, elsewhere):
    saved = project.memory.handoff_save("login", remaining=["tests"], scope="project", mood="ok")
    file = Path(saved.path).relative_to(project.store).as_posix()
    rows, other = exported(project), elsewhere()
    restore(other, rows)
    assert other.read(file) == project.read(file)
    assert other.memory.handoff_show("login").remaining == ["tests"]


def test_entries_join_a_store_that_has_such_a_file(project, elsewhere):
    project.write("conventions.md", "## Style\n\n- Typed by hand, with no date\n")
    project.write("tone.md", FILES["tone.md"])
    before, rows, other = facts(project.memory.list()), exported(project), elsewhere()
    other.memory.remember("Name tests after behaviour", category="convention")
    other.write("tone.md", "Another file of that name.\n")
    assert facts(restore(other, rows).saved) == before
    assert other.read("tone.md") == "Another file of that name.\n"
    assert len(other.texts()) == 4


def test_a_row_that_was_taken_out_stays_out(project, elsewhere):
    project.write("conventions.md", "## Style\n\n- Share this rule\n- Not this rule\n")
    rows, other = exported(project), elsewhere()
    restore(other, rows[:1])
    assert other.texts() == ["Share this rule"]


def test_scope_narrows_an_export_and_redirects_an_import(project, elsewhere):
    project.memory.remember("The team uses tabs")
    mine = project.memory.remember("I like short answers", private=True).entry
    rows, other = exported(project, "private"), elsewhere()
    assert [(e.id, e.scope) for e in restore(other, rows, "global").saved] == [(mine.id, "global")]


@pytest.mark.parametrize("scope", [None, "project"])
def test_sources_stay_behind(project, scope):
    (project.root / "TODO.md").write_text("- Read where it lies\n")
    project.write("config.json", {"sources": ["TODO.md"]})
    project.write("notes.md", "- In the store\n")
    assert [row["text"] for row in exported(project, scope)] == ["In the store"]


@pytest.mark.parametrize("gap", [" ", "\t", "\n"])
def test_a_credential_under_an_unknown_key_is_refused(project, gap):
    row = {"memroute": 1, "id": "a1", "text": "x", "unknown": {"via": f"see{gap}{SECRET}"}}
    assert [problem.kind for problem in restore(project, [row]).skipped] == ["credential"]


def test_credentials_stay_masked(project, elsewhere):
    project.write("notes.md", f"- The token is {SECRET} <!-- id=t1aaaaaa via={SECRET} -->\n")
    project.write("db.md", f"---\nname: db\ndescription: x\nkey: {SECRET}\n---\nUse {SECRET}\n")
    rows = exported(project)
    assert SECRET not in json.dumps(rows)
    assert len(restore(elsewhere(), rows).saved) == 2


@pytest.mark.parametrize(
    "file", ["../out.md", "/out.md", "a/../../out.md", "..\\out.md", "C:out.md", "config.json"]
)
def test_no_name_leads_out_of_the_store(project, tmp_path, file):
    row = {"memroute": 1, "id": "a1", "text": "x", "file": file, "content": "- x <!-- id=a1 -->"}
    result = restore(project, [row])
    assert [problem.kind for problem in result.skipped] == ["malformed"]
    assert not project.store.exists() and not list(tmp_path.rglob("*out.md"))


@pytest.mark.parametrize("file", ["linked/out.md", "projects/other/out.md"])
def test_no_link_or_private_folder_is_written_through(project, tmp_path, file):
    (tmp_path / "global").mkdir()
    (tmp_path / "outside").mkdir()
    (tmp_path / "global" / "linked").symlink_to(tmp_path / "outside")
    row = {"memroute": 1, "id": "a1", "text": "x", "file": file, "content": "- x <!-- id=a1 -->"}
    [entry] = restore(project, [row], "global").saved
    assert entry.path == str(tmp_path / "global" / "notes.md")
    assert not list(tmp_path.rglob("out.md"))


def test_bad_rows_are_named_and_good_ones_kept(project):
    good = {"memroute": 1, "id": "a1", "text": "Kept", "category": "recipes"}
    bad = [{"memroute": 2}, {"valid_from": "soon"}, {"id": "a b"}, {"text": 7}, {"seen": [1]}]
    result = restore(project, [good, *({**good, **change} for change in bad)])
    assert [(entry.text, entry.category) for entry in result.saved] == [("Kept", "notes")]
    assert [problem.line for problem in result.skipped] == [2, 3, 4, 5, 6]
    assert "'recipes' is not in config.json" in project.warnings[0]


def test_a_later_version_is_named_and_changes_nothing(project):
    project.memory.remember("We deploy on Fridays")
    [row] = exported(project)
    result = restore(project, [{**row, "rev": 2, "text": "We deploy on Mondays"}])
    assert [problem.kind for problem in result.skipped] == ["changed"]
    assert project.texts() == ["We deploy on Fridays"]
