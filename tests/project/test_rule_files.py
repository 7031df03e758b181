"""Finding the rule files of a repository."""

import subprocess

import pytest

from memroute.project.rule_files import RuleFiles, recognise


@pytest.fixture(params=["git", "no git"])
def root(request, tmp_path):
    folder = tmp_path / "shop"
    folder.mkdir()
    if request.param == "git":
        subprocess.run(["git", "init", "-q", folder], check=True)
    return folder


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text or f"- The rule of {name}\n")


def paths(root):
    return [file.path for file in RuleFiles(str(root)).files]


@pytest.mark.parametrize(
    ("path", "format", "folder"),
    [
        ("AGENTS.md", "instructions", ""),
        ("web/app/claude.MD", "instructions", "web/app"),
        (".claude/CLAUDE.md", "instructions", ""),
        (".claude/rules/api/errors.md", "claude-rules", ""),
        ("web/.cursor/rules/react.mdc", "cursor", "web"),
        (".cursorrules", "cursor", ""),
        (".github/copilot-instructions.md", "copilot", ""),
        (".github/instructions/go.instructions.md", "copilot", ""),
        (".clinerules", "cline", ""),
        (".clinerules/style.md", "cline", ""),
        (".windsurf/rules/style.md", "windsurf", ""),
        (".kiro/steering/tech.md", "rules", ""),
        ("docs/adr/0007-template-engine.md", "adr", "docs"),
        ("tasks/lessons.md", "lessons", "tasks"),
    ],
)
def test_a_path_tells_the_format(path, format, folder):
    file = recognise(path)
    assert (file.format, file.folder) == (format, folder)


def test_other_files_and_other_peoples_rules_are_left(root):
    others = ["README.md", "subagents.md", "docs/adr/README.md", "docs/adr/0000-template.md"]
    others += [f"{folder}/AGENTS.md" for folder in ("vendor/x", "node_modules/y", "t/fixtures")]
    write(root, dict.fromkeys(["AGENTS.md", "docs/adr/0001-queue.md", *others]))
    assert paths(root) == ["AGENTS.md", "docs/adr/0001-queue.md"]


def test_a_page_about_agents_and_the_files_of_a_skill_are_no_rules(root):
    rules = ["agents.md", "docs/AGENTS.md", "web/claude.md"]
    pages = ["docs/ja/agents.md", "site/gemini.md", "site/ollama.md", "web/readme.md"]
    skill = [f".agents/skills/x/{name}" for name in ("SKILL.md", "AGENTS.md", "ref/gotchas.md")]
    write(root, dict.fromkeys([*rules, *pages, *skill]))
    assert paths(root) == rules


def test_a_link_or_copy_counts_once_unless_it_is_for_another_folder(root):
    write(root, {"AGENTS.md": "- Same\n", ".cursorrules": "- Same\r\n"})
    write(root, {"a/AGENTS.md": "- Twin\n", "b/AGENTS.md": "- Twin\n"})
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    found = RuleFiles(str(root))
    assert [file.path for file in found.files] == ["AGENTS.md", "a/AGENTS.md", "b/AGENTS.md"]
    assert found.copies == {"CLAUDE.md": "AGENTS.md", ".cursorrules": "AGENTS.md"}


def test_what_git_ignores_is_personal(root):
    write(root, {".gitignore": "CLAUDE.local.md\n.cursor/\nout/\n", "AGENTS.md": ""})
    write(root, dict.fromkeys(["web/CLAUDE.local.md", ".cursor/rules/a.mdc"]))
    personal = {file.path: file.personal for file in RuleFiles(str(root)).files}
    assert personal == {
        "AGENTS.md": False,
        "web/CLAUDE.local.md": True,
        ".cursor/rules/a.mdc": (root / ".git").exists(),
    }


def test_includes_are_followed_and_bad_ones_named(root):
    text = "See @docs/a.md.\n@gone.md\n@../../out.md\n`@code.md` me@mail.md\n```\n@code.md\n```\n"
    write(root, {"web/CLAUDE.md": text, "web/docs/a.md": "@b.md", "web/docs/b.md": "@a.md"})
    found = RuleFiles(str(root))
    assert [(file.path, file.folder) for file in found.files] == [
        (path, "web") for path in ("web/CLAUDE.md", "web/docs/a.md", "web/docs/b.md")
    ]
    assert [(problem.line, problem.message) for problem in found.problems] == [
        (1, "includes @a.md, which leads back to it"),
        (2, "includes @gone.md, which is not there"),
        (3, "includes @../../out.md, which is outside the project"),
    ]


def test_a_file_that_cannot_be_read_is_named(root):
    write(root, {"AGENTS.md": "", "a/AGENTS.md": "\0\1", "b/AGENTS.md": "word " * 500_000})
    (root.parent / "out.md").write_text("- Not ours\n")
    (root / "CLAUDE.md").symlink_to("../out.md")
    found = RuleFiles(str(root))
    assert [file.path for file in found.files] == ["AGENTS.md"]
    causes = " ".join(problem.message for problem in found.problems)
    assert all(cause in causes for cause in ("links out", "not a text file", "over the limit"))
