"""Use memroute as a person and an agent on Windows would, in a scratch project. Needs no git.

Run it with a Windows Python that can import memroute, or on Linux through scripts/wine.py.
Its argument is where to put the project, such as `D:/`: best on another drive than the home folder.
"""

import json
import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Check = tuple[str, bool, str]  # what was tried, whether it worked, and what memroute printed

WRITERS, SAVES = 4, 3
RULE = "Never round prices in the café’s till → use whole cents"
TAX, FROZEN, PROFILE = "Rates come from the ledger", "Applied migrations are frozen", "Ask first"
NO_NPM, RELEASE = "Use pnpm, not npm", "Only the pipeline releases"


def memroute(*arguments: str, feed: str = "") -> str:
    command = [sys.executable, "-m", "memroute", *arguments]
    done = subprocess.run(command, input=feed, capture_output=True, encoding="utf-8")
    return done.stdout + done.stderr + (f"exit status {done.returncode}" if done.returncode else "")


def hook(event: str, **fields: object) -> str:
    payload = {"session_id": str(uuid.uuid4()), "cwd": os.getcwd(), **fields}
    printed = memroute("hook", event, feed=json.dumps(payload, ensure_ascii=False))
    return json.dumps(json.loads(printed or "{}"), ensure_ascii=False)


def spellings(path: str) -> list[str]:
    """Spell a file of the project in the ways that Windows takes for the same."""
    whole = os.path.abspath(path)
    return [whole, whole.replace("\\", "/"), whole.lower(), whole.upper(), f"\\\\?\\{whole}"]


def saving_at_once() -> Iterator[Check]:
    def save(writer: int) -> str:
        texts = (f"Warehouse {writer} has a dock {dock}" for dock in range(SAVES))
        return "".join(memroute("remember", text, "--category=architecture") for text in texts)

    with ThreadPoolExecutor(WRITERS) as pool:
        printed = "".join(pool.map(save, range(WRITERS)))
    kept = len(json.loads(memroute("--json", "list")))
    worked = kept == WRITERS * SAVES and "exit status" not in printed
    yield f"{WRITERS} processes at once keep {kept} of {WRITERS * SAVES} saves", worked, printed


def commands() -> Iterator[Check]:
    for text, *flags in (
        (RULE,),
        (TAX, "--file", r"src\Billing\tax.py"),
        (FROZEN, "--file", r"DB\applied", "--guard=deny"),
        (PROFILE, "--file", "~/.bashrc", "--guard=deny", "--scope=global"),
        ("Lock files are generated", "--file", "*.lock", "--guard=deny"),
        ("Clients are generated", "--file", r"src\Gen\*.ts", "--guard=deny"),
        (NO_NPM, "--on", "npm install", "--guard=deny"),
        (RELEASE, "--on", "tools/release.py", "--guard=deny"),
    ):
        printed = memroute("remember", text, *flags)
        yield " ".join(["remember", *flags]), "exit status" not in printed, printed
    for words, *arguments in (
        (RULE, "search", "cafe prices"),
        ('"src/Billing/tax.py"', "--json", "search", "ledger"),
        ('"db/Applied"', "--json", "search", "migrations"),
        ("MEMORY.md", "compile"),
        (".zip", "backup"),
        (RULE, "export"),
        ("CLAUDE.md", "adopt"),
        ("", "undo"),
        ("", "check"),
        ("", "status"),
    ):
        printed = memroute(*arguments)
        yield " ".join(arguments), words in printed and "exit status" not in printed, printed


def recall() -> Iterator[Check]:
    for folder in spellings("src"):
        printed = hook("SessionStart", source="startup", cwd=folder)
        yield f"the brief in {folder}", RULE in printed, printed
    printed = hook("UserPromptSubmit", prompt="How do we round prices in the café’s till?")
    yield "recall at a prompt", RULE in printed, printed
    for path in spellings("src/Billing/tax.py"):
        printed = hook("PostToolUse", tool_name="Read", tool_input={"file_path": path})
        yield f"recall at {path}", TAX in printed, printed


def guards() -> Iterator[Check]:
    def check(tool: str, key: str, value: str, is_guarded: bool = True) -> Check:
        printed = hook("PreToolUse", tool_name=tool, tool_input={key: value})
        verb = "stops" if is_guarded else "lets through"
        return f"a guard {verb} {tool} {value}", ('"deny"' in printed) == is_guarded, printed

    new, profile = os.path.abspath("db/Applied/2.sql"), os.path.expanduser(r"~\.bashrc")
    for path in (*spellings(new), profile, profile.upper(), "uv.lock", r"src\Gen\api.ts"):
        yield check("Write", "file_path", path)
    for path in (os.path.abspath("db/seed.sql"), r"C:\Elsewhere\a.lock", r"E:\db\Applied\1.sql"):
        yield check("Write", "file_path", path, is_guarded=False)
    in_git_bash = f"/{new[0].lower()}{new[2:]}".replace("\\", "/")
    for line in (
        *("npm install", "NPM.CMD install", r'"C:\Program Files\nodejs\npm.cmd" install'),
        *(r"python 'tools\release.py'", f'echo x > "{new}"', f"echo x > '{in_git_bash}'"),
        *("rm -r DB", "echo x >> ~/.bashrc"),
    ):
        yield check("Bash", "command", line)
    for line in ("pnpm install", f'cat "{new}"'):
        yield check("Bash", "command", line, is_guarded=False)


def enter_project(scratch: Path, project: Path) -> None:
    for name in ("HOME", "USERPROFILE"):
        os.environ[name] = str(scratch / "Home")
    for name in ("XDG_CACHE_HOME", "MEMROUTE_HOME", "CLAUDE_CONFIG_DIR"):
        os.environ[name] = str(scratch / name.lower())
    os.environ["MEMROUTE_HOOK_SECONDS"] = "60"  # speed is not on trial
    (scratch / "Home").mkdir()
    (scratch / "Home/.bashrc").touch()
    (project / ".git").mkdir(parents=True)
    for file in ("src/Billing/tax.py", "db/Applied/1.sql", "tools/release.py"):
        (project / file).parent.mkdir(parents=True, exist_ok=True)
        (project / file).touch()
    (project / "CLAUDE.md").write_text("- Write dates as ISO 8601\n\n@~/.bashrc\n")
    os.chdir(project)


def main(place: str | None = None) -> int:
    worked = []
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryDirectory(dir=place, ignore_cleanup_errors=True) as projects,
    ):
        enter_project(Path(scratch), Path(projects, "My Shop"))
        for part in (saving_at_once, commands, recall, guards):
            for what, is_right, printed in part():
                worked.append(is_right)
                print(f"ok      {what}" if is_right else f"FAILED  {what}\n{printed!a}")
        os.chdir(tempfile.gettempdir())
    print(f"{sum(worked)} of {len(worked)} checks passed.")
    return not all(worked)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]) if os.name == "nt" else __doc__)
