"""The commands that a shell line would run, and the files that they write or remove."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from posixpath import basename, join

from memroute.model.record import Record

_LONGEST_LINE = 1_000_000
_DEEPEST = 3  # of `bash -c`
_MOST_NESTED = 20
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "{", "!")
# The programs that only start another, each with its flags that take a value.
_PREFIXES = {
    **dict.fromkeys(("command", "builtin", "nohup", "setsid", "cross-env"), ""),
    **dict.fromkeys(("sudo", "doas"), "-u -g -C -D -h -p --user --group --chdir"),
    "time": "-f -o",
    "exec": "-a",
    "env": "-u -C --unset --chdir",
    "nice": "-n",
    "stdbuf": "-i -o -e",
    "timeout": "-k -s --kill-after --signal",
    "watch": "-n --interval",
    "xargs": "-I -n -P -L -d -a -s -E --max-args --max-procs",
}
SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
# The programs that write their arguments, each with its flags that take a value.
_WRITERS = {
    "sed": "efl",
    "gsed": "efl",
    "perl": "eEIM",
    "ruby": "eIr",
    "cp": "tS",
    "mv": "tS",
    "tee": "",
    "touch": "drt",
    "truncate": "rs",
}
_SHORT_FLAGS = {"--in-place": "i", "--expression": "e", "--file": "f", "--target-directory": "t"}
_HARMLESS = (">&1", ">&2", ">/dev/null", "> /dev/null")


class Command(Record):
    """One simple command. Its `words` lack quotes, variables and prefixes such as `sudo`."""

    words: list[str]
    outputs: list[str]  # the files that it is redirected to
    folder: str  # where the line's `cd`s have led; empty if there were none
    variables: Mapping[str, str] = {}  # that are set before it, or exported earlier in the line
    prefixes: Sequence[str] = ()  # the programs that start it, outermost first


class Write(Record):
    """A file that a command writes or removes."""

    folder: str  # of the command
    path: str
    name: str = ""  # the file's name, should `path` be a folder


def may_write(line: str) -> bool:
    """Tell at a glance whether a line is worth parsing for `writes`."""
    for harmless in _HARMLESS:
        line = line.replace(harmless, " ")
    for sign in "/;&|('\"":
        line = line.replace(sign, " ")
    words = line.split()
    writers = _WRITERS.keys() & words
    if not any(word[0] == "-" and "i" in word for word in words):
        writers -= {"sed", "gsed", "perl", "ruby"}
    return ">" in line or bool(writers)


def writes(line: str) -> list[Write]:
    """Find the files that a line writes, but none whose path only the shell could work out."""
    return _plain_paths(
        Write(folder=command.folder, path=path, name=name)
        for command in (commands(line) if may_write(line) else ())
        for path, name in [*((output, "") for output in command.outputs), *_written(command.words)]
    )


def removals(line: str) -> list[Write]:
    """Like `writes`, for the files and folders that a line removes, moves away or resets."""
    return _plain_paths(
        Write(folder=command.folder, path=path)
        for command in commands(line)
        for path in _removed(command.words)
    )


def _plain_paths(found: Iterator[Write]) -> list[Write]:
    return [
        write
        for write in found
        if write.path not in ("", "-", "{}")
        and not any(sign in join(write.folder, write.path) for sign in "$`")
        and (not write.path.startswith("/dev/") or "/shm/" in write.path)
    ]


@lru_cache(maxsize=1)  # a hook asks several times
def commands(line: str) -> list[Command]:
    """List the simple commands of a line, in order. One that is huge or malformed has none."""
    if len(line) > _LONGEST_LINE or "\0" in line:
        return []
    try:
        return list(_commands(line, Command(words=[], outputs=[], folder=""), 0, []))
    except ValueError:
        return []


def _commands(line: str, outer: Command, depth: int, nested: list[str]) -> Iterator[Command]:
    """Give a line's commands. They inherit from `outer`, such as the `bash -c` that runs them."""
    from memroute.text.shell_syntax import simple_commands

    shells = [outer]  # the folder and the variables of each subshell
    for words, outputs, joint in simple_commands(line):
        command = _without_prefixes(shells[-1].replace(words=words, outputs=outputs))
        if (command.words or outputs) and command.words[:1] != ["[["]:
            yield command
        for executed in _executed_by_find(command.words):
            yield _without_prefixes(command.replace(words=executed, outputs=[]))
        if (code := _code_in(command.words)) and depth < _DEEPEST and len(nested) < _MOST_NESTED:
            nested.append(code)
            yield from _commands(code, command, depth + 1, nested)
        shells[-1] = _after(shells[-1], command.words, outer.folder)
        if joint == "(":
            shells.append(shells[-1])
        elif joint == ")":
            shells.pop()


