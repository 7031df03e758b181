"""Whether a shell line that ended well may still have printed a failure, as `make | tail` does."""

from posixpath import basename

from memroute.text.shell import Command, commands

_SILENT = ("cd", "pushd", "popd", "export", "set", "source", ".", "true", "sleep", "mkdir", "rm")
_LOOPS = ("for", "done", "fi", "}", "[", "test")
# The programs that show a file, or else their input, each with how many arguments come before it.
_FILTERS = {
    **dict.fromkeys(("cat", "head", "tail", "less", "more", "nl", "sort", "uniq", "wc", "bat"), 0),
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "jq", "yq"), 1),
}
_READERS = ("ls", "find", "fd", "tree", "diff", "man", "strings", "history", "memroute")
_READING_SUBCOMMANDS = {
    "git": {"log", "show", "diff", "grep", "blame", "status", "ls-files", "cat-file", "reflog"},
    "gh": {"issue", "pr", "api", "search"},
}


def may_hide_failure(line: str, lacks_status: bool = False) -> bool:
    """Tell whether a line runs a program whose status is lost, and shows no file but its log."""
    if not lacks_status and not any(sign in line.strip() for sign in "|;\n"):
        return False
    run = [command for command in commands(line) if command.words]
    logs = {file for c in run for file in (c.words[1:] if c.words[0] == "tee" else c.outputs)}
    printing = [c for c in run if c.words[0] not in (*_SILENT, *_LOOPS, "echo", "printf")]
    is_status_lost = lacks_status or len(run) > 1
    if not is_status_lost or not printing or basename(printing[0].words[0]) in _FILTERS:
        return False
    return not any(_reads(command, logs) for command in printing)


def _reads(command: Command, logs: set[str]) -> bool:
    program = basename(command.words[0])
    plain = [word for word in command.words[1:] if word[:1] not in "-+" and not word.isdigit()]
    if program in _FILTERS:
        return not logs.issuperset(plain[_FILTERS[program] :])
    return program in _READERS or not _READING_SUBCOMMANDS.get(program, set()).isdisjoint(plain[:2])
