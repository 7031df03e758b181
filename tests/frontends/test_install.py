"""`init` and `uninstall`, on real settings files, through an installed script."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memroute.frontends.setup import own_files
from memroute.hosts.table import SKILLS
from memroute.text.json_text import JsonText
from rig.installed import EVERY_HOST, SETTINGS, Installed, host_environment, put, tree
from support import ROOT, Project

pytestmark = pytest.mark.skipif(os.name == "nt", reason="uses POSIX scripts and links")

SKILL = ".claude/skills/remember/SKILL.md"
THEIR_HOOK = {"matcher": "startup", "hooks": [{"type": "command", "command": "other-tool go"}]}


def load(path):
    return json.loads(path.read_bytes())


def start_session(project, folder=None, **environment):
    """Run the installed SessionStart hook as Claude Code does."""
    folder = folder or project.root
    command = load(project.root / SETTINGS)["hooks"]["SessionStart"][-1]["hooks"][0]["command"]
    return subprocess.run(
        ["/bin/sh", "-c", command],
        input=json.dumps({"cwd": str(folder), "session_id": "s", "source": "startup"}),
        cwd=folder,
        env=host_environment() | environment,
        capture_output=True,
        text=True,
    )


@pytest.fixture
def tool(tmp_path, project):
    return Installed(tmp_path / "home" / "my tools", project.root)


def test_init_sets_up_claude_code_and_nothing_else(tool, project):
    files = [
        ".mcp.json",
        SETTINGS,
        *(f".claude/skills/{s}/SKILL.md" for s in SKILLS),
    ]

    assert tool.actions("init") == dict.fromkeys(files, "created")

    assert {name for name, content in tree(project.root).items() if content} == set(files)
    assert sorted(SKILLS) == sorted(os.listdir(ROOT / "skills"))
    assert (project.root / SKILL).read_text().startswith("---\nname: remember\n")
    settings, plugin = load(project.root / SETTINGS), load(ROOT / "hooks" / "hooks.json")["hooks"]
    assert list(settings) == ["hooks"]
    assert list(settings["hooks"]) == list(plugin)
    for event, groups in settings["hooks"].items():
        assert [g.get("matcher") for g in groups] == [g.get("matcher") for g in plugin[event]]
        group = groups[-1]
        assert group["hooks"] == [
            {
                "type": "command",
                "command": f'PATH="$HOME/my tools/bin:$PATH" memroute hook {event} || true',
                "timeout": plugin[event][0]["hooks"][0]["timeout"],
            }
        ]


def test_the_hook_works_off_path_and_for_a_teammate(tool, project, tmp_path):
    project.memory.remember("We use JWT tokens for auth")
    tool.run("init")
    theirs = Installed(tmp_path / "theirs", project.root).script.parent

    assert "JWT tokens" in start_session(project).stdout
    assert "JWT tokens" in start_session(project, HOME=str(tmp_path), PATH=str(theirs)).stdout


def test_a_broken_installation_cannot_block_a_prompt(tool, project):
    tool.run("init")
    tool.script.write_text("#!/bin/sh\nexit 2\n")

    assert start_session(project).returncode == 0


def test_an_environment_in_the_project_is_found_from_a_subfolder(project):
    project.memory.remember("We use JWT tokens for auth")
    Installed(project.root / ".venv", project.root).run("init")
    (project.root / "src").mkdir()

    assert str(project.root) not in (project.root / ".mcp.json").read_text()
    assert "JWT tokens" in start_session(project, project.root / "src").stdout


def test_the_plain_name_is_written_only_if_it_stays_on_path(tool, project, tmp_path):
    shim = tmp_path / "shims" / "memroute"
    shim.parent.mkdir()
    shim.symlink_to(tool.script)

    tool.run("init", "--host", "cursor", PATH=str(shim.parent))
    tool.run("init", PATH=str(tool.script.parent))

    assert load(project.root / ".cursor/mcp.json") == {
        "mcpServers": {"memroute": {"command": "memroute", "args": ["serve"]}}
    }
    assert load(project.root / ".mcp.json")["mcpServers"]["memroute"]["command"] == "sh"


def test_a_checkout_with_no_script_never_imports_from_the_project(project):
    project.memory.remember("We use JWT tokens for auth")
    assert "don't commit" in project.run("init").stdout
    put(project.root / "json.py", "raise SystemExit('the project was imported')")

    assert "JWT tokens" in start_session(project).stdout


def test_a_folder_name_never_reaches_the_shell(project, tmp_path):
    project.memory.remember("We use JWT tokens for auth")
    tool = Installed(tmp_path / "it's $(touch ran)", project.root)
    tool.run("init")

    assert "JWT tokens" in start_session(project).stdout
    assert not (project.root / "ran").exists()
    assert set(tool.actions("uninstall").values()) == {"removed"}


def test_each_host_gets_its_own_shape_at_user_level(tool, project, tmp_path):
    home, script = tmp_path / "home", str(tool.script)
    plain = {"memroute": {"command": script, "args": ["serve"]}}

    tool.run("init", "--user", *EVERY_HOST)

    assert tree(project.root) == {}
    for file in ("claude/.claude.json", "home/.cursor/mcp.json", "home/.copilot/mcp-config.json"):
        assert load(tmp_path / file) == {"mcpServers": plain}
    gemini = load(home / ".gemini/settings.json")
    assert (gemini["mcpServers"], "BeforeAgent" in gemini["hooks"]) == (plain, True)
    assert load(home / ".config/opencode/opencode.json")["mcp"] == {
        "memroute": {"command": [script, "serve"], "type": "local", "timeout": 30000}
    }
    codex = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["memroute"]
    assert (codex["command"], codex["args"]) == (script, ["serve"])
    assert "MEMROUTE_OFF" in codex["env_vars"]
    assert sorted(os.listdir(home / ".agents/skills")) == ["memory-workflow", "recall", "remember"]
    assert "SessionStart" in load(tmp_path / "claude/settings.json")["hooks"]


def test_claudes_files_are_in_the_home_folder_by_default(tool, tmp_path):
    tool.run("init", "--user", CLAUDE_CONFIG_DIR="")

    assert list(load(tmp_path / "home/.claude.json")["mcpServers"]) == ["memroute"]
    assert (tmp_path / "home/.claude.json").stat().st_mode & 0o777 == 0o600
    assert (tmp_path / "home" / SKILL).exists()


@pytest.mark.parametrize("level", [[], ["--user"]])
def test_init_is_idempotent_and_uninstall_leaves_only_the_memory(tool, project, tmp_path, level):
    project.memory.remember("We use JWT tokens for auth")
    (project.root / ".cursor").mkdir()
    before = tree(tmp_path)
    tool.run("init", *EVERY_HOST, *level)
    installed = tree(tmp_path)

    assert set(tool.actions("init", *EVERY_HOST, *level).values()) == {"unchanged"}
    assert "would remove" in tool.run("uninstall", "--dry-run", *level).stdout
    assert tree(tmp_path) == installed
    tool.run("uninstall", *level)
    assert tree(tmp_path) == before


EARLIER = {
    "claude": [
        (SETTINGS, json.dumps({"hooks": {"SessionStart": [THEIR_HOOK]}, "é": 1}, indent=4)),
        (SETTINGS, json.dumps({"hooks": {"SessionStart": [THEIR_HOOK], "Stop": []}})),
        (SETTINGS, '\ufeff{\r\n\t"hooks": {\r\n\t\t"PostToolUse": [ ]\r\n\t}\r\n}\r\n'),
        (SETTINGS, '{"hooks": {}}'),
        (".mcp.json", "{}"),
        (".mcp.json", ""),
    ],
    "opencode": [
        ("opencode.json", '{"$schema": "config.json"}'),
        ("opencode.jsonc", '// top\n{\n  "mcp": {\n    "a": {"url": "x://y"}, // a\n  },\n}\n'),
        ("opencode.jsonc", '{\n  "model": "m" // the last key\n  /* , } */\n}'),
        ("opencode.json", '{\n  "mcp": {\n    // none yet\n  }\n}\n'),
    ],
    "codex": [
        (".codex/config.toml", '# mine\r\nmodel   = "m"\r\n\r\n[mcp_servers.a]\r\nurl = "u"\r\n'),
        (".codex/config.toml", "[mcp_servers]\n\n[tui]\nx = 1  # no final line break"),
        (".codex/config.toml", 'model = "m"\r\nx = 1'),
        (".codex/config.toml", 'mcp_servers = {a = {command = "a"}}\n'),
        (".codex/config.toml", ""),
    ],
}


@pytest.mark.parametrize(
    ("host", "file", "text"), [(host, *row) for host, rows in EARLIER.items() for row in rows]
)
def test_a_file_keeps_its_bytes_and_gets_them_back(tool, project, host, file, text):
    path = put(project.root / file, text)
    path.chmod(0o600)

    assert tool.actions("init", "--host", host)[file] == "changed"
    installed = path.read_bytes().decode()
    remaining = iter(installed)
    assert all(character in remaining for character in text.replace("[ ]", "[]"))
    assert "\r\n" not in text or installed.count("\n") == installed.count("\r\n")
    tool.run("uninstall")

    assert path.read_bytes().decode() == text
    assert path.stat().st_mode & 0o777 == 0o600


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\/*,]}é'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/"), inner, max_size=3),
    max_leaves=6,
)


@given(
    st.dictionaries(st.text("ab/"), VALUES, min_size=1), VALUES, st.sampled_from([None, 2, "\t"])
)
def test_removing_a_key_undoes_adding_it(old, value, indent):
    text = json.dumps(old, indent=indent)
    document = JsonText(text, "\n", allows_comments=True)

    document.set(("new",), value)
    assert json.loads(document.text) == old | {"new": value}
    document.remove(("new",))
    assert document.text == text


def test_later_edits_survive_uninstall_even_without_the_cache(tool, project, tmp_path):
    tool.run("init", "--host", "claude", "--host", "codex")
    settings, config = load(project.root / SETTINGS), project.root / ".codex/config.toml"
    settings["hooks"]["SessionStart"].append(THEIR_HOOK)
    settings["hooks"]["PostToolUse"][0]["hooks"] += THEIR_HOOK["hooks"]
    put(project.root / SETTINGS, settings | {"model": "opus"})
    theirs = "\n# about the screen\n[tui]\nx = 1\n"
    put(config, config.read_text() + '\n[mcp_servers.memroute.env]\nA = "1"\n' + theirs)
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)

    tool.run("uninstall")

    assert load(project.root / SETTINGS) == {
        "hooks": {"SessionStart": [THEIR_HOOK], "PostToolUse": [{"hooks": THEIR_HOOK["hooks"]}]},
        "model": "opus",
    }
    assert config.read_text() == theirs
    assert not (project.root / ".mcp.json").exists()


def test_the_schema_that_opencode_adds_does_not_keep_its_file(tool, project):
    tool.run("init", "--host", "opencode")
    path = project.root / "opencode.json"
    put(path, {"$schema": "config.json"} | load(path))

    tool.run("uninstall")

    assert tree(project.root) == {}


def test_a_stale_path_is_fixed_and_the_users_keys_stay(tool, project, tmp_path):
    old = Installed(tmp_path / "old", project.root)
    old.run("init", "--user", *EVERY_HOST)
    servers, config = tmp_path / "claude/.claude.json", tmp_path / "home/.codex/config.toml"
    put(servers, servers.read_text().replace('"args"', '"env": {"A": "1"}, "args"'))
    put(config, config.read_text() + "enabled = true  # mine\n")
    files = [servers, config, tmp_path / "claude/settings.json"]
    before = [file.read_text() for file in files]

    tool.run("init", "--user", *EVERY_HOST)

    assert [file.read_text().replace(f"'{tool.script}'", str(tool.script)) for file in files] == [
        text.replace(str(old.script), str(tool.script)) for text in before
    ]


def test_what_someone_else_wrote_is_kept(tool, project):
    own_way = {"hooks": [{"type": "command", "command": "uvx memroute hook SessionStart"}]}
    put(project.root / SETTINGS, {"hooks": {"SessionStart": [own_way]}})
    put(project.root / ".mcp.json", {"mcpServers": {"memroute": {"command": "uvx"}}})
    put(project.root / SKILL, "---\nname: remember\n---\nMy own.\n")
    before = tree(project.root)

    actions = tool.actions("init")
    assert (actions[SKILL], actions[".mcp.json"]) == ("kept", "kept")
    assert load(project.root / SETTINGS)["hooks"]["SessionStart"] == [own_way]
    tool.run("uninstall")
    assert tree(project.root) == before


def test_an_old_skill_is_updated_but_an_edited_one_is_not(tool, project):
    tool.run("init")
    skill, recall = project.root / SKILL, project.root / ".claude/skills/recall/SKILL.md"
    current, edited = skill.read_text(), recall.read_text().replace("Show each", "Print each")
    put(skill, own_files.signed(skill.name, "An earlier release's text.\n").replace("\n", "\r\n"))
    put(recall, edited)

    tool.run("init")
    assert (skill.read_text(), recall.read_text()) == (current, edited)
    tool.run("uninstall")
    assert (skill.exists(), recall.read_text()) == (False, edited)


def test_a_skill_that_two_hosts_share_goes_with_the_last(tool, project):
    tool.run("init", "--host", "codex", "--host", "gemini")

    removed = tool.actions("uninstall", "--host", "codex")
    assert removed == {".codex/config.toml": "removed", ".codex/hooks.json": "removed"}
    tool.run("uninstall", "--host", "gemini")
    assert tree(project.root) == {}


@pytest.mark.parametrize(
    ("host", "file", "content", "cause"),
    [
        ("claude", SETTINGS, '{\n"hooks": {},\n}', "is not valid JSON"),
        ("claude", SETTINGS, '{"hooks": {"PostToolUse": {}}}', "`hooks.PostToolUse` in it is not"),
        ("claude", ".mcp.json", "[]", "not a JSON object"),
        ("claude", ".mcp.json", '{"mcpServers": null}', "`mcpServers` in it is not an object"),
        ("cursor", ".cursor/mcp.json", "{}".encode("utf-16"), "not UTF-8"),
        ("gemini", ".gemini/settings.json", '{"a": [,]}', "not valid JSON"),
        ("codex", ".codex/config.toml", "[broken", "not valid TOML"),
    ],
)
def test_a_broken_file_is_left_alone_and_named(tool, project, host, file, content, cause):
    path = put(project.root / file, content)
    before = tree(project.root)

    said = tool.run("init", "--host", host, status=1).stderr
    tool.run("uninstall")

    assert f"{path.relative_to(project.root)} was left alone" in said
    assert cause in said
    assert tree(project.root) == before


def test_no_link_is_followed_out_of_the_project(tool, project, tmp_path):
    outside = put(tmp_path / "outside" / "settings.json", "{}").parent
    (project.root / ".claude").symlink_to(outside)
    (project.root / ".mcp.json").symlink_to("CLAUDE.md")

    assert set(tool.actions("init", status=1).values()) == {"failed"}
    assert tree(outside) == {"settings.json": b"{}"}
    assert not (project.root / "CLAUDE.md").exists()


def test_the_users_link_to_their_dotfiles_survives(tool, tmp_path):
    real, link = put(tmp_path / "dotfiles/settings.json", "{}\n"), tmp_path / "claude/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)

    tool.run("init", "--user")
    assert "SessionStart" in load(real)["hooks"]
    tool.run("uninstall", "--user")
    assert (link.is_symlink(), real.read_text()) == (True, "{}\n")


def test_a_dry_run_shows_the_diff_and_writes_nothing(tool, project, tmp_path):
    put(project.root / ".mcp.json", {"mcpServers": {"a": {"env": {"KEY": "hunter2"}}}})
    before = tree(tmp_path)

    said = tool.run("init", "--dry-run").stdout

    assert "would change .mcp.json" in said
    assert '+    "memroute": {' in said
    assert "hunter2" not in said
    assert tree(tmp_path) == before


@pytest.mark.parametrize(
    ("host", "file", "text"),
    [
        ("gemini", ".gemini/settings.json", '{\n  "apiKey": "hunter2"\n}\n'),
        ("claude", ".mcp.json", '{"mcpServers": {"a": {"args": ["--key", "x\\"hunter2"]}}}'),
        ("codex", ".codex/config.toml", "mcp_servers = {a = {token = 'hunter2'}}\n"),
    ],
)
def test_a_diff_hides_the_other_values_on_a_line_that_changes(tool, project, host, file, text):
    put(project.root / file, text)

    added = tool.json("init", "--host", host)["changes"][0]["diff"]
    removed = tool.json("uninstall", "--host", host)["changes"][0]["diff"]

    for diff in (added, removed):
        assert "memroute serve" in diff
        assert "hunter2" not in diff


def test_the_home_folder_is_no_project():
    assert "--user" in Project(Path.home(), git=False).run("init", status=1).stderr
