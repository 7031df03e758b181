"""What has ended, lost or was never filled in is not passed off as holding."""

import pytest

from support import line_with

DECISION = "## Decision\n\nMail goes out through Postfix.\n"


@pytest.fixture(params=["dropped", "source", "imported"])
def give(request, project):
    """Hand memroute a file, in each of the ways that there are."""

    def give(content, file="mail.md"):
        if request.param == "dropped":
            project.write(file, content.encode())
            return project.memory
        project.put({file: content})
        if request.param == "source":
            project.write("config.json", {"sources": [file]})
        else:
            project.memory.import_(file)
        return project.memory

    return give


def entries(project, content, file="dropped.md"):
    project.write(file, content.encode())
    return project.memory.list(all=True)


@pytest.mark.parametrize(
    ("rest", "file"),
    [(DECISION, "mail.md"), (f"## Context\n\nWe send mail.\n\n{DECISION}", "adr/0001-mail.md")],
)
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
        ("Status: Accepted (supersedes ADR 2, now deprecated)", "active"),
        ("Status\n------\n\nDeprecated", "invalid"),
        ("> **Note:** This decision has been superseded by ADR 9.", "superseded"),
        ("## Status\n\nAmended by ADR 3\n\nSuperseded by [Read-only mail](9.md)", "superseded"),
    ],
)
def test_a_records_status_holds_for_all_of_it(give, status, rest, file, expected):
    found = give(f"# Mail\n\n{status}\n\n{rest}", file).list(all=True)

    assert [entry.status for entry in found if "Postfix" in entry.text] == [expected]


def test_a_sentence_under_status_ends_nothing(project):
    content = "# Orders\n## Status\n- Rejected orders are kept\n## Limits\n- Ten a day\n"

    assert {entry.status for entry in entries(project, content)} == {"active"}


@pytest.mark.parametrize(
    "opening",
    [
        "# Mail\n\nStatus: Superseded in part by ADR 9",
        "# Mail\n\n## Status\n\nAccepted\n\nPartly superseded by [ADR 9](9.md)",
        "# Mail\n\nStatus: Accepted; the retry part is replaced by ADR 9",
        "---\nstatus: partially superseded by ADR 9\n---\n# Mail",
    ],
)
def test_a_partly_superseded_record_holds_and_says_so(give, opening):
    lines = give(f"{opening}\n\n{DECISION}", "adr/0001-mail.md").load().text.splitlines()

    assert ["by ADR 9" in line for line in lines if "Postfix" in line] == [True]


@pytest.mark.parametrize("status", ["## Status\n\nAccepted", "Status: accepted"])
def test_a_record_may_be_only_a_title_and_a_status(give, status):
    assert "One project per team" in give(f"# One project per team\n\n{status}\n").load().text


def test_a_status_line_is_not_briefed_beside_its_decision(give):
    assert "ccepted" not in give(f"# Mail\n\nStatus: Accepted\n\n{DECISION}").load().text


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
def test_what_is_over_has_ended_or_says_so(give, content, status, summary):
    assert [(e.status, e.summary) for e in give(content).list(all=True)] == [(status, summary)]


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
        ("## Template examples\n- Escape each zebra", True),
        ("## Template\n- Put each zebra in a wrapper", True),
        ("_Describe the zebra here_", False),
        ("- [Zebra] - [Owner]", False),
        ("- <zebra>: <subject>", True),
        ("Titles must look like this:\n- [Zebra name]", True),
        ("- Roles: [Zebra, Keeper]", True),
        ("- [Urgent] Feed the zebra", True),
    ],
)
def test_blanks_are_not_briefed(give, content, is_shown):
    assert ("zebra" in give(content).load().text.lower()) == is_shown


