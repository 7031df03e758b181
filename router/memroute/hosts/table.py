"""The hosts, one row each, and where their files are for a project or for the user."""

import os

from memroute.model.hints import Any
from memroute.model.record import Record
from memroute.model.store import Store

SERVER = "memroute"
SKILLS = ("remember", "recall", "memory-workflow")
ALL = "all"  # in place of a host's name


class Paths(Record):
    """Where a host keeps its files: relative to the project, or if the user's, under `~`."""

    servers: tuple[str, ...]  # the first that exists, else the last
    skills: str
    hooks: str


class Host(Record):
    name: str
    title: str
    home: str  # the folder of the user's own settings, rules and transcripts
    project: Paths
    user: Paths
    # Variables that move the user's files, each with the start of the path that it replaces.
    moved_by: tuple[tuple[str, str], ...] = ()
    table: str = "mcpServers"  # the key that holds the servers
    extras: tuple[tuple[str, Any], ...] = ()  # more keys for memroute's server
    settings: tuple[tuple[str, Any], ...] = ()  # that it needs at the top of its TOML file
    command_is_list: bool = False
    allows_comments: bool = True
    adds_schema: bool = False  # to any settings file that it loads
    first_use: str = ""  # what the host asks of the user before it starts the server
    review: str = ""  # and before it runs the hooks, even the user's own

    def user_path(self, path: str) -> str:
        """Resolve a path under `~`, which one of the host's variables may have moved."""
        for variable, start in self.moved_by:
            if os.environ.get(variable) and path.startswith(start):
                path = os.path.join(os.environ[variable], path.removeprefix(start))
                break
        return os.path.abspath(os.path.expanduser(path))


_ROWS = (
    Host(
        name="claude",
        title="Claude Code",
        home="~/.claude/",
        project=Paths(
            servers=(".mcp.json",), skills=".claude/skills", hooks=".claude/settings.json"
        ),
        user=Paths(
            servers=("~/.claude.json",), skills="~/.claude/skills", hooks="~/.claude/settings.json"
        ),
        moved_by=(("CLAUDE_CONFIG_DIR", "~/.claude/"), ("CLAUDE_CONFIG_DIR", "~/")),
        allows_comments=False,
        first_use="asks once whether to use a project's server",
    ),
    Host(
        name="codex",
        title="Codex CLI",
        home="~/.codex/",
        project=Paths(
            servers=(".codex/config.toml",), skills=".agents/skills", hooks=".codex/hooks.json"
        ),
        user=Paths(
            servers=("~/.codex/config.toml",),
            skills="~/.agents/skills",
            hooks="~/.codex/hooks.json",
        ),
        moved_by=(("CODEX_HOME", "~/.codex/"),),
        table="mcp_servers",
        extras=(
            ("startup_timeout_sec", 30),
            # Codex hands a server only the variables that are named.
            ("env_vars", ["MEMROUTE_HOME", "MEMROUTE_OFF", "CLAUDE_CONFIG_DIR", "XDG_CACHE_HOME"]),
        ),
        # Without it, the first request goes out before the server has listed its tools.
        settings=(("mcp_optional_startup_grace_ms", 0),),
        first_use="reads a project's settings only once you trust the project",
        review="runs each new hook only once you have approved it, in /hooks",
    ),
    Host(
        name="gemini",
        title="Gemini CLI",
        home="~/.gemini/",
        project=Paths(
            servers=(".gemini/settings.json",),
            skills=".agents/skills",
            hooks=".gemini/settings.json",
        ),
        user=Paths(
            servers=("~/.gemini/settings.json",),
            skills="~/.agents/skills",
            hooks="~/.gemini/settings.json",
        ),
        moved_by=(("GEMINI_CLI_HOME", "~/"),),
        first_use="starts hooks and servers only in a folder that you trust",
    ),
    Host(
        name="copilot",
        title="Copilot CLI",
        home="~/.copilot/",
        project=Paths(
            servers=(".github/mcp.json",),
            skills=".agents/skills",
            hooks=".github/hooks/memroute.json",
        ),
        user=Paths(
            servers=("~/.copilot/mcp-config.json",),
            skills="~/.agents/skills",
            hooks="~/.copilot/hooks/memroute.json",
        ),
        moved_by=(("COPILOT_HOME", "~/.copilot/"),),
        allows_comments=False,
        first_use="reads a project's hooks and server only in a folder that you trust",
    ),
    Host(
        name="opencode",
        title="OpenCode",
        home="~/.config/opencode/",
        project=Paths(
            servers=("opencode.jsonc", "opencode.json"),
            skills=".agents/skills",
            hooks=".opencode/plugins/memroute.js",
        ),
        user=Paths(
            servers=("~/.config/opencode/opencode.jsonc", "~/.config/opencode/opencode.json"),
            skills="~/.agents/skills",
            hooks="~/.config/opencode/plugins/memroute.js",
        ),
        moved_by=(("XDG_CONFIG_HOME", "~/.config/"),),
        table="mcp",
        extras=(("type", "local"), ("timeout", 30_000)),
        command_is_list=True,
        adds_schema=True,
    ),
    Host(
        name="cursor",
        title="Cursor",
        home="~/.cursor/",
        project=Paths(
            servers=(".cursor/mcp.json",), skills=".cursor/skills", hooks=".cursor/hooks.json"
        ),
        user=Paths(
            servers=("~/.cursor/mcp.json",), skills="~/.cursor/skills", hooks="~/.cursor/hooks.json"
        ),
        first_use="runs a project's hooks only in a workspace that you trust",
    ),
)
HOSTS = {host.name: host for host in _ROWS}


def home_of(name: str) -> str:
    return HOSTS[name].user_path(HOSTS[name].home)


class HostConfig(Record):
    """One host's files in one project, or with no project, the user's."""

    host: Host
    project: str | None

    @property
    def server_files(self) -> list[str]:
        return [self._resolve(path) for path in self._paths.servers]

    @property
    def server_file(self) -> str:
        return next(filter(os.path.lexists, self.server_files), self.server_files[-1])

    @property
    def hook_file(self) -> str:
        return self._resolve(self._paths.hooks)

    def skill_file(self, name: str) -> str:
        return self._resolve(f"{self._paths.skills}/{name}/SKILL.md")

    def command(self, verb: str) -> str:
        """Write the command line that runs `verb` on these files, to quote in advice."""
        host = "" if (verb, self.host.name) == ("init", "claude") else f" --host {self.host.name}"
        return f"`memroute {verb}{host}{'' if self.project else ' --user'}`"

    def allows(self, path: str) -> bool:
        """Tell whether a path may be followed. A project's links must stay inside it."""
        return Store(scope="project", folder=path, boundary=self.project).allows(path)

    @property
    def _paths(self) -> Paths:
        return self.host.project if self.project else self.host.user

    def _resolve(self, path: str) -> str:
        if self.project:
            return os.path.abspath(os.path.join(self.project, path))
        return self.host.user_path(path)
