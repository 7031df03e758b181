"""What two branches may do to one store: plain git is right or says so, and the driver is right."""

import re
import subprocess

import pytest

WAYS = {
    "merge": ("merge", "--no-edit", "other"),
    "rebase": ("rebase", "other"),
    "squash": ("merge", "--squash", "other"),
}


class Team:
    def __init__(self, project, way="merge"):
        self.project, self.memory, self.way = project, project.memory, way

    def save(self, text, **options):
        return self.memory.remember(text, **{"category": "notes", **options}).entry.id

    def commit(self, change=lambda: None):
        change()
        self.project.commit()

    def id_of(self, words):
        return next(entry.id for entry in self.memory.list() if words in entry.text)

    def append(self, file, lines):
        self.project.write(file, (self.project.read(file) + lines).encode())

    def swap(self, old, new):
        (file,) = (f for f, raw in self.project.snapshot().items() if old.encode() in raw)
        self.project.replace(file, old, new)

    def git(self, *arguments):
        """Run git, and tell whether it got through with no conflict."""
        subprocess.run(["git", *arguments], cwd=self.project.root, capture_output=True)
        return not self.project.git("ls-files", "-u")

    def combine(self, ours, theirs):
        self.commit()
        self.project.git("checkout", "-qb", "other")
        self.commit(theirs)
        self.project.git("checkout", "-q", "main")
        self.commit(ours)
        return self.git(*WAYS[self.way])

    def texts(self):
        return sorted(self.project.texts())

    def problems(self):
        return " ".join(problem.message for problem in self.memory.check())


@pytest.fixture(params=["merge", "rebase"])
def team(project, request):
    return Team(project, request.param)


@pytest.fixture
def driven(project):
    project.run("init", "--git")
    return Team(project)


def test_changes_to_typed_bullets_hold_beside_an_appended_one(team):
    files = {"notes.md": "- Forgotten", "lessons.md": "- Purged", "conventions.md": "- Limit 10"}
    for file, last in files.items():
        team.project.write(file, f"# Title\n\n{last}\n")
    team.project.write("active-work.md", "- [ ] Untouched\n- [ ] Closed\n")

    def change():
        team.memory.forget(team.id_of("Forgotten"))
        team.memory.forget(team.id_of("Purged"), purge=True)
        team.memory.edit(team.id_of("Limit"), "Limit 25")
        team.memory.done(team.id_of("Closed"))

    def append():
        for file in (*files, "active-work.md"):
            team.append(file, f"- New in {file}\n")

    team.save("Elsewhere", category="constraint")
    assert team.combine(change, append)

    wanted = ["Elsewhere", "Limit 25", *(f"New in {f}" for f in (*files, "active-work.md"))]
    assert team.texts() == sorted([*wanted, "Untouched"])
    assert ("other clones will read it" in team.problems()) == (team.way == "rebase")
    team.project.run("tidy")
    assert (team.texts(), team.problems()) == (sorted([*wanted, "Untouched"]), "")
    assert "Purged" not in team.project.read("lessons.md")

    team.commit()
    team.commit(lambda: team.append("notes.md", "- Forgotten\n"))
    assert "Forgotten" in team.texts()  # a person typed it again


@pytest.mark.parametrize(
    ("ours", "named"),
    [
        (lambda memory, key: memory.move(key, category="lesson"), "left its category as 'notes'"),
        (lambda memory, key: memory.edit(key, valid_until="2099-01-01"), "its valid_until as none"),
        (
            lambda memory, key: memory.edit(key, on="npm ci", guard="deny"),
            "its on as none, where one side has 'npm ci'; its guard as none",
        ),
        (lambda memory, key: memory.forget(key), "hid this new wording"),
        (lambda memory, key: memory.edit(key, "Retry never"), "two different texts"),
    ],
)
def test_a_change_that_crosses_a_rewording_is_named(team, ours, named):
    key = team.save("Retry three times")

    assert team.combine(
        lambda: ours(team.memory, key), lambda: team.memory.edit(key, "Retry five times")
    )

    assert named in team.problems()
    assert "Retry three times" not in team.texts()


def test_a_named_merge_is_settled_by_changing_the_entry_or_saying_it_again(team):
    key = team.save("Retry three times")
    team.combine(
        lambda: team.memory.move(key, category="lesson"),
        lambda: team.memory.edit(key, "Retry five times"),
    )
    team.commit(lambda: team.save("Unrelated", category="lesson"))
    assert {problem.kind for problem in team.memory.check()} == {"merge"}

    team.memory.remember(team.memory.show(key).text)

    assert team.problems() == ""


