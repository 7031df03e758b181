"""What has ended, lost or was never filled in is not passed off as holding."""

import pytest

DECISION = "## Decision\n\nMail goes out through Postfix.\n"


def entries(project, content, file="dropped.md"):
    project.write(file, content.encode())
    return project.memory.list(all=True)


def brief(project, content, file="dropped.md"):
    project.write(file, content.encode())
    return project.memory.load().text


@pytest.mark.parametrize("rest", [DECISION, f"## Context\n\nWe send mail.\n\n{DECISION}"])
@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ("| Key | Value |\n|-|-|\n| **Status** | Rejected |\n| Date | 2024-05-06 |", "invalid"),
        ("| Status | Date |\n|-|-|\n| Superseded by 9 | 2024-05-06 |", "superseded"),
        ("## Status\n\nAccepted\n\nSuperseded by [9](9.md)", "superseded"),
        ("## Status\r\n\r\n- 2023-01-01 accepted\r\n- 2024-01-01 deprecated", "invalid"),
        ("## Status\n\n~~Accepted~~ Withdrawn", "invalid"),
        ("**Status:** Accepted, later replaced by ADR 9", "superseded"),
        ("- Status: accepted\n- Superseded by: ADR 9", "superseded"),
        ("- Status: accepted\n- Superseded by: none", "active"),
        ("## Status\n\nAccepted\n\nSupersedes ADR 2, which is deprecated", "active"),
        ("Status: ~~Proposed~~ Accepted", "active"),
    ],
)
def test_a_records_status_holds_for_all_of_it(project, status, rest, expected):
    found = entries(project, f"# Mail\n\n{status}\n\n{rest}")

    assert [entry.status for entry in found if "Postfix" in entry.text] == [expected]


def test_a_sentence_under_status_ends_nothing(project):
    content = "# Orders\n## Status\n- Rejected orders are kept\n## Limits\n- Ten a day\n"

    assert {entry.status for entry in entries(project, content)} == {"active"}


@pytest.mark.parametrize(
    "opening",
    [
        "# Mail\n\nStatus: Superseded in part by ADR 9",
        "# Mail\n\n## Status\n\nAccepted\n\nPartly superseded by [ADR 9](9.md)",
        "---\nstatus: partially superseded by ADR 9\n---\n# Mail",
    ],
)
def test_a_partly_superseded_record_holds_and_says_so(project, opening):
    lines = brief(project, f"{opening}\n\n{DECISION}").splitlines()

    assert ["by ADR 9" in line for line in lines if "Postfix" in line] == [True]


@pytest.mark.parametrize("status", ["## Status\n\nAccepted", "Status: accepted"])
def test_a_record_may_be_only_a_title_and_a_status(project, status):
    assert "One project per team" in brief(project, f"# One project per team\n\n{status}\n")


def test_a_status_line_is_not_briefed_beside_its_decision(project):
    assert "ccepted" not in brief(project, f"# Mail\n\nStatus: Accepted\n\n{DECISION}")


@pytest.mark.parametrize(
    ("content", "status", "summary"),
    [
        ("## Obsolete rules\n- Ship by FTP", "invalid", "Obsolete rules: Ship by FTP"),
        ("## Obsolete\n- `ftp`", "active", "Obsolete: `ftp`"),
        ("## Deprecated APIs\n- Never use `ftp`", "active", "Deprecated APIs: Never use `ftp`"),
        ("## Fixed-width integers\n- Use `u32`", "active", "Fixed-width integers: Use `u32`"),
        ("## Deprecated\n- `ftp`: use `scp`", "active", "Deprecated: `ftp`: use `scp`"),
        ("## Deprecation policy\n- Warn first", "active", "Deprecation policy: Warn first"),
        ("## Resolved\n- Hosts fail to resolve", "active", "Resolved: Hosts fail to resolve"),
        ("## Rejected options\n### Notes\n- Use Exim", "active", "Rejected options: Use Exim"),
        ("- ~~Ship by FTP~~ (since May)", "invalid", "(struck out: Ship by FTP) (since May)"),
        ("- Ship by <del>FTP</del> scp", "active", "Ship by (struck out: FTP) scp"),
    ],
)
def test_what_is_over_has_ended_or_says_so(project, content, status, summary):
    assert [(e.status, e.summary) for e in entries(project, content)] == [(status, summary)]


def test_tidy_leaves_a_struck_line_ended_and_in_its_file(project):
    project.write("conventions.md", "- ~~Ship by FTP~~\n")

    project.memory.tidy()
    project.memory.tidy()

    assert [entry.status for entry in project.memory.list(all=True)] == ["invalid"]
    assert "FTP" in (project.store / "conventions.md").read_text()


@pytest.mark.parametrize(
    ("content", "is_shown"),
    [
        ("- [Name the zebra]", False),
        ("- [ ] [First zebra]", False),
        ("- **Zebra**: <your answer here>", False),
        ("## Entry template\n- What the zebra did", False),
        ("## Template helpers\n- Escape each zebra", True),
        ("## Mail template\n- Escape each zebra", True),
        ("- Roles: [Zebra, Keeper]", True),
        ("- [Urgent] Feed the zebra", True),
    ],
)
def test_blanks_are_not_briefed(project, content, is_shown):
    assert ("zebra" in brief(project, content).lower()) == is_shown


@pytest.mark.parametrize("file", ["2025-02-03.md", "retro_20250203.md", "log/2025_02_03 call.md"])
def test_a_date_in_the_name_dates_the_entries(project, file):
    found = entries(project, "- undated\n- 2025-04-05: dated\n", file)

    assert [entry.valid_from for entry in found] == ["2025-02-03", "2025-04-05"]


def test_emoji_tick_tasks(project):
    found = entries(project, "# TODO\n- ✅ Paint\n- Sand ✔️\n- ⬜ Wax\n", "TODO.md")

    assert [entry.status for entry in found] == ["done", "done", "active"]
