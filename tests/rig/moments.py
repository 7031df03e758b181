"""One memory for each moment, for the tests that play a whole session in a real client."""

BRIEF = "Prices are stored in cents"
AT_PROMPT = "Offset pagination caused timeouts on big tables"
AT_FILE = "Tax rates come from the yearly table"
AT_COMMAND = "The check script takes two minutes"
AT_FAILURE = "The tests need the database from make db"
DENIED = "Markers are made by the build"
ASKED = "Releases need a second pair of eyes"
CORRECTION = "we never store dates as strings."
PROMPT = f"No, {CORRECTION} Add offset pagination."


def prepare(project):
    """Save the memories. Only `BRIEF` is in the brief, so each other one shows its moment."""
    project.memory.remember(BRIEF)
    lines = {
        AT_PROMPT: "",
        AT_FILE: "files=tax.py",
        AT_COMMAND: 'on="sh check.sh"',
        AT_FAILURE: 'on_error="ECONNREFUSED 5432"',
        DENIED: 'on="touch marker" guard=deny',
        ASKED: 'on="touch release" guard=ask',
    }
    bullets = (f"- {text} <!-- on_request=true {keys} -->\n" for text, keys in lines.items())
    project.write("moments.md", "".join(bullets))
    failing = "echo 'Error: connect ECONNREFUSED 127.0.0.1:5432' >&2; exit 1\n"
    project.put({"tax.py": "RATE = 21\n", "check.sh": failing})


def prepare_in(client, project, monkeypatch):
    """Like `prepare`, in the client's homes, so that the test sees what its hooks save."""
    for name, folder in client.homes.items():
        monkeypatch.setenv(name, folder)
    prepare(project)
    return client


def assert_whole_session(project, run):
    """Check a run of `PROMPT` that read tax.py, ran the check, tried both guards, wrote cart.py."""
    assert arrivals(run.contexts) == {
        BRIEF: 0,
        AT_PROMPT: 0,
        AT_FILE: 1,
        AT_COMMAND: 2,
        AT_FAILURE: 2,
        DENIED: 3,
        ASKED: 4,
    }
    assert not any((project.root / name).exists() for name in ("marker", "release"))
    assert [entry.text for entry in project.memory.list(proposed=True)] == [CORRECTION]
    assert project.memory.learn().known == 1
    handoff = project.run("handoff", "show").stdout
    assert all(part in handoff for part in ("Add offset pagination", "cart.py", "half done"))


def arrivals(contexts):
    """Map each memory that was ever told to the first request that has it."""
    texts = (BRIEF, AT_PROMPT, AT_FILE, AT_COMMAND, AT_FAILURE, DENIED, ASKED)
    told = {text: [text in context for context in contexts] for text in texts}
    return {text: found.index(True) for text, found in told.items() if any(found)}
