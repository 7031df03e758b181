"""The `memroute` command group, and running it."""

import io
import sys

import click
from click.shell_completion import get_completion_class

from memroute import __version__
from memroute.frontends.cli import (
    adopt,
    changing,
    graph,
    handoffs,
    learn,
    log,
    reading,
    reviewing,
    setup,
    transfer,
    upkeep,
)
from memroute.frontends.cli.base import Command, Session, shared_options
from memroute.frontends.cli.terminal import print_labelled
from memroute.model.errors import MemrouteError, UsageError

# What people try, by the command that they mean.
_GUESSES = {
    "remember": ("save", "add", "new", "note", "store", "create", "write", "memorize"),
    "search": ("find", "query", "grep", "lookup", "ask"),
    "list": ("ls", "all"),
    "show": ("get", "cat", "view", "read"),
    "load": ("brief", "context"),
    "edit": ("update", "change", "modify", "pin", "unpin", "tag", "guard"),
    "move": ("mv",),
    "done": ("close", "finish", "complete", "resolve"),
    "forget": ("delete", "remove", "rm", "del", "drop", "purge", "archive"),
    "approve": ("accept", "confirm"),
    "init": ("install", "setup"),
}


class _Group(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Find a command, or name the one that a common guess such as `save` means."""
        for meant, guesses in _GUESSES.items():
            if cmd_name.lower() in guesses and not ctx.resilient_parsing:
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {meant!r}?")
        return super().get_command(ctx, cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands in sections, rather than by the alphabet."""
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<10}", c.get_short_help_str(80)) for c in commands])


@click.group(
    cls=_Group, params=shared_options(), context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, message="memroute %(version)s")
def app() -> None:
    """Memory for coding agents, in Markdown files that you can read, edit and commit.

    \b
      memroute adopt
      memroute remember "We use JWT tokens for auth, not session cookies"
      memroute search authentication
      memroute load
    """


@click.command(cls=Command)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(session: Session, shell: str) -> None:
    """Print the script that completes commands, ids and categories.

    \b
      bash, zsh:  eval "$(memroute completion bash)"
      fish:       memroute completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer is not None
    script = completer(app, {}, "memroute", "_MEMROUTE_COMPLETE").source()
    session.reply({"script": script}, lambda _: [script])


_SECTIONS: dict[str, list[click.Command]] = {
    "Everyday": [
        *(changing.remember, reading.search, reading.list_, reading.show, reading.load),
        *(changing.done, handoffs.handoff),
    ],
    "Change a memory": [
        *(changing.edit, changing.move, changing.forget, changing.reopen, changing.undo),
        *(reviewing.review, reviewing.approve, reviewing.reject),
    ],
    "Explore": [
        *(reading.recall, reading.history, log.log, reading.route),
        *(graph.link, graph.graph, graph.viz),
    ],
    "Inspect (changes nothing)": [upkeep.status, upkeep.check, upkeep.audit, setup.doctor],
    "Maintain": [upkeep.tidy, upkeep.compile_],
    "Move in and out": [transfer.import_, transfer.export],
    "Keep safe": [transfer.sync, transfer.backup, transfer.restore],
    "Set up": [adopt.adopt, learn.learn, setup.init, setup.uninstall, completion],
    "Run by agent hosts": [upkeep.serve, upkeep.hook],
}
for section in _SECTIONS.values():
    for command in section:
        app.add_command(command)
app.add_command(setup.merge_file)


def run() -> None:
    """Run the command line, and turn an error into a message and an exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="memroute", windows_expand_args=False)
    except (MemrouteError, OSError) as error:
        print_labelled("error", str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
