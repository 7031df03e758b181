"""Recall from prose: at a command that a rule warns of, and at an edit that adds a banned name."""

import json

import pytest

from memroute.text.warnings import warned_commands
from support import ROOT

# A rule, a line that must bring it, and a line that must not.
RULES = [
    ("Use pnpm, not npm or yarn", "cd web && yarn add vite", "pnpm install"),
    ("Use pnpm here, never npm/yarn", "npm ci", "npm --version"),
    ("The package manager is fast: always use `bun`", "npm install", "bun install"),
    ("never `git push --force`", "git push origin main --force", "git push origin main"),
    ("DON’T RUN `make reset` on staging", "make reset", "make test"),
    ("Don't run terraform apply from a laptop", "terraform apply", "terraform plan"),
    ("Use `git push`, never `git push --mirror`", "git push --mirror", "git push"),
    ("Run `make check` instead of `pytest`", "pytest -x", "make check"),
    ("Prefer `just test` over `cargo test`", "cargo test --all", "just test"),
    ("Never skip the hooks with `--no-verify`", "git commit --no-verify", "git commit -m x"),
    ("Do not use `npm install <package>`\nin this repo", "npm install zod", "npm run install"),
    ("Never run:\n- `git clean -fd`\n- `git stash`", "git stash", "git stash list"),
    ("Tests:\n```sh\n# Good\nmake it\n\n# Wrong\ngo test ./...\n```", "go test ./...", "make it"),
    ("`docker compose down -v` is forbidden", "docker compose down -v", "docker compose down"),
    ("`make fresh` rebuilds all. It drops the database", "make fresh", "make"),
    ("Before running `./deploy.sh`, tell the team", "./deploy.sh prod", "cat deploy.sh"),
    ("Run `make lint` (whole output, no tail)", "make lint | tail", "make docs | tail"),
    ("Use `uv run pytest` for the tests", "pytest tests", "uv run pytest tests"),
    ("Debug with `APP_TRACE=1`, not `RUST_LOG`", "RUST_LOG=debug cargo run", "cargo run"),
    (
        "Run tools as `uv run --frozen <tool>`. Always pass `--frozen`",
        "uv run x",
        "uv run --frozen x",
    ),
    ("Evals must run by `pnpm --filter ai eval`, not `pnpm test`", "pnpm test", "pnpm lint"),
    ("Always run `go test -race ./...`", "go test ./pay", "go test -race ./..."),
    ("Do not casually run `rails db`", "bin/rails db:drop", "bin/rails routes"),
    ("Avoid destructive commands such as `reset --hard`", "git reset --hard", "git reset"),
    ("We write Minitest (NEVER RSpec)", "bundle exec rspec", "bundle exec rake"),
    ("Never close a contributor's PR silently", "gh pr close 7", "tickets close 7"),
    ("`make old` and `make older` are deprecated", "make old", "make new"),
    ("Never force-push", "git push --force", "git push"),
    ("Do not commit or push unless asked", "git push", "git log"),
    ("Commit messages must start with a verb", "git commit -m Fixed", "git add ."),
    ("Before opening a pull request, run the linter", "gh pr create --fill", "gh pr view 3"),
    ("Do not add new dependencies without asking", "npm install zod", "npm install"),
    ("Never run the migrations by hand", "bin/rails db:migrate", "ls db/migrate"),
    ("Never edit `gen/api.ts` by hand", "sed -i s/a/b/ gen/api.ts", "cat gen/api.ts"),
]
ONLY_NAMED = [
    "`make test` runs the unit tests",
    "Always run `cargo clippy` and `cargo fmt`",
    "Never edit the files that `make lint` writes",
    "Don't forget to run `pnpm build`",
    "Never merge without running `go vet ./...`",
    "Don't edit the client by hand, use `make format`",
    "The image has no `curl`, and `git status` does not list ignored files",
    "We build with docker compose and deploy with kubectl",
    "Never use `export` default, or the `time` module",
]


