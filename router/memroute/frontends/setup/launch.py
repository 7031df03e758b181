"""The command that a host runs: choosing it, writing it, and reading it back from settings."""

import os
import re
import shlex
import shutil
import site
import sys
import sysconfig
from collections.abc import Callable
from typing import Any

import memroute
from memroute.hosts.adapter import DEFAULT
from memroute.model.record import Record
from memroute.model.store import is_within
from memroute.project.stores import Project

_NAME = "memroute"
_SOURCE = os.path.dirname(os.path.dirname(os.path.abspath(memroute.__file__)))
_FROM_SOURCE = (
    "import sys; sys.path.insert(0, sys.argv.pop(1)); from memroute.__main__ import main; main()"
)
_WORK_TREE = "$(git rev-parse --show-toplevel)"
# Nothing in a folder's name may mean anything to a shell between double quotes, or to PATH.
_FOLDER = rf'(?:\$HOME|\$PWD|{re.escape(_WORK_TREE)})?/[^"$`\\:\n]*'
_SERVER_LINE = re.compile(rf'PATH="({_FOLDER}):\$PATH" exec memroute serve')
_PROGRAM_LINE = re.compile(rf'PATH="({_FOLDER}):\$PATH" exec memroute "\$@"')
_HOOK_LINE = re.compile(
    rf'(?:PATH="({_FOLDER}):\$PATH" )?(.+) hook \w+(?: --host \w+)?(?: \|\| true)?'
)


class Launch(Record):
    """A command that starts memroute. `folder` is a shell expression, and goes first on PATH."""

    argv: list[str]
    folder: str | None = None

    def __str__(self) -> str:
        return (f'PATH="{self.folder}:$PATH" ' if self.folder else "") + shlex.join(self.argv)

    def server(self) -> list[str]:
        if self.folder:
            return ["sh", "-c", f'PATH="{self.folder}:$PATH" exec memroute serve']
        return [*self.argv, "serve"]

    def program(self) -> list[str]:
        """Give a command to which memroute's arguments can be added."""
        if self.folder:
            return ["sh", "-c", f'PATH="{self.folder}:$PATH" exec memroute "$@"', _NAME]
        return self.argv

    def hook(self, event: str, host: str, *, takes_args: bool) -> dict[str, Any]:
        words = ["hook", event] if host == DEFAULT else ["hook", event, "--host", host]
        if os.name != "nt":
            # Status 2 would block the user's prompt, and a broken or older memroute may give it.
            return {"command": f"{self} {' '.join(words)} || true"}
        if takes_args:  # which shell a hook gets there depends on what is installed
            return {"command": self.argv[0], "args": [*self.argv[1:], *words]}
        return {"command": shlex.join([word.replace("\\", "/") for word in self.argv] + words)}

    def resolved(self, project: Project, *, without_venvs: bool = False) -> list[str] | None:
        """Give `argv` with the program's full path, or None if there is no such program."""
        folders = _path_without_venvs() if without_venvs else os.get_exec_path()
        if self.folder:
            start, _, rest = self.folder.partition("/")
            folders = [os.path.join(_portable_roots(project).get(start) or "/", rest), *folders]
        program = shutil.which(self.argv[0], path=os.pathsep.join(folders))
        return [os.path.abspath(program), *self.argv[1:]] if program else None

    def is_current(self, project: Project, *, without_venvs: bool = False) -> bool:
        """Tell whether it starts the very installation that is running."""
        found, own = self.resolved(project, without_venvs=without_venvs), this_installation()
        if not found or found[1:] != own[1:]:
            return False
        # Every virtual environment's Python is a link to the same file, so only its path tells.
        return found == own or (len(own) == 1 and os.path.samefile(found[0], own[0]))


# Picks the command to install, given the one that is installed now, if any.
Chooser = Callable[[Launch | None], Launch]


