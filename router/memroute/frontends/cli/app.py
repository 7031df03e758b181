"""The `memroute` command group."""

from __future__ import annotations

import io
import os
import sys

import click

from memroute import __version__
from memroute.frontends.cli import (
    changing,
    graph,
    handoffs,
    reading,
    setup,
    transfer,
    upkeep,
)
from memroute.frontends.cli.base import Command, Session, shared_options
from memroute.frontends.cli.terminal import complain
from memroute.model.errors import MemrouteError, UsageError


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Group, params=shared_options(), context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, message="memroute %(version)s")
def app() -> None:
    """Memory for coding agents, in Markdown files that you can read, edit and commit.

    \b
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
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    script = completer(app, {}, "memroute", "_MEMROUTE_COMPLETE").source()
    session.reply({"script": script}, lambda: [script])


for command in (
    changing.remember,
    *reading.COMMANDS,
    *changing.COMMANDS,
    *handoffs.COMMANDS,
    *graph.COMMANDS,
    *upkeep.COMMANDS,
    *transfer.COMMANDS,
    *setup.COMMANDS,
    completion,
):
    app.add_command(command)


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="memroute", windows_expand_args=False)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit("\nAborted!")
    except (MemrouteError, OSError) as error:
        complain("error", str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