@pytest.mark.parametrize(("rule", "warned", "harmless"), RULES)
def test_a_rule_comes_at_the_command_that_it_warns_of(project, rule, warned, harmless):
    project.memory.remember(rule)

    assert [entry.text for entry in project.memory.recall_command(warned)] == [rule]
    assert project.memory.recall_command(harmless) == []


def test_a_text_that_only_names_a_command_leaves_everyday_ones_in_peace(project):
    project.write("notes.md", "".join(f"- {text}\n" for text in ONLY_NAMED))
    lines = (ROOT / "bench" / "data" / "everyday-commands.txt").read_text().splitlines()

    assert [line for line in lines if project.memory.recall_command(line)] == []


def test_a_source_is_read_by_its_headings_and_keeps_its_scope(project):
    project.put(
        {
            "AGENTS.md": "## Forbidden commands\n\n- `git reset --hard`\n",
            "web/AGENTS.md": "- Use pnpm, not npm\n",
        }
    )
    project.memory.adopt()

    def said(line):
        return [entry.summary for entry in project.memory.recall_command(line)]

    assert said("git reset --hard HEAD~") == ["Forbidden commands: `git reset --hard`"]
    assert said("cd web && npm install") == ["In web: Use pnpm, not npm"]
    assert said("npm install") == []


def test_a_long_rule_gives_the_sentence_that_warns(project):
    filler = "The workers share one checkout, and each has a queue of its own. " * 12
    project.memory.remember(f"{filler}Do not create branches unless asked. {filler}")

    (entry,) = project.memory.recall_command("git switch -c fix")

    assert "Do not create branches unless asked." in entry.summary
    assert len(entry.summary) < 400


def test_the_banned_commands_of_a_text():
    assert warned_commands("Use `pnpm i`, not `npm install` or yarn") == ["npm install", "yarn"]


@pytest.mark.parametrize(
    ("rule", "file", "old", "new", "is_recalled"),
    [
        ("Never call `localStorage` directly", "a.ts", "", "localStorage.getItem(k)", True),
        ("Never use callbacks (`db.$transaction(...)`)", "a.ts", "", "db.$transaction(f)", True),
        ("never call localStorage directly", "a.ts", "", "window.localStorage.x", True),
        ("Never call `localStorage` directly", "a.ts", "localStorage.a", "localStorage.b", False),
        ("Never call `localStorage` directly", "a.ts", "", "myLocalStorage.localStorages", False),
        ("Never call `localStorage` directly", "a.ts", "", "// not localStorage", False),
        ("Never call `localStorage` directly", "a.md", "", "localStorage.x", False),
        ("Sessions live in `localStorage`", "a.ts", "", "localStorage.x", False),
        ("Use `logger.info` instead of `console.log`", "a.js", "", "console.log(1)", True),
        ("Use `logger.info` instead of `console.log`", "a.js", "", "logger.info(1)", False),
        ("Avoid `unwrap()` and `expect()`", "a.rs", "", "x.expect(msg)", True),
        ("No `any` types", "a.ts", "", "let x: any;", True),
        ("No `any` types", "a.ts", "", "say('pick any of these')", False),
        ("Don't use `@ts-ignore`", "a.ts", "", "// @ts-ignore", True),
        ("Release from a tag, not `main`", "a.go", "", "func main() {", False),
    ],
)
def test_an_edit_that_adds_a_banned_name(project, rule, file, old, new, is_recalled):
    project.memory.remember(rule)
    edit = {"file_path": str(project.root / file), "old_string": old, "new_string": new}
    event = {"session_id": "s", "cwd": str(project.root), "tool_name": "Edit", "tool_input": edit}

    reply = project.run("hook", "PostToolUse", stdin=json.dumps(event).encode()).stdout

    assert ("bans a name" in reply) == is_recalled
