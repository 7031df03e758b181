"""Recall at a shell command."""

from memroute.model.record import Record
from memroute.model.ties import command_key
from memroute.recall.shortlist import Match
from memroute.recall.triggers import Accept
from memroute.store.workspace import Workspace
from memroute.text import command_patterns
from memroute.text.display import encodable
from memroute.text.shell import commands


class CommandTrigger(Record):
    """A shell line that the agent is about to run. It matches what is `on` one of its commands."""

    line: str

    def matches(self, workspace: Workspace, accept: Accept) -> list[Match]:
        run = commands(encodable(self.line))
        keys = {command_key(name) for each in run for name in command_patterns.programs(each)}
        found = workspace.index.filed_under(
            keys, lambda tie: any(command_patterns.matches(tie.name, each) for each in run)
        )
        return [
            Match(item=item, why=f"it is on `{tie.name}`", score=tie.specificity)
            for item, tie in found
            if accept(item)
        ]
