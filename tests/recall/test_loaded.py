"""What a host has loaded by itself is not told to it again."""

import pytest

from memroute import Memory, UsageError
from rig.installed import put

RULE = "Never round invoice totals before the tax is added"
OTHER = "Never ship parcels without a tracking number"


def sources(project, files):
    project.put(files)
    project.write("config.json", {"sources": list(files)})


def is_briefed(memory, host="claude"):
    return RULE in memory.load(host=host).text


@pytest.mark.parametrize(
    ("file", "hosts"),
    [
        ("CLAUDE.md", {"claude", "opencode", "copilot"}),
        ("CLAUDE.local.md", {"claude"}),
        (".claude/CLAUDE.md", {"claude"}),
        (".claude/rules/money/tax.md", {"claude", "copilot"}),
        ("AGENTS.md", {"claude", "codex", "opencode", "cursor", "copilot"}),
        ("GEMINI.md", {"gemini", "copilot"}),
        (".clinerules", set()),
    ],
)
def test_each_host_is_told_only_what_it_does_not_load(project, memory, file, hosts):
    sources(project, {file: f"- {RULE}\n"})

    every = ("claude", "codex", "gemini", "opencode", "cursor", "copilot", None)
    assert {host for host in every if not is_briefed(memory, host)} == hosts


def test_claude_loads_agents_md_only_alone_included_or_linked(project, memory):
    sources(project, {"AGENTS.md": f"- {RULE}\n"})
    assert not is_briefed(memory)
    project.put({"CLAUDE.md": f"- {OTHER}\n"})
    assert is_briefed(memory)
    project.put({"CLAUDE.md": "Read @AGENTS.md first.\n"})
    assert not is_briefed(memory)
    (project.root / "CLAUDE.md").unlink()
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert not is_briefed(memory)


def test_the_same_words_in_another_source_are_left_out_too(project, memory):
    wrapped = "1. **Never** round invoice totals\r\n   before the tax is added.\r\n"
    sources(
        project,
        {"CLAUDE.md": f"{wrapped}2. {OTHER} in Spain\n", "AGENTS.md": f"- {RULE}\n- {OTHER}\n"},
    )

    brief = memory.load(host="claude").text
    assert "invoice" not in brief
    assert OTHER in brief


def test_a_loaded_rule_skips_a_prompt_but_comes_at_its_file(project, memory):
    sources(project, {"CLAUDE.md": f"- {RULE} in `src/tax.py`\n"})
    prompt = "round the invoice totals before tax"

    assert len(memory.recall(prompt)) == 1
    assert memory.recall(prompt, host="claude") == []
    assert len(memory.recall_file("src/tax.py")) == 1


def test_a_folders_file_is_loaded_by_a_session_that_starts_in_it(project):
    sources(project, {"web/CLAUDE.md": f"- {RULE}\n"})
    prompt = "round the invoice totals before tax"

    assert len(project.memory.recall(prompt, host="claude")) == 1
    assert Memory(project.root / "web").recall(prompt, host="claude") == []


def test_a_compiled_block_is_not_repeated_unless_it_is_outdated(project, memory):
    memory.remember(RULE)
    memory.compile(into="CLAUDE.md")
    entry = memory.remember(OTHER).entry
    assert memory.load(host="claude").ids == [entry.id]

    project.replace(entry.path, RULE, f"{RULE} or removed")
    assert is_briefed(memory)


def test_an_imported_copy_is_still_briefed(project, memory):
    project.put({"CLAUDE.md": f"- {RULE}\n"})
    memory.import_(project.root / "CLAUDE.md")

    assert is_briefed(memory)


@pytest.mark.parametrize(
    ("host", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "rules/mine.md"),
        ("codex", "CODEX_HOME", "AGENTS.md"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/AGENTS.md"),
    ],
)
def test_the_users_own_rules_are_where_the_hosts_variable_says(
    project, tmp_path, monkeypatch, host, variable, file
):
    sources(project, {".clinerules": f"- {RULE}\n"})
    put(tmp_path / "moved" / file, f"- {RULE}\n")
    monkeypatch.setenv(variable, str(tmp_path / "moved"))

    assert not is_briefed(project.memory, host)


def test_an_unknown_host_is_refused(memory):
    with pytest.raises(UsageError, match="unknown host"):
        memory.load(host="emacs")


@pytest.mark.parametrize(
    ("file", "comes_at_a_read"),
    [("CLAUDE.md", False), ("src/CLAUDE.md", False), ("src/AGENTS.md", True)],
)
def test_a_read_brings_only_what_the_host_does_not_load_with_it(project, file, comes_at_a_read):
    sources(project, {file: f"- {RULE} in `src/tax.py`\n"})

    assert bool(project.memory.recall_file("src/tax.py", host="claude")) == comes_at_a_read
    assert project.memory.recall_file("src/tax.py")


@pytest.mark.parametrize("value", ['"AGENTS.md"', '[\n "GEMINI.md",\n "AGENTS.md"\n]'])
def test_gemini_loads_the_files_that_its_settings_name(project, memory, value):
    sources(project, {"AGENTS.md": f"- {RULE}\n"})
    project.put({".gemini/settings.json": f'{{"context": {{\n// "fileName": {value}\n}}}}'})
    assert is_briefed(memory, "gemini")

    project.put({".gemini/settings.json": f'{{"context": {{"fileName": {value}}}}}'})
    assert not is_briefed(memory, "gemini")


@pytest.mark.parametrize(
    ("file", "hosts"),
    [("web/AGENTS.md", {"opencode", "copilot"}), ("web/GEMINI.md", {"gemini", "copilot"})],
)
def test_a_folders_rules_are_left_to_the_hosts_that_load_them_on_a_read(project, file, hosts):
    sources(project, {file: f"- {RULE}\n"})
    project.put({"web/cart.ts": ""})

    every = ("codex", "gemini", "opencode", "copilot")
    assert {h for h in every if not project.memory.recall_file("web/cart.ts", host=h)} == hosts
