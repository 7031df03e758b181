"""What a command's words mean: which programs it runs, with which arguments and flags.

Programs differ in how they read their words, so this knows a little of the commonest ones.
"""

from functools import lru_cache
from posixpath import basename

from memroute.model.record import Record
from memroute.text.shell import SHELLS, Command

# These start the program that is named next. Each has its flags that take a value.
_UV = "--with --python -p --project --directory --package --extra --group --env-file --from"
_RUNNERS = {
    **dict.fromkeys(("npx", "pnpx", "bunx", "npm exec", "bun x"), "-p --package -w --workspace"),
    **dict.fromkeys(("pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), "-F --filter -C --dir"),
    **dict.fromkeys(("uv run", "uvx"), _UV),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pipx run"), "-C --spec"),
    **dict.fromkeys(("conda run", "micromamba run", "pixi run"), "-n --name -p --prefix -e"),
    **dict.fromkeys(("bundle exec", "composer exec", "mise exec", "dotenv"), "-e"),
}
_INTERPRETERS = ("python", "node", "ruby", "php", "source", ".", *SHELLS)
# These run a project's scripts and programs by name, but for their own subcommands.
_PACKAGE_MANAGERS = ("pnpm", "yarn")
_THEIR_OWN = ("install", "add", "rm", "ls", "link", "unlink", "patch", "env", "info", "publish")
# These have no subcommands: their first argument is one of a list.
_WITH_LISTS = (
    *("make", "mvn", "mvnw", "gradle", "gradlew", "rake", "sbt", "pytest", "pkill", "killall"),
    *("rm", "rmdir", "cp", "mv", "chmod", "chown", "cat", "touch", "psql", "ssh", "rsync"),
)
_WITH_ONE_DASH = ("find", "go", "terraform", "tofu", "java", "openssl", "ffmpeg", "xcodebuild")
# After these programs and subcommands, the second argument is a subcommand too.
_GROUPS = (
    *("gh", "aws", "az", "gcloud", "run", "stash", "remote", "worktree", "submodule", "compose"),
    *("system", "image", "volume", "container"),
)
_SWITCHES = (
    *("-q", "--quiet", "-s", "--silent", "-v", "--verbose", "--debug", "-g", "--global", "-y"),
    *("-r", "--recursive", "--locked", "--frozen", "--offline"),
)
_GIT_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
# The flags whose value must not pass for an argument or for more flags.
_WITH_VALUE = ("--message", "--grep", "--title", "--body")
_WITH_VALUE_IN = {"git": ("-m", "-S", "-G"), "gh": ("-t", "-b"), "make": ("-C", "-f")}
_SAME_SUBCOMMAND = {
    "npm": {"i": "install", "add": "install", "t": "test", "run-script": "run", "rm": "uninstall"},
    "pnpm": {"i": "install"},
    "bun": {"i": "install"},
}
# The words that a command can mean without having them.
RESPELT = {*_SAME_SUBCOMMAND["npm"], *_SAME_SUBCOMMAND["npm"].values()}
RESPELT |= {"python3", "pip3", "docker-compose"}
_SAME_FLAG = {
    "git push": {"-f": "--force", "-d": "--delete"},
    "git commit": {"-n": "--no-verify", "-a": "--all", "--message": "-m"},
    "git add": {"-A": "--all", "-f": "--force"},
    "git rebase": {"-i": "--interactive"},
    "git clean": {"-f": "--force"},
    "git checkout": {"-f": "--force"},
    "npm": {"-g": "--global", "-D": "--save-dev"},
    "rm": {"-R": "-r", "--recursive": "-r", "--force": "-f"},
    "docker compose": {"--volumes": "-v"},
    "kubectl": {"--namespace": "-n"},
}


class Argument(Record):
    """A word that is no flag."""

    word: str
    flag: str = ""  # that stands before it, and whose value it may be
    is_value: bool = False  # it surely is


class Call(Record):
    """One program with its own words. `uv run pytest -x` is two: `uv run` and `pytest -x`."""

    program: str  # its name, without a folder or a version
    path: str  # as it was written
    flags: set[str]  # `-rf` as `-r` and `-f`
    arguments: list[Argument]

    def levels(self, first: str) -> int:
        """Count the subcommands that lead its arguments, if the first of those is this one."""
        if self.program in _WITH_LISTS:
            return 0
        return 2 if self.program in _GROUPS or first in _GROUPS else 1

    def subcommands(self, start: int = 0) -> list[str]:
        """List the arguments from `start` up to the first that can't be the value of a flag."""
        found = []
        for argument in self.arguments[start:]:
            if not argument.is_value and not argument.word.startswith("+"):  # `cargo +nightly`
                found.append(argument.word)
                if not argument.flag:
                    break
        return found


def calls(command: Command, by_name: bool = True) -> list[Call]:
    """List the programs that a command runs, outermost first.

    With `by_name`, `yarn jest` counts as running `jest` too.
    """
    return _calls(tuple(command.prefixes), tuple(command.words), by_name)


@lru_cache(maxsize=1024)
def _calls(prefixes: tuple[str, ...], given: tuple[str, ...], by_name: bool) -> list[Call]:
    found = [_call([prefix]) for prefix in prefixes]
    words = list(given)
    while words and len(found) < 10:
        own = _runner_length(words) or len(words)
        found.append(_call(words[:own]))
        if by_name and own == len(words) and found[-1].program in _PACKAGE_MANAGERS:
            named = found[-1].subcommands()[-1:]
            is_program = named and named[0] in words[1:] and named[0] not in _THEIR_OWN
            own = words.index(named[0], 1) if is_program else own
        words = words[own:]
    return found


def _name(path: str) -> str:
    name = basename(path.replace("\\", "/")).lower()
    name = name[:-4] if name.endswith((".exe", ".cmd", ".bat")) else name
    name = name[:1] + name[1:].partition("@")[0]  # `npx prisma@5`
    bare = name.rstrip("0123456789.")
    return bare if bare in ("python", "pip") else name


def _runner_length(words: list[str]) -> int:
    """Count the words before the program that these words start, or give 0 if they start none."""
    runner, at = _name(words[0]), 1
    if runner in _INTERPRETERS:
        return _interpreter_length(words)
    two_words = [name for name in _RUNNERS if name.startswith(f"{runner} ")]
    with_value = _RUNNERS.get(two_words[0] if two_words else runner, "").split()
    while at < len(words) and (two_words or runner in _RUNNERS):
        if words[at].startswith("-"):
            at += words[at] in with_value
        elif runner in _RUNNERS:
            return at
        elif (runner := f"{runner} {words[at]}") not in _RUNNERS:
            break
        at += 1
    return 0


def _interpreter_length(words: list[str]) -> int:
    is_python = _name(words[0]) == "python"
    for at, word in enumerate(words[1:], 1):
        if word in ("-c", "-n", "--check", "-") or (word == "-e" and _name(words[0]) not in SHELLS):
            break  # it is given its code, or only checks the script
        if is_python and words[at - 1] == "-m":
            return at
        if not word.startswith("-") and words[at - 1] not in ("-W", "-X", "-o"):
            is_script = " " not in word and ("." in word or "/" in word or word == "artisan")
            return at if is_script else 0
    return 0


def _call(words: list[str]) -> Call:
    program, rest = _name(words[0]), words[1:]
    if program == "docker-compose":
        program, rest = "docker", ["compose", *rest]
    call = Call(program=program, path=words[0], flags=set(), arguments=[])
    _read_words(call, rest)
    return _without_aliases(call)


def _read_words(call: Call, words: list[str]) -> None:
    """Fill a call's flags and arguments."""
    with_value = (*_WITH_VALUE, *_WITH_VALUE_IN.get(call.program, ()))
    flag, needs_value = "", False
    has_subcommand = False
    for at, word in enumerate(words, 1):
        if word == "--":
            call.flags.add(word)
            call.arguments.extend(Argument(word=rest) for rest in words[at:])
            break
        is_text = " " in word.partition("=")[0] and word[:2] not in with_value
        if needs_value or word[:1] != "-" or word == "-" or is_text:
            call.arguments.append(Argument(word=word, flag=flag, is_value=needs_value))
            has_subcommand = has_subcommand or not needs_value
            flag, needs_value = "", False
            continue
        names, value = _split_flag(word, call.program, with_value)
        call.flags.update(names)
        flag = names[-1]
        is_git_option = call.program == "git" and not has_subcommand
        if value is not None:
            call.arguments.append(Argument(word=value, flag=flag, is_value=True))
            flag = ""
        elif flag in (_GIT_OPTIONS if is_git_option else with_value):
            needs_value = True
        elif is_git_option or flag.startswith("--no-") or flag in _SWITCHES:
            flag = ""


def _split_flag(
    word: str, program: str, with_value: tuple[str, ...]
) -> tuple[list[str], str | None]:
    """Split `-rf` into its flags, and `--flag=value` or `-j4` into the flag and its value."""
    name, equals, value = word.partition("=")
    if program in _WITH_ONE_DASH:
        return [f"-{name.lstrip('-')}"], value if equals else None
    if word[:2] in with_value:
        return [word[:2]], word[2:] or None
    letters = name[1:]
    if letters[:1].isalpha() and "-" not in letters and len(letters) <= 6:
        for at, letter in enumerate(letters, 1):
            if letters[at:] and (f"-{letter}" in with_value or not letters[at].isalpha()):
                return [f"-{each}" for each in letters[:at]], word[at + 1 :]
        return [f"-{letter}" for letter in letters], value if equals else None
    return [name], value if equals else None


def _without_aliases(call: Call) -> Call:
    """Spell in one way what has several, such as `npm i` and `git push -f`."""
    program, arguments = call.program, call.arguments
    subcommand = "".join(call.subcommands()[-1:])
    words = [argument.word for argument in arguments]
    if same := _SAME_SUBCOMMAND.get(program, {}).get(subcommand):
        at = words.index(subcommand)
        arguments[at] = arguments[at].replace(word=same)
        words[at] = subcommand = same
    if subcommand == "run" and (script := "".join(words[words.index("run") + 1 :][:1])):
        is_optional = program in _PACKAGE_MANAGERS and script not in _THEIR_OWN
        if is_optional or (program == "npm" and script in ("test", "start")):
            del arguments[words.index("run")]
    same_flag = _SAME_FLAG.get(f"{program} {subcommand}") or _SAME_FLAG.get(program, {})
    flags = {same_flag.get(flag, flag) for flag in call.flags}
    if (program, subcommand) == ("git", "push"):
        arguments = _pushed(arguments, flags)
    arguments = [each.replace(flag=same_flag.get(each.flag, each.flag)) for each in arguments]
    return call.replace(flags=flags, arguments=arguments)


def _pushed(arguments: list[Argument], flags: set[str]) -> list[Argument]:
    """Read `git push`'s `+HEAD:main` as `--force` and `main`."""
    if any(argument.word.startswith("+") for argument in arguments):
        flags.add("--force")
    return [each.replace(word=each.word.lstrip("+").rpartition(":")[2]) for each in arguments]
