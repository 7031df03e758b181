"""The commands that a text warns of or replaces, and the names that it bans from code."""

import re
from collections.abc import Iterator

from memroute.text.shell import commands
from memroute.text.stances import Mention, Sentence, read_sentences
from memroute.text.wordlists import word_set

ANY_PROGRAM = "*"
# As one word in backticks, these more often belong to a programming language than to the shell.
_AMBIGUOUS = word_set(
    """test set export type time echo source find sleep env exit true false printf read date file
    sort head tail id which wait git go make diff eval exec"""
)
# Commands that only look. That a text explains one is no warning.
_LOOKING = r"(?:git (?:status|diff|log|show|grep|branch|fetch)|ls|cat|cd|grep|rg|find|wc)\b"
_GIT_VERBS = word_set("reset push clean checkout commit rebase stash")
_FILTERS = word_set("tail head grep")
_PLACEHOLDER = r"""<[^<>]*>|\[[^\]]*\]|\{[^}]*\}|"[^"]*"|'[^']*'|\S*(?:\.\.\.|…)|\$\w+"""
# A project uses one of each group, so advice to use it rules out the others.
_RIVALS = (
    ("npm", "yarn", "pnpm", "bun"),
    ("pip", "pip3", "poetry", "pipenv", "uv"),
    ("prettier", "biome", "oxfmt", "dprint"),
    ("jest", "vitest"),
    ("black", "ruff"),
    ("gofmt", "gofumpt"),
)
_SCRIPT = r"^\./.|(?:^|/)(?:bin|scripts?|tools)/[^/]+$|\.(?:sh|ps1)$"
_NAME = r"((?:as )?[@.]?[A-Za-z_][\w.:$-]*\w!?\(?)(?:(?<=\().*)?"
_WRAPPER = r"(?:(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|mise) exec(?: --)?) ([a-z][\w-]*)"


def warned_commands(text: str) -> list[str]:
    """List the commands that a text bans in so many words, as patterns for `on`."""
    banned = (each for one in read_sentences(text) for each in banned_commands(one.mentions))
    return [pattern for pattern in dict.fromkeys(banned) if not pattern.startswith(ANY_PROGRAM)]


def banned_commands(sentence: list[Mention]) -> Iterator[str]:
    """Give the banned commands as patterns. A flag belongs to the command before it, or to any."""
    command = ANY_PROGRAM
    for mention in sentence:
        pattern = _pattern(mention)
        if mention.stance != "banned":
            command = pattern if pattern[:1].isalpha() else command
        elif mention.code.startswith("--") or (pattern.startswith("-") and command != ANY_PROGRAM):
            yield f"{command.partition(' -')[0]} {pattern}"
        elif mention.code in _FILTERS and command != ANY_PROGRAM:  # "`make check` (no tail)"
            yield command
        elif pattern and not pattern.startswith("-"):
            yield pattern


def commands_with(stance: str, sentence: list[Mention]) -> Iterator[str]:
    """Give the commands that are advised or cautioned, if they are more than a program's name."""
    for pattern in (_pattern(mention) for mention in sentence if mention.stance == stance):
        is_specific = " " in pattern or "/" in pattern
        if is_specific and not pattern.startswith("-") and not re.match(_LOOKING, pattern):
            yield pattern


def replaced_commands(sentence: list[Mention], whole_text: str) -> Iterator[str]:
    """Give the rivals of the advised tools, and what should run inside one such as `uv run`."""
    for mention in (mention for mention in sentence if mention.stance == "advised"):
        tool, *arguments = mention.code.lower().split() or [""]
        for group in (group for group in _RIVALS if tool in group):
            rivals = (rival for rival in group if not re.search(rf"\b{rival}\b", whole_text))
            # Every README installs with npm or pip, and means nothing by it.
            if not arguments or (tool != group[0] and arguments[0] in ("install", "add", "sync")):
                yield from rivals
        if wrapped := re.fullmatch(_WRAPPER + r"(?: \S*(?:\.\.\.|…|>))?", mention.code):
            yield from ("python", "python3") if wrapped[1] == "python" else [wrapped[1]]


def insisted_forms(sentences: list[Sentence]) -> Iterator[tuple[Sentence, str]]:
    """Give the commands that a sentence insists on, or that have a flag that it insists on."""
    mentions = [mention for sentence in sentences for mention in sentence.mentions]
    for sentence in sentences:
        if sentence.mentions and re.search(r"(?i)\b(?:always|must)\b", sentence.text):
            yield from ((sentence, form) for form in commands_with("advised", sentence.mentions))
            flags = (m.code for m in sentence.mentions if m.stance != "banned")
            for flag in (flag for flag in flags if re.fullmatch(r"--[\w-]+", flag)):
                forms = (form.partition(f" {flag}") for form in map(_pattern, mentions))
                yield from ((sentence, start + found) for start, found, _ in forms if found)


def lesser_variant(form: str) -> str | None:
    """Give `go test` for `go test -race`, and `make build` for `make build:check`."""
    lesser = re.split(" -|:", form)[0]
    # In `pnpm --filter web test` the flag comes before the words that say what is run.
    is_cut_short = " " not in lesser and sum(not w.startswith("-") for w in form.split()) > 2
    return None if lesser == form or is_cut_short else lesser


def banned_names(sentence: list[Mention]) -> Iterator[str]:
    """Give the banned names as they would stand in code: `console.log`, `unwrap(`, `@ts-ignore`."""
    for mention in sentence:
        name = re.fullmatch(_NAME, mention.code)
        if name and mention.stance == "banned" and mention.verb != "run" and len(name[1]) > 2:
            is_plain_word = re.fullmatch(r"[A-Za-z][a-z\d-]+", name[1])
            if mention.verb == "use" or not is_plain_word:
                yield name[1]


def _pattern(mention: Mention) -> str:
    """Reduce a mention to a command's fixed words, or to "" if it can be no command."""
    code = re.sub(_PLACEHOLDER, " ", mention.code)
    run = (command.words for command in commands(code) if command.words[:1] != ["cd"])
    words = ["sudo"] if code == "sudo" else next(run, [])
    if not words or "(" in code or not re.fullmatch(r"[\w./-]+", words[0]):
        return ""
    if re.search(r"[./]", words[0]) and not re.search(_SCRIPT, words[0]):
        return ""  # a path or a name in code
    if len(words) == 1 and words[0] in _AMBIGUOUS and mention.verb != "run":
        return ""
    lacks_git = words[0] in _GIT_VERBS and " -" in code  # "`reset --hard`"
    return " ".join(["git"] * lacks_git + words)
