"""A rule file's entries apply where and when its host would apply them."""

import pytest

from memroute.markdown.comment import Comment, split_comment
from memroute.markdown.document import Document
from memroute.markdown.markers import BEGIN, END
from memroute.model.config import make_config
from memroute.model.store import Store


@pytest.fixture
def source():
    store = Store(scope="project", folder="/shop", sources=[])
    config = make_config([], [])
    return lambda file, text: Document(text.encode(), store, file, config)


@pytest.mark.parametrize(
    ("front", "expected"),
    [
        ('paths:\n  - "lib/**/*.rb"\n  - bin/*', ["lib/**/*.rb", "bin/*"]),
        ("paths:\n  - **/*.rb # Ruby\n  - '*.rake'", ["**/*.rb", "*.rake"]),
        ("globs: *.vue", ["*.vue"]),
        ("globs: *.{js,jsx}, my docs/**\nalwaysApply: false", ["*.{js,jsx}", "my docs/**"]),
        ("globs: [*.c, ui/*.{h,m}]", ["*.c", "ui/*.{h,m}"]),
        ('globs: "a/*", "b/*"', ["a/*", "b/*"]),
        ("applyTo: '**/*.cs,./tools/**'", ["**/*.cs", "tools/**"]),
        ("inclusion: fileMatch\nfileMatchPattern: 'ui/*'", ["ui/*"]),
        ('applyTo: "**"', []),
        ("globs: **/*\nalwaysApply: false", []),
        ("globs: *.vue\nalwaysApply: true", "always"),
        ("trigger: always_on", "always"),
        ("inclusion: always", "always"),
        ("globs:\nalwaysApply: false", "on_request"),
        ("globs: []\nalwaysApply: False", "on_request"),
        ("trigger: model_decision", "on_request"),
        ("inclusion: manual", "on_request"),
    ],
)
def test_frontmatter_gives_the_scope(source, front, expected):
    document = source("x.md", f"---\nname: x\ndescription: Style\n{front}\n---\n- one\n- two\n")

    assert (len(document.items), document.problems) == (2, [])
    for item in document.items:
        assert list(item.files) == (expected if isinstance(expected, list) else [])
        assert bool(item.always) == (expected == "always")
    assert item.on_request == (expected == "on_request")


@pytest.mark.parametrize(
    ("file", "front", "files"),
    [
        ("AGENTS.md", "", []),
        (".claude/CLAUDE.md", "", []),
        ("docs/style.md", "", []),
        (".github/copilot-instructions.md", "", []),
        (".github/CLAUDE.md", "", [".github"]),
        ("apps/ui/GEMINI.md", "", ["apps/ui"]),
        ("ui/.claude/CLAUDE.md", "", ["ui"]),
        ("ui/.cursor/rules/x.mdc", "alwaysApply: true", ["ui"]),
        ("ui/.cursor/rules/x.mdc", "globs: *.css,lib/*,ui/a", ["ui/**/*.css", "ui/lib/*", "ui/a"]),
    ],
)
def test_a_nested_file_holds_in_its_folder(source, file, front, files):
    (item,) = source(file, f"---\nx: y\n{front}\n---\n- one\n").items

    assert (list(item.files), item.always) == (files, None)


def test_includes_and_the_compiled_block_are_no_entries(source):
    text = f"@docs/a.md\n@b.md\n\n{BEGIN}\n## Rules\n- compiled\n{END}\n\n- typed\n"

    assert [(item.text, item.line) for item in source("CLAUDE.md", text).items] == [("typed", 9)]


def test_a_dropped_file_keeps_its_scope(project):
    project.write("ui/AGENTS.md", "---\nglobs: *.{css,scss}\n---\n- Sizes are in rem\n")

    assert [entry.files for entry in project.memory.list()] == [["*.{css,scss}"]]


def test_globs_survive_a_comment():
    files = ["src/*.{a,b}", "my docs/**", "[a-z]/*", "{", "}"]
    line = Comment("- x", {}, "").changed({"files": files})

    assert split_comment(line).values() == {"files": files}
    assert split_comment("- x <!-- files=*.{a,b},c -->").values() == {"files": ["*.{a,b}", "c"]}