def _after(shell: Command, words: list[str], start: str) -> Command:
    """Follow a command that changes the shell's folder or its variables."""
    program, *rest = words or [""]
    if program in ("cd", "pushd"):
        named = next((word for word in rest if word not in ("--", "-P", "-L")), "~")
        return shell.replace(folder=start if named == "-" else join(shell.folder, named))
    if program == "export":
        exported = dict(word.split("=", 1) for word in rest if _is_setting(word))
        return shell.replace(variables={**shell.variables, **exported})
    return shell.replace(folder=start) if program == "popd" else shell


def _is_setting(word: str) -> bool:
    return "=" in word and word.partition("=")[0].removesuffix("+").isidentifier()


def _without_prefixes(command: Command) -> Command:
    """Move what stands before the program to `variables` and `prefixes`."""
    words, variables, prefixes = command.words, dict(command.variables), list(command.prefixes)
    at, prefix, prefix_at = 0, "", 0
    while at < len(words):
        word = words[at]
        if basename(word) in _PREFIXES:
            prefix, prefix_at = basename(word), at
            prefixes.append(prefix)
        elif prefix == "command" and word in ("-v", "-V"):  # it only looks the program up
            at = len(words)
        elif prefix and word.startswith("-"):
            at += word in _PREFIXES[prefix].split()
        elif word == "function":
            at += 1  # its name
        elif _is_setting(word):
            name, _, variables[name] = word.partition("=")
        elif word not in _KEYWORDS and not (prefix == "timeout" and word[:1].isdigit()):
            break
        at += 1
    if prefix and at >= len(words):  # it starts nothing, as in `env | sort`
        at, prefixes = prefix_at, prefixes[:-1]
    return command.replace(words=words[at:], variables=variables, prefixes=prefixes)


def _code_in(words: list[str]) -> str:
    """Give the line that `eval` or `bash -c` is to run, or ""."""
    program, *rest = words or [""]
    if program == "eval":
        return " ".join(rest)
    has_code = False
    for before, word in zip(words, rest if basename(program) in SHELLS else (), strict=False):
        if word.startswith(("-", "+")):
            has_code = has_code or ("c" in word and not word.startswith("--"))
        elif not (before.startswith(("-", "+")) and before[1:2] != "-" and before[-1] in "oO"):
            return word if has_code else ""
    return ""


def _executed_by_find(words: list[str]) -> Iterator[list[str]]:
    for at, word in enumerate(words[:100] if words[:1] == ["find"] else (), 1):
        if word in ("-exec", "-execdir"):
            yield list(takewhile(lambda each: each not in (";", "+"), words[at:]))


def _removed(words: list[str]) -> list[str]:
    if words[:2] == ["git", "restore"] and not {"--staged", "-S"}.intersection(words):
        return [path for path in _arguments(words[2:], "s")[1] if path != "."]
    if words[:2] == ["git", "checkout"] and "--" in words:
        return [path for path in words[words.index("--") + 1 :] if path != "."]
    is_git = words[:2] in (["git", "mv"], ["git", "rm"]) and "--cached" not in words
    program, *rest = words[is_git:] or [""]
    if basename(program) not in ("rm", "rmdir", "unlink", "mv"):
        return []
    flags, paths = _arguments(rest, _WRITERS.get(basename(program), ""))
    return paths[:-1] if basename(program) == "mv" and "t" not in flags else paths


def _written(words: list[str]) -> list[tuple[str, str]]:
    """List the arguments that a command writes to, each with the name to use if it is a folder."""
    program, *rest = words[1:] if words[:2] == ["git", "mv"] else words or [""]
    program = basename(program)
    if program not in _WRITERS:
        return []
    flags, paths = _arguments(rest, _WRITERS[program])
    if program in ("cp", "mv"):
        *sources, target = [*paths, flags["t"]] if "t" in flags else paths or [""]
        return [(target, basename(source.rstrip("/"))) for source in sources]
    if program not in ("tee", "touch", "truncate"):
        has_script = "e" in flags or "f" in flags or ("E" in flags and program == "perl")
        paths = paths[not has_script :] if "i" in flags else []
    return [(path, "") for path in paths]


def _arguments(words: list[str], with_value: str) -> tuple[dict[str, str], list[str]]:
    """Split arguments into flags, by their letter, and the rest. Empty ones are left out."""
    flags: dict[str, str] = {}
    plain: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            plain += rest
        elif not word.startswith("-"):
            plain.append(word)
        else:
            name, _, value = word.partition("=")
            letters = word[1:]
            if word.startswith("--"):
                letters = _SHORT_FLAGS[name] + value if name in _SHORT_FLAGS else ""
            for at, letter in enumerate(letters, 1):
                flags[letter] = (letters[at:] or next(rest, "")) if letter in with_value else ""
                if letter in with_value or ("e" in with_value and letter == "i"):
                    break  # the rest is its value, as in -i.bak
    return flags, list(filter(None, plain))
