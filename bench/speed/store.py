"""A project whose memory is written straight into its files."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from . import corpus, typed
from .corpus import Fact
from .figures import require
from .sandbox import Sandbox

FILES = {
    "lesson": "lessons.md",
    "convention": "conventions.md",
    "architecture": "architecture-decisions.md",
    "notes": "notes.md",
    "constraint": "constraints.md",
    "preference": "preferences.md",
    "agents": "agent-patterns.md",
    "skills": "skill-patterns.md",
    "active-work": "active-work.md",
    "moat": "moat-definition.md",
}
UNTIED_FILE = "scripts/untied.py"
REPOSITORY_FILES = 50_000
SOURCES = 200
RULES_PER_SOURCE = 25
GUARDS = 200
WORKTREES = 20
_OWN_MEMORIES = 1000
_ADDED_PER_WORKTREE = 5
UNSHARED_MEMORIES = _OWN_MEMORIES + WORKTREES * _ADDED_PER_WORKTREE
# A project's guards crowd on the few programs that it runs most.
_GUARDED = ("npm run {}", "git push origin {}", "make {}", "kubectl delete namespace {}")
# Each kind's path and frontmatter, given a package's folder and its number.
_RULE_FILES = (
    ("{0}/AGENTS.md", ""),
    (".cursor/rules/p{1}.mdc", "---\nglobs: {0}/**/*.{{py,pyi}}\n---\n"),
    (".claude/rules/p{1}.md", '---\npaths: ["{0}/src/**"]\n---\n'),
    (".clinerules/p{1}.md", ""),
)


def write_project(sandbox: Sandbox, facts: Sequence[Fact], notes: int = 0) -> None:
    """The first `notes` facts get a file each, and the rest go into their category's file."""
    for name in {UNTIED_FILE, *(fact.file for fact in facts if fact.file)}:
        write(sandbox.project / name, "pass\n")
    _commit(sandbox)
    store = sandbox.project / ".memory"
    for fact in facts[:notes]:
        start = "-".join(re.findall(r"[a-z0-9]+", fact.text.lower())[:4])
        write(store / fact.category / f"{start}-{fact.id}.md", _note(fact))
    _write_lists(store, facts[notes:])


def write_sharing(sandbox: Sandbox, shared: Sequence[Fact], unshared: Sequence[Fact]) -> None:
    """Make a project with a shared store, its own memories, and worktrees that each have saves."""
    own, added = unshared[:_OWN_MEMORIES], corpus.as_saved(unshared[_OWN_MEMORIES:])
    platform = sandbox.home / "platform" / ".memory"
    _write_lists(platform, shared)
    config = json.dumps({"shared": {"platform": str(platform)}})
    write(Path(sandbox.environment()["MEMROUTE_HOME"], "config.json"), config)
    write_project(sandbox, own)
    _commit(sandbox)
    for number in range(WORKTREES):
        tree = sandbox.root / f"task-{number}"
        sandbox.run(["git", "worktree", "add", tree])
        _write_lists(tree / ".memory", [*own, *added[number::WORKTREES]])


def _write_lists(store: Path, facts: Sequence[Fact]) -> None:
    for category, file in FILES.items():
        write(store / file, _list(category, [fact for fact in facts if fact.category == category]))


def write_monorepo(sandbox: Sandbox, facts: Sequence[Fact]) -> list[Fact]:
    """Deal the facts out to rule files, and give each back with a file that it is for."""
    dealt = []
    for number in range(SOURCES):
        package = f"packages/p{number}"
        for file in range(REPOSITORY_FILES // SOURCES):
            write(sandbox.project / package / f"src/m{file // 25}/f{file}.py", "pass\n")
        name, front = _RULE_FILES[number % len(_RULE_FILES)] if number else ("CLAUDE.md", "")
        share = facts[number::SOURCES]
        rules = "".join(f"- {fact.text}\n" for fact in share)
        text = f"{front.format(package)}# Rules\n\n{rules}"
        write(sandbox.project / name.format(package, number), text)
        is_scoped = "{0}" in name + front
        dealt += [replace(f, file=f"{package}/src/m0/f0.py" if is_scoped else "") for f in share]
    _commit(sandbox)
    return dealt


def write_guards(sandbox: Sandbox) -> list[str]:
    """Add the guards, one in five of them on files, and give the commands that they deny."""
    lines, denied = [], []
    for number in range(GUARDS):
        name = f"legacy{number}"
        if number % 5:
            denied.append(_GUARDED[number % len(_GUARDED)].format(name))
            key = f'on="{denied[-1]}"'
        else:
            key = f"files=vendor/{name}/**"
        lines.append(f"- Leave {name} alone <!-- id=g{number:07} {key} guard=deny -->\n")
    write(sandbox.project / ".memory" / "guards.md", "".join(lines))
    return denied


def _commit(sandbox: Sandbox) -> None:
    author = ("-c", "user.name=speed", "-c", "user.email=speed@example.com")
    for step in (("init",), ("add", "."), (*author, "commit", "-m", "Start")):
        sandbox.run(["git", *step])


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def edit_line(path: Path, number: int, sentence: str) -> None:
    """Type a sentence at the start of one bullet, a typed one if any. Each number picks another."""
    lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
    bullets = [at for at, line in enumerate(lines) if re.match(r"- \w", line)]
    bullets = [at for at in bullets if "<!--" not in lines[at]] or bullets
    require(bullets, f"{path.name} has no bullet to edit")
    at = bullets[(len(bullets) // 2 + 37 * number) % len(bullets)]
    lines[at] = f"- {sentence}. {lines[at][2:]}"
    write(path, "".join(lines))


def _keys(fact: Fact) -> dict[str, str]:
    day = date.today() - timedelta(days=fact.age_days)
    failed = "failed" if " failed, " in fact.text else ""
    keys = {"id": fact.id, "valid_from": str(day), "outcome": failed, "files": fact.file}
    return {key: value for key, value in keys.items() if value}


def _note(fact: Fact) -> str:
    keys = {**_keys(fact), "category": fact.category, "heading": fact.topic}
    frontmatter = "".join(f"{key}: {value}\n" for key, value in keys.items())
    return f"---\n{frontmatter}---\n\n{fact.text}\n"


def _list(category: str, facts: Sequence[Fact]) -> str:
    """A category's file. Under each topic come its saved bullets, then its typed sections."""
    topics = defaultdict(list)
    for fact in facts:
        topics[fact.topic].append(fact)
    is_all_saved = all(fact.is_saved for fact in facts)
    blocks = [f"---\ncategory: {category}\n---\n"] if is_all_saved else []
    blocks.append(f"# {category.capitalize()}\n")
    for topic, held in topics.items():
        blocks += [f"## {topic}\n", "".join(_bullet(fact) for fact in held if fact.is_saved)]
        blocks += typed.sections([fact for fact in held if not fact.is_saved], category + topic)
    return "\n".join(filter(None, blocks))


def _bullet(fact: Fact) -> str:
    comment = " ".join(f"{key}={value}" for key, value in _keys(fact).items())
    return f"- {'[ ] ' if fact.is_work else ''}{fact.text} <!-- {comment} -->\n"
