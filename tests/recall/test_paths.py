"""Recall by path: files, folders and globs, from `files`, the text and the headings."""

import json
import time

import pytest

from memroute import UsageError


def recalled(project, path, **options):
    return [entry.text for entry in project.memory.recall_file(path, **options)]


def create(project, *paths):
    for path in paths:
        (project.root / path).parent.mkdir(parents=True, exist_ok=True)
        (project.root / path).touch()


@pytest.mark.parametrize(
    ("files", "hits", "misses"),
    [
        (["src/**/*.tsx"], ["src/A.tsx", "src/ui/x/A.tsx"], ["src/a.ts", "web/src/A.tsx"]),
        (["*.go"], ["a.go", "cmd/x/a.go"], ["a.gox", "go"]),
        (["src/*.py"], ["src/a.py"], ["src/x/a.py"]),
        (["{web,api}/**/*.{ts,{c,m}js}"], ["web/a.ts", "api/x/a.mjs"], ["web/a.js", "x/a.ts"]),
        (
            ["src/**", "!*.test.ts", "src/keep.*"],
            ["src/a.ts", "src/keep.test.ts"],
            ["src/a.test.ts"],
        ),
        (["src", "!src/old"], ["src/a.ts"], ["src/old/a.ts"]),
        (["**/migrations/"], ["migrations/1.sql", "db/migrations/1.sql"], ["db/migrations.py"]),
        (["/*.md"], ["a.md"], ["docs/a.md"]),
        (["*.[ch]"], ["x/a.c", "a.h"], ["a.o"]),
        (["v?/api.*"], ["v2/api.rb"], ["v22/api.rb"]),
        (["**"], ["a", "x/y.z"], ["/elsewhere/a.py"]),
        (["app/[user-id]/page.tsx"], ["app/[user-id]/page.tsx"], ["app/page.tsx"]),
        (["app/[id]/**"], ["app/[id]/page.tsx"], ["app/list/page.tsx"]),
        (["Makefile", "docs"], ["Makefile", "docs/a/b.md"], ["x/Makefile", "x/docs/a", "docs2/a"]),
    ],
)
def test_files_match_as_in_gitignore(project, files, hits, misses):
    project.memory.remember("Mind the gap", file=files)

    assert project.memory.list()[0].files == files
    assert [path for path in hits + misses if recalled(project, path)] == hits
    assert [path for path in hits + misses[:1] if project.memory.list(file=path)][
        : len(hits)
    ] == hits


@pytest.mark.parametrize(
    ("text", "hits", "misses"),
    [
        ("Don't touch src/gen.", ["src/gen/a.ts", "web/src/gen/x/a.ts"], ["src/general/a.ts"]),
        ("All of `registry/` is built", ["registry/a.json"], ["src/registry.ts"]),
        ("The vendor directory is read-only", ["vendor/x/a.go"], ["a.go"]),
        ("Never edit *.pb.go or **/*.snap", ["x/a.pb.go", "t/a.snap"], ["a.go"]),
        ("**Leave packages/*/CHANGELOG.md**", ["packages/a/CHANGELOG.md"], ["CHANGELOG.md"]),
        ("See plugins/<name>/meta.json", ["plugins/a/meta.json"], ["plugins/a/b.json"]),
        (
            "**src/a.py** and *src/b.py*, db/{up,down}.sql",
            ["src/a.py", "src/b.py", "db/up.sql"],
            [],
        ),
        ("Code is in src/, src/** and/or lib/", [], ["src/a.py", "lib/a.py", "and/a.py"]),
        ("Read https://x.org/docs/api/a.md", [], ["docs/api/a.md", "a.md"]),
        ("**Note.** 2*3.5 is *not* *.*", [], ["a.py", "Note"]),
    ],
)
def test_a_folder_or_a_pattern_in_the_text_counts(project, text, hits, misses):
    project.write("notes.md", f"- {text}\n")

    assert [path for path in hits + misses if recalled(project, path)] == hits


def test_a_heading_names_paths_but_a_title_does_not(project):
    project.write("notes.md", "# AGENTS.md\n\n## Billing (`services/pay/`)\n\n- Round to even\n")

    (entry,) = project.memory.recall_file("services/pay/tax.py")

    assert entry.why == "its heading names services/pay/"
    assert recalled(project, "AGENTS.md") == []


