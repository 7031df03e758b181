"""What the page holds, and where it is written."""

import json
import os
import re

import pytest

from memroute.recall.views.page.rich_text import rich_text


def data_of(page):
    return json.loads(re.search('type="application/json">(.*?)</script>', page)[1])


def rows_of(project):
    return {row["id"]: row for row in data_of(project.memory.viz_html())["entries"]}


def test_a_page_in_the_project_holds_project_memory_only(project, tmp_path):
    project.memory.remember("The cart uses Redis")
    project.memory.remember("The cart uses Kafka", private=True)
    project.memory.remember("I prefer Neovim", global_=True)

    inside = project.run("viz", "--html", "docs/memory.html")
    outside = project.json("viz", "--html", str(tmp_path / "all.html"))

    def held(path):
        text = path.read_text(encoding="utf-8")
        return [word for word in ("Redis", "Kafka", "Neovim", str(tmp_path)) if word in text]

    assert "project memory only" in inside.stdout
    assert held(project.root / "docs" / "memory.html") == ["Redis"]
    assert outside == {"path": str(tmp_path / "all.html"), "project_only": False}
    assert held(tmp_path / "all.html") == ["Redis", "Kafka", "Neovim"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_the_page_overwrites_no_other_kind_of_file(project):
    notes = project.write("notes.md", "- Keep me\n")
    (project.root / "view.html").symlink_to(notes)

    project.run("viz", "--html", ".memory/notes.md", status=2)
    project.run("viz", "--html", "view.html", status=1)

    assert project.read("notes.md") == "- Keep me\n"


def test_a_page_in_the_project_is_the_same_whatever_the_user_keeps_for_themselves(project):
    project.put({"AGENTS.md": "- Never deploy on Fridays\n", "CLAUDE.local.md": "- Call me Sam\n"})
    project.memory.remember("The pool size is 10")
    project.write("config.json", {"sources": ["AGENTS.md"]})
    before = project.memory.viz_html(project_only=True)

    project.memory.adopt()
    (rule,) = project.memory.search("Fridays")
    project.memory.remember("Deploy on any day", supersedes=rule.id, private=True)
    project.memory.remember("The pool size is 20", global_=True, always=True)
    project.memory.handoff_save("mine", remaining=["Ask for a raise"])

    assert "Call me Sam" in project.memory.viz_html()
    assert project.memory.viz_html(project_only=True) == before
    assert "Call me Sam" in project.texts()


def test_each_readers_brief_is_the_one_that_it_gets(project):
    project.put({"CLAUDE.md": "- Never deploy on Fridays\n", "AGENTS.md": "- Never skip review\n"})
    project.memory.adopt()
    project.memory.remember("Renew the certificate", active_work=True)

    readers = {each["name"]: each for each in data_of(project.memory.viz_html())["readers"]}

    for host in ("claude", "codex"):
        assert readers[host]["brief"] == rich_text(project.memory.load(host=host).text)
    assert readers["claude"]["briefed"] != readers["codex"]["briefed"]
    assert readers["subagent"]["briefed"] == project.memory.load(agent="x", host="claude").ids


def test_an_entry_holds_on_the_days_that_list_says(project, on):
    memory = project.memory
    project.put({"AGENTS.md": "- Never deploy on Fridays\n"})
    memory.adopt()
    on("2026-10-01")
    old = memory.remember("The cart uses Memcached").entry
    memory.remember("Freeze the schema", category="constraint", valid_until="2026-10-20")
    memory.remember("Renew the certificate", active_work=True)
    on("2026-11-01")
    memory.remember("The cart uses Redis", supersedes=old.id)
    memory.remember("Deploy on any day", supersedes=memory.search("Fridays")[0].id)
    memory.remember("The mailer uses Kafka", valid_from="2027-01-01")
    on("2026-12-01")
    spans = {entry_id: row["held"] for entry_id, row in rows_of(project).items()}

    for day in ("2026-09-30", "2026-10-20", "2026-10-21", "2026-11-01", "2027-01-01"):
        held = {key for key, (start, end) in spans.items() if start <= day < (end or "9")}
        assert held == {entry.id for entry in memory.list(as_of=day)}
    assert "Never deploy on Fridays" in project.texts(as_of="2026-10-31")
    assert "Never deploy on Fridays" not in project.texts(as_of="2026-11-01")


def test_a_captured_proposal_is_not_said_to_be_told(project):
    project.write("a.md", "- Use tabs <!-- id=a1 status=proposed tags=captured -->\n")

    row = rows_of(project)["a1"]

    assert (row["list"], row.get("recalled")) == ("proposals", None)


def test_a_failed_condition_is_neither_told_nor_guarded_nor_drawn(project):
    project.put({"yarn.lock": ""})
    options = {"on": "npm install", "guard": "deny", "holds_while": "yarn.lock"}
    entry = project.memory.remember("The shop uses Yarn", **options).entry
    assert rows_of(project)[entry.id]["marks"] == ["guard"]

    (project.root / "yarn.lock").unlink()

    row = rows_of(project)[entry.id]
    assert (row["marks"], row.get("recalled")) == (["outdated"], None)
    assert data_of(project.memory.viz_html())["relations"] == []


@pytest.mark.parametrize(
    "text",
    [
        "src/**/*.ts and lib/**/*.js",
        "Sources (*.ts, *.js) and tests (test_*, spec_*)",
        "__init__.py and __main__.py",
        "2*3*4",
        r"C:\_work\*.txt and \.env",
        "a <!-- hidden --> <b>b</b> &#x202e;",
        '[words](file:///other "title") ![alt](pixel.png) <mailto:a@b.c>',
        "[label]: /hidden/definition",
    ],
)
def test_markdown_hides_nothing_that_the_agent_would_read(text):
    assert rich_text(text) == [["p", text]]


def test_markdown_keeps_its_structure():
    text = "## Steps\r\n\r\n0. **Tag** it\r\n1. ~~Push~~ `it`\r\n\r\n```sh\r\nmake\r\n```"
    steps = ["ol 0", ["li", ["strong", "Tag"], " it"], ["li", ["s", "Push"], " ", ["code", "it"]]]

    assert rich_text(text) == [["h4", "Steps"], steps, ["small", "sh"], ["pre", "make"]]


@pytest.mark.parametrize(
    "text",
    [
        "> " * 500 + "buried",
        "*a " * 500 + "buried" + " a*" * 500,
        "| a |\n|---|\n| b | buried |",
        "```sh buried\nmake\n```",
    ],
    ids=["quotes", "emphasis", "cell", "fence"],
)
def test_odd_markdown_loses_no_words(text):
    assert "buried" in json.dumps(rich_text(text))
