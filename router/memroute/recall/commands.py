"""Recall at a shell command."""

import os
import re
from collections.abc import Iterator

from memroute.model.entry import StoredEntry
from memroute.model.record import Record
from memroute.model.ties import Tie, command_key, word_key
from memroute.recall.triggers import Accept, Match
from memroute.store.workspace import Workspace
from memroute.text.command_patterns import matches, programs
from memroute.text.display import encodable
from memroute.text.force import REQUIRES
from memroute.text.shell import Command, commands, writes
from memroute.text.stemming import root
from memroute.text.wordlists import word_set
from memroute.text.words import words

_WHY = {
    "on": "it is on `{}`",
    "ban": "it bans `{}`",
    "rival": "it names another tool than `{}`",
    "variant": "it asks for more than `{}`",
    "caution": "it warns of `{}`",
    "deed": "it forbids what `{}` can do",
    "word": "it bans {}",
    "verb": "it has a rule on that deed",
    "form": "it has a rule for `{}`",
}
_MOST_FROM_PROSE = 4
_MOST_PATHS = 8
_ON_EDITING = r"(?i)(?:never|not|n.t)\W+(?:\w+\W+)?(?:edit|modify|touch|write|change|delete)\b"
_QUESTIONS = word_set("--version --help -h -l --list help list ls view show status info why")
# What these are given is read, not run.
_READERS = word_set(
    """cat cd chmod cp diff du echo file find gh git grep head jq less ls mkdir mv printf rg rm sed
    stat tail touch tree wc which"""
)


class CommandTrigger(Record):
    """A shell line that the agent is about to run. It matches what is `on` it, or warns of it."""

    line: str

    def matches(self, workspace: Workspace, accept: Accept) -> list[Match]:
        run = [command for command in commands(encodable(self.line)) if command.words]
        keys = {key for command in run for key in _keys(command)}
        found = [
            self._match(item, tie)
            for item, tie in workspace.index.filed_under(
                keys, lambda tie: any(_is_meant(tie, command) for command in run)
            )
            if tie.origin != "verb" or any(_names_its_tool(item, tie, each) for each in run)
            if accept(item) and (_holds_anywhere(item, tie) or _is_in_scope(workspace, item, run))
        ]
        found += _rules_on_writing(workspace, self.line, accept)
        from_prose = sorted((m for m in found if not m.item.on), key=lambda match: -match.worth)
        return [match for match in found if match.item.on] + from_prose[:_MOST_FROM_PROSE]

    def _match(self, item: StoredEntry, tie: Tie) -> Match:
        """Score an entry by its tie, and a little by the words that it shares with the line."""
        name, text = tie.name.strip("* "), item.text.lower()
        shared = {word for word in words(self.line[:300]) if len(word) > 3 and word in text}
        return Match(
            item=item,
            why=_WHY[tie.origin].format(name),
            score=tie.specificity / 10 + min(len(shared), 3) / 2,
            sought=[tie.literal or name.lower()],
        )


def _rules_on_writing(workspace: Workspace, line: str, accept: Accept) -> Iterator[Match]:
    """Match the hard rules against editing a file that the line writes."""
    for write in writes(line)[:_MOST_PATHS]:
        from memroute.recall.paths import FileTrigger

        trigger = FileTrigger(path=os.path.join(write.folder, write.path))
        for match in trigger.matches(workspace, accept):
            if match.item.force >= REQUIRES and re.search(_ON_EDITING, match.item.text):
                yield match


def _keys(command: Command) -> set[str]:
    by_program = map(command_key, [*programs(command), "*"])
    return {*by_program, *map(word_key, _telling_words(command))}


def _telling_words(command: Command) -> set[str]:
    """Give a command's variables, and the roots of the words that say what it runs."""
    plain = [word for word in command.words if not word.startswith("-")][:3]
    if _READERS.intersection(programs(command)):
        plain = {"git": plain[:2], "gh": plain}.get(plain[0], []) if plain else []
    return {*command.variables, *map(root, words(" ".join(plain)))}


def _names_its_tool(item: StoredEntry, tie: Tie, command: Command) -> bool:
    """Tell whether a command has the tie's verb, and another word that the entry has too."""
    own = _telling_words(command)
    said = set(words(f"{item.headings[-1]} {item.text[:1000]}"))
    is_its_verb = tie.name in own and tie.name not in programs(command)
    return is_its_verb and any(root(word) in own - {tie.name, "run"} for word in said)


def _is_meant(tie: Tie, command: Command) -> bool:
    """Test a tie's pattern, in which a first `*` is any program, and a last one any argument."""
    if tie.origin == "on":
        return matches(tie.name, command)
    only_asks = _QUESTIONS.intersection(command.words[1:3]).difference(tie.name.split())
    if only_asks or any(matches(advised, command) for advised in tie.unless):
        return False
    if tie.origin in ("word", "verb"):
        return tie.key in _keys(command)
    pattern = tie.name.removesuffix(" *")
    arguments = [word for word in command.words if not word.startswith("-")]
    if pattern != tie.name and len(arguments) <= len(pattern.split()):
        return False
    if pattern.startswith("* ") and not _READERS.intersection(programs(command)) - {"git", "gh"}:
        pattern = command.words[0] + pattern[1:]
    # A ban of `rails db` is one of `rails db:drop` too.
    families = [word.partition(":")[0] for word in command.words] if tie.origin == "ban" else []
    return matches(pattern, command) or matches(pattern, command.replace(words=families))


def _holds_anywhere(item: StoredEntry, tie: Tie) -> bool:
    """Tell whether an entry has no scope, or spells out the command so that none is needed."""
    is_spelt_out = tie.origin == "verb" or (" " in tie.name.strip("* ") and tie.origin != "form")
    return not (item.files and item.document) or tie.origin == "on" or is_spelt_out


def _is_in_scope(workspace: Workspace, item: StoredEntry, run: list[Command]) -> bool:
    """Tell whether a line runs in one of an entry's `files`, or names a path there."""
    named = [
        os.path.join(command.folder, word)
        for command in run
        for word in (".", *(word for word in command.words if "/" in word or "." in word))
    ]
    return any(
        tied.id == item.id and tie.origin == "files"
        for path in named[:_MOST_PATHS]
        for tied, tie in workspace.index.tied_to(workspace.project_path(path))
    )
