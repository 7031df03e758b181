"""`not_secret`: a person's word that the credential check was wrong. The values are made up."""

import json
import os

import pytest

from memroute import MemrouteError, UsageError

VALUE, OTHER = "Tulip" + "42lamp", "Cedar" + "77boat"
TEXT = f"The kiosk demo password is {VALUE}"


def everything_shown(memory):
    """Gather what each way of reading says."""
    return {
        "list": memory.list()[0].text,
        "search": " ".join(hit.text for hit in memory.search("kiosk")),
        "brief": memory.load().text,
        "recall": " ".join(found.summary for found in memory.recall_command("make kiosk")),
        "export": json.dumps(memory.export()),
        "page": memory.viz_html(),
    }


def test_a_cleared_text_is_saved_shown_and_found(project):
    memory = project.memory
    entry = memory.remember(TEXT, not_secret=True, on="make kiosk", always=True).entry

    assert (entry.text, entry.not_secret) == (TEXT, True)
    for way, shown in everything_shown(memory).items():
        assert (way, VALUE in shown, "[masked" in shown) == (way, True, False)
    assert [hit.id for hit in memory.search(VALUE)] == [entry.id]
    assert memory.check() == []


@pytest.mark.parametrize(
    "typed",
    [
        "- The kiosk demo password is {} <!-- not_secret=true -->\n",
        "- The kiosk demo password <!-- not_secret=true -->\r\n  is {}\r\n",
        "---\nname: kiosk\ndescription: The kiosk\nnot_secret: true\n---\nIts password is {}\n",
    ],
)
def test_it_can_be_typed_by_hand(project, typed):
    project.write("kiosk.md", typed.format(VALUE))
    assert VALUE in project.memory.list()[0].text
    assert project.memory.check() == []

    project.write("kiosk.md", typed.format(VALUE).replace("true", "false"))
    assert VALUE not in project.memory.list()[0].text
    assert [problem.kind for problem in project.memory.check()] == ["credential"]


def test_it_clears_no_other_entry_and_no_other_key(project):
    project.write(
        "notes.md",
        f"- {TEXT} <!-- not_secret=true password={OTHER} -->\n"
        f"- The till's password is {VALUE} too\n",
    )

    assert [VALUE in entry.text for entry in project.memory.list()] == [True, False]
    assert project.memory.load().text.count(VALUE) == 1
    assert OTHER not in json.dumps(project.memory.export())
    assert [problem.line for problem in project.memory.check()] == [1, 2]


def test_frontmatter_does_not_clear_a_whole_list(project):
    project.write("notes.md", f"---\nnot_secret: true\n---\n- {TEXT}\n- Prices are in cents\n")

    assert VALUE not in project.memory.load().text


def test_only_a_person_is_told_of_the_flag_or_may_use_it(project):
    with pytest.raises(MemrouteError, match="--not-secret"):
        project.memory.remember(TEXT)
    with pytest.raises(MemrouteError, match=r"not what it is\.$"):
        project.memory.remember(TEXT, propose=True)
    with pytest.raises(UsageError, match="--propose"):
        project.memory.remember(TEXT, not_secret=True, propose=True)
    assert project.memory.list() == []


def test_an_edit_or_a_repeat_clears_what_was_typed_by_hand(project):
    project.write("notes.md", f"- {TEXT}\n- The till's password is {OTHER}\n")
    till = project.memory.list()[1]

    assert project.memory.remember(TEXT, not_secret=True).action == "repeated"
    assert OTHER in project.run("edit", till.id, "--not-secret").stdout
    assert project.memory.check() == []
    assert OTHER not in project.run("edit", till.id, "--no-not-secret").stdout


def test_a_persons_rewording_keeps_it_for_the_same_value_only(project):
    entry = project.memory.remember(TEXT, not_secret=True).entry

    assert project.memory.edit(entry.id, f"{TEXT} on Fridays").not_secret
    with pytest.raises(MemrouteError, match="--not-secret"):
        project.memory.edit(entry.id, TEXT.replace(VALUE, OTHER))


def test_an_agents_edit_of_the_text_drops_it(project):
    entry = project.memory.remember(TEXT, not_secret=True, category="notes").entry

    assert project.memory.edit(entry.id, tag="kiosk", propose=True).not_secret
    with pytest.raises(MemrouteError, match="credential"):
        project.memory.edit(entry.id, f"{TEXT} on Fridays", propose=True)
    assert not project.memory.edit(entry.id, "The kiosk has no login", propose=True).not_secret


def test_it_outlives_a_move_and_an_export(project, tmp_path):
    entry = project.memory.remember(TEXT, not_secret=True).entry
    assert project.memory.move(entry.id, category="lesson").text == TEXT
    exported = tmp_path / "all.jsonl"
    exported.write_text("".join(json.dumps(row) + "\n" for row in project.memory.export()))
    os.remove(project.memory.show(entry.id).path)

    project.memory.import_(exported)

    assert [(e.text, e.not_secret) for e in project.memory.list()] == [(TEXT, True)]


def test_slash_remember_takes_it_with_a_quoted_text(project):
    def send(line):
        event = {"session_id": "s", "cwd": str(project.root), "command_name": "remember"}
        given = json.dumps({**event, "command_args": line}).encode()
        return project.run("hook", "UserPromptExpansion", stdin=given).stdout

    for refused in (f'"{TEXT}"', f"{TEXT} --not-secret"):
        assert "add --not-secret" in send(refused)
    assert project.memory.list() == []
    assert TEXT in send(f'"{TEXT}" --not-secret')
    assert project.memory.list()[0].not_secret
