import json
import textwrap
from pathlib import Path

import pytest

from memroute import MemrouteError
from memroute.markdown.markers import BEGIN, END
from support import TODAY, line_with

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
RULES = """
    # CLAUDE.md

    This file provides guidance to Claude Code.

    ## Testing

    - Always run the linter before
      you commit
    - Never mock the database in integration tests
    """
ENTITY = {"type": "entity", "name": "api", "entityType": "service", "observations": ["Runs on Fly"]}
RELATION = {"type": "relation", "from": "api", "to": "redis", "relationType": "dependsOn"}


def put(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).removeprefix("\n"), encoding="utf-8")
    return path


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def saved(result, *fields):
    return [tuple(getattr(entry, field) for field in fields) for entry in result.saved]


def skipped(result):
    return [(Path(problem.path).name, problem.line, problem.kind) for problem in result.skipped]


def files_under(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_instructions_keep_heading_and_source_and_lose_our_own_block(project):
    text = textwrap.dedent(RULES) + f"\n{BEGIN}\n- From the brief\n{END}\n"
    path = put(project.root, "CLAUDE.md", text)
    before = path.read_bytes()
    result = project.memory.import_("CLAUDE.md")
    assert result.formats == ["instructions"]
    assert saved(result, "text", "heading", "category", "scope") == [
        ("Always run the linter before you commit", "Testing", "convention", "project"),
        ("Never mock the database in integration tests", "Testing", "convention", "project"),
    ]
    assert skipped(result) == [("CLAUDE.md", 3, "filler"), ("CLAUDE.md", 11, "brief")]
    assert "source=CLAUDE.md" in line_with(project.read("conventions.md"), "Never mock")
    assert path.read_bytes() == before


def test_a_second_import_changes_nothing_and_brings_nothing_back(project):
    path = put(project.root, "AGENTS.md", RULES + "- Name branches after their ticket\n")
    first, second, third = project.memory.import_(path).saved
    project.memory.forget(first.id)
    project.memory.edit(second.id, "Mock nothing")
    project.memory.move(third.id, scope="private")
    before = project.snapshot()
    result = project.memory.import_(path)
    assert (result.saved, result.known) == ([], 3)
    assert project.snapshot() == before


def test_text_that_the_store_holds_is_known(project):
    project.memory.remember("never mock the database in integration tests.")
    result = project.memory.import_(put(project.root, "CLAUDE.md", RULES))
    assert (len(result.saved), result.known) == (1, 1)


def test_a_dry_run_creates_nothing_and_foresees_the_import(project, tmp_path):
    path = put(project.root, "CLAUDE.md", RULES)
    project.write("notes.md", "- Something else\n")
    before = files_under(tmp_path)
    foreseen = project.memory.import_(path, dry_run=True)
    assert files_under(tmp_path) == before
    fields = ("id", "text", "category", "path", "valid_from")
    assert saved(foreseen, *fields) == saved(project.memory.import_(path), *fields)


def test_the_hosts_memory_is_private_and_its_index_gives_way(project, tmp_path):
    folder = tmp_path / "claude" / "projects" / "-shop" / "memory"
    put(folder, "MEMORY.md", "- [Tone](tone.md) — be brief\n- [Lost](lost.md) — staging is slow\n")
    note = """
        ---
        name: Tone
        description: No summaries: the user reads diffs
        metadata:
          type: feedback
          modified: 2026-03-04T10:00:00Z
        ---
        Don't summarise.

        **Why:** they read the diff.
        """
    put(folder, "tone.md", note)
    result = project.memory.import_(folder)
    assert saved(result, "scope", "valid_from", "summary") == [
        ("private", TODAY, "Lost — staging is slow"),
        ("private", "2026-03-04", "No summaries: the user reads diffs"),
    ]
    assert result.saved[1].category == "preference"
    assert skipped(result) == [("MEMORY.md", 1, "index")]
    assert not project.store.exists()


def test_a_shared_store_learns_no_path_of_this_machine(project, tmp_path):
    project.memory.import_(put(tmp_path / "home" / "notes", "CLAUDE.md", RULES), scope="project")
    assert line_with(project.read("conventions.md"), "Never mock").endswith("source=CLAUDE.md -->")


def test_a_projects_root_gives_its_known_sources_only(project):
    for name in (
        *("CLAUDE.local.md", "web/AGENTS.md", "memory-bank/productContext.md"),
        *(".serena/memories/style.md", ".claude/agent-memory/reviewer/seen.md"),
        *("README.md", "docs/guide.md", "node_modules/x/CLAUDE.md"),
    ):
        put(project.root, name, f"- This sentence stands in {name}\n")
    result = project.memory.import_(".")
    assert {e.text.split()[-1]: (e.scope, e.agent) for e in result.saved} == {
        "CLAUDE.local.md": ("private", None),
        "web/AGENTS.md": ("project", None),
        "memory-bank/productContext.md": ("project", None),
        ".serena/memories/style.md": ("project", None),
        ".claude/agent-memory/reviewer/seen.md": ("project", "reviewer"),
    }
    assert result.saved[-1].files == ["web"]
    assert sorted(result.formats) == ["cline", "instructions", "markdown", "serena"]


def test_a_folder_accounts_for_every_file(project, tmp_path):
    folder = tmp_path / "old"
    put(folder, "a.md", f"- The deploy token is {SECRET}\n- Deploys take ten minutes\n")
    put(folder, "a.bak.md", "- Deploys take an hour\n")
    put(folder, "empty.md", "")
    put(folder, "logo.png", "x")
    (folder / "link.md").symlink_to(put(tmp_path, "outside.md", "- Not in the folder\n"))
    result = project.memory.import_(folder)
    assert saved(result, "text") == [("Deploys take ten minutes",)]
    assert [kind for _, _, kind in skipped(result)] == [
        "copy",
        "credential",
        "empty",
        "link",
        "unknown",
    ]
    assert SECRET not in repr(result)


def test_a_memory_banks_next_steps_are_open_work(project):
    text = "# Active Context\n\n## Next Steps\n\n- Add retries\n\n## Completed\n\n- Add login\n"
    result = project.memory.import_(put(project.root, "memory-bank/activeContext.md", text))
    assert saved(result, "text", "category", "status") == [
        ("Add retries", "active-work", "active"),
        ("Add login", "active-work", "done"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "# TODO\n\n" + "".join(f"- [ ] Build screen {n}\n" for n in range(13)),
        "# TODO\n\nLast updated: 2025-01-01\n\n- [ ] Build screen 1\n",
        "# Release checklist\n\n- [ ] Build screen 1\n",
    ],
)
def test_a_plan_or_checklist_is_no_open_work(project, text):
    result = project.memory.import_(put(project.root, "TODO.md", text))
    assert "[ ] Build screen 1" in project.texts()
    assert "active-work" not in {entry.category for entry in result.saved}


def test_a_list_of_versions_is_not_critical(project):
    text = "# Tech Context\n\n## Versions\n\n- Python 3.11\n- Node 22\n"
    result = project.memory.import_(put(project.root, "memory-bank/techContext.md", text))
    assert saved(result, "summary", "category") == [
        ("Versions: Python 3.11", "notes"),
        ("Versions: Node 22", "notes"),
    ]


def test_a_table_row_names_its_columns(project):
    text = "| Date | Decision | Why |\n|---|---|---|\n| 2026-01-02 | Use gRPC | speed |\n"
    assert saved(
        project.memory.import_(put(project.root, "decisions.md", text)), "text", "valid_from"
    ) == [("Date: 2026-01-02; Decision: Use gRPC; Why: speed", "2026-01-02")]


def test_basic_memory(project, tmp_path):
    note = """
        ---
        title: Search
        permalink: specs/search
        tags: [backend]
        ---
        ## Observations

        - [decision] Ranking uses BM25 #ranking
        - [fact] The index is rebuilt nightly

        ## Relations

        - depends_on [[Index Design]]
        """
    result = project.memory.import_(put(tmp_path, "search.md", note))
    assert saved(result, "text", "heading", "tags")[:2] == [
        ("Ranking uses BM25", "Search", ["backend", "ranking"]),
        ("The index is rebuilt nightly", "Search", ["backend", "fact"]),
    ]
    assert result.saved[0].category == "architecture"
    assert "- [[Search]] DEPENDS_ON [[Index Design]] <!--" in project.read("relations.md")


@pytest.mark.parametrize(
    ("line", "relation"),
    [
        ("depends_on [[Index]] (for ranking)", "DEPENDS_ON [[Index]] (for ranking)"),
        ("depends_on [[Index]] #core", "DEPENDS_ON [[Index]]"),
        ('"is part of" [[Index]]', "IS_PART_OF [[Index]]"),
    ],
)
def test_a_basic_memory_note_keeps_its_type_and_any_relation(project, tmp_path, line, relation):
    front = "---\ntitle: Search\npermalink: search\ntype: decision\n---\n"
    note = f"{front}- [fact] The index is rebuilt nightly\n- [bug] Accents are lost\n- {line}\n"

    fact, bug, link = project.memory.import_(put(tmp_path, "search.md", note)).saved

    assert (fact.category, bug.category, bug.tags) == ("architecture", "lesson", ["decision"])
    assert link.text == f"[[Search]] {relation}"
    assert [found.target for found in project.memory.graph("Search").relations] == ["Index"]


def test_decision_records_keep_status_date_and_chain(project):
    record = "# {}\n\nDate: {}\n\n## Status\n\n{}\n\n## Context\n\nLoad.\n\n## Decision\n\n{}\n"
    folder = project.root / "docs" / "adr"
    put(folder, "0001-a.md", record.format("1. DB", "2024-01-05", "Superseded by ADR-2", "MySQL."))
    put(folder, "0002-b.md", record.format("2. New DB", "2025-02-06", "Accepted", "Use Postgres."))
    put(folder, "0003-c.md", "---\nstatus: proposed\ndate: 2026-03-07\n---\n# Shard\n\nBy user.\n")
    put(folder, "template.md", record.format("Title", "", "", ""))
    result = project.memory.import_(folder)
    assert saved(result, "heading", "status", "valid_from", "ended") == [
        ("1. DB", "superseded", "2024-01-05", "2025-02-06"),
        ("2. New DB", "active", "2025-02-06", None),
        ("Shard", "proposed", "2026-03-07", None),
    ]
    old, new, _ = result.saved
    assert [entry.id for entry in project.memory.history(new.id)] == [old.id, new.id]
    assert new.summary.endswith("New DB: Decision: Use Postgres. Context: Load.")
    assert skipped(result) == [("template.md", 1, "filler")]


@pytest.mark.parametrize(
    "text",
    [
        lines(ENTITY, RELATION),
        "\ufeff" + lines({"type": "_aim"}, ENTITY, RELATION).replace("relationType", "relation"),
        json.dumps({"entities": [ENTITY], "relations": [RELATION]}, indent=2),
        json.dumps([ENTITY, RELATION]),
    ],
)
def test_the_mcp_graph_in_each_form(project, tmp_path, text):
    result = project.memory.import_(put(tmp_path, "memory.json", text))
    assert result.formats == ["mcp-graph"]
    assert saved(result, "summary", "tags") == [
        ("api (service): Runs on Fly", ["service"]),
        ("[[api]] DEPENDS_ON [[redis]]", []),
    ]


def test_one_observation_of_two_entities_is_two_memories(project, tmp_path):
    said = {**ENTITY, "observations": ["Runs on the shared cluster in Frankfurt"]}
    project.memory.import_(put(tmp_path, "a.jsonl", lines(said)))
    result = project.memory.import_(
        put(tmp_path, "a.jsonl", lines(said, {**said, "name": "worker"}))
    )
    assert (saved(result, "heading"), result.known) == ([("worker",)], 1)


def test_a_bad_line_costs_that_line(project, tmp_path):
    rest = lines({"type": "relation"}, 7, {"colour": "red"}, {"text": "\ud800"}, RELATION)
    result = project.memory.import_(
        put(tmp_path, "m.jsonl", lines(ENTITY) + '{"type": "ent\n' + rest)
    )
    assert len(result.saved) == 2
    assert [(line, kind) for _, line, kind in skipped(result)] == [
        *((2, "malformed"), (3, "malformed"), (4, "malformed"), (5, "unknown"), (6, "malformed"))
    ]


def test_opencode_takes_its_kind_from_the_files_name(project):
    record = {"content": "Nested folders need an export", "concepts": ["nuxt"], "files": ["a.ts"]}
    text = json.dumps([{**record, "createdAt": 1767312000000}, {"content": SECRET}], indent=1)
    put(project.root, ".opencode/memory/memory-lesson.json", text)
    result = project.memory.import_(".")
    assert result.formats == ["opencode"]
    assert saved(result, "category", "tags", "files", "valid_from") == [
        ("lesson", ["nuxt"], ["a.ts"], "2026-01-02")
    ]
    assert skipped(result) == [("memory-lesson.json", 12, "credential")]


def test_flat_records_keep_their_status(project, tmp_path):
    task = {"ts": "2026-11-28T15:50:00Z", "type": "todo"}
    rows = lines(
        {**task, "status": "open", "content": "Refresh tokens"},
        {**task, "status": "done", "content": "Upload chunks"},
        {"ts": "01/02/2026", "type": "decision", "status": "done", "content": "Chunks last 30 min"},
    )
    result = project.memory.import_(put(tmp_path, "memory.jsonl", rows))
    assert saved(result, "category", "status", "valid_from") == [
        ("active-work", "active", "2026-11-28"),
        ("active-work", "done", "2026-11-28"),
        ("architecture", "active", TODAY),
    ]
    assert "memory.jsonl:3: the date is ignored" in project.warnings[0]


def test_a_missing_path_is_refused(project):
    with pytest.raises(MemrouteError, match="does not exist"):
        project.memory.import_("nowhere.md")


def test_the_commands(project, tmp_path):
    put(project.root, "CLAUDE.md", RULES)
    assert "Would import 2 memories" in project.run("import", ".", "--dry-run").stdout
    assert project.run("import", "CLAUDE.md", "--private").stdout.splitlines()[-2:] == [
        "Imported 2 memories from instructions: 0 already known, 1 skipped",
        "  private: convention 2",
    ]
    rows = [json.loads(line) for line in project.run("export").stdout.splitlines()]
    assert [row["scope"] for row in rows] == ["private", "private"]
    assert project.json("export") == rows
    assert project.run("export", "--scope", "project").stdout == ""
    project.run("import", str(put(tmp_path, "bad.json", "{")), status=1)
    project.run("import", "CLAUDE.md", "--private", "--global", status=2)


def test_json_in_a_code_fence_is_read(project, tmp_path):
    result = project.memory.import_(
        put(tmp_path, "m.json", '```json\n[{"content": "Keep it"}]\n```\n')
    )
    assert saved(result, "text") == [("Keep it",)]
