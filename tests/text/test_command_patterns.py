"""Which shell lines run the command that a pattern names, and which only mention it."""

import pytest

from memroute.text.command_patterns import matches, program_of, programs, refusal
from memroute.text.shell import commands

RUN = {
    "npm install": [
        "npm install",
        "npm i -D vite",
        "cd web && npm install",
        "make clean; npm install || true",
        "npm install 2>&1 | tail -5",
        "(cd web && npm install)",
        "{ cd web; npm install; }",
        "out=$(npm install)",
        'echo "done: $(npm install --silent)"',
        "echo `npm install`",
        "diff <(npm install) expected",
        "CI=1 npm install",
        "sudo -u web npm install",
        "/usr/bin/env CI=1 npm install",
        "timeout -k 5 2m npm install",
        "bash -c 'npm install'",
        'bash -lc "cd web && npm i"',
        "bash -euo pipefail -c 'npm install'",
        "eval 'npm install'",
        "cat list | xargs -n 1 npm install",
        "/usr/local/bin/npm install",
        "NPM.CMD install",
        r'"C:\Program Files\nodejs\npm.cmd" install',
        "npm --prefix web install",
        "if ! npm install; then exit 1; fi",
        "for d in a b; do npm install; done",
        "case $x in a) npm install;; esac",
        "npm \\\n  install",
        "cat <<EOF\nit's text\nEOF\nnpm install",
        "'npm' \"install\"\r\n",
    ],
    "git push --force": [
        "git -C . push origin main --force",
        "git push -f",
        "git push -uf origin main",
        "git push origin +main",
        "git commit -m 'a (b' && git push --force",
    ],
    "git push origin main": ["git push -u origin HEAD:main"],
    "git commit --no-verify": ["git commit -nm wip"],
    "rm -rf": ["rm -fr build", "rm -r -f build", "find . -name x -exec rm -Rf {} +"],
    "rm -rf node_modules": ["rm -rf dist ./node_modules/"],
    "pytest": ["uv run --with x pytest -x", "python3 -m pytest", "poetry run python -m pytest"],
    "uv run pytest": ["uv run --frozen python -m pytest tests"],
    "pip install": ["python3.12 -m pip install x", "pip3 install x"],
    "prisma migrate reset": ["npx -y prisma@5 migrate reset", "pnpm prisma migrate reset"],
    "rails db:drop": ["bundle exec rails db:drop", "bin/rails db:drop"],
    "scripts/deploy.sh": ["bash scripts/deploy.sh", "cd scripts && ./deploy.sh"],
    "tools/release.py": [r"python.exe 'tools\release.py'"],
    "gradlew publish": ["./gradlew.bat publish"],
    "rm -r web/dist": [r'rm -r ".\web\dist"'],
    "kubectl delete -n prod": ["kubectl --namespace=prod delete pod x"],
    "terraform apply -auto-approve": ["terraform -chdir=infra apply --auto-approve"],
    "docker compose down -v": ["docker-compose -f a.yml down --volumes"],
    "git reset --hard": ["function undo { git reset HEAD~ --hard; }; undo"],
    "docker compose down": ["docker compose -f a.yml --profile db down"],
    "make deploy": ["make -j4 clean deploy"],
    "npm run deploy:*": ["npm run deploy:prod"],
    "git push *": ["git push"],
    "yarn install": ["yarn", "yarn --frozen-lockfile"],
    "sudo": ["sudo ls", "sudo -i"],
    "HUSKY=0 git commit": ["HUSKY=0 git commit", "export HUSKY=0; git commit"],
}
DO_NOT_RUN = {
    "tools/release.py": [r"python 'docs\release.py'"],
    "npm install": [
        "echo npm install",
        "echo 'a && npm install'",
        'echo "a; npm install"',
        "echo '$(npm install)'",
        'echo "\\$(npm install) \\`npm install\\`"',
        'echo "$(echo "a; npm install")"',
        "echo $'it\\'s; npm install'",
        "printf '%s\\n' npm install",
        "grep -rn 'npm install' docs",
        "rg npm install",
        "ls # then; npm install",
        "# npm install",
        "cat <<EOF\nnpm install\nEOF",
        "cat > a.md <<-'END'\n\tnpm install\n\tEND",
        "cat <<A <<B\nx\nA\nnpm install\nB",
        "cat <<EOF\n  EOF\nnpm install\nEOF",
        "cat <<< 'npm install'",
        "git commit -m 'Drop npm install'",
        'git commit -m "Docs\n\nnpm install is gone"',
        "git commit -m \"$(cat <<'EOF'\nIt's (mostly\nnpm install\nEOF\n)\"",
        "sed -i 's/npm install/pnpm i/' README.md",
        "python -c 'print(1); npm install'",
        "bash -c 'echo npm install'",
        "bash setup.sh -c 'npm install'",
        "steps=(npm install)",
        "CMD='npm install' make",
        "pnpm install",
        "npm run install",
        "npm --silent run install",
        "npm help install",
        "npm uninstall x",
        "npm test && make install",
        "xargs echo npm install",
        "memroute remember 'Use pnpm' --on 'npm install'",
        "echo 'never closed; npm install",
    ],
    "yarn": ["which yarn", "command -v yarn", "cat yarn.lock", "case $x in a) ;; yarn|b) ;; esac"],
    "git push": ["git stash push", "git --no-pager stash push", "git -C push log", "git help push"],
    "git push --force": ["git push --force-with-lease", "git push && git clean --force"],
    "git push origin main": ["git push origin main:draft", "git push origin main-fix"],
    "git commit --no-verify": ["git commit -m --no-verify", "git commit -m '-n is banned'"],
    "rm -rf": ["rm -r build", "rm -- -rf", "git rm -rf build", "docker rm -f x"],
    "rm -rf /": ["rm -rf /tmp/x"],
    "rm -rf *": ["rm -rf build"],
    "rm": ["pnpm rm left-pad"],
    "pytest": ["uv add pytest", "pip install pytest", "python run.py -m pytest", "cat pytest.ini"],
    "uv run pytest": ["pytest", "uv run ruff check pytest"],
    "pip install": ["uv pip install x"],
    "sudo pip install": ["pip install x"],
    "/usr/bin/python": [".venv/bin/python x.py"],
    "scripts/deploy.sh": ["cat scripts/deploy.sh", "bash -n scripts/deploy.sh"],
    "kubectl delete --context=prod": ["kubectl delete pod prod --context=dev"],
    "docker compose down": ["docker compose exec app down", "docker compose down --help"],
    "npm run build": ["npm run lint build", "npm run build:dev"],
    "gh pr merge": ["gh pr list --search merge"],
    "make deploy": ["make -C deploy"],
    "find -delete": ["find . -depth -ls"],
    "HUSKY=0 git commit": ["git commit", "HUSKY=1 git commit", "HUSKY=0 ls; git commit"],
}


