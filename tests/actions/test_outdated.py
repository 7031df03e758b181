"""`audit` holds memories and rule files against the code, and `--since` against one change."""

import json
import shlex

import pytest
import yaml

from memroute import MemrouteError
from support import ROOT, Project

CODE = "".join(f"def step_{n}(): ...\n" for n in range(20))


def adopt(project, rules, file="AGENTS.md"):
    project.put({file: rules})
    project.write("config.json", {"sources": [file]})


def found(project, **options):
    return [(finding.line, finding.message) for finding in project.memory.audit(**options)]


def scripts(*names, **more):
    return json.dumps({"scripts": dict.fromkeys(names, "true"), **more})


@pytest.mark.parametrize(
    ("file", "before", "after", "rule"),
    [
        ("package.json", scripts("db:seed"), scripts(), "Run npm run db:seed first"),
        ("web/package.json", scripts("seed"), scripts(), "Run `cd web && pnpm seed`"),
        ("package.json", scripts("seed"), scripts(), "Start:\n  ```sh\n  CI=1 yarn seed\n  ```"),
        ("Makefile", "all seed: x\n\ttrue\n", ".PHONY: seed\nall:\n", "Run `make -s seed`"),
        ("justfile", "seed n='1':\n  true\n", "all:\n  true\n", "Run `just seed 5`"),
        ("Taskfile.yml", "tasks:\n  seed:\n", "tasks:\n  all:\n", "Run `task seed`"),
    ],
)
def test_a_script_that_is_gone(project, file, before, after, rule):
    adopt(project, f"- {rule}\n")
    project.put({file: before})
    project.commit()
    assert found(project) == []

    project.put({file: after})

    for _ in ("uncommitted", "committed"):
        (finding,) = project.memory.audit()
        assert (finding.kind, finding.line) == ("missing-script", 3 if "```" in rule else 1)
        assert finding.message.endswith(f"seed is gone from {file}")
        project.commit()


@pytest.mark.parametrize(
    ("after", "rule"),
    [
        ({"api/package.json": scripts("seed")}, "Run `npm run seed`"),
        ({"package.json": scripts(devDependencies={"seed": "1"})}, "Run `yarn seed`"),
        ({"db.mk": "seed:\n"}, "Run `make seed`"),
        ({"Makefile": "se%:\n"}, "Run `make seed`"),
        ({}, "In your own app, run `npm run deploy`"),
        ({}, "Run `pnpm install`"),
        ({}, "We make seed data by hand"),
        ({}, "Use the importer, not `npm run seed`"),
        ({}, "`make seed` was removed in May"),
        ({}, "Run `npm run seed:<name>`"),
    ],
)
def test_a_script_that_runs_or_never_was_is_not_gone(project, after, rule):
    adopt(project, f"- {rule}\n")
    project.put({"package.json": scripts("seed", "install"), "Makefile": "seed:\n"})
    project.commit()

    project.put({"package.json": scripts(), "Makefile": "all:\n", **after})

    assert found(project) == []


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("Rates are in `tax/rates.py`", "tax/rates.py is gone"),
        ("Rates are in `api/tax/`", "api/tax is gone"),
        ("See [the rates](../api/tax/rates.py#L3)", "api/tax/rates.py is gone"),
        ("See [the rates](mdc:api/tax/rates.py)", "api/tax/rates.py is gone"),
        ("Carts are in `shop/cart.py`", None),  # it has only moved further down
        ("Stubs are in `gen/stubs/`", None),  # a build makes them
        ("Link like so: `[a](../api/tax/rates.py)`", None),
    ],
)
def test_the_ways_in_which_a_rule_file_names_a_path(project, rule, message):
    project.put({"api/tax/rates.py": "", "shop/cart.py": CODE, "gen/stubs/a.py": "# a"})
    project.commit()
    project.git("rm", "-rq", "api", "gen")
    project.put({"web/.gitignore": "/gen/stubs/\n"})
    project.git("mv", "shop", "web/shop")
    adopt(project, f"# Rules\n\n- {rule}\n", "docs/rules.md")
    project.commit()

    assert found(project) == [(3, message)] * bool(message)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("Keep `guides/` current", "guides is gone"),
        ("Rates are in `rates.py`", "rates.py is gone"),
        ("File naming: `rates.py`, never `Rates.py`", None),
        ("Keep modules small, e.g. `tax/vat.py` or `tax/rates.py`", None),
        ("Rebase on `origin/main`", None),
    ],
)
@pytest.mark.parametrize("stood_beside_it", [True, False])
def test_a_bare_name_counts_if_the_rule_knew_the_thing(project, rule, message, stood_beside_it):
    project.put({"guides/a.md": "a", "tax/rates.py": "b", "fixture/refs/origin/main": "c"})
    adopt(project, f"- {rule}\n" if stood_beside_it else "- Be brief\n")
    project.commit()
    project.git("rm", "-rq", "guides", "tax", "fixture")
    adopt(project, f"- {rule}\n")

    for _ in ("uncommitted", "committed"):
        assert found(project) == [(1, message)] * bool(message and stood_beside_it)
        project.commit()
    assert stood_beside_it or [entry.outdated for entry in project.memory.list()] == [None]