def test_changes_to_neighbouring_entries_are_no_problem(team):
    first, second, third = (team.save(f"Port {number} is open") for number in (1, 2, 3))

    assert team.combine(
        lambda: (team.memory.edit(first, "Port 1 is shut"), team.memory.forget(third)),
        lambda: (team.memory.move(second, category="lesson"), team.save("Port 4 is open")),
    )

    assert team.texts() == ["Port 1 is shut", "Port 2 is open", "Port 4 is open"]
    assert team.problems() == ""


def test_a_line_deleted_by_hand_that_comes_back_is_named(team):
    team.save("Kept")
    team.append("notes.md", "- Deleted\n")

    assert team.combine(
        lambda: team.swap("- Deleted\n", ""), lambda: team.append("notes.md", "- Added\n")
    )

    assert "which one side had removed" in team.problems()


def change_a_note(team):
    return team.combine(
        lambda: team.swap("the wheel", "the sdist"), lambda: team.swap("staging", "production")
    )


def test_a_note_conflicts_in_plain_git(team):
    team.save("Release\nBuild the wheel\nUpload to staging")

    assert not change_a_note(team)


def test_a_note_that_an_earlier_releases_rule_has_blended_is_named(team):
    team.save("Release\nBuild the wheel\nUpload to staging")
    team.project.write(".gitattributes", b"*.png binary\r\n*.md merge=union\r\n")

    assert change_a_note(team)

    assert "in words that neither side has" in team.problems()
    assert "blend two wordings" in team.memory.status().warnings[0]
    team.save("The next save narrows the rule")
    assert team.project.read(".gitattributes") == (
        "*.png binary\r\n/*.md merge=union\r\n/archive/*.md merge=union\r\n"
    )


def test_the_driver_merges_a_notes_lines_and_keys(driven):
    key = driven.save("Release\nBuild the wheel\nUpload to staging", valid_until="2099-01-01")

    assert driven.combine(
        lambda: (driven.swap("the wheel", "the sdist"), driven.memory.edit(key, valid_until="")),
        lambda: (driven.swap("to staging", "to production"), driven.memory.edit(key, tag="ship")),
    )

    entry = driven.memory.show(key)
    assert entry.text == "Release\nBuild the sdist\nUpload to production"
    assert (entry.valid_until, entry.tags, driven.problems()) == (None, ["ship"], "")


def add_bullets_with_one_last_line(team):
    team.save("First")
    return team.combine(
        lambda: team.append("notes.md", "- For DNS:\n  - lower the TTL\n  - tell on-call\n"),
        lambda: team.append("notes.md", "- For SQL:\n  - take a snapshot\n  - tell on-call\n"),
    )


def add_a_task_and_a_heading(team):
    team.save("Upgrade the library", category="active-work")
    return team.combine(
        lambda: team.append("active-work.md", "\n## Completed\n\n- Paint the door\n"),
        lambda: team.save("Renew the lease", category="active-work"),
    )


def test_a_lost_line_is_named(team):
    assert add_bullets_with_one_last_line(team)

    assert "in words that neither side has" in team.problems()


def test_a_task_that_lands_under_completed_is_named(project):
    team = Team(project)

    assert add_a_task_and_a_heading(team)

    assert "left its status as 'done'" in team.problems()
    team.memory.reopen(re.search(r"reopen (\w+)", team.problems())[1])
    assert (team.texts(), team.problems()) == (["Renew the lease", "Upgrade the library"], "")


def test_the_driver_keeps_each_bullet_whole(driven):
    assert add_bullets_with_one_last_line(driven)

    assert (driven.project.read("notes.md").count("tell on-call"), driven.problems()) == (2, "")


def test_the_driver_keeps_a_task_in_its_section(driven):
    assert add_a_task_and_a_heading(driven)

    assert (driven.texts(), driven.problems()) == (["Renew the lease", "Upgrade the library"], "")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_driver_merges_a_tick_a_rewording_and_a_wrap_and_keeps_other_bytes(driven, newline):
    text = "# Plan\n\n<!-- keep -->\n\n*  [ ] Ship the new beta\n*  [ ] Write a long guide\n\n"
    driven.project.write("active-work.md", text.replace("\n", newline).encode())

    assert driven.combine(
        lambda: (driven.swap("[ ] Ship", "[x] Ship"), driven.swap("long ", f"long{newline}   ")),
        lambda: (driven.swap("new beta", "new release"), driven.swap("# Plan", "# Our plan")),
    )

    merged = text.replace("Plan", "Our plan").replace("long ", "long\n   ")
    merged = merged.replace("[ ] Ship the new beta", "[x] Ship the new release")
    assert driven.project.read("active-work.md") == merged.replace("\n", newline)