def test_what_a_scoped_entry_names_stays_in_its_scope(project):
    project.write("notes.md", "- Keep package.json in step with api/spec.yaml <!-- files=web -->\n")
    paths = ["web/package.json", "api/spec.yaml", "api/package.json"]

    assert [path for path in paths if recalled(project, path)] == paths[:2]


def test_braces_can_be_typed_by_hand(project):
    project.write("notes.md", "- One <!-- files=*.{ts,tsx},docs -->\n")
    project.write("more.md", '---\nfiles: "*.{ts, tsx}, *.[ch]"\n---\n- Two\n')

    assert sorted(entry.files for entry in project.memory.list()) == [
        ["*.{ts,tsx}", "*.[ch]"],
        ["*.{ts,tsx}", "docs"],
    ]


def test_the_most_specific_comes_first(project):
    names = ["src/ui/a.ts", "src/ui/*.ts", "src/ui", "src", "*.ts"]
    project.write("notes.md", "".join(f"- Rule <!-- files={name} -->\n" for name in names[::-1]))

    found = project.memory.recall_file("src/ui/a.ts")

    assert [entry.why for entry in found] == [f"it is tied to {name}" for name in names]


def test_a_glob_is_not_gone_while_a_file_matches(project):
    create(project, "src/ui/A.tsx")
    project.memory.remember("Components take a test id", file="src/**/*.tsx")

    assert "gone" not in project.memory.load().text
    assert project.memory.audit() == []


@pytest.mark.parametrize("spelling", ["{}/src/a.py", "`{}/src/a.py:12`", "({}/src/a.py)."])
def test_an_absolute_path_is_tied_to_the_relative_one(project, spelling):
    create(project, "src/a.py")

    saved = project.memory.remember(f"Unlike /etc/passwd, {spelling.format(project.root)} caches")

    assert saved.entry.files == ["src/a.py"]


@pytest.mark.parametrize("glob", ["*a" * 20 + "b", "{a,b}" * 20, "**/a/" * 20 + "b", "*" * 600])
def test_a_glob_that_could_be_slow_is_refused_and_named(project, glob):
    with pytest.raises(UsageError, match="is refused"):
        project.memory.remember("Mind the gap", file=glob)
    project.write("notes.md", f"- Mind the gap <!-- files={glob},docs -->\n")

    assert [(problem.kind, problem.line) for problem in project.memory.check()] == [("glob", 1)]
    assert recalled(project, "a/" * 40 + "a" * 200) == []
    assert recalled(project, "docs/a.md") == ["Mind the gap"]


def test_thousands_of_globs_cost_one_file_little(project):
    lines = (f"- Rule {n} <!-- files=p{n}/**/*.ts,*[{n}]?* -->\n" for n in range(1500))
    project.write("notes.md", "".join(lines))
    project.memory.list()
    start = time.process_time()

    assert recalled(project, "p/a.ts") == []
    assert time.process_time() - start < 0.5


def test_an_agents_entry_is_recalled_for_that_agent_only(project):
    project.memory.remember("Check the offset pagination", file="a.py", agent="Reviewer")

    for agent, count in {None: 0, "planner": 0, "reviewer": 1}.items():
        assert len(project.memory.recall_file("a.py", agent=agent)) == count
        assert len(project.memory.recall("add offset pagination", agent=agent)) == count


def test_the_recall_command_says_what_and_why(project):
    project.memory.remember("Offset pagination timed out", failed=True)
    project.memory.remember("Components take a test id", file="*.tsx")

    both = project.run("recall", "add offset pagination", "--file", "ui/A.tsx", "--json")
    silent = project.run("recall", "hello")

    whys = [entry["why"] for entry in json.loads(both.stdout)]
    assert whys == ["the prompt says offset, pagination", "it is tied to *.tsx"]
    assert "Components take a test id" in project.run("recall", "--file", "A.tsx").stdout
    assert (silent.returncode, silent.stdout) == (0, "")
    assert "memroute search" in silent.stderr
    project.run("recall", status=2)


@pytest.mark.parametrize("branch", ["├── ", "│   └─ ", "|-- ", "`-- "])
def test_a_drawing_of_the_folders_is_tied_to_none_of_them(project, branch):
    project.write("notes.md", f"The layout, from docs/map.txt:\n\n```\n{branch}billing/\n```\n")

    assert recalled(project, "billing/tax.py") == []
    assert len(recalled(project, "docs/map.txt")) == 1
