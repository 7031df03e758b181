"""The scripts and targets that a text says to run, and those that a project's files define."""

import json
import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from memroute.text.wordlists import word_set

_MAX_CHARACTERS = 20_000
_CODE = r"(?ms)^[ \t]*(```+|~~~+)[ \t]*(\w*)[^\n]*\n(.*?)(?:^[ \t]*\1|\Z)|`([^`\n]+)`"
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console", "fish", "powershell", "text")
_NAME = r"([A-Za-z_](?:[\w:.-]*\w)?)(?![\w*<{$=/\[]|[:.-][\w*<{$\[])"
_STARTS = r"(?m)(?:^[ \t]*(?:\$ )?|(?:&&|\|\||;) *)(?:\w+=\S* +)*"
# A flag before the name must have its value joined by `=`, or be one of these with a value.
_FLAGS = r"(?: +(?:(?:--filter|-F|--workspace|--prefix|--dir|--cwd|-C) +\S+|-[\w-]+(?:=\S+)?))*+"
_PACKAGE_COMMANDS = word_set(
    """add audit bin build cache ci config create dedupe deploy dlx doctor env exec fetch help
    import info init install link list login ls outdated pack patch prune publish rebuild remove
    run setup store unlink update upgrade version why workspace workspaces x"""
)


class Runner(NamedTuple):
    """A program that runs the named scripts of a project."""

    noun: str
    command: str  # the expression for what stands before a script's name
    files: tuple[str, ...]  # the names of the files that define scripts, as patterns


PACKAGE = Runner(
    "script",
    rf"(?:(?:npm|pnpm|yarn|bun){_FLAGS} +run(?:-script)?|pnpm|yarn|bun(?= +\w+:))",
    ("package.json",),
)
_MAKE = Runner("target", "make", ("Makefile", "makefile", "GNUmakefile", "Makefile.*", "*.mk"))
_JUST = Runner("recipe", "just", ("justfile", "Justfile", ".justfile", "*.just"))
RUNNERS = (
    PACKAGE,
    _MAKE,
    _JUST,
    Runner("task", "task", ("Taskfile*.yml", "Taskfile*.yaml", "taskfile.yml", "taskfile.yaml")),
    Runner("task", "deno +task", ("deno.json", "package.json")),
    Runner("script", "composer +run(?:-script)?", ("composer.json",)),
)


class Script(NamedTuple):
    runner: Runner
    name: str
    spelling: str  # the command, as the text has it


def named_scripts(text: str) -> list[Script]:
    """Find the scripts that a text runs in its code, or with `npm run` and the like in prose."""
    text = text[:_MAX_CHARACTERS]
    pieces = [
        span or block for _, kind, block, span in re.findall(_CODE, text) if kind.lower() in _SHELLS
    ]
    prose = re.sub(_CODE, " ", text)
    pieces += re.findall(r"\b(?:npm|pnpm|yarn|bun) run \S+|\bmake \w+[-_]\w\S*", prose)
    code = "\n".join(pieces)
    return [
        Script(runner, found[2], found[1])
        for runner in (RUNNERS if code else ())
        for found in re.finditer(rf"{_STARTS}({runner.command}{_FLAGS} +{_NAME})", code)
        if not _is_built_in(found[1], found[2])
    ]


def _is_built_in(command: str, name: str) -> bool:
    program, *words = command.split()
    is_bare = program in ("pnpm", "yarn") and "run" not in words[:-1]
    return is_bare and name != "build" and name in _PACKAGE_COMMANDS


def defines(runner: Runner, file: str, content: str, name: str) -> bool:
    """Tell whether a file plainly defines a script."""
    if name.rpartition(":")[2] not in content:
        return False
    if file.endswith(".json"):
        return name in _json_keys(content, "scripts", "tasks")
    if runner is _MAKE:
        return name in _targets(content)
    own = re.escape(name.rpartition(":")[2])  # what stands before a colon is another file's name
    if runner is _JUST:
        return bool(
            re.search(rf"(?m)^(?:@?{own}(?: [^\n]*)?:(?!=)|(?:alias|mod) {own}\b)", content)
        )
    return bool(re.search(rf"""(?m)^ +["']?(?:{re.escape(name)}|{own})["']?:""", content))


def may_define(runner: Runner, file: str, content: str, name: str) -> bool:
    """Like `defines`, but also true if the name may run in another way, such as by a pattern."""
    if defines(runner, file, content, name):
        return True
    word = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
    if file.endswith(".json"):  # `yarn eslint` runs an installed program
        installed = _json_keys(content, "dependencies", "devDependencies", "bin")
        return runner is PACKAGE and name in installed
    if runner is _MAKE:
        patterns = [target.replace("%", "*") for target in _targets(content) if "%" in target]
        is_in_a_list = re.search(rf"(?m)^\w+ *[:?+]?=.*{word}", content)
        return bool(is_in_a_list) or any(fnmatchcase(name, p) for p in patterns if p != "*")
    return bool(re.search(rf"aliases:(?:.*|(?:\s+- .*)+){word}", content))


def _targets(makefile: str) -> list[str]:
    rules = re.findall(r"(?m)^([^\s#:=][^#:=\n]*)::?(?!:?=)", makefile.replace("\\:", "\0"))
    return [target.replace("\0", ":") for rule in rules for target in rule.split()]


def _json_keys(content: str, *tables: str) -> list[str]:
    """List the keys of some tables. If the file is no plain JSON, any key may be among them."""
    try:
        whole = json.loads(content)
        return [key for table in tables for key in whole.get(table) or ()]
    except (ValueError, AttributeError, TypeError, RecursionError):
        return re.findall(r'"([^"\n]+)"\s*:', content)
