"""`log`: who changed which entry, from real repositories."""

import random
import subprocess

import pytest

from memroute import UsageError
from memroute.markdown.excerpts import FileReader
from support import TODAY, Project, line_with


def changes(project, **options):
    return [(c.change, c.entry.text, c.author) for c in project.memory.log(**options)]


def save(project, text, **options):
    return project.memory.remember(text, **{"category": "convention", **options}).entry.id


def test_each_kind_of_change_comes_with_its_author_date_and_commit(project):
    memory = project.memory
    entry = save(project, "Prices are in cents")
    first = project.commit("Ana", "2026-11-01")
    memory.edit(entry, "Prices are in euro cents")
    project.commit("Bo", "2026-11-02")
    memory.move(entry, category="decision")
    project.commit("Ana", "2026-11-03")
    memory.forget(entry, reason="we use decimals")
    project.commit("Zoë", "2026-11-04")
    save(project, "Weights are in grams")

    rows = project.json("log")

    assert [(r["change"], r["entry"]["text"], r["author"], r["date"]) for r in rows] == [
        ("added", "Weights are in grams", "Test", TODAY),
        ("ended", "Prices are in euro cents", "Zoë", "2026-11-04"),
        ("moved", "Prices are in euro cents", "Ana", "2026-11-03"),
        ("edited", "Prices are in euro cents", "Bo", "2026-11-02"),
        ("added", "Prices are in cents", "Ana", "2026-11-01"),
    ]
    assert (rows[0]["commit"], rows[-1]["commit"]) == (None, first)
    assert list(rows[0]) == ["change", "entry", "author", "date", "commit"]
    assert rows[-1]["entry"]["path"] == memory.show(entry).path
    assert "we use decimals" in line_with(project.run("log").stdout, "ended")
    assert project.json("log", "--since", first) == rows[:4]
    assert project.json("log", "--since", "3 Nov 2026") == rows[:3]
    assert project.json("log", "--since", "HEAD") == project.json("log", "--limit", "1") == rows[:1]


def test_typed_bullets_are_followed_through_edits_by_hand(project):
    project.write("conventions.md", "- Dates are in UTC\n- Logs go to stderr\n- Tabs are banned\n")
    project.commit()
    project.write("conventions.md", "- Dates are always in UTC\n- Ids are opaque\n")
    project.write("decisions.md", "- Logs go to stderr\n")

    assert sorted(change[:2] for change in changes(project, since="HEAD")) == [
        ("added", "Ids are opaque"),
        ("edited", "Dates are always in UTC"),
        ("ended", "Tabs are banned"),
        ("moved", "Logs go to stderr"),
    ]


def test_a_repeat_a_tidy_a_rewrap_and_new_line_endings_are_no_changes(project):
    project.write("conventions.md", "- Dates are in UTC\n- Logs go to stderr\n")
    save(project, "Prices are in cents")
    first = project.commit()
    save(project, "Prices are in cents")
    project.replace("conventions.md", "Logs go to", "Logs go\n  to")
    project.commit()
    project.memory.tidy()
    project.commit()
    project.replace("conventions.md", "\n", "\r\n")

    assert changes(project, since=first) == []


def test_a_note_and_a_guard_are_followed_too(project):
    note = save(project, "To release:\n\n1. Tag it\n2. Push it")
    rule = save(project, "Use pnpm", on="npm install")
    project.commit()
    project.memory.edit(note, "To release:\n\n1. Sign it\n2. Push it")
    project.memory.edit(rule, guard="deny")

    found = {(c.change, c.entry.id, c.entry.guard) for c in project.memory.log(since="HEAD")}

    assert found == {("edited", note, None), ("edited", rule, "deny")}


@pytest.mark.parametrize("how", [["merge", "--no-edit"], ["rebase"]])
def test_a_line_that_a_merge_brings_back_is_nobodys_change(project, how):
    old = save(project, "Prices are in cents")
    first = project.commit()
    project.git("branch", "side")
    project.memory.forget(old)
    project.commit("Ana")
    project.git("checkout", "-q", "side")
    save(project, "Prices have two decimals in reports")
    project.commit("Bo")
    project.git(*how, "main")
    project.memory.tidy()
    project.commit("Cy")

    assert sorted(changes(project, since=first)) == [
        ("added", "Prices have two decimals in reports", "Bo"),
        ("ended", "Prices are in cents", "Ana"),
    ]


def test_what_is_slipped_into_a_merge_is_the_mergers(project):
    save(project, "Prices are in cents")
    first = project.commit()
    project.git("checkout", "-qb", "side")
    project.commit()
    project.git("checkout", "-q", "main")
    project.git("merge", "--no-ff", "--no-commit", "side")
    project.replace("conventions.md", "cents", "dollars")
    project.commit("Bo")

    assert changes(project, since=first) == [("edited", "Prices are in dollars", "Bo")]


