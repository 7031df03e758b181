"""Shared stores: another project's memory, named in the user's own config."""

import json
import os

import pytest

from memroute import MemrouteError, UsageError
from support import Project, line_with

RULE = "Every service logs through the structured logger"


@pytest.fixture
def share(tmp_path):
    def sharing(folder=tmp_path / "global", **stores):
        folder.mkdir(exist_ok=True)
        named = {name: path and str(path) for name, path in stores.items()}
        (folder / "config.json").write_text(json.dumps({"shared": named}))

    return sharing


@pytest.fixture
def platform(tmp_path, share):
    platform = Project(tmp_path / "home" / "platform")
    platform.write("conventions.md", f"- {RULE}\n")
    platform.commit()
    share(platform="~/platform/.memory")
    return platform


def test_its_entries_come_everywhere_under_its_name(project, platform):
    (typed,) = platform.memory.list()
    platform.memory.remember("Deploys go through the pipeline", on="kubectl apply", file="k8s/")
    platform.memory.remember("The registry needs a login", on_error="denied requested access")
    memory = project.memory

    (hit,) = memory.search("structured logger")
    assert (hit.scope, hit.store, hit.id) == ("shared", "platform", typed.id)
    assert line_with(memory.load().text, RULE).endswith("shared: platform]")
    assert "shared: platform]" in project.run("recall", "use the structured logger").stdout
    (at_file,) = memory.recall_file("k8s/app.yaml")
    assert (at_file.store, at_file.outdated) == ("platform", None)
    assert memory.recall_command("kubectl apply -f app.yaml")[0].id == at_file.id
    assert memory.recall_error("denied: requested access to the resource")[0].store == "platform"


@pytest.mark.parametrize("scope", ["platform", "Platform", "shared"])
def test_a_save_by_name_goes_there_and_can_be_undone(project, platform, scope):
    saved = project.json("remember", "Queues carry all mail", "--scope", scope)["entry"]

    assert (saved["scope"], saved["store"]) == ("shared", "platform")
    assert project.texts(scope=scope) == platform.texts() == ["Queues carry all mail", RULE]
    assert saved["path"] in project.memory.status().stores[-1].uncommitted
    assert not project.store.exists()
    project.memory.undo()
    assert platform.texts() == [RULE]


def test_an_entry_moves_in_and_is_changed_there(project, platform):
    entry = project.memory.remember("Queues carry all mail").entry

    assert project.memory.move(entry.id, scope="platform").store == "platform"
    project.memory.edit(entry.id, "Queues carry most mail")
    assert platform.texts() == ["Queues carry most mail", RULE]
    project.memory.forget(entry.id, purge=True)
    assert b"carry" not in b"".join(platform.snapshot().values())


def test_only_an_entry_in_the_same_store_replaces_one_of_its_own(project, platform):
    (old,) = project.memory.list()
    with pytest.raises(UsageError, match="--scope platform"):
        project.memory.remember("Services log as they like", supersedes=old.id, private=True)

    project.memory.remember("Services log in JSON", supersedes=old.id)

    assert platform.texts() == ["Services log in JSON"]
    (hit,) = project.memory.search("JSON", all_projects=True)
    assert (hit.store, hit.project) == ("platform", str(platform.root))


def test_upkeep_and_open_work_stay_in_their_own_project(project, platform):
    platform.write("active-work.md", "- [ ] Migrate the billing queue\n- [x] Pay the invoice\n")
    platform.memory.handoff_save("billing", status="blocked", scope="project")
    platform.commit()
    memory = project.memory

    assert memory.remember("DONE: Migrate the billing queue").action == "saved"
    memory.tidy(), memory.refresh(), memory.backup()

    assert platform.git("status", "--porcelain", "--ignored") == ""
    assert "Open work" not in memory.load().text
    assert "blocked" not in memory.load().text
    assert (memory.status().open_work, memory.handoff_list()) == (0, [])
    assert [row["scope"] for row in memory.export()] == ["project"]
    assert RULE not in project.brief()


def test_its_own_project_sees_it_once_in_any_worktree_or_clone(platform, tmp_path):
    platform.git("worktree", "add", "-q", str(tmp_path / "task"))
    task, clone = Project(tmp_path / "task", git=False), platform.clone(tmp_path / "clone")

    for checkout in (platform, task, clone):
        assert [entry.scope for entry in checkout.memory.list()] == ["project"]
    saved = task.memory.remember("Queues carry all mail", scope="platform").entry
    assert saved.path.startswith(str(task.store))


def test_it_may_be_named_by_its_project_twice_or_not_in_one_project(project, platform, share):
    share(platform=platform.root, again=f"{platform.store}/")
    assert project.texts() == project.texts(scope="again") == [RULE]

    private = project.memory.remember("Private fact", private=True).entry
    share(project.root.joinpath(private.path).parent, platform=None, again=None)
    assert project.texts() == ["Private fact"]


@pytest.mark.parametrize("fault", ["missing", "a file", "unreadable"])
def test_a_broken_one_is_named_and_the_rest_work(project, platform, share, tmp_path, fault):
    broken = tmp_path / "design"
    if fault == "a file":
        broken.write_text("")
    elif fault == "unreadable":
        broken.mkdir(mode=0)
        if os.access(broken, os.R_OK):
            pytest.skip("this user can read any folder")
    share(design=broken, platform=platform.store)
    project.memory.remember("Own fact")

    assert project.texts() == ["Own fact", RULE]
    assert str(broken) in project.warnings[-1]
    assert [problem.path for problem in project.memory.check()] == [str(broken)]
    assert str(broken) in project.memory.status().warnings[0]
    with pytest.raises(MemrouteError, match="design"):
        project.memory.remember("Buttons are round", scope="design")
    assert project.memory.undo().command == "remember"
    assert broken.exists() == (fault != "missing")


def test_a_projects_own_config_cannot_name_one(project, tmp_path):
    other = Project(tmp_path / "other")
    other.memory.remember("Their fact")
    project.write("config.json", {"shared": {"other": str(other.store)}})

    assert project.texts() == []
    assert "only your global or private config.json" in project.memory.check()[0].message
    with pytest.raises(UsageError, match="unknown scope 'other'"):
        project.memory.remember("My fact", scope="other")


@pytest.mark.parametrize(
    ("name", "path", "cause"),
    [
        ("near", "../platform", "absolute path"),
        ("home", "~", "a store's own folder"),
        ("private", "~/platform", "name of a scope"),
    ],
)
def test_a_bad_name_or_path_is_reported(project, platform, share, name, path, cause):
    share(**{name: path})

    assert project.texts() == []
    assert cause in project.memory.check()[0].message


def test_its_links_lead_nowhere_else(project, platform, tmp_path):
    (tmp_path / "diary.md").write_text("- My own secret\n")
    (platform.store / "notes.md").symlink_to(tmp_path / "diary.md")

    assert project.texts() == [RULE]


def test_a_save_in_a_store_that_has_moved_is_not_lost(project, platform):
    project.memory.remember("Metrics go to Prometheus", scope="platform")

    platform.root.rename(platform.root.with_name("moved"))

    assert list(project.memory.status().lost) == []
    project.run("restore", "--lost")
    assert not platform.root.exists()


def test_saying_its_rule_here_is_no_conflict_and_a_real_one_names_the_store(project, platform):
    platform.memory.remember("Sessions time out after 30 minutes")

    assert project.memory.remember(RULE).conflicts == []
    said = project.run("remember", "Sessions time out after 45 minutes").stdout
    assert "if this replaces it for all who read platform" in said