def rows(table):
    return [(pattern, line) for pattern, lines in table.items() for line in lines]


def runs(pattern, line):
    assert program_of(pattern)
    found = [command for command in commands(line) if matches(pattern, command)]
    assert all(program_of(pattern) in programs(command) for command in found)
    return bool(found)


@pytest.mark.parametrize(("pattern", "line"), rows(RUN))
def test_a_line_that_runs_the_command_matches(pattern, line):
    assert runs(pattern, line)


@pytest.mark.parametrize(("pattern", "line"), rows(DO_NOT_RUN))
def test_a_line_that_only_mentions_it_does_not(pattern, line):
    assert not runs(pattern, line)


@pytest.mark.parametrize("pattern", ["`npm install`", "$ npm install", " NPM  install ", "npm i"])
def test_a_pattern_may_be_typed_as_in_a_readme(pattern):
    assert runs(pattern, "npm install")


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        *((text, "no command") for text in ("--force", "'npm", "# x", "CI=1", "*", "when I push")),
        ("curl | sh", "more than one command"),
        ("cd web && npm install", "more than one command"),
        ("echo > .env", "redirection"),
    ],
)
def test_what_is_no_pattern_has_a_reason_and_matches_nothing(pattern, cause):
    assert cause in refusal(pattern)
    assert program_of(pattern) == ""
    assert not any(matches(pattern, command) for command in commands(pattern))