def test_purged_words_are_not_read_back_from_git(project):
    entry = save(project, "The door code is under the mat")
    project.commit()
    project.memory.forget(entry, purge=True)

    assert [(c.change, c.entry.id) for c in project.memory.log()] == [
        ("ended", entry),
        ("added", entry),
    ]
    assert "door code" not in project.run("log", "--json").stdout


def test_git_settings_change_nothing(project):
    project.write("über uns.md", "- The office is in Bern\n")
    project.commit("Zoë")
    project.git("mv", ".memory/über uns.md", ".memory/notes.md")
    project.commit("Zoë")
    expected = project.json("log")
    project.put({".mailmap": "Other <other@example.com> <zoë@example.com>\n"})
    for setting in (
        *("color.ui=always", "diff.renames=copies", "diff.external=false", "diff.noprefix=true"),
        *("log.mailmap=true", "log.showRoot=false", "log.date=relative", "log.follow=true"),
        *("format.pretty=oneline", "core.abbrev=5", "i18n.logOutputEncoding=latin1"),
        *("log.showSignature=true", "core.quotePath=true", "diff.orderFile=missing"),
    ):
        project.git("config", *setting.split("="))

    assert [(row["change"], row["author"]) for row in expected] == [
        ("moved", "Zoë"),
        ("added", "Zoë"),
    ]
    assert project.json("log") == expected


def test_without_git_it_gives_the_entries_own_dates_and_says_so(tmp_path, project):
    plain = Project(tmp_path / "plain", git=False)
    for each, cause, path in ((plain, "not in git", {}), (project, "can't be run", {"PATH": ""})):
        save(each, "Prices are in cents")

        assert cause in each.run("log", **path).stderr
        assert [(r["change"], r["author"], r["date"]) for r in each.json("log", **path)] == [
            ("added", None, TODAY)
        ]
        assert cause in each.run("log", "--since", "main", status=2, **path).stderr


@pytest.mark.parametrize(
    ("option", "cause", "older"),
    [
        ("--depth=2", "shallow", [("added", "Dates are in UTC", None)]),
        ("--filter=blob:none", "lacks the files", []),
    ],
)
def test_a_clone_that_lacks_history_blames_nobody_for_it(project, tmp_path, option, cause, older):
    save(project, "Dates are in UTC")
    project.commit("Ana")
    project.commit("Bo")
    project.write("notes.md", "- The office is in Bern\n")
    if not older:
        project.replace("conventions.md", "UTC", "CET")
        project.git("commit", "-qam", "Change the zone")
    project.commit("Cy")
    project.git("config", "uploadpack.allowFilter", "true")
    subprocess.run(
        ["git", "clone", "-q", option, project.root.as_uri(), tmp_path / "b"], check=True
    )
    clone = Project(tmp_path / "b", git=False)

    assert changes(clone) == [("added", "The office is in Bern", "Cy"), *older]
    assert cause in clone.warnings[0]


@pytest.mark.parametrize("since", ["nowhere", "", "--all", "2026-13-45", "a\0b"])
def test_a_since_that_is_no_ref_and_no_date_is_refused(project, since):
    with pytest.raises(UsageError, match=r"not a date.*no such commit"):
        project.memory.log(since=since)


def test_reading_excerpts_gives_what_a_whole_parse_does(project, monkeypatch):
    rng = random.Random(7)
    shapes = [
        *["- saved {0} <!-- id=a{0} -->"] * 4,
        *("- typed {0}", "- wrapped {0}\n  over two lines", "- parent {0}\n  - child {0}"),
        *("\n## Topic {0}\n", "\nA paragraph {0}.\n", "- copy {0} <!-- id=a3 rev={0} -->"),
    ]
    lines = [f"- saved {n} <!-- id=a{n} -->" for n in range(180)]
    lines[::6] = [f"\n## Part {n}\n" for n in range(30)]
    for number in range(180, 220):
        at = rng.randrange(len(lines))
        lines[at : at + rng.randrange(2)] = [rng.choice(shapes).format(number)] * (number % 5 > 0)
        project.write("conventions.md", "\n".join([*lines, ""]).encode())
        project.commit()

    quick = sorted(changes(project))
    monkeypatch.setattr(FileReader, "edit", lambda *_: None)

    assert len(quick) > 170
    assert quick == sorted(changes(project))


def test_outside_a_project_it_says_how_to_name_one(project, tmp_path):
    assert "-C DIR" in project.run("log", "-C", str(tmp_path / "home"), status=1).stderr