def this_installation() -> list[str]:
    """Give a command that starts this memroute anywhere. -P keeps that folder's modules out."""
    started = os.path.abspath(sys.argv[0])
    if _is_script(started) and (script := shutil.which(started)):
        return [script]
    installed = [*site.getsitepackages(), site.getusersitepackages()]
    if os.path.realpath(_SOURCE) not in map(os.path.realpath, installed):
        return [sys.executable, "-P", "-c", _FROM_SOURCE, _SOURCE]
    script = shutil.which(_NAME, path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-P", "-m", _NAME]


def choose(project: Project, *, shared: bool) -> Launch:
    """Choose the command to install. For a `shared` file, prefer one that teammates can run."""
    own = this_installation()
    if not shared or len(own) > 1:
        return Launch(argv=own)
    plain = Launch(argv=[_NAME])
    if plain.is_current(project, without_venvs=True):
        return plain
    folder = os.path.realpath(os.path.dirname(own[0]))
    for start, path in _portable_roots(project).items():
        if is_within(folder, path):
            folder = f"{start}/{os.path.relpath(folder, path)}"
            break
    if os.name == "nt" or not re.fullmatch(_FOLDER, folder):
        return Launch(argv=own)
    return plain.replace(folder=folder)


def from_server(argv: list[str]) -> Launch | None:
    """Parse a server's command, or return None if init would not have written it."""
    if len(argv) == 3 and argv[:2] == ["sh", "-c"]:
        line = _SERVER_LINE.fullmatch(argv[2])
        return Launch(argv=[_NAME], folder=line[1]) if line else None
    return _recognise(argv[:-1]) if argv[-1:] == ["serve"] else None


def from_program(argv: list[str]) -> Launch | None:
    """Parse what `Launch.program` gives, or return None if it is something else."""
    line = _PROGRAM_LINE.fullmatch(argv[2]) if len(argv) == 4 else None
    launch = Launch(argv=[_NAME], folder=line[1]) if line else _recognise(argv)
    return launch if launch and launch.program() == argv else None


def from_hook(handler: dict[str, Any]) -> Launch | None:
    """Parse a hook's command, or return None if init would not have written it."""
    if "args" in handler:
        argv = command_argv(handler)
        return _recognise(argv[:-2]) if argv[-2:-1] == ["hook"] else None
    line = _HOOK_LINE.fullmatch(str(handler.get("command")))
    try:
        launch = _recognise(shlex.split(line[2])) if line else None
    except ValueError:
        return None
    # Spelling it again shows that no part of the line means more to a shell than its letters.
    if line and launch and shlex.join(launch.argv) == line[2]:
        return launch.replace(folder=line[1])
    return None


def command_argv(entry: object) -> list[str]:
    """Join a server's or a hook's `command` and `args` into one list."""
    parts = [entry.get("command"), entry.get("args", [])] if isinstance(entry, dict) else []
    return [str(word) for part in parts for word in (part if isinstance(part, list) else [part])]


def _recognise(argv: list[str]) -> Launch | None:
    is_script = len(argv) == 1 and _is_script(argv[0])
    if is_script or argv[1:] == ["-P", "-m", _NAME] or argv[1:-1] == ["-P", "-c", _FROM_SOURCE]:
        return Launch(argv=argv)
    return None


def _is_script(path: str) -> bool:
    return os.path.basename(path).lower() in (_NAME, f"{_NAME}.exe")


def _portable_roots(project: Project) -> dict[str, str]:
    """Map shell expressions that work on any machine to their folders here, the nearest first."""
    nearest = {_WORK_TREE: project.work_tree} if project.work_tree else {"$PWD": project.folder}
    starts = {**nearest, "$HOME": os.path.realpath(os.path.expanduser("~"))}
    return {start: path for start, path in starts.items() if path}


def _path_without_venvs() -> list[str]:
    """List PATH without the environments that are on it only while they are activated."""

    def is_activated(folder: str) -> bool:
        parent = os.path.dirname(os.path.normpath(folder))
        return any(os.path.exists(os.path.join(parent, n)) for n in ("pyvenv.cfg", "conda-meta"))

    return [f for f in os.get_exec_path() if os.path.isabs(f) and not is_activated(f)]
