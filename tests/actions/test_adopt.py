"""`adopt`: a repository's rule files become its sources."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest

from memroute import Memory, MemrouteError

FILES = {
    "AGENTS.md": "- Never round invoice totals\n- Use pnpm for scripts\n",
    ".cursor/rules/api.mdc": "---\nglobs: api/**\n---\n- Handlers return problem details\n",
    "CLAUDE.local.md": "- My sandbox tenant is 17\n",
}


@pytest.fixture
def shop(project):
    project.put({**FILES, ".gitignore": "CLAUDE.local.md\n"})
    project.commit()
    return project


def listed(project):
    return json.loads(project.read("config.json"))["sources"]


def session_start(project):
    given = json.dumps({"cwd": str(project.root), "source": "startup"}).encode()
    return project.run("hook", "SessionStart", stdin=given).stdout


def test_the_teams_files_are_listed_and_personal_ones_kept_private(shop):
    assert shop.json("adopt") == {
        "sources": [
            {"path": ".cursor/rules/api.mdc", "format": "cursor", "entries": 1},
            {"path": "AGENTS.md", "format": "instructions", "entries": 2},
            {"path": "CLAUDE.local.md", "format": "instructions", "entries": 1},
        ],
        "findings": [],
        "dry_run": False,
    }
    assert listed(shop) == [".cursor/rules/api.mdc", "AGENTS.md"]
    assert shop.texts(scope="private") == ["My sandbox tenant is 17"]
    session_start(shop)
    assert shop.git("status", "--porcelain", "-uall") == "?? .memory/config.json\n"


def test_a_dry_run_reports_the_same_and_writes_nothing(shop, tmp_path):
    before = set(tmp_path.rglob("*"))
    planned = shop.memory.adopt(dry_run=True)

    assert set(tmp_path.rglob("*")) == before
    assert planned.replace(dry_run=False) == shop.memory.adopt()


def test_private_leaves_no_trace_in_the_project(shop):
    shop.memory.adopt(private=True)

    assert not shop.store.exists()
    assert "Never round" in shop.memory.load().text


def test_a_source_with_a_mark_before_it_stays_out(shop):
    shop.put(
        {"GEMINI.md": FILES["AGENTS.md"] + "See @gone.md\n", "!docs/AGENTS.md": "- Be brief\n"}
    )
    shop.write("config.json", {"sources": ["!GEMINI.md", "!.cursor/"]})

    for _ in range(2):
        adopted = shop.memory.adopt()

        assert listed(shop) == ["!GEMINI.md", "!.cursor/", "!docs/AGENTS.md", "AGENTS.md"]
        assert [source.path for source in adopted.sources][:2] == listed(shop)[2:]
        assert (len(adopted.sources), adopted.findings, shop.memory.check()) == (3, [], [])
    assert "not adopted" not in shop.run("init", "--dry-run").stdout


def test_a_second_run_adds_new_files_and_names_gone_ones(shop):
    shop.write("config.json", b'{\r\n\t"//": "ours",\r\n\t"sources": ["./AGENTS.md"]\r\n}')
    shop.memory.adopt()
    once = shop.read("config.json")
    assert (
        once == '{\r\n\t"//": "ours",\r\n\t"sources": ["./AGENTS.md", ".cursor/rules/api.mdc"]\r\n}'
    )
    shop.memory.adopt()
    assert shop.read("config.json") == once

    (shop.root / "AGENTS.md").unlink()
    shop.put({"docs/adr/0001-queues.md": "# Queues\n\n## Decision\n\nUse SQS.\n"})
    (gone,) = shop.memory.adopt().findings
    assert (Path(gone.path).name, gone.kind) == ("AGENTS.md", "source")
    assert listed(shop)[-1] == "docs/adr/0001-queues.md"


@pytest.mark.parametrize(
    "config", ['{"sources": [', '{"sources": ["../x"]}', '{"sources": 3}', "[]"]
)
def test_a_config_in_which_sources_would_not_count_is_left_alone(shop, config):
    shop.write("config.json", config)

    with pytest.raises(MemrouteError, match=r"config\.json"):
        shop.memory.adopt()
    assert shop.read("config.json") == config


def test_an_included_file_applies_where_its_includers_do(project, memory):
    project.put({f"{app}/CLAUDE.md": "@../docs/react.md\n" for app in ("web", "admin")})
    project.put({"docs/react.md": "- Never use class components\n"})
    memory.adopt()

    recalled = {app: len(memory.recall_file(f"{app}/a.tsx")) for app in ("web", "admin", "api")}
    assert recalled == {"web": 1, "admin": 1, "api": 0}
    assert memory.check() == []


def test_claude_codes_own_memory_is_adopted_privately(shop):
    slug = re.sub("[^A-Za-z0-9]", "-", str(shop.root))
    folder = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", slug, "memory")
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text("- Never deploy on Fridays\n")

    assert shop.memory.adopt().sources[-1].format == "claude-memory"
    assert "memory" not in shop.read("config.json")
    assert "Fridays" in shop.memory.load(host="codex").text
    assert "Fridays" not in shop.memory.load(host="claude").text


def test_a_cloned_setting_cannot_name_a_folder_to_adopt(shop):
    (Path.home() / "diary.md").write_text("- Dear diary\n")
    shop.put({".claude/settings.json": json.dumps({"autoMemoryDirectory": str(Path.home())})})

    assert len(shop.memory.adopt().sources) == len(FILES)


def test_a_nested_project_adopts_its_own_files(shop):
    shop.put({"web/.memory/notes.md": "", "web/AGENTS.md": "- Use Vite\n"})
    shop.put({"web/CLAUDE.local.md": "- My port is 8123\n"})

    adopted = Memory(shop.root / "web").adopt()
    assert [(s.path, s.entries) for s in adopted.sources] == [
        ("AGENTS.md", 1),
        ("CLAUDE.local.md", 1),
    ]


def test_the_report_fits_a_screen_with_many_files(shop):
    shop.put(
        {f"packages/p{n}/AGENTS.md": f"- Package {n} is small\n@gone.md\n" for n in range(100)}
    )
    shop.put({f".claude/rules/r{n}.md": f"- Never skip step {n}\n" for n in range(100)})

    report = shop.run("adopt").stdout

    assert len(report.splitlines()) <= 25
    assert "Adopted 203 files" in report
    assert "AGENTS.md in subfolders (100 files)" in report
    assert all(words in report for words in ("3 of 100", "Claude Code", "memroute init"))


def test_with_no_rule_files_nothing_is_written(project):
    assert "Found no rule files" in project.run("adopt").stdout
    assert not project.store.exists()


def test_init_doctor_and_one_session_start_point_to_it(shop):
    def notes():
        checks = shop.json("doctor")
        fixes = [f"{check['message']} {check['fix']}" for check in checks]
        return [" ".join(shop.json("init", "--dry-run")["notes"]), " ".join(fixes)]

    assert "/recall adopt" in session_start(shop)
    assert "adopt" not in session_start(shop)
    assert all("AGENTS.md" in note and "`memroute adopt`" in note for note in notes())
    shop.memory.adopt()
    assert not any("`memroute adopt`" in note for note in notes())


def test_the_report_offers_a_file_that_a_rule_comes_with(shop):
    shop.put({"api/order routes.py": "", "api/README.md": ""})

    (command,) = re.findall(r"memroute (recall --file '.*')", shop.run("adopt").stdout)

    assert "problem details" in shop.run(*shlex.split(command)).stdout


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("missing", "not there|dead link"),
        ("huge", "over the limit"),
        ("binary", "text|binary"),
        ("link", "links out"),
    ],
)
@pytest.mark.parametrize("is_adopted", [False, True])
def test_a_bad_file_is_named_once_and_the_rest_work(shop, tmp_path, is_adopted, fault, cause):
    bad = shop.root / "GEMINI.md"
    if is_adopted:
        bad.write_text("- Never feed the pelican\n")
        shop.memory.adopt()
        bad.unlink()
    (tmp_path / "outside.md").write_text("- Never feed the pelican\n")
    if fault in ("huge", "binary"):
        bad.write_bytes(b"- pelican\n" * 300_000 if fault == "huge" else b"\x89PNG\0\xff" * 99)
    else:
        bad.symlink_to(tmp_path / "outside.md" if fault == "link" else "nowhere.md")

    adopted = shop.memory.adopt()

    (finding,) = adopted.findings
    assert finding.path == str(bad)
    assert re.search(cause, finding.message)
    assert {source.path for source in adopted.sources} == set(FILES)
    assert shop.found("pelican") == []
    assert "Never round" in shop.memory.load().text


def test_a_command_names_the_line_that_it_may_not_change_and_an_override_works(shop):
    shop.memory.adopt()
    (rule,) = shop.memory.search("pnpm")

    for command in (
        ["edit", rule.id, "Use yarn"],
        ["edit", rule.id, "--tag", "tools"],
        ["move", rule.id, "--scope", "private"],
        ["forget", rule.id],
        ["forget", rule.id, "--purge", "--yes"],
        ["done", rule.id],
    ):
        assert "AGENTS.md:2" in shop.run(*command, status=1).stderr
    shop.run("remember", "Use yarn for scripts", "--supersedes", rule.id)
    shop.run("tidy")

    assert shop.found("scripts") == ["Use yarn for scripts"]
    assert shop.git("diff") == ""


def test_status_counts_what_was_adopted_and_warns_of_nothing(project):
    project.put({"AGENTS.md": "# Rules\n\n- Use pnpm for installs\n- Never push to main\n"})
    project.commit()
    project.run("adopt")

    status = project.memory.status()

    assert (status.adopted, status.warnings) == (2, [])
    assert "adopted  2 current" in project.run("status").stdout