def test_the_driver_stops_where_one_key_has_two_new_values(driven):
    key = driven.save("Deploys are frozen", valid_until="2027-01-01")

    assert not driven.combine(
        lambda: driven.memory.edit(key, valid_until="2027-02-01"),
        lambda: driven.memory.edit(key, valid_until="2027-03-01"),
    )


def revert_a_save(team):
    for text in "ABC":
        team.commit(lambda text=text: team.save(text))
    return team.git("revert", "--no-edit", "HEAD~1"), ["A", "C"]


def revert_an_ending(team):
    a, _, c, d = map(team.save, "ABCD")
    for key in (d, a, c):
        team.commit(lambda key=key: team.memory.forget(key))
    return team.git("revert", "--no-edit", "HEAD~1"), ["A", "B"]


def pick_one_save(team):
    team.commit(lambda: team.save("A"))
    team.git("checkout", "-qb", "trial")
    for text in "BC":
        team.commit(lambda text=text: team.save(text))
    team.git("checkout", "-q", "main")
    return team.git("cherry-pick", "trial"), ["A", "C"]


@pytest.mark.parametrize("story", [revert_a_save, revert_an_ending, pick_one_save])
class TestRevertAndCherryPick:
    def test_plain_git_is_wrong_and_check_says_so(self, project, story):
        team = Team(project)

        got_through, wanted = story(team)

        assert got_through and team.texts() != wanted
        assert [problem.kind for problem in team.memory.check()] == ["merge"]

    def test_the_driver_is_right(self, driven, story):
        assert story(driven) == (True, driven.texts())
        assert driven.problems() == ""


def test_a_clone_whose_memroute_is_gone_still_merges(driven):
    config = driven.project.root / ".git" / "config"
    config.write_text(
        re.sub(r"(driver = \"?said=\$\()\S+", r"\1/gone/memroute", config.read_text())
    )
    driven.save("A")

    assert driven.combine(lambda: driven.save("B"), lambda: driven.save("C"))

    assert driven.texts() == ["A", "B", "C"]


@pytest.mark.parametrize("is_work", [False, True])
def test_more_time_from_a_person_beats_an_ending_by_date(team, on, is_work):
    options = {"category": "active-work"} if is_work else {"valid_until": "2026-12-10"}
    key = team.save("Deploys are frozen", **options)

    def extend():
        on("2026-12-08")
        team.save("Deploys are frozen", **{**options, "valid_until": "2027-01-01"})

    assert team.combine(lambda: (on("2026-12-16"), team.memory.tidy()), extend)

    team.memory.tidy()
    assert ([entry.id for entry in team.memory.list(all=True)], team.problems()) == ([key], "")
    assert team.texts() == ["Deploys are frozen"]


def test_two_successors_are_both_kept_and_named(team):
    key = team.save("Retry three times")

    assert team.combine(
        lambda: team.save("Never retry", supersedes=key),
        lambda: team.save("Back off", supersedes=key),
    )

    assert team.texts() == ["Back off", "Never retry"]
    assert f"both replace {key}" in team.problems()
    team.memory.forget(team.id_of("Never"))
    assert team.problems() == ""


def test_a_save_from_a_day_ahead_is_current_and_a_chosen_date_waits(project, on):
    team = Team(project)
    on("2026-12-02")
    team.save("Saved tomorrow")
    team.append("notes.md", "- Typed in tomorrow's file\n")
    on("2026-12-01")
    team.save("Set for tomorrow", valid_from="2026-12-02")
    team.memory.edit(team.save("Put off"), valid_from="2026-12-02")
    team.append("notes.md", "- Typed for tomorrow <!-- valid_from=2026-12-02 -->\n")

    for _ in range(2):
        assert team.texts() == ["Saved tomorrow", "Typed in tomorrow's file"]
        team.memory.tidy()


