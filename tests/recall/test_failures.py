"""Recall at a failure: by `on_error`, and by a lesson's own words."""

import pytest

from memroute import UsageError
from memroute.text.hidden_failures import may_hide_failure

FIX = "Start the database first with make db"
REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432"


def recalled(project, output, **options):
    return [entry.text for entry in project.memory.recall_error(output, **options)]


@pytest.mark.parametrize(
    ("words", "output", "comes"),
    [
        ("ECONNREFUSED 5432", REFUSED, True),
        ("ECONNREFUSED 5432", "port: 5432,\r\n  code: 'econnrefused'\r\n", True),
        ("ECONNREFUSED 5432", "✗ \x1b[1;31mECONN\x1b[0mREFUSED\x1b[0m ::1:\x1b[33m5432", True),
        ("ECONNREFUSED 5432", f"\0\udcff {REFUSED}", True),
        ("ECONNREFUSED 5432", "connect ECONNREFUSED 127.0.0.1:15432", False),
        ("ECONNREFUSED 5432", "connect ECONNREFUSED 127.0.0.1:6379", False),
        ("ECONNREFUSED 5432", "up on 5432\n" + "step done\n" * 30 + "ECONNREFUSED :6379", False),
        ("ERR_PNPM_OUTDATED", " ERR_PNPM_OUTDATED_LOCKFILE  Cannot install", True),
        ("can't open cafe", "Can’t open “Café”", True),
        ("Нет доступа", "ошибка: нет доступа к файлу", True),
        ("连接被拒绝", "错误：数据库连接被拒绝了", True),
        ("连接被拒绝", "错误：连接超时", False),
        ("ECONNREFUSED 5432", "", False),
    ],
)
def test_on_error_needs_all_its_words_close_together(project, words, output, comes):
    project.memory.remember(FIX, on_error=["something else", words])

    assert recalled(project, output) == [FIX] * comes


@pytest.mark.parametrize("place", [0, 15_000, 30_000])
def test_the_error_may_stand_anywhere_in_a_megabyte(project, place):
    project.memory.remember(FIX, on_error="ECONNREFUSED 5432")
    project.memory.remember("EADDRINUSE means that a dev server is still up", failed=True)
    lines = [f"✓ case{n} of the suite took no time" for n in range(30_000)]
    lines.insert(place, f"{REFUSED}\nlisten EADDRINUSE")

    found = project.json("recall", "--error", "-", stdin="\n".join(lines).encode() + b"\xff")

    assert sorted(entry["why"] for entry in found) == [
        "the output says EADDRINUSE",
        "the output says ECONNREFUSED 5432",
    ]


def test_on_error_without_a_word_is_refused(project):
    with pytest.raises(UsageError, match="needs words of the error"):
        project.memory.remember(FIX, on_error="!!!")


def test_what_has_ended_is_excluded_or_is_another_agents_does_not_come(project):
    ended, known, _ = (
        project.memory.remember(text, on_error="ECONNREFUSED", agent=agent).entry
        for text, agent in [(FIX, None), ("Open the tunnel", None), ("Tell the lead", "tester")]
    )
    project.memory.forget(ended.id)

    assert recalled(project, REFUSED, exclude=[known.id]) == []
    assert recalled(project, REFUSED, exclude=[known.id], agent="tester") == ["Tell the lead"]


@pytest.mark.parametrize(
    ("lesson", "fitting", "other"),
    [
        ("ENOSPC from the watcher means too few watches", "Error: ENOSPC: System limit", "ENOENT"),
        ("ECONNREFUSED on 5432 means Postgres is down", REFUSED, "ECONNREFUSED 127.0.0.1:6379"),
        ("TS2307 for @acme/proto: generate it", "TS2307: no '@acme/proto'", "TS2307: no './a'"),
        ("A StaleDataError means a lost race", "orm.exc.StaleDataError: UPDATE", "DataError"),
        ('"database is locked" means a shell is open', "Error: database is locked", "is locked"),
        ('"Allowed memory size exhausted": lift it', "Allowed memory size of 9 exhausted", "size"),
        (
            "Cannot find package 'vitest' means that nothing is installed",
            "Error: Cannot find package 'vitest' imported from /x",
            "Error: Cannot find package 'zod' imported from /x",
        ),
        ("ValueError: pool is drained in tests", "ValueError: pool is drained", "ValueError: pool"),
        ('"Role <name> is not permitted" needs a grant', "role bob is not permitted", "role bob"),
        (
            "The TypeError in invoice.ts came from a missing taxRegion",
            "TypeError: Cannot read properties of undefined (reading 'taxRegion')",
            "TypeError: x is not a function\n    at taxRegion (src/invoice.ts:4:2)\nTests failed",
        ),
        (
            "Chromium crashes in the sandbox without a larger shm",
            "chromium: sandbox could not map shm",
            "✓ chromium sandbox shm\nError: 1 test failed",
        ),
    ],
)
def test_a_lesson_comes_by_its_distinctive_words(project, lesson, fitting, other):
    project.memory.remember(lesson, category="lesson")

    assert (recalled(project, fitting), recalled(project, other)) == ([lesson], [])
    assert recalled(project, fitting, has_failed=False) == []


def test_a_convention_that_names_an_error_is_no_lesson(project):
    project.memory.remember("Raise QuotaExceededError for a full plan", category="convention")

    assert recalled(project, "QuotaExceededError: plan is full") == []


@pytest.mark.parametrize(
    "lesson",
    [
        "GH013 on a push: rewrite the commit that has the token",
        'The push fails with "repository rule violations" for a token',
    ],
)
def test_a_lesson_comes_wherever_it_was_filed(project, lesson):
    project.memory.remember(lesson, category="notes")

    assert recalled(project, "remote: error: GH013: Repository rule violations found") == [lesson]


@pytest.mark.parametrize(
    ("section", "comes"),
    [
        ("### Daemon is not running\n\nDelete `.turbo`.", True),
        ("| Symptom | Fix |\n|---|---|\n| `daemon is not running` | Delete `.turbo` |", True),
        ("Delete `.turbo` after this:\n\n```\ndaemon is not running\n```", True),
        ('Delete `.turbo` like so:\n\n```js\nlog("daemon is not running")\n```', False),
    ],
)
def test_a_sources_troubleshooting_section_takes_part(project, section, comes):
    project.put({"AGENTS.md": f"# Shop\n\n## Troubleshooting\n\n{section}\n"})
    project.memory.adopt()

    assert [".turbo" in text for text in recalled(project, "daemon is not running")] == [
        True
    ] * comes


@pytest.mark.parametrize(
    ("line", "may"),
    [
        ("npm test 2>&1 | tail -n 20", True),
        ("cd web && npm test 2>&1 | grep -A 3 Error | head", True),
        ("make || true", True),
        ("make > out.log 2>&1; tail out.log", True),
        ("git push 2>&1 | tail -5", True),
        ("npm test", False),
        ("python -c 'a; b'", False),
        ("grep -rn ECONNREFUSED . | head", False),
        ("cd docs; rg ECONNREFUSED | sort", False),
        ("make; cat docs/errors.md", False),
        ("git -C web log | head", False),
        ("find . -name '*.md' | xargs grep 5432", False),
        ("for f in *.md; do cat $f; done", False),
        ("echo ECONNREFUSED 5432 | wc", False),
        ("memroute list | head", False),
        ("make 'never closed | tail", False),
    ],
)
def test_a_pipe_may_hide_a_failure_but_reading_is_none(line, may):
    assert may_hide_failure(line) == may
