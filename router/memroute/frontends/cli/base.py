"""What commands are built from: the shared options, free text as an argument, and replies."""

import contextlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import click
from click.shell_completion import CompletionItem

from memroute.frontends.cli.terminal import Progress, print_labelled, print_lines
from memroute.frontends.options import Option
from memroute.hosted import HostedMemory
from memroute.markdown.text_file import TextFile
from memroute.memory import Memory
from memroute.model import limits
from memroute.model.errors import MemrouteError
from memroute.model.hints import T
from memroute.model.record import to_json
from memroute.model.store import SCOPES
from memroute.project.config import load_config
from memroute.project.stores import locate
from memroute.text.display import replace_hidden

_OPTION = re.compile(r"--[A-Za-z][\w-]*(?:=.*)?|-[A-Za-z]", re.S)


def shared_options() -> list[click.Parameter]:
    """Make `--json` and `-C`, which may stand before or after the command's name."""

    def keep(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
        if value:
            ctx.meta[str(parameter.name)] = value

    shared: dict[str, Any] = {"expose_value": False, "callback": keep}
    folder: dict[str, Any] = {"type": click.Path(exists=True, file_okay=False), "metavar": "DIR"}
    return [
        click.Option(["--json"], is_flag=True, help="Print one JSON value.", **shared),
        click.Option(["-C", "folder"], help="Run as if in DIR.", **folder, **shared),
    ]


class Command(click.Command):
    """A command that takes the shared options, and whose function gets a `Session` first."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += shared_options()

    def invoke(self, ctx: click.Context) -> None:
        assert self.callback
        session = Session(ctx.meta.get("folder") or ".", bool(ctx.meta.get("json")))
        with contextlib.closing(session.memory):
            ctx.invoke(self.callback, session, **ctx.params)


class TextCommand(Command):
    """A command whose argument is free text, which may start with a dash: `--force is unsafe`."""

    lone_flag_is_text = False

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        params = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        options = {
            name: option for option in params for name in (*option.opts, *option.secondary_opts)
        }
        flags: list[str] = []
        words: list[str] = []
        unknown: list[str] = []
        last_flag = ""  # if it took a value, which may have lacked its quotes
        rest = iter(args)
        for argument in rest:
            option = options.get(argument.partition("=")[0])
            if argument == "--":
                words += rest
            elif option:
                takes_next = not option.is_flag and "=" not in argument
                value = next(rest, None) if takes_next else None
                if takes_next and value is None:
                    return super().parse_args(ctx, [argument])  # click names what is missing
                flags += [argument] if value is None else [argument, value]
                last_flag = argument if takes_next else ""
            elif _OPTION.fullmatch(argument) and " " not in argument:
                unknown.append(argument)
            elif last_flag and any(" " in word for word in words) and not ctx.resilient_parsing:
                value = f"{flags[-1]} {argument}"
                ctx.fail(f"{argument!r} belongs to no flag. Did you mean {last_flag} {value!r}?")
            else:
                words.append(argument)
        if self.lone_flag_is_text and len(unknown) == 1 and not words:
            words, unknown = unknown, []
        ordered = [*flags, *unknown, "--", *words]
        return super().parse_args(ctx, args if ctx.resilient_parsing else ordered)


class QueryCommand(TextCommand):
    lone_flag_is_text = True  # to search for "--force"


def read_text(words: Iterable[str]) -> str:
    """Join the arguments, or for `-` read standard input, less its last line break."""
    text = join_arguments(words)
    if text != "-":
        return text
    raw = sys.stdin.buffer.read(4 * limits.ENTRY_CHARACTERS + 1)
    if len(raw) > 4 * limits.ENTRY_CHARACTERS:
        raise MemrouteError(
            f"standard input is over the limit of {limits.ENTRY_CHARACTERS:,} characters"
        )
    source = TextFile(raw)
    if source.garbled or source.unreadable:
        raise MemrouteError("standard input is not text in UTF-8, UTF-16 or UTF-32")
    return source.text.rstrip("\r\n")


def complete_id(ctx: click.Context, _: click.Parameter, typed: str) -> list[Any]:
    with contextlib.suppress(MemrouteError):
        ended_too = ctx.command.name in ("reopen", "show", "history")
        found = Memory(ctx.meta.get("folder") or ".").list(all=ended_too)
        return [CompletionItem(e.id, help=e.summary[:60]) for e in found if e.id.startswith(typed)]
    return []


def complete_category(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    config = load_config(locate(ctx.meta.get("folder") or ".").config_paths())
    return [name for name in (*config.categories, *config.topics) if name.startswith(typed)]


id_argument = click.argument("id", shell_complete=complete_id)


def with_options(*options: Option) -> Callable[[Any], Any]:
    """Make a decorator that gives a command these rows of the options table."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = click.option("/".join(option.flags), option.name, **_click_settings(option))(
                command
            )
        return command

    return decorate


class _Scope(click.Choice):  # type: ignore[type-arg]
    """The scopes, or a shared store's name, which only `Memory` can check."""

    def convert(self, value: Any, *_: Any, **__: Any) -> Any:
        return value


def _click_settings(option: Option) -> dict[str, Any]:
    by_value: dict[str | None, dict[str, Any]] = {
        None: {"is_flag": True},
        "ID": {"metavar": "ID", "shell_complete": complete_id},
        "PATH": {"type": click.Path()},
        "SCOPE": {"type": _Scope(SCOPES, case_sensitive=False)},
    }
    settings = by_value.get(option.value, {"metavar": option.value})
    if option.negatable:
        settings["default"] = None
    if option.name == "category":
        settings["shell_complete"] = complete_category
    help = f"{option.help} May be repeated." if option.repeats else option.help
    return {**settings, "help": help, "multiple": option.repeats}


class Session:
    """One run of a command: its memory, and how it prints results."""

    def __init__(self, folder: str, as_json: bool) -> None:
        self.folder = folder
        self.as_json = as_json
        warn_once = cache(lambda message: print_labelled("note", message))
        self.memory = HostedMemory(folder, on_warning=warn_once, on_progress=Progress().show)

    @property
    def can_ask(self) -> bool:
        return not self.as_json and all(s and s.isatty() for s in (sys.stdin, sys.stdout))

    def reply(self, result: T, view: Callable[[T], Iterable[str]]) -> None:
        """Print a result as JSON, or as the lines that `view` makes of it."""
        if self.as_json:
            text = json.dumps(to_json(result), ensure_ascii=False, indent=2)
            print_lines([replace_hidden(text, lambda run: json.dumps(run)[1:-1])])
        else:
            print_lines(view(result))

    def report_change(self, result: T, view: Callable[[T], Iterable[str]]) -> None:
        """Print a result as `reply` does, then have MEMORY.md refreshed."""
        from memroute.frontends import background  # which a command that only reads need not load

        try:
            self.reply(result, view)
        finally:
            background.refresh_briefs(self.memory, os.path.abspath(self.folder))


def join_arguments(words: Iterable[str]) -> str:
    """Join arguments into one text, read as UTF-8 whatever the locale says."""
    text = " ".join(words)
    try:
        return text.encode(errors="surrogateescape").decode()
    except UnicodeError:
        return text
