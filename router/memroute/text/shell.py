"""The commands that a shell line would run, and the files that they write."""

import re
from collections.abc import Iterator
from posixpath import basename, join

from memroute.model.record import Record

_LONGEST_LINE = 1_000_000
_LONGEST_CODE = 20_000  # without its here-documents
_MOST_DOCUMENTS = 50
_DEEPEST = 3  # of `bash -c`
_DOCUMENT = r"""(?<!<)<<-?[ \t]*+\\?(['"]?)([\w.-]++)\1"""
_TOKEN = r"""(?sx)
    (?: [ \t\r] | \\\n | \#[^\n]* )+
  | (?P<redirect> \d*+ (?: <<< | <<- | << | >> | >\| | [<>]&? ) | &>>? )
  | (?P<word> \(\([^()]*+\)\) | (?: [^\s;&|()<>'"\\`$]++ | \\. | '[^']*+' | "(?:[^"\\]|\\.)*+"
                              | `[^`]*+` | \$\((?:[^()]|\([^()]*+\))*+\) | \$ )++ )
  | (?P<joint> [;&|()\n] )
  | (?P<stray> . )
"""
# What may stand before a command, each with its flags that take a value.
_PREFIXES = {
    **dict.fromkeys(("if", "then", "elif", "else", "while", "until", "do", "{", "!"), ""),
    **dict.fromkeys(("time", "command", "exec", "nohup"), ""),
    "sudo": "ug",
    "env": "u",
    "nice": "n",
    "xargs": "InP",
}
_SHELLS = ("sh", "bash", "zsh", "dash")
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
    """One simple command, without quotes, variable settings, or prefixes such as `sudo`."""

    words: list[str]
    outputs: list[str]  # the files that it is redirected to
    folder: str  # where the line's `cd`s have led; empty if there were none


class Write(Record):
    """A file that a command writes."""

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
    found = []
    for command in commands(line) if may_write(line) else ():
        for path, name in [*((output, "") for output in command.outputs), *_written(command.words)]:
            whole = join(command.folder, path)
            if path not in ("", "-", "{}") and not ("$" in whole or "`" in whole):
                found.append(Write(folder=command.folder, path=path, name=name))
    return [write for write in found if not write.path.startswith("/dev/") or "/shm/" in write.path]


def commands(line: str) -> list[Command]:
    """List the simple commands of a line, in order. One that is huge or malformed has none."""
    try:
        return (
            list(_commands(line, "", 0)) if len(line) <= _LONGEST_LINE and "\0" not in line else []
        )
    except ValueError:
        return []


def _commands(line: str, start: str, depth: int) -> Iterator[Command]:
    folders = [start]  # one for each subshell
    for words, outputs, joint in _split(_without_documents(line)):
        words = _without_prefixes(words)
        program = basename(words[0]) if words else ""
        if (words or outputs) and program != "[[":
            yield Command(words=words, outputs=outputs, folder=folders[-1])
        if program in ("cd", "pushd"):
            named = [word for word in words[1:] if word not in ("--", "-P", "-L")] or ["~"]
            folders[-1] = start if named[0] == "-" else join(folders[-1], named[0])
        elif program == "popd":
            folders[-1] = start
        elif program in _SHELLS and depth < _DEEPEST:
            flags, _ = _arguments(words[1:], "co")
            yield from _commands(flags.get("c", ""), folders[-1], depth + 1)
        if joint == "(":
            folders.append(folders[-1])
        elif joint == ")" and len(folders) > 1:
            folders.pop()


def _without_documents(line: str) -> str:
    """Cut out the text of each here-document, which is no code."""
    at = 0
    for _ in range(_MOST_DOCUMENTS if "<<" in line else 0):
        opening = re.compile(_DOCUMENT).search(line, at)
        if not opening or (body := line.find("\n", opening.end())) < 0:
            break
        at, rest = opening.end(), line[body + 1 :].split("\n")
        end = next((n for n, text in enumerate(rest) if text.strip() == opening[2]), None)
        if end is not None:
            line = "\n".join([line[:body], *rest[end + 1 :]])
        elif not any(line.count(quote, 0, opening.start()) % 2 for quote in "'\""):
            line = line[:body]  # never closed, so it runs to the end
    if len(line) > _LONGEST_CODE:
        raise ValueError("the line is too long")
    return line


def _split(code: str) -> Iterator[tuple[list[str], list[str], str]]:
    """Give each command's words, the files it is redirected to, and the sign that ends it.

    `shlex` can't do this part: it would not tell a quoted `>` from a real one.
    """
    words: list[str] = []
    outputs: list[str] = []
    redirect = ""
    for token in re.finditer(_TOKEN, f"{code}\n"):
        if token.lastgroup == "stray":
            raise ValueError(f"{token[0]} is never closed")
        if token.lastgroup == "joint":
            yield words, outputs, token[0]
            words, outputs, redirect = [], [], ""
        elif token.lastgroup == "redirect":
            redirect = token[0]
        elif token.lastgroup == "word":
            word = _unquoted(token[0])
            if not redirect:
                words.append(word)
            elif ">" in redirect and not (redirect.endswith("&") and word.isdigit()):
                outputs.append(word)
            redirect = ""


def _unquoted(word: str) -> str:
    if not ("'" in word or '"' in word or "\\" in word):
        return word
    import shlex

    return " ".join(shlex.split(word.replace("\\\n", "")))


def _without_prefixes(words: list[str]) -> list[str]:
    at, with_value = 0, None
    while at < len(words):
        word = words[at]
        if word in _PREFIXES:
            with_value = _PREFIXES[word]
        elif with_value is not None and word.startswith("-"):
            at += len(word) == 2 and word[1] in with_value
        elif not ("=" in word and word.partition("=")[0].isidentifier()):
            break
        at += 1
    return words[at:]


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