@pytest.mark.parametrize(
    ("rule", "gone"),
    [
        ("Commit the lockfile (`package-lock.json`, `yarn.lock` or `pnpm-lock.yaml`)", []),
        ("Commit the lockfile (`package-lock.json`, `yarn.lock`, `pnpm-lock.yaml`)", []),
        ("Use pnpm, and never commit `yarn.lock`", []),
        ("Settings go in `setup.cfg` or `pyproject.toml`", []),
        ("Settings go in tox.ini, setup.cfg, or pyproject.toml", []),
        ("Settings go in `tox.ini` (for tox) or\n  `setup.cfg` (for flake8)", []),
        ("Settings go in `tox.ini`/`setup.cfg`", []),
        ("Keep the settings (`setup.cfg`, `tox.ini`, etc.) sorted", []),
        ("Settings go in `conf/app.yml` or `conf/app.yaml`", []),
        ("Settings go in `setup.cfg` or its equivalent", []),
        ("Commit `yarn.lock`", ["yarn.lock"]),
        ("Settings go in `setup.cfg` and `pyproject.toml`", ["setup.cfg"]),
        ("Update `conf/app.yml`, or the build fails", ["conf/app.yml"]),
        ("List `a.py` or `b.py` in `setup.cfg`", ["setup.cfg"]),
    ],
)
def test_one_of_several_alternatives_need_not_exist(project, rule, gone):
    adopt(project, f"- {rule}\n")
    project.put({name: name for name in ("yarn.lock", "setup.cfg", "conf/app.yml")})
    project.commit()
    project.git("rm", "-rq", "yarn.lock", "setup.cfg", "conf")
    project.commit()

    assert [message for _, message in found(project)] == [f"{name} is gone" for name in gone]


RULES = """\
- Rates are in src/{0}_tax.py
- {0}_LIMIT is 3 in conf.py
- Run `make {0}-seed`
- Call `{0}_total` for a sum
- Shims are needed for {0} <!-- holds_while=conf.py:{0}_shim -->
"""


def state(project, *whole):
    """Make the code agree with the rules of these prefixes, and with no others."""
    conf = [f"{p}_LIMIT = {3 if p in whole else 9}\n" for p in ("old", "new")]
    conf += [f"{p}_total = {p}_shim = 0\n" for p in whole]
    project.put({"conf.py": "".join(conf), "Makefile": "".join(f"{p}-seed:\n" for p in whole)})
    for prefix in ("old", "new"):
        project.put({f"src/{prefix}_tax.py": prefix})
        if prefix not in whole:
            (project.root / f"src/{prefix}_tax.py").unlink()


@pytest.fixture(params=["source", "store"])
def changed(project, request):
    """Five rules were outdated before the tag `base`, and five since."""
    rules = RULES.format("old") + RULES.format("new")
    adopt(project, rules) if request.param == "source" else project.write("notes.md", rules)
    for whole in (("old", "new"), ("new",)):
        state(project, *whole)
        project.commit()
    project.git("tag", "base")
    assert project.run("audit", "--since", "base").stdout == "No problems\n"
    state(project)
    return project


