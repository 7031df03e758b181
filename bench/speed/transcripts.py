"""`memroute learn` on half a gigabyte of seeded transcripts in Claude Code's form."""

from __future__ import annotations

import json
import random
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from .figures import Figures, require
from .install import Build
from .sandbox import Sandbox, remove

TRANSCRIPT_BYTES = 500_000_000
_SESSIONS = 40
_CODE = "    total = sum(line.price * line.count for line in order.lines)  # in cents\n"
_PROMPTS = (
    "The cart's test fails when we add a coupon. Don't change the API, and make sure it passes.",
    "Why is the total always off by one cent?",
    "ok, now do the same for refunds",
)


def time_learning(sandbox: Sandbox, build: Build, figures: Figures) -> None:
    """Most rows are small, as in real sessions. Each session has one rule and one fix to find."""
    sandbox.run(["git", "init", "-q"])
    slug = re.sub("[^A-Za-z0-9]", "-", str(sandbox.project))
    folder = sandbox.home / ".claude" / "projects" / slug
    folder.mkdir(parents=True)
    common = {"cwd": str(sandbox.project), "timestamp": "2026-01-05T12:00:00.000Z"}
    for session in range(_SESSIONS):
        with (folder / f"{session}.jsonl").open("wb") as file:
            for number, row in enumerate(_rows(session)):
                file.write(json.dumps({**row, **common, "uuid": f"{session}-{number}"}).encode())
                file.write(b"\n")
                if file.tell() >= TRANSCRIPT_BYTES / _SESSIONS:
                    break
    with figures.measuring("learn", "learn memory"):
        run = sandbox.run([build.environment / "bin" / "memroute", "learn", "--json"])
        texts = [entry["text"] for entry in json.loads(run.output)["proposed"]]
        found = sum("deploy to host" in text or "DB=db" in text for text in texts)
        require(found == 2 * _SESSIONS, f"learn found {found} of the rules and fixes")
        figures.add("learn", run.seconds)
        figures.add("learn memory", run.peak_bytes)
    remove(folder)


def _rows(session: int) -> Iterator[dict[str, Any]]:
    chance = random.Random(session)
    yield _row("user", f"From now on, never deploy to host{session}.")
    yield from _call("first", "Bash", {"command": "make test"}, "Exit code 2\nError: no database")
    yield from _call("second", "Bash", {"command": f"DB=db{session} make test"}, "ok")
    for turn in count():
        code = _CODE * int(chance.paretovariate(1.2) * 10 % 10_000)
        yield _row("user", chance.choice(_PROMPTS))
        yield from _call(f"r{turn}", "Read", {"file_path": "cart.py"}, code)
        yield from _call(
            f"t{turn}", "Bash", {"command": "pytest -q"}, f"Exit code 1\n{code}1 failed"
        )
        yield from _call(f"e{turn}", "Edit", {"file_path": "cart.py", "new_string": _CODE}, "ok")
        yield from _call(f"s{turn}", "Bash", {"command": "git status --short"}, " M cart.py")
        yield _row("assistant", [{"type": "text", "text": "The total is now rounded once. " * 20}])


def _row(role: str, content: object) -> dict[str, Any]:
    return {"type": role, "isSidechain": False, "message": {"role": role, "content": content}}


def _call(name: str, tool: str, given: dict[str, str], output: str) -> Iterator[dict[str, Any]]:
    call, failed = f"toolu_{name}", output.startswith("Exit code")
    result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
    yield _row("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}])
    yield {**_row("user", [result]), "toolUseResult": output}