class TestACopiedLine:
    def copy(self, team, file, above=False):
        line = team.project.read(file).splitlines(keepends=True)[-1]
        copied = line.replace("Use tabs", "Name branches")
        team.project.replace(file, line, copied + line if above else line + copied)

    @pytest.mark.parametrize("above", [False, True])
    def test_outlives_its_original(self, project, above):
        team = Team(project)
        key = team.save("Use tabs")
        self.copy(team, "notes.md", above)

        team.memory.forget(key)

        assert (team.texts(), team.problems()) == (["Name branches"], "")

    def test_stays_open_when_the_original_is_ticked(self, project):
        team = Team(project)
        team.save("Use tabs", category="active-work")
        self.copy(team, "active-work.md")

        team.swap("[ ] Use", "[x] Use")

        for _ in range(2):
            assert team.texts() == ["Name branches"]
            team.memory.tidy()

    @pytest.mark.parametrize("wording", ["Use spaces", None])
    def test_outlives_a_change_on_another_branch(self, team, wording):
        key = team.save("Use tabs")

        assert team.combine(
            lambda: team.memory.edit(key, wording) if wording else team.memory.forget(key),
            lambda: self.copy(team, "notes.md"),
        )

        assert team.texts() == ["Name branches", *filter(None, [wording])]


def test_a_squash_is_checked_after_its_commit_too(project):
    team = Team(project, "squash")
    team.save("Kept")
    team.append("notes.md", "- Deleted\n")
    team.combine(lambda: team.swap("- Deleted\n", ""), lambda: team.append("notes.md", "- Added\n"))

    project.git("commit", "--no-edit")

    assert "which one side had removed" in team.problems()


def test_of_two_wordings_that_a_merge_left_neither_is_called_newer(team):
    team.save("Sessions time out after 30 minutes")
    team.save("Exports are batched every 5 seconds")

    team.combine(lambda: team.swap("30 min", "45 min"), lambda: team.swap("5 sec", "9 sec"))

    sides = [side for entry in team.memory.list() for side in entry.disagrees_with.values()]
    assert sides == ["peer"] * 4


def test_forgetting_what_two_branches_saved_names_the_other_copy(driven):
    def save():
        driven.save("Deploys go through the pipeline", on="make deploy", guard="deny")

    driven.save("Kept")
    driven.combine(save, save)
    one, other = (entry.id for entry in driven.memory.list() if entry.guard)

    assert f"{other} (notes.md" in driven.project.run("forget", one).stderr
    assert driven.project.run("forget", other).stderr == ""


def test_a_typed_entry_that_is_moved_to_a_note_and_reworded_is_named(team):
    team.save("Kept")
    team.append("notes.md", "- Before a release of the shop, in this order:\n  - tag\n  - build\n")

    team.combine(
        lambda: team.memory.move(team.id_of("Before"), category="lesson"),
        lambda: team.swap("a release", "each release"),
    )

    assert "left this entry twice" in team.problems()


def test_a_line_whose_removal_a_rebase_has_dropped_is_named(project):
    team = Team(project, "rebase")
    team.commit(lambda: team.save("Kept"))
    project.git("checkout", "-qb", "other")
    team.commit(lambda: team.append("notes.md", "- Theirs\n"))
    project.git("checkout", "-q", "main")
    team.commit(lambda: team.append("notes.md", "- Tried\n"))
    project.git("revert", "--no-edit", "HEAD")

    assert team.git("rebase", "other")

    assert "Tried" in team.texts()
    assert "in words that neither side has" in team.problems()


TYPED = "Backups of the shop run each night at two"


def reword_and_tidy(team):
    team.swap("at two", "at four")
    team.memory.tidy()


def test_a_typed_line_that_was_reworded_and_given_an_id_is_still_that_entry(team):
    team.save("Kept")
    team.append("notes.md", f"- {TYPED}\n")

    team.combine(lambda: team.memory.forget(team.id_of("Backups")), lambda: reword_and_tidy(team))

    assert "which one side had removed" in team.problems() or "twice" in team.problems()


def test_the_driver_settles_two_ids_for_one_typed_line(driven):
    driven.save("Kept")
    driven.append("notes.md", f"- {TYPED}\n")

    def tag():
        driven.memory.edit(driven.id_of("Backups"), tag="ops")

    assert driven.combine(tag, lambda: reword_and_tidy(driven))

    (entry,) = (entry for entry in driven.memory.list() if "Backups" in entry.text)
    assert (entry.text.endswith("at four"), "ops" in entry.tags) == (True, True)