@pytest.mark.parametrize("committed", [True, False])
def test_since_keeps_to_what_the_changes_have_outdated(changed, committed):
    if committed:
        changed.commit()

    findings = changed.json("audit", "--since", "base", status=1)

    assert [(finding["line"], finding["kind"]) for finding in findings] == [
        (6, "missing-file"),
        (7, "changed-constant"),
        (8, "missing-script"),
        (9, "missing-identifier"),
        (10, "holds-while"),
    ]
    assert {1, 2, 3, 5, 6} <= {finding["line"] for finding in changed.json("audit")}


def test_the_users_git_settings_change_nothing(changed, tmp_path):
    changed.commit()
    expected = found(changed), found(changed, since="base")
    (tmp_path / "ignore").write_text("*.py\n")
    (tmp_path / "attributes").write_text("* binary\n")
    settings = f"""grep.lineNumber=true grep.column=true color.ui=always diff.renames=false
        diff.noprefix=true log.showSignature=true submodule.recurse=true grep.patternType=perl
        core.excludesFile={tmp_path}/ignore core.attributesFile={tmp_path}/attributes"""
    for setting in settings.split():
        changed.git("config", "--global", *setting.split("="))

    assert (found(changed), found(changed, since="base")) == expected


@pytest.mark.parametrize(
    ("code", "is_gone"),
    [
        ("export async function openLink() {}", True),
        ("func (p *Pool) openLink() {}", True),
        ("openLink: int = 3", True),
        ("await socket.openLink()", False),
        ("import { openLink } from 'sockets'", False),
    ],
)
def test_a_librarys_name_outlives_its_last_use(project, code, is_gone):
    adopt(project, "- Connect with `openLink`\n")
    project.put({"app.src": f"{code}\n"})
    project.commit()
    project.put({"app.src": ""})

    assert len(found(project, since="HEAD")) == is_gone


def test_since_starts_where_the_branch_left(project):
    adopt(project, "- LIMIT is 3 in conf.py\n")
    project.put({"conf.py": "LIMIT = 9\n"})
    project.commit()
    project.git("branch", "topic")
    project.put({"conf.py": "LIMIT = 3\n"})
    project.commit()
    project.git("checkout", "-q", "topic")

    assert found(project, since="main") == []


def test_since_says_why_it_cannot_answer(project, tmp_path):
    project.commit()
    project.commit()
    project.git("clone", "-q", "--depth", "1", project.root.as_uri(), str(tmp_path / "shallow"))
    plain = Project(tmp_path / "plain", git=False)
    plain.write("notes.md", "- A note\n")

    for ref in ("nope", "--all", ""):
        assert "knows no commit" in project.run("audit", f"--since={ref}", status=2).stderr
    with pytest.raises(MemrouteError, match="fetch --unshallow"):
        Project(tmp_path / "shallow", git=False).memory.audit(since="HEAD~1")
    with pytest.raises(MemrouteError, match="no git repository"):
        plain.memory.audit(since="HEAD")


def test_with_git_not_installed_only_since_fails(project, monkeypatch, tmp_path):
    adopt(project, "- LIMIT is 3 in conf.py\n")
    project.put({"conf.py": "LIMIT = 9\n"})
    project.commit()
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))

    done = project.run("audit")

    assert "LIMIT is 9" in done.stdout
    assert "history is not checked" in done.stderr
    assert "can't run git" in project.run("audit", "--since", "HEAD", status=1).stderr


def test_the_pre_commit_hook_stops_only_the_commit_that_outdates(project):
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    (hook,) = [hook for hook in hooks if hook["id"] == "memroute-audit"]
    arguments = [*shlex.split(hook["entry"])[1:], *hook["args"]]
    adopt(project, "- Rates are in src/tax.py\n")
    project.put({"src/tax.py": CODE})
    project.run(*arguments)  # before the first commit
    project.commit()

    project.git("mv", "src/tax.py", "src/vat.py")

    assert "src/tax.py is now src/vat.py" in project.run(*arguments, status=1).stdout
    project.commit()
    project.run(*arguments)
