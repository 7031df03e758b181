"""A `/remember` that is typed before the plugin's dependencies are installed.

Usage: waiting.py keep DATA, with the hook's input, puts it by; waiting.py save DATA saves all that
was put by. Only the standard library and memroute's own hook code are needed to keep one.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def keep(data: Path) -> dict[str, object]:
    """Put a quoted line by, and give the hook's reply. No credential reaches the disk."""
    sys.path.insert(0, str(ROOT / "router"))
    from memroute.frontends.hooks import slash
    from memroute.hosts import claude
    from memroute.hosts.events import Reply
    from memroute.model.errors import UsageError

    given = json.loads(sys.stdin.buffer.read())
    typed = str(given.get("command_args") or "")
    try:
        reply = slash.refuse_credential(typed)
        if reply is None and slash.parse(typed) is not None:
            folder = data / "waiting"
            folder.mkdir(mode=0o700, exist_ok=True)
            draft = folder / f"{time.time_ns()}.new"
            draft.write_text(json.dumps(given), encoding="utf-8")
            draft.replace(draft.with_suffix(".json"))
            reply = Reply(stop="Kept: it is saved as soon as memroute has finished installing.")
    except UsageError as error:
        reply = Reply(stop=f"Not saved: {error}")
    return claude.write_reply("UserPromptExpansion", reply or Reply()) or {}


def save(data: Path) -> None:
    """Give each kept line to the hook, oldest first. The next prompt shows what was refused."""
    refused = []
    for path in sorted(data.glob("waiting/*.json")):
        given = path.read_bytes()
        hook = subprocess.run(
            [ROOT / "hooks" / "launch", "hook", "UserPromptExpansion"],
            input=given,
            capture_output=True,
            env={**os.environ, "MEMROUTE_HOOK_SECONDS": "60"},
        )
        answer = json.loads(hook.stdout or "{}").get("stopReason", "Not saved: send it again.")
        if answer.startswith("Not saved"):
            refused.append(f"/remember {json.loads(given)['command_args']}\n{answer}")
        path.unlink()
    if refused:
        notice = json.dumps({"systemMessage": "\n".join(refused)})
        (data / "not-saved").write_text(notice, encoding="utf-8")


if __name__ == "__main__":
    if sys.argv[1] == "keep":
        print(json.dumps(keep(Path(sys.argv[2]))))
    else:
        save(Path(sys.argv[2]))
