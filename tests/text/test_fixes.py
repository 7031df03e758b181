"""Which failed commands teach something."""

import pytest

from memroute.text.capture.fixes import FixFinder

MISSING = "ModuleNotFoundError: No module named 'yaml'"
TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hI3"


def fixes(failed, error, *then):
    finder = FixFinder()
    finder.ran(failed, error)
    found = [finder.edited() if line == "EDIT" else finder.ran(line, None) for line in then]
    return [fix for fix in found if fix]


@pytest.mark.parametrize(
    ("failed", "error", "worked", "words"),
    [
        (
            "pytest -q",
            f"Traceback:\n  File x\n{MISSING}",
            "uv run pytest -q",
            "No module named yaml",
        ),
        (
            "python a.py",
            "bash: python: command not found",
            "python3 a.py",
            "python command not found",
        ),
        (
            "npm test",
            "\x1b[31mERROR\x1b[0m: This project wants pnpm",
            "pnpm test",
            "This project wants pnpm",
        ),
        ("npm install", "npm ERR! code ERESOLVE", "npm install --legacy-peer-deps", "ERESOLVE"),
        ("make test", "KeyError: 'DB_URL'", "DB_URL=sqlite:// make test", "DB_URL"),
        (
            "npm run lint",
            'npm error Missing script: "lint"',
            "cd web && npm run lint",
            "Missing script lint",
        ),
    ],
)
def test_the_same_job_run_another_way_is_a_fix(failed, error, worked, words):
    (fix,) = fixes(f"{failed} 2>&1", error, "ls", "cat README.md", worked)

    assert fix.text == f"`{failed}` failed; `{worked}` worked instead"
    assert (fix.command, fix.error) == (failed, words)


def test_so_is_the_one_step_after_which_it_worked():
    (fix,) = fixes("npm test", "connect ECONNREFUSED", "docker compose up -d db", "npm test")

    assert fix.text == "`npm test` failed until `docker compose up -d db` had been run"


@pytest.mark.parametrize(
    "steps",
    [
        ("pytest", MISSING, "EDIT", "uv run pytest"),
        ("pytest", MISSING, "sed -i s/a/b/ x.py", "uv run pytest"),
        ("pytest", MISSING, "pytest"),
        ("pytest", MISSING, "git status", "pytest"),
        ("pytest", MISSING, "pytest tests/test_a.py"),
        ("pytest", MISSING, "pytest --version"),
        ("pytest", MISSING, "uv run pytest | tail"),
        ("pytest", MISSING, "uv run pytest || true"),
        ("pytest", MISSING, *["ls"] * 9, "uv run pytest"),
        ("pytest", "AssertionError: not equal\n1 failed", "pytest -v"),
        ("pytest", "Error: no total\n2 failed, 9 passed", "pytest -v"),
        ("go test", "FAIL shop: cannot add", "go test -v"),
        ("pytest a.py", MISSING, "ruff check a.py"),
        ("pytest a.py", MISSING, "black a.py"),
        ("npm test", MISSING, "cargo test"),
        ("cat a.py", "cat: a.py: No such file", "cd src && cat a.py"),
        ("git push", "error: failed to push", "git push --force"),
        ("git commit -m x", "error: hook failed", "git commit -m x --no-verify"),
        ("make install", "Permission denied", "sudo make install"),
        ("gh pr list", "error: not logged in", f"GH_TOKEN={TOKEN} gh pr list"),
        ("gh pr list", f"error: bad token {TOKEN}", "gh pr list --web"),
    ],
)
def test_anything_else_is_none(steps):
    assert fixes(*steps) == []
