"""An entry's one line says what its author said, wherever the entry is shown."""

import pytest

LONG = "the nightly job reads that table while it runs, " * 4 + "so wait for it"


def briefed(project, content):
    """List the summaries that a brief may show."""
    project.write("dropped.md", content.encode())
    ids = project.memory.load().text
    return [entry.summary for entry in project.memory.list() if entry.id in ids]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"## DON’T\n- Vacuum: {LONG}", f"DON’T: Vacuum: {LONG}"),
        ("## Forbidden\n### Shell\n#### Cleanup\n- rm it", "Forbidden > Shell > Cleanup: rm it"),
        ("## Never > Git\n- Amend a merge <!-- id=a1 -->", "Never > Git: Amend a merge"),
        ("## Things to avoid\n- Never log tokens", "Never log tokens"),
        ("## Anti-patterns\n### Instead\n- Pass a clock", "Instead: Pass a clock"),
        ("## Anti-patterns\n- ✅ Pass a clock", "✅ Pass a clock"),
        ("## ❌ Timers\n### Notes\n- Sleep in a test", "❌ Timers: Sleep in a test"),
        ("## Do's and don'ts\n### Do\n- Pass a clock", "Do: Pass a clock"),
        (f"## On Windows\n### Notes\n- {LONG}", f"On Windows: {LONG}"),
        ("## Rust\n### Errors\n- Return a Result", "Rust > Errors: Return a Result"),
        ("## Rust\n- Rust code returns a Result", "Rust code returns a Result"),
        ("# AGENTS.md\n## General guidelines\n- Be brief", "Be brief"),
        ("## Invoices\n### Rules\n- Round up", "Invoices: Round up"),
        (f"## Nightly export\n- {LONG}", LONG),
        (f"**Webhooks**\n\n{LONG}", f"Webhooks: {LONG}"),
        ("__Note__\r\n\r\nQueues drain at night.", "Queues drain at night."),
        ("You must not:\n\nEdit the lock file.", "You must not: Edit the lock file."),
        ("**Webhooks**\n- sign\n- retry", "Webhooks: sign; retry"),
        ("**Bad:**\n```js\nif (a) {\n  b()\n}\n```", "Bad: `if (a) { ↵ b() ↵ }`"),
        ("Run\n```sh\n# Build\nmake \\\n  all\nls **/a\n```", "Run: Build: `make all`; `ls **/a`"),
        ("To ship:\n1. tag\n2. push", "To ship: 1. tag; 2. push"),
        ("| Use | Not |\n|-|-|\n| `a || b` | `a \\| b` |", "Use: `a || b`; Not: `a | b`"),
        ("- **Read** [the `x` page](docs/x.md), **not `**y`**", "Read the `x` page, not `**y`"),
    ],
)
def test_summaries(project, content, expected):
    assert briefed(project, content) == [expected]


@pytest.mark.parametrize(
    "code",
    [
        "Lint app/**/*.py and lib/**/*.py",
        "Skip **/dist/** and **/*.map",
        "Take f(**a, **b), g(**a,**b) and 2**8 or 2**9",
        "Call table[key](row.id) or `[a](b.md)`",
        "Keep __init__.py and __main__.py",
    ],
)
def test_code_is_shown_as_typed(project, code):
    assert briefed(project, f"- {code}") == [code]


def test_each_item_of_a_long_list_carries_its_whole_lead_in(project):
    lead_in = "Whatever the ticket says, and however much of a hurry you are in at the time, never"
    days = "".join(f"- ship on day {n}\n" for n in range(12))

    summaries = briefed(project, f"Releases are risky.\n{lead_in}:\n{days}")

    assert summaries[1:] == [f"{lead_in}: ship on day {n}" for n in range(12)]


def test_a_bold_rule_is_no_label(project):
    assert len(briefed(project, "**Never edit the lock file.**\n\nQueues drain at night.")) == 2


@pytest.mark.parametrize("numbers", ["123", "111"])
def test_steps_show_their_numbers(project, numbers):
    steps = "".join(f"{n}. {text}\n" for n, text in zip(numbers, "abc", strict=True))

    assert sorted(briefed(project, f"## Rollback\n### Steps\n{steps}")) == [
        *("Rollback: 1. a", "Rollback: 2. b", "Rollback: 3. c")
    ]
