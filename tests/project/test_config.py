"""The layers of config.json."""

import json

import pytest

from memroute import MemrouteError
from memroute.model.shipped import shipped
from memroute.project.config import load_config

INCIDENTS = {
    "file": "ops/pages.md",
    "priority": "critical",
    "aliases": ["page"],
    "detection_patterns": ["sev one"],
    "max_age_days": 1,
    "carry_forward": {"enabled": True, "auto_close_after_days": 3},
}


def test_the_shipped_settings_pass_their_own_rules():
    assert load_config([shipped("config.json"), shipped("cues.json")]).problems == []


def test_a_users_category_works_everywhere(project, on):
    project.write("config.json", {"categories": {"incident": INCIDENTS}})

    entry = project.memory.remember("Always a Sev One when checkout is down").entry

    assert (entry.category, entry.path) == ("incident", str(project.store / "ops" / "pages.md"))
    assert project.found("checkout", category="page") == [entry.text]
    assert project.memory.status().categories["incident"] == 1
    on("2026-12-02")
    assert "**stale**" in project.brief()
    on("2026-12-04")
    assert project.memory.tidy().archived[0].path == str(project.store / "archive/ops/pages.md")


def test_later_layers_win_and_patterns_add_up(project, tmp_path):
    private = project.memory.remember("Some fact", private=True).entry.path.rpartition("/")[0]
    files = []
    for folder, name in (
        (tmp_path / "global", "g"),
        (project.store, "p"),
        (tmp_path / private, "v"),
    ):
        folder.mkdir(exist_ok=True)
        moat = {"file": f"{name}.md", "detection_patterns": [f"{name}-wheel"]}
        (folder / "config.json").write_text(json.dumps({"categories": {"moat": moat}}))
        files.append(project.memory.remember(f"The g-wheel turns {len(files)}").entry.path[-4:])

    assert files == ["g.md", "p.md", "v.md"]
    assert project.memory.route("a competitive advantage").category == "moat"


def test_keys_and_values_are_read_in_any_plain_spelling(project):
    gates = {"category_classification": {"mode": "strict"}}
    text = json.dumps({"Limits": {"Brief-Lines": "20"}, "gates": gates})
    config = load_config([str(project.write("config.json", text.encode("utf-16")))])

    assert (config.brief_lines, config.strict_classification, config.problems) == (20, True, [])


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('{\n"colour": 1}', 2, "unknown key"),
        ('{\n\n"limits": {},}', 3, "not valid JSON"),
        ("[]", 1, "must be a JSON object"),
        ('{"limits": {\n"brief_lines": -1}}', 2, "whole number"),
        ('{"limits": {}, "limits": {}}', 1, "twice"),
        ('{"categories": {"notes": {"file": "../../x.md"}}}', 1, "inside the store"),
        ('{"categories": {"notes": {"file": "MEMORY.md"}}}', 1, "keeps for itself"),
        ('{"categories": {"../x": {}}}', 1, "as a name"),
        ('{"categories": {"mine": {"file": "Notes.md"}}}', 1, "share"),
    ],
)
def test_a_bad_setting_is_named_and_saving_goes_on(project, text, line, cause):
    project.write("config.json", text)

    entry = project.memory.remember("Some fact", category="notes").entry
    (problem,) = project.memory.check()

    assert entry.path == str(project.store / "notes.md")
    assert (problem.line, cause in problem.message) == (line, True)
    assert cause in project.warnings[0]


def test_nothing_is_archived_on_defaults_that_stand_in_for_a_broken_config(project, on):
    project.memory.remember("Slow burner", active_work=True)
    project.write("config.json", '{"categories": ')
    on("2027-01-01")

    project.memory.remember("Another item", active_work=True)

    assert "Slow burner" in project.read("active-work.md")
    with pytest.raises(MemrouteError, match=r"config\.json"):
        project.memory.tidy()
