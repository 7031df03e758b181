"""The options for saving and finding, which the CLI, the MCP tools and `/remember` all take.

To add one, give `Memory`'s method the keyword and add a row here. This is plain data, since hooks
can't afford to import click.
"""

from typing import NamedTuple


class Option(NamedTuple):
    """An option, which each front end spells in its own way."""

    name: str  # the keyword in `Memory`
    value: str | None  # what it takes, as --help shows it; None for a switch
    help: str
    mcp: str | None = None  # its description in the MCP tool, if the tool has it
    repeats: bool = False
    negatable: bool = False  # a switch that `--no-NAME` turns off, and that is None if left out

    @property
    def flag(self) -> str:
        return "--" + self.name.rstrip("_").replace("_", "-")

    @property
    def flags(self) -> list[str]:
        return [self.flag, f"--no-{self.flag[2:]}"] if self.negatable else [self.flag]

    @property
    def mcp_name(self) -> str:
        return f"{self.name}s" if self.repeats and self.name in ("tag", "file") else self.name


CATEGORY = Option("category", "NAME", "A category or a topic.", mcp="")
SCOPE = Option("scope", "SCOPE", "One scope, or a shared store's name.", mcp="")
GLOBAL = Option("global_", None, "Short for --scope global: mine, in every project.")
PRIVATE = Option("private", None, "Short for --scope private: mine, in this project.")
PROPOSE = Option("propose", None, "An agent's own decision: in a critical file it needs approval.")
VERBOSE = Option("verbose", None, "Also say why it was filed there, and what was recognised.")
ALWAYS = Option(
    "always",
    None,
    "Pin it to the top of every brief, or unpin it.",
    mcp="Pin it to every brief",
    negatable=True,
)
FILE = Option(
    "file",
    "PATH",
    "A file, folder or glob that it is about.",
    mcp="Paths or globs it is about",
    repeats=True,
)
# When an entry is recalled, and what it then does.
MOMENTS = (
    FILE,
    Option(
        "on",
        "COMMAND",
        "Recall it at this command.",
        mcp="Commands it is about, e.g. npm install",
        repeats=True,
    ),
    Option(
        "on_error",
        "WORDS",
        "Recall it at a failure with these words.",
        mcp="Distinctive words of the error it explains",
        repeats=True,
    ),
    Option(
        "guard",
        "ask|deny|off",
        "Stop those commands, or a write to those files.",
        mcp="ask or deny: stop those commands, or writes to those files",
    ),
    Option(
        "holds_while",
        "PATH[:TEXT]",
        "It is true only while that file exists, and has that text.",
        mcp="PATH or PATH:TEXT that must exist for it to hold",
    ),
    ALWAYS,
)

EDIT = (
    Option("success", None, "An approach that worked."),
    Option("failed", None, "An approach that failed, to be avoided."),
    Option("tag", "TAG", "A tag.", mcp="", repeats=True),
    *MOMENTS,
    Option("agent", "NAME", "The agent that it is for.", mcp="Only for this subagent"),
    Option("valid_from", "DATE", "The first day on which it holds.", mcp="YYYY-MM-DD"),
    Option("valid_until", "DATE", "The last day on which it holds.", mcp=""),
    Option("not_secret", None, "What looks like a credential in it is none.", negatable=True),
    PROPOSE,
)
REMEMBER = (
    CATEGORY._replace(mcp="Leave out to have it routed. active-work for open tasks"),
    Option("active_work", None, "Open work, carried into each brief."),
    SCOPE,
    GLOBAL,
    PRIVATE,
    Option("supersedes", "ID", "End that entry.", mcp="Id of the memory it replaces"),
    *EDIT,
)
FILTERS = (
    CATEGORY,
    SCOPE,
    GLOBAL,
    Option("agent", "NAME", "Only this agent's memories.", mcp=""),
    Option("file", "PATH", "Only those about this file or folder.", mcp="Only about this path"),
    Option("as_of", "DATE", "What held on that day.", mcp="What held on this YYYY-MM-DD"),
    Option("all", None, "Ended and scheduled entries too.", mcp="Ended ones too"),
)
