"""`memroute serve`: the tools over stdio, on the official SDK."""

from __future__ import annotations

import gc
import json
import os
import threading
from contextlib import closing, suppress
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from memroute import __version__
from memroute.frontends import background
from memroute.frontends.server.schema import read_arguments, with_scopes
from memroute.frontends.server.tools import TOOLS, Result
from memroute.hosted import HostedMemory
from memroute.hosts.claude import start_folder
from memroute.model.errors import MemrouteError, NoProjectError, UsageError
from memroute.model.record import map_strings
from memroute.text.display import inert

_PAUSE_SECONDS = 1.0
_INSTRUCTIONS = (
    "memroute is this project's long-term memory, in Markdown files that the team can read. Search "
    "it before deciding what may have been decided before. Save a stated preference, a decision "
    "with its reason, a surprising bug or a correction at once, but not what the code already "
    "says. Where memory and code disagree, trust the code and correct the memory."
)


def serve(folder: str | None) -> None:
    refresher = Refresher()
    # Noted now: the folder may be removed while the server runs, as a worktree is.
    home = os.path.abspath(os.path.expanduser(folder or start_folder()))

    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        shared = _shared_names(home)
        return types.ListToolsResult(tools=[_declare(name, shared) for name in TOOLS])

    async def call_tool(_: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await anyio.to_thread.run_sync(
                _run_tool, request.name, request.arguments, home, refresher
            )
        except (MemrouteError, OSError) as error:
            return _reply(str(error)[:2000])
        return _reply(result)

    server: Server[Any] = Server(
        "memroute",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    HostedMemory.keep_warm()
    gc.set_threshold(2000)  # a command need not collect what its writes leave, but a server must
    try:
        anyio.run(run)
    finally:
        refresher.flush()


def _reply(outcome: Result | str) -> types.CallToolResult:
    """Wrap a result or an error message, with every tag escaped that could pass for the host's."""
    outcome = map_strings(outcome, inert)
    if isinstance(outcome, str):
        return types.CallToolResult(content=[types.TextContent(text=outcome)], is_error=True)
    as_text = types.TextContent(text=json.dumps(outcome, ensure_ascii=False))
    return types.CallToolResult(content=[as_text], structured_content=outcome)


def _shared_names(folder: str) -> list[str]:
    with suppress(MemrouteError, OSError), closing(HostedMemory(folder)) as memory:
        return memory.shared_names()
    return []


def _declare(name: str, shared: list[str]) -> types.Tool:
    tool = TOOLS[name]
    hints = types.ToolAnnotations(
        read_only_hint=not tool.writes, destructive_hint=tool.destructive, open_world_hint=False
    )
    return types.Tool(
        name=name,
        description=" ".join((tool.run.__doc__ or "").split()),
        input_schema=with_scopes(tool.schema, shared),
        annotations=hints,
        _meta=tool.meta,
    )


def _run_tool(name: str, given: dict[str, Any] | None, folder: str, refresher: Refresher) -> Result:
    if name not in TOOLS:
        raise UsageError(f"there is no tool {name!r}; the tools are {', '.join(TOOLS)}")
    tool = TOOLS[name]
    arguments = read_arguments(given or {}, tool.schema)
    warnings: list[str] = []
    start = os.path.abspath(os.path.join(folder, os.path.expanduser(arguments.pop("cwd", ""))))
    if not os.path.isdir(start):
        raise UsageError(f"{start} is not a folder. Pass cwd with the one that you are working in.")
    with closing(HostedMemory(start, on_warning=warnings.append)) as memory:
        if not memory.enabled():
            raise MemrouteError("memroute is switched off here, so nothing is read or saved.")
        try:
            result = tool.run(memory, **arguments)
        except NoProjectError:
            raise MemrouteError(
                f"{start} is no project, so nothing was done. Pass cwd with the folder that you "
                'are working in, or scope "global" for what holds in every project.'
            ) from None
        if tool.writes:
            refresher.after_change(start, memory)
    if warnings:
        result["warnings"] = [warning[:300] for warning in dict.fromkeys(warnings)][:5]
    return result


class Refresher:
    """The updates of MEMORY.md, which must not make a save wait.

    A small store's is written before the reply. A large one's follows once the calls pause, in a
    process of its own, so that the server stays small. Hooks and tools never read that file.
    """

    def __init__(self) -> None:
        self._waiting: dict[str, threading.Timer] = {}
        self._lock = threading.Lock()

    def after_change(self, folder: str, memory: HostedMemory) -> None:
        if not memory.is_large():
            memory.refresh()
            return
        with self._lock:
            if earlier := self._waiting.get(folder):
                earlier.cancel()
            self._waiting[folder] = threading.Timer(_PAUSE_SECONDS, self._refresh, [folder])
            self._waiting[folder].start()

    def flush(self) -> None:
        """Start every refresh that is still waiting."""
        for folder, timer in list(self._waiting.items()):
            timer.cancel()
            self._refresh(folder)

    def _refresh(self, folder: str) -> None:
        with self._lock:
            self._waiting.pop(folder, None)
        with suppress(OSError):  # the next session start makes up for it
            background.start("--refresh", folder)