@pytest.mark.parametrize(
    "file", ["2025-02-03.md", "retro_20250203.md", "log/2025_02_03 call.md", "3-feb-2025.md"]
)
def test_a_date_in_the_name_dates_the_entries(give, file):
    found = give("- undated\n- 2025-04-05: dated\n", file).list()

    assert sorted(entry.valid_from for entry in found) == ["2025-02-03", "2025-04-05"]


def test_emoji_tick_tasks(project):
    found = entries(project, "# TODO\n- ✅ Paint\n- Sand ✔️\n- ⬜ Wax\n", "TODO.md")

    assert [entry.status for entry in found] == ["done", "done", "active"]


@pytest.mark.parametrize(
    "tasks", ["- [x] Paint\n- [ ] Wax", "- ☑ Paint\n- ☐ Wax", "- [X] Paint\n- [\xa0] Wax"]
)
def test_a_short_plan_is_work(project, tasks):
    project.put({"PLAN.md": f"# The floor\n\n## Phase 1\n\n{tasks}\n"})

    project.memory.import_("PLAN.md")

    assert [text[-3:] for text in project.texts(category="active-work")] == ["Wax"]


def test_a_sources_plan_says_what_is_not_done(project):
    project.put({"PLAN.md": "# Plan\n\n- [ ] Wax the floor\n"})
    project.write("config.json", {"sources": ["PLAN.md"]})

    assert "Wax the floor (not done yet)" in project.memory.load().text


def test_the_status_of_a_subject_is_shown_and_ends_no_rule(give):
    text = give("## Old API\n\nStatus: deprecated\n\nNever add routes to it.\n").load().text

    assert "deprecated" in line_with(text, "Never add routes")


@pytest.mark.parametrize("file", ["mail.md", "adr/0001-mail.md"])
@pytest.mark.parametrize("context", ["", "## Context\n\nWe send mail.\n\n"])
@pytest.mark.parametrize("heading", ["Pros and Cons of the Options", "Options we ruled out"])
def test_a_losing_option_gives_no_order(give, heading, context, file):
    options = f"## {heading}\n\n### Exim\n\nYou must run two relays.\n"

    text = give(f"# Mail\n\n{context}{DECISION}\n{options}", file).load().text

    assert "Postfix" in text
    assert "Hard rules" not in text
    assert all(heading in line for line in text.splitlines() if "relays" in line)


@pytest.mark.parametrize("label", ["**Refunds**", "__Refunds:__", "*Refunds*", "REFUNDS"])
def test_a_label_stays_with_its_paragraph(give, label):
    text = give(f"# Pay\n\n{label}\n\nRetry twice, then give up.\n").load().text

    assert "Retry twice" in line_with(text.replace("REFUNDS", "Refunds"), "Refunds")


def test_a_title_that_bans_holds_for_each_section(give):
    text = give("# Never do this\n\n## Git\n\n- Rewrite the main branch\n").load().text

    assert "Never do this" in line_with(text, "Rewrite")


def test_a_long_lead_in_is_cut_between_sentences(give):
    warning = "**Most of the plugins that people send to us are turned down in the end.**"
    items = "".join(f"- Check point {n} of the form\n" for n in range(12))

    found = give(f"{warning} Before sending a new plugin:\n\n{items}").list()

    leads = {entry.summary.rpartition(": ")[0] for entry in found if "point" in entry.text}
    assert leads == {"Before sending a new plugin"}


def test_a_hard_lead_in_reaches_the_brief(give):
    items = "".join(f"- part {n} of the subject\n" for n in range(12))

    text = give(f"All commits MUST follow this format:\n\n{items}").load().text

    assert "All commits MUST follow this format" in text.partition("Hard rules")[2]


@pytest.mark.parametrize("title", ["---\ntitle: Zebra handbook\n---", "# Zebra handbook"])
def test_a_title_finds_the_entries_under_it(give, title):
    memory = give(f"{title}\n## Feeding\n\n- Give hay twice a day\n")

    assert [hit.text for hit in memory.search("zebra")] == ["Give hay twice a day"]
